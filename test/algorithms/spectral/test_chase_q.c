/* Applying and forming the Q of a chase, on random reflectors. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/harness.h"
#include "support/scratch.h"
#include "support/spectral/reflectors.h"

static FLAG_Side any_side(void)
{
    return chance_coin() ? FLAG_LEFT : FLAG_RIGHT;
}

static FLAG_Trans any_trans(void)
{
    return (FLAG_Trans)chance_between(FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE);
}

TEST(every_type_side_and_transpose)
{
    FOR_EACH_TYPE (type)
        FOR_EACH_TRANS (trans)
            for (int right = 0; right <= 1; right++) {
                const FLAG_Side side = right ? FLAG_RIGHT : FLAG_LEFT;
                try_chase_apply(type, any_layout(), side, trans, chance_between(70, 170), 32, 5);
                try_chase_apply(type, any_layout(), side, trans, chance_between(20, 70), 5, 9);
            }
}

TEST(every_bandwidth)
{
    static const FLAG_Dim widths[] = {1, 2, 7, 8, 16, 24, 31, 33, 48, 64, 65, 100, INT64_MAX / 2};
    FOR_EACH_KERNELS (kernels) {
        assert_success(FLAG_Set_kernels(kernels));
        for (size_t i = 0; i < COUNT(widths); i++)
            try_chase_apply(any_type(), any_layout(), any_side(), any_trans(),
                            chance_between(70, 150), widths[i], chance_between(1, 20));
    }
}

TEST(tiny_and_empty_operands)
{
    FOR_EACH_LAYOUT (where)
        for (FLAG_Dim n = 0; n <= 4; n++)
            try_chase_apply(any_type(), where, any_side(), any_trans(), n, chance_coin() ? 32 : 2,
                            chance_between(0, 2));
}

TEST(batches)
{
    FOR_EACH_TYPE (type)
        for (FLAG_Dim k = 3; k <= 32; k += 29) {
            place_in_any_batches();
            try_chase_apply(type, any_layout(), any_side(), any_trans(), 141, k, 7);
        }
}

/* Several passes over several strips of columns, which on a GPU wait for each other. */
TEST(many_sweeps_and_many_vectors)
{
    require_gpu();
    FOR_EACH_OWN_KERNELS (kernels)
        FOR_EACH_TYPE (type) {
            try_chase_apply(type, ALIGNED_COLUMNS, FLAG_LEFT, FLAG_NO_TRANSPOSE,
                            chance_between(400, 450), 32, 150);
            try_chase_apply(type, backend_layout(), any_side(), any_trans(),
                            chance_between(600, 700), 32, 20);
        }
}

/* More tasks than multiprocessors, in several steps of the loop. */
TEST(a_large_product_is_unitary_and_repeats)
{
    require_gpu();
    const FLAG_Dim n = 2700;
    const FLAG_Obj A = random_object(FLAG_DOUBLE, n, n), H = scratch_object(FLAG_DOUBLE, n, n);
    const FLAG_Obj d = scratch_object(FLAG_DOUBLE, n, 1), e = scratch_object(FLAG_DOUBLE, n - 1, 1);
    const FLAG_Obj B = duplicate(A), C = duplicate(A), Q = duplicate(A);
    const double bound = THRESHOLD * epsilon(FLAG_DOUBLE) * norm_by(FLAG_Norm_frob, A);
    assert_success(FLAG_Band_tridiag(FLAG_LOWER_TRIANGULAR, A, 32, d, e, &H));
    assert_success(FLAG_Chase_form_Q(H, 32, Q));
    assert_success(FLAG_Chase_apply_Q(FLAG_LEFT, FLAG_NO_TRANSPOSE, H, 32, B));
    assert_success(FLAG_Chase_apply_Q(FLAG_LEFT, FLAG_NO_TRANSPOSE, H, 32, C));
    assert_success(FLAG_Axpy(FLAG_MINUS_ONE, B, C));
    assert_that(norm_by(FLAG_Max_abs_value, C) == 0.0);

    assert_success(FLAG_Copy(A, C));
    assert_success(FLAG_Gemm(FLAG_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, Q, B, FLAG_ONE, C));
    assert_that(norm_by(FLAG_Norm_frob, C) <= bound * sqrt((double)n));
    assert_success(FLAG_Chase_apply_Q(FLAG_LEFT, FLAG_TRANSPOSE, H, 32, B));
    assert_success(FLAG_Axpy(FLAG_MINUS_ONE, A, B));
    assert_that(norm_by(FLAG_Norm_frob, B) <= bound * sqrt((double)n));
}

