/* Tridiagonal systems that are given by their diagonals. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/band_batch.h"
#include "support/harness.h"
#include "support/runtime/graph.h"
#include "support/scratch.h"

/* On a GPU: by pivoting, within a block, and in two passes. */
static const FLAG_Dim orders_of_each_way[] = {6, 150, 4500};

static FLAG_Obj element_of(FLAG_Obj A, FLAG_Dim k, FLAG_Dim i)
{
    return FLAG_Obj_view(FLAG_Obj_member(A, k), i, 0, 1, 1);
}

static void try_size(FLAG_Datatype type, FLAG_Dim n, FLAG_Dim sides, FLAG_Dim count)
{
    const tridiagonals s = random_tridiagonals(type, n, sides, count, chance_coin());
    assert_success(solve_tridiagonals(s));
    for (FLAG_Dim k = count - 1; k >= 0; k -= 1 + count / 4)
        check_tridiagonal(s, k);
    scratch_release();
}

TEST(systems_of_every_order_are_solved)
{
    static const FLAG_Dim orders[] = {1, 2, 3, 8, 20, 21, 33, 72, 73, 250, 1025, 2048, 4096, 4097};
    for (size_t i = 0; i < COUNT(orders); i++)
        FOR_EACH_TYPE (type)
            if (on_gpu() || type == FLAG_FLOAT + i % 4)
                try_size(type, orders[i], chance_between(1, 2),
                         chance_between(1, on_gpu() ? 1 + 40000 / orders[i] : 3));
}

TEST(a_very_long_system_has_three_levels)
{
    require_gpu();
    assert_success(FLAG_Set_kernels(FLAG_KERNELS_PORTABLE));
    try_size(FLAG_DOUBLE_COMPLEX, 70001, 2, 2);
    try_size(FLAG_DOUBLE, 270000, 1, 1);
}

TEST(a_system_is_given_as_for_lapack_or_for_cusparse)
{
    FOR_EACH_LAYOUT (where) {
        const FLAG_Datatype type = any_type();
        if (chance_coin())
            place_in_any_batches();
        const FLAG_Obj ones = place(type, where, filled(3, 1, 1))->view;
        const FLAG_Obj padded = place(type, where, MATRIX(1, 4, NAN, 1, 1, 1))->view;
        const FLAG_Obj zeros = place(type, any_layout(), filled(4, 1, 0))->view;
        operand *B = place(type, any_layout(), MATRIX(4, 1, 2, 4, 6, 3));
        operand *X = place(type, any_layout(), filled(4, 1, 0));
        assert_success(FLAG_Tridiagonal_solve(ones, zeros, ones, B->view, X->view));
        expect(X, MATRIX(4, 1, 1, 2, 3, 4));
        check_operands();
        assert_success(FLAG_Tridiagonal_solve(padded, zeros, ones, B->view, B->view));
        expect(B, X->expected);
        check_operands();
        scratch_release();
    }
}

TEST(members_may_share_the_matrix_or_the_right_hand_side)
{
    for (size_t i = 0; i < COUNT(orders_of_each_way); i++) {
        const FLAG_Dim n = orders_of_each_way[i];
        const tridiagonals s = random_tridiagonals(any_type(), n, 2, 3, false);
        const FLAG_Obj d = scratch_attached_batch(FLAG_Obj_datatype(s.d), n, 1, 3,
                                                  FLAG_Obj_buffer_at_view(s.d), 1, n, 0);
        const FLAG_Obj dl = FLAG_Obj_member(s.dl, 1), du = FLAG_Obj_member(s.du, 2);
        const tridiagonals cases[] = {
            {dl, d, du, s.B, s.X},
            {s.dl, s.d, s.du, FLAG_Obj_member(s.B, 0), s.X},
            {dl, FLAG_Obj_member(s.d, 0), du, FLAG_Obj_member(s.B, 0), FLAG_Obj_member(s.X, 0)}};
        for (size_t c = 0; c < COUNT(cases); c++) {
            assert_success(solve_tridiagonals(cases[c]));
            check_tridiagonal(cases[c], 2);
        }
    }
}

