/* cuSOLVER's solver with iterative refinement, for doubles: each low precision with each way to
   refine. Like FLAG, it falls back to double precision by itself. */
#include <stdlib.h>

#include "solver.h"

static const struct {
    const char *name;
    cusolverPrecType_t lowest;
} precisions[] = {{"FP16", CUSOLVER_R_16F}, {"TF32", CUSOLVER_R_TF32}, {"FP32", CUSOLVER_R_32F}};

static const struct {
    const char *name;
    cusolverIRSRefinement_t solver;
} refinements[] = {{"classical", CUSOLVER_IRS_REFINE_CLASSICAL},
                   {"GMRES", CUSOLVER_IRS_REFINE_GMRES},
                   {"classical with GMRES", CUSOLVER_IRS_REFINE_CLASSICAL_GMRES}};

enum {
    REFINEMENTS = sizeof refinements / sizeof *refinements,
    FORMS = sizeof precisions / sizeof *precisions * REFINEMENTS
};

typedef struct State {
    Solver solver;
    cusolverDnIRSParams_t settings[FORMS];
    int offered[FORMS]; /* the forms that take the matrix */
    int offers;
    int form;
    void *b, *x;
} State;

/* Raises the solver's needs to those of a form. Returns whether the form takes the matrix. */
static bool set_up(Solver *s, int form, cusolverDnIRSParams_t *settings)
{
    size_t bytes = 0;
    if (cusolverDnIRSParamsCreate(settings) ||
        cusolverDnIRSParamsSetSolverPrecisions(*settings, CUSOLVER_R_64F,
                                               precisions[form / REFINEMENTS].lowest) ||
        cusolverDnIRSParamsSetRefinementSolver(*settings, refinements[form % REFINEMENTS].solver) ||
        cusolverDnIRSXgesv_bufferSize(s->handle, *settings, s->n, 1, &bytes))
        return false;
    if (bytes > s->device_bytes)
        s->device_bytes = bytes;
    return true;
}

static const char *gesv_open(const Problem *problem, void **opaque)
{
    State *state = *opaque = calloc(1, sizeof *state);
    if (!state)
        return "out of host memory";
    state->b = FLAG_Obj_buffer_at_view(problem_operand(problem, "b"));
    state->x = FLAG_Obj_buffer_at_view(problem_operand(problem, "x"));
    const char *cause = solver_open(&state->solver, problem->A);
    if (cause)
        return cause;

    for (int form = 0; form < FORMS && state->solver.type == CUDA_R_64F; form++)
        if (set_up(&state->solver, form, &state->settings[form]))
            state->offered[state->offers++] = form;
    return state->offers > 0 ? solver_allocate(&state->solver)
                             : "cuSOLVER's IRSXgesv refuses the matrix";
}

static bool gesv_choose(void *opaque, int form, char name[static PEER_NAME_BYTES])
{
    State *state = opaque;
    if (form >= state->offers)
        return false;
    state->form = state->offered[form];
    snprintf(name, PEER_NAME_BYTES, "%s IRSXgesv, %s, %s", solver_name(),
             precisions[state->form / REFINEMENTS].name,
             refinements[state->form % REFINEMENTS].name);
    return true;
}

static const char *gesv_run(void *opaque)
{
    const State *state = opaque;
    const Solver *s = &state->solver;
    cusolverDnIRSInfos_t findings = NULL;
    const char *cause = solver_failure(cusolverDnIRSInfosCreate(&findings));
    if (cause)
        return cause;
    int steps = 0;
    cause = solver_wait(s, cusolverDnIRSXgesv(s->handle, state->settings[state->form], findings,
                                              s->n, 1, s->A, s->ld, state->b, s->n, state->x, s->n,
                                              s->device_work, s->device_bytes, &steps, s->info));
    cusolverDnIRSInfosDestroy(findings);
    return cause;
}

static void gesv_close(void *opaque)
{
    State *state = opaque;
    if (!state)
        return;
    for (int form = 0; form < FORMS; form++)
        if (state->settings[form])
            cusolverDnIRSParamsDestroy(state->settings[form]);
    solver_close(&state->solver);
    free(state);
}

const Peer cusolver_gesv_peer = {.operation = "mixed-gesv",
                                 .open = gesv_open,
                                 .choose = gesv_choose,
                                 .run = gesv_run,
                                 .close = gesv_close};
