/* flag try: compiles a user's variant, and has a child process check it and time it. The child
   sends rows, which this process prints. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/command.h"
#include "measure/matrix.h"
#include "measure/room.h"
#include "measure/shapes.h"
#include "measure/timing.h"
#include "operations/catalog.h"
#include "try/checks.h"
#include "try/child.h"
#include "try/compiler.h"
#include "try/trial.h"

enum { OP, TYPE, DIAG, N, M, KL, KU, NB, TIMEOUT };

/* Every row has these keys, in this order. */
static const char *const keys[] = {"op",       "variant", "diag",    "type",      "uplo",
                                   "m",        "n",       "nb",      "seconds",   "gflops",
                                   "residual", "passed",  "peer",    "lookahead", "transfers",
                                   "device",   "threads", "builtin", "fault",     "message"};

typedef struct Attempt {
    const Arguments *arguments;
    Source source;
    List types, strategies, block_sizes;
    Shapes shapes;
    double timeout;
    int library;

    /* The parent's alone. */
    Column columns[MAX_COLUMNS];
    Report report;
    json_t *blank_row;
    bool all_passed;
} Attempt;

/* ---- The child ---- */

static _Noreturn void give_up(const Candidate *candidate, Finding finding)
{
    child_send(finding_row(&finding, candidate->variant.name));
    child_finish();
}

static Case case_of(const Candidate *candidate, const Problem *problem)
{
    Case where = {.type = FLAG_Obj_datatype(problem->A),
                  .strategy = FLAG_Get_strategy(),
                  .nb = candidate->variant.kind == FLAG_BLOCKED ? problem_block_size(problem) : 0};
    case_take_shape(&where, candidate->operation, problem);
    return where;
}

static const Problem *watched;

/* The adapter of the variant that a Candidate starts with. */
static FLAG_Error run_watched(const Variant *variant, const FLAG_Obj *operands, FLAG_Dim nb)
{
    (void)operands, (void)nb;
    const Problem *problem = watched;
    const Candidate *candidate = (const Candidate *)variant;
    const Case where = case_of(candidate, problem);
    const FLAG_Error error = candidate_run(candidate, &where, problem);
    if (error && !is_numerical(error))
        give_up(candidate, trial_error(&where));
    return error;
}

/* A variant that passed its checks can still be wrong at the size that is timed. A trial looks at
   dense matrices, so a band gets only a few windows' length. */
static _Noreturn void explain_failed_row(const Candidate *candidate, const Problem *problem)
{
    const Case timed = case_of(candidate, problem);
    const FLAG_Dim enough = 2 * (timed.right + timed.nb + 1);
    Shape shape = case_shape(&timed);
    if (timed.banded) {
        shape.m = shape.m < enough ? shape.m : enough;
        shape.n = shape.n < enough ? shape.n : enough;
    }
    const Reference reference = reference_create(candidate->operation, timed.type, shape);
    Case where = timed;
    case_take_shape(&where, candidate->operation, &reference.problem);
    Finding finding = trial_result(candidate, &reference, &where);
    if (!finding.fault) {
        finding.where = timed;
        finding_add(&finding, FAULT_WRONG_RESULT, "Its residual is too large when it is timed.");
    }
    give_up(candidate, finding);
}

static void time_variant(const Attempt *attempt, const Candidate *candidate, Problem *problem,
                         const Variant *variant)
{
    const bool builtin = variant != &candidate->variant;
    Candidate adapted = *candidate;
    adapted.variant.adapter = run_watched;
    watched = problem;
    TimedVariant timed =
        timed_of_variant(candidate->operation, problem, builtin ? variant : &adapted.variant);

    const int block_sizes = variant->kind == FLAG_BLOCKED ? attempt->block_sizes.count : 1;
    for (int k = 0; k < attempt->strategies.count * block_sizes; k++) {
        require(FLAG_Set_strategy((FLAG_Strategy)attempt->strategies.value[k / block_sizes]));
        problem->nb = attempt->block_sizes.value[k % block_sizes];
        json_t *row = timing_row(&timed);
        if (!builtin && !timing_passed(row))
            explain_failed_row(candidate, problem);
        json_object_set_new(row, "builtin", json_boolean(builtin));
        progress_clear();
        child_send(row);
    }
}

