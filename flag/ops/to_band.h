/* Checking the arguments of a reduction to a band. Each function gives the view of A. */
#ifndef FLAG_OPS_TO_BAND_H
#define FLAG_OPS_TO_BAND_H

#include "core/call.h"

/* Whether the taus may stop short, as those of a variant may. */
typedef enum flag_extent_of_steps { ALL_STEPS, SOME_PANELS } flag_extent_of_steps;

flag_view flag_check_hermitian_to_band(flag_call *call, FLAG_Obj A, FLAG_Dim k, FLAG_Obj t,
                                       flag_extent_of_steps extent);
flag_view flag_check_general_to_band(flag_call *call, FLAG_Obj A, FLAG_Dim k, FLAG_Obj tu,
                                     FLAG_Obj tv, flag_extent_of_steps extent);

#endif
