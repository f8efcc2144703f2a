#include <flag.h>

/* The steps of the right-looking variant, as two kernels on two streams: one makes
   the next reflector while the other applies the last one to the columns beyond. */
FLAG_Error FLAG_QR_streams(FLAG_Obj A, FLAG_Obj t)
{
    FLAG_QR_steps(A, FLAG_Obj_view(t, 0, 0, FLAG_Obj_min_dim(A), FLAG_Obj_width(t)));
    return FLAG_Status();
}
