/* The update and the downdate of a Cholesky factor. */
#include <math.h>
#include <string.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/cholesky.h"
#include "support/harness.h"
#include "support/scratch.h"

static const FLAG_Uplo LOWER = FLAG_LOWER_TRIANGULAR, UPPER = FLAG_UPPER_TRIANGULAR;

static dense outer(dense X)
{
    return product(X, adjoint(X));
}

/* The real parts, unless the type is complex. */
static dense of_type(FLAG_Datatype type, dense A)
{
    return place(type, HOST_COLUMNS, A)->value;
}

static const operand *place_factor(FLAG_Datatype type, layout where, FLAG_Uplo uplo, dense L)
{
    return place(type, where, triangle_only(uplo, uplo == LOWER ? L : adjoint(L)));
}

static dense lower_of(FLAG_Uplo uplo, dense A)
{
    const dense T = triangular(uplo, FLAG_NONUNIT_DIAG, A);
    return uplo == LOWER ? T : adjoint(T);
}

static dense fresh_factor(FLAG_Datatype type, dense M)
{
    const operand *A = place(type, ALIGNED_COLUMNS, triangle_only(LOWER, M));
    assert_success(FLAG_Chol(LOWER, A->view));
    return lower_of(LOWER, fetch(A));
}

/* L has a positive diagonal, and each element of L L^H - M is small beside the two diagonal
   elements of `size` that it lies between. That is LAPACK's test, at any scale of the rows. */
static void check_product(FLAG_Datatype type, dense L, dense M, dense size, double steps)
{
    const dense E = difference(outer(L), M);
    const double unit = THRESHOLD * sqrt(steps) * epsilon(type);
    FOR_EACH_ENTRY (i, j, E) {
        const double scale = sqrt(cabs(at(size, i, i)->value)) * sqrt(cabs(at(size, j, j)->value));
        if (!(cabs(at(E, i, j)->value) <= unit * scale))
            fail_case("element (%ld, %ld) is off by %g", i, j, cabs(at(E, i, j)->value) / scale);
        if (i == j)
            assert_that(creal(at(L, i, i)->value) > 0 && cimag(at(L, i, i)->value) == 0);
    }
}

/* Changes L L^H by sign X X^H, checks the result, and gives it. */
static dense change(FLAG_Datatype type, FLAG_Uplo uplo, dense L, double sign, dense X)
{
    describe_case("%s, uplo %d, order %ld, rank %+g", type_name(type), uplo, L.m,
                  sign * (double)X.n);
    const operand *A = place_factor(type, backend_layout(), uplo, L);
    const operand *x = place(type, any_layout(), X);
    assert_success((sign > 0 ? FLAG_Chol_update : FLAG_Chol_downdate)(uplo, A->view, x->view));
    assert_close("X", type, fetch(x), x->value);

    const dense before = outer(lower_of(uplo, A->value)), result = lower_of(uplo, fetch(A));
    const dense after = sum(before, scaled(sign, outer(x->value)));
    check_product(type, result, after, sign > 0 ? after : before, 1);
    return result;
}

static void check_refusal(FLAG_Datatype type, FLAG_Uplo uplo, dense L, dense X, FLAG_Dim column)
{
    describe_case("%s, uplo %d, order %ld, rank %ld", type_name(type), uplo, L.m, X.n);
    const FLAG_Obj A = place_factor(type, any_layout(), uplo, L)->view;
    const FLAG_Dim count = L.m * L.n;
    void *before = poisoned_buffer(type, count), *after = poisoned_buffer(type, count);
    assert_success(FLAG_get_from_Obj(&A, before));
    const FLAG_Error error = FLAG_Chol_downdate(uplo, A, place(type, any_layout(), X)->view);
    const FLAG_Dim index = FLAG_Status_index();
    assert_error(error, FLAG_ERROR_NOT_POSITIVE_DEFINITE, "FLAG_Chol_downdate: ", "at column");
    assert_int_equal(index, column);
    assert_success(FLAG_get_from_Obj(&A, after));
    assert_that(memcmp(before, after, (size_t)count * type_size(type)) == 0);
}

