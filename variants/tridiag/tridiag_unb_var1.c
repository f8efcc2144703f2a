#include <flag.h>

/* Householder's reduction to tridiagonal form. Invariant: ATL and ABL hold their parts of T and of
   the reflectors, and those have been applied to ABR from both sides. */
FLAG_Error FLAG_Tridiag_unb_var1(FLAG_Obj A, FLAG_Obj t)
{
    FLAG_Obj ATL, ATR,    A00,  a01,     A02,     tT,    t0,
             ABL, ABR,    a10t, alpha11, a12t,    tB,    tau1,
                          A20,  a21,     A22,            t2;

    A = FLAG_Matching_tridiag(A, t);

    FLAG_Workspace work = FLAG_Workspace_begin();
    const FLAG_Obj W = FLAG_Workspace_like(&work, A, FLAG_Obj_length(A), 2);
    const FLAG_Obj beta = FLAG_Workspace_like(&work, A, 1, 1);

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);
    FLAG_Part_2x1(t, &tT,
                     &tB, 0, FLAG_TOP);

    while (FLAG_Obj_length(tB) > 0 && FLAG_Obj_length(ABR) > 0) {
        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00,  &a01,     &A02,
                                            &a10t, &alpha11, &a12t,
                               ABL, ABR,    &A20,  &a21,     &A22, 1, 1, FLAG_BR);
        FLAG_Repart_2x1_to_3x1(tT,    &t0,
                                      &tau1,
                               tB,    &t2, 1, FLAG_BOTTOM);

        const FLAG_Obj v = FLAG_Obj_view(W, 0, 0, FLAG_Obj_length(a21), 1);
        const FLAG_Obj w = FLAG_Obj_view(W, 0, 1, FLAG_Obj_length(a21), 1);

        FLAG_Househ_explicit(a21, tau1, v);

        /* H^H A22 H = A22 - v w^H - w v^H, for y = tau1 A22 v and w = y - tau1 (y^H v) v / 2. */
        FLAG_Hemv(FLAG_LOWER_TRIANGULAR, tau1, A22, v, FLAG_ZERO, w);
        FLAG_Dotcs(FLAG_CONJUGATE, FLAG_MINUS_ONE_HALF, w, v, FLAG_ZERO, beta);
        FLAG_Scal(tau1, beta);
        FLAG_Axpy(beta, v, w);
        FLAG_Her2(FLAG_LOWER_TRIANGULAR, FLAG_MINUS_ONE, v, w, A22);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00,  a01,     A02,
                                                 a10t, alpha11, a12t,
                                  &ABL, &ABR,    A20,  a21,     A22, FLAG_TL);
        FLAG_Cont_with_3x1_to_2x1(&tT,    t0,
                                          tau1,
                                  &tB,    t2, FLAG_TOP);
    }
    FLAG_Workspace_end(&work);
    return FLAG_Status();
}
