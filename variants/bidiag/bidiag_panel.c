#include <flag.h>

/* A step of QR on A - L0 R0^T, where L0 and R0 are the first k columns of L and R. The first
   column of A becomes final, and the update of the others goes to column k of L and R. */
static void reflect_column(FLAG_Obj A, FLAG_Obj L, FLAG_Obj R, FLAG_Dim k, FLAG_Obj tau, FLAG_Obj z)
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A) - 1;
    const FLAG_Obj a1 = FLAG_Obj_view(A, 0, 0, m, 1), A2 = FLAG_Obj_view(A, 0, 1, m, n);
    const FLAG_Obj L0 = FLAG_Obj_view(L, 0, 0, m, k), l1 = FLAG_Obj_view(L, 0, k, m, 1);
    const FLAG_Obj r10t = FLAG_Obj_view(R, 0, 0, 1, k), z0 = FLAG_Obj_view(z, 0, 0, k, 1);
    const FLAG_Obj R20 = FLAG_Obj_view(R, 1, 0, n, k), r21 = FLAG_Obj_view(R, 1, k, n, 1);

    FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, L0, r10t, FLAG_ONE, a1);
    FLAG_Househ_explicit(a1, tau, l1);

    /* r21^T := conj(tau) l1^H (A2 - L0 R20^T) */
    FLAG_Gemvc(FLAG_TRANSPOSE, FLAG_CONJUGATE, FLAG_ONE, A2, l1, FLAG_ZERO, r21);
    FLAG_Gemvc(FLAG_TRANSPOSE, FLAG_CONJUGATE, FLAG_ONE, L0, l1, FLAG_ZERO, z0);
    FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, R20, z0, FLAG_ONE, r21);
    FLAG_Scalc(FLAG_CONJUGATE, tau, r21);
}

static bool is_done_by_kernel(FLAG_Obj A, FLAG_Obj tu, FLAG_Obj tv)
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A), b = FLAG_Obj_length(tu);

    FLAG_Workspace work = FLAG_Workspace_begin();
    const FLAG_Obj LR = FLAG_Workspace_like(&work, A, m + n, 2 * b);
    const FLAG_Obj T  = FLAG_Workspace_like(&work, A, b, 2);

    const bool is_done = FLAG_Bidiag_panel_fused(A, T, LR);
    if (is_done) {
        const FLAG_Obj L2  = FLAG_Obj_view(LR, b,     0, m - b, 2 * b);
        const FLAG_Obj R2  = FLAG_Obj_view(LR, m + b, 0, n - b, 2 * b);
        const FLAG_Obj A22 = FLAG_Obj_view(A, b, b, m - b, n - b);

        FLAG_Copy(FLAG_Obj_view(T, 0, 0, b, 1), tu);
        FLAG_Copy(FLAG_Obj_view(T, 0, 1, b, 1), tv);
        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_TRANSPOSE, FLAG_MINUS_ONE, L2, R2, FLAG_ONE, A22);
    }
    FLAG_Workspace_end(&work);
    return is_done;
}

/* A panel of the reduction to bidiagonal form. The step on a row is that on a column of the
   transpose, and each adds a column to L and R. Invariant: ATL, ATR and ABL hold their parts of B
   and of the reflectors, and ABR - LB RB^T is the partly reduced matrix, as far as L and R have
   columns yet. */
FLAG_Error FLAG_Bidiag_panel(FLAG_Obj A, FLAG_Obj tu, FLAG_Obj tv)
{
    FLAG_Obj ATL, ATR,    A00,  a01,     A02,     LT,    L0,     RT,    R0,
             ABL, ABR,    a10t, alpha11, a12t,    LB,    l1t,    RB,    r1t,
                          A20,  a21,     A22,            L2,            R2;
    FLAG_Obj AB2;

    A = FLAG_Matching_bidiag(A, tu, tv);
    if (is_done_by_kernel(A, tu, tv))
        return FLAG_Status();

    const FLAG_Dim steps = FLAG_Obj_length(tu);
    FLAG_Workspace work = FLAG_Workspace_begin();
    const FLAG_Obj L = FLAG_Workspace_like(&work, A, FLAG_Obj_length(A), 2 * steps);
    const FLAG_Obj R = FLAG_Workspace_like(&work, A, FLAG_Obj_width(A), 2 * steps);
    const FLAG_Obj z = FLAG_Workspace_like(&work, A, 2 * steps, 1);

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);
    FLAG_Part_2x1(L, &LT,
                     &LB, 0, FLAG_TOP);
    FLAG_Part_2x1(R, &RT,
                     &RB, 0, FLAG_TOP);

    for (FLAG_Dim j = 0; j < steps && FLAG_Obj_length(LB) > 0 && FLAG_Obj_length(RB) > 0; j++) {
        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00,  &a01,     &A02,
                                            &a10t, &alpha11, &a12t,
                               ABL, ABR,    &A20,  &a21,     &A22, 1, 1, FLAG_BR);
        FLAG_Repart_2x1_to_3x1(LT,    &L0,
                                      &l1t,
                               LB,    &L2, 1, FLAG_BOTTOM);
        FLAG_Repart_2x1_to_3x1(RT,    &R0,
                                      &r1t,
                               RB,    &R2, 1, FLAG_BOTTOM);

        const FLAG_Obj tauu1 = FLAG_Obj_view(tu, j, 0, 1, 1), tauv1 = FLAG_Obj_view(tv, j, 0, 1, 1);
        FLAG_Merge_2x1(a12t, A22, &AB2);

        reflect_column(ABR, LB, RB, 2 * j, tauu1, z);
        if (FLAG_Obj_width(AB2) > 0) {
            reflect_column(FLAG_Obj_transposed(AB2), R2, LB, 2 * j + 1, tauv1, z);
            FLAG_Conjugate(tauv1);
        } else {
            FLAG_Set(FLAG_ZERO, tauv1);
        }

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00,  a01,     A02,
                                                 a10t, alpha11, a12t,
                                  &ABL, &ABR,    A20,  a21,     A22, FLAG_TL);
        FLAG_Cont_with_3x1_to_2x1(&LT,    L0,
                                          l1t,
                                  &LB,    L2, FLAG_TOP);
        FLAG_Cont_with_3x1_to_2x1(&RT,    R0,
                                          r1t,
                                  &RB,    R2, FLAG_TOP);
    }
    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_TRANSPOSE, FLAG_MINUS_ONE, LB, RB, FLAG_ONE, ABR);

    FLAG_Workspace_end(&work);
    return FLAG_Status();
}
