/* What look-ahead carries from one step of a loop to the next: shallow updates that merge, solves
   that start early, and reflectors that are kept. It reaches into the plan, as test_lanes.c does.
 */
#include <string.h>

#include "core/context.h"
#include "support/chance.h"
#include "support/element.h"
#include "support/factor/cholesky.h"
#include "support/factor/lu.h"
#include "support/factor/qr.h"
#include "support/harness.h"
#include "support/runtime/simulator.h"
#include "support/scratch.h"

enum { NB = 4 };

static flag_plan *plan(void)
{
    return &FLAG_Get_context()->plan;
}

/* Blocks of NB then act as wide ones do in a large matrix. */
static int enter_small(void **state)
{
    const int result = enter_test(state);
    plan()->narrowest = 2;
    plan()->full_depth = (FLAG_Dim)3 * NB;
    plan()->least_held = plan()->least_early = NB;
    FLAG_Get_context()->device.advice.wy_bytes = 10 * sizeof(double);
    if (!on_gpu())
        simulator_install();
    return result;
}

#define small_test(function) cmocka_unit_test_setup_teardown(function, enter_small, leave_test)

/* The elements that a call's updates wrote on a lane, counting a triangle as its square. */
static FLAG_Dim written_on(const char *lane, const char *call)
{
    FLAG_Dim elements = 0;
    FOR_EACH_EVENT (k) {
        const FLAG_Event *event = FLAG_Trace_event(k);
        if (event->kind == FLAG_EVENT_UPDATE && strcmp(event->lane, lane) == 0 &&
            strcmp(event->name, call) == 0)
            elements += event->m * event->n;
    }
    return elements;
}

static void trace_chol(int which, FLAG_Dim n)
{
    const operand *A =
        place(any_type(), ALIGNED_COLUMNS, positive_definite(FLAG_LOWER_TRIANGULAR, n));
    assert_success(FLAG_Trace_start());
    assert_success(factor(which, FLAG_LOWER_TRIANGULAR, A->view, NB));
    assert_success(FLAG_Trace_stop());
    check_factor(FLAG_LOWER_TRIANGULAR, A, n);
}

/* Of 7 steps the fourth finds three updates merged. Their rest has 3 blocks, and is written once.
   Without merging there would be squares of 5, 4, 3, 2 and 1. */
TEST(shallow_updates_merge)
{
    trace_chol(BLK_VAR3, (FLAG_Dim)7 * NB);
    assert_int_equal(written_on("main", "FLAG_Herk"), 3 * 3 * NB * NB);
}

/* The lanes of the updates that write m x n under this name, as a letter each. */
static const char *lanes_of(const char *call, FLAG_Dim m, FLAG_Dim n)
{
    static char letters[32];
    size_t count = 0;
    FOR_EACH_EVENT (k) {
        const FLAG_Event *event = FLAG_Trace_event(k);
        if (strcmp(event->name, call) == 0 && event->kind == FLAG_EVENT_UPDATE && event->m == m &&
            event->n == n && count + 1 < sizeof letters)
            letters[count++] = event->lane[0];
    }
    letters[count] = '\0';
    return letters;
}

/* Steps 3 to 6 solve with 1 to 4 blocks that are older than the last leaf. Each does so on the lane
   that the step before has left idle, and stays there. */
TEST(the_steps_of_a_left_looking_loop_take_turns)
{
    trace_chol(BLK_VAR1, (FLAG_Dim)6 * NB);
    assert_string_equal(lanes_of("FLAG_Trsm", (FLAG_Dim)2 * NB, NB), "c");
    assert_string_equal(lanes_of("FLAG_Trsm", (FLAG_Dim)3 * NB, NB), "m");
    assert_string_equal(lanes_of("FLAG_Trsm", (FLAG_Dim)4 * NB, NB), "c");
    assert_string_equal(lanes_of("FLAG_Herk", NB, NB), "cmcmc");
}

/* Such leaves alone would not fork the lanes. */
TEST(a_loop_with_narrow_leaves_forks_for_other_calls)
{
    plan()->narrowest = NB + 1;
    trace_chol(BLK_VAR3, (FLAG_Dim)7 * NB);
    assert_int_equal(written_on("main", "FLAG_Herk"), 3 * 3 * NB * NB);
    plan()->least_held = NB + 1;
    trace_chol(BLK_VAR1, (FLAG_Dim)6 * NB);
    assert_string_equal(lanes_of("FLAG_Herk", NB, NB), "mmcmc");
    trace_chol(BLK_VAR2, (FLAG_Dim)6 * NB);
    assert_int_equal(written_on("critical", "FLAG_Gemm") + written_on("critical", "FLAG_Trsm"), 0);
}

