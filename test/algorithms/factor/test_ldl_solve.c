/* What the factors of one indefinite matrix give. LU is the reference for the figures. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/indefinite.h"
#include "support/factor/system.h"
#include "support/scratch.h"

#define LOWER FLAG_LOWER_TRIANGULAR
#define HERMITIAN FLAG_CONJUGATE

static FLAG_Datatype type_of(const ldl_factors *f)
{
    return FLAG_Obj_datatype(f->F);
}

static void assert_inertia(const ldl_factors *f, FLAG_Dim positive, FLAG_Dim negative,
                           FLAG_Dim zero)
{
    FLAG_Dim counts[3] = {-1, -1, -1};
    assert_success(FLAG_LDL_inertia(f->conj, f->F, f->e, &counts[0], &counts[1], &counts[2]));
    assert_memory_equal(counts, ((FLAG_Dim[]){positive, negative, zero}), sizeof counts);
}

static FLAG_Error rcond_of(const ldl_factors *f, double norm, double *rcond)
{
    return FLAG_LDL_rcond(f->uplo, f->conj, f->F, f->e, FLAG_Scalar(norm), rcond);
}

static void check_solve(const ldl_factors *f)
{
    const dense sides = random_dense(f->whole.m, chance_between(1, 5));
    const operand *B = place(type_of(f), any_layout(), sides);
    const operand *X = chance_coin() ? B : place(type_of(f), any_layout(), scaled(0, sides));
    assert_success(solve_with(f, B->view, X->view));
    check_solution(type_of(f), f->whole, fetch(X), B->value);
}

static void check_figures(const ldl_factors *f)
{
    const FLAG_Dim n = f->whole.m;
    const FLAG_Obj G = place(type_of(f), ALIGNED_COLUMNS, f->whole)->view;
    const FLAG_Obj p = place(FLAG_INT, ALIGNED_COLUMNS, filled(n, 1, 0))->view;
    const double bound = THRESHOLD * (double)n * epsilon(type_of(f));
    double found[3], expected[3], rcond = NAN;
    assert_success(FLAG_LU_piv(G, p));
    assert_success(FLAG_LU_piv_logdet(G, p, &expected[0], &expected[1], &expected[2]));
    assert_success(FLAG_LDL_logdet(f->conj, f->F, f->e, &found[0], &found[1], &found[2]));
    for (int k = 0; k < 3; k++)
        assert_that(fabs(found[k] - expected[k]) <= bound * fmax(1, fabs(expected[k])));

    assert_success(FLAG_LU_piv_inverse(G, p));
    const double exact = 1 / (one_norm(f->whole) * one_norm(contents(G)));
    assert_success(rcond_of(f, one_norm(f->whole), &rcond));
    assert_that(rcond > 0.99 * exact && rcond < (n <= 16 ? 1.01 : 3) * exact);
}

static void check_refinement(const ldl_factors *f)
{
    const FLAG_Datatype type = type_of(f);
    const operand *B = place(type, any_layout(), random_dense(f->whole.m, 2));
    const operand *X = place(type, any_layout(), filled(f->whole.m, 2, 7));
    int steps = 0;
    double error = NAN;
    assert_success(FLAG_LDL_refine(f->uplo, f->conj, f->A, f->F, f->e, f->p, B->view, X->view,
                                   &steps, &error));
    assert_that(steps >= 1 && error <= 2 * epsilon(type));
    assert_that(backward_error(f->whole, fetch(X), B->value) <= 4 * epsilon(type));
}

TEST(factors_give_the_solution_and_the_figures)
{
    static const FLAG_Dim orders[] = {1, 2, 3, 9, 16, 17, 40, 75, 600};
    FOR_EACH_TYPE (type)
        FOR_EACH_CONJ(conj)
    for (size_t k = 0; k < COUNT(orders); k++) {
        const FLAG_Dim n = orders[k];
        if (n > 100 && !(on_gpu() && (int)type % 2 == (int)conj % 2))
            continue;
        describe_case("%s, conj %d, order %ld", type_name(type), conj, n);
        const ldl_factors f = ldl_of(type, conj, indefinite(conj, n));
        assert_success(f.outcome);
        check_solve(&f);
        check_figures(&f);
        check_refinement(&f);
        if (conj == HERMITIAN || !is_complex(type))
            assert_inertia(&f, n - n / 2, n / 2, 0);
        scratch_release();
    }
}

TEST(so_do_those_of_random_matrices)
{
    FOR_EACH_DOUBLE_TYPE (type)
        FOR_EACH_CONJ(conj)
    for (FLAG_Dim n = 2; n < 50; n += 5) {
        describe_case("%s, conj %d, order %ld", type_name(type), conj, n);
        const dense A = with_diagonal(0.01, random_dense(n, n));
        const ldl_factors f =
            ldl_of(type, conj, (conj == HERMITIAN ? hermitian : symmetric)(LOWER, A));
        check_solve(&f);
        check_figures(&f);
        scratch_release();
    }
}

/* The climb takes its gradient from the adjoint, which of a symmetric matrix is not itself. */
TEST(the_estimate_climbs_as_it_does_for_lu)
{
    enum { N = 24, ROUNDS = 20 };
    for (int round = 0; round < ROUNDS; round++) {
        const dense A = symmetric(LOWER, random_dense(N, N));
        const ldl_factors f = ldl_of(FLAG_DOUBLE_COMPLEX, FLAG_NO_CONJUGATE, A);
        const FLAG_Obj G = place(FLAG_DOUBLE_COMPLEX, ALIGNED_COLUMNS, A)->view;
        double rcond = NAN, expected = 0;
        assert_success(rcond_of(&f, one_norm(A), &rcond));
        assert_success(FLAG_LU_piv(G, f.p));
        assert_success(FLAG_LU_rcond(FLAG_NO_TRANSPOSE, G, FLAG_Scalar(one_norm(A)), &expected));
        assert_that(agree(rcond, expected, 1e-10));
        scratch_release();
    }
}

