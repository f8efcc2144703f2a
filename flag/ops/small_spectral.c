#include "small_spectral.h"

#include "core/operand.h"
#include "leaf.h"
#include "object/batch.h"
#include "schedule/submit.h"
#include "spectral.h"

static flag_view if_wanted(flag_call *call, const char *name, const FLAG_Obj *X)
{
    return X != NULL ? flag_resolve(call, name, *X) : (flag_view){0};
}

static bool submit_if_fused(flag_call *call, flag_op op, FLAG_Obj A, FLAG_Obj values)
{
    const flag_view c = flag_resolve(call, "the values", values);
    op.c = c.n == 1 ? c : flag_transposed(c);
    if (!flag_ok(call) || flag_is_empty(op.alpha.stored) || !flag_fuses_spectral(call, &op))
        return false;
    op.failures = flag_failures_of(A);
    op.restarts = true;
    flag_submit(call, op);
    flag_expect_failure(call);
    return true;
}

bool flag_hevd_if_fused(flag_call *call, FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj l, const FLAG_Obj *Z)
{
    flag_op op = {.kind = OP_HEVD, .a = if_wanted(call, "Z", Z)};
    op.alpha.stored =
        flag_op_of(uplo == FLAG_LOWER_TRIANGULAR ? FLAG_NO_TRANSPOSE : FLAG_CONJ_TRANSPOSE,
                   flag_resolve(call, "A", A));
    return submit_if_fused(call, op, A, l);
}

bool flag_svd_if_fused(flag_call *call, FLAG_Obj A, FLAG_Obj s, const FLAG_Obj *U,
                       const FLAG_Obj *V)
{
    const flag_view a = flag_resolve(call, "A", A);
    const flag_view u = if_wanted(call, "U", U), v = if_wanted(call, "V", V);
    const bool is_wide = a.m < a.n;
    flag_op op = {.kind = OP_SVD, .a = is_wide ? v : u, .b = is_wide ? u : v};
    op.alpha.stored = flag_op_of(is_wide ? FLAG_CONJ_TRANSPOSE : FLAG_NO_TRANSPOSE, a);
    return submit_if_fused(call, op, A, s);
}
