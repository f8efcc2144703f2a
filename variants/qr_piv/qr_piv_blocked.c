#include <flag.h>

/* QR with column pivoting, blocked as by Quintana-Orti, Sun and Bischof and in LAPACK's geqp3.
   Invariant: the columns are exchanged by pT, ATL, ATR and ABL hold their parts of R and of the
   reflectors, and those have been applied to ABR. */
FLAG_Error FLAG_QR_piv_blocked(FLAG_Obj A, FLAG_Obj t, FLAG_Obj p, FLAG_Dim nb,
                               FLAG_QR_watcher *watcher, void *data)
{
    FLAG_Obj ATL, ATR,    A00, A01, A02,    tT,    t0,    pT,    p0,
             ABL, ABR,    A10, A11, A12,    tB,    t1,    pB,    p1,
                          A20, A21, A22,           t2,           p2;

    A = FLAG_Matching_taus(FLAG_Matching_pivoted_steps(A, t, p), t);

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);
    FLAG_Part_2x1(t, &tT,
                     &tB, 0, FLAG_TOP);
    FLAG_Part_2x1(p, &pT,
                     &pB, 0, FLAG_TOP);

    while (FLAG_Obj_min_dim(ABR) > 0) {
        const FLAG_Dim b = FLAG_Block_size(ABR, nb);

        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00, &A01, &A02,
                                            &A10, &A11, &A12,
                               ABL, ABR,    &A20, &A21, &A22, b, b, FLAG_BR);
        FLAG_Repart_2x1_to_3x1(tT,    &t0,
                                      &t1,
                               tB,    &t2, b, FLAG_BOTTOM);
        FLAG_Repart_2x1_to_3x1(pT,    &p0,
                                      &p1,
                               pB,    &p2, b, FLAG_BOTTOM);

        FLAG_QR_piv_panel(ABR, t1, p1);
        FLAG_Apply_pivots(FLAG_RIGHT, FLAG_TRANSPOSE, p1, ATR);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00, A01, A02,
                                                 A10, A11, A12,
                                  &ABL, &ABR,    A20, A21, A22, FLAG_TL);
        FLAG_Cont_with_3x1_to_2x1(&tT,    t0,
                                          t1,
                                  &tB,    t2, FLAG_TOP);
        FLAG_Cont_with_3x1_to_2x1(&pT,    p0,
                                          p1,
                                  &pB,    p2, FLAG_TOP);

        if (b > 0 && watcher != NULL && !watcher(A, t, FLAG_Obj_length(tT), data))
            break;
    }
    return FLAG_Status();
}
