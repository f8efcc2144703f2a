/* The trace of a context: its events, their arguments, ranges and times. */
#include <math.h>
#include <string.h>

#include "support/factor/cholesky.h"
#include "support/harness.h"
#include "support/scratch.h"

/* Times on a GPU are single-precision milliseconds, from a clock with steps of a microsecond. */
static const double TICK = 2e-6;

/* Event number `index` among those of a kind. */
static const FLAG_Event *nth(FLAG_Event_kind kind, int index)
{
    FOR_EACH_EVENT (k)
        if (FLAG_Trace_event(k)->kind == kind && index-- == 0)
            return FLAG_Trace_event(k);
    fail_case("there are too few events of kind %d", kind);
}

/* The events of a kind, each as "name", or as "name@range" inside a range. */
static const char *names_of(FLAG_Event_kind kind)
{
    const char *names = "";
    FOR_EACH_EVENT (k) {
        const FLAG_Event *e = FLAG_Trace_event(k);
        if (e->kind == kind)
            names = scratch_text("%s%s%s%s%s", names, *names ? " " : "", e->name,
                                 e->range ? "@" : "", e->range ? e->range : "");
    }
    return names;
}

static const FLAG_Argument *argument(const FLAG_Event *event, const char *name)
{
    for (int j = 0; j < event->argument_count; j++)
        if (strcmp(FLAG_Trace_argument(event, j)->name, name) == 0)
            return FLAG_Trace_argument(event, j);
    fail_case("%s has no argument %s", event->name, name);
}

static void assert_block(const FLAG_Event *event, const char *name, const char *place)
{
    const FLAG_Argument *a = argument(event, name);
    assert_that(a->constant == 0 && a->matrix != NULL);
    assert_string_equal(scratch_text("%ld x %ld at %ld, %ld", a->m, a->n, a->row, a->col), place);
}

static void trace_cholesky(FLAG_Strategy strategy, FLAG_Dim n, FLAG_Dim nb)
{
    const FLAG_Obj A = positive_definite_object(FLAG_DOUBLE, n);
    describe_case("strategy %d", strategy);
    assert_success(FLAG_Set_strategy(strategy));
    assert_success(FLAG_Reset_counts());
    assert_success(FLAG_Trace_start());
    assert_success(FLAG_Chol_blk_var3(A, nb));
    assert_success(FLAG_Trace_stop());
}

TEST(a_variant_shows_its_partitions_and_calls)
{
    trace_cholesky(FLAG_STRATEGY_DEVICE, 7, 4);
    assert_string_equal(names_of(FLAG_EVENT_REPART),
                        "FLAG_Repart_2x2_to_3x3 FLAG_Repart_2x2_to_3x3");
    assert_string_equal(names_of(FLAG_EVENT_CALL),
                        "FLAG_Chol_leaf@diagonal block FLAG_Trsm FLAG_Herk "
                        "FLAG_Chol_leaf@diagonal block FLAG_Trsm FLAG_Herk");
    assert_string_equal(names_of(FLAG_EVENT_UPDATE), "FLAG_Trsm FLAG_Herk"); /* the rest is empty */
    assert_string_equal(names_of(FLAG_EVENT_UPLOAD), "");

    const FLAG_Event *second = nth(FLAG_EVENT_REPART, 1);
    assert_that(second->argument_count == 9 && second->lane == NULL);
    assert_string_equal(FLAG_Trace_argument(second, 5)->name, "12");
    assert_block(second, "00", "4 x 4 at 0, 0");
    assert_block(second, "10", "3 x 4 at 4, 0");
    assert_block(second, "11", "3 x 3 at 4, 4");
    assert_block(second, "21", "0 x 3 at 7, 4");

    const FLAG_Event *solve = nth(FLAG_EVENT_CALL, 1), *work = nth(FLAG_EVENT_UPDATE, 0);
    assert_that(solve->argument_count == 7 && solve->lane == NULL);
    assert_that(argument(solve, "side")->constant == FLAG_RIGHT);
    assert_that(argument(solve, "uplo")->constant == FLAG_LOWER_TRIANGULAR);
    assert_that(argument(solve, "trans")->constant == FLAG_CONJ_TRANSPOSE);
    assert_that(argument(solve, "diag")->constant == FLAG_NONUNIT_DIAG);
    assert_block(solve, "A", "4 x 4 at 0, 0");
    assert_block(solve, "B", "3 x 4 at 4, 0");
    assert_that(argument(solve, "B")->matrix == argument(second, "00")->matrix);
    assert_that(work->m * work->n == 12 && work->lane != NULL && work->bytes == 0);
}

