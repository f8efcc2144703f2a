#include <flag.h>

/* A panel of QR with column pivoting, as in LAPACK's laqps. The choice of a pivot needs only the
   newest row of R, so the other rows of the later columns wait for one product at the end. F and N
   have a row for each column of A. Invariant: ATL, ATR and ABL hold their parts of R and of the
   reflectors, ABR - ABL FBL^H is the partly reduced matrix, and NB has the norms of its columns. */
FLAG_Error FLAG_QR_piv_panel(FLAG_Obj A, FLAG_Obj t, FLAG_Obj p)
{
    FLAG_Obj ATL, ATR,    A00,  a01,     A02,     tT,    t0,      pT,    p0,
             ABL, ABR,    a10t, alpha11, a12t,    tB,    tau1,    pB,    pi1,
                          A20,  a21,     A22,            t2,             p2;
    FLAG_Obj FTL, FTR,    F00,  f01,     F02,     NT,    N0,
             FBL, FBR,    f10t, phi11,   f12t,    NB,    n1t,
                          F20,  f21,     F22,            N2;
    FLAG_Obj AR, AB, aB1, a1t, A2, FR, f1, F2, F2L;

    A = FLAG_Matching_pivoted_steps(A, t, p);
    if (FLAG_QR_piv_fused(A, t, p))
        return FLAG_Status();

    const FLAG_Dim n = FLAG_Obj_width(A);
    FLAG_Workspace work = FLAG_Workspace_begin();
    const FLAG_Obj F = FLAG_Workspace_like(&work, A, n, FLAG_Obj_length(t));
    const FLAG_Obj real = FLAG_Workspace_matrix(&work, FLAG_Obj_datatype_proj_to_real(A), 0, 0);
    const FLAG_Obj N = FLAG_Obj_is_batch(A)
                           ? FLAG_Workspace_batch(&work, real, n, 2, FLAG_Obj_member_count(A))
                           : FLAG_Workspace_like(&work, real, n, 2);

    FLAG_Column_norms(A, FLAG_Obj_view(N, 0, 0, n, 1));
    FLAG_Copy(FLAG_Obj_view(N, 0, 0, n, 1), FLAG_Obj_view(N, 0, 1, n, 1));

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);
    FLAG_Part_2x2(F, &FTL, &FTR,
                     &FBL, &FBR, 0, 0, FLAG_TL);
    FLAG_Part_2x1(t, &tT,
                     &tB, 0, FLAG_TOP);
    FLAG_Part_2x1(p, &pT,
                     &pB, 0, FLAG_TOP);
    FLAG_Part_2x1(N, &NT,
                     &NB, 0, FLAG_TOP);

    while (FLAG_Obj_width(FBR) > 0 && FLAG_Obj_length(NB) > 0) {
        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00,  &a01,     &A02,
                                            &a10t, &alpha11, &a12t,
                               ABL, ABR,    &A20,  &a21,     &A22, 1, 1, FLAG_BR);
        FLAG_Repart_2x2_to_3x3(FTL, FTR,    &F00,  &f01,     &F02,
                                            &f10t, &phi11,   &f12t,
                               FBL, FBR,    &F20,  &f21,     &F22, 1, 1, FLAG_BR);
        FLAG_Repart_2x1_to_3x1(tT,    &t0,
                                      &tau1,
                               tB,    &t2, 1, FLAG_BOTTOM);
        FLAG_Repart_2x1_to_3x1(pT,    &p0,
                                      &pi1,
                               pB,    &p2, 1, FLAG_BOTTOM);
        FLAG_Repart_2x1_to_3x1(NT,    &N0,
                                      &n1t,
                               NB,    &N2, 1, FLAG_BOTTOM);

        FLAG_Merge_2x1(ATR, ABR, &AR);
        FLAG_Merge_1x2(ABL, ABR, &AB);
        FLAG_Merge_2x1(alpha11, a21, &aB1);
        FLAG_Merge_2x1(FTR, FBR, &FR);
        FLAG_Merge_1x2(F20, f21, &F2L);
        FLAG_Part_2x1(AB, &a1t,
                          &A2, 1, FLAG_TOP);
        FLAG_Part_1x2(FR, &f1, &F2, 1, FLAG_LEFT);

        /* Bring the longest column forward, update it, and reflect it. */
        FLAG_Amax(FLAG_Obj_view(NB, 0, 0, FLAG_Obj_length(NB), 1), pi1);
        FLAG_Apply_pivots(FLAG_RIGHT, FLAG_TRANSPOSE, pi1, AR);
        FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, pi1, NB);
        FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, pi1, FBL);
        FLAG_Gemvc(FLAG_NO_TRANSPOSE, FLAG_CONJUGATE, FLAG_MINUS_ONE, ABL, f10t, FLAG_ONE, aB1);
        FLAG_Househ(aB1, tau1);

        /* f1 := AB^H [1; a21], and then f21 := tau1 (f21 - F20 f01). */
        FLAG_Copyt(FLAG_CONJ_TRANSPOSE, a1t, f1);
        FLAG_Gemv(FLAG_CONJ_TRANSPOSE, FLAG_ONE, A2, a21, FLAG_ONE, f1);
        FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, F20, f01, FLAG_ONE, f21);
        FLAG_Scal(tau1, f21);

        /* The new row of R leaves the norms. */
        FLAG_Gemv(FLAG_CONJ_NO_TRANSPOSE, FLAG_MINUS_ONE, F20, a10t, FLAG_ONE, a12t);
        FLAG_Axpyt(FLAG_CONJ_TRANSPOSE, FLAG_MINUS_ONE, f21, a12t);
        FLAG_Downdate_norms(AB, F2L, N2);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00,  a01,     A02,
                                                 a10t, alpha11, a12t,
                                  &ABL, &ABR,    A20,  a21,     A22, FLAG_TL);
        FLAG_Cont_with_3x3_to_2x2(&FTL, &FTR,    F00,  f01,     F02,
                                                 f10t, phi11,   f12t,
                                  &FBL, &FBR,    F20,  f21,     F22, FLAG_TL);
        FLAG_Cont_with_3x1_to_2x1(&tT,    t0,
                                          tau1,
                                  &tB,    t2, FLAG_TOP);
        FLAG_Cont_with_3x1_to_2x1(&pT,    p0,
                                          pi1,
                                  &pB,    p2, FLAG_TOP);
        FLAG_Cont_with_3x1_to_2x1(&NT,    N0,
                                          n1t,
                                  &NB,    N2, FLAG_TOP);
    }
    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_CONJ_TRANSPOSE, FLAG_MINUS_ONE, ABL, FBL, FLAG_ONE, ABR);

    FLAG_Workspace_end(&work);
    return FLAG_Status();
}
