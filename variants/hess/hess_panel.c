#include <flag.h>

/* A panel of the reduction to Hessenberg form. A step needs only its own column and one product
   with the columns after it. Invariant: AL holds its parts of H and of the reflectors,
   which have the product I - UL VL^H, YL is the given A times UL, and AR is as given. */
FLAG_Error FLAG_Hess_panel(FLAG_Obj A, FLAG_Obj t, FLAG_Obj W)
{
    FLAG_Obj AL, AR,    A0, a1, A2,    tT,    t0,
             UL, UR,    U0, u1, U2,    tB,    tau1,
             YL, YR,    Y0, y1, Y2,           t2,
             VL, VR,    V0, v1, V2;

    if (FLAG_Hess_panel_fused(A, t, W))
        return FLAG_Status();

    const FLAG_Dim n = FLAG_Obj_length(A), b = FLAG_Obj_length(t);
    FLAG_Workspace work = FLAG_Workspace_begin();
    const FLAG_Obj s = FLAG_Workspace_like(&work, A, b, 1);

    FLAG_Part_1x2(A,                                 &AL, &AR, 0, FLAG_LEFT);
    FLAG_Part_1x2(FLAG_Obj_view(W, 0, 0,     n, b),  &UL, &UR, 0, FLAG_LEFT);
    FLAG_Part_1x2(FLAG_Obj_view(W, 0, b,     n, b),  &YL, &YR, 0, FLAG_LEFT);
    FLAG_Part_1x2(FLAG_Obj_view(W, 0, 2 * b, n, b),  &VL, &VR, 0, FLAG_LEFT);
    FLAG_Part_2x1(t, &tT,
                     &tB, 0, FLAG_TOP);
    FLAG_Set(FLAG_ZERO, VR);

    while (FLAG_Obj_width(VR) > 0) {
        FLAG_Repart_1x2_to_1x3(AL, AR,    &A0, &a1, &A2, 1, FLAG_RIGHT);
        FLAG_Repart_1x2_to_1x3(UL, UR,    &U0, &u1, &U2, 1, FLAG_RIGHT);
        FLAG_Repart_1x2_to_1x3(YL, YR,    &Y0, &y1, &Y2, 1, FLAG_RIGHT);
        FLAG_Repart_1x2_to_1x3(VL, VR,    &V0, &v1, &V2, 1, FLAG_RIGHT);
        FLAG_Repart_2x1_to_3x1(tT,    &t0,
                                      &tau1,
                               tB,    &t2, 1, FLAG_BOTTOM);

        const FLAG_Dim j = FLAG_Obj_width(A0);
        const FLAG_Obj a21  = FLAG_Obj_view(a1, j + 1, 0, n - j - 1, 1);
        const FLAG_Obj v21  = FLAG_Obj_view(v1, j + 1, 0, n - j - 1, 1);
        const FLAG_Obj v10t = FLAG_Obj_view(V0, j, 0, 1, j);
        const FLAG_Obj s0   = FLAG_Obj_view(s, 0, 0, j, 1);

        /* Bring the column up to date from the right and from the left, and reflect it. */
        FLAG_Gemvc(FLAG_NO_TRANSPOSE, FLAG_CONJUGATE, FLAG_MINUS_ONE, Y0, v10t, FLAG_ONE, a1);
        FLAG_Gemv(FLAG_CONJ_TRANSPOSE, FLAG_ONE, U0, a1, FLAG_ZERO, s0);
        FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, V0, s0, FLAG_ONE, a1);
        FLAG_Househ_explicit(a21, tau1, v21);

        /* u1 := tau1 (v1 - U0 V0^H v1), and y1 := A u1 */
        FLAG_Gemv(FLAG_CONJ_TRANSPOSE, tau1, V0, v1, FLAG_ZERO, s0);
        FLAG_Copy(v1, u1);
        FLAG_Scal(tau1, u1);
        FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, U0, s0, FLAG_ONE, u1);
        FLAG_Gemv(FLAG_NO_TRANSPOSE, tau1, A2, v21, FLAG_ZERO, y1);
        FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, Y0, s0, FLAG_ONE, y1);

        FLAG_Cont_with_1x3_to_1x2(&AL, &AR,    A0, a1, A2, FLAG_LEFT);
        FLAG_Cont_with_1x3_to_1x2(&UL, &UR,    U0, u1, U2, FLAG_LEFT);
        FLAG_Cont_with_1x3_to_1x2(&YL, &YR,    Y0, y1, Y2, FLAG_LEFT);
        FLAG_Cont_with_1x3_to_1x2(&VL, &VR,    V0, v1, V2, FLAG_LEFT);
        FLAG_Cont_with_3x1_to_2x1(&tT,    t0,
                                          tau1,
                                  &tB,    t2, FLAG_TOP);
    }
    FLAG_Workspace_end(&work);
    return FLAG_Status();
}
