/* DIRECT, Nelder-Mead and Subplex from NLopt. They see a level as the reals that round to it.

   NLopt cannot be suspended. After a pause a local solver starts again from the same point, and
   retraces its path at no cost, since the search knows all the values on it. */
#include <math.h>

#include "core/nlopt_calls.h"
#include "core/program.h"
#include "solvers.h"

/* DIRECT computes with the values, so a failure needs a finite one. */
static const double worst = 1e100;

typedef struct Run {
    Search *search;
    nlopt_opt solver;
} Run;

/* NOLINTNEXTLINE(readability-non-const-parameter): NLopt prescribes the type */
static double rounded_value(unsigned axes, const double *x, double *gradient, void *data)
{
    (void)gradient;
    const Run *run = data;
    Point point = {0};
    for (unsigned k = 0; k < axes; k++)
        point.at[k] = (int)fmax(0, fmin(round(x[k]), run->search->objective->axis[k].levels - 1));
    const double value = search_value(run->search, &point);
    if (search_is_paused(run->search))
        nlopt.force_stop(run->solver);
    return fmax(-worst, fmin(value, worst));
}

/* A global solver has no descent. */
static bool solve(Search *search, nlopt_algorithm algorithm, const Descent *descent)
{
    enum { CALLS_PER_EVALUATION = 20 }; /* a solver that only revisits points has stalled */
    const Objective *objective = search->objective;
    double lower[MAX_AXES], upper[MAX_AXES], x[MAX_AXES], step[MAX_AXES], value = 0;
    for (int k = 0; k < objective->axes; k++) {
        const int levels = objective->axis[k].levels;
        lower[k] = levels > 1 ? -0.5 : 0;
        upper[k] = levels > 1 ? levels - 0.5 : 0;
        x[k] = descent ? descent->point.at[k] : 0;
        step[k] = descent ? descent->step[k] : 1;
        step[k] *= 2 * x[k] < levels - 1 ? 1 : -1; /* to the side that has room */
    }

    nlopt_require();
    Run run = {search, nlopt.create(algorithm, (unsigned)objective->axes)};
    if (!run.solver || nlopt.set_initial_step(run.solver, step) < 0)
        refuse("no memory for the search");
    nlopt.set_min_objective(run.solver, rounded_value, &run);
    nlopt.set_lower_bounds(run.solver, lower);
    nlopt.set_upper_bounds(run.solver, upper);
    nlopt.set_xtol_abs1(run.solver, 0.5);
    nlopt.set_maxeval(run.solver, CALLS_PER_EVALUATION * search->pause);
    if (nlopt.optimize(run.solver, x, &value) == NLOPT_OUT_OF_MEMORY)
        refuse("no memory for the search");
    nlopt.destroy(run.solver);
    return !search_is_paused(search);
}

void direct(Search *search)
{
    solve(search, NLOPT_GN_DIRECT_L, NULL);
}

bool nelder_mead(Search *search, Descent *descent)
{
    return solve(search, NLOPT_LN_NELDERMEAD, descent);
}

bool subplex(Search *search, Descent *descent)
{
    return solve(search, NLOPT_LN_SBPLX, descent);
}
