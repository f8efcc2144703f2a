/* The products and FLAG_Trsm under each FLAG_Kernels value, around the edges of the
   kernels' panels (16 columns) and tiles (32, 64 and 128). */
#include <math.h>

#include "support/blas/trial.h"
#include "support/chance.h"
#include "support/element.h"
#include "support/scratch.h"

static FLAG_Dim near_a_boundary(FLAG_Dim largest)
{
    static const FLAG_Dim boundaries[] = {2, 16, 32, 48, 64, 128, 192, 256};
    FLAG_Dim boundary = CHANCE_PICK(boundaries);
    while (boundary > largest)
        boundary = CHANCE_PICK(boundaries);
    return boundary + chance_between(-1, 1);
}

/* `order` is that of the triangle, and `other` the remaining dimension. Half of the cases have
   aligned operands alone, which the kernels load in vectors. */
static void run_sized(trial t, FLAG_Dim order, FLAG_Dim other)
{
    const bool on_the_left = (t.operation->takes & SIDE) && t.side == FLAG_LEFT;
    t.m = on_the_left ? order : other;
    t.n = on_the_left ? other : order;
    t.k = other;
    t.beta = chance_between(0, 3) == 0 ? 0 : t.beta;
    t.last_layout = chance_coin() ? ALIGNED_ROWS : ATTACHED_ROWS;
    run_trial(t);
}

static void around_the_boundaries(const char *name)
{
    const operation *what = find_operation(name);
    FOR_EACH_KERNELS (kernels) {
        assert_success(FLAG_Set_kernels(kernels));
        const int count = combination_count(what);
        const int cases = kernels >= FLAG_KERNELS_OWN && count < 24 ? 24 : count;
        FOR_EACH_TYPE (type)
            for (int i = 0; i < cases; i++) {
                const FLAG_Dim order = near_a_boundary(256);
                const FLAG_Dim other = near_a_boundary(order > 130 ? 64 : 256);
                run_sized(new_trial(what, type, i % count, 1), order, other);
            }
    }
}

TEST(trsm_around_the_boundaries)
{
    around_the_boundaries("Trsm");
}

TEST(trmm_around_the_boundaries)
{
    around_the_boundaries("Trmm");
}

/* A GPU splits a triangle of this order. */
TEST(gemmt_with_a_large_triangle)
{
    FOR_EACH_TYPE (type)
        run_sized(any_trial(find_operation("Gemmt"), type, 1), 1030, 3);
}

TEST(syrk_around_the_boundaries)
{
    around_the_boundaries("Syrk");
}

TEST(herk_around_the_boundaries)
{
    around_the_boundaries("Herk");
}

#ifdef FLAG_WITH_CUDA
static void with_own_kernels(const char *name, FLAG_Datatype type, FLAG_Dim order, FLAG_Dim other)
{
    FOR_EACH_OWN_KERNELS (kernels)
        run_sized(any_trial(find_operation(name), type, 1), order, other);
}

TEST(gemm_around_the_boundaries)
{
    const operation *gemm = find_operation("Gemm");
    FOR_EACH_OWN_KERNELS (kernels)
        FOR_EACH_TYPE (type)
            for (int i = 0; i < combination_count(gemm); i++) {
                trial t = new_trial(gemm, type, i, 1);
                t.beta = chance_coin() ? 1 : t.beta;
                t.alpha = chance_coin() ? -1 : t.alpha;
                run_sized(t, near_a_boundary(192), near_a_boundary(192));
            }
}

TEST(own_kernels_honour_a_zero_beta)
{
    static const char *const names[] = {"Gemm", "Syrk", "Herk"};
    assert_success(FLAG_Set_kernels(FLAG_KERNELS_OWN));
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < 4 * COUNT(names); i++) {
            trial t = any_trial(find_operation(names[i % COUNT(names)]), type, 1);
            t.beta = 0;
            run_sized(t, 70, 33);
        }
}

