/* The peers of bands, from the machine's LAPACK. */
#include <limits.h>
#include <stdlib.h>

#include "library.h"
#include "measure/band.h"
#include "measure/matrix.h"

/* Fortran passes the length of a text after the other arguments. */
typedef void Gbtrf(const int *m, const int *n, const int *kl, const int *ku, void *A, const int *ld,
                   int *pivots, int *info);
typedef void Gbsv(const int *n, const int *kl, const int *ku, const int *nrhs, void *A,
                  const int *ld, int *pivots, void *B, const int *ldb, int *info);
typedef void Pbtrf(const char *uplo, const int *n, const int *k, void *A, const int *ld, int *info,
                   size_t);

typedef struct State {
    Routine routine;
    const Problem *problem;
    int m, n, kl, ku, ld, ldx;
    void *A, *p, *x; /* the problem's operands in host memory */
    bool upper;      /* the half of a Hermitian band that A holds */
} State;

/* Calls the routine on one member. */
typedef const char *Step(const State *state, void *A, void *p, void *x);

static const char *run_in_turn(const State *state, Step *step)
{
    const size_t bytes = FLAG_Obj_datatype_size(state->problem->type);
    const size_t members = (size_t)FLAG_Obj_member_count(state->problem->A), n = (size_t)state->n;
    const size_t steps = (size_t)(state->m < state->n ? state->m : state->n);
    const size_t unknowns = (size_t)FLAG_Obj_length(problem_operand(state->problem, "x"));
    const char *cause = NULL;
    for (size_t k = 0; k < members && !cause; k++)
        cause = step(state, (char *)state->A + k * (size_t)state->ld * n * bytes,
                     (int *)state->p + k * steps, (char *)state->x + k * unknowns * bytes);
    return cause;
}

/* Each column of the matrix gets `ld` elements. */
static const char *open_routine(const Problem *problem, const char *routine, FLAG_Dim ld,
                                void **opaque)
{
    const FLAG_Obj A = problem->A;
    State *state = *opaque = allocate(1, sizeof *state);
    state->problem = problem;
    if (FLAG_Obj_max_dim(A) > INT_MAX || ld > INT_MAX)
        return "the matrix is too large for LAPACK's integers";

    state->m = (int)FLAG_Obj_length(A);
    state->n = (int)FLAG_Obj_width(A);
    state->kl = (int)FLAG_Obj_lower_width(A);
    state->ku = (int)FLAG_Obj_upper_width(A);
    state->ld = ld > 0 ? (int)ld : 1;
    state->ldx = FLAG_Obj_max_dim(A) > 0 ? (int)FLAG_Obj_max_dim(A) : 1;
    state->A = allocate((size_t)(ld * state->n * FLAG_Obj_member_count(A)),
                        FLAG_Obj_datatype_size(FLAG_Obj_datatype(A)));
    state->p = allocate((size_t)(state->ldx * FLAG_Obj_member_count(A)), /* gbsv has no operand p */
                        FLAG_Obj_datatype_size(problem->type));
    state->x = matrix_download(problem_operand(problem, "x"));
    return routine_find(&state->routine, problem->type, routine);
}

static void close_routine(void *opaque)
{
    State *state = opaque;
    free(state->A);
    free(state->p);
    free(state->x);
    free(state);
}

static void get_vectors(const State *state)
{
    matrix_get(problem_operand(state->problem, "p"), state->p);
    matrix_get(problem_operand(state->problem, "x"), state->x);
}

static const char *set_vectors(void *opaque)
{
    const State *state = opaque;
    matrix_set(problem_operand(state->problem, "p"), state->p);
    matrix_set(problem_operand(state->problem, "x"), state->x);
    return NULL;
}

/* ---- General bands, with kl rows for the fill above them ---- */

static const char *open_general_band(const Problem *problem, const char *routine, void **state)
{
    const FLAG_Dim kl = FLAG_Obj_lower_width(problem->A);
    return open_routine(problem, routine, kl + band_diagonals(problem->A), state);
}

