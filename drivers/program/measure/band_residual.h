/* Scaled residuals of bands, the worst for a batch, in the memory of a few vectors. The factors are
   multiplied into a random x: a solve would hide a fault wherever an ill-conditioned band makes its
   solution small.

   |v| is the largest magnitude in a vector, so that a long band does not dilute one wrong element.
   The order s is the number of diagonals, or sqrt(n) if that is more, since pivoting may carry a
   row through every step. It is at most 1 / sqrt(eps). */
#ifndef DRIVERS_BAND_RESIDUAL_H
#define DRIVERS_BAND_RESIDUAL_H

#include "core/program.h"

/* |A x - L L^H x| / (s |A x| eps), or with U^H U, for the `uplo` half of F. */
double residual_of_band_cholesky(FLAG_Obj A, FLAG_Obj F);

/* The same for the factors in F and p. NaN if a pivot is out of range. */
double residual_of_band_lu(FLAG_Obj A, FLAG_Obj F, FLAG_Obj p);

/* The same for the factors in F and t, or how far a reflector is from unitary if that is worse. */
double residual_of_band_qr(FLAG_Obj A, FLAG_Obj F, FLAG_Obj t);

/* |A x - b| / (s |A x| eps), for vectors x and b. */
double residual_of_band_solution(FLAG_Obj A, FLAG_Obj x, FLAG_Obj b);

#endif
