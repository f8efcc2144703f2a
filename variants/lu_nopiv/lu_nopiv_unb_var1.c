#include <flag.h>

/* Bordered LU. Invariant: ATL holds its parts of L and U,
   and the rest of A is untouched. */
FLAG_Error FLAG_LU_nopiv_unb_var1(FLAG_Obj A)
{
    FLAG_Obj ATL, ATR,    A00,  a01,     A02,
             ABL, ABR,    a10t, alpha11, a12t,
                          A20,  a21,     A22;

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);

    while (FLAG_Obj_min_dim(ABR) > 0) {
        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00,  &a01,     &A02,
                                            &a10t, &alpha11, &a12t,
                               ABL, ABR,    &A20,  &a21,     &A22, 1, 1, FLAG_BR);

        FLAG_Trsv(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_UNIT_DIAG, A00, a01);
        FLAG_Trsv(FLAG_UPPER_TRIANGULAR, FLAG_TRANSPOSE, FLAG_NONUNIT_DIAG, A00, a10t);
        FLAG_Dots(FLAG_MINUS_ONE, a10t, a01, FLAG_ONE, alpha11);
        FLAG_Check_pivots(alpha11);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00,  a01,     A02,
                                                 a10t, alpha11, a12t,
                                  &ABL, &ABR,    A20,  a21,     A22, FLAG_TL);
    }

    /* What is left of a wide or a tall matrix */
    FLAG_Trsm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_UNIT_DIAG,
              FLAG_ONE, ATL, ATR);
    FLAG_Trsm(FLAG_RIGHT, FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG,
              FLAG_ONE, ATL, ABL);
    return FLAG_Status();
}
