/* With R^H P = W^H, the downdated factor exists just if an S with S^H S = I - P^H P does. So the
   decision comes before anything is written. */
#include "downdate.h"

#include <math.h>

#include "common/readback.h"
#include "common/slice.h"
#include "core/heap.h"
#include "object/batch.h"
#include "object/workspace.h"
#include "ops/conditional.h"
#include "ops/givens.h"
#include "ops/members.h"
#include "work.h"

/* Rounding errors in I - P^H P are taken to be this many times their first-order estimate. */
static const double SAFETY = 4.0;

typedef struct downdate {
    flag_call *call;
    FLAG_Workspace space;
    FLAG_Obj R, X;     /* X is n x k, with k <= n */
    FLAG_Trans conj;   /* what makes W^H of it */
    FLAG_Obj PS;       /* [P; S] */
    FLAG_Obj P, Z;     /* n x k; Z is inv(R) P */
    FLAG_Obj S, trial; /* k x k */
    FLAG_Obj margin, passed;

    /* For a copy of the members that have failed: which they are, and where */
    flag_sub_batch *failed;
    FLAG_Obj home;
} downdate;

static FLAG_Obj leading(FLAG_Obj A, FLAG_Dim m, FLAG_Dim n)
{
    return FLAG_Obj_view(A, 0, 0, m, n);
}

/* An X with the same X X^H and no more columns than rows: the triangle of its LQ. */
static FLAG_Obj narrowed(downdate *d, FLAG_Obj X)
{
    const FLAG_Dim n = FLAG_Obj_length(X), k = FLAG_Obj_width(X);
    if (k <= n)
        return X;
    const FLAG_Obj F = FLAG_Workspace_like(&d->space, X, k, n);
    const FLAG_Obj t = FLAG_Workspace_like(&d->space, X, n, 1);
    if (!flag_has_workspace(d->call))
        return X;
    FLAG_Copyt(FLAG_TRANSPOSE, X, F);
    FLAG_QR(F, t);
    FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, leading(F, n, n));
    return FLAG_Obj_transposed(leading(F, n, n));
}

static downdate open_downdate(flag_call *call, FLAG_Obj R, FLAG_Trans conj, FLAG_Obj X)
{
    const FLAG_Dim n = FLAG_Obj_length(R), k = FLAG_Obj_min_dim(X);
    downdate d = {call, FLAG_Workspace_begin(), R, .conj = conj};
    const FLAG_Obj room = FLAG_Workspace_like(&d.space, R, n + k, 2 * k);
    d.margin = flag_member_workspace(call, flag_type_real(call->type), 1, 1);
    d.passed = flag_member_workspace(call, FLAG_INT, 1, 1);
    if (flag_has_workspace(call)) {
        FLAG_Part_2x2(room, &d.P, &d.Z, &d.S, &d.trial, n, k, FLAG_TL);
        d.PS = flag_first_columns(room, k);
        d.X = narrowed(&d, X);
    }
    return d;
}

static void close_downdate(downdate *d)
{
    flag_workspace_free(&d->passed);
    flag_workspace_free(&d->margin);
    FLAG_Workspace_end(&d->space);
}

/* ---- Whether a downdate exists ---- */

/* margin := minus how far rounding errors may have moved the eigenvalues of P^H P. Those of the
   solve act like a change of each column of R by epsilon times its norm, and so count with the row
   of Z that the column meets. */
static void estimate_errors(const downdate *d, FLAG_Obj R, FLAG_Obj P)
{
    const double epsilon = flag_epsilon(d->call->type), n = (double)FLAG_Obj_length(R);
    const FLAG_Obj Z = flag_rows_at(d->Z, 0, FLAG_Obj_length(P));

    FLAG_Copy(P, Z);
    FLAG_Trsm(FLAG_LEFT, FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE, R,
              Z);
    flag_submit(d->call, (flag_op){.kind = OP_WEIGH_ROWS,
                                   .alpha = flag_value(SAFETY * epsilon),
                                   .a = flag_resolve(d->call, "A", R),
                                   .c = flag_resolve(d->call, "workspace", Z)});
    FLAG_Norm_frob(Z, d->margin);
    FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_Scalar(sqrt(n) * epsilon), d->margin);
    FLAG_Scal(FLAG_MINUS_ONE, d->margin);
}

