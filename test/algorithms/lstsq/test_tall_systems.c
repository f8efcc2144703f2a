/* Least squares on systems so tall that they pass through the workspace in several strips. */
#include <math.h>
#include <string.h>

#include "support/element.h"
#include "support/factor/tall.h"
#include "support/harness.h"
#include "support/operand.h"
#include "support/runtime/ledger.h"
#include "support/scratch.h"

enum { COLUMNS = 12, SIDES = 2 };

/* B = A X, with X random. */
typedef struct tall_system {
    FLAG_Obj A, X, B;
} tall_system;

/* A little more than two strips, and an odd number. */
static FLAG_Dim rows_for(FLAG_Datatype type)
{
    const size_t bytes = on_gpu() ? 270 << 20 : 5 << 20;
    return (FLAG_Dim)(bytes / (COLUMNS * type_size(type))) | 1;
}

static FLAG_Obj times(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj B)
{
    const FLAG_Dim m = transposes(trans) ? FLAG_Obj_width(A) : FLAG_Obj_length(A);
    const FLAG_Obj C = scratch_object(FLAG_Obj_datatype(A), m, FLAG_Obj_width(B));
    assert_success(FLAG_Gemm(trans, FLAG_NO_TRANSPOSE, FLAG_ONE, A, B, FLAG_ZERO, C));
    return C;
}

static tall_system new_system(FLAG_Datatype type, FLAG_Dim m, double condition)
{
    describe_case("%s, %ld rows, condition %g", type_name(type), m, condition);
    const dense mixing = with_condition(type, COLUMNS, COLUMNS, condition);
    tall_system s = {.X = random_object(type, COLUMNS, SIDES)};
    s.A = times(FLAG_NO_TRANSPOSE, random_object(type, m, COLUMNS),
                place(type, ALIGNED_COLUMNS, mixing)->view);
    s.B = times(FLAG_NO_TRANSPOSE, s.A, s.X);
    return s;
}

static double norm(FLAG_Obj A)
{
    return norm_by(FLAG_Norm_frob, A);
}

/* The errors of a long sum add up like a random walk. The normal equations would multiply them by
   the square of the condition. */
static void check_recovered(const tall_system *s, FLAG_Obj X, double condition)
{
    const FLAG_Obj error = duplicate(X);
    assert_success(FLAG_Axpy(FLAG_MINUS_ONE, s->X, error));
    const double rounding = sqrt((double)FLAG_Obj_length(s->A)) * epsilon(FLAG_Obj_datatype(X));
    assert_that(norm(error) <= condition * rounding * norm(s->X));
}

/* Solves with a tolerance of zero, and returns whether that took Householder QR. */
static bool solve(const tall_system *s, FLAG_Obj X)
{
    assert_success(FLAG_Trace_start());
    assert_success(FLAG_Lstsq(s->A, s->B, X, 0, NULL, NULL));
    assert_success(FLAG_Trace_stop());
    FOR_EACH_EVENT (k)
        if (strcmp(FLAG_Trace_event(k)->name, "FLAG_QR_leaf") == 0)
            return true;
    return false;
}

static double poor_condition(FLAG_Datatype type)
{
    return is_single(type) ? 1e4 : 1e9;
}

typedef enum way { BY_CHOLQR, BY_ROUGH_TRIANGLE, BY_HOUSEHOLDER, WAYS } way;

static double condition_for(way w, FLAG_Datatype type)
{
    return w == BY_ROUGH_TRIANGLE ? poor_condition(type) : w == BY_HOUSEHOLDER ? 10 : 1;
}

/* In double precision. The squares of a Gram matrix overflow at the last scale. */
static tall_system system_for(way w, FLAG_Datatype type, FLAG_Dim m)
{
    const tall_system s = new_system(type, m, condition_for(w, type));
    const FLAG_Obj scale = FLAG_Scalar(w == BY_HOUSEHOLDER ? 1e160 : 1);
    assert_success(FLAG_Scal(scale, s.A));
    assert_success(FLAG_Scal(scale, s.B));
    return s;
}

TEST(a_consistent_system_loses_no_more_than_its_condition)
{
    FOR_EACH_TYPE (type) {
        const double conditions[] = {1, is_single(type) ? 10 : 1e6, poor_condition(type)};
        for (size_t k = 0; k < COUNT(conditions); k++) {
            const tall_system s = new_system(type, rows_for(type), conditions[k]);
            const FLAG_Obj X = scratch_object(type, COLUMNS, SIDES);
            assert_that(!solve(&s, X));
            check_recovered(&s, X, conditions[k]);
            scratch_release();
        }
    }
}

