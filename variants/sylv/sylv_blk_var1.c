#include <flag.h>

/* op(A) X + isgn X B = C, from the left. Invariant: CL holds its part of X, and CR is untouched. */
FLAG_Error FLAG_Sylv_blk_var1(FLAG_Trans transa, FLAG_Obj isgn, FLAG_Obj A, FLAG_Obj B, FLAG_Obj C,
                              FLAG_Dim nb)
{
    FLAG_Obj BTL, BTR,    B00, B01, B02,
             BBL, BBR,    B10, B11, B12,
                          B20, B21, B22;
    FLAG_Obj CL,  CR,     C0, C1, C2;

    C = FLAG_Matching_triangles(A, B, C);

    FLAG_Part_2x2(B, &BTL, &BTR,
                     &BBL, &BBR, 0, 0, FLAG_TL);
    FLAG_Part_1x2(C, &CL, &CR, 0, FLAG_LEFT);

    FLAG_Workspace work = FLAG_Workspace_begin();
    const FLAG_Obj minus_isgn = FLAG_Workspace_like(&work, C, 1, 1);
    FLAG_Set(isgn, minus_isgn);
    FLAG_Scal(FLAG_MINUS_ONE, minus_isgn);

    while (FLAG_Obj_width(CR) > 0) {
        const FLAG_Dim b = FLAG_Block_size(CR, nb);

        FLAG_Repart_2x2_to_3x3(BTL, BTR,    &B00, &B01, &B02,
                                            &B10, &B11, &B12,
                               BBL, BBR,    &B20, &B21, &B22, b, b, FLAG_BR);
        FLAG_Repart_1x2_to_1x3(CL,  CR,     &C0, &C1, &C2, b, FLAG_RIGHT);

        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, minus_isgn, C0, B01, FLAG_ONE, C1);
        FLAG_Sylv_leaf(transa, FLAG_NO_TRANSPOSE, isgn, A, B11, C1);

        FLAG_Cont_with_3x3_to_2x2(&BTL, &BTR,    B00, B01, B02,
                                                 B10, B11, B12,
                                  &BBL, &BBR,    B20, B21, B22, FLAG_TL);
        FLAG_Cont_with_1x3_to_1x2(&CL,  &CR,     C0, C1, C2, FLAG_LEFT);
    }
    FLAG_Workspace_end(&work);
    return FLAG_Status();
}
