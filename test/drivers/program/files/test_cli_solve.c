/* flag solve. The small systems have factors and solutions that are exact in binary. */
#include <math.h>
#include <stdlib.h>

#include "support/program/cli.h"

#define REAL BANNER("array real general")
#define COMPLEX BANNER("array complex general")

static void write_system(const char *A, const char *B)
{
    scratch_file("A.mtx", A);
    scratch_file("B.mtx", B);
}

/* Zeros may come with either sign. */
static void assert_solution(const char *method, const char *A, const char *B, const char *X)
{
    write_system(A, B);
    const json_t *result = cli(0, "flag solve A.mtx B.mtx -o X.mtx --json").json;
    assert_string_equal(text_of(result, "status"), "ok");
    assert_string_equal(text_of(result, "method"), method);
    assert_that(is_null(result, "warning") && number_of(result, "rcond") > 0.1);
    assert_that(number_of(result, "residual") == 0);
    assert_string_equal(cli(0, "sed -E 's/-0( |$)/0\\1/g' X.mtx").output, X);
}

TEST(real_systems)
{
    assert_solution("chol", REAL "2 2\n4\n2\n2\n5\n", REAL "2 3\n8\n12\n-4\n-2\n0\n0\n",
                    REAL "2 3\n1\n2\n-1\n0\n0\n0\n");
    assert_solution("chol", REAL "0 0\n", REAL "0 1\n", REAL "0 1\n");
}

TEST(real_and_complex_mix)
{
    assert_solution("chol", REAL "2 2\n4\n2\n2\n5\n", COMPLEX "2 1\n8 4\n12 2\n",
                    COMPLEX "2 1\n1 1\n2 0\n");
    assert_solution("chol", BANNER("array complex hermitian") "2 2\n4 0\n0 2\n5 0\n",
                    REAL "2 1\n16\n0\n", COMPLEX "2 1\n5 0\n0 -2\n");
}

/* Cholesky gets as far as the second column of the symmetric one, and overwrites the first. */
TEST(auto_falls_back_to_lu)
{
    assert_solution("lu", REAL "2 2\n4\n8\n8\n4\n", REAL "2 1\n20\n16\n", REAL "2 1\n1\n2\n");
    assert_solution("lu", REAL "2 2\n0\n1\n2\n0\n", REAL "2 1\n6\n5\n", REAL "2 1\n5\n3\n");
    assert_solution("lu", BANNER("array complex symmetric") "2 2\n0 0\n0 1\n0 0\n",
                    REAL "2 1\n1\n2\n", COMPLEX "2 1\n0 -2\n0 -1\n");
}

static void assert_inertia(const json_t *result, double positive, double negative, double zero)
{
    assert_string_equal(text_of(result, "method"), "ldl");
    assert_that(number_of(result, "positive") == positive);
    assert_that(number_of(result, "negative") == negative && number_of(result, "zero") == zero);
}

TEST(ldl_reports_the_inertia)
{
    write_system(BANNER("coordinate real symmetric") "3 3 4\n1 1 1\n2 2 1\n3 1 1\n3 2 1\n",
                 REAL "3 1\n4\n5\n3\n");
    assert_inertia(cli(0, "flag solve A.mtx B.mtx --method ldl -o X.mtx --json").json, 2, 1, 0);
    assert_string_equal(file_text(scratch_path("X.mtx")), REAL "3 1\n1\n2\n3\n");

    scratch_file("A.mtx", REAL "2 2\n-1\n1\n1\n-1\n");
    const json_t *singular = cli(1, "flag solve A.mtx --method ldl --json").json;
    assert_inertia(singular, 0, 1, 1);
    assert_that(number_of(singular, "column") == 2);

    scratch_file("A.mtx", BANNER("array complex symmetric") "2 2\n0 0\n0 1\n0 0\n");
    assert_null(json_object_get(cli(0, "flag solve A.mtx --method ldl --json").json, "positive"));
}

/* It is positive definite in single precision. */
TEST(ldl_finds_an_eigenvalue_that_is_barely_negative)
{
    const char *path = data_path("faults/mixed_indefinite.mtx");
    assert_inertia(cli(0, "flag solve %s --method ldl --json", path).json, 2, 1, 0);
}

