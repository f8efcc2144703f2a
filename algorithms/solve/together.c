/* Cholesky, LU and LDL for all members of a chunk. After each attempt the CPU judges the unusual
   members by their figures, and those whose reports are wanted. */
#include "together.h"

#include <math.h>
#include <string.h>

#include "attempt.h"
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

typedef struct solver {
    flag_attempt attempt;
    flag_chunk *chunk;
    flag_outcomes *all;
    uint8_t *ways; /* NULL before the first member is judged */
} solver;

static flag_way fail(flag_outcome *outcome, FLAG_Error code, const char *cause)
{
    outcome->code = code;
    outcome->cause = cause;
    return WAY_NONE;
}

/* Whether LDL has yet to try the members that are not Hermitian. */
static bool may_be_symmetric(const flag_attempt *s)
{
    return s->request->method == FLAG_METHOD_LDL && s->M.conj == FLAG_CONJUGATE &&
           flag_type_is_complex(s->call->type);
}

static bool needs_next_method(const flag_attempt *s, double skew, bool has_failed)
{
    if (s->method == FLAG_METHOD_CHOL && flag_is_open(s->request->method))
        return skew != 0.0 || has_failed;
    return may_be_symmetric(s) && !(skew <= s->most_skew);
}

/* What is known of a member once it is factored. */
static void note_factors(const flag_attempt *s, const double of[ALL_FIGURES], bool has_failed,
                         flag_findings *found)
{
    const FLAG_Method asked = s->request->method;
    const bool as_band = asked == FLAG_METHOD_BAND || (s->is_band && flag_is_open(asked));
    found->method = as_band ? FLAG_METHOD_BAND : s->method;
    found->rcond = !has_failed ? of[RCOND] : s->method == FLAG_METHOD_CHOL ? NAN : 0.0;
    if (flag_has_inertia(s->call, &s->M))
        flag_note_inertia(found, &of[INERTIA], FLAG_Obj_length(s->M.A));
}

/* The decisions of solve.c and square.c, in their order. Fills in the outcome if it is WAY_NONE. */
static flag_way judge(const flag_attempt *s, const double of[ALL_FIGURES], flag_failure failure,
                      flag_outcome *outcome)
{
    const flag_request *request = s->request;
    const bool pivots = s->method != FLAG_METHOD_CHOL, has_failed = failure.code != FLAG_SUCCESS;
    const double *reached = &of[REACHED];
    if (!isfinite(of[SIZE_OF_B]))
        return fail(outcome, FLAG_ERROR_ARGUMENT, "B holds a NaN or an infinity");
    if (flag_safe_scale(s->call->type, of[NORM], of[SIZE_OF_B]) != 1.0)
        return WAY_ALONE;
    if (needs_next_method(s, of[SKEW], has_failed))
        return WAY_ANY;
    if (s->method != FLAG_METHOD_LU && of[SKEW] > s->most_skew)
        return fail(outcome, FLAG_ERROR_ARGUMENT,
                    pivots ? "LDL needs a Hermitian or symmetric A"
                           : "Cholesky needs a Hermitian A");

    note_factors(s, of, has_failed, &outcome->found);
    const double growth = pivots ? flag_growth(of[GROWTH], of[NORM]) : 0.0;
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
    double of[ALL_FIGURES] = {0.0};
    for (FLAG_Dim i = 0; i < figures.m; i++)
        of[i] = creal(flag_load(figures, i, 0));
    flag_outcome outcome = {.found = flag_no_findings()};
    if (s->attempt.request->is_mixed)
        outcome.found.fell_back = 1.0;
    s->ways[k] = (uint8_t)judge(&s->attempt, of, failure, &outcome);
    if (s->ways[k] != WAY_NONE)
        return false;
    flag_note_outcome(s->all, s->chunk, k, &outcome);
    return outcome.code == FLAG_SUCCESS || outcome.code == FLAG_WARNING_ILL_CONDITIONED;
}

/* The labels of members. Only the first has its solution taken. */
enum { SOLVED, UNUSUAL, SETTLED };