/* With pivoting the solve also passes the row swaps of the last leaf, which lie below it. */
TEST(the_solve_of_a_left_looking_lu_passes_the_row_swaps)
{
    const lu_method *how = lu_named("piv_blk_var3");
    const FLAG_Dim n = (FLAG_Dim)3 * NB;
    const operand *A = place(any_type(), ALIGNED_COLUMNS, lu_input(how, n, n));
    const operand *p = place_pivots(how, ALIGNED_COLUMNS, A->value);
    assert_success(FLAG_Trace_start());
    assert_success(factor_lu(how, A->view, p->view, NB));
    assert_success(FLAG_Trace_stop());
    check_lu(how, A, p);
    int later_swaps = 0;
    bool has_solved = false;
    FOR_EACH_EVENT (k) {
        const FLAG_Event *event = FLAG_Trace_event(k);
        if (event->kind == FLAG_EVENT_UPDATE) {
            has_solved |= strcmp(event->name, "FLAG_Trsm") == 0 && event->lane[0] == 'm';
            later_swaps += has_solved && event->m == n - NB;
        }
    }
    assert_int_equal(later_swaps, 2);
}

/* ---- Loops that do not quite follow the pattern ---- */

/* A loop that departs from the textbook in step `when`, in the way with the number `how`. */
typedef FLAG_Error odd_loop(FLAG_Obj A, FLAG_Dim when, int how);

static void compare_with_sequential(odd_loop *loop, int ways, dense A)
{
    for (int round = 0; round < ways * (on_gpu() ? 2 : 12); round++) {
        const FLAG_Datatype type = any_type();
        const layout where = backend_layout();
        const FLAG_Dim when = chance_between(4, 7);
        describe_case("way %d in step %ld", round % ways, when);
        dense results[2];
        for (int on = 0; on <= 1; on++) {
            const operand *F = place(type, where, A);
            assert_success(FLAG_Set_lookahead(on));
            assert_success(loop(F->view, when, round % ways));
            results[on] = fetch(F);
        }
        assert_that(distance(results[0], results[1]) <=
                    THRESHOLD * epsilon(type) * max_norm(results[0]));
    }
}

enum {
    OTHER_ALPHA,
    STORED_ALPHA,
    OTHER_BETA,
    FEWER_COLUMNS,
    LATER_COLUMNS,
    UNCONJUGATED,
    OLD_COLUMN,
    LAST_ROW,
    UPDATE_WAYS
};

static FLAG_Error odd_cholesky(FLAG_Obj A, FLAG_Dim when, int how)
{
    const FLAG_Dim n = FLAG_Obj_length(A);
    const FLAG_Obj stored = scratch_object(FLAG_Obj_datatype_proj_to_real(A), 1, 1);
    FLAG_Set(FLAG_MINUS_ONE_HALF, stored);
    plan()->in_loop = true;
    for (FLAG_Dim j = 0; j < n; j += NB) {
        const int way = j == when * NB ? how : UPDATE_WAYS;
        const FLAG_Dim rest = n - j - NB;
        const FLAG_Obj A11 = FLAG_Obj_view(A, j, j, NB, NB),
                       A21 = FLAG_Obj_view(A, j + NB, j, rest, NB);
        FLAG_Chol_leaf(A11);
        if (way == OLD_COLUMN)
            FLAG_Scal(FLAG_ONE_HALF, FLAG_Obj_view(A, j, j - 1, n - j, 1));
        if (way == LAST_ROW)
            FLAG_Scal(FLAG_TWO, FLAG_Obj_view(A, n - 1, n - 1, 1, 1));
        FLAG_Trsm(FLAG_RIGHT, FLAG_LOWER_TRIANGULAR, FLAG_CONJ_TRANSPOSE, FLAG_NONUNIT_DIAG,
                  FLAG_ONE, A11, A21);
        const FLAG_Obj alpha = way == OTHER_ALPHA ? FLAG_MINUS_ONE_HALF : FLAG_MINUS_ONE;
        const FLAG_Obj L = FLAG_Obj_view(A21, 0, way == LATER_COLUMNS, rest,
                                         NB - (way == FEWER_COLUMNS || way == LATER_COLUMNS));
        (way == UNCONJUGATED ? FLAG_Syrk : FLAG_Herk)(
            FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, way == STORED_ALPHA ? stored : alpha, L,
            way == OTHER_BETA ? FLAG_TWO : FLAG_ONE, FLAG_Obj_view(A, j + NB, j + NB, rest, rest));
    }
    return FLAG_Status();
}

