/* Each attempt factors, estimates, solves and refines all members by one method. The device then
   screens their figures, and only those of unusual members are read, unless reports are wanted. */
#include "together.h"

#include <math.h>
#include <string.h>

#include "accuracy/estimate.h"
#include "accuracy/refine.h"
#include "accuracy/step.h"
#include "common/norm.h"
#include "common/readback.h"
#include "common/slice.h"
#include "core/element.h"
#include "core/heap.h"
#include "core/operand.h"
#include "growth.h"
#include "object/batch.h"
#include "object/watched.h"
#include "object/workspace.h"
#include "ops/members.h"
#include "schedule/submit.h"
#include "square.h"

/* The rows of a member's figures. Those before SIZE_OF_B depend on A alone. */
enum { SKEW, NORM, GROWTH, RCOND, SIZE_OF_B, REACHED, FIGURES = REACHED + REACHED_FIGURES };
_Static_assert((int)FIGURES <= (int)MOST_FIGURES, "a screen must hold the figures");

typedef struct solver {
    flag_chunk *chunk;
    flag_call *call;
    const flag_request *request;
    flag_outcomes *all;
    flag_tolerances tolerances;
    double least_rcond;

    /* If one A serves all members, it is factored once, as a batch of one. */
    bool is_shared;
    flag_system M;
    bool is_band, by_lu;
    bool has_failures; /* in its factors */

    FLAG_Obj Y, figures, is_unusual;
    uint8_t *ways; /* NULL before the first member is judged */
} solver;

static FLAG_Obj figure(const solver *s, int row)
{
    return flag_rows_at(s->figures, row, 1);
}

static FLAG_Obj figure_of_a(const solver *s, int row)
{
    return FLAG_Obj_members(figure(s, row), 0, FLAG_Obj_member_count(s->M.F));
}

/* ---- On the device ---- */

static void measure(solver *s)
{
    flag_call *call = s->call;
    FLAG_Set(FLAG_ZERO, s->figures);
    flag_submit_norm(call, OP_MAX_ABS, flag_resolve(call, "B", s->request->B),
                     figure(s, SIZE_OF_B));
    call->members = FLAG_Obj_member_count(s->M.F);
    flag_find_general_norm(call, FLAG_NO_TRANSPOSE, s->M.A, figure_of_a(s, NORM));
    if (flag_is_open(s->request->method)) {
        flag_find_any_skew(call, s->M.A, figure_of_a(s, SKEW));
    } else if (s->request->method == FLAG_METHOD_CHOL) {
        flag_find_skew_norm(call, s->M.A, figure_of_a(s, SKEW));
        FLAG_Inv_scal(figure_of_a(s, NORM), figure_of_a(s, SKEW));
    }
    call->members = FLAG_Obj_member_count(s->Y);
}

static void factor(solver *s)
{
    flag_call *call = s->call;
    const bool by_lu = s->by_lu;
    call->members = FLAG_Obj_member_count(s->M.F);
    if (flag_ok(call))
        call->error = (s->is_band ? FLAG_Band_copy : FLAG_Copy)(s->M.A, s->M.F);
    if (flag_ok(call) && by_lu)
        (s->is_band ? FLAG_Band_LU : FLAG_LU_piv)(s->M.F, s->M.p);
    else if (flag_ok(call))
        (s->is_band ? FLAG_Band_Chol : FLAG_Chol)(s->M.uplo, s->M.F);
    if (by_lu && flag_find_largest_of_u(call, s->M.F, figure_of_a(s, GROWTH)) == FLAG_SUCCESS)
        FLAG_Inv_scal(figure_of_a(s, NORM), figure_of_a(s, GROWTH));
    flag_catch_up(call);
    s->has_failures =
        flag_take_back(call, by_lu ? FLAG_ERROR_SINGULAR : FLAG_ERROR_NOT_POSITIVE_DEFINITE);
    flag_estimate_rcond(call, &s->M, figure_of_a(s, NORM), figure_of_a(s, RCOND), true);
    call->members = FLAG_Obj_member_count(s->Y);
}

