/* What the factors of a band are for: solves, products with Q, estimates and determinants. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/band_factor.h"
#include "support/factor/method.h"
#include "support/factor/qr.h"
#include "support/harness.h"
#include "support/operand.h"
#include "support/scratch.h"

static const band_size sizes[] = {
    {0, 0, 0, 0},       {1, 1, 0, 0},       {40, 40, 0, 0},       {70, 70, 0, 5},
    {70, 70, 5, 0},     {20, 20, 50, 50},   {700, 700, 1, 1},     {600, 600, 2, 2},
    {513, 513, 16, 16}, {400, 400, 31, 7},  {400, 400, 32, 32},   {300, 300, 8, 33},
    {350, 350, 48, 48}, {300, 300, 64, 65}, {520, 520, 129, 127}, {650, 650, 300, 20}};

static const FLAG_Dim counts[] = {1, 3, 40, 200};

static FLAG_Trans any_trans(void)
{
    return (FLAG_Trans)chance_between(FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE);
}

/* The first and the last column stand for many in a wide band. */
static void check_some_columns(FLAG_Datatype type, FLAG_Trans trans, diagonals A, dense X, dense B)
{
    const FLAG_Dim step = A.rows.m * X.n > 1000 ? X.n - 1 : X.n;
    const FLAG_Dim width = step == X.n ? X.n : 1;
    for (FLAG_Dim j = 0; j < X.n; j += step)
        check_band_product(type, trans, A, window(X, 0, j, X.m, width),
                           window(B, 0, j, B.m, width));
}

static void try_solve(const band_case *c, FLAG_Trans trans, FLAG_Dim count)
{
    const FLAG_Dim n = c->A.size.n;
    const operand *B = place(c->type, backend_layout(), random_dense(n, count));
    const operand *X = chance_coin() ? B : place(c->type, backend_layout(), random_dense(n, count));
    assert_success(solve_band(c, trans, B->view, X->view));
    check_some_columns(c->type, trans, c->A, fetch(X), B->value);
    if (X != B)
        assert_close("B", c->type, fetch(B), B->value);
}

TEST(solves_with_few_and_many_right_hand_sides)
{
    FOR_EACH_FACTORIZATION (kind)
        for (size_t k = 0; k < COUNT(sizes); k++) {
            const band_case c =
                factored_case(kind, any_type(), any_storage(), regular_band(kind, sizes[k]));
            for (size_t j = 0; j < COUNT(counts); j++)
                try_solve(&c, kind == BAND_LU ? any_trans() : FLAG_NO_TRANSPOSE, counts[j]);
            scratch_release();
        }
}

/* Uniform bands have pivots at every distance. */
TEST(lu_solves_with_every_type_and_op)
{
    static const FLAG_Dim widths[] = {3, 20, 90};
    FOR_EACH_TYPE (type)
        for (size_t k = 0; k < COUNT(widths); k++) {
            const diagonals A = random_band((band_size){290, 290, widths[k], widths[k]});
            const band_case c = factored_case(BAND_LU, type, any_storage(), A);
            FOR_EACH_TRANS (trans) {
                try_solve(&c, trans, 1);
                try_solve(&c, trans, 50);
            }
            scratch_release();
        }
}

/* On the host, the blocks of these come in several stretches. */
TEST(long_solves)
{
    static const band_size long_sizes[] = {
        {5000, 5000, 1, 1}, {3000, 3000, 9, 14}, {2500, 2500, 40, 40}};
    FOR_EACH_FACTORIZATION (kind)
        for (size_t k = 0; k < COUNT(long_sizes); k++) {
            const band_case c =
                factored_case(kind, FLAG_DOUBLE, BAND_STORAGE, regular_band(kind, long_sizes[k]));
            try_solve(&c, FLAG_NO_TRANSPOSE, 1);
            try_solve(&c, FLAG_NO_TRANSPOSE, 20);
            if (kind == BAND_LU)
                try_solve(&c, FLAG_TRANSPOSE, 20);
            scratch_release();
        }
}

