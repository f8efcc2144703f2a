/* flag eig and flag svd */
#include <math.h>
#include <stdlib.h>

#include "support/program/cli.h"

#define PAIR BANNER("array real symmetric") "2 2\n2\n1\n2\n"

/* An m x n matrix with three diagonals. */
static void write_band(long m, long n, double below, double diagonal, double above)
{
    cli(0,
        "awk 'BEGIN { for (j = 1; j <= %ld; j++) for (i = j - 1; i <= j + 1; i++)"
        " if (i >= 1 && i <= %ld) print i, j, (i < j ? \"%g\" : i > j ? \"%g\" : \"%g\") }' "
        ">entries"
        " && { printf %%s '%s'; echo %ld %ld $(wc -l <entries); cat entries; } >band.mtx",
        n, m, above, below, diagonal, BANNER("coordinate real general"), m, n);
}

static const json_t *found(const char *arguments)
{
    const json_t *record = cli(0, "flag %s --json", arguments).json;
    describe_case("%s", arguments);
    assert_string_equal(text_of(record, "status"), "ok");
    assert_that(number_of(record, "residual") < 30);
    assert_that(number_of(record, "count") == json_array_size(json_object_get(record, "values")));
    return record;
}

static double value_at(const json_t *record, size_t k)
{
    const json_t *value = json_array_get(json_object_get(record, "values"), k);
    assert_that(json_is_real(value));
    return json_real_value(value);
}

static void assert_values(const char *arguments, size_t count, const double *expected)
{
    const json_t *record = found(arguments);
    assert_that(number_of(record, "count") == count);
    for (size_t k = 0; k < count; k++)
        assert_that(fabs(value_at(record, k) - expected[k]) <=
                    1e-14 * fmax(fabs(expected[0]), fabs(expected[count - 1])));
}

#define ASSERT_VALUES(arguments, ...)                                                              \
    assert_values(arguments, COUNT(((double[]){__VA_ARGS__})), (double[]){__VA_ARGS__})

/* Its size, and then the magnitudes of its elements. */
static const char *magnitudes_in(const char *name)
{
    return cli(0,
               "grep -v '^%%' %s | awk 'NR == 1 { printf \"%%s\", $0; next }"
               " { printf \" %%.4f\", sqrt($1 * $1 + $2 * $2) }'",
               name)
        .output;
}

static void assert_status(int code, const char *arguments, const char *status, const char *cause)
{
    const cli_result result = cli(code, "flag %s --json", arguments);
    assert_string_equal(text_of(result.json, "status"), status);
    assert_that(is_null(result.json, "values"));
    assert_contains(result.messages, cause);
}

TEST(eigenvalues_ascend_and_have_their_vectors)
{
    scratch_file("a.mtx", BANNER("array complex hermitian") "3 3\n2 0\n0 1\n0 0\n2 0\n0 0\n-5 0\n");
    ASSERT_VALUES("eig a.mtx", -5, 1, 3);
    ASSERT_VALUES("eig a.mtx --smallest 2", -5, 1);
    ASSERT_VALUES("eig - --largest 2 <a.mtx", 1, 3);
    assert_that(number_of(found("eig a.mtx --largest 1 --vectors x.mtx"), "first") == 3);
    assert_string_equal(magnitudes_in("x.mtx"), "3 1 0.7071 0.7071 0.0000");
    cli(0, "flag eig a.mtx --smallest 1 --vectors - >x.mtx");
    assert_string_equal(magnitudes_in("x.mtx"), "3 1 0.0000 0.0000 1.0000");

    scratch_file("a.mtx", BANNER("array real general") "1 1\n0.1\n");
    assert_contains(cli(0, "flag eig a.mtx").output, "\nvalues\n0.10000000000000001\n");
}

TEST(a_pencil_has_vectors_of_length_1_in_its_b)
{
    scratch_file("a.mtx", PAIR);
    scratch_file("b.mtx", BANNER("coordinate complex hermitian") "2 2 2\n1 1 4 0\n2 2 4 0\n");
    ASSERT_VALUES("eig a.mtx b.mtx", 0.25, 0.75);
    ASSERT_VALUES("eig a.mtx b.mtx --largest 1 --vectors x.mtx", 0.75);
    assert_string_equal(magnitudes_in("x.mtx"), "2 1 0.3536 0.3536");

    scratch_file("b.mtx", BANNER("array real symmetric") "2 2\n1\n2\n1\n");
    assert_status(1, "eig a.mtx b.mtx --vectors y.mtx", "not_positive_definite",
                  "b.mtx is not positive definite at column 2");
    assert_null(file_text(scratch_path("y.mtx")));
}

