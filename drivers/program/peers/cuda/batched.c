/* The routines for batches: Cholesky from cuSOLVER, and the others from cuBLAS. They take arrays of
   the members' addresses, which are made beforehand. */
#include <stdlib.h>

#include "solver.h"

typedef struct State {
    Solver solver;
    Blas blas;
    const Problem *problem;
    const char *name;
    int count;
    void *A, *t, *x; /* the arrays */
    int *p, *infos;
} State;

static const char *list_members(FLAG_Obj A, void **array)
{
    const size_t count = (size_t)FLAG_Obj_member_count(A), bytes = count * sizeof(void *);
    void **addresses = malloc(bytes);
    if (!addresses)
        return "out of host memory";
    for (size_t k = 0; k < count; k++)
        addresses[k] = FLAG_Obj_buffer_at_view(FLAG_Obj_member(A, (FLAG_Dim)k));
    cudaError_t error = cudaMalloc(array, bytes);
    if (!error)
        error = cudaMemcpy(*array, addresses, bytes, cudaMemcpyHostToDevice);
    free(addresses);
    return cuda_failure(error);
}

static const char *open_batch(const Problem *problem, const char *name, void **opaque)
{
    State *state = *opaque = calloc(1, sizeof *state);
    if (!state)
        return "out of host memory";
    state->problem = problem;
    state->name = name;
    state->count = (int)FLAG_Obj_member_count(problem->A);
    state->p = FLAG_Obj_buffer_at_view(problem_operand(problem, "p"));
    const char *cause = solver_open(&state->solver, problem->A);
    cause = cause ? cause : blas_open(&state->blas);
    cause = cause ? cause : list_members(problem->A, &state->A);
    cause = cause ? cause : list_members(problem_operand(problem, "t"), &state->t);
    cause = cause ? cause : list_members(problem_operand(problem, "x"), &state->x);
    return cause ? cause
                 : cuda_failure(
                       cudaMalloc((void **)&state->infos, (size_t)state->count * sizeof(int)));
}

static bool choose(void *opaque, int form, char name[static PEER_NAME_BYTES])
{
    if (form == 0)
        snprintf(name, PEER_NAME_BYTES, "%s", ((const State *)opaque)->name);
    return form == 0;
}

static void close_batch(void *opaque)
{
    State *state = opaque;
    if (state) {
        cudaFree(state->infos);
        cudaFree(state->x);
        cudaFree(state->t);
        cudaFree(state->A);
        blas_close(&state->blas);
        solver_close(&state->solver);
    }
    free(state);
}

/* `refusal` is where a routine has said which argument it refuses. */
static const char *blas_wait(const State *state, cublasStatus_t status, const int *refusal)
{
    if (status || *refusal)
        return status ? cublas_failure(status) : "it refuses its arguments";
    return cuda_failure(cudaStreamSynchronize(state->blas.stream));
}

static const char *potrf_open(const Problem *problem, void **state)
{
    static char name[PEER_NAME_BYTES];
    snprintf(name, sizeof name, "%s potrfBatched", solver_name());
    return open_batch(problem, name, state);
}

static const char *potrf_run(void *opaque)
{
    const State *state = opaque;
    const Solver *s = &state->solver;
    const cublasFillMode_t uplo = state->problem->uplo == FLAG_LOWER_TRIANGULAR
                                      ? CUBLAS_FILL_MODE_LOWER
                                      : CUBLAS_FILL_MODE_UPPER;
    return solver_wait(s, TYPED_CALL(s, potrfBatched, s->handle, uplo, s->n, state->A, s->ld,
                                     state->infos, state->count));
}

static const char *getrf_open(const Problem *problem, void **state)
{
    const bool square = FLAG_Obj_length(problem->A) == FLAG_Obj_width(problem->A);
    return square ? open_batch(problem, "cublas getrfBatched", state)
                  : "getrfBatched takes square matrices";
}

static const char *getrf_run(void *opaque)
{
    const State *state = opaque;
    const Solver *s = &state->solver;
    return blas_wait(state,
                     BLAS_CALL(state->problem->type, getrfBatched, state->blas.handle, s->n,
                               state->A, s->ld, state->p, state->infos, state->count),
                     &(int){0});
}

static const char *geqrf_open(const Problem *problem, void **state)
{
    return open_batch(problem, "cublas geqrfBatched", state);
}

static const char *geqrf_run(void *opaque)
{
    const State *state = opaque;
    const Solver *s = &state->solver;
    int refusal = 0;
    return blas_wait(state,
                     BLAS_CALL(state->problem->type, geqrfBatched, state->blas.handle, s->m, s->n,
                               state->A, s->ld, state->t, &refusal, state->count),
                     &refusal);
}

static const char *gels_open(const Problem *problem, void **state)
{
    const bool tall = FLAG_Obj_length(problem->A) >= FLAG_Obj_width(problem->A);
    return tall ? open_batch(problem, "cublas gelsBatched", state)
                : "gelsBatched needs at least as many rows as columns";
}

static const char *gels_run(void *opaque)
{
    const State *state = opaque;
    const Solver *s = &state->solver;
    int refusal = 0;
    return blas_wait(state,
                     BLAS_CALL(state->problem->type, gelsBatched, state->blas.handle, CUBLAS_OP_N,
                               s->m, s->n, 1, state->A, s->ld, state->x, s->ld, &refusal,
                               state->infos, state->count),
                     &refusal);
}

static const Peer peers[] = {
    {"chol", .open = potrf_open, choose, potrf_run, close_batch},
    {"lu", .open = getrf_open, choose, getrf_run, close_batch},
    {"qr", .open = geqrf_open, choose, geqrf_run, close_batch},
    {"lstsq", .open = gels_open, choose, gels_run, close_batch},
};

__attribute__((visibility("default")))
const Peer *const cuda_batch_peers[] = {&peers[0], &peers[1], &peers[2], &peers[3], NULL};
