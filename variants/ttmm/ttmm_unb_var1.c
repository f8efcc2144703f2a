#include <flag.h>

/* The lower triangle of L^H L. Invariant: ATL holds LTL^H LTL,
   and the rest of A is untouched. */
FLAG_Error FLAG_Ttmm_unb_var1(FLAG_Obj A)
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

        FLAG_Herc(FLAG_LOWER_TRIANGULAR, FLAG_CONJUGATE, FLAG_ONE, a10t, A00);
        FLAG_Scalc(FLAG_CONJUGATE, alpha11, a10t);
        FLAG_Absolute_square(alpha11);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00,  a01,     A02,
                                                 a10t, alpha11, a12t,
                                  &ABL, &ABR,    A20,  a21,     A22, FLAG_TL);
    }
    return FLAG_Status();
}
