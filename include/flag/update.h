/* Updates of Cholesky and QR factors in place, at O(k) operations for each element of the factors.
   X is never changed, and must lie apart from the factors. A call with a bad argument writes
   nothing, but one that runs out of memory midway leaves the factors undefined.

   All but the downdate fail with FLAG_ERROR_SINGULAR and the index 0 if the new factors would hold
   a NaN or an infinity. If X holds one, the factors are unchanged, except in asynchronous mode.

   Each call takes a batch, as batch.h says, and X may be one matrix for all members. What is said
   of a failure then holds for each member alone. A or R keeps their status, which the five updates
   clear first. */
#ifndef FLAG_UPDATE_H
#define FLAG_UPDATE_H

#include "workspace.h"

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

/* ---- Block rotations, for variants. One stands for a run of plane rotations: the QR of a small
   panel P gives a unitary G, and one product applies that to the rest of P's rows. These calls
   queue their work, like the BLAS. ---- */

typedef struct FLAG_Rotation_work {
    FLAG_Dim nb;                             /* the block size that it has room for */
    FLAG_Obj panels, t, by_columns, by_rows; /* private */
} FLAG_Rotation_work;

/* Takes from `space` what an update of R of rank k needs, in steps of nb columns and with a Q of m
   rows, or 0 without one. G may then have any order up to k + min(nb, FLAG_Obj_min_dim(R)). A
   failure, such as FLAG_ERROR_MEMORY, is left to FLAG_Status. */
FLAG_API FLAG_Rotation_work FLAG_Rotation_workspace(FLAG_Workspace *space, FLAG_Obj R, FLAG_Dim k,
                                                    FLAG_Dim m, FLAG_Dim nb);

/* *P := a view of m x n zeros for the caller to fill, and *G := one of the m x m identity. Both lie
   in `work`, and neither m nor n may exceed the largest order of G. */
FLAG_API FLAG_Error FLAG_Rotation_start(FLAG_Dim m, FLAG_Dim n, FLAG_Obj *P, FLAG_Obj *G,
                                        FLAG_Rotation_work work);

/* For those two views: G := a unitary matrix and P := G P, such that the first `steps` columns of
   [P G] are upper triangular, with exact zeros below a diagonal that is real and not negative. */
FLAG_API FLAG_Error FLAG_Rotation_make(FLAG_Obj P, FLAG_Obj G, FLAG_Dim steps,
                                       FLAG_Rotation_work work);

/* A := G A, or conj(G) A. The second suits the transpose of Q, since Q R = (Q G^H) (G R). */
FLAG_API FLAG_Error FLAG_Rotate(FLAG_Conj conj, FLAG_Obj G, FLAG_Obj A, FLAG_Rotation_work work);

/* [BT; BB] := the same of [AT; AB], for blocks that need not adjoin. BT and BB lie apart, and may
   be AT and AB in either order. */
FLAG_API FLAG_Error FLAG_Rotate_2x1(FLAG_Conj conj, FLAG_Obj G, FLAG_Obj AT, FLAG_Obj AB,
                                    FLAG_Obj BT, FLAG_Obj BB, FLAG_Rotation_work work);

/* Negates row i of B if the real part of A(i, i) has a minus sign, as -0 has too. B has a row for
   each diagonal element, and lies apart from A. */
FLAG_API FLAG_Error FLAG_Apply_diag_signs(FLAG_Obj A, FLAG_Obj B);

/* The same for the upper trapezoid of R by its own diagonal, which goes to the column d first. */
FLAG_API FLAG_Error FLAG_Normalize_signs(FLAG_Obj R, FLAG_Obj d);

/* ---- The variants, for a rank k and a `work` that was made for it. Only the upper trapezoid
   of R is touched. Qt is the transpose of Q; without a Q it has R's rows and no columns. Each
   returns FLAG_Status(), and after an error leaves its operands undefined. ---- */

/* R := the triangle of the QR of [R; W], where W has k rows and is destroyed. [Qt; Vt] gets the
   same rotations, so Vt has k rows and the columns of Qt. */
FLAG_API FLAG_Error FLAG_Chol_update_var1(FLAG_Obj R, FLAG_Obj W, FLAG_Obj Qt, FLAG_Obj Vt,
                                          FLAG_Rotation_work work);

/* The n x n R := the factor of R^H R - X X^H, given the n x k P = inv(R^H) X and a k x k S with
   S^H S = I - P^H P, which is destroyed. W, of k x n, and T, of order min(nb, n) or more, are
   workspace. */
FLAG_API FLAG_Error FLAG_Chol_downdate_var1(FLAG_Obj R, FLAG_Obj P, FLAG_Obj S, FLAG_Obj W,
                                            FLAG_Obj T, FLAG_Rotation_work work);

/* Appends the rows F T, where F has orthonormal columns, and T is upper trapezoidal with its zeros
   stored, has no more rows than R, and is destroyed. Qt ends in a zero column for each row of F;
   without a Q, F has no rows. V is workspace, with k columns and a row for each column of Qt. */
FLAG_API FLAG_Error FLAG_QR_append_var1(FLAG_Obj Qt, FLAG_Obj R, FLAG_Obj F, FLAG_Obj T, FLAG_Obj V,
                                        FLAG_Rotation_work work);

/* Makes H upper trapezoidal and keeps the product Q H, where H has zeros below k subdiagonals, as R
   has after the loss of k columns. */
FLAG_API FLAG_Error FLAG_QR_delete_var1(FLAG_Obj Qt, FLAG_Obj H, FLAG_Dim k,
                                        FLAG_Rotation_work work);

/* The same for [C U], where U is upper trapezoidal with its zeros stored. C has k columns, and is
   upper trapezoidal in the rows after the diagonal of U has ended. */
FLAG_API FLAG_Error FLAG_QR_insert_var1(FLAG_Obj Qt, FLAG_Obj C, FLAG_Obj U,
                                        FLAG_Rotation_work work);

#endif
