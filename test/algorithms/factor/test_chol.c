/* The Cholesky variants, FLAG_Chol and FLAG_Chol_solve on well-behaved matrices. */
#include "support/spectral/first_stage.h"
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/cholesky.h"
#include "support/harness.h"
#include "support/scratch.h"

TEST(every_method_strategy_type_and_triangle)
{
    static const FLAG_Dim block_sizes[] = {1, 3, 8, 16, 17, 1000};
    FOR_EACH_STRATEGY (strategy) {
        assert_success(FLAG_Set_strategy(strategy));
        for (int which = 0; which < METHOD_COUNT; which++)
            FOR_EACH_TYPE (type)
                FOR_EACH_UPLO (uplo) {
                    const FLAG_Dim n = chance_between(17, 35), nb = CHANCE_PICK(block_sizes);
                    try_chol(which, type, uplo, backend_layout(), n, nb);
                }
    }
}

TEST(tiny_matrices_in_every_layout)
{
    FOR_EACH_STRATEGY (strategy) {
        assert_success(FLAG_Set_strategy(strategy));
        for (int which = 0; which < METHOD_COUNT; which++)
            FOR_EACH_LAYOUT (where) {
                try_chol(which, any_type(), any_uplo(), where, (where + strategy) % 6, 2);
            }
    }
}

TEST(blocked_variants_with_every_kernel)
{
    static const FLAG_Dim block_sizes[] = {16, 31, 32, 33, 64, 65, 128};
    FOR_EACH_KERNELS (kernels) {
        assert_success(FLAG_Set_kernels(kernels));
        for (int which = BLK_VAR1; which < CHOL; which++)
            FOR_EACH_TYPE (type)
                FOR_EACH_UPLO (uplo) {
                    const FLAG_Dim nb = CHANCE_PICK(block_sizes);
                    const FLAG_Dim n = (nb < 128 ? 2 : 1) * nb + chance_between(0, 33);
                    try_chol(which, type, uplo, backend_layout(), n, nb);
                }
    }
}

static void around_the_boundaries(FLAG_Dim largest)
{
    FOR_EACH_TYPE (type)
        FOR_EACH_UPLO (uplo)
            for (FLAG_Dim boundary = 1; boundary <= largest; boundary *= 2)
                for (FLAG_Dim n = boundary - 1; n <= boundary + 1; n++) {
                    const layout where = chance_coin() ? ALIGNED_COLUMNS : any_layout();
                    try_chol(CHOL, type, uplo, where, n, 0);
                }
}

TEST(chol_around_the_boundaries)
{
    around_the_boundaries(256);
}

static void try_chol_large(int which, FLAG_Datatype type, FLAG_Uplo uplo, FLAG_Dim n, FLAG_Dim nb)
{
    const FLAG_Obj A = positive_definite_object(type, n), F = duplicate(A);
    assert_success(factor(which, uplo, F, nb));
    check_large_factor(uplo, F, A);
    scratch_release();
}

TEST(several_large_blocks)
{
    static const FLAG_Strategy strategies[] = {FLAG_STRATEGY_DEVICE, FLAG_STRATEGY_IMP2};
    for (size_t i = 0; i < COUNT(strategies); i++) {
        assert_success(FLAG_Set_strategy(strategies[i]));
        for (int which = BLK_VAR1; which <= CHOL; which++)
            FOR_EACH_TYPE (type)
                try_chol_large(which, type, any_uplo(), 601, 256);
    }
}

#ifdef FLAG_WITH_CUDA
TEST(portable_kernels_around_the_boundaries)
{
    assert_success(FLAG_Set_kernels(FLAG_KERNELS_PORTABLE));
    around_the_boundaries(128);
}

TEST(more_tiles_than_the_gpu_has_blocks)
{
    FOR_EACH_KERNELS (kernels) {
        assert_success(FLAG_Set_kernels(kernels));
        FOR_EACH_TYPE (type)
            FOR_EACH_UPLO (uplo)
                try_chol_large(CHOL, type, uplo, 2300 + chance_between(0, 3), 0);
    }
}

/* With few multiprocessors that happens at a small order. */
TEST(the_last_tiles_are_gathered_in_slices)
{
    use_multiprocessors(5);
    FOR_EACH_OWN_KERNELS (kernels)
        FOR_EACH_TYPE (type)
            FOR_EACH_UPLO (uplo)
                try_chol_large(CHOL, type, uplo, 800 + chance_between(0, 3), 0);
}

TEST(chol_takes_more_than_one_step)
{
    FOR_EACH_TYPE (type)
        FOR_EACH_UPLO (uplo)
            try_chol_large(CHOL, type, uplo, uplo == FLAG_LOWER_TRIANGULAR ? 9001 : 9000, 0);
}
#endif

