/* The drop-in's inverses, indefinite solves and pivoted QR, where LAPACK's own tests leave off. */
#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/element.h"
#include "support/harness.h"
#include "support/scratch.h"

typedef const int *Int;
typedef const int64_t *Long;
typedef void Hesv(const char *uplo, Int n, Int nrhs, double complex *a, Int lda, int *ipiv,
                  double complex *b, Int ldb, double complex *work, Int lwork, int *info);

Hesv zhesv_, zsysv_;
void dgetri_(Int n, double *a, Int lda, Int ipiv, double *work, Int lwork, int *info);
void dpotri_(const char *uplo, Int n, double *a, Int lda, int *info);
void dtrtri_(const char *uplo, const char *diag, Int n, double *a, Int lda, int *info);
void dtrtrs_(const char *uplo, const char *trans, const char *diag, Int n, Int nrhs,
             const double *a, Int lda, double *b, Int ldb, int *info);
void dsytrf_(const char *uplo, Int n, double *a, Int lda, int *ipiv, double *work, Int lwork,
             int *info);
void dsysv_64_(const char *uplo, Long n, Long nrhs, double *a, Long lda, int64_t *ipiv, double *b,
               Long ldb, double *work, Long lwork, int64_t *info);
void dgeqp3_(Int m, Int n, double *a, Int lda, int *jpvt, double *tau, double *work, Int lwork,
             int *info);
void dgeqp3_64_(Long m, Long n, double *a, Long lda, int64_t *jpvt, double *tau, double *work,
                Long lwork, int64_t *info);

#define INT(value) (&(const int){value})
#define LONG(value) (&(const int64_t){value})

TEST(a_singular_triangle_is_reported_and_nothing_changes)
{
    const double given[] = {NAN, 1, 2, 3, 0, 4, 5, 6, 0};
    double a[9], b[] = {1, 2, 3}, work[3];
    int info[5];
    memcpy(a, given, sizeof a);
    dtrtri_("U", "N", INT(3), a, INT(3), &info[0]);
    dpotri_("L", INT(3), a, INT(3), &info[1]);
    dgetri_(INT(3), a, INT(3), (int[]){1, 2, 3}, work, INT(3), &info[2]);
    dtrtrs_("L", "T", "N", INT(3), INT(1), a, INT(3), b, INT(3), &info[3]);
    dtrtrs_("L", "T", "N", INT(3), INT(0), a, INT(3), b, INT(3), &info[4]);
    assert_memory_equal(info, ((int[]){2, 2, 2, 2, 2}), sizeof info);
    assert_memory_equal(a, given, sizeof a);
    assert_that(b[0] == 1 && b[1] == 2 && b[2] == 3);

    dtrtrs_("l", "n", "u", INT(3), INT(1), a, INT(3), b, INT(3), &info[0]);
    dtrtri_("l", "u", INT(3), a, INT(3), &info[1]);
    assert_that(info[0] == 0 && b[0] == 1 && b[1] == 1 && b[2] == -3);
    assert_that(info[1] == 0 && isnan(a[0]) && a[1] == -1 && a[2] == 2 && a[4] == 0);
}

TEST(what_is_not_finite_reaches_the_next_lapack_unharmed)
{
    if (!dlopen("liblapack.so.3", RTLD_NOW))
        skip();
    double a[3][4], tau[2], work[7];
    int info[4] = {-1, -1, -1, -1}, order[] = {0, 1};
    for (int k = 0; k < 3; k++)
        memcpy(a[k], (double[]){4, 0, 1, 0x1p-1060}, sizeof a[k]);
    dtrtri_("U", "N", INT(2), a[0], INT(2), &info[0]);
    dpotri_("U", INT(2), a[1], INT(2), &info[1]);
    dgetri_(INT(2), a[2], INT(2), (int[]){1, 2}, work, INT(2), &info[2]);
    for (int k = 0; k < 3; k++)
        assert_that(info[k] == 0 && !isfinite(a[k][3]));
    assert_that(a[0][0] == 0.25);

    double spoilt[] = {NAN, 1, 3, 4};
    dgeqp3_(INT(2), INT(2), spoilt, INT(2), order, tau, work, INT(7), &info[3]);
    assert_that(info[3] == 0 && order[0] == 2 && order[1] == 1);
    assert_that(fabs(spoilt[0] + 5) < 1e-14 && isnan(spoilt[3]));
}

