#include <flag.h>

/* LU by rows. Invariant: ATL and ATR hold their parts of L and U,
   and the rest of A is untouched. */
FLAG_Error FLAG_LU_nopiv_blk_var2(FLAG_Obj A, FLAG_Dim nb)
{
    FLAG_Obj ATL, ATR,    A00, A01, A02,
             ABL, ABR,    A10, A11, A12,
                          A20, A21, A22;

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);

    while (FLAG_Obj_min_dim(ABR) > 0) {
        const FLAG_Dim b = FLAG_Block_size(ABR, nb);

        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00, &A01, &A02,
                                            &A10, &A11, &A12,
                               ABL, ABR,    &A20, &A21, &A22, b, b, FLAG_BR);

        FLAG_Trsm(FLAG_RIGHT, FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG,
                  FLAG_ONE, A00, A10);
        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A10, A01, FLAG_ONE, A11);
        FLAG_LU_nopiv_diag(A11);
        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A10, A02, FLAG_ONE, A12);
        FLAG_Trsm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_UNIT_DIAG,
                  FLAG_ONE, A11, A12);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00, A01, A02,
                                                 A10, A11, A12,
                                  &ABL, &ABR,    A20, A21, A22, FLAG_TL);
    }

    /* What is left of a tall matrix */
    FLAG_Trsm(FLAG_RIGHT, FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG,
              FLAG_ONE, ATL, ABL);
    return FLAG_Status();
}
