/* FLAG_Svd, and what follows from it, on ordinary input. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/members.h"
#include "support/scratch.h"
#include "support/spectral/residuals.h"
#include "support/spectral/routes.h"
#include "support/spectral/spectra.h"

#define ALL FLAG_SVD_VECTORS_ALL
#define THIN FLAG_SVD_VECTORS_MIN_COPY
#define OVERWRITE FLAG_SVD_VECTORS_MIN_OVERWRITE
#define NONE FLAG_SVD_VECTORS_NONE

static const FLAG_Obj UNUSED = {{0}};

typedef struct shape {
    FLAG_Dim m, n;
} shape;

/* Nearly square, and tall or wide enough for QR. */
static const shape some_shapes[] = {{36, 36}, {41, 35}, {35, 41}, {70, 9}, {9, 70}, {5, 4}};

static operand *place_result(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    return place(type, any_layout(), filled(m, n, -7));
}

static void describe(const char *what, FLAG_Datatype type, dense M)
{
    describe_case("%s, %s, %ld x %ld, reduction %d", what, type_name(type), M.m, M.n,
                  FLAG_Get_reduction());
}

/* X^H A A^H X = diag(s)^2, for the left vectors X alone. */
static void check_one_side(FLAG_Datatype type, dense A, dense s, dense X)
{
    const dense squares = filled(s.m, 1, 0), G = product(A, adjoint(A));
    for (FLAG_Dim i = 0; i < s.m; i++)
        at(squares, i, 0)->value = -at(s, i, 0)->value * at(s, i, 0)->value;
    check_eigenpairs(type, scaled(-1, G), squares, window(X, 0, 0, X.m, s.m));
    check_orthonormal_columns("one side", type, X);
}

static void check_sides(FLAG_Datatype type, dense A, dense s, const dense *U, const dense *V)
{
    if (U != NULL && V != NULL)
        check_singular_triplets(type, A, s, *U, *V);
    else if (U != NULL)
        check_one_side(type, A, s, *U);
    else if (V != NULL)
        check_one_side(type, adjoint(A), s, *V);
}

/* Gives the values. */
static dense try_svd(FLAG_Datatype type, layout where, FLAG_Svd_type jobu, FLAG_Svd_type jobv,
                     dense M)
{
    const FLAG_Dim k = least(M.m, M.n);
    const operand *A = place(type, where, M), *s = place_result(real_type(type), k, 1);
    const operand *U = place_result(type, M.m, jobu == ALL ? M.m : k);
    const operand *V = place_result(type, M.n, jobv == ALL ? M.n : k);
    assert_success(FLAG_Svd(jobu, jobv, A->view, s->view, jobu <= THIN ? U->view : UNUSED,
                            jobv <= THIN ? V->view : UNUSED));
    const dense after = fetch(A), values = fetch(s);
    const dense left = jobu == OVERWRITE ? window(after, 0, 0, M.m, k) : fetch(U);
    const dense right = jobv == OVERWRITE ? adjoint(window(after, 0, 0, k, M.n)) : fetch(V);
    check_sides(type, A->value, values, jobu != NONE ? &left : NULL, jobv != NONE ? &right : NULL);
    return values;
}

static void try_with_and_without_vectors(const char *what, FLAG_Datatype type, layout where,
                                         dense M)
{
    describe(what, type, M);
    const FLAG_Svd_type job = chance_coin() ? ALL : THIN;
    const dense values = try_svd(type, where, job, job, M);
    check_values(type, scaled(2, M), try_svd(type, where, NONE, NONE, M), values);
    scratch_release();
}

TEST(every_shape_around_the_boundaries)
{
    static const shape shapes[] = {{0, 0},   {0, 5},   {5, 0},   {1, 1},   {1, 9},   {9, 1},
                                   {2, 2},   {3, 2},   {2, 3},   {32, 32}, {33, 33}, {34, 33},
                                   {48, 32}, {49, 32}, {33, 50}, {66, 65}};
    FOR_EACH_REDUCTION (way)
        FOR_EACH_TYPE (type)
            for (size_t k = 0; k < COUNT(shapes); k++)
                try_with_and_without_vectors(
                    "random", type, any_layout(),
                    general_of(SPECTRUM_RANDOM, type, shapes[k].m, shapes[k].n));
}

