/* The LAPACK drop-in in this process, with everything sent through FLAG. LAPACK's own tests cover
   the mathematics and the checks of arguments. These cover what they leave out. */
#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#include "support/element.h"
#include "support/program/cli.h"

void dpotrf_(const char *uplo, const int *n, double *a, const int *lda, int *info);
void dposv_(const char *uplo, const int *n, const int *nrhs, double *a, const int *lda, double *b,
            const int *ldb, int *info);
void dgesv_(const int *n, const int *nrhs, double *a, const int *lda, int *ipiv, double *b,
            const int *ldb, int *info);
void dgetrs_(const char *trans, const int *n, const int *nrhs, const double *a, const int *lda,
             const int *ipiv, double *b, const int *ldb, int *info);
void dgbtrf_(const int *m, const int *n, const int *kl, const int *ku, double *ab, const int *ldab,
             int *ipiv, int *info);
void dgbtrs_(const char *trans, const int *n, const int *kl, const int *ku, const int *nrhs,
             const double *ab, const int *ldab, const int *ipiv, double *b, const int *ldb,
             int *info);
void dgbsv_(const int *n, const int *kl, const int *ku, const int *nrhs, double *ab,
            const int *ldab, int *ipiv, double *b, const int *ldb, int *info);
void dpotrs_(const char *uplo, const int *n, const int *nrhs, const double *a, const int *lda,
             double *b, const int *ldb, int *info);
void dpbtrs_(const char *uplo, const int *n, const int *kd, const int *nrhs, const double *ab,
             const int *ldab, double *b, const int *ldb, int *info);
void zgels_(const char *trans, const int *m, const int *n, const int *nrhs, double complex *a,
            const int *lda, double complex *b, const int *ldb, double complex *work,
            const int *lwork, int *info);
void dgels_(const char *trans, const int *m, const int *n, const int *nrhs, double *a,
            const int *lda, double *b, const int *ldb, double *work, const int *lwork, int *info);
void sgeqrf_(const int *m, const int *n, float *a, const int *lda, float *tau, float *work,
             const int *lwork, int *info);

#define INT(value) (&(const int){value})

TEST(lapacks_own_programs_pass)
{
    const char *report =
        must_run("test/lapack '%s' %s small 2>&1", build_path("."), on_gpu() ? "sz" : "sdcz");
    if (strstr(report, "0 passed"))
        skip();
    assert_contains(report, " 0 failed, 0 skipped");
}

TEST(only_an_exact_zero_pivot_is_reported)
{
    double ones[] = {1, 1, 1, 1, 1, 1, 1, 1, 1}, b[] = {1, 2, 3};
    int pivots[3], info = 0;
    dgesv_(INT(3), INT(1), ones, INT(3), pivots, b, INT(3), &info);
    assert_that(info == 2 && b[0] == 1 && b[2] == 3 && ones[4] == 0 && pivots[2] == 3);
    dgetrs_("n", INT(3), INT(1), ones, INT(3), pivots, b, INT(3), &info);
    assert_that(info == 0 && !isfinite(b[2]));

    double spoilt[] = {NAN, 1, 2, 3}, band[] = {NAN, NAN};
    dgesv_(INT(2), INT(1), spoilt, INT(2), pivots, ones, INT(2), &info);
    assert_that(info == 0 && isnan(ones[0]));
    dgbtrf_(INT(2), INT(2), INT(0), INT(0), band, INT(1), pivots, &info);
    assert_int_equal(info, 0);
    spoilt[0] = NAN;
    dpotrf_("L", INT(2), spoilt, INT(2), &info);
    assert_int_equal(info, 1);
}

/* Each factor is diag(d, 2), and b = (1, 8). Zero times infinity may spoil what follows d. */
static void check_solves_with(double d)
{
    const double dense[] = {d, 0, 0, 2}, band[] = {d, 2};
    const int pivots[] = {1, 2};
    double x[4][2] = {{1, 8}, {1, 8}, {1, 8}, {1, 8}};
    int info[4] = {-1, -1, -1, -1};
    dgetrs_("N", INT(2), INT(1), dense, INT(2), pivots, x[0], INT(2), &info[0]);
    dgbtrs_("N", INT(2), INT(0), INT(0), INT(1), band, INT(1), pivots, x[1], INT(2), &info[1]);
    dpotrs_("L", INT(2), INT(1), dense, INT(2), x[2], INT(2), &info[2]);
    dpbtrs_("U", INT(2), INT(0), INT(1), band, INT(1), x[3], INT(2), &info[3]);
    for (int k = 0; k < 4; k++)
        assert_that(info[k] == 0 && !isfinite(x[k][0]));
    assert_that(x[0][1] == 4 && x[1][1] == 4);
}

