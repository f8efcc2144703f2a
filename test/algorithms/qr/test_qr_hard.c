/* QR on the ends of the range, zero and repeated columns, and NaN, by every method and strategy. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/qr.h"
#include "support/harness.h"
#include "support/scratch.h"

typedef struct factors {
    dense A, F, t;
} factors;

static factors factored(const qr_method *how, FLAG_Datatype type, dense A)
{
    operand *F = place(type, backend_layout(), A);
    const operand *t = place_taus(type, backend_layout(), A);
    expect(F, filled(A.m, A.n, 0)); /* a NaN may change too */
    assert_success(factor_qr(how, F->view, t->view, chance_coin() ? 7 : 16));
    return (factors){F->value, fetch(F), fetch(t)};
}

static factors checked(const qr_method *how, FLAG_Datatype type, dense A)
{
    const factors f = factored(how, type, A);
    check_qr_factors(type, f.A, f.F, f.t);
    return f;
}

typedef void hard_case(const qr_method *how, FLAG_Datatype type);

/* Each method meets each type under the device strategy, and one type under each other strategy
   that concerns it. */
static void by_methods(hard_case *run)
{
    FOR_EACH_STRATEGY (strategy)
        FOR_EACH_QR (how) {
            const FLAG_Datatype chosen = any_type();
            assert_success(FLAG_Set_strategy(strategy));
            FOR_EACH_TYPE (type)
                if (strategy == FLAG_STRATEGY_DEVICE || (how->has_panels && type == chosen)) {
                    run(how, type);
                    scratch_release();
                }
        }
}

