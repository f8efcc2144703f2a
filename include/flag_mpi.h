/* libflag_mpi: matrices spread over the ranks of an MPI communicator. cuSOLVERMp factors them on
   the CUDA backend, and ScaLAPACK on the host backend.

   A call whose first argument is a grid that is not const is collective: all ranks make it, with
   the same arguments, under the contexts in which they made the grid. It waits in any mode. If it
   fails on one rank, all return and keep the same error. Only a NULL grid cannot be reported to the
   other ranks. */
#ifndef FLAG_MPI_H
#define FLAG_MPI_H

#include <flag.h>
#include <mpi.h>

typedef struct FLAG_Grid FLAG_Grid;
typedef struct FLAG_Dist FLAG_Dist;

/* ---- Grids ---- */

/* Arranges all ranks of `comm` in rows x cols, by columns, and loads the engine of the current
   backend. With 0 x 0 the grid is as square as can be. Collective. On the CUDA backend each rank
   needs a GPU of its own, and has one grid at a time. *grid is NULL after a failure. */
FLAG_API FLAG_Error FLAG_Grid_create(MPI_Comm comm, int rows, int cols, FLAG_Grid **grid);

/* Ends a grid and the matrices that are left on it, before MPI and the context end. Does nothing
   with NULL. */
FLAG_API FLAG_Error FLAG_Grid_free(FLAG_Grid *grid);

/* FLAG_Status for all ranks: an error that one of them keeps is returned and kept by the others
   too. Call it after local work that can fail, so that all take the same branch. */
FLAG_API FLAG_Error FLAG_Grid_status(FLAG_Grid *grid);

FLAG_API int FLAG_Grid_rows(const FLAG_Grid *grid);
FLAG_API int FLAG_Grid_cols(const FLAG_Grid *grid);
FLAG_API const char *FLAG_Grid_engine(const FLAG_Grid *grid); /* "cuSOLVERMp" or "ScaLAPACK" */

/* ---- Matrices ---- */

/* Makes an m x n matrix of a floating type, with undefined contents. Block (I, J) of nb x nb lies
   at (I mod rows, J mod cols) of the grid. nb is at most 8192, and 0 leaves it to the engine. *A is
   NULL after a failure. */
FLAG_API FLAG_Error FLAG_Dist_create(FLAG_Grid *grid, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                                     FLAG_Dim nb, FLAG_Dist **A);

/* Ends this rank's part of A. Does nothing with NULL. */
FLAG_API FLAG_Error FLAG_Dist_free(FLAG_Dist *A);

FLAG_API FLAG_Dim FLAG_Dist_length(const FLAG_Dist *A);
FLAG_API FLAG_Dim FLAG_Dist_width(const FLAG_Dist *A);
FLAG_API FLAG_Dim FLAG_Dist_block_size(const FLAG_Dist *A);

/* This rank's blocks, side by side, as a view that every FLAG call takes. It may be empty. */
FLAG_API FLAG_Obj FLAG_Dist_local(const FLAG_Dist *A);

/* The row or column of A that is row i or column j of the local part. */
FLAG_API FLAG_Dim FLAG_Dist_global_row(const FLAG_Dist *A, FLAG_Dim i);
FLAG_API FLAG_Dim FLAG_Dist_global_col(const FLAG_Dist *A, FLAG_Dim j);

/* The reverse, or -1 if this rank holds none of it. In all four an index that is out of range
   gives -1, and keeps an error. */
FLAG_API FLAG_Dim FLAG_Dist_local_row(const FLAG_Dist *A, FLAG_Dim i);
FLAG_API FLAG_Dim FLAG_Dist_local_col(const FLAG_Dist *A, FLAG_Dim j);

/* A := *whole and *whole := A. On rank `root`, *whole has the type and shape of A. The other ranks
   may pass NULL. */
FLAG_API FLAG_Error FLAG_Dist_scatter(FLAG_Grid *grid, int root, const FLAG_Obj *whole,
                                      FLAG_Dist *A);
FLAG_API FLAG_Error FLAG_Dist_gather(FLAG_Grid *grid, int root, const FLAG_Dist *A,
                                     const FLAG_Obj *whole);

/* ---- Solvers. B is another matrix than A, with its type, rows and block size. A solution
   that is not finite, from a NaN or an infinity in the data or by overflow, fails with
   FLAG_ERROR_SINGULAR, and B then holds no solution. ---- */

/* Overwrites the lower triangle of a square A with L, where A = L L^H. Only that triangle needs to
   be set. On FLAG_ERROR_NOT_POSITIVE_DEFINITE, FLAG_Status_index gives the column. */
FLAG_API FLAG_Error FLAG_Dist_Chol(FLAG_Grid *grid, FLAG_Dist *A);

/* B := the solution of L L^H X = B, for the factor in A. An element of its diagonal that is not
   positive and finite gives FLAG_ERROR_NOT_POSITIVE_DEFINITE. */
FLAG_API FLAG_Error FLAG_Dist_Chol_solve(FLAG_Grid *grid, const FLAG_Dist *A, FLAG_Dist *B);

/* P A = L U for a square A, which keeps its pivots. On FLAG_ERROR_SINGULAR, FLAG_Status_index gives
   the first pivot that is zero. A NaN or an infinity in A gives FLAG_ERROR_ARGUMENT. */
FLAG_API FLAG_Error FLAG_Dist_LU(FLAG_Grid *grid, FLAG_Dist *A);

/* B := the solution, from the factors that a successful FLAG_Dist_LU left in A. */
FLAG_API FLAG_Error FLAG_Dist_LU_solve(FLAG_Grid *grid, const FLAG_Dist *A, FLAG_Dist *B);

/* The first n rows of B := the X that minimizes |B - A X|, for an m x n A of full rank with m >= n.
   A and the rest of B are overwritten. Fails like FLAG_Dist_LU, for a zero on the diagonal of R.
   Unlike FLAG_Lstsq, it does not notice columns that are dependent only up to rounding. */
FLAG_API FLAG_Error FLAG_Dist_lstsq(FLAG_Grid *grid, FLAG_Dist *A, FLAG_Dist *B);

#endif
