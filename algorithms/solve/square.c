#include "square.h"

#include <math.h>

#include "accuracy/estimate.h"
#include "accuracy/refine.h"
#include "backend/accuracy.h"
#include "backend/band_shape.h"
#include "common/norm.h"
#include "common/readback.h"
#include "core/settings.h"
#include "growth.h"
#include "object/workspace.h"

/* From here on a GPU makes several partitioned solves of a narrow band in the time of one LU. */
enum { LEAST_ROWS_TO_PARTITION = 4096 };

typedef struct solver {
    flag_call *call;
    flag_system M; /* its F starts as a copy of A, and ends as the factors */
    flag_band a;
    bool is_band, reports;
    double norm;
    double growth; /* 0 for Cholesky and partitions */
    flag_findings found;
} solver;

double flag_least_rcond(FLAG_Obj A)
{
    if (FLAG_Obj_datatype_proj_to_real(A) == FLAG_FLOAT)
        return FLT_EPSILON;
    return (double)FLAG_Obj_length(A) * DBL_EPSILON;
}

double flag_safe_scale(FLAG_Datatype type, double a, double b)
{
    const double epsilon = flag_epsilon(type), least = flag_least_safe_norm(type), most = 1 / least;
    const double small = b > 0.0 ? fmin(a, b) : a, large = fmax(a, b);
    if (large > most)
        return a * epsilon > least ? epsilon : 1.0;
    return small < least && large < most * epsilon * epsilon ? 1 / (epsilon * epsilon) : 1.0;
}

/* ---- Factoring. Each leaves a failure in the call. ---- */

static bool copy_matrix(const solver *s)
{
    if (flag_ok(s->call))
        s->call->error = (s->is_band ? FLAG_Band_copy : FLAG_Copy)(s->M.A, s->M.F);
    return flag_ok(s->call);
}

/* The estimate is never below the true rcond. If that decides nothing, and nobody asks for the
   figure, the quicker of the two serves. */
static void find_rcond(solver *s)
{
    const double harmless = s->growth * flag_epsilon(s->call->type) + flag_least_rcond(s->M.A);
    const double exact = s->reports || s->is_band
                             ? NAN
                             : 1.0 / (s->norm * flag_quick_inverse_norm(s->call, &s->M, OP_NORM1));
    if (exact > 2.0 * harmless && isfinite(exact))
        s->found.rcond = exact;
    else
        flag_system_rcond(s->call, &s->M, s->norm, &s->found.rcond);
}

static void factor_by_cholesky(solver *s)
{
    s->found.method = FLAG_METHOD_CHOL;
    s->M.means = s->is_band ? BY_BAND_CHOL : BY_CHOL;
    (s->is_band ? FLAG_Band_Chol : FLAG_Chol)(s->M.uplo, s->M.F);
    if (flag_catch_up(s->call))
        find_rcond(s);
}

static void examine_pivoted_factors(solver *s)
{
    s->growth = flag_measure_growth(s->call, &s->M, s->norm);
    if (flag_catch_up(s->call))
        find_rcond(s);
    else if (s->call->error == FLAG_ERROR_SINGULAR)
        s->found.rcond = 0.0;
}

static void factor_by_lu(solver *s)
{
    s->found.method = FLAG_METHOD_LU;
    s->M.means = s->is_band ? BY_BAND_LU : BY_LU;
    (s->is_band ? FLAG_Band_LU : FLAG_LU_piv)(s->M.F, s->M.p);
    examine_pivoted_factors(s);
}

static void factor_by_ldl(solver *s)
{
    s->M.conj = flag_check_symmetry(s->call, s->M.F, s->norm);
    s->M.e = flag_workspace(s->call, s->call->type, s->a.whole.n, 1);
    if (!flag_ok(s->call))
        return;
    s->found.method = FLAG_METHOD_LDL;
    s->M.means = BY_LDL;
    flag_factor_by_ldl(s->call, &s->M);
    double counts[INERTIA_COUNTS] = {NAN};
    if (flag_has_inertia(s->call, &s->M))
        flag_read_inertia(s->call, &s->M, counts);
    flag_note_inertia(&s->found, counts, s->a.whole.n);
    examine_pivoted_factors(s);
}

static void factor_as_suits(solver *s)
{
    if (flag_is_hermitian(s->call, s->M.F)) {
        factor_by_cholesky(s);
        if (!flag_take_back(s->call, FLAG_ERROR_NOT_POSITIVE_DEFINITE))
            return;
        copy_matrix(s);
    }
    if (flag_ok(s->call))
        factor_by_lu(s);
}

/* Returns whether the band needs no factors. One that is close to singular does: they show where,
   and take no harm from columns of different sizes. */
static bool prepare_partitions(solver *s)
{
    const flag_band a = s->a;
    if (!flag_advise(s->call).partitions_bands || FLAG_Get_strategy() != FLAG_STRATEGY_DEVICE ||
        a.whole.n < LEAST_ROWS_TO_PARTITION || a.kl + a.ku > flag_widest_partition(a.whole.type))
        return false;
    double rcond = 0.0;
    s->M.means = BY_PARTITIONS;
    flag_system_rcond(s->call, &s->M, s->norm, &rcond);
    if (flag_take_back(s->call, FLAG_ERROR_SINGULAR) || !(rcond >= flag_epsilon(a.whole.type)))
        return false;
    s->found.method = FLAG_METHOD_BAND;
    s->found.rcond = rcond;
    return true;
}

