/* Look-ahead against sequential execution, with the lanes out of step: in the simulator's random
   orders on the host backend, and behind slow kernels on a GPU. It holds the library's objects, so
   that it can reach the plan (see rules.mk). */
#include <stdlib.h>
#include <string.h>

#include "core/context.h"
#include "schedule/hazard.h"
#include "support/chance.h"
#include "support/element.h"
#include "support/factor/band_factor.h"
#include "support/factor/cholesky.h"
#include "support/factor/lu.h"
#include "support/factor/qr.h"
#include "support/harness.h"
#include "support/program/program.h"
#include "support/runtime/simulator.h"
#include "support/scratch.h"

#ifdef FLAG_WITH_CUDA
#include "support/runtime/slow.h"
#endif

static flag_plan *plan(void)
{
    return &FLAG_Get_context()->plan;
}

static int enter_lanes(void **state)
{
    const int result = enter_test(state);
    plan()->narrowest = 2;
    plan()->least_merged = plan()->least_held = plan()->least_early = 1;
    plan()->full_depth = 16;
    FLAG_Get_context()->device.advice.wy_bytes = 14 * sizeof(double);
    if (!on_gpu())
        simulator_install();
    simulator_drop_await(NO_AWAIT);
    return result;
}

#define lanes_test(function) cmocka_unit_test_setup_teardown(function, enter_lanes, leave_test)

/* Holds up a lane of a GPU, without the plan's knowledge. */
static void stall(const flag_device *lane, int milliseconds)
{
#ifdef FLAG_WITH_CUDA
    if (on_gpu() && plan()->forked)
        assert_int_equal(slow_copy(lane->backend->get_stream(lane), milliseconds, NULL, NULL, 0),
                         cudaSuccess);
#else
    (void)lane, (void)milliseconds;
#endif
}

/* ---- Random programs ---- */

static uint64_t longest_fork; /* the most pieces that the bulk lane got between a fork and a join */

static void unsettle(void)
{
    static unsigned short dice[3];
    static uint64_t before_fork;
    if (nrand48(dice) % 12 == 0)
        stall(nrand48(dice) % 2 ? &plan()->critical : &FLAG_Get_context()->device, 1);
    const uint64_t issued = plan()->lanes[LANE_BULK].issued;
    before_fork = plan()->forked ? before_fork : issued;
    longest_fork = issued - before_fork > longest_fork ? issued - before_fork : longest_fork;
}

/* Pieces round differently from the whole, so only programs that damp a larger disturbance count.
   A call out of order changes the result in its first digits. */
TEST(random_programs_give_the_sequential_result)
{
    const double disturbance = 1e-13, tolerance = 1e-9;
    const uint64_t programs = on_gpu() ? 40 : 300;
    uint64_t counted = 0;
    for (uint64_t seed = 1; seed <= programs; seed++) {
        describe_case("seed %lu", seed);
        assert_success(FLAG_Set_lookahead(false));
        const dense expected = run_program(seed, 1, unsettle);
        if (distance(run_program(seed, 1 + disturbance, unsettle), expected) <= tolerance) {
            assert_success(FLAG_Set_lookahead(true));
            const double error = distance(run_program(seed, 1, unsettle), expected);
            if (!(error <= tolerance))
                fail_case("the results differ by %g", error);
            counted++;
        }
        scratch_release();
    }
    assert_that(counted > programs * 3 / 4);
    assert_that(longest_fork > 2 * (uint64_t)MOST_SIGNALS);
}

/* ---- The variants ---- */

static FLAG_Dim small_block_size(void)
{
    return chance_between(2, 9);
}

TEST(lu_variants)
{
    FOR_EACH_STRATEGY (strategy)
        FOR_EACH_LU (how)
            for (int round = 0; round < (on_gpu() ? 2 : 12) && is_blocked(how); round++) {
                const FLAG_Dim m = chance_between(20, 70), n = chance_between(20, 70);
                assert_success(FLAG_Set_strategy(strategy));
                try_lu(how, any_type(), backend_layout(), m, n, small_block_size());
            }
}

/* The five steps exchange 40, 32, ... columns on the right, and 8, 16, ... on the left. */
TEST(the_exchanges_left_of_the_panels_are_made_in_one_pass)
{
    const lu_method *how = lu_named("piv_blk_var5");
    for (int put_off = 0; put_off <= 1; put_off++) {
        const operand *A = place(any_type(), ALIGNED_COLUMNS, lu_input(how, 48, 48));
        const operand *p = place_pivots(how, ALIGNED_COLUMNS, A->value);
        plan()->least_merged = 8 * 48 + !put_off;
        assert_success(FLAG_Trace_start());
        assert_success(factor_lu(how, A->view, p->view, 8));
        assert_success(FLAG_Trace_stop());
        FLAG_Dim columns = 0;
        FOR_EACH_EVENT (k)
            if (strcmp(FLAG_Trace_event(k)->name, "FLAG_Apply_pivots") == 0 &&
                FLAG_Trace_event(k)->kind == FLAG_EVENT_UPDATE)
                columns += FLAG_Trace_event(k)->n;
        assert_int_equal(columns, 120 + (put_off ? 40 : 120));
        check_lu(how, A, p);
    }
}

