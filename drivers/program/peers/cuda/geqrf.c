/* cuSOLVER's QR factorization, through each of its two interfaces, and least squares from it. */
#include <stdlib.h>

#include "peers/blas_problem.h"
#include "solver.h"

/* For TYPED_CALL. */
#define cusolverDnCormqr cusolverDnCunmqr
#define cusolverDnZormqr cusolverDnZunmqr
#define cusolverDnCormqr_bufferSize cusolverDnCunmqr_bufferSize
#define cusolverDnZormqr_bufferSize cusolverDnZunmqr_bufferSize

typedef enum Interface { GENERIC, TYPED, INTERFACES } Interface;

typedef struct State {
    Solver solver;
    Interface offered[INTERFACES]; /* those that take the matrix */
    int offers;
    Interface interface;
    void *tau; /* that of the first member */
    FLAG_Obj taus;

    /* For least squares alone. */
    bool solves;
    FLAG_Obj solutions;
    Blas blas;
} State;

static cublasOperation_t adjoint(const Solver *s)
{
    return s->type == CUDA_R_32F || s->type == CUDA_R_64F ? CUBLAS_OP_T : CUBLAS_OP_C;
}

static bool is_empty(const Solver *s)
{
    return s->m == 0 || s->n == 0;
}

/* ---- Starting ---- */

static const char *measure_geqrf(State *state)
{
    Solver *s = &state->solver;
    if (!cusolverDnXgeqrf_bufferSize(s->handle, s->params, s->m, s->n, s->type, s->A, s->ld,
                                     s->type, state->tau, s->type, &s->device_bytes,
                                     &s->host_bytes))
        state->offered[state->offers++] = GENERIC;
    if (!TYPED_CALL(s, geqrf_bufferSize, s->handle, s->m, s->n, s->A, s->ld, &s->elements) &&
        s->elements >= 0)
        state->offered[state->offers++] = TYPED;
    return state->offers > 0 ? NULL : "cuSOLVER's geqrf refuses the matrix";
}

/* ormqr shares the workspace of the typed geqrf. */
static const char *measure_ormqr(State *state)
{
    Solver *s = &state->solver;
    int elements = 0;
    const cusolverStatus_t status =
        TYPED_CALL(s, ormqr_bufferSize, s->handle, CUBLAS_SIDE_LEFT, adjoint(s), s->m, 1, s->n,
                   s->A, s->ld, state->tau, member_address(state->solutions, 0), s->m, &elements);
    if (elements > s->elements)
        s->elements = elements;
    return solver_failure(status);
}

static const char *open_state(const Problem *problem, bool solves, void **opaque)
{
    State *state = *opaque = calloc(1, sizeof *state);
    if (!state)
        return "out of host memory";
    state->taus = problem_operand(problem, "t");
    if (solves && FLAG_Obj_create(problem->type, FLAG_Obj_min_dim(problem->A), 1, &state->taus))
        return FLAG_Status_message();
    state->tau = FLAG_Obj_buffer_at_view(state->taus);
    state->solutions = problem_operand(problem, "x");
    state->solves = solves;

    const char *cause = solver_open(&state->solver, problem->A);
    if (solves && state->solver.m < state->solver.n)
        return "geqrf, ormqr and trsm need at least as many rows as columns";
    if (!cause && is_empty(&state->solver)) {
        state->offered[state->offers++] = GENERIC;
        return NULL;
    }
    if (!cause)
        cause = measure_geqrf(state);
    if (!cause && solves)
        cause = measure_ormqr(state);
    if (!cause && solves)
        cause = blas_open(&state->blas);
    return cause ? cause : solver_allocate(&state->solver);
}

static const char *geqrf_open(const Problem *problem, void **state)
{
    return open_state(problem, false, state);
}

static const char *lstsq_open(const Problem *problem, void **state)
{
    return open_state(problem, true, state);
}

static bool choose_interface(void *opaque, int form, char name[static PEER_NAME_BYTES])
{
    State *state = opaque;
    if (form >= state->offers)
        return false;
    state->interface = state->offered[form];
    snprintf(name, PEER_NAME_BYTES, "%s %s%s", solver_name(),
             state->interface == GENERIC ? "Xgeqrf" : "geqrf",
             state->solves ? " + ormqr + trsm" : "");
    return true;
}

static void close_state(void *opaque)
{
    State *state = opaque;
    if (!state)
        return;
    blas_close(&state->blas);
    solver_close(&state->solver);
    if (state->solves)
        FLAG_Obj_free(&state->taus);
    free(state);
}

/* ---- Running ---- */

static cusolverStatus_t factor(const State *state, FLAG_Dim member)
{
    const Solver *s = &state->solver;
    void *const A = member_address(s->matrix, member), *const tau =
                                                           member_address(state->taus, member);
    if (state->interface == TYPED)
        return TYPED_CALL(s, geqrf, s->handle, s->m, s->n, A, s->ld, tau, s->device_work,
                          s->elements, s->info);
    return cusolverDnXgeqrf(s->handle, s->params, s->m, s->n, s->type, A, s->ld, s->type, tau,
                            s->type, s->device_work, s->device_bytes, s->host_work, s->host_bytes,
                            s->info);
}

static const char *geqrf_run(void *opaque)
{
    const State *state = opaque;
    const Solver *s = &state->solver;
    cusolverStatus_t status = CUSOLVER_STATUS_SUCCESS;
    for (FLAG_Dim k = 0; k < s->members && !is_empty(s) && !status; k++)
        status = factor(state, k);
    return solver_wait(s, status);
}

static const char *solve(const State *state, FLAG_Dim member)
{
    const Solver *s = &state->solver;
    const FLAG_Datatype type = FLAG_Obj_datatype(s->matrix);
    void *const A = member_address(s->matrix, member);
    void *const x = member_address(state->solutions, member);
    cusolverStatus_t status = factor(state, member);
    if (!status)
        status = TYPED_CALL(s, ormqr, s->handle, CUBLAS_SIDE_LEFT, adjoint(s), s->m, 1, s->n, A,
                            s->ld, state->tau, x, s->m, s->device_work, s->elements, s->info);
    return status
               ? solver_failure(status)
               : cublas_failure(BLAS_CALL(type, trsm, state->blas.handle, CUBLAS_SIDE_LEFT,
                                          CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT,
                                          s->n, 1, blas_one(type), A, s->ld, x, s->m));
}

static const char *lstsq_run(void *opaque)
{
    const State *state = opaque;
    const Solver *s = &state->solver;
    const char *cause = NULL;
    for (FLAG_Dim k = 0; k < s->members && !is_empty(s) && !cause; k++)
        cause = solve(state, k);
    return cause ? cause : solver_wait(s, CUSOLVER_STATUS_SUCCESS);
}

const Peer cusolver_geqrf_peer = {.operation = "qr",
                                  .open = geqrf_open,
                                  .choose = choose_interface,
                                  .run = geqrf_run,
                                  .close = close_state};

const Peer cusolver_lstsq_peer = {.operation = "lstsq",
                                  .open = lstsq_open,
                                  .choose = choose_interface,
                                  .run = lstsq_run,
                                  .close = close_state};
