/* flag bench --sweep, and cases by their names */
#include <math.h>

#include "support/program/cli.h"

static const json_t *sweep(const char *options)
{
    const json_t *rows = cli(0, "flag bench --sweep --quick --json %s", options).json;
    return passed_rows(rows, json_array_size(rows));
}

static bool is_batch(const json_t *row)
{
    return strncmp(text_of(row, "case"), "batch-", strlen("batch-")) == 0;
}

/* In the order of the alphabet. */
static const char *names_in(const char *options)
{
    return cli(0, "flag bench --sweep --quick --csv %s >rows.csv && cut -d, -f1 rows.csv | sort",
               options)
        .output;
}

TEST(every_operation_with_a_peer_is_drawn_and_the_worst_comes_first)
{
    const json_t *rows = sweep("--seed 5");
    double sum[2] = {0}, cases[2] = {0}, before = 0;
    const char *drawn = "";
    for (size_t k = 0; k < json_array_size(rows); k++) {
        const json_t *row = json_array_get(rows, k);
        assert_that(number_of(row, "ratio") >= before && number_of(row, "seed") == 5);
        assert_that(number_of(row, "peer_residual") < 30 && number_of(row, "order") >= 1);
        assert_that(is_batch(row) ? number_of(row, "count") >= 2 : is_null(row, "count"));
        before = number_of(row, "ratio");
        sum[is_batch(row)] += log(before);
        cases[is_batch(row)]++;
        drawn = scratch_text("%s|%s%s|", drawn, is_batch(row) ? "batch-" : "", text_of(row, "op"));
    }
    for (size_t k = 0; k < json_array_size(rows); k++) {
        const json_t *row = json_array_get(rows, k);
        const double mean = exp(sum[is_batch(row)] / cases[is_batch(row)]);
        assert_derived(number_of(row, "geometric_mean"), mean);
    }

    static const char *const both[] = {
        "chol",        "lu",    "qr",          "lstsq",      "solve-lu", "solve-chol",
        "inverse",     "trinv", "spdinv",      "gemm",       "symm",     "syrk",
        "syr2k",       "trsm",  "tridiagonal", "band-solve", "eig",      "eig-values",
        "eig-general", "svd",   "svd-values",  "ldl",        "ldl-sym"};
    for (size_t k = 0; k < COUNT(both); k++) {
        assert_contains(drawn, scratch_text("|%s|", both[k]));
        assert_contains(drawn, scratch_text("|batch-%s|", both[k]));
    }
    assert_contains(drawn, "|form-q|");
    assert_contains(drawn, "|band-lu|");
}

TEST(the_seed_alone_decides_the_cases)
{
    const cli_result unseeded = cli(0, "flag bench --sweep --quick --only qr --json");
    const int seed = (int)number_of(json_array_get(unseeded.json, 0), "seed");
    assert_contains(unseeded.messages, scratch_text("the seed is %d\n", seed));
    const char *again = names_in(scratch_text("--seed %d --only qr", seed));
    for (size_t k = 0; k < json_array_size(unseeded.json); k++)
        assert_contains(again,
                        scratch_text("%s\n", text_of(json_array_get(unseeded.json, k), "case")));
    assert_string_not_equal(names_in("--seed 1 --only qr"), names_in("--seed 2 --only qr"));
}

TEST(a_name_repeats_its_case_under_any_seed)
{
    static const struct {
        const char *name, *peer;
        double flops;
    } cases[] = {
        {"batch-lu-rows-z-3-count2", ", with copies to columns and back", 4 * 16 * 2},
        {"batch-chol-upper-rows-s-3-count5", ", by columns", 14 * 5},
        {"chol-upper-rows-d-3", "potrf lower, by columns", 14},
        {"batch-gemm-interleaved-c-2x3-k5-count7", ", with copies", 4 * 60 * 7},
        {"batch-solve-lu-d-5-count2", "getrs", 50 * 2},
        {"solve-chol-packed-d-5-k3", "potrs", 150},
        {"band-lu-d-3-k1x0", "gbtrf", 6},
        {"ttmm-d-3", NULL, 14},
    };
    for (size_t k = 0; k < COUNT(cases); k++) {
        describe_case("%s", cases[k].name);
        const json_t *rows = sweep(scratch_text("--seed %zu --only %s", k, cases[k].name));
        const json_t *row = json_array_get(rows, 0);
        assert_string_equal(column_of(rows, "case"), cases[k].name);
        assert_derived(1e6 * number_of(row, "gflops") * number_of(row, "flag_ms"), cases[k].flops);
        assert_that(is_null(row, "seed"));
        assert_that(cases[k].peer ? strstr(text_of(row, "peer"), cases[k].peer) != NULL
                                  : is_null(row, "peer"));
    }
    assert_string_equal(column_of(cli(0, "flag bench --only qr-c-7x9 --json").json, "case"),
                        "qr-c-7x9");
}

