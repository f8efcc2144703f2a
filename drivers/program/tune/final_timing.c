#include "final_timing.h"

#include <math.h>

#include "core/order.h"
#include "measure/residual.h"
#include "measure/timing.h"

/* After a warm-up, an evaluation is the best of up to this many runs. One that is long, or is far
   from winning, gets fewer. */
enum { RUNS = 5 };
static const double enough_seconds = 0.1, long_seconds = 1, hopeless = 1.5;

/* The machine's speed drifts during a search, so the best sixth of its evaluations race each other
   afterwards, unless they are hopeless. */
enum { SHARE = 6, MIN_FINALISTS = 3, MIN_ROUNDS = 5, MAX_ROUNDS = 31 };
static const double race_seconds = 2;

void final_timing_enter(const FinalTiming *timing, Settings settings)
{
    const Grid *grid = &timing->grid;
    require(FLAG_Tuning_set(grid->method, FLAG_Obj_datatype(timing->timed.problem->A),
                            grid->shape.m, grid->shape.n, settings.variant, settings.nb,
                            settings.strategy, settings.lookahead));
}

/* Runs once, and checks the result. */
static void warm_up(FinalTiming *timing, Entrant *entrant)
{
    const Settings settings = entrant->settings;
    TimedVariant *timed = &timing->timed;
    snprintf(timed->name, sizeof timed->name, "%s, nb %lld, %s, look-ahead %s", settings.variant,
             (long long)settings.nb, choice_name(settings.strategy, strategy_names),
             settings.lookahead ? "on" : "off");
    final_timing_enter(timing, settings);
    entrant->seconds = timed_time(timed);
    entrant->residual = timed_residual(timed);
    entrant->passed = residual_passes(entrant->residual);
    if (!entrant->passed && !timed->failed)
        warning("%s: fails the check, with a residual of %.2g", timed->name, entrant->residual);
}

/* ---- The race ---- */

/* The first entrant with the settings of number k, which runs for them all. */
static int first_alike(const Entrant *entrants, int k)
{
    int first = 0;
    while (!settings_are_equal(entrants[first].settings, entrants[k].settings))
        first++;
    return first;
}

void final_timing_race(FinalTiming *timing, Entrant *entrants, int count)
{
    progress("%s: timing the best again", timing->timed.operation->name);
    for (int k = 0; k < count; k++)
        entrants[first_alike(entrants, k)].passed &= entrants[k].passed;
    for (int k = 0; k < count; k++)
        if (entrants[k].passed && first_alike(entrants, k) == k)
            warm_up(timing, &entrants[k]);

    double seconds[MAX_ENTRANTS][MAX_ROUNDS] = {0};
    const double end = clock_seconds() + race_seconds;
    int rounds = 0;
    for (; rounds < MIN_ROUNDS || (rounds < MAX_ROUNDS && clock_seconds() < end); rounds++) {
        for (int turn = 0; turn < count; turn++) {
            const int k = (rounds + turn) % count;
            if (entrants[k].passed && first_alike(entrants, k) == k) {
                final_timing_enter(timing, entrants[k].settings);
                seconds[k][rounds] = timed_time(&timing->timed);
            }
        }
    }

    for (int k = 0; k < count; k++) {
        const int first = first_alike(entrants, k);
        entrants[k].seconds = entrants[first].passed ? median(seconds[first], rounds) : NAN;
        entrants[k].upper_quartile = seconds[first][3 * rounds / 4]; /* they are sorted now */
        entrants[k].residual = entrants[first].residual;
        entrants[k].passed = !isnan(entrants[k].seconds);
    }
}

const Entrant *final_timing_winner(const Entrant *entrants, int count)
{
    const Entrant *winner = NULL;
    for (const Entrant *entrant = entrants; entrant < entrants + count; entrant++)
        if (entrant->passed && (!winner || entrant->seconds < winner->seconds))
            winner = entrant;
    return winner;
}

/* ---- The search ---- */

typedef struct Heat {
    FinalTiming *timing;
    Search search;
} Heat;

static double measure(const Point *point, void *data)
{
    const Heat *heat = data;
    TimedVariant *timed = &heat->timing->timed;
    const Grid *grid = &heat->timing->grid;
    progress("%s %lld x %lld: evaluation %d", timed->operation->name, (long long)grid->shape.m,
             (long long)grid->shape.n, heat->search.count + 1);

    Entrant entrant = {.settings = grid_settings(grid, point)};
    warm_up(heat->timing, &entrant);
    if (!entrant.passed)
        return NAN;
    if (entrant.seconds > long_seconds && isfinite(heat->search.least))
        return entrant.seconds;
    double best = INFINITY, total = 0;
    for (int run = 0; run < RUNS && total < enough_seconds; run++) {
        const double seconds = timed_time(timed);
        total += seconds;
        best = fmin(best, seconds);
        if (best > hopeless * heat->search.least)
            break;
    }
    return best;
}

static void canonize(Point *point, void *data)
{
    const Heat *heat = data;
    grid_canonize(&heat->timing->grid, point);
}

/* Gives the best evaluations, the best first, and returns their number. */
static int choose_finalists(const Search *search, const Evaluation *best[static MAX_ENTRANTS + 1])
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
        count += count < MIN_FINALISTS || (count < wanted && count < MAX_ENTRANTS);
    }
    return count;
}

Entrant final_timing_search(FinalTiming *timing, Method method, int budget, uint32_t seed)
{
    Heat heat = {.timing = timing};
    Objective objective = {.measure = measure, .canonize = canonize, .data = &heat};
    grid_describe(&timing->grid, &objective);
    heat.search = search_open(&objective, budget, seed);
    Search *search = &heat.search;
    Point point;
    if (grid_locate(&timing->grid, timing->built_in, &point))
        search_value(search, &point);
    method_run(method, search);

    const Evaluation *best[MAX_ENTRANTS + 1] = {0};
    Entrant finalists[MAX_ENTRANTS];
    const int count = choose_finalists(search, best);
    for (int k = 0; k < count; k++) {
        point = search_point(search, best[k]);
        finalists[k] =
            (Entrant){grid_settings(&timing->grid, &point), best[k]->value, NAN, .passed = true};
    }
    if (count > 1)
        final_timing_race(timing, finalists, count);

    const Entrant *winner = final_timing_winner(finalists, count);
    Entrant result = {grid_settings(&timing->grid, &search->best), NAN, NAN, .passed = false};
    if (winner)
        result = *winner;
    result.evaluations = search->count;
    result.failures = search->failures;
    search_close(search);
    return result;
}
