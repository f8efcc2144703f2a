/* The test for symmetry. */
#ifndef DRIVERS_SYMMETRY_H
#define DRIVERS_SYMMETRY_H

#include "core/program.h"

/* Whether a square matrix that was read from `path` equals its conjugate transpose, up to the
   rounding of its entries. If not, says where they differ. */
bool matrix_is_hermitian(FLAG_Obj A, const char *path);

/* The same up to the rounding of its largest entry, which is all that eigenvalues feel. */
bool matrix_is_nearly_hermitian(FLAG_Obj A, const char *path);

#endif
