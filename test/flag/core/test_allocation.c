/* Each allocation fails in turn. The linker puts the wrappers below between the library and its
   allocators (see rules.mk). */
#include <malloc.h>

#include "support/factor/band.h"
#include "support/harness.h"
#include "support/runtime/workload.h"
#include "support/scratch.h"

enum { NONE = -1 };

static long doomed = NONE; /* the number of the request that fails */
static long requested;
static long outstanding;
static size_t largest; /* of the requests, in bytes */

static bool may_allocate(size_t bytes)
{
    largest = bytes > largest ? bytes : largest;
    return requested++ != doomed;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker prescribes these names */
void *__real_flag_heap_allocate(size_t bytes);
void __real_flag_heap_release(void *memory);

void *__wrap_flag_heap_allocate(size_t bytes)
{
    void *memory = may_allocate(bytes) ? __real_flag_heap_allocate(bytes) : NULL;
    outstanding += memory != NULL;
    return memory;
}

void __wrap_flag_heap_release(void *memory)
{
    outstanding -= memory != NULL;
    __real_flag_heap_release(memory);
}

#ifdef FLAG_WITH_CUDA
#include <cuda_runtime_api.h>

#define WRAP_ALLOCATOR(name, parameters, arguments)                                                \
    cudaError_t __real_##name parameters;                                                          \
    cudaError_t __wrap_##name parameters                                                           \
    {                                                                                              \
        const cudaError_t error =                                                                  \
            may_allocate(bytes) ? __real_##name arguments : cudaErrorMemoryAllocation;             \
        outstanding += error == cudaSuccess && *memory != NULL;                                    \
        return error;                                                                              \
    }

#define WRAP_RELEASE(name, parameters, arguments)                                                  \
    cudaError_t __real_##name parameters;                                                          \
    cudaError_t __wrap_##name parameters                                                           \
    {                                                                                              \
        outstanding -= memory != NULL;                                                             \
        return __real_##name arguments;                                                            \
    }

WRAP_ALLOCATOR(cudaMalloc, (void **memory, size_t bytes), (memory, bytes))
WRAP_ALLOCATOR(cudaHostAlloc, (void **memory, size_t bytes, unsigned flags), (memory, bytes, flags))
WRAP_ALLOCATOR(cudaMallocFromPoolAsync,
               (void **memory, size_t bytes, cudaMemPool_t pool, cudaStream_t stream),
               (memory, bytes, pool, stream))
WRAP_RELEASE(cudaFree, (void *memory), (memory))
WRAP_RELEASE(cudaFreeHost, (void *memory), (memory))
WRAP_RELEASE(cudaFreeAsync, (void *memory, cudaStream_t stream), (memory, stream))
#endif
/* NOLINTEND(bugprone-reserved-identifier) */

/* Returns whether the program made that many allocations. It must fail for want of memory, and
   then work in the same context. */
static bool fail_allocation(workload *run, long number, const answer *right)
{
    FLAG_Context *context = NULL;
    answer result;
    describe_case("allocation %ld fails", number);
    requested = 0;
    doomed = number;
    FLAG_Error error = FLAG_Context_create(FLAG_Get_backend(), -1, &context);
    if (context != NULL) {
        assert_success(FLAG_Set_context(context));
        error = run(&result);
    }
    doomed = NONE;

    const bool reached = requested > number;
    if (reached)
        assert_error(error, FLAG_ERROR_MEMORY, "FLAG_");
    else
        assert_success(error);
    assert_success(run(&result));
    assert_memory_equal(result.parts, right->parts, sizeof result.parts);
    if (context != NULL)
        assert_success(FLAG_Context_free(context));
    return reached;
}

/* The first run fills what the library keeps for good. From there on nothing may pile up. */
static void fail_each_allocation(workload *run)
{
    answer right;
    assert_success(run(&right));
    const long kept = outstanding;
    long number = 0;
    for (bool reached = true; reached; number++) {
        reached = fail_allocation(run, number, &right);
        assert_that(outstanding == kept);
    }
    assert_that(number > 5);
}

TEST(each_allocation_fails_in_turn)
{
    fail_each_allocation(compute);
}

TEST(each_allocation_of_a_band_fails_in_turn)
{
    fail_each_allocation(compute_band);
}

TEST(each_allocation_of_a_block_lu_fails_in_turn)
{
    fail_each_allocation(update_basis);
    fail_each_allocation(compute_sparse);
}

TEST(each_allocation_of_qr_fails_in_turn)
{
    fail_each_allocation(compute_qr);
}

TEST(each_allocation_of_least_squares_fails_in_turn)
{
    fail_each_allocation(compute_lstsq);
}

TEST(each_allocation_of_a_linear_program_fails_in_turn)
{
    fail_each_allocation(compute_program);
    fail_each_allocation(compute_quantile);
}

TEST(each_allocation_of_a_band_solve_fails_in_turn)
{
    fail_each_allocation(compute_band_factors);
    fail_each_allocation(solve_bands);
}

TEST(each_allocation_of_a_mixed_solve_fails_in_turn)
{
    fail_each_allocation(solve_mixed);
}

TEST(each_allocation_of_a_batch_fails_in_turn)
{
    fail_each_allocation(compute_batch);
    fail_each_allocation(compute_members);
}

TEST(each_allocation_of_an_update_fails_in_turn)
{
    fail_each_allocation(compute_updates);
}

TEST(each_allocation_of_stepwise_regression_fails_in_turn)
{
    fail_each_allocation(compute_paths);
}

TEST(each_allocation_of_an_iterative_solver_fails_in_turn)
{
    fail_each_allocation(compute_cg);
    fail_each_allocation(compute_constrained);
}

TEST(each_allocation_of_a_spectrum_fails_in_turn)
{
    fail_each_allocation(compute_spectra);
}

static void run_mixed_programs(size_t count)
{
    static workload *const programs[] = {
        compute,       compute_qr,           compute_lstsq,       compute_quantile, compute_program,
        compute_band,  compute_band_factors, solve_bands,         update_basis,     compute_updates,
        compute_batch, compute_cg,           compute_constrained, compute_paths,    compute_sparse};
    answer result;
    for (size_t k = 0; k < count; k++) /* each round has another stride */
        assert_success(programs[k * (k / COUNT(programs) + 1) % COUNT(programs)](&result));
}

/* Each program makes more than ten calls. The C library's count also sees CUDA's events and graphs,
   and may swing by what its allocator keeps at hand. */
TEST(ten_thousand_mixed_operations_leak_nothing)
{
    enum { WARM_UP = 200, PROGRAMS = 1000, SWING_BYTES = 64 << 10 };
    run_mixed_programs(WARM_UP);
    const long kept = outstanding;
    const size_t used = mallinfo2().uordblks;
    run_mixed_programs(PROGRAMS);
    assert_that(outstanding == kept);
    assert_in_range(mallinfo2().uordblks, 0, used + SWING_BYTES);
}

TEST(a_long_band_is_solved_in_memory_of_its_own_size)
{
    const FLAG_Dim n = 100000;
    const FLAG_Obj A = scratch_band(FLAG_DOUBLE, n, n, 1, 1), b = scratch_object(FLAG_DOUBLE, n, 1);
    const FLAG_Obj x = scratch_object(FLAG_DOUBLE, n, 1);
    double *diagonal = scratch_memory((size_t)n * sizeof *diagonal);
    for (FLAG_Dim j = 0; j < n; j++)
        diagonal[j] = 3;
    assert_success(FLAG_Band_random(A));
    assert_success(FLAG_Copy_buffer_to_band(0, 0, diagonal, 1, A));
    assert_success(FLAG_Random_matrix(b));
    largest = 0;
    assert_success(FLAG_Solve(FLAG_METHOD_LU, FLAG_REFINE, A, b, x, NULL));
    assert_that(largest <= (size_t)n * sizeof(double[8]));
}

TEST(the_workspace_of_a_long_qr_is_modest)
{
    const FLAG_Dim m = on_gpu() ? 1 << 26 : 1 << 22;
    const FLAG_Obj A = scratch_object(FLAG_DOUBLE, m, 2), t = scratch_object(FLAG_DOUBLE, 1, 1);
    const FLAG_Obj x = FLAG_Obj_view(A, 0, 0, m, 1), y = FLAG_Obj_view(A, 0, 1, m, 1);
    assert_success(FLAG_Set(FLAG_ONE, A));
    largest = 0;
    assert_success(FLAG_QR(x, t));
    assert_success(FLAG_QR_apply_Q(FLAG_LEFT, FLAG_TRANSPOSE, x, t, y));
    assert_success(FLAG_QR_form_Q(x, t, x));
    assert_that(largest <= (size_t)m * sizeof(double) / 4);
}

/* Records of freed objects are used again, so it takes many objects to need a new one. */
TEST(the_record_of_an_object_cannot_be_allocated)
{
    FLAG_Obj objects[64];
    size_t made = 0;
    FLAG_Error error = FLAG_SUCCESS;
    doomed = requested;
    while (made < COUNT(objects) && error == FLAG_SUCCESS)
        error = FLAG_Obj_create_without_buffer(FLAG_FLOAT, 1, 1, &objects[made++]);
    doomed = NONE;
    assert_error(error, FLAG_ERROR_MEMORY, "FLAG_Obj_create_without_buffer");
    assert_error(FLAG_Obj_free(&objects[--made]), FLAG_ERROR_OBJECT, "FLAG_Obj_free");
    while (made > 0)
        assert_success(FLAG_Obj_free(&objects[--made]));
}

TEST(asynchronous_factorizations_allocate_nothing_after_warm_up)
{
    const FLAG_Obj A = scratch_object(FLAG_DOUBLE, 300, 300);
    const FLAG_Obj p = scratch_object(FLAG_INT, 300, 1), b = scratch_object(FLAG_DOUBLE, 300, 1);
    assert_success(FLAG_Set_async(true));
    for (int run = 0; run < 2; run++) {
        requested = 0;
        FOR_EACH_UPLO (uplo) {
            assert_success(FLAG_Random_spd_matrix(uplo, A));
            assert_success(FLAG_Chol(uplo, A));
        }
        assert_success(FLAG_Random_matrix(A));
        assert_success(FLAG_Random_matrix(b));
        assert_success(FLAG_LU_piv(A, p));
        assert_success(FLAG_LU_piv_solve(A, p, b, b));
        assert_success(FLAG_Sync());
    }
    assert_int_equal(requested, 0);
}

/* Returns the number of events that a trace of many small calls keeps. */
static FLAG_Dim trace_calls(FLAG_Obj A, FLAG_Error outcome)
{
    enum { CALLS = 500 };
    double sum = 0;
    assert_success(FLAG_Trace_start());
    for (int k = 0; k < CALLS; k++)
        assert_success(k == 0 ? FLAG_Set(FLAG_ONE, A)
                              : FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_ONE, A));
    assert_success(FLAG_Obj_get_scalar(A, &sum, NULL));
    assert_that(sum == CALLS);
    if (outcome == FLAG_SUCCESS)
        assert_success(FLAG_Trace_stop());
    else
        assert_error(FLAG_Trace_stop(), outcome, "FLAG_Trace_stop", "lost");

    FLAG_Dim count = 0;
    for (const FLAG_Event *event; (event = FLAG_Trace_event(count)) != NULL; count++)
        for (int j = 0; j < event->argument_count; j++)
            assert_that(FLAG_Trace_argument(event, j)->name != NULL);
    return count;
}

