#include <flag.h>

/* B := Q B, from the last reflector to the first. V and C are the rows of A and B from k on.
   Invariant: CB has met the reflectors of VBR and tB, which do not reach CT. */
FLAG_Error FLAG_Hermitian_to_band_apply_Q_blk_var1(FLAG_Obj A, FLAG_Dim k, FLAG_Obj t, FLAG_Obj B,
                                                   FLAG_Dim nb)
{
    FLAG_Obj VTL, VTR,    V00, V01, V02,    tT,    t0,    CT,    C0,
             VBL, VBR,    V10, V11, V12,    tB,    t1,    CB,    C1,
                          V20, V21, V22,           t2,           C2;
    FLAG_Obj VB1, BT, C;
    const FLAG_Obj V = FLAG_Matching_reflectors(A, k, t, B);

    FLAG_Part_2x1(B, &BT,
                     &C, FLAG_Obj_length(V), FLAG_BOTTOM);

    FLAG_Part_2x2(V, &VTL, &VTR,
                     &VBL, &VBR, 0, 0, FLAG_BR);
    FLAG_Part_2x1(t, &tT,
                     &tB, 0, FLAG_BOTTOM);
    FLAG_Part_2x1(C, &CT,
                     &CB, 0, FLAG_BOTTOM);

    while (FLAG_Obj_length(VTL) > 0) {
        const FLAG_Dim b = FLAG_Block_size(VTL, nb);

        FLAG_Repart_2x2_to_3x3(VTL, VTR,    &V00, &V01, &V02,
                                            &V10, &V11, &V12,
                               VBL, VBR,    &V20, &V21, &V22, b, b, FLAG_TL);
        FLAG_Repart_2x1_to_3x1(tT,    &t0,
                                      &t1,
                               tB,    &t2, b, FLAG_TOP);
        FLAG_Repart_2x1_to_3x1(CT,    &C0,
                                      &C1,
                               CB,    &C2, b, FLAG_TOP);

        FLAG_Merge_2x1(V11, V21, &VB1);
        FLAG_Merge_2x1(C1, C2, &CB);

        FLAG_QR_apply_Q(FLAG_LEFT, FLAG_NO_TRANSPOSE, VB1, t1, CB);

        FLAG_Cont_with_3x3_to_2x2(&VTL, &VTR,    V00, V01, V02,
                                                 V10, V11, V12,
                                  &VBL, &VBR,    V20, V21, V22, FLAG_BR);
        FLAG_Cont_with_3x1_to_2x1(&tT,    t0,
                                          t1,
                                  &tB,    t2, FLAG_BOTTOM);
        FLAG_Cont_with_3x1_to_2x1(&CT,    C0,
                                          C1,
                                  &CB,    C2, FLAG_BOTTOM);
    }
    return FLAG_Status();
}
