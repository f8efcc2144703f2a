/* An element of the matrix in the terms of a variant's loop, from the trace of one call. */
#ifndef DRIVERS_HISTORY_H
#define DRIVERS_HISTORY_H

#include "finding.h"

/* Whether the loop of the finished trace starts at the bottom right. */
bool history_is_backward(void);

/* Adds a line that names the block of element (i, j), and its iterations. */
void history_tell_block(Finding *finding, FLAG_Dim i, FLAG_Dim j);

/* Adds a line that lists the calls whose output held element (i, j). It adds none unless the
   trace is one loop whose calls write whole blocks, single or merged. */
void history_tell_writers(Finding *finding, FLAG_Dim i, FLAG_Dim j);

#endif
