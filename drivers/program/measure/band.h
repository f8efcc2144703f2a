/* Making bands. A failure ends the program. */
#ifndef DRIVERS_BAND_H
#define DRIVERS_BAND_H

#include <flag/operation.h>

#include "core/program.h"

/* A dense copy of a band, or of a dense matrix. */
FLAG_Obj band_expand(FLAG_Obj A);

/* Fills a band in band storage with numbers that are uniform in [-1, 1). If kl and ku differ, that
   would be singular to working precision, so each row and column gets one large element, in places
   that still make LU exchange rows. */
void band_randomize_regular(FLAG_Obj A);

/* Fills both halves with a random Hermitian positive definite band. */
void band_randomize_definite(FLAG_Obj A);

/* Gives the upper half of a square band what its lower half and the structure imply. */
void band_make_whole(FLAG_Obj A, FLAG_Structure structure);

#endif
