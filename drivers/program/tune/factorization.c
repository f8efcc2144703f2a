/* flag tune OP */
#include <math.h>

#include "final_timing.h"
#include "measure/matrix.h"
#include "measure/room.h"
#include "measure/shapes.h"
#include "measure/timing.h"
#include "operations/catalog.h"
#include "tune.h"

/* The settings in use stay unless others are this many times as fast in three runs of four. */
static const double worthwhile = 1.01;

enum { MAX_HOLDERS = 2 }; /* the built-in settings, and the table's */

/* clang-format off */
static const Column columns[] = {
    {"op", "op", -4, NULL},
    {"type", "type", -4, NULL},
    {"m", "m", 7, NULL},
    {"n", "n", 5, NULL},
    {"method", "method", -10, NULL},
    {"evaluations", "tried", 5, NULL},
    {"variant", "variant", -8, NULL},
    {"nb", "nb", 6, NULL},
    {"diag", "diag", -6, NULL},
    {"lookahead", "ahead", -5, "no"},
    {"seconds", "seconds", 9, "%.6f"},
    SPREAD_COLUMN("spread_percent"),
    {"speedup", "speedup", 7, "%.2f"},
    {"gap", "gap", 6, "%.3f"},
    {"chosen", "chosen", -6, "no"},
    {0},
};
/* clang-format on */

typedef struct Tuning {
    const Plan *plan;
    const Operation *operation;
    Grid allowed;
    bool saves;
    Report report;
} Tuning;

/* The first candidate has the built-in settings. */
static void add_rows(Tuning *tuning, const FinalTiming *timing, const TimedSettings *candidates,
                     int count, const TimedSettings *chosen)
{
    const FLAG_Obj A = timing->timed.problem->A;
    const TimedSettings *fastest = final_timing_winner(candidates, count);
    for (int k = 0; k < count; k++) {
        const TimedSettings *candidate = &candidates[k];
        const Settings settings = candidate->settings;
        /* clang-format off */
        json_t *row = json_pack("{ss ss sI sI ss si si ss so ss sb so so so sb so so sb ss}",
            "op",          tuning->operation->name,
            "type",        choice_name(FLAG_Obj_datatype(A), type_names),
            "m",           (json_int_t)FLAG_Obj_length(A),
            "n",           (json_int_t)FLAG_Obj_width(A),
            "method",      candidate->origin,
            "evaluations", candidate->evaluations,
            "failures",    candidate->failures,
            "variant",     settings.variant,
            "nb",          settings.nb > 0 ? json_integer(settings.nb) : json_null(),
            "diag",        choice_name(settings.strategy, strategy_names),
            "lookahead",   settings.lookahead,
            "seconds",     report_number(candidate->seconds),
            "gflops",      report_number(problem_flops(timing->timed.problem) / candidate->seconds / 1e9),
            "residual",    report_number(candidate->residual),
            "passed",      candidate->passed,
            "speedup",     report_number(candidates[0].seconds / candidate->seconds),
            "gap",         report_number(fastest ? candidate->seconds / fastest->seconds - 1 : NAN),
            "chosen",      candidate == chosen,
            "device",      FLAG_Get_info(FLAG_INFO_DEVICE));
        /* clang-format on */
        report_add(&tuning->report, spread_add_keys(row, candidate->times));
    }
}

/* By the context's table, which this then empties. */
static Settings take_settings(FLAG_Method method, FLAG_Datatype type, Shape shape)
{
    Settings settings;
    require(FLAG_Tuning_get(method, type, shape.m, shape.n, &settings.variant, &settings.nb,
                            &settings.strategy, &settings.lookahead));
    require(FLAG_Tuning_clear());
    return settings;
}

/* The first `holders` candidates are in use, and the last of those has the best right to stay. */
static const TimedSettings *choose(const TimedSettings *candidates, int holders, int count)
{
    const TimedSettings *fastest = final_timing_winner(candidates, count);
    for (int k = holders - 1; fastest && k >= 0; k--)
        if (candidates[k].seconds < worthwhile * fastest->upper_quartile)
            return &candidates[k];
    return fastest;
}

/* The rows are the only record of the search if this fails. */
static void save(Tuning *tuning, const FinalTiming *timing, Settings settings)
{
    final_timing_enter(timing, settings);
    const FLAG_Error error = FLAG_Tuning_save(NULL);
    if (error != FLAG_SUCCESS)
        report_close(&tuning->report);
    require(error);
}

/* Returns whether any settings passed. The table gets them at once, so an interrupt loses
   little. */
