#include <flag.h>

/* Golub and Kahan's reduction to bidiagonal form: a step of QR, and one of LQ on what that leaves.
   Invariant: ATL, ATR and ABL hold their parts of B and of the reflectors, and those have been
   applied to ABR. */
FLAG_Error FLAG_Bidiag_unb_var1(FLAG_Obj A, FLAG_Obj tu, FLAG_Obj tv)
{
    FLAG_Obj ATL, ATR,    A00,  a01,     A02,     tuT,    tu0,      tvT,    tv0,
             ABL, ABR,    a10t, alpha11, a12t,    tuB,    tauu1,    tvB,    tauv1,
                          A20,  a21,     A22,             tu2,              tv2;
    FLAG_Obj aB1, AB2;

    A = FLAG_Matching_bidiag(A, tu, tv);

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);
    FLAG_Part_2x1(tu, &tuT,
                      &tuB, 0, FLAG_TOP);
    FLAG_Part_2x1(tv, &tvT,
                      &tvB, 0, FLAG_TOP);

    while (FLAG_Obj_length(tuB) > 0 && FLAG_Obj_min_dim(ABR) > 0) {
        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00,  &a01,     &A02,
                                            &a10t, &alpha11, &a12t,
                               ABL, ABR,    &A20,  &a21,     &A22, 1, 1, FLAG_BR);
        FLAG_Repart_2x1_to_3x1(tuT,    &tu0,
                                       &tauu1,
                               tuB,    &tu2, 1, FLAG_BOTTOM);
        FLAG_Repart_2x1_to_3x1(tvT,    &tv0,
                                       &tauv1,
                               tvB,    &tv2, 1, FLAG_BOTTOM);

        FLAG_Merge_2x1(alpha11, a21, &aB1);
        FLAG_Merge_2x1(a12t, A22, &AB2);

        FLAG_Househ(aB1, tauu1);
        FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, aB1, tauu1, AB2);

        if (FLAG_Obj_width(a12t) > 0) {
            FLAG_Househ(a12t, tauv1);
            FLAG_Conjugate(tauv1);
            FLAG_LQ_apply_Q(FLAG_RIGHT, FLAG_CONJ_TRANSPOSE, a12t, tauv1, A22);
        } else {
            FLAG_Set(FLAG_ZERO, tauv1);
        }

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00,  a01,     A02,
                                                 a10t, alpha11, a12t,
                                  &ABL, &ABR,    A20,  a21,     A22, FLAG_TL);
        FLAG_Cont_with_3x1_to_2x1(&tuT,    tu0,
                                           tauu1,
                                  &tuB,    tu2, FLAG_TOP);
        FLAG_Cont_with_3x1_to_2x1(&tvT,    tv0,
                                           tauv1,
                                  &tvB,    tv2, FLAG_TOP);
    }
    return FLAG_Status();
}