TEST(the_exchange_matrix_is_one_block)
{
    FOR_EACH_TYPE (type) {
        const ldl_factors f = ldl_of(type, HERMITIAN, MATRIX(2, 2, 0, 1, 1, 0));
        assert_that(at(contents(f.e), 0, 0)->value == 1);
        assert_inertia(&f, 1, 1, 0);
        const operand *b = place(type, any_layout(), MATRIX(2, 1, 3, 5));
        assert_success(solve_with(&f, b->view, b->view));
        assert_that(distance(fetch(b), MATRIX(2, 1, 5, 3)) == 0);
        double logdet = NAN, sign = NAN, rcond = NAN;
        assert_success(FLAG_LDL_logdet(HERMITIAN, f.F, f.e, &logdet, &sign, NULL));
        assert_success(rcond_of(&f, 1, &rcond));
        assert_that(logdet == 0 && sign == -1 && rcond == 1);
    }
}

TEST(a_kkt_matrix_has_a_negative_eigenvalue_for_each_constraint)
{
    FOR_EACH_TYPE (type) {
        const FLAG_Dim n = chance_between(20, 50), k = chance_between(1, n);
        const dense K = saddle_point(HERMITIAN, 1, n, k), C = random_dense(k, n);
        assign(window(K, n, 0, k, n), sum(C, scaled(4, window(K, n, 0, k, n))));
        const ldl_factors f = ldl_of(type, HERMITIAN, hermitian(LOWER, K));
        assert_inertia(&f, n, k, 0);
        check_solve(&f);
    }
}

/* Their determinants are far out of range. */
TEST(blocks_near_the_ends_of_the_range_lose_nothing)
{
    FOR_EACH_TYPE (type)
        FOR_EACH_CONJ(conj)
    for (int sign = -1; sign <= 1; sign += 2) {
        const double scale = ldexp(1, sign * (is_single(type) ? 100 : 900));
        describe_case("%s, conj %d, scale %g", type_name(type), conj, scale);
        const ldl_factors f = ldl_of(type, conj, scaled(scale, indefinite(conj, 20)));
        check_solve(&f);
        check_figures(&f);
        if (conj == HERMITIAN)
            assert_inertia(&f, 10, 10, 0);
        scratch_release();
    }
}

/* D alone, with these elements on and below its diagonal. */
static ldl_factors blocks(FLAG_Datatype type, dense d, dense e)
{
    const dense D = filled(d.m, d.m, 0);
    for (FLAG_Dim i = 0; i < d.m; i++)
        *at(D, i, i) = *at(d, i, 0);
    const FLAG_Obj F = place(type, any_layout(), D)->view;
    return (ldl_factors){.uplo = LOWER,
                         .conj = HERMITIAN,
                         .A = F,
                         .F = F,
                         .e = place(type, any_layout(), e)->view,
                         .p = place(FLAG_INT, any_layout(), filled(d.m, 1, 0))->view};
}

