#include "spectral.h"

#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "matrix.h"
#include "residual.h"

/* The random columns. A fault in a batch has many members in which to show. */
enum { PROBES = 8, BATCH_PROBES = 2 };

enum { POWERS = 4, BAND_POWERS = 2 };

/* ---- Numbers on the host ---- */

double *spectral_download(FLAG_Obj values)
{
    const size_t count = (size_t)(FLAG_Obj_length(values) * FLAG_Obj_member_count(values));
    void *own = matrix_download(values);
    double *reals = allocate(count, sizeof *reals);
    for (size_t k = 0; k < count; k++)
        reals[k] = creal(matrix_element(own, FLAG_Obj_datatype(values), k));
    free(own);
    return reals;
}

/* Whether those of each member are finite and ascend, or else descend to no less than 0. */
static bool are_in_order(FLAG_Obj values, bool ascend)
{
    const FLAG_Dim n = FLAG_Obj_length(values), count = n * FLAG_Obj_member_count(values);
    double *x = spectral_download(values);
    bool ordered = true;
    for (FLAG_Dim k = 0; k < count && ordered; k++)
        ordered = isfinite(x[k]) && (ascend || x[k] >= 0) &&
                  (k % n == 0 || (ascend ? x[k - 1] <= x[k] : x[k - 1] >= x[k]));
    free(x);
    return ordered;
}

/* That of each member, for free(). */
static double *norms_of(FLAG_Obj A)
{
    if (!FLAG_Obj_is_band(A))
        return matrix_member_norms(A);
    double *norm = allocate(1, sizeof *norm);
    *norm = matrix_frobenius(A);
    return norm;
}

/* s eps */
static double unit_of(FLAG_Obj A)
{
    const double n = (double)FLAG_Obj_max_dim(A);
    return fmin(n, 8 * sqrt(n)) * residual_roundoff(A);
}

static double least_normal(FLAG_Obj A)
{
    return FLAG_Obj_datatype_proj_to_real(A) == FLAG_FLOAT ? FLT_MIN : DBL_MIN;
}

/* A size that overflowed proves nothing. */
static double quotient(long double error, long double size, double unit)
{
    return !isfinite(size) ? NAN : error == 0 ? 0 : (double)(error / (size * unit));
}

double spectral_scaled(FLAG_Obj A, double error, double size)
{
    return quotient(error, size < least_normal(A) ? least_normal(A) : size, unit_of(A));
}

/* ---- With vectors ---- */

typedef struct Probe {
    FLAG_Obj X, LX; /* the random columns, and the values times those */
    double unit;    /* s eps times the mean length of a row of X */
    double least;   /* of the sizes that count */
    double worst;
    FLAG_Kernels kernels; /* to restore */
} Probe;

static Probe probe_begin(FLAG_Obj A, FLAG_Obj values)
{
    const FLAG_Dim k = FLAG_Obj_length(values),
                   probes = FLAG_Obj_is_batch(A) ? BATCH_PROBES : PROBES;
    Probe probe = {matrix_create(FLAG_Obj_datatype(A), k, probes),
                   matrix_create_beside(A, FLAG_Obj_datatype(A), k, probes),
                   .least = least_normal(A), .kernels = residual_use_cublas()};
    matrix_randomize(probe.X);
    probe.unit = unit_of(A) * matrix_frobenius(probe.X) / sqrt((double)k);
    require(FLAG_Copy(probe.X, probe.LX));
    require(FLAG_Apply_diag_matrix(FLAG_LEFT, FLAG_NO_CONJUGATE, values, probe.LX));
    return probe;
}

static double probe_end(Probe *probe)
{
    FLAG_Set_kernels(probe->kernels);
    require(FLAG_Obj_free(&probe->X));
    require(FLAG_Obj_free(&probe->LX));
    return probe->worst;
}

/* Counts the error R of each member beside its size. Frees R. */
static void probe_count(Probe *probe, FLAG_Obj R, const double *sizes)
{
    const FLAG_Dim members = FLAG_Obj_member_count(R);
    double *errors = matrix_member_norms(R);
    for (FLAG_Dim k = 0; k < members; k++) {
        const double size = sizes[k] < probe->least ? probe->least : sizes[k];
        probe->worst = residual_worse(probe->worst, quotient(errors[k], size, probe->unit));
    }
    free(errors);
    require(FLAG_Obj_free(&R));
}

/* A new op(A) V X, or V X if A is NULL. */
static FLAG_Obj image(FLAG_Trans trans, const FLAG_Obj *A, FLAG_Obj V, FLAG_Obj X)
{
    FLAG_Obj VX = matrix_product(FLAG_NO_TRANSPOSE, V, X);
    if (!A)
        return VX;
    const FLAG_Obj Y = matrix_product(trans, *A, VX);
    require(FLAG_Obj_free(&VX));
    return Y;
}