/* The widest blocks make the host's leaf recurse. */
TEST(qr_variants)
{
    FOR_EACH_STRATEGY (strategy)
        FOR_EACH_QR (how)
            for (int round = 0; round < (on_gpu() ? 2 : 12) && how->blocked != NULL; round++) {
                const FLAG_Dim m = chance_between(20, 70), n = chance_between(20, 70);
                const FLAG_Dim nb = round % 4 == 1 ? 20 : small_block_size();
                assert_success(FLAG_Set_strategy(strategy));
                try_qr(how, any_type(), backend_layout(), m, n, nb);
            }
}

TEST(band_variants)
{
    FOR_EACH_STRATEGY (strategy)
        FOR_EACH_FACTORIZATION (kind)
            for (int round = 0; round < (on_gpu() ? 2 : 12); round++) {
                const FLAG_Dim m = chance_between(20, 70), n = chance_between(20, 70);
                const FLAG_Dim kl = chance_between(0, 30), ku = chance_between(0, 30);
                const diagonals A = regular_band(kind, (band_size){m, n, kl, ku});
                const band_case c = place_case(kind, any_type(), any_storage(), A);
                assert_success(FLAG_Set_strategy(strategy));
                assert_success(factor_band(&c, BY_BLOCKS, small_block_size()));
                check_band_factors(&c);
                scratch_release();
            }
}

TEST(the_first_failure_wins_on_either_lane)
{
    FOR_EACH_STRATEGY (strategy)
        FOR_EACH_LU (how) {
            const FLAG_Obj A = lu_input_object(how, any_type(), 40, 40);
            const FLAG_Dim first = chance_between(10, 25);
            for (FLAG_Dim j = first; j < 40; j += 7)
                assert_success(FLAG_Set(FLAG_ZERO, FLAG_Obj_view(A, 0, j, 40, 1)));
            assert_success(FLAG_Set_strategy(strategy));
            assert_failure(factor_lu(how, A, pivots_object(A), small_block_size()),
                           FLAG_ERROR_SINGULAR, first + 1);
            scratch_release();
        }
}

static dense result_of(const method *how, FLAG_Datatype type, FLAG_Uplo uplo, dense A, FLAG_Dim nb,
                       bool lookahead)
{
    const operand *F = place(type, backend_layout(), A);
    assert_success(FLAG_Set_lookahead(lookahead));
    assert_success(apply(how, uplo, F->view, nb));
    return triangular(uplo, FLAG_NONUNIT_DIAG, fetch(F));
}

/* Cholesky, with more steps that read and write through diagonals, and keep A22 definite. Scaling
   the panel by the diagonal above it, as LDL^T does, must not join the lanes. */
static FLAG_Error through_diagonals(FLAG_Obj A, FLAG_Dim nb)
{
    FLAG_Obj ATL, ATR, ABL, ABR, A00, A01, A02, A10, A11, A12, A20, A21, A22;
    FLAG_Part_2x2(A, &ATL, &ATR, &ABL, &ABR, 0, 0, FLAG_TL);
    while (FLAG_Obj_length(ABR) > 0) {
        const FLAG_Dim b = FLAG_Block_size(ABR, nb);
        FLAG_Repart_2x2_to_3x3(ATL, ATR, &A00, &A01, &A02, &A10, &A11, &A12, ABL, ABR, &A20, &A21,
                               &A22, b, b, FLAG_BR);
        FLAG_Chol_diag(A11);
        FLAG_Trsm(FLAG_RIGHT, FLAG_LOWER_TRIANGULAR, FLAG_CONJ_TRANSPOSE, FLAG_NONUNIT_DIAG,
                  FLAG_ONE, A11, A21);
        const bool forked = plan()->forked;
        FLAG_Apply_inv_diag_matrix(FLAG_RIGHT, FLAG_NO_CONJUGATE, FLAG_Obj_diagonal(A11, 0), A21);
        assert_that(plan()->forked == forked);
        FLAG_Herk(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A21, FLAG_ONE, A22);
        FLAG_Apply_inv_diag_matrix(FLAG_LEFT, FLAG_NO_CONJUGATE, FLAG_Obj_diagonal(A22, 0), A21);
        FLAG_Scal(FLAG_Scalar(1.125), FLAG_Obj_diagonal(A22, 0));
        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR, A00, A01, A02, A10, A11, A12, &ABL, &ABR, A20, A21,
                                  A22, FLAG_TL);
    }
    return FLAG_Status();
}

