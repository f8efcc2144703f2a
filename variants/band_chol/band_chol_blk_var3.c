#include <flag.h>

/* Right-looking Cholesky of a band. Invariant: ATL and ABL hold their part of L,
   and ABR holds the Schur complement. A step reaches the window W alone. */
FLAG_Error FLAG_Band_Chol_blk_var3(FLAG_Obj A, FLAG_Dim nb)
{
    FLAG_Obj ATL, ATR,    A00, A01, A02,
             ABL, ABR,    A10, A11, A12,
                          A20, A21, A22;
    FLAG_Obj W, rest,     W11, W12,
                          W21, W22;
    const FLAG_Dim kl = FLAG_Obj_lower_width(A);

    FLAG_Band_clear_beyond(FLAG_LOWER_TRIANGULAR, A);

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);

    while (FLAG_Obj_max_dim(ABR) > 0) {
        const FLAG_Dim b = FLAG_Block_size(ABR, nb);

        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00, &A01, &A02,
                                            &A10, &A11, &A12,
                               ABL, ABR,    &A20, &A21, &A22, b, b, FLAG_BR);

        FLAG_Part_2x2(ABR, &W,    &rest,
                           &rest, &rest, b + kl, b + kl, FLAG_TL);
        FLAG_Part_2x2(W, &W11, &W12,
                         &W21, &W22, b, b, FLAG_TL);

        FLAG_Chol_diag(W11);
        FLAG_Trsm(FLAG_RIGHT, FLAG_LOWER_TRIANGULAR, FLAG_CONJ_TRANSPOSE, FLAG_NONUNIT_DIAG,
                  FLAG_ONE, W11, W21);
        FLAG_Herk(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, W21, FLAG_ONE, W22);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00, A01, A02,
                                                 A10, A11, A12,
                                  &ABL, &ABR,    A20, A21, A22, FLAG_TL);
    }
    return FLAG_Status();
}
