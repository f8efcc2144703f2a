/* The QR and LQ factorizations that users call. */
#include "call.h"

static FLAG_Dim block_size(const FLAG_Context *context, flag_view a)
{
    enum { NARROW = 128, WIDE = 512, LEAST_ORDER_FOR_WIDE = 12288, FOR_THE_CPU = 64 };
    if (context->strategy != FLAG_STRATEGY_DEVICE || context->device.number == DEVICE_HOST)
        return FOR_THE_CPU;
    return flag_min(a.m, a.n) < LEAST_ORDER_FOR_WIDE ? NARROW : WIDE;
}

static FLAG_Error factor(const char *name, bool by_rows, FLAG_Obj A, FLAG_Obj t)
{
    const flag_scope scope = flag_scope_open(name);
    flag_call call = flag_call_begin(name);
    const flag_view a = flag_matrix(&call, "A", A);
    flag_taus(&call, t, a);
    if (flag_ok(&call)) {
        FLAG_QR_blk_var2(by_rows ? FLAG_Obj_transposed(A) : A, t, block_size(call.context, a));
        if (by_rows)
            FLAG_Conjugate(t);
    }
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
