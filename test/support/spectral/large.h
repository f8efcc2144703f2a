/* Decomposing large objects, with and without vectors, and checking the results. */
#ifndef TEST_LARGE_H
#define TEST_LARGE_H

#include <flag.h>

/* Of a copy of A. */
void check_svd_of(FLAG_Obj A);

/* Of a random matrix. */
void try_large_hevd(FLAG_Datatype type, FLAG_Dim n);
void try_large_svd(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n);

#endif
