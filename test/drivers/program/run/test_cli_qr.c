/* flag run and flag bench on QR and least squares. */
#include <math.h>

#include "support/program/cli.h"
#include "support/program/listed.h"

TEST(the_variants_are_listed_and_have_drivers)
{
    assert_string_equal(column_of(cli(0, "flag list qr --json").json, "variant"),
                        "default" NAMES_OF(ALL_QR_VARIANTS));
    const json_t *rows =
        passed_rows(cli(0, "qr_unb_streams --backend host -n 9 --diag device --json").json, 1);
    assert_string_equal(column_of(rows, "variant"), "streams");
    assert_string_equal(column_of(rows, "threads"), "-");
    cli(0, "export FLAG_BACKEND=host; qr_tsqr -m 40 -n 3 && qr_cholqr -m 40 -n 3");
}

TEST(every_variant_and_the_peer_pass_on_every_shape)
{
    const char *variants = "1,2,unb_var1,unb_var2,streams,tsqr,cholqr,default";
    const json_t *rows = passed_rows(cli(0,
                                         "flag run qr --variant %s --diag device -m 0,1,70 -n "
                                         "0,7,19 --nb 8 --type s,z --peer --json",
                                         variants)
                                         .json,
                                     (size_t)9 * 9 * 2);
    assert_contains(column_of(rows, "variant"),
                    "blk_var1 blk_var2 unb_var1 unb_var2 streams tsqr cholqr default peer");
    assert_contains(text_of(json_array_get(rows, 8), "peer"), "geqrf");
}

/* The residual takes more than one block of reflectors. */
TEST(large_shapes_and_their_operation_count)
{
    const json_t *rows = passed_rows(
        cli(0, "flag run qr --variant default --diag imp2,device --type c -m 260,400 -n 300 --json")
            .json,
        4);
    for (size_t k = 0; k < 4; k++) {
        const json_t *row = json_array_get(rows, k);
        const double m = number_of(row, "m"), n = number_of(row, "n");
        double flops = 0;
        for (int j = 0; j < fmin(m, n); j++)
            flops += 16 * (m - j) * (n - j);
        assert_that(fabs(number_of(row, "gflops") * number_of(row, "seconds") * 1e9 / flops - 1) <
                    0.01);
        assert_that(number_of(row, "residual") > 0);
    }
}

TEST(pivoting_and_least_squares_run)
{
    passed_rows(cli(0, "flag run qr-piv --diag device -m 0,20,50 -n 0,30 --type s,z --json").json,
                24);
    passed_rows(cli(0, "flag run qr-piv --variant sketch -m 70 -n 50 --nb 16 --json").json, 3);
    passed_rows(cli(0, "flag run lstsq --diag device -m 0,20 -n 30 --type s,z --json").json, 4);
    const json_t *rows = passed_rows(
        cli(0, "flag run lstsq --diag device -m 30,200 -n 0,30 --type all --peer --json").json, 32);
    assert_contains(text_of(json_array_get(rows, 31), "peer"), on_gpu() ? "ormqr + trsm" : "zgels");
}

TEST(input_from_a_file_may_lack_rank)
{
    scratch_file("A.mtx", BANNER("array real general") "4 3\n0\n0\n0\n0\n1\n2\n3\n4\n1\n2\n3\n4\n");
    passed_rows(cli(0, "flag run qr --input A.mtx --diag device --nb 2 --json").json, 4);
    passed_rows(cli(0, "flag run qr-piv --input A.mtx --diag device --json").json, 2);
    passed_rows(cli(0, "flag run lstsq --input A.mtx --diag device --json").json, 1);
}

/* The whole matrix goes up, and comes down with its scalars. */
TEST(the_inside_of_a_run_is_shown)
{
    const cli_result run = cli(0, "flag run qr --variant 1,2,unb_var2 -m 12 -n 9 --transfers "
                                  "--breakdown --steps --trace t.json --json");
    const int bytes = (2 * 12 * 9 + 9) * 8;
    assert_string_equal(column_of(run.json, "transfer_bytes"),
                        scratch_text("%d %d %d", bytes, bytes, bytes));
    assert_string_equal(column_of(run.json, "diagonal_count"), "3 3 9");
    static const char *const steps[] = {"A1 := Q(A0, t0)^T A1 ", "AB1, t1 := qr(AB1) ",
                                        "AB2 := Q(AB1, t1)^T AB2 ", "aB1, tau1 := househ(aB1) ",
                                        "Iteration 3: A11 is 3 x 3 at (6, 6)\n"};
    for (size_t k = 0; k < COUNT(steps); k++)
        assert_contains(run.messages, steps[k]);
    assert_contains(file_text(scratch_path("t.json")), "FLAG_QR_apply_Q");
}

