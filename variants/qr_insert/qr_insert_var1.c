#include <flag.h>

/* Makes a triangle of [C U] from the bottom up, where C has k columns. Invariant: C ends
   k rows below UTL, and the rows after those are final. */
FLAG_Error FLAG_QR_insert_var1(FLAG_Obj Qt, FLAG_Obj C, FLAG_Obj U, FLAG_Rotation_work work)
{
    FLAG_Obj UTL, UTR,    U00, U01, U02,
             UBL, UBR,    U10, U11, U12,
                          U20, U21, U22;
    FLAG_Obj UM1, UM2, /* the rows of U11, and the k after them */
             U31, U32;
    FLAG_Obj rest, P, PL, PR, G;
    const FLAG_Dim k = FLAG_Obj_width(C), n = FLAG_Obj_min_dim(U);

    FLAG_Part_2x2(U, &UTL, &UTR,
                     &UBL, &UBR, n, n, FLAG_TL);

    while (FLAG_Obj_min_dim(UTL) > 0) {
        const FLAG_Dim b = FLAG_Block_size(UTL, work.nb);

        FLAG_Repart_2x2_to_3x3(UTL, UTR,    &U00, &U01, &U02,
                                            &U10, &U11, &U12,
                               UBL, UBR,    &U20, &U21, &U22, b, b, FLAG_TL);

        FLAG_Merge_2x2(U11, U12,
                       U21, U22, &rest);
        FLAG_Part_2x2(rest, &UM1, &UM2,
                           &U31, &U32, b + k, b, FLAG_TL);
        const FLAG_Dim i = FLAG_Obj_length(U00), m = FLAG_Obj_length(UM1);
        const FLAG_Obj CM = FLAG_Obj_view(C, i, 0, m, k);
        const FLAG_Obj QM = FLAG_Obj_view(Qt, i, 0, m, FLAG_Obj_width(Qt));

        FLAG_Rotation_start(m, k + b, &P, &G, work);
        FLAG_Part_1x2(P, &PL, &PR, k, FLAG_LEFT);
        FLAG_Copy(CM, PL);
        FLAG_Copy(UM1, PR);
        FLAG_Rotation_make(P, G, k + b, work);
        FLAG_Copy(PL, CM);
        FLAG_Copy(PR, UM1);

        FLAG_Rotate(FLAG_NO_CONJUGATE, G, UM2, work);
        FLAG_Rotate(FLAG_CONJUGATE, G, QM, work);

        FLAG_Cont_with_3x3_to_2x2(&UTL, &UTR,    U00, U01, U02,
                                                 U10, U11, U12,
                                  &UBL, &UBR,    U20, U21, U22, FLAG_BR);
    }
    return FLAG_Status();
}
