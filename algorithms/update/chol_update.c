/* The update and the downdate of a Cholesky factor. Both see it as an upper triangle R, and X as
   rows W, and give the factor of R^H R + W^H W or of R^H R - W^H W.

   The downdate is LINPACK's, in blocks. With R^H P = W^H and S^H S = I - P^H P, the columns of
   [P; S] are orthonormal, and a unitary matrix takes

       [P R]      [I W ]
       [S 0]  to  [0 R'],   where R' is the new factor.

   S exists just if R' does, so the decision comes before anything is written. */
#include <inttypes.h>
#include <math.h>

#include "append_rows.h"
#include "common/columns.h"
#include "common/finite.h"
#include "common/readback.h"
#include "common/triangle.h"
#include "core/operand.h"
#include "object/workspace.h"
#include "qr/tall.h"
#include "window.h"

/* Checks the arguments, and gives R. */
static FLAG_Obj as_upper(flag_call *call, FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj X)
{
    const FLAG_Obj L = as_lower(call, uplo, A);
    const flag_view x = flag_matrix(call, "X", X);
    flag_check_shapes(call, x.m == FLAG_Obj_length(A), "X needs a row for each row of A");
    flag_check_apart(call, "X", x, "A", flag_resolve(call, "A", A));
    return flag_ok(call) ? FLAG_Obj_transposed(L) : A;
}

/* What makes W of X. The transpose of L is the upper factor of the conjugate matrix. */
static FLAG_Trans to_rows(FLAG_Uplo uplo)
{
    return uplo == FLAG_LOWER_TRIANGULAR ? FLAG_TRANSPOSE : FLAG_CONJ_TRANSPOSE;
}

FLAG_Error FLAG_Chol_update(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj X)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin(__func__);
    const FLAG_Obj R = as_upper(&call, uplo, A, X);
    if (flag_admits(&call, X))
        flag_append_rows(&call, FLAG_Obj_view(R, 0, 0, FLAG_Obj_length(R), 0), R, to_rows(uplo), X);
    flag_check_elements(&call, R, REGION_UPPER);
    return flag_scope_close(&scope);
}

/* ---- Whether a downdate exists ---- */

/* Rounding errors in I - P^H P are taken to be this many times their first-order estimate. */
static const double SAFETY = 4.0;

enum { NORM_BLOCK = 256 };

typedef struct downdate {
    flag_call *call;
    FLAG_Obj R;
    FLAG_Obj W;        /* k x n, with k <= n */
    FLAG_Obj P, Z;     /* n x k; Z is inv(R) P */
    FLAG_Obj S, trial; /* k x k */
    FLAG_Obj block;    /* for a block of R's diagonal */
    FLAG_Obj norms;    /* real, n x 3 */
    FLAG_Obj margin, passed;
} downdate;

static FLAG_Obj leading(FLAG_Obj A, FLAG_Dim m, FLAG_Dim n)
{
    return FLAG_Obj_view(A, 0, 0, m, n);
}

/* Gives the upper triangle of R11 with zeros below it, in the workspace. */
static FLAG_Obj copy_triangle(const downdate *d, FLAG_Obj R11)
{
    const FLAG_Obj T = leading(d->block, FLAG_Obj_length(R11), FLAG_Obj_width(R11));
    FLAG_Set(FLAG_ZERO, T);
    FLAG_Copyr(FLAG_UPPER_TRIANGULAR, R11, T);
    return T;
}

static void measure_columns(const downdate *d, FLAG_Obj A, FLAG_Dim first, FLAG_Dim column)
{
    flag_column_norms(d->call, A, FLAG_Obj_view(d->norms, first, column, FLAG_Obj_width(A), 1));
}

/* margin := how far rounding errors may have moved the eigenvalues of P^H P, for the leading block
   of order n. Those of the solve act like a change of each column of R by epsilon times its norm,
   and so count with the row of Z that the column meets. */
