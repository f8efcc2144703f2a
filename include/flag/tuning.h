/* Tuning tables. */
#ifndef FLAG_TUNING_H
#define FLAG_TUNING_H

#include "types.h"

#endif
