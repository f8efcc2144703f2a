#include <flag.h>

/* C := A A^T + C in the lower triangle, by outer products.
   Invariant: AL AL^T has been added to C. */
FLAG_Error FLAG_Syrk_unb_var2(FLAG_Obj A, FLAG_Obj C)
{
    FLAG_Obj AL, AR,    A0, a1, A2;

    FLAG_Part_1x2(A, &AL, &AR, 0, FLAG_LEFT);

    while (FLAG_Obj_width(AR) > 0) {
        FLAG_Repart_1x2_to_1x3(AL, AR,    &A0, &a1, &A2, 1, FLAG_RIGHT);

        FLAG_Syr(FLAG_LOWER_TRIANGULAR, FLAG_ONE, a1, C);

        FLAG_Cont_with_1x3_to_1x2(&AL, &AR,    A0, a1, A2, FLAG_LEFT);
    }
    return FLAG_Status();
}
