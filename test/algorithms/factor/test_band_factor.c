/* LU, Cholesky and QR of bands, by the algorithms and the variants. */
#include <math.h>
#include <string.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/band_factor.h"
#include "support/factor/method.h"
#include "support/harness.h"
#include "support/operand.h"
#include "support/scratch.h"

/* A uniform band with unequal widths is singular to any precision, and its pivots can underflow. */
static diagonals input(factorization kind, band_size size)
{
    const bool stays_regular = size.n < 50 || (size.kl == size.ku && size.kl > 2);
    return kind != BAND_CHOL && stays_regular ? random_band(size) : regular_band(kind, size);
}

static void try_case(factorization kind, FLAG_Datatype type, band_storage storage, band_size size,
                     band_form form, FLAG_Dim nb)
{
    const band_case c = place_case(kind, type, storage, input(kind, size));
    assert_success(factor_band(&c, form, nb));
    check_band_factors(&c);
    scratch_release();
}

/* A GPU, whose waits are slow, takes one type and one storage for each. */
TEST(every_form_and_strategy_on_odd_shapes)
{
    static const band_size sizes[] = {
        {0, 0, 0, 0},    {0, 4, 1, 1},    {4, 0, 1, 1},     {1, 1, 0, 0},   {1, 6, 0, 3},
        {6, 1, 3, 0},    {9, 9, 0, 0},    {19, 19, 0, 4},   {19, 19, 4, 0}, {17, 17, 1, 1},
        {11, 11, 40, 2}, {11, 11, 2, 40}, {12, 12, 12, 12}, {24, 24, 7, 3}, {24, 24, 3, 7},
        {30, 13, 5, 2},  {13, 24, 2, 5},  {20, 23, 6, 6},   {23, 20, 6, 6}, {45, 45, 30, 25}};
    FOR_EACH_FACTORIZATION (kind)
        FOR_EACH_FORM (form)
            FOR_EACH_STRATEGY (strategy)
                for (size_t k = 0; k < COUNT(sizes); k++) {
                    assert_success(FLAG_Set_strategy(strategy));
                    if (on_gpu()) {
                        try_case(kind, any_type(), any_storage(), sizes[k], form,
                                 chance_between(1, 9));
                        continue;
                    }
                    FOR_EACH_TYPE (type)
                        FOR_EACH_STORAGE (storage)
                            try_case(kind, type, storage, sizes[k], form, chance_between(1, 9));
                }
}

TEST(widths_at_the_edges_of_kernels_and_blocks)
{
    static const FLAG_Dim widths[] = {1,  2,  3,  4,  5,  7,  8,  9,  10, 11,  15,  16,  24,
                                      25, 32, 33, 56, 57, 64, 65, 88, 89, 128, 152, 153, 300};
    FOR_EACH_FACTORIZATION (kind)
        for (size_t k = 0; k < COUNT(widths); k++) {
            const FLAG_Dim w = widths[k], n = 2 * w + chance_between(130, 260);
            const FLAG_Dim other = chance_between(0, w), longer = n + chance_between(1, 2 * w);
            FOR_EACH_TYPE (type)
                if (w < 100 || on_gpu() || type == FLAG_FLOAT + k % 4)
                    try_case(kind, type, any_storage(), (band_size){n, n, w, w}, BY_ALGORITHM, 0);
            try_case(kind, any_type(), any_storage(), (band_size){longer, n, w, other},
                     BY_ALGORITHM, 0);
            try_case(kind, any_type(), any_storage(), (band_size){n, longer, other, w},
                     BY_ALGORITHM, 0);
        }
}

