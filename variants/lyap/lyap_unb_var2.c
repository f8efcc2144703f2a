#include <flag.h>

/* A X + X A^H = C. Invariant: CTR and CBR hold their parts of X, and CTL has lost
   ATR XTR^H + XTR ATR^H. */
FLAG_Error FLAG_Lyap_unb_var2(FLAG_Obj A, FLAG_Obj C)
{
    FLAG_Obj ATL, ATR,    A00,  a01,     A02,     CTL, CTR,    C00,  c01,     C02,
             ABL, ABR,    a10t, alpha11, a12t,    CBL, CBR,    c10t, gamma11, c12t,
                          A20,  a21,     A22,                  C20,  c21,     C22;

    C = FLAG_Matching_triangles(A, A, C);

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_BR);
    FLAG_Part_2x2(C, &CTL, &CTR,
                     &CBL, &CBR, 0, 0, FLAG_BR);

    while (FLAG_Obj_length(CTL) > 0) {
        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00,  &a01,     &A02,
                                            &a10t, &alpha11, &a12t,
                               ABL, ABR,    &A20,  &a21,     &A22, 1, 1, FLAG_TL);
        FLAG_Repart_2x2_to_3x3(CTL, CTR,    &C00,  &c01,     &C02,
                                            &c10t, &gamma11, &c12t,
                               CBL, CBR,    &C20,  &c21,     &C22, 1, 1, FLAG_TL);

        FLAG_Lyap_leaf(FLAG_NO_TRANSPOSE, FLAG_ONE, alpha11, gamma11);
        FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, a01, gamma11, FLAG_ONE, c01);
        FLAG_Sylv_leaf(FLAG_NO_TRANSPOSE, FLAG_CONJ_TRANSPOSE, FLAG_ONE, A00, alpha11, c01);
        FLAG_Her2(FLAG_UPPER_TRIANGULAR, FLAG_MINUS_ONE, a01, c01, C00);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00,  a01,     A02,
                                                 a10t, alpha11, a12t,
                                  &ABL, &ABR,    A20,  a21,     A22, FLAG_BR);
        FLAG_Cont_with_3x3_to_2x2(&CTL, &CTR,    C00,  c01,     C02,
                                                 c10t, gamma11, c12t,
                                  &CBL, &CBR,    C20,  c21,     C22, FLAG_BR);
    }
    return FLAG_Status();
}
