/* Eigenvalues and the SVD at the sizes of the default routes, and in every mode. */
#include <math.h>

#include "support/element.h"
#include "support/factor/members.h"
#include "support/runtime/graph.h"
#include "support/runtime/ledger.h"
#include "support/scratch.h"
#include "support/spectral/large.h"
#include "support/spectral/residuals.h"
#include "support/spectral/routes.h"

TEST(the_default_routes)
{
    const FLAG_Dim orders[] = {on_gpu() ? 301 : 70, on_gpu() ? 1031 : 130, on_gpu() ? 3100 : 0};
    FOR_EACH_TYPE (type)
        for (size_t k = 0; k < COUNT(orders); k++) {
            const FLAG_Dim n = orders[k];
            try_large_hevd(type, n);
            try_large_svd(type, n + n / 8, n);
            try_large_svd(type, n / 8, 3 * n);
            scratch_release();
        }
}

/* From these sizes on, a tall matrix takes its triangle from Gram matrices. */
TEST(tall_matrices_of_any_rank)
{
    enum { M = 8200, N = 40 };
    FOR_EACH_TYPE (type)
        for (int flaw = 0; flaw < 4; flaw++) {
            const FLAG_Obj A = random_object(type, M, N), last = FLAG_Obj_view(A, 0, N - 1, M, 1);
            const double factors[] = {1, sqrt(epsilon(type)), 0, 0};
            describe_case("%s, flaw %d", type_name(type), flaw);
            assert_success(FLAG_Scal(FLAG_Scalar(factors[flaw]), last));
            if (flaw < 3)
                assert_success(FLAG_Axpy(FLAG_ONE, FLAG_Obj_view(A, 0, 0, M, 1), last));
            check_svd_of(A);
            scratch_release();
        }
}

/* Gives the most workspace at one time. */
static size_t check_thin_svd(FLAG_Obj A, FLAG_Obj U)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(A);
    const FLAG_Dim n = FLAG_Obj_width(A);
    const FLAG_Obj F = duplicate(A), s = scratch_object(real_type(type), n, 1);
    const FLAG_Obj V = scratch_object(type, n, n);
    ledger_open(NO_REFUSAL);
    assert_success(FLAG_Svd(FLAG_SVD_VECTORS_MIN_COPY, FLAG_SVD_VECTORS_MIN_COPY, F, s, U, V));
    const size_t bytes = ledger_close().peak_bytes;
    check_large_singular_triplets(A, s, U, V);
    return bytes;
}

TEST(thin_vectors_by_rows_take_no_copy)
{
    const FLAG_Dim n = on_gpu() ? 601 : 67, m = n + n / 3;
    FOR_EACH_REDUCTION (way)
        FOR_EACH_TYPE (type) {
            describe_case("%s, reduction %d", type_name(type), way);
            const FLAG_Obj A = random_object(type, m, n);
            const size_t by_columns = check_thin_svd(A, scratch_object(type, m, n));
            const size_t by_rows =
                check_thin_svd(A, FLAG_Obj_transposed(random_object(type, n, m)));
            assert_that(by_rows < by_columns + (size_t)(m * n) * sizeof(float));
            scratch_release();
        }
}

TEST(a_few_columns_beyond_the_height_of_a_fused_panel)
{
    FOR_EACH_TYPE (type) {
        try_large_svd(type, on_gpu() ? 70000 : 9000, 3);
        scratch_release();
    }
}

/* ---- The same bits ---- */

typedef struct problem {
    bool is_svd;
    FLAG_Obj input, A, values, V;
} problem;

static problem new_problem(bool is_svd, FLAG_Datatype type, FLAG_Dim n, FLAG_Dim members)
{
    const FLAG_Dim m = is_svd ? 2 * n : n;
    const FLAG_Dim sizes[][2] = {{m, n}, {m, n}, {n, 1}, {n, n}};
    FLAG_Obj made[COUNT(sizes)];
    for (size_t k = 0; k < COUNT(sizes); k++) {
        const FLAG_Datatype own = k == 2 ? real_type(type) : type;
        made[k] = members > 0 ? scratch_batch(own, sizes[k][0], sizes[k][1], members)
                              : scratch_object(own, sizes[k][0], sizes[k][1]);
    }
    assert_success(FLAG_Random_matrix(made[0]));
    describe_case("SVD %d, %s, order %ld, %ld members, reduction %d", is_svd, type_name(type), n,
                  members, FLAG_Get_reduction());
    return (problem){is_svd, made[0], made[1], made[2], made[3]};
}