static void estimate_errors(const downdate *d, FLAG_Dim n)
{
    const double epsilon = flag_epsilon(FLAG_Obj_datatype(d->R));
    const FLAG_Obj Z = leading(d->Z, n, FLAG_Obj_width(d->Z)), of_R = leading(d->norms, n, 2);

    FLAG_Copy(leading(d->P, n, FLAG_Obj_width(Z)), Z);
    FLAG_Trsm(FLAG_LEFT, FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE,
              leading(d->R, n, n), Z);
    FLAG_Set(FLAG_ZERO, of_R);
    for (FLAG_Dim j = 0; j < n; j += NORM_BLOCK) {
        const FLAG_Dim b = flag_min(NORM_BLOCK, n - j);
        if (j > 0)
            measure_columns(d, FLAG_Obj_view(d->R, 0, j, j, b), j, 0);
        measure_columns(d, copy_triangle(d, FLAG_Obj_view(d->R, j, j, b, b)), j, 1);
    }
    measure_columns(d, FLAG_Obj_transposed(Z), 0, 2);
    FLAG_Apply_diag_matrix(FLAG_LEFT, FLAG_NO_CONJUGATE, FLAG_Obj_view(d->norms, 0, 2, n, 1), of_R);
    FLAG_Norm_frob(of_R, d->margin);
    FLAG_Scal(FLAG_Scalar(SAFETY * epsilon), d->margin);
    FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_Scalar(sqrt((double)n) * epsilon), d->margin);
}

/* The upper triangle of S := its Cholesky factor, or something with a bad diagonal. */
static void factor_quietly(const downdate *d, FLAG_Obj S)
{
    const flag_view lower = flag_transposed(flag_resolve(d->call, "S", S));
    flag_submit_step(d->call, (flag_op){.kind = OP_CHOL, .c = lower, .quiet = true});
}

/* Solves for P, and leaves I - P^H P in S, for the leading block of order n. Returns whether that
   is positive definite beyond doubt. It waits. */
static bool is_definite(const downdate *d, FLAG_Dim n)
{
    const FLAG_Dim k = FLAG_Obj_length(d->W);
    const FLAG_Obj P = leading(d->P, n, k);

    FLAG_Copyt(FLAG_CONJ_TRANSPOSE, leading(d->W, k, n), P);
    FLAG_Trsm(FLAG_LEFT, FLAG_UPPER_TRIANGULAR, FLAG_CONJ_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE,
              leading(d->R, n, n), P);
    FLAG_Set_to_identity(d->S);
    FLAG_Herk(FLAG_UPPER_TRIANGULAR, FLAG_CONJ_TRANSPOSE, FLAG_MINUS_ONE, P, FLAG_ONE, d->S);

    estimate_errors(d, n);
    FLAG_Scal(FLAG_MINUS_ONE, d->margin);
    FLAG_Copy(d->S, d->trial);
    FLAG_Shift_diag(FLAG_NO_CONJUGATE, d->margin, d->trial);
    factor_quietly(d, d->trial);
    flag_submit_guard(d->call, OP_DIAGONAL_IN_RANGE, FLT_MIN, flag_resolve(d->call, "S", d->trial),
                      d->passed);
    return flag_read_real(d->call, d->passed) == 1.0;
}

/* Finds the column at fault by bisection. */
static void refuse(const downdate *d)
{
    FLAG_Dim good = 0, bad = FLAG_Obj_length(d->R);
    while (bad - good > 1 && flag_ok(d->call)) {
        const FLAG_Dim middle = good + (bad - good) / 2;
        if (is_definite(d, middle))
            good = middle;
        else
            bad = middle;
    }
    flag_call_fail_at(d->call, FLAG_ERROR_NOT_POSITIVE_DEFINITE, bad,
                      "the downdated matrix is not positive definite");
}

/* ---- The downdate itself ---- */

/* G goes on to make a triangle of its own first columns. So the new R11 is a product of triangles,
   and even a tiny pivot keeps its digits. Invariant: RBR is final, PB has gone into S, and WR holds
   what has been taken out of RBR. */
