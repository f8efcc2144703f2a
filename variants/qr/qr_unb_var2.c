#include <flag.h>

/* Right-looking Householder QR. Invariant: ATL, ATR and ABL hold their parts of R
   and of the reflectors, and those have been applied to ABR. */
FLAG_Error FLAG_QR_unb_var2(FLAG_Obj A, FLAG_Obj t)
{
    FLAG_Obj ATL, ATR,    A00,  a01,     A02,     tT,    t0,
             ABL, ABR,    a10t, alpha11, a12t,    tB,    tau1,
                          A20,  a21,     A22,            t2;
    FLAG_Obj aB1, AB2;

    A = FLAG_Matching_taus(A, t);

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);
    FLAG_Part_2x1(t, &tT,
                     &tB, 0, FLAG_TOP);

    while (FLAG_Obj_min_dim(ABR) > 0) {
        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00,  &a01,     &A02,
                                            &a10t, &alpha11, &a12t,
                               ABL, ABR,    &A20,  &a21,     &A22, 1, 1, FLAG_BR);
        FLAG_Repart_2x1_to_3x1(tT,    &t0,
                                      &tau1,
                               tB,    &t2, 1, FLAG_BOTTOM);

        FLAG_Merge_2x1(alpha11, a21, &aB1);
        FLAG_Merge_2x1(a12t, A22, &AB2);

        FLAG_Househ(aB1, tau1);
        FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, aB1, tau1, AB2);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00,  a01,     A02,
                                                 a10t, alpha11, a12t,
                                  &ABL, &ABR,    A20,  a21,     A22, FLAG_TL);
        FLAG_Cont_with_3x1_to_2x1(&tT,    t0,
                                          tau1,
                                  &tB,    t2, FLAG_TOP);
    }
    return FLAG_Status();
}
