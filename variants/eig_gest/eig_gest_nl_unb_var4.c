#include <flag.h>

/* A := L^H A L. Invariant: ATL holds LTL^H ATL LTL, ABL holds ABL LTL, and ABR is untouched. */
FLAG_Error FLAG_Eig_gest_nl_unb_var4(FLAG_Obj A, FLAG_Obj L)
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
    const FLAG_Obj Y = FLAG_Workspace_like(&work, A, 1, FLAG_Obj_width(A));

    while (FLAG_Obj_length(ABR) > 0) {
        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00,  &a01,     &A02,
                                            &a10t, &alpha11, &a12t,
                               ABL, ABR,    &A20,  &a21,     &A22, 1, 1, FLAG_BR);
        FLAG_Repart_2x2_to_3x3(LTL, LTR,    &L00,  &l01,      &L02,
                                            &l10t, &lambda11, &l12t,
                               LBL, LBR,    &L20,  &l21,      &L22, 1, 1, FLAG_BR);

        const FLAG_Obj y10t = FLAG_Obj_view(Y, 0, 0, 1, FLAG_Obj_width(a10t));

        FLAG_Hermitianize(FLAG_LOWER_TRIANGULAR, alpha11);
        FLAG_Gemv(FLAG_TRANSPOSE, FLAG_ONE_HALF, l10t, alpha11, FLAG_ZERO, y10t);
        FLAG_Axpy(FLAG_ONE, y10t, a10t);
        FLAG_Her2k(FLAG_LOWER_TRIANGULAR, FLAG_CONJ_TRANSPOSE, FLAG_ONE, a10t, l10t, FLAG_ONE, A00);
        FLAG_Axpy(FLAG_ONE, y10t, a10t);
        FLAG_Scal(lambda11, a10t);
        FLAG_Scal(lambda11, alpha11);
        FLAG_Scal(lambda11, alpha11);
        FLAG_Ger(FLAG_ONE, a21, l10t, A20);
        FLAG_Scal(lambda11, a21);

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
