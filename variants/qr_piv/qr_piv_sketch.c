#include <flag.h>

/* QR with blocks of pivots from a sketch: HQRRP of Martinsson, Quintana-Orti, Heavner and van de
   Geijn, with the choice by LU as in BQRRP. G is random, and Y = A^H G has a short row for each
   column of A. Invariant: the columns are exchanged by pT, ATL, ATR and ABL hold their parts of R
   and of the reflectors, those have been applied to ABR and to G, and YB = ABR^H GB. */
FLAG_Error FLAG_QR_piv_sketch(FLAG_Obj A, FLAG_Obj t, FLAG_Obj p, FLAG_Dim nb)
{
    FLAG_Obj ATL, ATR,    A00, A01, A02,    tT,    t0,    pT,    p0,
             ABL, ABR,    A10, A11, A12,    tB,    t1,    pB,    p1,
                          A20, A21, A22,           t2,           p2;
    FLAG_Obj GT,    G0,    YT,    Y0,
             GB,    G1,    YB,    Y1,
                    G2,           Y2;
    FLAG_Obj AR, AB1, AB2;

    A = FLAG_Matching_taus(FLAG_Matching_pivoted_steps(A, t, p), t);

    const FLAG_Dim n = FLAG_Obj_width(A), s = FLAG_Block_size(A, nb);
    FLAG_Workspace work = FLAG_Workspace_begin();
    const FLAG_Obj G = FLAG_Workspace_like(&work, A, FLAG_Obj_length(A), s);
    const FLAG_Obj Y = FLAG_Workspace_like(&work, A, n, s);

    FLAG_Random_matrix(G);
    FLAG_Gemm(FLAG_CONJ_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, A, G, FLAG_ZERO, Y);

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);
    FLAG_Part_2x1(t, &tT,
                     &tB, 0, FLAG_TOP);
    FLAG_Part_2x1(p, &pT,
                     &pB, 0, FLAG_TOP);
    FLAG_Part_2x1(G, &GT,
                     &GB, 0, FLAG_TOP);
    FLAG_Part_2x1(Y, &YT,
                     &YB, 0, FLAG_TOP);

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
        FLAG_Repart_2x1_to_3x1(GT,    &G0,
                                      &G1,
                               GB,    &G2, b, FLAG_BOTTOM);
        FLAG_Repart_2x1_to_3x1(YT,    &Y0,
                                      &Y1,
                               YB,    &Y2, b, FLAG_BOTTOM);

        FLAG_Workspace panels = FLAG_Workspace_begin();
        const FLAG_Obj W1 = FLAG_Workspace_like(&panels, A, FLAG_Obj_length(YB), b);
        FLAG_Merge_2x1(ATR, ABR, &AR);
        FLAG_Merge_2x1(A11, A21, &AB1);
        FLAG_Merge_2x1(A12, A22, &AB2);

        FLAG_Copy(FLAG_Obj_view(YB, 0, 0, FLAG_Obj_length(YB), b), W1);
        FLAG_Choose_rows(W1, p1);
        FLAG_Apply_pivots(FLAG_RIGHT, FLAG_TRANSPOSE, p1, AR);
        FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, p1, YB);
        FLAG_QR_panel(AB1, t1);
        FLAG_Workspace_end(&panels); /* and look-ahead: the next pivots need the whole update */

        FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, AB1, t1, AB2);
        FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, AB1, t1, GB);
        FLAG_Gemm(FLAG_CONJ_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A12, G1, FLAG_ONE, Y2);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00, A01, A02,
                                                 A10, A11, A12,
                                  &ABL, &ABR,    A20, A21, A22, FLAG_TL);
        FLAG_Cont_with_3x1_to_2x1(&tT,    t0,
                                          t1,
                                  &tB,    t2, FLAG_TOP);
        FLAG_Cont_with_3x1_to_2x1(&pT,    p0,
                                          p1,
                                  &pB,    p2, FLAG_TOP);
        FLAG_Cont_with_3x1_to_2x1(&GT,    G0,
                                          G1,
                                  &GB,    G2, FLAG_TOP);
        FLAG_Cont_with_3x1_to_2x1(&YT,    Y0,
                                          Y1,
                                  &YB,    Y2, FLAG_TOP);
    }
    FLAG_Workspace_end(&work);
    return FLAG_Status();
}
