/* flag run, flag bench and flag plot on bands. */
#include <math.h>
#include <unistd.h>

#include "support/program/cli.h"

#define HOST " --backend host --json"

static const json_t *rows_of(size_t count, const char *command)
{
    return passed_rows(cli(0, "%s", command).json, count);
}

static double flops_of(const json_t *rows, size_t k)
{
    const json_t *row = json_array_get(rows, k);
    return round(1e9 * number_of(row, "gflops") * number_of(row, "seconds"));
}

/* These three run on the backend under test, and between them use all that the program asks of it
   for a band. */
TEST(lu_runs_in_both_storages_and_is_compared_four_ways)
{
    const json_t *rows = rows_of(7, "flag run band-lu --compare --variant 5,default --type s "
                                    "--storage band,full --transfers -n 90 --kl 9 --ku 4 --json");
    const char *flag = on_gpu() ? "GPU" : "FLAG";
    assert_string_equal(column_of(rows, "code"),
                        scratch_text("%s banded %s banded %s banded %s banded CPU banded %s full "
                                     "CPU full",
                                     flag, flag, flag, flag, flag));
    assert_string_equal(column_of(rows, "storage"), "band band full full band full full");
    assert_string_equal(column_of(rows, "nb"), on_gpu() ? "16 - 256 - - - -" : "16 - 128 - - - -");
    assert_contains(text_of(json_array_get(rows, 4), "peer"), "sgbtrf");
    assert_contains(text_of(json_array_get(rows, 6), "peer"), "sgetrf");
    for (size_t k = 0; k < 7; k++) {
        assert_that(number_of(json_array_get(rows, k), "kl") == 9);
        assert_that(number_of(json_array_get(rows, k), "ku") == 4);
        assert_that(flops_of(rows, k) == flops_of(rows, 0));
    }
}

TEST(cholesky_runs_on_either_half_beside_its_peer)
{
    const json_t *rows = rows_of(6, "flag run band-chol --diag device --type z --uplo all --peer "
                                    "--transfers -n 70 --kl 6 --json");
    assert_string_equal(column_of(rows, "uplo"), "lower lower lower upper upper upper");
    assert_contains(text_of(json_array_get(rows, 2), "peer"), "zpbtrf");
}

TEST(bench_has_bands_with_peers_on_the_cpu)
{
    const json_t *rows =
        rows_of(3, "flag bench --quick --json --only "
                   "band-lu-d-2000-k32,band-solve-d-20000-k8,band-chol-d-2000-k64");
    static const char *const peers[] = {"dgbtrf", "dgbsv", "dpbtrf"};
    for (size_t k = 0; k < COUNT(peers); k++) {
        const json_t *row = json_array_get(rows, k);
        assert_contains(text_of(row, "peer"), peers[k]);
        assert_that(number_of(row, "peer_residual") > 0 && number_of(row, "ratio") > 0);
    }
}

TEST(widths_are_lists_and_ranges_and_are_cut_to_the_matrix)
{
    const json_t *rows = rows_of(6, "flag run band-qr --variant 2 --diag imp2 --type c -m 30 -n 20 "
                                    "--kl 0:40:20 --ku 0,3" HOST);
    assert_string_equal(column_of(rows, "kl"), "0 0 20 20 29 29");
    assert_string_equal(column_of(rows, "ku"), "0 3 0 3 0 3");
    rows =
        rows_of(6, "flag run band-lu --variant default --diag device --peer -n 0,1,9 --ku 2" HOST);
    assert_string_equal(column_of(rows, "kl"), "0 0 0 0 2 2");
}

TEST(long_bands_of_unequal_widths_are_regular)
{
    rows_of(8, "flag run band-solve --diag device --type s --peer -n 3001 --kl 0,5 --ku 1,2" HOST);
}

/* The steps of a tridiagonal matrix of order 4 reach 1, 1, 1 and 0 rows below the diagonal, and
   with the fill 2, 2, 1 and 0 columns. */
TEST(the_work_is_that_of_the_band)
{
    const char *options = "--variant default --diag device -n 4 --kl 1" HOST;
    assert_that(flops_of(rows_of(1, scratch_text("flag run band-lu %s", options)), 0) == 5 + 5 + 3);
    assert_that(flops_of(rows_of(1, scratch_text("flag run band-chol %s", options)), 0) ==
                3 * 4 + 1);
}