/* Short ones take one launch on a GPU. */
TEST(systems_are_solved_in_one_call)
{
    for (size_t k = 1; k < COUNT(sizes); k++) {
        const FLAG_Datatype type = any_type();
        const FLAG_Trans trans = any_trans();
        const FLAG_Dim n = least(sizes[k].n, 130), count = counts[k % 3] % 23;
        const diagonals A = regular_band(BAND_LU, (band_size){n, n, sizes[k].kl, sizes[k].ku});
        const operand *B = place(type, backend_layout(), random_dense(n, count));
        const operand *X =
            chance_coin() ? B : place(type, backend_layout(), random_dense(n, count));
        describe_case("size %zu, %s, trans %d", k, type_name(type), trans);
        assert_success(FLAG_Band_solve(trans, place_diagonals(type, A), B->view, X->view));
        check_band_product(type, trans, A, fetch(X), B->value);
        scratch_release();
    }
}

TEST(a_solve_in_one_call_says_where_it_fails)
{
    for (FLAG_Dim n = 40; n <= 4000; n *= 10)
        for (FLAG_Dim k = 1; k <= 2; k++) {
            describe_case("n %ld, k %ld", n, k);
            const diagonals A = regular_band(BAND_LU, (band_size){n, n, k, k});
            const FLAG_Obj sound = place_diagonals(FLAG_DOUBLE, A);
            const FLAG_Obj B = random_object(FLAG_DOUBLE, n, 2), X = duplicate(B);
            assert_success(FLAG_Band_solve(FLAG_NO_TRANSPOSE, sound, B, X));
            check_band_product(FLAG_DOUBLE, FLAG_NO_TRANSPOSE, A, contents(X), contents(B));

            FOR_EACH_IN_BAND (i, j, A)
                if (j == 17)
                    *band_at(A, i, j) = 0;
            assert_failure(
                FLAG_Band_solve(FLAG_NO_TRANSPOSE, place_diagonals(FLAG_DOUBLE, A), B, X),
                FLAG_ERROR_SINGULAR, 18);

            const dense first = window(contents(B), 0, 0, n, 1);
            assert_success(FLAG_Set(FLAG_Scalar(NAN), FLAG_Obj_view(B, 0, 1, 1, 1)));
            assert_error(FLAG_Band_solve(FLAG_NO_TRANSPOSE, sound, B, B), FLAG_ERROR_SINGULAR,
                         "not finite");
            check_band_product(FLAG_DOUBLE, FLAG_NO_TRANSPOSE, diagonals_of(sound, k, k),
                               window(contents(B), 0, 0, n, 1), first);
            scratch_release();
        }
}

TEST(a_tridiagonal_with_zeros_on_its_diagonal)
{
    const diagonals A = filled_band((band_size){4, 4, 1, 1}, 1);
    for (FLAG_Dim j = 0; j < 4; j++)
        *band_at(A, j, j) = 0;
    FOR_EACH_TYPE (type)
        FOR_EACH_FORM (form) {
            const band_case c = place_case(BAND_LU, type, any_storage(), A);
            const operand *b = place(type, any_layout(), MATRIX(4, 1, 2, 4, 6, 3));
            assert_success(factor_band(&c, form, 2));
            assert_success(solve_band(&c, FLAG_NO_TRANSPOSE, b->view, b->view));
            assert_close("x", type, fetch(b), MATRIX(4, 1, 1, 2, 3, 4));
        }
}

/* Multiple shooting for y' = [-1/6 1; 1 -1/6] y, in steps of 0.3. */
TEST(the_shooting_matrix)
{
    enum { N = 2048 };
    const double E[2] = {exp(-0.05) * cosh(0.3), exp(-0.05) * sinh(0.3)};
    const diagonals A = filled_band((band_size){N, N, 2, 1}, 0);
    *band_at(A, 0, 0) = *band_at(A, N - 1, N - 1) = 1;
    for (FLAG_Dim i = 1; i < N - 1; i++) {
        const FLAG_Dim left = (i - 1) / 2 * 2, row = (i - 1) % 2;
        *band_at(A, i, left) = -E[row];
        *band_at(A, i, left + 1) = -E[1 - row];
        *band_at(A, i, i + 1) = 1;
    }
    for (factorization kind = BAND_LU; kind <= BAND_QR; kind += BAND_QR) {
        const band_case c = factored_case(kind, FLAG_DOUBLE, BAND_STORAGE, A);
        try_solve(&c, FLAG_NO_TRANSPOSE, 1);
    }
}

