#include "timed_variant.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "layout.h"
#include "matrix.h"
#include "residual.h"
#include "trace/naming.h"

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
    free(timed->stand_in);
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

static bool compute_on_copies(const TimedVariant *timed)
{
    layout_copy_inputs(timed->held, timed->problem);
    const bool has_result = compute(timed);
    layout_copy_results(timed->problem, timed->held);
    require(FLAG_Sync());
    return has_result;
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
    const bool traced = purpose == FOR_TRACE, ships = timed->transfers && !timed->on_cpu;
    Transfer transfers[2 * FLAG_MAX_OPERANDS];
    const Transfer *const end = ships ? list_transfers(timed->problem, transfers) : transfers;

    problem_reset(timed->problem);
    if (timed->held)
        problem_reset(timed->held);
    if (timed->peer && operation_reads_pivots(timed->operation))
        require(FLAG_Shift_pivots_to(FLAG_LAPACK_PIVOTS, problem_operand(timed->problem, "p")));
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
    timed->failed = !(timed->held ? compute_on_copies(timed) : compute(timed));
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

double timed_time_alone(TimedVariant *timed)
{
    return run_once(timed, FOR_TIME);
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
    return problem_residual(timed->stand_in ? timed->stand_in : timed->problem);
}

/* cuSOLVER's Jacobi methods miss LAPACK's threshold on some tiny matrices, and still count. */
bool timed_passes(const TimedVariant *timed, double residual)
{
    enum { LENIENCE = 10 };
    const bool is_lenient = timed->peer && operation_builtin(timed->operation)->spectral;
    return residual_passes(is_lenient ? residual / LENIENCE : residual);
}
