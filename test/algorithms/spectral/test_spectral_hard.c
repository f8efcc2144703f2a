/* Eigenvalues and the SVD on the inputs that break other libraries. */
#include <float.h>
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/members.h"
#include "support/scratch.h"
#include "support/spectral/residuals.h"
#include "support/spectral/routes.h"
#include "support/spectral/spectra.h"

#define LOWER FLAG_LOWER_TRIANGULAR
#define THIN FLAG_SVD_VECTORS_MIN_COPY

/* Each checks the vectors, and gives the values. */
static dense eigenvalues_of(const char *what, FLAG_Datatype type, dense M)
{
    describe_route(what, type, M);
    const FLAG_Obj A = object_of(type, M), l = scratch_object(real_type(type), M.n, 1);
    const dense rounded = contents(A);
    assert_success(FLAG_Hevd(FLAG_EVD_WITH_VECTORS, LOWER, A, l));
    const dense values = contents(l);
    check_eigenpairs(type, rounded, values, contents(A));
    assert_success(FLAG_Hevd(FLAG_EVD_WITHOUT_VECTORS, LOWER, object_of(type, M), l));
    check_values(type, M, contents(l), values);
    return values;
}

static dense singular_values_of(const char *what, FLAG_Datatype type, dense M)
{
    describe_route(what, type, M);
    const FLAG_Obj A = object_of(type, M), s = scratch_object(real_type(type), least(M.m, M.n), 1);
    const FLAG_Obj U = scratch_object(type, M.m, M.m), V = scratch_object(type, M.n, M.n);
    const dense rounded = contents(A);
    assert_success(FLAG_Svd(FLAG_SVD_VECTORS_ALL, FLAG_SVD_VECTORS_ALL, A, s, U, V));
    const dense values = contents(s);
    check_singular_triplets(type, rounded, values, contents(U), contents(V));
    assert_success(FLAG_Svd_largest(object_of(type, M), s, NULL, NULL));
    check_values(type, M, contents(s), values);
    return values;
}

static double value_at(dense values, FLAG_Dim i)
{
    return creal(at(values, i, 0)->value);
}

TEST(the_second_difference_at_any_scale)
{
    enum { N = 50 };
    const dense T = tridiagonal_matrix(filled(N, 1, 2), filled(N, 1, -1)), exact = filled(N, 1, 0);
    for (FLAG_Dim k = 0; k < N; k++)
        at(exact, k, 0)->value = 2 - 2 * cos((double)(k + 1) * acos(-1) / (N + 1));
    FOR_EACH_REDUCTION (way)
        FOR_EACH_TYPE (type)
            for (int power = -1; power <= 1; power++) {
                const double scale = pow(is_single(type) ? 1e36 : 1e300, power);
                const dense M = scaled(scale, T);
                check_values(type, M, eigenvalues_of("difference", type, M), scaled(scale, exact));
            }
}

TEST(repeated_values_at_any_scale)
{
    enum { N = 40 };
    static const struct {
        spectrum kind;
        double lowest, highest;
    } cases[] = {{SPECTRUM_IDENTITY, 1, 1}, {SPECTRUM_ONES, 0, N}, {SPECTRUM_THREE_VALUES, -2, 3}};
    FOR_EACH_REDUCTION (way)
        for (size_t c = 0; c < COUNT(cases); c++)
            for (int power = -1; power <= 1; power++) {
                const FLAG_Datatype type = any_type();
                const double scale = pow(is_single(type) ? 1e36 : 1e300, power);
                const dense M = scaled(scale, hermitian_of(cases[c].kind, type, N));
                const dense l = eigenvalues_of(spectrum_name(cases[c].kind), type, M);
                const dense s = singular_values_of(spectrum_name(cases[c].kind), type, M);
                check_values(type, M,
                             MATRIX(3, 1, value_at(l, 0), value_at(l, N - 1), value_at(s, 0)),
                             scaled(scale, MATRIX(3, 1, cases[c].lowest, cases[c].highest,
                                                  cases[c].highest)));
                scratch_release();
            }
}

/* Small whole numbers stay exact at that scale. The values cannot, but the vectors are right. */
static void try_subnormal(FLAG_Dim n)
{
    const dense M = filled(n, n, 0);
    FOR_EACH_ENTRY (i, j, M)
        at(M, i, j)->value = (double)((i * j + i + j) % 7) + (i == j ? 9 : 0);
    FOR_EACH_REDUCTION (way)
        FOR_EACH_TYPE (type) {
            const dense l = eigenvalues_of("whole", type, M);
            const dense s = singular_values_of("whole", type, M);
            const dense tiny = scaled(is_single(type) ? 0x1p-145 : 0x1p-1070, M);
            const FLAG_Obj Z = object_of(type, tiny), U = object_of(type, tiny);
            const FLAG_Obj values = scratch_object(real_type(type), n, 1);
            const FLAG_Obj V = scratch_object(type, n, n);
            assert_success(FLAG_Hevd(FLAG_EVD_WITH_VECTORS, LOWER, Z, values));
            check_eigenpairs(type, M, l, contents(Z));
            assert_success(FLAG_Svd(FLAG_SVD_VECTORS_MIN_OVERWRITE, THIN, U, values, U, V));
            check_singular_triplets(type, M, s, contents(U), contents(V));
        }
}

