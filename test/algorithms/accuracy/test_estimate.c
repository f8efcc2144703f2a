/* Condition estimates, determinants and the inverse from LU factors. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/element.h"
#include "support/factor/cholesky.h"
#include "support/factor/lu.h"
#include "support/factor/system.h"
#include "support/harness.h"
#include "support/program/files.h"
#include "support/scratch.h"

#define LOWER FLAG_LOWER_TRIANGULAR
#define UPPER FLAG_UPPER_TRIANGULAR
#define PLAIN FLAG_NO_TRANSPOSE

static const FLAG_Dim orders[] = {1, 2, 3, 7, 31, 32, 33, 65};

#define FOR_EACH_ORDER(n) for (const FLAG_Dim *(n) = orders; (n) < orders + COUNT(orders); (n)++)

/* Overwrites A with its factors, and returns the pivots. */
static FLAG_Obj factored(FLAG_Obj A)
{
    const FLAG_Obj p = pivots_object(A);
    assert_success(FLAG_LU_piv(A, p));
    return p;
}

/* Returns the inverse of what A held, once naive loops have confirmed it. */
static dense inverted(const operand *A, FLAG_Obj p)
{
    assert_success(FLAG_LU_piv_inverse(A->view, p));
    const dense X = fetch(A), R = difference(product(X, A->value), identity(X.n, X.n));
    assert_that(one_norm(R) <= THRESHOLD * epsilon(A->type) * one_norm(A->value) * one_norm(X));
    return X;
}

/* The exact value is itself uncertain by epsilon times the condition. */
static void assert_estimates(FLAG_Datatype type, double rcond, double exact)
{
    if (!(rcond >= exact - THRESHOLD * epsilon(type) && rcond <= 3 * exact))
        fail_case("rcond is %g, and not near %g", rcond, exact);
}

static double rcond_of(dense A, dense inverse)
{
    return 1 / (one_norm(A) * one_norm(inverse));
}

static double lu_rcond(FLAG_Trans trans, FLAG_Obj F, double norm)
{
    double rcond = NAN;
    assert_success(FLAG_LU_rcond(trans, F, FLAG_Scalar(norm), &rcond));
    return rcond;
}

static double chol_rcond(FLAG_Uplo uplo, FLAG_Obj F, double norm)
{
    double rcond = NAN;
    assert_success(FLAG_Chol_rcond(uplo, F, FLAG_Scalar(norm), &rcond));
    return rcond;
}

static double triangular_rcond(FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Diag diag, FLAG_Obj T)
{
    double rcond = NAN;
    assert_success(FLAG_Triangular_rcond(uplo, trans, diag, T, &rcond));
    return rcond;
}

/* ---- Condition ---- */

/* One small row makes one large column of the inverse, which only the climb can find. */
static dense with_a_small_row(dense A)
{
    const dense row = window(A, A.m / 2, 0, 1, A.n);
    assign(row, scaled(0.02, row));
    return A;
}

TEST(lu_estimates_are_near_the_condition_of_the_explicit_inverse)
{
    FOR_EACH_TYPE (type) {
        FOR_EACH_ORDER(n)
        {
            describe_case("%s, n = %d", type_name(type), (int)*n);
            const operand *A = place(type, any_layout(), with_a_small_row(random_dense(*n, *n)));
            const FLAG_Obj p = factored(A->view), F = duplicate(A->view);
            const dense X = inverted(A, p);
            FOR_EACH_TRANS (trans) {
                const dense M = op(trans, A->value);
                assert_estimates(type, lu_rcond(trans, F, one_norm(M)), rcond_of(M, op(trans, X)));
            }
            scratch_release();
        }
    }
}

/* The inverse starts with [10 1; 10i 0], and the identity after that makes it large enough for the
   climb. A gradient that lacks a conjugation misses its first column. */
TEST(the_climb_follows_the_adjoint)
{
    const dense M = identity(17, 17);
    assign(window(M, 0, 0, 2, 2),
           sum(MATRIX(2, 2, 0, 0, 1, 0), scaled(I, MATRIX(2, 2, 0, -0.1, 0, 1))));
    FOR_EACH_TRANS (trans) {
        const FLAG_Obj F = place(FLAG_DOUBLE_COMPLEX, any_layout(), op(trans, M))->view;
        factored(F);
        assert_that(fabs(22 * lu_rcond(trans, F, one_norm(M)) - 1) < 1e-14);
    }
}

