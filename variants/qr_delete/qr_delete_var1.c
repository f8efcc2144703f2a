#include <flag.h>

/* Makes a triangle of an H with k subdiagonals, from the top down. Invariant: HTL, HTR
   and QT are final, HBL is zero, and HBR has k subdiagonals. */
FLAG_Error FLAG_QR_delete_var1(FLAG_Obj Qt, FLAG_Obj H, FLAG_Dim k, FLAG_Rotation_work work)
{
    FLAG_Obj HTL, HTR,    H00, H01, H02,    QT,    Q0,
             HBL, HBR,    H10, H11, H12,    QB,    Q1,
                          H20, H21, H22,           Q2;
    FLAG_Obj HM1, HM2,    QM, /* the rows of H11, and the k after them */
             H31, H32,    Q3;
    FLAG_Obj P, G;

    FLAG_Part_2x2(H, &HTL, &HTR,
                     &HBL, &HBR, 0, 0, FLAG_TL);
    FLAG_Part_2x1(Qt, &QT,
                      &QB, 0, FLAG_TOP);

    while (FLAG_Obj_min_dim(HBR) > 0) {
        const FLAG_Dim b = FLAG_Block_size(HBR, work.nb);

        FLAG_Repart_2x2_to_3x3(HTL, HTR,    &H00, &H01, &H02,
                                            &H10, &H11, &H12,
                               HBL, HBR,    &H20, &H21, &H22, b, b, FLAG_BR);
        FLAG_Repart_2x1_to_3x1(QT,    &Q0,
                                      &Q1,
                               QB,    &Q2, b, FLAG_BOTTOM);

        FLAG_Part_2x2(HBR, &HM1, &HM2,
                           &H31, &H32, b + k, b, FLAG_TL);
        FLAG_Part_2x1(QB, &QM,
                          &Q3, FLAG_Obj_length(HM1), FLAG_TOP);

        FLAG_Rotation_start(FLAG_Obj_length(HM1), b, &P, &G, work);
        FLAG_Copy(HM1, P);
        FLAG_Rotation_make(P, G, b, work);
        FLAG_Copy(P, HM1);

        FLAG_Rotate(FLAG_NO_CONJUGATE, G, HM2, work);
        FLAG_Rotate(FLAG_CONJUGATE, G, QM, work);

        FLAG_Cont_with_3x3_to_2x2(&HTL, &HTR,    H00, H01, H02,
                                                 H10, H11, H12,
                                  &HBL, &HBR,    H20, H21, H22, FLAG_TL);
        FLAG_Cont_with_3x1_to_2x1(&QT,    Q0,
                                          Q1,
                                  &QB,    Q2, FLAG_TOP);
    }
    return FLAG_Status();
}
