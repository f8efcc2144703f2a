#include <flag.h>

/* A panel, whose reflectors have the product Q = I - U V^H, and then the rest of ATR := ATR Q and
   of ABR := Q^H ABR Q. Both sides go into one update, since Q^H (ABR - Y V^H) = ABR - Y V^H - V Z^H
   for Z = ABR^H U - V Y^H U. */
static void reduce_panel(FLAG_Obj ATR, FLAG_Obj ABR, FLAG_Obj t1, FLAG_Dim b)
{
    const FLAG_Dim n = FLAG_Obj_length(ABR);

    FLAG_Workspace work = FLAG_Workspace_begin();
    const FLAG_Obj W = FLAG_Workspace_like(&work, ABR, n, 4 * b); /* [U Y V Z] */
    const FLAG_Obj X = FLAG_Workspace_like(&work, ABR, FLAG_Obj_length(ATR), b);
    const FLAG_Obj G = FLAG_Workspace_like(&work, ABR, b, b);

    const FLAG_Obj U   = FLAG_Obj_view(W, 0, 0,     n,     b);
    const FLAG_Obj Y   = FLAG_Obj_view(W, 0, b,     n,     b);
    const FLAG_Obj V   = FLAG_Obj_view(W, 0, 2 * b, n,     b);
    const FLAG_Obj V2  = FLAG_Obj_view(W, b, 2 * b, n - b, b);
    const FLAG_Obj Z2  = FLAG_Obj_view(W, b, 3 * b, n - b, b);
    const FLAG_Obj YV  = FLAG_Obj_view(W, 0, b,     n,     2 * b);
    const FLAG_Obj VZ2 = FLAG_Obj_view(W, b, 2 * b, n - b, 2 * b);
    const FLAG_Obj AB2 = FLAG_Obj_view(ABR, 0, b, n, n - b);

    FLAG_Hess_panel(ABR, t1, FLAG_Obj_view(W, 0, 0, n, 3 * b));

    FLAG_Gemm(FLAG_CONJ_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, AB2, U, FLAG_ZERO, Z2);
    FLAG_Gemm(FLAG_CONJ_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, Y, U, FLAG_ZERO, G);
    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, V2, G, FLAG_ONE, Z2);
    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_CONJ_TRANSPOSE, FLAG_MINUS_ONE, YV, VZ2, FLAG_ONE, AB2);

    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, ATR, U, FLAG_ZERO, X);
    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_CONJ_TRANSPOSE, FLAG_MINUS_ONE, X, V, FLAG_ONE, ATR);

    FLAG_Workspace_end(&work);
}

/* The reduction to Hessenberg form, blocked as by Quintana-Orti and van de Geijn. Invariant: ATL
   and ABL hold their parts of H and of the reflectors, and those have been applied to ATR from the
   right and to ABR from both sides. */
FLAG_Error FLAG_Hess_blk_var1(FLAG_Obj A, FLAG_Obj t, FLAG_Dim nb)
{
    FLAG_Obj ATL, ATR,    A00, A01, A02,    tT,    t0,
             ABL, ABR,    A10, A11, A12,    tB,    t1,
                          A20, A21, A22,           t2;

    A = FLAG_Matching_hess(A, t);

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, FLAG_Obj_width(A), FLAG_Obj_width(A), FLAG_BR);
    FLAG_Part_2x1(t, &tT,
                     &tB, 0, FLAG_TOP);

    while (FLAG_Obj_length(tB) > 0 && FLAG_Obj_length(ABR) > 0) {
        const FLAG_Dim b = FLAG_Block_size(tB, nb);

        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00, &A01, &A02,
                                            &A10, &A11, &A12,
                               ABL, ABR,    &A20, &A21, &A22, b, b, FLAG_BR);
        FLAG_Repart_2x1_to_3x1(tT,    &t0,
                                      &t1,
                               tB,    &t2, b, FLAG_BOTTOM);

        reduce_panel(ATR, ABR, t1, b);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00, A01, A02,
                                                 A10, A11, A12,
                                  &ABL, &ABR,    A20, A21, A22, FLAG_TL);
        FLAG_Cont_with_3x1_to_2x1(&tT,    t0,
                                          t1,
                                  &tB,    t2, FLAG_TOP);
    }
    return FLAG_Status();
}
