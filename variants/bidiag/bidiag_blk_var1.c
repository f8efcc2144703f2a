#include <flag.h>

/* The reduction to bidiagonal form, blocked as by Dongarra, Hammarling and Sorensen. Invariant:
   ATL, ATR and ABL hold their parts of B and of the reflectors, and those have been applied to
   ABR. */
FLAG_Error FLAG_Bidiag_blk_var1(FLAG_Obj A, FLAG_Obj tu, FLAG_Obj tv, FLAG_Dim nb)
{
    FLAG_Obj ATL, ATR,    A00, A01, A02,    tuT,    tu0,    tvT,    tv0,
             ABL, ABR,    A10, A11, A12,    tuB,    tu1,    tvB,    tv1,
                          A20, A21, A22,            tu2,            tv2;

    A = FLAG_Matching_bidiag(A, tu, tv);

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);
    FLAG_Part_2x1(tu, &tuT,
                      &tuB, 0, FLAG_TOP);
    FLAG_Part_2x1(tv, &tvT,
                      &tvB, 0, FLAG_TOP);

    while (FLAG_Obj_length(tuB) > 0 && FLAG_Obj_min_dim(ABR) > 0) {
        const FLAG_Dim b = FLAG_Block_size(tuB, nb);

        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00, &A01, &A02,
                                            &A10, &A11, &A12,
                               ABL, ABR,    &A20, &A21, &A22, b, b, FLAG_BR);
        FLAG_Repart_2x1_to_3x1(tuT,    &tu0,
                                       &tu1,
                               tuB,    &tu2, b, FLAG_BOTTOM);
        FLAG_Repart_2x1_to_3x1(tvT,    &tv0,
                                       &tv1,
                               tvB,    &tv2, b, FLAG_BOTTOM);

        FLAG_Bidiag_panel(ABR, tu1, tv1);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00, A01, A02,
                                                 A10, A11, A12,
                                  &ABL, &ABR,    A20, A21, A22, FLAG_TL);
        FLAG_Cont_with_3x1_to_2x1(&tuT,    tu0,
                                           tu1,
                                  &tuB,    tu2, FLAG_TOP);
        FLAG_Cont_with_3x1_to_2x1(&tvT,    tv0,
                                           tv1,
                                  &tvB,    tv2, FLAG_TOP);
    }
    return FLAG_Status();
}
