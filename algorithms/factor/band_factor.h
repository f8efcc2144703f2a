/* What the solvers of bands share. */
#ifndef FLAG_ALGORITHMS_BAND_FACTOR_H
#define FLAG_ALGORITHMS_BAND_FACTOR_H

#include "common/choice.h"
#include "ops/sweep.h"

/* What a choice of the fused leaf comes to for a band that FLAG_Obj_create_band makes. */
flag_choice flag_fused_or_loop(const flag_call *call, flag_problem problem, flag_choice choice);

/* FLAG_Band_LU, as the choice for that operation has it, which must be one of LU's. */
FLAG_Error flag_band_lu(flag_tunable operation, FLAG_Obj A, FLAG_Obj p);

/* A band A of any shape, with right-hand sides B and their solutions X. Gives A. */
flag_band flag_check_band_system(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X);

/* U or R, as a square band, where a is the band of the factors A. */
static inline FLAG_Obj flag_upper_factor(FLAG_Obj A, flag_band a)
{
    return FLAG_Obj_as_band(FLAG_Obj_view(A, 0, 0, a.whole.n, a.whole.n), 0, a.kl + a.ku);
}

#endif
