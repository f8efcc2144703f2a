/* Each allocation fails in turn. The linker puts the wrappers below between the library and its
   allocators (see rules.mk). */
#include <stdio.h>

#include "support/band.h"
#include "support/files.h"
#include "support/harness.h"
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

enum { ORDER = 6 };

typedef struct answer {
    double parts[2 * 2 * ORDER * ORDER]; /* complex elements, with a gap after each */
} answer;

/* X := X plus a solution by LU, with a matrix that is large enough for
   look-ahead. */
static void add_lu_solution(FLAG_Obj X)
{
    enum { BLOCK = 16, LARGE = 2 * BLOCK + ORDER };
    FLAG_Obj A, p, B;
    FLAG_Obj_create(FLAG_DOUBLE_COMPLEX, LARGE, LARGE, &A);
    FLAG_Obj_create(FLAG_DOUBLE_COMPLEX, LARGE, ORDER, &B);
    FLAG_Obj_create(FLAG_INT, LARGE, 1, &p);
    FLAG_Random_matrix(A);
    FLAG_Random_matrix(B);
    FLAG_LU_piv_blk_var5(FLAG_Obj_transposed(A), p, BLOCK);
    FLAG_LU_piv(A, p);
    FLAG_LU_piv_solvet(FLAG_CONJ_TRANSPOSE, A, p, B, B);
    FLAG_Axpy(FLAG_ONE, FLAG_Obj_view(B, 0, 0, ORDER, ORDER), X);
    FLAG_Obj_free(&p);
    FLAG_Obj_free(&B);
    FLAG_Obj_free(&A);
}

/* A user's program that needs every kind of memory. Like a variant, it checks nothing on its way.
 */
static FLAG_Error compute(answer *result)
{
    const FLAG_Datatype type = FLAG_DOUBLE_COMPLEX;
    FLAG_Obj A, F, X, norm;
    *result = (answer){{0}};
    FLAG_Set_seed(1);
    FLAG_Obj_create(type, ORDER, ORDER, &A);
    FLAG_Obj_create(FLAG_DOUBLE, 1, 1, &norm);
    FLAG_Obj_create_without_buffer(type, ORDER, ORDER, &X);
    FLAG_Obj_attach_buffer(result->parts, 2, 2 * (FLAG_Dim)ORDER, &X);
    FLAG_Random_spd_matrix(FLAG_LOWER_TRIANGULAR, X);
    FLAG_Chol(FLAG_LOWER_TRIANGULAR, X);
    FLAG_Random_spd_matrix(FLAG_UPPER_TRIANGULAR, A);
    FLAG_Hermitianize(FLAG_UPPER_TRIANGULAR, A);
    FOR_EACH_STRATEGY (strategy) {
        FLAG_Set_strategy(strategy);
        FLAG_Obj_create_copy_of(FLAG_CONJ_TRANSPOSE, A, &F);
        FLAG_Chol(FLAG_UPPER_TRIANGULAR, F);
        if (strategy == FLAG_STRATEGY_DEVICE)
            FLAG_Chol_solve(FLAG_UPPER_TRIANGULAR, F, X, X);
        FLAG_Trinv(FLAG_UPPER_TRIANGULAR, FLAG_UNIT_DIAG, F);
        FLAG_Ttmm(FLAG_UPPER_TRIANGULAR, F);
        FLAG_Axpy(FLAG_ONE, F, X);
        FLAG_Obj_free(&F);
        if (strategy != FLAG_STRATEGY_IMP1)
            add_lu_solution(X);
    }
    FLAG_Norm_frob(A, norm);
    FLAG_Gemm(FLAG_CONJ_NO_TRANSPOSE, FLAG_TRANSPOSE, norm, A, A, FLAG_ONE, A);
    FLAG_Axpy(FLAG_ONE, A, X);
    FILE *sink = tmpfile();
    assert_that(sink != NULL);
    FLAG_Obj_fshow(sink, "", FLAG_Obj_transposed(A), "%g", "");
    fclose(sink);
    FLAG_Obj_free(&X);
    FLAG_Obj_free(&norm);
    FLAG_Obj_free(&A);
    return FLAG_Sync();
}

