/* Diagonal blocks, by the context's strategy. */
#include <flag.h>

typedef FLAG_Error Method(FLAG_Obj A);

static FLAG_Error by_strategy(Method *unblocked, Method *leaf, FLAG_Obj A)
{
    const bool in_range = FLAG_Trace_push(FLAG_RANGE_DIAGONAL) == FLAG_SUCCESS;
    const FLAG_Error error = FLAG_Get_strategy() == FLAG_STRATEGY_IMP1 ? unblocked(A) : leaf(A);
    if (in_range)
        FLAG_Trace_pop();
    return error;
}

FLAG_Error FLAG_Chol_unb(FLAG_Obj A)
{
    return FLAG_Chol_unb_var3(A);
}

FLAG_Error FLAG_Chol_diag(FLAG_Obj A)
{
    return by_strategy(FLAG_Chol_unb, FLAG_Chol_leaf, A);
}

FLAG_Error FLAG_Trinv_diag(FLAG_Obj A)
{
    return by_strategy(FLAG_Trinv_unb_var3, FLAG_Trinv_leaf, A);
}

FLAG_Error FLAG_Ttmm_diag(FLAG_Obj A)
{
    return by_strategy(FLAG_Ttmm_unb_var1, FLAG_Ttmm_leaf, A);
}
