#include <flag.h>

/* C := A B^T + B A^T + C in the lower triangle, by rows.
   Invariant: AT BT^T + BT AT^T has been added to CTL, and CBL and CBR are untouched. */
FLAG_Error FLAG_Syr2k_blk_var1(FLAG_Obj A, FLAG_Obj B, FLAG_Obj C, FLAG_Dim nb)
{
    FLAG_Obj CTL, CTR,    C00, C01, C02,    AT,    A0,    BT,    B0,
             CBL, CBR,    C10, C11, C12,    AB,    A1,    BB,    B1,
                          C20, C21, C22,           A2,           B2;

    FLAG_Part_2x2(C, &CTL, &CTR,
                     &CBL, &CBR, 0, 0, FLAG_TL);
    FLAG_Part_2x1(A, &AT,
                     &AB, 0, FLAG_TOP);
    FLAG_Part_2x1(B, &BT,
                     &BB, 0, FLAG_TOP);

    while (FLAG_Obj_max_dim(CBR) > 0) {
        const FLAG_Dim b = FLAG_Block_size(CBR, nb);

        FLAG_Repart_2x2_to_3x3(CTL, CTR,    &C00, &C01, &C02,
                                            &C10, &C11, &C12,
                               CBL, CBR,    &C20, &C21, &C22, b, b, FLAG_BR);
        FLAG_Repart_2x1_to_3x1(AT,    &A0,
                                      &A1,
                               AB,    &A2, b, FLAG_BOTTOM);
        FLAG_Repart_2x1_to_3x1(BT,    &B0,
                                      &B1,
                               BB,    &B2, b, FLAG_BOTTOM);

        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_TRANSPOSE, FLAG_ONE, A1, B0, FLAG_ONE, C10);
        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_TRANSPOSE, FLAG_ONE, B1, A0, FLAG_ONE, C10);
        FLAG_Syr2k(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_ONE, A1, B1, FLAG_ONE, C11);

        FLAG_Cont_with_3x3_to_2x2(&CTL, &CTR,    C00, C01, C02,
                                                 C10, C11, C12,
                                  &CBL, &CBR,    C20, C21, C22, FLAG_TL);
        FLAG_Cont_with_3x1_to_2x1(&AT,    A0,
                                          A1,
                                  &AB,    A2, FLAG_TOP);
        FLAG_Cont_with_3x1_to_2x1(&BT,    B0,
                                          B1,
                                  &BB,    B2, FLAG_TOP);
    }
    return FLAG_Status();
}
