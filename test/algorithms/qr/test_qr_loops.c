/* The loops behind forming Q, pivoted QR and TSQR, and their steps, as a user's loop calls them. */
#include <math.h>

#include "form_q/form_q.h"
#include "support/element.h"
#include "support/factor/lu.h"
#include "support/factor/qr.h"
#include "support/harness.h"
#include "support/scratch.h"

static FLAG_Obj randoms(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    return place(type, ALIGNED_COLUMNS, random_dense(m, n))->view;
}

static FLAG_Obj doubles(FLAG_Dim m, FLAG_Dim n)
{
    return randoms(FLAG_DOUBLE, m, n);
}

static operand *some_pivots(FLAG_Dim count)
{
    return place(FLAG_INT, backend_layout(), filled(count, 1, -7));
}

/* ---- Norms ---- */

TEST(columns_have_their_norms_at_any_scale)
{
    FOR_EACH_TYPE (type) {
        for (int as_row = 0; as_row <= 1; as_row++) {
            const double far = is_single(type) ? 0x1p100 : 0x1p900;
            const dense values = MATRIX(2, 4, 3, 0, 5 * far, 8 / far, -4, 0, 12 * far, 15 / far);
            const dense sizes = MATRIX(4, 1, 5, 0, 13 * far, 17 / far);
            if (as_row)
                place_in_any_batches();
            const operand *A = place(type, any_layout(), values);
            const operand *norms = place(real_type(type), any_layout(), filled(4, 1, -7));
            const FLAG_Obj given = as_row ? FLAG_Obj_transposed(norms->view) : norms->view;
            assert_success(FLAG_Column_norms(A->view, given));
            assert_close("norms", type, fetch(norms), scaled(2, scaled(0.5, sizes)));
            assert_success(FLAG_Column_norms(FLAG_Obj_view(A->view, 0, 0, 0, 4), given));
            assert_close("norms of no rows", type, fetch(norms), filled(4, 1, 0));
            scratch_release();
        }
    }
}

/* The second norm cancels to nothing, and is taken again from B - V F^H, or from B without a V. */
TEST(a_downdate_takes_a_row_out_and_recomputes_what_cancels)
{
    FOR_EACH_TYPE (type) {
        for (FLAG_Dim s = 0; s <= 1; s++) {
            const double huge = 0x1p40, fresh = s == 0 ? 10 : 5;
            const dense VB = MATRIX(3, 3, 9, 5, huge, 3, 0, 6, 4, 12, 8);
            const FLAG_Obj A = place(type, any_layout(), window(VB, 0, 1 - s, 3, 2 + s))->view;
            const FLAG_Obj F =
                place(type, any_layout(), window(MATRIX(2, 1, 0, 1), 0, 0, 2, s))->view;
            const operand *N =
                place(real_type(type), any_layout(), MATRIX(2, 2, 13, 13, huge, huge));
            assert_success(FLAG_Downdate_norms(A, F, N->view));
            assert_close("N", type, fetch(N),
                         scaled(2, scaled(0.5, MATRIX(2, 2, 12, 13, fresh, fresh))));
        }
    }
}

/* ---- Pivoted QR ---- */

static void check_pivoted_steps(const operand *A, const operand *t, const operand *p,
                                FLAG_Dim steps)
{
    const dense F = fetch(A), pivots = window(fetch(p), 0, 0, steps, 1);
    check_qr_factors(A->type, permuted_on(FLAG_RIGHT, FLAG_TRANSPOSE, pivots, A->value), F,
                     window(fetch(t), 0, 0, steps, 1));
    for (FLAG_Dim j = 1; j < steps; j++)
        assert_that(cabs(at(F, j, j)->value) <= 1.01 * cabs(at(F, j - 1, j - 1)->value));
}

TEST(pivoted_qr_takes_any_block_size_and_reads_nothing_back)
{
    static const FLAG_Dim cases[][3] = {
        {0, 2, 3}, {2, 0, 3}, {9, 7, 1}, {7, 12, 3}, {20, 20, INT64_MAX}};
    assert_success(FLAG_Set_async(true));
    FOR_EACH_TYPE (type) {
        for (size_t k = 0; k < COUNT(cases); k++) {
            const operand *A =
                place(type, backend_layout(), random_dense(cases[k][0], cases[k][1]));
            const operand *t = place_taus(type, backend_layout(), A->value);
            const operand *p = some_pivots(t->value.m);
            assert_success(FLAG_Reset_counts());
            assert_success(FLAG_QR_piv_blocked(A->view, t->view, p->view, cases[k][2], NULL, NULL));
            assert_int_equal(FLAG_Get_count(FLAG_COUNT_DOWNLOADS), 0);
            check_pivoted_steps(A, t, p, t->value.m);
            scratch_release();
        }
    }
}

