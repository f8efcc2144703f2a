#include <flag.h>

/* Q := its first columns, as the product with those of the identity. Invariant: QB holds the
   product of the sweeps of HBR, beside zeros in the columns of HBL. */
FLAG_Error FLAG_Chase_form_Q_blk_var1(FLAG_Obj H, FLAG_Dim k, FLAG_Obj Q, FLAG_Dim nb)
{
    FLAG_Obj HTL, HTR,    H00, H01, H02,    QT,    Q0,
             HBL, HBR,    H10, H11, H12,    QB,    Q1,
                          H20, H21, H22,           Q2;
    FLAG_Obj HB1, QBL, QBR;

    H = FLAG_Matching_sweeps(H, k, Q);
    if (FLAG_Obj_length(H) > 0)
        FLAG_Set_to_identity(Q);

    FLAG_Part_2x2(H, &HTL, &HTR,
                     &HBL, &HBR, 0, 0, FLAG_BR);
    FLAG_Part_2x1(Q, &QT,
                     &QB, 0, FLAG_BOTTOM);

    while (FLAG_Obj_length(HTL) > 0) {
        const FLAG_Dim b = FLAG_Block_size(HTL, nb);

        FLAG_Repart_2x2_to_3x3(HTL, HTR,    &H00, &H01, &H02,
                                            &H10, &H11, &H12,
                               HBL, HBR,    &H20, &H21, &H22, b, b, FLAG_TL);
        FLAG_Repart_2x1_to_3x1(QT,    &Q0,
                                      &Q1,
                               QB,    &Q2, b, FLAG_TOP);

        FLAG_Merge_2x1(H11, H21, &HB1);
        FLAG_Merge_2x1(Q1, Q2, &QB);
        FLAG_Part_1x2(QB, &QBL, &QBR, FLAG_Obj_width(H10), FLAG_LEFT);

        FLAG_Chase_apply_sweeps(FLAG_NO_TRANSPOSE, HB1, k, QBR);

        FLAG_Cont_with_3x3_to_2x2(&HTL, &HTR,    H00, H01, H02,
                                                 H10, H11, H12,
                                  &HBL, &HBR,    H20, H21, H22, FLAG_BR);
        FLAG_Cont_with_3x1_to_2x1(&QT,    Q0,
                                          Q1,
                                  &QB,    Q2, FLAG_BOTTOM);
    }
    return FLAG_Status();
}
