#include "matrix.h"

#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

const Choice uplo_names[] = {
    {"lower", FLAG_LOWER_TRIANGULAR}, {"upper", FLAG_UPPER_TRIANGULAR}, {0}};

/* The test for symmetry brings this many rows and columns to the host at a time. */
enum { PANEL = 128 };

FLAG_Obj matrix_create(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    FLAG_Obj A;
    require(FLAG_Obj_create(type, m, n, &A));
    return A;
}

FLAG_Obj matrix_create_shaped(FLAG_Datatype type, Shape shape, bool banded)
{
    FLAG_Obj A;
    require(banded ? FLAG_Obj_create_band(type, shape.m, shape.n, shape.kl, shape.ku, &A)
            : shape.members > 0 ? FLAG_Obj_create_batch(type, shape.m, shape.n, shape.members, &A)
                                : FLAG_Obj_create(type, shape.m, shape.n, &A));
    return A;
}

FLAG_Obj matrix_create_beside(FLAG_Obj A, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    return matrix_create_shaped(type, (Shape){m, n, .members = matrix_shape(A).members}, false);
}

FLAG_Obj matrix_copy(FLAG_Obj A)
{
    FLAG_Obj B;
    require(FLAG_Obj_create_copy_of(FLAG_NO_TRANSPOSE, A, &B));
    return B;
}

Shape matrix_shape(FLAG_Obj A)
{
    return (Shape){FLAG_Obj_length(A), FLAG_Obj_width(A), FLAG_Obj_lower_width(A),
                   FLAG_Obj_upper_width(A),
                   .members = FLAG_Obj_is_batch(A) ? FLAG_Obj_member_count(A) : 0};
}

FLAG_Obj matrix_read_by(FLAG_Error (*read)(const char *path, FLAG_Obj *A), const char *path)
{
    FLAG_Obj A;
    progress("reading %s", path);
    require(read(path, &A));
    return A;
}

FLAG_Dim band_diagonals(FLAG_Obj A)
{
    return FLAG_Obj_lower_width(A) + FLAG_Obj_upper_width(A) + 1;
}

FLAG_Obj matrix_read(const char *path)
{
    return matrix_read_by(FLAG_Obj_read, path);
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

/* Compares entry (i, j) with entry (j, i). `scale` is the root of the product of the magnitudes on
   the diagonal at i and j: a difference of a few epsilon times that is within the rounding of the
   factorization itself, however the rows and columns are scaled. */
static bool are_conjugates(FLAG_Obj A, const char *path, FLAG_Dim i, FLAG_Dim j,
                           double complex below, double complex above, double scale)
{
    const double difference = cabs(below - conj(above));
    if (difference <= 4 * DBL_EPSILON * scale)
        return true;
    const bool is_complex = FLAG_Obj_is_complex(A);
    const long long row = i + 1, column = j + 1;
    say("%s is not %s, as the method requires: entry (%lld, %lld) differs from %sentry (%lld, "
        "%lld) "
        "by %.3g",
        path, is_complex ? "Hermitian" : "symmetric", row, column,
        is_complex ? "the conjugate of " : "", column, row, difference);
    return false;
}

static double complex band_element(FLAG_Obj A, const void *buffer, FLAG_Dim i, FLAG_Dim j)
{
    const FLAG_Dim row = FLAG_Obj_upper_width(A) + i - j, ld = band_diagonals(A);
    return row < 0 || row >= ld
               ? 0
               : matrix_element(buffer, FLAG_Obj_datatype(A), (size_t)(row + j * ld));
}

static bool band_is_hermitian(FLAG_Obj A, const char *path)
{
    const Shape shape = matrix_shape(A);
    const FLAG_Dim k = shape.kl > shape.ku ? shape.kl : shape.ku;
    void *buffer = matrix_download(A);
    bool same = true;
    for (FLAG_Dim j = 0; j < shape.n && same; j++) {
        const double root = sqrt(cabs(band_element(A, buffer, j, j)));
        for (FLAG_Dim i = j; i <= j + k && i < shape.n && same; i++)
            same = are_conjugates(A, path, i, j, band_element(A, buffer, i, j),
                                  band_element(A, buffer, j, i),
                                  root * sqrt(cabs(band_element(A, buffer, i, i))));
    }
    free(buffer);
    return same;
}

/* Compares the first b columns of A with its first b rows. `scale` holds the square roots of the
   diagonal's magnitudes. */
static bool panel_is_hermitian(FLAG_Obj A, FLAG_Dim b, const double *scale, FLAG_Dim offset,
                               const char *path)
{
    const FLAG_Dim n = FLAG_Obj_length(A);
    const FLAG_Datatype type = FLAG_Obj_datatype(A);
    double *columns = matrix_download(FLAG_Obj_view(A, 0, 0, n, b));
    double *rows = matrix_download(FLAG_Obj_view(A, 0, 0, b, n));

    bool same = true;
    for (FLAG_Dim j = 0; j < b && same; j++)
        for (FLAG_Dim i = j; i < n && same; i++)
            same = are_conjugates(
                A, path, offset + i, offset + j, matrix_element(columns, type, (size_t)(i + j * n)),
                matrix_element(rows, type, (size_t)(j + i * b)), scale[i] * scale[j]);
    free(columns);
    free(rows);
    return same;
}

static FLAG_Dim panel_width(FLAG_Dim rest)
{
    return rest < PANEL ? rest : PANEL;
}

bool matrix_is_hermitian(FLAG_Obj A, const char *path)
{
    if (FLAG_Obj_is_band(A))
        return band_is_hermitian(A, path);
    const FLAG_Dim n = FLAG_Obj_length(A);
    const FLAG_Datatype type = FLAG_Obj_datatype(A);
    double *scale = allocate((size_t)n, sizeof *scale);
    for (FLAG_Dim k = 0; k < n; k += PANEL) {
        const FLAG_Dim b = panel_width(n - k);
        double *block = matrix_download(FLAG_Obj_view(A, k, k, b, b));
        for (FLAG_Dim i = 0; i < b; i++)
            scale[k + i] = sqrt(cabs(matrix_element(block, type, (size_t)(i + i * b))));
        free(block);
    }

    bool same = true;
    for (FLAG_Dim k = 0; k < n && same; k += PANEL)
        same = panel_is_hermitian(FLAG_Obj_view(A, k, k, n - k, n - k), panel_width(n - k),
                                  scale + k, k, path);
    free(scale);
    return same;
}

void matrix_multiply(FLAG_Trans trans, FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj B, FLAG_Obj beta,
                     FLAG_Obj C)
{
    require(FLAG_Obj_is_band(A) ? FLAG_Gbmm(trans, alpha, A, B, beta, C)
                                : FLAG_Gemm(trans, FLAG_NO_TRANSPOSE, alpha, A, B, beta, C));
}

double matrix_norm(FLAG_Obj A)
{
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

double matrix_measure(FLAG_Error (*measure)(FLAG_Obj A, FLAG_Obj norm), FLAG_Obj A)
{
    double value = 0;
    FLAG_Obj norm = matrix_create(FLAG_Obj_datatype_proj_to_real(A), 1, 1);
    require(measure(A, norm));
    require(FLAG_Obj_get_scalar(norm, &value, NULL));
    require(FLAG_Obj_free(&norm));
    return value;
}
