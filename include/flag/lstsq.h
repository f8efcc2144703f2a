/* QR with column pivoting, and least squares. FLAG_QR_piv and FLAG_Lstsq decide on the CPU, so they
   wait even in asynchronous mode and cannot be captured in a graph.

   Each call takes a batch, as batch.h says. A member that fails gets its own status and rank 0, and
   the others are served. *rank gets the least rank of the members, or min(m, n) if there are none.
   FLAG_Batch_QR_piv and FLAG_Batch_lstsq give the rank of each. */
#ifndef FLAG_LSTSQ_H
#define FLAG_LSTSQ_H

#include "qr.h"

/* As a tolerance, any negative number stands for 10 sqrt(k) epsilon, with k = min(m, n) and an
   epsilon of 2^-23 or 2^-52. That suits exact data. Measured data need their relative error. */
#define FLAG_RANK_TOLERANCE (-1.0)

/* A P^T = Q R, stored as qr.h says. Step j exchanges columns j and j + p[j], to bring forward the
   first of those with the largest norm left. p is k x 1, of FLAG_INT.

   A step is not taken once that norm is at most `tolerance` times the first one, so a tolerance of
   0 stops only when nothing but zeros is left. *rank, unless NULL, gets the number of steps, r.
   Then A P^T = Q [R11 R12; 0 A22], where R11 is r x r, A22 is the partly reduced matrix in its
   place in A, and t and p are 0 from r on. FLAG_QR_piv on A22 goes on. The pivots can overstate the
   rank, on Kahan's matrix or when long sums round badly; FLAG_Lstsq guards against both. A large,
   tall matrix takes its pivots from its triangular factor, where rounding decides between equals.

   A NaN or an infinity in A, or an overflow, gives FLAG_ERROR_ARGUMENT, and leaves A, t and p
   undefined. */
FLAG_API FLAG_Error FLAG_QR_piv(FLAG_Obj A, FLAG_Obj t, FLAG_Obj p, double tolerance,
                                FLAG_Dim *rank);

/* The same for a batch, where `ranks` has an element for each member or is NULL. */
FLAG_API FLAG_Error FLAG_Batch_QR_piv(FLAG_Obj A, FLAG_Obj t, FLAG_Obj p, double tolerance,
                                      FLAG_Dim *ranks);

/* X := the solutions of least norm that minimize |B - A X|, column by column, for an m x n A of any
   shape and rank. `residuals` gets those norms: it is a vector of A's real type with an element for
   each column of B. It and `rank` may be NULL. A and B stay as they are, unless X overlaps B.

   The rank is the number of singular values above `tolerance`, give or take a small factor, of A
   with its columns scaled to norm 1. With m <= n it is also full if it is so with the rows scaled.
   The scaling serves this decision alone: the norm that is least is that of X itself. A loss of
   rank is no error. With a tolerance of 0, rounding errors count as data.

   A NaN or an infinity in A or B gives FLAG_ERROR_ARGUMENT, and an X or a residual that overflows
   FLAG_ERROR_SINGULAR. X is unchanged after any failure.

   In a batch, members of all ranks are solved together. A or B may be one matrix for all, X
   overlaps neither, and `residuals` is a batch. A member that fails gets NaN as its results. Its
   status is kept by A, or by X if A keeps none. */
FLAG_API FLAG_Error FLAG_Lstsq(FLAG_Obj A, FLAG_Obj B, FLAG_Obj X, double tolerance, FLAG_Dim *rank,
                               const FLAG_Obj *residuals);

/* ---- The loops of pivoted QR. They are variants: they read nothing back, test for
   neither rank nor NaN, and return FLAG_Status(). ---- */

/* All k steps of FLAG_QR_piv, in panels of nb. `watcher`, unless NULL, is called after each panel,
   and ends the loop by returning false. */
FLAG_API FLAG_Error FLAG_QR_piv_blocked(FLAG_Obj A, FLAG_Obj t, FLAG_Obj p, FLAG_Dim nb,
                                        FLAG_QR_watcher *watcher, void *data);

/* As many steps as t and p have elements, from fresh norms. The rest of A is then the partly
   reduced matrix. */
FLAG_API FLAG_Error FLAG_QR_piv_panel(FLAG_Obj A, FLAG_Obj t, FLAG_Obj p);

/* All k steps, with nb pivots at a time from a random sketch of A, so that nearly all the work is
   in matrix products. The columns that come first span A about as well as with true pivoting, but
   the diagonal of R does not fall at every step. It draws one FLAG_Random_matrix, so the result
   repeats after FLAG_Set_seed. */
FLAG_API FLAG_Error FLAG_QR_piv_sketch(FLAG_Obj A, FLAG_Obj t, FLAG_Obj p, FLAG_Dim nb);

/* ---- Steps for such loops. The rules at the top of blas.h hold for them. ---- */

/* FLAG_Matching_steps, with a column p of FLAG_INT that is as long as t. */
FLAG_API FLAG_Obj FLAG_Matching_pivoted_steps(FLAG_Obj A, FLAG_Obj t, FLAG_Obj p);

/* FLAG_QR_piv_panel in one step, by the fused kernel. It does nothing and returns false if the
   panel is too large for that kernel, or is no batch and the strategy is not `device`. Errors go
   to the status. */
FLAG_API bool FLAG_QR_piv_fused(FLAG_Obj A, FLAG_Obj t, FLAG_Obj p);

/* p := the exchanges that bring the most independent rows of Y to its top: the pivots of its LU
   factorization, with min(m, n) elements. Y is left undefined, and may have any rank. */
FLAG_API FLAG_Error FLAG_Choose_rows(FLAG_Obj Y, FLAG_Obj p);

/* Takes the first row of a matrix out of the norms of its columns. A = [V B], F is r x s, V has s
   columns and B has r; s may be 0. The first row is that of B, and the others are those of
   B - V F^H. N is r x 2, of A's real type: the norms, and beside them each as it was last computed
   in full. One that cancellation has cost half its digits is computed in full again. */
FLAG_API FLAG_Error FLAG_Downdate_norms(FLAG_Obj A, FLAG_Obj F, FLAG_Obj N);

#endif
