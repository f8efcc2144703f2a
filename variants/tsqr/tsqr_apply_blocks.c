#include "blocks.h"

/* The way down TSQR's tree, by one level. Invariant: each block of AT is its Q times its block of
   ST, and those of AB still hold their reflectors. */
FLAG_Error FLAG_TSQR_apply_blocks(FLAG_Obj A, FLAG_Obj t, FLAG_Obj S, FLAG_Dim mb)
{
    FLAG_Obj AT,    A0,    tT,    t0,    ST,    S0,
             AB,    A1,    tB,    t1,    SB,    S1,
                    A2,           t2,           S2;
    const FLAG_Dim n = FLAG_Obj_width(A);

    S = FLAG_Matching_stack(A, t, S, mb);

    FLAG_Workspace work = FLAG_Workspace_begin();
    const FLAG_Obj V = room_for_blocks(&work, A, S, mb), u = FLAG_Workspace_like(&work, V, n, 1);
    const FLAG_Obj Q = room_for_blocks(&work, A, S, mb);

    FLAG_Part_2x1(A, &AT,
                     &AB, 0, FLAG_TOP);
    FLAG_Part_2x1(t, &tT,
                     &tB, 0, FLAG_TOP);
    FLAG_Part_2x1(S, &ST,
                     &SB, 0, FLAG_TOP);

    while (FLAG_Obj_length(SB) > 0) {
        const blocks b = next_blocks(AB, SB, mb);
        const FLAG_Obj V1 = part_of(V, S, b, b.rows), u1 = part_of(u, S, b, n);
        const FLAG_Obj Q1 = part_of(Q, S, b, b.rows);

        FLAG_Repart_2x1_to_3x1(AT,    &A0,
                                      &A1,
                               AB,    &A2, b.count * b.rows, FLAG_BOTTOM);
        FLAG_Repart_2x1_to_3x1(tT,    &t0,
                                      &t1,
                               tB,    &t2, b.count * n, FLAG_BOTTOM);
        FLAG_Repart_2x1_to_3x1(ST,    &S0,
                                      &S1,
                               SB,    &S2, b.count * n, FLAG_BOTTOM);

        /* Each block of A1 := its Q times [its block of S1; 0] */
        unstack(A1, V1);
        unstack(t1, u1);
        FLAG_Set(FLAG_ZERO, Q1);
        unstack(S1, part_of(Q, S, b, n));
        FLAG_QR_apply_Q(FLAG_LEFT, FLAG_NO_TRANSPOSE, V1, u1, Q1);
        stack(Q1, A1);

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