static bool go_on(FLAG_Obj A, FLAG_Obj t, FLAG_Dim steps, void *data)
{
    (void)A, (void)t, (void)data;
    return steps < 2;
}

/* Another, with every kind of QR. Its panels are wide enough for look-ahead and for recursion. */
static FLAG_Error compute_qr(answer *result)
{
    enum { BLOCK = 18, LARGE = 2 * BLOCK + ORDER };
    FLAG_Obj A, t;
    *result = (answer){{0}};
    FLAG_Set_seed(1);
    FLAG_Obj_create(FLAG_DOUBLE_COMPLEX, LARGE, LARGE, &A);
    FLAG_Obj_create(FLAG_DOUBLE_COMPLEX, LARGE, 1, &t);
    FLAG_Random_matrix(A);
    FLAG_Set(FLAG_ZERO, t);
    FLAG_Set_strategy(FLAG_STRATEGY_IMP2);
    FLAG_QR(A, t);
    FLAG_Set_strategy(FLAG_STRATEGY_DEVICE);
    FLAG_QR_blk_var2(A, t, BLOCK);
    FLAG_QR_watch(A, t, go_on, NULL, NULL);
    FLAG_LQ(A, t);
    FLAG_LQ_form_Q(A, t, A);
    const FLAG_Obj corner = FLAG_Obj_view(A, LARGE - ORDER, LARGE - ORDER, ORDER, ORDER);
    FLAG_get_from_Obj(&corner, result->parts);
    FLAG_Obj_free(&t);
    FLAG_Obj_free(&A);
    return FLAG_Sync();
}

/* Another, with least squares of rank one: tall, and wide with rows of two scales. */
static FLAG_Error compute_lstsq(answer *result)
{
    FLAG_Obj A, X;
    *result = (answer){{0}};
    FLAG_Obj_create(FLAG_DOUBLE, 3, 2, &A);
    FLAG_Obj_create(FLAG_DOUBLE, 3, 2, &X);
    FLAG_Set(FLAG_ONE, A);
    FLAG_Set(FLAG_ONE, X);
    FLAG_Set(FLAG_Scalar(100), FLAG_Obj_view(A, 0, 0, 3, 1));
    const FLAG_Obj top = FLAG_Obj_view(X, 0, 0, 2, 2);
    FLAG_Lstsq(A, X, top, FLAG_RANK_TOLERANCE, NULL, NULL);
    FLAG_Lstsq(FLAG_Obj_transposed(A), top, X, FLAG_RANK_TOLERANCE, NULL, NULL);
    FLAG_get_from_Obj(&X, result->parts);
    FLAG_Obj_free(&X);
    FLAG_Obj_free(&A);
    return FLAG_Sync();
}

/* Another, with both methods of quantile regression. */
static FLAG_Error compute_quantile(answer *result)
{
    FLAG_Obj A;
    *result = (answer){{0}};
    FLAG_Set_seed(1);
    FLAG_Obj_create(FLAG_DOUBLE, 12, 5, &A);
    FLAG_Random_matrix(A);
    const FLAG_Obj X = FLAG_Obj_view(A, 0, 0, 12, 2), y = FLAG_Obj_view(A, 0, 2, 12, 1);
    const FLAG_Obj both = FLAG_Obj_view(A, 0, 3, 2, 2);
    FLAG_Quantile_fit(FLAG_QUANTILE_SIMPLEX, 0.3, X, y, FLAG_Obj_view(A, 0, 3, 2, 1), NULL, NULL);
    FLAG_Quantile_fit(FLAG_QUANTILE_INTERIOR, 0.3, X, y, FLAG_Obj_view(A, 0, 4, 2, 1), NULL, NULL);
    FLAG_get_from_Obj(&both, result->parts);
    FLAG_Obj_free(&A);
    return FLAG_Sync();
}

