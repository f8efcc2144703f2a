/* FLAG_Workspace: its matrices, their end, and their place in the order of the queued work. */
#include "support/element.h"
#include "support/factor/band.h"
#include "support/factor/cholesky.h"
#include "support/runtime/graph.h"
#include "support/runtime/ledger.h"
#include "support/scratch.h"

static void assert_matrix(FLAG_Obj W, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    assert_int_equal(FLAG_Obj_datatype(W), type);
    assert_int_equal(FLAG_Obj_length(W), m);
    assert_int_equal(FLAG_Obj_width(W), n);
    assert_false(FLAG_Obj_is_band(W));
}

static void assert_filled(FLAG_Obj W, double value)
{
    assert_that(distance(contents(W), filled(FLAG_Obj_length(W), FLAG_Obj_width(W), value)) == 0);
}

/* The request has failed with `code`, and its view is of no use. */
static void assert_refused(FLAG_Obj W, FLAG_Error code, const char *words)
{
    assert_error(FLAG_Status(), code, "FLAG_Workspace_", words);
    assert_error(FLAG_Set(FLAG_ONE, W), FLAG_ERROR_OBJECT, "a call that failed");
}

/* Right-looking Cholesky, whose update reads the panel from a workspace of that step. */
static FLAG_Error factor_through_workspaces(FLAG_Obj A, FLAG_Dim nb)
{
    FLAG_Obj ATL, ATR, ABL, ABR, A00, A01, A02, A10, A11, A12, A20, A21, A22;
    FLAG_Part_2x2(A, &ATL, &ATR, &ABL, &ABR, 0, 0, FLAG_TL);
    while (FLAG_Obj_length(ABR) > 0) {
        const FLAG_Dim b = FLAG_Block_size(ABR, nb);
        FLAG_Repart_2x2_to_3x3(ATL, ATR, &A00, &A01, &A02, &A10, &A11, &A12, ABL, ABR, &A20, &A21,
                               &A22, b, b, FLAG_BR);
        FLAG_Workspace work = FLAG_Workspace_begin();
        const FLAG_Obj W = FLAG_Workspace_like(&work, A, FLAG_Obj_length(A21), b);
        FLAG_Chol_diag(A11);
        FLAG_Trsm(FLAG_RIGHT, FLAG_LOWER_TRIANGULAR, FLAG_CONJ_TRANSPOSE, FLAG_NONUNIT_DIAG,
                  FLAG_ONE, A11, A21);
        FLAG_Copy(A21, W);
        FLAG_Herk(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, W, FLAG_ONE, A22);
        FLAG_Workspace_end(&work);

        /* This takes the same memory, and would spoil an update that was still held back. */
        FLAG_Set(FLAG_ONE, FLAG_Workspace_like(&work, A, FLAG_Obj_length(A21), b));
        FLAG_Workspace_end(&work);
        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR, A00, A01, A02, A10, A11, A12, &ABL, &ABR, A20, A21,
                                  A22, FLAG_TL);
    }
    return FLAG_Status();
}

TEST(matrices_of_every_type_lie_apart)
{
    FOR_EACH_TYPE (type) {
        FLAG_Workspace work = FLAG_Workspace_begin();
        const FLAG_Obj V = FLAG_Workspace_matrix(&work, type, 300, 3);
        const FLAG_Obj W = FLAG_Workspace_like(&work, V, 2, 5);
        assert_matrix(V, type, 300, 3);
        assert_matrix(W, type, 2, 5);
        assert_false(FLAG_Obj_is_batch(W));
        assert_success(FLAG_Set(FLAG_Scalar(3), V));
        assert_success(FLAG_Set(FLAG_Scalar(4), W));
        assert_filled(V, 3);
        assert_filled(W, 4);
        assert_success(FLAG_Workspace_end(&work));
    }
}

TEST(a_matrix_may_hold_pivots)
{
    const operand *A = place(FLAG_DOUBLE, ODD_COLUMNS, MATRIX(2, 2, 1, 3, 2, 4));
    FLAG_Workspace work = FLAG_Workspace_begin();
    const FLAG_Obj p = FLAG_Workspace_matrix(&work, FLAG_INT, 2, 1);
    assert_matrix(FLAG_Workspace_like(&work, p, 7, 1), FLAG_INT, 7, 1);
    assert_success(FLAG_LU_piv(A->view, p));
    assert_success(FLAG_Workspace_end(&work));
    assert_close("LU", FLAG_DOUBLE, fetch(A), MATRIX(2, 2, 2, 4, 0.5, 1));
}

