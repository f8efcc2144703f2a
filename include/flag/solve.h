/* Solving a system in one call, and what factors tell about a matrix: its condition, determinant
   and inverse. All matrices but B and X are square, except for least squares.

   The calls that decide on the CPU or return numbers to it wait even in asynchronous mode, and
   cannot be captured in a graph. The inverses and the calls of the last part do neither. */
#ifndef FLAG_SOLVE_H
#define FLAG_SOLVE_H

#include "types.h"

/* Later releases may add methods. */
typedef enum FLAG_Method {
    FLAG_METHOD_AUTO = 1800, /* Cholesky if A equals A^H and is positive definite, and else LU */
    FLAG_METHOD_CHOL,
    FLAG_METHOD_LU,
    FLAG_METHOD_QR,   /* FLAG_Lstsq at its default tolerance; AUTO's choice unless A is square */
    FLAG_METHOD_BAND, /* as AUTO, within the band, whose widths it finds if A is dense */
    FLAG_METHOD_LDL   /* for a dense A that equals A^H, or else A^T, and need not be definite */
} FLAG_Method;

typedef enum FLAG_Refinement { FLAG_NO_REFINE = 1900, FLAG_REFINE } FLAG_Refinement;

/* What a solve found out. Its contents are private, and it needs no freeing. */
typedef struct FLAG_Report {
    uint64_t opaque[16];
} FLAG_Report;

/* X := inv(A) B, from the factors of a copy of A. Every method reads the whole of A. A and B stay
   as they are, unless X is B. `report` may be NULL, and is otherwise filled whatever the outcome.

   X is checked by its residual, and refined even under FLAG_NO_REFINE if that is large. If the
   growth of the factors is beyond such repair, QR takes their place. An error leaves X unchanged.

   FLAG_WARNING_ILL_CONDITIONED        rcond is below n 2^-52, or 2^-23 in single precision, so X is
                                       computed but may have no correct digit
   FLAG_ERROR_SINGULAR                 as from the factorization, or with the index 0 if X overflows
   FLAG_ERROR_NOT_POSITIVE_DEFINITE    as from FLAG_Chol, under FLAG_METHOD_CHOL
   FLAG_ERROR_NO_CONVERGENCE           the residual stays large for another cause than growth
   FLAG_ERROR_ARGUMENT                 A or B holds a NaN or an infinity that fails no pivot, or A
                                       lacks the symmetry that the method needs, beyond rounding

   By QR, A may have any shape and rank, and X is the least-squares solution of least norm. It is
   not refined. A square A that has lost rank gives the warning, and any other succeeds.

   A band gets the band form of each method but LDL, and AUTO then reports FLAG_METHOD_BAND. On a
   GPU it solves a long, narrow one by FLAG_Band_solve, unless that is close to singular. Band QR
   needs full rank. If that is in doubt, a band of up to 2^26 elements in all is made dense and
   reports FLAG_METHOD_QR, and a larger one gives FLAG_ERROR_SINGULAR.

   In a batch each member gets its own method and outcome, which FLAG_Batch_status gives for A, or
   for X if one A serves all. X is B, or lies apart from it. The call returns the outcome of the
   lowest member with an error, or else with the warning. `report` is that member's, or without one
   that of the least rcond. QR may leave out an rcond that is not 0 and gives no warning. */
FLAG_API FLAG_Error FLAG_Solve(FLAG_Method method, FLAG_Refinement refinement, FLAG_Obj A,
                               FLAG_Obj B, FLAG_Obj X, FLAG_Report *report);

/* The same for a batch, where `reports` has an element for each member or is NULL. */
FLAG_API FLAG_Error FLAG_Batch_solve(FLAG_Method method, FLAG_Refinement refinement, FLAG_Obj A,
                                     FLAG_Obj B, FLAG_Obj X, FLAG_Report *reports);