TEST(a_zero_or_a_nan_is_no_error_in_a_solve)
{
    check_solves_with(0.0);
    check_solves_with(NAN);

    double band[] = {NAN, 2}, b[] = {1, 8};
    int pivots[2], info = -1;
    dgbsv_(INT(2), INT(0), INT(0), INT(1), band, INT(1), pivots, b, INT(2), &info);
    assert_that(info == 0 && isnan(b[0]) && b[1] == 4);
}

/* [4 2; 2 5] X = [4 2; 2 -3], times the scale, by each driver. */
static void check_drivers_at(double s)
{
    double a[3][4], band[] = {0, 0, 4 * s, 2 * s, 0, 2 * s, 5 * s, 0}, x[4][4], work[4];
    int pivots[2], info[4];
    for (int k = 0; k < 3; k++)
        memcpy(a[k], (double[]){4 * s, 2 * s, 2 * s, 5 * s}, sizeof a[k]);
    for (int k = 0; k < 4; k++)
        memcpy(x[k], (double[]){4 * s, 2 * s, 2 * s, -3 * s}, sizeof x[k]);
    dgesv_(INT(2), INT(2), a[0], INT(2), pivots, x[0], INT(2), &info[0]);
    dposv_("L", INT(2), INT(2), a[1], INT(2), x[1], INT(2), &info[1]);
    dgels_("N", INT(2), INT(2), INT(2), a[2], INT(2), x[2], INT(2), work, INT(4), &info[2]);
    dgbsv_(INT(2), INT(1), INT(1), INT(2), band, INT(4), pivots, x[3], INT(2), &info[3]);
    for (int k = 0; k < 4; k++) {
        describe_case("driver %d at %g", k, s);
        const double error =
            fabs(x[k][0] - 1) + fabs(x[k][1]) + fabs(x[k][2] - 1) + fabs(x[k][3] + 1);
        assert_that(info[k] == 0 && error < 1e-14);
    }
}

TEST(the_drivers_work_at_both_ends_of_the_range)
{
    check_drivers_at(0x1p-1060);
    check_drivers_at(0x1p1021);

    const double complex huge = 0x1.8p1023 * (1 + I); /* its modulus overflows */
    double complex a[] = {huge, huge}, b[] = {huge / 2, huge / 4}, work[2];
    int info = -1;
    zgels_("N", INT(2), INT(1), INT(1), a, INT(2), b, INT(2), work, INT(2), &info);
    assert_that(info == 0 && cabs(b[0] - 0.375) < 1e-15);
}

TEST(least_squares_reports_a_lost_rank_and_leaves_the_residual)
{
    double a[] = {1, 1, 1, 0, 0, 0}, b[] = {1, 2, 6}, work[4];
    int info = 0;
    dgels_("N", INT(3), INT(2), INT(1), a, INT(3), b, INT(3), work, INT(4), &info);
    assert_int_equal(info, 2);

    double column[] = {1, 1, 1}, c[] = {1, 2, 6};
    dgels_("N", INT(3), INT(1), INT(1), column, INT(3), c, INT(3), work, INT(4), &info);
    assert_that(info == 0 && fabs(c[0] - 3) < 1e-14 &&
                fabs(c[1] * c[1] + c[2] * c[2] - 14) < 1e-13);
    dgels_("T", INT(3), INT(0), INT(1), column, INT(3), c, INT(3), work, INT(4), &info);
    assert_that(info == 0 && c[0] == 0 && c[2] == 0);
}

TEST(a_workspace_query_touches_nothing_and_is_never_too_small)
{
    const int n = (1 << 30) + 1;
    float length = 0;
    int info = -1;
    sgeqrf_(INT(2), &n, NULL, INT(2), NULL, &length, INT(-1), &info);
    assert_that(info == 0 && (double)length >= n && length < 0x1p31);
}

/* The matrix min(i, j), whose factor is all ones, with its last column as the right-hand side. It
   is large enough for a GPU to take the triangle alone, on several threads. */
