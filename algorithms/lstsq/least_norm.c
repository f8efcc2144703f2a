/* A short column needs a large unknown, and the least norm takes any chance to avoid one. If long
   columns depend on each other, their rounding errors seem to offer that chance, and the result is
   far off. So the longest columns go first, as in the method of Hough and Vavasis, and a column is
   cleared once nothing but errors is left of it. Then none depends on a much shorter one. */
#include "least_norm.h"

#include <flag/borrow.h>
#include <math.h>

#include "common/columns.h"
#include "common/readback.h"
#include "common/slice.h"
#include "core/heap.h"
#include "core/operand.h"
#include "object/workspace.h"
#include "ops/members.h"

/* The pivots fall by this much at most between two clearings. */
static const double STAGE = 0x1p-4;

void flag_solve_by_lq(FLAG_Obj A, FLAG_Obj t, FLAG_Obj B, FLAG_Obj X)
{
    const FLAG_Dim m = FLAG_Obj_length(A);
    const FLAG_Obj XT = FLAG_Obj_view(X, 0, 0, m, FLAG_Obj_width(X));
    FLAG_Set(FLAG_ZERO, X);
    FLAG_Copy(B, XT);
    FLAG_Trsm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE,
              FLAG_Obj_view(A, 0, 0, m, m), XT);
    FLAG_LQ_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, A, t, X);
}

/* A := Q^H A P^T, an upper trapezoid, and B := Q^H B. Gives the number of rows that got a pivot,
   which is all of them while `accuracy` is below the singular values of the scaled A. */
static FLAG_Dim make_staircase(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj t, FLAG_Obj p,
                               double accuracy)
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A);
    FLAG_Obj floors = flag_workspace(call, flag_type_real(call->type), n, 1);
    flag_column_norms(call, A, floors);
    FLAG_Scal(FLAG_Scalar(accuracy), floors);

    FLAG_Dim j = 0;
    for (FLAG_Dim steps = 1; j < m && steps > 0 && flag_ok(call); j += steps) {
        const FLAG_Obj ABR = FLAG_Obj_view(A, j, j, m - j, n - j);
        const FLAG_Obj pB = FLAG_Obj_view(p, j, 0, m - j, 1);
        const FLAG_Obj floorsB = FLAG_Obj_view(floors, j, 0, n - j, 1);

        flag_clear_small_columns(call, ABR, floorsB);
        steps = 0;
        if (flag_ok(call))
            call->error = FLAG_QR_piv(ABR, FLAG_Obj_view(t, j, 0, m - j, 1), pB, STAGE, &steps);
        FLAG_Apply_pivots(FLAG_RIGHT, FLAG_TRANSPOSE, pB, FLAG_Obj_view(A, 0, j, j, n - j));
        FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, pB, floorsB);
    }
    FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, A, t, B);
    flag_workspace_free(&floors);
    return j;
}

/* The rows of F are scaled by 1 / d before its LQ factorization, or products of short ones would
   underflow. */
typedef struct scaled_lq {
    FLAG_Obj F, d, t;
} scaled_lq;

static scaled_lq factor_rows(flag_call *call, FLAG_Obj F)
{
    const FLAG_Dim m = FLAG_Obj_length(F);
    scaled_lq lq = {F, .d = flag_member_workspace(call, flag_type_real(call->type), m, 1)};
    lq.t = flag_member_workspace(call, call->type, m, 1);
    flag_normalize_columns(call, FLAG_Obj_transposed(F), lq.d);
    FLAG_LQ(F, lq.t);
    return lq;
}

/* It spoils B. */
static void solve_rows(const scaled_lq *lq, FLAG_Obj B, FLAG_Obj X)
{
    FLAG_Apply_inv_diag_matrix(FLAG_LEFT, FLAG_NO_CONJUGATE, lq->d, B);
    flag_solve_by_lq(lq->F, lq->t, B, X);
}

static void free_factors(scaled_lq *lq)
{
    flag_workspace_free(&lq->t);
    flag_workspace_free(&lq->d);
}

void flag_solve_trapezoid(flag_call *call, FLAG_Obj S, FLAG_Obj B, FLAG_Obj X)
{
    FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, S);
    scaled_lq lq = factor_rows(call, S);
    solve_rows(&lq, B, X);
    free_factors(&lq);
}

/* ---- Copies that are only read again ---- */

typedef struct spare {
    FLAG_Obj A;
    FLAG_Workspace work;
    void *host; /* where it lies, unless the device has it */
} spare;

