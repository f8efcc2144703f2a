/* A tour of the kernels of the indefinite factorization, for compute-sanitizer. */
#include "support/element.h"
#include "support/factor/ldl_factors.h"
#include "support/harness.h"
#include "support/scratch.h"

#ifdef FLAG_WITH_CUDA
/* The first panels have several blocks, and the later ones have one. */
TEST(panels)
{
    FOR_EACH_OWN_KERNELS (kernels)
        FOR_EACH_TYPE (type)
            try_ldl(any_ldl(type), ODD_COLUMNS, 261, 45);
}

TEST(panels_too_wide_for_shared_memory)
{
    assert_success(FLAG_Set_kernels(FLAG_KERNELS_PORTABLE));
    place_in_batches(2, 1);
    try_ldl(any_ldl(FLAG_DOUBLE_COMPLEX), ODD_COLUMNS, 90, 80);
}

TEST(a_cluster_to_each_of_a_few_members)
{
    place_in_batches(3, 1);
    try_ldl(any_ldl(FLAG_DOUBLE), ODD_COLUMNS, 270, LDL_DEFAULT);
}

TEST(small_members)
{
    FOR_EACH_TYPE (type) {
        for (FLAG_Dim n = 1; n < 100; n += 1 + n / 2) {
            place_in_batches(5, 3);
            try_ldl(any_ldl(type), ODD_COLUMNS, n, LDL_DEFAULT);
        }
    }
}

TEST(a_crowd_of_small_members)
{
    place_in_batches(2801, 2800);
    try_ldl(any_ldl(FLAG_DOUBLE_COMPLEX), ODD_COLUMNS, 17, LDL_DEFAULT);
}

TEST(conversions)
{
    ldl_case c = any_ldl(FLAG_COMPLEX);
    c.uplo = FLAG_UPPER_TRIANGULAR;
    place_in_batches(3, 1);
    place_ldl(&c, ODD_COLUMNS, random_dense(30, 30));
    assert_success(factor_ldl(&c, LDL_DEFAULT));
    assert_success(FLAG_LDL_to_LAPACK(c.uplo, c.pivoting, c.A->view, c.e->view, c.p->view));
    assert_success(FLAG_LDL_from_LAPACK(c.uplo, c.pivoting, c.A->view, c.e->view, c.p->view));
    check_ldl(&c);
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {gpu_test(panels),
                                       gpu_test(panels_too_wide_for_shared_memory),
                                       gpu_test(a_cluster_to_each_of_a_few_members),
                                       gpu_test(small_members),
                                       gpu_test(a_crowd_of_small_members),
                                       gpu_test(conversions)};
    return RUN_TESTS(tests, argc, argv);
}