/* Pivoting within partitions would grow as the Fibonacci numbers on the first. */
TEST(constant_diagonals_and_any_scale_are_solved)
{
    static const double stencils[][3] = {{1, 1, -1}, {1, 0, 1}, {-1, 2, -1}, {1, 1e-9, -1}};
    for (size_t i = 0; i < COUNT(orders_of_each_way); i++)
        for (size_t c = 0; c < COUNT(stencils); c++) {
            const FLAG_Datatype type = FLAG_FLOAT + (i + c) % 4;
            const double scale = ldexp(1, (is_single(type) ? 90 : 900) * ((int)c % 3 - 1));
            const tridiagonals s = random_tridiagonals(type, orders_of_each_way[i], 1, 2, false);
            const FLAG_Obj terms[] = {s.dl, s.d, s.du};
            for (int q = 0; q < 3; q++)
                assert_success(FLAG_Set(FLAG_Scalar(scale * stencils[c][q]), terms[q]));
            assert_success(FLAG_Scal(FLAG_Scalar(scale), s.B));
            assert_success(solve_tridiagonals(s));
            check_tridiagonal(s, 1);
            scratch_release();
        }
}

TEST(a_bad_member_has_its_own_status)
{
    enum { GOOD, ZERO_COLUMN, ZERO_ROW, ALSO_GOOD, NAN_IN_T, INFINITY_IN_T, NAN_IN_B, MEMBERS };
    for (size_t i = 0; i < 2 * COUNT(orders_of_each_way); i++) {
        const FLAG_Dim n = orders_of_each_way[i / 2], j = n - 3;
        const tridiagonals s =
            random_tridiagonals(any_type(), n, i % 2 == 0 ? 1 : 2, MEMBERS, i % 3 == 0);
        assert_success(solve_tridiagonals(s));
        const dense before = contents(FLAG_Obj_member(s.X, ALSO_GOOD));

        const FLAG_Obj zeros[] = {
            element_of(s.du, ZERO_COLUMN, j - 1), element_of(s.d, ZERO_COLUMN, j),
            element_of(s.dl, ZERO_COLUMN, j + 1), element_of(s.dl, ZERO_ROW, j),
            element_of(s.d, ZERO_ROW, j),         element_of(s.du, ZERO_ROW, j)};
        for (size_t z = 0; z < COUNT(zeros); z++)
            assert_success(FLAG_Set(FLAG_ZERO, zeros[z]));
        assert_success(FLAG_Set(FLAG_Scalar(NAN), element_of(s.dl, NAN_IN_T, j)));
        assert_success(FLAG_Set(FLAG_Scalar(INFINITY), element_of(s.d, INFINITY_IN_T, j)));
        assert_success(FLAG_Set(FLAG_Scalar(NAN), element_of(s.B, NAN_IN_B, j)));

        assert_int_equal(solve_tridiagonals(s), FLAG_ERROR_SINGULAR);
        assert_int_equal(FLAG_Status_member(), ZERO_COLUMN);
        assert_int_equal(FLAG_Status_index(), on_gpu() && n > 20 ? 0 : j + 1);
        FLAG_Status_clear();
        FLAG_Error codes[MEMBERS];
        assert_success(FLAG_Batch_status(s.X, codes, NULL));
        for (int k = 0; k < MEMBERS; k++)
            assert_that(codes[k] ==
                        (k == GOOD || k == ALSO_GOOD ? FLAG_SUCCESS : FLAG_ERROR_SINGULAR));
        const dense after = contents(FLAG_Obj_member(s.X, ALSO_GOOD));
        FOR_EACH_ENTRY (row, side, after)
            assert_that(at(after, row, side)->value == at(before, row, side)->value);

        assert_error(FLAG_Tridiagonal_solve(FLAG_Obj_member(s.dl, ZERO_ROW),
                                            FLAG_Obj_member(s.d, ZERO_ROW),
                                            FLAG_Obj_member(s.du, ZERO_ROW),
                                            FLAG_Obj_member(s.B, 0), FLAG_Obj_member(s.X, 0)),
                     FLAG_ERROR_SINGULAR, "FLAG_Tridiagonal_solve");

        assert_success(FLAG_Tridiagonal_solve(FLAG_Obj_member(s.dl, 0), FLAG_Obj_member(s.d, 0),
                                              FLAG_Obj_member(s.du, 0), FLAG_Obj_member(s.B, 0),
                                              s.X));
        assert_success(FLAG_Batch_status(s.X, codes, NULL));
        assert_int_equal(codes[ZERO_ROW], FLAG_SUCCESS);
        scratch_release();
    }
}

