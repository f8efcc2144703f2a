/* flag tune --param NAME=VALUES -- COMMAND */
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/order.h"
#include "core/quote.h"
#include "journal.h"
#include "measure/timed_variant.h"
#include "methods.h"
#include "parameter.h"
#include "score.h"
#include "tune.h"

enum { MAX_REPEATS = 1000 };

static const Choice goal_names[] = {{"time", GOAL_TIME}, {"min", GOAL_MIN}, {"max", GOAL_MAX}, {0}};

typedef struct Experiment {
    const Arguments *arguments;
    Parameters parameters;
    Goal goal;
    const char *after;
    int repeats;
    double timeout;

    Objective objective;
    Search search;
    Journal journal;
    Text units; /* those that have followed the printed number, each within quotes */
} Experiment;

/* Between a score and the value that the search minimizes, either way. */
static double signed_for(const Experiment *experiment, double value)
{
    return experiment->goal == GOAL_MAX ? -value : value;
}

/* ---- One evaluation ---- */

/* NAME=VALUE for each parameter, followed by the rest of this program's environment. */
static char **environment_with(json_t *values)
{
    size_t count = 0;
    while (environ[count])
        count++;
    char **environment = allocate(json_object_size(values) + count + 1, sizeof *environment);
    char **end = environment;
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach (values, name, value) {
        Text variable = {0};
        char *text = value_text(value);
        text_print(&variable, "%s=%s", name, text);
        free(text);
        *end++ = variable.bytes;
    }
    for (char **variable = environ; *variable; variable++) {
        Text copy = {0};
        text_append(&copy, *variable, strcspn(*variable, "="));
        const bool replaced = json_object_get(values, copy.bytes);
        text_print(&copy, "%s", *variable + copy.length);
        if (replaced)
            free(copy.bytes);
        else
            *end++ = copy.bytes;
    }
    return environment;
}

/* Each NAME=VALUE, followed by `end`. For free(). */
static char *assignments(json_t *values, char end)
{
    Text text = {0};
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach (values, name, value) {
        char *word = value_text(value);
        text_print(&text, "%s=%s%c", name, word, end);
        free(word);
    }
    return text.bytes;
}

static void report_interrupt(const Experiment *experiment)
{
    const Search *search = &experiment->search;
    say("interrupted after %d evaluations, which are in %s. The same line goes on from there",
        search->count, experiment->journal.path);
    if (isfinite(search->least)) {
        json_t *values = parameters_at(&experiment->parameters, &search->best);
        char *best = assignments(values, ' ');
        say("%sis the best so far, with %.10g", best, signed_for(experiment, search->least));
        free(best);
        json_decref(values);
    }
}

/* An interrupt ends the program by its signal. After a suspension the run starts again. */
static Outcome run_to_its_end(Experiment *experiment, char *const *command,
                              char *const *environment)
{
    for (;;) {
        Outcome outcome = process_run(command, environment, experiment->timeout);
        if (outcome.ending != ENDED_BY_USER)
            return outcome;
        if (outcome.code != SIGTSTP && experiment->search.count == 0)
            journal_close(&experiment->journal);
        else if (outcome.code != SIGTSTP)
            report_interrupt(experiment);
        outcome_free(&outcome);
        raise(outcome.code);
    }
}

static _Noreturn void refuse_program(Experiment *experiment, int cause)
{
    if (experiment->search.count == 0)
        journal_close(&experiment->journal);
    refuse("cannot run %s: %s", experiment->arguments->operand[0], strerror(cause));
}

/* A program that scales its units would have 1.2 s win over 950 ms. */
static void note_unit(Experiment *experiment, const char *unit)
{
    Text quoted = {0}, *units = &experiment->units;
    text_print(&quoted, "'%s'", unit);
    if (*unit && !(units->bytes && strstr(units->bytes, quoted.bytes)))
        text_print(units, "%s%s", units->bytes ? ", " : "", quoted.bytes);
    free(quoted.bytes);
}