static void factor_a_triangle(bool is_lower, bool solves)
{
    const int n = on_gpu() ? 1501 : 150, ld = n + 3;
    double *a = poisoned_buffer(FLAG_DOUBLE, (FLAG_Dim)ld * n), *b = scratch_memory(sizeof *b * n);
    for (int j = 0; j < n; j++) {
        b[j] = j + 1;
        for (int i = j; i < n; i++)
            a[is_lower ? i + j * ld : j + i * ld] = j + 1;
    }
    int info = -1;
    if (solves)
        dposv_(is_lower ? "Lower" : "u", &n, INT(1), a, &ld, b, &n, &info);
    else
        dpotrf_(is_lower ? "l" : "U", &n, a, &ld, &info);
    assert_that(info == 0 && (!solves || (b[0] == 0 && b[n - 1] == 1)));
    for (int e = 0; e < ld * n; e++) {
        const int i = e % ld, j = e / ld;
        const bool is_used = i < n && (is_lower ? i >= j : i <= j);
        assert_that(is_used ? a[e] == 1 : is_poison(FLAG_DOUBLE, a, e));
    }
}

TEST(the_other_triangle_and_the_gaps_stay_as_they_are)
{
    for (int k = 0; k < 4; k++)
        factor_a_triangle(k % 2, k / 2);
}

TEST(the_callers_context_and_its_status_are_left_alone)
{
    FLAG_Context *const own = FLAG_Get_context();
    const FLAG_Error kept = FLAG_Set_strategy((FLAG_Strategy)0);
    double a[] = {-1};
    int info = 0;
    dpotrf_("U", INT(1), a, INT(1), &info);
    assert_that(info == 1 && FLAG_Get_context() == own);
    assert_error(kept, FLAG_ERROR_ARGUMENT, "FLAG_Set_strategy");
}

/* Each thread's systems have solutions of its own, and every other one is singular. */
static void *solve_many(void *number)
{
    const double own = *(const int *)number;
    for (int round = 0; round < 10; round++) {
        double a[] = {0, round % 2 ? 0 : 2, 1, 4}, b[] = {own, 6 * own};
        int pivots[2], info = -1;
        dgesv_(INT(2), INT(1), a, INT(2), pivots, b, INT(2), &info);
        if (round % 2 ? info != 1 : info != 0 || b[0] != own || b[1] != own || pivots[0] != 2)
            return NULL;
    }
    return number;
}

TEST(threads_call_at_once)
{
    enum { THREADS = 8 };
    pthread_t threads[THREADS];
    int numbers[THREADS], right = 0;
    for (int k = 0; k < THREADS; k++) {
        numbers[k] = k + 1;
        assert_that(pthread_create(&threads[k], NULL, solve_many, &numbers[k]) == 0);
    }
    for (int k = 0; k < THREADS; k++) {
        void *result = NULL;
        pthread_join(threads[k], &result);
        right += result != NULL;
    }
    assert_int_equal(right, THREADS);
}

/* ---- Where calls go. The next LAPACK is a stand-in that touches nothing, and answers 77. ---- */

/* The program factors a zero matrix of the order in each argument, and prints the last info. */
static void build_user(const char *declaration, const char *libraries)
{
    lapack_of(
        "void dgetrf_(int *m, int *n, double *a, int *ld, int *p, int *info) { *info = 77; }\n"
        "void sgetrf_(int *m, int *n, float *a, int *ld, int *p, int *info) { *info = 77; }");
    scratch_file("user.c",
                 scratch_text("#include <dlfcn.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
                              "typedef void getrf(int *, int *, double *, int *, int *, int *);\n"
                              "int main(int argc, char **argv) {\n"
                              "    static double a[1100 * 1100];\n"
                              "    static int p[1100];\n"
                              "    int n, info = 0;\n"
                              "    %s;\n"
                              "    while (--argc > 0 && (n = atoi(*++argv)))\n"
                              "        dgetrf_(&n, &n, a, &n, p, &info);\n"
                              "    return printf(\"%%d\", info) < 0;\n"
                              "}\n",
                              declaration));
    cli(0, "cc %s user.c -L'%s' -Wl,-rpath,'%s' -Wl,--no-as-needed %s -o user", SANITIZER_FLAGS,
        build_path("lib"), build_path("lib"), libraries);
}

static void assert_route(const char *settings, int order, const char *info, const char *route)
{
    const cli_result run = cli(0, "FLAG_BACKEND=%s FLAG_LAPACK_VERBOSE=1 %s ./user %d",
                               FLAG_Get_info(FLAG_INFO_BACKEND), settings, order);
    assert_string_equal(run.output, info);
    assert_contains(run.messages, route);
}