TEST(variants_on_triangles)
{
    /* clang-format off */
    static const method blocked[] = {CHOL_VARIANTS(LISTED_BLOCKED, SKIP_VARIANT)
                                     TRINV_VARIANTS(LISTED_BLOCKED, SKIP_VARIANT)
                                     TTMM_VARIANTS(LISTED_BLOCKED, SKIP_VARIANT)
                                     BLOCKED(through_diagonals)};
    /* clang-format on */
    FOR_EACH_STRATEGY (strategy)
        for (size_t i = 0; i < COUNT(blocked) * (on_gpu() ? 2 : 12); i++) {
            const method *how = &blocked[i % COUNT(blocked)];
            const FLAG_Datatype type = any_type();
            const FLAG_Uplo uplo = any_uplo();
            const dense A = positive_definite(uplo, chance_between(20, 70));
            const FLAG_Dim nb = small_block_size();
            assert_success(FLAG_Set_strategy(strategy));
            const dense expected = result_of(how, type, uplo, A, nb, false);
            assert_that(distance(result_of(how, type, uplo, A, nb, true), expected) <=
                        THRESHOLD * epsilon(type) * max_norm(expected));
            scratch_release();
        }
}

static dense right_looking_lu(FLAG_Obj A, int64_t dropped_await)
{
    const FLAG_Obj p = pivots_object(A);
    assert_success(FLAG_Set(FLAG_ZERO, p));
    const FLAG_Obj F = duplicate(A);
    assert_success(FLAG_Sync());
    assert_success(FLAG_Scal(FLAG_TWO, F)); /* work for the fork to follow */
    simulator_drop_await(dropped_await);
    FLAG_LU_piv_blk_var5(F, p, 8);
    FLAG_Status_clear();
    return contents(F);
}

/* So the simulator can tell, and none of these awaits is idle. */
TEST(the_simulator_catches_every_dropped_await)
{
    enum { ORDERS = 50 };
    if (on_gpu())
        skip();
    const FLAG_Obj A = lu_input_object(lu_named("piv"), FLAG_DOUBLE, 48, 48);
    const dense expected = right_looking_lu(A, NO_AWAIT);
    const int64_t awaits = simulator_awaits();
    assert_that(awaits > 6);
    for (int64_t dropped = NO_AWAIT; dropped < awaits; dropped++) {
        describe_case("await %ld of %ld is dropped", dropped, awaits);
        bool caught = false;
        for (int order = 0; order < ORDERS && !caught; order++)
            caught = distance(right_looking_lu(A, dropped), expected) != 0;
        assert_that(caught == (dropped != NO_AWAIT));
    }
}

/* ---- Overlap ---- */

static flag_view any_part(flag_view whole)
{
    const FLAG_Dim i = chance_between(0, whole.m - 1), j = chance_between(0, whole.n - 1);
    const FLAG_Dim m = chance_between(1, whole.m - i), n = chance_between(1, whole.n - j);
    flag_view part = flag_block(whole, i, j, m, n);
    if (chance_between(0, 1)) { /* as FLAG_Obj_diagonal has it */
        part = flag_block(part, 0, 0, flag_min(m, n), 1);
        part.rs += part.cs;
    }
    return chance_between(0, 1) ? part : flag_transposed(part);
}

TEST(no_overlap_of_blocks_and_diagonals_is_missed)
{
    enum { MOST = 6, ROUNDS = 20000 };
    for (int round = 0; round < ROUNDS; round++) {
        double marks[MOST * MOST] = {0};
        flag_view whole = flag_dense(marks, FLAG_DOUBLE, chance_between(1, MOST), MOST);
        whole = round % 2 ? whole : flag_transposed(whole);
        const flag_view p = any_part(whole), q = any_part(whole);
        for (FLAG_Dim k = 0; k < p.m * p.n; k++)
            *(double *)flag_address(p, k % p.m, k / p.m) = 1;
        for (FLAG_Dim k = 0; k < q.m * q.n; k++)
            assert_that(*(double *)flag_address(q, k % q.m, k / q.m) == 0 || flag_overlap(p, q));
    }
}

/* ---- The ring of signals ---- */

/* Doubles x by an update, which goes to the bulk lane, or adds 1 on the critical lane. */
static void change_on(flag_lane_name lane, FLAG_Obj x, FLAG_Obj unit)
{
    assert_success(lane == LANE_CRITICAL
                       ? FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_ONE, x)
                       : FLAG_Trsm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE,
                                   FLAG_UNIT_DIAG, FLAG_TWO, unit, x));
}

