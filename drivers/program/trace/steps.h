/* The steps of a traced run: each iteration's partition, beside the operations on its blocks. */
#ifndef DRIVERS_STEPS_H
#define DRIVERS_STEPS_H

#include "measure/operation.h"

/* Prints the context's finished trace, which is of the operation's run on that problem. It
   stops after `limit` events. */
void steps_print(FILE *file, const Problem *problem, FLAG_Dim limit);

#endif