TEST(singular_values_descend_and_have_their_vectors)
{
    scratch_file("a.mtx", BANNER("coordinate real general") "2 3 2\n1 3 -2\n2 1 7\n");
    ASSERT_VALUES("svd a.mtx", 7, 2);
    ASSERT_VALUES("svd a.mtx --smallest 1", 2);
    ASSERT_VALUES("svd a.mtx --largest 1 -v v.mtx", 7);
    assert_string_equal(magnitudes_in("v.mtx"), "3 1 1.0000 0.0000 0.0000");
    ASSERT_VALUES("svd a.mtx --smallest 1 -u u.mtx -v v.mtx", 2);
    assert_string_equal(magnitudes_in("u.mtx"), "2 1 1.0000 0.0000");
    assert_string_equal(magnitudes_in("v.mtx"), "3 1 0.0000 0.0000 1.0000");
}

TEST(empty_zero_and_extreme_matrices_pass)
{
    scratch_file("a.mtx", BANNER("array real general") "0 0\n");
    found("eig a.mtx --vectors x.mtx");
    found("eig a.mtx a.mtx");
    found("svd a.mtx -u u.mtx");
    assert_contains(cli(0, "flag svd a.mtx --plot a.svg").messages, "a.svg is not written");

    static const double scales[] = {0, 1e-310, 1e-300, 1e300};
    static const char *const lines[] = {"eig band.mtx", "eig band.mtx --largest 2 --vectors x.mtx",
                                        "svd band.mtx", "svd band.mtx -u u.mtx"};
    for (size_t k = 0; k < COUNT(scales); k++)
        for (long n = 3; n <= 100; n += 97) {
            write_band(n, n, -scales[k], 2 * scales[k], -scales[k]);
            for (size_t line = 0; line < COUNT(lines); line++)
                found(lines[line]);
        }
    scratch_file("a.mtx", BANNER("array real symmetric") "2 2\n1e308\n1e308\n1e308\n");
    assert_status(1, "eig a.mtx", "inaccurate", "overflow");
    assert_status(1, "svd a.mtx", "inaccurate", "overflow");
}

/* Dense, it would take 320 GB. */
TEST(a_long_band_is_never_dense)
{
    enum { N = 200000 };
    write_band(N, N, -1, 2, -1);
    const double largest = 2 + 2 * cos(M_PI / (N + 1)), next = 2 + 2 * cos(2 * M_PI / (N + 1));
    ASSERT_VALUES("eig band.mtx --largest 2", next, largest);
    assert_refused("flag svd band.mtx -u u.mtx", "bytes");
}

TEST(a_band_has_the_singular_values_of_its_dense_form)
{
    static const long shapes[][2] = {{100, 100}, {130, 100}, {100, 130}};
    for (size_t k = 0; k < COUNT(shapes); k++) {
        write_band(shapes[k][0], shapes[k][1], 1, (double)k, k == 1 ? 0 : -3);
        const json_t *band = found("svd band.mtx"), *dense = found("svd band.mtx -u u.mtx");
        assert_that(number_of(band, "kl") == 1 && !json_object_get(dense, "kl"));
        for (size_t j = 0; j < 100; j++)
            assert_that(fabs(value_at(band, j) - value_at(dense, j)) < 1e-13);
        assert_that(fabs(value_at(found("svd band.mtx --smallest 2"), 0) - value_at(band, 98)) <
                    1e-13);
    }
}

TEST(what_is_not_hermitian_is_named)
{
    scratch_file("a.mtx", PAIR);
    scratch_file("b.mtx", BANNER("array real general") "2 2\n0\n1\n1.0000000000000002\n0\n");
    ASSERT_VALUES("eig b.mtx", -1, 1);
    scratch_file("b.mtx", BANNER("array real general") "2 2\n2\n1\n1.001\n2\n");
    assert_status(2, "eig b.mtx", "not_hermitian", "entry (2, 1) differs from entry (1, 2)");
    assert_status(2, "eig a.mtx b.mtx", "not_hermitian", "b.mtx is not symmetric");
    write_band(40, 40, 1, 2, 0);
    assert_status(2, "eig band.mtx", "not_hermitian", "entry (2, 1)");
    write_band(3, 2, 1, 2, 1);
    assert_status(2, "eig band.mtx", "not_square", "flag svd");
}

