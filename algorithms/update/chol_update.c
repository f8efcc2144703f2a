/* The update and the downdate of a Cholesky factor. Both see it as an upper triangle R, and X as
   rows W, and give the factor of R^H R + W^H W or of R^H R - W^H W.

   With R^H P = W^H, the downdated factor exists just if an S with S^H S = I - P^H P does. So the
   decision comes before anything is written. */
#include <math.h>

#include "append_rows.h"
#include "common/columns.h"
#include "common/finite.h"
#include "common/readback.h"
#include "common/slice.h"
#include "common/triangle.h"
#include "core/operand.h"
#include "object/workspace.h"
#include "ops/givens.h"
#include "qr/tall.h"
#include "work.h"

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

/* The norms of R's columns are taken in blocks of this many block rotations' order. */
enum { NORM_BLOCK = 8 };

typedef struct downdate {
    flag_call *call;
    FLAG_Obj R;
    FLAG_Obj W;        /* k x n, with k <= n */
    FLAG_Obj PS;       /* [P; S] */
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
    for (FLAG_Dim j = 0; j < n; j += FLAG_Obj_length(d->block)) {
        const FLAG_Dim b = flag_min(FLAG_Obj_length(d->block), n - j);
        if (j > 0)
            measure_columns(d, FLAG_Obj_view(d->R, 0, j, j, b), j, 0);
        const FLAG_Obj T = leading(d->block, b, b);
        FLAG_Set(FLAG_ZERO, T);
        FLAG_Copyr(FLAG_UPPER_TRIANGULAR, FLAG_Obj_view(d->R, j, j, b, b), T);
        measure_columns(d, T, j, 1);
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

/* LINPACK's chdd: the rotations that fold P into S take [R; 0] to the new factor above W. */
static void downdate_by_givens(const downdate *d, FLAG_Workspace *space)
{
    const FLAG_Dim n = FLAG_Obj_length(d->R), k = FLAG_Obj_length(d->S);
    const FLAG_Obj G = FLAG_Workspace_like(space, d->R, n, 2 * k);
    if (!flag_has_workspace(d->call))
        return;
    flag_givens_columns(d->call, d->PS, G);
    FLAG_Set(FLAG_ZERO, d->W);
    flag_givens_apply(d->call, GIVENS_UPWARD | GIVENS_TRIANGLE, G, d->R, d->W);
    FLAG_Normalize_signs(d->R, flag_column_of(d->Z, 0));
}

static void downdate_by_blocks(const downdate *d, FLAG_Workspace *space)
{
    const FLAG_Rotation_work work =
        flag_rotations_for(d->call, space, d->R, FLAG_Obj_length(d->S), 0);
    const FLAG_Dim b = flag_min(work.nb, FLAG_Obj_length(d->R));
    const FLAG_Obj T = FLAG_Workspace_like(space, d->R, b, b);
    if (flag_has_workspace(d->call))
        FLAG_Chol_downdate_var1(d->R, d->P, d->S, d->W, T, work);
}

static void downdate_by(flag_call *call, FLAG_Obj R, FLAG_Trans trans, FLAG_Obj X)
{
    const FLAG_Datatype real = FLAG_Obj_datatype_proj_to_real(R);
    const FLAG_Dim n = FLAG_Obj_length(R), k = FLAG_Obj_min_dim(X);
    FLAG_Workspace space = FLAG_Workspace_begin();
    const FLAG_Dim b = flag_min(NORM_BLOCK * flag_advise(call).update_size, n);
    downdate d = {.call = call, .R = R};
    d.W = FLAG_Workspace_like(&space, R, k, n);
    d.PS = FLAG_Workspace_like(&space, R, n + k, k);
    d.Z = FLAG_Workspace_like(&space, R, n, k);
    d.trial = FLAG_Workspace_like(&space, R, k, k);
    d.block = FLAG_Workspace_like(&space, R, b, b);
    d.norms = FLAG_Workspace_matrix(&space, real, n, 3);
    d.margin = FLAG_Workspace_matrix(&space, real, 1, 1);
    d.passed = FLAG_Workspace_matrix(&space, FLAG_INT, 1, 1);

    if (flag_has_workspace(call)) {
        FLAG_Part_2x1(d.PS, &d.P, &d.S, n, FLAG_TOP);
        take_rows(call, trans, X, d.W);
    }
    if (flag_ok(call) && is_definite(&d, n)) {
        factor_quietly(&d, d.S);
        (flag_prefers_givens(call, n, k, 0) ? downdate_by_givens : downdate_by_blocks)(&d, &space);
    } else {
        refuse(&d);
    }
    FLAG_Workspace_end(&space);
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
