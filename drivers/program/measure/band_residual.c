#include "band_residual.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "band.h"
#include "matrix.h"
#include "residual.h"

/* The part of the factors below the diagonal comes to the host in pieces of about this size. */
enum { PIECE_ELEMENTS = 1 << 20 };

static FLAG_Dim least(FLAG_Dim a, FLAG_Dim b)
{
    return a < b ? a : b;
}

static FLAG_Obj random_vector(FLAG_Obj A)
{
    const FLAG_Obj x = matrix_create_beside(A, FLAG_Obj_datatype(A), FLAG_Obj_width(A), 1);
    matrix_randomize(x);
    return x;
}

/* A new vector op(A) x. */
static FLAG_Obj product(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj x)
{
    const FLAG_Dim m = trans == FLAG_NO_TRANSPOSE ? FLAG_Obj_length(A) : FLAG_Obj_width(A);
    const FLAG_Obj y = matrix_create_beside(A, FLAG_Obj_datatype(A), m, 1);
    require(FLAG_Gbmm(trans, FLAG_ONE, A, x, FLAG_ZERO, y));
    return y;
}

/* s eps */
static double rounding(FLAG_Obj A)
{
    const double eps = residual_roundoff(A);
    const double order = fmax((double)band_diagonals(A), sqrt((double)FLAG_Obj_max_dim(A)));
    return fmin(order, 1 / sqrt(eps)) * eps;
}

static double *largest_in(FLAG_Obj x)
{
    return matrix_member_measures(FLAG_Max_abs_value, x);
}

/* The worst |A x - y| / (s |A x| eps). Cancellation may make A x small, so |A x| counts as no less
   than a random x of that size would give. */
static double scaled_difference(FLAG_Obj A, FLAG_Obj x, FLAG_Obj y)
{
    FLAG_Obj r = product(FLAG_NO_TRANSPOSE, A, x);
    double *norms = matrix_member_measures(FLAG_Band_norm1, A);
    double *of_x = largest_in(x), *of_product = largest_in(r);
    require(FLAG_Axpy(FLAG_MINUS_ONE, y, r));
    double *errors = largest_in(r);

    const FLAG_Dim members = FLAG_Obj_member_count(A);
    const double root = sqrt((double)band_diagonals(A)), unit = rounding(A);
    double worst = 0;
    for (FLAG_Dim k = 0; k < members; k++) {
        const long double size = fmaxl(of_product[k], (long double)norms[k] * of_x[k] / root);
        worst = residual_worse(worst, !isfinite(size)  ? NAN
                                      : errors[k] == 0 ? 0
                                                       : (double)(errors[k] / (size * unit)));
    }
    require(FLAG_Obj_free(&r));
    free(norms);
    free(of_x);
    free(of_product);
    free(errors);
    return worst;
}

double residual_of_band_solution(FLAG_Obj A, FLAG_Obj x, FLAG_Obj b)
{
    return scaled_difference(A, x, b);
}

double residual_of_band_cholesky(FLAG_Obj A, FLAG_Obj F)
{
    const FLAG_Obj L = FLAG_Obj_as_band(F, FLAG_Obj_lower_width(A), 0);
    FLAG_Obj x = random_vector(A);
    FLAG_Obj z = product(FLAG_CONJ_TRANSPOSE, L, x);
    FLAG_Obj y = product(FLAG_NO_TRANSPOSE, L, z);
    const double residual = scaled_difference(A, x, y);
    require(FLAG_Obj_free(&x));
    require(FLAG_Obj_free(&y));
    require(FLAG_Obj_free(&z));
    return residual;
}

/* ---- LU and QR, whose steps are undone on the CPU ---- */

/* What one step left in its column, from the diagonal down. */
typedef struct Step {
    FLAG_Datatype type;
    const void *column;
    FLAG_Dim below;    /* the elements under the diagonal */
    const void *extra; /* its pivot, or its tau */
} Step;

/* Undoes a step in y, which starts at the step's row. Returns how far the step is from a valid
   one. */
