/* LU on singular matrices, NaN, ties and the ends of the range, by every method and strategy. */
#include <float.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/lu.h"
#include "support/factor/method.h"
#include "support/harness.h"
#include "support/scratch.h"

typedef struct factors {
    const operand *A, *p;
    FLAG_Error status;
} factors;

static factors factored(const lu_method *how, FLAG_Datatype type, dense A, FLAG_Dim nb)
{
    factors f = {.A = place(type, backend_layout(), A)};
    f.p = place_pivots(how, backend_layout(), A);
    f.status = factor_lu(how, f.A->view, f.p->view, nb);
    return f;
}

typedef void hard_case(const lu_method *how, FLAG_Datatype type);

typedef enum selection { ALL, PIVOTING } selection;

/* Each method meets each type under the device strategy, and one type under each of the others. */
static void by_methods(selection which, hard_case *run)
{
    FOR_EACH_STRATEGY (strategy)
        FOR_EACH_LU (how) {
            const FLAG_Datatype chosen = any_type();
            assert_success(FLAG_Set_strategy(strategy));
            FOR_EACH_TYPE (type)
                if ((which == ALL || is_pivoting(how)) &&
                    (strategy == FLAG_STRATEGY_DEVICE || type == chosen)) {
                    run(how, type);
                    scratch_release();
                }
        }
}

