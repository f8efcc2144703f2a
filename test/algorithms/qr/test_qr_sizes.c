/* QR around the sizes at which the backends change their ways: the widths of strips, panels and
   blocks of reflectors, and the heights of a block of threads, of a cluster and of a whole GPU. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/qr.h"
#include "support/harness.h"
#include "support/scratch.h"

static void check_by_loops(const char *name, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    try_qr(qr_named(name), type, backend_layout(), m, n, 0);
}

/* A copy that is stored by columns or by rows, by chance. */
static FLAG_Obj any_duplicate(FLAG_Obj A)
{
    return chance_coin() ? duplicate(A) : FLAG_Obj_transposed(duplicate(FLAG_Obj_transposed(A)));
}

static void check_by_gemm(const char *name, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim nb)
{
    const FLAG_Obj A = random_object(type, m, n), F = any_duplicate(A), t = taus_object(A);
    assert_success(factor_qr(qr_named(name), F, t, nb));
    check_large_qr(F, t, A);
    scratch_release();
}

TEST(leaves_around_the_width_of_a_strip)
{
    static const FLAG_Dim widths[] = {1, 2, 15, 16, 17, 31, 32, 33, 63, 64, 65};
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT(widths); i++) {
            check_by_loops("QR_leaf", type, widths[i], widths[i]);
            check_by_loops("QR_leaf", type, widths[i] + chance_between(1, 200), widths[i]);
            check_by_loops("QR_leaf", type, widths[i], widths[i] + chance_between(1, 70));
        }
}

TEST(tall_leaves_stay_within_their_frames)
{
    static const FLAG_Dim shapes[][2] = {{255, 33},  {256, 17},  {257, 35},  {512, 40}, {513, 35},
                                         {1025, 34}, {4097, 17}, {16385, 5}, {70000, 3}};
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT(shapes); i++)
            check_by_loops("QR_leaf", type, shapes[i][0], shapes[i][1]);
}

TEST(around_the_width_of_a_panel)
{
    static const FLAG_Dim shapes[][2] = {{127, 127}, {128, 128}, {129, 129}, {255, 255}, {256, 256},
                                         {257, 257}, {700, 256}, {260, 600}, {530, 530}};
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT(shapes); i++) {
            assert_success(FLAG_Set_strategy(FLAG_STRATEGY_DEVICE));
            check_by_gemm("QR_leaf", type, shapes[i][0], shapes[i][1], 0);
            assert_success(FLAG_Set_strategy(
                (FLAG_Strategy)chance_between(FLAG_STRATEGY_DEVICE, FLAG_STRATEGY_IMP2)));
            check_by_gemm("QR", type, shapes[i][0], shapes[i][1], 0);
        }
}

/* Q^H (Q B) is no check of Q, so Q B is held against the product with a Q that is checked. */
static void check_product(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim k, FLAG_Dim n)
{
    const FLAG_Obj A = random_object(type, m, k), F = any_duplicate(A), t = taus_object(A);
    const FLAG_Obj Q = scratch_object(type, m, m), B = random_object(type, m, n);
    assert_success(factor_qr(qr_named("QR"), F, t, 0));
    check_large_qr(F, t, A);
    assert_success(FLAG_QR_form_Q(F, t, Q));
    check_orthonormal(Q);
    for (int adjoint = 0; adjoint <= 1; adjoint++) {
        const FLAG_Trans trans = adjoint ? FLAG_CONJ_TRANSPOSE : FLAG_NO_TRANSPOSE;
        const FLAG_Obj C = any_duplicate(B);
        assert_success(FLAG_QR_apply_Q(FLAG_LEFT, trans, F, t, C));
        assert_success(FLAG_Gemm(trans, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, Q, B, FLAG_ONE, C));
        assert_that(norm_by(FLAG_Norm1, C) <=
                    THRESHOLD * sqrt((double)m) * epsilon(type) / 2 * norm_by(FLAG_Norm1, B));
    }
    scratch_release();
}

TEST(blocks_of_reflectors_of_every_size)
{
    static const FLAG_Dim shapes[][3] = {{300, 129, 65}, {300, 257, 129}, {600, 513, 257}};
    for (size_t i = 0; i < COUNT(shapes); i++)
        FOR_EACH_TYPE (type)
            check_product(type, shapes[i][0], shapes[i][1], shapes[i][2]);
}

TEST(more_columns_than_the_workspace_holds)
{
    check_product(FLAG_DOUBLE_COMPLEX, 70, 64, 30000);
}

#ifdef FLAG_WITH_CUDA
/* Each height meets each type and each group of widths. */
static void check_heights(const char *name)
{
    static const FLAG_Dim heights[] = {33, 129, 257, 1025, 2049, 4097, 8193, 16385, 70000, 140000};
    static const FLAG_Dim widths[] = {16, 32, 128, 256};
    for (size_t i = 0; i < COUNT(heights); i++) {
        const size_t first = (size_t)chance_between(0, COUNT(widths) - 1);
        FOR_EACH_TYPE (type) {
            const FLAG_Dim width = widths[(first + type) % COUNT(widths)];
            check_by_gemm(name, type, heights[i], width + chance_between(-1, 1), 0);
        }
    }
}

TEST(leaves_of_every_height)
{
    check_heights("QR_leaf");
    check_heights("QR_leaf");
}

TEST(the_algorithm_at_every_height)
{
    check_heights("QR");
}

TEST(every_height_with_the_portable_kernels)
{
    assert_success(FLAG_Set_kernels(FLAG_KERNELS_PORTABLE));
    check_heights("QR_leaf");
    check_heights("QR");
}

TEST(variants_on_large_matrices)
{
    static const FLAG_Dim block_sizes[] = {100, 256, 512, 600};
    static const char *const names[] = {"QR_blk_var1", "QR_blk_var2", "QR_streams"};
    for (size_t i = 0; i < COUNT(names); i++)
        FOR_EACH_TYPE (type) {
            const FLAG_Dim m = chance_between(1500, 2500), n = chance_between(1500, 2500);
            check_by_gemm(names[i], type, m, n, CHANCE_PICK(block_sizes));
        }
}

TEST(the_algorithm_on_large_matrices)
{
    FOR_EACH_KERNELS (kernels) {
        assert_success(FLAG_Set_kernels(kernels));
        assert_success(FLAG_Set_lookahead(kernels == FLAG_KERNELS_AUTO || chance_coin()));
        check_by_gemm("QR", any_type(), 4099, 4099, 0);
    }
}

TEST(the_algorithm_with_its_wide_blocks)
{
    check_by_gemm("QR", FLAG_DOUBLE, 12300, 12300, 0);
    check_by_gemm("QR", FLAG_FLOAT, 9900, 9700, 0); /* whose products come in pieces */
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(leaves_around_the_width_of_a_strip),
        library_test(tall_leaves_stay_within_their_frames),
        library_test(around_the_width_of_a_panel),
        library_test(blocks_of_reflectors_of_every_size),
        library_test(more_columns_than_the_workspace_holds),
        gpu_test(leaves_of_every_height),
        gpu_test(the_algorithm_at_every_height),
        gpu_test(every_height_with_the_portable_kernels),
        gpu_test(variants_on_large_matrices),
        gpu_test(the_algorithm_on_large_matrices),
        gpu_test(the_algorithm_with_its_wide_blocks),
    };
    return RUN_TESTS(tests, argc, argv);
}