TEST(cholesky_estimates_are_near_the_condition_of_the_explicit_inverse)
{
    FOR_EACH_TYPE (type) {
        FOR_EACH_ORDER(n)
        {
            FOR_EACH_UPLO (uplo) {
                describe_case("%s, n = %d, uplo %d", type_name(type), (int)*n, uplo);
                const dense S = with_a_small_row(hermitian(uplo, positive_definite(uplo, *n)));
                const dense M = with_a_small_row(adjoint(S));
                const operand *whole = place(type, ODD_COLUMNS, M);
                const operand *A = place(type, any_layout(), triangle_only(uplo, M));
                assert_success(FLAG_Chol(uplo, A->view));
                assert_estimates(type, chol_rcond(uplo, A->view, one_norm(M)),
                                 rcond_of(M, inverted(whole, factored(whole->view))));
                scratch_release();
            }
        }
    }
}

static void check_triangle(FLAG_Datatype type, FLAG_Dim n, FLAG_Uplo uplo, FLAG_Diag diag)
{
    describe_case("%s, n = %d, uplo %d, diag %d", type_name(type), (int)n, uplo, diag);
    dense stored =
        sum(scaled(1 / sqrt((double)n), random_dense(n, n)), scaled(2 + I, identity(n, n)));
    stored = diag == FLAG_UNIT_DIAG ? with_diagonal(NAN, stored) : with_a_small_row(stored);
    const operand *A = place(type, any_layout(), triangle_only(uplo, stored));
    const dense T = triangular(uplo, diag, A->value), X = solved(uplo, T, identity(n, n));
    FOR_EACH_TRANS (trans)
        assert_estimates(type, triangular_rcond(uplo, trans, diag, A->view),
                         rcond_of(op(trans, T), op(trans, X)));
    check_operands();
    scratch_release();
}

TEST(triangular_estimates_are_near_the_condition_of_the_explicit_inverse)
{
    FOR_EACH_TYPE (type) {
        FOR_EACH_ORDER(n)
        {
            FOR_EACH_UPLO (uplo) {
                check_triangle(type, *n, uplo, FLAG_NONUNIT_DIAG);
                check_triangle(type, *n, uplo, FLAG_UNIT_DIAG);
            }
        }
    }
}

/* The inverse of a triangle of ones has two diagonals of 1 and -1. The norm of the triangle lies in
   its first strip of columns or in its last, which is a narrow one. */
TEST(a_wide_triangle_of_ones_has_the_condition_2n)
{
    enum { N = 600 };
    const FLAG_Obj A = scratch_object(FLAG_DOUBLE, N, N);
    assert_success(FLAG_Set(FLAG_ONE, A));
    FOR_EACH_UPLO (uplo) {
        const double rcond = triangular_rcond(uplo, PLAIN, FLAG_UNIT_DIAG, A);
        assert_that(rcond >= 1.0 / (2 * N) && rcond <= 1.01 / (2 * N));
    }
}

/* All three estimates for a diagonal matrix, which is its own U. */
static void assert_diagonal_has(FLAG_Datatype type, dense D, double rcond)
{
    const operand *A = place(type, any_layout(), D);
    const dense root = copy_of(A->value);
    for (FLAG_Dim i = 0; i < D.n; i++)
        at(root, i, i)->value = sqrt(cabs(at(root, i, i)->value));
    const double norm = isnan(one_norm(D)) ? 1 : one_norm(A->value);
    const double found[] = {lu_rcond(PLAIN, A->view, norm),
                            chol_rcond(UPPER, place(type, any_layout(), root)->view, norm),
                            triangular_rcond(LOWER, PLAIN, FLAG_NONUNIT_DIAG, A->view)};
    for (size_t k = 0; k < COUNT(found); k++)
        if (!(fabs(found[k] - rcond) <= 8 * epsilon(type) * rcond))
            fail_case("estimate %zu is %g, not %g", k, found[k], rcond);
    assert_success(FLAG_Sync());
}

static double near_the_top(FLAG_Datatype type)
{
    return is_single(type) ? 1e36 : 1e306;
}

TEST(scaling_changes_no_estimate)
{
    FOR_EACH_TYPE (type) {
        const double huge = near_the_top(type), large = huge > 1e200 ? 1e200 : 1e25;
        const double scales[] = {1 / huge, 1 / large, 1, large, huge};
        for (size_t k = 0; k < COUNT(scales); k++) {
            describe_case("%s, scale %g", type_name(type), scales[k]);
            const double complex factor = scales[k] * (is_complex(type) ? 0.6 + 0.8 * I : -1);
            assert_diagonal_has(type, scaled(factor, identity(40, 40)), 1);
            assert_diagonal_has(type, scaled(factor, MATRIX(2, 2, 1, 0, 0, 16)), 1.0 / 16);
        }
    }
}