/* Solves with the matrix that has an exchange of order 2 between the diagonal elements d and e. */
static int64_t solve_between(const char *uplo, double d, double e, int64_t *pivots, double *b)
{
    double a[16] = {[0] = d, [6] = 1, [9] = 1, [15] = e}, work[1];
    int64_t info = -1;
    memcpy(b, (double[]){2, 3, 5, 8}, 4 * sizeof *b);
    dsysv_64_(uplo, LONG(4), LONG(1), a, LONG(4), pivots, b, LONG(4), work, LONG(1), &info);
    return info;
}

TEST(only_a_zero_of_order_one_is_a_zero_pivot)
{
    for (int is_upper = 0; is_upper < 2; is_upper++) {
        const char *uplo = is_upper ? "U" : "L";
        const int64_t pair = is_upper ? -2 : -3;
        int64_t pivots[4];
        double b[4];
        assert_int_equal(solve_between(uplo, 2, 4, pivots, b), 0);
        assert_memory_equal(pivots, ((int64_t[]){1, pair, pair, 4}), sizeof pivots);
        assert_that(b[0] == 1 && b[1] == 5 && b[2] == 3 && b[3] == 2);

        assert_int_equal(solve_between(uplo, 0, 0, pivots, b), is_upper ? 4 : 1);
        assert_that(b[0] == 2 && b[1] == 3 && b[2] == 5 && b[3] == 8);
        assert_that(solve_between(uplo, 0x1p-1060, 4, pivots, b) == 0 && !isfinite(b[0]));
        assert_that(solve_between(uplo, NAN, 4, pivots, b) == 0 && isnan(b[0]));
    }
}

/* An element of a matrix that is dominated by its antidiagonal, so that the pivots matter. */
static double complex indefinite(int n, int i, int j, bool is_hermitian)
{
    return (i + j == n - 1 ? 2.0 * n : 0) + cos(i * j) + I * sin(is_hermitian ? i - j : i + j);
}

static void solve_in_a_triangle(bool is_lower, bool is_hermitian)
{
    const int n = on_gpu() ? 701 : 131, ld = n + 3;
    double complex *a = poisoned_buffer(FLAG_DOUBLE_COMPLEX, (FLAG_Dim)ld * n), work[1];
    double complex *b = poisoned_buffer(FLAG_DOUBLE_COMPLEX, n);
    int *pivots = poisoned_buffer(FLAG_INT, n), info = -1;
    for (int i = 0; i < n; i++) {
        b[i] = 0;
        for (int j = 0; j < n; j++) {
            b[i] += indefinite(n, i, j, is_hermitian) * (j + I);
            if (is_lower ? i >= j : i <= j)
                a[i + j * ld] = indefinite(n, i, j, is_hermitian);
        }
    }
    (is_hermitian ? zhesv_ : zsysv_)(is_lower ? "L" : "U", &n, INT(1), a, &ld, pivots, b, &n, work,
                                     INT(1), &info);
    assert_int_equal(info, 0);
    for (int j = 0; j < n; j++) {
        assert_that(cabs(b[j] - (j + I)) < 100 * n * epsilon(FLAG_DOUBLE));
        for (int i = 0; i < ld; i++)
            assert_that(is_poison(FLAG_DOUBLE_COMPLEX, a, i + j * ld) ==
                        (i >= n || (is_lower ? i < j : i > j)));
    }
}

TEST(the_imaginary_parts_of_a_hermitian_diagonal_need_not_be_set)
{
    for (int is_upper = 0; is_upper < 2; is_upper++) {
        double complex a[] = {2, 2, 2, 4}, b[] = {4, 6}, work[1];
        int pivots[2], info = -1;
        ((double *)a)[1] = ((double *)a)[7] = NAN;
        zhesv_(is_upper ? "U" : "L", INT(2), INT(1), a, INT(2), pivots, b, INT(2), work, INT(1),
               &info);
        assert_that(info == 0 && b[0] == 1 && b[1] == 1 && a[0] * a[3] == 4);
    }
}

TEST(an_indefinite_solve_keeps_to_its_triangle)
{
    for (int k = 0; k < 4; k++)
        solve_in_a_triangle(k % 2, k / 2);
}