/* op(A) V - B U L */
static void probe_equation(Probe *probe, FLAG_Trans trans, FLAG_Obj A, FLAG_Obj V,
                           const FLAG_Obj *B, FLAG_Obj U, const double *sizes)
{
    const FLAG_Obj R = image(trans, &A, V, probe->X);
    FLAG_Obj right = image(FLAG_NO_TRANSPOSE, B, U, probe->LX);
    require(FLAG_Axpy(FLAG_MINUS_ONE, right, R));
    require(FLAG_Obj_free(&right));
    probe_count(probe, R, sizes);
}

/* V^H B V - I */
static void probe_orthogonality(Probe *probe, const FLAG_Obj *B, FLAG_Obj V, const double *sizes)
{
    FLAG_Obj BVX = image(FLAG_NO_TRANSPOSE, B, V, probe->X);
    const FLAG_Obj R = matrix_product(FLAG_CONJ_TRANSPOSE, V, BVX);
    require(FLAG_Axpy(FLAG_MINUS_ONE, probe->X, R));
    require(FLAG_Obj_free(&BVX));
    probe_count(probe, R, sizes);
}

static void probe_orthonormality(Probe *probe, FLAG_Obj V)
{
    const FLAG_Dim members = FLAG_Obj_member_count(V);
    double *sizes = allocate((size_t)members, sizeof *sizes);
    for (FLAG_Dim k = 0; k < members; k++)
        sizes[k] = sqrt((double)FLAG_Obj_length(V));
    probe_orthogonality(probe, NULL, V, sizes);
    free(sizes);
}

static void probe_pencil(Probe *probe, FLAG_Obj A, FLAG_Obj B, FLAG_Obj l, FLAG_Obj V)
{
    const FLAG_Dim members = FLAG_Obj_member_count(A);
    double *a = norms_of(A), *b = norms_of(B), *v = norms_of(V);
    double *largest = matrix_member_measures(FLAG_Max_abs_value, l);
    for (FLAG_Dim k = 0; k < members; k++) {
        const double length = v[k] / sqrt((double)FLAG_Obj_width(V));
        a[k] = (a[k] + b[k] * largest[k]) * length;
        b[k] = b[k] * length * length;
    }
    probe_equation(probe, FLAG_NO_TRANSPOSE, A, V, &B, V, a);
    probe_orthogonality(probe, &B, V, b);
    free(a);
    free(b);
    free(v);
    free(largest);
}

double residual_of_eigenvectors(FLAG_Obj A, const FLAG_Obj *B, FLAG_Obj l, FLAG_Obj V)
{
    if (FLAG_Obj_length(l) == 0)
        return 0;
    if (!are_in_order(l, true))
        return NAN;
    Probe probe = probe_begin(A, l);
    if (B) {
        probe_pencil(&probe, A, *B, l, V);
        return probe_end(&probe);
    }
    double *sizes = norms_of(A);
    probe_equation(&probe, FLAG_NO_TRANSPOSE, A, V, NULL, V, sizes);
    probe_orthonormality(&probe, V);
    free(sizes);
    return probe_end(&probe);
}

double residual_of_singular_vectors(FLAG_Obj A, FLAG_Obj s, FLAG_Obj U, FLAG_Obj V)
{
    if (FLAG_Obj_length(s) == 0)
        return 0;
    if (!are_in_order(s, false))
        return NAN;
    Probe probe = probe_begin(A, s);
    double *sizes = norms_of(A);
    probe_equation(&probe, FLAG_NO_TRANSPOSE, A, V, NULL, U, sizes);
    probe_equation(&probe, FLAG_CONJ_TRANSPOSE, A, U, NULL, V, sizes);
    probe_orthonormality(&probe, U);
    probe_orthonormality(&probe, V);
    free(sizes);
    return probe_end(&probe);
}

/* ---- Without ---- */

/* Makes *S := A / scale, whose powers neither overflow nor vanish, and returns that scale. */
static double scaled_copy(FLAG_Obj A, FLAG_Obj *S)
{
    const FLAG_Dim members = FLAG_Obj_member_count(A);
    double *norms = norms_of(A), largest = least_normal(A);
    for (FLAG_Dim k = 0; k < members; k++)
        largest = fmax(largest, norms[k]);
    free(norms);
    const double scale = isfinite(largest) ? ldexp(1, ilogb(largest)) : 1;
    *S = matrix_copy(A);
    require(FLAG_Inv_scal(FLAG_Scalar(scale), *S));
    return scale;
}

