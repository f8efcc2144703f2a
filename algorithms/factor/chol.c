/* The Cholesky factorization that users call, and its solve. */
#include "common/choice.h"
#include "common/staged.h"
#include "common/triangle.h"
#include "core/constant.h"
#include "core/operand.h"
#include "ops/leaf.h"
#include "system.h"

static flag_loop *const variants[] = {CHOL_VARIANTS(VARIANT_FUNCTION, SKIP_VARIANT)};

/* Without an entry of the tuning table, a left-looking loop hides behind the transfers. */
static bool factor_beside_transfers(flag_call *call, FLAG_Obj L)
{
    flag_chosen tuned;
    if (!flag_choose_loop(call, TUNABLE_CHOL, L, &tuned))
        return flag_staged_overlap(call, L, FLAG_Chol_blk_var2, 0);
    const bool is_done =
        flag_staged_overlap(call, L, variants[tuned.choice.variant], tuned.choice.nb);
    flag_choice_end(call, &tuned);
    return is_done;
}

FLAG_Error FLAG_Chol(FLAG_Uplo uplo, FLAG_Obj A)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const FLAG_Obj L = as_lower(&call, uplo, A);
    if (FLAG_Obj_is_batch(A)) {
        flag_factor_batch(&call, L, (flag_op){.kind = OP_CHOL});
        return flag_scope_close(&scope);
    }
    if (factor_beside_transfers(&call, L))
        return flag_scope_close(&scope);
    flag_staged l = flag_staged_open(&call, L, REGION_LOWER);
    if (flag_ok(&call))
        flag_run_chosen(&call, TUNABLE_CHOL, variants, l.object);
    flag_staged_close(&call, &l);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Chol_solve(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    flag_triangle(&call, uplo);
    flag_check_system(&call, A, B, X);
    flag_system_solve_checked(&call, &(flag_system){.means = BY_CHOL, .uplo = uplo, .F = A}, B, X);
    return flag_scope_close(&scope);
}