/* The user's variant, the built-in ones of its kind, and the default. */
static void time_problem(const Attempt *attempt, const Candidate *candidate, Problem problem)
{
    time_variant(attempt, candidate, &problem, &candidate->variant);
    FOR_EACH_VARIANT (variant, candidate->operation)
        if (variant->kind == candidate->variant.kind)
            time_variant(attempt, candidate, &problem, variant);
    time_variant(attempt, candidate, &problem, operation_reference(candidate->operation));
    problem_free(&problem);
}

static void check_and_time(void *context)
{
    Attempt *attempt = context;
    command_start(attempt->arguments, true);
    child_send(json_pack("{ss sb}", "device", FLAG_Get_info(FLAG_INFO_DEVICE), "lookahead",
                         FLAG_Get_lookahead()));
    shapes_complete(&attempt->shapes, attempt->source.operation, problem_default_size(),
                    problem_default_width());
    if (attempt->block_sizes.count == 0)
        attempt->block_sizes = list_of_numbers("--nb", problem_default_block_size(), 1);
    for (int t = 0; t < attempt->types.count; t++)
        for (FLAG_Dim k = 0; k < shapes_count(&attempt->shapes); k++)
            room_require_problem(attempt->source.operation, (FLAG_Datatype)attempt->types.value[t],
                                 shapes_at(&attempt->shapes, k), (Needs){0});

    const Candidate candidate =
        candidate_load(&attempt->source, attempt->library, attempt->timeout);
    const Finding finding = checks_run(&candidate, &attempt->types);
    if (finding.fault)
        give_up(&candidate, finding);

    for (int t = 0; t < attempt->types.count; t++) {
        const FLAG_Datatype type = (FLAG_Datatype)attempt->types.value[t];
        for (FLAG_Dim k = 0; k < shapes_count(&attempt->shapes); k++)
            time_problem(
                attempt, &candidate,
                problem_create_random(candidate.operation, type, shapes_at(&attempt->shapes, k)));
    }
}

/* ---- The parent ---- */

static void open_report(Attempt *attempt)
{
    const int name_width = (int)strlen(attempt->source.name);
    const Operation *operation = attempt->source.operation;
    timing_copy_columns(operation, timing_columns, attempt->columns);
    for (Column *column = attempt->columns; column->key; column++)
        if (strcmp(column->key, "variant") == 0 && -column->width < name_width)
            column->width = -name_width;
    attempt->report = report_open(attempt->arguments->format, attempt->columns);

    attempt->blank_row = json_object();
    for (size_t k = 0; k < LENGTH(keys); k++)
        json_object_set_new(attempt->blank_row, keys[k], json_null());
    if (operation_is_banded(operation))
        json_object_update_new(attempt->blank_row, json_pack("{sn sn sn}", "kl", "ku", "storage"));
    json_object_update_new(attempt->blank_row,
                           json_pack("{ss ss? sb sb}", "op", operation->name, "uplo",
                                     operation_is_triangular(operation) ? "lower" : NULL,
                                     "transfers", false, "builtin", false));
}

/* Members without a verdict hold for all the rows that follow. */
static void add_row(void *context, json_t *members)
{
    Attempt *attempt = context;
    if (!json_object_get(members, "passed")) {
        json_object_update_new(attempt->blank_row, members);
        return;
    }
    json_t *row = json_copy(attempt->blank_row);
    json_object_update_existing_new(row, members);
    attempt->all_passed &= timing_passed(row);

    const char *message = json_string_value(json_object_get(row, "message"));
    if (message)
        say("%s", message);
    if (message && attempt->arguments->format == FORMAT_TEXT)
        json_decref(row);
    else
        report_add(&attempt->report, row);
}

