/* Batches of matrices of one size. */
#ifndef FLAG_BATCH_H
#define FLAG_BATCH_H

#include "types.h"

#endif
