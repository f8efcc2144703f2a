#include <flag.h>

/* If a kernel gives the U, Y and V of a Hessenberg panel, the W below is Y - V U^H Y / 2. */
static bool is_done_by_kernel(FLAG_Obj A, FLAG_Obj t)
{
    const FLAG_Dim n = FLAG_Obj_length(A), b = FLAG_Obj_length(t);

    FLAG_Workspace work = FLAG_Workspace_begin();
    const FLAG_Obj UYV = FLAG_Workspace_like(&work, A, n, 3 * b);
    const FLAG_Obj G   = FLAG_Workspace_like(&work, A, b, b);

    const bool is_done = FLAG_Tridiag_panel_fused(A, t, UYV);
    if (is_done) {
        const FLAG_Obj U   = FLAG_Obj_view(UYV, 0, 0,     n,     b);
        const FLAG_Obj Y   = FLAG_Obj_view(UYV, 0, b,     n,     b);
        const FLAG_Obj Y2  = FLAG_Obj_view(UYV, b, b,     n - b, b);
        const FLAG_Obj V2  = FLAG_Obj_view(UYV, b, 2 * b, n - b, b);
        const FLAG_Obj A22 = FLAG_Obj_view(A, b, b, n - b, n - b);

        FLAG_Gemm(FLAG_CONJ_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, U, Y, FLAG_ZERO, G);
        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE_HALF, V2, G, FLAG_ONE, Y2);
        FLAG_Her2k(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, V2, Y2, FLAG_ONE, A22);
    }
    FLAG_Workspace_end(&work);
    return is_done;
}

/* A panel of the reduction to tridiagonal form. A step needs only its own column and one product
   with the rest, so the updates wait in V and W, which have a column for each step. Invariant: ATL
   and ABL hold their parts of T and of the reflectors, and ABR - VBL WBL^H - WBL VBL^H is the
   partly reduced matrix. */
FLAG_Error FLAG_Tridiag_panel(FLAG_Obj A, FLAG_Obj t)
{
    FLAG_Obj ATL, ATR,    A00,  a01,     A02,     tT,    t0,
             ABL, ABR,    a10t, alpha11, a12t,    tB,    tau1,
                          A20,  a21,     A22,            t2;
    FLAG_Obj VTL, VTR,    V00,  v01,     V02,
             VBL, VBR,    v10t, nu11,    v12t,
                          V20,  v21,     V22;
    FLAG_Obj WTL, WTR,    W00,  w01,     W02,
             WBL, WBR,    w10t, omega11, w12t,
                          W20,  w21,     W22;
    FLAG_Obj aB1;

    A = FLAG_Matching_tridiag(A, t);
    if (is_done_by_kernel(A, t))
        return FLAG_Status();

    FLAG_Workspace work = FLAG_Workspace_begin();
    const FLAG_Obj V = FLAG_Workspace_like(&work, A, FLAG_Obj_length(A), FLAG_Obj_length(t));
    const FLAG_Obj W = FLAG_Workspace_like(&work, A, FLAG_Obj_length(A), FLAG_Obj_length(t));

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);
    FLAG_Part_2x2(V, &VTL, &VTR,
                     &VBL, &VBR, 0, 0, FLAG_TL);
    FLAG_Part_2x2(W, &WTL, &WTR,
                     &WBL, &WBR, 0, 0, FLAG_TL);
    FLAG_Part_2x1(t, &tT,
                     &tB, 0, FLAG_TOP);

    while (FLAG_Obj_min_dim(VBR) > 0 && FLAG_Obj_min_dim(WBR) > 0) {
        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00,  &a01,     &A02,
                                            &a10t, &alpha11, &a12t,
                               ABL, ABR,    &A20,  &a21,     &A22, 1, 1, FLAG_BR);
        FLAG_Repart_2x2_to_3x3(VTL, VTR,    &V00,  &v01,     &V02,
                                            &v10t, &nu11,    &v12t,
                               VBL, VBR,    &V20,  &v21,     &V22, 1, 1, FLAG_BR);
        FLAG_Repart_2x2_to_3x3(WTL, WTR,    &W00,  &w01,     &W02,
                                            &w10t, &omega11, &w12t,
                               WBL, WBR,    &W20,  &w21,     &W22, 1, 1, FLAG_BR);
        FLAG_Repart_2x1_to_3x1(tT,    &t0,
                                      &tau1,
                               tB,    &t2, 1, FLAG_BOTTOM);

        FLAG_Merge_2x1(alpha11, a21, &aB1);

        /* Bring the column up to date, and reflect it. */
        FLAG_Gemvc(FLAG_NO_TRANSPOSE, FLAG_CONJUGATE, FLAG_MINUS_ONE, VBL, w10t, FLAG_ONE, aB1);
        FLAG_Gemvc(FLAG_NO_TRANSPOSE, FLAG_CONJUGATE, FLAG_MINUS_ONE, WBL, v10t, FLAG_ONE, aB1);
        FLAG_Hermitianize(FLAG_LOWER_TRIANGULAR, alpha11);
        FLAG_Househ_explicit(a21, tau1, v21);

        /* w21 := tau1 (A22 - V20 W20^H - W20 V20^H) v21 */
        FLAG_Hemv(FLAG_LOWER_TRIANGULAR, FLAG_ONE, A22, v21, FLAG_ZERO, w21);
        FLAG_Gemv(FLAG_CONJ_TRANSPOSE, FLAG_ONE, W20, v21, FLAG_ZERO, w01);
        FLAG_Gemv(FLAG_CONJ_TRANSPOSE, FLAG_ONE, V20, v21, FLAG_ZERO, v01);
        FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, V20, w01, FLAG_ONE, w21);
        FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, W20, v01, FLAG_ONE, w21);
        FLAG_Scal(tau1, w21);

        /* w21 := w21 - tau1 (w21^H v21) v21 / 2 */
        FLAG_Dotcs(FLAG_CONJUGATE, FLAG_MINUS_ONE_HALF, w21, v21, FLAG_ZERO, omega11);
        FLAG_Scal(tau1, omega11);
        FLAG_Axpy(omega11, v21, w21);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00,  a01,     A02,
                                                 a10t, alpha11, a12t,
                                  &ABL, &ABR,    A20,  a21,     A22, FLAG_TL);
        FLAG_Cont_with_3x3_to_2x2(&VTL, &VTR,    V00,  v01,     V02,
                                                 v10t, nu11,    v12t,
                                  &VBL, &VBR,    V20,  v21,     V22, FLAG_TL);
        FLAG_Cont_with_3x3_to_2x2(&WTL, &WTR,    W00,  w01,     W02,
                                                 w10t, omega11, w12t,
                                  &WBL, &WBR,    W20,  w21,     W22, FLAG_TL);
        FLAG_Cont_with_3x1_to_2x1(&tT,    t0,
                                          tau1,
                                  &tB,    t2, FLAG_TOP);
    }
    FLAG_Her2k(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, VBL, WBL, FLAG_ONE, ABR);

    FLAG_Workspace_end(&work);
    return FLAG_Status();
}
