#include <flag.h>

/* Right-looking LU of a band, with partial pivoting. Invariant: ATL, ATR and ABL hold their
   parts of L and U, and ABR holds the Schur complement. A step reaches the window W alone. */
FLAG_Error FLAG_Band_LU_blk_var5(FLAG_Obj A, FLAG_Obj p, FLAG_Dim nb)
{
    FLAG_Obj ATL, ATR,    A00, A01, A02,    pT,    p0,
             ABL, ABR,    A10, A11, A12,    pB,    p1,
                          A20, A21, A22,           p2;
    FLAG_Obj W, rest,     W11, W12,    WB1, WB2,
                          W21, W22;
    const FLAG_Dim kl = FLAG_Obj_lower_width(A), ku = FLAG_Obj_upper_width(A);

    A = FLAG_Matching_pivots(A, p);

    FLAG_Band_clear_beyond(FLAG_LOWER_TRIANGULAR, A);
    FLAG_Band_clear_beyond(FLAG_UPPER_TRIANGULAR, A);

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);
    FLAG_Part_2x1(p, &pT,
                     &pB, 0, FLAG_TOP);

    while (FLAG_Obj_min_dim(ABR) > 0) {
        const FLAG_Dim b = FLAG_Block_size(ABR, nb);

        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00, &A01, &A02,
                                            &A10, &A11, &A12,
                               ABL, ABR,    &A20, &A21, &A22, b, b, FLAG_BR);
        FLAG_Repart_2x1_to_3x1(pT,    &p0,
                                      &p1,
                               pB,    &p2, b, FLAG_BOTTOM);

        FLAG_Part_2x2(ABR, &W,    &rest,
                           &rest, &rest, b + kl, b + kl + ku, FLAG_TL);
        FLAG_Part_2x2(W, &W11, &W12,
                         &W21, &W22, b, b, FLAG_TL);
        FLAG_Part_1x2(W, &WB1, &WB2, b, FLAG_LEFT);

        FLAG_LU_piv_panel(WB1, p1);
        FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, p1, WB2);
        FLAG_Trsm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_UNIT_DIAG,
                  FLAG_ONE, W11, W12);
        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, W21, W12, FLAG_ONE, W22);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00, A01, A02,
                                                 A10, A11, A12,
                                  &ABL, &ABR,    A20, A21, A22, FLAG_TL);
        FLAG_Cont_with_3x1_to_2x1(&pT,    p0,
                                          p1,
                                  &pB,    p2, FLAG_TOP);
    }
    FLAG_Band_LU_unswap(A, p, FLAG_Block_size(A, nb));
    return FLAG_Status();
}