TEST(a_batch_gives_a_batch_without_a_status)
{
    const FLAG_Obj A = scratch_batch(FLAG_FLOAT, 4, 4, 5);
    FLAG_Workspace work = FLAG_Workspace_begin();
    const FLAG_Obj W = FLAG_Workspace_like(&work, FLAG_Obj_members(A, 1, 3), 2, 2);
    assert_matrix(W, FLAG_FLOAT, 2, 2);
    assert_int_equal(FLAG_Obj_member_count(W), 3);
    assert_false(FLAG_Obj_is_batch(FLAG_Workspace_like(&work, FLAG_Obj_member(A, 1), 2, 2)));
    for (int k = 0; k < 3; k++)
        assert_success(FLAG_Set(FLAG_Scalar(k), FLAG_Obj_member(W, k)));
    assert_success(FLAG_Scal(FLAG_Scalar(2), W));
    for (int k = 0; k < 3; k++)
        assert_filled(FLAG_Obj_member(W, k), 2 * k);

    FLAG_Error codes[3];
    assert_error(FLAG_Chol(FLAG_LOWER_TRIANGULAR, W), FLAG_ERROR_NOT_POSITIVE_DEFINITE, "member 0");
    assert_error(FLAG_Batch_status(W, codes, NULL), FLAG_ERROR_OBJECT, "keeps no status");
    assert_success(FLAG_Workspace_end(&work));
}

TEST(a_band_gives_a_dense_matrix)
{
    FLAG_Workspace work = FLAG_Workspace_begin();
    const FLAG_Obj W = FLAG_Workspace_like(&work, scratch_band(FLAG_COMPLEX, 50, 50, 1, 2), 40, 30);
    assert_matrix(W, FLAG_COMPLEX, 40, 30);
    assert_success(FLAG_Set(FLAG_ONE, W));
    assert_filled(W, 1);
    assert_success(FLAG_Workspace_end(&work));
}

TEST(empty_matrices_take_no_memory)
{
    const FLAG_Obj none = scratch_batch(FLAG_DOUBLE, 3, 3, 0);
    FLAG_Workspace work = FLAG_Workspace_begin();
    assert_success(FLAG_Workspace_end(&work));
    ledger_open(NO_REFUSAL);
    const FLAG_Obj empty[] = {FLAG_Workspace_matrix(&work, FLAG_DOUBLE, 0, 4),
                              FLAG_Workspace_matrix(&work, FLAG_DOUBLE, 4, 0),
                              FLAG_Workspace_like(&work, none, 4, 4)};
    assert_matrix(empty[0], FLAG_DOUBLE, 0, 4);
    assert_matrix(empty[1], FLAG_DOUBLE, 4, 0);
    assert_int_equal(FLAG_Obj_member_count(empty[2]), 0);
    for (size_t k = 0; k < COUNT(empty); k++)
        assert_success(FLAG_Set(FLAG_ONE, empty[k]));
    assert_success(FLAG_Workspace_end(&work));
    assert_int_equal(ledger_close().requests, 0);
}

TEST(only_the_workspace_ends_its_matrices)
{
    FLAG_Workspace work = FLAG_Workspace_begin(), other = FLAG_Workspace_begin();
    FLAG_Obj V = FLAG_Workspace_matrix(&work, FLAG_DOUBLE, 3, 3);
    const FLAG_Obj kept = FLAG_Workspace_like(&other, V, 3, 3);
    const FLAG_Obj W = FLAG_Workspace_like(&work, V, 3, 3);
    assert_error(FLAG_Obj_free(&V), FLAG_ERROR_OBJECT, "is a view");
    assert_success(FLAG_Set(FLAG_ONE, V));

    FLAG_Workspace copy = work;
    assert_success(FLAG_Workspace_end(&work));
    const FLAG_Obj again = FLAG_Workspace_matrix(&work, FLAG_DOUBLE, 3, 3);
    assert_success(FLAG_Workspace_end(&copy));
    assert_error(FLAG_Set(FLAG_ONE, V), FLAG_ERROR_OBJECT, "was freed");
    assert_error(FLAG_Set(FLAG_ONE, W), FLAG_ERROR_OBJECT, "was freed");
    assert_success(FLAG_Set(FLAG_ONE, kept));
    assert_success(FLAG_Copy(kept, again));
    assert_success(FLAG_Workspace_end(&work));
    assert_success(FLAG_Workspace_end(&other));
}

