#include <flag.h>

/* B := Q B, from the last sweep to the first. Invariant: BB has met the sweeps of HBR, which do not
   reach BT. */
FLAG_Error FLAG_Chase_apply_Q_blk_var1(FLAG_Obj H, FLAG_Dim k, FLAG_Obj B, FLAG_Dim nb)
{
    FLAG_Obj HTL, HTR,    H00, H01, H02,    BT,    B0,
             HBL, HBR,    H10, H11, H12,    BB,    B1,
                          H20, H21, H22,           B2;
    FLAG_Obj HB1;

    H = FLAG_Matching_sweeps(H, k, B);

    FLAG_Part_2x2(H, &HTL, &HTR,
                     &HBL, &HBR, 0, 0, FLAG_BR);
    FLAG_Part_2x1(B, &BT,
                     &BB, 0, FLAG_BOTTOM);

    while (FLAG_Obj_length(HTL) > 0) {
        const FLAG_Dim b = FLAG_Block_size(HTL, nb);

        FLAG_Repart_2x2_to_3x3(HTL, HTR,    &H00, &H01, &H02,
                                            &H10, &H11, &H12,
                               HBL, HBR,    &H20, &H21, &H22, b, b, FLAG_TL);
        FLAG_Repart_2x1_to_3x1(BT,    &B0,
                                      &B1,
                               BB,    &B2, b, FLAG_TOP);

        FLAG_Merge_2x1(H11, H21, &HB1);
        FLAG_Merge_2x1(B1, B2, &BB);

        FLAG_Chase_apply_sweeps(FLAG_NO_TRANSPOSE, HB1, k, BB);

        FLAG_Cont_with_3x3_to_2x2(&HTL, &HTR,    H00, H01, H02,
                                                 H10, H11, H12,
                                  &HBL, &HBR,    H20, H21, H22, FLAG_BR);
        FLAG_Cont_with_3x1_to_2x1(&BT,    B0,
                                          B1,
                                  &BB,    B2, FLAG_BOTTOM);
    }
    return FLAG_Status();
}
