/* The peers of operations/blas.c on the CPU: the BLAS that the machine's LAPACK runs on. */

#include "blas_problem.h"
#include "copies.h"

/* Fortran passes the length of a text after the other arguments. */
typedef void Gemm(const char *transa, const char *transb, const int *m, const int *n, const int *k,
                  const void *alpha, const void *A, const int *lda, const void *B, const int *ldb,
                  const void *beta, void *C, const int *ldc, size_t, size_t);
typedef void Symm(const char *side, const char *uplo, const int *m, const int *n, const void *alpha,
                  const void *A, const int *lda, const void *B, const int *ldb, const void *beta,
                  void *C, const int *ldc, size_t, size_t);
typedef Symm Syr2k; /* with uplo, trans, n and k first */
typedef void Syrk(const char *uplo, const char *trans, const int *n, const int *k,
                  const void *alpha, const void *A, const int *lda, const void *beta, void *C,
                  const int *ldc, size_t, size_t);
typedef void Trmm(const char *side, const char *uplo, const char *trans, const char *diag,
                  const int *m, const int *n, const void *alpha, const void *A, const int *lda,
                  void *B, const int *ldb, size_t, size_t, size_t, size_t);

/* The first operand is m x k, and the last one is the result. */
static const char *step(const Copies *c, void *const *x)
{
    const BlasRoutine routine = blas_routine(c->problem->operation);
    const char *uplo = c->uplo, *as_L = *uplo == 'U' ? "T" : "N";
    const int m = c->m, k = c->n, n = (int)FLAG_Obj_width(c->problem->operand[c->operands - 1]);
    const int lda = c->ld[0], ldb = c->ld[1], ldc = c->ld[2];
    const void *one = blas_one(c->problem->type);
    void *const function = c->routine.function, *const A = x[0], *const B = x[1], *const C = x[2];
    if (routine == GEMM)
        ((Gemm *)function)("N", "N", &m, &n, &k, one, A, &lda, B, &ldb, one, C, &ldc, 1, 1);
    else if (routine == SYMM)
        ((Symm *)function)("L", uplo, &m, &n, one, A, &lda, B, &ldb, one, C, &ldc, 1, 1);
    else if (routine == SYRK)
        ((Syrk *)function)(uplo, "N", &n, &k, one, A, &lda, one, B, &ldb, 1, 1);
    else if (routine == SYR2K)
        ((Syr2k *)function)(uplo, "N", &n, &k, one, A, &lda, B, &ldb, one, C, &ldc, 1, 1);
    else /* trsm has the arguments of trmm */
        ((Trmm *)function)("L", uplo, as_L, "N", &m, &n, one, A, &lda, B, &ldb, 1, 1, 1, 1);
    return NULL;
}

static const char *open_routine(const Problem *problem, void **state)
{
    return copies_open(problem, problem->operation->name, step, state);
}

#define PEER(name) PEER_ON_COPIES(name, open_routine)

const Peer blas_peers[BLAS_ROUTINES] = {EACH_BLAS_ROUTINE(PEER)};
