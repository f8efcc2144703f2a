/* cuSOLVER's Cholesky factorization, through each of its two interfaces. */
#include <stdlib.h>

#include "solver.h"

typedef enum Interface { GENERIC, TYPED, INTERFACES } Interface;

typedef struct State {
    Solver solver;
    Interface interface;
    cublasFillMode_t uplo;
    void *host; /* where the matrix starts and ends, unless that is the device */
} State;

static const char *measure_workspace(Solver *s, cublasFillMode_t uplo)
{
    if (TYPED_CALL(s, potrf_bufferSize, s->handle, uplo, s->n, s->A, s->ld, &s->elements))
        s->elements = -1;
    return solver_failure(cusolverDnXpotrf_bufferSize(s->handle, s->params, uplo, s->n, s->type,
                                                      s->A, s->ld, s->type, &s->device_bytes,
                                                      &s->host_bytes));
}

static const char *potrf_open(const Problem *problem, void **opaque)
{
    State *state = *opaque = calloc(1, sizeof *state);
    if (!state)
        return "out of host memory";
    state->uplo = fill_mode(problem->uplo);
    void *const matrix = FLAG_Obj_buffer_at_view(problem->A);
    state->host = matrix != FLAG_Obj_buffer_at_view(problem->store) ? matrix : NULL;
    const char *cause = solver_open(&state->solver, problem->store);
    if (!cause)
        cause = measure_workspace(&state->solver, state->uplo);
    return cause ? cause : solver_allocate(&state->solver);
}

static bool potrf_choose(void *opaque, int form, char name[static PEER_NAME_BYTES])
{
    State *state = opaque;
    if (form >= INTERFACES || (form == TYPED && state->solver.elements < 0))
        return false;
    state->interface = (Interface)form;
    snprintf(name, PEER_NAME_BYTES, "%s %s %s%s", solver_name(),
             form == GENERIC ? "Xpotrf" : "potrf",
             state->uplo == CUBLAS_FILL_MODE_LOWER ? "lower" : "upper",
             state->host ? ", with cudaMemcpy" : "");
    return true;
}

static cusolverStatus_t factor(const State *state, FLAG_Dim member)
{
    const Solver *s = &state->solver;
    void *const A = member_address(s->matrix, member);
    if (state->interface == TYPED)
        return TYPED_CALL(s, potrf, s->handle, state->uplo, s->n, A, s->ld, s->device_work,
                          s->elements, s->info);
    return cusolverDnXpotrf(s->handle, s->params, state->uplo, s->n, s->type, A, s->ld, s->type,
                            s->device_work, s->device_bytes, s->host_work, s->host_bytes, s->info);
}

static const char *potrf_run(void *opaque)
{
    const State *state = opaque;
    const Solver *s = &state->solver;
    cusolverStatus_t status = CUSOLVER_STATUS_SUCCESS;
    for (FLAG_Dim k = 0; k < s->members && !status; k++)
        status = factor(state, k);
    return solver_wait(s, status);
}

static const char *potrf_run_from_host(void *opaque)
{
    const State *state = opaque;
    const Solver *s = &state->solver;
    const size_t bytes = (size_t)s->n * (size_t)s->n * s->element_bytes;
    if (s->ld != s->n)
        return "the copy takes an order that needs no padding";
    const char *cause = cuda_failure(cudaMemcpy(s->A, state->host, bytes, cudaMemcpyHostToDevice));
    if (!cause)
        cause = potrf_run(opaque);
    return cause ? cause
                 : cuda_failure(cudaMemcpy(state->host, s->A, bytes, cudaMemcpyDeviceToHost));
}

static void potrf_close(void *opaque)
{
    State *state = opaque;
    if (state)
        solver_close(&state->solver);
    free(state);
}

const Peer cusolver_potrf_peer = {.operation = "chol",
                                  .open = potrf_open,
                                  .choose = potrf_choose,
                                  .run = potrf_run,
                                  .close = potrf_close};

const Peer cusolver_potrf_from_host_peer = {.operation = "chol-from-host",
                                            .open = potrf_open,
                                            .choose = potrf_choose,
                                            .run = potrf_run_from_host,
                                            .close = potrf_close};
