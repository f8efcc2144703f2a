/* Column pivoting nearly always reveals the rank, but on Kahan's matrix and its like it accepts a
   triangle that is singular although no pivot is small. So inverse iteration tests the triangle,
   and its vector names the column that depends most on the others, as in Chan's method. */
#include "rank.h"

#include <math.h>

#include "common/columns.h"
#include "common/readback.h"
#include "common/slice.h"
#include "core/element.h"
#include "core/heap.h"
#include "core/operand.h"
#include "object/workspace.h"
#include "qr_piv.h"
#include "schedule/move.h"
#include "tall.h"

/* The system T x = C, with `rank` rows. Column j of T was column order[j] - 1 at first. */
typedef struct trapezoid {
    FLAG_Obj T, C, order, t;
    FLAG_Dim rank;
} trapezoid;

static void exchange(const trapezoid *s, FLAG_Dim i, FLAG_Dim j)
{
    FLAG_Swap(FLAG_Obj_view(s->T, 0, i, s->rank, 1), FLAG_Obj_view(s->T, 0, j, s->rank, 1));
    FLAG_Swap(FLAG_Obj_view(s->order, i, 0, 1, 1), FLAG_Obj_view(s->order, j, 0, 1, 1));
}

/* Makes column j the last of the triangle. */
static void move_to_end(const trapezoid *s, FLAG_Dim j)
{
    const FLAG_Dim rows = s->rank - j;
    const FLAG_Obj TBR = FLAG_Obj_view(s->T, j, j, rows, FLAG_Obj_width(s->T) - j);
    const FLAG_Obj t = FLAG_Obj_view(s->t, 0, 0, rows, 1);
    exchange(s, j, s->rank - 1);
    FLAG_QR(TBR, t);
    FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, TBR, t,
                    FLAG_Obj_view(s->C, j, 0, rows, FLAG_Obj_width(s->C)));
    FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, TBR);
}

static double magnitude(flag_call *call, FLAG_Obj row, FLAG_Dim j)
{
    double re = 0.0, im = 0.0;
    if (flag_ok(call))
        call->error = FLAG_Obj_get_scalar(FLAG_Obj_view(row, 0, j, 1, 1), &re, &im);
    return hypot(re, im);
}

/* The last pivot is now as small as the weakness. Either a later column does much better in its
   place, or the whole row is small and goes. The determinant doubles with each replacement, so they
   come to an end. */
static void replace_or_drop(flag_call *call, trapezoid *s, double tolerance)
{
    const FLAG_Dim last = s->rank - 1;
    const FLAG_Obj row = FLAG_Obj_view(s->T, last, last, 1, FLAG_Obj_width(s->T) - last);
    const FLAG_Dim best = flag_place_of_largest(call, row);
    if (magnitude(call, row, best) > 2.0 * fmax(magnitude(call, row, 0), tolerance))
        exchange(s, last, last + best);
    else
        s->rank--;
}

/* Turns an order into the pivots that make it. A column that an earlier step has moved is found by
   following that step. */
static void convert_to_pivots(flag_call *call, FLAG_Obj order)
{
    const flag_view resident = flag_resolve(call, "workspace", order);
    const flag_view host = flag_read_back(call, resident);
    int32_t *place = host.data;
    for (FLAG_Dim j = 0; j < host.m; j++)
        while (place[j] <= j)
            place[j] = place[place[j] - 1];
    if (host.m > 0)
        flag_move(call, UPLOAD, host, resident);
    FLAG_Shift_pivots_to(FLAG_NATIVE_PIVOTS, order);
    flag_heap_release(host.data);
}

/* A flag_round_end that takes the steps to C and to the order. */
static void follow_steps(FLAG_Obj TBR, FLAG_Obj t, FLAG_Obj p, FLAG_Dim passed, void *data)
{
    trapezoid *s = data;
    const FLAG_Obj V = flag_first_columns(TBR, FLAG_Obj_length(t));
    FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, V, t,
                    flag_rows_at(s->C, s->rank, FLAG_Obj_length(TBR)));
    FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, V);
    FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, p,
                      flag_rows_at(s->order, s->rank, FLAG_Obj_width(TBR)));
    s->rank += passed;
}

FLAG_Dim flag_reveal_rank_from(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj p,
                               FLAG_Dim settled, double tolerance)
{
    trapezoid s = {.T = A, .C = B, .rank = settled};
    s.t = flag_workspace(call, call->type, FLAG_Obj_min_dim(A), 1);
    s.order = flag_workspace(call, FLAG_INT, FLAG_Obj_width(A), 1);
    FLAG_Set(FLAG_ZERO, s.order);
    FLAG_Shift_pivots_to(FLAG_LAPACK_PIVOTS, s.order);
    FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, p, s.order);
    const double longest = flag_extreme_norms(call, A).most;
    if (isnan(longest))
        flag_refuse_nonfinite(call);
    flag_pivot_rest(call, (flag_pivoting){A, s.t, p, settled, tolerance, longest}, follow_steps,
                    &s);

    while (s.rank > 0 && tolerance > 0.0) {
        const flag_weakness weak = flag_find_weakness(call, FLAG_Obj_view(A, 0, 0, s.rank, s.rank));
        if (!flag_ok(call) || weak.value > tolerance)
            break;
        move_to_end(&s, weak.column);
        replace_or_drop(call, &s, tolerance);
    }
    convert_to_pivots(call, s.order);
    FLAG_Copy(s.order, p);
    flag_workspace_free(&s.order);
    flag_workspace_free(&s.t);
    return s.rank;
}

/* Makes A a triangle with the pivots of a sketch, and gives the number of columns that are beyond
   doubt. The last pivots before the rank decide how well it shows, so those are not among them. The
   sketch is always the same, and leaves the context's random numbers alone. */
static FLAG_Dim settle_by_sketch(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj p,
                                 double tolerance)
{
    enum { MARGIN = 16, LAST_PIVOTS = 64 };
    const FLAG_Dim k = FLAG_Obj_min_dim(A);
    FLAG_Obj t = flag_workspace(call, call->type, k, 1);
    const flag_sequence outer = flag_adopt_sequence(call, (flag_sequence){0});
    FLAG_QR_piv_sketch(A, t, flag_rows_at(p, 0, k), flag_panel_width(call, A));
    flag_adopt_sequence(call, outer);
    FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, A, t, B);
    FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, A);
    flag_workspace_free(&t);
    return flag_max(0, flag_pivots_above(call, A, MARGIN * tolerance) - LAST_PIVOTS);
}

FLAG_Dim flag_reveal_rank(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj p, double tolerance)
{
    FLAG_Set(FLAG_ZERO, p);
    const bool sketches = flag_ok(call) && FLAG_Obj_min_dim(A) >= flag_advise(call).sketch_size;
    const FLAG_Dim settled = sketches ? settle_by_sketch(call, A, B, p, tolerance) : 0;
    return flag_reveal_rank_from(call, A, B, p, settled, tolerance);
}
