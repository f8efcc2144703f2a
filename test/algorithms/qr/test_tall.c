/* CholeskyQR2 and TSQR: shapes, hard inputs, the guard's two ways, and failures. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/qr.h"
#include "support/factor/tall.h"
#include "support/harness.h"
#include "support/runtime/ledger.h"
#include "support/scratch.h"

enum { ROWS = 230, COLUMNS = 11 };

/* CholeskyQR2 in both modes, and TSQR with the least blocks, which makes several levels. */
typedef enum way { WAITING, QUEUED, TSQR, WAYS } way;

#define FOR_EACH_WAY(how) for (way how = WAITING; (how) < WAYS; (how)++)

static FLAG_Error factor(way how, const char *input, FLAG_Obj A, FLAG_Obj t)
{
    describe_case("%s, way %d, %s, %ld x %ld, strides %ld and %ld, strategy %d", input, how,
                  type_name(FLAG_Obj_datatype(A)), FLAG_Obj_length(A), FLAG_Obj_width(A),
                  FLAG_Obj_row_stride(A), FLAG_Obj_col_stride(A), FLAG_Get_strategy());
    assert_success(FLAG_Set_async(how == QUEUED));
    const FLAG_Error error = how == TSQR ? FLAG_QR_tsqr(A, t, 1) : FLAG_QR_cholqr(A, t);
    return error != FLAG_SUCCESS ? error : FLAG_Sync();
}

/* Factors a copy and checks it. Returns its taus. */
static FLAG_Obj check_way(way how, const char *input, FLAG_Datatype type, dense values)
{
    const operand *A = place(type, backend_layout(), values);
    const operand *t = place_taus(type, backend_layout(), values);
    assert_success(factor(how, input, A->view, t->view));
    check_qr(A, t);
    return t->view;
}

static void check_all_ways(const char *input, FLAG_Datatype type, dense values)
{
    FOR_EACH_WAY(how)
    check_way(how, input, type, values);
    scratch_release();
}

static void check_against_reference(const operand *A, const operand *t)
{
    const dense F = copy_of(A->value), taus = copy_of(t->value);
    reference_qr(F, taus);
    check_qr(A, t);
    assert_same_factors(A->type, fetch(A), fetch(t), F, taus);
}

static void check_steady(way how, FLAG_Datatype type, layout where, FLAG_Dim m, FLAG_Dim n)
{
    const operand *A = place(type, where, steady_input(m, n));
    const operand *t = place_taus(type, where, A->value);
    assert_success(factor(how, "steady", A->view, t->view));
    check_against_reference(A, t);
    scratch_release();
}

/* ---- Shapes and views ---- */

TEST(every_shape_gets_the_factors_of_householder_qr)
{
    static const FLAG_Dim shapes[][2] = {{0, 0},    {0, 3},    {5, 0},    {1, 1},   {9, 1},
                                         {3, 7},    {6, 6},    {3, 2},    {4, 2},   {15, 2},
                                         {16, 2},   {17, 2},   {129, 2},  {65, 33}, {66, 33},
                                         {130, 16}, {257, 31}, {300, 32}, {530, 65}};
    for (size_t k = 0; k < COUNT(shapes); k++)
        FOR_EACH_TYPE (type)
            FOR_EACH_WAY(how)
    check_steady(how, type, backend_layout(), shapes[k][0], shapes[k][1]);
}

TEST(every_layout_and_strategy_is_taken)
{
    FOR_EACH_STRATEGY (strategy) {
        assert_success(FLAG_Set_strategy(strategy));
        FOR_EACH_LAYOUT (where)
            FOR_EACH_WAY(how)
        check_steady(how, any_type(), where, 50, 5);
    }
}

TEST(tsqr_takes_any_block_size)
{
    static const FLAG_Dim sizes[] = {1, 45, 114, 115, 116, ROWS, INT64_MAX};
    for (size_t k = 0; k < COUNT(sizes); k++) {
        describe_case("nb %ld", sizes[k]);
        const operand *A = place(any_type(), backend_layout(), steady_input(ROWS, COLUMNS));
        const operand *t = place_taus(A->type, backend_layout(), A->value);
        assert_success(FLAG_QR_tsqr(A->view, t->view, sizes[k]));
        check_against_reference(A, t);
    }
}