TEST(bad_pivots_touch_nothing_beyond_the_solution)
{
    static const double pivots[] = {-7, 1000000};
    for (size_t k = 0; k < COUNT(pivots) * COUNT(counts); k++) {
        const band_case c = factored_case(BAND_LU, FLAG_DOUBLE, BAND_STORAGE,
                                          regular_band(BAND_LU, (band_size){300, 300, 9, 9}));
        const operand *B = place(c.type, ODD_COLUMNS, random_dense(300, counts[k / 2]));
        assert_success(FLAG_Set(FLAG_Scalar(pivots[k % 2]), c.steps));
        const FLAG_Error error = solve_band(&c, any_trans(), B->view, B->view);
        if (error != FLAG_SUCCESS)
            assert_error(error, FLAG_ERROR_ARGUMENT, "pivot");
        assert_that(!isnan(max_norm(fetch(B))));
        scratch_release();
    }
}

/* ---- Triangles and Q ---- */

static void try_triangle(FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Diag diag, FLAG_Dim w,
                         FLAG_Dim count)
{
    const FLAG_Dim n = 270;
    const FLAG_Datatype type = any_type();
    const bool lower = uplo == FLAG_LOWER_TRIANGULAR;
    const dense small = scaled(0.25 / sqrt((double)w + 1), random_dense(n, n));
    const dense stored = with_diagonal(diag == FLAG_UNIT_DIAG ? NAN : 1.5 + I, small);
    const FLAG_Obj A =
        place_band(type, any_storage(), lower ? w : 3, lower ? 3 : w, triangle_only(uplo, stored));
    const diagonals T = diagonals_of(A, lower ? w : 0, lower ? 0 : w);
    for (FLAG_Dim j = 0; j < n && diag == FLAG_UNIT_DIAG; j++)
        *band_at(T, j, j) = 1;
    const operand *B = place(type, backend_layout(), random_dense(n, count));
    describe_case("%s, uplo %d, trans %d, diag %d, width %ld, %ld columns", type_name(type), uplo,
                  trans, diag, w, count);
    assert_success(FLAG_Tbsm(uplo, trans, diag, A, B->view));
    check_some_columns(type, trans, T, fetch(B), B->value);
    scratch_release();
}

TEST(triangular_solves)
{
    FOR_EACH_UPLO (uplo)
        FOR_EACH_TRANS (trans)
            for (FLAG_Diag diag = FLAG_NONUNIT_DIAG; diag <= FLAG_UNIT_DIAG; diag++) {
                try_triangle(uplo, trans, diag, chance_between(0, 12), chance_between(1, 5));
                try_triangle(uplo, trans, diag, chance_between(13, 260), 1);
                try_triangle(uplo, trans, diag, chance_between(13, 260), 35);
            }
}

