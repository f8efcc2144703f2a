#include "low_precision.h"

#include <math.h>

#include "common/norm.h"
#include "common/readback.h"
#include "core/element.h"
#include "core/heap.h"
#include "core/operand.h"
#include "core/settings.h"
#include "object/workspace.h"
#include "schedule/move.h"
#include "schedule/submit.h"

/* Rounding leaves a singular matrix of order n with a pivot below about n times the first of these.
   No pivot from the second on is taken for that. */
static const double NOISE_PER_ROW = 0x1p-16, SOUND_PIVOT = 0.25;

/* A bound, in epsilons of single precision, on how far rounding moves a singular value, for each
   unit of the largest pivot and of the root of the order. */
static const double ROUNDING = 4.0;

/* Of inverse iteration: a solve with the factors, and one with their adjoint. */
enum { PROBE_STEPS = 2 };

static flag_view view_of(flag_call *call, FLAG_Obj A)
{
    return flag_resolve(call, "workspace", A);
}

/* Of the magnitudes in a column. */
static flag_extremes extremes(flag_call *call, FLAG_Obj column)
{
    return flag_extreme_norms(call, FLAG_Obj_transposed(column));
}

void flag_sum_rows(flag_call *call, FLAG_Obj A, flag_view weights, flag_view sums)
{
    flag_submit(call, (flag_op){.kind = OP_COLUMN_SUMS,
                                .a = flag_transposed(flag_resolve(call, "A", A)),
                                .b = weights,
                                .c = sums});
}

/* ---- The scales. A zero row or column gets an infinite one, and fails the factorization. ---- */

static void invert(flag_call *call, const flag_low_precision *low, flag_scale from, flag_scale to)
{
    const FLAG_Obj result = flag_low_precision_scale(low, to);
    FLAG_Copy(flag_low_precision_scale(low, from), result);
    flag_submit(call, (flag_op){.kind = OP_RECIPROCAL, .c = view_of(call, result)});
}

/* The rows by their sums, and then the columns by their largest elements. */
static void scale_rows_then_columns(flag_call *call, const flag_low_precision *low, FLAG_Obj sums)
{
    FLAG_Copy(sums, flag_low_precision_scale(low, ROW_SIZES));
    invert(call, low, ROW_SIZES, ROW_SCALES);
    flag_submit(call, (flag_op){.kind = OP_COLUMN_MAXIMA,
                                .a = flag_resolve(call, "A", low->M.A),
                                .b = flag_low_precision_weights(call, low, ROW_SCALES),
                                .c = flag_low_precision_weights(call, low, COLUMN_SIZES)});
    invert(call, low, COLUMN_SIZES, COLUMN_SCALES);
}

/* To a diagonal of ones. Returns whether that of A is positive. */
static bool scale_symmetrically(flag_call *call, const flag_low_precision *low)
{
    const flag_view sizes = view_of(call, flag_low_precision_scale(low, ROW_SIZES));
    const flag_view diagonal = flag_diagonal(flag_resolve(call, "A", low->M.A));
    flag_submit(call, (flag_op){.kind = OP_COPY, .a = diagonal, .c = sizes});

    const flag_view roots = flag_read_back(call, sizes);
    bool is_positive = true;
    for (FLAG_Dim i = 0; i < roots.m && is_positive; i++) {
        const double element = creal(flag_load(roots, i, 0));
        is_positive = element > 0.0;
        flag_store(roots, i, 0, sqrt(fabs(element)));
    }
    flag_move(call, UPLOAD, roots, sizes);
    flag_heap_release(roots.data);

    invert(call, low, ROW_SIZES, ROW_SCALES);
    invert(call, low, ROW_SIZES, COLUMN_SCALES);
    FLAG_Copy(flag_low_precision_scale(low, ROW_SIZES),
              flag_low_precision_scale(low, COLUMN_SIZES));
    return is_positive && flag_ok(call);
}

