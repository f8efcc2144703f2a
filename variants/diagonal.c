/* Diagonal blocks and panels, by the context's strategy. */
#include <flag.h>

/* Returns whether the strategy calls for an unblocked variant. */
static bool begin(void)
{
    FLAG_Trace_push(FLAG_RANGE_DIAGONAL);
    return FLAG_Get_strategy() == FLAG_STRATEGY_IMP1;
}

static FLAG_Error end(FLAG_Error error)
{
    FLAG_Trace_pop();
    return error;
}

FLAG_Error FLAG_Chol_unb(FLAG_Obj A)
{
    return FLAG_Chol_unb_var3(A);
}

FLAG_Error FLAG_Chol_diag(FLAG_Obj A)
{
    return end(begin() ? FLAG_Chol_unb(A) : FLAG_Chol_leaf(A));
}

FLAG_Error FLAG_Trinv_diag(FLAG_Obj A)
{
    return end(begin() ? FLAG_Trinv_unb_var3(A) : FLAG_Trinv_leaf(A));
}

FLAG_Error FLAG_Ttmm_diag(FLAG_Obj A)
{
    return end(begin() ? FLAG_Ttmm_unb_var1(A) : FLAG_Ttmm_leaf(A));
}

FLAG_Error FLAG_LU_nopiv_diag(FLAG_Obj A)
{
    return end(begin() ? FLAG_LU_nopiv_unb_var5(A) : FLAG_LU_nopiv_leaf(A));
}

FLAG_Error FLAG_LU_piv_panel(FLAG_Obj A, FLAG_Obj p)
{
    return end(begin() ? FLAG_LU_piv_unb_var5(A, p) : FLAG_LU_piv_leaf(A, p));
}

FLAG_Error FLAG_QR_panel(FLAG_Obj A, FLAG_Obj t)
{
    return end(begin() ? FLAG_QR_unb_var2(A, t) : FLAG_QR_leaf(A, t));
}
