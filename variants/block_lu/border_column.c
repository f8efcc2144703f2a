#include <flag.h>

/* Bordering by the column that enters. Invariant: C00 holds the factors of the Schur
   complement of Y0 and Z0. FTRAN on its way down gives their next columns, y1 and c01. */
FLAG_Error FLAG_Schur_border_column(FLAG_Obj Y, FLAG_Obj Z, FLAG_Obj C, FLAG_Obj p,
                                    FLAG_Obj w1, FLAG_Obj w2)
{
    FLAG_Obj Y0, y1,    Z0, z1,    C00,  c01,
                                   c10t, gamma11;

    FLAG_Part_1x2(Y, &Y0, &y1, 1, FLAG_RIGHT);
    FLAG_Part_1x2(Z, &Z0, &z1, 1, FLAG_RIGHT);
    FLAG_Part_2x2(C, &C00,  &c01,
                     &c10t, &gamma11, 1, 1, FLAG_BR);

    FLAG_Schur_ftran_forward(Z0, C00, p, w1, w2);
    FLAG_Copy(w1, y1);
    FLAG_Copy(w2, c01);
    return FLAG_Status();
}
