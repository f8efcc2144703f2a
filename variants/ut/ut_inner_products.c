#include <flag.h>

static FLAG_Dim least(FLAG_Dim a, FLAG_Dim b)
{
    return a < b ? a : b;
}

/* The triangles of T := the diagonal blocks of G. */
static void take_blocks(FLAG_Obj G, FLAG_Obj T)
{
    const FLAG_Dim n = FLAG_Obj_width(G), nb = FLAG_Obj_length(T);
    for (FLAG_Dim j = 0; j < n; j += nb) {
        const FLAG_Dim b = least(nb, n - j);
        FLAG_Copyr(FLAG_UPPER_TRIANGULAR, FLAG_Obj_view(G, j, j, b, b), FLAG_Obj_view(T, 0, j, b, b));
    }
}

/* Invariant: TL holds the inner products of the reflectors in ATL and ABL. */
FLAG_Error FLAG_UT_inner_products(FLAG_Obj A, FLAG_Obj T, FLAG_Dim blocks)
{
    FLAG_Obj ATL, ATR,    A00, A01, A02,    TL, TR,    T0, T1, T2,
             ABL, ABR,    A10, A11, A12,
                          A20, A21, A22;

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);
    FLAG_Part_1x2(T, &TL, &TR, 0, FLAG_LEFT);

    const FLAG_Dim k = FLAG_Obj_min_dim(A), nb = least(blocks, k) * FLAG_Obj_length(T);
    const FLAG_Dim most = nb > 0 ? least(nb, k) : 0;
    FLAG_Workspace work = FLAG_Workspace_begin();
    const FLAG_Obj U = FLAG_Workspace_like(&work, A, most, most);
    const FLAG_Obj G = FLAG_Workspace_like(&work, A, most, most);

    while (FLAG_Obj_min_dim(ABR) > 0) {
        const FLAG_Dim b = FLAG_Block_size(ABR, nb);
        const FLAG_Obj U11 = FLAG_Obj_view(U, 0, 0, b, b), G11 = FLAG_Obj_view(G, 0, 0, b, b);

        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00, &A01, &A02,
                                            &A10, &A11, &A12,
                               ABL, ABR,    &A20, &A21, &A22, b, b, FLAG_BR);
        FLAG_Repart_1x2_to_1x3(TL, TR,    &T0, &T1, &T2, b, FLAG_RIGHT);

        FLAG_Copy(A11, U11);
        FLAG_Triangularize(FLAG_LOWER_TRIANGULAR, FLAG_UNIT_DIAG, U11);
        FLAG_Herk(FLAG_UPPER_TRIANGULAR, FLAG_CONJ_TRANSPOSE, FLAG_ONE, U11, FLAG_ZERO, G11);
        FLAG_Herk(FLAG_UPPER_TRIANGULAR, FLAG_CONJ_TRANSPOSE, FLAG_ONE, A21, FLAG_ONE, G11);
        take_blocks(G11, T1);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00, A01, A02,
                                                 A10, A11, A12,
                                  &ABL, &ABR,    A20, A21, A22, FLAG_TL);
        FLAG_Cont_with_1x3_to_1x2(&TL, &TR,    T0, T1, T2, FLAG_LEFT);
    }
    FLAG_Workspace_end(&work);
    return FLAG_Status();
}
