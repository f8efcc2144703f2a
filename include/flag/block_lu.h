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
   FLAG_ERROR_SINGULAR or FLAG_ERROR_MEMORY, and then sets *lu to NULL. */
FLAG_API FLAG_Error FLAG_Block_LU_create(FLAG_Obj B, const FLAG_Dim *labels, FLAG_Block_LU **lu);

/* Does nothing with NULL. */
FLAG_API FLAG_Error FLAG_Block_LU_free(FLAG_Block_LU *lu);

/* Starts again from another basis of the same size and type. */
FLAG_API FLAG_Error FLAG_Block_LU_reset(FLAG_Block_LU *lu, FLAG_Obj B, const FLAG_Dim *labels);

/* Factors the present basis, which empties C. */
FLAG_API FLAG_Error FLAG_Block_LU_refactor(FLAG_Block_LU *lu);

/* ---- Options ---- */

/* The largest order of C, 1024 at first. With 0 every replacement refactors. Refactors unless the
   basis is still the factored one. */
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

#endif