TEST(a_file_gives_the_widths)
{
    scratch_file("a.mtx", BANNER("coordinate real general") "4 4 7\n1 1 4\n2 2 4\n3 3 4\n4 4 4\n"
                                                            "3 1 1\n1 2 1\n4 3 2\n");
    const json_t *rows = rows_of(
        4, "flag run band-lu --input a.mtx --type s,z --diag device --unblocked --peer" HOST);
    assert_string_equal(column_of(rows, "kl"), "2 2 2 2");
    assert_string_equal(column_of(rows, "ku"), "1 1 1 1");
    assert_refused("flag run band-chol --input a.mtx", "entry (2, 1) differs from entry (1, 2)");

    scratch_file("b.mtx",
                 BANNER("coordinate real symmetric") "3 3 4\n1 1 4\n2 1 1\n2 2 4\n3 3 -1\n");
    assert_contains(cli(1, "flag run band-chol --input b.mtx" HOST).messages, "at column 3");
}

TEST(mistakes_are_refused)
{
    assert_refused("flag run lu --kl 2", "leave out --kl");
    assert_refused("flag run lu --storage band", "leave out --storage");
    assert_refused("flag run band-lu --kl -1", "--kl");
    assert_refused("flag run band-lu --storage packed", "--storage");
    assert_refused("flag run band-chol --kl 2 --ku 3", "give --kl alone");
    assert_refused("flag run band-lu --input a.mtx --ku 2", "gives the widths");
    assert_refused("flag run band-qr --compare", "--compare is for");
    assert_refused("flag run band-lu -n 1000000000000 --kl 1000", "more bytes");
    assert_refused("flag run band-lu -n 1000000 --kl 0 --storage full", "more bytes");
}

/* ---- The checks ---- */

/* The machine's LAPACK, with a statement after one of its routines. */
static const char *spoilt(const char *routine, const char *parameters, const char *arguments,
                          const char *fault)
{
    return lapack_of(
        scratch_text("#include <dlfcn.h>\n"
                     "void %s_(%s) {\n"
                     "  void (*right)(%s) = dlsym(dlopen(\"liblapack.so.3\", RTLD_NOW), \"%s_\");\n"
                     "  right(%s); %s;\n"
                     "}\n",
                     routine, parameters, parameters, routine, arguments, fault));
}

static void assert_verdict(const char *lapack, const char *operation, bool right)
{
    const json_t *rows = cli(!right,
                             "%s flag run %s --variant default --diag device -n 20000 "
                             "--kl 3 --peer --json",
                             lapack, operation)
                             .json;
    assert_that(truth_of(json_array_get(rows, 0), "passed"));
    assert_that(truth_of(json_array_get(rows, 1), "passed") == right);
}

TEST(one_wrong_element_anywhere_in_a_long_lu_is_found)
{
    static const char *const faults[] = {"",
                                         "A(6, 0) += 1e-7",
                                         "A(9, *n / 2) += 1e-7",
                                         "A(0, *n - 1) += 1e-7",
                                         "A(7, 77) = NAN",
                                         "p[500] = 501 + (p[500] == 501)",
                                         "p[500] = 505"};
    for (size_t k = 0; k < COUNT(faults); k++)
        assert_verdict(spoilt("dgbtrf",
                              "int *m, int *n, int *l, int *u, double *a, int *ld, int *p, int *i",
                              "m, n, l, u, a, ld, p, i", faults[k]),
                       "band-lu", k == 0);
}

TEST(so_is_one_in_a_cholesky_factor_or_a_solution)
{
    static const char *const faults[] = {"", "A(2, *n / 2) += 1e-7", "", "x[*n / 2] += 1e-7"};
    for (size_t k = 0; k < 2; k++) {
        assert_verdict(spoilt("dpbtrf",
                              "char *h, int *n, int *k, double *a, int *ld, int *i, long s",
                              "h, n, k, a, ld, i, s", faults[k]),
                       "band-chol", k == 0);
        assert_verdict(spoilt("dgbsv",
                              "int *n, int *l, int *u, int *r, double *a, int *ld, int *p, double "
                              "*x, int *ldx, int *i",
                              "n, l, u, r, a, ld, p, x, ldx, i", faults[2 + k]),
                       "band-solve", k == 0);
    }
}

/* An OpenBLAS that is fast only in one half with 2 of its 8 threads, and notes the orders it
   gets. */
