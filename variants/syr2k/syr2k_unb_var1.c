#include <flag.h>

/* C := A B^T + B A^T + C in the lower triangle, by rows.
   Invariant: AT BT^T + BT AT^T has been added to CTL, and CBL and CBR are untouched. */
FLAG_Error FLAG_Syr2k_unb_var1(FLAG_Obj A, FLAG_Obj B, FLAG_Obj C)
{
    FLAG_Obj CTL, CTR,    C00,  c01,     C02,     AT,    A0,     BT,    B0,
             CBL, CBR,    c10t, gamma11, c12t,    AB,    a1t,    BB,    b1t,
                          C20,  c21,     C22,            A2,            B2;

    FLAG_Part_2x2(C, &CTL, &CTR,
                     &CBL, &CBR, 0, 0, FLAG_TL);
    FLAG_Part_2x1(A, &AT,
                     &AB, 0, FLAG_TOP);
    FLAG_Part_2x1(B, &BT,
                     &BB, 0, FLAG_TOP);

    while (FLAG_Obj_max_dim(CBR) > 0) {
        FLAG_Repart_2x2_to_3x3(CTL, CTR,    &C00,  &c01,     &C02,
                                            &c10t, &gamma11, &c12t,
                               CBL, CBR,    &C20,  &c21,     &C22, 1, 1, FLAG_BR);
        FLAG_Repart_2x1_to_3x1(AT,    &A0,
                                      &a1t,
                               AB,    &A2, 1, FLAG_BOTTOM);
        FLAG_Repart_2x1_to_3x1(BT,    &B0,
                                      &b1t,
                               BB,    &B2, 1, FLAG_BOTTOM);

        FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_ONE, B0, a1t, FLAG_ONE, c10t);
        FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_ONE, A0, b1t, FLAG_ONE, c10t);
        FLAG_Dots(FLAG_TWO, a1t, b1t, FLAG_ONE, gamma11);

        FLAG_Cont_with_3x3_to_2x2(&CTL, &CTR,    C00,  c01,     C02,
                                                 c10t, gamma11, c12t,
                                  &CBL, &CBR,    C20,  c21,     C22, FLAG_TL);
        FLAG_Cont_with_3x1_to_2x1(&AT,    A0,
                                          a1t,
                                  &AB,    A2, FLAG_TOP);
        FLAG_Cont_with_3x1_to_2x1(&BT,    B0,
                                          b1t,
                                  &BB,    B2, FLAG_TOP);
    }
    return FLAG_Status();
}