static void sweep(const downdate *d, flag_window *w)
{
    const FLAG_Dim k = FLAG_Obj_length(d->W);
    FLAG_Obj RTL, RTR, RBL, RBR, R00, R01, R02, R10, R11, R12, R20, R21, R22;
    FLAG_Obj PT, PB, P0, P1, P2, WL, WR, W0, W1, W2;

    FLAG_Set(FLAG_ZERO, d->W);
    FLAG_Part_2x2(d->R, &RTL, &RTR, &RBL, &RBR, 0, 0, FLAG_BR);
    FLAG_Part_2x1(d->P, &PT, &PB, 0, FLAG_BOTTOM);
    FLAG_Part_1x2(d->W, &WL, &WR, 0, FLAG_RIGHT);

    while (FLAG_Obj_min_dim(RTL) > 0) {
        const FLAG_Dim b = FLAG_Block_size(RTL, w->step);

        FLAG_Repart_2x2_to_3x3(RTL, RTR, &R00, &R01, &R02, &R10, &R11, &R12, RBL, RBR, &R20, &R21,
                               &R22, b, b, FLAG_TL);
        FLAG_Repart_2x1_to_3x1(PT, &P0, &P1, PB, &P2, b, FLAG_TOP);
        FLAG_Repart_1x2_to_1x3(WL, WR, &W0, &W1, &W2, b, FLAG_LEFT);

        flag_window_start(w, b + k, k);
        FLAG_Copy(P1, leading(w->P, b, k));
        FLAG_Copy(d->S, FLAG_Obj_view(w->P, b, 0, k, k));
        flag_window_reduce(w, k + b);
        FLAG_Copy(leading(w->P, k, k), d->S);

        const FLAG_Obj T = copy_triangle(d, R11), GB = FLAG_Obj_view(w->G, k, 0, b, b + k);
        flag_submit(d->call, (flag_op){.kind = OP_SIGN_ROWS,
                                       .alpha = flag_value(1.0),
                                       .a = flag_diagonal(flag_resolve(d->call, "A", T)),
                                       .c = flag_resolve(d->call, "G", GB)});
        flag_window_turn(w, FLAG_NO_TRANSPOSE, (flag_rows){T, W1}, (flag_rows){W1, T});
        flag_window_turn(w, FLAG_NO_TRANSPOSE, (flag_rows){R12, W2}, (flag_rows){W2, R12});
        FLAG_Copyr(FLAG_UPPER_TRIANGULAR, T, R11);

        FLAG_Cont_with_3x3_to_2x2(&RTL, &RTR, R00, R01, R02, R10, R11, R12, &RBL, &RBR, R20, R21,
                                  R22, FLAG_BR);
        FLAG_Cont_with_3x1_to_2x1(&PT, P0, P1, &PB, P2, FLAG_BOTTOM);
        FLAG_Cont_with_1x3_to_1x2(&WL, &WR, W0, W1, W2, FLAG_RIGHT);
    }
}

/* W := op(X), or the triangle of its QR if it has more rows than columns. */
static void take_rows(flag_call *call, FLAG_Trans trans, FLAG_Obj X, FLAG_Obj W)
{
    const FLAG_Dim n = FLAG_Obj_length(X), k = FLAG_Obj_width(X);
    if (k <= n) {
        FLAG_Copyt(trans, X, W);
        return;
    }
    FLAG_Obj F = flag_workspace(call, FLAG_Obj_datatype(X), k, n);
    FLAG_Obj t = flag_workspace(call, FLAG_Obj_datatype(X), n, 1);
    if (flag_ok(call)) {
        FLAG_Copyt(trans, X, F);
        FLAG_QR(F, t);
        FLAG_Set(FLAG_ZERO, W);
        FLAG_Copyr(FLAG_UPPER_TRIANGULAR, leading(F, n, n), W);
    }
    flag_workspace_free(&t);
    flag_workspace_free(&F);
}

static void downdate_by(flag_call *call, FLAG_Obj R, FLAG_Trans trans, FLAG_Obj X)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(R), real = flag_type_real(type);
    const FLAG_Dim n = FLAG_Obj_length(R), k = FLAG_Obj_min_dim(X);
    flag_window w = flag_window_open(call, R, k, 0);
    const FLAG_Dim b = flag_min(flag_max(w.step, NORM_BLOCK), n);
    downdate d = {.call = call, .R = R};
    const struct {
        FLAG_Obj *object;
        FLAG_Datatype type;
        FLAG_Dim m, n;
    } parts[] = {{&d.W, type, k, n},     {&d.P, type, n, k},      {&d.Z, type, n, k},
                 {&d.S, type, k, k},     {&d.trial, type, k, k},  {&d.block, type, b, b},
                 {&d.norms, real, n, 3}, {&d.margin, real, 1, 1}, {&d.passed, FLAG_INT, 1, 1}};
    enum { PARTS = sizeof parts / sizeof parts[0] };

    for (int p = 0; p < PARTS; p++)
        *parts[p].object = flag_workspace(call, parts[p].type, parts[p].m, parts[p].n);
    if (flag_ok(call))
        take_rows(call, trans, X, d.W);
    if (flag_ok(call) && is_definite(&d, n)) {
        factor_quietly(&d, d.S);
        sweep(&d, &w);
    } else {
        refuse(&d);
    }
    for (int p = PARTS - 1; p >= 0; p--)
        flag_workspace_free(parts[p].object);
    flag_window_close(&w);
}

FLAG_Error FLAG_Chol_downdate(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj X)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    const FLAG_Obj R = as_upper(&call, uplo, A, X);
    if (flag_ok(&call) && FLAG_Obj_min_dim(X) > 0)
        downdate_by(&call, R, to_rows(uplo), X);
    return flag_scope_close(&scope);
}
