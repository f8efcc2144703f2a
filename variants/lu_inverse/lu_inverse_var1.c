#include <flag.h>

/* Solves X L = inv(U). Each block of columns of L moves to W just before X takes its place.
   Invariant: ATR and ABR hold their columns of X, and the rest of A is untouched. */
FLAG_Error FLAG_LU_inverse_var1(FLAG_Obj A, FLAG_Obj W)
{
    FLAG_Obj ATL, ATR,    A00, A01, A02,
             ABL, ABR,    A10, A11, A12,
                          A20, A21, A22;
    FLAG_Obj A1, A2, AB1, L11, L21;

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_BR);

    while (FLAG_Obj_max_dim(ATL) > 0) {
        const FLAG_Dim b = FLAG_Block_size(ATL, FLAG_Obj_width(W));

        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00, &A01, &A02,
                                            &A10, &A11, &A12,
                               ABL, ABR,    &A20, &A21, &A22, b, b, FLAG_TL);

        FLAG_Merge_2x1(A11, A21, &AB1);
        FLAG_Merge_2x1(A01, AB1, &A1);
        FLAG_Merge_2x1(ATR, ABR, &A2);
        const FLAG_Obj LB1 = FLAG_Obj_view(W, 0, 0, FLAG_Obj_length(AB1), b);
        FLAG_Part_2x1(LB1, &L11,
                           &L21, b, FLAG_TOP);

        FLAG_Copy(AB1, LB1);
        FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, AB1);
        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A2, L21, FLAG_ONE, A1);
        FLAG_Trsm(FLAG_RIGHT, FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_UNIT_DIAG,
                  FLAG_ONE, L11, A1);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00, A01, A02,
                                                 A10, A11, A12,
                                  &ABL, &ABR,    A20, A21, A22, FLAG_BR);
    }
    return FLAG_Status();
}