/* The leaves of the first level, which the trace shows in the shape of one member. */
TEST(tsqr_factors_blocks_of_nb_rows_together)
{
    enum { M = 4000, N = 24 };
    static const FLAG_Dim cases[][2] = {{40, 10}, {100, N}, {1500, N}};
    for (size_t k = 0; k < COUNT(cases); k++) {
        const FLAG_Obj A = place(FLAG_DOUBLE, ALIGNED_COLUMNS, random_dense(M, N))->view;
        const FLAG_Obj F = duplicate(A), t = taus_object(A);
        assert_success(FLAG_Trace_start());
        assert_success(FLAG_QR_tsqr(F, t, cases[k][0]));
        assert_success(FLAG_Trace_stop());
        int leaves = 0;
        const FLAG_Event *event;
        for (FLAG_Dim e = 0; (event = FLAG_Trace_event(e)) != NULL; e++)
            if (event->kind == FLAG_EVENT_LEAF && leaves++ == 0)
                assert_that(event->m == cases[k][0] && event->n == cases[k][1]);
        assert_in_range(leaves, 1, 30);
        check_large_qr(F, t, A);
    }
}

/* Wider than a tile of the Cholesky leaf and a panel of LU. */
TEST(a_wide_triangle_takes_either_way)
{
    enum { M = 700, N = 270 };
    FOR_EACH_TYPE (type) {
        for (int deficient = 0; deficient <= 1; deficient++) {
            dense values = marked(random_dense(M, N));
            if (deficient)
                assign(window(values, 0, N, M + 1, 1), window(values, 0, 1, M + 1, 1));
            const FLAG_Obj A = place(type, ALIGNED_COLUMNS, values)->view;
            const FLAG_Obj F = duplicate(A), t = taus_object(A);
            assert_success(factor(QUEUED, deficient ? "deficient" : "random", F, t));
            assert_that(was_reconstructed(t) == !deficient);
            check_large_qr(F, t, A);
            scratch_release();
        }
    }
}

/* ---- Hard inputs ---- */

TEST(every_condition_leaves_q_orthogonal)
{
    FOR_EACH_TYPE (type) {
        const double step = is_single(type) ? 0.25 : 0.5;
        for (int k = 0; k <= 36; k++)
            check_all_ways(scratch_text("condition 1e%g", k * step), type,
                           with_condition(type, 100, 8, pow(10, k * step)));
    }
}

TEST(a_poor_matrix_gets_more_passes_or_householder_qr)
{
    static const double conditions[] = {1, 1e2, 1e6, 1e8, 1e12, 1e16};
    FOR_EACH_TYPE (type) {
        for (size_t k = 0; k < COUNT(conditions); k++) {
            const dense values = marked(with_condition(type, ROWS, COLUMNS, conditions[k]));
            const bool fair = conditions[k] <= (is_single(type) ? 1e2 : 1e6);
            for (way how = WAITING; how <= QUEUED; how++) {
                const char *input = scratch_text("condition %g", conditions[k]);
                const FLAG_Obj t = check_way(how, input, type, values);
                assert_that(was_reconstructed(t) == (fair || how == WAITING));
            }
            scratch_release();
        }
    }
}

TEST(dependent_columns_leave_q_orthogonal)
{
    FOR_EACH_TYPE (type) {
        for (FLAG_Dim j = 0; j < COLUMNS; j += COLUMNS / 2) {
            dense A = random_dense(ROWS, COLUMNS);
            scale_column(A, j, 0);
            check_all_ways("a zero column", type, A);

            A = random_dense(ROWS, COLUMNS);
            assign(window(A, 0, j, ROWS, 1), window(A, 0, 3, ROWS, 1));
            check_all_ways("a repeated column", type, A);
        }
        check_all_ways("zeros", type, filled(ROWS, COLUMNS, 0));
        check_all_ways("ones", type, filled(ROWS, COLUMNS, 1));
        check_all_ways("rank 3", type, product(random_dense(ROWS, 3), random_dense(3, COLUMNS)));
        for (FLAG_Dim n = 5; n <= 65; n += 10)
            check_all_ways("Kahan", type, like_kahan(type, 2 * n + 9, n));
    }
}

TEST(graded_rows_and_a_zero_top_are_taken)
{
    FOR_EACH_TYPE (type) {
        for (int rising = 0; rising <= 1; rising++) {
            const dense A = random_dense(ROWS, COLUMNS);
            FOR_EACH_ENTRY (i, j, A)
                at(A, i, j)->value *= pow(0.5, (double)(rising ? ROWS - 1 - i : i));
            check_all_ways("graded rows", type, A);
        }
        const dense A = random_dense(ROWS, COLUMNS);
        assign(window(A, 0, 0, COLUMNS, COLUMNS), filled(COLUMNS, COLUMNS, 0));
        check_all_ways("a zero top", type, A);
    }
}

