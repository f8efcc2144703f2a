/* Whole programs that run out of memory, and how much the library takes and keeps. */
#include <malloc.h>

#include "support/factor/band.h"
#include "support/harness.h"
#include "support/runtime/allocator.h"
#include "support/runtime/workload.h"
#include "support/scratch.h"

typedef struct program {
    const char *name;
    workload *run;
} program;

#define NAMED(run)                                                                                 \
    {                                                                                              \
#run, run                                                                                  \
    }
static const program programs[] = {
    NAMED(compute),         NAMED(compute_band),        NAMED(update_basis),
    NAMED(compute_sparse),  NAMED(compute_qr),          NAMED(compute_lstsq),
    NAMED(compute_program), NAMED(compute_quantile),    NAMED(compute_band_factors),
    NAMED(solve_bands),     NAMED(solve_mixed),         NAMED(compute_batch),
    NAMED(compute_members), NAMED(compute_updates),     NAMED(compute_paths),
    NAMED(compute_cg),      NAMED(compute_constrained), NAMED(compute_spectra)};

/* Returns whether the program made that many allocations. If so it must fail for want of memory.
   Each context must give the right answer in the end: a fresh one at once, and the test's own in
   the run that gets all its memory. */
static bool fail_allocation(const program *tried, long number, bool is_fresh, const answer *right)
{
    FLAG_Context *context = NULL;
    answer result;
    describe_case("%s, where allocation %ld fails", tried->name, number);
    allocator.requested = 0;
    allocator.doomed = number;
    FLAG_Error error = FLAG_SUCCESS;
    if (is_fresh)
        error = FLAG_Context_create(FLAG_Get_backend(), -1, &context);
    if (context != NULL)
        assert_success(FLAG_Set_context(context));
    if (error == FLAG_SUCCESS)
        error = tried->run(&result);
    allocator.doomed = NO_REQUEST;

    const bool reached = allocator.requested > number;
    if (reached)
        assert_error(error, FLAG_ERROR_MEMORY, "FLAG_");
    if (!reached || context != NULL) {
        assert_success(reached ? tried->run(&result) : error);
        assert_memory_equal(result.parts, right->parts, sizeof result.parts);
    }
    if (context != NULL)
        assert_success(FLAG_Context_free(context));
    return reached;
}

/* The first run fills what the library keeps for good. From there on nothing may pile up. A fresh
   context is slow to make on a GPU, so there only the program that needs all its parts gets one. */
TEST(each_allocation_of_a_program_fails_in_turn)
{
    for (const program *tried = programs; tried < programs + COUNT(programs); tried++) {
        answer right;
        assert_success(tried->run(&right));
        const long kept = allocator.outstanding;
        long number = 0;
        for (bool reached = true; reached; number++) {
            reached = fail_allocation(tried, number, !on_gpu() || tried->run == compute, &right);
            assert_that(allocator.outstanding == kept);
        }
        assert_that(number > 5);
    }
}

static void run_mixed_programs(size_t count)
{
    answer result;
    for (size_t k = 0; k < count; k++) /* each round has another stride */
        assert_success(programs[k * (k / COUNT(programs) + 1) % COUNT(programs)].run(&result));
}

/* A program makes about twenty calls. The C library's count also sees CUDA's events and graphs,
   and may swing by what its allocator keeps at hand. */
TEST(ten_thousand_mixed_operations_leak_nothing)
{
    enum { WARM_UP = 200, PROGRAMS = 600, SWING_BYTES = 64 << 10 };
    run_mixed_programs(WARM_UP);
    const long kept = allocator.outstanding;
    const size_t used = mallinfo2().uordblks;
    run_mixed_programs(PROGRAMS);
    assert_that(allocator.outstanding == kept);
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
    allocator.largest = 0;
    assert_success(FLAG_Solve(FLAG_METHOD_LU, FLAG_REFINE, A, b, x, NULL));
    assert_that(allocator.largest <= (size_t)n * sizeof(double[8]));
}

TEST(the_workspace_of_a_long_qr_is_modest)
{
    const FLAG_Dim m = on_gpu() ? 1 << 26 : 1 << 22;
    const FLAG_Obj A = scratch_object(FLAG_DOUBLE, m, 2), t = scratch_object(FLAG_DOUBLE, 1, 1);
    const FLAG_Obj x = FLAG_Obj_view(A, 0, 0, m, 1), y = FLAG_Obj_view(A, 0, 1, m, 1);
    assert_success(FLAG_Set(FLAG_ONE, A));
    allocator.largest = 0;
    assert_success(FLAG_QR(x, t));
    assert_success(FLAG_QR_apply_Q(FLAG_LEFT, FLAG_TRANSPOSE, x, t, y));
    assert_success(FLAG_QR_form_Q(x, t, x));
    assert_that(allocator.largest <= (size_t)m * sizeof(double) / 4);
}

/* Records of freed objects are used again, so it takes many objects to need a new one. */
TEST(the_record_of_an_object_cannot_be_allocated)
{
    FLAG_Obj objects[64];
    size_t made = 0;
    FLAG_Error error = FLAG_SUCCESS;
    allocator.doomed = allocator.requested;
    while (made < COUNT(objects) && error == FLAG_SUCCESS)
        error = FLAG_Obj_create_without_buffer(FLAG_FLOAT, 1, 1, &objects[made++]);
    allocator.doomed = NO_REQUEST;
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
        allocator.requested = 0;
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
    assert_int_equal(allocator.requested, 0);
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
    allocator.requested = 0;
    const FLAG_Dim all = trace_calls(A, FLAG_SUCCESS);
    const long needed = allocator.requested, kept = allocator.outstanding;
    assert_that(needed > 4);
    for (long number = 0; number < needed; number++) {
        describe_case("allocation %ld fails", number);
        allocator.doomed = allocator.requested + number;
        assert_that(trace_calls(A, FLAG_ERROR_MEMORY) < all);
        allocator.doomed = NO_REQUEST;
    }
    assert_that(trace_calls(A, FLAG_SUCCESS) == all && allocator.outstanding == kept);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(each_allocation_of_a_program_fails_in_turn),
        library_test(ten_thousand_mixed_operations_leak_nothing),
        library_test(a_long_band_is_solved_in_memory_of_its_own_size),
        library_test(the_workspace_of_a_long_qr_is_modest),
        library_test(the_record_of_an_object_cannot_be_allocated),
        library_test(asynchronous_factorizations_allocate_nothing_after_warm_up),
        library_test(a_trace_without_memory_loses_events_but_no_work),
    };
    return RUN_TESTS(tests, argc, argv);
}
