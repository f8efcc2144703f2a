#include "final_timing.h"

#include <math.h>

#include "measure/residual.h"
#include "measure/timing.h"
#include "own.h"

/* After a warm-up, an evaluation is the best of up to this many runs. One that is long, or is far
   from winning, gets fewer. */
enum { RUNS = 5 };
static const double enough_seconds = 0.1, long_seconds = 1, hopeless = 1.5;

/* The machine's speed drifts during a search, so the best sixth of its evaluations are compared
   afterwards, unless they are hopeless. */
enum { SHARE = 6, MIN_FINALISTS = 3, MAX_FINALISTS = 32, MIN_ROUNDS = 5, MAX_ROUNDS = 31 };
static const double comparison_seconds = 2;

static TimedVariant timed_of_settings(const FinalTiming *timing, Settings settings)
{
    const Operation *operation = timing->problem->operation;
    TimedVariant timed =
        timed_of_variant(operation, timing->problem,
                         settings.direct ? settings.direct : operation_reference(operation));
    snprintf(timed.name, sizeof timed.name, "%s, nb %lld, %s, look-ahead %s", settings.variant,
             (long long)settings.nb, choice_name(settings.strategy, strategy_names),
             settings.lookahead ? "on" : "off");
    return timed;
}

/* The contexts' streams do not wait for each other. */
static void switch_context(FLAG_Context *context)
{
    require(FLAG_Sync());
    require(FLAG_Set_context(context));
}

static double time_once(const FinalTiming *timing, TimedVariant *timed, Settings settings)
{
    if (!settings.direct) {
        require(key_set(&timing->key, settings));
        return timed_time(timed);
    }
    FLAG_Context *const usual = FLAG_Get_context();
    switch_context(timing->direct_context);
    require(FLAG_Set_strategy(settings.strategy));
    require(FLAG_Set_lookahead(settings.lookahead));
    timing->problem->nb = settings.nb;
    own_announce(settings.direct, timing->problem);
    const double seconds = timed_time(timed);
    switch_context(usual);
    return seconds;
}

static double time_settings(const FinalTiming *timing, Settings settings)
{
    TimedVariant timed = timed_of_settings(timing, settings);
    return time_once(timing, &timed, settings);
}

/* Runs once, and checks the result. */
static void warm_up(const FinalTiming *timing, TimedSettings *candidate)
{
    TimedVariant timed = timed_of_settings(timing, candidate->settings);
    candidate->seconds = time_once(timing, &timed, candidate->settings);
    candidate->residual = timed_residual(&timed);
    candidate->passed = residual_passes(candidate->residual);
    if (!candidate->passed)
        own_reject(candidate->settings.direct);
    if (!candidate->passed && !timed.failed)
        warning("%s: fails the check, with a residual of %.2g", timed.name, candidate->residual);
}

/* ---- The comparison ---- */

/* The first candidate with the settings of number k, which runs for them all. */
static int first_alike(const TimedSettings *candidates, int k)
{
    int first = 0;
    while (!settings_are_equal(candidates[first].settings, candidates[k].settings))
        first++;
    return first;
}

void final_timing_compare(const FinalTiming *timing, TimedSettings *candidates, int count)
{
    progress("%s: timing the best again", timing->problem->operation->name);
    for (int k = 0; k < count; k++)
        candidates[first_alike(candidates, k)].passed &= candidates[k].passed;
    for (int k = 0; k < count; k++)
        if (candidates[k].passed && first_alike(candidates, k) == k)
            warm_up(timing, &candidates[k]);

    double seconds[MAX_CANDIDATES][MAX_ROUNDS] = {0};
    const double end = clock_seconds() + comparison_seconds;
    int rounds = 0;
    for (; rounds < MIN_ROUNDS || (rounds < MAX_ROUNDS && clock_seconds() < end); rounds++) {
        for (int turn = 0; turn < count; turn++) {
            const int k = (rounds + turn) % count;
            if (candidates[k].passed && first_alike(candidates, k) == k)
                seconds[k][rounds] = time_settings(timing, candidates[k].settings);
        }
    }

    for (int k = 0; k < count; k++) {
        const int first = first_alike(candidates, k);
        candidates[k].times = spread_of(seconds[first], candidates[first].passed ? rounds : 0);
        candidates[k].seconds = candidates[k].times.median;
        candidates[k].upper_quartile = seconds[first][3 * rounds / 4]; /* they are sorted now */
        candidates[k].residual = candidates[first].residual;
        candidates[k].passed = !isnan(candidates[k].seconds);
    }
}