TEST(the_scales_of_the_columns_do_not_trouble_the_guard)
{
    FOR_EACH_TYPE (type) {
        const dense A = random_dense(ROWS, COLUMNS);
        for (FLAG_Dim j = 0; j < COLUMNS; j++)
            scale_column(A, j, pow(is_single(type) ? 1e2 : 1e25, (double)(j * 7 % COLUMNS - 5)));
        for (way how = WAITING; how <= QUEUED; how++)
            assert_that(was_reconstructed(check_way(how, "graded columns", type, marked(A))));
        scratch_release();
    }
}

/* The scales lie on both sides of where squares overflow, lose digits and vanish. */
TEST(extreme_scales_are_as_accurate_as_any)
{
    static const double singles[] = {1e36, 1e19, 1e18, 1e-12, 1e-14, 1e-20, 1e-23, 1e-30, 1e-41};
    static const double doubles[] = {1e306,  1e200,  1e152,  1e-138, 1e-140,
                                     1e-158, 1e-162, 1e-200, 1e-310};
    FOR_EACH_TYPE (type) {
        const double *scales = is_single(type) ? singles : doubles;
        for (size_t k = 0; k < COUNT(singles); k++) {
            check_all_ways(scratch_text("scale %g", scales[k]), type,
                           scaled(scales[k], random_dense(100, 5)));
            const dense A = random_dense(100, 5);
            scale_column(A, chance_between(0, 4), scales[k]);
            check_all_ways(scratch_text("a column of scale %g", scales[k]), type, A);
        }
        const dense A = random_dense(100, COUNT(singles));
        for (FLAG_Dim j = 0; j < A.n; j++)
            scale_column(A, j, scales[j * 4 % A.n]);
        check_all_ways("mixed scales", type, A);
    }
}

TEST(squares_that_underflow_are_not_trusted)
{
    FOR_EACH_TYPE (type) {
        const dense A = random_dense(ROWS, COLUMNS);
        scale_column(A, 2, is_single(type) ? 1e-21 : 1e-158);
        for (way how = WAITING; how <= QUEUED; how++)
            assert_that(!was_reconstructed(check_way(how, "a tiny column", type, marked(A))));
        scratch_release();
    }
}

TEST(nan_and_infinity_spread_to_later_columns_alone)
{
    enum { BAD = 4 };
    static const double values[] = {NAN, INFINITY};
    FOR_EACH_TYPE (type) {
        for (int k = 0; k < 4; k++) {
            FOR_EACH_WAY(how)
            {
                const dense input = random_dense(ROWS, COLUMNS);
                at(input, k < 2 ? 1 : ROWS - 1, BAD)->value = values[k % 2];
                const operand *given = place(type, ALIGNED_COLUMNS, input);
                const FLAG_Obj A = duplicate(given->view), t = taus_object(A);
                assert_success(factor(how, "not finite", A, t));
                const dense F = contents(A);
                assert_that(!isfinite(creal(at(F, COLUMNS - 1, COLUMNS - 1)->value)));
                check_qr_factors(type, window(given->value, 0, 0, ROWS, BAD),
                                 window(F, 0, 0, ROWS, BAD), window(contents(t), 0, 0, BAD, 1));
                scratch_release();
            }
        }
    }
}

/* ---- The runtime ---- */

/* One more pass takes two more reads. */
TEST(only_the_waiting_mode_reads_the_guard)
{
    for (int k = 0; k < 4; k++) {
        const way how = k % 2 == 0 ? WAITING : QUEUED;
        const dense values =
            k < 2 ? random_dense(ROWS, COLUMNS) : with_condition(FLAG_DOUBLE, ROWS, COLUMNS, 1e12);
        const FLAG_Obj A = place(FLAG_DOUBLE, ALIGNED_COLUMNS, values)->view, t = taus_object(A);
        assert_success(FLAG_Reset_counts());
        assert_success(factor(how, "counted", A, t));
        assert_int_equal(FLAG_Get_count(FLAG_COUNT_DOWNLOADS), how == QUEUED ? 0 : k < 2 ? 1 : 3);
        assert_int_equal(FLAG_Get_count(FLAG_COUNT_UPLOADS), 0);
    }
}

