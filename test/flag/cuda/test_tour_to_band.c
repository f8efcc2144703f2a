/* A tour of the kernels behind the reductions to a band, for compute-sanitizer. */
#include "support/blas/trial.h"
#include "support/element.h"
#include "support/scratch.h"
#include "support/spectral/first_stage.h"

#ifdef FLAG_WITH_CUDA
static void try_product(const char *name, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim k)
{
    trial t = sized_trial(find_operation(name), type, m, n, k);
    t.side = FLAG_LEFT;
    t.alpha = -1;
    t.last_layout = ODD_ROWS;
    run_trial(t);
}

TEST(thin_and_shallow_products)
{
    assert_success(FLAG_Set_kernels(FLAG_KERNELS_OWN));
    FOR_EACH_TYPE (type) {
        try_product("Hemm", type, 290, 9, 1);
        try_product("Gemm", type, 40, 31, 170);
        try_product("Gemm", type, 70, 66, 40);
        try_product("Her2k", type, 130, 130, 34);
    }
}

TEST(long_blocks_on_few_multiprocessors)
{
    FOR_EACH_DOUBLE_TYPE (type) {
        use_multiprocessors(2);
        try_expanded_panel(type, ODD_COLUMNS, random_dense(300, 9));
        scratch_release();
        use_multiprocessors(2);
        assert_success(FLAG_Set_kernels(FLAG_KERNELS_OWN));
        try_product("Hemm", type, 250, 9, 1);
    }
}

/* The guard takes the first of each pair, and refuses the second. */
TEST(expanding_panels)
{
    FOR_EACH_TYPE (type) {
        try_expanded_panel(type, ODD_COLUMNS, random_dense(300, 32));
        try_expanded_panel(type, ODD_ROWS, filled(270, 18, 1));
        scratch_release();
    }
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {gpu_test(thin_and_shallow_products),
                                       gpu_test(long_blocks_on_few_multiprocessors),
                                       gpu_test(expanding_panels)};
    return RUN_TESTS(tests, argc, argv);
}
