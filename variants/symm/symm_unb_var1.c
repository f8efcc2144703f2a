#include <flag.h>

/* C := A B + C for a symmetric A in the lower triangle, by rows.
   Invariant: ATL BT + ABL^T BB has been added to CT, and CB is untouched. */
FLAG_Error FLAG_Symm_unb_var1(FLAG_Obj A, FLAG_Obj B, FLAG_Obj C)
{
    FLAG_Obj ATL, ATR,    A00,  a01,     A02,     BT,    B0,     CT,    C0,
             ABL, ABR,    a10t, alpha11, a12t,    BB,    b1t,    CB,    c1t,
                          A20,  a21,     A22,            B2,            C2;

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);
    FLAG_Part_2x1(B, &BT,
                     &BB, 0, FLAG_TOP);
    FLAG_Part_2x1(C, &CT,
                     &CB, 0, FLAG_TOP);

    while (FLAG_Obj_max_dim(ABR) > 0) {
        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00,  &a01,     &A02,
                                            &a10t, &alpha11, &a12t,
                               ABL, ABR,    &A20,  &a21,     &A22, 1, 1, FLAG_BR);
        FLAG_Repart_2x1_to_3x1(BT,    &B0,
                                      &b1t,
                               BB,    &B2, 1, FLAG_BOTTOM);
        FLAG_Repart_2x1_to_3x1(CT,    &C0,
                                      &c1t,
                               CB,    &C2, 1, FLAG_BOTTOM);

        FLAG_Gemv(FLAG_TRANSPOSE, FLAG_ONE, B0, a10t, FLAG_ONE, c1t);
        FLAG_Axpy(alpha11, b1t, c1t);
        FLAG_Gemv(FLAG_TRANSPOSE, FLAG_ONE, B2, a21, FLAG_ONE, c1t);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00,  a01,     A02,
                                                 a10t, alpha11, a12t,
                                  &ABL, &ABR,    A20,  a21,     A22, FLAG_TL);
        FLAG_Cont_with_3x1_to_2x1(&BT,    B0,
                                          b1t,
                                  &BB,    B2, FLAG_TOP);
        FLAG_Cont_with_3x1_to_2x1(&CT,    C0,
                                          c1t,
                                  &CB,    C2, FLAG_TOP);
    }
    return FLAG_Status();
}
