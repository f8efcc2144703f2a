/* The peers of the host backend: the machine's LAPACK, loaded at run time. */
#include <complex.h>
#include <dlfcn.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "matrix.h"
#include "peer.h"

/* Tried in turn, unless FLAG_LAPACK names a library. */
static const char *const libraries[] = {"libopenblas.so.0", "liblapack.so.3"};

/* Fortran passes the length of a text after the other arguments. */
typedef void Potrf(const char *uplo, const int *n, void *A, const int *ld, int *info, size_t);
typedef void Getrf(const int *m, const int *n, void *A, const int *ld, int *pivots, int *info);
typedef void Geqrf(const int *m, const int *n, void *A, const int *ld, void *tau, void *work,
                   const int *elements, int *info);
typedef void Gels(const char *trans, const int *m, const int *n, const int *nrhs, void *A,
                  const int *ld, void *B, const int *ldb, void *work, const int *elements,
                  int *info, size_t);

typedef struct Lapack {
    void *library;
    void (*set_threads)(int); /* OpenBLAS only */
    int threads;              /* the most that are worth trying */
} Lapack;

typedef struct State {
    const Lapack *lapack;
    const Problem *problem;
    char name[16];
    void *routine;
    int m, n, ld;
    void *work;
    int elements; /* of that; -1 asks the routine how many it wants */
} State;

/* Loads the library once and for good, since it may have started threads. NULL if there is none. */
static const Lapack *load(void)
{
    static Lapack lapack;
    if (lapack.library)
        return &lapack;

    const char *named = getenv("FLAG_LAPACK");
    for (size_t k = 0; k < LENGTH(libraries) && !lapack.library; k++)
        lapack.library = dlopen(named ? named : libraries[k], RTLD_NOW | RTLD_LOCAL);
    if (!lapack.library)
        return NULL;

    int (*const get_threads)(void) = dlsym(lapack.library, "openblas_get_num_threads");
    lapack.set_threads = dlsym(lapack.library, "openblas_set_num_threads");
    lapack.threads = get_threads && lapack.set_threads ? get_threads() : 1;
    return &lapack;
}

/* `variety` follows the routine in its name. */
static const char *open_routine(const Problem *problem, const char *routine, const char *variety,
                                void **opaque)
{
    const FLAG_Obj A = problem->A;
    State *state = *opaque = allocate(1, sizeof *state);
    *state = (State){load(), problem, .m = (int)FLAG_Obj_length(A), .n = (int)FLAG_Obj_width(A),
                     .ld = (int)FLAG_Obj_col_stride(A)};
    if (!state->lapack)
        return "no LAPACK library loads; install libopenblas0, or name one in FLAG_LAPACK";
    if (FLAG_Obj_width(A) > INT_MAX || FLAG_Obj_col_stride(A) > INT_MAX)
        return "the matrix is too large for LAPACK's integers";

    const char *type = choice_name(FLAG_Obj_datatype(A), type_names);
    char symbol[16];
    snprintf(symbol, sizeof symbol, "%s%s_", type, routine);
    snprintf(state->name, sizeof state->name, "%s%s%s", type, routine, variety);
    state->routine = dlsym(state->lapack->library, symbol);
    return state->routine ? NULL : dlerror();
}

/* Form k has half the threads of form k - 1. */
static bool choose_threads(void *opaque, int form, char name[static PEER_NAME_BYTES])
{
    const State *state = opaque;
    const int threads = state->lapack->threads >> form;
    if (threads < 1)
        return false;
    if (!state->lapack->set_threads) {
        snprintf(name, PEER_NAME_BYTES, "LAPACK %s", state->name);
        return true;
    }
    state->lapack->set_threads(threads);
    snprintf(name, PEER_NAME_BYTES, "OpenBLAS %s, %d thread%s", state->name, threads,
             threads == 1 ? "" : "s");
    return true;
}

