/* FLAG_Simplex gives no verdict that it cannot prove. */
#include "support/harness.h"
#include "support/operand.h"
#include "support/solvers/lp.h"

static FLAG_Obj placed(dense A)
{
    return place(FLAG_DOUBLE, any_layout(), A)->view;
}

/* For two variables. */
static FLAG_Simplex_outcome outcome_within(dense bounds, dense A, dense c, dense rows)
{
    const FLAG_Obj x = placed(filled(2, 1, 0)), y = placed(filled(A.m, 1, 0));
    FLAG_Simplex_outcome outcome;
    assert_success(FLAG_Simplex(program_matrix(A), placed(c), placed(rows), placed(bounds), x, y,
                                FLAG_SIMPLEX_DEFAULT_LIMIT, &outcome, NULL, NULL));
    return outcome;
}

static FLAG_Simplex_outcome outcome_of(dense A, dense c, dense rows)
{
    return outcome_within(MATRIX(2, 2, 0, INF, 0, INF), A, c, rows);
}

/* The optimum lies far away, where two rows meet that are nearly parallel. */
static void check_wedges(dense c, dense rows, FLAG_Simplex_outcome if_parallel)
{
    assert_int_equal(outcome_of(MATRIX(2, 2, 1, -1, -1, 1), c, rows), if_parallel);
    for (int bits = 30; bits <= 44; bits += 2) {
        describe_case("an angle of 2^-%d", bits);
        const dense A = MATRIX(2, 2, 1, -1, -1, 1 + ldexp(1, -bits));
        const FLAG_Simplex_outcome outcome = outcome_of(A, c, rows);
        assert_that(outcome == FLAG_SIMPLEX_OPTIMAL || outcome == FLAG_SIMPLEX_INACCURATE);
    }
}

TEST(a_long_edge_is_no_ray)
{
    check_wedges(MATRIX(2, 1, -1, 0), MATRIX(2, 2, -INF, 0, -INF, 1), FLAG_SIMPLEX_UNBOUNDED);
}

TEST(a_distant_solution_is_not_denied)
{
    check_wedges(MATRIX(2, 1, 1, 0), MATRIX(2, 2, 0, INF, 1, INF), FLAG_SIMPLEX_INFEASIBLE);
}

/* The equations need y = 0.5. A change of 1e-10 in them would allow its bound, but no point near
 * them is an optimum of the true ones. */
TEST(a_slight_infeasibility_stands_if_no_optimum_is_near)
{
    const dense rows = MATRIX(2, 2, 1, 1, 1.0000005, 1.0000005),
                bounds = MATRIX(2, 2, 0, INF, 0, 0.49995);
    assert_int_equal(
        outcome_within(bounds, MATRIX(2, 2, 1, 1, 1, 1.000001), MATRIX(2, 1, 0, 1), rows),
        FLAG_SIMPLEX_INFEASIBLE);
}

TEST(an_objective_that_overflows_is_no_optimum)
{
    assert_int_equal(
        outcome_of(MATRIX(1, 2, 1, 1), MATRIX(2, 1, -1e300, -1), MATRIX(1, 2, -INF, 1e300)),
        FLAG_SIMPLEX_INACCURATE);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        simplex_test(a_long_edge_is_no_ray),
        simplex_test(a_distant_solution_is_not_denied),
        simplex_test(a_slight_infeasibility_stands_if_no_optimum_is_near),
        simplex_test(an_objective_that_overflows_is_no_optimum),
    };
    return RUN_TESTS(tests, argc, argv);
}
