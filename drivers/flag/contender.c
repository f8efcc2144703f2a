#include "contender.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "matrix.h"

/* From the program's folder, in the build tree and once installed. */
static const char plugin_path[] = "../lib/flag/peers-cuda.so";

static const Peer *const *load_cuda_peers(void)
{
    char *path = program_relative_path(plugin_path);
    void *plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    free(path);
    const Peer *const *peers = plugin ? dlsym(plugin, "cuda_peers") : NULL;
    if (!peers)
        refuse("cannot load the GPU peers, which need cuSOLVER: %s", dlerror());
    return peers;
}

static const Peer *find_peer(const Operation *operation, const Variant *variant)
{
    const Peer *const *peer =
        FLAG_Get_backend() == FLAG_BACKEND_CUDA ? load_cuda_peers() : lapack_peers;
    for (; *peer; peer++)
        if (strcmp((*peer)->operation, operation->name) == 0 &&
            strcmp((*peer)->variant ? (*peer)->variant : "", variant ? variant->name : "") == 0)
            return *peer;
    if (variant)
        refuse("%s %s has no form in raw cuBLAS calls", operation->name, variant->name);
    refuse("%s has no peer on the %s backend", operation->name, FLAG_Get_info(FLAG_INFO_BACKEND));
}

Contender contender_of_variant(const Operation *operation, const Problem *problem,
                               const Variant *variant)
{
    Contender contender = {.operation = operation, .problem = problem, .variant = variant};
    snprintf(contender.name, sizeof contender.name, "%s", variant->name);
    return contender;
}

/* The best of a few runs, of which the first also warms up. Long runs need fewer, and just one when
   an earlier form, which took `to_beat`, has warmed the library up. */
static double time_form(Contender *contender, double to_beat)
{
    double best = contender_time(contender);
    const double long_seconds = isfinite(to_beat) && to_beat > 0.25 ? 0.25 : 2;
    const int more = best > long_seconds ? 0 : best > 0.1 ? 1 : 3;
    for (int k = 0; k < more && !contender->failed; k++)
        best = fmin(best, contender_time(contender));
    return best;
}

static Contender open_peer(const Operation *operation, const Problem *problem,
                           const Variant *variant)
{
    Contender contender = {operation, problem, variant, .peer = find_peer(operation, variant)};
    const char *cause = contender.peer->open(problem, &contender.state);
    if (cause)
        refuse("cannot start the peer of %s: %s", operation->name, cause);
    contender.peer->choose(contender.state, 0, contender.name);
    return contender;
}

Contender contender_of_raw_calls(const Operation *operation, const Problem *problem,
                                 const Variant *variant)
{
    return open_peer(operation, problem, variant);
}

Contender contender_of_peer(const Operation *operation, const Problem *problem)
{
    Contender contender = open_peer(operation, problem, NULL);
    int best_form = 0;
    double best = INFINITY;
    for (int form = 0; contender.peer->choose(contender.state, form, contender.name); form++) {
        const double seconds = time_form(&contender, best);
        if (seconds < best) {
            best = seconds;
            best_form = form;
        }
    }
    contender.peer->choose(contender.state, best_form, contender.name);
    return contender;
}

void contender_close(Contender *contender)
{
    if (contender->peer)
        contender->peer->close(contender->state);
}

static bool peer_succeeds(const Contender *contender, const char *(*step)(void *state))
{
    const char *cause = step(contender->state);
    if (cause)
        say("%s: %s", contender->name, cause);
    return !cause;
}

/* Turns the peer's pivots into FLAG's. Returns whether it could. */
static bool adopt_pivots(const Contender *contender)
{
    if (contender->peer->finish && !peer_succeeds(contender, contender->peer->finish))
        return false;
    require(FLAG_Shift_pivots_to(FLAG_NATIVE_PIVOTS, contender->problem->p));
    return true;
}

/* Returns whether there is a result. */
static bool compute(const Contender *contender)
{
    if (contender->peer)
        return peer_succeeds(contender, contender->peer->run);

    const FLAG_Error error = contender->operation->run(contender->variant, contender->problem);
    if (!is_numerical(error)) {
        require(error);
        return true;
    }
    say("%s: %s at column %lld", contender->name, FLAG_Error_string(error),
        (long long)FLAG_Status_index());
    FLAG_Status_clear();
    return false;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* An operand with its place in host memory, and the ways that it travels. */
typedef struct Freight {
    FLAG_Obj object;
    bool up, down;
    void *host;
} Freight;

static double run_once(Contender *contender, bool traced)
{
    const Problem *problem = contender->problem;
    const Operation *operation = contender->operation;
    const bool solves = operation->right_side;
    Freight freight[] = {
        {problem->A, .up = true, .down = !solves},
        {problem->p, .down = operation->pivots},
        {problem->t, .down = operation->reflectors},
        {problem->b, .up = solves},
        {FLAG_Obj_view(problem->x, 0, 0, FLAG_Obj_width(problem->A), 1), .down = solves}};
    const Freight *const end = freight + (contender->transfers ? LENGTH(freight) : 0);

    FLAG_Copy(problem->input, problem->A);
    problem_reset_vectors(operation, problem);
    for (Freight *item = freight; item < end; item++)
        item->host = item->up || item->down ? matrix_download(item->object) : NULL;
    require(FLAG_Sync());
    if (traced) {
        require(FLAG_Reset_counts());
        require(FLAG_Trace_start());
    }

    const double start = now();
    for (const Freight *item = freight; item < end; item++)
        if (item->up)
            require(FLAG_Obj_set_from_buffer(item->host, &item->object));
    contender->failed = !compute(contender);
    for (const Freight *item = freight; item < end; item++)
        if (item->down)
            require(FLAG_get_from_Obj(&item->object, item->host));
    const double seconds = now() - start;

    if (traced)
        require(FLAG_Trace_stop());
    if (contender->peer && operation->pivots && !contender->failed)
        contender->failed = !adopt_pivots(contender);
    for (const Freight *item = freight; item < end; item++)
        free(item->host);
    return contender->failed ? NAN : seconds;
}

double contender_time(Contender *contender)
{
    return run_once(contender, false);
}

double contender_trace(Contender *contender)
{
    return run_once(contender, true);
}

double contender_residual(const Contender *contender)
{
    return contender->failed ? NAN : contender->operation->residual(contender->problem);
}

static int compare(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double median(double *values, int count)
{
    for (int k = 0; k < count; k++)
        if (isnan(values[k]))
            return NAN;
    qsort(values, (size_t)count, sizeof *values, compare);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}
