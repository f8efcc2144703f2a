/* QR with column pivoting. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/lu.h"
#include "support/factor/members.h"
#include "support/factor/qr.h"
#include "support/harness.h"
#include "support/scratch.h"

#define DEFAULT FLAG_RANK_TOLERANCE

typedef struct factors {
    operand *A, *t, *p;
    FLAG_Dim rank;
} factors;

static factors pose(FLAG_Datatype type, layout where, dense A)
{
    begin_batches();
    factors s = {.A = place(type, where, A), .rank = -1};
    s.t = place_taus(type, any_layout(), A);
    s.p = place(FLAG_INT, any_layout(), filled(s.t->value.m, 1, -7));
    end_batches();
    return s;
}

static FLAG_Error factor(factors *s, double tolerance)
{
    FLAG_Dim ranks[BATCHED_MEMBERS] = {s->rank, s->rank, s->rank};
    const FLAG_Error error = (FLAG_Obj_is_batch(s->A->view) ? FLAG_Batch_QR_piv : FLAG_QR_piv)(
        s->A->view, s->t->view, s->p->view, tolerance, ranks);
    s->rank = rank_of_subject(s->A->view, ranks);
    return error;
}

/* The norm that column j had left at a step. */
static double norm_left(dense F, FLAG_Dim rank, FLAG_Dim step, FLAG_Dim j)
{
    return column_norm(window(F, step, j, (j < rank ? j + 1 : F.m) - step, 1), 0);
}

/* The factors give A back, and each pivot was the largest. Downdated norms keep half their
   digits. */
static void check_factors(const factors *s)
{
    const FLAG_Datatype type = s->A->type;
    const dense F = fetch(s->A), t = fetch(s->t), p = fetch(s->p);
    const dense A = permuted_on(FLAG_RIGHT, FLAG_TRANSPOSE, p, s->A->value);
    check_qr_factors(type, A, F, window(t, 0, 0, s->rank, 1));
    for (FLAG_Dim j = s->rank; j < t.m; j++)
        assert_that(at(t, j, 0)->value == 0 && at(p, j, 0)->value == 0);
    for (FLAG_Dim j = 0; j < A.n; j++) {
        const double noise = THRESHOLD * epsilon(type) * column_norm(A, j);
        for (FLAG_Dim step = 0; step < s->rank && step < j; step++)
            assert_that(norm_left(F, s->rank, step, j) <=
                        cabs(at(F, step, step)->value) * (1 + 8 * sqrt(epsilon(type))) + noise);
    }
}

static factors factor_and_check(FLAG_Datatype type, dense A, double tolerance)
{
    describe_case("%s, %d x %d, tolerance %g", type_name(type), (int)A.m, (int)A.n, tolerance);
    factors s = pose(type, any_layout(), A);
    assert_success(factor(&s, tolerance));
    check_factors(&s);
    return s;
}

static dense of_rank(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim rank)
{
    return product(place(type, HOST_COLUMNS, random_dense(m, rank))->value,
                   place(type, HOST_COLUMNS, random_dense(rank, n))->value);
}

TEST(every_type_and_shape_is_factored)
{
    static const FLAG_Dim shapes[][2] = {{0, 0},  {0, 3},   {3, 0},   {1, 1},   {1, 5},
                                         {5, 1},  {2, 2},   {31, 31}, {32, 32}, {33, 33},
                                         {90, 7}, {32, 70}, {70, 65}, {65, 80}};
    FOR_EACH_TYPE (type) {
        for (size_t k = 0; k < COUNT(shapes); k++) {
            assert_success(FLAG_Set_strategy(FLAG_STRATEGY_DEVICE + (int)(k % 3)));
            assert_success(FLAG_Set_async(chance_coin()));
            const factors s = factor_and_check(type, random_dense(shapes[k][0], shapes[k][1]), 0);
            assert_int_equal(s.rank, s.t->value.m);
            scratch_release();
        }
    }
}

