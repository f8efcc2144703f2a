#include "growth.h"

#include <sys/resource.h>

#include "support/harness.h"

static double seconds_of(int who)
{
    struct rusage usage;
    assert_that(getrusage(who, &usage) == 0);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

static double seconds_for(sized_step *prepare, sized_step *job, int size)
{
    prepare(size);
    const double before = seconds_of(RUSAGE_THREAD) + seconds_of(RUSAGE_CHILDREN);
    job(size);
    return seconds_of(RUSAGE_THREAD) + seconds_of(RUSAGE_CHILDREN) - before;
}

void assert_linear_time(sized_step *prepare, sized_step *job, int size)
{
    const double tick = 0.01;
    const double small = seconds_for(prepare, job, size);
    const double large = seconds_for(prepare, job, 16 * size);
    if (!(large < 2 * 16 * (small + tick)))
        fail_case("size %d took %.3f s, and 16 times that %.3f s", size, small, large);
}
