/* Stepwise regression. */
#ifndef FLAG_STEPWISE_H
#define FLAG_STEPWISE_H

#include "types.h"

#endif