TEST(every_pair_of_jobs)
{
    FOR_EACH_REDUCTION (way)
        for (FLAG_Svd_type jobu = ALL; jobu <= NONE; jobu++)
            for (FLAG_Svd_type jobv = ALL; jobv <= NONE; jobv++)
                for (size_t k = 0; k < COUNT(some_shapes); k++) {
                    if (jobu == OVERWRITE && jobv == OVERWRITE)
                        continue;
                    const FLAG_Datatype type = any_type();
                    const layout where = any_layout();
                    const dense M =
                        general_of(SPECTRUM_RANDOM, type, some_shapes[k].m, some_shapes[k].n);
                    describe(scratch_text("jobs %d, %d, %s", jobu, jobv, layout_name(where)), type,
                             M);
                    if (chance_between(0, 3) == 0)
                        place_in_any_batches();
                    try_svd(type, where, jobu, jobv, M);
                    scratch_release();
                }
}

TEST(every_kind_of_spectrum)
{
    FOR_EACH_REDUCTION (way)
        FOR_EACH_SPECTRUM (kind)
            FOR_EACH_TYPE (type) {
                const shape size = CHANCE_PICK(some_shapes);
                try_with_and_without_vectors(spectrum_name(kind), type, any_layout(),
                                             general_of(kind, type, size.m, size.n));
            }
}

TEST(the_largest)
{
    FOR_EACH_REDUCTION (way)
        for (int round = 0; round < 24; round++) {
            const FLAG_Datatype type = any_type();
            const shape size = some_shapes[(size_t)round % COUNT(some_shapes)];
            const FLAG_Dim k = chance_between(0, least(size.m, size.n));
            const dense all = geometric_values(least(size.m, size.n), 0.01);
            begin_batches();
            const operand *A =
                place(type, any_layout(), with_singular_values(type, size.m, size.n, all));
            const operand *s = place_result(real_type(type), k, 1);
            const operand *U = place_result(type, size.m, k), *V = place_result(type, size.n, k);
            const bool has_U = chance_between(0, 2) > 0, has_V = chance_between(0, 2) > 0;
            describe(scratch_text("the largest %ld", k), type, A->value);
            assert_success(FLAG_Svd_largest(A->view, s->view, has_U ? &U->view : NULL,
                                            has_V ? &V->view : NULL));
            check_values(type, A->value, fetch(s), window(all, 0, 0, k, 1));
            const dense left = fetch(U), right = fetch(V);
            check_sides(type, A->value, fetch(s), has_U ? &left : NULL, has_V ? &right : NULL);
            scratch_release();
        }
}

TEST(the_polar_decomposition)
{
    static const spectrum kinds[] = {SPECTRUM_RANDOM, SPECTRUM_LOW_RANK, SPECTRUM_HUGE};
    for (size_t k = 0; k < COUNT(some_shapes); k++)
        FOR_EACH_TYPE (type) {
            const FLAG_Dim m = some_shapes[k].m, n = some_shapes[k].n;
            const dense M = general_of(CHANCE_PICK(kinds), type, m, n);
            describe("polar", type, M);
            begin_batches();
            const operand *A = place(type, any_layout(), M), *H = place_result(type, n, n);
            assert_success(FLAG_Polar(A->view, &H->view));
            const dense Q = fetch(A), P = fetch(H);
            check_orthonormal_columns("Q", type, m >= n ? Q : adjoint(Q));
            check_values(type, M, product(Q, P), A->value);
            assert_that(are_same(P, adjoint(P)));
            if (n < 10) {
                const double lowest = creal(at(reference_eigenvalues(P), 0, 0)->value);
                assert_that(lowest >= -THRESHOLD * epsilon(type) * one_norm(P));
            }
            scratch_release();
        }
}

/* Half of them fall from 1 to 0.1, and the others are `rest`. */
static dense two_groups(FLAG_Dim k, double rest)
{
    const dense values = filled(k, 1, rest);
    assign(window(values, 0, 0, k / 2, 1), geometric_values(k / 2, 0.1));
    return values;
}

TEST(the_pseudo_inverse_meets_the_conditions_of_penrose)
{
    for (size_t k = 0; k < COUNT(some_shapes); k++)
        FOR_EACH_TYPE (type) {
            const FLAG_Dim m = some_shapes[k].m, n = some_shapes[k].n;
            const dense values = two_groups(least(m, n), chance_coin() ? 0 : 0.1);
            begin_batches();
            const operand *A = place(type, any_layout(), with_singular_values(type, m, n, values));
            const operand *inverse = place_result(type, n, m);
            describe("pseudo-inverse", type, A->value);
            assert_success(FLAG_Pinv(A->view, FLAG_RANK_TOLERANCE, inverse->view));
            const dense M = fetch(A), X = fetch(inverse), MX = product(M, X), XM = product(X, M);
            assert_that(are_same(M, A->value));
            check_values(type, scaled(10, M), product(MX, M), M);
            check_values(type, scaled(100, M), product(XM, X), X);
            check_values(type, scaled(10, M), MX, adjoint(MX));
            check_values(type, scaled(10, M), XM, adjoint(XM));
            scratch_release();
        }
}

