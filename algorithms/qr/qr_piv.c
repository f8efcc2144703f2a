/* QR with column pivoting that stops at the rank. The CPU sees only each panel's diagonal, and the
   norms of what a stop leaves. The members of a batch stop on the device, unless they are large
   and few. */
#include "qr_piv.h"

#include <math.h>

#include "common/choice.h"
#include "common/chunk.h"
#include "common/columns.h"
#include "common/readback.h"
#include "common/slice.h"
#include "core/element.h"
#include "core/heap.h"
#include "core/operand.h"
#include "gram.h"
#include "lstsq/reduce.h"
#include "member_ranks.h"
#include "object/batch.h"
#include "object/workspace.h"
#include "ops/members.h"
#include "ops/qr_rank.h"
#include "tolerance.h"
#include "weakness.h"

/* ---- Finding where to stop ---- */

typedef struct rank_search {
    flag_call *call;
    double tolerance;
    double first;         /* the size of the first pivot, or 0 until then */
    FLAG_Dim steps, rank; /* how many were taken, and how many of their pivots have passed */
} rank_search;

/* Counts the pivots of the newest panel that pass before one fails. A norm that is not finite wins
   the search for a pivot, and so ends up among them. */
static bool pivots_pass(FLAG_Obj A, FLAG_Obj t, FLAG_Dim steps, void *data)
{
    (void)t;
    rank_search *s = data;
    const FLAG_Dim b = steps - s->steps;
    const flag_view r = flag_resolve(s->call, "A", FLAG_Obj_view(A, s->steps, s->steps, b, b));
    const flag_view pivots = flag_read_back(s->call, flag_diagonal(r));
    for (FLAG_Dim j = 0; j < pivots.m; j++, s->rank++) {
        const double size = cabs(flag_load(pivots, j, 0));
        if (s->first == 0.0)
            s->first = size;
        if (!isfinite(size))
            flag_refuse_nonfinite(s->call);
        if (!(size > s->tolerance * s->first))
            break;
    }
    flag_heap_release(pivots.data);
    s->steps = steps;
    return s->rank == steps && flag_ok(s->call);
}

static void take_steps(rank_search *s, FLAG_Obj A, FLAG_Obj t, FLAG_Obj p)
{
    const flag_chosen chosen = flag_choose(s->call, TUNABLE_QR_PIV, A);
    FLAG_QR_piv_blocked(A, t, p, chosen.choice.nb, pivots_pass, s);
    flag_choice_end(s->call, &chosen);
}

FLAG_Dim flag_pivots_above(flag_call *call, FLAG_Obj R, double bound)
{
    rank_search s = {call, bound, .first = 1.0};
    pivots_pass(R, R, FLAG_Obj_min_dim(R), &s);
    return s.rank;
}

static bool has_column_above(flag_call *call, FLAG_Obj A, double bound)
{
    return FLAG_Obj_min_dim(A) > 0 && !(flag_extreme_norms(call, A).most <= bound) && flag_ok(call);
}

/* Near the rounding errors of a panel, downdated norms may choose a column that fails while another
   would pass. So the steps go on until fresh norms agree, to the half of the digits that count. */
FLAG_Dim flag_pivot_rest(flag_call *call, flag_pivoting f, flag_round_end *end, void *data)
{
    const FLAG_Dim m = FLAG_Obj_length(f.A), n = FLAG_Obj_width(f.A), k = flag_min(m, n);
    const double bound = f.tolerance * f.first * (1.0 + sqrt(flag_epsilon(call->type)));
    for (FLAG_Dim r = -1; f.rank > r && flag_ok(call);) {
        r = f.rank;
        const FLAG_Obj ABR = FLAG_Obj_view(f.A, r, r, m - r, n - r);
        const FLAG_Obj tB = flag_rows_at(f.t, r, k - r), pB = flag_rows_at(f.p, r, k - r);
        rank_search s = {call, f.tolerance, .first = f.first};
        if (has_column_above(call, ABR, bound))
            take_steps(&s, ABR, tB, pB);
        if (s.steps > 0 && flag_ok(call)) {
            const FLAG_Obj p1 = flag_rows_at(pB, 0, s.steps);
            end(ABR, flag_rows_at(tB, 0, s.steps), p1, s.rank, data);
            FLAG_Apply_pivots(FLAG_RIGHT, FLAG_TRANSPOSE, p1, FLAG_Obj_view(f.A, 0, r, r, n - r));
            f.rank += s.rank;
        }
    }
    return f.rank;
}