TEST(only_updates_that_continue_each_other_merge)
{
    const FLAG_Dim n = (FLAG_Dim)12 * NB;
    compare_with_sequential(odd_cholesky, UPDATE_WAYS, with_diagonal(12, random_dense(n, n)));
}

enum { OLD_REFLECTOR, OLD_TAU, FEWER_ROWS, OTHER_TAUS, CONJUGATED, REVERSED, JOINED, REFLECT_WAYS };

/* The last two columns of `all` hold the taus, and a copy of them in which one is halved. */
static FLAG_Error odd_qr(FLAG_Obj all, FLAG_Dim when, int how)
{
    const FLAG_Dim m = FLAG_Obj_length(all), n = FLAG_Obj_width(all) - 2;
    const FLAG_Obj t = FLAG_Obj_view(all, 0, n, n, 1), other = FLAG_Obj_view(all, 0, n + 1, n, 1);
    for (FLAG_Dim j = 0; j < n; j += NB) {
        const int way = j == when * NB ? how : REFLECT_WAYS;
        const FLAG_Dim rows = m - (j >= when * NB && how == FEWER_ROWS);
        if (way == OLD_REFLECTOR)
            FLAG_Scal(FLAG_ONE_HALF, FLAG_Obj_view(all, 2, 1, m - 2, 1));
        if (way == OTHER_TAUS)
            FLAG_Copy(t, other);
        if (way == OLD_TAU || way == OTHER_TAUS)
            FLAG_Scal(FLAG_ONE_HALF, FLAG_Obj_view(way == OLD_TAU ? t : other, 1, 0, 1, 1));
        if (way == JOINED)
            FLAG_Status();
        const FLAG_Trans trans = way == CONJUGATED ? FLAG_TRANSPOSE : FLAG_CONJ_TRANSPOSE;
        plan()->in_loop = true;
        FLAG_QR_apply_Q(FLAG_LEFT, way == REVERSED ? FLAG_NO_TRANSPOSE : trans,
                        FLAG_Obj_view(all, 0, 0, rows, j),
                        FLAG_Obj_view(way == OTHER_TAUS ? other : t, 0, 0, j, 1),
                        FLAG_Obj_view(all, 0, j, rows, NB));
        const bool leaves_a_row = j + NB >= when * NB && how == FEWER_ROWS;
        FLAG_QR_leaf(FLAG_Obj_view(all, j, j, m - j - leaves_a_row, NB),
                     FLAG_Obj_view(t, j, 0, NB, 1));
    }
    assert_that(!plan()->enabled || plan()->wy.blocks[1].count > 0);
    return FLAG_Status();
}

TEST(kept_reflectors_follow_every_change)
{
    compare_with_sequential(odd_qr, REFLECT_WAYS, steady_input(61, 12 * NB + 2));
    assert_null(plan()->wy.a.data);
}

enum {
    CHANGED_BEFORE,
    CHANGED_IN_BULK,
    CHANGED_AFTER,
    TWICE,
    WIDER,
    LOOKS_LEFT,
    JOINED_BETWEEN,
    PREPARED_WAYS
};

/* A right-looking QR, whose taus are the last column of `all`. */
static FLAG_Error odd_right_looking_qr(FLAG_Obj all, FLAG_Dim when, int how)
{
    const FLAG_Dim m = FLAG_Obj_length(all), n = FLAG_Obj_width(all) - 1;
    plan()->widest = (FLAG_Dim)2 * NB;
    for (FLAG_Dim j = 0, b; j < n; j += b) {
        const int way = j == when * NB ? how : PREPARED_WAYS;
        b = way == WIDER ? 2 * NB : NB;
        const FLAG_Obj V = FLAG_Obj_view(all, j, j, m - j, b), t = FLAG_Obj_view(all, j, n, b, 1);
        const FLAG_Obj C = FLAG_Obj_view(all, j, j + b, m - j, n - j - b);
        plan()->in_loop = true;
        FLAG_QR_leaf(V, t);
        if (way == CHANGED_BEFORE || way == CHANGED_IN_BULK)
            FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_Scalar(1e-3),
                      FLAG_Obj_view(all, j, 0, m - j, b), FLAG_Obj_view(all, 0, 0, b, b),
                      FLAG_ONE_HALF, V);
        if (way == CHANGED_IN_BULK) /* which sends the product there */
            FLAG_Swap(FLAG_Obj_view(all, 0, n - 2, 1, 1), FLAG_Obj_view(all, 0, n - 1, 1, 1));
        for (int k = 0; k <= (way == TWICE); k++)
            FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, V, t, C);
        assert_that(j > 0 || !plan()->enabled || plan()->wy.buffers != NULL);
        if (way == CHANGED_AFTER)
            FLAG_Scal(FLAG_ONE_HALF, V);
        if (way == LOOKS_LEFT)
            FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, FLAG_Obj_view(all, 0, 0, m, j + b),
                            FLAG_Obj_view(all, 0, n, j + b, 1), FLAG_Obj_view(all, 0, n - 1, m, 1));
        if (way == JOINED_BETWEEN)
            FLAG_Status();
    }
    return FLAG_Status();
}