TEST(the_variants_with_any_block_size)
{
    static const FLAG_Dim block_sizes[] = {1, 7, 32, 50, 1000};
    for (size_t i = 0; i < COUNT(block_sizes); i++)
        for (FLAG_Dim k = 4; k <= 32; k += 28) {
            const FLAG_Datatype type = any_type();
            const FLAG_Dim n = 75, nb = block_sizes[i], columns = chance_between(1, n);
            describe_case("%s, k = %ld, nb = %ld", type_name(type), k, nb);
            const operand *H = place(type, backend_layout(), random_sweeps(type, n, k));
            const operand *B = place(type, backend_layout(), random_dense(n, 3));
            const operand *Q = place(type, backend_layout(), random_dense(n, columns));

            assert_success(FLAG_Chase_apply_Q_blk_var1(H->view, k, B->view, nb));
            check_transformed(type, n, fetch(B),
                              after_sweeps(FLAG_LEFT, FLAG_NO_TRANSPOSE, H->value, k, B->value));
            assert_success(FLAG_Chase_apply_QH_blk_var1(H->view, k, B->view, nb));
            check_transformed(type, n, fetch(B), B->value);
            assert_success(nb < n ? FLAG_Chase_form_Q_blk_var1(H->view, k, Q->view, nb)
                                  : FLAG_Chase_form_Q(H->view, k, Q->view));
            check_transformed(
                type, n, fetch(Q),
                after_sweeps(FLAG_LEFT, FLAG_NO_TRANSPOSE, H->value, k, identity(n, columns)));
            scratch_release();
        }
}

TEST(a_step_takes_every_transpose)
{
    FOR_EACH_TRANS (trans)
        for (FLAG_Dim k = 6; k <= 32; k += 26) {
            const FLAG_Datatype type = FLAG_DOUBLE_COMPLEX;
            const operand *H = place(type, any_layout(), random_sweeps(type, 50, k));
            const operand *B = place(type, any_layout(), random_dense(50, 3));
            assert_success(FLAG_Chase_apply_sweeps(trans, H->view, k, B->view));
            check_transformed(type, 50, fetch(B),
                              after_sweeps(FLAG_LEFT, trans, H->value, k, B->value));
            scratch_release();
        }
}

TEST(a_diagonal_has_no_reflectors)
{
    const operand *H = place(FLAG_DOUBLE, any_layout(), filled(5, 5, 0.0));
    const operand *B = place(FLAG_DOUBLE, any_layout(), random_dense(5, 2));
    assert_success(FLAG_Chase_apply_Q(FLAG_LEFT, FLAG_NO_TRANSPOSE, H->view, 0, B->view));
    check_operands();
}

TEST(bad_arguments_write_nothing)
{
    const FLAG_Obj H = place(FLAG_DOUBLE, ODD_COLUMNS, random_dense(6, 6))->view;
    const FLAG_Obj B = place(FLAG_DOUBLE, ODD_COLUMNS, random_dense(6, 7))->view;
    const FLAG_Obj S = place(FLAG_FLOAT, ODD_COLUMNS, random_dense(6, 2))->view;
    const FLAG_Trans plain = FLAG_NO_TRANSPOSE;
    assert_error(FLAG_Chase_apply_Q(FLAG_RIGHT, plain, H, 2, B), FLAG_ERROR_SHAPE, "order of Q");
    assert_error(FLAG_Chase_apply_Q(FLAG_LEFT, plain, B, 2, H), FLAG_ERROR_SHAPE, "square");
    assert_error(FLAG_Chase_apply_Q(FLAG_LEFT, plain, H, -1, B), FLAG_ERROR_ARGUMENT, "bandwidth");
    assert_error(FLAG_Chase_apply_Q(FLAG_LEFT, plain, H, 2, S), FLAG_ERROR_TYPE, "B");
    assert_error(FLAG_Chase_apply_Q(FLAG_TOP, plain, H, 2, B), FLAG_ERROR_ARGUMENT, "side");
    assert_error(FLAG_Chase_form_Q(H, 2, H), FLAG_ERROR_ARGUMENT, "overlap");
    assert_error(FLAG_Chase_form_Q(H, 2, B), FLAG_ERROR_SHAPE, "wider");
    assert_error(FLAG_Chase_apply_sweeps(plain, B, 2, H), FLAG_ERROR_SHAPE, "wider");
    assert_error(FLAG_Chase_apply_Q_blk_var1(H, 2, B, 0), FLAG_ERROR_ARGUMENT, "nb");
    assert_error(FLAG_Chase_apply_QH_blk_var1(B, 2, H, 2), FLAG_ERROR_SHAPE, "square");
    assert_error(FLAG_Chase_form_Q_blk_var1(B, 2, H, 2), FLAG_ERROR_SHAPE, "square");
    check_operands();
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_type_side_and_transpose),
        library_test(every_bandwidth),
        library_test(tiny_and_empty_operands),
        library_test(batches),
        library_test(many_sweeps_and_many_vectors),
        library_test(a_large_product_is_unitary_and_repeats),
        library_test(the_variants_with_any_block_size),
        library_test(a_step_takes_every_transpose),
        library_test(a_diagonal_has_no_reflectors),
        library_test(bad_arguments_write_nothing),
    };
    return RUN_TESTS(tests, argc, argv);
}