/* The upper triangle of S := its Cholesky factor, or something with a bad diagonal. */
static void factor_quietly(const downdate *d, FLAG_Obj S)
{
    const flag_view lower = flag_transposed(flag_resolve(d->call, "S", S));
    flag_submit_step(d->call, (flag_op){.kind = OP_CHOL, .c = lower, .quiet = true});
}

/* Solves for P, and leaves I - P^H P in S, for the leading block of order n. Its verdicts say
   whether that is positive definite beyond doubt. It waits. */
static void judge(const downdate *d, FLAG_Dim n, int32_t *verdicts)
{
    if (!flag_ok(d->call))
        return;
    const FLAG_Obj R = leading(d->R, n, n), P = flag_rows_at(d->P, 0, n);

    FLAG_Copyt(d->conj, flag_rows_at(d->X, 0, n), P);
    FLAG_Trsm(FLAG_LEFT, FLAG_UPPER_TRIANGULAR, FLAG_CONJ_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE, R,
              P);
    FLAG_Gemm(FLAG_CONJ_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, P, P, FLAG_ZERO, d->S);
    FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_ONE, d->S);

    estimate_errors(d, R, P);
    FLAG_Copy(d->S, d->trial);
    FLAG_Shift_diag(FLAG_NO_CONJUGATE, d->margin, d->trial);
    if (FLAG_Obj_length(d->trial) > 1)
        factor_quietly(d, d->trial);
    flag_submit_guard(d->call, OP_DIAGONAL_IN_RANGE, FLT_MIN, flag_resolve(d->call, "S", d->trial),
                      d->passed);
    flag_get_labels(d->call, d->passed, verdicts);
}

/* The same for a leading block of another order in each member. Those of a batch are padded to one
   order, with the identity in R and zeros in X. */
static void judge_blocks(const downdate *d, const int32_t *orders, int32_t *verdicts)
{
    if (d->failed == NULL) {
        judge(d, *orders, verdicts);
        return;
    }
    downdate padded = *d;
    padded.X = d->Z;
    flag_put_labels(d->call, orders, d->passed);
    flag_gather_into(d->failed, d->home, d->R);
    FLAG_Copy(d->X, padded.X);
    flag_pad(d->call, d->passed, 1.0, FLAG_Obj_transposed(d->R));
    flag_pad(d->call, d->passed, 0.0, padded.X);
    judge(&padded, FLAG_Obj_length(d->R), verdicts);
}

/* For members that have failed: the order of the first leading block that does, by bisection. The
   result goes to flag_heap_release. */
static int32_t *find_faults(const downdate *d)
{
    const FLAG_Dim count = FLAG_Obj_member_count(d->R), n = FLAG_Obj_length(d->R);
    int32_t *bad = flag_host_array(d->call, 4 * count, sizeof *bad);
    if (bad == NULL)
        return NULL;
    int32_t *good = bad + count, *middle = good + count, *verdicts = middle + count;
    for (FLAG_Dim k = 0; k < count; k++)
        bad[k] = (int32_t)n;
    for (FLAG_Dim gap = n; gap > 1 && flag_ok(d->call); gap -= gap / 2) {
        for (FLAG_Dim k = 0; k < count; k++)
            middle[k] = bad[k] - (bad[k] - good[k]) / 2;
        judge_blocks(d, middle, verdicts);
        for (FLAG_Dim k = 0; k < count; k++)
            *(verdicts[k] && middle[k] < bad[k] ? &good[k] : &bad[k]) = middle[k];
    }
    return bad;
}

/* ---- The downdate itself ---- */

