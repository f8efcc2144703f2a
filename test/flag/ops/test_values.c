/* Operations at the edges of the number range, square roots and random matrices. */
#include <float.h>
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/harness.h"
#include "support/operand.h"
#include "support/scratch.h"

static const struct {
    const char *name;
    FLAG_Error (*call)(FLAG_Obj, FLAG_Obj);
    double (*naive)(dense);
} norms[] = {
    {"FLAG_Nrm2", FLAG_Nrm2, frobenius_norm},
    {"FLAG_Norm1", FLAG_Norm1, one_norm},
    {"FLAG_Norm_inf", FLAG_Norm_inf, infinity_norm},
    {"FLAG_Norm_frob", FLAG_Norm_frob, frobenius_norm},
    {"FLAG_Max_abs_value", FLAG_Max_abs_value, max_norm},
};

/* Among subnormal numbers, each term may be off by a whole step. */
static void check_norms(FLAG_Datatype type, dense values)
{
    const operand *A = place(type, any_layout(), values);
    const double step = is_single(type) ? FLT_TRUE_MIN : DBL_TRUE_MIN;
    for (size_t i = values.n == 1 ? 0 : 1; i < COUNT(norms); i++) {
        const double wanted = norms[i].naive(A->value), got = norm_by(norms[i].call, A->view);
        const double tolerance = THRESHOLD * epsilon(type) * wanted + (double)values.m * step;
        if (!(isfinite(wanted) ? fabs(got - wanted) <= tolerance
                               : got == wanted || (isnan(got) && isnan(wanted))))
            fail_case("%s of %ld x %ld %s is %.17g, not %.17g", norms[i].name, values.m, values.n,
                      type_name(type), got, wanted);
    }
    scratch_release();
}

TEST(norms_neither_overflow_nor_underflow)
{
    static const double singles[] = {1e34, 1e-30, 1e-41}, doubles[] = {1e304, 1e-200, 1e-310};
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT(singles); i++) {
            const double scale = is_single(type) ? singles[i] : doubles[i];
            check_norms(type, scaled(scale, MATRIX(2, 1, 3, 4)));
            check_norms(type, scaled(scale, random_dense(700, 1)));
            check_norms(type, scaled(scale, random_dense(40, 30)));
            check_norms(type, MATRIX(4, 1, 1, scale, 0, -1e-3));
        }
}

TEST(norms_carry_nan_and_infinity_from_any_place)
{
    static const double specials[] = {NAN, INFINITY, -INFINITY};
    FOR_EACH_TYPE (type)
        for (size_t s = 0; s < COUNT(specials); s++)
            for (FLAG_Dim spot = 0; spot <= 2; spot++) {
                const dense A = chance_coin() ? random_dense(1501, 1) : random_dense(41, 37);
                at(A, spot * (A.m / 2), spot * (A.n / 2))->value = specials[s];
                at(A, 1, 0)->value = isnan(specials[s]) ? specials[spot] : 0;
                check_norms(type, A);
            }
}

TEST(norms_of_zeros_and_of_many_elements)
{
    FOR_EACH_TYPE (type) {
        check_norms(type, filled(5, 1, 0));
        check_norms(type, random_dense(300001, 1));
        check_norms(type, random_dense(3, 70001));
    }
}

static void assert_amax(FLAG_Datatype type, dense x, FLAG_Dim position)
{
    describe_case("%s, position %ld", type_name(type), position);
    const FLAG_Obj view = place(type, any_layout(), x)->view;
    operand *index = place(FLAG_INT, any_layout(), filled(1, 1, NAN));
    assert_success(FLAG_Amax(view, index->view));
    expect(index, filled(1, 1, (double)position));
    assert_close("the index", FLAG_INT, fetch(index), index->expected);
}

