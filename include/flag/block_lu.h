/* The block-LU update: solving with a square basis B whose columns are replaced one at a time, as
   in the simplex method. The basis is factored once, and a Schur complement C, with a row and a
   column for each column of B that the factored basis lacks, accounts for the changes since.

   Positions count from 0. Each column has a label of the caller's choice, such as the number of its
   variable, by which one that the factored basis had is known when it returns. Equal labels must
   mean equal columns, except that a negative one matches none.

   A basis counts as singular if FLAG_LU_rcond puts it below the type's epsilon, so scale its rows
   and columns alike. A call that fails leaves the basis as it was. The solves queue their work,
   like the BLAS, and leave FLAG_ERROR_SINGULAR to FLAG_Status if a solution is not finite.
   Creating, resetting, refactoring and replacing wait in any mode. */
#ifndef FLAG_BLOCK_LU_H
#define FLAG_BLOCK_LU_H

#include "solve.h"

typedef struct FLAG_Block_LU FLAG_Block_LU;

/* Factors a copy of the m x m basis B, of any floating type. `labels` has m elements, or is NULL
   for 0 .. m - 1. Takes 3 m^2 elements, and 2 m k + k^2 for a limit k. Fails with
   FLAG_ERROR_SINGULAR or FLAG_ERROR_MEMORY, and then sets *lu to NULL.

   A sparse B, of FLAG_DOUBLE, gets sparse factors instead, which take the memory of their nonzeros.
   It may be factored again at any replacement, if that is cheaper than going on. */
FLAG_API FLAG_Error FLAG_Block_LU_create(FLAG_Obj B, const FLAG_Dim *labels, FLAG_Block_LU **lu);

/* Does nothing with NULL. */
FLAG_API FLAG_Error FLAG_Block_LU_free(FLAG_Block_LU *lu);

/* Starts again from another basis of the same size and type, dense or sparse. */
FLAG_API FLAG_Error FLAG_Block_LU_reset(FLAG_Block_LU *lu, FLAG_Obj B, const FLAG_Dim *labels);

/* Factors the present basis, which empties C. */
FLAG_API FLAG_Error FLAG_Block_LU_refactor(FLAG_Block_LU *lu);

/* ---- Options ---- */

/* The largest order of C, 1024 at first, or 100 for a sparse basis. With 0 every replacement
   refactors. Refactors unless the basis is still the factored one. */
FLAG_API FLAG_Error FLAG_Block_LU_set_limit(FLAG_Block_LU *lu, FLAG_Dim limit);

/* Under FLAG_REFINE, the default, a solve with updated factors takes a step of refinement, and is
   as accurate as with fresh ones. FLAG_NO_REFINE halves its cost, and may lose a third of the
   digits. */
FLAG_API FLAG_Error FLAG_Block_LU_set_refinement(FLAG_Block_LU *lu, FLAG_Refinement refinement);

/* ---- Solves. A and X are m x n, and X is A or lies apart from it. ---- */

/* FTRAN, X := inv(B) A, and BTRAN, X := inv(B^T) A. */
FLAG_API FLAG_Error FLAG_Block_LU_ftran(FLAG_Block_LU *lu, FLAG_Obj A, FLAG_Obj X);
FLAG_API FLAG_Error FLAG_Block_LU_btran(FLAG_Block_LU *lu, FLAG_Obj A, FLAG_Obj X);

/* ---- Replacing a column takes two calls, between which x can decide the position. ---- */

/* The FTRAN of one column, x := inv(B) a, that also makes a the entering column. It stays that
   through other solves, until the next replacement, refactorization or call of this function. */
FLAG_API FLAG_Error FLAG_Block_LU_enter(FLAG_Block_LU *lu, FLAG_Obj a, FLAG_Obj x);

/* Puts the entering column at `position`, under `label`, with one read-back. Refactors instead if C
   would pass the limit or a stability check fails. If the basis would be singular, fails with
   FLAG_ERROR_SINGULAR, and the column is still the entering one. */
