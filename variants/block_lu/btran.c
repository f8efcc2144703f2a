#include <flag.h>

/* BTRAN between its solves with U0^T and with L0^T:

       ( U0^T    ) ( L0^T  -Z   ) ( P0 X1 )   ( A1 )
       ( Y^T   I ) (       C^T  ) (  X2   ) = ( A2 ).

   From W1 = inv(U0^T) A1 and W2 = A2, this leaves W2 = X2 and W1 = L0^T P0 X1. */
FLAG_Error FLAG_Schur_btran(FLAG_Obj Y, FLAG_Obj Z, FLAG_Obj C, FLAG_Obj p,
                            FLAG_Obj W1, FLAG_Obj W2)
{
    FLAG_Gemm(FLAG_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, Y, W1, FLAG_ONE, W2);
    FLAG_Trsm(FLAG_LEFT, FLAG_UPPER_TRIANGULAR, FLAG_TRANSPOSE, FLAG_NONUNIT_DIAG,
              FLAG_ONE, C, W2);
    FLAG_LU_solve_lower(FLAG_TRANSPOSE, C, p, W2);
    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, Z, W2, FLAG_ONE, W1);
    return FLAG_Status();
}
