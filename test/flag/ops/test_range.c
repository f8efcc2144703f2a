/* Solves whose diagonal elements have reciprocals that overflow or are subnormal. The data are
   small integers times powers of two, so they are exact at both ends of the range. */
#include <float.h>
#include <math.h>

#include "support/blas/trial.h"
#include "support/chance.h"
#include "support/element.h"
#include "support/factor/band.h"
#include "support/scratch.h"

static const FLAG_Dim orders[] = {2, 17, 64, 130, 300, 600};
static const FLAG_Dim widths[] = {1, 2, 40};

/* Which equations move to which end of the range. Of small and large ones, the squares leave it. */
typedef enum scaling {
    ALL_TINY,
    ALL_HUGE,
    ALL_SMALL,
    ALL_LARGE,
    FEW_TINY,
    FEW_HUGE,
    SCALING_COUNT
} scaling;

#define FOR_EACH_SCALING(how) for (scaling how = 0; (how) < SCALING_COUNT; (how)++)

/* A X = B */
typedef struct equations {
    FLAG_Datatype type;
    dense A, X, B;
} equations;

static double complex integer_between(FLAG_Datatype type, int64_t low, int64_t high)
{
    const double re = (double)chance_between(low, high);
    return is_complex(type) ? re + I * (double)chance_between(low, high) : re;
}

/* The parts of the diagonal lie in [1/2, 1) and dominate. The first and last unknowns of a larger
   system are zero. */
static equations ordinary_equations(FLAG_Datatype type, FLAG_Dim n, FLAG_Dim kl, FLAG_Dim ku,
                                    FLAG_Dim width)
{
    const int64_t steps = INT64_C(8) << ilogb((double)n);
    const dense A = filled(n, n, 0.0), X = filled(n, width, 0.0), B = filled(n, width, 0.0);
    FOR_EACH_ENTRY (i, j, X)
        if (n == 2 || (i > 0 && i < n - 1))
            at(X, i, j)->value = integer_between(type, -4, 4) / 16.0;
    FOR_EACH_ENTRY (i, j, A) {
        if (i - j > kl || j - i > ku)
            continue;
        const double complex a =
            i == j ? integer_between(type, steps / 2, steps - 1) : integer_between(type, -1, 1);
        at(A, i, j)->value = a / (double)steps;
        for (FLAG_Dim k = 0; k < width; k++)
            at(B, i, k)->value += at(A, i, j)->value * at(X, j, k)->value;
    }
    return (equations){type, A, X, B};
}

static equations triangular_equations(FLAG_Datatype type, FLAG_Uplo uplo, FLAG_Dim n, FLAG_Dim k,
                                      FLAG_Dim width)
{
    const bool lower = uplo == FLAG_LOWER_TRIANGULAR;
    return ordinary_equations(type, n, lower ? k : 0, lower ? 0 : k, width);
}

static int exponent_of(FLAG_Datatype type, scaling how, FLAG_Dim i, FLAG_Dim n)
{
    const int top = is_single(type) ? FLT_MAX_EXP : DBL_MAX_EXP;
    if (how == ALL_SMALL || how == ALL_LARGE)
        return how == ALL_LARGE ? 3 * top / 4 : -3 * top / 4;
    if ((how == FEW_TINY || how == FEW_HUGE) && i != n / 3 && i != n - 1)
        return 0;
    return how == ALL_TINY || how == FEW_TINY ? -top - 1 : top;
}

static double complex times_power(double complex value, int exponent)
{
    return ldexp(creal(value), exponent) + I * ldexp(cimag(value), exponent);
}

static dense with_scaled_rows(FLAG_Datatype type, scaling how, dense A)
{
    const dense S = copy_of(A);
    FOR_EACH_ENTRY (i, j, S)
        at(S, i, j)->value = times_power(at(A, i, j)->value, exponent_of(type, how, i, A.m));
    return S;
}

static equations scaled_equations(equations e, scaling how)
{
    describe_case("%s, order %d, scaling %d", type_name(e.type), (int)e.A.m, how);
    return (equations){e.type, with_scaled_rows(e.type, how, e.A), e.X,
                       with_scaled_rows(e.type, how, e.B)};
}

/* A tiny diagonal element need not be in a tiny row: an unknown of zero may have any factor. */
static equations scaled_triangle(equations e, scaling how)
{
    const equations s = scaled_equations(e, how);
    const FLAG_Dim n = e.A.m;
    if (how == FEW_TINY && n > 2) {
        assign(window(s.A, 1, 0, n - 1, 1), window(e.A, 1, 0, n - 1, 1));
        assign(window(s.A, 0, n - 1, n - 1, 1), window(e.A, 0, n - 1, n - 1, 1));
    }
    return s;
}

static dense first_columns(dense A, FLAG_Dim width)
{
    return window(A, 0, 0, A.m, width);
}