TEST(trsm_with_a_large_triangle)
{
    static const FLAG_Dim orders[] = {255, 256, 257, 385, 513, 700}; /* a small one ends at 256 */
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT(orders); i++)
            with_own_kernels("Trsm", type, orders[i], chance_between(19, 70));
}

TEST(rank_k_updates_with_a_long_inner_dimension)
{
    FOR_EACH_TYPE (type)
        with_own_kernels("Herk", type, 40, 1100);
}

/* Warps share a depth from 33 on, and clusters of 2 to 8 blocks one from 513. */
TEST(products_with_a_small_result)
{
    static const char *const names[] = {"Gemm", "Syrk", "Herk", "Syr2k", "Her2k"};
    static const FLAG_Dim depths[] = {2, 33, 257, 513, 1030, 2100};
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT(names) * COUNT(depths); i++) {
            trial t = any_trial(find_operation(names[i % COUNT(names)]), type, 1);
            t.m = chance_between(2, 40);
            t.n = chance_between(2, 40);
            t.k = depths[i / COUNT(names)];
            t.beta = chance_coin() ? 0 : t.beta;
            run_trial(t);
            scratch_release();
        }
}

/* Its blocks share the depth. With more columns, a GPU copies the other triangle. */
TEST(symm_with_a_large_result)
{
    for (int i = 0; i < 4; i++) {
        const operation *what = find_operation(i % 2 == 0 ? "Symm" : "Hemm");
        run_sized(any_trial(what, i == 0 ? FLAG_FLOAT : FLAG_COMPLEX, 1), 257, 256);
        scratch_release();
    }
    run_sized(any_trial(find_operation("Hemm"), FLAG_COMPLEX, 1), 530, 520);
}

/* A triangle is multiplied as a square from order 129, and by halves from 1025. */
TEST(trmm_with_a_large_triangle)
{
    const operation *trmm = find_operation("Trmm");
    for (int i = 0; i < combination_count(trmm); i++) {
        run_sized(new_trial(trmm, any_type(), i, 1), i % 3 == 0 ? 1030 : 129, 3);
        scratch_release();
    }
}

/* An H100 runs 132 blocks at once. */
TEST(trsm_with_more_tiles_than_the_gpu_has_blocks)
{
    FOR_EACH_TYPE (type)
        with_own_kernels("Trsm", type, 18, (is_complex(type) ? 32 : 64) * 135 + 1);
}

/* ---- Naive loops are slow at the sizes from here on, so cuBLAS answers. ---- */

/* Overwrites X. */
static void assert_agrees(FLAG_Obj X, FLAG_Obj answer, double epsilons)
{
    const double rounding = epsilons * epsilon(FLAG_Obj_datatype(X));
    assert_success(FLAG_Axpy(FLAG_MINUS_ONE, answer, X));
    assert_that(norm_by(FLAG_Max_abs_value, X) <=
                THRESHOLD * rounding * norm_by(FLAG_Max_abs_value, answer));
}

/* They take more than one strip. */
TEST(trmm_with_many_columns)
{
    FOR_EACH_TYPE (type)
        FOR_EACH_UPLO (uplo) {
            const FLAG_Obj A = random_object(type, 70, 70), B = random_object(type, 70001, 70);
            const FLAG_Diag diag = chance_coin() ? FLAG_UNIT_DIAG : FLAG_NONUNIT_DIAG;
            const FLAG_Obj products[] = {B, duplicate(B)};
            for (int k = 0; k < 2; k++) {
                assert_success(FLAG_Set_kernels(k == 0 ? FLAG_KERNELS_CUBLAS : FLAG_KERNELS_AUTO));
                assert_success(FLAG_Trmm(FLAG_RIGHT, uplo, FLAG_CONJ_TRANSPOSE, diag, FLAG_TWO, A,
                                         products[k]));
            }
            assert_agrees(products[1], products[0], 1);
            scratch_release();
        }
}

