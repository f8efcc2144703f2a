/* LU without pivoting on squares of several tiles, which have a leaf of their own on a GPU. */
#include <math.h>

#include "support/element.h"
#include "support/factor/lu.h"
#include "support/factor/method.h"
#include "support/harness.h"
#include "support/scratch.h"

enum { ORDER = 150 };

TEST(squares_around_the_size_of_a_tile)
{
    static const FLAG_Dim orders[] = {48, 49, 64, 65, 81, 128, 129, 193};
    FOR_EACH_TYPE (type)
        for (size_t k = 0; k < COUNT(orders); k++)
            try_lu(lu_named("nopiv_leaf"), type, k % 2 == 0 ? ODD_COLUMNS : any_layout(), orders[k],
                   orders[k], 0);
}

TEST(the_first_bad_pivot_is_reported)
{
    static const FLAG_Dim columns[] = {0, 15, 16, 63, 64, 130, ORDER - 1};
    for (size_t k = 0; k < COUNT(columns); k++) {
        const dense A = identity(ORDER, ORDER);
        at(A, ORDER - 1, ORDER - 1)->value = 0;
        at(A, columns[k], columns[k])->value = k % 2 == 0 ? 0 : NAN;
        FLAG_LU_nopiv_leaf(place(any_type(), ALIGNED_COLUMNS, A)->view);
        assert_failure(FLAG_Sync(), FLAG_ERROR_SINGULAR, columns[k] + 1);
        scratch_release();
    }
}

/* The multipliers lie in the pivot's block, in its tile, and in a later one. */
TEST(a_pivot_without_a_reciprocal_divides_its_column)
{
    enum { PIVOT = 66 };
    static const FLAG_Dim rows[] = {67, 100, 140};
    FOR_EACH_TYPE (type) {
        const double x = epsilon(type) > 1e-10 ? 0x1p-140 : 0x1p-1060;
        const dense A = identity(ORDER, ORDER), F = identity(ORDER, ORDER);
        at(A, PIVOT, PIVOT)->value = at(F, PIVOT, PIVOT)->value = x;
        for (size_t k = 0; k < COUNT(rows); k++) {
            at(A, rows[k], PIVOT)->value = x / 2;
            at(F, rows[k], PIVOT)->value = 0.5;
        }
        const operand *factors = place(type, ALIGNED_COLUMNS, A);
        assert_success(FLAG_LU_nopiv_leaf(factors->view));
        assert_close("A", type, fetch(factors), F);
        scratch_release();
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(squares_around_the_size_of_a_tile),
        library_test(the_first_bad_pivot_is_reported),
        library_test(a_pivot_without_a_reciprocal_divides_its_column),
    };
    return RUN_TESTS(tests, argc, argv);
}
