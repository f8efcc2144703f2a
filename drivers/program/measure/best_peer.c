#include "best_peer.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>

#include "peers/library.h"

/* ---- Finding them ---- */

/* From the program's folder, in the build tree and once installed. */
static const char plugin_path[] = "../lib/flag/peers-cuda.so";

static const Peer *const *load_cuda_peers(const char *table)
{
    char *path = program_relative_path(plugin_path);
    void *plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    free(path);
    const Peer *const *peers = plugin ? dlsym(plugin, table) : NULL;
    if (!peers)
        refuse("cannot load the GPU peers, which need cuSOLVER: %s", dlerror());
    return peers;
}

enum { MAX_RIVALS = 6 };

typedef struct Rivals {
    const Peer *peer[MAX_RIVALS];
    int count;
} Rivals;

static bool has(const Rivals *rivals, const Peer *peer)
{
    for (int k = 0; k < rivals->count; k++)
        if (rivals->peer[k] == peer)
            return true;
    return false;
}

static void add_rivals(Rivals *rivals, const Peer *const *peers, const Operation *operation,
                       Shape shape)
{
    const char *name =
        operation_builtin(operation)->peer == PEER_CUBLAS ? BLOCK_PEER : operation->name;
    for (const Peer *const *peer = peers; *peer && rivals->count < MAX_RIVALS; peer++)
        if (strcmp((*peer)->operation, name) == 0 && !(*peer)->variant && !has(rivals, *peer) &&
            (!(*peer)->takes || (*peer)->takes(shape)))
            rivals->peer[rivals->count++] = *peer;
}

static bool is_lapack(const Peer *peer)
{
    const Peer *const *listed = lapack_peers;
    while (*listed && *listed != peer)
        listed++;
    return *listed;
}

bool timed_peer_is_lapack(const Operation *operation)
{
    return !uses_gpu() ||
           (operation_is_banded(operation) && operation_builtin(operation)->peer == PEER_BY_NAME);
}

/* If `settles`, a loop that is no match for a routine for batches is better than no peer. */
static Rivals rivals_of(const Operation *operation, Shape shape, bool settles)
{
    const bool on_cpu = timed_peer_is_lapack(operation);
    const bool is_gpu_batch = uses_gpu() && shape.members > 0;
    if (is_gpu_batch && operation_builtin(operation)->stand_in)
        operation = operation_builtin(operation)->stand_in;
    Rivals rivals = {0};
    if (is_gpu_batch)
        add_rivals(&rivals, load_cuda_peers("cuda_batch_peers"), operation, shape);
    if (!is_gpu_batch || (!on_cpu && is_few_and_large(shape)) || (settles && rivals.count == 0))
        add_rivals(&rivals, on_cpu ? lapack_peers : load_cuda_peers("cuda_peers"), operation,
                   shape);
    return rivals;
}

bool timed_has_rival(const Operation *operation, Shape shape)
{
    const Rivals rivals = rivals_of(operation, shape, false);
    return rivals.count > 0 && (!is_lapack(rivals.peer[0]) || !uses_gpu() || lapack_loads());
}

bool timed_has_peer(const Operation *operation, Shape shape)
{
    return rivals_of(operation, shape, true).count > 0;
}

void timed_require_peer(const Operation *operation, Shape shape)
{
    if (!timed_has_peer(operation, shape))
        refuse("%s has no peer on the %s backend", operation->name,
               FLAG_Get_info(FLAG_INFO_BACKEND));
}

/* ---- Timing their forms ---- */

static TimedVariant open_peer(const Peer *peer, const Operation *operation, const Problem *problem)
{
    TimedVariant timed = {operation, problem, .peer = peer, .on_cpu = is_lapack(peer)};
    const Operation *stand_in = operation_builtin(operation)->stand_in;
    if (stand_in && strcmp(peer->operation, stand_in->name) == 0) {
        timed.stand_in = allocate(1, sizeof *timed.stand_in);
        *timed.stand_in = problem_as(problem, stand_in);
    }
    const char *cause = peer->open(timed.stand_in ? timed.stand_in : problem, &timed.state);
    if (cause)
        refuse("cannot start the peer of %s: %s", operation->name, cause);
    peer->choose(timed.state, 0, timed.name);
    return timed;
}

/* The best of a few runs, of which the first also warms up. Long runs need fewer, and just one when
   an earlier form, which took `to_beat`, has warmed the library up. LAPACK has more forms than a
   GPU's peer, and each gets less time. A form that is far behind when warm gets no more. */