TEST(thread_blocks_are_a_list_and_a_key)
{
    const json_t *rows = passed_rows(cli(0, "flag run qr --variant streams,2 -n 40 --threads "
                                            "128x8,32x1 --peer --json | tee rows.json")
                                         .json,
                                     4);
    assert_string_equal(column_of(rows, "threads"), "128x8 32x1 - -");

    require_program("gnuplot");
    cli(0, "flag plot rows.json -o p.svg");
    assert_contains(file_text(scratch_path("p.svg")), "streams, 128x8 threads");
    cli(0, "flag run qr --backend host -n 8,16 --threads 64x4,32x2 --csv | flag plot - -o p.svg");
    assert_contains(file_text(scratch_path("p.svg")), "32x2 threads");
}

TEST(bad_thread_blocks_are_refused)
{
    static const char *const shapes[] = {"",    "128",   "128x",   "x8",
                                         "0x0", "32x-1", "32x1x1", "4294967328x1"};
    for (size_t k = 0; k < COUNT(shapes); k++)
        assert_refused(scratch_text("flag run qr --threads '%s'", shapes[k]), "such as 128x8");
    assert_refused("flag run qr --threads 32x1,48x2", "48x2: FLAG_Set_thread_block");
    assert_refused("flag run qr --variant 2 --threads 32x1", "which --variant leaves out");
    assert_refused("flag run lu --threads 32x1", "streams of qr");
}

TEST(bench_has_qr_and_least_squares)
{
    const char *cases = "qr-d-8000x32,qr-streams-d-256,lstsq-d-8000x32";
    const json_t *rows = passed_rows(cli(0, "flag bench --quick --only %s --json", cases).json, 3);
    for (size_t k = 0; k < 3; k++)
        assert_that(number_of(json_array_get(rows, k), "ratio") > 0);
    if (on_gpu())
        assert_string_equal(column_of(rows, "allowed_mb"), "258.355 256.079 258.355");
}

TEST(bench_has_hard_matrices_updates_and_loops)
{
    const char *cases = "qr-ill-d-8000x32,qrpiv-d-200,lstsq-d-2000x40-rank30,chol-update-d-200-k3,"
                        "loop-chol-unb2-d-256,loop-qr1-d-300-nb64";
    const json_t *rows = passed_rows(cli(0, "flag bench --quick --only %s --json", cases).json, 6);
    assert_string_equal(column_of(rows, "unit"), "ratio ms ms ms ms ms");
}

/* A LAPACK whose routines are right but for `fault`, a statement that runs in each column j between
 * making its reflector and applying it, or `late`, which runs at the end. */
static const char *faulty_lapack(const char *fault, const char *late)
{
    static const char routines[] =
        "void GEQRF(int *m, int *n, T *a, int *ld, T *t, T *work, int *size, int *info) {\n"
        "  *info = 0; *work = 1;\n"
        "  if (*size < 0) return;\n"
        "  for (int j = 0; j < *n; j++) {\n"
        "    double r = 0, before = t[j];\n"
        "    for (int i = j; i < *m; i++) r += A(i, j) * A(i, j);\n"
        "    r = -copysign(sqrt(r), A(j, j));\n"
        "    for (int i = j + 1; i < *m; i++) A(i, j) /= A(j, j) - r;\n"
        "    t[j] = 1 - A(j, j) / r; A(j, j) = 1; FAULT;\n"
        "    for (int k = j + 1; k < *n; k++) {\n"
        "      double w = 0;\n"
        "      for (int i = j; i < *m; i++) w += A(i, j) * A(i, k);\n"
        "      for (int i = j; i < *m; i++) A(i, k) -= t[j] * w * A(i, j);\n"
        "    }\n"
        "    A(j, j) = r;\n"
        "  }\n"
        "  LATE;\n"
        "}\n";
    return lapack_of(
        scratch_text("#define FAULT %s\n#define LATE %s\n"
                     "#define T double\n#define GEQRF dgeqrf_\n%s#undef T\n#undef GEQRF\n"
                     "#define T float\n#define GEQRF sgeqrf_\n%s",
                     fault, late, routines, routines));
}

