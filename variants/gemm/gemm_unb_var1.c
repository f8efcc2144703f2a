#include <flag.h>

/* C := A B + C by rows.
   Invariant: AT B has been added to CT, and CB is untouched. */
FLAG_Error FLAG_Gemm_unb_var1(FLAG_Obj A, FLAG_Obj B, FLAG_Obj C)
{
    FLAG_Obj AT,    A0,     CT,    C0,
             AB,    a1t,    CB,    c1t,
                    A2,            C2;

    FLAG_Part_2x1(A, &AT,
                     &AB, 0, FLAG_TOP);
    FLAG_Part_2x1(C, &CT,
                     &CB, 0, FLAG_TOP);

    while (FLAG_Obj_length(AB) > 0) {
        FLAG_Repart_2x1_to_3x1(AT,    &A0,
                                      &a1t,
                               AB,    &A2, 1, FLAG_BOTTOM);
        FLAG_Repart_2x1_to_3x1(CT,    &C0,
                                      &c1t,
                               CB,    &C2, 1, FLAG_BOTTOM);

        FLAG_Gemv(FLAG_TRANSPOSE, FLAG_ONE, B, a1t, FLAG_ONE, c1t);

        FLAG_Cont_with_3x1_to_2x1(&AT,    A0,
                                          a1t,
                                  &AB,    A2, FLAG_TOP);
        FLAG_Cont_with_3x1_to_2x1(&CT,    C0,
                                          c1t,
                                  &CB,    C2, FLAG_TOP);
    }
    return FLAG_Status();
}
