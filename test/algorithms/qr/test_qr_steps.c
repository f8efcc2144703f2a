/* QR step by step: each state against a sequential reference, in many shapes of thread blocks. */
#include "support/chance.h"
#include "support/element.h"
#include "support/factor/qr.h"
#include "support/harness.h"
#include "support/scratch.h"

static const int thread_blocks[][2] = {{0, 0},  {32, 1},  {1, 32},  {4, 24},   {16, 16},
                                       {32, 3}, {64, 16}, {256, 2}, {1024, 1}, {1, 1024}};

static void use_thread_block(size_t number)
{
    const int *shape = thread_blocks[number % COUNT(thread_blocks)];
    assert_success(FLAG_Set_thread_block(shape[0], shape[1]));
}

/* A factorization under way, and the reference's. */
typedef struct run {
    const operand *A, *t;
    dense F, taus;
    FLAG_Dim steps, last;
} run;

static run new_run(FLAG_Datatype type, layout where, FLAG_Dim m, FLAG_Dim n)
{
    int x = 0, y = 0;
    assert_success(FLAG_Get_thread_block(&x, &y));
    describe_case("%s, %ld x %ld in %s, blocks of %d x %d", type_name(type), m, n,
                  layout_name(where), x, y);
    run r = {.A = place(type, where, steady_input(m, n))};
    r.t = place_taus(type, where < HOST_COLUMNS ? backend_layout() : any_layout(), r.A->value);
    r.F = copy_of(r.A->value);
    r.taus = copy_of(r.t->value);
    r.last = r.taus.m;
    return r;
}

/* The reference takes that many more steps. The later taus must be as they were. */
static void catch_up(run *r, FLAG_Dim count)
{
    const FLAG_Dim j = r->steps;
    reference_qr(window(r->F, j, j, r->F.m - j, r->F.n - j), window(r->taus, j, 0, count, 1));
    r->steps += count;
    assert_same_factors(r->A->type, fetch(r->A), fetch(r->t), r->F, r->taus);
}

static void go_on(run *r, FLAG_Dim count)
{
    const FLAG_Dim j = r->steps;
    assert_success(FLAG_QR_steps(FLAG_Obj_view(r->A->view, j, j, r->F.m - j, r->F.n - j),
                                 FLAG_Obj_view(r->t->view, j, 0, count, 1)));
    catch_up(r, count);
}

/* Unlike single steps, these overlap a pivot with an update. */
TEST(a_stop_after_any_number_of_steps)
{
    static const FLAG_Dim shapes[][2] = {{12, 12}, {37, 9}, {9, 37}};
    for (size_t i = 0; i < COUNT(thread_blocks); i++) {
        const FLAG_Dim m = shapes[i % COUNT(shapes)][0], n = shapes[i % COUNT(shapes)][1];
        use_thread_block(i);
        for (FLAG_Dim steps = 0; steps <= m && steps <= n; steps++) {
            run r = new_run(any_type(), backend_layout(), m, n);
            go_on(&r, steps);
            go_on(&r, r.last - steps);
            scratch_release();
        }
    }
}

TEST(steps_on_more_elements_than_a_block_has_threads)
{
    static const FLAG_Dim shapes[][2] = {{150, 130}, {2100, 20}, {20, 2100}};
    for (size_t i = 0; i < COUNT(thread_blocks) * COUNT(shapes); i++) {
        const FLAG_Dim *shape = shapes[i / COUNT(thread_blocks)];
        use_thread_block(i);
        run r = new_run(any_type(), backend_layout(), shape[0], shape[1]);
        go_on(&r, chance_between(1, r.last));
        go_on(&r, r.last - r.steps);
        check_qr(r.A, r.t);
        scratch_release();
    }
}

static bool compare_state(FLAG_Obj A, FLAG_Obj t, FLAG_Dim steps, void *data)
{
    run *r = data;
    assert_that(steps == r->steps + 1);
    assert_that(FLAG_Obj_buffer_at_view(A) == FLAG_Obj_buffer_at_view(r->A->view));
    assert_that(FLAG_Obj_buffer_at_view(t) == FLAG_Obj_buffer_at_view(r->t->view));
    assert_that(FLAG_Obj_length(A) == r->F.m && FLAG_Obj_width(A) == r->F.n);
    catch_up(r, 1);
    return steps < r->last;
}

static void watch(run *r)
{
    FLAG_Dim steps = -1;
    assert_success(FLAG_QR_watch(r->A->view, r->t->view, compare_state, r, &steps));
    assert_that(steps == r->last && r->steps == r->last);
    catch_up(r, 0);
    scratch_release();
}

