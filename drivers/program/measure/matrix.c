#include "matrix.h"

#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "sparse.h"

const Choice uplo_names[] = {
    {"lower", FLAG_LOWER_TRIANGULAR}, {"upper", FLAG_UPPER_TRIANGULAR}, {0}};

FLAG_Obj matrix_create(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    FLAG_Obj A;
    require(FLAG_Obj_create(type, m, n, &A));
    return A;
}

FLAG_Obj matrix_create_shaped(FLAG_Datatype type, Shape shape, bool banded)
{
    FLAG_Obj A;
    require(banded && shape.members > 0
                ? FLAG_Obj_create_band_batch(type, shape.m, shape.n, shape.kl, shape.ku,
                                             shape.members, &A)
            : banded ? FLAG_Obj_create_band(type, shape.m, shape.n, shape.kl, shape.ku, &A)
            : shape.members > 0 ? FLAG_Obj_create_batch(type, shape.m, shape.n, shape.members, &A)
                                : FLAG_Obj_create(type, shape.m, shape.n, &A));
    return A;
}

FLAG_Obj matrix_create_beside(FLAG_Obj A, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    return matrix_create_shaped(type, (Shape){m, n, .members = matrix_shape(A).members}, false);
}

FLAG_Obj matrix_attach_beside(FLAG_Obj A, FLAG_Dim m, FLAG_Dim n, void *buffer, Strides strides)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(A);
    FLAG_Obj B;
    if (FLAG_Obj_is_batch(A)) {
        require(FLAG_Obj_attach_batch(type, m, n, FLAG_Obj_member_count(A), buffer, strides.row,
                                      strides.column, strides.member, &B));
    } else {
        require(FLAG_Obj_create_without_buffer(type, m, n, &B));
        require(FLAG_Obj_attach_buffer(buffer, strides.row, strides.column, &B));
    }
    return B;
}

FLAG_Obj matrix_copy(FLAG_Obj A)
{
    FLAG_Obj B;
    require(FLAG_Obj_create_copy_of(FLAG_NO_TRANSPOSE, A, &B));
    return B;
}

FLAG_Obj matrix_triangle(FLAG_Obj F, FLAG_Uplo uplo, FLAG_Diag diag, FLAG_Dim m, FLAG_Dim n)
{
    const FLAG_Obj T = matrix_copy(FLAG_Obj_view(F, 0, 0, m, n));
    require(FLAG_Triangularize(uplo, diag, T));
    return T;
}

Shape matrix_shape(FLAG_Obj A)
{
    return (Shape){FLAG_Obj_length(A), FLAG_Obj_width(A), FLAG_Obj_lower_width(A),
                   FLAG_Obj_upper_width(A),
                   .members = FLAG_Obj_is_batch(A) ? FLAG_Obj_member_count(A) : 0};
}

FLAG_Dim band_diagonals(FLAG_Obj A)
{
    return FLAG_Obj_lower_width(A) + FLAG_Obj_upper_width(A) + 1;
}

FLAG_Obj matrix_rows(FLAG_Obj A, FLAG_Dim first, FLAG_Dim count)
{
    return FLAG_Obj_view(A, first, 0, count, FLAG_Obj_width(A));
}

FLAG_Obj matrix_columns(FLAG_Obj A, FLAG_Dim first, FLAG_Dim count)
{
    return FLAG_Obj_view(A, 0, first, FLAG_Obj_length(A), count);
}

void matrix_randomize(FLAG_Obj A)
{
    require(FLAG_Random_matrix(A));
}

void matrix_randomize_positive(FLAG_Obj A)
{
    FLAG_Obj ones = matrix_create(FLAG_Obj_datatype(A), FLAG_Obj_max_dim(A), 1);
    matrix_randomize(A);
    require(FLAG_Set(FLAG_ONE, ones));
    require(FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_TRANSPOSE, FLAG_ONE_HALF,
                      FLAG_Obj_view(ones, 0, 0, FLAG_Obj_length(A), 1),
                      FLAG_Obj_view(ones, 0, 0, FLAG_Obj_width(A), 1), FLAG_ONE_HALF, A));
    require(FLAG_Obj_free(&ones));
}

/* A random triangle has a 2-norm of up to about 1.4 sqrt(n), and an inverse that grows
   exponentially with n. This shift tames the inverse, and still lets a wrong update show. */
