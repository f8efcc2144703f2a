#include "symmetry.h"

#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "matrix.h"
#include "sparse.h"

/* The test brings this many rows and columns to the host at a time. */
enum { PANEL = 128 };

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

static bool band_is_hermitian(FLAG_Obj A, double least, const char *path)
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
                                  fmax(least, root * sqrt(cabs(band_element(A, buffer, i, i)))));
    }
    free(buffer);
    return same;
}

static bool sparse_is_hermitian(FLAG_Obj A, double least, const char *path)
{
    Columns a = columns_of(A);
    bool same = true;
    for (FLAG_Dim j = 0; j < a.n && same; j++) {
        const double root = sqrt(cabs(columns_element(&a, j, j)));
        for (FLAG_Dim k = a.starts[j]; k < a.starts[j + 1] && same; k++) {
            const FLAG_Dim i = a.rows[k];
            same = are_conjugates(A, path, i, j, a.values[k], columns_element(&a, j, i),
                                  fmax(least, root * sqrt(cabs(columns_element(&a, i, i)))));
        }
    }
    columns_free(&a);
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

/* No scale is below `least`. */
static bool is_hermitian(FLAG_Obj A, double least, const char *path)
{
    if (FLAG_Obj_is_band(A))
        return band_is_hermitian(A, least, path);
    if (FLAG_Obj_is_sparse(A))
        return sparse_is_hermitian(A, least, path);
    const FLAG_Dim n = FLAG_Obj_length(A);
    const FLAG_Datatype type = FLAG_Obj_datatype(A);
    double *scale = allocate((size_t)n, sizeof *scale);
    for (FLAG_Dim k = 0; k < n; k += PANEL) {
        const FLAG_Dim b = panel_width(n - k);
        double *block = matrix_download(FLAG_Obj_view(A, k, k, b, b));
        for (FLAG_Dim i = 0; i < b; i++)
            scale[k + i] =
                sqrt(fmax(least, cabs(matrix_element(block, type, (size_t)(i + i * b)))));
        free(block);
    }

    bool same = true;
    for (FLAG_Dim k = 0; k < n && same; k += PANEL)
        same = panel_is_hermitian(FLAG_Obj_view(A, k, k, n - k, n - k), panel_width(n - k),
                                  scale + k, k, path);
    free(scale);
    return same;
}

bool matrix_is_hermitian(FLAG_Obj A, const char *path)
{
    return is_hermitian(A, 0, path);
}

/* A band has few entries in a column, so its norm stands for the largest. */
bool matrix_is_nearly_hermitian(FLAG_Obj A, const char *path)
{
    const double largest =
        matrix_measure(FLAG_Obj_is_band(A) ? FLAG_Band_norm1 : FLAG_Max_abs_value, A);
    return is_hermitian(A, fmin(largest, DBL_MAX), path);
}