/* These leave a numerical failure to the status, so they are not among the methods. */
TEST(diagonal_block_routines)
{
    FLAG_Error (*const routines[])(FLAG_Obj) = {FLAG_Chol_diag, FLAG_Chol_unb, FLAG_Chol_leaf};
    FOR_EACH_STRATEGY (strategy)
        for (size_t i = 0; i < COUNT(routines); i++)
            FOR_EACH_TYPE (type) {
                describe_case("routine %zu, %s, strategy %d", i, type_name(type), strategy);
                const FLAG_Dim n = 19;
                const operand *A =
                    place(type, backend_layout(), positive_definite(FLAG_LOWER_TRIANGULAR, n));
                assert_success(FLAG_Set_strategy(strategy));
                assert_success(routines[i](A->view));
                check_factor(FLAG_LOWER_TRIANGULAR, A, n);
                scratch_release();
            }
}

static void solve_and_check(FLAG_Datatype type, FLAG_Uplo uplo, FLAG_Dim n, FLAG_Dim count,
                            bool in_place)
{
    operand *A = place(type, any_layout(), positive_definite(uplo, n));
    operand *B = place(type, any_layout(), random_dense(n, count));
    operand *X = in_place ? B : place(type, any_layout(), filled(n, count, NAN));
    assert_success(factor(CHOL, uplo, A->view, 0));
    expect(A, fetch(A));
    assert_success(FLAG_Chol_solve(uplo, A->view, B->view, X->view));
    expect(X, contents(X->view));
    check_solution(type, hermitian(uplo, A->value), X->expected, B->value);
    check_operands();
    scratch_release();
}

TEST(solves)
{
    static const FLAG_Dim shapes[][2] = {{0, 3}, {3, 0}, {1, 1}, {33, 1}, {64, 70}, {150, 5}};
    FOR_EACH_KERNELS (kernels) {
        assert_success(FLAG_Set_kernels(kernels));
        FOR_EACH_TYPE (type)
            FOR_EACH_UPLO (uplo)
                for (size_t i = 0; i < COUNT(shapes); i++)
                    solve_and_check(type, uplo, shapes[i][0], shapes[i][1], chance_coin());
    }
}

/* ---- The paper's transfer model ---- */

static void assert_traffic(int which, FLAG_Datatype type, FLAG_Dim n, FLAG_Dim nb, int64_t trips,
                           int64_t elements)
{
    const FLAG_Obj A = positive_definite_object(type, n);
    assert_success(FLAG_Reset_counts());
    assert_success(factor(which, any_uplo(), A, nb));
    assert_that(FLAG_Get_count(FLAG_COUNT_DOWNLOADS) == trips);
    assert_that(FLAG_Get_count(FLAG_COUNT_UPLOADS) == trips);
    assert_that(FLAG_Get_count(FLAG_COUNT_BYTES_DOWN) == elements * (int64_t)type_size(type));
    assert_that(FLAG_Get_count(FLAG_COUNT_BYTES_UP) == elements * (int64_t)type_size(type));
}

TEST(imp1_moves_each_diagonal_element_there_and_back)
{
    const FLAG_Dim n = 21;
    assert_success(FLAG_Set_strategy(FLAG_STRATEGY_IMP1));
    for (int which = 0; which < METHOD_COUNT; which++)
        FOR_EACH_TYPE (type)
            assert_traffic(which, type, n, 8, n, n);
}

TEST(imp2_moves_each_diagonal_block_there_and_back)
{
    const FLAG_Dim nb = 8, rest = 5;
    assert_success(FLAG_Set_strategy(FLAG_STRATEGY_IMP2));
    for (int which = BLK_VAR1; which < CHOL; which++)
        FOR_EACH_TYPE (type)
            assert_traffic(which, type, 2 * nb + rest, nb, 3, 2 * nb * nb + rest * rest);
}

TEST(the_device_strategy_moves_nothing)
{
    for (int which = 0; which < METHOD_COUNT; which++)
        FOR_EACH_TYPE (type)
            assert_traffic(which, type, 21, 8, 0, 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_method_strategy_type_and_triangle),
        library_test(tiny_matrices_in_every_layout),
        library_test(blocked_variants_with_every_kernel),
        library_test(chol_around_the_boundaries),
        library_test(several_large_blocks),
        gpu_test(portable_kernels_around_the_boundaries),
        gpu_test(more_tiles_than_the_gpu_has_blocks),
        gpu_test(the_last_tiles_are_gathered_in_slices),
        gpu_test(chol_takes_more_than_one_step),
        library_test(diagonal_block_routines),
        library_test(solves),
        library_test(imp1_moves_each_diagonal_element_there_and_back),
        library_test(imp2_moves_each_diagonal_block_there_and_back),
        library_test(the_device_strategy_moves_nothing),
    };
    return RUN_TESTS(tests, argc, argv);
}