void matrix_randomize_triangle(FLAG_Obj A)
{
    const double shift = 2 * sqrt((double)FLAG_Obj_length(A)) + 1;
    matrix_randomize(A);
    require(FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_Scalar(shift), A));
}

void matrix_randomize_hermitian(FLAG_Obj A)
{
    matrix_randomize(A);
    require(FLAG_Hermitianize(FLAG_LOWER_TRIANGULAR, A));
}

void matrix_randomize_definite(FLAG_Obj A)
{
    require(FLAG_Random_spd_matrix(FLAG_LOWER_TRIANGULAR, A));
    require(FLAG_Hermitianize(FLAG_LOWER_TRIANGULAR, A));
}

static size_t count_elements(FLAG_Obj A)
{
    return (size_t)((FLAG_Obj_is_band(A) ? band_diagonals(A) : FLAG_Obj_length(A)) *
                    FLAG_Obj_width(A) * FLAG_Obj_member_count(A));
}

void matrix_get(FLAG_Obj A, void *buffer)
{
    const Shape shape = matrix_shape(A);
    require(FLAG_Obj_is_band(A)
                ? FLAG_Copy_band_to_buffer(A, shape.kl, shape.ku, buffer, band_diagonals(A))
                : FLAG_get_from_Obj(&A, buffer));
}

void matrix_set(FLAG_Obj A, const void *buffer)
{
    const Shape shape = matrix_shape(A);
    require(FLAG_Obj_is_band(A)
                ? FLAG_Copy_buffer_to_band(shape.kl, shape.ku, buffer, band_diagonals(A), A)
                : FLAG_Obj_set_from_buffer(buffer, &A));
}

void *matrix_download(FLAG_Obj A)
{
    void *buffer = allocate(count_elements(A), FLAG_Obj_datatype_size(FLAG_Obj_datatype(A)));
    matrix_get(A, buffer);
    return buffer;
}

double complex matrix_element(const void *buffer, FLAG_Datatype type, size_t k)
{
    if (type == FLAG_FLOAT)
        return ((const float *)buffer)[k];
    if (type == FLAG_DOUBLE)
        return ((const double *)buffer)[k];
    if (type == FLAG_COMPLEX)
        return ((const float complex *)buffer)[k];
    return ((const double complex *)buffer)[k];
}

static void store(void *buffer, FLAG_Datatype type, size_t k, double complex value)
{
    if (type == FLAG_FLOAT)
        ((float *)buffer)[k] = (float)creal(value);
    else if (type == FLAG_DOUBLE)
        ((double *)buffer)[k] = creal(value);
    else if (type == FLAG_COMPLEX)
        ((float complex *)buffer)[k] = (float complex)value;
    else
        ((double complex *)buffer)[k] = value;
}

/* A new buffer of another type. */
static void *convert(const void *from, FLAG_Datatype own_type, size_t count, FLAG_Datatype type)
{
    void *to = allocate(count, FLAG_Obj_datatype_size(type));
    for (size_t k = 0; k < count; k++)
        store(to, type, k, matrix_element(from, own_type, k));
    return to;
}

double complex *matrix_download_complex(FLAG_Obj A)
{
    void *own = matrix_download(A);
    double complex *values =
        convert(own, FLAG_Obj_datatype(A), count_elements(A), FLAG_DOUBLE_COMPLEX);
    free(own);
    return values;
}

void matrix_upload_complex(const double complex *values, FLAG_Obj A)
{
    void *own = convert(values, FLAG_DOUBLE_COMPLEX, count_elements(A), FLAG_Obj_datatype(A));
    matrix_set(A, own);
    free(own);
}

/* By the method of Box and Muller, from the two parts of a uniform complex number. */
void matrix_randomize_normal(FLAG_Obj A)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(A);
    const size_t count = count_elements(A);
    FLAG_Obj U =
        matrix_create_beside(A, FLAG_DOUBLE_COMPLEX, FLAG_Obj_length(A), FLAG_Obj_width(A));
    matrix_randomize(U);
    double complex *uniform = matrix_download(U);
    void *normal = allocate(count, FLAG_Obj_datatype_size(type));
    for (size_t k = 0; k < count; k++)
        store(normal, type, k,
              sqrt(-2 * log((1 - creal(uniform[k])) / 2)) * cos(M_PI * cimag(uniform[k])));
    require(FLAG_Obj_set_from_buffer(normal, &A));
    require(FLAG_Obj_free(&U));
    free(uniform);
    free(normal);
}

