/* The tour of bisection, and of the decompositions of small matrices in one kernel. */
#include <math.h>

#include "support/element.h"
#include "support/harness.h"
#include "support/scratch.h"
#include "support/spectral/small.h"

#ifdef FLAG_WITH_CUDA
/* With ones on all diagonals, eigenvalue k is 1 - 2 cos((k + 1) pi / (n + 1)), and the largest
   singular value is 2 cos(pi / (2 n + 1)). */
static void bisect_ones(FLAG_Datatype type, FLAG_Dim n, FLAG_Dim wanted)
{
    const double pi = acos(-1), order = (double)n, bound = THRESHOLD * epsilon(type);
    const FLAG_Obj d = place(type, ODD_COLUMNS, filled(n, 1, 1))->view;
    const FLAG_Obj e = place(type, ODD_ROWS, filled(n - 1, 1, 1))->view;
    const operand *l = place(type, ATTACHED_STRIDED, filled(wanted, 1, 0));
    assert_success(FLAG_Tevd_values(d, e, 0, l->view));
    assert_that(cabs(at(fetch(l), 0, 0)->value - 1 + 2 * cos(pi / (order + 1))) < bound);
    assert_success(FLAG_Bsvd_values(d, e, l->view));
    assert_that(cabs(at(fetch(l), 0, 0)->value - 2 * cos(pi / (2 * order + 1))) < bound);
    const operand *count = place(FLAG_INT, ODD_COLUMNS, filled(1, 1, 0));
    assert_success(FLAG_Tevd_count(d, e, FLAG_ONE, count->view));
    assert_int_equal((FLAG_Dim)creal(at(fetch(count), 0, 0)->value), n / 2);
    scratch_release();
}

TEST(bisection)
{
    bisect_ones(FLAG_DOUBLE, 21, 21);
    bisect_ones(FLAG_FLOAT, 3100, 1);
    place_in_batches(3, 1);
    bisect_ones(FLAG_FLOAT, 37, 5);
}

TEST(a_block_for_each_member)
{
    FOR_EACH_TYPE (type) {
        try_small_hevd(type, 10, 1);
        try_small_svd(type, 37, 9, 1);
    }
}

TEST(members_that_share_a_block)
{
    try_small_hevd(FLAG_DOUBLE, 9, 530);
    try_small_svd(FLAG_COMPLEX, 2, 5, 1060);
}

TEST(tiny_members)
{
    FOR_EACH_TYPE (type) {
        try_small_hevd(type, 3, 5);
        try_small_svd(type, 3, 3, 5);
        try_small_hevd(type, 4, 5);
        try_small_svd(type, 2, 4, 5);
    }
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        gpu_test(bisection),
        gpu_test(a_block_for_each_member),
        gpu_test(members_that_share_a_block),
        gpu_test(tiny_members),
    };
    return RUN_TESTS(tests, argc, argv);
}