#define HARD_CASE(name)                                                                            \
    static hard_case name##_by;                                                                    \
    TEST(name)                                                                                     \
    {                                                                                              \
        by_methods(name##_by);                                                                     \
    }                                                                                              \
    static void name##_by(const qr_method *how, FLAG_Datatype type)

/* A panel within one block of threads, and one across many. */
static const FLAG_Dim panels[][2] = {{60, 40}, {3000, 19}};

static dense pair(double complex first, double complex second)
{
    const dense x = filled(2, 1, first);
    at(x, 1, 0)->value = second;
    return x;
}

HARD_CASE(columns_with_known_reflectors)
{
    static const struct {
        double complex x[2], pivot, v, tau;
    } known[] = {{{3, 4}, -5, 0.5, 1.6}, {{-3, 4}, 5, -0.5, 1.6},
                 {{0, 4}, -4, 1, 1},     {{1, 0}, 1, 0, 0},
                 {{-1, 0}, -1, 0, 0},    {{0, 0}, 0, 0, 0},
                 {{I, 0}, -1, 0, 1 + I}, {{3 * I, 4}, -5, (10.0 - 6.0 * I) / 17, 1 + 0.6 * I}};
    for (size_t i = 0; i < COUNT(known); i++)
        if (is_complex(type) || cimag(known[i].x[0]) == 0) {
            const factors f = factored(how, type, pair(known[i].x[0], known[i].x[1]));
            assert_close("A", type, f.F, scaled(1, pair(known[i].pivot, known[i].v)));
            assert_close("t", type, f.t, scaled(1, filled(1, 1, known[i].tau)));
        }
}

enum { SCALES = 7, EXTREME_SCALES = 3 };

/* The squares of the first three leave the range. Those of the next two stay within it. At the last
   two, a long sum of squares overflows, and the squares lose digits. */
static double scale_number(FLAG_Datatype type, int number)
{
    static const double scales[][SCALES] = {{1e200, 1e-200, 1e-310, 1e150, 1e-150, 1e153, 1e-159},
                                            {1e30, 1e-30, 1e-41, 1e17, 1e-17, 2e18, 1e-21}};
    return scales[is_single(type)][number];
}

/* A subnormal number is as good as its last few bits. */
static void assert_size(FLAG_Datatype type, double complex pivot, double size)
{
    const double last_bit = is_single(type) ? 0x1p-149 : 0x1p-1074;
    if (!(fabs(cabs(pivot) - size) <= THRESHOLD * epsilon(type) * size + 2 * last_bit))
        fail_case("the pivot is %.17g, and its size should be %.17g", creal(pivot), size);
}

HARD_CASE(columns_at_the_ends_of_the_range)
{
    for (int number = 0; number < SCALES; number++) {
        const double s = scale_number(type, number);
        const factors f = checked(how, type, pair(3 * s, is_complex(type) ? 4 * s * I : 4 * s));
        assert_size(type, at(f.F, 0, 0)->value, 5 * s);
    }
}

/* The first element less the pivot is beyond the range. */
HARD_CASE(a_column_whose_norm_is_near_overflow)
{
    const double s = is_single(type) ? 6e37 : 3e307;
    const factors f = factored(how, type, pair(3 * s, 4 * s));
    assert_close("A", type, f.F, scaled(1, pair(-5 * s, 0.5)));
    assert_close("t", type, f.t, scaled(1, MATRIX(1, 1, 1.6)));
}

/* The column has ones above the diagonal, so its whole norm says nothing of what is left of it. */
HARD_CASE(what_is_left_of_a_later_column_is_at_an_end_of_the_range)
{
    for (size_t i = 0; i < COUNT(panels); i++)
        for (int number = 0; number < EXTREME_SCALES; number++) {
            const double s = scale_number(type, number);
            const dense A = identity(panels[i][0], panels[i][1]);
            const FLAG_Dim j = chance_between(1, A.n - 1);
            assign(window(A, 0, j, j, 1), filled(j, 1, 1));
            at(A, j, j)->value = 3 * s;
            at(A, chance_between(A.n, A.m - 1), j)->value = 4 * s;
            assert_size(type, at(checked(how, type, A).F, j, j)->value, 5 * s);
        }
}

static void scale_column(dense A, FLAG_Dim j, double s)
{
    const dense column = window(A, 0, j, A.m, 1);
    assign(column, scaled(s, column));
}

HARD_CASE(columns_of_every_scale_side_by_side)
{
    for (size_t i = 0; i < COUNT(panels); i++) {
        const dense A = random_dense(panels[i][0], panels[i][1]);
        for (FLAG_Dim j = chance_between(0, 3); j < A.n; j += chance_between(1, 2))
            scale_column(A, j, scale_number(type, (int)chance_between(0, SCALES - 1)));
        checked(how, type, A);
    }
}

HARD_CASE(whole_matrices_at_the_ends_of_the_range)
{
    for (int number = 0; number < SCALES; number++)
        checked(how, type, scaled(scale_number(type, number), random_dense(45, 20)));
}

HARD_CASE(rows_of_very_different_scales)
{
    const dense A = random_dense(50, 35);
    for (FLAG_Dim i = 0; i < A.m; i++) {
        const dense row = window(A, i, 0, 1, A.n);
        assign(row, scaled(scale_number(type, (int)chance_between(0, SCALES - 1)), row));
    }
    checked(how, type, A);
}

HARD_CASE(zero_and_repeated_columns)
{
    for (size_t i = 0; i < COUNT(panels); i++) {
        const dense A = random_dense(panels[i][0], panels[i][1]);
        const FLAG_Dim zero = chance_between(0, 9), twin = chance_between(11, A.n - 1);
        assign(window(A, 0, twin, A.m, 1), window(A, 0, 10, A.m, 1));
        scale_column(A, zero, 0);
        assert_that(at(checked(how, type, A).F, zero, zero)->value == 0);
    }
}

/* What is left of each column is the rounding error of the last, and so sinks through the range. */
HARD_CASE(a_matrix_of_ones)
{
    checked(how, type, filled(60, 40, 1));
    checked(how, type, filled(600, 30, 1));
}

/* The same, but with a zero at the head of each column, so that the error alone makes the norm. */
HARD_CASE(a_single_row_below_zeros)
{
    for (int round = 0; round < 4; round++) {
        const dense A = filled(38, 37, 0);
        assign(window(A, A.m - 1, 0, 1, A.n), random_dense(1, A.n));
        checked(how, type, A);
    }
}

HARD_CASE(a_triangle_with_a_real_diagonal_is_its_own_r)
{
    const dense R = triangular(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, random_dense(45, 40));
    const factors f =
        factored(how, type, chance_between(0, 3) > 0 ? with_real_diagonal(R) : filled(R.m, R.n, 0));
    assert_close("A", type, f.F, f.A);
    assert_close("t", type, f.t, filled(R.n, 1, 0));
}

HARD_CASE(nan_and_infinity_reach_the_pivot_and_are_no_error)
{
    static const double intruders[] = {NAN, INFINITY};
    for (size_t i = 0; i < COUNT(panels) * COUNT(intruders); i++) {
        const dense A = random_dense(panels[i / 2][0], panels[i / 2][1]);
        const FLAG_Dim j = chance_between(1, A.n - 1);
        at(A, chance_between(j, A.m - 1), j)->value = intruders[i % 2];
        const factors f = factored(how, type, A);
        assert_that(!isfinite(creal(at(f.F, j, j)->value)));
        check_qr_factors(type, window(f.A, 0, 0, A.m, j), window(f.F, 0, 0, A.m, j),
                         window(f.t, 0, 0, j, 1));
    }
    assert_that(isnan(creal(at(factored(how, type, filled(600, 18, NAN)).F, 0, 0)->value)));
}

/* FLAG_QR takes CholeskyQR2 for this shape, and a GPU its TRSM for many right-hand sides. */
TEST(a_nan_in_a_tall_matrix_spares_the_columns_before_it)
{
    enum { ROWS = 16400, COLUMNS = 36, BAD = 5 };
    for (int async = 0; async <= 1; async++) {
        const dense input = random_dense(ROWS, COLUMNS);
        at(input, ROWS / 2, BAD)->value = NAN;
        const operand *given = place(FLAG_DOUBLE, ALIGNED_COLUMNS, input);
        const FLAG_Obj A = duplicate(given->view), t = scratch_object(FLAG_DOUBLE, COLUMNS, 1);
        assert_success(FLAG_Set_async(async));
        describe_case("async %d", async);
        assert_success(FLAG_QR(A, t));
        check_qr_factors(FLAG_DOUBLE, window(given->value, 0, 0, ROWS, BAD),
                         window(contents(A), 0, 0, ROWS, BAD), window(contents(t), 0, 0, BAD, 1));
        scratch_release();
    }
}

/* In single precision a plain sum of the squares would stop growing at 2^24. */
TEST(a_very_long_column_of_ones)
{
    const FLAG_Dim root = on_gpu() ? 8192 : 1024, m = root * root;
    static const char *const names[] = {"QR", "QR_leaf", "QR_streams"};
    for (size_t i = 0; i < COUNT(names); i++)
        for (FLAG_Datatype type = FLAG_FLOAT; type <= FLAG_DOUBLE; type++) {
            const FLAG_Obj A = scratch_object(type, m, 1), t = taus_object(A);
            const FLAG_Obj v = FLAG_Obj_view(A, 1, 0, m - 1, 1);
            assert_success(FLAG_Set(FLAG_ONE, A));
            assert_success(factor_qr(qr_named(names[i]), A, t, 0));
            assert_close("R", type, contents(FLAG_Obj_view(A, 0, 0, 1, 1)),
                         scaled(-1, MATRIX(1, 1, (double)root)));
            assert_close("t", type, contents(t), scaled(1, MATRIX(1, 1, 1 + 1 / (double)root)));

            const FLAG_Obj error = scratch_object(type, m - 1, 1);
            assert_success(FLAG_Set(FLAG_MINUS_ONE, error));
            assert_success(FLAG_Axpy(FLAG_Scalar((double)root + 1), v, error));
            assert_that(norm_by(FLAG_Max_abs_value, error) <= THRESHOLD * epsilon(type));
            scratch_release();
        }
}

/* B lies right behind A, as it does in a factorization. */
TEST(applying_q_reads_nothing_above_the_reflectors)
{
    FOR_EACH_TYPE (type) {
        const FLAG_Obj both = random_object(type, 9, 6), A = FLAG_Obj_view(both, 0, 0, 9, 4);
        const FLAG_Obj B = FLAG_Obj_view(both, 0, 4, 9, 2), apart = duplicate(B),
                       t = taus_object(A);
        assert_success(FLAG_QR(A, t));
        assert_success(FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, A, t, apart));
        assert_success(FLAG_Set(FLAG_Scalar(NAN), FLAG_Obj_view(A, 0, 0, 1, 4)));
        assert_success(FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, A, t, B));
        assert_success(FLAG_Axpy(FLAG_MINUS_ONE, apart, B));
        assert_that(norm_by(FLAG_Max_abs_value, B) <= THRESHOLD * epsilon(type));
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(columns_with_known_reflectors),
        library_test(columns_at_the_ends_of_the_range),
        library_test(a_column_whose_norm_is_near_overflow),
        library_test(what_is_left_of_a_later_column_is_at_an_end_of_the_range),
        library_test(columns_of_every_scale_side_by_side),
        library_test(whole_matrices_at_the_ends_of_the_range),
        library_test(rows_of_very_different_scales),
        library_test(zero_and_repeated_columns),
        library_test(a_matrix_of_ones),
        library_test(a_single_row_below_zeros),
        library_test(a_triangle_with_a_real_diagonal_is_its_own_r),
        library_test(nan_and_infinity_reach_the_pivot_and_are_no_error),
        library_test(a_nan_in_a_tall_matrix_spares_the_columns_before_it),
        library_test(a_very_long_column_of_ones),
        library_test(applying_q_reads_nothing_above_the_reflectors),
    };
    return RUN_TESTS(tests, argc, argv);
}
