/* Conjugate gradients in the flag program. */
#include <math.h>

#include "support/program/cli.h"

TEST(the_table_has_a_row_for_each_kernel_and_number_of_threads)
{
    const json_t *rows = passed_rows(cli(0, "flag run cg -n 90 --threads 3,64 --json").json, 8);
    assert_string_equal(column_of(rows, "variant"),
                        "default cublas column row shared column row shared");
    assert_string_equal(column_of(rows, "block_threads"), "- - 3 3 3 64 64 64");
    assert_string_equal(column_of(rows, "dot"),
                        "- - atomic reduced reduced atomic reduced reduced");
    for (size_t k = 0; k < json_array_size(rows); k++) {
        const json_t *row = json_array_get(rows, k);
        assert_that(number_of(row, "iterations") > 10 && number_of(row, "residual") <= 1.01);
        assert_that(fabs(number_of(row, "step_seconds") * number_of(row, "iterations") /
                             number_of(row, "seconds") -
                         1) < 1e-9);
    }
    const cli_result text =
        cli(0, "flag run cg -n 20 --type s,z --variant row --dot atomic --threads 1,8");
    assert_contains(text.output, "threads    column       row    shared");
    assert_contains(text.output, "\nz         20        8         -  ");
}

TEST(the_table_is_drawn_by_threads)
{
    require_program("gnuplot");
    cli(0,
        "flag run cg -n 20,30 --threads 1,8 --csv >rows.csv && flag plot rows.csv -o rows.svg && "
        "grep 'threads per block' rows.svg && grep 'shared, n = 30' rows.svg");
}

TEST(the_benchmark_and_the_peer_time_a_step)
{
    const json_t *row =
        json_array_get(passed_rows(cli(0, "flag bench --only cg-d-500 --json").json, 1), 0);
    assert_that(fabs(number_of(row, "gflops") * number_of(row, "flag_ms") - 0.505) < 1e-9);
    if (on_gpu())
        assert_contains(text_of(row, "peer"), "CG on cublas");
}

TEST(the_definite_matrices_of_the_outside_data_are_solved)
{
    const char *path = scratch_file("bus.mtx", file_text(data_path("mtx/494_bus.mtx")));
    const json_t *full = cli(0, "flag solve '%s' --method cg -o x.mtx --json", path).json;
    assert_string_equal(text_of(full, "method"), "cg");
    assert_that(number_of(full, "residual") < 30 && number_of(full, "relative_residual") < 1e-13);
    cli(0, "awk 'NR > 2 && ($1 - 1)^2 < 1e-16' x.mtx | wc -l | grep -x 494");

    const char *loose = "flag solve '%s' --method cg --tolerance 1e-7 --preconditioner %s --json";
    const json_t *jacobi = cli(0, loose, path, "jacobi").json,
                 *none = cli(0, loose, path, "none").json;
    assert_that(number_of(jacobi, "relative_residual") <= 1e-7);
    assert_that(number_of(jacobi, "iterations") < number_of(full, "iterations"));
    assert_that(number_of(none, "iterations") > 2 * number_of(jacobi, "iterations"));

    const cli_result cut =
        cli(1, "flag solve '%s' --method cg --iterations 5 -o y.mtx --json", path);
    assert_string_equal(text_of(cut.json, "status"), "no_convergence");
    assert_that(number_of(cut.json, "iterations") == 5 && !file_text(scratch_path("y.mtx")));
}

