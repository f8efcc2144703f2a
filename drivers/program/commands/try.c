/* flag try: compiles a user's variants, and has a child process check them and time them. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/command.h"
#include "core/output.h"
#include "measure/timing.h"
#include "operations/catalog.h"
#include "plot/figure.h"
#include "sweep_options.h"
#include "try/attempt.h"
#include "try/child.h"
#include "try/compiler.h"
#include "try/verify.h"
#include "user/watch.h"

enum { OP = OPTIONS };

/* A fault has the keys of the rows before it, or without any these, and those of its case. */
static const char *const keys[] = {"op",       "variant", "diag",    "type",      "uplo",
                                   "m",        "n",       "nb",      "seconds",   "gflops",
                                   "residual", "passed",  "peer",    "lookahead", "transfers",
                                   "device",   "threads", "builtin", "fault",     "message"};

typedef struct Results {
    Attempt attempt; /* first, so that a pointer to the results is one to it */
    bool is_checked; /* the child got beyond the checks */
    json_t *shared;  /* the members of all rows */
    json_t *rows;
    Report report; /* unless the child prints them as text */
} Results;

/* ---- Building ---- */

/* The files after the first are helpers of each variant. */
static void add_candidate(Attempt *attempt, const char *path)
{
    const Arguments *arguments = attempt->arguments;
    if (attempt->count == MAX_OWN_VARIANTS)
        refuse("--variant: more than %d variants of your own", MAX_OWN_VARIANTS);
    Candidate *added = &attempt->candidate[attempt->count++];
    *added = candidate_build(attempt->operation, path, arguments->operand + 1,
                             arguments->operands - 1, arguments->format);
    for (const Candidate *other = attempt->candidate; other < added; other++)
        if (strcmp(other->source.name, added->source.name) == 0)
            refuse("two variants have the name %s", added->source.name);
}

/* The paths point into `list`, a copy of the value of --variant. */
static void build(Attempt *attempt, char *list)
{
    add_candidate(attempt, attempt->arguments->operand[0]);
    for (const char *item; (item = strtok_r(list, ",", &list));)
        if (sweep_names_file(item))
            add_candidate(attempt, item);
}

/* ---- Rows ---- */

static void add_row(Results *results, json_t *row)
{
    json_array_append_new(results->rows, row);
    if (results->attempt.arguments->format != FORMAT_TEXT)
        report_add(&results->report, json_incref(row));
}

static void take_message(void *context, json_t *message)
{
    Results *results = context;
    if (json_object_get(message, "passed")) {
        add_row(results, message);
    } else if (json_object_get(message, "checked")) {
        results->is_checked = true;
        json_decref(message);
    } else {
        json_object_update_new(results->shared, message);
    }
}

static void add_fault(Results *results, Finding *finding, const Candidate *faulty)
{
    json_t *row = json_object(), *first = json_array_get(results->rows, 0);
    json_t *members = finding_row(finding, faulty->source.name);
    for (void *key = json_object_iter(first); key; key = json_object_iter_next(first, key))
        json_object_set_new(row, json_object_iter_key(key), json_null());
    for (size_t k = 0; !first && k < LENGTH(keys); k++)
        json_object_set_new(row, keys[k], json_null());
    json_object_update(row, results->shared);
    say("%s", json_string_value(json_object_get(members, "message")));
    (first ? json_object_update_existing : json_object_update)(row, members);
    json_decref(members);
    add_row(results, row);
}

static bool has_row_of(const Results *results, const Candidate *candidate)
{
    for (size_t k = 0; k < json_array_size(results->rows); k++) {
        const json_t *row = json_array_get(results->rows, k);
        if (json_is_false(json_object_get(row, "builtin")) &&
            strcmp(json_string_value(json_object_get(row, "variant")), candidate->source.name) == 0)
            return true;
    }
    return false;
}

/* ---- The children ---- */

static Candidate *last_candidate(Attempt *attempt)
{
    for (int k = 1; k < attempt->count; k++)
        if (child_last_variant() == attempt->candidate[k].source.name)
            return &attempt->candidate[k];
    return attempt->candidate;
}

/* A fault on a matrix that is not square may be excused. It may have ended the child, so another
   goes on from there. The excuse does not hold if the options ask for such matrices alone. */