/* The default sizes depend on the backend, so they are left to the child. */
static void parse_options(Attempt *attempt, const char *const *option)
{
    if (!option[OP])
        refuse("say which operation the variant computes, as in --op chol; see 'flag list'");
    attempt->source =
        source_of(operation_find_for_variant(option[OP]), attempt->arguments->operand[0]);
    attempt->types = list_of_choices("--type", option[TYPE] ? option[TYPE] : "d", type_names);
    attempt->strategies =
        list_of_choices("--diag", option[DIAG] ? option[DIAG] : "device", strategy_names);
    attempt->shapes =
        shapes_parse(attempt->source.operation, option[M], option[N], option[KL], option[KU]);
    if (option[NB])
        attempt->block_sizes = list_of_numbers("--nb", option[NB], 1);
    if (option[TIMEOUT])
        attempt->timeout = seconds_parse("--timeout", option[TIMEOUT]);
}

static ExitCode try_variant(const Arguments *arguments)
{
    Attempt attempt = {.arguments = arguments, .all_passed = true};
    parse_options(&attempt, arguments->option);
    signal(SIGCHLD, SIG_DFL); /* if it came ignored, there would be no exit status to wait for */
    attempt.library = compiler_build(&attempt.source, arguments->operand + 1,
                                     arguments->operands - 1, arguments->format);

    open_report(&attempt);
    Finding ending = child_run(check_and_time, add_row, &attempt);
    if (ending.fault)
        add_row(&attempt, finding_row(&ending, attempt.source.name));
    report_close(&attempt.report);

    json_decref(attempt.blank_row);
    close(attempt.library);
    return attempt.all_passed ? EXIT_DONE : EXIT_MATHEMATICS;
}

const Command try_command = {
    .name = "try",
    .operands = "FILE.c [MORE.c ...] --op OP",
    .min_operands = 1,
    .max_operands = 1 + MAX_HELPER_FILES,
    .summary = "compile a variant of your own, check it, and time it",
    .details = "Compiles FILE.c with $CC, checks its variant over awkward sizes and block sizes\n"
               "under every strategy, and times it beside the built-in ones. The function has the\n"
               "file's name, and may be blocked or unblocked, in FLAG or in FLAME/C. MORE.c are\n"
               "files that it calls. A wrong variant exits with 1, and gets a report.",
    .examples = "  flag try my_chol.c --op chol\n"
                "  flag try my_chol.c --op chol --type s,z -n 1000,2000 --nb 64,128 --csv\n"
                "  flag try my_lu.c --op lu -m 4000 -n 500\n"
                "  flag try my_qr.c --op qr --type d,z\n"
                "  flag try my_band.c --op band-lu -n 2000 --kl 16,64\n"
                "  flag try blocked.c unblocked.c --op trinv",
    .options =
        {
            [OP] = {"op", 0, "OP", "the operation that the variant computes"},
            [TYPE] = {"type", 0, "LIST", "types to check and time: s, d, c, z (d)"},
            [DIAG] = {"diag", 0, "LIST", "strategies to time: imp1, imp2, device (device)"},
            [N] = {NULL, 'n', "SIZES", "columns to time (4096 on a GPU, 1024 on the host)"},
            [M] = {NULL, 'm', "SIZES", "rows to time (as many as columns)"},
            [KL] = {"kl", 0, "SIZES", "a band's lower widths (256 on a GPU, 64 on the host)"},
            [KU] = {"ku", 0, "SIZES", "its upper widths (the same as the lower)"},
            [NB] = {"nb", 0, "SIZES", "block sizes to time (256 on a GPU, 128 on the host)"},
            [TIMEOUT] = {"timeout", 0, "SECONDS", "for one call (10, and 2 more for each GFLOP)"},
        },
    .has_rows = true,
    .main = try_variant,
};
