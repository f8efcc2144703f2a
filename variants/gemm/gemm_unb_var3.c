#include <flag.h>

/* C := A B + C by outer products.
   Invariant: AL BT has been added to C. */
FLAG_Error FLAG_Gemm_unb_var3(FLAG_Obj A, FLAG_Obj B, FLAG_Obj C)
{
    FLAG_Obj AL, AR,    A0, a1, A2,    BT,    B0,
                                       BB,    b1t,
                                              B2;

    FLAG_Part_1x2(A, &AL, &AR, 0, FLAG_LEFT);
    FLAG_Part_2x1(B, &BT,
                     &BB, 0, FLAG_TOP);

    while (FLAG_Obj_width(AR) > 0) {
        FLAG_Repart_1x2_to_1x3(AL, AR,    &A0, &a1, &A2, 1, FLAG_RIGHT);
        FLAG_Repart_2x1_to_3x1(BT,    &B0,
                                      &b1t,
                               BB,    &B2, 1, FLAG_BOTTOM);

        FLAG_Ger(FLAG_ONE, a1, b1t, C);

        FLAG_Cont_with_1x3_to_1x2(&AL, &AR,    A0, a1, A2, FLAG_LEFT);
        FLAG_Cont_with_3x1_to_2x1(&BT,    B0,
                                          b1t,
                                  &BB,    B2, FLAG_TOP);
    }
    return FLAG_Status();
}
