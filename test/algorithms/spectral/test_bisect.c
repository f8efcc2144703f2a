/* Values alone, of tridiagonal and bidiagonal matrices. */
#include <float.h>
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/harness.h"
#include "support/operand.h"
#include "support/scratch.h"

typedef struct diagonals {
    const operand *d, *e;
} diagonals;

static diagonals placed(FLAG_Datatype type, dense d, dense e)
{
    return (diagonals){place(type, any_layout(), d), place(type, any_layout(), e)};
}

static double number(dense v, FLAG_Dim i)
{
    return creal(at(v, i, 0)->value);
}

static dense eigenvalues(diagonals t, FLAG_Dim first, FLAG_Dim count)
{
    const operand *l = place(t.d->type, any_layout(), filled(count, 1, 7));
    assert_success(FLAG_Tevd_values(t.d->view, t.e->view, first, l->view));
    return fetch(l);
}

static dense singular_values(diagonals b, FLAG_Dim count)
{
    const operand *s = place(b.d->type, any_layout(), filled(count, 1, 7));
    assert_success(FLAG_Bsvd_values(b.d->view, b.e->view, s->view));
    return fetch(s);
}

static FLAG_Dim count_below(diagonals t, double bound)
{
    const operand *count = place(FLAG_INT, any_layout(), filled(1, 1, 7));
    assert_success(FLAG_Tevd_count(t.d->view, t.e->view, FLAG_Scalar(bound), count->view));
    return (FLAG_Dim)number(fetch(count), 0);
}

/* Sylvester's law in extended precision, for T or for B^T B, which is then tridiagonal. */
static FLAG_Dim true_count(diagonals t, bool is_bidiagonal, long double x)
{
    FLAG_Dim count = 0;
    long double carried = is_bidiagonal ? -x * x : -x;
    for (FLAG_Dim i = 0; i < t.d->value.m && (x > 0 || !is_bidiagonal); i++) {
        const long double d = number(t.d->value, i);
        const long double e = i < t.e->value.m ? number(t.e->value, i) : 0;
        const long double exact = (is_bidiagonal ? d * d : d) + carried;
        const long double pivot = exact != 0 ? exact : 0x1p-8000L;
        count += pivot < 0;
        carried = is_bidiagonal ? e * e * (carried / pivot) - x * x : -e * e / pivot - x;
    }
    return count;
}

/* About 50 of the values, and the order of all. The errors of the QR iteration, which the host
   uses, grow with the order. Those of bisection do not. */
static void check_values(diagonals t, bool is_bidiagonal, FLAG_Dim first, dense values)
{
    const double growth = on_gpu() ? 1 : sqrt((double)t.d->value.m);
    const long double slack = THRESHOLD * growth * epsilon(t.d->type) *
                              (long double)fmax(max_norm(t.d->value), max_norm(t.e->value));
    for (FLAG_Dim j = 1; j < values.m; j++)
        assert_that(number(values, j - !is_bidiagonal) <= number(values, j - is_bidiagonal));
    for (FLAG_Dim j = values.m - 1; j >= 0; j -= 1 + values.m / 50) {
        const FLAG_Dim index = is_bidiagonal ? t.d->value.m - 1 - j : first + j;
        assert_that(true_count(t, is_bidiagonal, number(values, j) - slack) <= index);
        assert_that(true_count(t, is_bidiagonal, number(values, j) + slack) > index);
    }
}

static void try_all_and_some(diagonals t)
{
    const FLAG_Dim n = t.d->value.m, some = chance_between(1, least(n, 3));
    const FLAG_Dim first = chance_between(0, n - some);
    check_values(t, false, 0, eigenvalues(t, 0, n));
    check_values(t, false, first, eigenvalues(t, first, some));
    check_values(t, true, 0, singular_values(t, n));
    check_values(t, true, 0, singular_values(t, some));
    scratch_release();
}

TEST(random_matrices_of_every_order)
{
    static const FLAG_Dim orders[] = {1, 2, 3, 8, 15, 16, 17, 33, 100, 257, 1100, 2049, 9000};
    for (size_t i = 0; i < COUNT(orders) - (on_gpu() ? 0 : 2); i++)
        FOR_EACH_REAL_TYPE (type) {
            const FLAG_Dim n = orders[i];
            describe_case("%s of order %d", type_name(type), (int)n);
            if (chance_coin())
                place_in_any_batches();
            try_all_and_some(placed(type, random_dense(n, 1), random_dense(n - 1, 1)));
        }
}