static void factor(solver *s, FLAG_Method method)
{
    if (s->is_band && flag_is_open(method) && prepare_partitions(s))
        return;
    const FLAG_Datatype type = s->a.whole.type;
    const FLAG_Dim n = s->a.whole.n;
    s->M.F = s->is_band ? flag_band_workspace(s->call, type, n, n, s->a.kl, s->a.ku)
                        : flag_workspace(s->call, type, n, n);
    s->M.p = flag_workspace(s->call, FLAG_INT, n, 1);
    if (!copy_matrix(s))
        return;
    if (flag_is_open(method))
        factor_as_suits(s);
    else if (method == FLAG_METHOD_LU)
        factor_by_lu(s);
    else if (method == FLAG_METHOD_LDL)
        factor_by_ldl(s);
    else if (flag_check_hermitian(s->call, s->M.F, s->norm))
        factor_by_cholesky(s);
    if (flag_catch_up(s->call) && !isfinite(s->norm))
        flag_call_fail(s->call, FLAG_ERROR_ARGUMENT, "A holds a NaN or an infinity");
}

/* The factors are those of a matrix that lies about growth times epsilon from A. If a singular one
   is as near, they prove nothing about A, not even by a zero pivot. */
bool flag_is_spoiled_by_growth(FLAG_Obj A, double growth, double rcond)
{
    return growth > FLAG_LARGE_GROWTH &&
           !(rcond > growth * flag_epsilon(FLAG_Obj_datatype(A)) + flag_least_rcond(A));
}

/* ---- Solving ---- */

/* Rounding in the residual's sums usually explains the root of their length in epsilons, and at
   worst their length. */
flag_tolerances flag_tolerances_for(flag_band a, FLAG_Refinement refinement)
{
    const double epsilon = flag_epsilon(a.whole.type);
    const double terms = (double)flag_min(a.whole.n, a.kl + a.ku + 1);
    return (flag_tolerances){refinement == FLAG_REFINE ? 0.0 : (4.0 + sqrt(terms)) * epsilon,
                             4.0 * (4.0 + terms) * epsilon};
}

static flag_accuracy refine(const solver *s, FLAG_Obj B, FLAG_Obj X, double tolerance)
{
    double reached[REACHED_FIGURES] = {0.0};
    FLAG_Obj figures = flag_workspace(s->call, FLAG_DOUBLE, REACHED_FIGURES, 1);
    flag_refine(s->call, &s->M, B, X, tolerance, figures, true);
    flag_get_doubles(s->call, figures, reached);
    flag_workspace_free(&figures);
    return (flag_accuracy){.error = reached[REACHED_ERROR],
                           .excess = reached[REACHED_EXCESS],
                           .steps = (int32_t)reached[REACHED_STEPS]};
}

/* Returns false if growth has left an error that refinement cannot mend. */
static bool solve_and_check(solver *s, FLAG_Refinement refinement, FLAG_Obj B, FLAG_Obj X)
{
    const flag_tolerances tolerances = flag_tolerances_for(s->a, refinement);
    flag_system_solve(s->call, &s->M, false, B, X);
    const flag_accuracy reached = refine(s, B, X, tolerances.refined);
    if (!flag_catch_up(s->call))
        return true;
    if (refinement == FLAG_REFINE || reached.steps > 0) {
        s->found.steps = reached.steps;
        s->found.backward_error = reached.error;
    }
    if (reached.excess <= tolerances.accepted)
        return true;
    if (s->growth > (isnan(reached.excess) ? FLAG_LARGE_GROWTH : 0.0))
        return false;
    if (isnan(reached.excess))
        flag_refuse_overflow(s->call);
    else
        flag_call_fail(s->call, FLAG_ERROR_NO_CONVERGENCE,
                       "refinement leaves a backward error of %.2g", reached.error);
    return true;
}

bool flag_solve_square(flag_call *call, FLAG_Method method, FLAG_Refinement refinement, FLAG_Obj A,
                       double norm, FLAG_Obj B, FLAG_Obj X, bool reports, flag_findings *found)
{
    solver s = {.call = call,
                .M = {.uplo = FLAG_LOWER_TRIANGULAR,
                      .trans = FLAG_NO_TRANSPOSE,
                      .A = A,
                      .is_whole = true,
                      .has_own_pivots = true},
                .a = flag_band_matrix(call, "A", A),
                .is_band = FLAG_Obj_is_band(A),
                .reports = reports,
                .norm = norm,
                .found = flag_no_findings()};
    if (flag_ok(call))
        factor(&s, method);
    bool is_settled = !flag_is_spoiled_by_growth(A, s.growth, s.found.rcond);
    if (!is_settled)
        flag_take_back(call, FLAG_ERROR_SINGULAR);
    else if (flag_ok(call))
        is_settled = solve_and_check(&s, refinement, B, X);
    flag_workspace_free(&s.M.e);
    flag_workspace_free(&s.M.p);
    flag_workspace_free(&s.M.F);
    if (s.is_band && flag_is_open(method) && s.found.method != FLAG_METHOD_AUTO)
        s.found.method = FLAG_METHOD_BAND;
    *found = s.found;
    return is_settled;
}
