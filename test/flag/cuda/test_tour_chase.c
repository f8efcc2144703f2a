/* A tour of the kernels for bulge chasing, for compute-sanitizer. */
#include "support/element.h"
#include "support/factor/chase.h"
#include "support/harness.h"
#include "support/scratch.h"

#ifdef FLAG_WITH_CUDA
static void chase_all_forms(FLAG_Dim n, FLAG_Dim k, FLAG_Dim members)
{
    for (chase_form form = CHASE_UPPER; form <= CHASE_BIDIAGONAL; form++) {
        FOR_EACH_TYPE (type) {
            describe_case("form %d, %s, width %d", form, type_name(type), (int)k);
            place_in_batches(members, members / 2);
            check_chase(form, type, random_dense(n, n), k);
            scratch_release();
        }
    }
}

/* In the batch, stations share a block. */
TEST(on_chip)
{
    chase_all_forms(68, 32, 0);
    chase_all_forms(7, 2, 50);
}

TEST(in_memory)
{
    chase_all_forms(72, 33, 0);
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {gpu_test(on_chip), gpu_test(in_memory)};
    return RUN_TESTS(tests, argc, argv);
}
