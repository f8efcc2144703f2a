#include <flag.h>

/* The product-form update. Solves in place with the eta matrix

       ( I  x0      )
       (    chi1    )
       (    x2    I ). */
FLAG_Error FLAG_Apply_eta(FLAG_Dim j, FLAG_Obj x, FLAG_Obj W)
{
    FLAG_Obj x0, xB, chi1, x2,
             W0, WB, w1t,  W2;

    FLAG_Part_2x1(x,  &x0,
                      &xB, j, FLAG_TOP);
    FLAG_Part_2x1(xB, &chi1,
                      &x2, 1, FLAG_TOP);
    FLAG_Part_2x1(W,  &W0,
                      &WB, j, FLAG_TOP);
    FLAG_Part_2x1(WB, &w1t,
                      &W2, 1, FLAG_TOP);

    FLAG_Inv_scal(chi1, w1t);
    FLAG_Ger(FLAG_MINUS_ONE, x0, w1t, W0);
    FLAG_Ger(FLAG_MINUS_ONE, x2, w1t, W2);
    return FLAG_Status();
}