static void prepare_general_band(void *opaque)
{
    const State *state = opaque;
    const FLAG_Obj A = state->problem->A;
    char *below_fill =
        (char *)state->A + (size_t)state->kl * FLAG_Obj_datatype_size(FLAG_Obj_datatype(A));
    if (state->n > 0)
        require(FLAG_Copy_band_to_buffer(A, state->kl, state->ku, below_fill, state->ld));
    get_vectors(state);
}

static const char *gbtrf_open(const Problem *problem, void **state)
{
    return open_general_band(problem, "gbtrf", state);
}

static const char *gbtrf_step(const State *state, void *A, void *p, void *x)
{
    (void)x;
    Gbtrf *const gbtrf = state->routine.function;
    int info = 0;
    gbtrf(&state->m, &state->n, &state->kl, &state->ku, A, &state->ld, p, &info);
    return info == 0 ? NULL : "the matrix is singular";
}

static const char *gbtrf_run(void *state)
{
    return run_in_turn(state, gbtrf_step);
}

static const char *gbtrf_finish(void *opaque)
{
    const State *state = opaque;
    require(FLAG_Copy_buffer_to_band(state->kl, state->kl + state->ku, state->A, state->ld,
                                     state->problem->A));
    return set_vectors(opaque);
}

static const char *gbsv_open(const Problem *problem, void **state)
{
    return open_general_band(problem, "gbsv", state);
}

static const char *gbsv_step(const State *state, void *A, void *p, void *x)
{
    Gbsv *const gbsv = state->routine.function;
    const int columns = 1;
    int info = 0;
    gbsv(&state->n, &state->kl, &state->ku, &columns, A, &state->ld, p, x, &state->ldx, &info);
    return info == 0 ? NULL : "the matrix is singular";
}

static const char *gbsv_run(void *state)
{
    return run_in_turn(state, gbsv_step);
}

/* ---- Hermitian bands ---- */

static const char *pbtrf_open(const Problem *problem, void **state)
{
    return open_routine(problem, "pbtrf", FLAG_Obj_lower_width(problem->A) + 1, state);
}

/* Each number of threads gets both halves. */
static bool pbtrf_choose(void *opaque, int form, char name[static PEER_NAME_BYTES])
{
    State *state = opaque;
    state->upper = form % 2;
    state->routine.variety = state->upper ? " upper" : " lower";
    return choose_threads(state, form / 2, name);
}

/* The problem's half. If LAPACK takes the other, it gets the transpose, whose factor is the
   transposed one. */
static FLAG_Obj half_of(const State *state)
{
    const FLAG_Obj A = state->problem->A;
    const bool same = state->upper == (state->problem->uplo == FLAG_UPPER_TRIANGULAR);
    return FLAG_Obj_as_band(same ? A : FLAG_Obj_transposed(A), state->upper ? 0 : state->kl,
                            state->upper ? state->kl : 0);
}

static void pbtrf_prepare(void *opaque)
{
    const State *state = opaque;
    matrix_get(half_of(state), state->A);
}

static const char *pbtrf_step(const State *state, void *A, void *p, void *x)
{
    (void)p, (void)x;
    Pbtrf *const pbtrf = state->routine.function;
    int info = 0;
    pbtrf(state->upper ? "U" : "L", &state->n, &state->kl, A, &state->ld, &info, 1);
    return info == 0 ? NULL : "the matrix is not positive definite";
}

static const char *pbtrf_run(void *state)
{
    return run_in_turn(state, pbtrf_step);
}

static const char *pbtrf_finish(void *opaque)
{
    const State *state = opaque;
    matrix_set(half_of(state), state->A);
    return NULL;
}

/* clang-format off */
const Peer band_peers[BAND_ROUTINES] = {
    {"band-lu",    NULL, gbtrf_open, choose_threads, gbtrf_run, close_routine, gbtrf_finish, .prepare = prepare_general_band},
    {"band-solve", NULL, gbsv_open,  choose_threads, gbsv_run,  close_routine, set_vectors,  .prepare = prepare_general_band},
    {"band-chol",  NULL, pbtrf_open, pbtrf_choose,   pbtrf_run, close_routine, pbtrf_finish, .prepare = pbtrf_prepare},
};
/* clang-format on */