TEST(arguments_tell_objects_and_scalars_apart)
{
    const FLAG_Obj A = positive_definite_object(FLAG_COMPLEX, 5), B = duplicate(A);
    FLAG_Obj AL, AR, A0, A1, A2;
    assert_success(FLAG_Trace_start());
    assert_success(FLAG_Part_1x2(A, &AL, &AR, 1, FLAG_LEFT));
    assert_success(FLAG_Repart_1x2_to_1x3(AL, AR, &A0, &A1, &A2, 3, FLAG_RIGHT));
    assert_success(FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_TRANSPOSE, FLAG_Scalar_complex(2, -3), A1, A1,
                             FLAG_Obj_view(A, 0, 0, 1, 1), B));
    assert_success(FLAG_Trace_stop());

    assert_that(nth(FLAG_EVENT_REPART, 0)->argument_count == 3);
    assert_block(nth(FLAG_EVENT_REPART, 0), "1", "5 x 3 at 0, 1");
    const FLAG_Event *call = nth(FLAG_EVENT_CALL, 0);
    const FLAG_Argument *alpha = argument(call, "alpha");
    assert_that(call->argument_count == 7);
    assert_that(argument(call, "transa")->constant == FLAG_NO_TRANSPOSE);
    assert_that(argument(call, "transb")->constant == FLAG_TRANSPOSE);
    assert_that(alpha->matrix == NULL && alpha->re == 2 && alpha->im == -3);
    assert_that(argument(call, "beta")->matrix == argument(call, "A")->matrix);
    assert_that(argument(call, "C")->matrix != argument(call, "A")->matrix);
}

TEST(transfers_add_up_to_the_counters)
{
    static const int64_t trips[] = {0, 21, 3};
    FOR_EACH_STRATEGY (strategy) {
        trace_cholesky(strategy, 21, 8);
        int64_t count[2] = {0}, bytes[2] = {0};
        FOR_EACH_EVENT (k) {
            const FLAG_Event *e = FLAG_Trace_event(k);
            if (e->kind == FLAG_EVENT_LEAF)
                assert_that((strcmp(e->lane, "CPU") == 0) == (strategy != FLAG_STRATEGY_DEVICE));
            if (e->kind != FLAG_EVENT_UPLOAD && e->kind != FLAG_EVENT_DOWNLOAD)
                continue;
            assert_string_equal(e->name,
                                strategy == FLAG_STRATEGY_IMP1 ? "FLAG_Sqrt" : "FLAG_Chol_leaf");
            assert_string_equal(e->range, FLAG_RANGE_DIAGONAL);
            assert_that(e->bytes == e->m * e->n * (int64_t)sizeof(double));
            count[e->kind == FLAG_EVENT_DOWNLOAD]++;
            bytes[e->kind == FLAG_EVENT_DOWNLOAD] += e->bytes;
        }
        assert_that(count[0] == trips[strategy - FLAG_STRATEGY_DEVICE] && count[1] == count[0]);
        assert_that(bytes[0] == FLAG_Get_count(FLAG_COUNT_BYTES_UP));
        assert_that(bytes[1] == FLAG_Get_count(FLAG_COUNT_BYTES_DOWN));
    }
}

static double end_of(const FLAG_Event *event)
{
    return event->start + event->seconds;
}

static bool is_on(const FLAG_Event *event, const char *lane)
{
    return event->lane != NULL && strcmp(event->lane, lane) == 0;
}

/* The CPU's clock is set against a GPU's only to within a wait, so each lane is checked alone. */
TEST(work_on_a_lane_is_in_order_and_inside_its_range)
{
    FOR_EACH_STRATEGY (strategy) {
        trace_cholesky(strategy, 200, 64);
        const FLAG_Event *range = NULL;
        double free_from[3] = {0}, busy = 0;
        FOR_EACH_EVENT (k) {
            const FLAG_Event *e = FLAG_Trace_event(k);
            assert_that((e->lane == NULL) == (e->kind <= FLAG_EVENT_CALL));
            assert_that(e->start >= 0 && e->seconds >= 0);
            range = e->kind == FLAG_EVENT_RANGE ? e : range;
            if (e->lane == NULL || e == range)
                continue;
            const int lane = is_on(e, "CPU") ? 2 : is_on(e, "critical");
            assert_that(e->start >= free_from[lane] - TICK);
            free_from[lane] = end_of(e);
            busy += e->seconds;
            if (e->range != NULL && !is_on(e, "CPU"))
                assert_that(range != NULL && e->start >= range->start - TICK &&
                            end_of(e) <= end_of(range) + TICK);
        }
        assert_that(busy > 0 && busy < 30);
    }
}

