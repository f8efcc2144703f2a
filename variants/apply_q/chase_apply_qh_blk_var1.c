#include <flag.h>

/* B := Q^H B, from the first sweep to the last. Invariant: B has met the sweeps of HTL and HBL, and
   BT is final. */
FLAG_Error FLAG_Chase_apply_QH_blk_var1(FLAG_Obj H, FLAG_Dim k, FLAG_Obj B, FLAG_Dim nb)
{
    FLAG_Obj HTL, HTR,    H00, H01, H02,    BT,    B0,
             HBL, HBR,    H10, H11, H12,    BB,    B1,
                          H20, H21, H22,           B2;
    FLAG_Obj HB1;

    H = FLAG_Matching_sweeps(H, k, B);

    FLAG_Part_2x2(H, &HTL, &HTR,
                     &HBL, &HBR, 0, 0, FLAG_TL);
    FLAG_Part_2x1(B, &BT,
                     &BB, 0, FLAG_TOP);

    while (FLAG_Obj_length(HBR) > 0) {
        const FLAG_Dim b = FLAG_Block_size(HBR, nb);

        FLAG_Repart_2x2_to_3x3(HTL, HTR,    &H00, &H01, &H02,
                                            &H10, &H11, &H12,
                               HBL, HBR,    &H20, &H21, &H22, b, b, FLAG_BR);
        FLAG_Repart_2x1_to_3x1(BT,    &B0,
                                      &B1,
                               BB,    &B2, b, FLAG_BOTTOM);

        FLAG_Merge_2x1(H11, H21, &HB1);

        FLAG_Chase_apply_sweeps(FLAG_CONJ_TRANSPOSE, HB1, k, BB);

        FLAG_Cont_with_3x3_to_2x2(&HTL, &HTR,    H00, H01, H02,
                                                 H10, H11, H12,
                                  &HBL, &HBR,    H20, H21, H22, FLAG_TL);
        FLAG_Cont_with_3x1_to_2x1(&BT,    B0,
                                          B1,
                                  &BB,    B2, FLAG_TOP);
    }
    return FLAG_Status();
}
