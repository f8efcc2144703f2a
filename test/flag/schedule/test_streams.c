/* The caller's streams, graphs and device memory. */
#include "support/element.h"
#include "support/factor/cholesky.h"
#include "support/factor/lu.h"
#include "support/factor/qr.h"
#include "support/harness.h"
#include "support/runtime/graph.h"
#include "support/scratch.h"

#ifdef FLAG_WITH_CUDA
#include "support/runtime/slow.h"

/* Large enough for an LU of several steps, with panels on several blocks of threads. */
enum { ORDER = 1100, ELEMENTS = ORDER * ORDER };

static void free_device_memory(void *memory)
{
    cudaFree(memory);
}

static FLAG_Obj in_callers_memory(void)
{
    void *memory = NULL;
    assert_cuda(cudaMalloc(&memory, ELEMENTS * sizeof(double)));
    scratch_defer(free_device_memory, memory);
    return scratch_attached(FLAG_DOUBLE, ORDER, ORDER, memory, 1, ORDER);
}

/* A context of its own on the caller's stream, a matrix A, and zeros in F. */
typedef struct scene {
    cudaStream_t stream, other_stream;
    FLAG_Obj A, F;
} scene;

static cudaError_t slowly_fill(const scene *s, int milliseconds)
{
    return slow_copy(s->stream, milliseconds, FLAG_Obj_buffer_at_view(s->F),
                     FLAG_Obj_buffer_at_view(s->A), ELEMENTS);
}

/* Ends with a warm-up, since loading a kernel may wait for the device. */
static scene set_the_scene(void)
{
    scene s = {.stream = scratch_stream(), .other_stream = scratch_stream()};
    assert_success(FLAG_Set_context(scratch_context(FLAG_BACKEND_CUDA)));
    assert_success(FLAG_Set_stream(s.stream));
    assert_ptr_equal(FLAG_Get_stream(), s.stream);
    s.A = in_callers_memory();
    s.F = in_callers_memory();
    assert_success(FLAG_Copy(positive_definite_object(FLAG_DOUBLE, ORDER), s.A));
    FOR_EACH_UPLO (uplo) {
        assert_cuda(slowly_fill(&s, 0));
        assert_success(FLAG_Chol(uplo, s.F));
    }
    assert_success(FLAG_Set(FLAG_ZERO, s.F));
    assert_success(FLAG_Sync());
    return s;
}

TEST(work_follows_a_slow_kernel_on_the_callers_stream)
{
    const scene s = set_the_scene();
    FOR_EACH_STRATEGY (strategy) {
        assert_success(FLAG_Set_strategy(strategy));
        assert_success(FLAG_Set(FLAG_ZERO, s.F));
        assert_cuda(slowly_fill(&s, 50));
        assert_success(factor(CHOL, FLAG_LOWER_TRIANGULAR, s.F, 0));
        check_large_factor(FLAG_LOWER_TRIANGULAR, s.F, duplicate(s.A));
    }
}

TEST(a_download_follows_a_slow_kernel)
{
    const scene s = set_the_scene();
    const dense A = contents(s.A);
    assert_cuda(slowly_fill(&s, 50));
    assert_close("F", FLAG_DOUBLE, contents(s.F), A);
}

TEST(work_on_a_new_stream_follows_that_on_the_old_one)
{
    const scene s = set_the_scene();
    assert_cuda(slowly_fill(&s, 50));
    assert_success(FLAG_Set_stream(s.other_stream));
    assert_success(FLAG_Chol(FLAG_LOWER_TRIANGULAR, s.F));
    check_large_factor(FLAG_LOWER_TRIANGULAR, s.F, s.A);
}

TEST(asynchronous_calls_return_while_the_stream_is_busy)
{
    const scene s = set_the_scene();
    assert_success(FLAG_Set_async(true));
    assert_cuda(slowly_fill(&s, 200));
    assert_success(FLAG_Chol(FLAG_LOWER_TRIANGULAR, s.F));
    assert_success(FLAG_Status());
    assert_int_equal(cudaStreamQuery(s.stream), cudaErrorNotReady);
    assert_success(FLAG_Sync());
    assert_cuda(cudaStreamQuery(s.stream));
    check_large_factor(FLAG_LOWER_TRIANGULAR, s.F, s.A);
}