#define HARD_CASE(name, which)                                                                     \
    static hard_case name##_by;                                                                    \
    TEST(name)                                                                                     \
    {                                                                                              \
        by_methods(which, name##_by);                                                              \
    }                                                                                              \
    static void name##_by(const lu_method *how, FLAG_Datatype type)

static FLAG_Dim pivot_number(factors f, FLAG_Dim k)
{
    return (FLAG_Dim)creal(at(fetch(f.p), k, 0)->value);
}

HARD_CASE(a_matrix_of_ones_is_singular_at_column_2, ALL)
{
    const factors f = factored(how, type, filled(3, 3, 1), chance_between(1, 3));
    assert_failure(f.status, FLAG_ERROR_SINGULAR, 2);
    assert_close("p", FLAG_INT, fetch(f.p), filled(3, 1, 0));
    if (is_pivoting(how))
        assert_close("A", type, fetch(f.A), MATRIX(3, 3, 1, 1, 1, 1, 0, 0, 1, 0, 0));
}

HARD_CASE(a_matrix_of_nan_fails_with_pivots_in_range, ALL)
{
    static const FLAG_Dim shapes[][2] = {{8, 8}, {600, 18}};
    for (size_t i = 0; i < COUNT(shapes); i++) {
        const dense A = filled(shapes[i][0], shapes[i][1], NAN);
        const factors f = factored(how, type, A, 3);
        assert_failure(f.status, FLAG_ERROR_SINGULAR, 1);
        permuted(FLAG_NO_TRANSPOSE, fetch(f.p), A);
    }
}

/* As in FLAG_Amax, a NaN is larger than any number. */
HARD_CASE(a_nan_below_the_diagonal_becomes_the_pivot, PIVOTING)
{
    const FLAG_Dim m = chance_coin() ? 40 : 700, row = m - 7, column = 18;
    const dense A = identity(m, 20);
    at(A, row, column)->value = NAN;
    const factors f = factored(how, type, A, 16);
    assert_failure(f.status, FLAG_ERROR_SINGULAR, column + 1);
    assert_that(pivot_number(f, column) == row - column);
}

/* Only the first of two bad pivots counts, and by its column in the whole matrix. */
HARD_CASE(the_first_bad_pivot_is_reported, ALL)
{
    const FLAG_Dim n = 40, column = chance_between(0, n - 2);
    const dense A = identity(n, n);
    at(A, column, column)->value = chance_coin() ? 0 : NAN;
    at(A, n - 1, n - 1)->value = 0;
    assert_failure(factored(how, type, A, 16).status, FLAG_ERROR_SINGULAR, column + 1);
}

HARD_CASE(the_factorization_goes_on_after_zero_columns, PIVOTING)
{
    const dense A = random_dense(chance_between(36, 50), chance_between(36, 50));
    const FLAG_Dim first = chance_between(0, 20);
    for (FLAG_Dim i = 0; i < A.m; i++)
        at(A, i, first)->value = at(A, i, 33)->value = 0;
    const factors f = factored(how, type, A, 16);
    assert_failure(f.status, FLAG_ERROR_SINGULAR, first + 1);
    assert_that(pivot_number(f, first) == 0);
    check_lu(how, f.A, f.p);
}

HARD_CASE(a_pivot_of_one_epsilon_is_no_failure, ALL)
{
    const factors f = factored(how, type, MATRIX(2, 2, 1, 1, 1, 1 + epsilon(type)), 1);
    assert_success(f.status);
    assert_close("A", type, fetch(f.A), MATRIX(2, 2, 1, 1, 1, epsilon(type)));
}

/* The taller matrix has its candidates in different blocks of threads. */
HARD_CASE(the_first_of_equal_candidates_is_the_pivot, PIVOTING)
{
    static const FLAG_Dim heights[] = {9, 100, 2100};
    for (size_t i = 0; i < COUNT(heights); i++) {
        const FLAG_Dim m = heights[i], first = chance_between(3, m / 2);
        const dense A = identity(m, 3);
        at(A, first, 1)->value = -2;
        at(A, first + 1, 1)->value = is_complex(type) ? 1 + I : 2;
        at(A, m - 1, 1)->value = 2;
        at(A, m - 2, 0)->value = -1;
        const factors f = factored(how, type, A, 2);
        assert_success(f.status);
        assert_that(pivot_number(f, 0) == 0 && pivot_number(f, 1) == first - 1);
    }
}

/* After the first exchange row 1 stands below row 2, so row 2 wins the tie in the next column. */
HARD_CASE(ties_go_by_the_order_after_the_exchanges, PIVOTING)
{
    const FLAG_Dim m = chance_coin() ? 5 : 1500;
    const dense A = filled(m, 2, 0);
    at(A, m - 1, 0)->value = at(A, 0, 1)->value = at(A, 2, 1)->value = 1;
    const factors f = factored(how, type, A, 2);
    assert_success(f.status);
    assert_close("p", FLAG_INT, fetch(f.p), MATRIX(2, 1, (double)m - 1, 1));
}

/* On a GPU, each of these has a kernel or a form of its own. */
static const FLAG_Dim panel_heights[] = {300, 2048, 2049, 8200, 70000};

/* A row has at most one nonzero, of size 1, so columns tie and the arithmetic is exact. Rows that
   lie 32 apart share a thread. */
TEST(panels_of_every_height_break_many_ties_alike)
{
    enum { N = 35 };
    for (size_t h = 0; h < 2 * COUNT(panel_heights); h++) {
        const FLAG_Dim m = panel_heights[h / 2], apart = h % 2 == 0 ? 1 : m / 50;
        const dense A = filled(m, N, 0), p = filled(N, 1, 0), column_of = filled(m, 1, 0);
        for (FLAG_Dim i = 0; i < m; i++) {
            const FLAG_Dim inner = apart == 1 ? N - 1 - i % 32 : chance_between(N / 2, N - 1);
            const FLAG_Dim j = m - i <= N ? m - 1 - i : inner;
            at(A, i, j)->value = i < N || m - i <= N || i % apart == 0 ? 1 - i % 2 * 2 : 0;
            at(column_of, i, 0)->value = at(A, i, j)->value != 0 ? (double)j : -1;
        }
        for (FLAG_Dim k = 0; k < N; k++) {
            FLAG_Dim first = k;
            while (at(column_of, first, 0)->value != (double)k)
                first++;
            at(p, k, 0)->value = (double)(first - k);
            *at(column_of, first, 0) = *at(column_of, k, 0);
        }
        const factors f = factored(lu_named("piv_leaf"), any_type(), A, 0);
        assert_success(f.status);
        assert_close("p", FLAG_INT, fetch(f.p), p);
        scratch_release();
    }
}

TEST(panels_of_every_height_cancel_equal_rows_exactly)
{
    require_gpu();
    for (size_t h = 0; h < COUNT(panel_heights); h++) {
        const dense A = filled(panel_heights[h], 2, 49); /* 49 (1 / 49) is not 1 */
        for (FLAG_Dim i = 0; i < A.m; i++)
            at(A, i, 1)->value = 3;
        assert_failure(factored(lu_named("piv_leaf"), FLAG_DOUBLE, A, 0).status,
                       FLAG_ERROR_SINGULAR, 2);
        scratch_release();
    }
}

/* That is what the GPU's empty mailboxes hold. */
HARD_CASE(a_nan_with_all_bits_set_is_a_bad_pivot, ALL)
{
    double nan;
    memset(&nan, UCHAR_MAX, sizeof nan);
    assert_failure(factored(how, type, filled(40, 20, nan), 20).status, FLAG_ERROR_SINGULAR, 1);
}

/* 3 + 3i has the smaller modulus, but the larger |re| + |im|. */
HARD_CASE(complex_candidates_count_by_the_sum_of_their_parts, PIVOTING)
{
    const dense A = MATRIX(3, 1, 5, 3, -4);
    at(A, 1, 0)->value += 3 * I;
    const factors f = factored(how, type, A, 1);
    assert_success(f.status);
    assert_that(pivot_number(f, 0) == (is_complex(type) ? 1 : 0));
}

/* The reciprocal of the first overflows, and the squares of the others leave the range. */
HARD_CASE(pivots_at_the_ends_of_the_range, PIVOTING)
{
    const bool single = is_single(type);
    const double least = single ? FLT_MIN : DBL_MIN;
    const double sizes[] = {least / 1024, least * 1024, 1 / least / 2};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        const double complex x = is_complex(type) ? sizes[i] * (1 + I) : sizes[i];
        const dense A = MATRIX(3, 2, 0, 1, 0, 2, 0, -0.75);
        const dense F = scaled(1, MATRIX(3, 2, 0, 2, 0.25, 0.5, -0.5, 0.5));
        at(A, 0, 0)->value = x / 4;
        at(A, 1, 0)->value = at(F, 0, 0)->value = x;
        at(A, 2, 0)->value = -x / 2;
        const factors f = factored(how, type, A, 2);
        assert_success(f.status);
        assert_close("A", type, fetch(f.A), F);
    }
}