TEST(a_failure_of_earlier_work_is_kept)
{
    const FLAG_Obj A = place(FLAG_DOUBLE, ALIGNED_COLUMNS, filled(ROWS, COLUMNS, 0))->view;
    const FLAG_Obj B = place(FLAG_DOUBLE, ALIGNED_COLUMNS, MATRIX(2, 2, 4, 0, 0, -1))->view;
    const FLAG_Obj t = taus_object(A);
    assert_success(FLAG_Set_async(true));
    assert_success(FLAG_Chol(FLAG_LOWER_TRIANGULAR, B));
    assert_success(FLAG_QR_cholqr(A, t));
    assert_error(FLAG_Sync(), FLAG_ERROR_NOT_POSITIVE_DEFINITE, "column 2");
}

TEST(bad_arguments_are_refused_before_any_write)
{
    const FLAG_Obj A = place(FLAG_DOUBLE, ALIGNED_COLUMNS, random_dense(9, 2))->view;
    const FLAG_Obj t = place(FLAG_DOUBLE, ALIGNED_COLUMNS, random_dense(2, 1))->view;
    const FLAG_Obj short_t = FLAG_Obj_view(t, 0, 0, 1, 1);
    const FLAG_Obj single_t = scratch_object(FLAG_FLOAT, 2, 1);
    assert_error(FLAG_QR_cholqr(A, short_t), FLAG_ERROR_SHAPE, "FLAG_QR_cholqr", "9 x 2");
    assert_error(FLAG_QR_tsqr(A, short_t, 4), FLAG_ERROR_SHAPE, "FLAG_QR_tsqr", "9 x 2");
    assert_error(FLAG_QR_cholqr(A, single_t), FLAG_ERROR_TYPE, "FLAG_QR_cholqr", "FLAG_FLOAT");
    assert_error(FLAG_QR_tsqr(FLAG_ONE, t, 4), FLAG_ERROR_OBJECT, "FLAG_QR_tsqr", "constant");
    assert_error(FLAG_QR_tsqr(A, t, 0), FLAG_ERROR_ARGUMENT, "FLAG_QR_tsqr", "nb is 0");
    check_operands();
}

/* Returns whether there were that many requests. */
static bool refuse_request(long number, way how, dense values)
{
    const operand *A = place(FLAG_DOUBLE, ALIGNED_COLUMNS, values);
    const operand *t = place_taus(FLAG_DOUBLE, ALIGNED_COLUMNS, values);
    ledger_open(number);
    const FLAG_Error error = factor(how, scratch_text("request %ld", number), A->view, t->view);
    if (ledger_close().requests > number) {
        assert_error(error, FLAG_ERROR_MEMORY, "FLAG_");
        return true;
    }
    assert_success(error);
    check_qr(A, t);
    return false;
}

TEST(each_request_for_workspace_fails_in_turn)
{
    for (int deficient = 0; deficient <= 1; deficient++) {
        FOR_EACH_WAY(how)
        {
            const dense values = deficient ? filled(30, 3, 1) : random_dense(30, 3);
            long number = 0;
            while (refuse_request(number, how, values))
                number++;
            assert_that(number >= 2);
        }
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_shape_gets_the_factors_of_householder_qr),
        library_test(every_layout_and_strategy_is_taken),
        library_test(tsqr_takes_any_block_size),
        library_test(tsqr_factors_blocks_of_nb_rows_together),
        library_test(a_wide_triangle_takes_either_way),
        library_test(every_condition_leaves_q_orthogonal),
        library_test(a_poor_matrix_gets_more_passes_or_householder_qr),
        library_test(dependent_columns_leave_q_orthogonal),
        library_test(graded_rows_and_a_zero_top_are_taken),
        library_test(the_scales_of_the_columns_do_not_trouble_the_guard),
        library_test(extreme_scales_are_as_accurate_as_any),
        library_test(squares_that_underflow_are_not_trusted),
        library_test(nan_and_infinity_spread_to_later_columns_alone),
        library_test(only_the_waiting_mode_reads_the_guard),
        library_test(a_failure_of_earlier_work_is_kept),
        library_test(bad_arguments_are_refused_before_any_write),
        library_test(each_request_for_workspace_fails_in_turn),
    };
    return RUN_TESTS(tests, argc, argv);
}