TEST(a_trace_without_memory_loses_events_but_no_work)
{
    const FLAG_Obj A = scratch_object(FLAG_DOUBLE, 1, 1);
    trace_calls(A, FLAG_SUCCESS);
    requested = 0;
    const FLAG_Dim all = trace_calls(A, FLAG_SUCCESS);
    const long needed = requested, kept = outstanding;
    assert_that(needed > 4);
    for (long number = 0; number < needed; number++) {
        describe_case("allocation %ld fails", number);
        doomed = requested + number;
        assert_that(trace_calls(A, FLAG_ERROR_MEMORY) < all);
        doomed = NONE;
    }
    assert_that(trace_calls(A, FLAG_SUCCESS) == all && outstanding == kept);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(each_allocation_fails_in_turn),
        library_test(each_allocation_of_a_band_fails_in_turn),
        library_test(each_allocation_of_a_block_lu_fails_in_turn),
        library_test(each_allocation_of_qr_fails_in_turn),
        library_test(each_allocation_of_least_squares_fails_in_turn),
        library_test(each_allocation_of_a_linear_program_fails_in_turn),
        library_test(each_allocation_of_a_band_solve_fails_in_turn),
        library_test(each_allocation_of_a_mixed_solve_fails_in_turn),
        library_test(each_allocation_of_a_batch_fails_in_turn),
        library_test(each_allocation_of_an_update_fails_in_turn),
        library_test(each_allocation_of_stepwise_regression_fails_in_turn),
        library_test(each_allocation_of_an_iterative_solver_fails_in_turn),
        library_test(each_allocation_of_a_spectrum_fails_in_turn),
        library_test(ten_thousand_mixed_operations_leak_nothing),
        library_test(a_long_band_is_solved_in_memory_of_its_own_size),
        library_test(the_workspace_of_a_long_qr_is_modest),
        library_test(the_record_of_an_object_cannot_be_allocated),
        library_test(asynchronous_factorizations_allocate_nothing_after_warm_up),
        library_test(a_trace_without_memory_loses_events_but_no_work),
    };
    return RUN_TESTS(tests, argc, argv);
}