static void assert_near(FLAG_Datatype type, dense actual, dense expected)
{
    const double error = distance(actual, expected);
    if (!(error <= THRESHOLD * epsilon(type)))
        fail_case("the error in %d x %d is %g", (int)actual.m, (int)actual.n, error);
}

static operand *placed(FLAG_Datatype type, dense value)
{
    return place(type, chance_coin() ? ALIGNED_COLUMNS : backend_layout(), value);
}

/* On the right, the same equations are X^T A^T = B^T. */
static void check_trsm(FLAG_Uplo uplo, equations e, FLAG_Obj A, FLAG_Dim width)
{
    for (FLAG_Side side = FLAG_LEFT; side <= FLAG_RIGHT; side++) {
        const FLAG_Trans trans = side == FLAG_LEFT ? FLAG_NO_TRANSPOSE : FLAG_TRANSPOSE;
        const operand *B = placed(e.type, op(trans, first_columns(e.B, width)));
        assert_success(FLAG_Trsm(side, uplo, trans, FLAG_NONUNIT_DIAG, FLAG_ONE, A, B->view));
        assert_near(e.type, op(trans, fetch(B)), first_columns(e.X, width));
    }
}

static void check_triangles(FLAG_Datatype type, FLAG_Dim n, const FLAG_Dim *counts, size_t count,
                            FLAG_Dim members)
{
    FOR_EACH_UPLO (uplo) {
        if (members > 0)
            place_in_batches(members, members - 1);
        const equations ordinary = triangular_equations(type, uplo, n, n, counts[count - 1]);
        FOR_EACH_SCALING(how)
        {
            const equations e = scaled_triangle(ordinary, how);
            const operand *A = placed(type, e.A);
            for (size_t k = 0; k < count; k++)
                check_trsm(uplo, e, A->view, counts[k]);
        }
        scratch_release();
    }
}

TEST(triangles_around_the_boundaries)
{
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT(orders); i++)
            check_triangles(type, orders[i], widths, COUNT(widths), 0);
}

TEST(triangles_with_very_many_right_hand_sides)
{
    const FLAG_Dim width = 17000;
    FOR_EACH_TYPE (type)
        for (size_t i = 0; orders[i] <= (on_gpu() ? 64 : 2); i++)
            check_triangles(type, orders[i], &width, 1, 0);
}

TEST(batches_of_triangles)
{
    FOR_EACH_TYPE (type)
        for (size_t i = 0; orders[i] <= 130; i++)
            check_triangles(type, orders[i], widths, COUNT(widths), 3);
}

/* conj(A) (-conj(X)) = -conj(B) */
TEST(a_conjugate_and_a_factor)
{
    FOR_EACH_TYPE (type)
        FOR_EACH_UPLO (uplo)
            FOR_EACH_SCALING(how)
            {
                const equations e =
                    scaled_triangle(triangular_equations(type, uplo, 17, 17, 3), how);
                const operand *B = placed(type, conjugated(FLAG_CONJUGATE, e.B));
                assert_success(FLAG_Trsm(FLAG_LEFT, uplo, FLAG_CONJ_NO_TRANSPOSE, FLAG_NONUNIT_DIAG,
                                         FLAG_MINUS_ONE, placed(type, e.A)->view, B->view));
                assert_near(type, fetch(B), scaled(-1.0, conjugated(FLAG_CONJUGATE, e.X)));
            }
}

static void check_band_triangle(FLAG_Datatype type, FLAG_Uplo uplo, FLAG_Dim n, FLAG_Dim k)
{
    const equations ordinary = triangular_equations(type, uplo, n, k, 40);
    FOR_EACH_SCALING(how)
    {
        const equations e = scaled_triangle(ordinary, how);
        const FLAG_Obj A = place_band(type, BAND_STORAGE, k, k, e.A);
        for (size_t w = 0; w < COUNT(widths); w++) {
            const operand *B = placed(type, first_columns(e.B, widths[w]));
            assert_success(FLAG_Tbsm(uplo, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, A, B->view));
            assert_near(type, fetch(B), first_columns(e.X, widths[w]));
        }
    }
    scratch_release();
}

TEST(triangular_bands)
{
    FOR_EACH_TYPE (type)
        FOR_EACH_UPLO (uplo) {
            check_band_triangle(type, uplo, 17, 1);
            check_band_triangle(type, uplo, 130, 5);
            check_band_triangle(type, uplo, 300, 70);
        }
}

/* Elimination rounds to the grid of the subnormal numbers, on which the diagonal keeps this many
   bits fewer than a normal number, and each unknown meets n such errors. */
static void assert_near_after_elimination(equations e, dense X)
{
    const double lost = 16.0 * sqrt((double)e.A.m);
    assert_near(e.type, scaled(1.0 / lost, X), scaled(1.0 / lost, first_columns(e.X, X.n)));
}

