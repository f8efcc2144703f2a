#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "chance.h"
#include "scratch.h"

static FLAG_Context *shared_context; /* made on first use: a GPU takes long to give one */
static char current_case[512];

int enter_test(void **state)
{
    (void)state;
    current_case[0] = '\0';
    chance_seed(1);
    if (shared_context == NULL) {
        assert_success(FLAG_Init());
        shared_context = FLAG_Get_context();
    }
    assert_success(FLAG_Set_context(shared_context));
    assert_success(FLAG_Set_strategy(FLAG_STRATEGY_DEVICE));
    assert_success(FLAG_Set_kernels(FLAG_KERNELS_AUTO));
    assert_success(FLAG_Set_thread_block(0, 0));
    assert_success(FLAG_Set_CG_kernels(FLAG_CG_GEMV_FUSED, FLAG_CG_DOT_BLAS, 0));
    assert_success(FLAG_Set_lookahead(true));
    assert_success(FLAG_Set_async(false));
    assert_success(FLAG_Set_reduction(FLAG_REDUCTION_AUTO));
    assert_success(FLAG_Set_stage_watcher(NULL, NULL));
    assert_success(FLAG_Set_seed(0));
    assert_success(FLAG_Reset_counts());
    FLAG_Status_clear();
    return 0;
}

int leave_test(void **state)
{
    (void)state;
    scratch_release();
    FLAG_Set_context(shared_context);
    if (FLAG_Sync() == FLAG_SUCCESS)
        return 0;
    print_error("the test left an error: %s\n", FLAG_Status_message());
    return -1;
}

void run_on_gpu(void **state)
{
    require_gpu();
    const CMUnitTestFunction *function = *state;
    (*function)(state);
}

int run_test_table(const struct CMUnitTest *tests, size_t count, int argc, char **argv)
{
    setenv("FLAG_TUNING", "off", true);
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    const int failures = _cmocka_run_group_tests(argv[0], tests, count, NULL, NULL);
    scratch_release();
    if (shared_context != NULL && FLAG_Finalize() != FLAG_SUCCESS)
        return EXIT_FAILURE;
    return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

bool on_gpu(void)
{
    return FLAG_Get_backend() == FLAG_BACKEND_CUDA;
}

void require_gpu(void)
{
    if (on_gpu())
        return;
    const char *wanted = getenv("FLAG_BACKEND");
    if (wanted != NULL && strcmp(wanted, "cuda") == 0)
        fail_case("FLAG_BACKEND is cuda, but the host backend runs");
    skip();
}

void describe_case(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(current_case, sizeof current_case, format, arguments);
    va_end(arguments);
}

void fail_case_at(const char *file, int line, const char *format, ...)
{
    char reason[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    if (current_case[0] != '\0')
        print_error("case: %s\n", current_case);
    print_error("%s\n", reason);
    _fail(file, line);
    abort();
}

void assert_success_at(const char *file, int line, FLAG_Error returned)
{
    if (returned != FLAG_SUCCESS)
        fail_case_at(file, line, "%s: %s", FLAG_Error_string(returned), FLAG_Status_message());
}

bool is_kept_error(FLAG_Error returned)
{
    return returned != FLAG_SUCCESS && FLAG_Status_clear() == returned;
}

void assert_error_at(const char *file, int line, FLAG_Error returned, FLAG_Error code,
                     const char *const *words)
{
    const FLAG_Error kept = FLAG_Status();
    char message[512];
    snprintf(message, sizeof message, "%s", FLAG_Status_message());
    FLAG_Status_clear();
    if (returned != code || kept != code)
        fail_case_at(file, line, "expected error %d, but %d was returned and %d kept: \"%s\"", code,
                     returned, kept, message);
    for (; *words != NULL; words++)
        if (strstr(message, *words) == NULL)
            fail_case_at(file, line, "\"%s\" lacks \"%s\"", message, *words);
}