TEST(ldl_refuses_other_matrices)
{
    scratch_file("A.mtx", REAL "2 2\n0\n1\n2\n0\n");
    const cli_result skew = cli(2, "flag solve A.mtx --method ldl --json");
    assert_string_equal(text_of(skew.json, "status"), "not_hermitian");
    assert_contains(skew.messages, "Hermitian or symmetric");
    scratch_file("A.mtx", REAL "2 1\n0\n1\n");
    assert_contains(cli(2, "flag solve A.mtx --method ldl").messages, "LDL requires a square");
    assert_refused("flag solve A.mtx --method ldl --mixed", "--mixed is for");
}

/* |A| is 7 and |inv(A)| is 7 / 16. */
TEST(each_method_reports_the_condition)
{
    scratch_file("A.mtx", REAL "2 2\n4\n2\n2\n5\n");
    static const char *const methods[] = {"chol", "lu", "ldl"};
    for (size_t k = 0; k < COUNT(methods); k++) {
        const json_t *result = cli(0, "flag solve A.mtx --method %s --json", methods[k]).json;
        assert_string_equal(text_of(result, "method"), methods[k]);
        assert_that(fabs(number_of(result, "rcond") - 16.0 / 49) < 1e-15);
        assert_null(json_object_get(result, "iterations"));
    }
}

TEST(a_matrix_singular_to_working_precision_is_solved_with_a_warning)
{
    scratch_file("A.mtx", REAL "2 2\n1\n1\n1\n1.0000000000000002\n");
    const cli_result result = cli(0, "flag solve A.mtx --method lu -o X.mtx --json");
    assert_string_equal(text_of(result.json, "status"), "ok");
    assert_string_equal(text_of(result.json, "warning"), "ill_conditioned");
    assert_contains(result.messages, "A.mtx is singular to working precision, with rcond 5.6e-17");
    assert_non_null(file_text(scratch_path("X.mtx")));
    assert_contains(cli(0, "flag solve A.mtx -o -").messages, "singular to working precision");
}

/* Wilkinson's matrix, whose last column doubles in each step of LU. */
TEST(refinement_mends_the_growth_of_lu)
{
    enum { N = 40 };
    const char *A = scratch_text("%s%d %d\n", REAL, N, N), *B = scratch_text("%s%d 1\n", REAL, N);
    for (int j = 0; j < N; j++) {
        for (int i = 0; i < N; i++)
            A = scratch_text("%s%d\n", A, i == j || j == N - 1 ? 1 : i > j ? -1 : 0);
        B = scratch_text("%s%.17g\n", B, sin(j + 1));
    }
    write_system(A, B);
    assert_that(number_of(cli(0, "flag solve A.mtx B.mtx --json").json, "residual") < 1);

    const json_t *refined = cli(0, "flag solve A.mtx B.mtx --refine --json").json;
    assert_that(number_of(refined, "iterations") >= 1);
    assert_that(number_of(refined, "backward_error") < 1e-15);
    assert_contains(cli(0, "flag solve A.mtx B.mtx --refine").output, "\nbackward_error ");
}

TEST(mixed_precision_says_its_steps_and_whether_it_fell_back)
{
    scratch_file("A.mtx", BANNER("coordinate real general") "4 4 4\n1 1 3\n2 2 -7\n3 3 1\n4 4 9\n");
    scratch_file("B.mtx", REAL "4 1\n0.1\n0.2\n0.3\n0.4\n");
    const json_t *result = cli(0, "flag solve A.mtx B.mtx --mixed --json").json;
    assert_string_equal(text_of(result, "method"), "lu");
    assert_that(truth_of(result, "fell_back") && number_of(result, "rcond") > 0.1);
    assert_that(number_of(result, "backward_error") < 1e-15);

    scratch_file("A.mtx", REAL "2 2\n3\n2e-30\n1\n-7e-30\n");
    scratch_file("b.mtx", REAL "2 1\n0.1\n0.3e-30\n");
    result = cli(0, "flag solve A.mtx b.mtx --mixed --json").json;
    assert_that(!truth_of(result, "fell_back") && is_null(result, "rcond"));
    assert_that(number_of(result, "iterations") >= 1 &&
                number_of(result, "backward_error") < 1e-15);

    scratch_file("A.mtx", REAL "2 2\n1\n1\n1\n1.000000000001\n");
    result = cli(0, "flag solve A.mtx --mixed --method chol --json").json;
    assert_that(truth_of(result, "fell_back") && number_of(result, "rcond") < 1e-12);

    assert_refused("flag solve A.mtx --mixed --method qr", "--method auto, chol or lu");
    assert_refused("flag solve A.mtx --mixed --refine", "always refines");
    assert_contains(cli(2, "flag solve B.mtx --mixed").messages, "without --mixed");
}

