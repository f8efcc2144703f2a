/* When small operations wait in a list, and when the list runs. It holds the library's objects, so
   that it can count the lists (see rules.mk). */
#include <string.h>

#include "core/context.h"
#include "support/element.h"
#include "support/factor/cholesky.h"
#include "support/harness.h"
#include "support/runtime/graph.h"
#include "support/runtime/simulator.h"
#include "support/scratch.h"

static const flag_backend *uncounted;
static int lists, entries;

static FLAG_Error count_list(flag_device *device, const flag_op *ops, int count)
{
    lists++;
    entries += count;
    return uncounted->list(device, ops, count);
}

static int enter_counting(void **state)
{
    static flag_backend counted;
    const int result = enter_test(state);
    flag_device *device = &FLAG_Get_context()->device;
    if (uncounted == NULL) {
        if (!on_gpu())
            simulator_install();
        uncounted = device->backend;
        counted = *uncounted;
        counted.list = count_list;
        device->backend = &counted;
    }
    lists = entries = 0;
    return result;
}

#define counting_test(test) cmocka_unit_test_setup_teardown(test, enter_counting, leave_test)

/* The right-looking Cholesky has three calls in each step, and the last two of all are empty. */
enum { ORDER = 40, CALLS = 3 * ORDER - 2 };

static void factor_by_columns(void)
{
    try_chol(UNB_VAR3, FLAG_DOUBLE, FLAG_LOWER_TRIANGULAR, ODD_COLUMNS, ORDER, 0);
}

TEST(a_loop_fills_its_lists)
{
    factor_by_columns();
    assert_int_equal(entries, CALLS);
    assert_int_equal(lists, (CALLS + MOST_LISTED - 1) / MOST_LISTED);
}

TEST(square_roots_keep_their_trips_to_the_cpu)
{
    assert_success(FLAG_Set_strategy(FLAG_STRATEGY_IMP1));
    factor_by_columns();
    assert_int_equal(lists, 0); /* the root comes first in each step */
    try_chol(chol_named("unb_var1"), FLAG_DOUBLE, FLAG_LOWER_TRIANGULAR, ODD_COLUMNS, ORDER, 0);
    assert_int_equal(entries, 2 * (ORDER - 1));
    assert_int_equal(lists, ORDER - 1);
}

TEST(nothing_waits_without_lookahead_or_with_cublas)
{
    assert_success(FLAG_Set_lookahead(false));
    factor_by_columns();
    assert_success(FLAG_Set_lookahead(true));
    assert_success(FLAG_Set_kernels(FLAG_KERNELS_CUBLAS));
    factor_by_columns();
    assert_int_equal(lists, 0);
}

TEST(a_trace_times_each_call_and_changes_no_bit)
{
    const FLAG_Obj A = positive_definite_object(FLAG_DOUBLE, ORDER), traced = duplicate(A);
    assert_success(FLAG_Chol_unb_var3(A));
    assert_success(FLAG_Trace_start());
    assert_success(FLAG_Chol_unb_var3(traced));
    assert_success(FLAG_Trace_stop());
    int timed = 0, roots = 0;
    FOR_EACH_EVENT (k) {
        const FLAG_Event *event = FLAG_Trace_event(k);
        timed += event->lane != NULL;
        roots += event->kind == FLAG_EVENT_LEAF && strcmp(event->name, "FLAG_Sqrt") == 0;
    }
    assert_int_equal(timed, CALLS);
    assert_int_equal(roots, ORDER);
    assert_that(distance(contents(traced), contents(A)) == 0);
}

typedef enum ending {
    END_OF_LOOP,
    CALL_AFTER_THE_STEP,
    LARGE_CALL,
    STATUS,
    SYNC,
    STATUS_CLEAR,
    GET_STREAM,
    TRANSFER,
    FREE,
    ENDINGS
} ending;