/* A new S^H S. */
static FLAG_Obj gram(FLAG_Obj S)
{
    const FLAG_Dim n = FLAG_Obj_width(S);
    const FLAG_Obj G = matrix_create_beside(S, FLAG_Obj_datatype(S), n, n);
    const FLAG_Kernels kernels = residual_use_cublas();
    require(FLAG_Herk(FLAG_LOWER_TRIANGULAR, FLAG_CONJ_TRANSPOSE, FLAG_ONE, S, FLAG_ZERO, G));
    require(FLAG_Hermitianize(FLAG_LOWER_TRIANGULAR, G));
    FLAG_Set_kernels(kernels);
    return G;
}

/* of[p - 1][k] is the trace of the power p of member k. */
typedef struct Traces {
    int powers;
    double *of[POWERS];
} Traces;

static double *squared_norms(FLAG_Obj A)
{
    const FLAG_Dim members = FLAG_Obj_member_count(A);
    double *norms = norms_of(A);
    for (FLAG_Dim k = 0; k < members; k++)
        norms[k] *= norms[k];
    return norms;
}

/* trace(A^H B) in each member. */
static double *inner_products(FLAG_Obj A, FLAG_Obj B)
{
    const FLAG_Dim n = FLAG_Obj_width(A), members = FLAG_Obj_member_count(A);
    FLAG_Obj dots = matrix_create_beside(A, FLAG_Obj_datatype(A), n, 1);
    require(FLAG_Column_dots(FLAG_CONJUGATE, A, B, dots));
    double *terms = spectral_download(dots), *sums = allocate((size_t)members, sizeof *sums);
    for (FLAG_Dim k = 0; k < n * members; k++)
        sums[k / n] += terms[k];
    free(terms);
    require(FLAG_Obj_free(&dots));
    return sums;
}

static Traces traces_of(FLAG_Obj H)
{
    FLAG_Obj trace = matrix_create_beside(H, FLAG_Obj_datatype(H), 1, 1);
    require(FLAG_Trace(H, trace));
    Traces traces = {BAND_POWERS, {spectral_download(trace), squared_norms(H)}};
    require(FLAG_Obj_free(&trace));
    if (FLAG_Obj_is_band(H))
        return traces;
    FLAG_Obj square = gram(H);
    traces.of[traces.powers++] = inner_products(H, square);
    traces.of[traces.powers++] = squared_norms(square);
    require(FLAG_Obj_free(&square));
    return traces;
}

/* The eigenvalues of H should be the values of A over the scale, or their squares. Frees H. */
static double compare_traces(FLAG_Obj H, FLAG_Obj A, FLAG_Obj values, double scale, bool squares)
{
    const Traces traces = traces_of(H);
    const FLAG_Dim n = FLAG_Obj_length(values), members = FLAG_Obj_member_count(values);
    const double unit = unit_of(A), least = least_normal(A) / scale;
    double *all = spectral_download(values), worst = 0;
    for (FLAG_Dim k = 0; k < members; k++) {
        long double sums[POWERS] = {0};
        double largest = 0;
        for (FLAG_Dim i = 0; i < n; i++) {
            const double value = all[i + k * n] / scale, x = squares ? value * value : value;
            double power = x;
            for (int p = 0; p < POWERS; p++) {
                sums[p] += power;
                power *= x;
            }
            largest = fmax(largest, fabs(x));
        }
        double size = fmax(sqrt(traces.of[1][k]), least);
        for (int p = 0; p < traces.powers; p++) {
            worst = residual_worse(
                worst, quotient(fabsl(traces.of[p][k] - sums[p]), (p + 1) * size, unit));
            size *= largest;
        }
    }
    for (int p = 0; p < traces.powers; p++)
        free(traces.of[p]);
    free(all);
    require(FLAG_Obj_free(&H));
    return worst;
}

double residual_of_eigenvalues(FLAG_Obj A, FLAG_Obj l)
{
    if (!are_in_order(l, true))
        return NAN;
    FLAG_Obj S;
    const double scale = scaled_copy(A, &S);
    return compare_traces(S, A, l, scale, false);
}

double residual_of_singular_values(FLAG_Obj A, FLAG_Obj s)
{
    if (!are_in_order(s, false))
        return NAN;
    FLAG_Obj S;
    const double scale = scaled_copy(A, &S);
    const FLAG_Obj G = gram(FLAG_Obj_length(S) < FLAG_Obj_width(S) ? FLAG_Obj_transposed(S) : S);
    require(FLAG_Obj_free(&S));
    return compare_traces(G, A, s, scale, true);
}
