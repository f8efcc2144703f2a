/* Tall matrices at the sizes for which FLAG_QR picks CholeskyQR2. */
#include "support/element.h"
#include "support/factor/qr.h"
#include "support/factor/tall.h"
#include "support/harness.h"
#include "support/runtime/graph.h"
#include "support/runtime/ledger.h"
#include "support/scratch.h"

typedef enum input {
    RANDOM,
    POSITIVE, /* in [0, 2), so that the rounding errors of long sums do not cancel */
    REPEATED, /* the last column is the one before it */
    ZERO      /* or zero */
} input;

/* Marked, as support/factor/tall.h says, and made where it lives. */
static FLAG_Obj large_input(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, input kind)
{
    describe_case("input %d, %s, %ld x %ld, async %d", kind, type_name(type), m, n,
                  FLAG_Get_async());
    const FLAG_Obj A = scratch_object(type, m, n);
    assert_success(FLAG_Random_matrix(A));
    if (kind == POSITIVE) {
        const FLAG_Obj ones = scratch_object(type, m, n);
        assert_success(FLAG_Set(FLAG_ONE, ones));
        assert_success(FLAG_Axpy(FLAG_ONE, ones, A));
    }
    if (kind == REPEATED)
        assert_success(
            FLAG_Copy(FLAG_Obj_view(A, 0, n - 2, m, 1), FLAG_Obj_view(A, 0, n - 1, m, 1)));
    if (kind == ZERO)
        assert_success(FLAG_Set(FLAG_ZERO, FLAG_Obj_view(A, 0, n - 1, m, 1)));
    assert_success(FLAG_Set_to_identity(FLAG_Obj_view(A, 0, 0, m, 1)));
    return A;
}

static void check_default(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, input kind, bool by_cholqr)
{
    const FLAG_Obj A = large_input(type, m, n, kind), F = duplicate(A), t = taus_object(A);
    assert_success(FLAG_QR(F, t));
    assert_success(FLAG_Sync());
    assert_that(was_reconstructed(t) == by_cholqr);
    check_large_qr(F, t, A);
    scratch_release();
}

/* On a GPU, the fused panel takes a narrow matrix of up to STRIP rows. */
enum { STRIP = 65536, TALL = STRIP + 1 };

TEST(the_default_picks_by_shape_and_strategy)
{
    FOR_EACH_TYPE (type) {
        FOR_EACH_MODE(async)
        {
            assert_success(FLAG_Set_async(async));
            check_default(type, TALL, 12, RANDOM, true);
            check_default(type, TALL, 12, REPEATED, !async);
            check_default(type, TALL, 12, ZERO, false);
            check_default(type, STRIP, 12, RANDOM, !on_gpu());
            check_default(type, 90, 60, RANDOM, false);
        }
    }
    assert_success(FLAG_Set_strategy(FLAG_STRATEGY_IMP2));
    check_default(FLAG_DOUBLE, TALL, 12, RANDOM, false);
}

TEST(lq_picks_by_the_shape_of_the_transpose)
{
    FOR_EACH_TYPE (type) {
        const FLAG_Obj A = large_input(type, TALL, 12, RANDOM), t = taus_object(A);
        const FLAG_Obj F = scratch_object(type, 12, TALL), back = duplicate(A);
        assert_success(FLAG_Copyt(FLAG_TRANSPOSE, A, F));
        assert_success(FLAG_LQ(F, t));
        assert_that(was_reconstructed(t));
        assert_success(FLAG_Copyt(FLAG_TRANSPOSE, F, back));
        assert_success(FLAG_Conjugate(t));
        check_large_qr(back, t, A);
        scratch_release();
    }
}

/* The check runs in double precision, so the errors that it sees are those of the factors. */
TEST(single_precision_holds_over_a_million_rows)
{
    enum { M = 1000000, N = 4 };
    for (input kind = RANDOM; kind <= ZERO; kind++) {
        const FLAG_Obj A = large_input(FLAG_FLOAT, M, N, kind), t = taus_object(A);
        const dense before = contents(A);
        assert_success(FLAG_QR(A, t));
        assert_that(kind == REPEATED || was_reconstructed(t) == (kind != ZERO));
        check_qr_factors(FLAG_FLOAT, before, contents(A), contents(t));
        scratch_release();
    }
}

TEST(choleskyqr2_needs_no_copy)
{
    const FLAG_Dim m = on_gpu() ? 1000000 : 40000, n = 20;
    const FLAG_Obj A = large_input(FLAG_DOUBLE, m, n, RANDOM), t = taus_object(A);
    ledger_open(NO_REFUSAL);
    const FLAG_Error error = FLAG_QR(A, t);
    assert_that(ledger_close().largest_bytes < sizeof(double) * (size_t)(m * n) / 2);
    assert_success(error);
}