static void assert_nothing_is_solved(const ldl_factors *f, FLAG_Dim column)
{
    const dense ones = filled(FLAG_Obj_length(f->F), 1, 1);
    const FLAG_Obj B = place(type_of(f), any_layout(), ones)->view, X = duplicate(B);
    assert_singular(FLAG_LDL_refine(f->uplo, f->conj, f->A, f->F, f->e, f->p, B, X, NULL, NULL),
                    column);
    assert_singular(solve_with(f, B, X), column);
}

TEST(a_zero_pivot_is_singular_but_has_an_inertia)
{
    FOR_EACH_TYPE (type) {
        const dense D = MATRIX(4, 4, 0, 2, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -3);
        const ldl_factors singular[] = {
            ldl_of(type, HERMITIAN, D),
            blocks(type, MATRIX(4, 1, 1, -1, -4, -3), MATRIX(4, 1, 0, 2, 0, 0))};
        for (size_t k = 0; k < COUNT(singular); k++) {
            const ldl_factors *f = &singular[k];
            assert_inertia(f, 1, 2, 1);
            assert_nothing_is_solved(f, 3);
            double rcond = NAN, logdet = NAN, sign = NAN;
            assert_singular(rcond_of(f, 3, &rcond), 3);
            assert_success(FLAG_LDL_logdet(HERMITIAN, f->F, f->e, &logdet, &sign, NULL));
            assert_that(rcond == 0 && logdet == -INFINITY && sign == 0);
        }
    }
}

TEST(definite_blocks_count_twice)
{
    const ldl_factors f =
        blocks(any_type(), MATRIX(6, 1, 2, 2, -2, -2, -3, -1), MATRIX(6, 1, 1, 0, -1, 0, 1, 0));
    assert_inertia(&f, 2, 4, 0);
}

TEST(a_block_that_is_not_finite_fails_every_call)
{
    FOR_EACH_TYPE (type)
        for (int fault = 0; fault < 4; fault++) {
            describe_case("%s, fault %d", type_name(type), fault);
            const dense d = MATRIX(3, 1, 1, 0.25, 0.25), e = MATRIX(3, 1, 0, 1, 0);
            at(fault % 2 == 0 ? d : e, 1, 0)->value = fault < 2 ? NAN : INFINITY;
            const ldl_factors f = blocks(type, d, e);
            const FLAG_Obj B = place(type, any_layout(), filled(3, 1, 1))->view;
            const FLAG_Error singular = FLAG_ERROR_SINGULAR;
            double rcond = 0, logdet = 0;
            FLAG_Dim positive = -1;
            assert_error(solve_with(&f, B, B), singular, "FLAG_LDL_solve");
            assert_error(rcond_of(&f, 2, &rcond), singular, "FLAG_LDL_rcond");
            assert_error(FLAG_LDL_logdet(HERMITIAN, f.F, f.e, &logdet, NULL, NULL), singular,
                         "NaN");
            assert_error(FLAG_LDL_inertia(HERMITIAN, f.F, f.e, &positive, NULL, NULL), singular,
                         "NaN");
            assert_that(isnan(rcond) && isnan(logdet) && positive >= 1);
        }
}

TEST(so_does_any_other_nan_and_an_overflow)
{
    const ldl_factors f =
        ldl_of(FLAG_DOUBLE, HERMITIAN, scaled(0x1p-600, indefinite(HERMITIAN, 5)));
    const FLAG_Obj B = place(FLAG_DOUBLE, any_layout(), filled(5, 1, 0x1p600))->view;
    assert_singular(solve_with(&f, B, B), 0);
    assert_success(FLAG_Set(FLAG_Scalar(NAN), B));
    assert_singular(solve_with(&f, B, B), 0);

    const bool is_lower = f.uplo == LOWER;
    assert_success(
        FLAG_Set(FLAG_Scalar(NAN), FLAG_Obj_view(f.F, is_lower ? 4 : 0, is_lower ? 0 : 4, 1, 1)));
    assert_nothing_is_solved(&f, 0);
    double rcond = 0;
    assert_singular(rcond_of(&f, 1, &rcond), 0);
    assert_that(isnan(rcond));

    const ldl_factors overlapping = blocks(FLAG_DOUBLE, filled(3, 1, 0), MATRIX(3, 1, 1, 1, 0));
    assert_nothing_is_solved(&overlapping, 3);
}

TEST(an_empty_matrix_is_regular)
{
    const ldl_factors f = ldl_of(FLAG_COMPLEX, HERMITIAN, filled(0, 0, 0));
    const FLAG_Obj B = place(FLAG_COMPLEX, any_layout(), filled(0, 2, 0))->view;
    double rcond = NAN, logdet = NAN, sign = NAN;
    assert_success(solve_with(&f, B, B));
    assert_inertia(&f, 0, 0, 0);
    assert_success(rcond_of(&f, 0, &rcond));
    assert_success(FLAG_LDL_logdet(HERMITIAN, f.F, f.e, &logdet, &sign, NULL));
    assert_that(rcond == 1 && logdet == 0 && sign == 1);
}

