/* flag solve on bands. */
#include <math.h>
#include <sys/resource.h>

#include "support/program/cli.h"

/* Writes an m x n matrix with these three diagonals. */
static void write_tridiagonal(long m, long n, double below, double diagonal, double above)
{
    FILE *file = fopen(scratch_path("a.mtx"), "w");
    assert_non_null(file);
    fputs(BANNER("coordinate real general"), file);
    fprintf(file, "%ld %ld %ld\n", m, n, 3 * n - 1 - (m == n));
    for (long j = 1; j <= n; j++)
        for (long i = j > 1 ? j - 1 : 1; i <= j + 1 && i <= m; i++)
            fprintf(file, "%ld %ld %g\n", i, j, i < j ? above : i > j ? below : diagonal);
    assert_int_equal(fclose(file), 0);
}

static const json_t *solve(int status, const char *arguments)
{
    return cli(status, "flag solve %s --json --backend host", arguments).json;
}

static void assert_band(const json_t *record, int kl, int ku)
{
    assert_string_equal(text_of(record, "status"), "ok");
    assert_string_equal(text_of(record, "method"), "band");
    assert_that(number_of(record, "kl") == kl && number_of(record, "ku") == ku);
    assert_that(number_of(record, "residual") < 30);
}

/* The system keeps only the peak of all children, so the test that asks for it comes first. */
static long peak_bytes(void)
{
    struct rusage usage;
    assert_int_equal(getrusage(RUSAGE_CHILDREN, &usage), 0);
    return 1024 * usage.ru_maxrss;
}

/* With CUDA's libraries the program starts at up to 280 MB. So 220 bytes a row keep a million rows
   under 500 MB. */
TEST(a_long_tridiagonal_file_is_never_dense)
{
    const long n = 200000;
    write_tridiagonal(n, n, 1, 3, -1);
    cli(0, "flag info --backend host");
    const long start = peak_bytes();
    assert_band(solve(0, "a.mtx"), 1, 1);
#ifdef __SANITIZE_ADDRESS__
    (void)start;
#else
    assert_in_range(peak_bytes() - start, 0, 220 * n);
#endif
}

/* This one runs on the backend under test. */
TEST(a_band_that_needs_pivots_is_solved_for_a_complex_side)
{
    write_tridiagonal(4, 4, 1, 0, 1);
    scratch_file("b.mtx", BANNER("array complex general") "4 1\n2 0\n4 0\n6 0\n3 0\n");
    assert_band(cli(0, "flag solve a.mtx b.mtx --method band -o x.mtx --json").json, 1, 1);
    assert_string_equal(cli(0, "tail -n 4 x.mtx | awk '{ printf \"%%g \", $1 }'").output,
                        "1 2 3 4 ");
}

TEST(only_auto_and_band_take_bands)
{
    write_tridiagonal(40, 40, -1, 4, -1);
    assert_band(solve(0, "- <a.mtx --refine"), 1, 1);
    const json_t *record = solve(0, "a.mtx --method lu");
    assert_string_equal(text_of(record, "method"), "lu");
    assert_null(json_object_get(record, "kl"));

    scratch_file("a.mtx", BANNER("array real general") "3 3\n4\n1\n1\n0\n4\n1\n0\n0\n4\n");
    assert_string_equal(text_of(solve(0, "a.mtx"), "method"), "lu");
    assert_band(solve(0, "a.mtx --method band"), 2, 0);
}

TEST(a_tall_band_gives_least_squares)
{
    write_tridiagonal(41, 40, 1, 3, -1);
    scratch_file("b.mtx", BANNER("coordinate real general") "41 1 2\n1 1 5\n41 1 7\n");
    const json_t *record = solve(0, "a.mtx b.mtx");
    assert_band(record, 1, 1);
    const double dense = number_of(solve(0, "a.mtx b.mtx --method qr"), "residual_norm");
    assert_that(dense > 1 && fabs(number_of(record, "residual_norm") - dense) < 1e-12 * dense);
}

TEST(a_singular_band_names_its_column)
{
    write_tridiagonal(41, 41, 1, 0, 1);
    const json_t *record = solve(1, "a.mtx");
    assert_string_equal(text_of(record, "status"), "singular");
    assert_that(number_of(record, "column") == 41);
}

TEST(a_long_band_that_has_lost_rank_names_no_column)
{
    write_tridiagonal(9001, 9000, 0, 0, 1);
    const json_t *record = solve(1, "a.mtx");
    assert_string_equal(text_of(record, "status"), "singular");
    assert_null(json_object_get(record, "column"));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_long_tridiagonal_file_is_never_dense),
        library_test(a_band_that_needs_pivots_is_solved_for_a_complex_side),
        library_test(only_auto_and_band_take_bands),
        library_test(a_tall_band_gives_least_squares),
        library_test(a_singular_band_names_its_column),
        library_test(a_long_band_that_has_lost_rank_names_no_column),
    };
    return RUN_TESTS(tests, argc, argv);
}