TEST(bench_sets_mixed_precision_beside_double)
{
    const cli_result own =
        cli(0, "flag bench --quick --json --only mixed-chol-d-256,mixed-lu-d-256");
    assert_contains(text_of(json_array_get(passed_rows(own.json, 2), 1), "peer"), "double");
    assert_that((strstr(own.messages, "fell back") != NULL) == on_gpu()); /* by its crossover */
}

TEST(pipes_and_the_default_right_hand_side)
{
    scratch_file("A.mtx", REAL "2 2\n4\n2\n2\n5\n");
    assert_string_equal(cli(0, "gzip <A.mtx | flag solve - --method chol -o -").output,
                        REAL "2 1\n1\n1\n");
}

TEST(standard_output_by_name_is_appended_to)
{
    scratch_file("A.mtx", REAL "1 1\n4\n");
    const char *log = scratch_file("log", "earlier\n");
    cli(0, "flag solve A.mtx -o /dev/stdout >>log");
    assert_contains(file_text(log), "earlier\n" REAL "1 1\n1\nstatus        ok\n");
}

/* A failure leaves an older X.mtx as it was. */
static cli_result assert_failure(const char *method, int code, const char *status)
{
    const char *X = scratch_file("X.mtx", "old");
    const cli_result result =
        cli(code, "flag solve A.mtx B.mtx -o X.mtx --method %s --json", method);
    assert_string_equal(text_of(result.json, "status"), status);
    assert_string_equal(file_text(X), "old");
    return result;
}

TEST(not_positive_definite_names_the_column)
{
    write_system(BANNER("coordinate real symmetric") "3 3 3\n1 1 4\n2 2 -1\n3 3 9\n",
                 REAL "3 1\n1\n1\n1\n");
    const cli_result result = assert_failure("chol", 1, "not_positive_definite");
    assert_that(number_of(result.json, "column") == 2 && is_null(result.json, "residual"));
    assert_contains(result.messages, "A.mtx is not positive definite at column 2");
}

TEST(singular_names_the_column)
{
    write_system(BANNER("array real symmetric") "3 3\n1\n1\n1\n1\n1\n1\n", REAL "3 1\n1\n1\n1\n");
    const cli_result result = assert_failure("auto", 1, "singular");
    assert_string_equal(text_of(result.json, "method"), "lu");
    assert_that(number_of(result.json, "column") == 2 && number_of(result.json, "rcond") == 0);
    assert_contains(result.messages, "A.mtx is singular at column 2");
}

/* The third row is twice the second minus the first, but its last pivot is not zero. */
#define HIDDEN(first_row_scale)                                                                    \
    REAL "3 3\n0.1" first_row_scale "\n0.4\n0.7\n0.2" first_row_scale                              \
         "\n0.5\n0.8\n0.3" first_row_scale "\n0.6\n0.9\n"

TEST(a_system_without_a_solution_fails_though_no_pivot_is_zero)
{
    static const char *const systems[][2] = {{HIDDEN(""), REAL "3 1\n0\n1\n0\n"},
                                             {HIDDEN(""), REAL "3 2\n1\n2\n3\n1\n2\n3.00001\n"},
                                             {HIDDEN("e-12"), REAL "3 1\n5e-12\n2\n3\n"}};
    static const char *const methods[] = {"auto", "band", "lu --refine", "auto --mixed"};
    for (size_t k = 0; k < COUNT(systems); k++) {
        write_system(systems[k][0], systems[k][1]);
        for (size_t how = 0; how < COUNT(methods); how++)
            assert_contains(assert_failure(methods[how], 1, "singular").messages, "--method qr");
    }
    assert_that(number_of(cli(0, "flag solve A.mtx B.mtx --method qr --json").json, "rank") == 2);
}

