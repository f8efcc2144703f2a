/* From a band to a tridiagonal or bidiagonal matrix. */
#include <flag/chase.h>
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/band.h"
#include "support/factor/chase.h"
#include "support/factor/members.h"
#include "support/scratch.h"

static void check_random(chase_form form, FLAG_Datatype type, FLAG_Dim n, FLAG_Dim k)
{
    describe_case("form %d, %s, order %d, width %d", form, type_name(type), (int)n, (int)k);
    begin_batches();
    check_chase(form, type, random_dense(n, n), k);
    end_batches();
    scratch_release();
}

TEST(orders_and_widths)
{
    static const FLAG_Dim sizes[][2] = {{0, 2},   {1, 0},   {1, 3},   {2, 1},   {3, 2},   {5, 0},
                                        {6, 1},   {7, 9},   {20, 2},  {21, 5},  {33, 32}, {34, 32},
                                        {50, 16}, {65, 32}, {66, 31}, {75, 33}, {99, 32}, {90, 70}};
    FOR_EACH_CHASE(form)
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT(sizes); i++)
            check_random(form, type, sizes[i][0], sizes[i][1]);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(orders_and_widths),
        batched_test(orders_and_widths),
    };
    return RUN_TESTS(tests, argc, argv);
}
