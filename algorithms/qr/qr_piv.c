/* QR with column pivoting that stops at the rank. The CPU sees only each panel's diagonal. */
#include <math.h>

#include "common/choice.h"
#include "common/columns.h"
#include "common/readback.h"
#include "core/element.h"
#include "core/heap.h"
#include "core/operand.h"
#include "object/workspace.h"
#include "tolerance.h"

/* Takes back the steps from `first` to `last` - 1, and leaves zeros in t and p from `first` on. */
static void stop_at(FLAG_Obj A, FLAG_Obj t, FLAG_Obj p, FLAG_Dim first, FLAG_Dim last)
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A), k = flag_min(m, n);
    FLAG_QR_undo_steps(FLAG_Obj_view(A, first, first, m - first, n - first),
                       FLAG_Obj_view(t, first, 0, last - first, 1));
    FLAG_Apply_pivots(FLAG_RIGHT, FLAG_NO_TRANSPOSE, FLAG_Obj_view(p, first, 0, last - first, 1),
                      FLAG_Obj_view(A, 0, first, m, n - first));
    FLAG_Set(FLAG_ZERO, FLAG_Obj_view(t, first, 0, k - first, 1));
    FLAG_Set(FLAG_ZERO, FLAG_Obj_view(p, first, 0, k - first, 1));
}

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

/* Gives the rank. */
static FLAG_Dim factor(flag_call *call, FLAG_Obj A, FLAG_Obj t, FLAG_Obj p, double tolerance)
{
    rank_search s = {.call = call, .tolerance = tolerance};
    const flag_chosen chosen = flag_choose(call, TUNABLE_QR_PIV, A);
    FLAG_QR_piv_blocked(A, t, p, chosen.choice.nb, pivots_pass, &s);
    flag_choice_end(call, &chosen);
    if (s.rank < s.steps && flag_ok(call))
        stop_at(A, t, p, s.rank, s.steps);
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