TEST(the_longest_column_goes_first_and_the_first_of_equals)
{
    FOR_EACH_TYPE (type) {
        factors s = factor_and_check(type, MATRIX(3, 3, 1, 0, 0, 0, 3, 0, 0, 0, 2), DEFAULT);
        const dense order = permuted(FLAG_NO_TRANSPOSE, fetch(s.p), MATRIX(3, 1, 1, 2, 3));
        assert_close("the order", type, order, MATRIX(3, 1, 2, 3, 1));

        s = factor_and_check(type, MATRIX(3, 4, 1, 0, 0, 2, 0, 2, 0, 0, 0, 0, 2, 0), DEFAULT);
        assert_close("p", type, fetch(s.p), MATRIX(3, 1, 1, 1, 1));
    }
}

TEST(an_early_stop_leaves_a_factorization_of_that_many_steps)
{
    static const FLAG_Dim ranks[] = {0, 1, 5, 31, 32, 33, 49};
    FOR_EACH_TYPE (type) {
        for (size_t k = 0; k < COUNT(ranks); k++) {
            const FLAG_Dim m = k % 2 == 0 ? 75 : 50;
            const dense A = ranks[k] > 0 ? of_rank(type, m, 125 - m, ranks[k]) : filled(m, 9, 0);
            assert_int_equal(factor_and_check(type, A, DEFAULT).rank, ranks[k]);
            scratch_release();
        }
    }
}

/* What is left is far above rounding, so the steps that were taken back must be so exactly. */
TEST(a_call_on_what_is_left_goes_on)
{
    enum { M = 60, N = 45, LARGE = 9 };
    FOR_EACH_TYPE (type) {
        const dense A = sum(of_rank(type, M, N, LARGE), scaled(1e-3, random_dense(M, N)));
        factors s = factor_and_check(type, A, 1e-2);
        assert_int_equal(s.rank, LARGE);

        const FLAG_Obj pB = FLAG_Obj_view(s.p->view, LARGE, 0, N - LARGE, 1);
        assert_success(FLAG_QR_piv(FLAG_Obj_view(s.A->view, LARGE, LARGE, M - LARGE, N - LARGE),
                                   FLAG_Obj_view(s.t->view, LARGE, 0, N - LARGE, 1), pB, 0, NULL));
        assert_success(FLAG_Apply_pivots(FLAG_RIGHT, FLAG_TRANSPOSE, pB,
                                         FLAG_Obj_view(s.A->view, 0, LARGE, LARGE, N - LARGE)));
        s.rank = N;
        check_factors(&s);
    }
}

TEST(the_tolerance_is_relative_and_zero_stops_at_zeros_alone)
{
    const dense A = MATRIX(4, 4, 8, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1e-300, 0, 0, 0, 0, 0);
    static const struct {
        double tolerance;
        FLAG_Dim rank;
    } cases[] = {{0, 3}, {DEFAULT, 2}, {0.24, 2}, {0.25, 1}, {1, 0}, {INFINITY, 0}};
    for (size_t k = 0; k < COUNT(cases); k++)
        assert_int_equal(factor_and_check(FLAG_DOUBLE, A, cases[k].tolerance).rank, cases[k].rank);
}

/* Taking the first step back may lengthen its column by a rounding error. */
TEST(no_column_is_longer_than_the_longest)
{
    FOR_EACH_TYPE (type)
        for (FLAG_Dim n = 2; n < 10; n++)
            assert_int_equal(factor_and_check(type, random_dense(9, n), 1).rank, 0);
}

/* After the first step, subtracting squares leaves no digit of any norm. The tall shapes take
   several blocks for each column on a GPU. */