static Finding check_and_time(Results *results)
{
    Attempt *attempt = &results->attempt;
    Finding excused[MAX_OWN_VARIANTS] = {0}, finding;
    for (;;) {
        finding = child_run(attempt_time, take_message, results);
        attempt->faulty = last_candidate(attempt);
        if (results->is_checked || !verify_excuses(attempt->faulty, &finding))
            break;
        attempt->checked = (int)(attempt->faulty - attempt->candidate) + 1;
        excused[attempt->checked - 1] = finding;
    }
    for (int k = 0; k < attempt->checked; k++) {
        if (!finding.fault && excused[k].fault && !has_row_of(results, &attempt->candidate[k])) {
            attempt->faulty = &attempt->candidate[k];
            finding = excused[k];
            finding_add(&finding, FAULT_NONE, "None of the matrices to be timed is square.");
        } else {
            free(excused[k].lines.bytes);
        }
    }
    return finding;
}

/* A wrong result among the timed ones has been drawn already, and a loop without end cannot be. */
static void draw(Results *results, const Finding *finding)
{
    if (finding->where.type && finding->fault != FAULT_TIMEOUT &&
        (!results->is_checked || finding->fault != FAULT_WRONG_RESULT))
        free(child_run(attempt_draw, NULL, &results->attempt).lines.bytes);
}

static ExitCode try_variants(const Arguments *arguments)
{
    const char *const *option = arguments->option;
    if (!option[OP])
        refuse("say which operation the variant computes, as in --op chol; see 'flag list'");
    if (option[TIMEOUT])
        watch_set_limit(seconds_parse("--timeout", option[TIMEOUT]));
    signal(SIGCHLD, SIG_DFL); /* if it came ignored, there would be no exit status to wait for */
    output_spare(sweep_names_file(option[OP]) ? option[OP] : NULL);
    Results results = {.attempt = {arguments, .operation = operation_find_for_variant(option[OP])}};
    Text list = {0};
    text_print(&list, "%s", given_or(option[VARIANT], ""));
    build(&results.attempt, list.bytes);
    sweep_check_outputs(option);

    results.shared = json_pack("{ss sb sb}", "op", results.attempt.operation->name, "transfers",
                               option[TRANSFERS] != NULL, "builtin", false);
    results.rows = json_array();
    results.report = report_open(arguments->format, NULL);
    Finding finding = check_and_time(&results);
    if (finding.fault && option[STEPS])
        draw(&results, &finding);
    if (finding.fault)
        add_fault(&results, &finding, results.attempt.faulty);
    report_close(&results.report);
    if (!finding.fault && option[PLOT])
        figure_save_results(results.rows, option[PLOT]);

    const bool all_passed = timing_all_passed(results.rows);
    for (int k = 0; k < results.attempt.count; k++)
        close(results.attempt.candidate[k].library);
    json_decref(results.shared);
    json_decref(results.rows);
    free(list.bytes);
    return all_passed ? EXIT_DONE : EXIT_MATHEMATICS;
}

const Command try_command = {
    .name = "try",
    .operands = "FILE.c [MORE.c ...] --op OP",
    .min_operands = 1,
    .max_operands = 1 + MAX_HELPER_FILES,
    .summary = "compile a variant of your own, check it, and time it",
    .details = "Compiles FILE.c with $CC, checks its variant over awkward sizes and block sizes\n"
               "under every strategy, and runs it beside the built-in ones as flag run does. The\n"
               "function has the file's name, and may be blocked or unblocked, in FLAG or in\n"
               "FLAME/C. MORE.c are files that it calls. A wrong variant exits with 1, and gets a\n"
               "report. --steps draws it all the same.",
    .examples = "  flag try my_chol.c --op chol\n"
                "  flag try my_chol.c --op chol --steps\n"
                "  flag try my_chol.c --op chol --type s,z -n 1000,2000 --nb 64,128 --csv\n"
                "  flag try my_chol.c --op chol --variant other.c,3 --peer --plot chol.svg\n"
                "  flag try my_lu.c --op lu -m 4000 -n 500\n"
                "  flag try my_gemm.c --op gemm -n 512 -k 64 --batch 10\n"
                "  flag try my_band.c --op band-lu -n 2000 --kl 16,64\n"
                "  flag try my_ldlt.c --op ldlt.c\n"
                "  flag try blocked.c unblocked.c --op trinv",
    .options =
        {
            [VARIANT] = {"variant", 0, "LIST",
                         "rivals: numbers, names, files of yours (all,default)"},
            [DIAG] = {"diag", 0, "LIST", "strategies to time: imp1, imp2, device (device)"},
            [THREADS] = {"threads", 0, "LIST", "thread blocks for qr's streams, as 128x8"},
            [TIMEOUT] = {"timeout", 0, "SECONDS", "for one call (10, and 2 more for each GFLOP)"},
            [OP] = {"op", 0, "OP", "the operation that the variant computes, or its file"},
            SWEEP_OPTIONS,
        },
    .has_rows = true,
    .main = try_variants,
};