static FLAG_Error solve(const problem *p)
{
    FLAG_Copy(p->input, p->A);
    return p->is_svd ? FLAG_Svd(FLAG_SVD_VECTORS_MIN_OVERWRITE, FLAG_SVD_VECTORS_MIN_COPY, p->A,
                                p->values, p->V, p->V)
                     : FLAG_Hevd(FLAG_EVD_WITH_VECTORS, FLAG_LOWER_TRIANGULAR, p->A, p->values);
}

/* Of the last member. It clears them. */
typedef struct results {
    dense values, vectors;
} results;

static results take_results(const problem *p)
{
    assert_success(FLAG_Sync());
    const FLAG_Dim last = FLAG_Obj_member_count(p->A) - 1;
    const results taken = {members_of(p->values)[last], members_of(p->A)[last]};
    assert_success(FLAG_Set(FLAG_ZERO, p->values));
    return taken;
}

static void assert_same_results(results actual, results expected)
{
    assert_that(are_same(actual.values, expected.values));
    assert_that(are_same(actual.vectors, expected.vectors));
}

static void spoil(const problem *p)
{
    assert_success(FLAG_Set(FLAG_Scalar(NAN), FLAG_Obj_view(p->input, 2, 1, 1, 1)));
}

TEST(the_bits_repeat_and_asynchronous_mode_reads_nothing_back)
{
    FOR_EACH_REDUCTION (way)
        for (int c = 0; c < 4; c++) {
            const problem p = new_problem(c / 2, any_type(), on_gpu() ? 330 : 70, c % 2 ? 3 : 0);
            assert_success(FLAG_Set_async(false));
            assert_success(solve(&p));
            const results first = take_results(&p);
            for (int run = 0; run < (on_gpu() ? 6 : 2); run++) {
                assert_success(FLAG_Set_async(run % 2));
                assert_success(FLAG_Reset_counts());
                assert_success(solve(&p));
                assert_int_equal(FLAG_Get_count(FLAG_COUNT_DOWNLOADS), 0);
                assert_same_results(take_results(&p), first);
            }
            spoil(&p);
            assert_success(solve(&p));
            assert_error(FLAG_Sync(), FLAG_ERROR_SINGULAR, "not finite");
            scratch_release();
        }
}

#ifdef FLAG_WITH_CUDA
TEST(a_captured_call_replays)
{
    static const FLAG_Dim orders[] = {8, 200};
    for (FLAG_Reduction way = FLAG_REDUCTION_AUTO; way <= FLAG_REDUCTION_TWO_STAGES; way++)
        for (int c = 0; c < 8; c++) {
            cudaStream_t stream = scratch_stream();
            assert_success(FLAG_Set_context(scratch_context(FLAG_BACKEND_CUDA)));
            assert_success(FLAG_Set_stream(stream));
            assert_success(FLAG_Set_reduction(way));
            const problem p = new_problem(c / 4, any_type(), orders[c / 2 % 2], c % 2 ? 3 : 0);
            assert_success(solve(&p));
            const results direct = take_results(&p);
            begin_capture(stream);
            cudaGraphExec_t graph = end_capture(stream, solve(&p));
            for (int replay = 0; replay < 2; replay++) {
                assert_cuda(cudaGraphLaunch(graph, stream));
                assert_same_results(take_results(&p), direct);
            }
            spoil(&p);
            assert_cuda(cudaGraphLaunch(graph, stream));
            assert_error(FLAG_Sync(), FLAG_ERROR_SINGULAR, "not finite");
            scratch_release();
        }
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(the_default_routes),
        library_test(tall_matrices_of_any_rank),
        library_test(thin_vectors_by_rows_take_no_copy),
        library_test(a_few_columns_beyond_the_height_of_a_fused_panel),
        library_test(the_bits_repeat_and_asynchronous_mode_reads_nothing_back),
        gpu_test(a_captured_call_replays),
    };
    return RUN_TESTS(tests, argc, argv);
}