TEST(scalars_on_the_device_are_not_read_back)
{
    const scene s = set_the_scene();
    const FLAG_Obj alpha = FLAG_Obj_view(s.F, 0, 0, 1, 1), C = duplicate(s.A);
    for (int milliseconds = 0; milliseconds <= 200; milliseconds += 200) {
        assert_success(FLAG_Sync());
        assert_cuda(slowly_fill(&s, milliseconds));
        assert_success(FLAG_Inv_scal(alpha, C));
        assert_success(FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_TRANSPOSE, alpha, s.A, s.A, alpha, C));
    }
    assert_int_equal(cudaStreamQuery(s.stream), cudaErrorNotReady);
}

TEST(a_captured_factorization_replays_with_its_true_status)
{
    const scene s = set_the_scene();
    FOR_EACH_UPLO (uplo) {
        begin_capture(s.stream);
        cudaGraphExec_t chol = end_capture(s.stream, FLAG_Chol(uplo, s.F));
        for (int replay = 0; replay < 3; replay++) {
            describe_case("uplo %d, replay %d", uplo, replay);
            assert_success(FLAG_Copy(s.A, s.F));
            assert_cuda(cudaGraphLaunch(chol, s.stream));
            assert_success(FLAG_Sync());
            check_large_factor(uplo, s.F, duplicate(s.A));

            assert_success(FLAG_Copy(s.A, s.F));
            assert_success(FLAG_Set(FLAG_MINUS_ONE, FLAG_Obj_view(s.F, 299, 299, 1, 1)));
            assert_cuda(cudaGraphLaunch(chol, s.stream));
            assert_error(FLAG_Sync(), FLAG_ERROR_NOT_POSITIVE_DEFINITE, "column 300");
        }
    }
}

TEST(a_captured_batch_replays_with_each_members_status)
{
    const scene s = set_the_scene();
    const FLAG_Obj A = scratch_batch(FLAG_DOUBLE, 40, 40, 3);
    assert_success(FLAG_Set_to_identity(A));
    assert_success(FLAG_Chol(FLAG_LOWER_TRIANGULAR, A));
    begin_capture(s.stream);
    cudaGraphExec_t chol = end_capture(s.stream, FLAG_Chol(FLAG_LOWER_TRIANGULAR, A));
    for (FLAG_Dim bad = 0; bad < 3; bad++) {
        FLAG_Dim columns[3];
        assert_success(FLAG_Set_to_identity(A));
        assert_success(FLAG_Set(FLAG_ZERO, FLAG_Obj_view(FLAG_Obj_member(A, bad), 36, 36, 1, 1)));
        assert_cuda(cudaGraphLaunch(chol, s.stream));
        assert_error(FLAG_Sync(), FLAG_ERROR_NOT_POSITIVE_DEFINITE,
                     scratch_text("column 37 in member %ld", bad));
        assert_success(FLAG_Batch_status(A, NULL, columns));
        for (FLAG_Dim k = 0; k < 3; k++)
            assert_int_equal(columns[k], k == bad ? 37 : 0);
    }
}

/* The pivots and the sides of a system with the scene's matrix. */
typedef struct equations {
    FLAG_Obj p, B, X;
} equations;

static void draw_system(const scene *s, const equations *e)
{
    assert_success(FLAG_Random_matrix(s->A));
    assert_success(FLAG_Random_matrix(e->B));
    assert_success(FLAG_Copy(s->A, s->F));
}

static FLAG_Error solve_by_lu(const scene *s, const equations *e)
{
    FLAG_LU_piv(s->F, e->p);
    FLAG_LU_piv_solve(s->F, e->p, e->B, e->X);
    return FLAG_Status();
}

