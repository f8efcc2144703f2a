/* Checks of the local elements, so that all engines fail alike. */
#ifndef FLAG_MPI_INSPECT_H
#define FLAG_MPI_INSPECT_H

#include "matrix.h"

/* Refuses a NaN or an infinity, over which the ranks could choose different pivots. */
void flag_check_finite(flag_collective *call, const FLAG_Dist *A);

/* Fails with FLAG_ERROR_SINGULAR unless a solution is finite. All ranks call it. */
void flag_check_solved(flag_collective *call, const FLAG_Dist *X);

/* Records `failure` at the first element of a factor's diagonal that is zero or not finite, or
   negative if the failure is FLAG_ERROR_NOT_POSITIVE_DEFINITE. */
void flag_check_diagonal(flag_collective *call, const FLAG_Dist *A, FLAG_Error failure);

#endif