static bool until_six(FLAG_Obj A, FLAG_Obj t, FLAG_Dim steps, void *data)
{
    (void)A, (void)t;
    FLAG_Dim *seen = data;
    assert_int_equal(steps, *seen + 3);
    *seen = steps;
    return steps < 6;
}

TEST(a_watcher_ends_pivoted_qr_after_a_panel)
{
    const operand *A = place(any_type(), backend_layout(), random_dense(14, 11));
    const operand *t = place_taus(A->type, backend_layout(), A->value), *p = some_pivots(11);
    FLAG_Dim seen = 0;
    assert_success(FLAG_QR_piv_blocked(A->view, t->view, p->view, 3, until_six, &seen));
    assert_int_equal(seen, 6);
    check_pivoted_steps(A, t, p, 6);
}

TEST(a_panel_takes_as_many_steps_as_it_has_taus)
{
    for (FLAG_Dim steps = 0; steps <= 8; steps += 4) {
        const operand *A = place(any_type(), backend_layout(), random_dense(8, 11));
        const operand *t = place(A->type, backend_layout(), filled(steps, 1, -7));
        const operand *p = some_pivots(steps);
        assert_success(FLAG_QR_piv_panel(A->view, t->view, p->view));
        check_pivoted_steps(A, t, p, steps);
    }
}

/* The norms differ by more than rounding, so the loop makes the same choice. */
TEST(the_fused_panel_agrees_with_the_loop_and_yields_to_the_strategy)
{
    FOR_EACH_TYPE (type) {
        const dense values = on_gpu() ? random_dense(600, 40) : random_dense(24, 20);
        FOR_EACH_ENTRY (i, j, values)
            at(values, i, j)->value *= pow(1.3, (double)(j * 7 % values.n));
        dense pivots[2];
        for (int fused = 0; fused <= 1; fused++) {
            const operand *A = place(type, any_layout(), values);
            const operand *t = place(type, any_layout(), filled(values.n - 3, 1, -7));
            const operand *p = place(FLAG_INT, any_layout(), t->value);
            assert_success(FLAG_Set_strategy(fused ? FLAG_STRATEGY_DEVICE : FLAG_STRATEGY_IMP2));
            assert_that(FLAG_QR_piv_fused(A->view, t->view, p->view) == fused);
            if (!fused)
                assert_success(FLAG_QR_piv_panel(A->view, t->view, p->view));
            check_pivoted_steps(A, t, p, t->value.m);
            pivots[fused] = fetch(p);
        }
        assert_close("p", type, pivots[1], pivots[0]);
        scratch_release();
    }
}

/* ---- Pivots from a sketch ---- */

/* Gives the factors, and the pivots through `pivots`. */
static dense sketch_and_check(FLAG_Datatype type, dense values, FLAG_Dim nb, dense *pivots)
{
    describe_case("%s, %d x %d", type_name(type), (int)values.m, (int)values.n);
    const operand *A = place(type, any_layout(), values);
    const operand *t = place_taus(type, any_layout(), values), *p = some_pivots(t->value.m);
    assert_success(FLAG_QR_piv_sketch(A->view, t->view, p->view, nb));
    *pivots = fetch(p);
    const dense F = fetch(A);
    check_qr_factors(type, permuted_on(FLAG_RIGHT, FLAG_TRANSPOSE, *pivots, A->value), F, fetch(t));
    return F;
}

TEST(a_sketch_factors_any_shape_of_any_rank)
{
    static const FLAG_Dim cases[][3] = {{0, 2, 3},    {2, 0, 3},          {1, 1, 4},
                                        {9, 7, 1},    {7, 12, 3},         {70, 50, 16},
                                        {40, 90, 32}, {20, 20, INT64_MAX}};
    dense pivots;
    FOR_EACH_TYPE (type) {
        for (size_t k = 0; k < COUNT(cases); k++) {
            assert_success(FLAG_Set_strategy(FLAG_STRATEGY_DEVICE + (int)(k % 4 % 3)));
            sketch_and_check(type, random_dense(cases[k][0], cases[k][1]), cases[k][2], &pivots);
            sketch_and_check(type, filled(cases[k][0], cases[k][1], 0), cases[k][2], &pivots);
            scratch_release();
        }
    }
}