FLAG_API FLAG_Error FLAG_Block_LU_replace(FLAG_Block_LU *lu, FLAG_Dim position, FLAG_Dim label);

/* ---- Queries. They give 0, and keep an error, for NULL. ---- */

/* The order of C. */
FLAG_API FLAG_Dim FLAG_Block_LU_size(const FLAG_Block_LU *lu);

/* How often a basis has been factored since the first, for whatever reason. */
FLAG_API FLAG_Dim FLAG_Block_LU_refactorizations(const FLAG_Block_LU *lu);

/* ---- The variants, for an update of your own. Each returns FLAG_Status(), and after a bad
   argument what it writes is undefined.

   The factored basis P0 B0 = L0 U0 of order m is bordered by k columns V that have entered, and by
   k rows, each with one nonzero, that hold the unknowns of those that have left at zero:

       ( P0 B0  P0 V )   ( L0      ) ( U0  Y )
       ( E^T    -F^T ) = ( Z^T  -C ) (     I ),    L0 Y = P0 V,   U0^T Z = E,   C = Z^T Y + F^T.

   Y and Z are m x k. The argument C holds the factors P C = L U, as from FLAG_LU_piv, and p has the
   first pivots, up to k. The unknowns of B0 are W1, of m x n, and those of the border W2, of k x n.
   The FLAG_Schur calls never see L0 and U0, so those may be stored in any form. ---- */

/* For dense factors P A = L U in A: W := inv(op(P^T L)) W. */
FLAG_API FLAG_Error FLAG_LU_solve_lower(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj p, FLAG_Obj W);

/* For the same: the column z := inv(U^T) e_j. Its first j elements are zeros. */
FLAG_API FLAG_Error FLAG_LU_solve_unit(FLAG_Dim j, FLAG_Obj A, FLAG_Obj z);

/* FTRAN, between its solves with L0 and U0. First W2 := inv(L) P Z^T W1. Then W2 := inv(U) W2 and
   W1 := W1 - Y W2. */
FLAG_API FLAG_Error FLAG_Schur_ftran_forward(FLAG_Obj Z, FLAG_Obj C, FLAG_Obj p, FLAG_Obj W1,
                                             FLAG_Obj W2);
FLAG_API FLAG_Error FLAG_Schur_ftran_backward(FLAG_Obj Y, FLAG_Obj C, FLAG_Obj W1, FLAG_Obj W2);

/* BTRAN, between its solves with U0^T and L0^T: W2 := inv(C^T) (W2 - Y^T W1), W1 := W1 + Z W2. */
FLAG_API FLAG_Error FLAG_Schur_btran(FLAG_Obj Y, FLAG_Obj Z, FLAG_Obj C, FLAG_Obj p, FLAG_Obj W1,
                                     FLAG_Obj W2);

/* The bordering takes Y, Z and C with one more column, and C with one more row. This call is
   FLAG_Schur_ftran_forward for an entering column, and also fills in the new columns of Y and U. */
FLAG_API FLAG_Error FLAG_Schur_border_column(FLAG_Obj Y, FLAG_Obj Z, FLAG_Obj C, FLAG_Obj p,
                                             FLAG_Obj w1, FLAG_Obj w2);

/* Then this one fills in the new row of the factors, which holds unknown j of m + k at zero. For
   j < m, the new column z of Z must be inv(U0^T) e_j, and otherwise it becomes zero. It does not
   pivot: the caller judges the last element of C, which is zero if the new basis is singular. */
FLAG_API FLAG_Error FLAG_Schur_border_row(FLAG_Dim j, FLAG_Obj Y, FLAG_Obj z, FLAG_Obj C);

/* W := inv(T) W, for the identity T with x as its column j. If x = inv(B) a, solutions with B
   become those with the basis that has a at position j. A zero at x_j gives Inf or NaN. */
FLAG_API FLAG_Error FLAG_Apply_eta(FLAG_Dim j, FLAG_Obj x, FLAG_Obj W);

#endif
