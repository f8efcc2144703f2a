#include <flag.h>

/* Householder's reduction to Hessenberg form. Invariant: ATL and ABL hold their parts of H and of
   the reflectors, and those have been applied to ATR from the right and to ABR from both sides. */
FLAG_Error FLAG_Hess_unb_var1(FLAG_Obj A, FLAG_Obj t)
{
    FLAG_Obj ATL, ATR,    A00,  a01,     A02,     tT,    t0,
             ABL, ABR,    a10t, alpha11, a12t,    tB,    tau1,
                          A20,  a21,     A22,            t2;
    FLAG_Obj AT2, A2;

    A = FLAG_Matching_hess(A, t);

    FLAG_Workspace work = FLAG_Workspace_begin();
    const FLAG_Obj W = FLAG_Workspace_like(&work, A, FLAG_Obj_length(A), 2);
    const FLAG_Obj y = FLAG_Workspace_like(&work, A, FLAG_Obj_length(A), 1);

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, FLAG_Obj_width(A), FLAG_Obj_width(A), FLAG_BR);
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
        const FLAG_Obj z = FLAG_Obj_view(W, 0, 1, FLAG_Obj_length(a21), 1);
        FLAG_Merge_2x1(A02, a12t, &AT2);
        FLAG_Merge_2x1(AT2, A22, &A2);

        FLAG_Househ_explicit(a21, tau1, v);

        /* A2 := A2 (I - tau1 v v^H) */
        FLAG_Gemv(FLAG_NO_TRANSPOSE, tau1, A2, v, FLAG_ZERO, y);
        FLAG_Gerc(FLAG_NO_CONJUGATE, FLAG_CONJUGATE, FLAG_MINUS_ONE, y, v, A2);

        /* A22 := (I - tau1 v v^H)^H A22 */
        FLAG_Gemv(FLAG_CONJ_TRANSPOSE, tau1, A22, v, FLAG_ZERO, z);
        FLAG_Gerc(FLAG_NO_CONJUGATE, FLAG_CONJUGATE, FLAG_MINUS_ONE, v, z, A22);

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
