#include <flag.h>

/* LINPACK's chdd, in blocks. The columns of [P; S] are orthonormal, so rotations take

       [P R]      [I W ]
       [S 0]  to  [0 R'],   where R' is the new factor.

   Each G goes on to make a triangle of its own first columns. So the new R11 is a product
   of triangles, and even a tiny pivot keeps its digits. Invariant: RBR is final, PB has
   gone into S, and WR holds what has been taken out of RBR. */
FLAG_Error FLAG_Chol_downdate_var1(FLAG_Obj R, FLAG_Obj P, FLAG_Obj S, FLAG_Obj W, FLAG_Obj T,
                                   FLAG_Rotation_work work)
{
    FLAG_Obj RTL, RTR,    R00, R01, R02,    PT,    P0,
             RBL, RBR,    R10, R11, R12,    PB,    P1,
                          R20, R21, R22,           P2,
             WL,  WR,     W0,  W1,  W2;
    FLAG_Obj panel, G;
    const FLAG_Dim k = FLAG_Obj_length(S);

    FLAG_Set(FLAG_ZERO, W);

    FLAG_Part_2x2(R, &RTL, &RTR,
                     &RBL, &RBR, 0, 0, FLAG_BR);
    FLAG_Part_1x2(W, &WL,  &WR,  0, FLAG_RIGHT);
    FLAG_Part_2x1(P, &PT,
                     &PB, 0, FLAG_BOTTOM);

    while (FLAG_Obj_max_dim(RTL) > 0) {
        const FLAG_Dim b = FLAG_Block_size(RTL, work.nb);

        FLAG_Repart_2x2_to_3x3(RTL, RTR,    &R00, &R01, &R02,
                                            &R10, &R11, &R12,
                               RBL, RBR,    &R20, &R21, &R22, b, b, FLAG_TL);
        FLAG_Repart_1x2_to_1x3(WL,  WR,     &W0,  &W1,  &W2,  b, FLAG_LEFT);
        FLAG_Repart_2x1_to_3x1(PT,    &P0,
                                      &P1,
                               PB,    &P2, b, FLAG_TOP);

        FLAG_Rotation_start(b + k, k, &panel, &G, work);
        FLAG_Copy(P1, FLAG_Obj_view(panel, 0, 0, b, k));
        FLAG_Copy(S, FLAG_Obj_view(panel, b, 0, k, k));
        FLAG_Rotation_make(panel, G, k + b, work);
        FLAG_Copy(FLAG_Obj_view(panel, 0, 0, k, k), S);

        const FLAG_Obj T11 = FLAG_Obj_view(T, 0, 0, b, b);
        FLAG_Set(FLAG_ZERO, T11);
        FLAG_Copyr(FLAG_UPPER_TRIANGULAR, R11, T11);
        FLAG_Apply_diag_signs(T11, FLAG_Obj_view(G, k, 0, b, b + k));
        FLAG_Rotate_2x1(FLAG_NO_CONJUGATE, G, T11, W1, W1, T11, work);
        FLAG_Rotate_2x1(FLAG_NO_CONJUGATE, G, R12, W2, W2, R12, work);
        FLAG_Copyr(FLAG_UPPER_TRIANGULAR, T11, R11);

        FLAG_Cont_with_3x3_to_2x2(&RTL, &RTR,    R00, R01, R02,
                                                 R10, R11, R12,
                                  &RBL, &RBR,    R20, R21, R22, FLAG_BR);
        FLAG_Cont_with_1x3_to_1x2(&WL,  &WR,     W0,  W1,  W2,  FLAG_RIGHT);
        FLAG_Cont_with_3x1_to_2x1(&PT,    P0,
                                          P1,
                                  &PB,    P2, FLAG_BOTTOM);
    }
    return FLAG_Status();
}