TEST(what_is_too_small_or_too_large_goes_to_the_next_lapack)
{
    build_user("getrf dgetrf_", "-lflag_lapack ./lapack.so");
    assert_route("FLAG_LAPACK_MIN_N=", 1023, "77",
                 "dgetrf 1023 x 1023 x 1023: next LAPACK (too small");
    assert_route("FLAG_LAPACK_MIN_N=", 1024, on_gpu() ? "1" : "77",
                 on_gpu() ? "FLAG (cuda)" : "no GPU");
    assert_route("FLAG_LAPACK_MIN_N=8", 8, "1", "8 x 8 x 8: FLAG (");
    assert_route("FLAG_LAPACK_MIN_N=0", 3000000, "77", "next LAPACK (FLAG_Workspace_matrix");
    assert_route("FLAG_LAPACK_MIN_N=8k", 8, "77", "not a whole number");
    assert_string_equal(cli(0, "FLAG_BACKEND=host ./user 8").messages, "");
}

/* 175 calls of order 1100 are the first to hold the work of one of order 6 * 1024. */
TEST(cuda_starts_once_the_work_has_paid_for_it)
{
    static const char line[] = "FLAG_BACKEND=auto FLAG_LAPACK_VERBOSE=1 FLAG_LAPACK_MIN_N= ./user "
                               "$(yes 1023 | head -9) $(yes 1100 | head -175) 1024 2>&1 | uniq -c";
    build_user("getrf dgetrf_", "-lflag_lapack ./lapack.so");
    const char *output = cli(0, "%s", line).output;
    assert_contains(output, "174 flag-lapack: dgetrf 1100 x 1100 x 1100: next LAPACK (too little");
    assert_null(strstr(output, "1024: next LAPACK (too"));
    if (on_gpu())
        assert_contains(output, " 1 flag-lapack: dgetrf 1100 x 1100 x 1100: FLAG (cuda)");
    assert_route("FLAG_BACKEND=auto FLAG_LAPACK_MIN_N=1024", 1024, "1", "FLAG (");
}

#ifdef FLAG_WITH_CUDA
TEST(slow_double_precision_stays_on_the_cpu)
{
    build_user("getrf dgetrf_", "-lflag_lapack ./lapack.so");
    assert_route("FLAG_CUDA_PROPERTIES=slow_double FLAG_LAPACK_MIN_N=", 1024, "77",
                 "next LAPACK (the GPU is slow in double precision)");
    assert_route("FLAG_CUDA_PROPERTIES=slow_double FLAG_LAPACK_MIN_N=1024", 1024, "1",
                 "FLAG (cuda)");

    build_user("getrf sgetrf_;\n#define dgetrf_ sgetrf_\n", "-lflag_lapack ./lapack.so");
    assert_route("FLAG_CUDA_PROPERTIES=slow_double FLAG_LAPACK_MIN_N=", 1024, "1", "FLAG (cuda)");
}
#endif

/* As NumPy, R and Octave load theirs. */
TEST(a_lapack_that_was_loaded_privately_is_found)
{
    build_user("getrf dgetrf_; dlopen(\"./lapack.so\", RTLD_NOW | RTLD_LOCAL)",
               "-lflag_lapack -ldl");
    assert_route("FLAG_LAPACK_MIN_N=", 8, "77", "next LAPACK");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(lapacks_own_programs_pass),
        library_test(only_an_exact_zero_pivot_is_reported),
        library_test(a_zero_or_a_nan_is_no_error_in_a_solve),
        library_test(the_drivers_work_at_both_ends_of_the_range),
        library_test(least_squares_reports_a_lost_rank_and_leaves_the_residual),
        library_test(a_workspace_query_touches_nothing_and_is_never_too_small),
        library_test(the_other_triangle_and_the_gaps_stay_as_they_are),
        library_test(the_callers_context_and_its_status_are_left_alone),
        library_test(threads_call_at_once),
        library_test(what_is_too_small_or_too_large_goes_to_the_next_lapack),
        library_test(cuda_starts_once_the_work_has_paid_for_it),
        gpu_test(slow_double_precision_stays_on_the_cpu),
        library_test(a_lapack_that_was_loaded_privately_is_found),
    };
    setenv("FLAG_LAPACK_MIN_N", "0", true);
    return RUN_TESTS(tests, argc, argv);
}
