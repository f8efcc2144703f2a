/* The peers of operations/blas.c on the CPU: the BLAS that the machine's LAPACK runs on. */

#include <limits.h>
#include <stdlib.h>

#include "blas_problem.h"
#include "core/program.h"
#include "library.h"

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

typedef struct State {
    Routine routine;
    const Problem *problem;
    BlasProblem blas;
    char *copy[3]; /* the operands in host memory, with columns that are padded as FLAG's are */
    size_t member_bytes[3];
} State;

static void *copy_of(const State *state, int operand, FLAG_Dim member)
{
    return operand < state->blas.operands
               ? state->copy[operand] + (size_t)member * state->member_bytes[operand]
               : NULL;
}

static FLAG_Dim members(const State *state)
{
    return FLAG_Obj_member_count(state->problem->A);
}

static const char *open_routine(const Problem *problem, void **opaque)
{
    State *state = *opaque = allocate(1, sizeof *state);
    *state = (State){.problem = problem, .blas = blas_problem(problem)};
    for (int k = 0; k < state->blas.operands; k++) {
        const FLAG_Dim ld = state->blas.ld[k], n = FLAG_Obj_width(problem->operand[k]);
        if (ld > INT_MAX || n > INT_MAX)
            return "a matrix is too large for the BLAS's integers";
        state->member_bytes[k] = (size_t)(ld * n) * FLAG_Obj_datatype_size(problem->type);
        state->copy[k] = allocate((size_t)members(state), state->member_bytes[k]);
    }
    return routine_find(&state->routine, problem->type, problem->operation->name);
}

static void close_routine(void *opaque)
{
    State *state = opaque;
    for (size_t k = 0; k < LENGTH(state->copy); k++)
        free(state->copy[k]);
    free(state);
}

static FLAG_Obj member_of(const State *state, int operand, FLAG_Dim member)
{
    const FLAG_Obj X = state->problem->operand[operand];
    return FLAG_Obj_is_batch(X) ? FLAG_Obj_member(X, member) : X;
}

static void prepare(void *opaque)
{
    const State *state = opaque;
    for (FLAG_Dim j = 0; j < members(state); j++)
        for (int k = 0; k < state->blas.operands; k++) {
            const FLAG_Obj X = member_of(state, k, j);
            require(FLAG_Copy_object_to_buffer(FLAG_NO_TRANSPOSE, 0, 0, X, FLAG_Obj_length(X),
                                               FLAG_Obj_width(X), copy_of(state, k, j), 1,
                                               state->blas.ld[k]));
        }
}

static const char *finish(void *opaque)
{
    const State *state = opaque;
    const BlasProblem *x = &state->blas;
    const int k = x->operands - 1;
    for (FLAG_Dim j = 0; j < members(state); j++)
        require(FLAG_Copy_buffer_to_object(FLAG_NO_TRANSPOSE, x->m, x->n, copy_of(state, k, j), 1,
                                           x->ld[k], 0, 0, member_of(state, k, j)));
    return NULL;
}

static void call(void *function, const BlasProblem *x, const void *A, void *B, void *C)
{
    const char *uplo = x->upper ? "U" : "L", *as_L = x->upper ? "T" : "N";
    const int m = (int)x->m, n = (int)x->n, k = (int)x->k;
    const int lda = (int)x->ld[0], ldb = (int)x->ld[1], ldc = (int)x->ld[2];
    const void *one = x->one;
    if (x->routine == GEMM)
        ((Gemm *)function)("N", "N", &m, &n, &k, one, A, &lda, B, &ldb, one, C, &ldc, 1, 1);
    else if (x->routine == SYMM)
        ((Symm *)function)("L", uplo, &m, &n, one, A, &lda, B, &ldb, one, C, &ldc, 1, 1);
    else if (x->routine == SYRK)
        ((Syrk *)function)(uplo, "N", &n, &k, one, A, &lda, one, B, &ldb, 1, 1);
    else if (x->routine == SYR2K)
        ((Syr2k *)function)(uplo, "N", &n, &k, one, A, &lda, B, &ldb, one, C, &ldc, 1, 1);
    else /* trsm has the arguments of trmm */
        ((Trmm *)function)("L", uplo, as_L, "N", &m, &n, one, A, &lda, B, &ldb, 1, 1, 1, 1);
}

/* The members of a batch take turns. */
static const char *run(void *opaque)
{
    const State *state = opaque;
    for (FLAG_Dim j = 0; j < members(state); j++)
        call(state->routine.function, &state->blas, copy_of(state, 0, j), copy_of(state, 1, j),
             copy_of(state, 2, j));
    return NULL;
}

/* clang-format off */
#define PEER(name) {name, NULL, open_routine, choose_threads, run, close_routine, finish, prepare}
/* clang-format on */

const Peer blas_peers[BLAS_ROUTINES] = {EACH_BLAS_ROUTINE(PEER)};
