#include "winners.h"

#include <math.h>
#include <stdlib.h>

#include "core/report.h"
#include "measure/shapes.h"
#include "measure/timing.h"

/* The settings in use stay unless others are this many times as fast in three runs of four. */
static const double worthwhile = 1.01;

/* Those that are in use come first: the default's, and then the table's. */
typedef struct Candidates {
    TimedSettings all[MAX_CANDIDATES];
    int incumbents, count;
} Candidates;

/* Each group has an incumbent too, and the default one more. */
int winners_most_methods(int groups)
{
    enum { MOST_METHODS = 30 };
    const int room = (MAX_CANDIDATES - 1) / groups - 1;
    return room < MOST_METHODS ? room : MOST_METHODS;
}

static void add_incumbent(Candidates *candidates, Settings settings, const Group *group,
                          const char *origin)
{
    candidates->all[candidates->count++] =
        (TimedSettings){settings, .passed = true, .group = group, .origin = origin};
    candidates->incumbents++;
}

/* Leaves the context with the user's table, whose other entries the default call may need. */
static void add_incumbents(Candidates *candidates, const Tuning *tuning, const FinalTiming *timing)
{
    const Operation *operation = tuning->operation;
    const Group library = group_of_library(operation);
    const Group *searched = tuning->groups->is_users ? NULL : tuning->groups;
    Settings built_in, stored;
    require(FLAG_Tuning_clear());
    if (!group_get(&library, &timing->key, &built_in))
        built_in = settings_as_usual(operation_reference(operation));
    add_incumbent(candidates, built_in, *library.entry ? searched : NULL,
                  operation_is_builtin(operation) ? "built-in" : "reference");

    if (FLAG_Tuning_load(NULL) != FLAG_SUCCESS) /* a dry run needs none */
        FLAG_Status_clear();
    if (group_get(&library, &timing->key, &stored) && !settings_are_equal(stored, built_in))
        add_incumbent(candidates, stored, searched, "table");
    for (const Group *group = tuning->groups; group < tuning->groups + tuning->count; group++) {
        const Key key = group_key(group, timing->problem->type, timing->problem->shape);
        if (group->is_users && group_get(group, &key, &stored))
            add_incumbent(candidates, stored, group, "table");
    }
}

static bool stays(const TimedSettings *incumbent, const TimedSettings *fastest)
{
    return incumbent->seconds < worthwhile * fastest->upper_quartile;
}

/* An entry for another strategy is passed over in some programs, so that must be worth it. */
static void prefer_device(const FinalTiming *timing, const Grid *grid, TimedSettings *found)
{
    TimedSettings pair[] = {*found, *found};
    pair[0].settings.strategy = FLAG_STRATEGY_DEVICE;
    Point point;
    if (!found->passed || found->settings.strategy == FLAG_STRATEGY_DEVICE ||
        !grid_locate(grid, pair[0].settings, &point))
        return;
    final_timing_compare(timing, pair, LENGTH(pair));
    if (stays(&pair[0], &pair[1]))
        *found = pair[0];
}

static void add_searches(Candidates *candidates, const Tuning *tuning, const FinalTiming *timing,
                         const Group *group)
{
    const Plan *plan = tuning->plan;
    const Problem *problem = timing->problem;
    const Variant *last = group->variants[group->count - 1].direct;
    const Settings start = last ? settings_as_usual(last) : candidates->all->settings;
    Grid grid = grid_of_group(&tuning->allowed, group, problem->type, problem->shape);
    grid_complete(&grid, problem, start.nb);
    for (int k = 0; k < plan->methods.count; k++) {
        const Method method = (Method)plan->methods.value[k];
        TimedSettings *found = &candidates->all[candidates->count++];
        *found = final_timing_search(timing, &grid, start, method, plan->budget, plan->seed);
        found->origin = choice_name(method, search_method_names);
        prefer_device(timing, &grid, found);
    }
}

/* The group's last incumbent has the best right to stay. NULL if none of its settings pass. */
static const TimedSettings *choose(const Candidates *candidates, const Group *group)
{
    const TimedSettings *fastest = final_timing_winner(candidates->all, candidates->count, group);
    for (int k = candidates->incumbents - 1; fastest && k >= 0; k--)
        if (candidates->all[k].group == group && stays(&candidates->all[k], fastest))
            return &candidates->all[k];
    return fastest;
}

