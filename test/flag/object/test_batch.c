/* Batches as objects: their views, transfers, shared operands and arguments. */
#include <math.h>
#include <string.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/harness.h"
#include "support/operand.h"
#include "support/scratch.h"

/* Element (i, j) of member k is i + 10 j + 100 k. */
static FLAG_Obj numbered(FLAG_Dim m, FLAG_Dim n, FLAG_Dim count)
{
    const FLAG_Obj A = scratch_batch(FLAG_DOUBLE, m, n, count);
    double *values = scratch_memory((size_t)(m * n * count) * sizeof *values), *next = values;
    for (FLAG_Dim k = 0; k < count; k++)
        FOR_EACH_ENTRY (i, j, ((dense){.m = m, .n = n}))
            *next++ = (double)(i + 10 * j + 100 * k);
    assert_success(FLAG_Obj_set_from_buffer(values, &A));
    return A;
}

static void assert_holds(FLAG_Obj A, size_t count, const double *expected)
{
    double *values = scratch_memory(count * sizeof *values);
    assert_int_equal(FLAG_Obj_length(A) * FLAG_Obj_width(A) * FLAG_Obj_member_count(A), count);
    assert_success(FLAG_get_from_Obj(&A, values));
    assert_memory_equal(values, expected, count * sizeof *values);
}
#define ASSERT_HOLDS(A, ...)                                                                       \
    assert_holds(A, COUNT(((double[]){__VA_ARGS__})), (double[]){__VA_ARGS__})

TEST(a_partitioning_cuts_every_member)
{
    const FLAG_Obj A = numbered(3, 2, 4);
    FLAG_Obj ATL, ATR, ABL, ABR, AB;
    assert_success(FLAG_Part_2x2(FLAG_Obj_members(A, 1, 2), &ATL, &ATR, &ABL, &ABR, 1, 1, FLAG_TL));
    ASSERT_HOLDS(ATL, 100, 200);
    ASSERT_HOLDS(ABR, 111, 112, 211, 212);
    assert_success(FLAG_Merge_1x2(ABL, ABR, &AB));
    ASSERT_HOLDS(FLAG_Obj_transposed(AB), 101, 111, 102, 112, 201, 211, 202, 212);
    ASSERT_HOLDS(FLAG_Obj_member(FLAG_Obj_transposed(ABR), 1), 211, 212);
    assert_true(FLAG_Obj_is_batch(ABR) && !FLAG_Obj_is_batch(FLAG_Obj_member(ABR, 0)));
    assert_int_equal(FLAG_Obj_member_stride(ABR), 6);
    assert_int_equal(FLAG_Obj_member_stride(FLAG_Obj_member(A, 3)), 0);

    assert_error(FLAG_Merge_1x2(FLAG_Obj_member(ABL, 0), FLAG_Obj_member(ABR, 1), &AB),
                 FLAG_ERROR_SHAPE, "does not adjoin");
    assert_error(FLAG_Merge_1x2(ABL, FLAG_Obj_members(ABR, 0, 1), &AB), FLAG_ERROR_SHAPE,
                 "does not adjoin");
}

TEST(members_are_stacked_and_unstacked)
{
    FOR_EACH_LAYOUT (where) {
        const FLAG_Obj A = place(FLAG_DOUBLE, where, filled(6, 2, 0))->view, B = numbered(3, 2, 3);
        assert_success(FLAG_Batch_stack(FLAG_Obj_view(B, 1, 0, 2, 2), A));
        ASSERT_HOLDS(A, 1, 2, 101, 102, 201, 202, 11, 12, 111, 112, 211, 212);
        assert_success(FLAG_Batch_unstack(A, FLAG_Obj_members(B, 1, 2)));
        ASSERT_HOLDS(B, 0, 1, 2, 10, 11, 12, 1, 2, 101, 11, 12, 111, 102, 201, 202, 112, 211, 212);

        assert_error(FLAG_Batch_stack(B, A), FLAG_ERROR_SHAPE, "the rows of all its members");
        assert_error(FLAG_Batch_stack(A, A), FLAG_ERROR_OBJECT, "B must be a batch");
        assert_error(FLAG_Batch_unstack(B, B), FLAG_ERROR_OBJECT, "A is a batch");
        assert_error(FLAG_Batch_unstack(FLAG_Obj_member(B, 0), FLAG_Obj_view(B, 0, 0, 1, 2)),
                     FLAG_ERROR_ARGUMENT, "overlap");
    }
}

