/* LU around the sizes at which the GPU changes its ways. The fused panel works in strips of 32
   real or 16 complex columns and takes up to 256. One block of threads holds up to 512 rows, and
   all blocks of an H100 hold 67584. */
#include "support/chance.h"
#include "support/element.h"
#include "support/factor/lu.h"
#include "support/harness.h"
#include "support/scratch.h"

static const char *const leaves[] = {"piv_leaf", "nopiv_leaf"};

static void check_by_loops(const char *name, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    try_lu(lu_named(name), type, backend_layout(), m, n, 0);
}

static void check_stored(bool by_rows, const lu_method *how, FLAG_Datatype type, FLAG_Dim m,
                         FLAG_Dim n, FLAG_Dim nb)
{
    const FLAG_Obj A = lu_input_object(how, type, m, n), p = pivots_object(A);
    const FLAG_Obj F =
        by_rows ? FLAG_Obj_transposed(duplicate(FLAG_Obj_transposed(A))) : duplicate(A);
    assert_success(factor_lu(how, F, p, nb));
    check_large_lu(how, F, p, A);
    scratch_release();
}

static void check_by_gemm(const lu_method *how, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                          FLAG_Dim nb)
{
    check_stored(chance_coin(), how, type, m, n, nb);
}

TEST(leaves_around_the_width_of_a_strip)
{
    static const FLAG_Dim widths[] = {1, 2, 15, 16, 17, 31, 32, 33, 63, 64, 65};
    for (size_t leaf = 0; leaf < COUNT(leaves); leaf++)
        FOR_EACH_TYPE (type)
            for (size_t i = 0; i < COUNT(widths); i++) {
                check_by_loops(leaves[leaf], type, widths[i], widths[i]);
                check_by_loops(leaves[leaf], type, widths[i] + chance_between(1, 200), widths[i]);
                check_by_loops(leaves[leaf], type, widths[i], widths[i] + chance_between(1, 70));
            }
}

TEST(leaves_around_the_height_of_a_block)
{
    static const FLAG_Dim shapes[][2] = {{511, 33},  {512, 40},  {513, 35},  {1025, 66},
                                         {4100, 17}, {67584, 2}, {67585, 2}, {70000, 3}};
    for (size_t leaf = 0; leaf < COUNT(leaves); leaf++)
        FOR_EACH_TYPE (type)
            for (size_t i = 0; i < COUNT(shapes); i++)
                check_by_loops(leaves[leaf], type, shapes[i][0], shapes[i][1]);
}

TEST(leaves_around_the_width_of_a_panel)
{
    static const FLAG_Dim shapes[][2] = {{255, 255}, {256, 256}, {257, 257}, {700, 256},
                                         {600, 300}, {260, 600}, {530, 530}};
    for (size_t leaf = 0; leaf < COUNT(leaves); leaf++)
        FOR_EACH_TYPE (type)
            for (size_t i = 0; i < COUNT(shapes); i++) {
                assert_success(FLAG_Set_strategy(chance_between(0, 3) == 0 ? FLAG_STRATEGY_IMP2
                                                                           : FLAG_STRATEGY_DEVICE));
                check_by_gemm(lu_named(leaves[leaf]), type, shapes[i][0], shapes[i][1], 0);
            }
}

TEST(algorithms_take_several_steps)
{
    FOR_EACH_STRATEGY (strategy)
        FOR_EACH_TYPE (type) {
            const FLAG_Dim m = chance_between(260, 600), n = chance_between(260, 600);
            assert_success(FLAG_Set_strategy(strategy));
            check_by_gemm(lu_named("piv"), type, m, n, 0);
            check_by_gemm(lu_named("nopiv"), type, m, n, 0);
        }
}

#ifdef FLAG_WITH_CUDA
TEST(panels_on_many_blocks)
{
    static const FLAG_Dim shapes[][2] = {{9000, 256}, {40000, 100}, {67584, 70}, {70000, 9}};
    for (size_t leaf = 0; leaf < COUNT(leaves); leaf++)
        FOR_EACH_TYPE (type)
            for (size_t i = 0; i < COUNT(shapes); i++)
                check_by_gemm(lu_named(leaves[leaf]), type, shapes[i][0], shapes[i][1], 0);
}

/* A copy by columns takes all of the first two, and parts of the others. */
TEST(tall_matrices_by_rows)
{
    static const FLAG_Dim shapes[][2] = {{9000, 100}, {70001, 38}, {700001, 37}, {70001, 300}};
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT(shapes); i++)
            check_stored(true, lu_named("piv"), type, shapes[i][0], shapes[i][1], 0);
}

TEST(blocked_variants_on_large_matrices)
{
    static const FLAG_Dim block_sizes[] = {100, 256, 512, 600};
    FOR_EACH_LU (how)
        if (is_blocked(how))
            FOR_EACH_TYPE (type) {
                const FLAG_Dim m = chance_between(1500, 2500), n = chance_between(1500, 2500);
                check_by_gemm(how, type, m, n, CHANCE_PICK(block_sizes));
            }
}

TEST(algorithms_on_large_matrices)
{
    FOR_EACH_KERNELS (kernels)
        FOR_EACH_TYPE (type) {
            assert_success(FLAG_Set_kernels(kernels));
            assert_success(FLAG_Set_lookahead(kernels == FLAG_KERNELS_AUTO || chance_coin()));
            check_by_gemm(lu_named("piv"), type, 4099, 4099, 0);
            check_by_gemm(lu_named("nopiv"), type, 3000, 3000, 0);
            check_by_gemm(lu_named("nopiv"), type, 3600, 3600, 0);
        }
}

/* Most rows are in none of the swaps that merge left of the panels. */
TEST(the_algorithm_on_a_tall_matrix)
{
    FOR_EACH_TYPE (type)
        check_by_gemm(lu_named("piv"), type, 9000, 1100, 0);
}

TEST(the_algorithm_with_its_wide_blocks)
{
    check_by_gemm(lu_named("piv"), FLAG_DOUBLE, 12300, 12300, 0);
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(leaves_around_the_width_of_a_strip),
        library_test(leaves_around_the_height_of_a_block),
        library_test(leaves_around_the_width_of_a_panel),
        library_test(algorithms_take_several_steps),
        gpu_test(panels_on_many_blocks),
        gpu_test(tall_matrices_by_rows),
        gpu_test(blocked_variants_on_large_matrices),
        gpu_test(algorithms_on_large_matrices),
        gpu_test(the_algorithm_on_a_tall_matrix),
        gpu_test(the_algorithm_with_its_wide_blocks),
    };
    return RUN_TESTS(tests, argc, argv);
}