/* Unlike a consistent system, this shows a row that is lost or counted twice. */
TEST(the_residual_is_orthogonal_to_the_columns)
{
    FOR_EACH_DOUBLE_TYPE (type) {
        for (way w = 0; w < WAYS; w++) {
            const tall_system s = system_for(w, type, rows_for(type));
            const FLAG_Obj X = scratch_object(type, COLUMNS, SIDES);
            assert_success(FLAG_Random_matrix(s.B));
            assert_that(solve(&s, X) == (w == BY_HOUSEHOLDER));

            const double bound = THRESHOLD * epsilon(type) * (norm(s.B) + norm(s.A) * norm(X));
            assert_success(FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, s.A, X,
                                     FLAG_ONE, s.B));
            assert_that(norm(times(FLAG_CONJ_TRANSPOSE, s.A, s.B)) <= bound * norm(s.A));
            scratch_release();
        }
    }
}

TEST(extreme_scales_change_no_solution)
{
    static const double scales[] = {1e200, 1e-200};
    for (size_t k = 0; k < COUNT(scales); k++) {
        const tall_system s = new_system(FLAG_DOUBLE, rows_for(FLAG_DOUBLE), 10);
        const FLAG_Obj X = scratch_object(FLAG_DOUBLE, COLUMNS, SIDES);
        assert_success(FLAG_Scal(FLAG_Scalar(scales[k]), s.A));
        assert_success(FLAG_Scal(FLAG_Scalar(scales[k]), s.B));
        assert_that(solve(&s, X));
        check_recovered(&s, X, 10);
        scratch_release();
    }
}

TEST(no_way_needs_a_copy)
{
    const FLAG_Dim m = rows_for(FLAG_DOUBLE);
    for (way w = 0; w < WAYS; w++) {
        const tall_system s = system_for(w, FLAG_DOUBLE, m);
        ledger_open(NO_REFUSAL);
        const FLAG_Error error = FLAG_Lstsq(s.A, s.B, s.X, 0, NULL, NULL);
        assert_that(ledger_close().largest_bytes < sizeof(double) * (size_t)m * COLUMNS / 2);
        assert_success(error);
        scratch_release();
    }
}

TEST(a_deficient_rank_needs_no_copy_either)
{
    const FLAG_Dim m = rows_for(FLAG_DOUBLE);
    const tall_system s = new_system(FLAG_DOUBLE, m, 1);
    assert_success(FLAG_Copy(FLAG_Obj_view(s.A, 0, 0, m, 1), FLAG_Obj_view(s.A, 0, 1, m, 1)));
    assert_success(
        FLAG_Copy(FLAG_Obj_view(s.X, 0, 0, 1, SIDES), FLAG_Obj_view(s.X, 1, 0, 1, SIDES)));
    const FLAG_Obj B = times(FLAG_NO_TRANSPOSE, s.A, s.X);
    const FLAG_Obj X = scratch_object(FLAG_DOUBLE, COLUMNS, SIDES);
    FLAG_Dim rank = 0;
    ledger_open(NO_REFUSAL);
    const FLAG_Error error = FLAG_Lstsq(s.A, B, X, FLAG_RANK_TOLERANCE, &rank, NULL);
    assert_that(ledger_close().largest_bytes < sizeof(double) * (size_t)m * COLUMNS / 2);
    assert_success(error);
    assert_int_equal(rank, COLUMNS - 1);
    check_recovered(&s, X, 10);
}

TEST(each_request_for_workspace_fails_in_turn)
{
    for (way w = 0; w < WAYS; w++) {
        const double condition = condition_for(w, FLAG_DOUBLE);
        const tall_system s = system_for(w, FLAG_DOUBLE, 8192);
        const FLAG_Obj X = scratch_object(FLAG_DOUBLE, COLUMNS, SIDES);
        for (long number = 0;; number++) {
            describe_case("condition %g, request %ld", condition, number);
            ledger_open(number);
            const FLAG_Error error = FLAG_Lstsq(s.A, s.B, X, 0, NULL, NULL);
            if (ledger_close().requests <= number) {
                assert_success(error);
                break;
            }
            assert_error(error, FLAG_ERROR_MEMORY, "FLAG_");
        }
        check_recovered(&s, X, condition);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_consistent_system_loses_no_more_than_its_condition),
        library_test(the_residual_is_orthogonal_to_the_columns),
        library_test(extreme_scales_change_no_solution),
        library_test(no_way_needs_a_copy),
        library_test(a_deficient_rank_needs_no_copy_either),
        library_test(each_request_for_workspace_fails_in_turn),
    };
    return RUN_TESTS(tests, argc, argv);
}
