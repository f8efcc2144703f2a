#include <flag.h>

/* FTRAN on its way down. With W1 = inv(L0) P0 A, the last block row of

       ( L0      ) ( W1 )   ( P0 A )
       ( Z^T  -C ) ( X2 ) = (  0   )

   says C X2 = Z^T W1. This goes as far as the L of C, and leaves W2 = U X2. */
FLAG_Error FLAG_Schur_ftran_forward(FLAG_Obj Z, FLAG_Obj C, FLAG_Obj p, FLAG_Obj W1, FLAG_Obj W2)
{
    FLAG_Gemm(FLAG_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, Z, W1, FLAG_ZERO, W2);
    return FLAG_LU_solve_lower(FLAG_NO_TRANSPOSE, C, p, W2);
}
