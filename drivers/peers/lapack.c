/* The peers of the host backend: the machine's LAPACK, loaded at run time. */
#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "matrix.h"
#include "peer.h"

/* Tried in turn, unless FLAG_LAPACK names a library. */
static const char *const libraries[] = {"libopenblas.so.0", "liblapack.so.3"};

/* Fortran passes the length of a text after the other arguments. */
typedef void Potrf(const char *uplo, const int *n, void *A, const int *ld, int *info, size_t);

typedef struct Lapack {
    void *library;
    void (*set_threads)(int); /* OpenBLAS only */
    int threads;              /* the most that are worth trying */
} Lapack;

typedef struct PotrfState {
    const Lapack *lapack;
    const Problem *problem;
    char routine[16];
    Potrf *potrf;
} PotrfState;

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

/* Form k has half the threads of form k - 1. */
static bool choose_threads(const Lapack *lapack, int form, const char *routine,
                           char name[static PEER_NAME_BYTES])
{
    const int threads = lapack->threads >> form;
    if (threads < 1)
        return false;
    if (!lapack->set_threads) {
        snprintf(name, PEER_NAME_BYTES, "LAPACK %s", routine);
        return true;
    }
    lapack->set_threads(threads);
    snprintf(name, PEER_NAME_BYTES, "OpenBLAS %s, %d thread%s", routine, threads,
             threads == 1 ? "" : "s");
    return true;
}

static const char *potrf_open(const Problem *problem, void **opaque)
{
    PotrfState *state = *opaque = allocate(1, sizeof *state);
    state->problem = problem;
    state->lapack = load();
    if (!state->lapack)
        return "no LAPACK library loads; install libopenblas0, or name one in FLAG_LAPACK";
    if (FLAG_Obj_col_stride(problem->A) > INT_MAX)
        return "the matrix is too large for LAPACK's integers";

    const char *type = choice_name(FLAG_Obj_datatype(problem->A), type_names);
    char symbol[16];
    snprintf(symbol, sizeof symbol, "%spotrf_", type);
    snprintf(state->routine, sizeof state->routine, "%spotrf %s", type,
             choice_name(problem->uplo, uplo_names));
    state->potrf = dlsym(state->lapack->library, symbol);
    return state->potrf ? NULL : dlerror();
}

static bool potrf_choose(void *opaque, int form, char name[static PEER_NAME_BYTES])
{
    const PotrfState *state = opaque;
    return choose_threads(state->lapack, form, state->routine, name);
}

static const char *potrf_run(void *opaque)
{
    const PotrfState *state = opaque;
    const FLAG_Obj A = state->problem->A;
    const int n = (int)FLAG_Obj_length(A), ld = (int)FLAG_Obj_col_stride(A);
    int info = 0;
    state->potrf(state->problem->uplo == FLAG_LOWER_TRIANGULAR ? "L" : "U", &n,
                 FLAG_Obj_buffer_at_view(A), &ld, &info, 1);
    return info == 0 ? NULL : "the matrix is not positive definite";
}

static const Peer potrf_peer = {"chol", NULL, potrf_open, potrf_choose, potrf_run, free};

const Peer *const lapack_peers[] = {&potrf_peer, NULL};