/* X is read first, and by the stream's owner, who knows nothing of a second lane. */
static void check_system(const scene *s, const equations *e)
{
    double solution[ORDER];
    assert_cuda(cudaMemcpyAsync(solution, FLAG_Obj_buffer_at_view(e->X), sizeof solution,
                                cudaMemcpyDeviceToHost, s->stream));
    assert_cuda(cudaStreamSynchronize(s->stream));
    assert_success(FLAG_Sync());
    check_solution(FLAG_DOUBLE, contents(s->A), from_rows(ORDER, 1, solution),
                   contents(FLAG_Obj_view(e->B, 0, 0, ORDER, 1)));
    check_large_lu(lu_named("piv"), s->F, e->p, s->A);
}

/* Ends with a warm-up too. */
static equations set_up_equations(const scene *s, FLAG_Dim sides)
{
    const equations e = {pivots_object(s->A), scratch_object(FLAG_DOUBLE, ORDER, sides),
                         scratch_object(FLAG_DOUBLE, ORDER, sides)};
    assert_success(FLAG_Set_async(true));
    draw_system(s, &e);
    assert_success(solve_by_lu(s, &e));
    assert_success(FLAG_Sync());
    return e;
}

TEST(an_asynchronous_lu_and_solve_queue_behind_a_slow_kernel)
{
    const scene s = set_the_scene();
    const equations e = set_up_equations(&s, 1);
    assert_success(FLAG_Random_matrix(s.A));
    assert_cuda(slowly_fill(&s, 200));
    assert_success(solve_by_lu(&s, &e));
    assert_int_equal(cudaStreamQuery(s.stream), cudaErrorNotReady);
    check_system(&s, &e);
}

TEST(a_captured_lu_and_solve_replay_on_new_data)
{
    const scene s = set_the_scene();
    for (FLAG_Dim sides = 1; sides <= 20; sides += 19) {
        const equations e = set_up_equations(&s, sides);
        begin_capture(s.stream);
        cudaGraphExec_t solve = end_capture(s.stream, solve_by_lu(&s, &e));
        for (FLAG_Dim replay = 0; replay < 3; replay++) {
            describe_case("%ld right-hand sides, replay %ld", sides, replay);
            draw_system(&s, &e);
            assert_cuda(cudaGraphLaunch(solve, s.stream));
            check_system(&s, &e);

            const FLAG_Dim column = 100 + 400 * replay;
            draw_system(&s, &e);
            assert_success(FLAG_Set(FLAG_ZERO, FLAG_Obj_view(s.F, 0, column - 1, ORDER, 1)));
            assert_cuda(cudaGraphLaunch(solve, s.stream));
            assert_failure(FLAG_Sync(), FLAG_ERROR_SINGULAR, column);
        }
    }
}

static const char *const queued_qrs[] = {"QR", "QR_streams"};

/* The factors of F, and their Q. */
typedef struct orthogonal {
    const qr_method *how;
    FLAG_Obj t, Q;
} orthogonal;

static FLAG_Error factor_and_form_q(const scene *s, const orthogonal *o)
{
    factor_qr(o->how, s->F, o->t, 0);
    FLAG_QR_form_Q(s->F, o->t, o->Q);
    return FLAG_Status();
}

/* Ends with a warm-up too. */
static orthogonal set_up_qr(const scene *s, const char *name)
{
    const orthogonal o = {qr_named(name), taus_object(s->A), duplicate(s->A)};
    assert_success(FLAG_Set_async(true));
    assert_success(FLAG_Random_matrix(s->F));
    assert_success(factor_and_form_q(s, &o));
    assert_success(FLAG_Sync());
    return o;
}

/* Q^T A is R. */
static void check_factors_and_q(const scene *s, const orthogonal *o)
{
    const FLAG_Obj E = duplicate(s->F);
    assert_success(FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, E));
    assert_success(
        FLAG_Gemm(FLAG_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, o->Q, s->A, FLAG_ONE, E));
    assert_that(norm_by(FLAG_Norm1, E) <=
                THRESHOLD * ORDER * epsilon(FLAG_DOUBLE) / 2 * norm_by(FLAG_Norm1, s->A));
    check_large_qr(s->F, o->t, s->A);
}

