#include <flag.h>

/* Crout's LU with partial pivoting. Invariant: ATL, ATR and ABL hold their parts
   of L and U, and ABR has only had the exchanges of pT. */
FLAG_Error FLAG_LU_piv_unb_var4(FLAG_Obj A, FLAG_Obj p)
{
    FLAG_Obj ATL, ATR,    A00,  a01,     A02,     pT,    p0,
             ABL, ABR,    a10t, alpha11, a12t,    pB,    pi1,
                          A20,  a21,     A22,            p2;
    FLAG_Obj AB0, aB1, AB;

    A = FLAG_Matching_pivots(A, p);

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

        FLAG_Merge_2x1(a10t, A20, &AB0);
        FLAG_Merge_2x1(alpha11, a21, &aB1);
        FLAG_Merge_1x2(ABL, ABR, &AB);

        FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, AB0, a01, FLAG_ONE, aB1);
        FLAG_Amax(aB1, pi1);
        FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, pi1, AB);
        FLAG_Divide_by_pivot(alpha11, a21);
        FLAG_Gemv(FLAG_TRANSPOSE, FLAG_MINUS_ONE, A02, a10t, FLAG_ONE, a12t);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00,  a01,     A02,
                                                 a10t, alpha11, a12t,
                                  &ABL, &ABR,    A20,  a21,     A22, FLAG_TL);
        FLAG_Cont_with_3x1_to_2x1(&pT,    p0,
                                          pi1,
                                  &pB,    p2, FLAG_TOP);
    }
    return FLAG_Status();
}
