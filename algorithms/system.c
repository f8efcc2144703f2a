#include "system.h"

FLAG_Error flag_system_solve(const flag_system *M, bool adjoint, FLAG_Obj B, FLAG_Obj X)
{
    const FLAG_Trans trans = adjoint ? flag_adjoint_of(M->trans) : M->trans;
    switch (M->means) {
    case BY_CHOL:
        return FLAG_Chol_solve(M->uplo, M->F, B, X);
    case BY_LU:
        return FLAG_LU_piv_solvet(trans, M->F, M->p, B, X);
    case BY_BAND_CHOL:
        return FLAG_Band_Chol_solve(M->uplo, M->F, B, X);
    case BY_BAND_LU:
        return FLAG_Band_LU_solve(trans, M->F, M->p, B, X);
    default:
        return FLAG_Band_solve(trans, M->A, B, X);
    }
}

FLAG_Error flag_system_subtract(const flag_system *M, FLAG_Obj X, FLAG_Obj R)
{
    switch (M->means) {
    case BY_CHOL:
        return FLAG_Hemm(FLAG_LEFT, M->uplo, FLAG_MINUS_ONE, M->A, X, FLAG_ONE, R);
    case BY_LU:
        return FLAG_Gemm(M->trans, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, M->A, X, FLAG_ONE, R);
    default:
        return FLAG_Gbmm(M->trans, FLAG_MINUS_ONE, M->A, X, FLAG_ONE, R);
    }
}
