/* The QR and LQ factorizations that users call. */
#include "common/choice.h"
#include "common/staged.h"
#include "ops/leaf.h"
#include "tall.h"

void flag_qr_by(flag_call *call, flag_choice choice, FLAG_Obj A, FLAG_Obj t)
{
    static FLAG_Error (*const variants[])(FLAG_Obj A, FLAG_Obj t, FLAG_Dim nb) = {
        ALL_QR_VARIANTS(VARIANT_FUNCTION, SKIP_VARIANT)};
    if (choice.variant == VARIANT_qr_cholqr)
        flag_cholqr(call, A, t);
    else
        variants[choice.variant](A, t, choice.nb);
}

static FLAG_Error factor(const char *name, flag_tunable operation, bool by_rows, FLAG_Obj A,
                         FLAG_Obj t)
{
    const flag_scope scope = flag_scope_open(name);
    flag_call call = flag_call_begin_batched(name);
    const flag_view a = flag_matrix(&call, "A", A);
    const flag_op leaf = {.kind = OP_QR, .a = flag_taus(&call, t, a)};
    flag_check_members(&call, leaf.a);
    flag_check_members(&call, a);
    flag_staged factors = flag_staged_open(&call, A, REGION_ALL);
    flag_staged taus = flag_staged_open(&call, t, REGION_ALL);
    if (flag_ok(&call)) {
        const FLAG_Obj F = by_rows ? FLAG_Obj_transposed(factors.object) : factors.object;
        if (FLAG_Obj_is_batch(A)) {
            flag_factor_batch(&call, F, leaf);
        } else {
            const flag_chosen chosen =
                flag_choose(&call, operation, operation == TUNABLE_QR ? F : A);
            flag_qr_by(&call, chosen.choice, F, taus.object);
            flag_choice_end(&call, &chosen);
        }
        if (by_rows)
            FLAG_Conjugate(taus.object);
    }
    flag_staged_close(&call, &factors);
    flag_staged_close(&call, &taus);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_QR(FLAG_Obj A, FLAG_Obj t)
{
    return factor(__func__, TUNABLE_QR, false, A, t);
}

FLAG_Error FLAG_LQ(FLAG_Obj A, FLAG_Obj t)
{
    return factor(__func__, TUNABLE_QR, true, A, t);
}

FLAG_Error flag_lq_for_lstsq(FLAG_Obj A, FLAG_Obj t)
{
    return factor("FLAG_LQ", TUNABLE_LSTSQ, true, A, t);
}