static dense random_factor(FLAG_Datatype type, FLAG_Dim n)
{
    return fresh_factor(type, positive_definite(LOWER, n));
}

TEST(three_and_four_make_five_and_back)
{
    FOR_EACH_TYPE (type)
        FOR_EACH_UPLO (uplo) {
            const dense L = MATRIX(2, 2, 3, 0, 0, 4), x = MATRIX(2, 1, 4, 0);
            const dense larger = change(type, uplo, L, 1, x);
            assert_close("updated", type, larger, MATRIX(2, 2, 5, 0, 0, 4));
            assert_close("downdated", type, change(type, uplo, larger, -1, x), scaled(1, L));
        }
}

/* Between them the ranks take one window, larger windows, several sweeps, and k > n. */
TEST(both_agree_with_a_fresh_factorization)
{
    const FLAG_Dim shapes[][2] = {{0, 0},   {0, 2},   {5, 0},   {1, 1},  {2, 1},
                                  {1, 3},   {30, 1},  {31, 1},  {32, 1}, {33, 2},
                                  {63, 1},  {33, 16}, {35, 17}, {9, 40}, {33, 33},
                                  {70, 64}, {70, 65}, {128, 1}, {131, 3}};
    for (size_t s = 0; s < COUNT(shapes); s++)
        for (int repeat = 0; repeat < (shapes[s][0] < 64 ? 4 : 1); repeat++) {
            const FLAG_Datatype type = FLAG_FLOAT + (s + (size_t)repeat) % 4;
            const FLAG_Uplo uplo = chance_coin() ? LOWER : UPPER;
            const dense L = random_factor(type, shapes[s][0]);
            const dense X = of_type(type, random_dense(L.m, shapes[s][1]));
            const dense larger = change(type, uplo, L, 1, X);
            const dense fresh = fresh_factor(type, sum(outer(L), outer(X)));
            const double bound = THRESHOLD * epsilon(type) * frobenius_norm(fresh);
            assert_that(frobenius_norm(difference(larger, fresh)) <= bound);
            assert_that(distance(change(type, uplo, larger, -1, X), L) <= bound);
            scratch_release();
        }
}

TEST(every_strategy_and_the_asynchronous_mode_serve)
{
    FOR_EACH_STRATEGY (strategy)
        FOR_EACH_UPLO (uplo) {
            const dense L = random_factor(FLAG_COMPLEX, 40), X = random_dense(40, 2);
            assert_success(FLAG_Set_strategy(strategy));
            assert_success(FLAG_Set_async(uplo == UPPER));
            change(FLAG_COMPLEX, uplo, change(FLAG_COMPLEX, uplo, L, 1, X), -1, X);
            check_refusal(FLAG_COMPLEX, uplo, identity(2, 2), MATRIX(2, 1, 0, 2), 2);
            scratch_release();
        }
}

TEST(a_large_factor_is_changed_with_one_read_back_in_all)
{
    const FLAG_Dim n = 530;
    FOR_EACH_UPLO (uplo) {
        const FLAG_Obj M = positive_definite_object(FLAG_DOUBLE, n), A = duplicate(M);
        const FLAG_Obj X = scratch_object(FLAG_DOUBLE, n, 3);
        const FLAG_Obj first = FLAG_Obj_view(X, 0, 0, n, 1), rest = FLAG_Obj_view(X, 0, 1, n, 2);
        assert_success(FLAG_Random_matrix(X));
        assert_success(FLAG_Chol(uplo, A));
        const int64_t downloads = FLAG_Get_count(FLAG_COUNT_DOWNLOADS);
        assert_success(FLAG_Chol_update(uplo, A, X));
        assert_that(FLAG_Get_count(FLAG_COUNT_DOWNLOADS) == downloads);
        assert_success(FLAG_Chol_downdate(uplo, A, first));
        assert_that(FLAG_Get_count(FLAG_COUNT_DOWNLOADS) == downloads + 1);
        assert_success(
            FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_TRANSPOSE, FLAG_ONE, rest, rest, FLAG_ONE, M));
        check_large_factor(uplo, A, M);
    }
}

