#include <flag.h>

/* C := A A^T + C in the lower triangle, by columns from the last.
   Invariant: AB AB^T has been added to CBR, and CTL and CBL are untouched. */
FLAG_Error FLAG_Syrk_unb_var1(FLAG_Obj A, FLAG_Obj C)
{
    FLAG_Obj CTL, CTR,    C00,  c01,     C02,     AT,    A0,
             CBL, CBR,    c10t, gamma11, c12t,    AB,    a1t,
                          C20,  c21,     C22,            A2;

    FLAG_Part_2x2(C, &CTL, &CTR,
                     &CBL, &CBR, 0, 0, FLAG_BR);
    FLAG_Part_2x1(A, &AT,
                     &AB, 0, FLAG_BOTTOM);

    while (FLAG_Obj_max_dim(CTL) > 0) {
        FLAG_Repart_2x2_to_3x3(CTL, CTR,    &C00,  &c01,     &C02,
                                            &c10t, &gamma11, &c12t,
                               CBL, CBR,    &C20,  &c21,     &C22, 1, 1, FLAG_TL);
        FLAG_Repart_2x1_to_3x1(AT,    &A0,
                                      &a1t,
                               AB,    &A2, 1, FLAG_TOP);

        FLAG_Dots(FLAG_ONE, a1t, a1t, FLAG_ONE, gamma11);
        FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_ONE, A2, a1t, FLAG_ONE, c21);

        FLAG_Cont_with_3x3_to_2x2(&CTL, &CTR,    C00,  c01,     C02,
                                                 c10t, gamma11, c12t,
                                  &CBL, &CBR,    C20,  c21,     C22, FLAG_BR);
        FLAG_Cont_with_3x1_to_2x1(&AT,    A0,
                                          a1t,
                                  &AB,    A2, FLAG_BOTTOM);
    }
    return FLAG_Status();
}
