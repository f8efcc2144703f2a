#include <flag.h>

/* Bordering by the row that holds unknown j at zero. Invariant: C00 holds the factors L00
   and U00, and c01 the next column of U. The new row of the Schur complement is

       ( l10t  1 ) ( U00  c01       )
                   (      upsilon11 ),

   and l10t and upsilon11 take its place. */
FLAG_Error FLAG_Schur_border_row(FLAG_Dim j, FLAG_Obj Y, FLAG_Obj z, FLAG_Obj C)
{
    FLAG_Obj YT,    C00,  c01,
             YB,    c10t, gamma11;
    FLAG_Obj c1t;

    FLAG_Part_2x1(Y, &YT,
                     &YB, j, FLAG_TOP);
    FLAG_Part_2x2(C, &C00,  &c01,
                     &c10t, &gamma11, 1, 1, FLAG_BR);
    FLAG_Merge_1x2(c10t, gamma11, &c1t);

    if (FLAG_Obj_length(YB) > 0) { /* an unknown of B0 */
        FLAG_Gemv(FLAG_TRANSPOSE, FLAG_ONE, Y, z, FLAG_ZERO, c1t);
    } else {                       /* one of the border */
        FLAG_Set(FLAG_ZERO, z);
        FLAG_Set(FLAG_ZERO, c1t);
        FLAG_Set(FLAG_ONE, FLAG_Obj_view(c10t, 0, j - FLAG_Obj_length(YT), 1, 1));
    }
    FLAG_Trsv(FLAG_UPPER_TRIANGULAR, FLAG_TRANSPOSE, FLAG_NONUNIT_DIAG, C00, c10t);
    FLAG_Dots(FLAG_MINUS_ONE, c10t, c01, FLAG_ONE, gamma11);
    return FLAG_Status();
}