/* The median score, or NaN with the cause of the first run that fails. */
static double run_repeatedly(Experiment *experiment, char *const *command, char *const *environment,
                             Text *failure)
{
    const char *program = experiment->arguments->operand[0];
    double values[MAX_REPEATS];
    for (int k = 0; k < experiment->repeats; k++) {
        Outcome outcome = run_to_its_end(experiment, command, environment);
        if (outcome.ending == NEVER_STARTED && *command && strcmp(*command, program) == 0)
            refuse_program(experiment, outcome.code);
        const Score score = score_of(&outcome, experiment->goal, experiment->after, failure);
        outcome_free(&outcome);
        if (isnan(score.value))
            return NAN;
        note_unit(experiment, score.unit);
        values[k] = score.value;
    }
    return median(values, experiment->repeats);
}

static double measure(const Point *point, void *data)
{
    Experiment *experiment = data;
    const Search *search = &experiment->search;
    if (isfinite(search->least))
        progress("evaluation %d; the best so far is %g", search->count + 1,
                 signed_for(experiment, search->least));
    else
        progress("evaluation %d", search->count + 1);

    json_t *values = parameters_at(&experiment->parameters, point);
    char **command =
        command_with(values, experiment->arguments->operand, experiment->arguments->operands);
    char **environment = environment_with(values);
    Text failure = {0};
    const double score = run_repeatedly(experiment, command, environment, &failure);
    if (failure.bytes) {
        char *point_text = assignments(values, ' ');
        warning("%sfailed: %s", point_text, failure.bytes);
        free(point_text);
    }
    journal_add(&experiment->journal,
                json_pack("{so so so}", "parameters", values, "value", report_number(score),
                          "failure", quote_json(failure.bytes)));
    free(failure.bytes);
    words_free(environment);
    words_free(command);
    return signed_for(experiment, score);
}

/* ---- Before the search ---- */

static void parse_options(Experiment *experiment)
{
    const Arguments *arguments = experiment->arguments;
    const char *const *option = arguments->option;
    for (int k = 0; k < arguments->repeats; k++)
        parameters_add(&experiment->parameters, arguments->repeated[k]);
    experiment->goal =
        (Goal)choice_value("--objective", given_or(option[TUNE_OBJECTIVE], "time"), goal_names);
    experiment->after = option[TUNE_AFTER];
    experiment->repeats =
        (int)one_number("--repeat", given_or(option[TUNE_REPEAT], "1"), 1, MAX_REPEATS);
    experiment->timeout = seconds_parse("--timeout", given_or(option[TUNE_TIMEOUT], "600"));
    if (experiment->after && (experiment->goal == GOAL_TIME || !*experiment->after))
        refuse("--after needs a text, and --objective min or max");
    if (arguments->format == FORMAT_CSV)
        refuse("--csv is for tuning an operation");
    command_pass_backend(arguments);
}

/* A misspelt {NAME} would have the search chase noise. */
static void point_out_unused(const Experiment *experiment)
{
    const Arguments *arguments = experiment->arguments;
    for (int k = 0; k < experiment->parameters.count; k++) {
        const char *name = experiment->parameters.parameter[k].name;
        Text braced = {0}, variable = {0};
        text_print(&braced, "{%s}", name);
        text_print(&variable, "$%s", name);
        bool used = false;
        for (int w = 0; w < arguments->operands; w++)
            used |= strstr(arguments->operand[w], braced.bytes) ||
                    strstr(arguments->operand[w], variable.bytes);
        if (!used)
            warning("the command has no %s, so it gets %s in its environment alone", braced.bytes,
                    name);
        free(variable.bytes);
        free(braced.bytes);
    }
}

static void describe_objective(Experiment *experiment, Method method)
{
    Objective *objective = &experiment->objective;
    *objective = (Objective){experiment->parameters.count, .measure = measure, .data = experiment};
    double points = 1;
    for (int k = 0; k < objective->axes; k++) {
        objective->axis[k] = experiment->parameters.parameter[k].axis;
        points *= objective->axis[k].levels;
    }
    if (method == METHOD_EXHAUSTIVE && points > MAX_EVALUATIONS)
        refuse("--method exhaustive takes up to %d points, and these parameters have %.3g",
               MAX_EVALUATIONS, points);
}

