#include "timed_variant.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "batch.h"
#include "matrix.h"
#include "residual.h"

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
    for (const Peer *const *peer = peers; *peer; peer++)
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

void contender_close(Contender *contender)
{
    if (contender->peer)
        contender->peer->close(contender->state);
}

static bool runs_on_cpu(const Contender *contender)
{
    return contender->peer && contender->peer->prepare;
}

static bool peer_succeeds(const Contender *contender, const char *(*step)(void *state))
{
    const char *cause = step(contender->state);
    if (cause)
        warning("%s: %s", contender->name, cause);
    return !cause;
}

/* Gives the problem the peer's result, with FLAG's pivots. Returns whether it could. */
static bool adopt_result(const Contender *contender)
{
    if (contender->peer->finish && !peer_succeeds(contender, contender->peer->finish))
        return false;
    if (contender->operation->pivots)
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
    if (FLAG_Status_index() > 0)
        warning("%s: %s at column %lld", contender->name, FLAG_Error_string(error),
                (long long)FLAG_Status_index());
    else
        warning("%s: %s", contender->name, FLAG_Status_message());
    FLAG_Status_clear();
    return false;
}

/* An operand with its place in host memory, and the ways that it travels. */
typedef struct Freight {
    FLAG_Obj object;
    bool up, down;
    void *host;
} Freight;

typedef enum Purpose { FOR_TIME, FOR_RESULT, FOR_TRACE } Purpose;

static double run_once(Contender *contender, Purpose purpose)
{
    const Problem *problem = contender->problem;
    const Operation *operation = contender->operation;
    const bool solves = operation->right_side;
    const bool traced = purpose == FOR_TRACE;

    /* Band storage comes back with its fill, and full storage travels whole. */
    const bool packed = problem_storage(problem) == STORAGE_BAND;
    const FLAG_Obj result = packed ? problem_band_result(operation, problem) : problem->store;
    Freight freight[] = {
        {operation->triangular ? result : problem->store, .up = true, .down = !solves && !packed},
        {result, .down = !solves && packed},
        {problem->p, .down = operation->pivots},
        {problem->t, .down = operation->reflectors},
        {problem->b, .up = solves},
        {FLAG_Obj_view(problem->x, 0, 0, FLAG_Obj_width(problem->A), 1), .down = solves}};
    const bool ships = contender->transfers && !runs_on_cpu(contender);
    const Freight *const end = freight + (ships ? LENGTH(freight) : 0);

    problem_reset_matrix(problem);
    problem_reset_vectors(operation, problem);
    for (Freight *item = freight; item < end; item++)
        item->host = item->up || item->down ? matrix_download(item->object) : NULL;
    if (contender->peer && contender->peer->prepare)
        contender->peer->prepare(contender->state);
    require(FLAG_Sync());
    if (traced) {
        require(FLAG_Reset_counts());
        require(FLAG_Trace_start());
    }

    const double start = clock_seconds();
    for (const Freight *item = freight; item < end; item++)
        if (item->up)
            matrix_set(item->object, item->host);
    contender->failed = !compute(contender);
    for (const Freight *item = freight; item < end; item++)
        if (item->down)
            matrix_get(item->object, item->host);
    const double seconds = clock_seconds() - start;

    if (traced)
        require(FLAG_Trace_stop());
    if (contender->peer && purpose != FOR_TIME && !contender->failed)
        contender->failed = !adopt_result(contender);
    for (const Freight *item = freight; item < end; item++)
        free(item->host);
    return contender->failed ? NAN : seconds;
}

double contender_time(Contender *contender)
{
    return run_once(contender, FOR_RESULT);
}

double contender_trace(Contender *contender)
{
    return run_once(contender, FOR_TRACE);
}

double contender_steps(const Contender *contender)
{
    double steps = 1;
    if (contender->operation->iterates && !contender->failed)
        require(FLAG_Obj_get_scalar(matrix_rows(contender->problem->p, 0, 1), &steps, NULL));
    return fmax(steps, 1);
}

double contender_residual(const Contender *contender)
{
    if (contender->failed)
        return NAN;
    return FLAG_Obj_is_batch(contender->problem->A)
               ? batch_residual(contender->operation, contender->problem)
               : contender->operation->residual(contender->problem);
}

