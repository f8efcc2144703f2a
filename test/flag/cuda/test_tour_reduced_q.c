/* A tour of the kernels that apply the Q of a reduction, for compute-sanitizer. */
#include "support/element.h"
#include "support/factor/qr.h"
#include "support/harness.h"
#include "support/scratch.h"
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

TEST(reflectors_on_held_columns)
{
    FOR_EACH_TYPE (type) {
        const dense F = random_dense(is_single(type) ? 45 : 139, 43), taus = filled(F.n, 1, 0.0);
        reference_qr(F, taus);
        const operand *A = place(type, ODD_COLUMNS, F), *t = place(type, ODD_COLUMNS, taus);
        const operand *B = place(type, ODD_COLUMNS, random_dense(F.m, 19));
        assert_success(FLAG_QR_apply_Q(FLAG_LEFT, FLAG_NO_TRANSPOSE, A->view, t->view, B->view));
        check_transformed(type, F.m, fetch(B), times_q(A->value, t->value, B->value));
        scratch_release();
    }
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        gpu_test(sweeps_in_blocks),
        gpu_test(sweeps_in_turn),
        gpu_test(sweeps_of_a_batch),
        gpu_test(reflectors_on_held_columns),
    };
    return RUN_TESTS(tests, argc, argv);
}
