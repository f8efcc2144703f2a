/* flag run, the drivers of the variants, and flag bench. */
#include <math.h>

#include "support/program/cli.h"
#include "support/program/listed.h"

TEST(the_table_has_every_variant_under_every_strategy)
{
    const json_t *rows = passed_rows(cli(0, "flag run chol -n 100 --nb 32 --json").json,
                                     3 * (BLOCKED_COUNT(CHOL_VARIANTS) + 1));
    assert_string_equal(column_of(rows, "variant"),
                        CHOL_VARIANTS(THRICE, SKIP_VARIANT) "default default default");
    assert_contains(column_of(rows, "diag"), "imp1 imp2 device imp1 imp2 device");
    assert_contains(column_of(rows, "nb"), "32 32 32 32 32 32 32 32 32 - - -");

    const json_t *row = json_array_get(rows, 0);
    assert_string_equal(text_of(row, "op"), "chol");
    assert_that(number_of(row, "m") == 100 && number_of(row, "n") == 100);
    assert_that(number_of(row, "residual") > 0);
    assert_derived(number_of(row, "gflops") * number_of(row, "seconds"), 338350e-9);
}

TEST(types_triangles_and_the_peer)
{
    const json_t *rows = passed_rows(
        cli(0, "flag run chol --variant 2,unb_var1,default --diag device --type s,d,c,z "
               "--uplo lower,upper -n 37 --nb 8 --kernels own --peer --transfers --json")
            .json,
        32);
    assert_contains(column_of(rows, "variant"), "blk_var2 unb_var1 default peer blk_var2");
    assert_contains(column_of(rows, "uplo"), "lower lower lower lower upper");
    assert_contains(column_of(rows, "type"), "s d d d d d d d d c");
    assert_contains(text_of(json_array_get(rows, 7), "peer"), "potrf upper");
    assert_that(truth_of(json_array_get(rows, 0), "transfers"));
}

TEST(sizes_are_numbers_lists_and_ranges)
{
    const json_t *rows =
        passed_rows(cli(0, "chol_blk_var3 --diag imp2 -n 0,1,10:35:10 --nb 4:8:4 --json").json, 10);
    assert_string_equal(column_of(rows, "n"), "0 0 1 1 10 10 20 20 30 30");
    assert_string_equal(column_of(rows, "nb"), "4 8 4 8 4 8 4 8 4 8");
    assert_string_equal(text_of(json_array_get(rows, 9), "variant"), "blk_var3");
}

TEST(unblocked_variants_as_csv)
{
    const cli_result csv =
        cli(0, "flag run chol --unblocked --variant 3,1 --diag imp1 -m 9 --csv | cut -d, -f1-8,12");
    assert_string_equal(csv.output, "op,variant,diag,type,uplo,m,n,nb,passed\n"
                                    "chol,unb_var3,imp1,d,lower,9,9,,true\n"
                                    "chol,unb_var1,imp1,d,lower,9,9,,true\n");
}

/* The residual takes more than one panel of L. */
TEST(a_large_matrix_as_text)
{
    const cli_result table = cli(0, "flag run chol --variant default --diag device -n 1100");
    assert_contains(table.output,
                    "seconds  spread   GFLOP/s  residual  passed\nchol      default   device");
    assert_contains(table.output, "yes\n");
}

TEST(input_from_a_file)
{
    scratch_file("A.mtx", BANNER("array real symmetric") "2 2\n4\n2\n5\n");
    const json_t *rows =
        passed_rows(cli(0, "chol_unb_var2 --input A.mtx --type s,z --diag device --json").json, 2);
    assert_string_equal(column_of(rows, "type"), "s z");
    assert_string_equal(column_of(rows, "residual"), "0 0");
}

TEST(an_indefinite_input_fails_its_rows)
{
    scratch_file("A.mtx", BANNER("coordinate real symmetric") "3 3 3\n1 1 4\n2 2 -1\n3 3 9\n");
    const cli_result run = cli(1, "chol_blk_var1 --input A.mtx --nb 1 --json");
    assert_contains(run.messages, "not positive definite at column 2");
    assert_string_equal(column_of(run.json, "residual"), "- - -");
    assert_that(!truth_of(json_array_get(run.json, 2), "passed"));
}