/* The longest columns are all alike, and the few that add to the rank are short and come last. */
TEST(a_sketch_reveals_the_rank_and_repeats_from_the_seed)
{
    enum { M = 60, N = 80, RANK = 21, NB = 8 };
    FOR_EACH_TYPE (type) {
        const dense A = product(random_dense(M, 1), filled(1, N, 8));
        assign(window(A, 0, N - RANK + 1, M, RANK - 1), random_dense(M, RANK - 1));
        dense pivots[3];
        for (int k = 0; k < 3; k++) {
            assert_success(FLAG_Set_seed(k == 2 ? 6 : 5));
            const dense F = sketch_and_check(type, A, NB, &pivots[k]);
            for (FLAG_Dim j = 0; j < M; j++)
                assert_that((cabs(at(F, j, j)->value) > 0.1) == (j < RANK));
            pivots[k] = window(pivots[k], 0, 0, RANK, 1);
        }
        assert_close("p", type, pivots[1], pivots[0]);
        assert_that(column_norm(sum(pivots[2], scaled(-1, pivots[0])), 0) > 0);
        scratch_release();
    }
}

/* ---- From reflectors ---- */

TEST(steps_are_taken_back)
{
    FOR_EACH_TYPE (type) {
        for (FLAG_Dim steps = 0; steps <= 8; steps += 4) {
            const operand *A = place(type, backend_layout(), random_dense(8, 11));
            const FLAG_Obj t = randoms(type, steps, 1);
            assert_success(FLAG_QR_steps(A->view, t));
            assert_success(FLAG_QR_undo_steps(A->view, t));
            assert_columns_close("A", type, fetch(A), A->value, A->value);
        }
    }
}

TEST(q_is_formed_with_any_block_size)
{
    static const FLAG_Dim cases[][2] = {{0, 2}, {7, 1}, {7, 3}, {9, 3}, {9, INT64_MAX}};
    FOR_EACH_TYPE (type) {
        for (size_t k = 0; k < 2 * COUNT(cases); k++) {
            const FLAG_Dim nb = cases[k / 2][1];
            const operand *A = place(type, backend_layout(), random_dense(13, 9));
            const FLAG_Obj t = randoms(type, cases[k / 2][0], 1);
            const FLAG_Obj W = randoms(type, 13, nb < 9 ? nb : 10);
            assert_success(FLAG_QR_steps(A->view, t));
            const dense Q = times_q(fetch(A), contents(t), identity(13, 9));
            assert_success(k % 2 == 0 ? FLAG_QR_form_Q_blocked(A->view, t, nb)
                                      : FLAG_QR_form_Q_copied(A->view, t, W));
            assert_columns_close("Q", type, fetch(A), Q, Q);
            scratch_release();
        }
    }
}

/* ---- TSQR ---- */

/* The manual's example. */
TEST(one_level_of_tsqr_gives_q_and_r)
{
    enum { M = 47, N = 5 };
    static const FLAG_Dim cases[][2] = {{N, 9}, {10, 4}, {24, 1}, {INT64_MAX, 1}};
    FOR_EACH_TYPE (type) {
        for (size_t k = 0; k < COUNT(cases); k++) {
            const FLAG_Dim mb = cases[k][0], rows = cases[k][1] * N;
            const operand *A = place(type, backend_layout(), random_dense(M, N));
            const FLAG_Obj S = randoms(type, rows, N), t = randoms(type, rows, 1);
            const FLAG_Obj u = randoms(type, N, 1);
            assert_success(FLAG_TSQR_factor_blocks(A->view, t, S, mb, 2));
            assert_success(FLAG_QR(S, u));
            const dense R = triangular(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG,
                                       window(contents(S), 0, 0, N, N));
            assert_success(FLAG_QR_form_Q(S, u, S));
            assert_success(FLAG_TSQR_apply_blocks(A->view, t, S, mb));
            check_orthonormal(A->view);
            assert_columns_close("Q R", type, product(fetch(A), R), A->value, A->value);
            scratch_release();
        }
    }
}

TEST(reflectors_are_reconstructed_from_a_triangle)
{
    static const FLAG_Dim shapes[][2] = {{3, 0}, {1, 1}, {6, 6}, {30, 7}};
    FOR_EACH_TYPE (type) {
        for (size_t k = 0; k < COUNT(shapes); k++) {
            const FLAG_Dim n = shapes[k][1];
            const operand *A = place(type, any_layout(), steady_input(shapes[k][0], n));
            const operand *t = place_taus(type, any_layout(), A->value);
            const dense F = copy_of(A->value);
            reference_qr(F, copy_of(t->value));
            const dense R =
                triangular(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, window(F, 0, 0, n, n));
            assert_success(
                FLAG_QR_reconstruct(A->view, t->view, place(type, any_layout(), R)->view));
            check_qr(A, t);
            scratch_release();
        }
    }
}

/* ---- Bad arguments ---- */

