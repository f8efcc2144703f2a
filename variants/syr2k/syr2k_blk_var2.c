#include <flag.h>

/* C := A B^T + B A^T + C in the lower triangle, by outer products.
   Invariant: AL BL^T + BL AL^T has been added to C. */
FLAG_Error FLAG_Syr2k_blk_var2(FLAG_Obj A, FLAG_Obj B, FLAG_Obj C, FLAG_Dim nb)
{
    FLAG_Obj AL, AR,    A0, A1, A2,    BL, BR,    B0, B1, B2;

    FLAG_Part_1x2(A, &AL, &AR, 0, FLAG_LEFT);
    FLAG_Part_1x2(B, &BL, &BR, 0, FLAG_LEFT);

    while (FLAG_Obj_width(AR) > 0) {
        const FLAG_Dim b = FLAG_Block_size(AR, nb);

        FLAG_Repart_1x2_to_1x3(AL, AR,    &A0, &A1, &A2, b, FLAG_RIGHT);
        FLAG_Repart_1x2_to_1x3(BL, BR,    &B0, &B1, &B2, b, FLAG_RIGHT);

        FLAG_Syr2k(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_ONE, A1, B1, FLAG_ONE, C);

        FLAG_Cont_with_1x3_to_1x2(&AL, &AR,    A0, A1, A2, FLAG_LEFT);
        FLAG_Cont_with_1x3_to_1x2(&BL, &BR,    B0, B1, B2, FLAG_LEFT);
    }
    return FLAG_Status();
}
