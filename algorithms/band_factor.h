/* What the solvers of bands share. */
#ifndef FLAG_ALGORITHMS_BAND_FACTOR_H
#define FLAG_ALGORITHMS_BAND_FACTOR_H

#include "sweep.h"

/* A band A of any shape, with right-hand sides B and their solutions X. Gives A. */
flag_band flag_check_band_system(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X);

#endif