TEST(amax_takes_the_first_of_equals_and_the_first_nan)
{
    FOR_EACH_TYPE (type) {
        const dense x = scaled(0.5, random_dense(70001, 1));
        at(x, 70000, 0)->value = 2;
        assert_amax(type, x, 70000);
        at(x, 1030, 0)->value = at(x, 40001, 0)->value = -2;
        assert_amax(type, x, 1030);
        at(x, 7, 0)->value = INFINITY;
        at(x, 5000, 0)->value = at(x, 66000, 0)->value = NAN;
        assert_amax(type, x, 5000);
        assert_amax(type, filled(9, 1, 0), 0);
    }
    const dense by_parts = MATRIX(2, 1, 5, 0);
    at(by_parts, 1, 0)->value = 3 + 3 * I;
    assert_amax(FLAG_COMPLEX, by_parts, 1);
}

/* The reciprocal of alpha, or the square of its magnitude, is out of range. */
TEST(inv_scal_divides_by_tiny_and_huge_numbers)
{
    FOR_EACH_TYPE (type)
        for (int huge = 0; huge <= 1; huge++) {
            const int exponent = is_single(type) ? (huge ? 100 : -135) : (huge ? 900 : -1040);
            const double complex alpha = (is_complex(type) ? 1 + I : 1) * ldexp(1, exponent);
            const dense quotients = MATRIX(3, 1, 1, -3, 6);
            describe_case("%s, 2^%d", type_name(type), exponent);
            operand *x = place(type, any_layout(), scaled(alpha, quotients));
            const operand *divisor = place(type, any_layout(), filled(1, 1, alpha));
            assert_success(FLAG_Inv_scal(divisor->view, x->view));
            expect(x, scaled(1, quotients));
            check_operands();
            scratch_release();
        }
}

TEST(a_complex_number_near_overflow_has_its_quotient)
{
    const double part = 0x1.8p1023;
    operand *x = place(FLAG_DOUBLE_COMPLEX, any_layout(), filled(1, 1, part * (1 + I)));
    assert_success(FLAG_Inv_scal(FLAG_Scalar_complex(4, 4), x->view));
    assert_that(at(fetch(x), 0, 0)->value == part / 4);
}

TEST(a_zero_on_a_triangles_diagonal_is_no_error)
{
    FOR_EACH_TYPE (type) {
        const FLAG_Obj L = place(type, ODD_COLUMNS, MATRIX(2, 2, 1, NAN, 1, 0))->view;
        const FLAG_Obj B = place(type, ODD_COLUMNS, MATRIX(2, 2, 1, 1, 3, 3))->view;
        assert_success(FLAG_Trsm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE,
                                 FLAG_NONUNIT_DIAG, FLAG_ONE, L, B));
        assert_false(isfinite(max_norm(contents(B))));
    }
}

static void check_sqrt(FLAG_Datatype type, double value)
{
    describe_case("%s, %g, strategy %d", type_name(type), value, FLAG_Get_strategy());
    operand *alpha = place(type, any_layout(), filled(1, 1, value + 3 * I));
    assert_success(FLAG_Sqrt(alpha->view));
    if (value > 0)
        expect(alpha, scaled(1, filled(1, 1, sqrt(value))));
    else
        assert_error(FLAG_Status(), FLAG_ERROR_NOT_POSITIVE_DEFINITE, "FLAG_Sqrt", "column 1");
    check_operands();
    scratch_release();
}

TEST(sqrt_takes_a_positive_real_part_and_leaves_any_other)
{
    static const double values[] = {2, 0x1p-140, 0, -4, NAN};
    FOR_EACH_STRATEGY (strategy) {
        assert_success(FLAG_Set_strategy(strategy));
        FOR_EACH_TYPE (type)
            for (size_t i = 0; i < COUNT(values); i++)
                check_sqrt(type, values[i]);
    }
    assert_error(FLAG_Sqrt(scratch_object(FLAG_FLOAT, 2, 1)), FLAG_ERROR_SHAPE, "2 x 1");
}

static dense next_random(FLAG_Datatype type, layout where, FLAG_Dim m, FLAG_Dim n)
{
    const operand *A = place(type, where, filled(m, n, 7));
    assert_success(FLAG_Random_matrix(A->view));
    return fetch(A);
}

