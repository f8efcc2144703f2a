/* QR with column pivoting, blocked as by Quintana-Orti, Sun and Bischof. The choice of a pivot
   needs only the newest row of R, so a panel leaves the other rows of the later columns as they
   are, and owes them V F^H, for its reflectors V. The CPU sees nothing but each panel's
   diagonal. */
#include <math.h>

#include "common/columns.h"
#include "common/readback.h"
#include "core/element.h"
#include "core/heap.h"
#include "core/operand.h"
#include "object/workspace.h"
#include "rank.h"
#include "schedule/submit.h"

enum { PANEL_WIDTH = 32 };

/* clang-format off */

/* The first row of A is final and leaves the norms. The others still lack V F^H. */
static void downdate(flag_call *call, FLAG_Obj VA, FLAG_Obj F, FLAG_Obj norms)
{
    flag_submit(call, (flag_op){.kind = OP_DOWNDATE,
                                .a = flag_resolve(call, "A", VA),
                                .b = flag_resolve(call, "workspace", F),
                                .c = flag_resolve(call, "workspace", norms)});
}

/* A step for each element of t. F and N have a row for each column of A. Invariant: ATL, ATR and
   ABL hold their parts of R and of the reflectors, ABR - ABL FBL^H is the partly reduced matrix,
   and N has the norms of its columns. */
static void factor_panel(flag_call *call, FLAG_Obj A, FLAG_Obj t, FLAG_Obj p, FLAG_Obj F, FLAG_Obj N)
{
    FLAG_Obj ATL, ATR,    A00,  a01,     A02,     FTL, FTR,    F00,  f01,   F02,
             ABL, ABR,    a10t, alpha11, a12t,    FBL, FBR,    f10t, phi11, f12t,
                          A20,  a21,     A22,                  F20,  f21,   F22;
    FLAG_Obj AR, AB, aB1, F2;
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A);

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);
    FLAG_Part_2x2(F, &FTL, &FTR,
                     &FBL, &FBR, 0, 0, FLAG_TL);

    for (FLAG_Dim j = 0; j < FLAG_Obj_length(t); j++) {
        const FLAG_Obj tau1 = FLAG_Obj_view(t, j, 0, 1, 1), pi1 = FLAG_Obj_view(p, j, 0, 1, 1);
        const FLAG_Obj a1t = FLAG_Obj_view(A, j, 0, 1, n), f1 = FLAG_Obj_view(F, 0, j, n, 1);
        const FLAG_Obj A2 = FLAG_Obj_view(A, j + 1, 0, m - j - 1, n);

        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00,  &a01,     &A02,
                                            &a10t, &alpha11, &a12t,
                               ABL, ABR,    &A20,  &a21,     &A22, 1, 1, FLAG_BR);
        FLAG_Repart_2x2_to_3x3(FTL, FTR,    &F00,  &f01,   &F02,
                                            &f10t, &phi11, &f12t,
                               FBL, FBR,    &F20,  &f21,   &F22, 1, 1, FLAG_BR);

        FLAG_Merge_2x1(ATR, ABR, &AR);
        FLAG_Merge_1x2(ABL, ABR, &AB);
        FLAG_Merge_2x1(alpha11, a21, &aB1);
        FLAG_Merge_1x2(F20, f21, &F2);

        /* Bring the longest column forward, update it, and reflect it. */
        FLAG_Amax(FLAG_Obj_view(N, j, 0, n - j, 1), pi1);
        FLAG_Apply_pivots(FLAG_RIGHT, FLAG_TRANSPOSE, pi1, AR);
        FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, pi1, FLAG_Obj_view(N, j, 0, n - j, 2));
        FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, pi1, FBL);
        FLAG_Gemvc(FLAG_NO_TRANSPOSE, FLAG_CONJUGATE, FLAG_MINUS_ONE, ABL, f10t, FLAG_ONE, aB1);
        FLAG_Househ(aB1, tau1);

        /* With v = [1; a21], f1 := AB^H v, and then f21 := tau1 (f21 - F20 f01). */
        FLAG_Copyt(FLAG_CONJ_TRANSPOSE, a1t, f1);
        FLAG_Gemv(FLAG_CONJ_TRANSPOSE, FLAG_ONE, A2, a21, FLAG_ONE, f1);
        FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, F20, f01, FLAG_ONE, f21);
        FLAG_Scal(tau1, f21);

        /* The new row of R. */
        FLAG_Gemv(FLAG_CONJ_NO_TRANSPOSE, FLAG_MINUS_ONE, F20, a10t, FLAG_ONE, a12t);
        FLAG_Axpyt(FLAG_CONJ_TRANSPOSE, FLAG_MINUS_ONE, f21, a12t);
        downdate(call, AB, F2, FLAG_Obj_view(N, j + 1, 0, n - j - 1, 2));

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00,  a01,     A02,
                                                 a10t, alpha11, a12t,
                                  &ABL, &ABR,    A20,  a21,     A22, FLAG_TL);
        FLAG_Cont_with_3x3_to_2x2(&FTL, &FTR,    F00,  f01,   F02,
                                                 f10t, phi11, f12t,
                                  &FBL, &FBR,    F20,  f21,   F22, FLAG_TL);
    }
    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_CONJ_TRANSPOSE, FLAG_MINUS_ONE, ABL, FBL, FLAG_ONE, ABR);
}

