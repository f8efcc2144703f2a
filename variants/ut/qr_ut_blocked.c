#include <flag.h>

/* Right-looking QR by Hermitian reflectors. Invariant: ATL, ATR and ABL hold their
   parts of R and of the reflectors, and those have been applied to ABR. */
FLAG_Error FLAG_QR_UT_blocked(FLAG_Obj A, FLAG_Obj t, FLAG_Dim nb)
{
    FLAG_Obj ATL, ATR,    A00, A01, A02,    tT,    t0,
             ABL, ABR,    A10, A11, A12,    tB,    t1,
                          A20, A21, A22,           t2;
    FLAG_Obj AB1, AB2;

    A = FLAG_Matching_taus(A, t);

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);
    FLAG_Part_2x1(t, &tT,
                     &tB, 0, FLAG_TOP);

    while (FLAG_Obj_min_dim(ABR) > 0) {
        const FLAG_Dim b = FLAG_Block_size(ABR, nb);

        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00, &A01, &A02,
                                            &A10, &A11, &A12,
                               ABL, ABR,    &A20, &A21, &A22, b, b, FLAG_BR);
        FLAG_Repart_2x1_to_3x1(tT,    &t0,
                                      &t1,
                               tB,    &t2, b, FLAG_BOTTOM);

        FLAG_Merge_2x1(A11, A21, &AB1);
        FLAG_Merge_2x1(A12, A22, &AB2);

        FLAG_QR_UT_panel(AB1, t1);
        FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, AB1, t1, AB2);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00, A01, A02,
                                                 A10, A11, A12,
                                  &ABL, &ABR,    A20, A21, A22, FLAG_TL);
        FLAG_Cont_with_3x1_to_2x1(&tT,    t0,
                                          t1,
                                  &tB,    t2, FLAG_TOP);
    }
    return FLAG_Status();
}
