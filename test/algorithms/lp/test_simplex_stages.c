/* The simplex method from a basis that is not its first: after a pause, and after a singular one.
 */
#include "backend/backend.h"
#include "support/chance.h"
#include "support/operand.h"
#include "support/runtime/ledger.h"
#include "support/scratch.h"
#include "support/solvers/lp.h"

typedef struct result {
    FLAG_Simplex_outcome outcome;
    double objective;
    FLAG_Dim iterations;
} result;

static FLAG_Obj placed(dense A)
{
    return place(FLAG_DOUBLE, ALIGNED_COLUMNS, A)->view;
}

static void release(void *lp)
{
    FLAG_LP_free(lp);
}

static FLAG_LP *created(problem p)
{
    FLAG_LP *lp = NULL;
    assert_success(
        FLAG_LP_create(program_matrix(p.A), placed(p.c), placed(p.rows), placed(p.bounds), &lp));
    scratch_defer(release, lp);
    return lp;
}

static FLAG_Error try_stage(FLAG_LP *lp, problem p, bool is_sparse, FLAG_Dim limit, result *r)
{
    FLAG_Obj x, y;
    assert_success(FLAG_Obj_create(FLAG_DOUBLE, p.A.n, 1, &x));
    assert_success(FLAG_Obj_create(FLAG_DOUBLE, p.A.m, 1, &y));
    const FLAG_Error error = FLAG_LP_solve(lp, is_sparse, x, y, limit, INF, NULL, NULL, &r->outcome,
                                           &r->objective, &r->iterations);
    FLAG_Obj_free(&x);
    FLAG_Obj_free(&y);
    return error;
}

static result stage(FLAG_LP *lp, problem p, bool is_sparse, FLAG_Dim limit)
{
    result r;
    assert_success(try_stage(lp, p, is_sparse, limit, &r));
    return r;
}

static result at_once(problem p, bool is_sparse)
{
    return stage(created(p), p, is_sparse, FLAG_SIMPLEX_DEFAULT_LIMIT);
}

static void assert_same_end(result r, result expected)
{
    assert_int_equal(r.outcome, expected.outcome);
    assert_that(r.outcome != FLAG_SIMPLEX_OPTIMAL ||
                fabs(r.objective - expected.objective) <= 1e-9 * (1 + fabs(expected.objective)));
}

/* Minimize a sum of x >= 0 with A x >= 1. Row i has elements in `width` columns from i on. No two
 * edges are equally steep. */
static problem covering(FLAG_Dim m, FLAG_Dim width)
{
    const problem p = zero_problem(m, m + width - 1);
    for (FLAG_Dim j = 0; j < p.A.n; j++) {
        at(p.c, j, 0)->value = 2 + chance_real();
        set_bounds(p.bounds, j, 0, INF);
    }
    for (FLAG_Dim i = 0; i < m; i++) {
        set_bounds(p.rows, i, 1, INF);
        for (FLAG_Dim j = i; j < i + width; j++)
            at(p.A, i, j)->value = 2 + chance_real();
    }
    return p;
}

/* ---- Pauses ---- */

/* That needs the basis, the point and the weights of the edges. */
TEST(pauses_and_changes_of_form_cost_no_step)
{
    const problem p = covering(60, 9);
    const result whole = at_once(p, true);
    FLAG_LP *const lp = created(p);
    assert_that(whole.outcome == FLAG_SIMPLEX_OPTIMAL && whole.iterations > 30);
    for (FLAG_Dim limit = 0; limit < whole.iterations; limit += 3) {
        const double flops = FLAG_LP_sparse_flops(lp);
        const result r = stage(lp, p, limit % 2, limit);
        assert_that(r.outcome == FLAG_SIMPLEX_LIMIT && r.iterations == limit);
        assert_that((FLAG_LP_sparse_flops(lp) > flops) == limit % 2);
    }
    for (int again = 0; again < 2; again++) {
        const result r = stage(lp, p, again, FLAG_SIMPLEX_DEFAULT_LIMIT);
        assert_same_end(r, whole);
        assert_int_equal(r.iterations, whole.iterations);
    }
}

TEST(degenerate_problems_end_the_same_after_a_pause)
{
    for (int round = 0; round < 40; round++) {
        const problem p = random_problem(chance_between(0, 14), chance_between(0, 14), round % 2);
        const result whole = at_once(p, chance_coin());
        FLAG_LP *const lp = created(p);
        stage(lp, p, chance_coin(), chance_between(0, whole.iterations));
        assert_same_end(stage(lp, p, chance_coin(), FLAG_SIMPLEX_DEFAULT_LIMIT), whole);
        scratch_release();
    }
}

