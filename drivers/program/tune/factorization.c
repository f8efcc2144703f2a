/* flag tune OP */
#include <math.h>

#include "final_timing.h"
#include "measure/matrix.h"
#include "measure/room.h"
#include "measure/shapes.h"
#include "measure/timing.h"
#include "tune.h"

/* The settings in use stay unless others are this many times as fast in three runs of four. */
static const double worthwhile = 1.01;

enum { MAX_HOLDERS = 2 }; /* the built-in settings, and the table's */

static const Choice tunable[] = {
    {"chol", FLAG_METHOD_CHOL}, {"lu", FLAG_METHOD_LU}, {"qr", FLAG_METHOD_QR}, {0}};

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

/* The first entrant has the built-in settings. */
static void add_rows(Tuning *tuning, const FinalTiming *timing, const Entrant *entrants, int count,
                     const Entrant *chosen)
{
    const FLAG_Obj A = timing->timed.problem->A;
    const Entrant *fastest = final_timing_winner(entrants, count);
    for (int k = 0; k < count; k++) {
        const Entrant *entrant = &entrants[k];
        const Settings settings = entrant->settings;
        /* clang-format off */
        report_add(&tuning->report,
                   json_pack("{ss ss sI sI ss si si ss so ss sb so so so sb so so sb ss}",
            "op",          tuning->operation->name,
            "type",        choice_name(FLAG_Obj_datatype(A), type_names),
            "m",           (json_int_t)FLAG_Obj_length(A),
            "n",           (json_int_t)FLAG_Obj_width(A),
            "method",      entrant->origin,
            "evaluations", entrant->evaluations,
            "failures",    entrant->failures,
            "variant",     settings.variant,
            "nb",          settings.nb > 0 ? json_integer(settings.nb) : json_null(),
            "diag",        choice_name(settings.strategy, strategy_names),
            "lookahead",   settings.lookahead,
            "seconds",     report_number(entrant->seconds),
            "gflops",      report_number(operation_flops(tuning->operation, A) / entrant->seconds / 1e9),
            "residual",    report_number(entrant->residual),
            "passed",      entrant->passed,
            "speedup",     report_number(entrants[0].seconds / entrant->seconds),
            "gap",         report_number(fastest ? entrant->seconds / fastest->seconds - 1 : NAN),
            "chosen",      entrant == chosen,
            "device",      FLAG_Get_info(FLAG_INFO_DEVICE)));
        /* clang-format on */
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

/* The first `holders` entrants are in use, and the last of those has the best right to stay. */
static const Entrant *choose(const Entrant *entrants, int holders, int count)
{
    const Entrant *fastest = final_timing_winner(entrants, count);
    for (int k = holders - 1; fastest && k >= 0; k--)
        if (entrants[k].seconds < worthwhile * fastest->upper_quartile)
            return &entrants[k];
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
    const Settings tuned = take_settings(tuning->allowed.method, type, shape);
    const Settings built_in = take_settings(tuning->allowed.method, type, shape);
    Problem problem = problem_create_random(tuning->operation, type, shape);
    FinalTiming timing = {grid_for_shape(&tuning->allowed, shape, built_in),
                          timed_of_variant(tuning->operation, &problem, &default_variant),
                          built_in};

    Entrant entrants[MAX_ENTRANTS] = {{built_in, .passed = true, .origin = "built-in"},
                                      {tuned, .passed = true, .origin = "table"}};
    const int holders = settings_are_equal(tuned, built_in) ? 1 : MAX_HOLDERS;
    int count = holders;
    for (int k = 0; k < plan->methods.count; k++, count++) {
        const Method method = (Method)plan->methods.value[k];
        entrants[count] = final_timing_search(&timing, method, plan->budget, plan->seed);
        entrants[count].origin = choice_name(method, method_names);
    }
    final_timing_race(&timing, entrants, count);

    const Entrant *chosen = choose(entrants, holders, count);
    add_rows(tuning, &timing, entrants, count, chosen);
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

ExitCode tune_operation(const Arguments *arguments, const Plan *plan)
{
    const char *const *option = arguments->option;
    const FLAG_Method method = (FLAG_Method)choice_value("OP", arguments->operand[0], tunable);
    Tuning tuning = {plan, operation_find(arguments->operand[0]), grid_parse(method, arguments),
                     .saves = !option[TUNE_DRY_RUN]};
    const List types = list_of_choices("--type", given_or(option[TUNE_TYPE], "d"), type_names);
    Shapes shapes = shapes_parse(tuning.operation, option[TUNE_M], option[TUNE_N], NULL, NULL);
    if (plan->methods.count > MAX_ENTRANTS - MAX_HOLDERS)
        refuse("--method: more than %d values", MAX_ENTRANTS - MAX_HOLDERS);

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