static void solve(solver *s)
{
    flag_system M = s->M;
    if (s->is_shared && flag_ok(s->call)) {
        const FLAG_Obj of_a = flag_rows_at(s->figures, 0, SIZE_OF_B);
        FLAG_Copy(FLAG_Obj_member(of_a, 0), FLAG_Obj_members(of_a, 1, s->call->members - 1));
        M.F = FLAG_Obj_member(M.F, 0);
        M.p = FLAG_Obj_member(M.p, 0);
    }
    flag_system_solve(s->call, &M, false, s->request->B, s->Y);
    flag_refine(s->call, &M, s->request->B, s->Y, s->tolerances.refined,
                flag_rows_at(s->figures, REACHED, REACHED_FIGURES), true);
}

/* Relative to the norm under FLAG_METHOD_CHOL. */
static double most_skew(const solver *s)
{
    return s->request->method == FLAG_METHOD_CHOL ? flag_skew_of_rounding(s->call->type) : 0.0;
}

static bool any_is_hermitian(const solver *s)
{
    flag_call of_a = *s->call;
    of_a.members = FLAG_Obj_member_count(s->M.F);
    const flag_screen none = {flag_resolve(&of_a, "workspace", figure_of_a(s, SKEW)),
                              .seeks_within = true};
    const bool found = flag_step_signals(&of_a, (flag_accuracy_op){SCREEN, .screen = none}, true);
    s->call->error = of_a.error;
    return found;
}

/* Within these bounds `judge` finds nothing but success. A failed factorization has no rcond
 within them. */
static bool any_is_unusual(const solver *s)
{
    const double least = flag_least_safe_norm(s->call->type);
    const flag_screen usual = {
        .figures = flag_resolve(s->call, "workspace", s->figures),
        .signalled = flag_resolve(s->call, "workspace", s->is_unusual),
        .least = {[NORM] = least, [RCOND] = s->least_rcond, [SIZE_OF_B] = least},
        .most = {[SKEW] = s->by_lu ? INFINITY : most_skew(s),
                 [NORM] = 1 / least,
                 [GROWTH] = FLAG_LARGE_GROWTH,
                 [RCOND] = 1.0,
                 [SIZE_OF_B] = 1 / least,
                 [REACHED + REACHED_STEPS] = INFINITY,
                 [REACHED + REACHED_ERROR] = INFINITY,
                 [REACHED + REACHED_EXCESS] = s->tolerances.accepted}};
    return flag_step_signals(s->call, (flag_accuracy_op){SCREEN, .screen = usual}, true);
}

/* ---- On the CPU ---- */

static flag_way fail(flag_outcome *outcome, FLAG_Error code, const char *cause)
{
    outcome->code = code;
    outcome->cause = cause;
    return WAY_NONE;
}

