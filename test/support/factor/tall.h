/* Tall matrices that are hard to factor, and a way to see which way CholeskyQR2 has gone. */
#ifndef TEST_TALL_H
#define TEST_TALL_H

#include "support/dense.h"

#define FOR_EACH_MODE(async) for (int(async) = 0; (async) <= 1; (async)++)

/* Random singular vectors, and singular values that fall evenly, in the logarithm, from 1 to
   1 / condition. */
dense with_condition(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, double condition);

/* Orthonormal columns times Kahan's triangle, whose diagonal hides how close to singular it is. */
dense like_kahan(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n);

/* Multiplies column j by `factor`, in place. */
void scale_column(dense A, FLAG_Dim j, double factor);

/* Householder QR gives the first unit vector a tau of 0, and reconstruction gives it 2. `marked`
   puts that column and a row of zeros before A, and `was_reconstructed` looks at its tau. */
dense marked(dense A);
bool was_reconstructed(FLAG_Obj t);

#endif