TEST(norms_that_cancel_are_computed_again)
{
    static const FLAG_Dim shapes[][2] = {{40, 36}, {9000, 4}};
    FOR_EACH_TYPE (type) {
        for (size_t k = 0; k < 2 * COUNT(shapes); k++) {
            const FLAG_Dim m = shapes[k / 2][0], n = shapes[k / 2][1];
            const dense A = product(random_dense(m, 1), filled(1, n, 1));
            FOR_EACH_ENTRY (i, j, A)
                at(A, i, j)->value += pow(epsilon(type), 0.7) * (double)(j + 9) * chance_real();
            describe_case("%s, case %zu", type_name(type), k);
            factors s = pose(type, k % 2 == 0 ? ODD_COLUMNS : ODD_ROWS, A);
            assert_success(factor(&s, 0));
            check_factors(&s);
            scratch_release();
        }
    }
}

TEST(a_stop_leaves_no_column_that_would_pass)
{
    enum { M = 40, N = 50, TRIALS = 8 };
    FOR_EACH_DOUBLE_TYPE (type) {
        for (int k = 0; k < TRIALS; k++) {
            factors s = pose(type, any_layout(), with_faint_column(type, M, N));
            assert_success(factor(&s, DEFAULT));
            assert_int_equal(s.rank, 5);
            check_qr_factors(type, permuted_on(FLAG_RIGHT, FLAG_TRANSPOSE, fetch(s.p), s.A->value),
                             fetch(s.A), window(fetch(s.t), 0, 0, s.rank, 1));
            scratch_release();
        }
    }
}

/* These take their pivots from the Gram matrix, from the triangle, and from that after a stop. */
TEST(a_large_tall_matrix_keeps_its_pivots_and_its_rank)
{
    enum { M = 8192, N = 16, RANK = 11 };
    FOR_EACH_TYPE (type) {
        const dense graded = random_dense(M, N), low = of_rank(type, M, N, RANK);
        FOR_EACH_ENTRY (i, j, graded)
            at(graded, i, j)->value *= 1 + (double)(j * 7 % N);
        const dense blurred = sum(low, scaled(pow(epsilon(type), 0.6), graded));
        assert_int_equal(factor_and_check(type, graded, DEFAULT).rank, N);
        assert_int_equal(factor_and_check(type, blurred, 0).rank, N);
        assert_int_equal(factor_and_check(type, low, 1e-3).rank, RANK);
        scratch_release();
    }
}

/* Rounding leaves zeros of equal columns in one factorization, and not in another. */
TEST(a_large_tall_matrix_may_hold_zeros_twins_or_a_nan)
{
    enum { M = 8192, N = 16 };
    const FLAG_Datatype type = any_type();
    assert_int_equal(factor_and_check(type, filled(M, N, 0), 0).rank, 0);

    const dense A = product(random_dense(M, 1), filled(1, N, 1));
    const factors s = factor_and_check(type, A, 0);
    const dense F = fetch(s.A);
    for (FLAG_Dim j = 0; j < N; j++)
        assert_that(j < s.rank ? at(F, j, j)->value != 0 : norm_left(F, s.rank, s.rank, j) == 0);

    at(A, M - 1, N - 1)->value = NAN;
    factors spoilt = pose(type, any_layout(), A);
    assert_error(factor(&spoilt, 0.5), FLAG_ERROR_ARGUMENT, "QR_piv", "NaN");
}

TEST(no_square_leaves_the_range)
{
    FOR_EACH_TYPE (type) {
        const double far = is_single(type) ? 1e25 : 1e200;
        assert_int_equal(factor_and_check(type, scaled(far, of_rank(type, 9, 8, 5)), DEFAULT).rank,
                         5);
        assert_int_equal(
            factor_and_check(type, scaled(1 / far, of_rank(type, 9, 8, 5)), DEFAULT).rank, 5);
        const dense A = random_dense(7, 6);
        FOR_EACH_ENTRY (i, j, A)
            at(A, i, j)->value *= pow(far, (double)(j % 3 - 1));
        assert_int_equal(factor_and_check(type, A, 0).rank, 6);
    }
}