TEST(the_tolerance_of_the_pseudo_inverse_counts_from_the_largest)
{
    static const struct {
        double tolerance, first, second;
    } cases[] = {{0, 0.125, 0.5}, {0.2, 0.125, 0.5}, {0.3, 0.125, 0}, {INFINITY, 0, 0}};
    for (size_t c = 0; c < COUNT(cases); c++) {
        const operand *A = place(FLAG_DOUBLE, 0, MATRIX(3, 3, 8, 0, 0, 0, 2, 0, 0, 0, 0));
        const operand *X = place_result(FLAG_DOUBLE, 3, 3);
        assert_success(FLAG_Pinv(A->view, cases[c].tolerance, X->view));
        check_values(FLAG_DOUBLE, identity(3, 3), fetch(X),
                     MATRIX(3, 3, cases[c].first, 0, 0, 0, cases[c].second, 0, 0, 0, 0));
    }
}

TEST(the_norm_the_condition_and_the_rank)
{
    for (size_t k = 0; k < COUNT(some_shapes); k++)
        FOR_EACH_TYPE (type) {
            const FLAG_Dim m = some_shapes[k].m, n = some_shapes[k].n, most = least(m, n);
            const operand *A =
                place(type, any_layout(),
                      with_singular_values(type, m, n, scaled(3, two_groups(most, 0.01))));
            describe("measures", type, A->value);
            double cond = 0;
            FLAG_Dim rank = 0;
            assert_that(agree(norm_by(FLAG_Norm2, A->view), 3, THRESHOLD * epsilon(type)));
            assert_success(FLAG_Cond2(A->view, &cond));
            assert_that(agree(cond, 100, 100 * THRESHOLD * epsilon(type)));
            assert_success(FLAG_Rank(A->view, 0.02, &rank));
            assert_int_equal(rank, most / 2);
            assert_success(FLAG_Rank(A->view, FLAG_RANK_TOLERANCE, &rank));
            assert_int_equal(rank, most);
            check_operands();
            scratch_release();
        }
}

TEST(the_measures_of_each_member)
{
    dense *M = new_members(4);
    M[0] = MATRIX(2, 3, 4, 0, 0, 0, 0, -1);
    M[1] = MATRIX(2, 3, 0, 0, 0, 0, 0, 0);
    M[2] = MATRIX(2, 3, 1, 0, NAN, 0, 1, 0);
    M[3] = MATRIX(2, 3, 0, 5, 0, 0, 0, 0);
    const FLAG_Obj A = batch_of(FLAG_DOUBLE, M, 4), norms = scratch_batch(FLAG_DOUBLE, 1, 1, 4);
    const double expected_conds[] = {4, INFINITY, NAN, INFINITY}, expected_norms[] = {4, 0, NAN, 5};
    const FLAG_Dim expected_ranks[] = {2, 0, 0, 1};
    double conds[4];
    FLAG_Dim ranks[4];
    assert_error(FLAG_Norm2(A, norms), FLAG_ERROR_SINGULAR, "member 2");
    assert_error(FLAG_Batch_cond2(A, conds), FLAG_ERROR_SINGULAR, "member 2");
    assert_error(FLAG_Batch_rank(A, FLAG_RANK_TOLERANCE, ranks), FLAG_ERROR_SINGULAR, "member 2");
    for (FLAG_Dim k = 0; k < 4; k++) {
        assert_that(agree(creal(scalar_of(norms, k)), expected_norms[k], 1e-14));
        assert_that(agree(conds[k], expected_conds[k], 1e-14) ||
                    (isinf(expected_conds[k]) && conds[k] > 1e15));
        assert_int_equal(ranks[k], expected_ranks[k]);
        assert_int_equal(statuses_of(A).codes[k], k == 2 ? FLAG_ERROR_SINGULAR : FLAG_SUCCESS);
    }
}

TEST(what_follows_from_an_empty_matrix)
{
    const FLAG_Obj A = scratch_object(FLAG_COMPLEX, 0, 3);
    const operand *H = place_result(FLAG_COMPLEX, 3, 3);
    double cond = 0;
    FLAG_Dim rank = -1;
    assert_that(norm_by(FLAG_Norm2, A) == 0);
    assert_success(FLAG_Cond2(A, &cond));
    assert_success(FLAG_Rank(A, 0, &rank));
    assert_that(cond == 1 && rank == 0);
    assert_success(FLAG_Pinv(A, 0, scratch_object(FLAG_COMPLEX, 3, 0)));
    assert_success(FLAG_Polar(A, &H->view));
    assert_that(max_norm(fetch(H)) == 0);
}

