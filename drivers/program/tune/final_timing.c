#include "final_timing.h"

#include <math.h>

#include "measure/residual.h"
#include "measure/timing.h"

/* After a warm-up, an evaluation is the best of up to this many runs. One that is long, or is far
   from winning, gets fewer. */
enum { RUNS = 5 };
static const double enough_seconds = 0.1, long_seconds = 1, hopeless = 1.5;

/* The machine's speed drifts during a search, so the best sixth of its evaluations are compared
   afterwards, unless they are hopeless. */
enum { SHARE = 6, MIN_FINALISTS = 3, MIN_ROUNDS = 5, MAX_ROUNDS = 31 };
static const double comparison_seconds = 2;

void final_timing_enter(const FinalTiming *timing, Settings settings)
{
    const Grid *grid = &timing->grid;
    require(FLAG_Tuning_set(operation_builtin(grid->operation)->method,
                            FLAG_Obj_datatype(timing->timed.problem->A), grid->shape.m,
                            grid->shape.n, settings.variant, settings.nb, settings.strategy,
                            settings.lookahead));
}

/* Runs once, and checks the result. */
static void warm_up(FinalTiming *timing, TimedSettings *candidate)
{
    const Settings settings = candidate->settings;
    TimedVariant *timed = &timing->timed;
    snprintf(timed->name, sizeof timed->name, "%s, nb %lld, %s, look-ahead %s", settings.variant,
             (long long)settings.nb, choice_name(settings.strategy, strategy_names),
             settings.lookahead ? "on" : "off");
    final_timing_enter(timing, settings);
    candidate->seconds = timed_time(timed);
    candidate->residual = timed_residual(timed);
    candidate->passed = residual_passes(candidate->residual);
    if (!candidate->passed && !timed->failed)
        warning("%s: fails the check, with a residual of %.2g", timed->name, candidate->residual);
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

void final_timing_compare(FinalTiming *timing, TimedSettings *candidates, int count)
{
    progress("%s: timing the best again", timing->timed.operation->name);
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
            if (candidates[k].passed && first_alike(candidates, k) == k) {
                final_timing_enter(timing, candidates[k].settings);
                seconds[k][rounds] = timed_time(&timing->timed);
            }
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

const TimedSettings *final_timing_winner(const TimedSettings *candidates, int count)
{
    const TimedSettings *winner = NULL;
    for (const TimedSettings *candidate = candidates; candidate < candidates + count; candidate++)
        if (candidate->passed && (!winner || candidate->seconds < winner->seconds))
            winner = candidate;
    return winner;
}

/* ---- The search ---- */

typedef struct TimedSearch {
    FinalTiming *timing;
    Search search;
} TimedSearch;

static double measure(const Point *point, void *data)
{
    const TimedSearch *state = data;
    TimedVariant *timed = &state->timing->timed;
    const Grid *grid = &state->timing->grid;
    progress("%s %lld x %lld: evaluation %d", timed->operation->name, (long long)grid->shape.m,
             (long long)grid->shape.n, state->search.count + 1);

    TimedSettings candidate = {.settings = grid_settings(grid, point)};
    warm_up(state->timing, &candidate);
    if (!candidate.passed)
        return NAN;
    if (candidate.seconds > long_seconds && isfinite(state->search.least))
        return candidate.seconds;
    double best = INFINITY, total = 0;
    for (int run = 0; run < RUNS && total < enough_seconds; run++) {
        const double seconds = timed_time(timed);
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
    grid_canonize(&state->timing->grid, point);
}

/* Gives the best evaluations, the best first, and returns their number. */
static int choose_finalists(const Search *search, const Evaluation *best[static MAX_CANDIDATES + 1])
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
        count += count < MIN_FINALISTS || (count < wanted && count < MAX_CANDIDATES);
    }
    return count;
}

TimedSettings final_timing_search(FinalTiming *timing, Method method, int budget, uint32_t seed)
{
    TimedSearch state = {.timing = timing};
    Objective objective = {.measure = measure, .canonize = canonize, .data = &state};
    grid_describe(&timing->grid, &objective);
    state.search = search_open(&objective, budget, seed);
    Search *search = &state.search;
    Point point;
    if (grid_locate(&timing->grid, timing->built_in, &point))
        search_value(search, &point);
    method_run(method, search);

    const Evaluation *best[MAX_CANDIDATES + 1] = {0};
    TimedSettings finalists[MAX_CANDIDATES];
    const int count = choose_finalists(search, best);
    for (int k = 0; k < count; k++) {
        point = search_point(search, best[k]);
        finalists[k] = (TimedSettings){grid_settings(&timing->grid, &point), best[k]->value, NAN,
                                       .passed = true};
    }
    if (count > 1)
        final_timing_compare(timing, finalists, count);

    const TimedSettings *winner = final_timing_winner(finalists, count);
    TimedSettings result = {grid_settings(&timing->grid, &search->best), NAN, NAN, .passed = false};
    if (winner)
        result = *winner;
    result.evaluations = search->count;
    result.failures = search->failures;
    search_close(search);
    return result;
}