TEST(the_same_input_gives_the_same_bits)
{
    const FLAG_Obj A = large_input(FLAG_DOUBLE, 40000, 20, RANDOM), t = taus_object(A);
    const FLAG_Obj first = duplicate(A), F = duplicate(A);
    assert_success(FLAG_QR(first, t));
    FOR_EACH_MODE(async)
    {
        assert_success(FLAG_Set_async(async));
        assert_success(FLAG_Copy(A, F));
        assert_success(FLAG_QR(F, t));
        assert_success(FLAG_Axpy(FLAG_MINUS_ONE, first, F));
        assert_that(norm_by(FLAG_Max_abs_value, F) == 0);
    }
}

/* The blocks fill more than one batch. On a GPU the longer ones take turns. */
TEST(tsqr_takes_a_long_matrix)
{
    const FLAG_Obj A = large_input(FLAG_DOUBLE, 300001, 16, REPEATED), t = taus_object(A);
    for (FLAG_Dim nb = 512; nb <= 8192; nb *= 16) {
        const FLAG_Obj F = duplicate(A);
        assert_success(FLAG_QR_tsqr(F, t, nb));
        check_large_qr(F, t, A);
    }
}

/* On the host a longer batch would leave the cache between one call and the next. */
TEST(the_batches_of_tsqr_suit_the_device)
{
    enum { MB = 250, BLOCKS = 200, N = 8, BLOCK_BYTES = sizeof(double) * MB * N };
    const FLAG_Obj A = large_input(FLAG_DOUBLE, (FLAG_Dim)BLOCKS * MB, N, RANDOM);
    const FLAG_Obj S = scratch_object(FLAG_DOUBLE, (FLAG_Dim)BLOCKS * N, N);
    const FLAG_Obj t = scratch_object(FLAG_DOUBLE, (FLAG_Dim)BLOCKS * N, 1);
    ledger_open(NO_REFUSAL);
    FLAG_TSQR_factor_blocks(A, t, S, MB, N);
    const FLAG_Error error = FLAG_TSQR_apply_blocks(A, t, S, MB);
    assert_in_range(ledger_close().largest_bytes, 2 * BLOCK_BYTES,
                    FLAG_Batch_bytes() + BLOCK_BYTES);
    assert_success(error);
}

#ifdef FLAG_WITH_CUDA
TEST(the_shapes_of_the_benchmark_take_either_way)
{
    static const FLAG_Dim shapes[][2] = {
        {31000, 500}, {126000, 500}, {1000000, 32}, {1000000, 128}};
    for (size_t k = 0; k < COUNT(shapes); k++) {
        FOR_EACH_MODE(async)
        {
            assert_success(FLAG_Set_async(async));
            check_default(FLAG_DOUBLE, shapes[k][0], shapes[k][1], RANDOM, true);
            check_default(FLAG_DOUBLE, shapes[k][0], shapes[k][1], REPEATED, !async);
        }
    }
}

TEST(each_replay_of_a_graph_makes_its_own_choice)
{
    enum { M = 40000, N = 70 };
    static const input inputs[] = {RANDOM, REPEATED, POSITIVE};
    assert_success(FLAG_Set_context(scratch_context(FLAG_BACKEND_CUDA)));
    assert_success(FLAG_Set_async(true));
    const FLAG_Obj F = large_input(FLAG_DOUBLE, M, N, RANDOM), t = taus_object(F);
    assert_success(FLAG_QR(F, t)); /* to load the kernels */
    assert_success(FLAG_Sync());

    cudaStream_t stream = FLAG_Get_stream();
    begin_capture(stream);
    cudaGraphExec_t qr = end_capture(stream, FLAG_QR(F, t));
    for (size_t k = 0; k < COUNT(inputs); k++) {
        const FLAG_Obj A = large_input(FLAG_DOUBLE, M, N, inputs[k]);
        assert_success(FLAG_Copy(A, F));
        assert_cuda(cudaGraphLaunch(qr, stream));
        assert_success(FLAG_Sync());
        assert_that(was_reconstructed(t) == (inputs[k] != REPEATED));
        check_large_qr(F, t, A);
    }
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(the_default_picks_by_shape_and_strategy),
        library_test(lq_picks_by_the_shape_of_the_transpose),
        library_test(single_precision_holds_over_a_million_rows),
        library_test(choleskyqr2_needs_no_copy),
        library_test(the_same_input_gives_the_same_bits),
        library_test(tsqr_takes_a_long_matrix),
        library_test(the_batches_of_tsqr_suit_the_device),
        gpu_test(the_shapes_of_the_benchmark_take_either_way),
        gpu_test(each_replay_of_a_graph_makes_its_own_choice),
    };
    return RUN_TESTS(tests, argc, argv);
}
