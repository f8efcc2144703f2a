/* flag tune OP. With variants of the user's, a child process does the work and sends its rows, and
   after a fault another goes on without that variant. */
#include <stdlib.h>

#include "core/quote.h"
#include "measure/room.h"
#include "measure/shapes.h"
#include "measure/timing.h"
#include "operations/catalog.h"
#include "own.h"
#include "studies/study.h"
#include "try/child.h"
#include "try/verify.h"
#include "user/verify_operation.h"
#include "winners.h"

/* clang-format off */
static const Column columns[] = {
    {"op", "op", -4, NULL},
    {"type", "type", -4, NULL},
    {"m", "m", 7, NULL},
    {"n", "n", 5, NULL},
    {"nb", "nb", 6, NULL},
    {"variant", "variant", -8, NULL},
    {"diag", "diag", -6, NULL},
    {"lookahead", "ahead", -5, "no"},
    {"method", "method", -10, NULL},
    {"evaluations", "tried", 5, NULL},
    {"seconds", "seconds", 9, "%.6f"},
    SPREAD_COLUMN("spread_percent"),
    {"speedup", "speedup", 7, "%.2f"},
    {"gap", "gap", 6, "%.3f"},
    {"chosen", "chosen", -6, "no"},
    {0},
};
/* clang-format on */

typedef struct Job {
    const Arguments *arguments;
    Tuning tuning;
    Group library;
    OwnVariants own;
    List types;
    Shapes shapes;

    /* What the messages have told. */
    bool has_started;
    FLAG_Dim done; /* the problems, of which the types change slowest */
    bool all_passed;
    Column columns[MAX_COLUMNS];
    Report report;
} Job;

/* ---- The messages ---- */

static void take(void *context, json_t *message)
{
    Job *job = context;
    const json_t *passed = json_object_get(message, "problem_passed");
    const char *refusal = json_string_value(json_object_get(message, "refusal"));
    const char *note = json_string_value(json_object_get(message, "note"));
    job->has_started = true;
    if (note)
        say("%s", note);
    if (json_object_get(message, "op"))
        report_add(&job->report, json_incref(message));
    if (passed) {
        job->done++;
        job->all_passed &= json_is_true(passed);
    }
    if (refusal) { /* the rows are then the only record of the search */
        report_close(&job->report);
        refuse("%s", refusal);
    }
    json_decref(message);
}

static void tell(Job *job, json_t *message)
{
    progress_clear();
    if (job->own.count > 0)
        child_send(message);
    else
        take(job, message);
}

/* ---- The work ---- */

static void gather_groups(Job *job)
{
    Tuning *tuning = &job->tuning;
    if (job->library.count > 0)
        tuning->groups[tuning->count++] = job->library;
    for (int k = 0; k < job->own.count; k++)
        if (!job->own.dropped[k])
            tuning->groups[tuning->count++] =
                group_of_user(tuning->operation, own_load(&job->own.all[k]));
    tuning->saves &= tuning->count > 0 && *tuning->groups[tuning->count - 1].entry != '\0';
}

static void check_problem(const Job *job, FLAG_Datatype type, Shape shape)
{
    const Tuning *tuning = &job->tuning;
    const Operation *operation = tuning->operation;
    const Shape first = operand_shape(operation, 0, shape);
    shape_require(operation, type, shape);
    if (first.m == 0 || first.n == 0)
        refuse("an empty matrix has nothing to tune");
    if (first.m > INT64_MAX / 64 / first.n)
        refuse("%lld x %lld is too large", (long long)first.m, (long long)first.n);
    room_require_problem(operation, type, shape, (Needs){0});

    for (int k = 0; k < job->own.count; k++)
        if (job->own.all[k].square_only && !case_is_square(&(Case){operation, .shape = shape}))
            refuse("%s can be tuned on square matrices alone", job->own.all[k].source.name);
    for (const Group *group = tuning->groups; group < tuning->groups + tuning->count; group++) {
        const Key key = group_key(group, type, shape);
        grid_of_group(&tuning->allowed, group, type, shape);
        if (group->is_users && tuning->saves)
            require(key_set(&key, settings_as_usual(group->variants->direct)));
    }
}

