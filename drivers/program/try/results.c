#include "results.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "child.h"
#include "commands/sweep_options.h"
#include "core/memory_file.h"
#include "measure/timing.h"
#include "plot/figure.h"
#include "verify.h"

/* A fault has the keys of the rows before it, or without any these, and those of its case. */
static const char *const keys[] = {
    "op",        "variant", "diag",    "type",     "uplo",        "m",     "n",
    "nb",        "seconds", "gflops",  "residual", "passed",      "peer",  "lookahead",
    "transfers", "device",  "threads", "builtin",  "square_only", "fault", "message"};

typedef struct Results {
    Attempt attempt; /* first, so that a pointer to the results is one to it */
    bool is_checked; /* the child got beyond the checks */
    bool reads_stdin;
    json_t *shared; /* the members of all rows */
    json_t *rows;
    Report report; /* unless the child prints them as text */
} Results;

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

static void add_fault(Results *results, Finding *finding)
{
    const Candidate *faulty = results->attempt.faulty;
    json_t *row = json_object(), *first = json_array_get(results->rows, 0);
    json_t *members = finding_row(finding, faulty ? faulty->source.name : child_last_variant());
    for (void *key = json_object_iter(first); key; key = json_object_iter_next(first, key))
        json_object_set_new(row, json_object_iter_key(key), json_null());
    for (size_t k = 0; !first && k < LENGTH(keys); k++)
        json_object_set_new(row, keys[k], json_null());
    json_object_update_existing(row, results->shared);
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

/* Each child reads the file, and a pipe can be read only once. */
static void keep_standard_input(void)
{
    Text contents = {0};
    char bytes[BUFSIZ];
    for (ssize_t count; (count = read(STDIN_FILENO, bytes, sizeof bytes)) > 0;)
        text_append(&contents, bytes, (size_t)count);
    const int file = memory_file_create(contents.bytes ? &contents : NULL);
    dup2(file, STDIN_FILENO);
    close(file);
    free(contents.bytes);
}

static Finding start_child(Results *results, ChildWork *work, ChildListener *listen)
{
    if (results->reads_stdin)
        lseek(STDIN_FILENO, 0, SEEK_SET);
    return child_run(work, listen, results);
}

/* NULL if the child failed elsewhere. */
static Candidate *last_candidate(Attempt *attempt)
{
    for (int k = 0; k < attempt->count; k++)
        if (child_last_variant() == attempt->candidate[k].source.name)
            return &attempt->candidate[k];
    return NULL;
}

/* A fault on a matrix that is not square may be excused. It may have ended the child, so another
   goes on from there. The excuse does not hold if the options ask for such matrices alone. */
static Finding check_and_time(Results *results)
{
    Attempt *attempt = &results->attempt;
    Finding excused[MAX_OWN_VARIANTS] = {0}, finding;
    for (;;) {
        finding = start_child(results, attempt_time, take_message);
        attempt->faulty = last_candidate(attempt);
        if (results->is_checked || !attempt->faulty || !verify_excuses(attempt->faulty, &finding))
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
        free(start_child(results, attempt_draw, NULL).lines.bytes);
}

/* The warning may have scrolled away by now. */
static void recall_square_only(const Attempt *attempt)
{
    for (int k = 0; k < attempt->count; k++)
        if (attempt->candidate[k].square_only)
            say("note: %s is right for square matrices ONLY. It fails on others, as the warning "
                "above shows",
                attempt->candidate[k].source.name);
}

ExitCode results_of(Attempt *attempt)
{
    const char *const *option = attempt->arguments->option;
    if (option[TIMEOUT])
        child_set_limit(seconds_parse("--timeout", option[TIMEOUT]));
    Results results = {*attempt, .rows = json_array(),
                       .report = report_open(attempt->arguments->format, NULL)};
    results.shared = json_pack("{ss sb sb}", "op", attempt->operation->name, "transfers",
                               option[TRANSFERS] != NULL, "builtin", false);
    results.reads_stdin = option[INPUT] && strcmp(option[INPUT], "-") == 0;
    if (results.reads_stdin)
        keep_standard_input();
    Finding finding = check_and_time(&results);
    if (finding.fault && results.attempt.faulty && option[STEPS])
        draw(&results, &finding);
    if (finding.fault)
        add_fault(&results, &finding);
    report_close(&results.report);
    if (!finding.fault)
        recall_square_only(&results.attempt);
    if (!finding.fault && option[PLOT])
        figure_save_results(results.rows, option[PLOT]);

    const bool all_passed =
        timing_all_passed(results.rows) && !json_object_get(results.shared, "unsound");
    json_decref(results.shared);
    json_decref(results.rows);
    return finding.in_file ? EXIT_REFUSED : all_passed ? EXIT_DONE : EXIT_MATHEMATICS;
}
