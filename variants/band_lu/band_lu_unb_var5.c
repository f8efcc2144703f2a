#include <flag.h>

/* Right-looking LU of a band, with partial pivoting. Invariant: ATL, ATR and ABL hold their
   parts of L and U, and ABR holds the Schur complement. A step reaches the window W alone. */
FLAG_Error FLAG_Band_LU_unb_var5(FLAG_Obj A, FLAG_Obj p)
{
    FLAG_Obj ATL, ATR,    A00,  a01,     A02,     pT,    p0,
             ABL, ABR,    a10t, alpha11, a12t,    pB,    pi1,
                          A20,  a21,     A22,            p2;
    FLAG_Obj W, rest,     omega11, w12t,    wB1,
                          w21,     W22;
    const FLAG_Dim kl = FLAG_Obj_lower_width(A), ku = FLAG_Obj_upper_width(A);

    A = FLAG_Matching_pivots(A, p);

    FLAG_Band_clear_beyond(FLAG_UPPER_TRIANGULAR, A);

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);
    FLAG_Part_2x1(p, &pT,
                     &pB, 0, FLAG_TOP);

    while (FLAG_Obj_min_dim(ABR) > 0) {
        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00,  &a01,     &A02,
                                            &a10t, &alpha11, &a12t,
                               ABL, ABR,    &A20,  &a21,     &A22, 1, 1, FLAG_BR);
        FLAG_Repart_2x1_to_3x1(pT,    &p0,
                                      &pi1,
                               pB,    &p2, 1, FLAG_BOTTOM);

        FLAG_Part_2x2(ABR, &W,    &rest,
                           &rest, &rest, 1 + kl, 1 + kl + ku, FLAG_TL);
        FLAG_Part_2x2(W, &omega11, &w12t,
                         &w21,     &W22, 1, 1, FLAG_TL);
        FLAG_Merge_2x1(omega11, w21, &wB1);

        FLAG_Amax(wB1, pi1);
        FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, pi1, W);
        FLAG_Divide_by_pivot(omega11, w21);
        FLAG_Ger(FLAG_MINUS_ONE, w21, w12t, W22);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00,  a01,     A02,
                                                 a10t, alpha11, a12t,
                                  &ABL, &ABR,    A20,  a21,     A22, FLAG_TL);
        FLAG_Cont_with_3x1_to_2x1(&pT,    p0,
                                          pi1,
                                  &pB,    p2, FLAG_TOP);
    }
    return FLAG_Status();
}