TEST(a_band_stays_a_band_and_each_column_is_solved)
{
    cli(0,
        "awk 'BEGIN { n = 50000; print \"%%%%MatrixMarket matrix coordinate real symmetric\";"
        "print n, n, 2 * n - 1; for (i = 1; i <= n; i++) { print i, i, 4; if (i < n) print i + 1, "
        "i, -1 } }' >long.mtx");
    const json_t *band = cli(0, "flag solve long.mtx --method cg --json").json;
    assert_that(number_of(band, "kl") == 1 && number_of(band, "iterations") < 30);

    scratch_file("A.mtx", BANNER("array complex hermitian") "2 2\n2 0\n0 1\n2 0\n");
    scratch_file("B.mtx", BANNER("array real general") "2 2\n3\n0\n0\n0\n");
    const cli_result x = cli(0, "flag solve A.mtx B.mtx --method cg -o - | "
                                "awk 'NR > 2 { printf \"%%d %%d \", $1 * 1.001, $2 * 1.001 }'");
    assert_string_equal(x.output, "2 0 0 -1 0 0 0 0 ");
}

/* With its corners, this matrix would take 80 GB as a dense one or as a band. */
TEST(a_sparse_file_stays_sparse)
{
    cli(0, "awk 'BEGIN { n = 100000; print \"%%%%MatrixMarket matrix coordinate real symmetric\";"
           "print n, n, 2 * n; print n, 1, -1; for (i = 1; i <= n; i++) { print i, i, 4 + i %% 2; "
           "if (i < n) print i + 1, i, -1 } }' >ring.mtx");
    const json_t *ring = cli(0, "flag solve - --method cg -o x.mtx --json <ring.mtx").json;
    assert_that(number_of(ring, "nonzeros") == 300000 && number_of(ring, "residual") < 30);
    cli(0, "awk 'NR > 2 && ($1 - 1)^2 < 1e-22' x.mtx | wc -l | grep -x 100000");

    const char *diagonal = "awk 'BEGIN { print \"%%%%MatrixMarket matrix coordinate real %s\"; "
                           "print 40, 40, 41; print 40, 1, 1; for (i = 1; i <= 40; i++) "
                           "print i, i, 2 }' >A.mtx";
    cli(0, diagonal, "general");
    assert_contains(cli(2, "flag solve A.mtx --method cg").messages,
                    "(40, 1) differs from entry (1, 40)");
    cli(0, diagonal, "symmetric");
    scratch_file("b.mtx", BANNER("coordinate complex general") "40 1 1\n1 1 0 3\n");
    const cli_result x = cli(0, "flag solve A.mtx b.mtx --method cg -o - | "
                                "awk 'NR == 3 || NR == 42 { printf \"%%d \", $2 * 1.001 }'");
    assert_string_equal(x.output, "2 -1 ");
}

TEST(what_cg_cannot_do_is_said)
{
    scratch_file("indefinite.mtx", BANNER("array real symmetric") "2 2\n1\n0\n-1\n");
    scratch_file("skew.mtx", BANNER("array real general") "2 2\n2\n0\n1\n2\n");
    assert_string_equal(
        text_of(cli(1, "flag solve indefinite.mtx --method cg --json").json, "status"),
        "not_positive_definite");
    assert_string_equal(text_of(cli(2, "flag solve skew.mtx --method cg --json").json, "status"),
                        "not_hermitian");
    assert_refused("flag solve skew.mtx --tolerance 1e-3", "for --method cg");
    assert_refused("flag solve skew.mtx --method cg --tolerance 1,5", "between 0 and 1");
    assert_refused("flag solve skew.mtx --method cg --refine", "--tolerance");
    assert_refused("flag run cg --threads 2048", "at most 1024");
    assert_refused("flag run cg --nb 8", "takes only --variant, --type, -n, --threads, --dot,");
    assert_refused("flag run cg --peer", "cuda backend");
    assert_refused("flag run chol --dot atomic", "for cg");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(the_table_has_a_row_for_each_kernel_and_number_of_threads),
        library_test(the_table_is_drawn_by_threads),
        library_test(the_benchmark_and_the_peer_time_a_step),
        library_test(the_definite_matrices_of_the_outside_data_are_solved),
        library_test(a_band_stays_a_band_and_each_column_is_solved),
        library_test(a_sparse_file_stays_sparse),
        library_test(what_cg_cannot_do_is_said),
    };
    return RUN_TESTS(tests, argc, argv);
}
