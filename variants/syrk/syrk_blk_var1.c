#include <flag.h>

/* C := A A^T + C in the lower triangle, by columns from the last.
   Invariant: AB AB^T has been added to CBR, and CTL and CBL are untouched. */
FLAG_Error FLAG_Syrk_blk_var1(FLAG_Obj A, FLAG_Obj C, FLAG_Dim nb)
{
    FLAG_Obj CTL, CTR,    C00, C01, C02,    AT,    A0,
             CBL, CBR,    C10, C11, C12,    AB,    A1,
                          C20, C21, C22,           A2;

    FLAG_Part_2x2(C, &CTL, &CTR,
                     &CBL, &CBR, 0, 0, FLAG_BR);
    FLAG_Part_2x1(A, &AT,
                     &AB, 0, FLAG_BOTTOM);

    while (FLAG_Obj_max_dim(CTL) > 0) {
        const FLAG_Dim b = FLAG_Block_size(CTL, nb);

        FLAG_Repart_2x2_to_3x3(CTL, CTR,    &C00, &C01, &C02,
                                            &C10, &C11, &C12,
                               CBL, CBR,    &C20, &C21, &C22, b, b, FLAG_TL);
        FLAG_Repart_2x1_to_3x1(AT,    &A0,
                                      &A1,
                               AB,    &A2, b, FLAG_TOP);

        FLAG_Syrk(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_ONE, A1, FLAG_ONE, C11);
        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_TRANSPOSE, FLAG_ONE, A2, A1, FLAG_ONE, C21);

        FLAG_Cont_with_3x3_to_2x2(&CTL, &CTR,    C00, C01, C02,
                                                 C10, C11, C12,
                                  &CBL, &CBR,    C20, C21, C22, FLAG_BR);
        FLAG_Cont_with_3x1_to_2x1(&AT,    A0,
                                          A1,
                                  &AB,    A2, FLAG_BOTTOM);
    }
    return FLAG_Status();
}