static FLAG_Obj updated_by(FLAG_Kernels kernels, FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj start)
{
    const FLAG_Obj C = duplicate(start);
    assert_success(FLAG_Set_kernels(kernels));
    assert_success((uplo == FLAG_LOWER_TRIANGULAR ? FLAG_Herk : FLAG_Syrk)(
        uplo, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A, FLAG_TWO, C));
    return C;
}

/* A triangle of 17 x 17 tiles has 153, and the last of them share out the depth. */
TEST(rank_k_updates_with_more_tiles_than_the_gpu_has_blocks)
{
    const FLAG_Dim n = 16 * 128 + 3, k = 450;
    FOR_EACH_TYPE (type)
        FOR_EACH_UPLO (uplo) {
            const FLAG_Obj A = random_object(type, n, k), start = random_object(type, n, n);
            const FLAG_Obj answer = updated_by(FLAG_KERNELS_CUBLAS, uplo, A, start);
            FOR_EACH_KERNELS (kernels) {
                describe_case("%s, uplo %d, kernels %d", type_name(type), uplo, kernels);
                assert_agrees(updated_by(kernels, uplo, A, start), answer, 1);
            }
            scratch_release();
        }
}

/* op(A) has that shape, and A starts `offset` rows into its columns. */
static FLAG_Obj random_factor(FLAG_Datatype type, FLAG_Trans trans, FLAG_Dim m, FLAG_Dim n,
                              FLAG_Dim offset)
{
    const bool turned = trans == FLAG_TRANSPOSE || trans == FLAG_CONJ_TRANSPOSE;
    const FLAG_Dim rows = turned ? n : m, columns = turned ? m : n;
    return FLAG_Obj_view(random_object(type, rows + offset, columns), offset, 0, rows, columns);
}

TEST(general_products_with_more_tiles_than_the_gpu_has_blocks)
{
    const FLAG_Dim m = 13 * 128 + 5, n = 10 * 128 + 1, k = 448;
    FOR_EACH_TYPE (type)
        FOR_EACH_TRANS (transa)
            FOR_EACH_TRANS (transb) {
                const FLAG_Obj A = random_factor(type, transa, m, k, chance_between(0, 1));
                const FLAG_Obj B = random_factor(type, transb, k, n, chance_between(0, 1));
                const FLAG_Obj start = random_object(type, m, n), answer = duplicate(start);
                const FLAG_Obj beta = chance_coin() ? FLAG_ONE : FLAG_TWO;
                assert_success(FLAG_Set_kernels(FLAG_KERNELS_CUBLAS));
                assert_success(FLAG_Gemm(transa, transb, FLAG_MINUS_TWO, A, B, beta, answer));
                FOR_EACH_KERNELS (kernels) {
                    describe_case("%s, trans %d and %d, kernels %d", type_name(type), transa,
                                  transb, kernels);
                    const FLAG_Obj C = duplicate(start);
                    assert_success(FLAG_Set_kernels(kernels));
                    assert_success(FLAG_Gemm(transa, transb, FLAG_MINUS_TWO, A, B, beta, C));
                    assert_agrees(C, answer, 1);
                }
                scratch_release();
            }
}

/* These go to cuBLASLt in two strips, of which the second is the narrower. */
TEST(large_products_by_columns_and_by_rows)
{
    const FLAG_Dim m = 12290, n = 11002, k = 2050;
    const FLAG_Obj A = random_object(FLAG_DOUBLE, m, k), B = random_object(FLAG_DOUBLE, k, n);
    const FLAG_Obj start = random_object(FLAG_DOUBLE, m, n), answer = duplicate(start);
    const FLAG_Obj C = duplicate(start), At = FLAG_Obj_transposed(A), Bt = FLAG_Obj_transposed(B);
    const FLAG_Trans none = FLAG_NO_TRANSPOSE;
    assert_success(FLAG_Gemm(none, none, FLAG_MINUS_ONE, A, B, FLAG_TWO, C));
    assert_success(
        FLAG_Gemm(none, none, FLAG_MINUS_ONE, Bt, At, FLAG_TWO, FLAG_Obj_transposed(start)));
    assert_success(FLAG_Set_kernels(FLAG_KERNELS_CUBLAS));
    assert_success(FLAG_Gemm(none, none, FLAG_MINUS_ONE, A, B, FLAG_TWO, answer));
    assert_agrees(C, answer, 1);
    assert_agrees(start, answer, 1);
}