/* ---- Peers ---- */

static Contender open_peer(const Peer *peer, const Operation *operation, const Problem *problem)
{
    Contender contender = {operation, problem, .peer = peer};
    const char *cause = peer->open(problem, &contender.state);
    if (cause)
        refuse("cannot start the peer of %s: %s", operation->name, cause);
    peer->choose(contender.state, 0, contender.name);
    return contender;
}

/* The best of a few runs, of which the first also warms up. Long runs need fewer, and just one when
   an earlier form, which took `to_beat`, has warmed the library up. LAPACK has more forms than a
   GPU's peer, and each gets less time. */
static double time_form(Contender *contender, double to_beat)
{
    const double scale = runs_on_cpu(contender) ? 0.1 : 1;
    double best = run_once(contender, FOR_TIME);
    const double long_seconds = isfinite(to_beat) && to_beat > 0.25 * scale ? 0.25 * scale : 2;
    const int more = best > long_seconds ? 0 : best > 0.1 * scale ? 1 : 3;
    for (int k = 0; k < more && !contender->failed; k++)
        best = fmin(best, run_once(contender, FOR_TIME));
    if (contender->operation->may_miss && !residual_passes(contender_residual(contender)))
        return INFINITY;
    return best;
}

/* LAPACK's forms have ever fewer threads, so none is worth waiting for after a far slower one. */
static int find_best_form(Contender *contender)
{
    int best_form = 0;
    double best = INFINITY;
    for (int form = 0; contender->peer->choose(contender->state, form, contender->name); form++) {
        const double seconds = time_form(contender, best);
        if (seconds < best) {
            best = seconds;
            best_form = form;
        } else if (runs_on_cpu(contender) && seconds > 0.1 && seconds > 1.25 * best) {
            break;
        }
    }
    return best_form;
}

/* Nearly all steps of a band are alike, so a short one of the same widths has the same best
   form. */
static int find_best_band_form(const Contender *contender)
{
    const double enough_flops = 4e9, enough_steps = 8192;
    const Operation *operation = contender->operation;
    const Shape shape = problem_shape(contender->problem);
    const double kl = (double)shape.kl, filled = kl + (double)shape.ku;
    const double steps = fmin(enough_steps, enough_flops / (operation->step_flops(kl, filled) + 1));
    const double n = fmax(steps, 1.5 * filled);
    const Shape shorter = {(FLAG_Dim)fmin(n, (double)shape.m), (FLAG_Dim)fmin(n, (double)shape.n),
                           shape.kl, shape.ku, 0};

    Problem problem =
        problem_create_random(operation, FLAG_Obj_datatype(contender->problem->A), shorter);
    problem.uplo = contender->problem->uplo;
    Contender stand_in = open_peer(contender->peer, operation, &problem);
    const int form = find_best_form(&stand_in);
    contender_close(&stand_in);
    problem_free(&problem);
    return form;
}

static Contender open_best(const Peer *const *peers, const Operation *operation,
                           const Problem *problem)
{
    Contender contender = open_peer(find_peer(peers, operation, NULL), operation, problem);
    const int form =
        operation->banded ? find_best_band_form(&contender) : find_best_form(&contender);
    contender.peer->choose(contender.state, form, contender.name);
    return contender;
}

Contender contender_of_lapack(const Operation *operation, const Problem *problem)
{
    return open_best(lapack_peers, operation, problem);
}

bool contender_peer_is_lapack(const Operation *operation)
{
    return operation->banded || !uses_gpu();
}

static const Peer *const *peers_of(const Operation *operation, bool batched)
{
    return contender_peer_is_lapack(operation) ? lapack_peers : backend_peers(batched);
}

void contender_require_peer(const Operation *operation, bool batched)
{
    find_peer(peers_of(operation, batched), operation, NULL);
}

Contender contender_of_peer(const Operation *operation, const Problem *problem)
{
    return open_best(peers_of(operation, FLAG_Obj_is_batch(problem->A)), operation, problem);
}

Contender contender_of_raw_calls(const Operation *operation, const Problem *problem,
                                 const Variant *variant)
{
    Contender contender =
        open_peer(find_peer(backend_peers(FLAG_Obj_is_batch(problem->A)), operation, variant),
                  operation, problem);
    contender.variant = variant;
    return contender;
}
