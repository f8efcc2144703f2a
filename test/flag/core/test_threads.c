/* The host backend's threads under OpenMP's settings, and across a fork. OpenMP reads its settings
   once, so the program runs itself for each, with a scene's name in TEST_SCENE. */
#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/harness.h"
#include "support/program/files.h"

/* Products of this order are threaded, and LU has leaves that call the BLAS. */
enum { THREADED = 500, PATIENCE_SECONDS = 30 };

/* Whether A X = A gives the identity, in a context of its own. */
static bool solves(FLAG_Dim n)
{
    FLAG_Obj A, X, p, norm;
    double error = NAN;
    FLAG_Init();
    FLAG_Obj_create(FLAG_DOUBLE, n, n, &A);
    FLAG_Obj_create(FLAG_INT, n, 1, &p);
    FLAG_Obj_create(FLAG_DOUBLE, 1, 1, &norm);
    FLAG_Random_matrix(A);
    FLAG_Obj_create_copy_of(FLAG_NO_TRANSPOSE, A, &X);
    FLAG_LU_piv(A, p);
    FLAG_LU_piv_solve(A, p, X, X);
    FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_MINUS_ONE, X);
    FLAG_Max_abs_value(X, norm);
    FLAG_Obj_get_scalar(norm, &error, NULL);
    FLAG_Obj_free(&A);
    FLAG_Obj_free(&X);
    FLAG_Obj_free(&p);
    FLAG_Obj_free(&norm);
    return FLAG_Finalize() == FLAG_SUCCESS && error < 1e-9;
}

static bool in_a_child(bool (*scene)(void))
{
    const pid_t child = fork();
    if (child == 0) {
        alarm(PATIENCE_SECONDS);
        _exit(!scene());
    }
    int status = 1;
    return waitpid(child, &status, 0) == child && status == 0;
}

/* ---- The scenes ---- */

static bool plain(void)
{
    const int dynamic = omp_get_dynamic();
    return solves(THREADED) && omp_get_dynamic() == dynamic;
}

static bool small(void)
{
    return solves(40);
}

static bool nested(void)
{
    bool right = true;
#pragma omp parallel num_threads(2) reduction(&& : right)
    right = solves(THREADED);
    return right;
}

static bool forked(void)
{
    return plain() && in_a_child(plain) && plain();
}

static bool forked_after_own_threads(void)
{
    int threads = 0;
#pragma omp parallel reduction(+ : threads)
    threads++;
    return threads > 1 && in_a_child(plain);
}

static bool starts_threads(void)
{
    /* NOLINTNEXTLINE(cert-env33-c) */
    return plain() && system("test $(ls /proc/$PPID/task | wc -l) -gt 1") == 0;
}

static bool forked_early(void)
{
    return in_a_child(starts_threads);
}

static atomic_bool is_over;

static void *keep_busy(void *unused)
{
    FLAG_Init();
    while (!is_over) {
        FLAG_Obj A;
        FLAG_Obj_create(FLAG_DOUBLE, 4, 4, &A);
        FLAG_Set(FLAG_ZERO, A);
        FLAG_Trmm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_UNIT_DIAG, FLAG_ONE, A,
                  A);
        FLAG_Obj_free(&A);
    }
    FLAG_Finalize();
    return unused;
}

static bool forked_amid_calls(void)
{
    pthread_t thread;
    bool right = pthread_create(&thread, NULL, keep_busy, NULL) == 0;
    for (int round = 0; round < 300 && right; round++)
        right = in_a_child(small);
    is_over = true;
    return right && pthread_join(thread, NULL) == 0;
}

static const struct scene {
    const char *name;
    bool (*play)(void);
} scenes[] = {{"plain", plain},
              {"nested", nested},
              {"forked", forked},
              {"forked_after_own_threads", forked_after_own_threads},
              {"forked_early", forked_early},
              {"forked_amid_calls", forked_amid_calls}};

/* ---- The tests ---- */

static void play(const char *scene, const char *settings)
{
    must_run("FLAG_BACKEND=host OMP_WAIT_POLICY=passive TEST_SCENE=%s %s /proc/%d/exe 2>&1", scene,
             settings, (int)getpid());
}

TEST(openmp_may_have_fewer_threads_than_it_names)
{
    play("plain", "OMP_NUM_THREADS=4 OMP_THREAD_LIMIT=2");
    play("plain", "OMP_NUM_THREADS=3 OMP_DYNAMIC=true");
    play("plain", "OMP_NUM_THREADS=4 OMP_MAX_ACTIVE_LEVELS=0");
    play("nested", "OMP_NUM_THREADS=4,4 OMP_THREAD_LIMIT=3");
}

TEST(the_settings_of_blis_do_no_harm)
{
    play("plain", "BLIS_NUM_THREADS=4 OMP_THREAD_LIMIT=2");
    play("plain", "BLIS_JC_NT=2 BLIS_IC_NT=3 OMP_THREAD_LIMIT=2");
}

TEST(a_child_does_not_wait_for_its_parents_threads)
{
    play("forked", "OMP_NUM_THREADS=2");
    play("forked_after_own_threads", "OMP_NUM_THREADS=2");
}

TEST(the_child_of_a_single_thread_may_have_several)
{
    play("forked_early", "OMP_NUM_THREADS=2");
}

/* The sanitizer's own allocator is not safe across such a fork. */
TEST(a_child_inherits_no_lock)
{
    if (SANITIZER_FLAGS[0] != '\0')
        skip();
    play("forked_amid_calls", "");
}

int main(int argc, char **argv)
{
    const char *name = getenv("TEST_SCENE");
    for (size_t k = 0; name != NULL && k < COUNT(scenes); k++)
        if (strcmp(name, scenes[k].name) == 0)
            return !scenes[k].play();
    if (name != NULL)
        return EXIT_FAILURE;

    const struct CMUnitTest tests[] = {
        library_test(openmp_may_have_fewer_threads_than_it_names),
        library_test(the_settings_of_blis_do_no_harm),
        library_test(a_child_does_not_wait_for_its_parents_threads),
        library_test(the_child_of_a_single_thread_may_have_several),
        library_test(a_child_inherits_no_lock),
    };
    return RUN_TESTS(tests, argc, argv);
}
