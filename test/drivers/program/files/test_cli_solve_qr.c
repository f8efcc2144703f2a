/* flag solve by QR: least squares, and systems with many solutions. */
#include <math.h>
#include <stdlib.h>

#include "support/program/cli.h"

#define REAL BANNER("array real general")
#define COMPLEX BANNER("array complex general")

static cli_result solve(const char *A, const char *B, const char *options)
{
    scratch_file("A.mtx", A);
    scratch_file("B.mtx", B);
    const cli_result result = cli(0, "flag solve A.mtx B.mtx -o X.mtx --json %s", options);
    assert_string_equal(text_of(result.json, "status"), "ok");
    assert_string_equal(text_of(result.json, "method"), "qr");
    return result;
}

/* The numbers of X.mtx, after its banner and its size. */
static void assert_solution(size_t count, const double *expected)
{
    const char *at = strchr(strchr(file_text(scratch_path("X.mtx")), '\n') + 1, '\n');
    for (size_t k = 0; k < count; k++) {
        char *end = NULL;
        assert_that(fabs(strtod(at, &end) - expected[k]) < 1e-13 && end != at);
        at = end;
    }
    assert_string_equal(at, "\n");
}

/* The line through (0, 0), (1, 0) and (2, 6) misses them by 1, -2 and 1. */
TEST(an_inconsistent_system_gets_its_residual_norm)
{
    const cli_result line =
        solve(REAL "3 2\n1\n1\n1\n0\n1\n2\n", REAL "3 2\n0\n0\n6\n1\n2\n3\n", "--refine");
    assert_solution(4, (double[]){-1, 3, 1, 1});
    assert_that(number_of(line.json, "rank") == 2 && is_null(line.json, "warning"));
    assert_that(fabs(number_of(line.json, "residual_norm") - sqrt(6)) < 1e-14);
    assert_contains(line.messages, "not refined");
}

TEST(a_wide_system_gets_the_least_norm)
{
    const cli_result wide = solve(COMPLEX "1 2\n3 0\n0 4\n", REAL "1 1\n25\n", "");
    assert_solution(4, (double[]){3, 0, 0, -4});
    assert_that(number_of(wide.json, "rank") == 1 && is_null(wide.json, "warning"));
}

TEST(a_loss_of_rank_is_solved_with_a_warning)
{
    const cli_result tall = solve(REAL "3 2\n1\n1\n1\n1\n1\n1\n", REAL "3 1\n1\n2\n3\n", "");
    assert_solution(2, (double[]){1, 1});
    assert_string_equal(text_of(tall.json, "warning"), "rank_deficient");
    assert_contains(tall.messages, "A.mtx has rank 1, not 2");

    const char *A = REAL "3 3\n1\n4\n7\n2\n5\n8\n3\n6\n9\n";
    const cli_result square = solve(A, A, "--method qr");
    assert_solution(
        9, (double[]){5 / 6., 2 / 6., -1 / 6., 2 / 6., 2 / 6., 2 / 6., -1 / 6., 2 / 6., 5 / 6.});
    assert_that(number_of(square.json, "rank") == 2);
    assert_string_equal(text_of(square.json, "warning"), "rank_deficient");

    const cli_result zero = solve(REAL "1 2\n0\n0\n", REAL "1 1\n5\n", "");
    assert_solution(2, (double[]){0, 0});
    assert_that(number_of(zero.json, "rank") == 0 && number_of(zero.json, "residual_norm") == 5);
}

/* A^H r would overflow or vanish. */
TEST(the_check_holds_at_the_ends_of_the_range)
{
    static const char *const scales[] = {"e200", "e-200"};
    for (size_t k = 0; k < COUNT(scales); k++) {
        const char *e = scales[k];
        solve(scratch_text(REAL "2 1\n3%s\n4%s\n", e, e), scratch_text(REAL "2 1\n25%s\n0\n", e),
              "");
        assert_solution(1, (double[]){3});
    }
    scratch_file("A.mtx", REAL "2 1\n1e-300\n1e-300\n");
    scratch_file("B.mtx", REAL "2 1\n1e300\n0\n");
    assert_string_equal(text_of(cli(1, "flag solve A.mtx B.mtx --json").json, "status"),
                        "inaccurate");
}

TEST(a_surveying_problem_has_full_rank)
{
    bool met = false;
    for (const known_matrix *known = known_matrices(); known->path; known++) {
        if (!strstr(known->path, "/ash219."))
            continue;
        char *path = realpath(known->path, NULL);
        scratch_defer(free, path);
        const json_t *result = cli(0, "flag solve '%s' -o X.mtx --json", path).json;
        assert_that(number_of(result, "m") == 219 && number_of(result, "rank") == 85);

        double ones[85];
        for (size_t k = 0; k < COUNT(ones); k++)
            ones[k] = 1;
        assert_solution(COUNT(ones), ones);
        met = true;
    }
    assert_that(met);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(an_inconsistent_system_gets_its_residual_norm),
        library_test(a_wide_system_gets_the_least_norm),
        library_test(a_loss_of_rank_is_solved_with_a_warning),
        library_test(the_check_holds_at_the_ends_of_the_range),
        library_test(a_surveying_problem_has_full_rank),
    };
    return RUN_TESTS(tests, argc, argv);
}
