#include <flag.h>

FLAG_Error FLAG_Eig_gest_diag(FLAG_Inv inv, FLAG_Obj A, FLAG_Obj L, FLAG_Obj W)
{
    if (inv != FLAG_INVERSE && inv != FLAG_NO_INVERSE)
        return FLAG_Status_keep(FLAG_ERROR_ARGUMENT, 0,
                                "FLAG_Eig_gest_diag: inv must be FLAG_NO_INVERSE or FLAG_INVERSE");
    A = FLAG_Matching_pencil(A, L);

    const FLAG_Error copied = FLAG_Copyr(FLAG_LOWER_TRIANGULAR, A, W);
    if (copied != FLAG_SUCCESS)
        return copied;
    FLAG_Hermitianize(FLAG_LOWER_TRIANGULAR, W);
    if (inv == FLAG_INVERSE) {
        FLAG_Trsm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG,
                  FLAG_ONE, L, W);
        FLAG_Trsm(FLAG_RIGHT, FLAG_LOWER_TRIANGULAR, FLAG_CONJ_TRANSPOSE, FLAG_NONUNIT_DIAG,
                  FLAG_ONE, L, W);
    } else {
        FLAG_Trmm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_CONJ_TRANSPOSE, FLAG_NONUNIT_DIAG,
                  FLAG_ONE, L, W);
        FLAG_Trmm(FLAG_RIGHT, FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG,
                  FLAG_ONE, L, W);
    }
    FLAG_Hermitianize(FLAG_LOWER_TRIANGULAR, W);
    return FLAG_Copyr(FLAG_LOWER_TRIANGULAR, W, A);
}
