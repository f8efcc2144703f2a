/* A tour of the kernel for sequences of rotations, and of the pivots that the UT transform shifts
   by their phases, for compute-sanitizer. */

#include "support/element.h"
#include "support/factor/qr.h"
#include "support/factor/rotations.h"
#include "support/harness.h"
#include "support/scratch.h"

#ifdef FLAG_WITH_CUDA
TEST(sequences)
{
    FOR_EACH_TYPE (type) {
        try_rotations(type, ODD_COLUMNS, FLAG_LEFT, FLAG_FORWARD, 70, 35, 37);
        place_in_batches(2, 1);
        try_rotations(type, ODD_COLUMNS, FLAG_RIGHT, FLAG_BACKWARD, 35, 40, 1);
    }
}

TEST(phases)
{
    for (FLAG_Datatype type = FLAG_COMPLEX; type <= FLAG_DOUBLE_COMPLEX; type++)
        for (FLAG_Dim members = 0; members <= 2; members += 2) {
            place_in_batches(members, 0);
            const operand *A = place(type, ODD_COLUMNS, random_dense(12, 9));
            const operand *t = place_taus(type, ODD_COLUMNS, A->value);
            assert_success(FLAG_QR_UT_panel(A->view, t->view));
            const dense F = fetch(A), R = triangular(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, F);
            assert_columns_close("Q R", type, times_q(F, fetch(t), R), A->value, A->value);
            scratch_release();
        }
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {gpu_test(sequences), gpu_test(phases)};
    return RUN_TESTS(tests, argc, argv);
}
