/* Updates of Cholesky and QR factors in place, at O(k) operations for each element of the factors.
   X is never changed, and must lie apart from the factors. A call with a bad argument writes
   nothing, but one that runs out of memory midway leaves the factors undefined.

   All but the downdate fail with FLAG_ERROR_SINGULAR and the index 0 if the new factors would hold
   a NaN or an infinity. If X holds one, the factors are unchanged, except in asynchronous mode. */
#ifndef FLAG_UPDATE_H
#define FLAG_UPDATE_H

#include "types.h"

/* ---- The `uplo` triangle of the n x n A holds the factor of M = L L^H = U^H U, with a real
   diagonal of any signs. X is n x k. Unless k is 0, the new diagonal is positive where the new
   matrix is definite. The other triangle is neither read nor changed. ---- */

/* A := the factor of M + X X^H. M may be singular. */
FLAG_API FLAG_Error FLAG_Chol_update(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj X);

/* A := the factor of M - X X^H. If that is not positive definite, is so by less than rounding
   errors, or holds a NaN or an infinity, the call fails with FLAG_ERROR_NOT_POSITIVE_DEFINITE and A
   is unchanged. FLAG_Status_index then gives the order of the first such leading block. The call
   decides on the CPU, so it waits even in asynchronous mode and cannot be captured in a graph. */
FLAG_API FLAG_Error FLAG_Chol_downdate(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj X);

/* ---- A = Q R, where *Q has orthonormal columns, as from FLAG_QR_form_Q, and R is upper
   trapezoidal with a row for each of them and a real diagonal. What lies below that is not read,
   and becomes zero. With a NULL Q, R is kept alone.

   Q and R are passed at the larger of their sizes before and after the call, and the smaller
   factors are their leading blocks. Q, R and X must lie apart. Columns count from 0. As in FLAG_QR
   the signs on the diagonal are arbitrary. ---- */

/* Takes columns j to j + k - 1 out of A. The later columns of R move left, and zeros follow. */
FLAG_API FLAG_Error FLAG_QR_delete_columns(const FLAG_Obj *Q, FLAG_Obj R, FLAG_Dim j, FLAG_Dim k);

/* Puts the m x k X before column j of the m x n A. R has n + k columns, and either min(m, n + k)
   rows or m. Columns of X that depend on others give tiny elements on the diagonal of R, and Q
   stays orthonormal. With a NULL Q, pass Q^H X for X: it has the rows of R, and Q must span X. */
FLAG_API FLAG_Error FLAG_QR_insert_columns(const FLAG_Obj *Q, FLAG_Obj R, FLAG_Dim j, FLAG_Obj X);

/* Puts the k x n X below the m x n A. Q has m + k rows, and at least min(m + k, n) columns. If it
   has more than m, the old Q is m x m. With a NULL Q all rows of R count, so a zero R stands for an
   A without rows. */
FLAG_API FLAG_Error FLAG_QR_append_rows(const FLAG_Obj *Q, FLAG_Obj R, FLAG_Obj X);

#endif