TEST(random_matrices_depend_on_the_seed_and_their_number_alone)
{
    FOR_EACH_TYPE (type) {
        assert_success(FLAG_Set_seed(5));
        const dense first = next_random(type, ALIGNED_COLUMNS, 13, 9);
        const dense second = next_random(type, ALIGNED_COLUMNS, 13, 9);
        assert_that(distance(first, second) > 1);
        FOR_EACH_LAYOUT (where) {
            assert_success(FLAG_Set_seed(5));
            assert_close(layout_name(where), type, next_random(type, where, 13, 9), first);
            assert_close(layout_name(where), type, next_random(type, where, 13, 9), second);
        }
        assert_success(FLAG_Set_seed(6));
        const dense other = next_random(type, ALIGNED_COLUMNS, 13, 9);
        assert_that(distance(other, first) > 1 && distance(other, second) > 1);
    }
}

/* Each bound is five standard deviations. */
static void assert_uniform(dense A, double (*part)(double complex))
{
    enum { BINS = 10 };
    double bins[BINS] = {0};
    FOR_EACH_ENTRY (i, j, A) {
        const double x = part(at(A, i, j)->value);
        assert_that(-1 <= x && x < 1);
        bins[(int)((x + 1) / 2 * BINS)]++;
    }
    const double share = (double)(A.m * A.n) / BINS;
    for (int b = 0; b < BINS; b++)
        assert_that(fabs(bins[b] - share) < 5 * sqrt(share));
}

TEST(random_matrices_are_uniform_and_uncorrelated)
{
    const FLAG_Dim m = 2000, n = 10;
    FOR_EACH_TYPE (type) {
        const dense A = next_random(type, any_layout(), m, n);
        assert_uniform(A, creal);
        if (is_complex(type))
            assert_uniform(A, cimag);
        const dense gram = product(op(FLAG_TRANSPOSE, A), A);
        assert_that(max_norm(is_complex(type) ? gram : with_diagonal(0, gram)) <
                    5 * sqrt((double)m));
    }
}

/* Less its shift, the matrix is an ordinary random one. It stays definite without a tenth of it. */
static void check_random_spd(FLAG_Datatype type, FLAG_Uplo uplo, FLAG_Dim n)
{
    describe_case("%s, uplo %d, n %ld", type_name(type), uplo, n);
    const double shift = ceil(2 * sqrt((double)n)) + 4;
    operand *A = place(type, any_layout(), filled(n, n, NAN));
    assert_success(FLAG_Random_spd_matrix(uplo, A->view));
    expect(A, triangle_only(uplo, filled(n, n, 0)));
    const dense stored = triangular(uplo, FLAG_NONUNIT_DIAG, fetch(A));
    const double noise = distance(stored, with_diagonal(shift, filled(n, n, 0)));
    assert_that(0.5 < noise && noise < sqrt(2));
    assert_that(distance(stored, with_real_diagonal(stored)) == 0);
    assert_success(FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_Scalar(-shift / 10), A->view));
    assert_success(FLAG_Chol(uplo, A->view));
    scratch_release();
}

TEST(random_spd_matrices_fill_one_triangle_and_are_well_conditioned)
{
    FOR_EACH_TYPE (type)
        FOR_EACH_UPLO (uplo)
            for (FLAG_Dim n = 5; n < 500; n *= 4)
                check_random_spd(type, uplo, n);
    assert_error(FLAG_Random_spd_matrix(FLAG_LOWER_TRIANGULAR, scratch_object(FLAG_FLOAT, 2, 3)),
                 FLAG_ERROR_SHAPE, "2 x 3");
}

/* Equal terms round the same way, so a plain sum of them is off by thousands of epsilons. */
TEST(a_long_sum_of_columns_keeps_its_digits_on_the_host)
{
    enum { DEPTH = 20001 };
    assert_success(FLAG_Set_context(scratch_context(FLAG_BACKEND_HOST)));
    FOR_EACH_TYPE (type) {
        const double term = is_single(type) ? 0.1F : 0.1, wanted = 2 * DEPTH * term - 1;
        const FLAG_Obj A = scratch_object(type, 3, DEPTH), x = scratch_object(type, DEPTH, 1);
        const FLAG_Obj y = scratch_object(type, 3, 1);
        assert_success(FLAG_Set(FLAG_Scalar(term), A));
        assert_success(FLAG_Set(FLAG_ONE, x));
        assert_success(FLAG_Set(FLAG_ONE, y));
        assert_success(FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_TWO, A, x, FLAG_MINUS_ONE, y));
        assert_that(fabs(norm_by(FLAG_Norm1, y) / 3 - wanted) <=
                    THRESHOLD * epsilon(type) * wanted);
    }
}

