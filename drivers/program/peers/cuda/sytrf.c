/* cuSOLVER's indefinite factorization of one matrix. Only its later releases have hetrf and the
   generic interface, so those are weak symbols. */
#include <stdlib.h>

#include "peers/sytrf_form.h"
#include "solver.h"

typedef cusolverStatus_t Measure(cusolverDnHandle_t, cusolverDnParams_t, cublasFillMode_t, int64_t,
                                 cudaDataType, const void *, int64_t, const int64_t *, cudaDataType,
                                 size_t *, size_t *);
typedef cusolverStatus_t Factor(cusolverDnHandle_t, cusolverDnParams_t, cublasFillMode_t, int64_t,
                                cudaDataType, void *, int64_t, int64_t *, cudaDataType, void *,
                                size_t, void *, size_t, int *);

/* NOLINTBEGIN(readability-redundant-declaration) */
__attribute__((weak, visibility("default"))) Measure cusolverDnXsytrf_bufferSize,
    cusolverDnXhetrf_bufferSize;
__attribute__((weak, visibility("default"))) Factor cusolverDnXsytrf, cusolverDnXhetrf;
/* NOLINTEND(readability-redundant-declaration) */

typedef struct State {
    Solver solver;
    const Problem *problem;
    Factor *generic; /* that is form 0, unless it is NULL */
    bool is_typed;   /* the chosen form */
    int *pivots;
    int64_t *wide_pivots;
} State;

static bool has_routine(const Problem *problem)
{
    return !sytrf_is_hermitian(problem) || cusolverDnXhetrf;
}

static const char *sytrf_open(const Problem *problem, void **opaque)
{
    State *state = *opaque = calloc(1, sizeof *state);
    if (!state)
        return "out of host memory";
    Solver *s = &state->solver;
    const char *cause = solver_open(s, problem->A);
    if (!cause)
        cause = solver_make_wide_pivots(&state->wide_pivots, (size_t)s->n);
    if (cause)
        return cause;

    const bool is_hermitian = sytrf_is_hermitian(problem);
    const cublasFillMode_t uplo = fill_mode(problem->uplo);
    Measure *measure = is_hermitian ? cusolverDnXhetrf_bufferSize : cusolverDnXsytrf_bufferSize;
    state->problem = problem;
    state->generic = is_hermitian ? cusolverDnXhetrf : cusolverDnXsytrf;
    state->pivots = FLAG_Obj_buffer_at_view(problem_operand(problem, "p"));
    cusolverStatus_t status = CUSOLVER_STATUS_SUCCESS;
    if (measure && s->n > 0)
        status = measure(s->handle, s->params, uplo, s->n, s->type, s->A, s->ld, state->wide_pivots,
                         s->type, &s->device_bytes, &s->host_bytes);
    if (!status && !is_hermitian && s->n > 0)
        status = TYPED_CALL(s, sytrf_bufferSize, s->handle, s->n, s->A, s->ld, &s->elements);
    return status ? solver_failure(status) : solver_allocate(s);
}

static bool sytrf_choose(void *opaque, int form, char name[static PEER_NAME_BYTES])
{
    State *state = opaque;
    const bool is_hermitian = sytrf_is_hermitian(state->problem);
    const int generics = state->generic != NULL;
    if (form >= generics + !is_hermitian)
        return false;
    state->is_typed = form == generics;
    snprintf(name, PEER_NAME_BYTES, "%s %s%s", solver_name(), state->is_typed ? "" : "X",
             is_hermitian ? "hetrf" : "sytrf");
    return true;
}

static void sytrf_prepare(void *opaque)
{
    sytrf_prepare_problem(((const State *)opaque)->problem);
}

static const char *sytrf_run(void *opaque)
{
    const State *state = opaque;
    const Solver *s = &state->solver;
    const cublasFillMode_t uplo = fill_mode(state->problem->uplo);
    if (s->n == 0)
        return NULL;
    return solver_wait(
        s, state->is_typed ? TYPED_CALL(s, sytrf, s->handle, uplo, s->n, s->A, s->ld, state->pivots,
                                        s->device_work, s->elements, s->info)
                           : state->generic(s->handle, s->params, uplo, s->n, s->type, s->A, s->ld,
                                            state->wide_pivots, s->type, s->device_work,
                                            s->device_bytes, s->host_work, s->host_bytes, s->info));
}

static const char *sytrf_finish(void *opaque)
{
    const State *state = opaque;
    const Solver *s = &state->solver;
    const char *cause =
        state->is_typed ? NULL
                        : solver_narrow_pivots(s, state->wide_pivots, state->pivots, (size_t)s->n);
    return cause ? cause : sytrf_finish_problem(state->problem);
}

static void sytrf_close(void *opaque)
{
    State *state = opaque;
    if (!state)
        return;
    cudaFree(state->wide_pivots);
    solver_close(&state->solver);
    free(state);
}

/* clang-format off */
#define PEER(name) \
    {name, NULL, sytrf_open, sytrf_choose, sytrf_run, sytrf_close, sytrf_finish, sytrf_prepare, \
     .has_routine = has_routine}
/* clang-format on */

const Peer cusolver_sytrf_peers[2] = {PEER("ldl"), PEER("ldl-sym")};