/* The dense call, on a dense copy of the reflectors, is the reference. */
TEST(q_from_either_side_with_every_op)
{
    static const band_size shapes[] = {
        {30, 30, 0, 3}, {90, 60, 2, 1}, {60, 90, 9, 9}, {330, 270, 40, 3}, {300, 290, 140, 3}};
    for (size_t k = 0; k < COUNT(shapes); k++) {
        const band_case c = factored_case(BAND_QR, k % 2 == 0 ? FLAG_DOUBLE_COMPLEX : any_type(),
                                          any_storage(), regular_band(BAND_QR, shapes[k]));
        const FLAG_Obj V = place(c.type, ALIGNED_COLUMNS, unpacked_band(factors_of(&c)))->view;
        for (FLAG_Side side = FLAG_LEFT; side <= FLAG_RIGHT; side++)
            FOR_EACH_TRANS (trans) {
                const FLAG_Trans turn = side == FLAG_LEFT ? FLAG_NO_TRANSPOSE : FLAG_TRANSPOSE;
                const FLAG_Dim all = FLAG_Obj_length(c.steps);
                const FLAG_Dim steps = chance_coin() ? all : chance_between(0, all);
                const FLAG_Obj t = FLAG_Obj_view(c.steps, 0, 0, steps, 1);
                const dense start = op(turn, random_dense(shapes[k].m, chance_coin() ? 1 : 20));
                const operand *B = place(c.type, backend_layout(), start);
                const FLAG_Obj expected = duplicate(B->view);
                describe_case("shape %zu, side %d, trans %d, %ld steps", k, side, trans, steps);
                assert_success(FLAG_Band_QR_apply_Q(side, trans, c.F, t, B->view));
                assert_success(FLAG_QR_apply_Q(side, trans, V, t, expected));
                assert_columns_close("B", c.type, op(turn, fetch(B)), op(turn, contents(expected)),
                                     op(turn, start));
            }
        scratch_release();
    }
}

/* The residual is built from the last columns of Q, so that the solution is known. */
TEST(least_squares)
{
    static const band_size shapes[] = {
        {9, 0, 1, 1}, {400, 300, 2, 1}, {320, 300, 20, 9}, {420, 300, 150, 0}};
    FOR_EACH_TYPE (type)
        for (size_t k = 0; k < COUNT(shapes); k++) {
            const FLAG_Dim m = shapes[k].m, n = shapes[k].n, count = chance_coin() ? 1 : 12;
            const band_case c =
                factored_case(BAND_QR, type, any_storage(), regular_band(BAND_QR, shapes[k]));
            const dense X = place(type, HOST_COLUMNS, random_dense(n, count))->value;
            const dense beyond = copy_of(place(type, HOST_COLUMNS, random_dense(m, count))->value);
            assign(window(beyond, 0, 0, n, count), filled(n, count, 0));
            const dense fitted = band_product(FLAG_NO_TRANSPOSE, c.A, X);
            const dense residual = band_q_times(factors_of(&c), contents(c.steps), beyond);
            const operand *B = place(type, backend_layout(), sum(fitted, residual));
            const FLAG_Obj top = FLAG_Obj_view(B->view, 0, 0, n, count);
            assert_success(solve_band(&c, FLAG_NO_TRANSPOSE, B->view, top));
            check_band_product(type, FLAG_NO_TRANSPOSE, c.A, window(fetch(B), 0, 0, n, count),
                               fitted);
            scratch_release();
        }
}

/* As a dense matrix this band would cover the memory of many other objects. */
TEST(a_tall_band_overlaps_nothing_below_its_reach)
{
    const FLAG_Dim m = 100000, n = 6;
    const FLAG_Obj A = scratch_band(FLAG_DOUBLE, m, n, 2, 1), B = scratch_object(FLAG_DOUBLE, m, 1);
    assert_success(FLAG_Set(FLAG_ONE, B));
    for (int k = 0; k < 20; k++) {
        const FLAG_Obj t = scratch_object(FLAG_DOUBLE, n, 1), p = scratch_object(FLAG_INT, n, 1);
        const FLAG_Obj X = scratch_object(FLAG_DOUBLE, n, 1);
        assert_success(FLAG_Band_random(A));
        assert_success(FLAG_Band_QR(A, t));
        assert_success(FLAG_Band_QR_solve(A, t, B, X));
        assert_success(FLAG_Gbmv(FLAG_TRANSPOSE, FLAG_ONE, A, B, FLAG_ZERO, X));
        assert_success(FLAG_Band_LU(A, p));
    }
}

/* ---- Estimates and determinants, against those of the dense matrix ---- */

static const band_size measured[] = {
    {1, 1, 0, 0}, {60, 60, 1, 1}, {61, 61, 7, 3}, {150, 150, 40, 40}};

