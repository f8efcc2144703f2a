#include "band.h"

#include <math.h>

#include "matrix.h"

FLAG_Obj band_expand(FLAG_Obj A)
{
    const FLAG_Obj B = matrix_create_shaped(FLAG_Obj_datatype(A), matrix_shape(A), false);
    require(FLAG_Band_copy(A, B));
    return B;
}

/* Element (i, j) of a band lies i + j * column_step(A) elements after the first. */
static FLAG_Dim column_step(FLAG_Obj A)
{
    return FLAG_Obj_col_stride(FLAG_Obj_view(A, 0, 0, 1, 1));
}

/* An m x n matrix on the memory of A, which starts `offset` elements after A's first. */
static FLAG_Obj overlay(FLAG_Obj A, FLAG_Dim offset, FLAG_Dim m, FLAG_Dim n, FLAG_Dim rs,
                        FLAG_Dim cs)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(A);
    char *const first = FLAG_Obj_buffer_at_view(FLAG_Obj_view(A, 0, 0, 1, 1));
    return matrix_attach_beside(
        A, m, n, first + offset * (FLAG_Dim)FLAG_Obj_datatype_size(type),
        (Strides){rs, cs, FLAG_Obj_member_stride(FLAG_Obj_view(A, 0, 0, 1, 1))});
}

/* Sets the antidiagonals of `count` diagonal blocks of that order, from row and column `first` on.
   Their value is well above the 2-norm of a random band, which is about 1.6 sqrt(kl + ku + 1). */
static void set_large(FLAG_Obj A, FLAG_Dim first, FLAG_Dim order, FLAG_Dim count)
{
    if (order == 0 || count == 0)
        return;
    const FLAG_Dim cs = column_step(A);
    FLAG_Obj large = overlay(A, first * (cs + 1) + order - 1, order, count, order > 1 ? cs - 1 : 1,
                             order * (cs + 1));
    require(FLAG_Set(FLAG_Scalar(3 * sqrt((double)band_diagonals(A)) + 2), large));
    require(FLAG_Obj_free(&large));
}

static void band_randomize(FLAG_Obj A)
{
    require(FLAG_Band_random(A));
}

void band_randomize_regular(FLAG_Obj A)
{
    const FLAG_Dim kl = FLAG_Obj_lower_width(A), ku = FLAG_Obj_upper_width(A);
    const FLAG_Dim n = FLAG_Obj_min_dim(A), order = (kl < ku ? kl : ku) + 1;
    band_randomize(A);
    if (kl == ku)
        return;
    set_large(A, 0, order, n / order);
    set_large(A, n - n % order, n % order, 1);
}

/* Overwrites the upper half with the lower one. */
static void mirror(FLAG_Trans trans, FLAG_Obj A)
{
    for (FLAG_Dim d = 1; d <= FLAG_Obj_lower_width(A); d++)
        require(FLAG_Copyt(trans, FLAG_Obj_diagonal(A, -d), FLAG_Obj_diagonal(A, d)));
}

void band_randomize_definite(FLAG_Obj A)
{
    band_randomize(A);
    mirror(FLAG_CONJ_NO_TRANSPOSE, A);
    set_large(A, 0, 1, FLAG_Obj_width(A));
}

static void make_diagonal_real(FLAG_Obj A)
{
    const FLAG_Obj d = FLAG_Obj_diagonal(A, 0);
    FLAG_Obj conjugate;
    require(FLAG_Obj_create_copy_of(FLAG_CONJ_NO_TRANSPOSE, d, &conjugate));
    require(FLAG_Axpy(FLAG_ONE, conjugate, d));
    require(FLAG_Scal(FLAG_ONE_HALF, d));
    require(FLAG_Obj_free(&conjugate));
}

void band_make_whole(FLAG_Obj A, FLAG_Structure structure)
{
    if (structure == FLAG_LOWER) {
        require(FLAG_Band_clear_beyond(FLAG_UPPER_TRIANGULAR,
                                       FLAG_Obj_as_band(A, FLAG_Obj_lower_width(A), 0)));
        return;
    }
    mirror(structure == FLAG_HERMITIAN ? FLAG_CONJ_NO_TRANSPOSE : FLAG_NO_TRANSPOSE, A);
    if (structure == FLAG_HERMITIAN && FLAG_Obj_width(A) > 0)
        make_diagonal_real(A);
}