TEST(bad_operands_are_refused)
{
    const tridiagonals s = random_tridiagonals(FLAG_DOUBLE, 5, 1, 3, false);
    const FLAG_Obj other = scratch_batch(FLAG_DOUBLE, 3, 1, 3);
    assert_error(FLAG_Tridiagonal_solve(other, s.d, s.du, s.B, s.X), FLAG_ERROR_SHAPE,
                 "as long as d");
    assert_error(FLAG_Tridiagonal_solve(s.dl, s.d, s.du, other, s.X), FLAG_ERROR_SHAPE, "B needs");
    assert_error(FLAG_Tridiagonal_solve(s.dl, s.d, s.du, s.B, other), FLAG_ERROR_SHAPE, "X must");
    assert_error(FLAG_Tridiagonal_solve(s.dl, s.d, s.du, s.B, s.du), FLAG_ERROR_ARGUMENT,
                 "overlaps du");
    assert_error(FLAG_Tridiagonal_solve(s.dl, s.d, s.du, s.B, FLAG_Obj_member(s.X, 0)),
                 FLAG_ERROR_SHAPE, "is a batch");
    assert_error(FLAG_Tridiagonal_solve(s.dl, s.d, FLAG_Obj_members(s.du, 0, 2), s.B, s.X),
                 FLAG_ERROR_SHAPE, "members");
    const FLAG_Obj none = scratch_batch(FLAG_DOUBLE, 0, 1, 3);
    assert_success(FLAG_Tridiagonal_solve(none, none, none, none, none));
}

#ifdef FLAG_WITH_CUDA
TEST(a_solve_is_replayed_from_a_graph)
{
    for (size_t i = 0; i < COUNT(orders_of_each_way); i++) {
        const tridiagonals s = random_tridiagonals(FLAG_DOUBLE, orders_of_each_way[i], 1, 5, false);
        cudaStream_t stream = scratch_stream();
        assert_success(FLAG_Set_stream(stream));
        assert_success(solve_tridiagonals(s));
        begin_capture(stream);
        cudaGraphExec_t graph = end_capture(stream, solve_tridiagonals(s));
        assert_success(FLAG_Set_async(false));
        assert_success(FLAG_Random_matrix(s.B));
        assert_cuda(cudaGraphLaunch(graph, stream));
        check_tridiagonal(s, 4);
        assert_success(FLAG_Set_stream(NULL));
        scratch_release();
    }
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(systems_of_every_order_are_solved),
        library_test(a_very_long_system_has_three_levels),
        library_test(a_system_is_given_as_for_lapack_or_for_cusparse),
        library_test(members_may_share_the_matrix_or_the_right_hand_side),
        library_test(constant_diagonals_and_any_scale_are_solved),
        library_test(a_bad_member_has_its_own_status),
        library_test(bad_operands_are_refused),
        gpu_test(a_solve_is_replayed_from_a_graph),
    };
    return RUN_TESTS(tests, argc, argv);
}