TEST(the_watcher_sees_each_state)
{
    for (size_t i = 0; i < COUNT(thread_blocks); i++)
        FOR_EACH_TYPE (type) {
            const FLAG_Dim m = chance_between(1, 40), n = chance_between(1, 40);
            use_thread_block(i);
            assert_success(FLAG_Set_async(chance_coin()));
            run r = new_run(type, any_layout(), m, n);
            watch(&r);
        }
}

TEST(the_watcher_stops_the_steps)
{
    for (FLAG_Dim last = 1; last <= 6; last++) {
        run r = new_run(any_type(), any_layout(), 8, 6);
        r.last = last;
        watch(&r);
    }
}

static bool count_calls(FLAG_Obj A, FLAG_Obj t, FLAG_Dim steps, void *calls)
{
    (void)A, (void)t, (void)steps;
    ++*(int *)calls;
    return true;
}

TEST(the_length_of_t_limits_the_watched_steps)
{
    for (FLAG_Dim length = 0; length <= 4; length++) {
        run r = new_run(any_type(), any_layout(), 4, 5);
        const FLAG_Obj t = FLAG_Obj_view(r.t->view, 0, 0, length, 1);
        int calls = 0;
        assert_success(FLAG_QR_watch(r.A->view, t, count_calls, &calls, NULL));
        assert_int_equal(calls, length);
        catch_up(&r, length);
    }
}

/* It runs algorithms, of which one fails. */
static bool make_calls(FLAG_Obj A, FLAG_Obj t, FLAG_Dim steps, void *original)
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A);
    const FLAG_Obj F = duplicate(A), taus = duplicate(t), zero = duplicate(t);
    assert_success(FLAG_QR(FLAG_Obj_view(F, steps, steps, m - steps, n - steps),
                           FLAG_Obj_view(taus, steps, 0, n - steps, 1)));
    check_large_qr(F, taus, *(FLAG_Obj *)original);
    assert_success(FLAG_Set(FLAG_ZERO, zero));
    assert_error(FLAG_Chol(FLAG_LOWER_TRIANGULAR, FLAG_Obj_view(zero, 0, 0, 1, 1)),
                 FLAG_ERROR_NOT_POSITIVE_DEFINITE, "FLAG_Chol: ");
    return true;
}

TEST(the_watcher_may_make_any_call)
{
    const run r = new_run(FLAG_DOUBLE_COMPLEX, ODD_COLUMNS, 30, 20);
    FLAG_Obj original = duplicate(r.A->view);
    assert_success(FLAG_QR_watch(r.A->view, r.t->view, make_calls, &original, NULL));
    check_qr(r.A, r.t);
}

static bool free_the_matrix(FLAG_Obj A, FLAG_Obj t, FLAG_Dim steps, void *object)
{
    (void)A, (void)t;
    return steps < 2 || FLAG_Obj_free(object) == FLAG_SUCCESS;
}

TEST(a_failed_step_is_the_last)
{
    FLAG_Obj A;
    FLAG_Dim steps = 0;
    assert_success(FLAG_Obj_create(FLAG_DOUBLE, 5, 5, &A));
    assert_success(FLAG_Random_matrix(A));
    assert_error(FLAG_QR_watch(A, taus_object(A), free_the_matrix, &A, &steps), FLAG_ERROR_OBJECT,
                 "not a live object");
    assert_int_equal(steps, 2);
}

TEST(the_thread_block_keeps_its_last_good_shape)
{
    static const int refused[][2] = {{0, 32},   {32, 0},  {-32, -1},          {48, 2},  {16, 3},
                                     {2048, 1}, {64, 17}, {1 << 16, 1 << 16}, {1, 1056}};
    int x = -1, y = -1;
    assert_success(FLAG_Set_context(scratch_context(FLAG_Get_backend())));
    assert_success(FLAG_Get_thread_block(&x, &y));
    assert_that(x == 0 && y == 0);
    assert_success(FLAG_Set_thread_block(8, 12));
    for (size_t i = 0; i < COUNT(refused); i++)
        assert_error(FLAG_Set_thread_block(refused[i][0], refused[i][1]), FLAG_ERROR_ARGUMENT,
                     "FLAG_Set_thread_block: ", scratch_text("x is %d", refused[i][0]));
    assert_success(FLAG_Get_thread_block(&x, NULL));
    assert_success(FLAG_Get_thread_block(NULL, &y));
    assert_that(x == 8 && y == 12);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_stop_after_any_number_of_steps),
        library_test(steps_on_more_elements_than_a_block_has_threads),
        library_test(the_watcher_sees_each_state),
        library_test(the_watcher_stops_the_steps),
        library_test(the_length_of_t_limits_the_watched_steps),
        library_test(the_watcher_may_make_any_call),
        library_test(a_failed_step_is_the_last),
        library_test(the_thread_block_keeps_its_last_good_shape),
    };
    return RUN_TESTS(tests, argc, argv);
}
