/* A variant of your own: the solve with a triangle, by blocks. It holds no index and no error
   check, and serves all four types. */
#include <flag.h>

/* B := inv(L) B. Invariant: BT holds its part of the solution, and BB is untouched. */
static FLAG_Error forward_substitution(FLAG_Obj L, FLAG_Obj B, FLAG_Dim nb)
{
    FLAG_Obj LTL, LTR,    L00, L01, L02,    BT,    B0,
             LBL, LBR,    L10, L11, L12,    BB,    B1,
                          L20, L21, L22,           B2;

    FLAG_Part_2x2(L, &LTL, &LTR,
                     &LBL, &LBR, 0, 0, FLAG_TL);
    FLAG_Part_2x1(B, &BT,
                     &BB, 0, FLAG_TOP);

    while (FLAG_Obj_max_dim(LBR) > 0) {
        const FLAG_Dim b = FLAG_Block_size(LBR, nb);

        FLAG_Repart_2x2_to_3x3(LTL, LTR,    &L00, &L01, &L02,
                                            &L10, &L11, &L12,
                               LBL, LBR,    &L20, &L21, &L22, b, b, FLAG_BR);
        FLAG_Repart_2x1_to_3x1(BT,    &B0,
                                      &B1,
                               BB,    &B2, b, FLAG_BOTTOM);

        /* B1 := inv(L11) (B1 - L10 B0) */
        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, L10, B0, FLAG_ONE, B1);
        FLAG_Trsm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG,
                  FLAG_ONE, L11, B1);

        FLAG_Cont_with_3x3_to_2x2(&LTL, &LTR,    L00, L01, L02,
                                                 L10, L11, L12,
                                  &LBL, &LBR,    L20, L21, L22, FLAG_TL);
        FLAG_Cont_with_3x1_to_2x1(&BT,    B0,
                                          B1,
                                  &BB,    B2, FLAG_TOP);
    }
    return FLAG_Status();
}

int main(void)
{
    const double squares[] = {1, 4, 9, 16, 25, 36, 49};
    FLAG_Obj L, x;

    FLAG_Init();
    FLAG_Obj_create(FLAG_DOUBLE, 7, 7, &L);
    FLAG_Obj_create(FLAG_DOUBLE, 7, 1, &x);
    FLAG_Obj_set_from_buffer(squares, &x);
    FLAG_Set(FLAG_ONE, L); /* a triangle of ones adds up, so its inverse takes differences */

    const FLAG_Error error = forward_substitution(L, x, 3);
    FLAG_Obj_show("x^T = [", FLAG_Obj_transposed(x), "%g", "]");

    FLAG_Obj_free(&x);
    FLAG_Obj_free(&L);
    FLAG_Finalize();
    return error != FLAG_SUCCESS;
}

/* Output:
x^T = [
1 3 5 7 9 11 13
]
*/
