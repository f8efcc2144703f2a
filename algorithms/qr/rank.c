/* Column pivoting nearly always reveals the rank, but on Kahan's matrix and its like it accepts a
   triangle that is singular although no pivot is small. So inverse iteration tests the triangle,
   and its vector names the column that depends most on the others, as in Chan's method. */
#include "rank.h"

#include <math.h>

#include "common/readback.h"
#include "core/element.h"
#include "core/heap.h"
#include "core/operand.h"
#include "object/workspace.h"
#include "schedule/move.h"
#include "schedule/submit.h"

enum { INVERSE_STEPS = 4 };

/* ---- Inverse iteration ---- */

/* The least singular value of a triangle, and where its right singular vector is largest. */
typedef struct weakness {
    double value;
    FLAG_Dim column;
} weakness;

/* The start is always the same, and leaves the context's random numbers alone. Gives the growth of
   the last step, and a unit vector in x. */
static double iterate(flag_call *call, FLAG_Obj R, FLAG_Obj x)
{
    FLAG_Obj norm = flag_workspace(call, flag_type_real(call->type), 1, 1);
    flag_submit(call, (flag_op){.kind = OP_RANDOM, .c = flag_resolve(call, "workspace", x)});
    for (int left = INVERSE_STEPS; left > 0; left--) {
        FLAG_Trsv(FLAG_UPPER_TRIANGULAR, left % 2 == 0 ? FLAG_CONJ_TRANSPOSE : FLAG_NO_TRANSPOSE,
                  FLAG_NONUNIT_DIAG, R, x);
        FLAG_Nrm2(x, norm);
        FLAG_Inv_scal(norm, x);
    }
    const double growth = flag_read_real(call, norm);
    flag_workspace_free(&norm);
    return growth > 0.0 ? growth : INFINITY; /* NaN and 0 come of an earlier overflow */
}

double flag_least_singular_value(flag_call *call, FLAG_Obj R)
{
    FLAG_Obj x = flag_workspace(call, call->type, FLAG_Obj_length(R), 1);
    const double growth = iterate(call, R, x);
    flag_workspace_free(&x);
    return 1.0 / growth;
}

/* Where the largest element of a vector is. */
static FLAG_Dim place_of_largest(flag_call *call, FLAG_Obj x)
{
    FLAG_Obj index = flag_workspace(call, FLAG_INT, 1, 1);
    FLAG_Amax(x, index);
    const double place = flag_read_real(call, index);
    flag_workspace_free(&index);
    return flag_ok(call) ? (FLAG_Dim)place : 0;
}

/* A null vector of a leading triangle is one of the whole, so after an overflow the largest
   triangle without one stands in. Bisection finds it. */
static weakness find_weakness(flag_call *call, FLAG_Obj R)
{
    const FLAG_Dim n = FLAG_Obj_length(R);
    FLAG_Obj x = flag_workspace(call, call->type, n, 1);
    weakness found = {0.0, 0};
    FLAG_Dim sound = 0, overflowing = n + 1;
    for (FLAG_Dim k = n; k > sound && flag_ok(call); k = (sound + overflowing) / 2) {
        const FLAG_Obj xT = FLAG_Obj_view(x, 0, 0, k, 1);
        const double growth = iterate(call, FLAG_Obj_view(R, 0, 0, k, k), xT);
        if (isfinite(growth)) {
            sound = k;
            found = (weakness){k == n ? 1.0 / growth : 0.0, place_of_largest(call, xT)};
        } else {
            overflowing = k;
        }
    }
    flag_workspace_free(&x);
    return found;
}

/* ---- Exchanging columns ---- */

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
    const FLAG_Dim best = place_of_largest(call, row);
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

FLAG_Dim flag_reveal_rank(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj p, double tolerance)
{
    const FLAG_Dim k = FLAG_Obj_min_dim(A);
    trapezoid s = {.T = A, .C = B, .order = p, .t = flag_workspace(call, call->type, k, 1)};
    FLAG_Obj first_pivots = flag_workspace(call, FLAG_INT, k, 1);
    if (flag_ok(call))
        call->error = FLAG_QR_piv(A, s.t, first_pivots, tolerance, &s.rank);
    FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, A, FLAG_Obj_view(s.t, 0, 0, s.rank, 1), B);
    FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, A);
    FLAG_Set(FLAG_ZERO, s.order);
    FLAG_Shift_pivots_to(FLAG_LAPACK_PIVOTS, s.order);
    FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, first_pivots, s.order);

    while (s.rank > 0 && tolerance > 0.0) {
        const weakness weak = find_weakness(call, FLAG_Obj_view(A, 0, 0, s.rank, s.rank));
        if (!flag_ok(call) || weak.value > tolerance)
            break;
        move_to_end(&s, weak.column);
        replace_or_drop(call, &s, tolerance);
    }
    convert_to_pivots(call, s.order);
    flag_workspace_free(&first_pivots);
    flag_workspace_free(&s.t);
    return s.rank;
}
