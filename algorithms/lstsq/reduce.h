/* The first step of least squares: from A = Q R to a square system. */
#ifndef FLAG_ALGORITHMS_REDUCE_H
#define FLAG_ALGORITHMS_REDUCE_H

#include "core/call.h"

/* For an m x n A with m >= n: R := its n x n triangular factor, with zeros below the diagonal, and
   C := the first n rows of Q^H B. The diagonal of R is real, of either sign. A and B stay as they
   are. This runs within the caller's scope, and may wait. An error ends up in the call. */
void flag_reduce_system(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj R, FLAG_Obj C);

/* The same for an A that is not empty, as the first n rows [R C] of a workspace that the caller
   frees. A matrix that is nearly square then takes one copy, and not two. */
FLAG_Obj flag_reduced_system(flag_call *call, FLAG_Obj A, FLAG_Obj B);

#endif
