#include <flag.h>

/* A stands for A - L R^T, with the first `rank` columns of L and R. This factors its first k
   columns, and defers the update of the others: their Q^H = I - V U^H adds V to L, and their
   transpose times conj(U) to R. The columns of L beyond those hold U. Returns the new rank. */
static FLAG_Dim eliminate(FLAG_Obj A, FLAG_Dim k, FLAG_Obj t, FLAG_Obj L, FLAG_Obj R, FLAG_Dim rank,
                          FLAG_Obj S)
{
    FLAG_Obj A1, A2;
    FLAG_Part_1x2(A, &A1, &A2, k, FLAG_LEFT);

    const FLAG_Dim b = FLAG_Obj_length(t), m = FLAG_Obj_length(A);
    const FLAG_Dim n1 = FLAG_Obj_width(A1), n2 = FLAG_Obj_width(A2);
    const FLAG_Obj L0 = FLAG_Obj_view(L, 0, 0, m, rank),    U = FLAG_Obj_view(L, 0, rank + b, m, b),
                   R10 = FLAG_Obj_view(R, 0, 0, n1, rank),
                   R20 = FLAG_Obj_view(R, n1, 0, n2, rank), R21 = FLAG_Obj_view(R, n1, rank, n2, b);
    S = FLAG_Obj_view(S, 0, 0, rank, b);

    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_TRANSPOSE, FLAG_MINUS_ONE, L0, R10, FLAG_ONE, A1);
    FLAG_QR_panel_expanded(A1, t, FLAG_Obj_view(L, 0, rank, m, 2 * b));
    FLAG_Gemm(FLAG_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE, FLAG_ONE, A2, U, FLAG_ZERO, R21);
    FLAG_Gemm(FLAG_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE, FLAG_ONE, L0, U, FLAG_ZERO, S);
    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, R20, S, FLAG_ONE, R21);
    return rank + b;
}

/* The rows of A from number i on. */
static FLAG_Obj from_row(FLAG_Obj A, FLAG_Dim i)
{
    FLAG_Obj AT, AB;
    FLAG_Part_2x1(A, &AT, &AB, i, FLAG_TOP);
    return AB;
}

/* Reduction to an upper band with deferred updates, which is to variant 1 what LAPACK's gebrd is to
   gebd2. Invariant: ATL, ATR and ABL are final, and the trailing matrix is ABR - LB RB^T, with the
   first `rank` columns of those. */
FLAG_Error FLAG_General_to_band_var2(FLAG_Obj A, FLAG_Dim k, FLAG_Obj tu, FLAG_Obj tv, FLAG_Dim nb)
{
    FLAG_Obj ATL, ATR,    A00, A01, A02,    uT,    u0,
             ABL, ABR,    A10, A11, A12,    uB,    u1,    v1,
                          A20, A21, A22,           u2,    v2;
    FLAG_Obj AB2;
    FLAG_Dim rank = 0;

    A = FLAG_Matching_general_to_band(A, k, tu, tv);

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);
    FLAG_Part_2x1(tu, &uT,
                      &uB, 0, FLAG_TOP);

    const FLAG_Dim widest = FLAG_Block_size(uB, k), most = 2 * FLAG_Block_size(uB, nb);
    FLAG_Workspace work = FLAG_Workspace_begin();
    const FLAG_Obj L = FLAG_Workspace_like(&work, A, FLAG_Obj_length(A), most + 3 * widest);
    const FLAG_Obj R = FLAG_Workspace_like(&work, A, FLAG_Obj_width(A), most + 3 * widest);
    const FLAG_Obj S = FLAG_Workspace_like(&work, A, most + widest, widest);

    while (most > 0 && FLAG_Obj_width(ABR) > 0 && FLAG_Obj_length(uB) > 0) {
        const FLAG_Dim b = FLAG_Block_size(uB, k), j = FLAG_Obj_length(uT);
        const FLAG_Obj LB = from_row(L, j), L2 = from_row(LB, b);
        const FLAG_Obj RB = from_row(R, j), R2 = from_row(RB, b);

        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00, &A01, &A02,
                                            &A10, &A11, &A12,
                               ABL, ABR,    &A20, &A21, &A22, b, b, FLAG_BR);
        FLAG_Repart_2x1_to_3x1(uT,    &u0,
                                      &u1,
                               uB,    &u2, b, FLAG_BOTTOM);

        FLAG_Merge_2x1(A12, A22, &AB2);
        FLAG_Part_2x1(from_row(tv, j), &v1, &v2, b, FLAG_TOP);

        rank = eliminate(ABR, b, u1, LB, RB, rank, S);
        rank = eliminate(FLAG_Obj_transposed(AB2), b, v1, R2, LB, rank, S);
        FLAG_Conjugate(v1);

        if (rank >= most || FLAG_Obj_length(u2) == 0) {
            FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_TRANSPOSE, FLAG_MINUS_ONE,
                      FLAG_Obj_view(L2, 0, 0, FLAG_Obj_length(L2), rank),
                      FLAG_Obj_view(R2, 0, 0, FLAG_Obj_length(R2), rank), FLAG_ONE, A22);
            rank = 0;
        }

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