TEST(long_bands)
{
    static const band_size sizes[] = {
        {5000, 5000, 1, 1},  {4001, 4001, 2, 2},   {3000, 3000, 0, 9},   {3000, 3000, 9, 0},
        {3100, 3000, 5, 11}, {2500, 2600, 16, 16}, {2049, 2049, 33, 33}, {2000, 2000, 64, 48}};
    FOR_EACH_FACTORIZATION (kind)
        for (size_t k = 0; k < COUNT(sizes); k++) {
            FOR_EACH_KERNELS (kernels) {
                assert_success(FLAG_Set_kernels(kernels));
                try_case(kind, any_type(), BAND_STORAGE, sizes[k], BY_ALGORITHM, 0);
            }
            if (sizes[k].kl >= 16)
                try_case(kind, any_type(), BAND_STORAGE, sizes[k], BY_BLOCKS, 1000);
        }
}

/* The earliest of equal elements wins, and the last bit decides between others. */
TEST(pivots_are_chosen_by_every_bit)
{
    static const FLAG_Dim widths[] = {3, 40, 100};
    FOR_EACH_TYPE (type)
        for (size_t k = 0; k < COUNT(widths); k++) {
            const FLAG_Dim w = widths[k], n = 2 * w + 30;
            const diagonals A = filled_band((band_size){n, n, w, 1}, 0);
            for (FLAG_Dim j = 0; j < n; j++)
                *band_at(A, j, j) = 1;
            *band_at(A, 1, 0) = *band_at(A, w - 1, 0) = 1 + epsilon(type);
            *band_at(A, w, 0) = 1;
            const band_case c = factored_case(BAND_LU, type, BAND_STORAGE, A);
            assert_that(at(contents(c.steps), 0, 0)->value == 1);
            check_band_factors(&c);
            scratch_release();
        }
}

TEST(blocked_variants_with_look_ahead)
{
    static const band_size sizes[] = {{300, 300, 70, 70}, {260, 330, 20, 90}, {330, 260, 90, 5}};
    FOR_EACH_FACTORIZATION (kind)
        FOR_EACH_STORAGE (storage)
            FOR_EACH_STRATEGY (strategy)
                for (size_t k = 0; k < COUNT(sizes) && strategy != FLAG_STRATEGY_IMP1; k++) {
                    assert_success(FLAG_Set_strategy(strategy));
                    try_case(kind, any_type(), storage, sizes[k], BY_BLOCKS,
                             chance_between(16, 40));
                }
}

/* Its blocks have less room than those of the band as it was made. */
TEST(a_view_that_is_wider_than_its_band_was_made)
{
    FOR_EACH_FACTORIZATION (kind)
        FOR_EACH_STRATEGY (strategy) {
            band_case c =
                place_case(kind, any_type(), BAND_STORAGE, input(kind, (band_size){90, 90, 6, 6}));
            const FLAG_Obj F = FLAG_Obj_as_band(scratch_band(c.type, 90, 90, 4, 4), 6, 6);
            assert_success(FLAG_Band_copy(c.F, F));
            c.F = F;
            assert_success(FLAG_Set_strategy(strategy));
            assert_success(factor_band(&c, BY_ALGORITHM, 0));
            check_band_factors(&c);
        }
}

/* ---- Look-ahead ---- */

static FLAG_Dim columns_on(const char *lane, FLAG_Event_kind kind, const char *call)
{
    FLAG_Dim columns = 0;
    FOR_EACH_EVENT (k) {
        const FLAG_Event *event = FLAG_Trace_event(k);
        if (event->kind == kind && strcmp(event->lane, lane) == 0 && strcmp(event->name, call) == 0)
            columns += event->n;
    }
    return columns;
}