static FLAG_Obj square_number(FLAG_Obj A, FLAG_Dim k)
{
    return FLAG_Obj_view(A, 0, 2 * k, 2, 2);
}

/* The two changes to x do not commute, and between them come `gap` pieces that leave it alone. */
static void conflict_across(int gap, flag_lane_name first, flag_lane_name second)
{
    describe_case("lane %d goes first, with a gap of %d", first, gap);
    const FLAG_Obj A = place(FLAG_DOUBLE, ALIGNED_COLUMNS, filled(2, 8, 0))->view;
    const FLAG_Obj unit = square_number(A, 1), x = square_number(A, 2);
    plan()->in_loop = true;
    assert_success(FLAG_Ttmm_leaf(square_number(A, 0)));
    change_on(LANE_CRITICAL, x, unit);
    stall(first == LANE_BULK ? &FLAG_Get_context()->device : &plan()->critical, 2);
    change_on(first, x, unit);
    for (int k = 0; k < gap; k++)
        change_on(first, square_number(A, 3), unit);
    change_on(second, x, unit);
    assert_success(FLAG_Status());
    const double expected = first == LANE_BULK ? 1 * 2 + 1 : (1 + 1) * 2;
    assert_close("x", FLAG_DOUBLE, contents(x), with_diagonal(expected, filled(2, 2, 0)));
    scratch_release();
}

TEST(a_conflict_outlasts_the_ring_of_signals)
{
    for (int gap = MOST_SIGNALS - 2; gap <= 2 * MOST_SIGNALS + 2; gap++) {
        conflict_across(gap, LANE_BULK, LANE_CRITICAL);
        conflict_across(gap, LANE_CRITICAL, LANE_BULK);
    }
}

/* ---- Joining ---- */

typedef enum ending { END_OF_LOOP, STATUS, GET_STREAM, ENDINGS } ending;

/* Leaves a leaf on the critical lane and an update in the plan's queue. A becomes all ones. */
static void run_one_step(FLAG_Obj A, ending end)
{
    FLAG_Obj AT, AB, A0, A1, A2;
    FLAG_Part_2x1(A, &AT, &AB, 0, FLAG_TOP);
    FLAG_Repart_2x1_to_3x1(AT, &A0, &A1, AB, &A2, FLAG_Obj_length(A), FLAG_BOTTOM);
    assert_success(FLAG_LU_nopiv_leaf(square_number(A, 0)));
    stall(&plan()->critical, 20);
    assert_success(FLAG_LU_nopiv_leaf(square_number(A, 1)));
    assert_success(FLAG_Trsm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_UNIT_DIAG,
                             FLAG_ONE, square_number(A, 0), square_number(A, 2)));
    assert_that(plan()->forked && plan()->waiting_count == 1);
    if (end == END_OF_LOOP)
        assert_success(FLAG_Cont_with_3x1_to_2x1(&AT, A0, A1, &AB, A2, FLAG_TOP));
    else if (end == STATUS)
        assert_success(FLAG_Status());
    else
        FLAG_Get_stream();
}

/* Waits for the context's stream alone, as its owner would, and looks through another context. */
TEST(all_work_reaches_the_callers_stream)
{
    FLAG_Context *const own = FLAG_Get_context(), *onlooker = scratch_context(FLAG_Get_backend());
    assert_success(FLAG_Set_async(true));
    for (int i = 0; i < 8 * ENDINGS; i++) {
        describe_case("ending %d", i % ENDINGS);
        const dense start = MATRIX(2, 6, 1, 1, 1, 1, 1, 1, 1, 2, 1, 2, 2, 2);
        const FLAG_Obj A = place(FLAG_DOUBLE, ALIGNED_COLUMNS, start)->view;
        run_one_step(A, (ending)(i % ENDINGS));
        assert_success(own->device.backend->wait(&own->device, &(flag_failure){0}));
        assert_success(FLAG_Set_context(onlooker));
        assert_close("A", FLAG_DOUBLE, contents(A), filled(2, 6, 1));
        assert_success(FLAG_Set_context(own));
        assert_success(FLAG_Status());
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        lanes_test(random_programs_give_the_sequential_result),
        lanes_test(no_overlap_of_blocks_and_diagonals_is_missed),
        lanes_test(lu_variants),
        lanes_test(the_exchanges_left_of_the_panels_are_made_in_one_pass),
        lanes_test(qr_variants),
        lanes_test(band_variants),
        lanes_test(the_first_failure_wins_on_either_lane),
        lanes_test(variants_on_triangles),
        lanes_test(the_simulator_catches_every_dropped_await),
        lanes_test(a_conflict_outlasts_the_ring_of_signals),
        lanes_test(all_work_reaches_the_callers_stream),
    };
    return RUN_TESTS(tests, argc, argv);
}
