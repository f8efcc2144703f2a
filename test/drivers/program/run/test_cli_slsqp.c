/* SLSQP in the flag program, which is also its test on problems of some size. */
#include <math.h>

#include "support/program/cli.h"

TEST(both_qr_methods_and_the_peer_reach_one_optimum)
{
    const json_t *rows =
        passed_rows(cli(0, "flag run slsqp -n 150 --peer --breakdown --json").json, 3);
    assert_string_equal(column_of(rows, "variant"), "default streams peer");
    const json_t *first = json_array_get(rows, 0);
    for (size_t k = 0; k < 3; k++) {
        const json_t *row = json_array_get(rows, k);
        assert_that(!truth_of(row, "capped") && number_of(row, "m") == 75);
        assert_that(fabs(number_of(row, "objective") - number_of(first, "objective")) < 1e-7);
    }
    assert_that(number_of(first, "residual") < 0.1 && number_of(first, "nonnegative_seconds") > 0);
    assert_that(number_of(first, "nonnegative_seconds") < number_of(first, "subproblem_seconds"));
    assert_that(number_of(first, "subproblem_seconds") + number_of(first, "bfgs_seconds") <
                number_of(first, "traced_seconds"));
}

TEST(a_peer_that_runs_out_of_time_says_so)
{
    const json_t *rows =
        cli(0, "flag run slsqp -n 120 --variant default --peer --timeout 0.001 --json").json;
    const json_t *peer = json_array_get(rows, 1);
    assert_that(truth_of(peer, "capped") && is_null(peer, "objective"));
    assert_that(number_of(peer, "seconds") == 0.001);
}

TEST(the_benchmark_has_nlopt_as_its_peer)
{
    const json_t *rows = passed_rows(cli(0, "flag bench --only slsqp-d-100 --json").json, 1);
    assert_string_equal(column_of(rows, "peer"), "NLopt LD_SLSQP");
    assert_that(number_of(json_array_get(rows, 0), "ratio") > 0);
    assert_refused("flag run slsqp --timeout 5", "add --peer");
    assert_refused("flag run slsqp -n 100000000", "bytes");
    assert_refused("flag try x.c --op slsqp", "slsqp");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(both_qr_methods_and_the_peer_reach_one_optimum),
        library_test(a_peer_that_runs_out_of_time_says_so),
        library_test(the_benchmark_has_nlopt_as_its_peer),
    };
    return RUN_TESTS(tests, argc, argv);
}