TEST(another_backend_takes_over)
{
    const problem p = covering(40, 9);
    const result whole = at_once(p, true);
    FLAG_LP *const lp = created(p);
    FLAG_Context *const own = FLAG_Get_context(), *host;
    assert_success(FLAG_Context_create(FLAG_BACKEND_HOST, -1, &host));
    assert_success(FLAG_Set_context(host));
    stage(lp, p, true, whole.iterations / 2);
    assert_success(FLAG_Set_context(own));
    assert_success(FLAG_Context_free(host));
    const result r = stage(lp, p, false, FLAG_SIMPLEX_DEFAULT_LIMIT);
    assert_same_end(r, whole);
    assert_int_equal(r.iterations, whole.iterations);
}

TEST(a_stage_without_memory_can_be_taken_again)
{
    const problem p = covering(8, 3);
    const result whole = at_once(p, true);
    bool struck = true;
    for (long request = 2; struck; request++) { /* after those for x and y */
        FLAG_LP *const lp = created(p);
        result r = stage(lp, p, true, 2);
        describe_case("request %ld fails", request);
        ledger_open(request);
        const FLAG_Error error = try_stage(lp, p, false, 3, &r);
        struck = ledger_close().requests > request;
        assert_that(error == FLAG_Status_clear() &&
                    (error == FLAG_SUCCESS || error == FLAG_ERROR_MEMORY));
        assert_same_end(stage(lp, p, true, FLAG_SIMPLEX_DEFAULT_LIMIT), whole);
    }
}

TEST(bad_arguments_are_named)
{
    const problem p = covering(2, 2);
    const FLAG_Obj A = placed(p.A), c = placed(p.c), rows = placed(p.rows),
                   bounds = placed(p.bounds);
    FLAG_LP *const lp = created(p), *other = lp;
    result r;
    assert_error(FLAG_LP_create(A, c, bounds, rows, &other), FLAG_ERROR_SHAPE, "row_bounds");
    assert_null(other);
    assert_error(FLAG_LP_create(A, c, rows, bounds, NULL), FLAG_ERROR_ARGUMENT, "lp");
    assert_error(try_stage(NULL, p, true, 1, &r), FLAG_ERROR_ARGUMENT, "lp");
    assert_error(try_stage(lp, covering(3, 2), true, 1, &r), FLAG_ERROR_SHAPE, "x needs");
    assert_that(FLAG_LP_sparse_flops(NULL) == 0);
}

/* ---- Singular bases. The update lets hardly one pass, so here the LU meets a column of zeros.
 * ---- */

enum { ORDER = 24 };

static unsigned spoilt; /* a bit for each factorization to come */

static FLAG_Error spoiling_lu(flag_device *device, const flag_op *op)
{
    if (op->c.m == ORDER) {
        const flag_op zero = {.kind = OP_FILL, .c = flag_block(op->c, 0, 0, ORDER, 1)};
        if (spoilt & 1)
            device->backend->dense.elementwise(device, &zero);
        spoilt >>= 1;
    }
    return ledger_true_lu(device, op);
}

/* After a pause before the last step, one factorization goes on from there and the next confirms
 * the optimum. Gives the steps that spoiling some adds. */
static FLAG_Dim extra_steps(problem p, unsigned factorizations)
{
    const result whole = at_once(p, false);
    FLAG_LP *const lp = created(p);
    result r = stage(lp, p, false, whole.iterations - 1);
    spoilt = factorizations;
    ledger_open_with_lu(NO_REFUSAL, spoiling_lu);
    const FLAG_Error error = try_stage(lp, p, false, FLAG_SIMPLEX_DEFAULT_LIMIT, &r);
    ledger_close();
    assert_success(error);
    assert_that(spoilt == 0 && r.outcome == FLAG_SIMPLEX_OPTIMAL);
    assert_same_end(r, whole);
    return r.iterations - whole.iterations;
}

/* Each basis of this problem is triangular, and so is taken back whole. Should even that fail, the
 * slacks take over, and the columns must enter again. */
TEST(a_singular_basis_is_repaired_at_the_same_point)
{
    const problem p = covering(ORDER, 2);
    for (unsigned later = 0; later < 2; later++) {
        assert_int_equal(extra_steps(p, 1U << later), 0);
        assert_that(extra_steps(p, 3U << later) >= ORDER / 3);
    }
}

/* The bases of this one are full, so most of their columns give way to slacks. */
TEST(so_is_one_that_is_far_from_triangular)
{
    const problem p = covering(ORDER, 1);
    for (FLAG_Dim i = 0; i < ORDER; i++)
        for (FLAG_Dim j = 0; j < p.A.n; j++)
            at(p.A, i, j)->value = chance_real() + (i == j ? ORDER : 0);
    for (unsigned later = 0; later < 2; later++)
        assert_that(extra_steps(p, 1U << later) >= ORDER / 3);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        simplex_test(pauses_and_changes_of_form_cost_no_step),
        simplex_test(degenerate_problems_end_the_same_after_a_pause),
        library_test(another_backend_takes_over),
        library_test(a_stage_without_memory_can_be_taken_again),
        library_test(bad_arguments_are_named),
        library_test(a_singular_basis_is_repaired_at_the_same_point),
        library_test(so_is_one_that_is_far_from_triangular),
    };
    return RUN_TESTS(tests, argc, argv);
}