TEST(any_layout_crosses_the_bus_in_one_transfer)
{
    FOR_EACH_LAYOUT (where) {
        for (int round = 0; round < 8; round++) {
            const FLAG_Datatype type = any_type();
            const FLAG_Dim m = chance_between(1, 3), n = chance_between(1, 3), size = m * n;
            place_in_batches(3, 2);
            operand *A = place(type, where, filled(m, n, 0));
            void *up = poisoned_buffer(type, 3 * size), *down = poisoned_buffer(type, 3 * size);
            for (FLAG_Dim e = 0; e < 3 * size; e++)
                store(type, up, e, (double)e);
            FOR_EACH_ENTRY (i, j, A->expected)
                at(A->expected, i, j)->value = (double)(i + j * m + 2 * size);

            assert_success(FLAG_Reset_counts());
            assert_success(FLAG_Obj_set_from_buffer(up, &A->view));
            assert_that(FLAG_Get_count(FLAG_COUNT_UPLOADS) <= 1);
            check_operands();
            assert_success(FLAG_get_from_Obj(&A->view, down));
            assert_memory_equal(up, down, (size_t)(3 * size) * type_size(type));
            scratch_release();
        }
    }
}

TEST(a_lone_input_serves_every_member)
{
    const FLAG_Obj A = numbered(2, 1, 3), C = scratch_batch(FLAG_DOUBLE, 1, 1, 3);
    FOR_EACH_LAYOUT (where) {
        const FLAG_Obj x = place(FLAG_DOUBLE, where, MATRIX(2, 1, 2, -1))->view;
        assert_success(FLAG_Dot(A, x, C));
        ASSERT_HOLDS(C, -1, 99, 199);
        assert_success(FLAG_Copy(FLAG_Obj_view(x, 0, 0, 1, 1), C));
        ASSERT_HOLDS(C, 2, 2, 2);
        assert_success(FLAG_Divide_by_pivot(FLAG_Obj_view(x, 1, 0, 1, 1), C));
        ASSERT_HOLDS(C, -2, -2, -2);
    }
}

TEST(an_input_may_overlap_the_result)
{
    FLAG_Obj A = numbered(2, 1, 3);
    assert_success(FLAG_Axpy(FLAG_MINUS_ONE, FLAG_Obj_member(A, 1), A));
    ASSERT_HOLDS(A, -100, -100, 0, 0, 100, 100);

    A = numbered(2, 1, 3);
    assert_success(FLAG_Copy(FLAG_Obj_members(A, 0, 2), FLAG_Obj_members(A, 1, 2)));
    ASSERT_HOLDS(A, 0, 1, 0, 1, 100, 101);

    A = numbered(3, 1, 2);
    assert_success(FLAG_Scal(FLAG_Obj_view(A, 1, 0, 1, 1), A));
    ASSERT_HOLDS(A, 0, 1, 2, 10100, 10201, 10302);
}

TEST(blocks_of_one_batch_do_not_overlap)
{
    const FLAG_Obj A = numbered(3, 3, 4);
    assert_success(
        FLAG_QR(FLAG_Obj_view(A, 0, 0, 2, 3), FLAG_Obj_transposed(FLAG_Obj_view(A, 2, 0, 1, 2))));
    assert_error(FLAG_QR(FLAG_Obj_view(A, 0, 0, 2, 3), FLAG_Obj_view(A, 1, 2, 2, 1)),
                 FLAG_ERROR_ARGUMENT, "t overlaps A");
}

TEST(a_copy_of_a_batch_is_a_batch)
{
    FLAG_Obj B;
    assert_success(FLAG_Obj_create_copy_of(FLAG_TRANSPOSE, numbered(2, 2, 2), &B));
    ASSERT_HOLDS(B, 0, 10, 1, 11, 100, 110, 101, 111);
    const FLAG_Obj member = FLAG_Obj_member(B, 1);
    assert_error(FLAG_Obj_free(&(FLAG_Obj[]){member}[0]), FLAG_ERROR_OBJECT, "view");
    assert_success(FLAG_Obj_free(&B));
    assert_error(FLAG_Set(FLAG_ONE, member), FLAG_ERROR_OBJECT, "freed");
}