TEST(prepared_reflectors_follow_every_change)
{
    compare_with_sequential(odd_right_looking_qr, PREPARED_WAYS, steady_input(61, 12 * NB + 1));
    assert_null(plan()->wy.buffers);
}

TEST(prepared_reflectors_of_any_type_and_layout)
{
    plan()->widest = (FLAG_Dim)2 * NB;
    FOR_EACH_TYPE (type)
        FOR_EACH_LAYOUT (where)
            try_qr(qr_named("QR_blk_var2"), type, where, chance_between(20, 60), 47, NB + 1);
}

/* Blocks of one reflector, so that there are more than can be kept. */
TEST(reflectors_beyond_the_kept_blocks)
{
    const FLAG_Dim n = MOST_WY_BLOCKS + 5 * NB;
    FLAG_Get_context()->device.advice.wy_bytes = sizeof(double);
    try_qr(qr_named("QR_blk_var1"), FLAG_DOUBLE, ALIGNED_COLUMNS, n + 3, n, NB);
}

enum { KEPT_BYTES = sizeof(double) * 2 * 10 * 10 };

static const flag_backend *generous;
static int refusals;

/* Refuses every other block that is to be kept. */
static void *allocate_grudgingly(flag_device *device, flag_memory memory, size_t bytes)
{
    if (bytes == KEPT_BYTES && refusals++ % 2 == 0)
        return NULL;
    return generous->allocate(device, memory, bytes);
}

TEST(a_block_without_memory_is_applied_all_the_same)
{
    static flag_backend grudging;
    flag_device *device = &FLAG_Get_context()->device;
    generous = device->backend;
    grudging = *generous;
    grudging.allocate = allocate_grudgingly;
    device->backend = &grudging;
    try_qr(qr_named("QR_blk_var1"), FLAG_DOUBLE, ALIGNED_COLUMNS, 61, 47, NB);
    assert_that(refusals > 4);
}

/* ---- At the sizes where it sets in by itself ---- */

TEST(large_left_looking_qr)
{
    const FLAG_Dim n = on_gpu() ? 2350 : 700;
    FOR_EACH_TYPE (type) {
        const FLAG_Obj A = scratch_object(type, n + 31, n), t = taus_object(A);
        assert_success(FLAG_Random_matrix(A));
        const FLAG_Obj F = duplicate(A);
        assert_success(factor_qr(qr_named("QR_blk_var1"), F, t, 50));
        check_large_qr(F, t, A);
        scratch_release();
    }
}

TEST(large_cholesky)
{
    static const int variants[] = {BLK_VAR1, BLK_VAR3};
    for (size_t v = 0; v < COUNT(variants); v++) {
        FOR_EACH_TYPE (type) {
            const FLAG_Uplo uplo = any_uplo();
            const FLAG_Obj A = positive_definite_object(type, on_gpu() ? 3333 : 700),
                           F = duplicate(A);
            assert_success(factor(variants[v], uplo, F, 50));
            check_large_factor(uplo, F, A);
            scratch_release();
        }
    }
}

TEST(large_left_looking_lu)
{
    const lu_method *how = lu_named("piv_blk_var3");
    const FLAG_Dim n = on_gpu() ? 2350 : 700;
    FOR_EACH_TYPE (type) {
        const FLAG_Obj A = lu_input_object(how, type, n, n), F = duplicate(A), p = pivots_object(A);
        assert_success(factor_lu(how, F, p, 50));
        check_large_lu(how, F, p, A);
        scratch_release();
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        small_test(shallow_updates_merge),
        small_test(the_steps_of_a_left_looking_loop_take_turns),
        small_test(a_loop_with_narrow_leaves_forks_for_other_calls),
        small_test(the_solve_of_a_left_looking_lu_passes_the_row_swaps),
        small_test(only_updates_that_continue_each_other_merge),
        small_test(kept_reflectors_follow_every_change),
        small_test(prepared_reflectors_follow_every_change),
        small_test(prepared_reflectors_of_any_type_and_layout),
        small_test(reflectors_beyond_the_kept_blocks),
        small_test(a_block_without_memory_is_applied_all_the_same),
        library_test(large_left_looking_qr),
        library_test(large_cholesky),
        library_test(large_left_looking_lu),
    };
    return RUN_TESTS(tests, argc, argv);
}