TEST(each_ending_sends_the_list)
{
    for (ending end = 0; end < ENDINGS; end++) {
        describe_case("ending %d", end);
        const FLAG_Obj x = place(FLAG_DOUBLE, ALIGNED_COLUMNS, filled(2, 1, 1))->view;
        FLAG_Obj large, xT, xB, x0, x1, x2;
        assert_success(FLAG_Obj_create(FLAG_DOUBLE, 300, 300, &large));
        lists = entries = 0;
        FLAG_Part_2x1(x, &xT, &xB, 0, FLAG_TOP);
        FLAG_Repart_2x1_to_3x1(xT, &x0, &x1, xB, &x2, end == END_OF_LOOP ? 2 : 1, FLAG_BOTTOM);
        assert_success(FLAG_Scal(FLAG_TWO, x));
        assert_success(FLAG_Scal(FLAG_TWO, x));
        assert_int_equal(lists, 0);

        if (end == END_OF_LOOP || end == CALL_AFTER_THE_STEP)
            assert_success(FLAG_Cont_with_3x1_to_2x1(&xT, x0, x1, &xB, x2, FLAG_TOP));
        if (end == CALL_AFTER_THE_STEP || end == LARGE_CALL)
            assert_success(
                FLAG_Set(FLAG_ZERO, end == LARGE_CALL ? large : FLAG_Obj_view(large, 0, 0, 1, 1)));
        else if (end == STATUS)
            assert_success(FLAG_Status());
        else if (end == SYNC)
            assert_success(FLAG_Sync());
        else if (end == STATUS_CLEAR)
            assert_success(FLAG_Status_clear());
        else if (end == GET_STREAM)
            FLAG_Get_stream();
        else if (end == TRANSFER)
            contents(x);
        else if (end == FREE)
            assert_success(FLAG_Obj_free(&large));
        assert_that(lists == 1 && entries == 2);

        assert_success(FLAG_Status());
        assert_close("x", FLAG_DOUBLE, contents(x), filled(2, 1, 4));
        if (end != FREE)
            assert_success(FLAG_Obj_free(&large));
    }
}

/* A launch of the caller's own may follow any of them, without FLAG_Get_stream. */
TEST(no_call_waits_after_a_loop_is_left_within_a_step)
{
    FLAG_Error (*const endings[])(void) = {FLAG_Status, FLAG_Sync, FLAG_Status_clear};
    for (size_t k = 0; k < 2 * COUNT(endings); k++) {
        describe_case("ending %zu, asynchronous %zu", k / 2, k % 2);
        assert_success(FLAG_Set_async(k % 2 == 1));
        const FLAG_Obj x = place(FLAG_DOUBLE, ALIGNED_COLUMNS, filled(2, 1, 1))->view;
        FLAG_Obj xT, xB, x0, x1, x2;
        entries = 0;
        FLAG_Part_2x1(x, &xT, &xB, 0, FLAG_TOP);
        FLAG_Repart_2x1_to_3x1(xT, &x0, &x1, xB, &x2, 1, FLAG_BOTTOM);
        assert_success(FLAG_Scal(FLAG_TWO, x));
        assert_success(endings[k / 2]());
        assert_int_equal(entries, 1);

        assert_success(FLAG_Scal(FLAG_TWO, x));
        assert_close("x", FLAG_DOUBLE, contents(x), filled(2, 1, 4));
        assert_int_equal(entries, 1);
    }
}

#ifdef FLAG_WITH_CUDA
TEST(a_captured_loop_replays_with_its_true_status)
{
    cudaStream_t stream = scratch_stream(); /* it outlives the context */
    assert_success(FLAG_Set_context(scratch_context(FLAG_BACKEND_CUDA)));
    assert_success(FLAG_Set_stream(stream));
    const FLAG_Obj A = positive_definite_object(FLAG_DOUBLE, ORDER), F = duplicate(A);
    const FLAG_Obj expected = duplicate(A);
    assert_success(FLAG_Chol_unb_var1(expected));
    begin_capture(stream);
    cudaGraphExec_t loop = end_capture(stream, FLAG_Chol_unb_var1(F));
    assert_cuda(cudaGraphLaunch(loop, stream));
    assert_success(FLAG_Sync());
    assert_that(distance(contents(F), contents(expected)) == 0);

    assert_success(FLAG_Copy(A, F));
    assert_success(FLAG_Set(FLAG_MINUS_ONE, FLAG_Obj_view(F, 32, 32, 1, 1)));
    assert_cuda(cudaGraphLaunch(loop, stream));
    assert_failure(FLAG_Sync(), FLAG_ERROR_NOT_POSITIVE_DEFINITE, 33);
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        counting_test(a_loop_fills_its_lists),
        counting_test(square_roots_keep_their_trips_to_the_cpu),
        counting_test(nothing_waits_without_lookahead_or_with_cublas),
        counting_test(a_trace_times_each_call_and_changes_no_bit),
        counting_test(each_ending_sends_the_list),
        counting_test(no_call_waits_after_a_loop_is_left_within_a_step),
        gpu_test(a_captured_loop_replays_with_its_true_status),
    };
    return RUN_TESTS(tests, argc, argv);
}