/* On the device it lies by rows, which suits LQ. */
static spare set_aside(flag_call *call, FLAG_Obj A, bool has_room)
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A);
    spare copy = {.work = FLAG_Workspace_begin()};
    if (has_room || m == 0) {
        copy.A = FLAG_Obj_transposed(
            flag_workspace_add(&copy.work, flag_member_workspace(call, call->type, n, m)));
        FLAG_Copy(A, copy.A);
    } else {
        copy.host = flag_fetch(call, flag_resolve(call, "workspace", A)).data;
        copy.A = FLAG_Borrow_matrix(&copy.work, call->type, m, n, copy.host, 1, m);
    }
    return copy;
}

static void discard(spare *copy)
{
    FLAG_Workspace_end(&copy->work);
    flag_heap_release(copy->host);
}

/* R := R - S X for an upper trapezoid, in so many strips of columns. */
static void subtract_product(FLAG_Obj S, FLAG_Obj X, FLAG_Obj R, FLAG_Dim strips)
{
    const FLAG_Dim n = FLAG_Obj_width(S), step = (n + strips - 1) / strips;
    for (FLAG_Dim j = 0; j < n; j += step) {
        const FLAG_Dim b = flag_min(step, n - j), rows = flag_min(j + b, FLAG_Obj_length(S));
        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE,
                  FLAG_Obj_view(S, 0, j, rows, b), flag_rows_at(X, j, b), FLAG_ONE,
                  flag_rows_at(R, 0, rows));
    }
}

/* ---- Columns of any scales ---- */

/* If the scales differ by more than the range of the type, the factors lose what the short columns
   add to the long rows. The residual has it, so a second pass follows. */
static void solve_staircase(flag_call *call, FLAG_Obj S, const FLAG_Obj *rank, FLAG_Obj B,
                            FLAG_Obj X, bool has_room)
{
    enum { STRIPS_FROM_THE_HOST = 16 };
    const FLAG_Dim m = FLAG_Obj_length(S), n = FLAG_Obj_width(S), count = FLAG_Obj_width(X);
    FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, S);
    spare copy = set_aside(call, S, has_room);
    FLAG_Obj R = flag_member_workspace(call, call->type, m, count);
    FLAG_Obj Y = flag_member_workspace(call, call->type, n, count);
    scaled_lq lq = factor_rows(call, has_room ? copy.A : S);
    if (rank != NULL)
        flag_pad(call, *rank, 1.0, lq.F);
    FLAG_Copy(B, R);
    solve_rows(&lq, R, X);

    FLAG_Copy(B, R);
    subtract_product(has_room ? S : copy.A, X, R, has_room ? 1 : STRIPS_FROM_THE_HOST);
    solve_rows(&lq, R, Y);
    FLAG_Axpy(FLAG_ONE, Y, X);
    free_factors(&lq);
    flag_workspace_free(&Y);
    flag_workspace_free(&R);
    discard(&copy);
}

void flag_solve_staircases(flag_call *call, FLAG_Obj S, FLAG_Obj rank, FLAG_Obj B, FLAG_Obj X)
{
    solve_staircase(call, S, &rank, B, X, true);
}

/* It spoils A and B. */
static void attempt(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X, double accuracy,
                    bool has_room)
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A);
    FLAG_Obj t = flag_workspace(call, call->type, m, 1), p = flag_workspace(call, FLAG_INT, m, 1);
    const FLAG_Dim r = make_staircase(call, A, B, t, p, accuracy);
    solve_staircase(call, FLAG_Obj_view(A, 0, 0, r, n), NULL, flag_rows_at(B, 0, r), X, has_room);
    FLAG_Apply_pivots(FLAG_LEFT, FLAG_TRANSPOSE, p, X);
    flag_workspace_free(&p);
    flag_workspace_free(&t);
}

/* Long columns that are ill conditioned among themselves magnify their errors, which can then pass
   for a pivot. The residual shows that. */
void flag_solve_graded(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X, double accuracy,
                       double least, bool has_room)
{
    spare copy = set_aside(call, A, has_room);
    FLAG_Obj C = flag_workspace(call, call->type, FLAG_Obj_length(B), FLAG_Obj_width(B));
    do {
        FLAG_Copy(B, C);
        attempt(call, A, C, X, fmin(accuracy, least / FLAG_RETRY), has_room);
        FLAG_Copy(copy.A, A);
        accuracy *= FLAG_RETRY;
    } while (accuracy < least && flag_misses(call, A, B, X, accuracy / least, B));
    flag_workspace_free(&C);
    discard(&copy);
}
