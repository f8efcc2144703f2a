#include <flag.h>

/* The lower triangle of L^H L. Invariant: ATL holds its part of the result,
   and the rest of A is untouched. */
FLAG_Error FLAG_Ttmm_blk_var2(FLAG_Obj A, FLAG_Dim nb)
{
    FLAG_Obj ATL, ATR,    A00, A01, A02,
             ABL, ABR,    A10, A11, A12,
                          A20, A21, A22;

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);

    while (FLAG_Obj_max_dim(ABR) > 0) {
        const FLAG_Dim b = FLAG_Block_size(ABR, nb);

        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00, &A01, &A02,
                                            &A10, &A11, &A12,
                               ABL, ABR,    &A20, &A21, &A22, b, b, FLAG_BR);

        FLAG_Trmm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_CONJ_TRANSPOSE, FLAG_NONUNIT_DIAG,
                  FLAG_ONE, A11, A10);
        FLAG_Gemm(FLAG_CONJ_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, A21, A20, FLAG_ONE, A10);
        FLAG_Ttmm_diag(A11);
        FLAG_Herk(FLAG_LOWER_TRIANGULAR, FLAG_CONJ_TRANSPOSE, FLAG_ONE, A21, FLAG_ONE, A11);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00, A01, A02,
                                                 A10, A11, A12,
                                  &ABL, &ABR,    A20, A21, A22, FLAG_TL);
    }
    return FLAG_Status();
}
