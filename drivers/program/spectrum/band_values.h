/* The values of a band, which has no room for its vectors or its powers. */
#ifndef DRIVERS_SPECTRUM_BAND_VALUES_H
#define DRIVERS_SPECTRUM_BAND_VALUES_H

#include "core/program.h"

/* A new Hermitian band: [0 A; A^H 0] with the rows and columns of its halves in turn, and with
   zeros that make A square. Its eigenvalues are A's singular values with both signs, and zeros. */
FLAG_Obj band_augmented(FLAG_Obj A);

/* The largest |A x - l x| / (|A|_1 |x|), scaled as in measure/spectral.h, for a few of the values
   l and their x from inverse iteration. If l has them all, their traces count too. */
double residual_of_band_values(FLAG_Obj A, FLAG_Obj l);

#endif