/* The seven updates have 96, 96, 96, 96, 96, 64 and 32 columns. Each gives 32 to the next panel. */
TEST(each_update_is_confined_to_the_band_and_cut_at_the_next_panel)
{
    static const char *const leaves[] = {"FLAG_LU_piv_leaf", "FLAG_Chol_leaf", "FLAG_QR_leaf"};
    static const char *const updates[] = {"FLAG_Gemm", "FLAG_Herk", "FLAG_QR_apply_Q"};
    FOR_EACH_FACTORIZATION (kind)
        FOR_EACH_STORAGE (storage)
            for (int on_cpu = 0; on_cpu <= 1; on_cpu++) {
                const band_size size = {256, 256, kind == BAND_CHOL ? 96 : 48, 48};
                const band_case c = place_case(kind, FLAG_DOUBLE, storage, input(kind, size));
                assert_success(
                    FLAG_Set_strategy(on_cpu ? FLAG_STRATEGY_IMP2 : FLAG_STRATEGY_DEVICE));
                assert_success(FLAG_Trace_start());
                assert_success(factor_band(&c, BY_BLOCKS, 32));
                assert_success(FLAG_Trace_stop());
                check_band_factors(&c);
                assert_that(
                    columns_on(on_cpu ? "CPU" : "critical", FLAG_EVENT_LEAF, leaves[kind]) == 256);
                assert_that((columns_on("critical", FLAG_EVENT_DOWNLOAD, leaves[kind]) > 0) ==
                            on_cpu);
                assert_that(columns_on("critical", FLAG_EVENT_UPDATE, updates[kind]) >= 7L * 32);
                assert_that(columns_on("main", FLAG_EVENT_UPDATE, updates[kind]) == 5 * 64 + 32);
            }
}

TEST(runs_give_the_same_bits)
{
    static const FLAG_Dim widths[] = {3, 40, 150};
    FOR_EACH_FACTORIZATION (kind)
        for (size_t k = 0; k < COUNT(widths); k++) {
            const band_size size = {500, 500, widths[k], widths[k]};
            const band_case c = place_case(kind, any_type(), BAND_STORAGE, input(kind, size));
            const FLAG_Obj A = scratch_band(c.type, size.m, size.n, size.kl, size.ku);
            const FLAG_Obj B = place(c.type, ALIGNED_COLUMNS, random_dense(size.m, 3))->view;
            const FLAG_Obj X = duplicate(B);
            assert_success(FLAG_Band_copy(c.F, A));
            dense first = {0};
            for (int run = 0; run < (on_gpu() ? 10 : 2); run++) {
                assert_success(FLAG_Band_copy(A, c.F));
                assert_success(factor_band(&c, BY_ALGORITHM, 0));
                assert_success(solve_band(&c, FLAG_NO_TRANSPOSE, B, X));
                first = run == 0 ? contents(X) : first;
                assert_close("X", c.type, contents(X), first);
            }
            scratch_release();
        }
}

/* ---- Failures ---- */

static const FLAG_Dim failing_widths[] = {1, 7, 40, 140};

static void assert_fails_at(const band_case *c, band_form form, FLAG_Error code, FLAG_Dim column)
{
    assert_failure(factor_band(c, form, chance_between(8, 140)), code, column);
}

/* Calls `check` for each width, form and strategy. The slow ones take a single width. */
static void in_every_way(void (*check)(FLAG_Dim width, band_form form))
{
    for (size_t k = 0; k < COUNT(failing_widths); k++)
        FOR_EACH_FORM (form)
            FOR_EACH_STRATEGY (strategy) {
                if (k != 1 && (form == BY_COLUMNS || strategy == FLAG_STRATEGY_IMP1))
                    continue;
                assert_success(FLAG_Set_strategy(strategy));
                check(failing_widths[k], form);
                scratch_release();
            }
}

static void check_bad_diagonal(FLAG_Dim w, band_form form)
{
    static const double bad[] = {NAN, 0, -1};
    for (size_t k = 0; k < COUNT(bad); k++) {
        const diagonals A = filled_band((band_size){300, 300, w, w}, 0);
        for (FLAG_Dim j = 0; j < 300; j++)
            *band_at(A, j, j) = j == 199 || j == 270 ? bad[k] : 1;
        const band_case c = place_case(BAND_CHOL, any_type(), any_storage(), A);
        assert_fails_at(&c, form, FLAG_ERROR_NOT_POSITIVE_DEFINITE, 200);
    }
}

TEST(an_identity_with_a_bad_element_fails_at_its_column)
{
    in_every_way(check_bad_diagonal);
}