/* As FLAG_Solve, for a dense, square A of FLAG_DOUBLE or FLAG_DOUBLE_COMPLEX, by FLAG_METHOD_AUTO,
   _CHOL or _LU, in mixed precision. It factors an equilibrated copy of A in single precision, which
   on a GPU may use half-precision tensor cores. It then refines X in double precision, until the
   backward error is at most epsilon, or at most (4 + sqrt(n)) epsilon and no longer halves.

   If the factorization fails, refinement stalls, or the equilibrated A may be singular, or after
   Cholesky indefinite, the call falls back: its outcome and its report are those of FLAG_Solve with
   FLAG_REFINE. Otherwise it estimates no rcond and gives no warning.

   A small A, or one with many right-hand sides, falls back at once, and gets the attempt in single
   precision only in place of a warning.
   The members of a batch fall back together and at once, unless they are large enough to gain. */
FLAG_API FLAG_Error FLAG_Solve_mixed(FLAG_Method method, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X,
                                     FLAG_Report *report);

/* The method that solved the system or failed last; FLAG_METHOD_AUTO if none was tried. */
FLAG_API FLAG_Method FLAG_Report_method(const FLAG_Report *report);

/* Later releases may add figures. */
typedef enum FLAG_Figure {
    FLAG_FIGURE_RCOND = 2500,   /* as from FLAG_LU_rcond, or by QR that of the triangular factor of
                                   the scaled A, or of a band as it is; 0 unless the rank is full */
    FLAG_FIGURE_STEPS,          /* of refinement, if that was asked for or needed */
    FLAG_FIGURE_BACKWARD_ERROR, /* after refinement */
    FLAG_FIGURE_RANK,           /* by QR alone */
    FLAG_FIGURE_FELL_BACK,      /* 1 if FLAG_Solve_mixed factored in double precision, else 0 */
    FLAG_FIGURE_POSITIVE,       /* by LDL alone, the inertia of a Hermitian A, also of a singular */
    FLAG_FIGURE_NEGATIVE,       /* one: how many of its eigenvalues are positive, negative */
    FLAG_FIGURE_ZERO            /* and zero */
} FLAG_Figure;

/* NaN if the solve did not compute that figure. */
FLAG_API double FLAG_Report_figure(const FLAG_Report *report, FLAG_Figure figure);

/* ---- Condition. *rcond := an estimate of 1 / (|M| |inv(M)|) in the 1-norm, by the method of Hager
   and Higham, from a few triangular solves; up to order 16, the exact value. Rounding apart it is
   never too small, and seldom more than 3 times too large. It is 0 if the condition overflows, and
   1 for an empty matrix. `norm` is |M|, a real scalar such as FLAG_Norm1 gives. FLAG_ERROR_SINGULAR
   comes with 0 after a zero pivot, and with NaN if the factors or the norm are not finite. ---- */

/* M is op of the matrix whose factors FLAG_LU_piv or FLAG_LU_nopiv left in A. So a transpose, with
   `norm` from FLAG_Norm_inf, gives that matrix's condition in the infinity norm. */
FLAG_API FLAG_Error FLAG_LU_rcond(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj norm, double *rcond);

/* M is the matrix whose factor FLAG_Chol left in A. */
FLAG_API FLAG_Error FLAG_Chol_rcond(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj norm, double *rcond);

/* M is op(A), for a triangular A. */
FLAG_API FLAG_Error FLAG_Triangular_rcond(FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Diag diag,
                                          FLAG_Obj A, double *rcond);

/* ---- Iterative refinement in working precision. A is the matrix, F holds its factors, and X holds
   solutions for B, which it must not overlap. The backward error of a column x is
   |b - A x| / (|A| |x| + |b|) in the infinity norm. A column is corrected until that is at most
   epsilon / 2 or fails to halve, 5 times at most, and a correction that does not lower it is
   dropped. *steps and *error get the most corrections and the largest backward error of any column
   of any member; either pointer may be NULL. A zero pivot, or a NaN or an infinity in any operand,
   gives FLAG_ERROR_SINGULAR. ---- */

