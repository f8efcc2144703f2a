#include <flag.h>

/* B := inv(L) B for a lower triangular L, by rows of L.
   Invariant: BT holds its part XT of the solution, and BB is untouched. */
FLAG_Error FLAG_Trsm_unb_var1(FLAG_Obj L, FLAG_Obj B)
{
    FLAG_Obj LTL, LTR,    L00,  l01,      L02,     BT,    B0,
             LBL, LBR,    l10t, lambda11, l12t,    BB,    b1t,
                          L20,  l21,      L22,            B2;

    FLAG_Part_2x2(L, &LTL, &LTR,
                     &LBL, &LBR, 0, 0, FLAG_TL);
    FLAG_Part_2x1(B, &BT,
                     &BB, 0, FLAG_TOP);

    while (FLAG_Obj_max_dim(LBR) > 0) {
        FLAG_Repart_2x2_to_3x3(LTL, LTR,    &L00,  &l01,      &L02,
                                            &l10t, &lambda11, &l12t,
                               LBL, LBR,    &L20,  &l21,      &L22, 1, 1, FLAG_BR);
        FLAG_Repart_2x1_to_3x1(BT,    &B0,
                                      &b1t,
                               BB,    &B2, 1, FLAG_BOTTOM);

        FLAG_Gemv(FLAG_TRANSPOSE, FLAG_MINUS_ONE, B0, l10t, FLAG_ONE, b1t);
        FLAG_Inv_scal(lambda11, b1t);

        FLAG_Cont_with_3x3_to_2x2(&LTL, &LTR,    L00,  l01,      L02,
                                                 l10t, lambda11, l12t,
                                  &LBL, &LBR,    L20,  l21,      L22, FLAG_TL);
        FLAG_Cont_with_3x1_to_2x1(&BT,    B0,
                                          b1t,
                                  &BB,    B2, FLAG_TOP);
    }
    return FLAG_Status();
}
