/* A GPU that is full, and one that many threads share. */
#include <pthread.h>
#include <unistd.h>

#include "support/harness.h"
#include "support/scratch.h"

enum { FACTORIZATIONS = 3 };

/* The norms of the factors of random matrices. Like a variant, it checks nothing on its way. */
static FLAG_Error factor_all(FLAG_Dim n, double norms[FACTORIZATIONS])
{
    FLAG_Obj A, p, t, norm;
    FLAG_Set_seed(11);
    FLAG_Obj_create(FLAG_DOUBLE, n, n, &A);
    FLAG_Obj_create(FLAG_INT, n, 1, &p);
    FLAG_Obj_create(FLAG_DOUBLE, n, 1, &t);
    FLAG_Obj_create(FLAG_DOUBLE, FACTORIZATIONS, 1, &norm);

    FLAG_Random_matrix(A);
    FLAG_LU_piv(A, p);
    FLAG_Norm_frob(A, FLAG_Obj_view(norm, 0, 0, 1, 1));
    FLAG_QR(A, t);
    FLAG_Norm_frob(A, FLAG_Obj_view(norm, 1, 0, 1, 1));
    FLAG_Random_spd_matrix(FLAG_LOWER_TRIANGULAR, A);
    FLAG_Chol(FLAG_LOWER_TRIANGULAR, A);
    FLAG_Norm_frob(A, FLAG_Obj_view(norm, 2, 0, 1, 1));

    FLAG_get_from_Obj(&norm, norms);
    FLAG_Obj_free(&norm);
    FLAG_Obj_free(&t);
    FLAG_Obj_free(&p);
    FLAG_Obj_free(&A);
    return FLAG_Status();
}

static bool repeats(FLAG_Dim n, const double right[FACTORIZATIONS])
{
    double norms[FACTORIZATIONS] = {0};
    bool is_same = factor_all(n, norms) == FLAG_SUCCESS;
    for (int k = 0; k < FACTORIZATIONS; k++)
        is_same = is_same && norms[k] == right[k];
    return is_same;
}

/* ---- Threads ---- */

enum { THREADS = 8, ROUNDS = 5, PATIENCE_SECONDS = 100 };

typedef struct worker {
    pthread_t thread;
    FLAG_Dim n;
    double right[FACTORIZATIONS];
    int good_rounds;
} worker;

static void *work(void *argument)
{
    worker *w = argument;
    FLAG_Init();
    for (int round = 0; round < ROUNDS; round++)
        w->good_rounds += repeats(w->n, w->right);
    FLAG_Finalize();
    return NULL;
}

/* On a GPU, the panels at these sizes have blocks that wait for each other. */
TEST(threads_with_their_own_contexts_share_the_device)
{
    worker workers[THREADS] = {0};
    for (FLAG_Dim i = 0; i < THREADS; i++) {
        workers[i].n = (i + 1) * (on_gpu() ? 1201 : 25);
        assert_success(factor_all(workers[i].n, workers[i].right));
    }
    alarm(PATIENCE_SECONDS);
    for (worker *w = workers; w < workers + THREADS; w++)
        assert_int_equal(pthread_create(&w->thread, NULL, work, w), 0);
    for (worker *w = workers; w < workers + THREADS; w++)
        assert_int_equal(pthread_join(w->thread, NULL), 0);
    alarm(0);
    for (const worker *w = workers; w < workers + THREADS; w++)
        assert_int_equal(w->good_rounds, ROUNDS);
}

/* ---- Memory ---- */

#ifdef FLAG_WITH_CUDA
enum { MOST_PIECES = 64, LEAST_PIECE = 1 << 24 };

/* Leaves less than LEAST_PIECE bytes free, and gives the number of pieces. */
static int fill_memory(FLAG_Obj pieces[MOST_PIECES])
{
    size_t bytes = 0;
    int count = 0;
    assert_success(FLAG_Get_memory(NULL, &bytes));
    while (bytes >= LEAST_PIECE && count < MOST_PIECES) {
        const FLAG_Dim length = (FLAG_Dim)(bytes / sizeof(double));
        const FLAG_Error error = FLAG_Obj_create(FLAG_DOUBLE, length, 1, &pieces[count]);
        if (error == FLAG_SUCCESS) {
            count++;
        } else {
            assert_error(error, FLAG_ERROR_MEMORY, "FLAG_Obj_create");
            bytes /= 2;
        }
    }
    return count;
}

TEST(a_full_gpu_gives_errors_and_works_again)
{
    enum { N = 8192 };
    double right[FACTORIZATIONS];
    assert_success(factor_all(N, right));
    const FLAG_Obj A = scratch_object(FLAG_DOUBLE, N, N), b = scratch_object(FLAG_DOUBLE, N, 1);
    assert_success(FLAG_Random_matrix(A));
    assert_success(FLAG_Random_matrix(b));

    FLAG_Obj pieces[MOST_PIECES];
    int count = fill_memory(pieces);
    for (FLAG_Method method = FLAG_METHOD_AUTO; method <= FLAG_METHOD_QR; method++)
        assert_error(FLAG_Solve(method, FLAG_REFINE, A, b, b, NULL), FLAG_ERROR_MEMORY, "FLAG_");
    assert_that(FLAG_Obj_expose(A) == NULL);
    assert_error(FLAG_Status(), FLAG_ERROR_MEMORY, "FLAG_Obj_expose");
    while (count > 0)
        assert_success(FLAG_Obj_free(&pieces[--count]));

    assert_success(FLAG_Solve(FLAG_METHOD_AUTO, FLAG_REFINE, A, b, b, NULL));
    assert_that(repeats(N, right));
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(threads_with_their_own_contexts_share_the_device),
        gpu_test(a_full_gpu_gives_errors_and_works_again),
    };
    return RUN_TESTS(tests, argc, argv);
}