TEST(many_members_share_a_call)
{
    FOR_EACH_REAL_TYPE (type) {
        const FLAG_Dim members = on_gpu() ? 1500 : 9;
        place_in_batches(members, members - 2);
        try_all_and_some(placed(type, random_dense(37, 1), random_dense(36, 1)));
    }
}

enum { GRADED_DOWN, GRADED_UP, SPLIT, GLUED, INTEGERS, HALF_ZERO, LARGE, TINY, KINDS };

static double element_of_kind(int kind, FLAG_Datatype type, bool is_beside, FLAG_Dim i, FLAG_Dim n)
{
    const double range = is_single(type) ? 1e36 : 1e300;
    switch (kind) {
    case GRADED_DOWN:
    case GRADED_UP:
        return chance_real() * pow(range, -(double)(kind == GRADED_UP ? n - i : i) / (double)n);
    case SPLIT:
        return is_beside ? (double)(i % 2 == 0) : 1;
    case GLUED:
        return !is_beside ? fabs((double)(i % 21 - 10)) : i % 21 == 20 ? 1e-10 : 1;
    case INTEGERS:
        return (double)chance_between(-1, 1);
    case HALF_ZERO:
        return i < n / 2 ? 0 : chance_real();
    default:
        return chance_real() * (kind == LARGE ? range : 1 / range);
    }
}

TEST(graded_split_clustered_and_scaled_matrices)
{
    for (int kind = 0; kind < KINDS; kind++)
        FOR_EACH_REAL_TYPE (type) {
            const FLAG_Dim n = on_gpu() ? 1050 : 105;
            describe_case("%s of kind %d", type_name(type), kind);
            const dense d = filled(n, 1, 0), e = filled(n - 1, 1, 0);
            FOR_EACH_ENTRY (i, j, d)
                at(d, i, j)->value = element_of_kind(kind, type, false, i, n);
            FOR_EACH_ENTRY (i, j, e)
                at(e, i, j)->value = element_of_kind(kind, type, true, i, n);
            try_all_and_some(placed(type, d, e));
        }
}

TEST(a_diagonal_matrix_keeps_its_elements)
{
    FOR_EACH_REAL_TYPE (type) {
        const diagonals t = placed(type, MATRIX(6, 1, 4, 0, -2, 0x1p-70, 4, 0.5), filled(5, 1, 0));
        assert_that(distance(eigenvalues(t, 0, 6), MATRIX(6, 1, -2, 0, 0x1p-70, 0.5, 4, 4)) == 0);
        assert_that(distance(singular_values(t, 6), MATRIX(6, 1, 4, 4, 2, 0.5, 0x1p-70, 0)) == 0);
        const diagonals zero = placed(type, filled(40, 1, 0), filled(39, 1, 0));
        assert_that(max_norm(eigenvalues(zero, 0, 40)) == 0);
        assert_that(max_norm(singular_values(zero, 40)) == 0);
    }
}

TEST(the_count_is_of_those_strictly_below)
{
    FOR_EACH_REAL_TYPE (type) {
        const diagonals t = placed(type, MATRIX(5, 1, 1, 1, 3, 0, -1), MATRIX(4, 1, 1, 0, 0, 0));
        static const double bounds[] = {-INFINITY, -1, -0.5, 0, 1e-9, 2, 3, 3.5, 1e300, INFINITY};
        static const FLAG_Dim counts[] = {0, 0, 1, 1, 3, 3, 4, 5, 5, 5};
        for (size_t i = 0; i < COUNT(bounds); i++)
            assert_int_equal(count_below(t, bounds[i]), counts[i]);
        assert_int_equal(count_below(placed(type, filled(0, 1, 0), filled(0, 1, 0)), 1), 0);
        const diagonals large = placed(type, random_dense(5000, 1), random_dense(4999, 1));
        assert_int_equal(count_below(large, 0.25), true_count(large, false, 0.25));
    }
}

TEST(each_member_may_have_its_own_bound)
{
    const FLAG_Obj d = place(FLAG_DOUBLE, any_layout(), MATRIX(3, 1, 0.5, 1.5, 2.5))->view;
    const FLAG_Obj e = place(FLAG_DOUBLE, any_layout(), filled(2, 1, 0))->view;
    const FLAG_Obj bounds = scratch_batch(FLAG_DOUBLE, 1, 1, 4);
    const FLAG_Obj counts = scratch_batch(FLAG_INT, 1, 1, 4);
    for (int k = 0; k < 4; k++)
        assert_success(FLAG_Set(FLAG_Scalar(k), FLAG_Obj_member(bounds, k)));
    assert_success(FLAG_Tevd_count(d, e, bounds, counts));
    for (int k = 0; k < 4; k++)
        assert_that(number(contents(FLAG_Obj_member(counts, k)), 0) == k);
}

