#include <flag.h>

/* Right-looking reduction to a band. With Q = I - U V^H from the QR of the panel below the band,

       Q^H A Q = A - V W^H - W V^H,   where W = A U - V (U^H A U) / 2.

   Invariant: ATL and ABL hold their parts of the band and of the reflectors, and those have been
   applied to ABR from both sides. */
FLAG_Error FLAG_Hermitian_to_band_var1(FLAG_Obj A, FLAG_Dim k, FLAG_Obj t)
{
    FLAG_Obj ATL, ATR,    A00, A01, A02,    tT,    t0,
             ABL, ABR,    A10, A11, A12,    tB,    t1,
                          A20, A21, A22,           t2;
    FLAG_Obj V, U;

    A = FLAG_Matching_hermitian_to_band(A, k, t);

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);
    FLAG_Part_2x1(t, &tT,
                     &tB, 0, FLAG_TOP);

    const FLAG_Dim widest = FLAG_Block_size(tB, k);
    FLAG_Workspace work = FLAG_Workspace_begin();
    const FLAG_Obj tall = FLAG_Workspace_like(&work, A, FLAG_Obj_length(A), 3 * widest);
    const FLAG_Obj small = FLAG_Workspace_like(&work, A, widest, widest);

    while (FLAG_Obj_length(ABR) > 0 && FLAG_Obj_length(tB) > 0) {
        const FLAG_Dim b = FLAG_Block_size(tB, k), m = FLAG_Obj_length(ABR) - k;
        const FLAG_Obj VU = FLAG_Obj_view(tall, 0, 0, m, 2 * b);
        const FLAG_Obj W = FLAG_Obj_view(tall, 0, 2 * b, m, b);
        const FLAG_Obj M = FLAG_Obj_view(small, 0, 0, b, b);

        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00, &A01, &A02,
                                            &A10, &A11, &A12,
                               ABL, ABR,    &A20, &A21, &A22, k, k, FLAG_BR);
        FLAG_Repart_2x1_to_3x1(tT,    &t0,
                                      &t1,
                               tB,    &t2, b, FLAG_BOTTOM);
        FLAG_Part_1x2(VU, &V, &U, b, FLAG_LEFT);

        FLAG_QR_panel_expanded(A21, t1, VU);
        FLAG_Hemm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_ONE, A22, U, FLAG_ZERO, W);
        FLAG_Gemm(FLAG_CONJ_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, U, W, FLAG_ZERO, M);
        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE_HALF, V, M, FLAG_ONE, W);
        FLAG_Her2k(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, V, W, FLAG_ONE, A22);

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
