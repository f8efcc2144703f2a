/* Checking eigenvalues and singular values, of one matrix or of each member of a batch.

   These are scaled residuals in the Frobenius norm, and NaN unless the values are in order. Those
   with vectors are estimated from a few random columns. They divide by s eps, where s is the longer
   side n of A up to 64, and 8 sqrt(n) beyond: with n itself, single precision would pass nearly
   anything. A Hermitian matrix has both its triangles, and a lone one may be a band. */
#ifndef DRIVERS_SPECTRAL_H
#define DRIVERS_SPECTRAL_H

#include "core/program.h"

/* The larger of |A V - V L| / |A| and |V^H V - I| / sqrt(n), where V has any number of columns.
   Unless B is NULL they are |A V - B V L| / ((|A| + |B| max |l|) v) and |V^H B V - I| / (|B| v^2),
   where v is the mean length of those columns. */
double residual_of_eigenvectors(FLAG_Obj A, const FLAG_Obj *B, FLAG_Obj l, FLAG_Obj V);

/* The largest of |A V - U S| / |A| and |A^H U - V S| / |A|, and the same two of orthogonality. */
double residual_of_singular_vectors(FLAG_Obj A, FLAG_Obj s, FLAG_Obj U, FLAG_Obj V);

/* For all values, without vectors: the largest |trace(A^p) - sum(l^p)| / (p |A| max |l|^(p - 1)),
   for p from 1 to 4, or for a band to 2. The second holds the squares of s against A^H A, in which
   the smallest are lost. */
double residual_of_eigenvalues(FLAG_Obj A, FLAG_Obj l);
double residual_of_singular_values(FLAG_Obj A, FLAG_Obj s);

/* error / (size s eps) */
double spectral_scaled(FLAG_Obj A, double error, double size);

/* The real parts of columns, one member after the other, for free(). */
double *spectral_download(FLAG_Obj values);

#endif