TEST(random_members_differ_and_repeat_with_the_seed)
{
    const FLAG_Obj A = scratch_batch(FLAG_DOUBLE, 2, 2, 3);
    double values[2][12];
    for (int run = 0; run < 2; run++) {
        assert_success(FLAG_Set_seed(5));
        assert_success(FLAG_Random_matrix(A));
        assert_success(FLAG_get_from_Obj(&A, values[run]));
    }
    assert_memory_equal(values[0], values[1], sizeof values[0]);
    for (int e = 0; e < 12; e++)
        for (int earlier = 0; earlier < e; earlier++)
            assert_that(values[0][e] != values[0][earlier]);
}

TEST(a_batch_may_be_empty)
{
    static const FLAG_Dim shapes[][2] = {{3, 0}, {0, 2}, {0, 0}};
    for (size_t s = 0; s < COUNT(shapes); s++) {
        const FLAG_Dim n = shapes[s][0], count = shapes[s][1];
        const FLAG_Obj A = scratch_attached_batch(FLAG_FLOAT, n, n, count, NULL, 1, n, n * n);
        const FLAG_Obj B = scratch_batch(FLAG_FLOAT, n, 1, count);
        const FLAG_Obj X = scratch_batch(FLAG_FLOAT, n, 1, count);
        const FLAG_Obj p = scratch_batch(FLAG_INT, n, 1, count);
        FLAG_Error codes[2] = {FLAG_ERROR_FILE, FLAG_ERROR_FILE};
        assert_success(FLAG_Chol(FLAG_LOWER_TRIANGULAR, A));
        assert_success(FLAG_LU_piv_unb_var5(A, p));
        assert_success(FLAG_LU_piv_solve(A, p, B, B));
        assert_success(FLAG_QR(A, X));
        assert_success(FLAG_Batch_lstsq(A, B, X, FLAG_RANK_TOLERANCE, NULL, NULL));
        assert_success(FLAG_get_from_Obj(&A, NULL));
        assert_success(FLAG_Batch_status(A, codes, NULL));
        assert_int_equal(codes[1], count == 2 ? FLAG_SUCCESS : FLAG_ERROR_FILE);
    }
    const FLAG_Obj A = numbered(1, 1, 2);
    assert_success(FLAG_Set(FLAG_ONE, FLAG_Obj_members(A, 2, 0)));
    ASSERT_HOLDS(A, 0, 100);
}

TEST(bad_sizes_and_strides_are_refused)
{
    FLAG_Obj A;
    double buffer[8];
    assert_error(FLAG_Obj_create_batch(FLAG_DOUBLE, 2, 2, -1, &A), FLAG_ERROR_ARGUMENT, "count");
    assert_error(FLAG_Obj_create_batch(FLAG_DOUBLE, 1, 1, (FLAG_Dim)1 << 31, &A),
                 FLAG_ERROR_ARGUMENT, "count");
    assert_error(FLAG_Obj_create_batch(FLAG_DOUBLE, 2, -2, 1, &A), FLAG_ERROR_ARGUMENT, "negative");
    assert_error(FLAG_Obj_create_batch(FLAG_DOUBLE, 1 << 20, 1 << 20, 1 << 30, &A),
                 FLAG_ERROR_MEMORY, "overflow");
    assert_error(FLAG_Obj_create_batch(FLAG_DOUBLE, 1 << 10, 1 << 10, 1 << 30, &A),
                 FLAG_ERROR_MEMORY, "1073741824 members", "are free");
    assert_error(FLAG_Obj_attach_batch(FLAG_DOUBLE, 2, 2, 2, buffer, 1, 2, 3, &A),
                 FLAG_ERROR_ARGUMENT, "ms = 3");
    assert_error(FLAG_Obj_attach_batch(FLAG_DOUBLE, 2, 2, 2, buffer, 1, 2, INT64_MAX, &A),
                 FLAG_ERROR_ARGUMENT, "ms = ");
    assert_error(FLAG_Obj_attach_batch(FLAG_DOUBLE, 2, 2, 2, NULL, 1, 2, 4, &A),
                 FLAG_ERROR_ARGUMENT, "buffer is NULL");
    assert_error(FLAG_Set(FLAG_ONE, A), FLAG_ERROR_OBJECT, "not an object");

    A = scratch_attached_batch(FLAG_DOUBLE, 2, 2, 2, buffer, 1, 2, 4);
    assert_error(FLAG_Obj_attach_buffer(buffer, 1, 2, &A), FLAG_ERROR_OBJECT, "batch");
    FLAG_Obj_member(A, 2);
    assert_error(FLAG_Status(), FLAG_ERROR_SHAPE, "FLAG_Obj_member", "A has 2");
    FLAG_Obj_members(FLAG_Obj_member(A, 0), 0, 1);
    assert_error(FLAG_Status(), FLAG_ERROR_OBJECT, "not a live batch");
}