typedef double Undo(Step step, double complex *y);

static double undo_elimination(Step step, double complex *y)
{
    const int32_t pivot = *(const int32_t *)step.extra;
    if (pivot < 0 || pivot > step.below)
        return NAN;
    const double complex first = y[0];
    for (FLAG_Dim i = 1; i <= step.below; i++)
        y[i] += matrix_element(step.column, step.type, (size_t)i) * first;
    y[0] = y[pivot];
    y[pivot] = first;
    return 0;
}

/* I - tau v v^H is unitary if |tau|^2 v^H v = 2 Re(tau). */
static double undo_reflection(Step step, double complex *y)
{
    const double complex tau = matrix_element(step.extra, step.type, 0);
    double complex sum = y[0], squares = 1;
    for (FLAG_Dim i = 1; i <= step.below; i++) {
        const double complex v = matrix_element(step.column, step.type, (size_t)i);
        sum += conj(v) * y[i];
        squares += conj(v) * v;
    }
    y[0] -= tau * sum;
    for (FLAG_Dim i = 1; i <= step.below; i++)
        y[i] -= matrix_element(step.column, step.type, (size_t)i) * tau * sum;
    return cabs(conj(tau) * tau * squares - 2 * creal(tau));
}

/* From the last step to the first. Returns the worst that `undo` does. */
static double undo_steps(Undo *undo, FLAG_Obj F, FLAG_Obj extras, double complex *y)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(F);
    const FLAG_Dim m = FLAG_Obj_length(F), kl = FLAG_Obj_lower_width(F), ld = kl + 1;
    const FLAG_Dim members = FLAG_Obj_member_count(F), steps = FLAG_Obj_min_dim(F);
    const FLAG_Dim piece = least(PIECE_ELEMENTS / (ld * members) + 1, steps);
    const size_t column_bytes = (size_t)ld * FLAG_Obj_datatype_size(type);
    const size_t extra_bytes = FLAG_Obj_datatype_size(FLAG_Obj_datatype(extras));
    char *columns = allocate((size_t)(piece * members), column_bytes);
    char *extra = matrix_download(extras);
    double worst = 0;
    for (FLAG_Dim end = steps; end > 0; end -= piece) {
        const FLAG_Dim width = least(piece, end), start = end - width;
        require(FLAG_Copy_band_to_buffer(FLAG_Obj_view(F, start, start, m - start, width), kl, 0,
                                         columns, ld));
        for (FLAG_Dim k = 0; k < members; k++) {
            for (FLAG_Dim j = end - 1; j >= start; j--) {
                const Step step = {type, columns + (size_t)(k * width + j - start) * column_bytes,
                                   least(kl, m - 1 - j),
                                   extra + (size_t)(k * steps + j) * extra_bytes};
                worst = residual_worse(worst, undo(step, y + k * m + j));
            }
        }
    }
    free(columns);
    free(extra);
    return worst;
}

static double residual_of_steps(Undo *undo, FLAG_Obj A, FLAG_Obj F, FLAG_Obj extras)
{
    FLAG_Obj x = random_vector(A);
    FLAG_Obj y = product(FLAG_NO_TRANSPOSE, FLAG_Obj_as_band(F, 0, band_diagonals(A) - 1), x);
    double complex *values = matrix_download_complex(y);
    const double invalid = undo_steps(undo, F, extras, values);
    matrix_upload_complex(values, y);
    const double residual = residual_worse(invalid / rounding(A), scaled_difference(A, x, y));
    free(values);
    require(FLAG_Obj_free(&x));
    require(FLAG_Obj_free(&y));
    return residual;
}

double residual_of_band_lu(FLAG_Obj A, FLAG_Obj F, FLAG_Obj p)
{
    return residual_of_steps(undo_elimination, A, F, p);
}

double residual_of_band_qr(FLAG_Obj A, FLAG_Obj F, FLAG_Obj t)
{
    return residual_of_steps(undo_reflection, A, F, t);
}