static void assert_peer_fails(const char *lapack, const char *run)
{
    const json_t *rows = cli(1, "%s %s", lapack, run).json;
    assert_that(truth_of(json_array_get(rows, 0), "passed"));
    assert_that(!truth_of(json_array_get(rows, 1), "passed"));
}

/* FLAG runs first, so a peer that wrote no scalars could pass on FLAG's. */
TEST(wrong_factors_of_the_peer_fail)
{
    const char *run = "qr_blk_var2 --diag device -m 50 -n 40 --peer --json";
    passed_rows(cli(0, "%s %s", faulty_lapack("", ""), run).json, 2);
    assert_peer_fails(faulty_lapack("", "A(3, 39) += 1e-9"), run);
    assert_peer_fails(faulty_lapack("", "A(49, 39) += 1e-9"), run);
    assert_peer_fails(faulty_lapack("if (j == 39) t[j] = before", ""), run);

    /* This Q R equals A, for the last column is zero, but Q is not orthogonal. */
    scratch_file("A.mtx", BANNER("coordinate real general") "3 2 2\n1 1 3\n2 1 4\n");
    run = "qr_blk_var2 --diag device --input A.mtx --peer --json";
    cli(0, "%s %s", faulty_lapack("", "A(2, 1) = t[1] = 0"), run);
    assert_peer_fails(faulty_lapack("", "A(2, 1) = 0; t[1] = 1e-9"), run);
}

/* Scaled by m, as in LAPACK, the residual of this one would be 8. */
TEST(a_tall_matrix_in_single_precision_can_fail)
{
    const char *run = "qr_blk_var2 --diag device --type s -m 200000 -n 1 --peer --json";
    cli(0, "%s %s", faulty_lapack("", ""), run);
    assert_peer_fails(faulty_lapack("", "A(0, 0) *= 1.1"), run);
}

/* With one column, x is a^T b / a^T a. */
TEST(a_wrong_solution_of_the_peer_fails)
{
    const char *run = "flag run lstsq --diag device -m 50 -n 1 --peer --json";
    static const char *const ends[] = {"*b = ab / aa", "*b = ab / aa + 1e-9", ""};
    for (size_t k = 0; k < COUNT(ends); k++) {
        const char *lapack = lapack_of(scratch_text(
            "void dgels_(char *trans, int *m, int *n, int *nrhs, double *a, int *ld, double *b,\n"
            "            int *ldb, double *work, int *size, int *info) {\n"
            "  double ab = 0, aa = 0;\n"
            "  *info = 0; *work = 1;\n"
            "  if (*size < 0) return;\n"
            "  for (int i = 0; i < *m; i++) ab += a[i] * b[i], aa += a[i] * a[i];\n"
            "  %s;\n"
            "}\n",
            ends[k]));
        if (k == 0)
            passed_rows(cli(0, "%s %s", lapack, run).json, 2);
        else
            assert_peer_fails(lapack, run);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(the_variants_are_listed_and_have_drivers),
        library_test(every_variant_and_the_peer_pass_on_every_shape),
        library_test(large_shapes_and_their_operation_count),
        library_test(pivoting_and_least_squares_run),
        library_test(input_from_a_file_may_lack_rank),
        library_test(the_inside_of_a_run_is_shown),
        library_test(thread_blocks_are_a_list_and_a_key),
        library_test(bad_thread_blocks_are_refused),
        library_test(bench_has_qr_and_least_squares),
        library_test(bench_has_hard_matrices_updates_and_loops),
        library_test(wrong_factors_of_the_peer_fail),
        library_test(a_tall_matrix_in_single_precision_can_fail),
        library_test(a_wrong_solution_of_the_peer_fails),
    };
    return RUN_TESTS(tests, argc, argv);
}
