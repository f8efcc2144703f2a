#include "workspace.h"

#include <limits.h>
#include <math.h>

#include "spectral.h"

bool is_query(Workspace given)
{
    return *given.lwork == QUERY || (given.lrwork && *given.lrwork == QUERY) ||
           (given.liwork && *given.liwork == QUERY);
}

/* The largest int that is also a float. No more is asked of a caller whose lengths are ints. */
static const double LONGEST = 0x1p31 - 0x1p7;

static bool suffices(Int length, double least)
{
    return !length || *length >= fmax(1, fmin(least, LONGEST));
}

void job_demand_workspace(Job *job, int argument, Workspace given, Lengths least)
{
    if (is_query(given))
        return;
    job_demand(job, argument, suffices(given.lwork, least.work));
    job_demand(job, argument + 2, suffices(given.lrwork, least.rwork));
    job_demand(job, argument + (given.lrwork ? 4 : 2), suffices(given.liwork, least.iwork));
}

static double countable(const Job *job, double length)
{
    const bool has_no_limit = job->routine->symbol->family->has_64_bit_integers;
    return fmax(1, has_no_limit ? length : fmin(length, LONGEST));
}

void job_advise_workspace(const Job *job, Workspace given, Lengths best)
{
    if (!job_is_ours(job))
        return;
    store_real(job->routine->type, given.work, countable(job, best.work));
    if (given.rwork)
        store_real(real_type(job->routine), given.rwork, countable(job, best.rwork));
    if (given.iwork)
        job_set_integer(job, given.iwork, 0, at_least_1((int)fmin(best.iwork, INT_MAX)));
}
