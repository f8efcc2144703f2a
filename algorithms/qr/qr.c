/* The QR and LQ factorizations that users call. */
#include "common/choice.h"
#include "common/staged.h"
#include "core/operand.h"
#include "object/batch.h"
#include "tall.h"

static void factor_by_columns(flag_call *call, FLAG_Obj A, FLAG_Obj t)
{
    static FLAG_Error (*const variants[])(FLAG_Obj A, FLAG_Obj t, FLAG_Dim nb) = {
        ALL_QR_VARIANTS(VARIANT_FUNCTION, SKIP_VARIANT)};
    const flag_chosen chosen = flag_choose(call, FLAG_METHOD_QR, A);
    if (chosen.choice.variant == VARIANT_qr_cholqr)
        flag_cholqr(call, A, t);
    else
        variants[chosen.choice.variant](A, t, chosen.choice.nb);
    flag_choice_end(call, &chosen);
}

static FLAG_Error factor(const char *name, bool by_rows, FLAG_Obj A, FLAG_Obj t)
{
    const flag_scope scope = flag_scope_open(name);
    flag_call call = flag_call_begin_batched(name);
    const flag_view a = flag_matrix(&call, "A", A);
    flag_taus(&call, t, a);
    flag_clear_failures(&call, A);
    flag_staged factors = flag_staged_open(&call, A, REGION_ALL);
    flag_staged taus = flag_staged_open(&call, t, REGION_ALL);
    if (flag_ok(&call)) {
        factor_by_columns(&call, by_rows ? FLAG_Obj_transposed(factors.object) : factors.object,
                          taus.object);
        if (by_rows)
            FLAG_Conjugate(taus.object);
    }
    flag_staged_close(&call, &factors);
    flag_staged_close(&call, &taus);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_QR(FLAG_Obj A, FLAG_Obj t)
{
    return factor(__func__, false, A, t);
}

FLAG_Error FLAG_LQ(FLAG_Obj A, FLAG_Obj t)
{
    return factor(__func__, true, A, t);
}