/* One bit lower than the top, so that elimination has room. */
static equations general_equations(FLAG_Datatype type, scaling how, FLAG_Dim n, FLAG_Dim k)
{
    equations e = ordinary_equations(type, n, k, k, 2);
    e.A = scaled(0.5, e.A);
    e.B = scaled(0.5, e.B);
    return scaled_equations(e, how);
}

static void check_lu(equations e, FLAG_Dim members)
{
    const FLAG_Dim n = e.A.m;
    place_in_batches(members, 0);
    const operand *A = placed(e.type, e.A), *B = placed(e.type, e.B);
    const FLAG_Obj p =
        members > 0 ? scratch_batch(FLAG_INT, n, 1, members) : scratch_object(FLAG_INT, n, 1);
    assert_success(FLAG_LU_piv(A->view, p));
    assert_success(FLAG_LU_piv_solve(A->view, p, B->view, B->view));
    assert_near_after_elimination(e, fetch(B));
    scratch_release();
}

TEST(lu_and_its_solve)
{
    FOR_EACH_TYPE (type)
        for (scaling how = ALL_TINY; how <= ALL_LARGE; how++)
            for (size_t i = 0; orders[i] <= (on_gpu() ? 600 : 300); i++) {
                check_lu(general_equations(type, how, orders[i], orders[i]), 0);
                if (orders[i] <= 130)
                    check_lu(general_equations(type, how, orders[i], orders[i]), 1);
            }
}

static void check_band_lu(FLAG_Datatype type, scaling how, FLAG_Dim n, FLAG_Dim k)
{
    const equations e = general_equations(type, how, n, k);
    const FLAG_Obj A = place_band(type, BAND_STORAGE, k, k, e.A);
    const FLAG_Obj p = scratch_object(FLAG_INT, n, 1), X = scratch_object(type, n, e.X.n);
    const operand *B = placed(type, e.B);
    if (k <= 16) {
        assert_success(FLAG_Band_solve_partitioned(FLAG_NO_TRANSPOSE, A, B->view, X));
        assert_near_after_elimination(e, contents(X));
    }
    assert_success(FLAG_Band_LU(A, p));
    assert_success(FLAG_Band_LU_solve(FLAG_NO_TRANSPOSE, A, p, B->view, B->view));
    assert_near_after_elimination(e, fetch(B));
    scratch_release();
}

TEST(general_bands)
{
    FOR_EACH_TYPE (type)
        for (scaling how = ALL_TINY; how <= ALL_LARGE; how++) {
            check_band_lu(type, how, 17, 1);
            check_band_lu(type, how, 130, 5);
            check_band_lu(type, how, 300, 70);
        }
}

/* inv(D T) = inv(T) inv(D). A tiny diagonal has no inverse, so those scalings stay out. */
static void check_inverse(FLAG_Datatype type, FLAG_Uplo uplo, FLAG_Dim n)
{
    static const scaling scalings[] = {ALL_HUGE, ALL_SMALL, ALL_LARGE, FEW_HUGE};
    const equations ordinary = triangular_equations(type, uplo, n, n, 2);
    for (size_t s = 0; s < COUNT(scalings); s++) {
        const equations e = scaled_equations(ordinary, scalings[s]);
        const operand *A = placed(type, e.A);
        assert_success(FLAG_Trinv(uplo, FLAG_NONUNIT_DIAG, A->view));
        const dense inverse =
            op(FLAG_TRANSPOSE, with_scaled_rows(type, scalings[s], op(FLAG_TRANSPOSE, fetch(A))));
        assert_near(type, product(inverse, ordinary.B), e.X);
    }
    scratch_release();
}

TEST(triangular_inverses)
{
    FOR_EACH_TYPE (type)
        FOR_EACH_UPLO (uplo)
            for (size_t i = 0; orders[i] <= 300; i++)
                check_inverse(type, uplo, orders[i]);
}

TEST(divisions_by_a_scalar)
{
    FOR_EACH_TYPE (type)
        FOR_EACH_SCALING(how)
        {
            const equations e = scaled_equations(ordinary_equations(type, 2, 0, 0, 40), how);
            const operand *alpha = placed(type, window(e.A, 1, 1, 1, 1));
            const dense b = window(e.B, 1, 0, 1, 40), x = window(e.X, 1, 0, 1, 40);
            const operand *first = placed(type, b), *second = placed(type, b);
            assert_success(FLAG_Inv_scal(alpha->view, first->view));
            assert_near(type, fetch(first), x);
            assert_success(FLAG_Divide_by_pivot(alpha->view, second->view));
            assert_near(type, fetch(second), x);
        }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(triangles_around_the_boundaries),
        library_test(triangles_with_very_many_right_hand_sides),
        library_test(batches_of_triangles),
        library_test(a_conjugate_and_a_factor),
        library_test(triangular_bands),
        library_test(lu_and_its_solve),
        library_test(general_bands),
        library_test(triangular_inverses),
        library_test(divisions_by_a_scalar),
    };
    return RUN_TESTS(tests, argc, argv);
}