static void check_leading_block(FLAG_Dim w, band_form form)
{
    const FLAG_Dim column = chance_between(150, 290);
    const diagonals A = regular_band(BAND_CHOL, (band_size){300, 300, w, w});
    *band_at(A, column, column) = 0;
    band_case c = place_case(BAND_CHOL, any_type(), BAND_STORAGE, A);
    assert_fails_at(&c, form, FLAG_ERROR_NOT_POSITIVE_DEFINITE, column + 1);
    c.F = FLAG_Obj_view(c.F, 0, 0, column, column);
    c.A.size.m = c.A.size.n = column;
    check_band_factors(&c);
}

TEST(the_block_before_a_failure_holds_its_factor)
{
    in_every_way(check_leading_block);
}

static void check_zero_columns(FLAG_Dim w, band_form form)
{
    const FLAG_Dim first = chance_between(0, 250);
    const diagonals A = regular_band(BAND_LU, (band_size){300, 300, w, w});
    FOR_EACH_IN_BAND (i, j, A)
        if (j == first || j == 280)
            *band_at(A, i, j) = 0;
    const band_case c = place_case(BAND_LU, any_type(), any_storage(), A);
    assert_fails_at(&c, form, FLAG_ERROR_SINGULAR, first + 1);
    check_band_factors(&c);

    const band_case q = place_case(BAND_QR, c.type, c.storage, A);
    assert_success(factor_band(&q, form, 20));
    check_band_factors(&q);
    const FLAG_Obj B = place(c.type, ALIGNED_COLUMNS, random_dense(300, 2))->view;
    assert_failure(solve_band(&c, FLAG_NO_TRANSPOSE, B, B), FLAG_ERROR_SINGULAR, first + 1);
    assert_failure(solve_band(&q, FLAG_NO_TRANSPOSE, B, B), FLAG_ERROR_SINGULAR, first + 1);
}

TEST(a_column_of_zeros_is_reported_and_the_factors_are_complete)
{
    in_every_way(check_zero_columns);
}

static void check_nan(FLAG_Dim w, band_form form)
{
    const FLAG_Dim n = 300, first = chance_between(0, 200);
    const diagonals A = regular_band(BAND_LU, (band_size){n, n, w, w});
    FOR_EACH_IN_BAND (i, j, A)
        if (j == first)
            *band_at(A, i, j) = NAN;
    const band_case c = place_case(BAND_LU, any_type(), any_storage(), A);
    assert_fails_at(&c, form, FLAG_ERROR_SINGULAR, first + 1);
    const dense p = contents(c.steps);
    for (FLAG_Dim j = 0; j < n; j++)
        assert_that(creal(at(p, j, 0)->value) >= 0 && creal(at(p, j, 0)->value) < (double)(n - j));

    const operand *B = place(c.type, ODD_COLUMNS, random_dense(n, 9));
    assert_failure(solve_band(&c, FLAG_TRANSPOSE, B->view, B->view), FLAG_ERROR_SINGULAR,
                   first + 1);
    fetch(B);
}

TEST(a_column_of_nan_is_reported_and_the_pivots_stay_in_range)
{
    in_every_way(check_nan);
}

TEST(a_failure_counts_from_the_view_and_waits_for_the_sync)
{
    for (size_t k = 0; k < COUNT(failing_widths); k++) {
        const FLAG_Obj A =
            scratch_band(FLAG_DOUBLE, 400, 400, failing_widths[k], failing_widths[k]);
        const FLAG_Obj p = scratch_object(FLAG_INT, 300, 1);
        FLAG_Obj ATL, ATR, ABL, ABR;
        assert_success(FLAG_Part_2x2(A, &ATL, &ATR, &ABL, &ABR, 100, 100, FLAG_TL));
        assert_success(FLAG_Set_async(true));
        assert_success(FLAG_Band_Chol(FLAG_UPPER_TRIANGULAR, ABR));
        assert_failure(FLAG_Sync(), FLAG_ERROR_NOT_POSITIVE_DEFINITE, 1);
        assert_success(FLAG_Band_copy(scratch_band(FLAG_DOUBLE, 400, 400, 0, 0), A));
        assert_success(FLAG_Band_LU(ABR, p));
        assert_failure(FLAG_Sync(), FLAG_ERROR_SINGULAR, 1);
    }
}

