#include "textbook.h"

/* clang-format off */
static FLAG_Error chol(FLAG_Obj A, FLAG_Dim nb)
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

        FLAG_Chol_diag(A11);
        FLAG_Trsm(FLAG_RIGHT, FLAG_LOWER_TRIANGULAR, FLAG_CONJ_TRANSPOSE, FLAG_NONUNIT_DIAG,
                  FLAG_ONE, A11, A21);
        FLAG_Herk(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A21, FLAG_ONE, A22);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00, A01, A02,
                                                 A10, A11, A12,
                                  &ABL, &ABR,    A20, A21, A22, FLAG_TL);
    }
    return FLAG_Status();
}

static FLAG_Error lu(FLAG_Obj A, FLAG_Obj p, FLAG_Dim nb)
{
    FLAG_Obj ATL, ATR,    A00, A01, A02,    pT,    p0,
             ABL, ABR,    A10, A11, A12,    pB,    p1,
                          A20, A21, A22,           p2;
    FLAG_Obj AB0, AB1, AB2;

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);
    FLAG_Part_2x1(p, &pT,
                     &pB, 0, FLAG_TOP);

    while (FLAG_Obj_min_dim(ABR) > 0) {
        const FLAG_Dim b = FLAG_Block_size(ABR, nb);

        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00, &A01, &A02,
                                            &A10, &A11, &A12,
                               ABL, ABR,    &A20, &A21, &A22, b, b, FLAG_BR);
        FLAG_Repart_2x1_to_3x1(pT,    &p0,
                                      &p1,
                               pB,    &p2, b, FLAG_BOTTOM);

        FLAG_Merge_2x1(A10, A20, &AB0);
        FLAG_Merge_2x1(A11, A21, &AB1);
        FLAG_Merge_2x1(A12, A22, &AB2);

        FLAG_LU_piv_panel(AB1, p1);
        FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, p1, AB2);
        FLAG_Trsm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_UNIT_DIAG,
                  FLAG_ONE, A11, A12);
        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A21, A12, FLAG_ONE, A22);
        FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, p1, AB0);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00, A01, A02,
                                                 A10, A11, A12,
                                  &ABL, &ABR,    A20, A21, A22, FLAG_TL);
        FLAG_Cont_with_3x1_to_2x1(&pT,    p0,
                                          p1,
                                  &pB,    p2, FLAG_TOP);
    }
    return FLAG_Status();
}

const Variant textbook_chol = {"textbook", FLAG_FUNCTION(chol), .kind = FLAG_BLOCKED};
const Variant textbook_lu = {"textbook", FLAG_FUNCTION(lu), .kind = FLAG_BLOCKED};
/* clang-format on */
