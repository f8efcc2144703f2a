/* A tour of the kernels that apply the Q of a chase, for compute-sanitizer. */
#include "support/element.h"
#include "support/harness.h"
#include "support/spectral/reflectors.h"

#ifdef FLAG_WITH_CUDA
TEST(sweeps_in_blocks)
{
    FOR_EACH_OWN_KERNELS (kernels)
        FOR_EACH_TYPE (type) {
            const FLAG_Trans trans = is_single(type) ? FLAG_CONJ_TRANSPOSE : FLAG_NO_TRANSPOSE;
            try_chase_apply(type, ODD_COLUMNS, FLAG_LEFT, trans, 139, 32, 19);
        }
}

TEST(sweeps_in_turn)
{
    FOR_EACH_TYPE (type)
        try_chase_apply(type, ODD_COLUMNS, FLAG_LEFT, FLAG_NO_TRANSPOSE, 45, 6, 5);
}

TEST(sweeps_of_a_batch)
{
    for (FLAG_Dim k = 6; k <= 32; k += 26) {
        place_in_batches(2, 1);
        try_chase_apply(FLAG_DOUBLE, ATTACHED_ROWS, FLAG_LEFT, FLAG_NO_TRANSPOSE, 45, k, 5);
    }
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        gpu_test(sweeps_in_blocks),
        gpu_test(sweeps_in_turn),
        gpu_test(sweeps_of_a_batch),
    };
    return RUN_TESTS(tests, argc, argv);
}
