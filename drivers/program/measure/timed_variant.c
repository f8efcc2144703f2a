#include "timed_variant.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "matrix.h"
#include "residual.h"
#include "trace/naming.h"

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

static const Peer *const *backend_peers(bool batched)
{
    if (!uses_gpu())
        return lapack_peers;
    return load_cuda_peers(batched ? "cuda_batch_peers" : "cuda_peers");
}

static const Peer *find_peer(const Peer *const *peers, const Operation *operation,
                             const Variant *variant)
{
    const char *name =
        operation_builtin(operation)->peer == PEER_CUBLAS ? BLOCK_PEER : operation->name;
    for (const Peer *const *peer = peers; *peer; peer++)
        if (strcmp((*peer)->operation, name) == 0 &&
            strcmp((*peer)->variant ? (*peer)->variant : "", variant ? variant->name : "") == 0)
            return *peer;
    if (variant)
        refuse("%s %s has no form in raw cuBLAS calls", operation->name, variant->name);
    refuse("%s has no peer on the %s backend", operation->name, FLAG_Get_info(FLAG_INFO_BACKEND));
}

TimedVariant timed_of_variant(const Operation *operation, const Problem *problem,
                              const Variant *variant)
{
    TimedVariant timed = {.operation = operation, .problem = problem, .variant = variant};
    snprintf(timed.name, sizeof timed.name, "%s", variant->name);
    return timed;
}

void timed_close(TimedVariant *timed)
{
    if (timed->peer)
        timed->peer->close(timed->state);
}

static bool runs_on_cpu(const TimedVariant *timed)
{
    return timed->peer && timed->peer->prepare;
}

static bool peer_succeeds(const TimedVariant *timed, const char *(*step)(void *state))
{
    const char *cause = step(timed->state);
    if (cause)
        warning("%s: %s", timed->name, cause);
    return !cause;
}

/* Gives the problem the peer's result, with FLAG's pivots. Returns whether it could. */
static bool adopt_result(const TimedVariant *timed)
{
    if (timed->peer->finish && !peer_succeeds(timed, timed->peer->finish))
        return false;
    if (operation_has_pivots(timed->operation))
        require(FLAG_Shift_pivots_to(FLAG_NATIVE_PIVOTS, problem_operand(timed->problem, "p")));
    return true;
}

/* Returns whether there is a result. */
static bool compute(const TimedVariant *timed)
{
    if (timed->peer)
        return peer_succeeds(timed, timed->peer->run);

    const FLAG_Error error = problem_run(timed->problem, timed->variant);
    if (!is_numerical(error)) {
        require(error);
        return true;
    }
    if (FLAG_Status_index() > 0)
        warning("%s: %s at column %lld", timed->name, FLAG_Error_string(error),
                (long long)FLAG_Status_index());
    else
        warning("%s: %s", timed->name, FLAG_Status_message());
    FLAG_Status_clear();
    return false;
}

/* An operand with its place in host memory, and the way that it travels. */
typedef struct Transfer {
    FLAG_Obj object;
    bool up; /* or else down */
    void *host;
} Transfer;

/* Band storage comes back with its fill, and full storage travels whole. Returns the end. */
static Transfer *list_transfers(const Problem *problem, Transfer *item)
{
    const Operation *operation = problem->operation;
    for (int k = 0; operation->operands[k].name; k++) {
        const FLAG_Operand *operand = &operation->operands[k];
        FLAG_Obj up = k == 0 ? problem->store : problem->operand[k], down = up;
        if (FLAG_Obj_is_band(up))
            down = problem_band_result(problem);
        if (operand_uplo(operand))
            up = down;
        if (operation_builtin(operation)->solves && operand_is_result(operand))
            down = matrix_rows(down, 0, problem->shape.n);
        if (operand_is_read(operand))
            *item++ = (Transfer){up, .up = true};
        if (operand_is_result(operand))
            *item++ = (Transfer){down, .up = false};
    }
    return item;
}

typedef enum Purpose { FOR_TIME, FOR_RESULT, FOR_TRACE } Purpose;

static double run_once(TimedVariant *timed, Purpose purpose)
{
    const bool traced = purpose == FOR_TRACE, ships = timed->transfers && !runs_on_cpu(timed);
    Transfer transfers[2 * FLAG_MAX_OPERANDS];
    const Transfer *const end = ships ? list_transfers(timed->problem, transfers) : transfers;

    problem_reset(timed->problem);
    for (Transfer *item = transfers; item < end; item++)
        item->host = matrix_download(item->object);
    if (timed->peer && timed->peer->prepare)
        timed->peer->prepare(timed->state);
    require(FLAG_Sync());
    if (traced) {
        require(FLAG_Reset_counts());
        naming_start_trace(timed->problem);
    }

    const double start = clock_seconds();
    for (const Transfer *item = transfers; item < end; item++)
        if (item->up)
            matrix_set(item->object, item->host);
    timed->failed = !compute(timed);
    for (const Transfer *item = transfers; item < end; item++)
        if (!item->up)
            matrix_get(item->object, item->host);
    const double seconds = clock_seconds() - start;

    if (traced)
        require(FLAG_Trace_stop());
    if (timed->peer && purpose != FOR_TIME && !timed->failed)
        timed->failed = !adopt_result(timed);
    for (const Transfer *item = transfers; item < end; item++)
        free(item->host);
    return timed->failed ? NAN : seconds;
}