/* Another, a linear program. Its columns are A, c, the bounds on rows and on x, and x and y. */
static FLAG_Error compute_program(answer *result)
{
    double given[] = {1, 3, 2, 1, -3, -2, 0, 0, 4, 6, 0, 0, 9, 9, 0, 0, 0, 0};
    FLAG_Obj P;
    FLAG_Simplex_outcome outcome;
    *result = (answer){{0}};
    FLAG_Obj_create(FLAG_DOUBLE, 2, 9, &P);
    FLAG_Obj_set_from_buffer(given, &P);
    const FLAG_Obj both = FLAG_Obj_view(P, 0, 7, 2, 2);
    FLAG_Simplex(FLAG_Obj_view(P, 0, 0, 2, 2), FLAG_Obj_view(P, 0, 2, 2, 1),
                 FLAG_Obj_view(P, 0, 3, 2, 2), FLAG_Obj_view(P, 0, 5, 2, 2),
                 FLAG_Obj_view(P, 0, 7, 2, 1), FLAG_Obj_view(P, 0, 8, 2, 1),
                 FLAG_SIMPLEX_DEFAULT_LIMIT, &outcome, NULL, NULL);
    FLAG_get_from_Obj(&both, result->parts);
    FLAG_Obj_free(&P);
    return FLAG_Sync();
}

/* Another, in which a band makes every journey. The file widens it twice, and then is not narrow.
 */
static FLAG_Error compute_band(answer *result)
{
    const char *path = scratch_file("A.mtx", BANNER("coordinate real general") "8 8 3\n1 1 1\n"
                                                                               "2 1 2\n3 5 3\n");
    const FLAG_Dim place = 7;
    const double value = 4;
    FLAG_Obj A, B, D;
    *result = (answer){{0}};
    FLAG_Obj_read_band(path, &A);
    FLAG_Obj_read_compact(path, &D);
    FLAG_Obj_create_copy_of(FLAG_NO_TRANSPOSE, A, &B);
    FLAG_Copy_entries_to_band(1, &place, &place, &value, A);
    FLAG_Gbmm(FLAG_TRANSPOSE, FLAG_ONE, B, D, FLAG_ONE, D);
    FLAG_get_from_Obj(&D, result->parts);
    FLAG_Copy_buffer_to_band(1, 0, result->parts, 2, A);
    FLAG_Copy_band_to_buffer(A, 1, 2, result->parts + 64, 4);
    FLAG_Obj_write(path, A);
    FILE *sink = tmpfile();
    assert_that(sink != NULL);
    FLAG_Obj_fshow(sink, "", A, "%g", "");
    fclose(sink);
    FLAG_Obj_free(&D);
    FLAG_Obj_free(&B);
    FLAG_Obj_free(&A);
    return FLAG_Sync();
}

/* Another, with a band that is too wide for the host's plain loops. */
static FLAG_Error factor_band(answer *result)
{
    enum { LENGTH = 70, WIDTH = 20, SIDES = 8 };
    FLAG_Obj A, F, p, t, B, X;
    *result = (answer){{0}};
    FLAG_Set_seed(1);
    FLAG_Obj_create_band(FLAG_DOUBLE, LENGTH, LENGTH, WIDTH, WIDTH, &A);
    FLAG_Obj_create_band(FLAG_DOUBLE, LENGTH, LENGTH, WIDTH, WIDTH, &F);
    FLAG_Obj_create(FLAG_INT, LENGTH, 1, &p);
    FLAG_Obj_create(FLAG_DOUBLE, LENGTH, 1, &t);
    FLAG_Obj_create(FLAG_DOUBLE, LENGTH, SIDES, &B);
    FLAG_Obj_create(FLAG_DOUBLE, LENGTH, SIDES, &X);
    FLAG_Band_random(A);
    FLAG_Random_matrix(B);
    FLAG_Set(FLAG_ZERO, p);
    FLAG_Band_copy(A, F);
    FLAG_Band_LU(F, p);
    FLAG_Band_LU_solve(FLAG_TRANSPOSE, F, p, B, X);
    FLAG_Band_copy(A, F);
    FLAG_Band_QR(F, t);
    FLAG_Band_QR_solve(F, t, X, X);
    const FLAG_Obj corner = FLAG_Obj_view(X, 0, 0, ORDER, ORDER);
    FLAG_get_from_Obj(&corner, result->parts);
    FLAG_Obj *const objects[] = {&X, &B, &t, &p, &F, &A};
    for (size_t k = 0; k < COUNT(objects); k++)
        FLAG_Obj_free(objects[k]);
    return FLAG_Sync();
}