TEST(an_overflow_gives_zero_and_no_error)
{
    FOR_EACH_TYPE (type) {
        describe_case("%s", type_name(type));
        const double huge = near_the_top(type);
        assert_diagonal_has(type, MATRIX(2, 2, huge, 0, 0, 1 / huge), 0);
        assert_diagonal_has(type, identity(0, 0), 1);

        const operand *steep = place(type, any_layout(), with_diagonal(1, filled(60, 60, -1e6)));
        assert_that(triangular_rcond(UPPER, PLAIN, FLAG_UNIT_DIAG, steep->view) == 0);
        const operand *holed = place(type, any_layout(), with_diagonal(NAN, steep->value));
        assert_that(triangular_rcond(LOWER, PLAIN, FLAG_UNIT_DIAG, holed->view) == 0);
    }
}

TEST(subnormal_matrices_have_their_condition)
{
    FOR_EACH_TYPE (type) {
        describe_case("%s", type_name(type));
        const double tiny = is_single(type) ? 0x1p-140 : 0x1p-1060;
        assert_diagonal_has(type, MATRIX(2, 2, tiny, 0, 0, 16 * tiny), 1.0 / 16);
    }
}

/* Each of the five estimates, for the upper triangle of F. */
static void check_failure(FLAG_Datatype type, dense F, double norm, FLAG_Dim column, double rcond)
{
    const FLAG_Obj U = place(type, any_layout(), F)->view, band = FLAG_Obj_as_band(U, 0, 2);
    const FLAG_Obj p = place(FLAG_INT, any_layout(), filled(F.n, 1, 0))->view;
    for (int k = 0; k < (isnan(norm) ? 4 : 5); k++) {
        describe_case("%s, estimate %d", type_name(type), k);
        double found = -1;
        const FLAG_Obj size = FLAG_Scalar(norm);
        assert_singular(k == 0   ? FLAG_LU_rcond(PLAIN, U, size, &found)
                        : k == 1 ? FLAG_Chol_rcond(UPPER, U, size, &found)
                        : k == 2 ? FLAG_Band_LU_rcond(PLAIN, band, p, size, &found)
                        : k == 3
                            ? FLAG_Band_Chol_rcond(UPPER, band, size, &found)
                            : FLAG_Triangular_rcond(UPPER, PLAIN, FLAG_NONUNIT_DIAG, U, &found),
                        column);
        assert_that(isnan(rcond) ? isnan(found) : found == rcond);
    }
}

TEST(a_zero_pivot_or_a_number_that_is_not_finite_fails_every_estimate)
{
    FOR_EACH_TYPE (type) {
        check_failure(type, MATRIX(3, 3, 1, 0, 0, 0, 0, 0, 0, 0, 1), 1, 2, 0);
        check_failure(type, MATRIX(3, 3, 1, 0, 0, 0, NAN, 0, 0, 0, 1), 1, 2, NAN);
        check_failure(type, MATRIX(3, 3, 1, 0, 0, 0, INFINITY, 0, 0, 0, 1), 1, 0, NAN);
        check_failure(type, MATRIX(3, 3, 1, 0, NAN, 0, 1, 0, 0, 0, 1), 1, 0, NAN);
        check_failure(type, MATRIX(3, 3, 1, 0, 0, 0, 1, INFINITY, 0, 0, 1), 1, 0, NAN);
        check_failure(type, identity(3, 3), NAN, 0, NAN);
    }
}

/* ---- Determinants and the inverse ---- */

/* By expansion along the first column. */
static double complex determinant(dense A) /* NOLINT(misc-no-recursion) */
{
    double complex total = A.n == 0;
    for (FLAG_Dim i = 0; i < A.n; i++) {
        const dense minor = copy_of(window(A, 1, 1, A.n - 1, A.n - 1));
        assign(window(minor, 0, 0, i, minor.n), window(A, 0, 1, i, minor.n));
        total += (i % 2 == 0 ? 1 : -1) * at(A, i, 0)->value * determinant(minor);
    }
    return total;
}

