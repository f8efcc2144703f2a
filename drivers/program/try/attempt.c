#include "attempt.h"

#include <unistd.h>

#include "check/checks.h"
#include "check/trial.h"
#include "child.h"
#include "commands/sweep_options.h"
#include "core/command.h"
#include "measure/residual.h"
#include "measure/timing.h"
#include "trace/naming.h"
#include "user/verify_operation.h"

/* A call that crashed may have recursed without end, so its steps are cut short. */
enum { EVENTS_OF_A_CRASH = 1000 };

typedef struct Session {
    Sweep sweep; /* first, so that a pointer to it leads here */
    Attempt *attempt;
    const TimedVariant *timed; /* the one that is being drawn */
} Session;

static void begin(Session *session, Candidate *candidates, int count)
{
    Sweep *sweep = &session->sweep;
    sweep->operation = session->attempt->operation;
    for (sweep->own_count = 0; sweep->own_count < count; sweep->own_count++) {
        candidate_load(&candidates[sweep->own_count]);
        sweep->own[sweep->own_count] = &candidates[sweep->own_count].variant;
    }
    sweep_parse(sweep, session->attempt->arguments->option);
}

/* The parent prints CSV and JSON. */
static void run(Session *session)
{
    const bool as_text = session->attempt->arguments->format == FORMAT_TEXT;
    json_decref(sweep_run(&session->sweep, as_text ? FORMAT_TEXT : FORMAT_JSON));
}

/* ---- Timing ---- */

static const Candidate *candidate_of(const Attempt *attempt, const Variant *variant)
{
    for (const Candidate *own = attempt->candidate; own < attempt->candidate + attempt->count;
         own++)
        if (variant == &own->variant)
            return own;
    return NULL;
}

/* Whether the reference fails on a problem too, so that its matrix is at fault. */
static bool defeats_reference(const Problem *problem)
{
    problem_reset(problem);
    const FLAG_Error error = problem_run(problem, operation_reference(problem->operation));
    FLAG_Status_clear();
    return error || !residual_passes(problem_residual(problem));
}

/* A variant that passed its checks can still be wrong, or leak, on the problem that is timed. */
static void judge_row(const Sweep *sweep, const Candidate *own, Case where, const Problem *problem,
                      bool passed)
{
    if (!passed && sweep->input && defeats_reference(problem)) {
        warning("the reference fails on %s too, so the fault lies in that matrix, not in %s",
                sweep->input, own->source.name);
        return;
    }
    where.file = sweep->input;
    Finding finding = checks_again(own, where, problem);
    if (!finding.fault && !passed)
        finding_add(&finding, FAULT_WRONG_RESULT, "Its residual is too large when it is timed.");
    if (finding.fault)
        child_give_up(&finding);
}

static void time_row(Sweep *sweep, TimedVariant *timed)
{
    const Candidate *own = candidate_of(((Session *)sweep)->attempt, timed->variant);
    const bool is_users = own || !operation_is_builtin(sweep->operation);
    const Case where = is_users ? case_of(timed->problem, timed->variant) : (Case){0};
    if (own && own->square_only && !case_is_square(&where))
        return;
    if (is_users)
        child_announce(timed->variant->name, &where, problem_flops(timed->problem));
    const FLAG_Dim objects = FLAG_Obj_live_count(NULL, NULL);
    json_t *row = sweep_row(sweep, timed);
    if (own && (!timing_passed(row) || FLAG_Obj_live_count(NULL, NULL) > objects))
        judge_row(sweep, own, where, timed->problem, timing_passed(row));
    json_object_update_new(row, json_pack("{sb sb sn sn}", "builtin", !is_users, "square_only",
                                          own && own->square_only, "fault", "message"));
    child_send(json_incref(row));
    report_add(&sweep->report, row);
}

static Forms forms_of(const Sweep *sweep)
{
    Forms forms = {.types = sweep->types, .batch = sweep->batched};
    for (int k = 0; k < sweep->uplos.count; k++)
        forms.upper |= sweep->uplos.value[k] == FLAG_UPPER_TRIANGULAR;
    return forms;
}

void attempt_time(void *context)
{
    Attempt *attempt = context;
    Session session = {.sweep.add_row = time_row, .attempt = attempt};
    command_start(attempt->arguments, attempt->checked == 0);
    child_send(json_pack("{ss sb}", "device", FLAG_Get_info(FLAG_INFO_DEVICE), "lookahead",
                         FLAG_Get_lookahead()));
    begin(&session, attempt->candidate, attempt->count);

    if (attempt->count > 0)
        operation_verify(attempt->operation, &session.sweep.types);
    else if (!operation_is_sound(attempt->operation, &session.sweep.types))
        child_send(json_pack("{sb}", "unsound", true));
    const Forms forms = forms_of(&session.sweep);
    for (int k = attempt->checked; k < attempt->count; k++) {
        const Finding finding = checks_run(&attempt->candidate[k], &forms);
        if (finding.fault)
            child_give_up(&finding);
    }
    child_send(json_pack("{sb}", "checked", true));
    for (int k = 0; k < attempt->count; k++)
        attempt->candidate[k].variant.adapter = trial_call;
    run(&session);
}

/* ---- Drawing ---- */

static void show(Session *session, FLAG_Dim limit)
{
    const TimedVariant *timed = session->timed;
    const Case where = case_of(timed->problem, timed->variant);
    json_t *row = case_row(&where, timed->name);
    FLAG_Trace_stop(); /* what it has recorded counts, even after a failure */
    FLAG_Status_clear();
    sweep_show_trace(&session->sweep, timed->problem, row, limit);
    json_decref(row);
}

static void show_unfinished(void *context)
{
    show(context, EVENTS_OF_A_CRASH);
}

static void draw_row(Sweep *sweep, TimedVariant *timed)
{
    Session *session = (Session *)sweep;
    const Candidate *faulty = session->attempt->faulty;
    if (timed->variant != &faulty->variant)
        return;
    const Case where = case_of(timed->problem, timed->variant);
    session->timed = timed;
    problem_reset(timed->problem);
    child_on_crash(show_unfinished, session);
    naming_start_trace(timed->problem);
    candidate_run(faulty, &where, timed->problem);
    show(session, INT64_MAX);
}

void attempt_draw(void *context)
{
    Attempt *attempt = context;
    Session session = {.sweep.add_row = draw_row, .attempt = attempt};
    command_start(attempt->arguments, false);
    begin(&session, attempt->faulty, 1);
    session.sweep.peer = session.sweep.compare = session.sweep.raw = false;
    run(&session);
}
