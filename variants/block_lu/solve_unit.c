#include <flag.h>

/* ( UTL^T        ) ( zT )   ( 0  )
   ( UTR^T  UBR^T ) ( zB ) = ( e0 ),    so zT is zero, and UBR alone gives zB. */
FLAG_Error FLAG_LU_solve_unit(FLAG_Dim j, FLAG_Obj A, FLAG_Obj z)
{
    FLAG_Obj UTL, UTR,    zT,
             UBL, UBR,    zB;

    FLAG_Part_2x2(A, &UTL, &UTR,
                     &UBL, &UBR, j, j, FLAG_TL);
    FLAG_Part_2x1(z, &zT,
                     &zB, j, FLAG_TOP);

    FLAG_Set(FLAG_ZERO, z);
    FLAG_Set(FLAG_ONE, FLAG_Obj_view(z, j, 0, 1, 1));
    FLAG_Trsv(FLAG_UPPER_TRIANGULAR, FLAG_TRANSPOSE, FLAG_NONUNIT_DIAG, UBR, zB);
    return FLAG_Status();
}