/* Refuses what would otherwise come to light after hours. */
static void check_in_advance(const Job *job)
{
    const bool saves = job->tuning.saves;
    const bool damaged =
        *FLAG_Get_info(FLAG_INFO_TUNING_WARNING) && !*FLAG_Get_info(FLAG_INFO_TUNING);
    for (FLAG_Dim k = 0; k < shapes_count(&job->shapes); k++)
        for (int t = 0; t < job->types.count; t++)
            check_problem(job, (FLAG_Datatype)job->types.value[t], shapes_at(&job->shapes, k));
    require(FLAG_Tuning_clear());
    if (saves && damaged)
        refuse("nothing is tuned. Mend that, move a damaged table away, or give --dry-run");
    if (saves && FLAG_Tuning_save(NULL) != FLAG_SUCCESS)
        refuse("%s. --dry-run needs no table", FLAG_Status_message());
}

/* Returns whether its winners are safe. */
static bool tune_problem(Job *job, FLAG_Dim place)
{
    const FLAG_Dim shapes = shapes_count(&job->shapes);
    const Outcome outcome =
        winners_find(&job->tuning, (FLAG_Datatype)job->types.value[place / shapes],
                     shapes_at(&job->shapes, place % shapes));
    for (size_t k = 0; k < json_array_size(outcome.rows); k++)
        tell(job, json_incref(json_array_get(outcome.rows, k)));
    json_decref(outcome.rows);
    if (outcome.saved != FLAG_SUCCESS)
        tell(job, json_pack("{so}", "refusal", quote_json(FLAG_Status_message())));
    else
        tell(job, json_pack("{sb}", "problem_passed", outcome.passed));
    return outcome.saved == FLAG_SUCCESS;
}

/* As a message, so that it comes after the rows. Empties the text. */
static void tell_note(Job *job, Text *note)
{
    tell(job, json_pack("{so}", "note", quote_json(note->bytes)));
    free(note->bytes);
    *note = (Text){0};
}

static void tell_where_winners_are(Job *job)
{
    const Tuning *tuning = &job->tuning;
    Text note = {0};
    if (job->library.count > 0 && !*job->library.entry) {
        text_print(&note, "FLAG's own %s follows no table, so nothing is stored for it",
                   tuning->operation->name);
        tell_note(job, &note);
    }
    if (!tuning->saves)
        return;
    require(FLAG_Tuning_load(NULL));
    text_print(&note, "the table is %s", FLAG_Get_info(FLAG_INFO_TUNING));
    tell_note(job, &note);
    for (int k = job->library.count > 0; k < tuning->count; k++) {
        group_explain(&note, &tuning->groups[k], (FLAG_Datatype)job->types.value[0]);
        tell_note(job, &note);
    }
}

static void work(void *context)
{
    Job *job = context;
    Tuning *tuning = &job->tuning;
    command_start(job->arguments, !job->has_started);
    tell(job, json_object());
    operation_verify(tuning->operation, &job->types);
    shapes_complete(&job->shapes, tuning->operation, problem_default_size(),
                    problem_default_width());
    gather_groups(job);
    check_in_advance(job);

    if (job->own.count > 0 || !operation_follows_table(tuning->operation))
        require(FLAG_Context_create(FLAG_Get_backend(), -1, &tuning->direct_context));
    for (FLAG_Dim k = job->done; k < job->types.count * shapes_count(&job->shapes); k++)
        if (!tune_problem(job, k))
            return;
    if (tuning->direct_context)
        require(FLAG_Context_free(tuning->direct_context));
    tell_where_winners_are(job);
}

/* ---- The user's variants ---- */

