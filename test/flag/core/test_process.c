/* The library in its caller's process: threads, the floating-point state, and results that
   repeat. */
#include <fenv.h>
#include <pthread.h>
#include <string.h>

#include "support/element.h"
#include "support/factor/cholesky.h"
#include "support/harness.h"
#include "support/scratch.h"

static bool keeps_subnormals(void)
{
    volatile double small = 1e-308;
    volatile double smaller = small / 100;
    return smaller * 1e10 > 0;
}

enum { THREADS = 16 };

typedef struct worker {
    pthread_t thread;
    pthread_barrier_t *start;
    FLAG_Strategy strategy;
    double a[4];
    FLAG_Error status;
    bool subnormals;
} worker;

/* cmocka's assertions belong to the main thread, so a worker only reports. */
static void *work(void *argument)
{
    worker *w = argument;
    pthread_barrier_wait(w->start);
    FLAG_Obj A;
    FLAG_Init();
    FLAG_Set_strategy(w->strategy);
    FLAG_Obj_create(FLAG_DOUBLE, 2, 2, &A);
    FLAG_Obj_set_from_buffer(w->a, &A);
    FLAG_Chol(FLAG_LOWER_TRIANGULAR, A);
    FLAG_Triangularize(FLAG_LOWER_TRIANGULAR, FLAG_NONUNIT_DIAG, A);
    FLAG_get_from_Obj(&A, w->a);
    FLAG_Obj_free(&A);
    w->status = FLAG_Status();
    FLAG_Finalize();
    w->subnormals = keeps_subnormals();
    return NULL;
}

/* It comes first and takes no context, so that these are the first calls of the process. */
TEST(threads_make_their_first_calls_together)
{
    pthread_barrier_t start;
    assert_int_equal(pthread_barrier_init(&start, NULL, THREADS), 0);
    worker workers[THREADS];
    for (unsigned i = 0; i < THREADS; i++) {
        workers[i] =
            (worker){.start = &start, .strategy = FLAG_STRATEGY_DEVICE + i % 3, .a = {4, 2, 2, 5}};
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_join(workers[i].thread, NULL), 0);
    pthread_barrier_destroy(&start);

    for (const worker *w = workers; w < workers + THREADS; w++) {
        assert_int_equal(w->status, FLAG_SUCCESS);
        assert_that(w->a[0] == 2 && w->a[1] == 1 && w->a[2] == 0 && w->a[3] == 2);
        assert_that(w->subnormals);
    }
}

static void *fail_without_a_context(void *status)
{
    FLAG_Obj A;
    *(FLAG_Error *)status = FLAG_Obj_create(FLAG_DOUBLE, 1, 1, &A);
    return NULL;
}

TEST(threads_share_neither_context_nor_status)
{
    FLAG_Error status = FLAG_SUCCESS;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, fail_without_a_context, &status), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_int_equal(status, FLAG_ERROR_NOT_INITIALIZED);
    assert_success(FLAG_Status());
}

TEST(the_floating_point_state_stays_the_callers)
{
    FOR_EACH_STRATEGY (strategy) {
        assert_success(FLAG_Set_strategy(strategy));
        const FLAG_Obj A = positive_definite_object(FLAG_DOUBLE, 40);
        assert_int_equal(fesetround(FE_UPWARD), 0);
        const FLAG_Error error = FLAG_Chol(FLAG_LOWER_TRIANGULAR, A);
        const int rounding = fegetround();
        assert_int_equal(fesetround(FE_TONEAREST), 0);
        assert_success(error);
        assert_int_equal(rounding, FE_UPWARD);
        assert_that(keeps_subnormals());
    }
}

static void factor_from_seed(FLAG_Obj A, void *bits)
{
    assert_success(FLAG_Set_seed(2009));
    assert_success(FLAG_Random_matrix(A));
    assert_success(FLAG_Random_spd_matrix(FLAG_LOWER_TRIANGULAR, A));
    assert_success(FLAG_Chol(FLAG_LOWER_TRIANGULAR, A));
    assert_success(FLAG_get_from_Obj(&A, bits));
}

TEST(fifty_runs_give_the_same_bits)
{
    const FLAG_Dim n = on_gpu() ? 700 : 270;
    FOR_EACH_TYPE (type) {
        const size_t bytes = (size_t)(n * n) * type_size(type);
        const FLAG_Obj A = scratch_object(type, n, n);
        void *first = scratch_memory(bytes), *again = scratch_memory(bytes);
        factor_from_seed(A, first);
        for (int run = 2; run <= 50; run++) {
            describe_case("%s, run %d", type_name(type), run);
            factor_from_seed(A, again);
            assert_that(memcmp(first, again, bytes) == 0);
        }
    }
}

TEST(reductions_repeat_too)
{
    const FLAG_Obj A = positive_definite_object(FLAG_FLOAT, 1000);
    const double first = norm_by(FLAG_Norm_frob, A);
    for (int run = 0; run < 20; run++)
        assert_that(norm_by(FLAG_Norm_frob, A) == first);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_make_their_first_calls_together),
        library_test(threads_share_neither_context_nor_status),
        library_test(the_floating_point_state_stays_the_callers),
        library_test(fifty_runs_give_the_same_bits),
        library_test(reductions_repeat_too),
    };
    return RUN_TESTS(tests, argc, argv);
}