/* The triangle is close to I, so that it serves with either diagonal. */
static void solve_in_each_way(FLAG_Datatype type, FLAG_Side side, FLAG_Dim order, FLAG_Dim sides)
{
    static const FLAG_Kernels choices[] = {FLAG_KERNELS_CUBLAS, FLAG_KERNELS_AUTO,
                                           FLAG_KERNELS_OWN};
    const bool left = side == FLAG_LEFT;
    const FLAG_Obj alpha = is_complex(type) ? FLAG_Scalar_complex(0.5, -2) : FLAG_TWO;
    const FLAG_Obj A = random_object(type, order, order);
    const FLAG_Obj start = random_object(type, left ? order : sides, left ? sides : order);
    const FLAG_Obj X = duplicate(start), answer = duplicate(start);
    assert_success(FLAG_Scal(FLAG_Scalar(0.5 / (double)order), A));
    assert_success(FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_Scalar(1.5), A));
    FOR_EACH_UPLO (uplo)
        FOR_EACH_TRANS (trans) {
            const FLAG_Diag diag = chance_coin() ? FLAG_UNIT_DIAG : FLAG_NONUNIT_DIAG;
            describe_case("%s, order %ld, side %d, uplo %d, trans %d, diag %d", type_name(type),
                          order, side, uplo, trans, diag);
            for (size_t k = 0; k < COUNT(choices); k++) {
                const FLAG_Obj result = k == 0 ? answer : X;
                assert_success(FLAG_Set_kernels(choices[k]));
                assert_success(FLAG_Copy(start, result));
                assert_success(FLAG_Trsm(side, uplo, trans, diag, alpha, A, result));
                if (k > 0)
                    assert_agrees(X, answer, sqrt((double)order));
            }
        }
    scratch_release();
}

/* A large triangle is split in halves around a GEMM, several times over. */
TEST(trsm_that_is_split_agrees_with_cublas)
{
    solve_in_each_way(FLAG_DOUBLE_COMPLEX, FLAG_LEFT, 2201, 4100);
}

/* From 16384 right-hand sides on, a warp holds them whole. Here some warps take several turns. */
TEST(trsm_with_many_right_hand_sides)
{
    static const FLAG_Dim orders[] = {1, 7, 16, 17, 32, 33, 64, 65, 127, 128, 129, 300};
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT(orders); i++)
            solve_in_each_way(type, chance_coin() ? FLAG_LEFT : FLAG_RIGHT, orders[i],
                              chance_between(34000, 36000));
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(trsm_around_the_boundaries),
        library_test(trmm_around_the_boundaries),
        library_test(gemmt_with_a_large_triangle),
        library_test(syrk_around_the_boundaries),
        library_test(herk_around_the_boundaries),
        gpu_test(gemm_around_the_boundaries),
        gpu_test(own_kernels_honour_a_zero_beta),
        gpu_test(trsm_with_a_large_triangle),
        gpu_test(rank_k_updates_with_a_long_inner_dimension),
        gpu_test(trsm_with_more_tiles_than_the_gpu_has_blocks),
        gpu_test(rank_k_updates_with_more_tiles_than_the_gpu_has_blocks),
        gpu_test(general_products_with_more_tiles_than_the_gpu_has_blocks),
        gpu_test(large_products_by_columns_and_by_rows),
        gpu_test(products_with_a_small_result),
        gpu_test(trmm_with_a_large_triangle),
        gpu_test(trmm_with_many_columns),
        gpu_test(symm_with_a_large_result),
        gpu_test(trsm_that_is_split_agrees_with_cublas),
        gpu_test(trsm_with_many_right_hand_sides),
    };
    return RUN_TESTS(tests, argc, argv);
}