/* A stream takes about a thousand launches before the caller must wait, so there are few steps. */
TEST(an_asynchronous_qr_queues_behind_a_slow_kernel)
{
    const scene s = set_the_scene();
    const FLAG_Dim widths[] = {400, 40};
    assert_success(FLAG_Set_async(true));
    for (size_t i = 0; i < COUNT(queued_qrs); i++) {
        const FLAG_Obj F = FLAG_Obj_view(s.F, 0, 0, ORDER, widths[i]), t = taus_object(F);
        for (int milliseconds = 0; milliseconds <= 200; milliseconds += 200) {
            assert_success(FLAG_Random_matrix(s.A));
            assert_success(FLAG_Sync());
            assert_cuda(slowly_fill(&s, milliseconds));
            assert_success(factor_qr(qr_named(queued_qrs[i]), F, t, 0));
        }
        assert_int_equal(cudaStreamQuery(s.stream), cudaErrorNotReady);
        check_large_qr(F, t, FLAG_Obj_view(s.A, 0, 0, ORDER, widths[i]));
    }
}

TEST(a_captured_qr_and_its_q_replay_on_new_data)
{
    const scene s = set_the_scene();
    for (size_t i = 0; i < COUNT(queued_qrs); i++) {
        const orthogonal o = set_up_qr(&s, queued_qrs[i]);
        begin_capture(s.stream);
        cudaGraphExec_t qr = end_capture(s.stream, factor_and_form_q(&s, &o));
        for (int replay = 0; replay < 3; replay++) {
            describe_case("FLAG_%s, replay %d", queued_qrs[i], replay);
            assert_success(FLAG_Random_matrix(s.A));
            assert_success(FLAG_Copy(s.A, s.F));
            assert_cuda(cudaGraphLaunch(qr, s.stream));
            check_factors_and_q(&s, &o);
        }
    }
}

TEST(attached_device_memory_is_used_in_place)
{
    const scene s = set_the_scene();
    const double before[2] = {4, 7};
    double after[2] = {0};
    void *memory = FLAG_Obj_buffer_at_view(s.F);
    assert_cuda(cudaMemcpyAsync(memory, before, sizeof before, cudaMemcpyHostToDevice, s.stream));
    assert_success(FLAG_Reset_counts());
    assert_success(FLAG_Chol(FLAG_LOWER_TRIANGULAR, FLAG_Obj_view(s.F, 0, 0, 1, 1)));
    assert_cuda(cudaMemcpy(after, memory, sizeof after, cudaMemcpyDeviceToHost));
    assert_that(after[0] == 2 && after[1] == 7);
    assert_that(FLAG_Get_count(FLAG_COUNT_UPLOADS) + FLAG_Get_count(FLAG_COUNT_DOWNLOADS) == 0);
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        gpu_test(work_follows_a_slow_kernel_on_the_callers_stream),
        gpu_test(a_download_follows_a_slow_kernel),
        gpu_test(work_on_a_new_stream_follows_that_on_the_old_one),
        gpu_test(asynchronous_calls_return_while_the_stream_is_busy),
        gpu_test(scalars_on_the_device_are_not_read_back),
        gpu_test(a_captured_factorization_replays_with_its_true_status),
        gpu_test(a_captured_batch_replays_with_each_members_status),
        gpu_test(an_asynchronous_lu_and_solve_queue_behind_a_slow_kernel),
        gpu_test(a_captured_lu_and_solve_replay_on_new_data),
        gpu_test(an_asynchronous_qr_queues_behind_a_slow_kernel),
        gpu_test(a_captured_qr_and_its_q_replay_on_new_data),
        gpu_test(attached_device_memory_is_used_in_place),
    };
    return RUN_TESTS(tests, argc, argv);
}