TEST(bad_input_and_options_are_refused)
{
    scratch_file("a.mtx", PAIR);
    scratch_file("one.mtx", BANNER("array real general") "1 1\n1\n");
    scratch_file("nan.mtx", BANNER("array real general") "1 1\nNaN\n");
    assert_refused("flag eig nan.mtx", "nan.mtx:3");
    assert_refused("flag svd nan.mtx", "NaN");
    assert_refused("flag eig a.mtx one.mtx", "a.mtx is 2 x 2, but one.mtx is 1 x 1");
    assert_refused("flag eig a.mtx --largest 3", "only 2 eigenvalues");
    assert_refused("flag svd a.mtx --smallest 0", "--smallest");
    assert_refused("flag svd a.mtx --smallest 1 --largest 1", "not both");
    assert_refused("flag eig - - <a.mtx", "only one of A and B");
    assert_refused("flag eig one.mtx a.mtx --vectors a.mtx", "is the input");
    assert_refused("flag eig none.mtx --vectors nowhere/x.mtx", "--vectors: cannot write");
    assert_refused("flag eig a.mtx --vectors - --json", "both ask for standard output");
    assert_refused("flag svd a.mtx -u - -v -", "only one of -u and -v");
    assert_refused("flag svd a.mtx -u x.mtx -v ./x.mtx", "a file each");
    assert_refused("flag svd a.mtx --plot a.png", "must end in .svg");
}

TEST(the_plot_shows_values_of_either_sign)
{
    require_program("gnuplot");
    write_band(1100, 1100, 1, 0, 1);
    cli(0, "mv band.mtx '<&>.mtx' && flag eig '<&>.mtx' --plot a.svg");
    assert_contains(file_text(scratch_path("a.svg")), "eigenvalues of &lt;&amp;>.mtx");
    assert_contains(file_text(scratch_path("a.svg")), ">-2<");
    scratch_file("a.mtx", BANNER("array real general") "2 2\n1\n0\n0\n1e-8\n");
    cli(0, "flag svd a.mtx --plot a.svg && flag svd a.mtx --largest 1 --plot b.svg");
    assert_contains(file_text(scratch_path("a.svg")), ">1e-06<");
}

TEST(a_terminal_sees_the_stages)
{
    require_program("script");
    write_band(200, 200, 1, 2, 3);
    assert_contains(cli(0, "script -qec 'flag svd band.mtx -u u.mtx' /dev/null").output,
                    "flag: singular values: to bidiagonal");
}

static double sum_of_squares(const json_t *record)
{
    double sum = 0;
    for (size_t k = 0; k < (size_t)number_of(record, "count"); k++)
        sum += value_at(record, k) * value_at(record, k);
    return sum;
}

TEST(outside_files_have_their_norms_and_determinants)
{
    for (const known_matrix *known = known_matrices(); known->path; known++) {
        if (known->n > 900 && !on_gpu())
            continue;
        char *path = realpath(known->path, NULL);
        scratch_defer(free, path);
        const double norm = sqrt(sum_of_squares(found(scratch_text("svd '%s'", path))));
        assert_that(fabs(norm - known->frobenius) < 1e-12 * norm);
        if (!known->positive_definite)
            continue;
        const json_t *record = found(scratch_text("eig '%s' --vectors x.mtx", path));
        double sum = 0;
        for (long k = 0; k < known->n; k++)
            sum += log(value_at(record, (size_t)k));
        assert_that(fabs(sum - known->log_determinant) < 1e-8 * sum);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(eigenvalues_ascend_and_have_their_vectors),
        library_test(a_pencil_has_vectors_of_length_1_in_its_b),
        library_test(singular_values_descend_and_have_their_vectors),
        library_test(empty_zero_and_extreme_matrices_pass),
        library_test(a_long_band_is_never_dense),
        library_test(a_band_has_the_singular_values_of_its_dense_form),
        library_test(what_is_not_hermitian_is_named),
        library_test(bad_input_and_options_are_refused),
        library_test(the_plot_shows_values_of_either_sign),
        library_test(a_terminal_sees_the_stages),
        library_test(outside_files_have_their_norms_and_determinants),
    };
    return RUN_TESTS(tests, argc, argv);
}