/* Changes the label of those that are solved after all. */
static void settle_unusual(solver *s, int32_t *labels)
{
    flag_call *call = s->attempt.call;
    flag_sub_batch some;
    if (!flag_sub_batch_open(call, labels, UNUSUAL, &some))
        return;
    const FLAG_Obj gathered = flag_gather(&some, s->attempt.figures);
    const flag_view figures =
        flag_read_back(&some.call, flag_resolve(&some.call, "workspace", gathered));
    flag_sub_batch_close(&some);
    const FLAG_Dim factored = s->attempt.has_failures ? FLAG_Obj_member_count(s->attempt.M.F) : 0;
    flag_failure *failures =
        flag_read_back(call, flag_failures_view(flag_failures_of(s->attempt.M.F), factored)).data;
    for (FLAG_Dim k = 0, place = 0; k < call->members && flag_ok(call); k++) {
        if (labels[k] != UNUSUAL)
            continue;
        const flag_failure failure =
            s->attempt.has_failures ? failures[s->attempt.is_shared ? 0 : k] : (flag_failure){0};
        if (settle(s, k, flag_member(figures, place++), failure))
            labels[k] = SOLVED;
    }
    flag_heap_release(failures);
    flag_heap_release(figures.data);
}

/* No other usual member can have the worst report. */
static void single_out_least_rcond(const solver *s, int32_t *labels)
{
    flag_call *call = s->attempt.call;
    FLAG_Obj packed = flag_member_workspace(call, flag_type_real(call->type), 1, 1);
    if (flag_ok(call))
        FLAG_Copy(flag_rows_at(s->attempt.figures, RCOND, 1), packed);
    const flag_view rconds = flag_read_back(call, flag_resolve(call, "workspace", packed));
    flag_workspace_free(&packed);
    FLAG_Dim worst = -1;
    double least = INFINITY;
    for (FLAG_Dim k = 0; k < rconds.count; k++) {
        const double rcond = creal(flag_load(flag_member(rconds, k), 0, 0));
        if (labels[k] == SOLVED && rcond < least) {
            least = rcond;
            worst = k;
        }
    }
    if (worst >= 0)
        labels[worst] = UNUSUAL;
    flag_heap_release(rconds.data);
}

/* Returns whether some member has yet to try another method. */
static bool settle_each(solver *s)
{
    flag_call *call = s->attempt.call;
    int32_t *labels = flag_host_array(call, call->members, sizeof *labels);
    if (s->ways == NULL)
        s->ways = flag_host_array(call, call->members, sizeof *s->ways);
    flag_get_labels(call, s->attempt.is_unusual, labels);
    for (FLAG_Dim k = 0; k < call->members && flag_ok(call); k++) {
        labels[k] = s->ways[k] != WAY_ANY ? SETTLED : s->all->each != NULL ? UNUSUAL : labels[k];
        s->ways[k] = labels[k] == SOLVED ? WAY_NONE : s->ways[k];
    }
    if (s->all->worst != NULL)
        single_out_least_rcond(s, labels);
    settle_unusual(s, labels);
    flag_copy_unless(call, labels, s->attempt.Y, s->attempt.request->X);
    flag_heap_release(labels);
    return flag_ok(call) && memchr(s->ways, WAY_ANY, (size_t)call->members) != NULL;
}

/* Likewise. */
static bool try_method(solver *s, FLAG_Method method)
{
    if (flag_attempt_run(&s->attempt, method) || s->ways != NULL || flag_wants_reports(s->all))
        return settle_each(s);
    if (flag_catch_up(s->attempt.call))
        FLAG_Copy(s->attempt.Y, s->attempt.request->X);
    return false;
}

/* The Hermitian members go first, if the others get another method. */
static void try_methods(solver *s, FLAG_Method asked)
{
    const bool is_open = flag_is_open(asked);
    if (is_open || may_be_symmetric(&s->attempt)) {
        if (flag_any_is_hermitian(&s->attempt) &&
            !try_method(s, is_open ? FLAG_METHOD_CHOL : asked))
            return;
        if (!is_open)
            flag_attempt_drop_conjugate(&s->attempt);
    }
    if (flag_ok(s->attempt.call))
        try_method(s, is_open ? FLAG_METHOD_LU : asked);
}

uint8_t *flag_solve_together(flag_chunk *chunk, const flag_request *request, flag_outcomes *all)
{
    flag_call *call = &chunk->call;
    solver s = {flag_attempt_open(call, request), chunk, all, NULL};
    if (flag_ok(call))
        try_methods(&s, request->method);
    flag_attempt_close(&s.attempt);
    return s.ways;
}