/* For the system with op(A). */
FLAG_API FLAG_Error FLAG_LU_piv_refine(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj F, FLAG_Obj p,
                                       FLAG_Obj B, FLAG_Obj X, int *steps, double *error);

/* Reads the `uplo` triangles of A and F. */
FLAG_API FLAG_Error FLAG_Chol_refine(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj F, FLAG_Obj B, FLAG_Obj X,
                                     int *steps, double *error);

/* ---- Determinants and the inverse ---- */

/* The determinant of the matrix whose factors are in A and p, as (*re + i *im) exp(*logdet). The
   first part is a sign or a phase; `re` and `im` may be NULL. A zero pivot gives 0 and -Inf, and
   is no error. One that is not finite gives NaN and FLAG_ERROR_SINGULAR. A may be a band that
   FLAG_Band_LU has factored. */
FLAG_API FLAG_Error FLAG_LU_piv_logdet(FLAG_Obj A, FLAG_Obj p, double *logdet, double *re,
                                       double *im);

/* The same from the factor that FLAG_Chol or FLAG_Band_Chol left in either half of A. */
FLAG_API FLAG_Error FLAG_Chol_logdet(FLAG_Obj A, double *logdet);

/* A := the inverse of the matrix whose factors are in A and p, which may be batches. Fails like
   FLAG_Trinv, and A is then undefined. */
FLAG_API FLAG_Error FLAG_LU_piv_inverse(FLAG_Obj A, FLAG_Obj p);

/* A := inv(A), by FLAG_LU_piv and that call, with one wait. p gets the pivots. */
FLAG_API FLAG_Error FLAG_Inverse(FLAG_Obj A, FLAG_Obj p);

/* ---- The same figures for each member of a batch, or for one matrix, as 1 x 1 objects of A's real
   type. Nothing is read back in asynchronous mode.

   The factors keep each member's failure. A member that has failed before keeps that status and is
   not reported again; after Cholesky, its rcond and logdet are NaN. A fault in factors that serve
   all members is the call's alone, and any other is then kept by X or by the result. A stored norm
   that is negative counts as a NaN, and a pivot out of range makes a phase NaN. ---- */

FLAG_API FLAG_Error FLAG_Batch_LU_rcond(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj norm,
                                        FLAG_Obj rcond);
FLAG_API FLAG_Error FLAG_Batch_Chol_rcond(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj norm,
                                          FLAG_Obj rcond);
FLAG_API FLAG_Error FLAG_Batch_Triangular_rcond(FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Diag diag,
                                                FLAG_Obj A, FLAG_Obj rcond);
FLAG_API FLAG_Error FLAG_Batch_Band_LU_rcond(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj p,
                                             FLAG_Obj norm, FLAG_Obj rcond);
FLAG_API FLAG_Error FLAG_Batch_Band_Chol_rcond(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj norm,
                                               FLAG_Obj rcond);

/* `error` may be NULL. */
FLAG_API FLAG_Error FLAG_Batch_LU_piv_refine(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj F, FLAG_Obj p,
                                             FLAG_Obj B, FLAG_Obj X, const FLAG_Obj *error);
FLAG_API FLAG_Error FLAG_Batch_Chol_refine(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj F, FLAG_Obj B,
                                           FLAG_Obj X, const FLAG_Obj *error);

/* The determinant is phase exp(logdet). `phase` is of A's own type, and may be NULL. */
FLAG_API FLAG_Error FLAG_Batch_LU_piv_logdet(FLAG_Obj A, FLAG_Obj p, FLAG_Obj logdet,
                                             const FLAG_Obj *phase);
FLAG_API FLAG_Error FLAG_Batch_Chol_logdet(FLAG_Obj A, FLAG_Obj logdet);

#endif