double timed_time(TimedVariant *timed)
{
    return run_once(timed, FOR_RESULT);
}

double timed_trace(TimedVariant *timed)
{
    return run_once(timed, FOR_TRACE);
}

double timed_steps(const TimedVariant *timed)
{
    double steps = 1;
    if (operation_builtin(timed->operation)->iterates && !timed->failed)
        require(FLAG_Obj_get_scalar(problem_operand(timed->problem, "steps"), &steps, NULL));
    return fmax(steps, 1);
}

double timed_residual(const TimedVariant *timed)
{
    if (timed->failed)
        return NAN;
    return problem_residual(timed->problem);
}

/* ---- Peers ---- */

static TimedVariant open_peer(const Peer *peer, const Operation *operation, const Problem *problem)
{
    TimedVariant timed = {operation, problem, .peer = peer};
    const char *cause = peer->open(problem, &timed.state);
    if (cause)
        refuse("cannot start the peer of %s: %s", operation->name, cause);
    peer->choose(timed.state, 0, timed.name);
    return timed;
}

/* The best of a few runs, of which the first also warms up. Long runs need fewer, and just one when
   an earlier form, which took `to_beat`, has warmed the library up. LAPACK has more forms than a
   GPU's peer, and each gets less time. */
static double time_form(TimedVariant *timed, double to_beat)
{
    const double scale = runs_on_cpu(timed) ? 0.1 : 1;
    double best = run_once(timed, FOR_TIME);
    const double long_seconds = isfinite(to_beat) && to_beat > 0.25 * scale ? 0.25 * scale : 2;
    const int more = best > long_seconds ? 0 : best > 0.1 * scale ? 1 : 3;
    for (int k = 0; k < more && !timed->failed; k++)
        best = fmin(best, run_once(timed, FOR_TIME));
    if (operation_builtin(timed->operation)->may_miss && !residual_passes(timed_residual(timed)))
        return INFINITY;
    return best;
}

/* LAPACK's forms have ever fewer threads, so none is worth waiting for after a far slower one. */
static int find_best_form(TimedVariant *timed)
{
    int best_form = 0;
    double best = INFINITY;
    for (int form = 0; timed->peer->choose(timed->state, form, timed->name); form++) {
        const double seconds = time_form(timed, best);
        if (seconds < best) {
            best = seconds;
            best_form = form;
        } else if (runs_on_cpu(timed) && seconds > 0.1 && seconds > 1.25 * best) {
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
    const int form = find_best_form(&stand_in);
    timed_close(&stand_in);
    problem_free(&problem);
    return form;
}

static TimedVariant open_best(const Peer *const *peers, const Operation *operation,
                              const Problem *problem)
{
    TimedVariant timed = open_peer(find_peer(peers, operation, NULL), operation, problem);
    const int form = operation_is_banded(operation) && runs_on_cpu(&timed)
                         ? find_best_band_form(&timed)
                         : find_best_form(&timed);
    timed.peer->choose(timed.state, form, timed.name);
    return timed;
}

TimedVariant timed_of_lapack(const Operation *operation, const Problem *problem)
{
    return open_best(lapack_peers, operation, problem);
}

bool timed_peer_is_lapack(const Operation *operation)
{
    return !uses_gpu() ||
           (operation_is_banded(operation) && operation_builtin(operation)->peer == PEER_BY_NAME);
}

static const Peer *const *peers_of(const Operation *operation, bool batched)
{
    return timed_peer_is_lapack(operation) ? lapack_peers : backend_peers(batched);
}

void timed_require_peer(const Operation *operation, bool batched)
{
    find_peer(peers_of(operation, batched), operation, NULL);
}

TimedVariant timed_of_peer(const Operation *operation, const Problem *problem)
{
    return open_best(peers_of(operation, FLAG_Obj_is_batch(problem->A)), operation, problem);
}

TimedVariant timed_of_raw_calls(const Operation *operation, const Problem *problem,
                                const Variant *variant)
{
    TimedVariant timed =
        open_peer(find_peer(backend_peers(FLAG_Obj_is_batch(problem->A)), operation, variant),
                  operation, problem);
    timed.variant = variant;
    return timed;
}
