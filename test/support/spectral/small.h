/* Batches of small matrices, whose last members go through the kinds of spectra.h in turn. */
#ifndef TEST_SMALL_H
#define TEST_SMALL_H

#include "support/operand.h"

/* A copy in a layout of chance, which lasts until the end of the case. */
FLAG_Obj duplicate_batch(FLAG_Obj A);

/* These decompose the batch with vectors and without, check those members, and end the case. The
   layout of each operand and the triangle are left to chance. */
void try_small_hevd(FLAG_Datatype type, FLAG_Dim n, FLAG_Dim count);
void try_small_svd(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim count);

#endif
