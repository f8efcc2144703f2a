#include <flag.h>

/* A := inv(L) A inv(L)^H = C. Invariant: ATL holds CTL, ABL holds LBR CBL, and ABR holds
   LBR CBR LBR^H. */
FLAG_Error FLAG_Eig_gest_il_blk_var4(FLAG_Obj A, FLAG_Obj L, FLAG_Dim nb)
{
    FLAG_Obj ATL, ATR,    A00, A01, A02,    LTL, LTR,    L00, L01, L02,
             ABL, ABR,    A10, A11, A12,    LBL, LBR,    L10, L11, L12,
                          A20, A21, A22,                 L20, L21, L22;

    A = FLAG_Matching_pencil(A, L);

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);
    FLAG_Part_2x2(L, &LTL, &LTR,
                     &LBL, &LBR, 0, 0, FLAG_TL);

    FLAG_Workspace work = FLAG_Workspace_begin();
    const FLAG_Obj Y = FLAG_Workspace_like(&work, A, FLAG_Obj_length(A), FLAG_Block_size(ABR, nb));

    while (FLAG_Obj_length(ABR) > 0) {
        const FLAG_Dim b = FLAG_Block_size(ABR, nb);

        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00, &A01, &A02,
                                            &A10, &A11, &A12,
                               ABL, ABR,    &A20, &A21, &A22, b, b, FLAG_BR);
        FLAG_Repart_2x2_to_3x3(LTL, LTR,    &L00, &L01, &L02,
                                            &L10, &L11, &L12,
                               LBL, LBR,    &L20, &L21, &L22, b, b, FLAG_BR);

        const FLAG_Obj Y11 = FLAG_Obj_view(Y, 0, 0, b, b);
        const FLAG_Obj Y21 = FLAG_Obj_view(Y, b, 0, FLAG_Obj_length(A21), b);

        FLAG_Trsm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG,
                  FLAG_ONE, L11, A10);
        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, L21, A10, FLAG_ONE, A20);
        FLAG_Eig_gest_diag(FLAG_INVERSE, A11, L11, Y11);
        FLAG_Hemm(FLAG_RIGHT, FLAG_LOWER_TRIANGULAR, FLAG_ONE_HALF, A11, L21, FLAG_ZERO, Y21);
        FLAG_Trsm(FLAG_RIGHT, FLAG_LOWER_TRIANGULAR, FLAG_CONJ_TRANSPOSE, FLAG_NONUNIT_DIAG,
                  FLAG_ONE, L11, A21);
        FLAG_Axpy(FLAG_MINUS_ONE, Y21, A21);
        FLAG_Her2k(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE,
                   FLAG_MINUS_ONE, A21, L21, FLAG_ONE, A22);
        FLAG_Axpy(FLAG_MINUS_ONE, Y21, A21);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00, A01, A02,
                                                 A10, A11, A12,
                                  &ABL, &ABR,    A20, A21, A22, FLAG_TL);
        FLAG_Cont_with_3x3_to_2x2(&LTL, &LTR,    L00, L01, L02,
                                                 L10, L11, L12,
                                  &LBL, &LBR,    L20, L21, L22, FLAG_TL);
    }
    FLAG_Workspace_end(&work);
    return FLAG_Status();
}
