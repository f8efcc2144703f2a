/* Checking the two-sided reductions and the products with their Q, for one matrix. The reflectors
   are applied to a few random columns X, without the calls of reduced_q.h. The residuals are scaled
   as in spectral.h. */
#ifndef DRIVERS_REDUCED_H
#define DRIVERS_REDUCED_H

#include "core/program.h"

/* The larger of |A Q - Q B| / |A| and |Q^H Q - I| / sqrt(n), for the band B with k diagonals on
   each side and the reflectors below it, in F and t. B's imaginary parts count as errors if it
   `is_real`. F has both its triangles, and is overwritten. */
double residual_of_hermitian_reduction(FLAG_Obj A, FLAG_Obj F, FLAG_Dim k, FLAG_Obj t,
                                       bool is_real);

/* The same for A V = U B, where B has k diagonals above the main one. */
double residual_of_general_reduction(FLAG_Obj A, FLAG_Obj F, FLAG_Dim k, FLAG_Obj tu, FLAG_Obj tv,
                                     bool is_real);

/* The same for A Q = Q H, where H is upper Hessenberg with a real subdiagonal. */
double residual_of_hessenberg(FLAG_Obj A, FLAG_Obj F, FLAG_Obj t);

/* |C - Q B| / |B|, for the reflectors below the diagonal k of F, which is overwritten. */
double residual_of_reflections(FLAG_Obj F, FLAG_Dim k, FLAG_Obj t, FLAG_Obj B, FLAG_Obj C);

/* The same with the Q of the sweeps in H, or its adjoint. Their columns come to the host. */
double residual_of_sweeps(bool adjoint, FLAG_Obj H, FLAG_Dim k, FLAG_Obj B, FLAG_Obj C);

/* The same with the rotations G, forward on the left. They come to the host too. */
double residual_of_rotations(FLAG_Obj G, FLAG_Obj B, FLAG_Obj C);

#endif
