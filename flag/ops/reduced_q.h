/* The checks of the reflectors that a reduction has left. */
#ifndef FLAG_OPS_REDUCED_Q_H
#define FLAG_OPS_REDUCED_Q_H

#include "core/call.h"

bool flag_check_bandwidth(flag_call *call, FLAG_Dim k, FLAG_Dim least);

/* That the sweeps h of a band with k diagonals can act on the rows of c, whose name is given. */
bool flag_check_sweeps(flag_call *call, flag_view h, FLAG_Dim k, const char *name, flag_view c);

#endif