/* A GPU takes the rows of P 512 at a time, and those of W 4 or 8. It has fewer multiprocessors than
   the last shapes have strips. */
TEST(long_sweeps_agree_with_the_matrix)
{
    const FLAG_Dim shapes[][2] = {{513, 2},   {512, 9},  {200, 64}, {1025, 1},
                                  {1100, 64}, {1024, 1}, {4500, 1}, {4500, 20}};
    for (size_t s = 0; s < (on_gpu() ? COUNT(shapes) : 4); s++) {
        describe_case("order %ld, rank %ld", shapes[s][0], shapes[s][1]);
        try_chol_changes(FLAG_FLOAT + (s + 1) % 4, s % 2 ? UPPER : LOWER, shapes[s][0],
                         shapes[s][1]);
        scratch_release();
    }
}

TEST(the_squares_of_the_elements_need_not_be_in_range)
{
    const dense L = MATRIX(2, 2, 3, 0, 0, 4), x = MATRIX(2, 1, 4, 0);
    const double scales[] = {0x1p-1060, 0x1p-520, 0x1p520, 0x1p1021};
    for (size_t s = 0; s < COUNT(scales); s++) {
        const operand *A = place_factor(FLAG_DOUBLE, any_layout(), LOWER, scaled(scales[s], L));
        const operand *X = place(FLAG_DOUBLE, any_layout(), scaled(scales[s], x));
        assert_success(FLAG_Chol_update(LOWER, A->view, X->view));
        const dense result = fetch(A);
        assert_that(fabs(creal(at(result, 0, 0)->value) / scales[s] - 5) < 1e-14);
        assert_that(at(result, 1, 0)->value == 0 && at(result, 1, 1)->value == 4 * scales[s]);
    }
}

TEST(a_factor_may_start_as_zero_or_with_negative_pivots)
{
    FOR_EACH_TYPE (type) {
        change(type, LOWER, filled(35, 35, 0), 1, random_dense(35, 50));
        const dense L = random_factor(type, 35), x = scaled(0.1, random_dense(35, 1));
        FOR_EACH_ENTRY (i, j, L)
            at(L, i, j)->value *= j % 3 == 0 ? -1 : 1;
        change(type, UPPER, L, 1, x);
        change(type, UPPER, L, -1, x);
    }
}

TEST(the_scales_of_the_rows_do_not_matter)
{
    FOR_EACH_TYPE (type) {
        const double decades = is_single(type) ? 25 : 140;
        const dense D = identity(40, 40);
        for (FLAG_Dim i = 0; i < D.m; i++)
            at(D, i, i)->value = pow(10, decades * chance_real());
        const dense L = product(D, random_factor(type, 40)), X = product(D, random_dense(40, 2));
        change(type, LOWER, change(type, LOWER, L, 1, X), -1, X);
    }
}

/* L p, where p is a random column of that norm. */
static dense image_of_norm(FLAG_Datatype type, dense L, double norm)
{
    const dense p = of_type(type, random_dense(L.m, 1));
    return product(L, scaled(norm / frobenius_norm(p), p));
}

TEST(nearly_singular_matrices_are_changed_stably)
{
    FOR_EACH_TYPE (type)
        FOR_EACH_UPLO (uplo) {
            const dense L = random_factor(type, 40), graded = copy_of(L);
            const double root = sqrt(epsilon(type));
            change(type, uplo, L, -1, image_of_norm(type, L, 1 - 200 * epsilon(type)));
            change(type, uplo, L, 1, scaled(1 / root, random_dense(40, 1)));

            FOR_EACH_ENTRY (i, j, graded)
                at(graded, i, j)->value *= pow(root, (double)j / 39);
            change(type, uplo, graded, -1, image_of_norm(type, graded, 0.9));
            change(type, uplo, graded, 1, random_dense(40, 3));
            scratch_release();
        }
}

