/* FLAG_Trsm, FLAG_Syrk and FLAG_Herk under each FLAG_Kernels value, around the edges of the
   kernels' panels (16 columns) and tiles (32, 64 and 128). */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/scratch.h"
#include "support/trial.h"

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
    for (FLAG_Kernels kernels = FLAG_KERNELS_OWN; kernels <= FLAG_KERNELS_PORTABLE; kernels++) {
        assert_success(FLAG_Set_kernels(kernels));
        run_sized(any_trial(find_operation(name), type, 1), order, other);
    }
}

TEST(own_kernels_honour_a_zero_beta)
{
    static const char *const names[] = {"Syrk", "Herk"};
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
    static const FLAG_Dim orders[] = {255, 256, 257, 385, 513, 700}; /* it is split above 256 */
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT(orders); i++)
            with_own_kernels("Trsm", type, orders[i], chance_between(19, 70));
}

TEST(rank_k_updates_with_a_long_inner_dimension)
{
    FOR_EACH_TYPE (type)
        with_own_kernels("Herk", type, 40, 1100);
}

/* From a depth of 4096, a small triangle goes through GEMM. */
TEST(gram_matrices)
{
    static const char *const names[] = {"Syrk", "Herk"};
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < 12 * COUNT(names); i++) {
            trial t = any_trial(find_operation(names[i % COUNT(names)]), type, 1);
            t.beta = i % 3 == 0 ? 0 : t.beta;
            run_sized(t, chance_between(1, 9), 4100);
            scratch_release();
        }
}

/* An H100 runs 132 blocks at once. */
TEST(trsm_with_more_tiles_than_the_gpu_has_blocks)
{
    FOR_EACH_TYPE (type)
        with_own_kernels("Trsm", type, 18, (is_complex(type) ? 64 : 128) * 135 + 1);
}

static FLAG_Obj updated_by(FLAG_Kernels kernels, FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj start)
{
    const FLAG_Obj C = duplicate(start);
    assert_success(FLAG_Set_kernels(kernels));
    assert_success((uplo == FLAG_LOWER_TRIANGULAR ? FLAG_Herk : FLAG_Syrk)(
        uplo, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A, FLAG_TWO, C));
    return C;
}

/* A triangle of 17 x 17 tiles has 153. Naive loops are slow at this size, so cuBLAS answers. */
TEST(rank_k_updates_with_more_tiles_than_the_gpu_has_blocks)
{
    const FLAG_Dim n = 17 * 128 + 3, k = 150;
    FOR_EACH_TYPE (type)
        FOR_EACH_UPLO (uplo) {
            const FLAG_Obj A = scratch_object(type, n, k), start = scratch_object(type, n, n);
            assert_success(FLAG_Random_matrix(A));
            assert_success(FLAG_Random_matrix(start));
            const FLAG_Obj answer = updated_by(FLAG_KERNELS_CUBLAS, uplo, A, start);
            const double tolerance =
                THRESHOLD * epsilon(type) * norm_by(FLAG_Max_abs_value, answer);
            FOR_EACH_KERNELS (kernels) {
                describe_case("%s, uplo %d, kernels %d", type_name(type), uplo, kernels);
                const FLAG_Obj C = updated_by(kernels, uplo, A, start);
                assert_success(FLAG_Axpy(FLAG_MINUS_ONE, answer, C));
                assert_that(norm_by(FLAG_Max_abs_value, C) <= tolerance);
            }
            scratch_release();
        }
}

/* A large triangle is split in halves around a GEMM, several times over. */
TEST(trsm_that_is_split_agrees_with_cublas)
{
    const FLAG_Dim order = 2201, width = 4100;
    const FLAG_Obj alpha = FLAG_Scalar_complex(0.5, -2);
    const FLAG_Obj A = scratch_object(FLAG_DOUBLE_COMPLEX, order, order);
    const FLAG_Obj start = scratch_object(FLAG_DOUBLE_COMPLEX, order, width);
    const FLAG_Obj X = duplicate(start), answer = duplicate(start);
    assert_success(FLAG_Random_matrix(A));
    assert_success(FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_Scalar((double)order), A));
    assert_success(FLAG_Random_matrix(start));
    FOR_EACH_UPLO (uplo)
        for (FLAG_Trans trans = FLAG_NO_TRANSPOSE; trans <= FLAG_CONJ_NO_TRANSPOSE; trans++) {
            describe_case("uplo %d, trans %d", uplo, trans);
            for (int own = 0; own <= 1; own++) {
                assert_success(FLAG_Set_kernels(own ? FLAG_KERNELS_AUTO : FLAG_KERNELS_CUBLAS));
                assert_success(FLAG_Copy(start, own ? X : answer));
                assert_success(FLAG_Trsm(FLAG_LEFT, uplo, trans, FLAG_NONUNIT_DIAG, alpha, A,
                                         own ? X : answer));
            }
            const double rounding = sqrt((double)order) * epsilon(FLAG_DOUBLE_COMPLEX);
            assert_success(FLAG_Axpy(FLAG_MINUS_ONE, answer, X));
            assert_that(norm_by(FLAG_Max_abs_value, X) <=
                        THRESHOLD * rounding * norm_by(FLAG_Max_abs_value, answer));
        }
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(trsm_around_the_boundaries),
        library_test(syrk_around_the_boundaries),
        library_test(herk_around_the_boundaries),
        gpu_test(own_kernels_honour_a_zero_beta),
        gpu_test(trsm_with_a_large_triangle),
        gpu_test(rank_k_updates_with_a_long_inner_dimension),
        gpu_test(trsm_with_more_tiles_than_the_gpu_has_blocks),
        gpu_test(rank_k_updates_with_more_tiles_than_the_gpu_has_blocks),
        gpu_test(gram_matrices),
        gpu_test(trsm_that_is_split_agrees_with_cublas),
    };
    return RUN_TESTS(tests, argc, argv);
}
