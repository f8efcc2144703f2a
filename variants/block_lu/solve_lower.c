#include <flag.h>

/* The half of a solve with P A = L U that takes P and L. */
FLAG_Error FLAG_LU_solve_lower(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj p, FLAG_Obj W)
{
    const bool transposes = trans == FLAG_TRANSPOSE || trans == FLAG_CONJ_TRANSPOSE;

    if (!transposes)
        FLAG_Apply_pivots(FLAG_LEFT, trans, p, W);
    FLAG_Trsm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, trans, FLAG_UNIT_DIAG, FLAG_ONE, A, W);
    if (transposes)
        FLAG_Apply_pivots(FLAG_LEFT, trans, p, W);
    return FLAG_Status();
}
