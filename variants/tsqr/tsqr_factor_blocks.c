#include <flag.h>

/* The way up TSQR's tree, by one level. Invariant: each block of AT holds its own QR factors, with
   their taus in tT, and ST is the stack of their triangles. */
FLAG_Error FLAG_TSQR_factor_blocks(FLAG_Obj A, FLAG_Obj t, FLAG_Obj S, FLAG_Dim mb, FLAG_Dim nb)
{
    FLAG_Obj AT,    A0,    tT,    t0,    ST,    S0,
             AB,    A1,    tB,    t1,    SB,    S1,
                    A2,           t2,           S2;
    const FLAG_Dim n = FLAG_Obj_width(A);

    S = FLAG_Matching_stack(A, t, S, mb);
    FLAG_Set(FLAG_ZERO, S);

    FLAG_Part_2x1(A, &AT,
                     &AB, 0, FLAG_TOP);
    FLAG_Part_2x1(t, &tT,
                     &tB, 0, FLAG_TOP);
    FLAG_Part_2x1(S, &ST,
                     &SB, 0, FLAG_TOP);

    while (FLAG_Obj_length(SB) > 0) {
        const FLAG_Dim b = FLAG_Obj_length(SB) > n ? mb : FLAG_Obj_length(AB);

        FLAG_Repart_2x1_to_3x1(AT,    &A0,
                                      &A1,
                               AB,    &A2, b, FLAG_BOTTOM);
        FLAG_Repart_2x1_to_3x1(tT,    &t0,
                                      &t1,
                               tB,    &t2, n, FLAG_BOTTOM);
        FLAG_Repart_2x1_to_3x1(ST,    &S0,
                                      &S1,
                               SB,    &S2, n, FLAG_BOTTOM);

        FLAG_QR_blk_var2(A1, t1, nb);
        FLAG_Copyr(FLAG_UPPER_TRIANGULAR, FLAG_Obj_view(A1, 0, 0, n, n), S1);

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
    return FLAG_Status();
}