static void assert_reaches(const FLAG_Event *range, double start, double end)
{
    assert_that(fabs(range->start - start) < 1e-9 && fabs(end_of(range) - end) < 1e-9);
}

/* Each update is issued after its range has closed, from within the next diagonal block's. */
TEST(a_range_goes_with_the_work_that_lookahead_moves)
{
    const FLAG_Obj A = positive_definite_object(FLAG_DOUBLE, 192);
    FLAG_Obj ATL, ATR, ABL, ABR, A00, A01, A02, A10, A11, A12, A20, A21, A22;
    assert_success(FLAG_Set_strategy(FLAG_STRATEGY_DEVICE));
    assert_success(FLAG_Trace_start());
    FLAG_Part_2x2(A, &ATL, &ATR, &ABL, &ABR, 0, 0, FLAG_TL);
    for (int step = 0; step < 3; step++) {
        FLAG_Repart_2x2_to_3x3(ATL, ATR, &A00, &A01, &A02, &A10, &A11, &A12, ABL, ABR, &A20, &A21,
                               &A22, 64, 64, FLAG_BR);
        FLAG_Trace_push("step");
        FLAG_Chol_diag(A11);
        FLAG_Trsm(FLAG_RIGHT, FLAG_LOWER_TRIANGULAR, FLAG_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE,
                  A11, A21);
        FLAG_Trace_push("update");
        FLAG_Syrk(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A21, FLAG_ONE, A22);
        FLAG_Trace_pop();
        FLAG_Trace_pop();
        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR, A00, A01, A02, A10, A11, A12, &ABL, &ABR, A20, A21,
                                  A22, FLAG_TL);
    }
    assert_success(FLAG_Trace_stop());
    assert_success(FLAG_Status());
    assert_string_equal(names_of(FLAG_EVENT_UPDATE),
                        "FLAG_Trsm@step FLAG_Syrk@update FLAG_Syrk@update FLAG_Syrk@update "
                        "FLAG_Trsm@step FLAG_Syrk@update");

    for (int step = 0; step < 3; step++) {
        const FLAG_Event *leaf = nth(FLAG_EVENT_LEAF, step);
        const FLAG_Event *diagonal = nth(FLAG_EVENT_RANGE, 3 * step + 1);
        assert_that(is_on(leaf, "critical") && is_on(diagonal, "critical"));
        assert_reaches(diagonal, leaf->start, end_of(leaf));
    }

    /* The first update is a strip of two pieces on the critical lane, and the rest. */
    const FLAG_Event *rest = nth(FLAG_EVENT_UPDATE, 3), *last = nth(FLAG_EVENT_UPDATE, 5);
    const double end = fmax(end_of(nth(FLAG_EVENT_UPDATE, 2)), end_of(rest));
    assert_that(is_on(rest, "main"));
    assert_reaches(nth(FLAG_EVENT_RANGE, 0), nth(FLAG_EVENT_LEAF, 0)->start, end);
    assert_reaches(nth(FLAG_EVENT_RANGE, 2), fmin(nth(FLAG_EVENT_UPDATE, 1)->start, rest->start),
                   end);
    assert_reaches(nth(FLAG_EVENT_RANGE, 5), last->start, end_of(last));
}

TEST(ranges_nest)
{
    const FLAG_Obj A = scratch_object(FLAG_FLOAT, 300, 300);
    assert_success(FLAG_Trace_start());
    assert_success(FLAG_Trace_push("outer"));
    assert_success(FLAG_Set(FLAG_ONE, A));
    assert_success(FLAG_Trace_push("inner"));
    assert_success(FLAG_Scal(FLAG_TWO, A));
    assert_success(FLAG_Trace_pop());
    assert_success(FLAG_Set_to_identity(A));
    assert_success(FLAG_Trace_pop());
    assert_success(FLAG_Scal(FLAG_TWO, A));
    assert_success(FLAG_Trace_stop());

    assert_string_equal(names_of(FLAG_EVENT_RANGE), "outer inner@outer");
    assert_string_equal(names_of(FLAG_EVENT_CALL),
                        "FLAG_Set@outer FLAG_Scal@inner FLAG_Set_to_identity@outer FLAG_Scal");
    const FLAG_Event *outer = nth(FLAG_EVENT_RANGE, 0), *inner = nth(FLAG_EVENT_RANGE, 1);
    assert_that(outer->start < inner->start && inner->seconds > 0 && end_of(inner) < end_of(outer));
}

