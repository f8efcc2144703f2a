#include <flag.h>

/* Crout's LU. Invariant: ATL, ATR and ABL hold their parts of L and U,
   and ABR is untouched. */
FLAG_Error FLAG_LU_nopiv_unb_var4(FLAG_Obj A)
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

        FLAG_Dots(FLAG_MINUS_ONE, a10t, a01, FLAG_ONE, alpha11);
        FLAG_Gemv(FLAG_TRANSPOSE, FLAG_MINUS_ONE, A02, a10t, FLAG_ONE, a12t);
        FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A20, a01, FLAG_ONE, a21);
        FLAG_Divide_by_pivot(alpha11, a21);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00,  a01,     A02,
                                                 a10t, alpha11, a12t,
                                  &ABL, &ABR,    A20,  a21,     A22, FLAG_TL);
    }
    return FLAG_Status();
}
