#include "blocks.h"

/* The way up TSQR's tree, by one level. Invariant: each block of AT holds its own QR factors, with
   their taus in tT, and ST is the stack of their triangles. */
FLAG_Error FLAG_TSQR_factor_blocks(FLAG_Obj A, FLAG_Obj t, FLAG_Obj S, FLAG_Dim mb, FLAG_Dim nb)
{
    FLAG_Obj AT,    A0,    tT,    t0,    ST,    S0,
             AB,    A1,    tB,    t1,    SB,    S1,
                    A2,           t2,           S2;
    const FLAG_Dim n = FLAG_Obj_width(A);

    S = FLAG_Matching_stack(A, t, S, mb);

    FLAG_Workspace work = FLAG_Workspace_begin();
    const FLAG_Obj F = room_for_blocks(&work, A, S, mb), u = FLAG_Workspace_like(&work, F, n, 1);

    FLAG_Part_2x1(A, &AT,
                     &AB, 0, FLAG_TOP);
    FLAG_Part_2x1(t, &tT,
                     &tB, 0, FLAG_TOP);
    FLAG_Part_2x1(S, &ST,
                     &SB, 0, FLAG_TOP);

    while (FLAG_Obj_length(SB) > 0) {
        const blocks b = next_blocks(AB, SB, mb);
        const FLAG_Obj F1 = part_of(F, S, b, b.rows), R1 = part_of(F, S, b, n);
        const FLAG_Obj u1 = part_of(u, S, b, n);

        FLAG_Repart_2x1_to_3x1(AT,    &A0,
                                      &A1,
                               AB,    &A2, b.count * b.rows, FLAG_BOTTOM);
        FLAG_Repart_2x1_to_3x1(tT,    &t0,
                                      &t1,
                               tB,    &t2, b.count * n, FLAG_BOTTOM);
        FLAG_Repart_2x1_to_3x1(ST,    &S0,
                                      &S1,
                               SB,    &S2, b.count * n, FLAG_BOTTOM);

        unstack(A1, F1);
        FLAG_QR_blk_var2(F1, u1, nb);
        stack(F1, A1);
        stack(u1, t1);
        FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, R1);
        stack(R1, S1);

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