TEST(bad_requests_are_refused)
{
    const FLAG_Obj A = scratch_object(FLAG_DOUBLE, 2, 2);
    const FLAG_Dim vast = (FLAG_Dim)1 << 40;
    FLAG_Workspace work = FLAG_Workspace_begin();
    assert_refused(FLAG_Workspace_matrix(NULL, FLAG_DOUBLE, 2, 2), FLAG_ERROR_ARGUMENT, "NULL");
    assert_refused(FLAG_Workspace_like(NULL, A, 2, 2), FLAG_ERROR_ARGUMENT, "NULL");
    assert_error(FLAG_Workspace_end(NULL), FLAG_ERROR_ARGUMENT, "NULL");
    assert_refused(FLAG_Workspace_matrix(&work, FLAG_CONSTANT, 2, 2), FLAG_ERROR_ARGUMENT, "type");
    assert_refused(FLAG_Workspace_like(&work, A, 2, -1), FLAG_ERROR_ARGUMENT, "negative");
    assert_refused(FLAG_Workspace_like(&work, FLAG_ONE, 2, 2), FLAG_ERROR_OBJECT, "constant");
    assert_refused(FLAG_Workspace_like(&work, A, vast, vast), FLAG_ERROR_MEMORY, "overflows");
    assert_success(FLAG_Workspace_end(&work));
}

TEST(a_workspace_stays_with_its_context)
{
    FLAG_Context *own = FLAG_Get_context();
    FLAG_Workspace work = FLAG_Workspace_begin();
    const FLAG_Obj W = FLAG_Workspace_matrix(&work, FLAG_DOUBLE, 2, 2);

    assert_success(FLAG_Set_context(scratch_context(FLAG_BACKEND_HOST)));
    assert_refused(FLAG_Workspace_matrix(&work, FLAG_DOUBLE, 2, 2), FLAG_ERROR_ARGUMENT, "context");
    assert_error(FLAG_Workspace_end(&work), FLAG_ERROR_ARGUMENT, "another context");
    assert_success(FLAG_Set_context(NULL));
    assert_error(FLAG_Workspace_end(&work), FLAG_ERROR_NOT_INITIALIZED, "FLAG_Init");

    assert_success(FLAG_Set_context(own));
    assert_success(FLAG_Set(FLAG_ONE, W));
    assert_success(FLAG_Workspace_end(&work));
}

/* The ledger fails the case if any of the memory is not released. */
TEST(nothing_leaks_whichever_request_finds_no_memory)
{
    enum { REQUESTS = 3 };
    const FLAG_Obj like[REQUESTS] = {scratch_object(FLAG_DOUBLE, 1, 1),
                                     scratch_batch(FLAG_FLOAT, 1, 1, 4),
                                     scratch_object(FLAG_INT, 1, 1)};
    for (long refused = NO_REFUSAL; refused < REQUESTS; refused++) {
        FLAG_Workspace work = FLAG_Workspace_begin();
        ledger_open(refused);
        for (long k = 0; k < REQUESTS; k++) {
            const FLAG_Obj W = FLAG_Workspace_like(&work, like[k], 10, 10);
            if (k == refused)
                assert_refused(W, FLAG_ERROR_MEMORY, "10 x 10");
            else
                assert_success(FLAG_Status());
        }
        assert_success(FLAG_Workspace_end(&work));
        assert_int_equal(ledger_close().requests, REQUESTS);
    }
}

TEST(a_variant_returns_its_lack_of_memory)
{
    const FLAG_Obj A = positive_definite_object(FLAG_DOUBLE, 64);
    ledger_open(0);
    const FLAG_Error error = factor_through_workspaces(A, 32);
    ledger_close();
    assert_error(error, FLAG_ERROR_MEMORY, "FLAG_Workspace_like");
}