TEST(operands_that_do_not_match_are_refused_before_any_write)
{
    const FLAG_Obj A = numbered(1, 1, 3), X = FLAG_Obj_member(numbered(1, 1, 2), 1);
    const FLAG_Obj p = scratch_object(FLAG_INT, 1, 1);
    assert_error(FLAG_Axpy(FLAG_ONE, numbered(1, 1, 2), A), FLAG_ERROR_SHAPE,
                 "A has 2 members, but B has 3");
    assert_error(FLAG_Scal(numbered(1, 1, 2), A), FLAG_ERROR_SHAPE, "alpha has 2");
    assert_error(FLAG_Copy(A, X), FLAG_ERROR_SHAPE, "A is a batch, so each result");
    assert_error(FLAG_Scal(A, X), FLAG_ERROR_SHAPE, "alpha is a batch");
    assert_error(FLAG_Swap(X, A), FLAG_ERROR_SHAPE, "B is a batch");
    assert_error(FLAG_LU_piv(A, p), FLAG_ERROR_SHAPE, "A and p must both be batches");
    assert_error(FLAG_QR(X, A), FLAG_ERROR_SHAPE, "A and t must both be batches");
    assert_error(FLAG_Chol_solve(FLAG_LOWER_TRIANGULAR, A, FLAG_Obj_member(A, 2), X),
                 FLAG_ERROR_SHAPE, "A is a batch");
    assert_error(FLAG_Batch_status(X, NULL, NULL), FLAG_ERROR_OBJECT, "not a batch");
    ASSERT_HOLDS(A, 0, 100, 200);
    ASSERT_HOLDS(X, 100);
}

TEST(calls_for_one_matrix_refuse_a_batch)
{
    const FLAG_Obj A = numbered(1, 1, 2);
    double value = 0;
    const char *const hint = "FLAG_Obj_member";
    assert_error(FLAG_Copy_entries_to_band(0, NULL, NULL, NULL, A), FLAG_ERROR_OBJECT, hint);
    assert_error(FLAG_Obj_get_scalar(A, &value, NULL), FLAG_ERROR_OBJECT, hint);
    assert_error(FLAG_Copy_object_to_buffer(FLAG_NO_TRANSPOSE, 0, 0, A, 1, 1, &value, 1, 1),
                 FLAG_ERROR_OBJECT, hint);
}

#ifdef FLAG_WITH_CUDA
TEST(a_batch_stays_with_the_device_of_its_status)
{
    double buffer[] = {4, 9};
    const FLAG_Obj A = scratch_attached_batch(FLAG_DOUBLE, 1, 1, 2, buffer, 1, 1, 1);
    assert_success(FLAG_Set_context(scratch_context(FLAG_BACKEND_HOST)));
    assert_error(FLAG_Chol(FLAG_LOWER_TRIANGULAR, A), FLAG_ERROR_OBJECT, "another device");
    assert_success(FLAG_Chol(FLAG_LOWER_TRIANGULAR, FLAG_Obj_member(A, 1)));
    assert_that(buffer[0] == 4 && buffer[1] == 3);
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_partitioning_cuts_every_member),
        library_test(members_are_stacked_and_unstacked),
        library_test(any_layout_crosses_the_bus_in_one_transfer),
        library_test(a_lone_input_serves_every_member),
        library_test(an_input_may_overlap_the_result),
        library_test(blocks_of_one_batch_do_not_overlap),
        library_test(a_copy_of_a_batch_is_a_batch),
        library_test(random_members_differ_and_repeat_with_the_seed),
        library_test(a_batch_may_be_empty),
        library_test(bad_sizes_and_strides_are_refused),
        library_test(operands_that_do_not_match_are_refused_before_any_write),
        library_test(calls_for_one_matrix_refuse_a_batch),
        gpu_test(a_batch_stays_with_the_device_of_its_status),
    };
    return RUN_TESTS(tests, argc, argv);
}
