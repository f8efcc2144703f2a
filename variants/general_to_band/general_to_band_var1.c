#include <flag.h>

/* Factors the panel P, and applies its Q^H = I - V U^H to C. */
static void eliminate(FLAG_Obj P, FLAG_Obj t, FLAG_Obj C, FLAG_Obj tall)
{
    const FLAG_Dim b = FLAG_Obj_length(t);
    const FLAG_Obj VU = FLAG_Obj_view(tall, 0, 0, FLAG_Obj_length(C), 2 * b);
    const FLAG_Obj Y = FLAG_Obj_view(tall, 0, 2 * b, FLAG_Obj_width(C), b);
    FLAG_Obj V, U;

    FLAG_Part_1x2(VU, &V, &U, b, FLAG_LEFT);
    FLAG_QR_panel_expanded(P, t, VU);
    FLAG_Gemm(FLAG_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE, FLAG_ONE, C, U, FLAG_ZERO, Y);
    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_TRANSPOSE, FLAG_MINUS_ONE, V, Y, FLAG_ONE, C);
}

/* Right-looking reduction to an upper band: a step of QR, and then one of LQ, which is QR on the
   transpose. Invariant: ATL, ATR and ABL hold their parts of the band and of the reflectors, and
   those have been applied to ABR. */
FLAG_Error FLAG_General_to_band_var1(FLAG_Obj A, FLAG_Dim k, FLAG_Obj tu, FLAG_Obj tv)
{
    FLAG_Obj ATL, ATR,    A00, A01, A02,    uT,    u0,    vT,
             ABL, ABR,    A10, A11, A12,    uB,    u1,    vB,    v1,
                          A20, A21, A22,           u2,           v2;
    FLAG_Obj AB1, AB2;

    A = FLAG_Matching_general_to_band(A, k, tu, tv);

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);
    FLAG_Part_2x1(tu, &uT,
                      &uB, 0, FLAG_TOP);

    const FLAG_Dim widest = FLAG_Block_size(uB, k);
    FLAG_Workspace work = FLAG_Workspace_begin();
    const FLAG_Obj tall = FLAG_Workspace_like(&work, A, FLAG_Obj_length(A), 3 * widest);

    while (FLAG_Obj_width(ABR) > 0 && FLAG_Obj_length(uB) > 0) {
        const FLAG_Dim b = FLAG_Block_size(uB, k);

        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00, &A01, &A02,
                                            &A10, &A11, &A12,
                               ABL, ABR,    &A20, &A21, &A22, b, b, FLAG_BR);
        FLAG_Repart_2x1_to_3x1(uT,    &u0,
                                      &u1,
                               uB,    &u2, b, FLAG_BOTTOM);

        FLAG_Merge_2x1(A11, A21, &AB1);
        FLAG_Merge_2x1(A12, A22, &AB2);
        FLAG_Part_2x1(tv, &vT, &vB, FLAG_Obj_length(u0), FLAG_TOP);
        FLAG_Part_2x1(vB, &v1, &v2, b, FLAG_TOP);

        eliminate(AB1, u1, AB2, tall);
        eliminate(FLAG_Obj_transposed(A12), v1, FLAG_Obj_transposed(A22), tall);
        FLAG_Conjugate(v1);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00, A01, A02,
                                                 A10, A11, A12,
                                  &ABL, &ABR,    A20, A21, A22, FLAG_TL);
        FLAG_Cont_with_3x1_to_2x1(&uT,    u0,
                                          u1,
                                  &uB,    u2, FLAG_TOP);
    }
    FLAG_Workspace_end(&work);
    return FLAG_Status();
}