TEST(a_range_may_outlast_a_trace_at_either_end)
{
    const FLAG_Obj A = scratch_object(FLAG_FLOAT, 300, 300);
    assert_success(FLAG_Trace_push("early"));
    assert_success(FLAG_Trace_start());
    assert_success(FLAG_Trace_push("late"));
    assert_success(FLAG_Set(FLAG_ONE, A));
    assert_success(FLAG_Trace_stop());
    assert_string_equal(names_of(FLAG_EVENT_RANGE), "late@early");
    assert_that(nth(FLAG_EVENT_RANGE, 0)->seconds >= nth(FLAG_EVENT_UPDATE, 0)->seconds);

    assert_success(FLAG_Trace_start());
    assert_success(FLAG_Trace_pop());
    assert_success(FLAG_Trace_pop());
    assert_success(FLAG_Trace_stop());
    assert_null(FLAG_Trace_event(0));
}

TEST(a_trace_holds_only_what_its_context_did_between_start_and_stop)
{
    FLAG_Context *own = FLAG_Get_context(), *other = scratch_context(FLAG_Get_backend());
    const FLAG_Obj A = positive_definite_object(FLAG_DOUBLE, 3), B = duplicate(A);
    assert_success(FLAG_Trace_start());
    assert_success(FLAG_Transpose(A));
    assert_success(FLAG_Trace_start());
    assert_success(FLAG_Set(FLAG_ONE, A));
    assert_null(FLAG_Trace_event(0));

    assert_success(FLAG_Set_context(other));
    assert_success(FLAG_Trace_start()); /* which the end of that context cuts short */
    assert_success(FLAG_Set_to_identity(B));
    assert_success(FLAG_Sync());
    assert_success(FLAG_Set_context(own));

    assert_success(FLAG_Trace_stop());
    assert_success(FLAG_Scal(FLAG_TWO, A));
    assert_string_equal(names_of(FLAG_EVENT_CALL), "FLAG_Set");
}

TEST(tracing_changes_no_result_and_no_failure)
{
    const FLAG_Obj A = positive_definite_object(FLAG_DOUBLE, 70), B = duplicate(A);
    assert_success(FLAG_Chol_blk_var2(A, 16));
    assert_success(FLAG_Trace_start());
    assert_success(FLAG_Chol_blk_var2(B, 16));
    assert_close("the traced factor", FLAG_DOUBLE, contents(B), contents(A));

    assert_error(FLAG_Copy(FLAG_Obj_view(A, 0, 0, 2, 3), B), FLAG_ERROR_SHAPE, "FLAG_Copy");
    assert_success(FLAG_Set(FLAG_ONE, B));
    assert_success(FLAG_Chol_leaf(B));
    assert_success(FLAG_Trace_stop());
    assert_failure(FLAG_Status(), FLAG_ERROR_NOT_POSITIVE_DEFINITE, 2);
}