static const char *potrf_open(const Problem *problem, void **state)
{
    const bool lower = problem->uplo == FLAG_LOWER_TRIANGULAR;
    return open_routine(problem, "potrf", lower ? " lower" : " upper", state);
}

static const char *potrf_run(void *opaque)
{
    const State *state = opaque;
    Potrf *const potrf = state->routine;
    int info = 0;
    potrf(state->problem->uplo == FLAG_LOWER_TRIANGULAR ? "L" : "U", &state->n,
          FLAG_Obj_buffer_at_view(state->problem->A), &state->ld, &info, 1);
    return info == 0 ? NULL : "the matrix is not positive definite";
}

static const char *getrf_open(const Problem *problem, void **state)
{
    return open_routine(problem, "getrf", "", state);
}

static const char *getrf_run(void *opaque)
{
    const State *state = opaque;
    Getrf *const getrf = state->routine;
    int info = 0;
    getrf(&state->m, &state->n, FLAG_Obj_buffer_at_view(state->problem->A), &state->ld,
          FLAG_Obj_buffer_at_view(state->problem->p), &info);
    return info == 0 ? NULL : "the matrix is singular";
}

/* Opens a routine that takes workspace, and runs it once to ask how much. */
static const char *open_with_workspace(const Problem *problem, const char *routine,
                                       const char *(*run)(void *state), void **opaque)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(problem->A);
    const char *cause = open_routine(problem, routine, "", opaque);
    if (cause)
        return cause;

    State *state = *opaque;
    state->work = allocate(1, FLAG_Obj_datatype_size(type));
    state->elements = -1;
    cause = run(state);
    state->elements = (int)fmin(creal(matrix_element(state->work, type, 0)) + 1, INT_MAX);
    free(state->work);
    state->work = allocate((size_t)state->elements, FLAG_Obj_datatype_size(type));
    return cause;
}

static const char *geqrf_run(void *opaque)
{
    const State *state = opaque;
    Geqrf *const geqrf = state->routine;
    int info = 0;
    if (state->m > 0 && state->n > 0)
        geqrf(&state->m, &state->n, FLAG_Obj_buffer_at_view(state->problem->A), &state->ld,
              FLAG_Obj_buffer_at_view(state->problem->t), state->work, &state->elements, &info);
    return info == 0 ? NULL : "it refuses its arguments";
}

static const char *geqrf_open(const Problem *problem, void **state)
{
    return open_with_workspace(problem, "geqrf", geqrf_run, state);
}

static const char *gels_run(void *opaque)
{
    const State *state = opaque;
    Gels *const gels = state->routine;
    const int columns = 1, ldx = (int)FLAG_Obj_col_stride(state->problem->x);
    int info = 0;
    gels("N", &state->m, &state->n, &columns, FLAG_Obj_buffer_at_view(state->problem->A),
         &state->ld, FLAG_Obj_buffer_at_view(state->problem->x), &ldx, state->work,
         &state->elements, &info, 1);
    return info == 0 ? NULL : "the matrix does not have full rank";
}

static const char *gels_open(const Problem *problem, void **state)
{
    return open_with_workspace(problem, "gels", gels_run, state);
}

static void close_routine(void *opaque)
{
    State *state = opaque;
    free(state->work);
    free(state);
}

/* clang-format off */
static const Peer potrf_peer = {"chol",  NULL, potrf_open, choose_threads, potrf_run, close_routine, NULL},
                  getrf_peer = {"lu",    NULL, getrf_open, choose_threads, getrf_run, close_routine, NULL},
                  geqrf_peer = {"qr",    NULL, geqrf_open, choose_threads, geqrf_run, close_routine, NULL},
                  gels_peer  = {"lstsq", NULL, gels_open,  choose_threads, gels_run,  close_routine, NULL};
/* clang-format on */

const Peer *const lapack_peers[] = {&potrf_peer, &getrf_peer, &geqrf_peer, &gels_peer, NULL};