TEST(steps_refuse_and_write_nothing)
{
    const FLAG_Obj A = doubles(5, 3), t = doubles(3, 1), F = doubles(2, 1), N = doubles(2, 2);
    const FLAG_Error shape = FLAG_ERROR_SHAPE;
    assert_error(FLAG_Column_norms(A, F), shape, "FLAG_Column_norms", "each column");
    assert_error(FLAG_Column_norms(doubles(5, 4), N), shape, "vector");
    assert_error(FLAG_Column_norms(A, randoms(FLAG_FLOAT, 3, 1)), FLAG_ERROR_TYPE, "real type");
    assert_error(FLAG_Downdate_norms(A, t, N), shape, "FLAG_Downdate_norms", "A needs a column");
    assert_error(FLAG_Downdate_norms(doubles(0, 3), F, N), shape, "A needs a row");
    assert_error(FLAG_Downdate_norms(A, F, doubles(2, 1)), shape, "two columns");
    assert_error(FLAG_Downdate_norms(A, F, randoms(FLAG_FLOAT, 2, 2)), FLAG_ERROR_TYPE,
                 "real type");
    assert_error(FLAG_QR_reconstruct(A, t, N), shape, "FLAG_QR_reconstruct", "R must be");
    assert_error(FLAG_QR_reconstruct(doubles(3, 4), t, doubles(4, 4)), shape, "as many rows");
    assert_error(FLAG_QR_reconstruct(A, t, FLAG_Obj_view(A, 0, 0, 3, 3)), FLAG_ERROR_ARGUMENT,
                 "R overlaps A");
    check_operands();
}

TEST(loops_refuse_and_write_nothing)
{
    const FLAG_Obj A = doubles(8, 3), t = doubles(3, 1), long_t = doubles(6, 1), S = doubles(6, 3);
    const FLAG_Obj p = some_pivots(3)->view, short_p = some_pivots(2)->view;
    const FLAG_Error shape = FLAG_ERROR_SHAPE, argument = FLAG_ERROR_ARGUMENT;
    assert_error(FLAG_QR_form_Q_blocked(A, long_t, 2), shape, "diagonal");
    assert_error(FLAG_QR_form_Q_blocked(A, t, 0), argument, "block size");
    assert_error(FLAG_QR_undo_steps(A, long_t), shape, "diagonal");
    assert_error(FLAG_QR_undo_steps(A, FLAG_Obj_view(A, 0, 2, 2, 1)), argument, "t overlaps A");
    assert_error(FLAG_QR_piv_panel(A, t, short_p), shape, "p must be as long as t");
    assert_error(FLAG_QR_piv_panel(A, t, t), FLAG_ERROR_TYPE, "p must be FLAG_INT");
    assert_error(FLAG_QR_piv_blocked(A, doubles(2, 1), short_p, 2, NULL, NULL), shape, "diagonal");
    assert_error(FLAG_QR_piv_blocked(A, t, p, 0, until_six, NULL), argument, "block size");
    assert_error(FLAG_QR_piv_sketch(A, t, short_p, 2), shape, "p must be as long as t");
    assert_error(FLAG_QR_piv_sketch(A, t, p, 0), argument, "block size");
    assert_error(FLAG_Choose_rows(A, short_p), shape, "p is 2");
    assert_error(FLAG_TSQR_factor_blocks(A, long_t, S, 2, 2), argument, "mb is 2; the least is 3");
    assert_error(FLAG_TSQR_factor_blocks(A, long_t, S, 5, 2), shape, "S needs");
    assert_error(FLAG_TSQR_factor_blocks(doubles(2, 3), t, doubles(3, 3), 4, 2), shape, "as many");
    assert_error(FLAG_TSQR_apply_blocks(A, long_t, S, 0), argument, "mb is 0");
    assert_error(FLAG_TSQR_apply_blocks(A, t, S, 4), shape, "t must be");
    assert_error(FLAG_TSQR_apply_blocks(A, long_t, FLAG_Obj_view(A, 0, 0, 6, 3), 4), argument,
                 "S overlaps A");
    check_operands();
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(columns_have_their_norms_at_any_scale),
        library_test(a_downdate_takes_a_row_out_and_recomputes_what_cancels),
        library_test(pivoted_qr_takes_any_block_size_and_reads_nothing_back),
        library_test(a_watcher_ends_pivoted_qr_after_a_panel),
        library_test(a_panel_takes_as_many_steps_as_it_has_taus),
        library_test(the_fused_panel_agrees_with_the_loop_and_yields_to_the_strategy),
        library_test(a_sketch_factors_any_shape_of_any_rank),
        library_test(a_sketch_reveals_the_rank_and_repeats_from_the_seed),
        library_test(steps_are_taken_back),
        library_test(q_is_formed_with_any_block_size),
        library_test(one_level_of_tsqr_gives_q_and_r),
        library_test(reflectors_are_reconstructed_from_a_triangle),
        library_test(steps_refuse_and_write_nothing),
        library_test(loops_refuse_and_write_nothing),
    };
    return RUN_TESTS(tests, argc, argv);
}