TEST(bad_options_are_refused)
{
    scratch_file("wide.mtx", BANNER("array real general") "1 2\n1\n2\n");
    scratch_file("lower.mtx", BANNER("array real general") "2 2\n4\n1\n0\n4\n");
    scratch_file("complex.mtx", BANNER("array complex general") "1 1\n4 0\n");
    scratch_file("huge.mtx", BANNER("array real general") "1 1\n1e300\n");
    static const char *const cases[][2] = {
        {"--variant 7", "no variant '7'"},
        {"--variant 1,", "no variant ''"},
        {"--diag imp3", "'imp3' is not one of imp1, imp2, device"},
        {"--type q", "'q'"},
        {"--kernels fast", "'fast'"},
        {"-n", "no value follows -n"},
        {"-n -5", "'-5'"},
        {"-n 1e3", "'1e3'"},
        {"-n 5:", "'5:'"},
        {"-n 1:5", "FROM:TO:STEP"},
        {"-n 1:5:0", "STEP >= 1"},
        {"-n 5:1:1", "FROM <= TO"},
        {"-n 1:1000000:1", "more than"},
        {"-n 99999999999999999999", "too large"},
        {"-n 3000000", "216000000000000 more bytes"},
        {"--nb 0", "from 1 up"},
        {"-m 3 -n 4", "square"},
        {"--input wide.mtx -n 4", "leave out"},
        {"--input wide.mtx", "1 x 2"},
        {"--input lower.mtx", "not symmetric"},
        {"--input complex.mtx --type d", "c or z"},
        {"--input huge.mtx --type s", "single precision"},
    };
    for (size_t k = 0; k < COUNT(cases); k++)
        assert_refused(scratch_text("flag run chol %s", cases[k][0]), cases[k][1]);
    assert_refused("flag run", "usage: flag run OP");
    assert_refused("flag bench --only nothing", "matches 'nothing'");
    assert_refused("FLAG_LAPACK=./absent.so flag bench --quick", "no LAPACK");
}

static void assert_bench_row(const json_t *row)
{
    assert_derived(number_of(row, "ratio"), number_of(row, "peer_ms") / number_of(row, "flag_ms"));
    assert_that(number_of(row, "peer_residual") < 30);
    assert_string_equal(text_of(row, "device"), FLAG_Get_info(FLAG_INFO_DEVICE));
    if (on_gpu()) /* other processes change the free memory, in either direction */
        assert_that(isfinite(number_of(row, "extra_mb")) && number_of(row, "floor") > 0);
    else
        assert_that(is_null(row, "floor"));
}

/* On a GPU, all have a peer but the two quotients and the filling of a band. */
TEST(bench_times_the_building_blocks)
{
    const json_t *rows =
        passed_rows(cli(0, "flag bench --quick --only 'blocks-*x100,blocks-*-k1' --json").json, 11);
    int peers = 0;
    for (size_t k = 0; k < json_array_size(rows); k++)
        peers += !is_null(json_array_get(rows, k), "peer_ms");
    assert_int_equal(peers, on_gpu() ? 8 : 0);
}

TEST(bench_compares_with_the_peer)
{
    const char *only = on_gpu() ? "chol-d-1024,overhead" : "'chol-d-2?6,upper'";
    const json_t *rows = passed_rows(cli(0, "flag bench --only %s --json", only).json, 2);
    assert_string_equal(column_of(rows, "case"), on_gpu() ? "chol-d-1024 api-overhead-d-4096"
                                                          : "chol-d-256 chol-upper-d-512");
    assert_contains(text_of(json_array_get(rows, 0), "peer"), "potrf lower");
    for (size_t k = 0; k < 2; k++) {
        assert_bench_row(json_array_get(rows, k));
        assert_that(number_of(json_array_get(rows, k), "runs") >= 5);
    }
}

/* A LAPACK whose dpotrf is right but for the statement `fault`. */
static const char *faulty_lapack(const char *fault)
{
    return lapack_of(
        scratch_text("void dpotrf_(char *uplo, int *n, double *a, int *ld, int *info) {\n"
                     "  for (int j = 0; j < *n; j++) {\n"
                     "    for (int k = 0; k < j; k++)\n"
                     "      for (int i = j; i < *n; i++) A(i, j) -= A(i, k) * A(j, k);\n"
                     "    double d = sqrt(A(j, j));\n"
                     "    for (int i = j; i < *n; i++) A(i, j) /= d;\n"
                     "  }\n"
                     "  %s; *info = 0;\n"
                     "}\n",
                     fault));
}

TEST(a_wrong_result_fails_its_check_and_has_no_ratio)
{
    const char *bench = "flag bench --quick --only chol-d-256 --json";
    passed_rows(cli(0, "%s %s", faulty_lapack(""), bench).json, 1);

    static const char *const faults[] = {"A(*n - 1, 1) += 1e-9", "A(*n - 1, 1) = NAN"};
    for (size_t k = 0; k < COUNT(faults); k++) {
        const char *lapack = faulty_lapack(faults[k]);
        const json_t *row = json_array_get(cli(1, "%s %s", lapack, bench).json, 0);
        assert_that(!truth_of(row, "passed") && is_null(row, "ratio"));
        const json_t *rows = cli(1, "%s chol_blk_var3 -n 40 --peer --json", lapack).json;
        assert_that(truth_of(json_array_get(rows, 2), "passed"));
        assert_that(!truth_of(json_array_get(rows, 3), "passed"));
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(the_table_has_every_variant_under_every_strategy),
        library_test(types_triangles_and_the_peer),
        library_test(sizes_are_numbers_lists_and_ranges),
        library_test(unblocked_variants_as_csv),
        library_test(a_large_matrix_as_text),
        library_test(input_from_a_file),
        library_test(an_indefinite_input_fails_its_rows),
        library_test(bad_options_are_refused),
        library_test(bench_times_the_building_blocks),
        library_test(bench_compares_with_the_peer),
        library_test(a_wrong_result_fails_its_check_and_has_no_ratio),
    };
    return RUN_TESTS(tests, argc, argv);
}