/* Another, with each way of FLAG_Solve for a band: square, wide, and without full rank. */
static FLAG_Error solve_bands(answer *result)
{
    FLAG_Obj A, X;
    *result = (answer){{0}};
    FLAG_Obj_create(FLAG_DOUBLE, 3, 3, &A);
    FLAG_Obj_create(FLAG_DOUBLE, 3, 1, &X);
    FLAG_Set(FLAG_ONE, A);
    FLAG_Set(FLAG_ONE, X);
    const FLAG_Obj band = FLAG_Obj_as_band(A, 1, 1), top = FLAG_Obj_view(X, 0, 0, 2, 1);
    FLAG_Solve(FLAG_METHOD_AUTO, FLAG_REFINE, band, X, X, NULL);
    FLAG_Solve(FLAG_METHOD_AUTO, FLAG_NO_REFINE, FLAG_Obj_view(band, 0, 0, 2, 3), top, X, NULL);
    FLAG_Solve(FLAG_METHOD_BAND, FLAG_NO_REFINE, FLAG_Obj_view(A, 0, 0, 3, 2), X, top, NULL);
    FLAG_get_from_Obj(&X, result->parts);
    FLAG_Obj_free(&X);
    FLAG_Obj_free(&A);
    return FLAG_Sync();
}

/* Another, with a basis that is updated and then factored again. */
static FLAG_Error update_basis(answer *result)
{
    FLAG_Obj A;
    FLAG_Block_LU *lu = NULL;
    *result = (answer){{0}};
    FLAG_Set_seed(1);
    FLAG_Obj_create(FLAG_DOUBLE, ORDER, ORDER + 1, &A);
    FLAG_Random_matrix(A);
    const FLAG_Obj a = FLAG_Obj_view(A, 0, ORDER, ORDER, 1);
    FLAG_Block_LU_create(FLAG_Obj_view(A, 0, 0, ORDER, ORDER), NULL, &lu);
    FLAG_Block_LU_enter(lu, a, a);
    FLAG_Block_LU_replace(lu, 0, ORDER);
    FLAG_Block_LU_set_limit(lu, 2);
    FLAG_Block_LU_btran(lu, a, a);
    FLAG_get_from_Obj(&a, result->parts);
    FLAG_Block_LU_free(lu);
    FLAG_Obj_free(&A);
    return FLAG_Sync();
}

typedef FLAG_Error program(answer *result);

/* Returns whether the program made that many allocations. It must fail for want of memory, and
   then work in the same context. */
static bool fail_allocation(program *run, long number, const answer *right)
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
static void fail_each_allocation(program *run)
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
    fail_each_allocation(factor_band);
    fail_each_allocation(solve_bands);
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
        library_test(a_long_band_is_solved_in_memory_of_its_own_size),
        library_test(the_workspace_of_a_long_qr_is_modest),
        library_test(the_record_of_an_object_cannot_be_allocated),
        library_test(asynchronous_factorizations_allocate_nothing_after_warm_up),
        library_test(a_trace_without_memory_loses_events_but_no_work),
    };
    return RUN_TESTS(tests, argc, argv);
}
