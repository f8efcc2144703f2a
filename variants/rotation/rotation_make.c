#include <flag.h>

static FLAG_Error first(FLAG_Error earlier, FLAG_Error later)
{
    return earlier != FLAG_SUCCESS ? earlier : later;
}

/* The QR of the first columns of [P I], applied to the others, leaves [G P  G]. As a step
   of other loops it does not end in FLAG_Status, which would join their streams. */
FLAG_Error FLAG_Rotation_make(FLAG_Obj P, FLAG_Obj G, FLAG_Dim steps, FLAG_Rotation_work work)
{
    FLAG_Obj A, AL, AR, AT, AB, t, spare;

    FLAG_Error error = FLAG_Merge_1x2(P, G, &A);
    error = first(error, FLAG_Part_1x2(A, &AL, &AR, steps, FLAG_LEFT));
    error = first(error, FLAG_Part_2x1(A, &AT, &AB, FLAG_Obj_min_dim(AL), FLAG_TOP));
    error = first(error, FLAG_Part_2x1(work.t, &t, &spare, FLAG_Obj_min_dim(AL), FLAG_TOP));
    AL = FLAG_Matching_taus(AL, t);

    error = first(error, FLAG_QR_panel(AL, t));
    error = first(error, FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, AL, t, AR));
    error = first(error, FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, AL));
    return first(error, FLAG_Normalize_signs(AT, t));
}