TEST(misuse_is_reported)
{
    assert_error(FLAG_Trace_stop(), FLAG_ERROR_ARGUMENT, "FLAG_Trace_stop", "no trace");
    assert_error(FLAG_Trace_pop(), FLAG_ERROR_ARGUMENT, "FLAG_Trace_pop", "no range");
    assert_error(FLAG_Trace_push(NULL), FLAG_ERROR_ARGUMENT, "FLAG_Trace_push", "NULL");

    int depth = 0;
    while (depth < 1000 && FLAG_Trace_push("deep") == FLAG_SUCCESS)
        depth++;
    assert_error(FLAG_Trace_push("deep"), FLAG_ERROR_ARGUMENT, "open already");
    while (depth-- > 0)
        assert_success(FLAG_Trace_pop());

    trace_cholesky(FLAG_STRATEGY_DEVICE, 2, 1);
    const FLAG_Event *first = nth(FLAG_EVENT_REPART, 0);
    assert_null(FLAG_Trace_event(-1));
    assert_null(FLAG_Trace_event(INT64_MAX));
    assert_null(FLAG_Trace_argument(first, -1));
    assert_null(FLAG_Trace_argument(first, first->argument_count));
    assert_null(FLAG_Trace_argument(NULL, 0));
    scratch_release();

    assert_success(FLAG_Set_context(NULL));
    assert_null(FLAG_Trace_event(0));
    assert_error(FLAG_Trace_start(), FLAG_ERROR_NOT_INITIALIZED, "FLAG_Trace_start");
    assert_error(FLAG_Trace_push("none"), FLAG_ERROR_NOT_INITIALIZED, "FLAG_Trace_push");
    assert_error(FLAG_Trace_pop(), FLAG_ERROR_NOT_INITIALIZED, "FLAG_Trace_pop");
    assert_error(FLAG_Trace_stop(), FLAG_ERROR_NOT_INITIALIZED, "FLAG_Trace_stop");
}

TEST(a_label_places_the_views_of_its_object)
{
    const FLAG_Obj frame = scratch_object(FLAG_DOUBLE, 9, 9);
    const FLAG_Obj A = FLAG_Obj_view(frame, 1, 2, 6, 6), block = FLAG_Obj_view(A, 3, 1, 2, 2);
    assert_success(FLAG_Trace_label("early", A));
    assert_success(FLAG_Trace_start());
    assert_success(FLAG_Set(FLAG_ONE, block));
    assert_success(FLAG_Trace_label("X", A));
    assert_success(FLAG_Set(FLAG_ONE, block));
    assert_success(FLAG_Set(FLAG_ONE, FLAG_Obj_transposed(block)));
    assert_success(FLAG_Trace_stop());

    assert_null(argument(nth(FLAG_EVENT_CALL, 0), "A")->label);
    assert_block(nth(FLAG_EVENT_CALL, 0), "A", "2 x 2 at 0, 0");
    assert_string_equal(argument(nth(FLAG_EVENT_CALL, 1), "A")->label, "X");
    assert_block(nth(FLAG_EVENT_CALL, 1), "A", "2 x 2 at 3, 1");
    assert_block(nth(FLAG_EVENT_CALL, 2), "A", "2 x 2 at 1, 3");
    assert_that(argument(nth(FLAG_EVENT_CALL, 2), "A")->transposed);
    assert_error(FLAG_Trace_label("X", FLAG_ONE), FLAG_ERROR_OBJECT, "not a live object");
}

TEST(a_refused_call_and_the_open_steps_are_recorded)
{
    const FLAG_Obj A = positive_definite_object(FLAG_DOUBLE, 4);
    assert_success(FLAG_Trace_start());
    assert_success(FLAG_Chol_blk_var3(A, 2));
    assert_error(FLAG_Copy(A, FLAG_Obj_view(A, 0, 0, 1, 2)), FLAG_ERROR_SHAPE, "1 x 2");
    assert_success(FLAG_Trace_stop());
    assert_string_equal(names_of(FLAG_EVENT_ERROR), "FLAG_Copy");
    assert_non_null(strstr(nth(FLAG_EVENT_ERROR, 0)->message, "B is 1 x 2"));
    assert_int_equal(nth(FLAG_EVENT_REPART, 1)->open_steps, 0);
    assert_int_equal(nth(FLAG_EVENT_CALL, 5)->open_steps, 1);
    assert_int_equal(nth(FLAG_EVENT_CALL, 6)->open_steps, 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_variant_shows_its_partitions_and_calls),
        library_test(arguments_tell_objects_and_scalars_apart),
        library_test(transfers_add_up_to_the_counters),
        library_test(work_on_a_lane_is_in_order_and_inside_its_range),
        library_test(a_range_goes_with_the_work_that_lookahead_moves),
        library_test(a_label_places_the_views_of_its_object),
        library_test(a_refused_call_and_the_open_steps_are_recorded),
        library_test(ranges_nest),
        library_test(a_range_may_outlast_a_trace_at_either_end),
        library_test(a_trace_holds_only_what_its_context_did_between_start_and_stop),
        library_test(tracing_changes_no_result_and_no_failure),
        library_test(misuse_is_reported),
    };
    return RUN_TESTS(tests, argc, argv);
}