TEST(a_swap_refuses_operands_that_partly_overlap)
{
    FLAG_Obj A;
    assert_success(FLAG_Obj_create(FLAG_DOUBLE, 6, 6, &A));
    assert_success(FLAG_Random_matrix(A));
    const FLAG_Obj top = FLAG_Obj_view(A, 0, 0, 3, 6), column = FLAG_Obj_view(A, 0, 1, 6, 1);
    assert_error(FLAG_Swap(top, FLAG_Obj_view(A, 2, 0, 3, 6)), FLAG_ERROR_ARGUMENT,
                 "FLAG_Swap: B overlaps A");
    assert_error(FLAG_Swap(column, FLAG_Obj_view(A, 4, 0, 1, 6)), FLAG_ERROR_ARGUMENT, "overlaps");
    assert_error(FLAG_Swapt(FLAG_TRANSPOSE, A, A), FLAG_ERROR_ARGUMENT, "overlaps");
    assert_success(FLAG_Swap(top, top));
    assert_success(FLAG_Swap(top, FLAG_Obj_view(A, 3, 0, 3, 6)));
    assert_success(FLAG_Obj_free(&A));
}

TEST(a_swap_that_conjugates_refuses_shared_elements)
{
    for (int by_rows = 0; by_rows < 2; by_rows++) {
        FLAG_Obj A;
        assert_success(FLAG_Obj_create_strided(FLAG_DOUBLE_COMPLEX, 6, 6, by_rows ? 6 : 1,
                                               by_rows ? 1 : 6, &A));
        assert_success(FLAG_Random_matrix(A));
        assert_error(FLAG_Swapt(FLAG_CONJ_TRANSPOSE, A, A), FLAG_ERROR_ARGUMENT, "B overlaps A");
        assert_success(FLAG_Swapt(FLAG_NO_TRANSPOSE, A, A));
        for (FLAG_Dim k = 1; k < 6; k++) {
            const FLAG_Obj column = FLAG_Obj_view(A, 1, 0, k - 1, 1);
            assert_success(
                FLAG_Swapt(FLAG_CONJ_TRANSPOSE, column, FLAG_Obj_view(A, k, 1, 1, k - 1)));
            assert_success(FLAG_Swapt(FLAG_CONJ_TRANSPOSE, FLAG_Obj_view(A, k, 0, 6 - k, k),
                                      FLAG_Obj_view(A, 0, k, k, 6 - k)));
        }
        assert_success(FLAG_Obj_free(&A));
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(norms_neither_overflow_nor_underflow),
        library_test(norms_carry_nan_and_infinity_from_any_place),
        library_test(norms_of_zeros_and_of_many_elements),
        library_test(amax_takes_the_first_of_equals_and_the_first_nan),
        library_test(inv_scal_divides_by_tiny_and_huge_numbers),
        library_test(a_complex_number_near_overflow_has_its_quotient),
        library_test(a_long_sum_of_columns_keeps_its_digits_on_the_host),
        library_test(a_zero_on_a_triangles_diagonal_is_no_error),
        library_test(sqrt_takes_a_positive_real_part_and_leaves_any_other),
        library_test(random_matrices_depend_on_the_seed_and_their_number_alone),
        library_test(random_matrices_are_uniform_and_uncorrelated),
        library_test(random_spd_matrices_fill_one_triangle_and_are_well_conditioned),
        library_test(a_swap_refuses_operands_that_partly_overlap),
        library_test(a_swap_that_conjugates_refuses_shared_elements),
    };
    return RUN_TESTS(tests, argc, argv);
}
