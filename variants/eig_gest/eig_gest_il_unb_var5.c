#include <flag.h>

/* A := inv(L) A inv(L)^H = C. Invariant: ATL and ABL hold their parts of C, and ABR holds
   LBR CBR LBR^H. */
FLAG_Error FLAG_Eig_gest_il_unb_var5(FLAG_Obj A, FLAG_Obj L)
{
    FLAG_Obj ATL, ATR,    A00,  a01,     A02,     LTL, LTR,    L00,  l01,      L02,
             ABL, ABR,    a10t, alpha11, a12t,    LBL, LBR,    l10t, lambda11, l12t,
                          A20,  a21,     A22,                  L20,  l21,      L22;

    A = FLAG_Matching_pencil(A, L);

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);
    FLAG_Part_2x2(L, &LTL, &LTR,
                     &LBL, &LBR, 0, 0, FLAG_TL);

    FLAG_Workspace work = FLAG_Workspace_begin();
    const FLAG_Obj Y = FLAG_Workspace_like(&work, A, FLAG_Obj_length(A), 1);

    while (FLAG_Obj_length(ABR) > 0) {
        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00,  &a01,     &A02,
                                            &a10t, &alpha11, &a12t,
                               ABL, ABR,    &A20,  &a21,     &A22, 1, 1, FLAG_BR);
        FLAG_Repart_2x2_to_3x3(LTL, LTR,    &L00,  &l01,      &L02,
                                            &l10t, &lambda11, &l12t,
                               LBL, LBR,    &L20,  &l21,      &L22, 1, 1, FLAG_BR);

        const FLAG_Obj y21 = FLAG_Obj_view(Y, 0, 0, FLAG_Obj_length(a21), 1);

        FLAG_Hermitianize(FLAG_LOWER_TRIANGULAR, alpha11);
        FLAG_Inv_scal(lambda11, alpha11);
        FLAG_Inv_scal(lambda11, alpha11);
        FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_ONE_HALF, l21, alpha11, FLAG_ZERO, y21);
        FLAG_Inv_scal(lambda11, a21);
        FLAG_Axpy(FLAG_MINUS_ONE, y21, a21);
        FLAG_Her2(FLAG_LOWER_TRIANGULAR, FLAG_MINUS_ONE, a21, l21, A22);
        FLAG_Axpy(FLAG_MINUS_ONE, y21, a21);
        FLAG_Trsv(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, L22, a21);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00,  a01,     A02,
                                                 a10t, alpha11, a12t,
                                  &ABL, &ABR,    A20,  a21,     A22, FLAG_TL);
        FLAG_Cont_with_3x3_to_2x2(&LTL, &LTR,    L00,  l01,      L02,
                                                 l10t, lambda11, l12t,
                                  &LBL, &LBR,    L20,  l21,      L22, FLAG_TL);
    }
    FLAG_Workspace_end(&work);
    return FLAG_Status();
}
