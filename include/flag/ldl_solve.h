/* What the factors of an indefinite matrix give: solutions, the inertia, the condition and the
   determinant. A, e and p are as FLAG_LDL or FLAG_LDL_rook left them, and `uplo` and `conj` as that
   call got them. But for the inertia, each call is described with its namesake for LU, and has the
   same outcomes. A block of D that is singular counts as a zero pivot. */
#ifndef FLAG_LDL_SOLVE_H
#define FLAG_LDL_SOLVE_H

#include "types.h"

/* X := inv(M) B, for the matrix M that was factored. X may be B. Takes batches. */
FLAG_API FLAG_Error FLAG_LDL_solve(FLAG_Uplo uplo, FLAG_Conj conj, FLAG_Obj A, FLAG_Obj e,
                                   FLAG_Obj p, FLAG_Obj B, FLAG_Obj X);

/* ---- As numbers. These wait, and the refinement alone takes batches. ---- */

/* How many eigenvalues of D are positive, negative and exactly zero. By Sylvester's law, so many
   are those of a matrix within rounding of M. Each pointer may be NULL. A zero pivot is no error.
   One that is not finite counts nowhere, and gives FLAG_ERROR_SINGULAR. A complex symmetric matrix
   has no inertia, and is refused. */
FLAG_API FLAG_Error FLAG_LDL_inertia(FLAG_Conj conj, FLAG_Obj A, FLAG_Obj e, FLAG_Dim *positive,
                                     FLAG_Dim *negative, FLAG_Dim *zero);

FLAG_API FLAG_Error FLAG_LDL_rcond(FLAG_Uplo uplo, FLAG_Conj conj, FLAG_Obj A, FLAG_Obj e,
                                   FLAG_Obj norm, double *rcond);

/* Here A is the matrix and F holds its factors. Reads the `uplo` triangles of both. */
FLAG_API FLAG_Error FLAG_LDL_refine(FLAG_Uplo uplo, FLAG_Conj conj, FLAG_Obj A, FLAG_Obj F,
                                    FLAG_Obj e, FLAG_Obj p, FLAG_Obj B, FLAG_Obj X, int *steps,
                                    double *error);

FLAG_API FLAG_Error FLAG_LDL_logdet(FLAG_Conj conj, FLAG_Obj A, FLAG_Obj e, double *logdet,
                                    double *re, double *im);

/* ---- As objects, for each member of a batch or for one matrix, as in the last part of solve.h.
   Nothing is read back in asynchronous mode. ---- */

/* `inertia` is a 3 x 1 FLAG_INT, and gets the counts in the order above. */
FLAG_API FLAG_Error FLAG_Batch_LDL_inertia(FLAG_Conj conj, FLAG_Obj A, FLAG_Obj e,
                                           FLAG_Obj inertia);

FLAG_API FLAG_Error FLAG_Batch_LDL_rcond(FLAG_Uplo uplo, FLAG_Conj conj, FLAG_Obj A, FLAG_Obj e,
                                         FLAG_Obj norm, FLAG_Obj rcond);

FLAG_API FLAG_Error FLAG_Batch_LDL_refine(FLAG_Uplo uplo, FLAG_Conj conj, FLAG_Obj A, FLAG_Obj F,
                                          FLAG_Obj e, FLAG_Obj p, FLAG_Obj B, FLAG_Obj X,
                                          const FLAG_Obj *error);

FLAG_API FLAG_Error FLAG_Batch_LDL_logdet(FLAG_Conj conj, FLAG_Obj A, FLAG_Obj e, FLAG_Obj logdet,
                                          const FLAG_Obj *phase);

#endif