FLAG_Obj matrix_convert(FLAG_Obj A, FLAG_Datatype type, const char *path)
{
    const FLAG_Obj B = matrix_create_shaped(type, matrix_shape(A), FLAG_Obj_is_band(A));
    const FLAG_Datatype own_type = FLAG_Obj_datatype(A);
    if (type == own_type) {
        require(FLAG_Obj_is_band(A) ? FLAG_Band_copy(A, B) : FLAG_Copy(A, B));
        return B;
    }
    if (FLAG_Obj_is_complex(A) && !FLAG_Obj_is_complex(B))
        refuse("%s is complex, so its type must be c or z", path);

    const size_t count = count_elements(A);
    const bool single = FLAG_Obj_datatype_proj_to_real(B) == FLAG_FLOAT;
    void *from = matrix_download(A);
    for (size_t k = 0; single && k < count; k++)
        if (cabs(matrix_element(from, own_type, k)) > FLT_MAX)
            refuse("%s has entries too large for single precision", path);
    void *to = convert(from, own_type, count, type);
    matrix_set(B, to);
    free(from);
    free(to);
    return B;
}

void matrix_make_complex(FLAG_Obj *A, const char *path)
{
    if (FLAG_Obj_is_complex(*A))
        return;
    FLAG_Obj real = *A;
    *A = FLAG_Obj_is_sparse(real) ? sparse_as_complex(real)
                                  : matrix_convert(real, FLAG_DOUBLE_COMPLEX, path);
    require(FLAG_Obj_free(&real));
}

void matrix_multiply(FLAG_Trans trans, FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj B, FLAG_Obj beta,
                     FLAG_Obj C)
{
    require(FLAG_Obj_is_band(A) ? FLAG_Gbmm(trans, alpha, A, B, beta, C)
                                : FLAG_Gemm(trans, FLAG_NO_TRANSPOSE, alpha, A, B, beta, C));
}

FLAG_Obj matrix_product(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj X)
{
    const FLAG_Dim m = trans == FLAG_NO_TRANSPOSE ? FLAG_Obj_length(A) : FLAG_Obj_width(A);
    const FLAG_Obj Y = matrix_create_beside(A, FLAG_Obj_datatype(A), m, FLAG_Obj_width(X));
    matrix_multiply(trans, FLAG_ONE, A, X, FLAG_ZERO, Y);
    return Y;
}

double matrix_norm(FLAG_Obj A)
{
    if (FLAG_Obj_is_sparse(A))
        return sparse_norm(A);
    return matrix_measure(FLAG_Obj_is_band(A) ? FLAG_Band_norm1 : FLAG_Norm1, A);
}

double matrix_frobenius(FLAG_Obj A)
{
    if (!FLAG_Obj_is_band(A))
        return matrix_measure(FLAG_Norm_frob, A);
    const size_t count = count_elements(A);
    void *buffer = matrix_download(A);
    double norm = 0;
    for (size_t k = 0; k < count; k++)
        norm = hypot(norm, cabs(matrix_element(buffer, FLAG_Obj_datatype(A), k)));
    free(buffer);
    return norm;
}

double *matrix_member_measures(FLAG_Error (*measure)(FLAG_Obj A, FLAG_Obj norm), FLAG_Obj A)
{
    const FLAG_Datatype type = FLAG_Obj_datatype_proj_to_real(A);
    FLAG_Obj norms = matrix_create_beside(A, type, 1, 1);
    require(measure(A, norms));
    require(FLAG_Status());
    void *own = matrix_download(norms);
    double *values = convert(own, type, count_elements(norms), FLAG_DOUBLE);
    free(own);
    require(FLAG_Obj_free(&norms));
    return values;
}

double *matrix_member_norms(FLAG_Obj A)
{
    return matrix_member_measures(FLAG_Norm_frob, A);
}

double matrix_measure(FLAG_Error (*measure)(FLAG_Obj A, FLAG_Obj norm), FLAG_Obj A)
{
    double value = 0;
    FLAG_Obj norm = matrix_create(FLAG_Obj_datatype_proj_to_real(A), 1, 1);
    require(measure(A, norm));
    require(FLAG_Obj_get_scalar(norm, &value, NULL));
    require(FLAG_Obj_free(&norm));
    return value;
}
