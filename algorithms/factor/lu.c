/* The LU factorizations that users call, and their solves. */
#include "common/choice.h"
#include "common/staged.h"
#include "core/constant.h"
#include "core/operand.h"
#include "ops/leaf.h"
#include "system.h"

static FLAG_Error (*const variants[])(FLAG_Obj A, FLAG_Obj p,
                                      FLAG_Dim nb) = {LU_VARIANTS(VARIANT_FUNCTION, SKIP_VARIANT)};

static flag_loop *const unpivoted[] = {LU_NOPIV_VARIANTS(VARIANT_FUNCTION, SKIP_VARIANT)};

FLAG_Error FLAG_LU_piv(FLAG_Obj A, FLAG_Obj p)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = flag_matrix(&call, "A", A);
    const flag_view rows = flag_pivots_of(&call, p, a);
    if (FLAG_Obj_is_batch(A)) {
        flag_factor_batch(&call, A, (flag_op){.kind = OP_LU, .a = rows, .pivoting = true});
        return flag_scope_close(&scope);
    }
    flag_staged factors = flag_staged_open(&call, A, REGION_ALL);
    flag_staged pivots = flag_staged_open(&call, p, REGION_ALL);
    if (flag_ok(&call)) {
        const flag_chosen chosen = flag_choose(&call, TUNABLE_LU, A);
        variants[chosen.choice.variant](factors.object, pivots.object, chosen.choice.nb);
        flag_choice_end(&call, &chosen);
    }
    flag_staged_close(&call, &factors);
    flag_staged_close(&call, &pivots);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_LU_nopiv(FLAG_Obj A)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    flag_matrix(&call, "A", A);
    if (FLAG_Obj_is_batch(A))
        flag_factor_batch(&call, A, (flag_op){.kind = OP_LU});
    else if (flag_ok(&call))
        flag_run_chosen(&call, TUNABLE_LU_NOPIV, unpivoted, flag_reset_origin(A));
    return flag_scope_close(&scope);
}

static FLAG_Error solve(const char *name, flag_system M, FLAG_Obj B, FLAG_Obj X)
{
    const flag_scope scope = flag_scope_open(name);
    flag_call call = flag_call_begin_batched(name);
    const FLAG_Trans trans = M.trans;
    FLAG_CHECK_CONSTANT(&call, trans, FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE);
    const flag_view a = flag_check_system(&call, M.F, B, X);
    if (M.means == BY_LU)
        flag_pivots_of(&call, M.p, a);
    flag_system_solve_checked(&call, &M, B, X);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_LU_piv_solve(FLAG_Obj A, FLAG_Obj p, FLAG_Obj B, FLAG_Obj X)
{
    const flag_system M = {.means = BY_LU, .trans = FLAG_NO_TRANSPOSE, .F = A, .p = p};
    return solve(__func__, M, B, X);
}

FLAG_Error FLAG_LU_piv_solvet(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj p, FLAG_Obj B, FLAG_Obj X)
{
    const flag_system M = {.means = BY_LU, .trans = trans, .F = A, .p = p};
    return solve(__func__, M, B, X);
}

FLAG_Error FLAG_LU_nopiv_solve(FLAG_Obj A, FLAG_Obj B, FLAG_Obj X)
{
    const flag_system M = {.means = BY_UNPIVOTED_LU, .trans = FLAG_NO_TRANSPOSE, .F = A};
    return solve(__func__, M, B, X);
}