/* LINPACK's chdd: the rotations that fold P into S take [R; 0] to the new factor above W. */
static void downdate_by_givens(downdate *d, FLAG_Obj W)
{
    const FLAG_Dim n = FLAG_Obj_length(d->R), k = FLAG_Obj_length(d->S);
    const FLAG_Obj G = FLAG_Workspace_like(&d->space, d->R, n, 2 * k);
    if (!flag_has_workspace(d->call))
        return;
    flag_givens_columns(d->call, d->PS, G);
    FLAG_Set(FLAG_ZERO, W);
    flag_givens_apply(d->call, GIVENS_UPWARD | GIVENS_TRIANGLE, G, d->R, W);
    FLAG_Normalize_signs(d->R, flag_column_of(d->Z, 0));
}

static void downdate_by_blocks(downdate *d, FLAG_Obj W)
{
    const FLAG_Rotation_work work =
        flag_rotations_for(d->call, &d->space, d->R, FLAG_Obj_length(d->S), 0);
    const FLAG_Dim b = flag_min(work.nb, FLAG_Obj_length(d->R));
    const FLAG_Obj T = FLAG_Workspace_like(&d->space, d->R, b, b);
    if (!flag_has_workspace(d->call))
        return;
    FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, d->S);
    FLAG_Chol_downdate_var1(d->R, d->P, d->S, W, T, work);
}

/* After the verdict on the whole of R. */
static void rotate_out(downdate *d)
{
    const FLAG_Dim n = FLAG_Obj_length(d->R), k = FLAG_Obj_length(d->S);
    factor_quietly(d, d->S);
    if (flag_ok(d->call))
        (flag_prefers_givens(d->call, n, k, 0) ? downdate_by_givens
                                               : downdate_by_blocks)(d, FLAG_Obj_transposed(d->Z));
}

/* Fails the members with a verdict of 0, which `refused` holds in their order. */
static void refuse(const downdate *refused, const flag_chunk *c, const int32_t *verdicts,
                   flag_failures *failures)
{
    int32_t *orders = find_faults(refused);
    for (FLAG_Dim k = 0, place = 0; k < c->call.members && flag_ok(refused->call); k++)
        if (!verdicts[k])
            flag_fail_member(failures, c->first + k, FLAG_ERROR_NOT_POSITIVE_DEFINITE,
                             orders[place++]);
    flag_heap_release(orders);
}

/* The members of a batch that fail go along with the others, and then get their factors back. */
static void downdate_chunk(flag_chunk *c, const flag_update *u, flag_failures *failures)
{
    flag_call *call = &c->call;
    const FLAG_Trans conj = u->trans == FLAG_TRANSPOSE ? FLAG_CONJ_NO_TRANSPOSE : FLAG_NO_TRANSPOSE;
    downdate d = open_downdate(call, flag_chunk_of(c, u->R), conj, flag_chunk_of(c, u->X));
    int32_t *verdicts = flag_host_array(call, call->members, sizeof *verdicts);
    judge(&d, FLAG_Obj_length(u->R), verdicts);

    flag_sub_batch bad;
    if (FLAG_Obj_is_batch(d.R) && flag_sub_batch_open(call, verdicts, 0, &bad)) {
        const FLAG_Obj R = flag_gather(&bad, d.R), X = flag_gather(&bad, d.X);
        downdate refused = open_downdate(&bad.call, R, conj, X);
        refused.failed = &bad;
        refused.home = d.R;
        refuse(&refused, c, verdicts, failures);
        flag_gather_into(&bad, d.R, R);
        close_downdate(&refused);
        if (flag_has_workspace(call))
            rotate_out(&d);
        flag_scatter(&bad, R, d.R, REGION_UPPER);
        flag_sub_batch_close(&bad);
    } else if (flag_ok(call) && !*verdicts) {
        refuse(&d, c, verdicts, failures);
    } else {
        rotate_out(&d);
    }
    flag_heap_release(verdicts);
    close_downdate(&d);
}

void flag_downdate(flag_call *call, const flag_update *u)
{
    flag_clear_failures(call, u->R);
    if (FLAG_Obj_min_dim(u->X) == 0)
        return;
    flag_failures failures = {.call = call};
    for (flag_chunk c = flag_first_update_chunk(call, u); flag_has_chunk(&c); flag_next_chunk(&c))
        downdate_chunk(&c, u, &failures);
    flag_report_failures(&failures, u->R, "the downdated matrix is not positive definite");
}
