/* The first step of least squares: from A = Q R to a square system. */
#ifndef FLAG_ALGORITHMS_REDUCE_H
#define FLAG_ALGORITHMS_REDUCE_H

#include "core/call.h"

/* The matrix A diag(d) P^T inv(U), with an upper triangle U. It is formed a strip of rows at a
   time. Factors at the end may be left out, as NULL. */
typedef struct flag_transformed {
    FLAG_Obj A;
    const FLAG_Obj *d, *p, *U;
} flag_transformed;

/* For an m x n V with m >= n: R := its n x n triangular factor, with zeros below the diagonal, and
   C := the first n rows of Q^H B. The diagonal of R is real, of either sign. V and B stay as they
   are. This runs within the caller's scope, and may wait. An error ends up in the call. */
void flag_reduce_system(flag_call *call, flag_transformed V, FLAG_Obj B, FLAG_Obj R, FLAG_Obj C);

/* The same for a V that is not empty, as the first n rows [R C] of a workspace that the
   caller frees. A matrix that is nearly square then takes one copy, and not two.

   `is_rough` is NULL, or false at first. It gets set if V is ill conditioned and has only been
   given an R that tells its dependent columns, which costs far less. There is no C then. */
FLAG_Obj flag_reduced_system(flag_call *call, flag_transformed V, FLAG_Obj B, bool *is_rough);

#endif