TEST(estimates_lie_within_a_factor_of_three)
{
    for (factorization kind = BAND_LU; kind <= BAND_CHOL; kind++)
        for (size_t k = 0; k < COUNT(measured); k++)
            FOR_EACH_TRANS (trans) {
                const FLAG_Dim n = measured[k].n;
                const diagonals A = regular_band(kind, measured[k]);
                FOR_EACH_IN_BAND (i, j, A) /* so that the two norms differ, and the columns */
                    *band_at(A, i, j) *=
                        (j == n / 2 ? 0.01 : 1) * (i == n / 2 && kind == BAND_CHOL ? 0.01 : 1);
                const band_case c = factored_case(kind, any_type(), any_storage(), A);
                const FLAG_Obj X = scratch_object(c.type, n, n);
                assert_success(FLAG_Set_to_identity(X));
                assert_success(solve_band(&c, trans, X, X));
                const double norm = one_norm(op(trans, unpacked_band(c.A)));
                const double exact = 1 / (norm * one_norm(contents(X)));
                double rcond = NAN;
                assert_success(
                    kind == BAND_LU
                        ? FLAG_Band_LU_rcond(trans, c.F, c.steps, FLAG_Scalar(norm), &rcond)
                        : FLAG_Band_Chol_rcond(c.uplo, c.F, FLAG_Scalar(norm), &rcond));
                assert_that(rcond >= 0.999 * exact && rcond <= 3 * exact);
                scratch_release();
            }
}

TEST(a_singular_band_has_no_condition_and_no_determinant)
{
    const FLAG_Obj A = scratch_band(FLAG_DOUBLE, 30, 30, 2, 2), p = scratch_object(FLAG_INT, 30, 1);
    double rcond = NAN, logdet = NAN, sign = NAN;
    assert_failure(FLAG_Band_LU(A, p), FLAG_ERROR_SINGULAR, 1);
    assert_failure(FLAG_Band_LU_rcond(FLAG_NO_TRANSPOSE, A, p, FLAG_ONE, &rcond),
                   FLAG_ERROR_SINGULAR, 1);
    assert_success(FLAG_LU_piv_logdet(A, p, &logdet, &sign, NULL));
    assert_that(rcond == 0 && logdet == -INFINITY && sign == 0);
}

TEST(determinants)
{
    for (factorization kind = BAND_LU; kind <= BAND_CHOL; kind++)
        for (size_t k = 0; k < COUNT(measured); k++)
            FOR_EACH_TYPE (type) {
                const band_case c =
                    factored_case(kind, type, any_storage(), regular_band(kind, measured[k]));
                const FLAG_Obj D = place(type, ALIGNED_COLUMNS, unpacked_band(c.A))->view;
                const FLAG_Obj p = scratch_object(FLAG_INT, measured[k].n, 1);
                double found[3] = {NAN, 1, 0}, expected[3];
                assert_success(FLAG_LU_piv(D, p));
                assert_success(FLAG_LU_piv_logdet(D, p, &expected[0], &expected[1], &expected[2]));
                assert_success(kind == BAND_LU ? FLAG_LU_piv_logdet(c.F, c.steps, &found[0],
                                                                    &found[1], &found[2])
                                               : FLAG_Chol_logdet(c.F, &found[0]));
                for (int j = 0; j < 3; j++)
                    assert_that(fabs(found[j] - expected[j]) <=
                                THRESHOLD * epsilon(type) * (double)measured[k].n);
                scratch_release();
            }
}

