#include <flag.h>

/* Takes the rows W into R, and rotates [Qt; Vt] with [R; W]. Invariant: RTL, RTR and QT
   are final, WL is spent, and WR is what remains for RBR. */
FLAG_Error FLAG_Chol_update_var1(FLAG_Obj R, FLAG_Obj W, FLAG_Obj Qt, FLAG_Obj Vt,
                                 FLAG_Rotation_work work)
{
    FLAG_Obj RTL, RTR,    R00, R01, R02,    QT,    Q0,
             RBL, RBR,    R10, R11, R12,    QB,    Q1,
                          R20, R21, R22,           Q2,
             WL,  WR,     W0,  W1,  W2;
    FLAG_Obj P, PT, PB, G;

    FLAG_Part_2x2(R, &RTL, &RTR,
                     &RBL, &RBR, 0, 0, FLAG_TL);
    FLAG_Part_1x2(W, &WL,  &WR,  0, FLAG_LEFT);
    FLAG_Part_2x1(Qt, &QT,
                      &QB, 0, FLAG_TOP);

    while (FLAG_Obj_min_dim(RBR) > 0) {
        const FLAG_Dim b = FLAG_Block_size(RBR, work.nb);

        FLAG_Repart_2x2_to_3x3(RTL, RTR,    &R00, &R01, &R02,
                                            &R10, &R11, &R12,
                               RBL, RBR,    &R20, &R21, &R22, b, b, FLAG_BR);
        FLAG_Repart_1x2_to_1x3(WL,  WR,     &W0,  &W1,  &W2,  b, FLAG_RIGHT);
        FLAG_Repart_2x1_to_3x1(QT,    &Q0,
                                      &Q1,
                               QB,    &Q2, b, FLAG_BOTTOM);

        FLAG_Rotation_start(b + FLAG_Obj_length(W), b, &P, &G, work);
        FLAG_Part_2x1(P, &PT,
                         &PB, b, FLAG_TOP);
        FLAG_Copyr(FLAG_UPPER_TRIANGULAR, R11, PT);
        FLAG_Copy(W1, PB);
        FLAG_Rotation_make(P, G, b, work);
        FLAG_Copyr(FLAG_UPPER_TRIANGULAR, PT, R11);

        FLAG_Rotate_2x1(FLAG_NO_CONJUGATE, G, R12, W2, R12, W2, work);
        FLAG_Rotate_2x1(FLAG_CONJUGATE, G, Q1, Vt, Q1, Vt, work);

        FLAG_Cont_with_3x3_to_2x2(&RTL, &RTR,    R00, R01, R02,
                                                 R10, R11, R12,
                                  &RBL, &RBR,    R20, R21, R22, FLAG_TL);
        FLAG_Cont_with_1x3_to_1x2(&WL,  &WR,     W0,  W1,  W2,  FLAG_LEFT);
        FLAG_Cont_with_3x1_to_2x1(&QT,    Q0,
                                          Q1,
                                  &QB,    Q2, FLAG_TOP);
    }
    return FLAG_Status();
}
