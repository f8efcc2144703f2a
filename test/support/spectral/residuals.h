/* LAPACK's tests of decompositions: each error, over the order, epsilon and the matrix's 1-norm,
   must be below THRESHOLD. They hold at any scale, and a NaN fails. `type` gives epsilon.

   They take what `fetch`, `contents` or `members_of` gives, and multiply by naive loops. */
#ifndef TEST_RESIDUALS_H
#define TEST_RESIDUALS_H

#include "support/operand.h"

/* Q^H Q = I */
void check_orthonormal_columns(const char *what, FLAG_Datatype type, dense Q);

/* A = U B V^H, with orthonormal columns in U and V. So for a reduction, V is U. */
void check_two_sided(FLAG_Datatype type, dense A, dense U, dense B, dense V);

/* A Z = Z diag(l) for a whole Hermitian A, with orthonormal columns in Z, and l ascending. They may
   be some of the eigenpairs. */
void check_eigenpairs(FLAG_Datatype type, dense A, dense l, dense Z);

/* A V = U diag(s) and A^H U = V diag(s), with s descending and not negative. They may be some of
   the triplets. U and V may have further columns, which must be orthonormal like the rest. */
void check_singular_triplets(FLAG_Datatype type, dense A, dense s, dense U, dense V);

/* Two columns of eigenvalues or singular values of A agree. */
void check_values(FLAG_Datatype type, dense A, dense actual, dense expected);

/* By Jacobi's methods, for small matrices: the eigenvalues ascending, and the singular values
   descending. */
dense reference_eigenvalues(dense A);
dense reference_singular_values(dense A);

/* ---- For large objects of moderate norm, by the library's own FLAG_Gemm. A is whole. ---- */

void check_large_eigenpairs(FLAG_Obj A, FLAG_Obj l, FLAG_Obj Z);
void check_large_singular_triplets(FLAG_Obj A, FLAG_Obj s, FLAG_Obj U, FLAG_Obj V);

#endif
