#include <flag.h>

/* C := A B + C by columns.
   Invariant: A BL has been added to CL, and CR is untouched. */
FLAG_Error FLAG_Gemm_blk_var2(FLAG_Obj A, FLAG_Obj B, FLAG_Obj C, FLAG_Dim nb)
{
    FLAG_Obj BL, BR,    B0, B1, B2,    CL, CR,    C0, C1, C2;

    FLAG_Part_1x2(B, &BL, &BR, 0, FLAG_LEFT);
    FLAG_Part_1x2(C, &CL, &CR, 0, FLAG_LEFT);

    while (FLAG_Obj_width(BR) > 0) {
        const FLAG_Dim b = FLAG_Block_size(BR, nb);

        FLAG_Repart_1x2_to_1x3(BL, BR,    &B0, &B1, &B2, b, FLAG_RIGHT);
        FLAG_Repart_1x2_to_1x3(CL, CR,    &C0, &C1, &C2, b, FLAG_RIGHT);

        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, A, B1, FLAG_ONE, C1);

        FLAG_Cont_with_1x3_to_1x2(&BL, &BR,    B0, B1, B2, FLAG_LEFT);
        FLAG_Cont_with_1x3_to_1x2(&CL, &CR,    C0, C1, C2, FLAG_LEFT);
    }
    return FLAG_Status();
}