TEST(bad_arguments_are_refused_before_any_write)
{
    const FLAG_Obj A = place(FLAG_DOUBLE, 0, random_dense(5, 3))->view;
    const FLAG_Obj s = place_result(FLAG_DOUBLE, 3, 1)->view,
                   U = place_result(FLAG_DOUBLE, 5, 3)->view;
    const FLAG_Obj V = place_result(FLAG_DOUBLE, 3, 3)->view, top = FLAG_Obj_view(U, 0, 0, 3, 3);
    const FLAG_Obj batch = scratch_batch(FLAG_DOUBLE, 5, 3, 2);
    double cond = 0;
    FLAG_Dim rank = 0;

    assert_error(FLAG_Svd((FLAG_Svd_type)0, THIN, A, s, U, V), FLAG_ERROR_ARGUMENT, "jobu");
    assert_error(FLAG_Svd(THIN, (FLAG_Svd_type)0, A, s, U, V), FLAG_ERROR_ARGUMENT, "jobv");
    assert_error(FLAG_Svd(OVERWRITE, OVERWRITE, A, s, U, V), FLAG_ERROR_ARGUMENT, "both");
    assert_error(FLAG_Svd(ALL, THIN, A, s, U, V), FLAG_ERROR_SHAPE, "jobu", "U is 5 x 3");
    assert_error(FLAG_Svd(NONE, THIN, A, s, U, U), FLAG_ERROR_SHAPE, "jobv", "V is 5 x 3");
    assert_error(FLAG_Svd(THIN, THIN, A, FLAG_Obj_view(s, 0, 0, 2, 1), U, V), FLAG_ERROR_SHAPE,
                 "s is 2 x 1");
    assert_error(FLAG_Svd(THIN, THIN, A, s, A, V), FLAG_ERROR_ARGUMENT, "U overlaps A");
    assert_error(FLAG_Svd(THIN, THIN, A, s, U, top), FLAG_ERROR_ARGUMENT, "V overlaps U");
    assert_error(FLAG_Svd(THIN, NONE, A, s, scratch_object(FLAG_FLOAT, 5, 3), V), FLAG_ERROR_TYPE,
                 "U");
    assert_error(FLAG_Svd(THIN, NONE, A, s, batch, V), FLAG_ERROR_SHAPE, "U is a batch");
    assert_error(FLAG_Svd(NONE, NONE, FLAG_Obj_as_band(A, 1, 1), s, U, V), FLAG_ERROR_SHAPE,
                 "band");
    assert_error(FLAG_Svd_largest(A, FLAG_Obj_view(U, 0, 0, 4, 1), NULL, NULL), FLAG_ERROR_SHAPE,
                 "at most");
    assert_error(FLAG_Polar(A, &U), FLAG_ERROR_SHAPE, "H is 5 x 3");
    assert_error(FLAG_Pinv(A, 0, U), FLAG_ERROR_SHAPE, "X is 5 x 3");
    assert_error(FLAG_Pinv(V, NAN, top), FLAG_ERROR_ARGUMENT, "tolerance");
    assert_error(FLAG_Norm2(A, s), FLAG_ERROR_SHAPE, "norm");
    assert_error(FLAG_Cond2(A, NULL), FLAG_ERROR_ARGUMENT, "cond is NULL");
    assert_error(FLAG_Cond2(batch, &cond), FLAG_ERROR_OBJECT, "batch");
    assert_error(FLAG_Rank(A, NAN, &rank), FLAG_ERROR_ARGUMENT, "tolerance");
    assert_that(isnan(cond));
    check_operands();
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_shape_around_the_boundaries),
        library_test(every_pair_of_jobs),
        library_test(every_kind_of_spectrum),
        library_test(the_largest),
        batched_test(the_largest),
        library_test(the_polar_decomposition),
        batched_test(the_polar_decomposition),
        library_test(the_pseudo_inverse_meets_the_conditions_of_penrose),
        batched_test(the_pseudo_inverse_meets_the_conditions_of_penrose),
        library_test(the_tolerance_of_the_pseudo_inverse_counts_from_the_largest),
        library_test(the_norm_the_condition_and_the_rank),
        library_test(the_measures_of_each_member),
        library_test(what_follows_from_an_empty_matrix),
        library_test(bad_arguments_are_refused_before_any_write),
    };
    return RUN_TESTS(tests, argc, argv);
}