const TimedSettings *final_timing_winner(const TimedSettings *candidates, int count,
                                         const Group *group)
{
    const TimedSettings *winner = NULL;
    for (const TimedSettings *candidate = candidates; candidate < candidates + count; candidate++)
        if (candidate->passed && (!group || candidate->group == group) &&
            (!winner || candidate->seconds < winner->seconds))
            winner = candidate;
    return winner;
}

/* ---- The search ---- */

typedef struct TimedSearch {
    const FinalTiming *timing;
    const Grid *grid;
    Search search;
} TimedSearch;

static double measure(const Point *point, void *data)
{
    const TimedSearch *state = data;
    const Problem *problem = state->timing->problem;
    TimedSettings candidate = {.settings = grid_settings(state->grid, point)};
    progress("%s %lld x %lld: evaluation %d, of %s", problem->operation->name,
             (long long)FLAG_Obj_length(problem->A), (long long)FLAG_Obj_width(problem->A),
             state->search.count + 1, candidate.settings.variant);
    warm_up(state->timing, &candidate);
    if (!candidate.passed)
        return NAN;
    if (candidate.seconds > long_seconds && isfinite(state->search.least))
        return candidate.seconds;
    double best = INFINITY, total = 0;
    for (int run = 0; run < RUNS && total < enough_seconds; run++) {
        const double seconds = time_settings(state->timing, candidate.settings);
        total += seconds;
        best = fmin(best, seconds);
        if (best > hopeless * state->search.least)
            break;
    }
    return best;
}

static void canonize(Point *point, void *data)
{
    const TimedSearch *state = data;
    grid_canonize(state->grid, point);
}

/* Gives the best evaluations, the best first, and returns their number. */
static int choose_finalists(const Search *search, const Evaluation *best[static MAX_FINALISTS + 1])
{
    const int wanted = search->count / SHARE;
    int count = 0;
    for (int k = 0; k < search->count; k++) {
        const Evaluation *evaluation = search->evaluations[k];
        if (!isfinite(evaluation->value) || evaluation->value > hopeless * search->least)
            continue;
        int place = count;
        for (; place > 0 && evaluation->value < best[place - 1]->value; place--)
            best[place] = best[place - 1];
        best[place] = evaluation;
        count += count < MIN_FINALISTS || (count < wanted && count < MAX_FINALISTS);
    }
    return count;
}

TimedSettings final_timing_search(const FinalTiming *timing, const Grid *grid, Settings start,
                                  Method method, int budget, uint32_t seed)
{
    TimedSearch state = {.timing = timing, .grid = grid};
    Objective objective = {.measure = measure, .canonize = canonize, .data = &state};
    grid_describe(grid, &objective);
    state.search = search_open(&objective, budget, seed);
    Search *search = &state.search;
    Point point;
    if (grid_locate(grid, start, &point))
        search_value(search, &point);
    method_run(method, search);

    const Evaluation *best[MAX_FINALISTS + 1] = {0};
    TimedSettings finalists[MAX_FINALISTS];
    const int count = choose_finalists(search, best);
    for (int k = 0; k < count; k++) {
        point = search_point(search, best[k]);
        finalists[k] =
            (TimedSettings){grid_settings(grid, &point), best[k]->value, NAN, .passed = true};
    }
    if (count > 1)
        final_timing_compare(timing, finalists, count);

    const TimedSettings *winner = final_timing_winner(finalists, count, NULL);
    TimedSettings result = {grid_settings(grid, &search->best), NAN, NAN, .passed = false};
    if (winner)
        result = *winner;
    result.group = grid->group;
    result.evaluations = search->count;
    result.failures = search->failures;
    search_close(search);
    return result;
}
