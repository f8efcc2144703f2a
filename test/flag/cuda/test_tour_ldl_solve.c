/* The tour of the steps with the D of LDL: a thread, part of a warp and a block for each column. */
#include "support/element.h"
#include "support/factor/indefinite.h"
#include "support/scratch.h"

#ifdef FLAG_WITH_CUDA
/* L is the identity, and D has the blocks [0 2; 2 0] and [4] in turn. */
static void take_steps(FLAG_Datatype type, FLAG_Dim n)
{
    const dense D = filled(n, n, 0), below = filled(n, 1, 0);
    for (FLAG_Dim i = 0; i < n; i++)
        if (i % 3 == 1)
            at(below, i - 1, 0)->value = 2;
        else if (i % 3 == 2 || i == n - 1)
            at(D, i, i)->value = 4;
    const FLAG_Obj F = place(type, ODD_COLUMNS, D)->view, e = place(type, ODD_ROWS, below)->view;
    const FLAG_Obj p = place(FLAG_INT, ODD_COLUMNS, filled(n, 1, 0))->view;
    const operand *X = place(type, ODD_COLUMNS, filled(n, 3, 4));
    const operand *inertia = place(FLAG_INT, ATTACHED_STRIDED, filled(3, 1, 0));
    assert_success(
        FLAG_LDL_solve(FLAG_LOWER_TRIANGULAR, FLAG_CONJUGATE, F, e, p, X->view, X->view));
    assert_success(FLAG_Batch_LDL_inertia(FLAG_CONJUGATE, F, e, inertia->view));
    assert_that(at(fetch(X), 0, 2)->value == (n > 1 ? 2 : 1));
    assert_int_equal((FLAG_Dim)creal(at(fetch(inertia), 1, 0)->value), (n + 1) / 3);
    scratch_release();
}

TEST(blocks_of_d)
{
    take_steps(FLAG_FLOAT, 530);
    take_steps(FLAG_DOUBLE_COMPLEX, 1);
    place_in_batches(3, 1);
    take_steps(FLAG_COMPLEX, 7);
    place_in_batches(3, 1);
    take_steps(FLAG_DOUBLE, 40);
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {gpu_test(blocks_of_d)};
    return RUN_TESTS(tests, argc, argv);
}
