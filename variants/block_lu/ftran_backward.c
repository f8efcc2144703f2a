#include <flag.h>

/* FTRAN on its way up, where U is that of C:

       ( U0  Y ) ( X1 )   ( W1 )
       (     U ) ( X2 ) = ( W2 ).

   This leaves W2 = X2 and W1 = U0 X1. */
FLAG_Error FLAG_Schur_ftran_backward(FLAG_Obj Y, FLAG_Obj C, FLAG_Obj W1, FLAG_Obj W2)
{
    FLAG_Trsm(FLAG_LEFT, FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG,
              FLAG_ONE, C, W2);
    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, Y, W2, FLAG_ONE, W1);
    return FLAG_Status();
}