TEST(a_pivot_far_below_its_row_keeps_its_digits)
{
    const dense L = MATRIX(3, 3, 1, 0, 0, 0, 1, 0, 0, 1, 1e-30), x = MATRIX(3, 1, 0.6, 0, 0);
    for (int sign = -1; sign <= 1; sign += 2)
        assert_that(cabs(at(change(FLAG_DOUBLE, LOWER, L, sign, x), 2, 2)->value - 1e-30) < 1e-44);
}

TEST(a_failed_downdate_names_its_column_and_keeps_the_factor)
{
    FOR_EACH_TYPE (type)
        FOR_EACH_UPLO (uplo) {
            check_refusal(type, uplo, identity(2, 2), MATRIX(2, 1, 2, 0), 1);
            check_refusal(type, uplo, identity(2, 2), MATRIX(2, 2, 0, 0, 0.8, 0.8), 2);
            check_refusal(type, uplo, identity(2, 2), MATRIX(2, 3, 0.1, 0, 0, 0.6, 0.6, 0.6), 2);
            check_refusal(type, uplo, MATRIX(2, 2, 1, 0, 1, 0), MATRIX(2, 1, 0, 0), 2);

            const double spoilers[] = {100, NAN, INFINITY};
            for (size_t s = 0; s < COUNT(spoilers); s++) {
                const dense L = random_factor(type, 45), X = scaled(0.01, random_dense(45, 2));
                const FLAG_Dim row = chance_between(0, 44);
                const dense spoilt = copy_of(X);
                at(spoilt, row, 1)->value = spoilers[s];
                check_refusal(type, uplo, L, spoilt, row + 1);
                at(L, row, chance_between(0, row))->value = spoilers[s];
                if (s > 0)
                    check_refusal(type, uplo, L, X, row + 1);
            }
            scratch_release();
        }
}

/* In each case M - x x^H is exactly singular, but the computed inv(L) x may be shorter than 1. */
TEST(a_downdate_onto_the_boundary_fails)
{
    FOR_EACH_TYPE (type) {
        check_refusal(type, LOWER, identity(2, 2), MATRIX(2, 1, 1, 0), 1);
        check_refusal(type, LOWER, MATRIX(1, 1, 49), MATRIX(1, 1, 49), 1);
        check_refusal(type, UPPER, MATRIX(2, 2, 5, 0, 0, 5), MATRIX(2, 1, 3, 4), 2);
        for (int trial = 0; trial < 50; trial++) {
            const dense L = filled(4, 4, 0);
            FOR_EACH_ENTRY (i, j, L)
                if (i >= j)
                    at(L, i, j)->value = (double)chance_between(i == j ? 3 : -99, i == j ? 13 : 99);
            check_refusal(type, LOWER, scaled(17, L), product(L, MATRIX(4, 1, 2, 4, 10, 13)), 4);
        }
        scratch_release();
    }
}

TEST(a_nan_in_an_update_fails_and_leaves_the_factor)
{
    const operand *A = place_factor(FLAG_DOUBLE, ODD_COLUMNS, LOWER, identity(3, 3));
    const dense before = fetch(A);
    const FLAG_Obj X = place(A->type, ODD_ROWS, MATRIX(3, 1, 1, NAN, 1))->view;
    assert_error(FLAG_Chol_update(LOWER, A->view, X), FLAG_ERROR_SINGULAR, "NaN");
    assert_close("A", A->type, fetch(A), before);

    assert_success(FLAG_Set_async(true));
    assert_success(FLAG_Chol_update(LOWER, A->view, X));
    assert_error(FLAG_Sync(), FLAG_ERROR_SINGULAR, "FLAG_Chol_update", "NaN");
}

