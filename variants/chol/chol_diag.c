#include <flag.h>

FLAG_Error FLAG_Chol_unb(FLAG_Obj A)
{
    return FLAG_Chol_unb_var3(A);
}

FLAG_Error FLAG_Chol_diag(FLAG_Obj A)
{
    return FLAG_Get_strategy() == FLAG_STRATEGY_IMP1 ? FLAG_Chol_unb(A) : FLAG_Chol_leaf(A);
}
