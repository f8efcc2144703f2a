/* Conjugate gradients, for a Hermitian positive definite system A x = b. The vectors stay on the
   device. The calls read a few numbers back, so they wait even in asynchronous mode and cannot be
   captured in a graph. */
#ifndef FLAG_CG_H
#define FLAG_CG_H

#include "types.h"

typedef enum FLAG_Preconditioner {
    FLAG_NO_PRECONDITIONER = 3200,
    FLAG_JACOBI /* divides by the diagonal of A */
} FLAG_Preconditioner;

/* As a limit on iterations, any negative number stands for 100 + 10 n. */
#define FLAG_CG_DEFAULT_LIMIT (-1)

/* Improves the guess in the vector x until |b - A x| <= tolerance |b| in the 2-norm. Success means
   that b - A x was computed afresh and met that. A is dense, a band or sparse, and only its `uplo`
   triangle is read. A zero b gives x = 0 at once, whatever x held.

   *iterations gets the number of steps, and *residual the last |b - A x| / |b|. Either pointer may
   be NULL. After these two failures x holds the last iterate:

   FLAG_ERROR_NO_CONVERGENCE           the limit was reached, or rounding errors bar the tolerance
   FLAG_ERROR_NOT_POSITIVE_DEFINITE    a step broke down, which proves that A is not, or overflowed

   A NaN or an infinity in A, b or x gives FLAG_ERROR_ARGUMENT, and an iterate that overflows
   FLAG_ERROR_SINGULAR. Both leave x as it was. */
FLAG_API FLAG_Error FLAG_CG(FLAG_Uplo uplo, FLAG_Preconditioner preconditioner, FLAG_Obj A,
                            FLAG_Obj b, FLAG_Obj x, double tolerance, FLAG_Dim limit,
                            FLAG_Dim *iterations, double *residual);

/* y := A x, for two columns in the backend's memory, by FLAG's calls or on FLAG_Get_stream(). It
   need not wait, and its calls are asynchronous, so they return before a numerical failure is
   known. An error, returned or kept, ends the solve. */
typedef FLAG_Error FLAG_Operator(FLAG_Obj x, FLAG_Obj y, void *data);

/* FLAG_CG for an A that `apply` stands for. `diagonal` is NULL, or a vector with the diagonal of A
   for Jacobi's preconditioner. A few products may follow the last step. */
FLAG_API FLAG_Error FLAG_CG_operator(FLAG_Operator *apply, void *data, const FLAG_Obj *diagonal,
                                     FLAG_Obj b, FLAG_Obj x, double tolerance, FLAG_Dim limit,
                                     FLAG_Dim *iterations, double *residual);

/* ---- Other kernels, to compare and to teach with. They run in a textbook loop that reads its
   scalars back. Those that use atomic additions give other bits from run to run. ---- */

typedef enum FLAG_CG_gemv {
    FLAG_CG_GEMV_FUSED = 3300, /* the whole iteration in one kernel. The default */
    FLAG_CG_GEMV_BLAS,         /* FLAG_Hemv, which on a GPU is cuBLAS */

    /* These work on a full copy of A that is stored by rows. */
    FLAG_CG_GEMV_BY_COLUMN, /* a thread for each column, with atomic additions */
    FLAG_CG_GEMV_BY_ROW,    /* a thread for each row */
    FLAG_CG_GEMV_SHARED /* a block for each strip of columns, with its part of x in shared memory */
} FLAG_CG_gemv;

typedef enum FLAG_CG_dot {
    FLAG_CG_DOT_BLAS = 3400, /* FLAG_Dotc and FLAG_Axpy */

    /* These come with an axpy that has a thread for each element. */
    FLAG_CG_DOT_ATOMIC, /* an atomic addition for each element */
    FLAG_CG_DOT_REDUCED /* a tree in each block, and an atomic addition for each block */
} FLAG_CG_dot;

/* Chooses the kernels of FLAG_CG for a dense A, with 1 to 1024 threads in a block. The fused one
   ignores `dot` and `threads`. The host backend runs the textbook loop on BLIS for all others. */
FLAG_API FLAG_Error FLAG_Set_CG_kernels(FLAG_CG_gemv gemv, FLAG_CG_dot dot, int threads);

#endif