/* Takes back the steps whose pivots have failed, and leaves zeros in t and p for them. */
static void stop_at_rank(FLAG_Obj A, FLAG_Obj t, FLAG_Obj p, FLAG_Dim r, void *data)
{
    (void)data;
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A), failed = FLAG_Obj_length(t) - r;
    if (failed == 0)
        return;
    const FLAG_Obj tB = flag_rows_at(t, r, failed), pB = flag_rows_at(p, r, failed);
    FLAG_QR_undo_steps(FLAG_Obj_view(A, r, r, m - r, n - r), tB);
    FLAG_Apply_pivots(FLAG_RIGHT, FLAG_NO_TRANSPOSE, pB, FLAG_Obj_view(A, 0, r, m, n - r));
    FLAG_Set(FLAG_ZERO, tB);
    FLAG_Set(FLAG_ZERO, pB);
}

/* ---- A tall matrix has the pivots of its triangle. In their order it needs only plain QR, which
   spares a pass through it for each column. ---- */

static bool is_worth_reducing(FLAG_Obj A)
{
    enum { LEAST_ROWS = 8192, LEAST_COLUMNS = 16, LEAST_ROWS_PER_COLUMN = 8 };
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A);
    return m >= LEAST_ROWS && n >= LEAST_COLUMNS && m / LEAST_ROWS_PER_COLUMN >= n;
}

/* R := the Cholesky factor of A^H A. Returns whether A is so well conditioned that its norms have
   half their digits at every step, as downdated ones do. */
static bool gram_will_do(flag_call *call, FLAG_Obj A, FLAG_Obj R)
{
    const FLAG_Dim n = FLAG_Obj_width(A);
    const double least = sqrt((double)(2 * n) * sqrt(flag_epsilon(call->type)));
    flag_gram gram = flag_gram_open(call, call->type, n);
    bool will_do = flag_ok(call);
    if (will_do) {
        flag_gram_measure_rows(&gram, A);
        flag_gram_precondition(call, &gram);
        FLAG_Copy(gram.R1, R);
        flag_equilibrate(call, gram.R1, FLAG_Obj_transposed(flag_rows_at(gram.spare, 0, 1)));
        will_do = flag_read_real(call, gram.has_R1) == 1.0 &&
                  flag_least_singular_value(call, gram.R1) > least;
    }
    flag_gram_close(&gram);
    return will_do;
}

/* Gives the number of pivots that pass in the triangle, and leaves them in p. */
static FLAG_Dim pivot_triangle(rank_search s, FLAG_Obj A, FLAG_Obj t, FLAG_Obj p)
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A);
    FLAG_Obj R = flag_workspace(s.call, s.call->type, n, n);
    if (!gram_will_do(s.call, A, R) && flag_ok(s.call))
        flag_reduce_system(s.call, (flag_transformed){.A = A}, FLAG_Obj_view(A, 0, 0, m, 0), R,
                           FLAG_Obj_view(R, 0, 0, n, 0));
    if (flag_ok(s.call))
        take_steps(&s, R, t, p);
    flag_workspace_free(&R);
    return s.rank;
}

/* The two factorizations round differently, so the last word on the rank is A's own. */
static void take_tall_steps(rank_search *s, FLAG_Obj A, FLAG_Obj t, FLAG_Obj p)
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A);
    const FLAG_Dim steps = pivot_triangle(*s, A, t, p);
    if (!flag_ok(s->call))
        return;
    const FLAG_Obj AL = FLAG_Obj_view(A, 0, 0, m, steps), tT = flag_rows_at(t, 0, steps);
    FLAG_Apply_pivots(FLAG_RIGHT, FLAG_TRANSPOSE, flag_rows_at(p, 0, steps), A);
    s->call->error = FLAG_QR(AL, tT);
    FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, AL, tT,
                    FLAG_Obj_view(A, 0, steps, m, n - steps));
    pivots_pass(A, t, steps, s);
}

/* ---- The call ---- */

/* Gives the rank. */
static FLAG_Dim factor(flag_call *call, FLAG_Obj A, FLAG_Obj t, FLAG_Obj p, double tolerance)
{
    rank_search s = {.call = call, .tolerance = tolerance};
    (is_worth_reducing(A) ? take_tall_steps : take_steps)(&s, A, t, p);
    if (!flag_ok(call))
        return 0;
    const FLAG_Dim untaken = FLAG_Obj_length(t) - s.steps;
    stop_at_rank(A, flag_rows_at(t, 0, s.steps), flag_rows_at(p, 0, s.steps), s.rank, NULL);
    FLAG_Set(FLAG_ZERO, flag_rows_at(t, s.steps, untaken));
    FLAG_Set(FLAG_ZERO, flag_rows_at(p, s.steps, untaken));
    s.rank = flag_pivot_rest(call, (flag_pivoting){A, t, p, s.rank, tolerance, s.first},
                             stop_at_rank, NULL);
    if (!flag_is_safe_norm(call->type, s.first) && !flag_is_finite(call, A))
        flag_refuse_nonfinite(call);
    return s.rank;
}

