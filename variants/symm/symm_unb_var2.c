#include <flag.h>

/* C := A B + C for a symmetric A in the lower triangle, by columns from the last.
   Invariant: A BR has been added to CR, and CL is untouched. */
FLAG_Error FLAG_Symm_unb_var2(FLAG_Obj A, FLAG_Obj B, FLAG_Obj C)
{
    FLAG_Obj BL, BR,    B0, b1, B2,    CL, CR,    C0, c1, C2;

    FLAG_Part_1x2(B, &BL, &BR, 0, FLAG_RIGHT);
    FLAG_Part_1x2(C, &CL, &CR, 0, FLAG_RIGHT);

    while (FLAG_Obj_width(BL) > 0) {
        FLAG_Repart_1x2_to_1x3(BL, BR,    &B0, &b1, &B2, 1, FLAG_LEFT);
        FLAG_Repart_1x2_to_1x3(CL, CR,    &C0, &c1, &C2, 1, FLAG_LEFT);

        FLAG_Symv(FLAG_LOWER_TRIANGULAR, FLAG_ONE, A, b1, FLAG_ONE, c1);

        FLAG_Cont_with_1x3_to_1x2(&BL, &BR,    B0, b1, B2, FLAG_RIGHT);
        FLAG_Cont_with_1x3_to_1x2(&CL, &CR,    C0, c1, C2, FLAG_RIGHT);
    }
    return FLAG_Status();
}