static void drop(Job *job, int k, Finding *finding)
{
    const Case *where = &finding->where;
    json_t *row = winners_blank_row(job->tuning.operation, where->type, where->shape);
    json_object_update_existing_new(row, finding_row(finding, job->own.all[k].source.name));
    json_object_set_new(row, "chosen", json_false());
    say("%s", json_string_value(json_object_get(row, "message")));
    if (job->arguments->format == FORMAT_TEXT)
        json_decref(row);
    else
        report_add(&job->report, row);
    job->own.dropped[k] = true;
    job->all_passed = false;
}

static bool has_work(const Job *job)
{
    bool any = job->library.count > 0;
    for (int k = 0; k < job->own.count; k++)
        any |= !job->own.dropped[k];
    return any;
}

static void work_in_children(Job *job)
{
    OwnVariants *own = &job->own;
    for (int k = 0; k < own->count; k++) {
        Finding finding = {0};
        if (own->all[k].source.path)
            finding = verify(&own->all[k], job->arguments, &(Forms){.types = job->types});
        if (finding.fault)
            drop(job, k, &finding);
    }
    while (has_work(job)) {
        Finding finding = child_run(work, take, job);
        if (!finding.fault)
            return;
        int k = 0;
        while (k < own->count && child_last_variant() != own->all[k].source.name)
            k++;
        if (k == own->count)
            refuse("the search failed outside your variants:%s", finding.lines.bytes);
        drop(job, k, &finding);
    }
}

/* ---- The command ---- */

static void open_report(Job *job)
{
    int width = 0;
    for (int k = 0; k < job->library.count; k++)
        if ((int)strlen(job->library.variants[k].variant) > width)
            width = (int)strlen(job->library.variants[k].variant);
    for (int k = 0; k < job->own.count; k++)
        if ((int)strlen(job->own.all[k].source.name) > width)
            width = (int)strlen(job->own.all[k].source.name);
    timing_copy_columns(job->tuning.operation, columns, job->columns);
    for (Column *column = job->columns; column->key; column++)
        if (strcmp(column->key, "variant") == 0 && -column->width < width)
            column->width = -width;
    job->report = report_open(job->arguments->format, job->columns);
}

static void parse_options(Job *job, const Plan *plan)
{
    const Arguments *arguments = job->arguments;
    const char *const *option = arguments->option;
    Tuning *tuning = &job->tuning;
    tuning->plan = plan;
    const bool has_files =
        arguments->operands > 1 || strstr(given_or(option[TUNE_VARIANT], ""), ".c");
    if (study_find(arguments->operand[0]))
        refuse("%s has no variants or block size to tune; 'flag run %s' compares its forms",
               arguments->operand[0], arguments->operand[0]);
    if (option[TUNE_TIMEOUT])
        child_set_limit(seconds_parse("--timeout", option[TUNE_TIMEOUT]));
    tuning->operation =
        (has_files ? operation_find_for_variant : operation_find)(arguments->operand[0]);
    tuning->allowed = grid_parse(arguments);
    tuning->saves = !option[TUNE_DRY_RUN];
    job->types = list_of_choices("--type", given_or(option[TUNE_TYPE], "d"), type_names);
    job->shapes = shapes_parse(tuning->operation, option[TUNE_M], option[TUNE_N], option[TUNE_KL],
                               option[TUNE_KU]);
    shapes_parse_more(&job->shapes, tuning->operation, option[TUNE_K], option[TUNE_SIZE]);
    job->library = own_parse(&job->own, tuning->operation, arguments);
    if (option[TUNE_TIMEOUT] && job->own.count == 0)
        refuse("--timeout is for tuning a command, or a variant of yours; see 'flag tune --help'");
    if (plan->methods.count > winners_most_methods(job->own.count + 1))
        refuse("--method: more than %d values", winners_most_methods(job->own.count + 1));
}

ExitCode tune_operation(const Arguments *arguments, const Plan *plan)
{
    static Job job; /* too large for a stack */
    job.all_passed = true;
    job.arguments = arguments;
    parse_options(&job, plan);
    open_report(&job);
    if (job.own.count > 0)
        work_in_children(&job);
    else
        work(&job);
    report_close(&job.report);
    own_close(&job.own);
    return job.all_passed ? EXIT_DONE : EXIT_MATHEMATICS;
}