static void assert_warned(const char *A, const char *B)
{
    write_system(A, B);
    assert_string_equal(text_of(cli(0, "flag solve A.mtx B.mtx --json").json, "warning"),
                        "ill_conditioned");
}

TEST(an_ill_conditioned_system_with_a_solution_only_warns)
{
    assert_warned(REAL "2 2\n1\n1\n1\n1.0000000000000002\n", REAL "2 1\n3\n3\n");
    assert_warned(REAL "2 2\n1\n0\n0\n1e-30\n", REAL "2 1\n1\n1\n");
    assert_warned(REAL "2 2\n1\n0\n1e20\n1\n", REAL "2 1\n0.1\n0.3\n");
}

/* A chain of springs with free ends balances just if its loads do. */
TEST(a_long_band_without_a_solution_fails)
{
    cli(0, "awk 'BEGIN { n = 20000; print \"%%%%MatrixMarket matrix coordinate real symmetric\";"
           "print n, n, 3 * (n - 1); for (i = 1; i < n; i++) { k = 1 + i %% 7 / 10;"
           "print i, i, k; print i + 1, i + 1, k; print i + 1, i, -k } }' >A.mtx");
    scratch_file("B.mtx", BANNER("coordinate real general") "20000 1 2\n1 1 1\n9000 1 -0.9\n");
    assert_failure("auto", 1, "singular");
}

/* The matrix fits, and takes no page until it is touched, but its factors do not. */
TEST(a_system_without_room_for_its_factors_is_refused_before_any_work)
{
    if (SANITIZER_FLAGS[0] != '\0')
        skip();
    scratch_file("A.mtx", BANNER("coordinate real general") "16000 16000 1\n16000 1 1\n");
    assert_refused("ulimit -v 3500000; flag solve A.mtx", "A.mtx: solving with a 16000 x 16000");
}

TEST(the_output_replaces_no_input)
{
    write_system(REAL "1 1\n4\n", REAL "1 1\n8\n");
    cli(2, "flag solve A.mtx B.mtx -o A.mtx");
    cli(2, "flag solve A.mtx B.mtx -o ./B.mtx");
    assert_string_equal(cli(0, "flag solve A.mtx B.mtx -o -").output, REAL "1 1\n2\n");
}

TEST(a_solution_that_overflows_is_no_success)
{
    write_system(REAL "1 1\n1e-300\n", REAL "1 2\n1e300\n1\n");
    assert_failure("auto", 1, "inaccurate");
}

TEST(one_triangle_never_stands_for_the_matrix)
{
    /* Against the norm, the difference between the triangles is far below rounding. */
    write_system(BANNER("coordinate real general") "3 3 4\n1 1 1e30\n2 2 2\n3 3 2\n2 3 1\n",
                 REAL "3 1\n1\n1\n1\n");
    const cli_result scaled = assert_failure("chol", 2, "not_hermitian");
    assert_contains(scaled.messages, "entry (3, 2) differs from entry (2, 3) by 1");

    write_system(BANNER("array complex symmetric") "2 2\n4 0\n0 1\n4 0\n", REAL "2 1\n1\n1\n");
    assert_failure("chol", 2, "not_hermitian");

    write_system(REAL "2 1\n1\n2\n", REAL "2 1\n1\n2\n");
    const cli_result tall = assert_failure("lu", 2, "not_square");
    assert_that(number_of(tall.json, "m") == 2 && number_of(tall.json, "n") == 1);

    scratch_file("A.mtx", BANNER("coordinate real general") "300 300 1\n140 299 1\n");
    const cli_result far = cli(2, "flag solve A.mtx --method chol");
    assert_contains(far.messages, "entry (299, 140)");
}

