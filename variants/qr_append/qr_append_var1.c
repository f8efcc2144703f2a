#include <flag.h>

/* Takes the rows of T into R a block at a time, each from further down the diagonal.
   Invariant: TTL, TTR and FL are spent, and RTL, RTR and QT are final. */
FLAG_Error FLAG_QR_append_var1(FLAG_Obj Qt, FLAG_Obj R, FLAG_Obj F, FLAG_Obj T, FLAG_Obj V,
                               FLAG_Rotation_work work)
{
    FLAG_Obj TTL, TTR,    T00, T01, T02,
             TBL, TBR,    T10, T11, T12,
                          T20, T21, T22,
             FL,  FR,     F0,  F1,  F2;
    FLAG_Obj RTL, RTR,    QT,    V01,
             RBL, RBR,    QB,    V11;
    FLAG_Obj T1R;

    FLAG_Part_2x2(T, &TTL, &TTR,
                     &TBL, &TBR, 0, 0, FLAG_TL);
    FLAG_Part_1x2(F, &FL,  &FR,  0, FLAG_LEFT);

    while (FLAG_Obj_min_dim(TBR) > 0) {
        const FLAG_Dim b = FLAG_Block_size(TBR, FLAG_Obj_width(V)), i = FLAG_Obj_length(TTL);

        FLAG_Repart_2x2_to_3x3(TTL, TTR,    &T00, &T01, &T02,
                                            &T10, &T11, &T12,
                               TBL, TBR,    &T20, &T21, &T22, b, b, FLAG_BR);
        FLAG_Repart_1x2_to_1x3(FL,  FR,     &F0,  &F1,  &F2,  b, FLAG_RIGHT);

        const FLAG_Obj V1 = FLAG_Obj_view(V, 0, 0, FLAG_Obj_length(V), b);
        FLAG_Part_2x1(V1, &V01,
                          &V11, FLAG_Obj_length(F), FLAG_BOTTOM);
        FLAG_Part_2x2(R, &RTL, &RTR,
                         &RBL, &RBR, i, i, FLAG_TL);
        FLAG_Part_2x1(Qt, &QT,
                          &QB, i, FLAG_TOP);
        FLAG_Merge_1x2(T11, T12, &T1R);

        FLAG_Set(FLAG_ZERO, V1);
        FLAG_Copy(F1, V11);
        FLAG_Chol_update_var1(RBR, T1R, QB, FLAG_Obj_transposed(V1), work);

        FLAG_Cont_with_3x3_to_2x2(&TTL, &TTR,    T00, T01, T02,
                                                 T10, T11, T12,
                                  &TBL, &TBR,    T20, T21, T22, FLAG_TL);
        FLAG_Cont_with_1x3_to_1x2(&FL,  &FR,     F0,  F1,  F2,  FLAG_LEFT);
    }
    return FLAG_Status();
}
