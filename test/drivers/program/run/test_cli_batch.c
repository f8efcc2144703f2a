/* flag run --batch, and the benchmark's batches */
#include <math.h>

#include "support/program/cli.h"
#include "support/program/listed.h"

TEST(every_variant_of_each_operation_is_timed_and_checked)
{
    static const struct {
        const char *arguments, *variants;
    } cases[] = {
        {"chol --uplo upper --peer", CHOL_VARIANTS(ONCE, SKIP_VARIANT) "default peer"},
        {"lu --peer", LU_VARIANTS(ONCE, SKIP_VARIANT) "default peer"},
        {"lu -m 7 --unblocked --transfers", &LU_VARIANTS(SKIP_VARIANT, SPACED)[1]},
        {"lu-nopiv -m 14 --variant 1,default", "blk_var1 default"},
        {"qr -m 14 --peer", QR_VARIANTS(ONCE, SKIP_VARIANT) "default peer"},
        {"lstsq -m 14 --peer", "default peer"},
        {"lstsq -m 7", "default"},
        {"solve-lu -k 3 --peer", "default peer"},
        {"solve-chol -k 1 --peer", "default peer"},
        {"form-q -m 14 --peer", "default peer"},
        {"qr-piv -m 7 --variant default", "default"},
        {"tridiagonal --peer", "default peer"},
        {"band-lu -m 12 --kl 2 --ku 3 --peer", BAND_LU_VARIANTS(ONCE, SKIP_VARIANT) "default peer"},
        {"band-chol --uplo upper --peer", BAND_CHOL_VARIANTS(ONCE, SKIP_VARIANT) "default peer"},
        {"band-qr --transfers", BAND_QR_VARIANTS(ONCE, SKIP_VARIANT) "default"},
        {"band-solve --kl 1 --ku 2 --peer", "default peer"},
        {"inverse --peer", "default peer"},
        {"trinv --peer", TRINV_VARIANTS(ONCE, SKIP_VARIANT) "default peer"},
        {"spdinv --uplo upper --peer", "default peer"},
        {"ttmm --uplo upper", TTMM_VARIANTS(ONCE, SKIP_VARIANT) "default"},
    };
    for (size_t k = 0; k < COUNT(cases); k++) {
        const json_t *rows = cli(0, "flag run %s --batch 5 -n 10 --type %c --json",
                                 cases[k].arguments, "zcsd"[k % 4])
                                 .json;
        assert_string_equal(column_of(rows, "variant"), cases[k].variants);
        const json_t *first = json_array_get(passed_rows(rows, json_array_size(rows)), 0);
        assert_that(number_of(first, "batch") == 5 && number_of(first, "residual") > 0);
    }
}

TEST(the_speed_counts_every_member)
{
    const json_t *rows =
        passed_rows(cli(0, "flag run chol --batch 1,30 -n 3 --variant default --json").json, 2);
    for (size_t k = 0; k < 2; k++) {
        const json_t *row = json_array_get(rows, k);
        const double flops = 1e9 * number_of(row, "gflops") * number_of(row, "seconds");
        assert_that(fabs(flops - (k == 0 ? 14 : 420)) < 1e-6);
    }
}