/* It notes the spread of the scales, and takes a pass over A only if they differ. */
static double scaled_norm(flag_call *call, flag_low_precision *low, FLAG_Obj work)
{
    const flag_extremes r = extremes(call, flag_low_precision_scale(low, ROW_SCALES));
    const flag_extremes c = extremes(call, flag_low_precision_scale(low, COLUMN_SCALES));
    low->spread = r.most / r.least * (c.most / c.least);
    if (low->spread <= 2.0)
        return r.least * low->norm * c.least;
    FLAG_Set(FLAG_ZERO, work);
    flag_sum_rows(call, low->M.A, flag_low_precision_weights(call, low, COLUMN_SCALES),
                  flag_real_parts(view_of(call, work)));
    flag_low_precision_scale_rows(low, ROW_SCALES, work);
    return extremes(call, work).most;
}

/* ---- The factors ---- */

static void convert_and_factor(flag_call *call, const flag_low_precision *low)
{
    const flag_system *M = &low->M;
    const FLAG_Obj both = flag_columns_at(low->scales, ROW_SCALES, 2);
    flag_submit(call, (flag_op){.kind = OP_CONVERT,
                                .a = flag_resolve(call, "A", M->A),
                                .b = flag_real_parts(view_of(call, both)),
                                .c = view_of(call, M->F),
                                .region = M->means == BY_CHOL ? REGION_LOWER : REGION_ALL});
    if (!flag_ok(call))
        return;
    flag_allow_half_precision(call, true);
    if (M->means == BY_CHOL)
        FLAG_Chol(FLAG_LOWER_TRIANGULAR, M->F);
    else
        FLAG_LU_piv(M->F, M->p);
    flag_allow_half_precision(call, false);
}

/* Returns whether the pivots are finite, and neither zero nor, for Cholesky, negative. */
static bool factor(flag_call *call, flag_low_precision *low, flag_means means, FLAG_Obj work)
{
    low->M.means = means;
    convert_and_factor(call, low);
    flag_submit(call, (flag_op){.kind = OP_CONVERT,
                                .a = flag_diagonal(view_of(call, low->M.F)),
                                .c = view_of(call, work)});
    low->pivots = extremes(call, work);
    flag_take_back(call, means == BY_CHOL ? FLAG_ERROR_NOT_POSITIVE_DEFINITE : FLAG_ERROR_SINGULAR);
    return low->pivots.least > 0.0;
}

/* Under FLAG_METHOD_CHOL, any other matrix fails the call. */
static bool suits_cholesky(flag_call *call, FLAG_Method method, const flag_low_precision *low)
{
    if (method == FLAG_METHOD_LU)
        return false;
    return flag_is_hermitian(call, low->M.A) ||
           (method == FLAG_METHOD_CHOL && flag_check_hermitian(call, low->M.A, low->norm));
}

static bool factor_as_suits(flag_call *call, FLAG_Method method, flag_low_precision *low,
                            FLAG_Obj sums, FLAG_Obj work)
{
    if (suits_cholesky(call, method, low) && scale_symmetrically(call, low) &&
        factor(call, low, BY_CHOL, work))
        return true;
    if (method == FLAG_METHOD_CHOL || !flag_ok(call))
        return false;
    scale_rows_then_columns(call, low, sums);
    return factor(call, low, BY_LU, work);
}

/* The times of FLAG_Solve and of refinement meet near these lines, on an H100 and on a CPU core. */
bool flag_low_precision_pays(const flag_call *call, FLAG_Dim n, FLAG_Dim sides)
{
    typedef struct crossover {
        FLAG_Dim order, per_side;
    } crossover;
    static const crossover on_cpu = {256, 64}, if_slow = {1024, 32};
    const flag_advice advice = flag_advise(call);
    const crossover if_fast = {flag_type_is_complex(call->type) ? 3072 : 4096, 384};
    const crossover least =
        advice.panel_rows == 0 ? on_cpu : (advice.has_slow_double ? if_slow : if_fast);
    return n >= least.order && (n - least.order) / least.per_side >= sides - 1;
}