/* Host memory on a GPU would cross the bus at every step, so a copy stands in. */
static FLAG_Dim factor_matrix(flag_call *call, FLAG_Obj A, FLAG_Obj t, FLAG_Obj p, double tolerance)
{
    if (!flag_resolve(call, "A", A).foreign)
        return factor(call, A, t, p, tolerance);
    FLAG_Obj W = flag_workspace(call, call->type, FLAG_Obj_length(A), FLAG_Obj_width(A));
    FLAG_Copy(A, W);
    const FLAG_Dim rank = factor(call, W, t, p, tolerance);
    if (flag_ok(call))
        FLAG_Copy(W, A);
    flag_workspace_free(&W);
    return rank;
}

/* These two give a negative rank to a member that is not finite. */
static void factor_together(flag_call *call, FLAG_Obj A, FLAG_Obj t, FLAG_Obj p, double tolerance,
                            int32_t *ranks)
{
    for (flag_chunk c = flag_first_chunk(call, A, FLAG_Obj_length(t) + 2); flag_has_chunk(&c);
         flag_next_chunk(&c)) {
        flag_ranked found = flag_qr_to_rank(&c.call, flag_chunk_of(&c, A), flag_chunk_of(&c, t),
                                            FLAG_Scalar(tolerance), FLAG_ZERO);
        if (flag_ok(&c.call))
            FLAG_Copy(found.p, flag_chunk_of(&c, p));
        flag_get_labels(&c.call, found.rank, ranks + c.first);
        flag_workspace_free(&found.storage);
    }
}

static void factor_in_turn(flag_call *call, FLAG_Obj A, FLAG_Obj t, FLAG_Obj p, double tolerance,
                           int32_t *ranks)
{
    for (FLAG_Dim k = 0; k < call->members && flag_ok(call); k++) {
        FLAG_Dim rank = -1;
        call->error = FLAG_QR_piv(FLAG_Obj_member(A, k), FLAG_Obj_member(t, k),
                                  FLAG_Obj_member(p, k), tolerance, &rank);
        flag_take_back(call, FLAG_ERROR_ARGUMENT);
        ranks[k] = (int32_t)rank;
    }
}

static void factor_batch(flag_call *call, FLAG_Obj A, FLAG_Obj t, FLAG_Obj p, double tolerance,
                         flag_ranks ranks)
{
    const bool together = flag_pivots_together(call, FLAG_Obj_length(A), FLAG_Obj_width(A));
    int32_t *found = flag_host_array(call, call->members, sizeof *found);
    flag_failures failures = {.call = call};
    flag_clear_failures(call, A);
    (together ? factor_together : factor_in_turn)(call, A, t, p, tolerance, found);
    for (FLAG_Dim k = 0, count = flag_ok(call) ? call->members : 0; k < count; k++) {
        if (found[k] < 0)
            flag_fail_member(&failures, k, FLAG_ERROR_ARGUMENT, 0);
        flag_note_rank(ranks, k, flag_max(found[k], 0));
    }
    flag_heap_release(found);
    flag_report_failures(&failures, A,
                         "A holds a NaN or an infinity, or numbers too close to overflow");
}

static FLAG_Error check_and_factor(const char *name, FLAG_Obj A, FLAG_Obj t, FLAG_Obj p,
                                   double tolerance, flag_ranks ranks)
{
    const flag_scope scope = flag_scope_open_idle(name);
    flag_call call = flag_call_begin_batched(name);
    const flag_view a = flag_matrix(&call, "A", A), tau = flag_taus(&call, t, a);
    const flag_view pivots = flag_pivots(&call, p);
    flag_check_shapes(&call, pivots.m == flag_min(a.m, a.n),
                      "p must be as long as the diagonal of A");
    flag_check_shapes(&call, a.n < INT32_MAX, "the columns of A must be countable in a FLAG_INT");
    flag_check_members(&call, a);
    flag_check_members(&call, tau);
    flag_check_members(&call, pivots);
    tolerance = flag_tolerance(&call, tolerance, a);
    if (flag_ok(&call) && FLAG_Obj_is_batch(A)) {
        flag_start_ranks(ranks, a);
        factor_batch(&call, A, t, p, tolerance, ranks);
    } else if (flag_ok(&call)) {
        const FLAG_Dim found = factor_matrix(&call, A, t, p, tolerance);
        if (flag_catch_up(&call))
            flag_note_rank(ranks, 0, found);
    }
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_QR_piv(FLAG_Obj A, FLAG_Obj t, FLAG_Obj p, double tolerance, FLAG_Dim *rank)
{
    return check_and_factor(__func__, A, t, p, tolerance, (flag_ranks){.least = rank});
}

FLAG_Error FLAG_Batch_QR_piv(FLAG_Obj A, FLAG_Obj t, FLAG_Obj p, double tolerance, FLAG_Dim *ranks)
{
    return check_and_factor(__func__, A, t, p, tolerance, (flag_ranks){.each = ranks});
}