TEST(a_bad_member_has_its_own_status)
{
    enum { GOOD, NAN_IN_D, INFINITY_IN_E, OVERFLOWS, ALSO_GOOD, MEMBERS, N = 50 };
    FOR_EACH_REAL_TYPE (type) {
        const FLAG_Obj d = scratch_batch(type, N, 1, MEMBERS),
                       l = scratch_batch(type, N, 1, MEMBERS);
        const FLAG_Obj e = scratch_batch(type, N - 1, 1, MEMBERS);
        FLAG_Set(FLAG_Scalar(2), d);
        FLAG_Set(FLAG_MINUS_ONE, e);
        FLAG_Set(FLAG_Scalar(NAN), FLAG_Obj_view(FLAG_Obj_member(d, NAN_IN_D), 40, 0, 1, 1));
        FLAG_Set(FLAG_Scalar(INFINITY),
                 FLAG_Obj_view(FLAG_Obj_member(e, INFINITY_IN_E), 3, 0, 1, 1));
        FLAG_Set(FLAG_Scalar(is_single(type) ? FLT_MAX : DBL_MAX), FLAG_Obj_member(e, OVERFLOWS));
        assert_error(FLAG_Tevd_values(d, e, 0, l), FLAG_ERROR_SINGULAR, "not finite");
        FLAG_Error codes[MEMBERS];
        assert_success(FLAG_Batch_status(l, codes, NULL));
        for (int k = 0; k < MEMBERS; k++) {
            const bool is_good = k == GOOD || k == ALSO_GOOD;
            const double lowest = number(contents(FLAG_Obj_member(l, k)), 0);
            assert_int_equal(codes[k], is_good ? FLAG_SUCCESS : FLAG_ERROR_SINGULAR);
            assert_that(is_good ? fabs(lowest - 2 + 2 * cos(acos(-1) / (N + 1))) <
                                      THRESHOLD * epsilon(type)
                                : !isfinite(lowest));
        }
        const FLAG_Obj count = scratch_object(FLAG_INT, 1, 1), e0 = FLAG_Obj_member(e, GOOD);
        assert_error(FLAG_Bsvd_values(FLAG_Obj_member(d, NAN_IN_D), e0, FLAG_Obj_member(l, 0)),
                     FLAG_ERROR_SINGULAR, "FLAG_Bsvd_values");
        assert_error(FLAG_Tevd_count(FLAG_Obj_member(d, GOOD), e0, FLAG_Scalar(NAN), count),
                     FLAG_ERROR_SINGULAR, "FLAG_Tevd_count");
    }
}

TEST(bad_arguments_are_refused)
{
    const FLAG_Obj d = random_object(FLAG_DOUBLE, 4, 1), e = random_object(FLAG_DOUBLE, 3, 1);
    const FLAG_Obj l = scratch_object(FLAG_DOUBLE, 2, 1), z = random_object(FLAG_COMPLEX, 1, 1);
    assert_error(FLAG_Tevd_values(d, d, 0, l), FLAG_ERROR_SHAPE, "shorter");
    assert_error(FLAG_Tevd_values(d, e, 3, l), FLAG_ERROR_SHAPE, "beyond");
    assert_error(FLAG_Tevd_values(d, e, -1, l), FLAG_ERROR_ARGUMENT, "negative");
    assert_error(FLAG_Tevd_values(z, scratch_object(FLAG_COMPLEX, 0, 1), 0, z), FLAG_ERROR_TYPE,
                 "real");
    assert_error(FLAG_Bsvd_values(e, l, d), FLAG_ERROR_SHAPE, "no longer");
    assert_error(FLAG_Tevd_count(d, e, FLAG_ONE, FLAG_Obj_view(l, 0, 0, 1, 1)), FLAG_ERROR_TYPE,
                 "FLAG_INT");
    assert_success(FLAG_Tevd_values(d, e, 4, scratch_object(FLAG_DOUBLE, 0, 1)));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(random_matrices_of_every_order),
        library_test(many_members_share_a_call),
        library_test(graded_split_clustered_and_scaled_matrices),
        library_test(a_diagonal_matrix_keeps_its_elements),
        library_test(the_count_is_of_those_strictly_below),
        library_test(each_member_may_have_its_own_bound),
        library_test(a_bad_member_has_its_own_status),
        library_test(bad_arguments_are_refused),
    };
    return RUN_TESTS(tests, argc, argv);
}