/* A window slides over a stream of columns, as in recursive least squares. */
TEST(errors_grow_slowly_in_a_long_chain)
{
    const FLAG_Dim n = 36, width = 72, steps = 200;
    FOR_EACH_TYPE (type) {
        const operand *X = place(type, ALIGNED_COLUMNS, random_dense(n, width + steps));
        const operand *A = place_factor(type, ALIGNED_COLUMNS, LOWER, filled(n, n, 0));
        assert_success(FLAG_Chol_update(LOWER, A->view, block_of(X, 0, 0, n, width)->view));
        for (FLAG_Dim j = 0; j < steps; j++) {
            assert_success(FLAG_Chol_update(LOWER, A->view, block_of(X, 0, width + j, n, 1)->view));
            assert_success(FLAG_Chol_downdate(LOWER, A->view, block_of(X, 0, j, n, 1)->view));
        }
        const dense M = outer(window(X->value, 0, steps, n, width));
        check_product(type, lower_of(LOWER, fetch(A)), M, M, 2.0 * (double)steps);
    }
}

TEST(bad_arguments_are_refused)
{
    const FLAG_Obj A = place(FLAG_DOUBLE, ODD_COLUMNS, identity(3, 3))->view;
    const FLAG_Obj X = place(FLAG_DOUBLE, ODD_COLUMNS, filled(3, 2, 0.1))->view;
    const FLAG_Obj F = place(FLAG_FLOAT, ODD_COLUMNS, filled(3, 2, 0.1))->view;
    for (int down = 0; down <= 1; down++) {
        FLAG_Error (*const call)(FLAG_Uplo, FLAG_Obj, FLAG_Obj) =
            down ? FLAG_Chol_downdate : FLAG_Chol_update;
        const char *name = down ? "FLAG_Chol_downdate: " : "FLAG_Chol_update: ";
        assert_error(call((FLAG_Uplo)FLAG_LEFT, A, X), FLAG_ERROR_ARGUMENT, name, "uplo");
        assert_error(call(LOWER, X, X), FLAG_ERROR_SHAPE, name, "square");
        assert_error(call(UPPER, A, FLAG_Obj_transposed(X)), FLAG_ERROR_SHAPE, name, "X is 2 x 3");
        assert_error(call(LOWER, A, F), FLAG_ERROR_TYPE, name, "X is FLAG_FLOAT");
        assert_error(call(LOWER, A, FLAG_ONE), FLAG_ERROR_OBJECT, name, "constant");
        assert_error(call(LOWER, (FLAG_Obj){{0}}, X), FLAG_ERROR_OBJECT, name, "A");
    }
    check_operands();
}

TEST(vectors_inside_the_factor_are_refused)
{
    const operand *A = place(FLAG_DOUBLE, any_layout(), MATRIX(2, 2, 2, 0, 1, 3));
    const FLAG_Obj X = FLAG_Obj_view(A->view, 0, 0, 2, 1);
    assert_error(FLAG_Chol_update(FLAG_LOWER_TRIANGULAR, A->view, X), FLAG_ERROR_ARGUMENT,
                 "X overlaps A");
    assert_error(FLAG_Chol_downdate(FLAG_LOWER_TRIANGULAR, A->view, X), FLAG_ERROR_ARGUMENT,
                 "X overlaps A");
    check_operands();
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(three_and_four_make_five_and_back),
        library_test(both_agree_with_a_fresh_factorization),
        library_test(every_strategy_and_the_asynchronous_mode_serve),
        library_test(a_large_factor_is_changed_with_one_read_back_in_all),
        library_test(long_sweeps_agree_with_the_matrix),
        library_test(the_squares_of_the_elements_need_not_be_in_range),
        library_test(a_factor_may_start_as_zero_or_with_negative_pivots),
        library_test(the_scales_of_the_rows_do_not_matter),
        library_test(nearly_singular_matrices_are_changed_stably),
        library_test(a_pivot_far_below_its_row_keeps_its_digits),
        library_test(a_failed_downdate_names_its_column_and_keeps_the_factor),
        library_test(a_downdate_onto_the_boundary_fails),
        library_test(a_nan_in_an_update_fails_and_leaves_the_factor),
        library_test(errors_grow_slowly_in_a_long_chain),
        library_test(bad_arguments_are_refused),
        library_test(vectors_inside_the_factor_are_refused),
    };
    return RUN_TESTS(tests, argc, argv);
}
