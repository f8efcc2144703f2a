#include <flag.h>

/* The inverse of a lower triangular L. Invariant: ATL holds inv(LTL),
   and the rest of A is untouched. */
FLAG_Error FLAG_Trinv_unb_var1(FLAG_Obj A)
{
    FLAG_Obj ATL, ATR,    A00,  a01,     A02,
             ABL, ABR,    a10t, alpha11, a12t,
                          A20,  a21,     A22;

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);

    while (FLAG_Obj_max_dim(ABR) > 0) {
        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00,  &a01,     &A02,
                                            &a10t, &alpha11, &a12t,
                               ABL, ABR,    &A20,  &a21,     &A22, 1, 1, FLAG_BR);

        FLAG_Trmv(FLAG_LOWER_TRIANGULAR, FLAG_TRANSPOSE, FLAG_NONUNIT_DIAG, A00, a10t);
        FLAG_Scal(FLAG_MINUS_ONE, a10t);
        FLAG_Inv_scal(alpha11, a10t);
        FLAG_Invert(FLAG_NO_CONJUGATE, alpha11);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00,  a01,     A02,
                                                 a10t, alpha11, a12t,
                                  &ABL, &ABR,    A20,  a21,     A22, FLAG_TL);
    }
    return FLAG_Status();
}
