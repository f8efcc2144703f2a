#include <flag.h>

/* C := A B + C for a symmetric A in the lower triangle, by columns from the last.
   Invariant: A BR has been added to CR, and CL is untouched. */
FLAG_Error FLAG_Symm_blk_var2(FLAG_Obj A, FLAG_Obj B, FLAG_Obj C, FLAG_Dim nb)
{
    FLAG_Obj BL, BR,    B0, B1, B2,    CL, CR,    C0, C1, C2;

    FLAG_Part_1x2(B, &BL, &BR, 0, FLAG_RIGHT);
    FLAG_Part_1x2(C, &CL, &CR, 0, FLAG_RIGHT);

    while (FLAG_Obj_width(BL) > 0) {
        const FLAG_Dim b = FLAG_Block_size(BL, nb);

        FLAG_Repart_1x2_to_1x3(BL, BR,    &B0, &B1, &B2, b, FLAG_LEFT);
        FLAG_Repart_1x2_to_1x3(CL, CR,    &C0, &C1, &C2, b, FLAG_LEFT);

        FLAG_Symm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_ONE, A, B1, FLAG_ONE, C1);

        FLAG_Cont_with_1x3_to_1x2(&BL, &BR,    B0, B1, B2, FLAG_RIGHT);
        FLAG_Cont_with_1x3_to_1x2(&CL, &CR,    C0, C1, C2, FLAG_RIGHT);
    }
    return FLAG_Status();
}
