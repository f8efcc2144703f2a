/* cuSOLVER's LU factorization with partial pivoting: the generic interface with each of its
   algorithms, and the typed one. */
#include <stdlib.h>

#include "solver.h"

typedef struct Form {
    const char *name;
    bool typed;
    cusolverAlgMode_t algorithm; /* of the generic interface */
} Form;

static const Form forms[] = {
    {"Xgetrf, algorithm 0", false, CUSOLVER_ALG_0},
    {"Xgetrf, algorithm 1", false, CUSOLVER_ALG_1},
    {"getrf", true, CUSOLVER_ALG_0},
};
enum { FORMS = sizeof forms / sizeof *forms };

typedef struct State {
    Solver solver;
    const Form *offered[FORMS]; /* those that take the matrix */
    int offers;
    const Form *form;

    size_t steps;
    int *pivots;          /* those of p, which the typed interface writes itself */
    int64_t *wide_pivots; /* on the device, for the generic one */
} State;

static size_t all_steps(const State *state)
{
    return state->steps * (size_t)state->solver.members;
}

static cusolverStatus_t select_algorithm(const Solver *s, const Form *form)
{
    return cusolverDnSetAdvOptions(s->params, CUSOLVERDN_GETRF, form->algorithm);
}

/* Raises the solver's needs to those of a form. Returns whether the form takes the matrix. */
static bool measure_workspace(Solver *s, const Form *form)
{
    if (form->typed) {
        if (TYPED_CALL(s, getrf_bufferSize, s->handle, s->m, s->n, s->A, s->ld, &s->elements))
            s->elements = -1;
        return s->elements >= 0;
    }
    size_t device_bytes = 0, host_bytes = 0;
    if (select_algorithm(s, form) ||
        cusolverDnXgetrf_bufferSize(s->handle, s->params, s->m, s->n, s->type, s->A, s->ld, s->type,
                                    &device_bytes, &host_bytes))
        return false;
    if (device_bytes > s->device_bytes)
        s->device_bytes = device_bytes;
    if (host_bytes > s->host_bytes)
        s->host_bytes = host_bytes;
    return true;
}

static const char *getrf_open(const Problem *problem, void **opaque)
{
    State *state = *opaque = calloc(1, sizeof *state);
    if (!state)
        return "out of host memory";
    state->steps = (size_t)FLAG_Obj_length(problem_operand(problem, "p"));
    state->pivots = FLAG_Obj_buffer_at_view(problem_operand(problem, "p"));
    const char *cause = solver_open(&state->solver, problem->A);
    if (cause)
        return cause;

    for (int k = 0; k < FORMS; k++)
        if (measure_workspace(&state->solver, &forms[k]))
            state->offered[state->offers++] = &forms[k];
    if (state->offers == 0)
        return "cuSOLVER's getrf refuses the matrix";
    cause = solver_make_wide_pivots(&state->wide_pivots, all_steps(state));
    return cause ? cause : solver_allocate(&state->solver);
}

static bool getrf_choose(void *opaque, int form, char name[static PEER_NAME_BYTES])
{
    State *state = opaque;
    if (form >= state->offers)
        return false;
    state->form = state->offered[form];
    snprintf(name, PEER_NAME_BYTES, "%s %s", solver_name(), state->form->name);
    return select_algorithm(&state->solver, state->form) == CUSOLVER_STATUS_SUCCESS;
}

static cusolverStatus_t factor(const State *state, FLAG_Dim member)
{
    const Solver *s = &state->solver;
    void *const A = member_address(s->matrix, member);
    const size_t first = (size_t)member * state->steps;
    if (state->form->typed)
        return TYPED_CALL(s, getrf, s->handle, s->m, s->n, A, s->ld, s->device_work,
                          state->pivots + first, s->info);
    return cusolverDnXgetrf(s->handle, s->params, s->m, s->n, s->type, A, s->ld,
                            state->wide_pivots + first, s->type, s->device_work, s->device_bytes,
                            s->host_work, s->host_bytes, s->info);
}

static const char *getrf_run(void *opaque)
{
    const State *state = opaque;
    const Solver *s = &state->solver;
    cusolverStatus_t status = CUSOLVER_STATUS_SUCCESS;
    for (FLAG_Dim k = 0; k < s->members && state->steps > 0 && !status; k++)
        status = factor(state, k);
    return solver_wait(s, status);
}

static const char *getrf_finish(void *opaque)
{
    const State *state = opaque;
    if (state->form->typed)
        return NULL;
    return solver_narrow_pivots(&state->solver, state->wide_pivots, state->pivots,
                                all_steps(state));
}

static void getrf_close(void *opaque)
{
    State *state = opaque;
    if (!state)
        return;
    cudaFree(state->wide_pivots);
    solver_close(&state->solver);
    free(state);
}

const Peer cusolver_getrf_peer = {.operation = "lu",
                                  .open = getrf_open,
                                  .choose = getrf_choose,
                                  .run = getrf_run,
                                  .close = getrf_close,
                                  .finish = getrf_finish};
