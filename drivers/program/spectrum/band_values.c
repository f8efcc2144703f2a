#include "band_values.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "measure/matrix.h"
#include "measure/residual.h"
#include "measure/spectral.h"

enum { CHECKED_VALUES = 8, ITERATIONS = 2 };

/* Element (i, j) of A is (2 i, 2 j + 1). Rows and columns beyond the end of the band are left out.
 */
FLAG_Obj band_augmented(FLAG_Obj A)
{
    const Shape a = matrix_shape(A);
    const FLAG_Dim m = a.m < a.n + a.kl ? a.m : a.n + a.kl, n = a.n < a.m + a.ku ? a.n : a.m + a.ku;
    const FLAG_Dim order = 2 * (m > n ? m : n), k = a.kl > a.ku ? 2 * a.kl - 1 : 2 * a.ku + 1;
    const FLAG_Dim ld = 2 * k + 1;
    double complex *from = matrix_download_complex(A);
    double complex *to = allocate((size_t)(order * ld), sizeof *to);
    for (FLAG_Dim j = 0; j < n; j++) {
        for (FLAG_Dim i = j > a.ku ? j - a.ku : 0; i <= j + a.kl && i < m; i++) {
            const double complex element = from[a.ku + i - j + j * band_diagonals(A)];
            const FLAG_Dim row = 2 * i, column = 2 * j + 1;
            to[k + row - column + column * ld] = element;
            to[k + column - row + row * ld] = conj(element);
        }
    }
    const FLAG_Obj J =
        matrix_create_shaped(FLAG_Obj_datatype(A), (Shape){order, order, .kl = k, .ku = k}, true);
    matrix_upload_complex(to, J);
    free(from);
    free(to);
    return J;
}

static void normalize(FLAG_Obj x)
{
    require(FLAG_Inv_scal(FLAG_Scalar(matrix_frobenius(x)), x));
}

/* |S x| for the x of length 1 that inverse iteration finds. It is 0 for an S that is singular, or
   so nearly that x overflows. */
static double least_image(FLAG_Obj S)
{
    const FLAG_Dim n = FLAG_Obj_length(S);
    FLAG_Obj F = matrix_copy(S), p = matrix_create(FLAG_INT, n, 1);
    FLAG_Obj X = matrix_create(FLAG_Obj_datatype(S), n, 2);
    const FLAG_Obj x = matrix_columns(X, 0, 1), y = matrix_columns(X, 1, 1);
    matrix_randomize(x);
    FLAG_Error error = FLAG_Band_LU(F, p);
    for (int k = 0; k < ITERATIONS && !error; k++) {
        error = FLAG_Band_LU_solve(FLAG_NO_TRANSPOSE, F, p, x, x);
        if (!error)
            normalize(x);
    }
    double image = 0;
    if (error == FLAG_ERROR_SINGULAR) {
        FLAG_Status_clear();
    } else {
        require(error);
        matrix_multiply(FLAG_NO_TRANSPOSE, FLAG_ONE, S, x, FLAG_ZERO, y);
        image = matrix_frobenius(y);
    }
    require(FLAG_Obj_free(&F));
    require(FLAG_Obj_free(&p));
    require(FLAG_Obj_free(&X));
    return image;
}

static double residual_of_value(FLAG_Obj A, double norm, double value)
{
    if (norm == 0 || !isfinite(norm) || !isfinite(value))
        return spectral_scaled(A, fabs(value), norm);
    FLAG_Obj S = matrix_copy(A);
    require(FLAG_Inv_scal(FLAG_Scalar(norm), S));
    require(FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_Scalar(-value / norm), S));
    const double image = least_image(S);
    require(FLAG_Obj_free(&S));
    return spectral_scaled(A, image * norm, norm);
}

double residual_of_band_values(FLAG_Obj A, FLAG_Obj l)
{
    const FLAG_Dim count = FLAG_Obj_length(l);
    const FLAG_Dim checked = count < CHECKED_VALUES ? count : CHECKED_VALUES;
    const double norm = matrix_norm(A);
    double *values = spectral_download(l);
    double worst = count == FLAG_Obj_length(A) ? residual_of_eigenvalues(A, l) : 0;
    for (FLAG_Dim k = 0; k < checked; k++)
        worst = residual_worse(
            worst, residual_of_value(A, norm, values[k > 0 ? k * (count - 1) / (checked - 1) : 0]));
    free(values);
    return worst;
}
