/* Checking the factors of ldl.h, for one matrix or each member of a batch. */
#ifndef DRIVERS_LDL_RESIDUAL_H
#define DRIVERS_LDL_RESIDUAL_H

#include <flag.h>

/* The worst |P A P^T - L D L'| / (n |A| eps) in the Frobenius norm, for the factors in the lower
   triangle of F and in e and p. NaN if a pivot is out of range, if two blocks of D overlap, or if L
   is not zero within one. A has both its triangles, and is overwritten. */
double residual_of_ldl(FLAG_Conj conj, FLAG_Obj A, FLAG_Obj F, FLAG_Obj e, FLAG_Obj p);

#endif
