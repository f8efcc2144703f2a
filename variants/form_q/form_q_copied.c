#include <flag.h>

#include "form_q.h"

/* Each block of reflectors moves to W, and acts on the columns of the identity that take its place,
   along with the later ones. Invariant: ATR and ABR hold their columns of the product of the
   reflectors of tB, and the rest of A is untouched. */
FLAG_Error FLAG_QR_form_Q_copied(FLAG_Obj A, FLAG_Obj t, FLAG_Obj W)
{
    FLAG_Obj ATL, ATR,    A00, A01, A02,    tT,    t0,
             ABL, ABR,    A10, A11, A12,    tB,    t1,
                          A20, A21, A22,           t2;
    FLAG_Obj A1, AB1;
    const FLAG_Dim k = FLAG_Obj_length(t);

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, k, k, FLAG_TL);
    FLAG_Part_2x1(t, &tT,
                     &tB, k, FLAG_TOP);

    FLAG_Set(FLAG_ZERO, ATR);
    FLAG_Set_to_identity(ABR);

    while (FLAG_Obj_length(ATL) > 0) {
        /* The short block comes first, so that the others start at multiples of their size. */
        const FLAG_Dim b = (FLAG_Obj_length(ATL) - 1) % FLAG_Obj_width(W) + 1;

        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00, &A01, &A02,
                                            &A10, &A11, &A12,
                               ABL, ABR,    &A20, &A21, &A22, b, b, FLAG_TL);
        FLAG_Repart_2x1_to_3x1(tT,    &t0,
                                      &t1,
                               tB,    &t2, b, FLAG_TOP);

        FLAG_Merge_2x1(A11, A21, &AB1);
        FLAG_Merge_2x1(A01, AB1, &A1);
        const FLAG_Obj V = FLAG_Obj_view(W, 0, 0, FLAG_Obj_length(AB1), b);

        FLAG_Copy(AB1, V);
        FLAG_Set(FLAG_ZERO, A1);
        FLAG_Set(FLAG_ONE, FLAG_Obj_diagonal(A11, 0));

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00, A01, A02,
                                                 A10, A11, A12,
                                  &ABL, &ABR,    A20, A21, A22, FLAG_BR);
        FLAG_Cont_with_3x1_to_2x1(&tT,    t0,
                                          t1,
                                  &tB,    t2, FLAG_BOTTOM);

        FLAG_QR_apply_Q(FLAG_LEFT, FLAG_NO_TRANSPOSE, V, t1, ABR);
    }
    return FLAG_Status();
}