/* The decisions of solve.c and square.c, in their order. Fills in the outcome if it is WAY_NONE. */
static flag_way judge(const solver *s, const double of[FIGURES], flag_failure failure,
                      flag_outcome *outcome)
{
    const flag_request *request = s->request;
    const bool by_lu = s->by_lu, has_failed = failure.code != FLAG_SUCCESS;
    const double *reached = &of[REACHED];
    if (!isfinite(of[SIZE_OF_B]))
        return fail(outcome, FLAG_ERROR_ARGUMENT, "B holds a NaN or an infinity");
    if (flag_safe_scale(s->call->type, of[NORM], of[SIZE_OF_B]) != 1.0)
        return WAY_ALONE;
    if (!by_lu && flag_is_open(request->method) && (of[SKEW] != 0.0 || has_failed))
        return WAY_ANY;
    if (!by_lu && of[SKEW] > most_skew(s))
        return fail(outcome, FLAG_ERROR_ARGUMENT, "Cholesky needs a Hermitian A");

    const bool as_band =
        request->method == FLAG_METHOD_BAND || (s->is_band && flag_is_open(request->method));
    outcome->found.method = as_band ? FLAG_METHOD_BAND : by_lu ? FLAG_METHOD_LU : FLAG_METHOD_CHOL;
    outcome->found.rcond = !has_failed ? of[RCOND] : by_lu ? 0.0 : NAN;
    const double growth = by_lu ? flag_growth(of[GROWTH], of[NORM]) : 0.0;
    if (flag_is_spoiled_by_growth(s->M.A, growth, outcome->found.rcond))
        return WAY_ALONE;
    outcome->column = failure.column;
    if (has_failed)
        return fail(outcome, failure.code, NULL);
    if (!isfinite(of[NORM]))
        return fail(outcome, FLAG_ERROR_ARGUMENT, "A holds a NaN or an infinity");
    if (!(reached[REACHED_EXCESS] <= s->tolerances.accepted))
        return WAY_ALONE;

    if (request->refinement == FLAG_REFINE || reached[REACHED_STEPS] > 0.0) {
        outcome->found.steps = reached[REACHED_STEPS];
        outcome->found.backward_error = reached[REACHED_ERROR];
    }
    if (!(of[RCOND] < s->least_rcond))
        return WAY_NONE;
    /* Mixed precision equilibrates, and may find such a matrix to be only badly scaled. */
    return request->is_mixed ? WAY_ALONE : fail(outcome, FLAG_WARNING_ILL_CONDITIONED, NULL);
}

/* Gives whether its solution is to be taken. */
static bool settle(solver *s, FLAG_Dim k, flag_view figures, flag_failure failure)
{
    double of[FIGURES];
    for (int i = 0; i < FIGURES; i++)
        of[i] = creal(flag_load(figures, i, 0));
    flag_outcome outcome = {.found = flag_no_findings()};
    if (s->request->is_mixed)
        outcome.found.fell_back = 1.0;
    s->ways[k] = (uint8_t)judge(s, of, failure, &outcome);
    if (s->ways[k] != WAY_NONE)
        return false;
    flag_note_outcome(s->all, s->chunk, k, &outcome);
    return outcome.code == FLAG_SUCCESS || outcome.code == FLAG_WARNING_ILL_CONDITIONED;
}

/* The labels of members. Only the first has its solution taken. */
enum { SOLVED, UNUSUAL, SETTLED };

/* Reads the figures of the unusual members alone, and changes the label of those that are solved.
 */
static void settle_unusual(solver *s, int32_t *labels)
{
    flag_call *call = s->call;
    flag_sub_batch some;
    if (!flag_sub_batch_open(call, labels, UNUSUAL, &some))
        return;
    const FLAG_Obj gathered = flag_gather(&some, s->figures);
    const flag_view figures =
        flag_read_back(&some.call, flag_resolve(&some.call, "workspace", gathered));
    flag_sub_batch_close(&some);
    const FLAG_Dim factored = s->has_failures ? FLAG_Obj_member_count(s->M.F) : 0;
    flag_failure *failures =
        flag_read_back(call, flag_failures_view(flag_failures_of(s->M.F), factored)).data;
    for (FLAG_Dim k = 0, place = 0; k < call->members && flag_ok(call); k++) {
        if (labels[k] != UNUSUAL)
            continue;
        const flag_failure failure =
            s->has_failures ? failures[s->is_shared ? 0 : k] : (flag_failure){0};
        if (settle(s, k, flag_member(figures, place++), failure))
            labels[k] = SOLVED;
    }
    flag_heap_release(failures);
    flag_heap_release(figures.data);
}