/* The inverse of FLAG_QR_steps. It spoils t. */
static void undo_steps(FLAG_Obj A, FLAG_Obj t)
{
    const FLAG_Dim m = FLAG_Obj_length(A), steps = FLAG_Obj_length(t);
    FLAG_Obj AL, AR;

    FLAG_Part_1x2(A, &AL, &AR, steps, FLAG_LEFT);
    FLAG_QR_apply_Q(FLAG_LEFT, FLAG_NO_TRANSPOSE, AL, t, AR);

    for (FLAG_Dim j = steps - 1; j >= 0; j--) {
        const FLAG_Obj ABR = FLAG_Obj_view(AL, j, j, m - j, steps - j);
        const FLAG_Obj tau1 = FLAG_Obj_view(t, j, 0, 1, 1);
        FLAG_Obj aB1, AB2, alpha11, a21;

        FLAG_Part_1x2(ABR, &aB1, &AB2, 1, FLAG_LEFT);
        FLAG_Part_2x1(aB1, &alpha11,
                           &a21, 1, FLAG_TOP);

        FLAG_QR_apply_Q(FLAG_LEFT, FLAG_NO_TRANSPOSE, aB1, tau1, AB2);
        FLAG_Scal(FLAG_MINUS_ONE, tau1); /* aB1 := H [alpha11; 0] = [alpha11; 0] - tau1 alpha11 v */
        FLAG_Scal(alpha11, tau1);
        FLAG_Scal(tau1, a21);
        FLAG_Axpy(FLAG_ONE, tau1, alpha11);
    }
}

/* clang-format on */

/* Takes back the steps from `first` to `last` - 1, and leaves zeros in t and p from `first` on. */
static void stop_at(FLAG_Obj A, FLAG_Obj t, FLAG_Obj p, FLAG_Dim first, FLAG_Dim last)
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A), k = flag_min(m, n);
    undo_steps(FLAG_Obj_view(A, first, first, m - first, n - first),
               FLAG_Obj_view(t, first, 0, last - first, 1));
    FLAG_Apply_pivots(FLAG_RIGHT, FLAG_NO_TRANSPOSE, FLAG_Obj_view(p, first, 0, last - first, 1),
                      FLAG_Obj_view(A, 0, first, m, n - first));
    FLAG_Set(FLAG_ZERO, FLAG_Obj_view(t, first, 0, k - first, 1));
    FLAG_Set(FLAG_ZERO, FLAG_Obj_view(p, first, 0, k - first, 1));
}

/* How many pivots of R11 pass before one fails. *first is the very first pivot, or 0 until then. A
   norm that is not finite wins the search, and so ends up among them. */
static FLAG_Dim count_pivots(flag_call *call, FLAG_Obj R11, double tolerance, double *first)
{
    const flag_view pivots = flag_read_back(call, flag_diagonal(flag_resolve(call, "A", R11)));
    FLAG_Dim count = 0;
    for (; count < pivots.m; count++) {
        const double size = cabs(flag_load(pivots, count, 0));
        if (*first == 0.0)
            *first = size;
        if (!isfinite(size))
            flag_refuse_nonfinite(call);
        if (!(size > tolerance * *first))
            break;
    }
    flag_heap_release(pivots.data);
    return count;
}

/* Each panel starts from fresh norms, which cost no more than one of its steps. Gives the rank. */
static FLAG_Dim factor(flag_call *call, FLAG_Obj A, FLAG_Obj t, FLAG_Obj p, double tolerance)
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A), k = flag_min(m, n);
    FLAG_Obj F = flag_workspace(call, call->type, n, flag_min(k, PANEL_WIDTH));
    FLAG_Obj N = flag_workspace(call, flag_type_real(call->type), n, 2);
    double first = 0.0;
    FLAG_Dim rank = 0;
    for (FLAG_Dim j = 0; rank == j && j < k && flag_ok(call); j += PANEL_WIDTH) {
        const FLAG_Dim b = flag_min(k - j, PANEL_WIDTH);
        const FLAG_Obj ABR = FLAG_Obj_view(A, j, j, m - j, n - j);
        const FLAG_Obj norms = FLAG_Obj_view(N, 0, 0, n - j, 1), p1 = FLAG_Obj_view(p, j, 0, b, 1);

        flag_column_norms(call, ABR, norms);
        FLAG_Copy(norms, FLAG_Obj_view(N, 0, 1, n - j, 1));
        factor_panel(call, ABR, FLAG_Obj_view(t, j, 0, b, 1), p1, FLAG_Obj_view(F, 0, 0, n - j, b),
                     N);
        FLAG_Apply_pivots(FLAG_RIGHT, FLAG_TRANSPOSE, p1, FLAG_Obj_view(A, 0, j, j, n - j));

        rank += count_pivots(call, FLAG_Obj_view(A, j, j, b, b), tolerance, &first);
        if (rank < j + b && flag_ok(call))
            stop_at(A, t, p, rank, j + b);
    }
    if (!flag_is_safe_norm(call->type, first) && !flag_is_finite(call, A))
        flag_refuse_nonfinite(call);
    flag_workspace_free(&N);
    flag_workspace_free(&F);
    return rank;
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
