#include <flag.h>

/* The way down TSQR's tree, by one level. Invariant: each block of AT is its Q times its block of
   ST, and those of AB still hold their reflectors. */
FLAG_Error FLAG_TSQR_apply_blocks(FLAG_Obj A, FLAG_Obj t, FLAG_Obj S, FLAG_Dim mb)
{
    FLAG_Obj AT,    A0,    tT,    t0,    ST,    S0,
             AB,    A1,    tB,    t1,    SB,    S1,
                    A2,           t2,           S2;
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A);

    S = FLAG_Matching_stack(A, t, S, mb);

    /* Room for the last block, which is the longest. */
    FLAG_Workspace work = FLAG_Workspace_begin();
    const FLAG_Obj W = FLAG_Workspace_like(&work, S, FLAG_Obj_length(S) > n ? mb + m % mb : m, n);

    FLAG_Part_2x1(A, &AT,
                     &AB, 0, FLAG_TOP);
    FLAG_Part_2x1(t, &tT,
                     &tB, 0, FLAG_TOP);
    FLAG_Part_2x1(S, &ST,
                     &SB, 0, FLAG_TOP);

    while (FLAG_Obj_length(SB) > 0) {
        const FLAG_Dim b = FLAG_Obj_length(SB) > n ? mb : FLAG_Obj_length(AB);
        const FLAG_Obj V1 = FLAG_Obj_view(W, 0, 0, b, n);

        FLAG_Repart_2x1_to_3x1(AT,    &A0,
                                      &A1,
                               AB,    &A2, b, FLAG_BOTTOM);
        FLAG_Repart_2x1_to_3x1(tT,    &t0,
                                      &t1,
                               tB,    &t2, n, FLAG_BOTTOM);
        FLAG_Repart_2x1_to_3x1(ST,    &S0,
                                      &S1,
                               SB,    &S2, n, FLAG_BOTTOM);

        /* A1 := Q1 [S1; 0] */
        FLAG_Copy(A1, V1);
        FLAG_Set(FLAG_ZERO, A1);
        FLAG_Copy(S1, FLAG_Obj_view(A1, 0, 0, n, n));
        FLAG_QR_apply_Q(FLAG_LEFT, FLAG_NO_TRANSPOSE, V1, t1, A1);

        FLAG_Cont_with_3x1_to_2x1(&AT,    A0,
                                          A1,
                                  &AB,    A2, FLAG_TOP);
        FLAG_Cont_with_3x1_to_2x1(&tT,    t0,
                                          t1,
                                  &tB,    t2, FLAG_TOP);
        FLAG_Cont_with_3x1_to_2x1(&ST,    S0,
                                          S1,
                                  &SB,    S2, FLAG_TOP);
    }
    FLAG_Workspace_end(&work);
    return FLAG_Status();
}