/* All that the values depend on. */
static json_t *subject_of(const Experiment *experiment)
{
    const Arguments *arguments = experiment->arguments;
    json_t *command = json_array(), *parameters = json_array();
    for (int k = 0; k < arguments->operands; k++)
        json_array_append_new(command, quote_json(arguments->operand[k]));
    for (int k = 0; k < arguments->repeats; k++)
        json_array_append_new(parameters, quote_json(arguments->repeated[k]));
    return json_pack("{so so ss so si}", "command", command, "param", parameters, "objective",
                     choice_name(experiment->goal, goal_names), "after",
                     quote_json(experiment->after), "repeat", experiment->repeats);
}

static void resume(Experiment *experiment)
{
    const char *const *option = experiment->arguments->option;
    Journal *journal = &experiment->journal;
    *journal = journal_open(option[TUNE_JOURNAL], subject_of(experiment), option[TUNE_RESTART]);

    for (size_t k = 0; k < json_array_size(journal->trials); k++) {
        const json_t *trial = json_array_get(journal->trials, k);
        const json_t *value = json_object_get(trial, "value");
        Point point;
        if (!parameters_locate(&experiment->parameters, json_object_get(trial, "parameters"),
                               &point) ||
            !(json_is_number(value) || json_is_null(value)))
            refuse("%s: evaluation %zu is damaged; delete it, or give --restart", journal->path,
                   k + 1);
        search_recall(&experiment->search, &point,
                      json_is_null(value) ? NAN : signed_for(experiment, json_number_value(value)));
    }
    if (experiment->search.count > 0)
        say("resuming after the %d evaluations in %s; --restart forgets them",
            experiment->search.count, journal->path);
}

/* ---- After it ---- */

/* The signs that the search has followed the wrong number. */
static void point_out_doubts(const Experiment *experiment)
{
    const Search *search = &experiment->search;
    int ties = 0;
    for (int k = 0; k < search->count; k++)
        ties += isfinite(search->least) && search->evaluations[k]->value == search->least;
    if (ties > 1 && ties == search->count - search->failures)
        warning("every evaluation gave %.10g. If that is the wrong number, --after chooses "
                "another",
                signed_for(experiment, search->least));
    if (experiment->units.bytes && strchr(experiment->units.bytes, ','))
        warning("the numbers were followed by %s, and were compared without regard to units",
                experiment->units.bytes);
}

static void print_best(const Experiment *experiment, json_t *best)
{
    const Search *search = &experiment->search;
    char *lines = assignments(best, '\n');
    fputs(lines, stdout);
    free(lines);
    printf("\n%-13s %.10g\n", experiment->goal == GOAL_TIME ? "seconds" : "value",
           signed_for(experiment, search->least));
    printf("evaluations   %d\nfailures      %d\n", search->count, search->failures);
}

static ExitCode report(const Experiment *experiment, Method method)
{
    const Search *search = &experiment->search;
    const bool found = isfinite(search->least);
    json_t *best = found ? parameters_at(&experiment->parameters, &search->best) : json_null();
    progress_clear();
    if (!found)
        say("every evaluation failed");
    point_out_doubts(experiment);
    if (experiment->arguments->format == FORMAT_JSON) {
        /* clang-format off */
        report_record(FORMAT_JSON, json_pack("{ss ss ss sO so si si sO}",
            "status",      found ? "ok" : "failed",
            "method",      choice_name(method, search_method_names),
            "objective",   choice_name(experiment->goal, goal_names),
            "parameters",  best,
            "value",       report_number(signed_for(experiment, search->least)),
            "evaluations", search->count,
            "failures",    search->failures,
            "trials",      experiment->journal.trials));
        /* clang-format on */
    } else if (found) {
        print_best(experiment, best);
    }
    json_decref(best);
    return command_finish(found ? EXIT_DONE : EXIT_MATHEMATICS); /* before the journal is gone */
}

ExitCode tune_program(const Arguments *arguments, const Plan *plan)
{
    if (plan->methods.count != 1)
        refuse("--method: a command takes one method");
    const Method method = (Method)plan->methods.value[0];
    Experiment experiment = {.arguments = arguments};
    parse_options(&experiment);
    describe_objective(&experiment, method);
    point_out_unused(&experiment);

    experiment.search = search_open(&experiment.objective, plan->budget, plan->seed);
    resume(&experiment);
    method_run(method, &experiment.search);
    const ExitCode code = report(&experiment, method);

    journal_close(&experiment.journal);
    free(experiment.units.bytes);
    search_close(&experiment.search);
    parameters_free(&experiment.parameters);
    return code;
}
