#include <flag.h>

/* X := X + alpha V (W^H U), with room for that product in S */
static void add_term(FLAG_Obj alpha, FLAG_Obj V, FLAG_Obj W, FLAG_Obj U, FLAG_Obj S, FLAG_Obj X)
{
    S = FLAG_Obj_view(S, 0, 0, FLAG_Obj_width(W), FLAG_Obj_width(U));
    FLAG_Gemm(FLAG_CONJ_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, W, U, FLAG_ZERO, S);
    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, alpha, V, S, FLAG_ONE, X);
}

/* Reduction to a band with deferred updates, which is to variant 1 what LAPACK's hetrd is to hetd2.
   Invariant: ATL and ABL are final, and the trailing matrix is ABR - VB WB^H - WB VB^H, with the
   first r columns of those. */
FLAG_Error FLAG_Hermitian_to_band_var2(FLAG_Obj A, FLAG_Dim k, FLAG_Obj t, FLAG_Dim nb)
{
    FLAG_Obj ATL, ATR,    A00, A01, A02,    tT,    t0,
             ABL, ABR,    A10, A11, A12,    tB,    t1,
                          A20, A21, A22,           t2;
    FLAG_Dim r = 0;

    A = FLAG_Matching_hermitian_to_band(A, k, t);

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);
    FLAG_Part_2x1(t, &tT,
                     &tB, 0, FLAG_TOP);

    const FLAG_Dim widest = FLAG_Block_size(tB, k), most = FLAG_Block_size(tB, nb);
    FLAG_Workspace work = FLAG_Workspace_begin();
    const FLAG_Obj V = FLAG_Workspace_like(&work, A, FLAG_Obj_length(A), most + 2 * widest);
    const FLAG_Obj W = FLAG_Workspace_like(&work, A, FLAG_Obj_length(A), most + widest);
    const FLAG_Obj S = FLAG_Workspace_like(&work, A, most + widest, widest);

    while (most > 0 && FLAG_Obj_length(ABR) > 0 && FLAG_Obj_length(tB) > 0) {
        const FLAG_Dim b = FLAG_Block_size(tB, k), m = FLAG_Obj_length(ABR) - k;
        const FLAG_Dim i1 = FLAG_Obj_length(ATL), i2 = i1 + k;
        const FLAG_Obj V10 = FLAG_Obj_view(V, i1, 0, k, r), W10 = FLAG_Obj_view(W, i1, 0, k, r),
                       V20 = FLAG_Obj_view(V, i2, 0, m, r), W20 = FLAG_Obj_view(W, i2, 0, m, r),
                       V21 = FLAG_Obj_view(V, i2, r, m, b), W21 = FLAG_Obj_view(W, i2, r, m, b),
                       U = FLAG_Obj_view(V, i2, r + b, m, b);

        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00, &A01, &A02,
                                            &A10, &A11, &A12,
                               ABL, ABR,    &A20, &A21, &A22, k, k, FLAG_BR);
        FLAG_Repart_2x1_to_3x1(tT,    &t0,
                                      &t1,
                               tB,    &t2, b, FLAG_BOTTOM);

        FLAG_Her2k(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, V10, W10,
                   FLAG_ONE, A11);
        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_CONJ_TRANSPOSE, FLAG_MINUS_ONE, V20, W10, FLAG_ONE, A21);
        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_CONJ_TRANSPOSE, FLAG_MINUS_ONE, W20, V10, FLAG_ONE, A21);

        FLAG_QR_panel_expanded(A21, t1, FLAG_Obj_view(V, i2, r, m, 2 * b));

        FLAG_Hemm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_ONE, A22, U, FLAG_ZERO, W21);
        add_term(FLAG_MINUS_ONE, V20, W20, U, S, W21);
        add_term(FLAG_MINUS_ONE, W20, V20, U, S, W21);
        add_term(FLAG_MINUS_ONE_HALF, V21, U, W21, S, W21);
        r += b;

        if (r >= most || FLAG_Obj_length(t2) == 0) {
            FLAG_Her2k(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE,
                       FLAG_Obj_view(V, i2, 0, m, r), FLAG_Obj_view(W, i2, 0, m, r), FLAG_ONE, A22);
            r = 0;
        }

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00, A01, A02,
                                                 A10, A11, A12,
                                  &ABL, &ABR,    A20, A21, A22, FLAG_TL);
        FLAG_Cont_with_3x1_to_2x1(&tT,    t0,
                                          t1,
                                  &tB,    t2, FLAG_TOP);
    }
    FLAG_Workspace_end(&work);
    return FLAG_Status();
}
