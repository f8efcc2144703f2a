#include <flag.h>

/* Householder QR run backwards. Invariant: ATL, ATR and ABL hold their parts of R and of the
   reflectors of tT, and ABR is the partly reduced matrix that those steps left. The columns beyond
   the reflectors go first, in one product. */
FLAG_Error FLAG_QR_undo_steps(FLAG_Obj A, FLAG_Obj t)
{
    FLAG_Obj ATL, ATR,    A00,  a01,     A02,     tT,    t0,
             ABL, ABR,    a10t, alpha11, a12t,    tB,    tau1,
                          A20,  a21,     A22,            t2;
    FLAG_Obj AL, AR, aB1, AB2;
    const FLAG_Dim k = FLAG_Obj_length(t);

    FLAG_Part_1x2(FLAG_Matching_steps(A, t), &AL, &AR, k, FLAG_LEFT);
    FLAG_QR_apply_Q(FLAG_LEFT, FLAG_NO_TRANSPOSE, AL, t, AR);

    FLAG_Part_2x2(AL, &ATL, &ATR,
                      &ABL, &ABR, k, k, FLAG_TL);
    FLAG_Part_2x1(t, &tT,
                     &tB, k, FLAG_TOP);

    while (FLAG_Obj_length(ATL) > 0) {
        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00,  &a01,     &A02,
                                            &a10t, &alpha11, &a12t,
                               ABL, ABR,    &A20,  &a21,     &A22, 1, 1, FLAG_TL);
        FLAG_Repart_2x1_to_3x1(tT,    &t0,
                                      &tau1,
                               tB,    &t2, 1, FLAG_TOP);

        FLAG_Merge_2x1(alpha11, a21, &aB1);
        FLAG_Merge_2x1(a12t, A22, &AB2);

        FLAG_QR_apply_Q(FLAG_LEFT, FLAG_NO_TRANSPOSE, aB1, tau1, AB2);

        /* aB1 := H [alpha11; 0], which is [alpha11; 0] - tau1 alpha11 [1; a21]. */
        FLAG_Scal(FLAG_MINUS_ONE, tau1);
        FLAG_Scal(alpha11, tau1);
        FLAG_Scal(tau1, a21);
        FLAG_Axpy(FLAG_ONE, tau1, alpha11);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00,  a01,     A02,
                                                 a10t, alpha11, a12t,
                                  &ABL, &ABR,    A20,  a21,     A22, FLAG_BR);
        FLAG_Cont_with_3x1_to_2x1(&tT,    t0,
                                          tau1,
                                  &tB,    t2, FLAG_BOTTOM);
    }
    return FLAG_Status();
}