TEST(determinants_match_the_expansion_by_minors)
{
    FOR_EACH_TYPE (type) {
        for (FLAG_Dim n = 0; n <= 6; n++) {
            describe_case("%s, n = %d", type_name(type), (int)n);
            double logdet = NAN, re = NAN, im = NAN;
            const operand *A = place(type, any_layout(), random_dense(n, n));
            const double norm = one_norm(A->value);
            assert_success(FLAG_LU_piv_logdet(A->view, factored(A->view), &logdet, &re, &im));
            assert_that(cabs((re + I * im) * exp(logdet) / determinant(A->value) - 1) <=
                        THRESHOLD * epsilon(type) / lu_rcond(PLAIN, A->view, norm));
            assert_that(is_complex(type) || (fabs(re) == 1 && im == 0));

            const FLAG_Uplo uplo = n % 2 == 0 ? LOWER : UPPER;
            const operand *S = place(type, any_layout(), positive_definite(uplo, n));
            assert_success(FLAG_Chol(uplo, S->view));
            assert_success(FLAG_Chol_logdet(S->view, &logdet));
            assert_that(cabs(exp(logdet) / determinant(hermitian(uplo, S->value)) - 1) <=
                        THRESHOLD * epsilon(type));
            scratch_release();
        }
    }
}

TEST(singular_factors_have_a_determinant_but_no_inverse)
{
    const FLAG_Obj A = place(FLAG_DOUBLE, ODD_COLUMNS, filled(3, 3, 1))->view, p = pivots_object(A);
    double logdet = NAN, sign = NAN;
    assert_error(FLAG_LU_piv(A, p), FLAG_ERROR_SINGULAR, "column 2");
    assert_success(FLAG_LU_piv_logdet(A, p, &logdet, &sign, NULL));
    assert_that(logdet == -INFINITY && sign == 0);
    assert_error(FLAG_LU_piv_inverse(A, p), FLAG_ERROR_SINGULAR, "FLAG_LU_piv_inverse", "column 2");
    assert_success(FLAG_Set(FLAG_ONE, A));
    assert_error(FLAG_Inverse(A, p), FLAG_ERROR_SINGULAR, "FLAG_Inverse", "column 2");
    assert_error(FLAG_Inverse(FLAG_Obj_view(A, 0, 0, 2, 1), p), FLAG_ERROR_SHAPE, "FLAG_Inverse");

    assert_success(FLAG_Set(FLAG_Scalar(NAN), A));
    assert_error(FLAG_LU_piv_logdet(A, p, &logdet, &sign, NULL), FLAG_ERROR_SINGULAR, "NaN");
    assert_that(isnan(logdet) && isnan(sign));
}

TEST(an_inverse_of_several_blocks_is_right_in_asynchronous_mode)
{
    enum { N = 1030 };
    const FLAG_Obj A = scratch_object(FLAG_DOUBLE, N, N), R = scratch_object(FLAG_DOUBLE, N, N);
    assert_success(FLAG_Random_matrix(A));
    const FLAG_Obj X = duplicate(A), p = factored(X);
    assert_success(FLAG_Set_async(true));
    assert_success(FLAG_LU_piv_inverse(X, p));
    assert_int_equal(FLAG_Get_count(FLAG_COUNT_DOWNLOADS), 0);
    assert_success(FLAG_Set_to_identity(R));
    assert_success(FLAG_Gemm(PLAIN, PLAIN, FLAG_ONE, X, A, FLAG_MINUS_ONE, R));
    const double size = norm_by(FLAG_Norm1, A) * norm_by(FLAG_Norm1, X);
    assert_that(norm_by(FLAG_Norm1, R) <= THRESHOLD * epsilon(FLAG_DOUBLE) * size);
    assert_success(FLAG_Sync());
}

TEST(bad_arguments_are_named_and_nothing_is_written)
{
    const FLAG_Obj A = place(FLAG_DOUBLE, ODD_ROWS, identity(3, 3))->view, p = factored(A);
    const FLAG_Obj wide = FLAG_Obj_view(A, 0, 0, 2, 3), short_p = FLAG_Obj_view(p, 0, 0, 2, 1);
    double out = 7;
    assert_error(FLAG_LU_rcond(PLAIN, wide, FLAG_ONE, &out), FLAG_ERROR_SHAPE, "square", "2 x 3");
    assert_error(FLAG_LU_rcond(PLAIN, A, FLAG_MINUS_ONE, &out), FLAG_ERROR_ARGUMENT, "norm is -1");
    assert_error(FLAG_LU_rcond(PLAIN, A, A, &out), FLAG_ERROR_SHAPE, "norm must be 1 x 1");
    assert_error(FLAG_Chol_rcond(LOWER, A, FLAG_ONE, NULL), FLAG_ERROR_ARGUMENT, "rcond is NULL");
    assert_error(FLAG_Triangular_rcond(LOWER, PLAIN, FLAG_ZERO_DIAG, A, &out), FLAG_ERROR_ARGUMENT,
                 "FLAG_Triangular_rcond", "diag");
    assert_error(FLAG_Chol_logdet(p, &out), FLAG_ERROR_TYPE, "FLAG_Chol_logdet", "FLAG_INT");
    assert_error(FLAG_LU_piv_logdet(A, p, NULL, &out, NULL), FLAG_ERROR_ARGUMENT, "logdet is NULL");
    assert_error(FLAG_LU_piv_inverse(A, short_p), FLAG_ERROR_SHAPE, "FLAG_LU_piv_inverse", "p is");
    assert_success(FLAG_Shift_pivots_to(FLAG_LAPACK_PIVOTS, p));
    assert_error(FLAG_LU_piv_logdet(A, p, &out, NULL, NULL), FLAG_ERROR_ARGUMENT, "out of range");
    assert_that(out == 7);
    check_operands();
}