TEST(the_host_reads_a_diagonal_for_each_panel_and_nothing_else)
{
    enum { N = 96, PANEL = 32 };
    const FLAG_Obj A = scratch_object(FLAG_DOUBLE, N, N), t = taus_object(A), p = pivots_object(A);
    assert_success(FLAG_Random_matrix(A));
    assert_success(FLAG_QR_piv(A, t, p, DEFAULT, NULL));
    assert_int_equal(FLAG_Get_count(FLAG_COUNT_BYTES_DOWN), sizeof(double[N]));
    assert_int_equal(FLAG_Get_count(FLAG_COUNT_DOWNLOADS), N / PANEL);
}

TEST(nan_and_infinity_are_refused_wherever_they_stand)
{
    FOR_EACH_TYPE (type) {
        for (int k = 0; k < 12; k++) {
            const dense A = k < 6 ? random_dense(2, 3) : filled(2, 3, 0);
            at(A, k % 2, k % 3)->value = chance_coin() ? NAN : -INFINITY;
            factors s = pose(type, any_layout(), A);
            assert_error(factor(&s, 0.5), FLAG_ERROR_ARGUMENT, "QR_piv", "NaN");
            assert_int_equal(s.rank, -1);
        }
    }
}

TEST(bad_arguments_are_named_and_nothing_is_written)
{
    factors s = pose(FLAG_DOUBLE, ODD_COLUMNS, random_dense(4, 3));
    const FLAG_Obj A = s.A->view, t = s.t->view, p = s.p->view;
    assert_error(factor(&s, NAN), FLAG_ERROR_ARGUMENT, "QR_piv", "tolerance");
    assert_error(FLAG_QR_piv(A, FLAG_Obj_view(t, 0, 0, 2, 1), p, 0, NULL), FLAG_ERROR_SHAPE,
                 "t is 2");
    assert_error(FLAG_QR_piv(A, t, FLAG_Obj_view(p, 0, 0, 2, 1), 0, NULL), FLAG_ERROR_SHAPE,
                 "p is 2");
    assert_error(FLAG_QR_piv(A, t, t, 0, NULL), FLAG_ERROR_TYPE, "p must be FLAG_INT");
    assert_error(FLAG_QR_piv(A, p, p, 0, NULL), FLAG_ERROR_TYPE, "t is FLAG_INT");
    assert_error(FLAG_QR_piv(A, FLAG_Obj_view(A, 0, 2, 3, 1), p, 0, NULL), FLAG_ERROR_ARGUMENT,
                 "t overlaps A");
    assert_error(FLAG_QR_piv(FLAG_ONE, t, p, 0, NULL), FLAG_ERROR_OBJECT, "A is a constant");
    check_operands();
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_type_and_shape_is_factored),
        batched_test(every_type_and_shape_is_factored),
        library_test(the_longest_column_goes_first_and_the_first_of_equals),
        batched_test(the_longest_column_goes_first_and_the_first_of_equals),
        library_test(an_early_stop_leaves_a_factorization_of_that_many_steps),
        batched_test(an_early_stop_leaves_a_factorization_of_that_many_steps),
        library_test(a_call_on_what_is_left_goes_on),
        library_test(the_tolerance_is_relative_and_zero_stops_at_zeros_alone),
        batched_test(the_tolerance_is_relative_and_zero_stops_at_zeros_alone),
        library_test(no_column_is_longer_than_the_longest),
        batched_test(no_column_is_longer_than_the_longest),
        library_test(norms_that_cancel_are_computed_again),
        library_test(a_stop_leaves_no_column_that_would_pass),
        batched_test(a_stop_leaves_no_column_that_would_pass),
        library_test(a_large_tall_matrix_keeps_its_pivots_and_its_rank),
        library_test(a_large_tall_matrix_may_hold_zeros_twins_or_a_nan),
        library_test(no_square_leaves_the_range),
        batched_test(no_square_leaves_the_range),
        library_test(the_host_reads_a_diagonal_for_each_panel_and_nothing_else),
        library_test(nan_and_infinity_are_refused_wherever_they_stand),
        library_test(bad_arguments_are_named_and_nothing_is_written),
    };
    return RUN_TESTS(tests, argc, argv);
}