TEST(a_failure_comes_first_and_is_no_part_of_the_mean)
{
    const char *lapack =
        lapack_of("void dgetrf_(int *m, int *n, double *a, int *ld, int *p, int *i) { *p = 1; }\n"
                  "void dpotrf_(char *u, int *n, double *a, int *ld, int *i) { *a = 1; }\n");
    const char *bench = "flag bench --backend host --sweep --seed 1 --only lu-d-1,chol-d-1";
    const json_t *rows = cli(1, "%s %s --json", lapack, bench).json;
    assert_string_equal(column_of(rows, "case"), "chol-d-1 lu-d-1");
    assert_derived(number_of(json_array_get(rows, 0), "geometric_mean"),
                   number_of(json_array_get(rows, 1), "ratio"));
    assert_contains(cli(1, "%s %s", lapack, bench).output, ", 1 FAILED\n");
}

/* This LAPACK finds the first matrices that it gets singular. */
TEST(a_singular_member_in_single_precision_gets_other_inputs)
{
    const char *lapack =
        lapack_of("#include <stdlib.h>\n"
                  "static int calls;\n"
                  "void sgetrf_(int *m, int *n, float *a, int *ld, int *p, int *info)\n"
                  "{ *p = 1; *info = calls++ < atoi(getenv(\"SINGULAR\")); }\n"
                  "void dgetrf_(int *m, int *n, float *a, int *ld, int *p, int *info)\n"
                  "{ sgetrf_(m, n, a, ld, p, info); }\n");
    const char *bench = "flag bench --backend host --quick --only";
    assert_contains(cli(0, "SINGULAR=2 %s %s batch-lu-s-1-count2", lapack, bench).messages,
                    "gets other inputs");
    cli(1, "SINGULAR=99 %s %s batch-lu-s-1-count2", lapack, bench);
    cli(1, "SINGULAR=2 %s %s batch-lu-d-1-count2", lapack, bench);
}

TEST(the_summary_and_the_plot_tell_batches_from_single_matrices)
{
    require_program("gnuplot");
    const char *bench = "flag bench --sweep --seed 3 --quick --only 'inverse,spdinv'";
    const char *text = cli(0, "%s --plot a.svg", bench).output;
    assert_contains(text, "\nseed 3, batches: 4 cases, geometric mean ");
    assert_contains(text, "\nseed 3, single matrices: 2 cases, geometric mean ");
    assert_contains(cli(0, "%s --csv >rows.csv && flag plot rows.csv -o b.svg", bench).messages,
                    "seed 3, batches: 4 cases");
    static const char *const words[] = {": batches<", ": single matrices<", ">spdinv<", ">order<"};
    for (size_t k = 0; k < 2 * COUNT(words); k++)
        assert_contains(file_text(scratch_path(k % 2 ? "a.svg" : "b.svg")), words[k / 2]);
}

TEST(bad_seeds_and_names_are_refused)
{
    assert_refused("flag bench --seed 3", "--seed is for --sweep");
    assert_refused("flag bench --sweep --seed x", "--seed");
    assert_refused("flag bench --sweep --seed 3000000000", "--seed");
    assert_refused("flag bench --only batch-lu-d-2000-count2000000000", "bytes");
    static const char *const names[] = {"batch-lu-q-3-count2", "batch-lu-d-3-count0",
                                        "lu-d-3-count2",       "lu-d-0",
                                        "chol-d-3x4",          "lu-upper-d-3",
                                        "form-q-d-3x4",        "lu-interleaved-d-3",
                                        "band-chol-d-9-k1x2",  "lu-d-99999999999999999999",
                                        "band-lu-rows-d-9-k1"};
    for (size_t k = 0; k < COUNT(names); k++)
        assert_refused(scratch_text("flag bench --sweep --seed 1 --quick --only %s", names[k]),
                       "matches");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_operation_with_a_peer_is_drawn_and_the_worst_comes_first),
        library_test(the_seed_alone_decides_the_cases),
        library_test(a_name_repeats_its_case_under_any_seed),
        library_test(a_failure_comes_first_and_is_no_part_of_the_mean),
        library_test(a_singular_member_in_single_precision_gets_other_inputs),
        library_test(the_summary_and_the_plot_tell_batches_from_single_matrices),
        library_test(bad_seeds_and_names_are_refused),
    };
    return RUN_TESTS(tests, argc, argv);
}
