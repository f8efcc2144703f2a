#include <flag.h>

/* C := A B + C by columns.
   Invariant: A BL has been added to CL, and CR is untouched. */
FLAG_Error FLAG_Gemm_unb_var2(FLAG_Obj A, FLAG_Obj B, FLAG_Obj C)
{
    FLAG_Obj BL, BR,    B0, b1, B2,    CL, CR,    C0, c1, C2;

    FLAG_Part_1x2(B, &BL, &BR, 0, FLAG_LEFT);
    FLAG_Part_1x2(C, &CL, &CR, 0, FLAG_LEFT);

    while (FLAG_Obj_width(BR) > 0) {
        FLAG_Repart_1x2_to_1x3(BL, BR,    &B0, &b1, &B2, 1, FLAG_RIGHT);
        FLAG_Repart_1x2_to_1x3(CL, CR,    &C0, &c1, &C2, 1, FLAG_RIGHT);

        FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_ONE, A, b1, FLAG_ONE, c1);

        FLAG_Cont_with_1x3_to_1x2(&BL, &BR,    B0, b1, B2, FLAG_LEFT);
        FLAG_Cont_with_1x3_to_1x2(&CL, &CR,    C0, c1, C2, FLAG_LEFT);
    }
    return FLAG_Status();
}