TEST(a_bad_pivot_is_reported_under_the_name_of_the_call)
{
    for (FLAG_Dim n = 3; n < 300; n *= 9) {
        const ldl_factors f = ldl_of(FLAG_DOUBLE, HERMITIAN, identity(n, n));
        const FLAG_Obj B = place(FLAG_DOUBLE, ODD_COLUMNS, filled(n, 1, 1))->view;
        const FLAG_Obj second = FLAG_Obj_view(f.p, 1, 0, 1, 1);
        assert_success(FLAG_Obj_set_from_buffer(&(int32_t){1000}, &second));
        FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, f.p, B);
        assert_error(FLAG_Status(), FLAG_ERROR_ARGUMENT, "FLAG_Apply_pivots: pivot 2 is out");
        assert_error(solve_with(&f, B, B), FLAG_ERROR_ARGUMENT, "FLAG_LDL_solve: pivot 2 is out");
    }
}

TEST(bad_arguments_are_refused)
{
    const ldl_factors f = ldl_of(FLAG_COMPLEX, FLAG_NO_CONJUGATE, identity(3, 3));
    const FLAG_Obj B = place(FLAG_COMPLEX, ODD_COLUMNS, filled(3, 1, 1))->view;
    const FLAG_Obj real = place(FLAG_FLOAT, ODD_COLUMNS, filled(3, 1, 1))->view;
    const FLAG_Obj short_e = FLAG_Obj_view(f.e, 0, 0, 2, 1);
    const FLAG_Error bad = FLAG_ERROR_ARGUMENT, shape = FLAG_ERROR_SHAPE;
    double figure = 0;
    assert_error(FLAG_LDL_solve(0, f.conj, f.F, f.e, f.p, B, B), bad, "uplo");
    assert_error(FLAG_LDL_solve(f.uplo, 0, f.F, f.e, f.p, B, B), bad, "conj");
    assert_error(FLAG_LDL_solve(f.uplo, f.conj, f.F, short_e, f.p, B, B), shape, "e must");
    assert_error(FLAG_LDL_solve(f.uplo, f.conj, f.F, real, f.p, B, B), FLAG_ERROR_TYPE, "e is");
    assert_error(FLAG_LDL_solve(f.uplo, f.conj, f.F, f.e, real, B, B), FLAG_ERROR_TYPE, "p ");
    assert_error(solve_with(&f, B, f.e), bad, "X overlaps e");
    assert_error(FLAG_LDL_inertia(f.conj, f.F, f.e, NULL, NULL, NULL), bad, "no inertia");
    assert_error(FLAG_Batch_LDL_inertia(HERMITIAN, f.F, f.e, real), FLAG_ERROR_TYPE, "FLAG_INT");
    assert_error(FLAG_Batch_LDL_inertia(HERMITIAN, f.F, f.e, FLAG_Obj_view(f.p, 0, 0, 2, 1)), shape,
                 "3 x 1");
    assert_error(FLAG_LDL_logdet(f.conj, B, f.e, &figure, NULL, NULL), shape, "square");
    assert_error(FLAG_LDL_logdet(f.conj, f.F, f.e, NULL, NULL, NULL), bad, "logdet");
    assert_error(rcond_of(&f, -1, &figure), bad, "negative");
    assert_error(FLAG_LDL_refine(f.uplo, f.conj, f.A, f.F, f.e, f.p, B, B, NULL, NULL), bad,
                 "X overlaps B");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(factors_give_the_solution_and_the_figures),
        library_test(so_do_those_of_random_matrices),
        library_test(the_estimate_climbs_as_it_does_for_lu),
        library_test(the_exchange_matrix_is_one_block),
        library_test(a_kkt_matrix_has_a_negative_eigenvalue_for_each_constraint),
        library_test(blocks_near_the_ends_of_the_range_lose_nothing),
        library_test(a_zero_pivot_is_singular_but_has_an_inertia),
        library_test(definite_blocks_count_twice),
        library_test(a_block_that_is_not_finite_fails_every_call),
        library_test(so_does_any_other_nan_and_an_overflow),
        library_test(an_empty_matrix_is_regular),
        library_test(a_bad_pivot_is_reported_under_the_name_of_the_call),
        library_test(bad_arguments_are_refused),
    };
    return RUN_TESTS(tests, argc, argv);
}
