#include <flag.h>

/* A X + X A^H = C. Invariant: CBR holds its part of X, and the rest is untouched. */
FLAG_Error FLAG_Lyap_blk_var1(FLAG_Obj A, FLAG_Obj C, FLAG_Dim nb)
{
    FLAG_Obj ATL, ATR,    A00, A01, A02,    CTL, CTR,    C00, C01, C02,
             ABL, ABR,    A10, A11, A12,    CBL, CBR,    C10, C11, C12,
                          A20, A21, A22,                 C20, C21, C22;

    C = FLAG_Matching_triangles(A, A, C);

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_BR);
    FLAG_Part_2x2(C, &CTL, &CTR,
                     &CBL, &CBR, 0, 0, FLAG_BR);

    while (FLAG_Obj_length(CTL) > 0) {
        const FLAG_Dim b = FLAG_Block_size(CTL, nb);

        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00, &A01, &A02,
                                            &A10, &A11, &A12,
                               ABL, ABR,    &A20, &A21, &A22, b, b, FLAG_TL);
        FLAG_Repart_2x2_to_3x3(CTL, CTR,    &C00, &C01, &C02,
                                            &C10, &C11, &C12,
                               CBL, CBR,    &C20, &C21, &C22, b, b, FLAG_TL);

        FLAG_Hemm(FLAG_RIGHT, FLAG_UPPER_TRIANGULAR, FLAG_MINUS_ONE, C22, A12, FLAG_ONE, C12);
        FLAG_Sylv_leaf(FLAG_NO_TRANSPOSE, FLAG_CONJ_TRANSPOSE, FLAG_ONE, A11, A22, C12);
        FLAG_Her2k(FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE,
                   FLAG_MINUS_ONE, A12, C12, FLAG_ONE, C11);
        FLAG_Lyap_leaf(FLAG_NO_TRANSPOSE, FLAG_ONE, A11, C11);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00, A01, A02,
                                                 A10, A11, A12,
                                  &ABL, &ABR,    A20, A21, A22, FLAG_BR);
        FLAG_Cont_with_3x3_to_2x2(&CTL, &CTR,    C00, C01, C02,
                                                 C10, C11, C12,
                                  &CBL, &CBR,    C20, C21, C22, FLAG_BR);
    }
    return FLAG_Status();
}