static bool tune_problem(Tuning *tuning, FLAG_Datatype type, Shape shape)
{
    const Plan *plan = tuning->plan;
    require(FLAG_Tuning_clear());
    if (FLAG_Tuning_load(NULL) != FLAG_SUCCESS) /* a dry run needs none */
        FLAG_Status_clear();
    const Settings tuned = take_settings(operation_builtin(tuning->operation)->method, type, shape);
    const Settings built_in =
        take_settings(operation_builtin(tuning->operation)->method, type, shape);
    Problem problem = problem_create_random(tuning->operation, type, shape);
    FinalTiming timing = {
        grid_for_shape(&tuning->allowed, shape, built_in),
        timed_of_variant(tuning->operation, &problem, operation_reference(tuning->operation)),
        built_in};

    TimedSettings candidates[MAX_CANDIDATES] = {{built_in, .passed = true, .origin = "built-in"},
                                                {tuned, .passed = true, .origin = "table"}};
    const int holders = settings_are_equal(tuned, built_in) ? 1 : MAX_HOLDERS;
    int count = holders;
    for (int k = 0; k < plan->methods.count; k++, count++) {
        const Method method = (Method)plan->methods.value[k];
        candidates[count] = final_timing_search(&timing, method, plan->budget, plan->seed);
        candidates[count].origin = choice_name(method, search_method_names);
    }
    final_timing_compare(&timing, candidates, count);

    const TimedSettings *chosen = choose(candidates, holders, count);
    add_rows(tuning, &timing, candidates, count, chosen);
    if (!chosen)
        warning("no settings pass the check for %lld x %lld", (long long)shape.m,
                (long long)shape.n);
    else if (tuning->saves)
        save(tuning, &timing, chosen->settings);
    problem_free(&problem);
    return chosen;
}

/* Refuses what would otherwise come to light after hours. */
static void check_in_advance(const Tuning *tuning, const List *types, const Shapes *shapes)
{
    for (FLAG_Dim k = 0; k < shapes_count(shapes); k++) {
        const Shape shape = shapes_at(shapes, k);
        if (shape.m == 0 || shape.n == 0)
            refuse("an empty matrix has nothing to tune");
        if (shape.m > INT64_MAX / 64 / shape.n)
            refuse("%lld x %lld is too large", (long long)shape.m, (long long)shape.n);
        for (int t = 0; t < types->count; t++)
            room_require_problem(tuning->operation, (FLAG_Datatype)types->value[t], shape,
                                 (Needs){0});
        grid_for_shape(&tuning->allowed, shape, (Settings){0});
    }
    const bool damaged = *FLAG_Get_info(FLAG_INFO_TUNING_WARNING);
    if (tuning->saves && damaged)
        refuse("nothing is tuned. Mend that, move a damaged table away, or give --dry-run");
    if (tuning->saves && FLAG_Tuning_save(NULL) != FLAG_SUCCESS)
        refuse("%s. --dry-run needs no table", FLAG_Status_message());
}

static const Operation *find_tunable(const char *name)
{
    Choice tunable[OPERATION_COUNT + 1] = {0};
    for (int k = 0, count = 0; k < OPERATION_COUNT; k++)
        if (operation_builtin(operations[k])->method != 0)
            tunable[count++] = (Choice){operations[k]->name, k};
    return operations[choice_value("OP", name, tunable)];
}

ExitCode tune_operation(const Arguments *arguments, const Plan *plan)
{
    const char *const *option = arguments->option;
    const Operation *operation = find_tunable(arguments->operand[0]);
    Tuning tuning = {plan, operation, grid_parse(operation, arguments),
                     .saves = !option[TUNE_DRY_RUN]};
    const List types = list_of_choices("--type", given_or(option[TUNE_TYPE], "d"), type_names);
    Shapes shapes = shapes_parse(tuning.operation, option[TUNE_M], option[TUNE_N], NULL, NULL);
    if (plan->methods.count > MAX_CANDIDATES - MAX_HOLDERS)
        refuse("--method: more than %d values", MAX_CANDIDATES - MAX_HOLDERS);

    command_start(arguments, true);
    shapes_complete(&shapes, tuning.operation, problem_default_size(), NULL);
    check_in_advance(&tuning, &types, &shapes);

    bool all_passed = true;
    tuning.report = report_open(arguments->format, columns);
    for (int t = 0; t < types.count; t++)
        for (FLAG_Dim k = 0; k < shapes_count(&shapes); k++)
            all_passed &=
                tune_problem(&tuning, (FLAG_Datatype)types.value[t], shapes_at(&shapes, k));
    report_close(&tuning.report);
    if (tuning.saves) {
        require(FLAG_Tuning_load(NULL));
        say("the table is %s", FLAG_Get_info(FLAG_INFO_TUNING));
    }
    return all_passed ? EXIT_DONE : EXIT_MATHEMATICS;
}
