/* The members of a batch are solved as if they had full rank, together with a bound that proves
   it. */
#include <math.h>

#include "common/slice.h"
#include "core/operand.h"
#include "demands.h"
#include "least_norm.h"
#include "object/batch.h"
#include "ops/leaf.h"
#include "qr/tolerance.h"
#include "schedule/fused.h"
#include "schedule/submit.h"

static double doubt(const flag_fits *s)
{
    return 2.0 * s->tolerance + flag_noise(s->call->type, FLAG_Obj_max_dim(s->A));
}

/* growth := |D inv(R)| in the Frobenius norm, where D holds the norms of the columns of R. That is
   at least the reciprocal of the least singular value of R inv(D). Zeros R below its diagonal. */
static void prove_rank(const flag_fits *s, FLAG_Obj R, FLAG_Obj growth)
{
    flag_call *call = s->call;
    FLAG_Obj D = matrices(s, FLAG_Obj_length(R), FLAG_Obj_width(R));
    FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, R);
    FLAG_Set(FLAG_ZERO, D);
    flag_submit(call, (flag_op){.kind = OP_COLUMN_NORMS,
                                .a = flag_resolve(call, "R", R),
                                .c = flag_real_parts(flag_diagonal(flag_resolve(call, "D", D)))});
    flag_demand(s, flag_safe_norms(s), FLAG_Obj_diagonal(D, 0), IN_DOUBT);
    FLAG_Trsm(FLAG_RIGHT, FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE, R,
              D);
    FLAG_Norm_frob(D, growth);
    flag_demand(s, at_most(1.0 / doubt(s)), growth, IN_DOUBT);
    flag_workspace_free(&D);
}

static void solve_by_qr(const flag_fits *s, FLAG_Obj F, FLAG_Obj t, FLAG_Obj C, FLAG_Obj growth)
{
    const FLAG_Dim n = FLAG_Obj_width(F);
    const FLAG_Obj R = flag_rows_at(F, 0, n);
    FLAG_Copy(s->A, F);
    FLAG_QR(F, t);
    FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, F, t, C);
    FLAG_Copy(flag_rows_at(C, 0, n), s->X);
    FLAG_Trsm(FLAG_LEFT, FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE, R,
              s->X);
    prove_rank(s, R, growth);
}

/* On scaled rows. If the scales of the columns make L ill conditioned, it loses digits that
   pivoting keeps. */
static void solve_by_lq(const flag_fits *s, FLAG_Obj F, FLAG_Obj t, FLAG_Obj C, FLAG_Obj growth)
{
    const FLAG_Dim m = FLAG_Obj_width(F);
    const FLAG_Obj W = FLAG_Obj_transposed(F);
    FLAG_Obj by_scales = real_columns(s, 1);
    FLAG_Copy(s->A, W);
    flag_demand_safe_columns(s, F, IN_DOUBT);
    flag_normalize_rows(s, W, C);
    FLAG_Set(FLAG_ONE, by_scales);
    flag_clear_if_alike(s, W, by_scales);
    FLAG_LQ(W, t);
    flag_solve_by_lq(W, t, C, s->X);
    prove_rank(s, flag_rows_at(F, 0, m), growth);
    FLAG_Scal(growth, by_scales);
    flag_demand(s, at_most(FLAG_ALIKE + sqrt((double)m)), by_scales, IN_DOUBT);
    flag_demand_fit_by_columns(s, IN_DOUBT);
    flag_workspace_free(&by_scales);
}

static void assume_full_rank(const flag_fits *s)
{
    FLAG_Set(FLAG_Scalar((double)FLAG_Obj_min_dim(s->A)), s->outcome);
}

/* F holds each member, or its transpose if that is the tall one. */
void flag_fit_full_rank(const flag_fits *s)
{
    const FLAG_Dim k = FLAG_Obj_min_dim(s->A);
    FLAG_Obj F = matrices(s, FLAG_Obj_max_dim(s->A), k), t = matrices(s, k, 1);
    FLAG_Obj C = copies(s, s->B), growth = real_columns(s, 1);
    if (flag_ok(s->call)) {
        assume_full_rank(s);
        flag_demand_safe_columns(s, C, IN_DOUBT);
        (k == FLAG_Obj_width(s->A) ? solve_by_qr : solve_by_lq)(s, F, t, C, growth);
        flag_demand(s, FLAG_FINITE_SIZES, s->X, IN_DOUBT);
    }
    flag_workspace_free(&growth);
    flag_workspace_free(&C);
    flag_workspace_free(&t);
    flag_workspace_free(&F);
}

bool flag_fits_in_one_step(const flag_fits *s, FLAG_Obj keeper)
{
    const flag_factored_op op = {.factors = NO_FACTORS,
                                 .a = flag_resolve(s->call, "A", s->A),
                                 .b = flag_resolve(s->call, "B", s->B),
                                 .c = flag_resolve(s->call, "X", s->X),
                                 .failures = flag_failures_of(keeper),
                                 .growth = 1.0 / doubt(s)};
    const bool is_taken = op.a.m >= op.a.n && flag_submit_factored(s->call, &op);
    if (is_taken)
        flag_expect_failure(s->call);
    return is_taken;
}

void flag_judge_fits(const flag_fits *s)
{
    assume_full_rank(s);
    flag_demand(s, FLAG_FINITE_SIZES, s->X, IN_DOUBT);
}