TEST(the_index_counts_across_panels)
{
    static const char *const names[] = {"piv", "piv_leaf", "nopiv", "nopiv_leaf"};
    FOR_EACH_STRATEGY (strategy)
        for (size_t i = 0; i < COUNT(names); i++) {
            const FLAG_Dim column = chance_between(257, 299);
            const dense A = identity(600, 300);
            at(A, column, column)->value = chance_coin() ? 0 : NAN;
            assert_success(FLAG_Set_strategy(strategy));
            assert_failure(factored(lu_named(names[i]), any_type(), A, 0).status,
                           FLAG_ERROR_SINGULAR, column + 1);
            scratch_release();
        }
}

TEST(a_panel_too_tall_for_the_fused_kernel_has_ties_and_a_zero_column)
{
    const dense A = filled(70000, 3, 0);
    at(A, 68000, 0)->value = at(A, 69999, 0)->value = at(A, 500, 2)->value = 1;
    const factors f = factored(lu_named("piv_leaf"), FLAG_DOUBLE, A, 0);
    assert_failure(f.status, FLAG_ERROR_SINGULAR, 2);
    assert_close("p", FLAG_INT, fetch(f.p), MATRIX(3, 1, 68000, 0, 498));
    check_lu(lu_named("piv_leaf"), f.A, f.p);
}

HARD_CASE(an_exchange_reaches_65537_right_hand_sides, PIVOTING)
{
    enum { SIDES = 65537 };
    const factors f = factored(how, type, MATRIX(2, 2, 0, 1, 1, 0), 1);
    const FLAG_Obj B = scratch_object(type, 2, SIDES), X = scratch_object(type, 2, SIDES);
    assert_success(f.status);
    assert_success(FLAG_Random_matrix(B));
    assert_success(FLAG_LU_piv_solve(f.A->view, f.p->view, B, X));
    for (FLAG_Dim i = 0; i < 2; i++)
        assert_success(FLAG_Axpy(FLAG_MINUS_ONE, FLAG_Obj_view(B, i, 0, 1, SIDES),
                                 FLAG_Obj_view(X, 1 - i, 0, 1, SIDES)));
    assert_that(norm_by(FLAG_Max_abs_value, X) == 0);
}

TEST(solves_refuse_singular_factors)
{
    FOR_EACH_TYPE (type) {
        const FLAG_Obj A = place(type, any_layout(), MATRIX(3, 3, 1, 1, 1, 1, 0, 0, 1, 0, 0))->view;
        const FLAG_Obj p = place(FLAG_INT, any_layout(), filled(3, 1, 0))->view;
        const FLAG_Obj B = place(type, any_layout(), random_dense(3, 2))->view;
        const FLAG_Obj X = scratch_object(type, 3, 2);
        assert_failure(FLAG_LU_nopiv_solve(A, B, X), FLAG_ERROR_SINGULAR, 2);
        assert_failure(FLAG_LU_piv_solve(A, p, B, X), FLAG_ERROR_SINGULAR, 2);
        assert_failure(FLAG_LU_piv_solvet(FLAG_TRANSPOSE, A, p, B, X), FLAG_ERROR_SINGULAR, 2);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_matrix_of_ones_is_singular_at_column_2),
        library_test(a_matrix_of_nan_fails_with_pivots_in_range),
        library_test(a_nan_below_the_diagonal_becomes_the_pivot),
        library_test(the_first_bad_pivot_is_reported),
        library_test(the_factorization_goes_on_after_zero_columns),
        library_test(a_pivot_of_one_epsilon_is_no_failure),
        library_test(the_first_of_equal_candidates_is_the_pivot),
        library_test(ties_go_by_the_order_after_the_exchanges),
        library_test(panels_of_every_height_break_many_ties_alike),
        library_test(panels_of_every_height_cancel_equal_rows_exactly),
        library_test(a_nan_with_all_bits_set_is_a_bad_pivot),
        library_test(complex_candidates_count_by_the_sum_of_their_parts),
        library_test(pivots_at_the_ends_of_the_range),
        library_test(the_index_counts_across_panels),
        library_test(a_panel_too_tall_for_the_fused_kernel_has_ties_and_a_zero_column),
        library_test(an_exchange_reaches_65537_right_hand_sides),
        library_test(solves_refuse_singular_factors),
    };
    return RUN_TESTS(tests, argc, argv);
}