TEST(triangles_may_differ_by_rounding)
{
    scratch_file("A.mtx", REAL "2 2\n1\n0.3\n0.30000000000000004\n1\n");
    assert_that(number_of(cli(0, "flag solve A.mtx --method chol --json").json, "residual") < 30);
}

TEST(bad_input_is_refused)
{
    write_system(REAL "1 1\n4\n", REAL "2 1\n1\n2\n");
    scratch_file("cut.mtx", REAL "2 2\n1\n");
    assert_refused("flag solve", "usage: flag solve A.mtx");
    assert_refused("flag solve absent.mtx", "absent.mtx: No such file");
    assert_refused("flag solve cut.mtx --json", "cut.mtx:3: the file is truncated");
    assert_refused("flag solve - <cut.mtx", "standard input:3");
    assert_refused("flag solve A.mtx B.mtx", "A.mtx has 1 rows, but B.mtx has 2");
    assert_refused("flag solve - - <A.mtx", "only one");
    assert_refused("flag solve A.mtx --method magic", "'magic'");
    assert_refused("flag solve A.mtx -o - --json", "standard output");
    assert_refused("flag solve A.mtx -o absent/X.mtx", "cannot write absent/X.mtx");
}

static void check_outside_file(const known_matrix *known, const char *path)
{
    const cli_result run = cli(0, "flag solve '%s' --json || test $? = 1", path);
    if (strstr(known->path, "/Ragusa16.") || strstr(known->path, "/rza.")) {
        assert_contains(run.messages, "is singular");
        assert_that(strcmp(text_of(run.json, "status"), "singular") == 0 ||
                    strcmp(text_of(run.json, "warning"), "ill_conditioned") == 0);
        return;
    }
    assert_string_equal(text_of(run.json, "status"), "ok");
    const bool narrow = 4 * (known->kl + known->ku + 1) <= known->n;
    const char *dense = known->positive_definite ? "chol" : "lu";
    assert_string_equal(text_of(run.json, "method"), narrow ? "band" : dense);
    assert_that(!narrow || number_of(run.json, "ku") == known->ku);
    assert_that(number_of(run.json, "n") == known->n && is_null(run.json, "warning"));
    if (!known->positive_definite && !on_gpu())
        assert_contains(
            text_of(cli(0, "! flag solve '%s' --method chol --json", path).json, "status"), "not_");
}

TEST(outside_files_solve_unless_they_are_singular)
{
    for (const known_matrix *known = known_matrices(); known->path; known++) {
        char *path = realpath(known->path, NULL);
        scratch_defer(free, path);
        assert_that(path != NULL);
        if (known->m == known->n)
            check_outside_file(known, path);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(real_systems),
        library_test(real_and_complex_mix),
        library_test(auto_falls_back_to_lu),
        library_test(ldl_reports_the_inertia),
        library_test(ldl_finds_an_eigenvalue_that_is_barely_negative),
        library_test(ldl_refuses_other_matrices),
        library_test(each_method_reports_the_condition),
        library_test(a_matrix_singular_to_working_precision_is_solved_with_a_warning),
        library_test(refinement_mends_the_growth_of_lu),
        library_test(mixed_precision_says_its_steps_and_whether_it_fell_back),
        library_test(bench_sets_mixed_precision_beside_double),
        library_test(pipes_and_the_default_right_hand_side),
        library_test(standard_output_by_name_is_appended_to),
        library_test(not_positive_definite_names_the_column),
        library_test(singular_names_the_column),
        library_test(a_system_without_a_solution_fails_though_no_pivot_is_zero),
        library_test(an_ill_conditioned_system_with_a_solution_only_warns),
        library_test(a_long_band_without_a_solution_fails),
        library_test(a_system_without_room_for_its_factors_is_refused_before_any_work),
        library_test(the_output_replaces_no_input),
        library_test(a_solution_that_overflows_is_no_success),
        library_test(one_triangle_never_stands_for_the_matrix),
        library_test(triangles_may_differ_by_rounding),
        library_test(bad_input_is_refused),
        library_test(outside_files_solve_unless_they_are_singular),
    };
    return RUN_TESTS(tests, argc, argv);
}
