#include "attempt.h"

#include "check/checks.h"
#include "check/trial.h"
#include "child.h"
#include "commands/sweep_options.h"
#include "core/command.h"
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
    sweep_check(sweep);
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

/* A variant that passed its checks can still be wrong at the size that is timed. A matrix from a
   file may be at fault itself, and the other rows show that. */
static void time_row(Sweep *sweep, TimedVariant *timed)
{
    const Candidate *own = candidate_of(((Session *)sweep)->attempt, timed->variant);
    const Case where = own ? case_of(timed->problem, timed->variant) : (Case){0};
    if (own && own->square_only && !case_is_square(&where))
        return;
    if (own)
        candidate_announce(own, &where, timed->problem);
    json_t *row = sweep_row(sweep, timed);
    if (own && !timing_passed(row) && !sweep->input) {
        const Finding finding = checks_explain(own, &where);
        child_give_up(&finding);
    }
    json_object_update_new(row, json_pack("{sb sn sn}", "builtin", !own, "fault", "message"));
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

    operation_verify(attempt->operation, &session.sweep.types);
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
    child_on_grief(show_unfinished, session);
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