/* This LAPACK is right for matrices of order 1, except in the third of every five. */
TEST(one_wrong_member_fails_the_check)
{
    const char *variables = lapack_of(
        "static int calls;\n"
        "static double slip(void) { return calls++ % 5 == 2 ? 1.000001 : 1; }\n"
        "void dpotrf_(char *u, int *n, double *a, int *ld, int *info)\n"
        "{ double r = *a; for (int k = 0; k < 9; k++) r = (r + *a / r) / 2; *a = r * slip(); }\n"
        "void dgetrf_(int *m, int *n, double *a, int *ld, int *p, int *info)\n"
        "{ *p = 1; *a *= slip(); }\n"
        "void dgeqrf_(int *m, int *n, double *a, int *ld, double *t, double *w, int *l, int "
        "*info)\n"
        "{ if (*l > 0) *t = slip() - 1; }\n"
        "void dgels_(char *t, int *m, int *n, int *k, double *a, int *ld, double *b, int *ldb,\n"
        "            double *w, int *l, int *info) { if (*l > 0) *b *= slip() / *a; }\n"
        "void dgetrs_(char *t, int *n, int *k, double *a, int *ld, int *p, double *b)\n"
        "{ *b *= slip() / *a; }\n"
        "void dpotrs_(char *u, int *n, int *k, double *a, int *ld, double *b)\n"
        "{ *b *= slip() / (*a * *a); }\n"
        "void dgetri_(int *n, double *a, int *ld, int *p, double *w, int *l)\n"
        "{ if (*l > 0) *a = slip() / *a; }\n"
        "void dorgqr_(int *m, int *n, int *k, double *a, int *ld, double *t, double *w, int *l)\n"
        "{ if (*l > 0) *a = (1 - *t) * slip(); }\n"
        "void dgtsv_(int *n, int *k, double *l, double *d, double *u, double *b)\n"
        "{ *b *= slip() / *d; }\n"
        "void dgbtrf_(int *m, int *n, int *kl, int *ku, double *a, int *ld, int *p)\n"
        "{ *p = 1; *a *= slip(); }\n"
        "void dgbsv_(int *n, int *kl, int *ku, int *k, double *a, int *ld, int *p, double *b)\n"
        "{ *b *= slip() / *a; }\n"
        "void dpotri_(char *u, int *n, double *a) { *a = slip() / (*a * *a); }\n"
        "void dtrtri_(char *u, char *d, int *n, double *a) { *a = slip() / *a; }\n"
        "void dgemm_(char *s, char *t, int *m, int *n, int *k, double *one, double *a, int *lda,\n"
        "            double *b, int *ldb, double *beta, double *c) { *c = (*c + *a * *b) * slip(); "
        "}\n");
    static const char *const operations[] = {
        "chol",   "lu",    "qr",   "lstsq",  "solve-lu",    "solve-chol", "inverse",
        "spdinv", "trinv", "gemm", "form-q", "tridiagonal", "band-lu",    "band-solve"};
    for (size_t k = 0; k < COUNT(operations); k++) {
        const json_t *rows =
            cli(1, "%s flag run %s --backend host --batch 5 -n 1 --variant default --peer --json",
                variables, operations[k])
                .json;
        const double residual = number_of(json_array_get(rows, 1), "residual");
        assert_that(truth_of(json_array_get(rows, 0), "passed") && residual > 1e8 &&
                    residual < 1e11);
    }
}

TEST(a_plot_tells_the_batches_apart)
{
    require_program("gnuplot");
    cli(0, "flag run chol --batch 2,3 -n 2,4 --variant default --csv >rows.csv");
    cli(0, "flag plot rows.csv -o rows.svg && grep 'batch of 2' rows.svg && grep 'batch of 3' "
           "rows.svg");
}

TEST(the_benchmark_has_batches)
{
    const json_t *rows =
        passed_rows(cli(0, "flag bench --only batch --quick --json").json, on_gpu() ? 31 : 10);
    assert_contains(column_of(rows, "case"),
                    on_gpu() ? "batch-qr-d-128-count1000" : "batch-qr-d-16-count200");
}

TEST(what_takes_no_batch_is_refused)
{
    assert_refused("flag run chol --batch 0", "--batch");
    assert_refused("flag run chol --batch 2147483647 -n 1000", "bytes");
    assert_refused("flag run band-lu --batch 2 --compare", "--compare");
    assert_refused("flag run chol --batch 2 --diag imp2", "leave out --diag");
    assert_refused("flag run chol --batch 2 --input A.mtx", "--input");
    assert_refused("flag run qr --batch 2 --variant tsqr", "takes no batch");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_variant_of_each_operation_is_timed_and_checked),
        library_test(the_speed_counts_every_member),
        library_test(one_wrong_member_fails_the_check),
        library_test(a_plot_tells_the_batches_apart),
        library_test(the_benchmark_has_batches),
        library_test(what_takes_no_batch_is_refused),
    };
    return RUN_TESTS(tests, argc, argv);
}
