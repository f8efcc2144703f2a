/* Matrix Market files. */
#ifndef FLAG_MARKET_H
#define FLAG_MARKET_H

#include "types.h"

#endif
