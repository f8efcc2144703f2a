/* An element of the matrix in the terms of a variant's loop, from the trace of one call. */
#ifndef DRIVERS_HISTORY_H
#define DRIVERS_HISTORY_H

#include "finding.h"

/* Whether the loop of the finished trace starts at the bottom right. */
bool history_is_backward(void);

/* The rows or columns of one iteration, which counts from 1. */
typedef struct Band {
    FLAG_Dim iteration, start, size;
} Band;

/* The band around row or column k, of `size`, in a loop with the case's block size. */
Band history_band(const Case *where, bool backward, FLAG_Dim size, FLAG_Dim k);

/* Adds a line that lists the calls whose output held element (i, j). It adds none unless the
   trace is one loop whose calls write whole blocks. */
void history_tell_writers(Finding *finding, FLAG_Dim i, FLAG_Dim j);

/* The name of the block in row r and column c of the 3 x 3 partition: A21, or unblocked a21. */
const char *history_block_name(const Case *where, int r, int c);

#endif
