#include <flag.h>

/* Right-looking Cholesky of a band. Invariant: ATL and ABL hold their part of L,
   and ABR holds the Schur complement. A step reaches the window W alone. */
FLAG_Error FLAG_Band_Chol_unb_var3(FLAG_Obj A)
{
    FLAG_Obj ATL, ATR,    A00,  a01,     A02,
             ABL, ABR,    a10t, alpha11, a12t,
                          A20,  a21,     A22;
    FLAG_Obj W, rest,     omega11, w12t,
                          w21,     W22;
    const FLAG_Dim kl = FLAG_Obj_lower_width(A);

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);

    while (FLAG_Obj_max_dim(ABR) > 0) {
        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00,  &a01,     &A02,
                                            &a10t, &alpha11, &a12t,
                               ABL, ABR,    &A20,  &a21,     &A22, 1, 1, FLAG_BR);

        FLAG_Part_2x2(ABR, &W,    &rest,
                           &rest, &rest, 1 + kl, 1 + kl, FLAG_TL);
        FLAG_Part_2x2(W, &omega11, &w12t,
                         &w21,     &W22, 1, 1, FLAG_TL);

        FLAG_Sqrt(omega11);
        FLAG_Inv_scal(omega11, w21);
        FLAG_Her(FLAG_LOWER_TRIANGULAR, FLAG_MINUS_ONE, w21, W22);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00,  a01,     A02,
                                                 a10t, alpha11, a12t,
                                  &ABL, &ABR,    A20,  a21,     A22, FLAG_TL);
    }
    return FLAG_Status();
}
