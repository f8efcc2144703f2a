/* The inverses that users call. */
#include "common/choice.h"
#include "common/chunk.h"
#include "common/finite.h"
#include "common/staged.h"
#include "common/triangle.h"
#include "core/constant.h"
#include "core/operand.h"
#include "fused_solve.h"
#include "object/workspace.h"

static flag_loop *const variants[] = {TRINV_VARIANTS(VARIANT_FUNCTION, SKIP_VARIANT)
                                          TTMM_VARIANTS(VARIANT_FUNCTION, SKIP_VARIANT)};

/* The variants read the diagonal, so ones stand in for it meanwhile. */
static void invert_with_ones(flag_call *call, FLAG_Obj L)
{
    const FLAG_Obj diagonal = FLAG_Obj_diagonal(L, 0);
    FLAG_Obj kept = flag_member_workspace(call, call->type, FLAG_Obj_length(L), 1);
    if (!flag_ok(call))
        return;
    if (FLAG_Copy(diagonal, kept) == FLAG_SUCCESS) {
        if (FLAG_Set(FLAG_ONE, diagonal) == FLAG_SUCCESS)
            flag_run_chosen(call, TUNABLE_TRINV, variants, L);
        FLAG_Copy(kept, diagonal);
    }
    FLAG_Obj_free(&kept);
}

static void invert_unit(flag_call *call, FLAG_Obj L)
{
    for (flag_chunk c = flag_first_chunk(call, L, FLAG_Obj_length(L)); flag_has_chunk(&c);
         flag_next_chunk(&c))
        invert_with_ones(&c.call, flag_chunk_of(&c, L));
    flag_check_elements(call, L, REGION_STRICTLY_LOWER);
}

static void invert(flag_call *call, FLAG_Obj L)
{
    flag_check_factor(call, L);
    if (flag_ok(call))
        flag_run_chosen(call, TUNABLE_TRINV, variants, L);
    flag_check_elements(call, L, REGION_LOWER);
}

FLAG_Error FLAG_Trinv(FLAG_Uplo uplo, FLAG_Diag diag, FLAG_Obj A)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const FLAG_Obj L = as_lower(&call, uplo, A);
    if (FLAG_CHECK_CONSTANT(&call, diag, FLAG_NONUNIT_DIAG, FLAG_UNIT_DIAG) &&
        !flag_inverts_lower_in_one_step(&call, diag == FLAG_UNIT_DIAG ? UNIT_TRIANGLE : TRIANGLE,
                                        L)) {
        if (diag == FLAG_UNIT_DIAG)
            invert_unit(&call, L);
        else
            invert(&call, L);
    }
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Ttmm(FLAG_Uplo uplo, FLAG_Obj A)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const FLAG_Obj L = as_lower(&call, uplo, A);
    if (flag_ok(&call))
        flag_run_chosen(&call, TUNABLE_TTMM, variants, L);
    return flag_scope_close(&scope);
}

/* ---- inv(L L^H) = inv(L)^H inv(L). Each way returns whether to check the result. ---- */

static bool invert_by_calls(flag_call *call, FLAG_Obj L)
{
    if (!flag_goes_on(L, FLAG_Chol(FLAG_LOWER_TRIANGULAR, L)) ||
        flag_inverts_lower_in_one_step(call, CHOLESKY_FACTOR, L) ||
        !flag_goes_on(L, FLAG_Trinv(FLAG_LOWER_TRIANGULAR, FLAG_NONUNIT_DIAG, L)))
        return false;
    FLAG_Ttmm(FLAG_LOWER_TRIANGULAR, L);
    return true;
}

static bool invert_by_loops(flag_call *call, FLAG_Obj L, FLAG_Dim nb)
{
    flag_staged l = flag_staged_open(call, L, REGION_LOWER);
    if (flag_ok(call) && FLAG_Chol_blk_var3(l.object, nb) == FLAG_SUCCESS) {
        flag_check_factor(call, l.object);
        FLAG_Trinv_blk_var3(l.object, nb);
        FLAG_Ttmm_blk_var1(l.object, nb);
    }
    flag_staged_close(call, &l);
    return FLAG_Status() == FLAG_SUCCESS;
}

FLAG_Error FLAG_SPDinv(FLAG_Uplo uplo, FLAG_Obj A)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const FLAG_Obj L = as_lower(&call, uplo, A);
    if (flag_ok(&call) && !flag_inverts_lower_in_one_step(&call, NO_FACTORS, L)) {
        const flag_chosen chosen = flag_choose(&call, TUNABLE_SPDINV, L);
        if (chosen.choice.variant == VARIANT_blocked ? invert_by_loops(&call, L, chosen.choice.nb)
                                                     : invert_by_calls(&call, L))
            flag_check_elements(&call, L, REGION_LOWER);
        flag_choice_end(&call, &chosen);
    }
    return flag_scope_close(&scope);
}
