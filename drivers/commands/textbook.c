#include "textbook.h"

/* clang-format off */
static FLAG_Error chol(FLAG_Obj A, FLAG_Dim nb)
{
    FLAG_Obj A11, A12,
             A21, A22 = A;

    while (FLAG_Obj_length(A22) > 0) {
        const FLAG_Dim b = FLAG_Block_size(A22, nb);

        FLAG_Part_2x2(A22, &A11, &A12,
                           &A21, &A22, b, b, FLAG_TL);

        FLAG_Chol_diag(A11);
        FLAG_Trsm(FLAG_RIGHT, FLAG_LOWER_TRIANGULAR, FLAG_CONJ_TRANSPOSE, FLAG_NONUNIT_DIAG,
                  FLAG_ONE, A11, A21);
        FLAG_Herk(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A21, FLAG_ONE, A22);
    }
    return FLAG_Status();
}

static FLAG_Error lu(FLAG_Obj A, FLAG_Obj p, FLAG_Dim nb)
{
    FLAG_Obj ATL, ATR,    A11, A12,    p1,
             ABL, ABR,    A21, A22,    p2 = p,
             AB1, AB2;

    for (FLAG_Dim k = 0; k < FLAG_Obj_min_dim(A); k += nb) {
        FLAG_Part_2x2(A, &ATL, &ATR,
                         &ABL, &ABR, k, k, FLAG_TL);

        const FLAG_Dim b = FLAG_Block_size(ABR, nb);

        FLAG_Part_2x2(ABR, &A11, &A12,
                           &A21, &A22, b, b, FLAG_TL);
        FLAG_Part_1x2(ABR, &AB1, &AB2, b, FLAG_LEFT);
        FLAG_Part_2x1(p2, &p1,
                          &p2, b, FLAG_TOP);

        FLAG_LU_piv_panel(AB1, p1);
        FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, p1, AB2);
        FLAG_Trsm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_UNIT_DIAG,
                  FLAG_ONE, A11, A12);
        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A21, A12, FLAG_ONE, A22);
        FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, p1, ABL);
    }
    return FLAG_Status();
}

const Variant textbook_chol = {"chol", "textbook", NULL, VARIANT_blk, {.blk_A = chol}};
const Variant textbook_lu = {"lu", "textbook", NULL, VARIANT_blk, {.blk_A_p = lu}};
/* clang-format on */
