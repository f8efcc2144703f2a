/* A tour of the kernels for bulge chasing, for compute-sanitizer. */
#include "support/element.h"
#include "support/factor/chase.h"
#include "support/harness.h"
#include "support/scratch.h"

#ifdef FLAG_WITH_CUDA
static void chase_both_forms(FLAG_Datatype type, FLAG_Dim n, FLAG_Dim k, FLAG_Dim members)
{
    for (chase_form form = CHASE_UPPER; form <= CHASE_BIDIAGONAL; form++) {
        describe_case("form %d, %s, width %d", form, type_name(type), (int)k);
        place_in_batches(members, members / 2);
        check_chase(form, type, random_dense(n, n), k);
        scratch_release();
    }
}

/* In the batch, stations share a block. */
TEST(on_chip)
{
    FOR_EACH_TYPE (type)
        chase_both_forms(type, type == FLAG_DOUBLE ? 35 : 11, type == FLAG_DOUBLE ? 32 : 4, 0);
    chase_both_forms(FLAG_FLOAT, 4, 1, 45);
}

TEST(in_memory)
{
    FOR_EACH_TYPE (type)
        chase_both_forms(type, type == FLAG_DOUBLE ? 69 : 35, 33, 0);
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {gpu_test(on_chip), gpu_test(in_memory)};
    return RUN_TESTS(tests, argc, argv);
}
