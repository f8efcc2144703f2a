/* Which matrices of a file are kept as bands. */
#ifndef FLAG_MARKET_NARROW_H
#define FLAG_MARKET_NARROW_H

#include <flag.h>

/* A narrow band has no more than one diagonal for this many rows and columns. */
enum { FLAG_NARROWNESS = 4 };

static inline bool flag_is_narrow(FLAG_Dim m, FLAG_Dim n, FLAG_Dim kl, FLAG_Dim ku)
{
    return kl < (m < n ? m : n) / FLAG_NARROWNESS - ku;
}

#endif