bool flag_low_precision_factor(flag_call *call, FLAG_Method method, FLAG_Obj A,
                               flag_low_precision *low)
{
    const FLAG_Dim n = FLAG_Obj_length(A);
    const FLAG_Datatype type = flag_type_is_complex(call->type) ? FLAG_COMPLEX : FLAG_FLOAT;
    *low = (flag_low_precision){
        .M = {.uplo = FLAG_LOWER_TRIANGULAR, .trans = FLAG_NO_TRANSPOSE, .A = A}};
    low->M.F = flag_workspace(call, type, n, n);
    low->M.p = flag_workspace(call, FLAG_INT, n, 1);
    low->probes = flag_workspace(call, type, n, 1 + PROBE_STEPS);
    low->scales = flag_workspace(call, call->type, n, SCALES + 2);
    if (!flag_ok(call))
        return false;

    const FLAG_Obj sums = flag_column_of(low->scales, SCALES);
    const FLAG_Obj work = flag_column_of(low->scales, SCALES + 1);
    FLAG_Set(FLAG_ZERO, low->scales);
    flag_submit(call, (flag_op){.kind = OP_RANDOM, .c = view_of(call, low->probes)});
    flag_sum_rows(call, low->M.A, (flag_view){0}, flag_real_parts(view_of(call, sums)));
    low->norm = extremes(call, sums).most;
    if (isnan(low->norm) || !factor_as_suits(call, method, low, sums, work))
        return false;
    low->scaled_norm = scaled_norm(call, low, work);
    return flag_ok(call);
}

/* Takes the steps of inverse iteration that are left. An overflow shows such a value too. */
static bool has_singular_value_below(flag_call *call, flag_low_precision *low, double bound)
{
    for (; low->probe_steps < PROBE_STEPS; low->probe_steps++)
        flag_system_solve(call, &low->M, low->probe_steps == 1,
                          flag_column_of(low->probes, low->probe_steps),
                          flag_column_of(low->probes, low->probe_steps + 1));
    const flag_view lengths = flag_read_norms(call, low->probes);
    const bool is_clear =
        flag_ok(call) && creal(flag_load(lengths, 2, 0)) * bound < creal(flag_load(lengths, 1, 0));
    flag_heap_release(lengths.data);
    return !is_clear;
}

/* The errors in a positive definite matrix may all add up along one direction, as far as epsilon
   times its norm. */
bool flag_low_precision_may_be_singular(flag_call *call, flag_low_precision *low)
{
    const double n = (double)FLAG_Obj_length(low->M.A);
    if (n == 0.0)
        return false;
    const double rounding = ROUNDING * (sqrt(n) + low->pivots.most);
    if (low->M.means == BY_CHOL)
        return has_singular_value_below(call, low, (rounding + low->scaled_norm) * FLT_EPSILON);
    return low->pivots.least < fmin(NOISE_PER_ROW * n, SOUND_PIVOT) ||
           has_singular_value_below(call, low, rounding * FLT_EPSILON);
}

void flag_low_precision_free(flag_low_precision *low)
{
    flag_workspace_free(&low->scales);
    flag_workspace_free(&low->probes);
    flag_workspace_free(&low->M.p);
    flag_workspace_free(&low->M.F);
}

void flag_low_precision_solve(flag_call *call, flag_low_precision *low, FLAG_Obj R, FLAG_Obj W,
                              FLAG_Obj Z)
{
    const int step = low->probe_steps;
    const int along = step < (low->M.means == BY_CHOL ? PROBE_STEPS : 1);
    const FLAG_Dim width = FLAG_Obj_width(R);
    const FLAG_Obj sides = flag_first_columns(W, width + along), probe = flag_column_of(W, width);
    const flag_view w = view_of(call, flag_first_columns(W, width));

    flag_submit(call, (flag_op){.kind = OP_CONVERT, .a = view_of(call, R), .c = w});
    if (along)
        FLAG_Copy(flag_column_of(low->probes, step), probe);
    flag_system_solve(call, &low->M, false, sides, sides);
    if (along)
        FLAG_Copy(probe, flag_column_of(low->probes, step + 1));
    low->probe_steps += along;
    flag_submit(call, (flag_op){.kind = OP_CONVERT, .a = w, .c = view_of(call, Z)});
    flag_low_precision_scale_rows(low, COLUMN_SCALES, Z);
}
