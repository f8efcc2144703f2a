/* The simplex method on long chains of rows: its crash basis, its monitor and its time limit. */
#include <flag.h>
#include <math.h>

#include "support/harness.h"
#include "support/operand.h"
#include "support/scratch.h"
#include "support/solvers/lp.h"

/* Minimize the sum of x >= 0, with x(i) + link x(i + 1) from 1 to `upper`. A is m x m. */
typedef struct chain {
    FLAG_Dim m;
    double link, upper;
} chain;

typedef struct run {
    double seconds;
    FLAG_Dim stop_at;
    FLAG_Simplex_progress seen[16];
    size_t calls;

    FLAG_Simplex_outcome outcome;
    double objective;
    FLAG_Dim iterations;
} run;

static bool watch(const FLAG_Simplex_progress *progress, void *data)
{
    run *r = data;
    if (r->calls < COUNT(r->seen))
        r->seen[r->calls++] = *progress;
    return progress->iterations != r->stop_at;
}

static FLAG_Obj placed(dense A)
{
    return place(FLAG_DOUBLE, ALIGNED_COLUMNS, A)->view;
}

static FLAG_Obj bounds_of(FLAG_Dim count, double lower, double upper)
{
    const dense bounds = filled(count, 2, lower);
    assign(window(bounds, 0, 1, count, 1), filled(count, 1, upper));
    return placed(bounds);
}

static FLAG_Error solve(chain p, run *r)
{
    const FLAG_Dim count = 2 * p.m - 1;
    FLAG_Dim *rows = scratch_memory((size_t)count * sizeof *rows);
    FLAG_Dim *columns = scratch_memory((size_t)count * sizeof *columns);
    double *values = scratch_memory((size_t)count * sizeof *values);
    for (FLAG_Dim k = 0; k < count; k++) {
        rows[k] = k / 2;
        columns[k] = (k + 1) / 2;
        values[k] = k % 2 ? p.link : 1.0;
    }
    FLAG_Obj A;
    assert_success(
        FLAG_Sparse_create_from_triplets(FLAG_DOUBLE, p.m, p.m, count, rows, columns, values, &A));
    const dense ones = filled(p.m, 1, 1);
    const FLAG_Error error =
        FLAG_Simplex_monitored(A, placed(ones), bounds_of(p.m, 1, p.upper), bounds_of(p.m, 0, INF),
                               placed(ones), placed(ones), FLAG_SIMPLEX_DEFAULT_LIMIT, r->seconds,
                               watch, r, &r->outcome, &r->objective, &r->iterations);
    FLAG_Obj_free(&A);
    return error;
}

static run checked(chain p, double optimum)
{
    run r = {.seconds = INF};
    assert_success(solve(p, &r));
    assert_that(r.outcome == FLAG_SIMPLEX_OPTIMAL && fabs(r.objective / optimum - 1) < 1e-10);
    return r;
}

/* From the last up, the unknowns are 2/3 + (-1/2)^k / 3. Dense factors would take 320 GB. */
TEST(a_triangle_of_equations_takes_no_step)
{
    enum { M = 100000 };
    assert_int_equal(checked((chain){M, 0.5, 1}, 2.0 * M / 3 + 2.0 / 9).iterations, 0);
}

/* Every other unknown is 1. Each step can mend two rows at most. */
static const chain cover = {600, 1, INF};

TEST(the_monitor_sees_every_hundredth_step)
{
    const run r = checked(cover, 300);
    assert_that(r.calls >= 3 && (FLAG_Dim)r.calls == r.iterations / 100);
    assert_that(r.seen[0].violation > 0 && r.seen[0].objective > 0 && r.seen[0].objective <= 100);
    for (size_t k = 0; k < r.calls; k++) {
        assert_int_equal(r.seen[k].iterations, 100 * (k + 1));
        assert_that(r.seen[k].seconds > (k > 0 ? r.seen[k - 1].seconds : 0));
    }
}

TEST(the_monitor_and_the_clock_stop_the_method)
{
    run r = {.seconds = INF, .stop_at = 200};
    assert_success(solve(cover, &r));
    assert_that(r.outcome == FLAG_SIMPLEX_LIMIT && r.iterations == 200 && r.calls == 2);
    assert_that(r.objective == r.seen[1].objective);

    r = (run){.seconds = 0};
    assert_success(solve(cover, &r));
    assert_that(r.outcome == FLAG_SIMPLEX_LIMIT && r.iterations == 0);
}

TEST(a_time_that_is_none_is_refused)
{
    const double times[] = {-1, NAN};
    for (size_t k = 0; k < COUNT(times); k++)
        assert_error(solve(cover, &(run){.seconds = times[k]}), FLAG_ERROR_ARGUMENT,
                     "FLAG_Simplex_monitored", "seconds is");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_triangle_of_equations_takes_no_step),
        library_test(the_monitor_sees_every_hundredth_step),
        library_test(the_monitor_and_the_clock_stop_the_method),
        library_test(a_time_that_is_none_is_refused),
    };
    return RUN_TESTS(tests, argc, argv);
}
