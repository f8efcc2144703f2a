/* What every test program starts from: cmocka, a context in its default state, and assertions on
   the library's status. A program takes one optional argument, a pattern for its tests' names. */
#ifndef TEST_HARNESS_H
#define TEST_HARNESS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <flag.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

static inline FLAG_Dim least(FLAG_Dim a, FLAG_Dim b)
{
    return a < b ? a : b;
}

#define FOR_EACH_UPLO(uplo)                                                                        \
    for (FLAG_Uplo uplo = FLAG_LOWER_TRIANGULAR; (uplo) <= FLAG_UPPER_TRIANGULAR; (uplo)++)
#define FOR_EACH_TRANS(trans)                                                                      \
    for (FLAG_Trans trans = FLAG_NO_TRANSPOSE; (trans) <= FLAG_CONJ_NO_TRANSPOSE; (trans)++)
#define FOR_EACH_STRATEGY(strategy)                                                                \
    for (FLAG_Strategy strategy = FLAG_STRATEGY_DEVICE; (strategy) <= FLAG_STRATEGY_IMP2;          \
         (strategy)++)
#define FOR_EACH_EVENT(k) for (FLAG_Dim k = 0; FLAG_Trace_event(k) != NULL; (k)++)

/* The host backend ignores the option, so it takes the first value alone. */
#define FOR_EACH_KERNELS(kernels)                                                                  \
    for (FLAG_Kernels kernels = FLAG_KERNELS_AUTO;                                                 \
         (kernels) <= (on_gpu() ? FLAG_KERNELS_PORTABLE : FLAG_KERNELS_AUTO); (kernels)++)

/* Sets FLAG's own kernels, and then the portable ones. */
#define FOR_EACH_OWN_KERNELS(kernels)                                                              \
    for (FLAG_Kernels kernels = FLAG_KERNELS_OWN;                                                  \
         (kernels) <= FLAG_KERNELS_PORTABLE && (assert_success(FLAG_Set_kernels(kernels)), true);  \
         (kernels)++)

/* Defines a test that takes no state from cmocka. */
#define TEST(name) static void name(void **state __attribute__((unused)))

/* Entries for a table of tests. A library test starts with default options, fixed seeds and no
   kept error, and must leave none. A GPU test is the same, but is skipped on the host backend; its
   function need not exist in a build without CUDA. */
#define library_test(function) cmocka_unit_test_setup_teardown(function, enter_test, leave_test)
#ifdef FLAG_WITH_CUDA
#define gpu_test(function)                                                                         \
    ((struct CMUnitTest){#function, run_on_gpu, enter_test, leave_test,                            \
                         &(CMUnitTestFunction){function}})
#else
#define gpu_test(function)                                                                         \
    ((struct CMUnitTest){#function, run_on_gpu, enter_test, leave_test, NULL})
#endif

int enter_test(void **state);
int leave_test(void **state);
void run_on_gpu(void **state);

/* The body of main: returns its exit status. */
#define RUN_TESTS(tests, argc, argv) run_test_table(tests, COUNT(tests), argc, argv)
int run_test_table(const struct CMUnitTest *tests, size_t count, int argc, char **argv);

bool on_gpu(void);

/* Skips the test on the host backend. Under FLAG_BACKEND=cuda it fails instead. */
void require_gpu(void);

/* Names the case in hand. The assertions below quote it. */
void describe_case(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define fail_case(...) fail_case_at(__FILE__, __LINE__, __VA_ARGS__)
_Noreturn void fail_case_at(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#define assert_that(condition) ((condition) ? (void)0 : fail_case("%s is false", #condition))

#define assert_success(call) assert_success_at(__FILE__, __LINE__, call)
void assert_success_at(const char *file, int line, FLAG_Error returned);

/* The call returned some error, which is also kept. Clears the status. */
#define assert_fails(call) assert_that(is_kept_error(call))
bool is_kept_error(FLAG_Error returned);

/* The call returned `code`, which is also kept, with a message that holds each of the strings that
   follow (one at least). Clears the status. */
#define assert_error(call, code, ...)                                                              \
    assert_error_at(__FILE__, __LINE__, call, code, (const char *const[]){__VA_ARGS__, NULL})
void assert_error_at(const char *file, int line, FLAG_Error returned, FLAG_Error code,
                     const char *const *words);

#endif
