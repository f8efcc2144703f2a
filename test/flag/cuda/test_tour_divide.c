/* A tour of the kernels of divide and conquer, for compute-sanitizer. */
#include <stdlib.h>

#include "support/harness.h"
#include "support/operand.h"
#include "support/scratch.h"
#include "support/spectral/residuals.h"

#ifdef FLAG_WITH_CUDA
/* Equal diagonals give equal poles, and a random e gives dead ones. */
static void decompose(bool is_svd, FLAG_Datatype type, FLAG_Dim n, FLAG_Dim count)
{
    const FLAG_Obj d = scratch_batch(type, n, 1, count), e = scratch_batch(type, n - 1, 1, count);
    const FLAG_Obj U = scratch_batch(type, n, n, count), V = scratch_batch(type, n, n, count);
    FLAG_Set(FLAG_ONE, d);
    FLAG_Random_matrix(e);
    FLAG_Set(FLAG_ONE, FLAG_Obj_view(e, 0, 0, n / 2, 1));
    assert_success(is_svd ? FLAG_Bsvd(d, e, U, V) : FLAG_Tevd(d, e, U));
    assert_success(FLAG_Sync());
    check_orthonormal_columns("U", type, contents(FLAG_Obj_member(U, count - 1)));
}

TEST(divide_batches)
{
    decompose(false, FLAG_DOUBLE, 67, 2);
    decompose(true, FLAG_FLOAT, 37, 2);
    decompose(true, FLAG_DOUBLE, 5, 3);
}

TEST(divide_on_all_tiles)
{
    FOR_EACH_OWN_KERNELS (kernels) {
        decompose(false, FLAG_FLOAT, 131, 1);
        decompose(true, FLAG_DOUBLE, 70, 1);
    }
}

TEST(divide_in_single_precision)
{
    setenv("FLAG_CUDA_PROPERTIES", "slow_double", true);
    assert_success(FLAG_Set_context(scratch_context(FLAG_BACKEND_CUDA)));
    unsetenv("FLAG_CUDA_PROPERTIES");
    decompose(false, FLAG_FLOAT, 70, 1);
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        gpu_test(divide_batches),
        gpu_test(divide_on_all_tiles),
        gpu_test(divide_in_single_precision),
    };
    return RUN_TESTS(tests, argc, argv);
}
