/* flag run and flag bench on LU, and with look-ahead on and off. */
#include <math.h>

#include "support/program/cli.h"
#include "support/program/listed.h"

TEST(the_variants_are_listed_and_have_drivers)
{
    assert_string_equal(column_of(cli(0, "flag list lu --json").json, "variant"),
                        "default" NAMES_OF(LU_VARIANTS));
    assert_string_equal(column_of(cli(0, "flag list lu-nopiv --json").json, "variant"),
                        "default" NAMES_OF(LU_NOPIV_VARIANTS));

    const json_t *rows = passed_rows(cli(0, "lu_nopiv_unb_var2 -n 9 --diag imp1 --json").json, 1);
    assert_string_equal(column_of(rows, "op"), "lu-nopiv");
    assert_string_equal(column_of(rows, "variant"), "unb_var2");
    assert_string_equal(column_of(rows, "uplo"), "-");
    passed_rows(cli(0, "lu_blk_var4 -n 9 --nb 2 --json").json, 3);
}

TEST(every_variant_passes_on_every_shape)
{
    const char *shapes = "-m 0,1,19,40 -n 0,19,33 --nb 8 --type s,z --json";
    enum { ROWS = 4 * 3 * 2 * 3 }; /* of each variant */
    passed_rows(cli(0, "flag run lu %s", shapes).json, (BLOCKED_COUNT(LU_VARIANTS) + 1) * ROWS);
    passed_rows(cli(0, "flag run lu --unblocked %s", shapes).json,
                UNBLOCKED_COUNT(LU_VARIANTS) * ROWS);
    passed_rows(cli(0, "flag run lu-nopiv %s", shapes).json,
                (BLOCKED_COUNT(LU_NOPIV_VARIANTS) + 1) * ROWS);
    passed_rows(cli(0, "flag run lu-nopiv --unblocked %s", shapes).json,
                UNBLOCKED_COUNT(LU_NOPIV_VARIANTS) * ROWS);
}

/* The residual takes more than one panel. */
TEST(large_shapes_and_their_operation_count)
{
    const json_t *rows = passed_rows(
        cli(0, "flag run lu --variant default --diag device -m 1030,1100 -n 1060 --json").json, 2);
    for (size_t k = 0; k < 2; k++) {
        const json_t *row = json_array_get(rows, k);
        const double m = number_of(row, "m"), n = number_of(row, "n");
        double flops = 0;
        for (int j = 1; j <= fmin(m, n); j++)
            flops += (m - j) * (1 + 2 * (n - j));
        assert_that(fabs(number_of(row, "gflops") * number_of(row, "seconds") * 1e9 / flops - 1) <
                    1e-3);
        assert_that(number_of(row, "residual") > 0);
    }
}

TEST(the_peer_takes_every_type_and_shape)
{
    const json_t *rows = passed_rows(cli(0, "flag run lu --variant 5 --diag device --type all "
                                            "-m 0,30,50 -n 40 --nb 16 --peer --transfers --json")
                                         .json,
                                     24);
    assert_contains(text_of(json_array_get(rows, 23), "peer"), "getrf");
    assert_that(is_null(json_array_get(rows, 23), "lookahead"));
}

TEST(input_from_a_file_may_need_pivots)
{
    scratch_file("A.mtx", BANNER("array real general") "3 2\n0\n1\n2\n1\n0\n4\n");
    const json_t *rows = passed_rows(cli(0, "lu_blk_var3 --input A.mtx --nb 1 --json").json, 3);
    assert_string_equal(column_of(rows, "residual"), "0 0 0");
    assert_contains(cli(1, "flag run lu-nopiv --input A.mtx").messages, "singular at column 1");

    scratch_file("ones.mtx", BANNER("array real symmetric") "2 2\n1\n1\n1\n");
    assert_contains(cli(1, "flag run lu --input ones.mtx").messages, "singular at column 2");

    scratch_file("tiny.mtx", BANNER("array real general") "2 2\n1e-20\n1\n1\n1\n");
    assert_contains(cli(1, "lu_nopiv_blk_var5 --input tiny.mtx").output, "NO");
    cli(0, "lu_blk_var5 --input tiny.mtx");
}

/* The whole matrix goes up, and comes down with its pivots. */
TEST(transfers_include_the_pivots)
{
    const json_t *rows =
        cli(0, "lu_blk_var5 --diag device -m 12 -n 8 --nb 4 --transfers --breakdown --json").json;
    assert_string_equal(column_of(rows, "transfer_bytes"),
                        scratch_text("%d", 2 * 12 * 8 * 8 + 8 * 4));
    assert_string_equal(column_of(rows, "diagonal_count"), "2");
    assert_that(!truth_of(json_array_get(rows, 0), "lookahead"));
}

