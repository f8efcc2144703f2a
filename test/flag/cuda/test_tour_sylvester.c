/* The tour of the Sylvester and Lyapunov equations. */
#include "support/element.h"
#include "support/harness.h"
#include "support/scratch.h"
#include "support/sylvester.h"

#ifdef FLAG_WITH_CUDA
static double visit(equation e, FLAG_Trans trans)
{
    e.transa = trans;
    assert_success(solve_equation(&e));
    const double scale = check_equation(&e);
    scratch_release();
    return scale;
}

TEST(a_warp_for_each_member)
{
    FOR_EACH_TYPE (type) {
        place_in_batches(3, 1);
        visit(random_sylvester(type, backend_layout, 13, 16), FLAG_NO_TRANSPOSE);
    }
}

TEST(blocks_along_a_wavefront)
{
    for (FLAG_Datatype type = FLAG_FLOAT; type <= FLAG_DOUBLE; type++) {
        place_in_batches(15, 1); /* so many take large tiles */
        visit(random_sylvester(type, backend_layout, 70, 67), FLAG_TRANSPOSE);
        place_in_batches(15, 1);
        visit(random_lyapunov(type, backend_layout, 70), FLAG_NO_TRANSPOSE);
    }
    FOR_EACH_TYPE (type) {
        visit(random_sylvester(type, backend_layout, 70, 67), FLAG_NO_TRANSPOSE);
        visit(random_lyapunov(type, backend_layout, 70), FLAG_CONJ_TRANSPOSE);
    }
}

TEST(shrinking)
{
    const dense A = scaled(1e-10, triangle_near(66, 2)), C = filled(66, 66, 1e300);
    assert_that(visit(lyapunov_of(FLAG_DOUBLE, backend_layout, 1, A, C), FLAG_NO_TRANSPOSE) < 1);
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        gpu_test(a_warp_for_each_member),
        gpu_test(blocks_along_a_wavefront),
        gpu_test(shrinking),
    };
    return RUN_TESTS(tests, argc, argv);
}