json_t *winners_blank_row(const Operation *operation, FLAG_Datatype type, Shape shape)
{
    static const char *const keys[] = {"method", "evaluations", "failures", "variant", "nb",
                                       "diag",   "lookahead",   "seconds",  "gflops",  "residual",
                                       "passed", "speedup",     "gap",      "chosen",  "device",
                                       "entry",  "fault",       "message"};
    json_t *row = json_pack("{ss ss? sI sI}", "op", operation->name, "type",
                            type ? choice_name(type, type_names) : NULL, "m", (json_int_t)shape.m,
                            "n", (json_int_t)shape.n);
    timing_add_size_keys(row, operation, shape);
    if (operation_is_banded(operation))
        timing_add_band_keys(row, shape, STORAGE_BAND);
    for (size_t k = 0; k < LENGTH(keys); k++)
        json_object_set_new(row, keys[k], json_null());
    return spread_add_keys(row, spread_of(NULL, 0));
}

static json_t *row_of(const Problem *problem, const Candidates *candidates,
                      const TimedSettings *candidate)
{
    const TimedSettings *fastest = final_timing_winner(candidates->all, candidates->count, NULL);
    const Settings settings = candidate->settings;
    const Group *group = candidate->group;
    const char *entry = group && *group->entry ? group->entry : NULL;
    json_t *row = winners_blank_row(problem->operation, problem->type, problem->shape);
    /* clang-format off */
    json_object_update_new(row, json_pack("{ss si si ss so ss sb so so so sb so so sb ss ss?}",
        "method",      candidate->origin,
        "evaluations", candidate->evaluations,
        "failures",    candidate->failures,
        "variant",     settings.variant,
        "nb",          settings.nb > 0 ? json_integer(settings.nb) : json_null(),
        "diag",        choice_name(settings.strategy, strategy_names),
        "lookahead",   settings.lookahead,
        "seconds",     report_number(candidate->seconds),
        "gflops",      report_number(problem_flops(problem) / candidate->seconds / 1e9),
        "residual",    report_number(candidate->residual),
        "passed",      candidate->passed,
        "speedup",     report_number(candidates->all->seconds / candidate->seconds),
        "gap",         report_number(fastest ? candidate->seconds / fastest->seconds - 1 : NAN),
        "chosen",      entry && candidate == choose(candidates, group),
        "device",      FLAG_Get_info(FLAG_INFO_DEVICE),
        "entry",       entry));
    /* clang-format on */
    return spread_add_keys(row, candidate->times);
}

/* Returns whether the group has a winner. */
static bool enter_winner(const Candidates *candidates, const Group *group, const Problem *problem)
{
    const TimedSettings *chosen = choose(candidates, group);
    const Key key = group_key(group, problem->type, problem->shape);
    if (!chosen) {
        Text sizes = {0};
        shape_print(&sizes, problem->operation, problem->shape);
        warning("no settings pass the check for %s", sizes.bytes);
        free(sizes.bytes);
    } else if (*group->entry) {
        require(key_set(&key, chosen->settings));
    }
    return chosen;
}

Outcome winners_find(const Tuning *tuning, FLAG_Datatype type, Shape shape)
{
    Problem problem = problem_create_random(tuning->operation, type, shape);
    const Group library = group_of_library(tuning->operation);
    const FinalTiming timing = {&problem, group_key(&library, type, shape), tuning->direct_context};

    Candidates candidates = {0};
    add_incumbents(&candidates, tuning, &timing);
    for (int k = 0; k < tuning->count; k++)
        add_searches(&candidates, tuning, &timing, &tuning->groups[k]);
    final_timing_compare(&timing, candidates.all, candidates.count);

    Outcome outcome = {json_array(), .passed = true};
    for (int k = 0; k < candidates.count; k++)
        json_array_append_new(outcome.rows, row_of(&problem, &candidates, &candidates.all[k]));
    require(FLAG_Tuning_clear()); /* of the settings that were only tried */
    for (int k = 0; k < tuning->count; k++)
        outcome.passed &= enter_winner(&candidates, &tuning->groups[k], &problem);
    problem_free(&problem);
    if (tuning->saves)
        outcome.saved = FLAG_Tuning_save(NULL);
    return outcome;
}