static double time_form(TimedVariant *timed, double to_beat)
{
    const double scale = timed->on_cpu ? 0.1 : 1;
    double best = timed_time_alone(timed);
    const double long_seconds = isfinite(to_beat) && to_beat > 0.25 * scale ? 0.25 * scale : 2;
    const int more = best > long_seconds ? 0 : best > 0.1 * scale ? 1 : 3;
    for (int k = 0; k < more && !timed->failed && (k == 0 || best < 2 * to_beat); k++)
        best = fmin(best, timed_time_alone(timed));
    if (operation_builtin(timed->operation)->may_miss &&
        !timed_passes(timed, timed_residual(timed)))
        return INFINITY;
    return best;
}

/* Lowers *to_beat to the time of the best form, if that is less. LAPACK's forms have ever fewer
   threads, so none is worth waiting for after a far slower one. */
static int find_best_form(TimedVariant *timed, double *to_beat)
{
    int best_form = 0;
    for (int form = 0; timed->peer->choose(timed->state, form, timed->name); form++) {
        const double seconds = time_form(timed, *to_beat);
        if (seconds < *to_beat) {
            *to_beat = seconds;
            best_form = form;
        } else if (timed->on_cpu && seconds > 0.1 && seconds > 1.25 * *to_beat) {
            break;
        }
    }
    return best_form;
}

/* Nearly all steps of a band are alike, so a short one of the same widths has the same best
   form. */
static int find_best_band_form(const TimedVariant *timed)
{
    const double enough_flops = 4e9, enough_steps = 8192;
    const Operation *operation = timed->operation;
    const Shape shape = timed->problem->shape;
    const double filled = (double)(shape.kl + shape.ku);
    const double step_flops = operation->flops(timed->problem->given) / fmax((double)shape.n, 1);
    const double steps = fmin(enough_steps, enough_flops / (step_flops + 1));
    const double n = fmax(steps, 1.5 * filled);
    const Shape shorter = {(FLAG_Dim)fmin(n, (double)shape.m), (FLAG_Dim)fmin(n, (double)shape.n),
                           .kl = shape.kl, .ku = shape.ku};

    Problem problem =
        problem_create_random(operation, FLAG_Obj_datatype(timed->problem->A), shorter);
    problem_set_uplo(&problem, timed->problem->uplo);
    TimedVariant stand_in = open_peer(timed->peer, operation, &problem);
    const int form = find_best_form(&stand_in, &(double){INFINITY});
    timed_close(&stand_in);
    problem_free(&problem);
    return form;
}

/* With nothing to choose from, one run warms it up. */
static bool warm_sole_form(TimedVariant *timed)
{
    if (timed->peer->choose(timed->state, 1, timed->name))
        return false;
    timed->peer->choose(timed->state, 0, timed->name);
    timed_time_alone(timed);
    return true;
}

static TimedVariant open_best(Rivals rivals, const Operation *operation, const Problem *problem)
{
    TimedVariant best = {0};
    double least = INFINITY;
    for (int k = 0; k < rivals.count; k++) {
        const double before = least;
        TimedVariant timed = open_peer(rivals.peer[k], operation, problem);
        if (rivals.count == 1 && !timed.on_cpu && warm_sole_form(&timed))
            return timed;
        const int form = operation_is_banded(operation) && timed.on_cpu
                             ? find_best_band_form(&timed)
                             : find_best_form(&timed, &least);
        timed.peer->choose(timed.state, form, timed.name);
        const bool wins = k == 0 || least < before;
        timed_close(wins ? &best : &timed);
        if (wins)
            best = timed;
    }
    return best;
}

TimedVariant timed_of_lapack(const Operation *operation, const Problem *problem)
{
    Rivals rivals = {0};
    add_rivals(&rivals, lapack_peers, operation, problem->shape);
    return open_best(rivals, operation, problem);
}

TimedVariant timed_of_peer(const Operation *operation, const Problem *problem)
{
    timed_require_peer(operation, problem->shape);
    Rivals rivals = rivals_of(operation, problem->shape, true);
    if (rivals.count > 0 && rivals.peer[0]->has_routine && !rivals.peer[0]->has_routine(problem))
        rivals = rivals_of(operation_builtin(operation)->stand_in, problem->shape, true);
    return open_best(rivals, operation, problem);
}

TimedVariant timed_of_raw_calls(const Operation *operation, const Problem *problem,
                                const Variant *variant)
{
    for (const Peer *const *peer = load_cuda_peers("cuda_peers"); *peer; peer++) {
        if (strcmp((*peer)->operation, operation->name) == 0 && (*peer)->variant &&
            strcmp((*peer)->variant, variant->name) == 0) {
            TimedVariant timed = open_peer(*peer, operation, problem);
            timed.variant = variant;
            return timed;
        }
    }
    refuse("%s %s has no form in raw cuBLAS calls", operation->name, variant->name);
}
