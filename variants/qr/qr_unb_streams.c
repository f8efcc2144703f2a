#include <flag.h>

/* The steps of the right-looking variant, as two kernels on two streams: one makes
   the next reflector while the other applies the last one to the columns beyond. */
FLAG_Error FLAG_QR_streams(FLAG_Obj A, FLAG_Obj t)
{
    FLAG_QR_steps(FLAG_Matching_taus(A, t), t);
    return FLAG_Status();
}