TEST(lookahead_is_a_list_and_a_key)
{
    const char *run = "lu_blk_var5 --diag device -n 50 --nb 16";
    const json_t *rows = passed_rows(cli(0, "%s --lookahead off,on --json", run).json, 2);
    assert_that(!truth_of(json_array_get(rows, 0), "lookahead"));
    assert_that(truth_of(json_array_get(rows, 1), "lookahead"));
    assert_that(truth_of(json_array_get(cli(0, "%s --json", run).json, 0), "lookahead"));
    assert_contains(cli(0, "%s --lookahead on,off", run).output, "yes     no\n");

    require_program("gnuplot");
    cli(0, "%s --lookahead on,off --csv | flag plot - -o p.svg", run);
    assert_contains(file_text(scratch_path("p.svg")), "no look-ahead");
}

TEST(options_that_do_not_apply_are_refused)
{
    assert_refused("flag run lu --uplo upper", "leave out --uplo");
    assert_refused("flag run lu --variant 1", "no variant '1'");
    assert_refused("flag run lu --lookahead maybe", "'maybe' is not one of on, off");
    assert_refused("flag run lu --lookahead off,on --breakdown",
                   "--breakdown needs look-ahead off");
    assert_refused("flag run lu --lookahead on --steps", "--steps needs look-ahead off");
    assert_refused("flag run lu-nopiv -n 4 --peer >/dev/null", "has no peer");
}

TEST(bench_has_lu_and_the_textbook_loops)
{
    const char *cases = "lu-d-256,textbook-chol-d-512,textbook-lu-d-512";
    const json_t *rows = passed_rows(cli(0, "flag bench --quick --only %s --json", cases).json, 3);
    assert_string_equal(column_of(rows, "nb"), "- 128 128");
    assert_contains(text_of(json_array_get(rows, 0), "peer"), "getrf");
    assert_contains(text_of(json_array_get(rows, 1), "peer"), "potrf");
    for (size_t k = 0; k < 3; k++)
        assert_that(number_of(json_array_get(rows, k), "ratio") > 0);
}

/* A LAPACK whose dgetrf is right but for `fault`, a statement that runs in each column j. */
static const char *faulty_lapack(const char *fault)
{
    return lapack_of(scratch_text(
        "void dgetrf_(int *m, int *n, double *a, int *ld, int *ipiv, int *info) {\n"
        "  for (int j = 0; j < *n; j++) {\n"
        "    int p = j, before = ipiv[j];\n"
        "    for (int i = j; i < *m; i++) if (fabs(A(i, j)) > fabs(A(p, j))) p = i;\n"
        "    for (int k = 0; k < *n; k++) { double t = A(j, k); A(j, k) = A(p, k); A(p, k) = t; }\n"
        "    for (int i = j + 1; i < *m; i++) A(i, j) /= A(j, j);\n"
        "    for (int k = j + 1; k < *n; k++)\n"
        "      for (int i = j + 1; i < *m; i++) A(i, k) -= A(i, j) * A(j, k);\n"
        "    ipiv[j] = p + 1; %s;\n"
        "  }\n"
        "  *info = 0;\n"
        "}\n",
        fault));
}

/* FLAG runs first, so a peer that wrote no pivots could pass on FLAG's. */
TEST(wrong_factors_or_pivots_of_the_peer_fail)
{
    const char *run = "lu_blk_var5 --diag device -m 50 -n 40 --peer --json";
    passed_rows(cli(0, "%s %s", faulty_lapack(""), run).json, 2);

    static const char *const faults[] = {
        "if (j == 39) A(49, 3) += 1e-9", "if (j == 39) A(3, 39) += 1e-9", "ipiv[j] = before",
        "if (j == 7) ipiv[j] = p == 49 ? 49 : 50", "if (j == 39) ipiv[j] = 51"};
    for (size_t k = 0; k < COUNT(faults); k++) {
        const json_t *rows = cli(1, "%s %s", faulty_lapack(faults[k]), run).json;
        assert_that(truth_of(json_array_get(rows, 0), "passed"));
        assert_that(!truth_of(json_array_get(rows, 1), "passed"));
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(the_variants_are_listed_and_have_drivers),
        library_test(every_variant_passes_on_every_shape),
        library_test(large_shapes_and_their_operation_count),
        library_test(the_peer_takes_every_type_and_shape),
        library_test(input_from_a_file_may_need_pivots),
        library_test(transfers_include_the_pivots),
        library_test(lookahead_is_a_list_and_a_key),
        library_test(options_that_do_not_apply_are_refused),
        library_test(bench_has_lu_and_the_textbook_loops),
        library_test(wrong_factors_or_pivots_of_the_peer_fail),
    };
    return RUN_TESTS(tests, argc, argv);
}