/* Returns whether some member has yet to try another method. */
static bool settle_each(solver *s)
{
    flag_call *call = s->call;
    int32_t *labels = flag_host_array(call, call->members, sizeof *labels);
    if (s->ways == NULL)
        s->ways = flag_host_array(call, call->members, sizeof *s->ways);
    flag_get_labels(call, s->is_unusual, labels);
    for (FLAG_Dim k = 0; k < call->members && flag_ok(call); k++) {
        labels[k] = s->ways[k] != WAY_ANY        ? SETTLED
                    : flag_wants_reports(s->all) ? UNUSUAL
                                                 : labels[k];
        if (labels[k] == SOLVED)
            s->ways[k] = WAY_NONE;
    }
    settle_unusual(s, labels);
    flag_copy_unless(call, labels, s->Y, s->request->X);
    flag_heap_release(labels);
    return flag_ok(call) && memchr(s->ways, WAY_ANY, (size_t)call->members) != NULL;
}

/* Likewise. */
static bool attempt(solver *s, bool by_lu)
{
    s->by_lu = by_lu;
    s->M.means = s->is_band ? (by_lu ? BY_BAND_LU : BY_BAND_CHOL) : (by_lu ? BY_LU : BY_CHOL);
    factor(s);
    solve(s);
    if (any_is_unusual(s) || s->ways != NULL || flag_wants_reports(s->all))
        return settle_each(s);
    if (flag_catch_up(s->call))
        FLAG_Copy(s->Y, s->request->X);
    return false;
}

static bool is_shared(FLAG_Obj A)
{
    return FLAG_Obj_member_stride(A) == 0;
}

FLAG_Dim flag_workspace_together(flag_call *call, const flag_request *request)
{
    enum { FIGURES_AND_STATUS = FIGURES + 6 };
    const flag_band a = flag_band_matrix(call, "A", request->A);
    const FLAG_Dim n = a.whole.n;
    const FLAG_Dim of_a = FLAG_Obj_is_band(request->A) ? 2 * flag_band_elements(a) : n * (n + 1);
    return (is_shared(request->A) ? 0 : of_a) + n * FLAG_Obj_width(request->B) + FIGURES_AND_STATUS;
}

uint8_t *flag_solve_together(flag_chunk *chunk, const flag_request *request, flag_outcomes *all)
{
    flag_call *call = &chunk->call;
    const FLAG_Obj A = request->A;
    const flag_band a = flag_band_matrix(call, "A", A);
    const FLAG_Dim n = a.whole.n, count = call->members;
    solver s = {.chunk = chunk,
                .call = call,
                .request = request,
                .all = all,
                .tolerances = flag_tolerances_for(a, request->refinement),
                .least_rcond = flag_least_rcond(A),
                .is_shared = is_shared(A),
                .is_band = FLAG_Obj_is_band(A)};
    s.M = (flag_system){
        .uplo = FLAG_LOWER_TRIANGULAR, .trans = FLAG_NO_TRANSPOSE, .A = A, .has_own_pivots = true};
    if (s.is_shared && FLAG_Obj_is_batch(A))
        s.M.A = FLAG_Obj_member(A, 0);
    call->members = s.is_shared ? 1 : count;
    s.M.F = s.is_band ? flag_band_workspace_like(call, a)
                      : flag_member_workspace(call, call->type, n, n);
    flag_watch_workspace(call, s.M.F);
    s.M.p = flag_member_workspace(call, FLAG_INT, n, 1);
    call->members = count;
    s.Y = flag_member_workspace(call, call->type, n, FLAG_Obj_width(request->B));
    s.figures = flag_member_workspace(call, flag_type_real(call->type), FIGURES, 1);
    s.is_unusual = flag_member_workspace(call, FLAG_INT, 1, 1);

    if (flag_ok(call)) {
        measure(&s);
        const bool tries_cholesky = flag_is_open(request->method)
                                        ? any_is_hermitian(&s)
                                        : request->method == FLAG_METHOD_CHOL;
        if (flag_ok(call) && (!tries_cholesky || attempt(&s, false)))
            attempt(&s, true);
    }
    flag_workspace_free(&s.is_unusual);
    flag_workspace_free(&s.figures);
    flag_workspace_free(&s.Y);
    flag_workspace_free(&s.M.p);
    flag_workspace_free(&s.M.F);
    return s.ways;
}
