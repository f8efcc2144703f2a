#include <flag.h>

/* op(A) X + isgn X B = C, from the left. Invariant: CL holds its part of X, and CR is untouched. */
FLAG_Error FLAG_Sylv_unb_var1(FLAG_Trans transa, FLAG_Obj isgn, FLAG_Obj A, FLAG_Obj B, FLAG_Obj C)
{
    FLAG_Obj BTL, BTR,    B00,  b01,    B02,
             BBL, BBR,    b10t, beta11, b12t,
                          B20,  b21,    B22;
    FLAG_Obj CL,  CR,     C0, c1, C2;

    C = FLAG_Matching_triangles(A, B, C);

    FLAG_Part_2x2(B, &BTL, &BTR,
                     &BBL, &BBR, 0, 0, FLAG_TL);
    FLAG_Part_1x2(C, &CL, &CR, 0, FLAG_LEFT);

    FLAG_Workspace work = FLAG_Workspace_begin();
    const FLAG_Obj minus_isgn = FLAG_Workspace_like(&work, C, 1, 1);
    FLAG_Set(isgn, minus_isgn);
    FLAG_Scal(FLAG_MINUS_ONE, minus_isgn);

    while (FLAG_Obj_width(CR) > 0) {
        FLAG_Repart_2x2_to_3x3(BTL, BTR,    &B00,  &b01,    &B02,
                                            &b10t, &beta11, &b12t,
                               BBL, BBR,    &B20,  &b21,    &B22, 1, 1, FLAG_BR);
        FLAG_Repart_1x2_to_1x3(CL,  CR,     &C0, &c1, &C2, 1, FLAG_RIGHT);

        FLAG_Gemv(FLAG_NO_TRANSPOSE, minus_isgn, C0, b01, FLAG_ONE, c1);
        FLAG_Sylv_leaf(transa, FLAG_NO_TRANSPOSE, isgn, A, beta11, c1);

        FLAG_Cont_with_3x3_to_2x2(&BTL, &BTR,    B00,  b01,    B02,
                                                 b10t, beta11, b12t,
                                  &BBL, &BBR,    B20,  b21,    B22, FLAG_TL);
        FLAG_Cont_with_1x3_to_1x2(&CL,  &CR,     C0, c1, C2, FLAG_LEFT);
    }
    FLAG_Workspace_end(&work);
    return FLAG_Status();
}