TEST(bad_arguments)
{
    const FLAG_Uplo lower = FLAG_LOWER_TRIANGULAR;
    const FLAG_Trans plain = FLAG_NO_TRANSPOSE, bad = (FLAG_Trans)FLAG_LEFT;
    const FLAG_Obj full = scratch_object(FLAG_DOUBLE, 50, 50), A = FLAG_Obj_as_band(full, 2, 1);
    const FLAG_Obj wide = FLAG_Obj_view(A, 0, 0, 49, 50), inside = FLAG_Obj_view(full, 0, 4, 50, 1);
    const FLAG_Obj cramped = FLAG_Obj_as_band(scratch_band(FLAG_DOUBLE, 50, 50, 2, 1), 5, 5);
    const FLAG_Obj p = scratch_object(FLAG_INT, 50, 1), t = scratch_object(FLAG_DOUBLE, 50, 1);
    const FLAG_Obj b = scratch_object(FLAG_DOUBLE, 50, 1), few = FLAG_Obj_view(b, 0, 0, 49, 1);
    double rcond = 0;
    assert_error(FLAG_Band_LU_solve(bad, A, p, b, b), FLAG_ERROR_ARGUMENT, "trans");
    assert_error(FLAG_Band_LU_solve(plain, A, p, few, b), FLAG_ERROR_SHAPE, "rows of A");
    assert_error(FLAG_Band_LU_solve(plain, A, p, b, few), FLAG_ERROR_SHAPE, "X needs");
    assert_error(FLAG_Band_LU_solve(plain, A, p, b, inside), FLAG_ERROR_ARGUMENT, "X overlaps A");
    assert_error(FLAG_Band_LU_solve(plain, A, t, b, b), FLAG_ERROR_TYPE, "FLAG_Band_LU_solve");
    assert_error(FLAG_Band_LU_solve(plain, cramped, p, b, b), FLAG_ERROR_SHAPE, "room");
    assert_error(FLAG_Band_Chol_solve(lower, wide, few, b), FLAG_ERROR_SHAPE, "square");
    assert_error(FLAG_Band_Chol_solve(lower, A, p, b), FLAG_ERROR_TYPE, "FLAG_Band_Chol_solve");
    assert_error(FLAG_Band_QR_solve(wide, few, few, b), FLAG_ERROR_SHAPE, "as many rows");
    assert_error(FLAG_Band_QR_solve(A, few, b, b), FLAG_ERROR_SHAPE, "FLAG_Band_QR_solve");
    assert_error(FLAG_Band_QR_apply_Q(FLAG_RIGHT, plain, A, t, b), FLAG_ERROR_SHAPE, "column");
    assert_error(FLAG_Band_QR_apply_Q(FLAG_LEFT, plain, A, t, t), FLAG_ERROR_ARGUMENT,
                 "overlaps t");
    assert_error(FLAG_Band_QR_apply_Q(FLAG_LEFT, plain, A, t, inside), FLAG_ERROR_ARGUMENT,
                 "B overlaps A");
    assert_error(FLAG_Tbsm(lower, plain, FLAG_ZERO_DIAG, A, b), FLAG_ERROR_ARGUMENT, "diag");
    assert_error(FLAG_Tbsm(lower, plain, FLAG_UNIT_DIAG, A, few), FLAG_ERROR_SHAPE, "rows of A");
    assert_error(FLAG_Tbsm(lower, plain, FLAG_UNIT_DIAG, A, inside), FLAG_ERROR_ARGUMENT,
                 "B overlaps A");
    assert_error(FLAG_Band_LU_rcond(plain, A, p, FLAG_ONE, NULL), FLAG_ERROR_ARGUMENT, "rcond");
    assert_error(FLAG_Band_Chol_rcond(lower, A, FLAG_MINUS_ONE, &rcond), FLAG_ERROR_ARGUMENT,
                 "negative");
    assert_error(FLAG_Band_Chol_rcond(lower, wide, FLAG_ONE, &rcond), FLAG_ERROR_SHAPE, "square");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(solves_with_few_and_many_right_hand_sides),
        library_test(lu_solves_with_every_type_and_op),
        library_test(long_solves),
        library_test(systems_are_solved_in_one_call),
        library_test(a_solve_in_one_call_says_where_it_fails),
        library_test(a_tridiagonal_with_zeros_on_its_diagonal),
        library_test(the_shooting_matrix),
        library_test(bad_pivots_touch_nothing_beyond_the_solution),
        library_test(triangular_solves),
        library_test(q_from_either_side_with_every_op),
        library_test(least_squares),
        library_test(a_tall_band_overlaps_nothing_below_its_reach),
        library_test(estimates_lie_within_a_factor_of_three),
        library_test(a_singular_band_has_no_condition_and_no_determinant),
        library_test(determinants),
        library_test(bad_arguments),
    };
    return RUN_TESTS(tests, argc, argv);
}