TEST(subnormal_elements_keep_their_vectors)
{
    try_subnormal(3);
    try_subnormal(20);
}

TEST(wilkinsons_matrix_and_fifty_copies)
{
    FOR_EACH_REDUCTION (way) {
        const dense l = eigenvalues_of("W21", FLAG_DOUBLE, wilkinson(21));
        assert_that(fabs(value_at(l, 20) - 10.7461941829) < 1e-10);
        eigenvalues_of("huge W21", FLAG_DOUBLE, scaled(1e300, wilkinson(21)));
        eigenvalues_of("tiny W21", FLAG_COMPLEX, scaled(1e-36, wilkinson(21)));
    }
    assert_success(FLAG_Set_reduction(FLAG_REDUCTION_AUTO));
    const FLAG_Dim n = 21 * (FLAG_Dim)(on_gpu() ? 50 : 10);
    const FLAG_Obj A = object_of(FLAG_DOUBLE, glued_wilkinson(n)), Z = duplicate(A);
    const FLAG_Obj l = scratch_object(FLAG_DOUBLE, n, 1);
    assert_success(FLAG_Hevd(FLAG_EVD_WITH_VECTORS, LOWER, Z, l));
    check_large_eigenpairs(A, l, Z);
    assert_that(fabs(value_at(contents(l), n - 1) - 10.7461941829) < 1e-9);
}

TEST(a_gram_matrix_of_rank_ten_in_single_precision)
{
    enum { RANK = 10 };
    const FLAG_Dim n = on_gpu() ? 2000 : 300;
    const FLAG_Obj X = random_object(FLAG_FLOAT, n, RANK), A = scratch_object(FLAG_FLOAT, n, n);
    const FLAG_Obj l = scratch_object(FLAG_FLOAT, n, 1);
    assert_success(FLAG_Herk(LOWER, FLAG_NO_TRANSPOSE, FLAG_ONE, X, FLAG_ZERO, A));
    assert_success(FLAG_Hermitianize(LOWER, A));
    FOR_EACH_REDUCTION (way) {
        describe_case("reduction %d", way);
        const FLAG_Obj Z = duplicate(A);
        assert_success(FLAG_Hevd(FLAG_EVD_WITH_VECTORS, LOWER, Z, l));
        check_large_eigenpairs(A, l, Z);
        const dense values = contents(l);
        const double bound = (double)n * FLT_EPSILON * value_at(values, n - 1);
        assert_that(max_norm(window(values, 0, 0, n - RANK, 1)) < bound);
        assert_that(value_at(values, n - RANK) > bound);
    }
}

TEST(three_by_three_members_with_close_values)
{
    enum { MEMBERS = 200 };
    FOR_EACH_DOUBLE_TYPE (type) {
        dense *M = new_members(MEMBERS);
        for (FLAG_Dim k = 0; k < MEMBERS; k++)
            M[k] = with_eigenvalues(type, MATRIX(3, 1, 1, 1 + 1e-9, k % 2 ? 1 - 1e-9 : -0.3));
        const FLAG_Obj A = batch_of(type, M, MEMBERS),
                       l = scratch_batch(FLAG_DOUBLE, 3, 1, MEMBERS);
        assert_success(FLAG_Hevd(FLAG_EVD_WITH_VECTORS, LOWER, A, l));
        const dense *values = members_of(l), *vectors = members_of(A);
        for (FLAG_Dim k = 0; k < MEMBERS; k++)
            check_eigenpairs(type, M[k], values[k], vectors[k]);
    }
}

TEST(singular_values_down_to_rounding_and_to_zero)
{
    static const FLAG_Dim shapes[][2] = {{40, 40}, {90, 30}, {30, 90}, {44, 38}};
    FOR_EACH_REDUCTION (way)
        for (size_t k = 0; k < COUNT(shapes); k++)
            FOR_EACH_DOUBLE_TYPE (type) {
                const FLAG_Dim m = shapes[k][0], n = shapes[k][1];
                const dense exact = geometric_values(least(m, n), 1e-15);
                const dense s =
                    singular_values_of("graded", type, with_singular_values(type, m, n, exact));
                assert_that(distance(s, exact) < (double)least(m, n) * DBL_EPSILON);
                singular_values_of("low rank", type, general_of(SPECTRUM_LOW_RANK, type, m, n));
                scratch_release();
            }
}

TEST(one_element_and_none)
{
    FOR_EACH_REDUCTION (way)
        FOR_EACH_TYPE (type) {
            assert_that(value_at(singular_values_of("-3", type, MATRIX(1, 1, -3)), 0) == 3);
            assert_that(value_at(eigenvalues_of("-3", type, MATRIX(1, 1, -3)), 0) == -3);
            singular_values_of("empty", type, filled(0, 5, 0));
        }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(the_second_difference_at_any_scale),
        library_test(repeated_values_at_any_scale),
        library_test(subnormal_elements_keep_their_vectors),
        library_test(wilkinsons_matrix_and_fifty_copies),
        library_test(a_gram_matrix_of_rank_ten_in_single_precision),
        library_test(three_by_three_members_with_close_values),
        library_test(singular_values_down_to_rounding_and_to_zero),
        library_test(one_element_and_none),
    };
    return RUN_TESTS(tests, argc, argv);
}