/* The factor of min(i, j) is all ones, and its inverse is the matrix of second differences. */
TEST(the_inverse_from_a_cholesky_factor_keeps_to_its_triangle)
{
    const int n = on_gpu() ? 701 : 131, ld = n + 3;
    for (int is_lower = 0; is_lower < 2; is_lower++) {
        double *a = poisoned_buffer(FLAG_DOUBLE, (FLAG_Dim)ld * n);
        int info = -1;
        for (int j = 0; j < n; j++)
            for (int i = j; i < n; i++)
                a[is_lower ? i + j * ld : j + i * ld] = 1;
        dpotri_(is_lower ? "L" : "U", &n, a, &ld, &info);
        assert_int_equal(info, 0);
        for (int e = 0; e < ld * n; e++) {
            const int i = e % ld, j = e / ld,
                      inverse = i == j ? 1 + (i < n - 1) : -(abs(i - j) == 1);
            const bool is_used = i < n && (is_lower ? i >= j : i <= j);
            assert_that(is_used ? a[e] == inverse : is_poison(FLAG_DOUBLE, a, e));
        }
    }
}

enum { COLUMNS = 5 };

/* Factors the first m rows of a matrix whose last column is zero. Q keeps the inner products of the
   columns, in the order that is expected. */
static void check_pivoted_qr(int64_t m, const int64_t *fixed, const int64_t *expected)
{
    static const double given[COLUMNS][COLUMNS] = {
        {1, 2, 1, 1, 0}, {0, 9, 50, 70, 1}, {1, 0, 0, 1, 0}, {900, -800, 0, 1, 600}, {0}};
    double r[COLUMNS][COLUMNS], tau[COLUMNS], work[3 * COLUMNS + 1];
    int64_t order[COLUMNS], info = -1;
    memcpy(r, given, sizeof r);
    memcpy(order, fixed, sizeof order);
    dgeqp3_64_(&m, LONG(COLUMNS), r[0], LONG(COLUMNS), order, tau, work, LONG(COUNT(work)), &info);
    assert_int_equal(info, 0);
    assert_memory_equal(order, expected, sizeof order);
    for (int j = 0; j < COLUMNS; j++)
        for (int k = 0; k <= j; k++) {
            double difference = 0;
            for (int i = 0; i < m; i++)
                difference += given[order[j] - 1][i] * given[order[k] - 1][i] -
                              (i <= k ? r[j][i] * r[k][i] : 0);
            assert_that(fabs(difference) < 1e-8);
        }
}

TEST(fixed_columns_come_first_and_the_others_are_pivoted)
{
    check_pivoted_qr(5, (int64_t[]){0, 0, 0, 0, 0}, (int64_t[]){4, 2, 1, 3, 5});
    check_pivoted_qr(5, (int64_t[]){0, 0, -7, 0, 0}, (int64_t[]){3, 4, 2, 1, 5});
    check_pivoted_qr(5, (int64_t[]){1, 0, 0, 0, 1}, (int64_t[]){1, 5, 4, 2, 3});
    check_pivoted_qr(5, (int64_t[]){1, 1, 1, 1, 1}, (int64_t[]){1, 2, 3, 4, 5});
    check_pivoted_qr(2, (int64_t[]){0, 1, 1, 0, 1}, (int64_t[]){2, 3, 5, 4, 1});
    check_pivoted_qr(0, (int64_t[]){0, 1, 1, 0, 1}, (int64_t[]){2, 3, 5, 4, 1});
}

/* The reference LAPACK wants blocks of 64 columns, and for geqp3 of 32. */
TEST(a_workspace_query_touches_nothing_and_suits_the_next_lapack)
{
    const int n = 5000;
    double length[3] = {0};
    int info[3] = {-1, -1, -1};
    dgetri_(&n, NULL, &n, NULL, &length[0], INT(-1), &info[0]);
    dsytrf_("U", &n, NULL, &n, NULL, &length[1], INT(-1), &info[1]);
    dgeqp3_(&n, &n, NULL, &n, NULL, NULL, &length[2], INT(-1), &info[2]);
    for (int k = 0; k < 3; k++)
        assert_that(info[k] == 0 && length[k] >= 64.0 * n);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_singular_triangle_is_reported_and_nothing_changes),
        library_test(what_is_not_finite_reaches_the_next_lapack_unharmed),
        library_test(only_a_zero_of_order_one_is_a_zero_pivot),
        library_test(the_imaginary_parts_of_a_hermitian_diagonal_need_not_be_set),
        library_test(an_indefinite_solve_keeps_to_its_triangle),
        library_test(the_inverse_from_a_cholesky_factor_keeps_to_its_triangle),
        library_test(fixed_columns_come_first_and_the_others_are_pivoted),
        library_test(a_workspace_query_touches_nothing_and_suits_the_next_lapack),
    };
    setenv("FLAG_LAPACK_MIN_N", "0", true);
    return RUN_TESTS(tests, argc, argv);
}
