/* Applying the factors of a band to a dense matrix. */
#ifndef FLAG_SWEEP_H
#define FLAG_SWEEP_H

#include "object/band.h"

/* Queues a banded OP_TRSM, OP_ELIMINATE or OP_REFLECT, whole if the backend fuses it, and otherwise
   as dense operations on blocks of one member after the other. Returns the call's outcome. */
FLAG_Error flag_sweep(flag_call *call, flag_op op);

/* That v, which the call writes, lies apart from the band a with its fill. */
bool flag_check_beside(flag_call *call, const char *name, flag_view v, flag_band a);

#endif