/* ---- Outside data ---- */

/* The condition in the 2-norm, which is the ninth field of a file's row. */
static double known_condition(const known_matrix *known)
{
    const char *field =
        strstr(file_text(data_path("mtx/reference.csv")), strrchr(known->path, '/') + 1);
    for (int k = 0; k < 8 && field != NULL; k++)
        field = strchr(field + 1, ',');
    assert_that(field != NULL);
    return strtod(field + 1, NULL);
}

/* The table has 12 digits. Conditions in the two norms differ by a factor n at most. */
static void assert_known(const known_matrix *known, double rcond, double logdet)
{
    const double ratio = rcond * known_condition(known), n = (double)known->n;
    assert_that(ratio >= 1 / n && ratio <= n);
    assert_that(fabs(logdet / known->log_determinant - 1) <= 1e-11);
}

static void check_file(const known_matrix *known, FLAG_Obj A)
{
    const double norm = norm_by(FLAG_Norm1, A);
    const FLAG_Obj F = duplicate(A), p = pivots_object(A);
    FLAG_LU_piv(F, p);
    const FLAG_Error outcome = FLAG_Status_clear();
    double rcond = NAN, logdet = NAN;
    FLAG_LU_rcond(PLAIN, F, FLAG_Scalar(norm), &rcond);
    assert_int_equal(FLAG_Status_clear(), outcome);
    if (isinf(known_condition(known))) {
        assert_that(rcond < epsilon(FLAG_DOUBLE));
        return;
    }
    assert_success(outcome);
    assert_success(FLAG_LU_piv_logdet(F, p, &logdet, NULL, NULL));
    assert_known(known, rcond, logdet);
    assert_success(FLAG_LU_piv_inverse(F, p));
    const double exact = 1 / (norm * norm_by(FLAG_Norm1, F));
    assert_estimates(FLAG_DOUBLE, rcond, exact);

    if (known->positive_definite) {
        assert_success(FLAG_Chol(LOWER, A));
        assert_success(FLAG_Chol_logdet(A, &logdet));
        rcond = chol_rcond(LOWER, A, norm);
        assert_known(known, rcond, logdet);
        assert_estimates(FLAG_DOUBLE, rcond, exact);
    }
}

TEST(real_matrices_have_their_known_determinants_and_conditions)
{
    for (const known_matrix *known = known_matrices(); known->path != NULL; known++) {
        if (known->m != known->n)
            continue;
        describe_case("%s", known->path);
        FLAG_Obj A;
        assert_success(FLAG_Obj_read(known->path, &A));
        check_file(known, A);
        assert_success(FLAG_Obj_free(&A));
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(lu_estimates_are_near_the_condition_of_the_explicit_inverse),
        library_test(the_climb_follows_the_adjoint),
        library_test(cholesky_estimates_are_near_the_condition_of_the_explicit_inverse),
        library_test(triangular_estimates_are_near_the_condition_of_the_explicit_inverse),
        library_test(a_wide_triangle_of_ones_has_the_condition_2n),
        library_test(scaling_changes_no_estimate),
        library_test(an_overflow_gives_zero_and_no_error),
        library_test(subnormal_matrices_have_their_condition),
        library_test(a_zero_pivot_or_a_number_that_is_not_finite_fails_every_estimate),
        library_test(determinants_match_the_expansion_by_minors),
        library_test(singular_factors_have_a_determinant_but_no_inverse),
        library_test(an_inverse_of_several_blocks_is_right_in_asynchronous_mode),
        library_test(bad_arguments_are_named_and_nothing_is_written),
        library_test(real_matrices_have_their_known_determinants_and_conditions),
    };
    return RUN_TESTS(tests, argc, argv);
}