TEST(bad_arguments)
{
    const FLAG_Obj A = scratch_band(FLAG_DOUBLE, 50, 50, 2, 1),
                   t = scratch_object(FLAG_DOUBLE, 50, 1);
    const FLAG_Obj p = scratch_object(FLAG_INT, 50, 1), few = FLAG_Obj_view(p, 0, 0, 49, 1);
    const FLAG_Obj full = scratch_object(FLAG_DOUBLE, 50, 50), cramped = FLAG_Obj_as_band(A, 5, 5);
    const FLAG_Obj column = FLAG_Obj_view(full, 0, 3, 50, 1);
    assert_error(FLAG_Band_LU(A, t), FLAG_ERROR_TYPE, "FLAG_Band_LU", "FLAG_INT");
    assert_error(FLAG_Band_LU(A, few), FLAG_ERROR_SHAPE, "FLAG_Band_LU", "diagonal");
    assert_error(FLAG_Band_LU((FLAG_Obj){{0}}, p), FLAG_ERROR_OBJECT, "FLAG_Band_LU");
    assert_error(FLAG_Band_LU(cramped, p), FLAG_ERROR_SHAPE, "FLAG_Band_LU", "room");
    assert_error(FLAG_Band_QR(cramped, t), FLAG_ERROR_SHAPE, "FLAG_Band_QR", "room");
    assert_error(FLAG_Band_QR(A, p), FLAG_ERROR_TYPE, "FLAG_Band_QR");
    assert_error(FLAG_Band_QR(FLAG_Obj_as_band(full, 1, 1), column), FLAG_ERROR_ARGUMENT,
                 "t overlaps A");
    assert_error(FLAG_Band_Chol((FLAG_Uplo)FLAG_LEFT, A), FLAG_ERROR_ARGUMENT, "uplo");
    assert_error(FLAG_Band_Chol(FLAG_LOWER_TRIANGULAR, FLAG_Obj_view(A, 0, 0, 50, 49)),
                 FLAG_ERROR_SHAPE, "FLAG_Band_Chol", "square");
    assert_error(FLAG_Band_LU_blk_var5(A, p, 0), FLAG_ERROR_ARGUMENT, "nb");
    assert_error(FLAG_Band_Chol_blk_var3(A, -1), FLAG_ERROR_ARGUMENT, "nb");
    assert_error(FLAG_Band_QR_blk_var2(A, t, 0), FLAG_ERROR_ARGUMENT, "nb");
    assert_error(FLAG_Band_LU_unswap(A, p, 0), FLAG_ERROR_ARGUMENT, "b is 0");
    assert_error(FLAG_Band_LU_unswap(A, p, 30), FLAG_ERROR_SHAPE, "FLAG_Band_LU_unswap", "room");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_form_and_strategy_on_odd_shapes),
        library_test(widths_at_the_edges_of_kernels_and_blocks),
        library_test(long_bands),
        library_test(pivots_are_chosen_by_every_bit),
        library_test(blocked_variants_with_look_ahead),
        library_test(a_view_that_is_wider_than_its_band_was_made),
        library_test(each_update_is_confined_to_the_band_and_cut_at_the_next_panel),
        library_test(runs_give_the_same_bits),
        library_test(an_identity_with_a_bad_element_fails_at_its_column),
        library_test(the_block_before_a_failure_holds_its_factor),
        library_test(a_column_of_zeros_is_reported_and_the_factors_are_complete),
        library_test(a_column_of_nan_is_reported_and_the_pivots_stay_in_range),
        library_test(a_failure_counts_from_the_view_and_waits_for_the_sync),
        library_test(bad_arguments),
    };
    return RUN_TESTS(tests, argc, argv);
}
