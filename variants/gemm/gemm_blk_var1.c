#include <flag.h>

/* C := A B + C by rows.
   Invariant: AT B has been added to CT, and CB is untouched. */
FLAG_Error FLAG_Gemm_blk_var1(FLAG_Obj A, FLAG_Obj B, FLAG_Obj C, FLAG_Dim nb)
{
    FLAG_Obj AT,    A0,    CT,    C0,
             AB,    A1,    CB,    C1,
                    A2,           C2;

    FLAG_Part_2x1(A, &AT,
                     &AB, 0, FLAG_TOP);
    FLAG_Part_2x1(C, &CT,
                     &CB, 0, FLAG_TOP);

    while (FLAG_Obj_length(AB) > 0) {
        const FLAG_Dim b = FLAG_Block_size(AB, nb);

        FLAG_Repart_2x1_to_3x1(AT,    &A0,
                                      &A1,
                               AB,    &A2, b, FLAG_BOTTOM);
        FLAG_Repart_2x1_to_3x1(CT,    &C0,
                                      &C1,
                               CB,    &C2, b, FLAG_BOTTOM);

        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, A1, B, FLAG_ONE, C1);

        FLAG_Cont_with_3x1_to_2x1(&AT,    A0,
                                          A1,
                                  &AB,    A2, FLAG_TOP);
        FLAG_Cont_with_3x1_to_2x1(&CT,    C0,
                                          C1,
                                  &CB,    C2, FLAG_TOP);
    }
    return FLAG_Status();
}