TEST(a_loop_under_lookahead_may_take_and_end_them_in_either_mode)
{
    assert_true(FLAG_Get_lookahead());
    for (int async = 0; async <= 1; async++) {
        const FLAG_Obj A = positive_definite_object(FLAG_DOUBLE, 200), F = duplicate(A);
        assert_success(FLAG_Set_async(async));
        assert_success(factor_through_workspaces(F, 32));
        assert_success(FLAG_Sync());
        check_large_factor(FLAG_LOWER_TRIANGULAR, F, A);
    }
}

/* A wait would have delivered the failure. */
TEST(neither_step_waits)
{
    const operand *A = place(FLAG_DOUBLE, ALIGNED_COLUMNS, MATRIX(2, 2, 1, 2, 2, 1));
    assert_success(FLAG_Set_async(true));
    assert_success(FLAG_Chol(FLAG_LOWER_TRIANGULAR, A->view));
    FLAG_Workspace work = FLAG_Workspace_begin();
    assert_success(FLAG_Copy(A->view, FLAG_Workspace_like(&work, A->view, 2, 2)));
    assert_success(FLAG_Workspace_end(&work));
    assert_success(FLAG_Status());
    assert_error(FLAG_Sync(), FLAG_ERROR_NOT_POSITIVE_DEFINITE, "column 2");
}

#ifdef FLAG_WITH_CUDA
TEST(a_captured_loop_replays_on_new_data)
{
    enum { N = 200, NB = 32 };
    const FLAG_Obj F = positive_definite_object(FLAG_DOUBLE, N);
    cudaStream_t stream = scratch_stream();
    assert_success(FLAG_Set_stream(stream));
    assert_success(factor_through_workspaces(F, NB));
    begin_capture(stream);
    cudaGraphExec_t graph = end_capture(stream, factor_through_workspaces(F, NB));

    assert_success(FLAG_Set_async(false));
    for (int replay = 0; replay < 2; replay++) {
        const FLAG_Obj A = positive_definite_object(FLAG_DOUBLE, N);
        assert_success(FLAG_Copy(A, F));
        assert_cuda(cudaGraphLaunch(graph, stream));
        assert_success(FLAG_Sync());
        check_large_factor(FLAG_LOWER_TRIANGULAR, F, A);
    }
    assert_success(FLAG_Set_stream(NULL));
}
#endif

TEST(live_objects_and_matrices_are_counted)
{
    const FLAG_Dim before = FLAG_Obj_live_count(NULL, NULL);
    FLAG_Dim m = 0, n = 0;
    FLAG_Obj batch;
    FLAG_Workspace work = FLAG_Workspace_begin();
    assert_success(FLAG_Obj_create_batch(FLAG_FLOAT, 2, 3, 7, &batch));
    FLAG_Workspace_matrix(&work, FLAG_DOUBLE, 4, 5);
    assert_that(FLAG_Obj_live_count(&m, &n) == before + 2 && m == 4 && n == 5);
    assert_success(FLAG_Workspace_end(&work));
    assert_that(FLAG_Obj_live_count(&m, &n) == before + 1 && m == 2 && n == 3);
    assert_success(FLAG_Obj_free(&batch));
    assert_int_equal(FLAG_Obj_live_count(NULL, NULL), before);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(matrices_of_every_type_lie_apart),
        library_test(a_matrix_may_hold_pivots),
        library_test(a_batch_gives_a_batch_without_a_status),
        library_test(a_band_gives_a_dense_matrix),
        library_test(empty_matrices_take_no_memory),
        library_test(only_the_workspace_ends_its_matrices),
        library_test(bad_requests_are_refused),
        library_test(a_workspace_stays_with_its_context),
        library_test(nothing_leaks_whichever_request_finds_no_memory),
        library_test(a_variant_returns_its_lack_of_memory),
        library_test(a_loop_under_lookahead_may_take_and_end_them_in_either_mode),
        library_test(live_objects_and_matrices_are_counted),
        library_test(neither_step_waits),
        gpu_test(a_captured_loop_replays_on_new_data),
    };
    return RUN_TESTS(tests, argc, argv);
}
