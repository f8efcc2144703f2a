#include "methods.h"

#include <math.h>
#include <stdlib.h>

#include "bandit.h"
#include "core/program.h"
#include "solvers.h"

const Choice search_method_names[] = {{"hybrid", METHOD_HYBRID},
                                      {"bandit", METHOD_BANDIT},
                                      {"random", METHOD_RANDOM},
                                      {"exhaustive", METHOD_EXHAUSTIVE},
                                      {0}};

static const double global_share = 0.1; /* of the budget, for DIRECT */

/* The hybrid has the first alone. */
static LocalSolver *const local_solvers[] = {pattern_search, nelder_mead, subplex};

static int at_least(int least, int value)
{
    return value > least ? value : least;
}

static int at_most(int most, int value)
{
    return value < most ? value : most;
}

/* Returns false if no point is new. A search that resumes first draws all its old points again. */
static bool draw_new_point(Search *search, Point *point)
{
    *point = (Point){0};
    for (int draws = 0; draws <= 2 * search->count; draws++) {
        for (int k = 0; k < search->objective->axes; k++)
            point->at[k] = search_draw(search, search->objective->axis[k].levels);
        if (!search_knows(search, point))
            return true;
    }
    return search_find_new(search, point);
}

/* ---- Where a local solver starts ---- */

static Descent with_long_steps(const Search *search, const Point *point)
{
    Descent descent = {.point = *point};
    for (int k = 0; k < search->objective->axes; k++)
        descent.step[k] = at_least(1, search->objective->axis[k].levels / 4);
    return descent;
}

/* Out of a local minimum: the best point, moved along a few axes by distances of any scale. */
static Descent kicked(Search *search)
{
    const Objective *objective = search->objective;
    Descent descent = {.point = search->best};
    for (int k = 0; k < objective->axes; k++)
        descent.step[k] = 1;
    for (int moves = 2 + search_draw(search, objective->axes); moves > 0; moves--) {
        const int k = search_draw(search, objective->axes);
        const Axis axis = objective->axis[k];
        const int reach =
            axis.categorical ? axis.levels : (int)pow(axis.levels, erand48(search->random));
        const int low = at_least(0, descent.point.at[k] - reach);
        const int high = at_most(axis.levels - 1, descent.point.at[k] + reach);
        descent.point.at[k] = low + search_draw(search, high - low + 1);
        descent.step[k] = at_least(1, reach / 2);
        if (axis.categorical) /* polled last, so that the other axes can adapt to it */
            descent.axis = (k + 1) % objective->axes;
    }
    return descent;
}

/* ---- The local phase ---- */

typedef struct Arm {
    LocalSolver *solve;
    Descent descent;
    double least; /* the search's, at the end of the arm's last turn */
} Arm;

/* Works until the pause, and starts anew whenever it converges. Returns false if no point is
   left. */
static bool take_turn(Search *search, Arm *arm)
{
    if (search->least < arm->least) /* another arm has found a better point */
        arm->descent.point = search->best;
    for (int before = search->count; arm->solve(search, &arm->descent); before = search->count) {
        Point anywhere;
        if (search->count > before)
            arm->descent = kicked(search);
        else if (draw_new_point(search, &anywhere))
            arm->descent = with_long_steps(search, &anywhere);
        else
            return false;
    }
    arm->least = search->least;
    return true;
}

/* A simplex needs a point for each axis before it can gain, so a turn is longer than that. */
static void descend(Search *search, int arm_count)
{
    const int turn = search->objective->axes + 3;
    Bandit bandit = {0};
    Arm arms[LENGTH(local_solvers)];
    for (size_t k = 0; k < LENGTH(arms); k++)
        arms[k] = (Arm){local_solvers[k], with_long_steps(search, &search->best), search->least};

    for (bool more = true; more && search->count < search->budget;) {
        const int arm = bandit_choose(&bandit, arm_count), first = search->count;
        double least = search->least;
        search->pause = at_most(search->budget, first + turn);
        more = take_turn(search, &arms[arm]);
        for (int k = first; k < search->count; k++) {
            bandit_record(&bandit, arm, search->evaluations[k]->value < least);
            least = fmin(least, search->evaluations[k]->value);
        }
    }
}

/* ---- The methods ---- */

static void globally_then_locally(Search *search, int arm_count)
{
    search->pause = at_most(search->budget, at_least(2, (int)(global_share * search->budget)));
    if (!search_is_paused(search))
        direct(search);

    /* Among failures there is no slope to follow. */
    search->pause = search->budget;
    for (Point point;
         !isfinite(search->least) && !search_is_paused(search) && draw_new_point(search, &point);)
        search_value(search, &point);
    descend(search, arm_count);
}

void method_run(Method method, Search *search)
{
    Point point = {0};
    switch (method) {
    case METHOD_HYBRID:
        globally_then_locally(search, 1);
        break;
    case METHOD_BANDIT:
        globally_then_locally(search, LENGTH(local_solvers));
        break;
    case METHOD_RANDOM:
        while (!search_is_paused(search) && draw_new_point(search, &point))
            search_value(search, &point);
        break;
    case METHOD_EXHAUSTIVE:
        search->pause = search->budget = MAX_EVALUATIONS;
        while (!search_is_paused(search) && search_find_new(search, &point))
            search_value(search, &point);
        break;
    }
}
