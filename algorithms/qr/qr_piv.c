/* QR with column pivoting that stops at the rank. The CPU sees only each panel's diagonal, and the
   norms of what a stop leaves. */
#include "qr_piv.h"

#include <math.h>

#include "common/choice.h"
#include "common/columns.h"
#include "common/readback.h"
#include "common/slice.h"
#include "core/element.h"
#include "core/heap.h"
#include "core/operand.h"
#include "gram.h"
#include "lstsq/reduce.h"
#include "object/workspace.h"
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

flag_pivoted flag_pivot_down_to(flag_call *call, FLAG_Obj A, FLAG_Obj t, FLAG_Obj p, double bound)
{
    rank_search s = {call, bound, .first = 1.0};
    if (has_column_above(call, A, bound))
        take_steps(&s, A, t, p);
    return (flag_pivoted){s.steps, s.rank};
}

/* Takes back the steps whose pivots have failed, and leaves zeros in t and p from there on. */
static void stop_at_rank(const rank_search *s, FLAG_Obj A, FLAG_Obj t, FLAG_Obj p)
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A), k = flag_min(m, n), r = s->rank;
    if (r == k || !flag_ok(s->call))
        return;
    FLAG_QR_undo_steps(FLAG_Obj_view(A, r, r, m - r, n - r), flag_rows_at(t, r, s->steps - r));
    FLAG_Apply_pivots(FLAG_RIGHT, FLAG_NO_TRANSPOSE, flag_rows_at(p, r, s->steps - r),
                      FLAG_Obj_view(A, 0, r, m, n - r));
    FLAG_Set(FLAG_ZERO, flag_rows_at(t, r, k - r));
    FLAG_Set(FLAG_ZERO, flag_rows_at(p, r, k - r));
}

/* Near the rounding errors of a panel, downdated norms may choose a column that fails while another
   would pass. So the steps go on until fresh norms agree, to the half of the digits that count. */
static void confirm_rank(rank_search *s, FLAG_Obj A, FLAG_Obj t, FLAG_Obj p)
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A), k = flag_min(m, n);
    const double bound = s->tolerance * s->first * (1.0 + sqrt(flag_epsilon(s->call->type)));
    for (FLAG_Dim r = -1; s->rank > r;) {
        r = s->rank;
        const FLAG_Obj ABR = FLAG_Obj_view(A, r, r, m - r, n - r);
        const FLAG_Obj tB = flag_rows_at(t, r, k - r), pB = flag_rows_at(p, r, k - r);
        if (has_column_above(s->call, ABR, bound)) {
            rank_search rest = {s->call, s->tolerance, .first = s->first};
            take_steps(&rest, ABR, tB, pB);
            stop_at_rank(&rest, ABR, tB, pB);
            if (flag_ok(s->call))
                FLAG_Apply_pivots(FLAG_RIGHT, FLAG_TRANSPOSE, pB, FLAG_Obj_view(A, 0, r, r, n - r));
            s->rank += rest.rank;
        }
    }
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
        flag_gram_precondition(call, &gram, A);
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
        flag_reduce_system(s.call, A, FLAG_Obj_view(A, 0, 0, m, 0), R,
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
    stop_at_rank(&s, A, t, p);
    confirm_rank(&s, A, t, p);
    if (!flag_is_safe_norm(call->type, s.first) && !flag_is_finite(call, A))
        flag_refuse_nonfinite(call);
    return s.rank;
}

/* For host memory on a GPU, which would otherwise cross the bus at every step. */
static FLAG_Dim factor_a_copy(flag_call *call, FLAG_Obj A, FLAG_Obj t, FLAG_Obj p, double tolerance)
{
    FLAG_Obj W = flag_workspace(call, call->type, FLAG_Obj_length(A), FLAG_Obj_width(A));
    FLAG_Copy(A, W);
    const FLAG_Dim rank = factor(call, W, t, p, tolerance);
    if (flag_ok(call))
        FLAG_Copy(W, A);
    flag_workspace_free(&W);
    return rank;
}

FLAG_Error FLAG_QR_piv(FLAG_Obj A, FLAG_Obj t, FLAG_Obj p, double tolerance, FLAG_Dim *rank)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    const flag_view a = flag_matrix(&call, "A", A);
    flag_taus(&call, t, a);
    flag_check_shapes(&call, flag_pivots(&call, p).m == flag_min(a.m, a.n),
                      "p must be as long as the diagonal of A");
    flag_check_shapes(&call, a.n < INT32_MAX, "the columns of A must be countable in a FLAG_INT");
    tolerance = flag_tolerance(&call, tolerance, a);
    if (flag_ok(&call)) {
        const FLAG_Dim found = (a.foreign ? factor_a_copy : factor)(&call, A, t, p, tolerance);
        if (flag_catch_up(&call) && rank != NULL)
            *rank = found;
    }
    return flag_scope_close(&scope);
}
