/* Least squares for a batch. All members are solved as if they had full rank, together with a bound
   that proves it. Those that it leaves in doubt go to FLAG_Lstsq. */
#include <math.h>

#include "common/columns.h"
#include "common/readback.h"
#include "common/slice.h"
#include "core/element.h"
#include "core/heap.h"
#include "core/operand.h"
#include "least_norm.h"
#include "lstsq.h"
#include "object/batch.h"
#include "object/workspace.h"
#include "qr/rank.h"
#include "schedule/hazard.h"
#include "schedule/submit.h"

/* The rows of the real column that is read back for each member. */
enum { GROWTH, SIZE_OF_X, NORMS_OF_B };

typedef struct problem {
    flag_call *call;
    FLAG_Obj A, B, X;
    const FLAG_Obj *residuals;
    double tolerance;
} problem;

static FLAG_Obj workspace(const problem *s, FLAG_Dim m, FLAG_Dim n)
{
    return flag_member_workspace(s->call, s->call->type, m, n);
}

static double doubt(const problem *s)
{
    return 2.0 * s->tolerance + flag_noise(s->call->type, FLAG_Obj_max_dim(s->A));
}

/* growth := |D inv(R)| in the Frobenius norm, where D holds the norms of the columns of R. That is
   at least the reciprocal of the least singular value of R inv(D). A shift of D makes it large if a
   column is close to underflow. Zeros R below its diagonal. */
static void bound_inverse(const problem *s, FLAG_Obj R, FLAG_Obj growth)
{
    flag_call *call = s->call;
    FLAG_Obj D = workspace(s, FLAG_Obj_length(R), FLAG_Obj_width(R));
    FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, R);
    FLAG_Set(FLAG_ZERO, D);
    flag_submit(call, (flag_op){.kind = OP_COLUMN_NORMS,
                                .a = flag_resolve(call, "R", R),
                                .c = flag_real_parts(flag_diagonal(flag_resolve(call, "D", D)))});
    FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_Scalar(flag_least_safe_norm(call->type) / doubt(s)), D);
    FLAG_Trsm(FLAG_RIGHT, FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE, R,
              D);
    FLAG_Norm_frob(D, growth);
    flag_workspace_free(&D);
}

/* F holds each member, or its transpose if that is the tall one. */
static void solve_together(const problem *s, FLAG_Obj figures)
{
    const FLAG_Dim m = FLAG_Obj_length(s->A), k = FLAG_Obj_min_dim(s->A);
    FLAG_Obj F = workspace(s, FLAG_Obj_max_dim(s->A), k), t = workspace(s, k, 1);
    FLAG_Obj C = workspace(s, m, FLAG_Obj_width(s->B));
    if (flag_ok(s->call)) {
        const FLAG_Obj R = FLAG_Obj_view(F, 0, 0, k, k), FT = FLAG_Obj_transposed(F);
        FLAG_Copy(s->B, C);
        if (FLAG_Obj_width(C) > 0)
            flag_column_norms(s->call, C, flag_rows_at(figures, NORMS_OF_B, FLAG_Obj_width(C)));
        if (k == FLAG_Obj_width(s->A)) {
            FLAG_Copy(s->A, F);
            FLAG_QR(F, t);
            FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, F, t, C);
            FLAG_Copy(FLAG_Obj_view(C, 0, 0, k, FLAG_Obj_width(C)), s->X);
            FLAG_Trsm(FLAG_LEFT, FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG,
                      FLAG_ONE, R, s->X);
        } else {
            FLAG_Copy(s->A, FT);
            FLAG_LQ(FT, t);
            flag_solve_by_lq(FT, t, s->B, s->X);
        }
        bound_inverse(s, R, flag_rows_at(figures, GROWTH, 1));
        FLAG_Norm_frob(s->X, flag_rows_at(figures, SIZE_OF_X, 1));
    }
    flag_workspace_free(&C);
    flag_workspace_free(&t);
    flag_workspace_free(&F);
}

static bool is_sure(const problem *s, flag_view figures)
{
    for (FLAG_Dim i = NORMS_OF_B; i < figures.m; i++)
        if (!flag_is_safe_norm(figures.type, creal(flag_load(figures, i, 0))))
            return false;
    return creal(flag_load(figures, GROWTH, 0)) * doubt(s) < 1.0 &&
           isfinite(creal(flag_load(figures, SIZE_OF_X, 0)));
}

/* Gives the rank. Only a failure that is not the member's own fails the call. */
static FLAG_Dim solve_alone(const problem *s, FLAG_Dim k)
{
    const FLAG_Obj B = FLAG_Obj_is_batch(s->B) ? FLAG_Obj_member(s->B, k) : s->B;
    const FLAG_Obj X = FLAG_Obj_member(s->X, k);
    const FLAG_Obj norms =
        s->residuals != NULL ? FLAG_Obj_member(*s->residuals, k) : (FLAG_Obj){{0}};
    const bool is_first_error = FLAG_Status() == FLAG_SUCCESS;
    FLAG_Dim rank = 0;
    const FLAG_Error error = FLAG_Lstsq(FLAG_Obj_member(s->A, k), B, X, s->tolerance, &rank,
                                        s->residuals != NULL ? &norms : NULL);
    if (error != FLAG_SUCCESS && is_first_error)
        flag_blame_member((int32_t)k + 1);
    if (error == FLAG_ERROR_ARGUMENT || error == FLAG_ERROR_SINGULAR) {
        FLAG_Set(FLAG_Scalar(NAN), X);
        if (s->residuals != NULL)
            FLAG_Set(FLAG_Scalar(NAN), norms);
        flag_set_failure(s->call, s->A, k, error);
    } else {
        s->call->error = error;
    }
    return rank;
}

static void solve(const problem *s, FLAG_Dim *ranks)
{
    flag_call *call = s->call;
    FLAG_Obj figures = flag_member_workspace(call, flag_type_real(call->type),
                                             NORMS_OF_B + FLAG_Obj_width(s->B), 1);
    if (flag_ok(call))
        solve_together(s, figures);
    if (s->residuals != NULL && flag_ok(call))
        flag_measure_residuals(call, s->A, s->B, s->X, *s->residuals);
    const flag_view all = flag_read_back(call, flag_resolve(call, "workspace", figures));
    for (FLAG_Dim k = 0; k < all.count && flag_ok(call); k++) {
        const FLAG_Dim rank =
            is_sure(s, flag_member(all, k)) ? FLAG_Obj_min_dim(s->A) : solve_alone(s, k);
        if (ranks != NULL)
            ranks[k] = rank;
    }
    flag_heap_release(all.data);
    flag_workspace_free(&figures);
}

FLAG_Error FLAG_Batch_lstsq(FLAG_Obj A, FLAG_Obj B, FLAG_Obj X, double tolerance, FLAG_Dim *ranks,
                            const FLAG_Obj *residuals)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = flag_check_least_squares(&call, A, B, X);
    if (!flag_is_batch(a))
        flag_call_fail(&call, FLAG_ERROR_OBJECT, "A is not a batch; see FLAG_Lstsq");
    const flag_view b = flag_resolve(&call, "B", B);
    flag_check_apart(&call, "X", flag_resolve(&call, "X", X), "B", b);
    if (residuals != NULL)
        flag_check_residuals(&call, *residuals, A, B, X);
    const problem s = {&call, A, B, X, residuals, flag_tolerance(&call, tolerance, a)};

    flag_clear_failures(&call, A);
    if (flag_ok(&call))
        solve(&s, ranks);
    return flag_scope_close(&scope);
}