TEST(the_peers_best_form_is_found_on_a_shorter_band)
{
    static const char *const halves[] = {"Lower", "Upper"};
    for (size_t k = 0; k < COUNT(halves); k++) {
        const char *lapack = lapack_of(scratch_text(
            "#include <dlfcn.h>\n#include <stdio.h>\n#include <unistd.h>\n"
            "static int threads = 8;\n"
            "int openblas_get_num_threads(void) { return threads; }\n"
            "void openblas_set_num_threads(int t) { threads = t; }\n"
            "void zpbtrf_(char *h, int *n, int *k, void *a, int *ld, int *i, long s) {\n"
            "  __typeof__(&zpbtrf_) right = dlsym(dlopen(\"liblapack.so.3\", RTLD_NOW), "
            "__func__);\n"
            "  right(h, n, k, a, ld, i, s);\n"
            "  if (threads != 2 || *h != '%c') usleep(40000);\n"
            "  fprintf(stderr, \"<%%d %%d>\", *n, threads);\n"
            "}\n",
            *halves[k]));
        const cli_result result = cli(0,
                                      "%s flag run band-chol --variant default --diag device "
                                      "--type z -n 9000 --kl 2 --peer --json",
                                      lapack);
        assert_contains(text_of(json_array_get(passed_rows(result.json, 2), 1), "peer"),
                        scratch_text("%s, 2 threads", halves[k] + 1));
        assert_contains(result.messages, "<8192 8>");
        assert_null(strstr(result.messages, "<9000 8>"));
    }
}

/* ---- Looking inside, and pictures ---- */

TEST(steps_show_the_window)
{
    const char *steps =
        cli(0, "flag run band-lu --steps -n 9 --kl 1 --ku 1 --nb 2 --backend host").output;
    assert_contains(steps, "W22 := W22 - W21 W12");
    assert_contains(steps, "│ ● ● │ ● ● ·         │");
    assert_contains(steps, "│     │ · · · ·       │");
}

/* Two blocks of 8 x 8 go down and up, and so do the 5 diagonals of the lower half. */
TEST(the_breakdown_counts_the_band_alone)
{
    const json_t *rows =
        rows_of(1, "flag run band-chol --variant 3 --diag imp2 -n 16 --kl 4 --nb 8 "
                   "--transfers --breakdown --trace t.json" HOST);
    assert_that(number_of(json_array_get(rows, 0), "transfer_bytes") == 2 * 8 * (2 * 64 + 5 * 16));
    assert_contains(file_text(scratch_path("t.json")), "kl = 4, ku = 4, band storage");
}

TEST(speed_is_drawn_against_the_width_that_varies_and_against_size_for_the_widest)
{
    require_program("gnuplot");
    scratch_file("a.csv", "variant,m,n,kl,ku,gflops\nv,50,50,2,4,1\nv,50,50,2,8,2\nv,90,90,2,4,3\n"
                          "v,90,90,2,8,4\n");
    const char *picture = cli(0, "flag plot a.csv -o -").output;
    assert_contains(picture, "upper width ku");
    assert_contains(picture, "n = 50");
    assert_contains(picture, "kl = 2, ku = 8");
}

TEST(the_papers_comparison_runs_alone)
{
    const char *paper = scratch_text("'%s/drivers/paper'", getcwd(scratch_memory(4096), 4096));
    assert_string_equal(cli(0,
                            "FLAG_BACKEND=host %s band '%s' out 64 && cd out && "
                            "grep -c ',true,.*,CPU full$' *.csv",
                            paper, build_path(""))
                            .output,
                        "band-size.csv:4\nband-width.csv:4\n");
    require_program("gnuplot");
    cli(0, "%s plot '%s' out", paper, build_path(""));
    const char *picture = file_text(scratch_path("out/band-width.svg"));
    static const char *const words[] = {">CPU banded<", ">CPU full<", ">FLAG banded<",
                                        ">FLAG full<", "half-width kl = ku"};
    for (size_t k = 0; k < COUNT(words); k++)
        assert_contains(picture, words[k]);
    assert_contains(file_text(scratch_path("out/band-size.svg")), "kl = ku = 4");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(lu_runs_in_both_storages_and_is_compared_four_ways),
        library_test(cholesky_runs_on_either_half_beside_its_peer),
        library_test(bench_has_bands_with_peers_on_the_cpu),
        library_test(widths_are_lists_and_ranges_and_are_cut_to_the_matrix),
        library_test(long_bands_of_unequal_widths_are_regular),
        library_test(the_work_is_that_of_the_band),
        library_test(a_file_gives_the_widths),
        library_test(mistakes_are_refused),
        library_test(one_wrong_element_anywhere_in_a_long_lu_is_found),
        library_test(so_is_one_in_a_cholesky_factor_or_a_solution),
        library_test(the_peers_best_form_is_found_on_a_shorter_band),
        library_test(steps_show_the_window),
        library_test(the_breakdown_counts_the_band_alone),
        library_test(speed_is_drawn_against_the_width_that_varies_and_against_size_for_the_widest),
        library_test(the_papers_comparison_runs_alone),
    };
    return RUN_TESTS(tests, argc, argv);
}
