/* Columns and rows for a QR factorization. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/members.h"
#include "support/factor/qr.h"
#include "support/harness.h"
#include "support/scratch.h"

/* A = Q R, with the rounding errors of that many updates. */
typedef struct factors {
    FLAG_Datatype type;
    dense A, Q, R;
    int updates;
} factors;

static dense upper(dense R)
{
    return triangular(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, R);
}

static dense columns(dense A, FLAG_Dim j, FLAG_Dim n)
{
    return window(A, 0, j, A.m, n);
}

static dense beside(dense A, dense B)
{
    const dense C = filled(A.m, A.n + B.n, 0);
    assign(columns(C, 0, A.n), A);
    assign(columns(C, A.n, B.n), B);
    return C;
}

static dense above(dense A, dense B)
{
    return op(FLAG_TRANSPOSE, beside(op(FLAG_TRANSPOSE, A), op(FLAG_TRANSPOSE, B)));
}

/* Q is square if `full`, and otherwise thin. */
static factors factored(FLAG_Datatype type, dense A, bool full)
{
    const FLAG_Dim r = full ? A.m : least(A.m, A.n);
    const operand *F = place(type, ALIGNED_COLUMNS, A);
    const FLAG_Obj t = taus_object(F->view), Q = scratch_object(type, A.m, r);
    assert_success(FLAG_QR(F->view, t));
    assert_success(FLAG_QR_form_Q(F->view, t, Q));
    return (factors){type, F->value, contents(Q), upper(window(fetch(F), 0, 0, r, A.n)), 0};
}

/* An m x n operand with A as its leading block, and NaN wherever nothing may be read. */
static const operand *with_room(FLAG_Datatype type, dense A, FLAG_Dim m, FLAG_Dim n)
{
    const dense whole = filled(m, n, NAN);
    assign(window(whole, 0, 0, A.m, A.n), A);
    begin_batches();
    operand *placed = place(type, backend_layout(), whole);
    end_batches();
    expect(placed, filled(m, n, 0));
    return placed;
}

static const operand *place_R(factors f, FLAG_Dim m, FLAG_Dim n)
{
    return with_room(f.type, triangle_only(FLAG_UPPER_TRIANGULAR, f.R), m, n);
}

/* LAPACK's two tests, for each column at its own scale, and with the root of its factor m. */
static void check(factors f)
{
    const double bound = THRESHOLD * sqrt((double)(f.A.m + f.updates)) * epsilon(f.type) / 2;
    assert_close("R", f.type, f.R, with_real_diagonal(upper(f.R)));
    const dense E = difference(product(f.Q, f.R), f.A);
    for (FLAG_Dim j = 0; j < E.n; j++)
        if (!(column_norm(E, j) <= bound * column_norm(f.A, j)))
            fail_case("column %ld is off by %g", j, column_norm(E, j) / column_norm(f.A, j));
    const dense gram = product(adjoint(f.Q), f.Q);
    const double departure = max_norm(sum(gram, with_diagonal(-1, filled(gram.m, gram.n, 0))));
    if (!(departure <= bound))
        fail_case("Q^H Q is %g from the identity", departure);
}

static void describe(const char *what, factors f, FLAG_Dim j, FLAG_Dim k)
{
    describe_case("%s %ld at %ld, %s, %ld x %ld, R has %ld rows", what, k, j, type_name(f.type),
                  f.A.m, f.A.n, f.R.m);
}

static factors deleted(factors f, FLAG_Dim j, FLAG_Dim k, bool full)
{
    describe("delete", f, j, k);
    const FLAG_Dim n = f.A.n - k, r = full ? f.R.m : least(f.R.m, n);
    const operand *Q = with_room(f.type, f.Q, f.Q.m, f.Q.n), *R = place_R(f, f.R.m, f.R.n);
    assert_success(FLAG_QR_delete_columns(&Q->view, R->view, j, k));
    const dense all = fetch(R);
    assert_close("R", f.type, all, beside(upper(columns(all, 0, n)), filled(all.m, k, 0)));
    return (factors){f.type, beside(columns(f.A, 0, j), columns(f.A, j + k, n - j)),
                     columns(fetch(Q), 0, r), window(all, 0, 0, r, n), f.updates + 1};
}

static factors inserted(factors f, FLAG_Dim j, dense X, bool full)
{
    describe("insert", f, j, X.n);
    const FLAG_Dim m = f.A.m, n = f.A.n + X.n, r = full ? m : least(m, n);
    const operand *Q = with_room(f.type, f.Q, m, r), *R = place_R(f, r, n);
    const operand *x = place(f.type, any_layout(), X);
    assert_success(FLAG_QR_insert_columns(&Q->view, R->view, j, x->view));
    assert_close("X", f.type, fetch(x), x->value);
    const dense A = beside(beside(columns(f.A, 0, j), x->value), columns(f.A, j, f.A.n - j));
    return (factors){f.type, A, fetch(Q), fetch(R), f.updates + 1};
}

static factors appended(factors f, dense X, bool full)
{
    describe("append", f, f.A.m, X.m);
    const FLAG_Dim m = f.A.m + X.m, r = full ? m : least(m, X.n);
    const operand *Q = with_room(f.type, f.Q, m, r), *R = place_R(f, r, X.n);
    const operand *x = place(f.type, any_layout(), X);
    assert_success(FLAG_QR_append_rows(&Q->view, R->view, x->view));
    assert_close("X", f.type, fetch(x), x->value);
    return (factors){f.type, above(f.A, x->value), fetch(Q), fetch(R), f.updates + 1};
}

static void check_all_three(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim j, FLAG_Dim k,
                            bool full)
{
    const factors f = factored(type, random_dense(m, n), full);
    const factors wider = inserted(f, j, random_dense(m, k), full);
    check(wider);
    check(deleted(wider, j, k, full));
    check(appended(f, random_dense(k, n), full));
    scratch_release();
}

TEST(every_small_shape_and_place_works)
{
    for (FLAG_Dim m = 0; m <= 5; m++)
        for (FLAG_Dim n = 0; n <= 4; n++)
            for (FLAG_Dim j = 0; j <= n; j++)
                for (FLAG_Dim k = 0; k <= 3; k++) {
                    check_all_three(any_type(), m, n, j, k, false);
                    check_all_three(any_type(), m, n, j, k, true);
                }
}

TEST(so_do_shapes_around_the_sizes_of_the_windows)
{
    const FLAG_Dim shapes[][4] = {
        {40, 30, 0, 1}, {40, 31, 0, 1},  {40, 32, 0, 1},   {33, 32, 1, 1},   {70, 63, 0, 1},
        {66, 64, 3, 5}, {35, 70, 2, 2},  {60, 40, 5, 16},  {60, 40, 40, 17}, {50, 45, 7, 20},
        {80, 9, 4, 70}, {75, 68, 1, 66}, {140, 130, 1, 1}, {8, 300, 3, 2}};
    for (size_t s = 0; s < COUNT(shapes); s++) {
        const FLAG_Dim *shape = shapes[s];
        check_all_three(FLAG_FLOAT + s % 4, shape[0], shape[1], shape[2], shape[3], false);
        if (shape[0] <= 70)
            check_all_three(FLAG_FLOAT + (s + 2) % 4, shape[0], shape[1], shape[2], shape[3], true);
    }
}

TEST(every_strategy_and_the_asynchronous_mode_serve)
{
    FOR_EACH_STRATEGY (strategy) {
        assert_success(FLAG_Set_strategy(strategy));
        assert_success(FLAG_Set_async(strategy == FLAG_STRATEGY_DEVICE));
        check_all_three(FLAG_COMPLEX, 45, 36, 1, 2, false);
    }
}

/* This Q is longer than a strip of the workspace. */
TEST(a_very_tall_q_is_turned_in_parts)
{
    const FLAG_Datatype type = FLAG_DOUBLE_COMPLEX;
    const FLAG_Dim m = (32 << 20) / (3 * 16) + 2;
    const FLAG_Obj Q = scratch_object(type, m, 3), R = scratch_object(type, 3, 3);
    const FLAG_Obj ends = FLAG_Obj_view(Q, m - 3, 0, 3, 3);
    const dense old = MATRIX(3, 3, 1, 3, 1, 0, 4, 2, 0, 0, 2);
    assert_success(FLAG_Set(FLAG_ZERO, Q));
    assert_success(FLAG_Set_to_identity(ends));
    assert_success(FLAG_Copy(place(type, ODD_ROWS, old)->view, R));
    assert_success(FLAG_QR_delete_columns(&Q, R, 0, 2));
    check((factors){type, columns(old, 2, 1), contents(ends), columns(contents(R), 0, 1), 1});
}

TEST(nothing_is_read_back)
{
    const FLAG_Obj Q = scratch_object(FLAG_DOUBLE, 50, 40), R = scratch_object(FLAG_DOUBLE, 40, 40);
    const FLAG_Obj X = place(FLAG_DOUBLE, ODD_COLUMNS, random_dense(50, 40))->view;
    const int64_t downloads = FLAG_Get_count(FLAG_COUNT_DOWNLOADS);
    assert_success(FLAG_QR_append_rows(&Q, R, X));
    assert_success(FLAG_QR_delete_columns(&Q, R, 1, 2));
    assert_success(FLAG_QR_insert_columns(&Q, R, 0, FLAG_Obj_view(X, 0, 1, 50, 2)));
    assert_that(FLAG_Get_count(FLAG_COUNT_DOWNLOADS) == downloads);
}

/* With unit vectors in Q, such columns leave exact zeros. In the end Q is square. */
TEST(dependent_columns_leave_q_orthonormal)
{
    FOR_EACH_TYPE (type)
        for (int kind = 0; kind < 3; kind++) {
            const dense starts[] = {random_dense(20, 6), identity(20, 6), filled(20, 6, 1)};
            factors f = factored(type, starts[kind], false);
            const dense A = f.A, x = random_dense(20, 1), mixed = product(A, random_dense(6, 3));
            const dense newcomers[] = {
                columns(A, 0, 1), filled(20, 1, 0),
                filled(20, 2, 0), sum(mixed, scaled(10 * epsilon(type), random_dense(20, 3))),
                beside(x, x),     columns(A, 0, 5)};
            for (size_t k = 0; k < COUNT(newcomers); k++) {
                f = inserted(f, chance_between(0, f.A.n), newcomers[k], false);
                check(f);
            }
            scratch_release();
        }
}

TEST(a_dependent_column_shows_on_the_diagonal_each_time)
{
    FOR_EACH_TYPE (type)
        for (FLAG_Dim m = 2; m <= 9; m += 7) {
            factors f = factored(type, filled(m, 1, 1), false);
            for (int k = 0; k < 20; k++) {
                f = inserted(f, 1, columns(f.A, 0, 1), false);
                check(f);
                assert_that(cabs(at(f.R, 1, 1)->value) <= THRESHOLD * epsilon(type) * (double)m);
                f = deleted(inserted(deleted(f, 1, 1, false), 1, filled(m, 1, 0), false), 0, 1,
                            false);
                f = inserted(f, 0, filled(m, 1, 1), false);
                check(f);
                f = deleted(f, 1, 1, false);
            }
            scratch_release();
        }
}

TEST(the_scales_of_the_columns_do_not_matter)
{
    FOR_EACH_TYPE (type) {
        const dense A = random_dense(45, 38);
        for (FLAG_Dim j = 0; j < A.n; j++) {
            const double decades = (is_single(type) ? 28 : 280) * chance_real();
            assign(columns(A, j, 1), scaled(pow(10, decades), columns(A, j, 1)));
        }
        const factors f = factored(type, window(A, 0, 3, 42, 35), false);
        const factors all = inserted(f, 0, window(A, 0, 0, 42, 3), false);
        check(deleted(appended(all, window(A, 42, 0, 3, 38), false), 2, 4, false));
    }
}

/* The rotations that come from the subnormal end of one column must suit the other too. */
TEST(a_new_column_may_fade_into_underflow)
{
    FOR_EACH_DOUBLE_TYPE (type) {
        const dense X = random_dense(40, 2);
        for (FLAG_Dim i = 0; i < X.m; i++)
            at(X, i, 0)->value *= i < 9 ? 1 : 0x1p-1066;
        check(inserted(factored(type, identity(40, 35), true), 0, X, true));
    }
}

TEST(errors_grow_slowly_in_a_long_chain)
{
    FOR_EACH_TYPE (type) {
        factors f = factored(type, random_dense(16, 10), false);
        for (int step = 0; step < 150; step++) {
            const FLAG_Dim k = chance_between(1, 3);
            f = inserted(f, chance_between(0, 10), random_dense(f.A.m, k), false);
            f = deleted(f, chance_between(0, 10), k, false);
            if (step % 10 == 0)
                f = appended(f, random_dense(1, 10), false);
        }
        check(f);
        scratch_release();
    }
}

/* ---- Without Q ---- */

/* R has the first rows of a fresh factor of A, up to their signs. */
static void check_alone(FLAG_Datatype type, dense R, dense A)
{
    const dense fresh = window(factored(type, A, false).R, 0, 0, R.m, R.n);
    for (FLAG_Dim i = 0; i < R.m; i++)
        if (creal(at(R, i, i)->value) * creal(at(fresh, i, i)->value) < 0)
            assign(window(fresh, i, 0, 1, R.n), scaled(-1, window(fresh, i, 0, 1, R.n)));
    assert_columns_close("R", type, R, fresh, A);
}

/* The last two columns are right-hand sides. R has rows for their residuals, or not. */
TEST(r_alone_carries_a_least_squares_problem)
{
    const FLAG_Dim n = 37, batches[] = {1, 20, 3, 90, 0, 1};
    FOR_EACH_TYPE (type)
        for (FLAG_Dim r = n - 2; r <= n; r += 2) {
            const operand *R = place(type, backend_layout(), filled(r, n, 0));
            dense A = filled(0, n, 0);
            for (size_t b = 0; b < COUNT(batches); b++) {
                const operand *X = place(type, any_layout(), random_dense(batches[b], n));
                assert_success(FLAG_QR_append_rows(NULL, R->view, X->view));
                A = above(A, X->value);
            }
            check_alone(type, fetch(R), A);
            assert_success(FLAG_QR_delete_columns(NULL, R->view, 1, 3));
            check_alone(type, window(fetch(R), 0, 0, r - 3, n - 3),
                        beside(columns(A, 0, 1), columns(A, 4, n - 4)));
            scratch_release();
        }
}

TEST(r_alone_takes_columns_in_the_coordinates_of_q)
{
    FOR_EACH_TYPE (type) {
        const factors f = factored(type, random_dense(90, 34), true);
        const dense X = place(type, HOST_COLUMNS, random_dense(90, 2))->value;
        const operand *C = place(type, any_layout(), product(adjoint(f.Q), X));
        const operand *R = place_R(f, 90, 36);
        assert_success(FLAG_QR_insert_columns(NULL, R->view, 0, C->view));
        check_alone(type, window(fetch(R), 0, 0, 36, 36), beside(X, f.A));
    }
}

/* ---- Bad input ---- */

static FLAG_Obj doubles(FLAG_Dim m, FLAG_Dim n)
{
    return place(FLAG_DOUBLE, ODD_COLUMNS, random_dense(m, n))->view;
}

TEST(bad_factors_are_refused)
{
    const FLAG_Obj Q = doubles(6, 4), R = doubles(4, 4), narrow = doubles(6, 3),
                   low = doubles(3, 4);
    const FLAG_Obj F = place(FLAG_FLOAT, ODD_COLUMNS, random_dense(6, 4))->view;
    const char *name = "FLAG_QR_delete_columns: ";
    assert_error(FLAG_QR_delete_columns(&narrow, R, 0, 1), FLAG_ERROR_SHAPE, name, "Q is 6 x 3");
    assert_error(FLAG_QR_delete_columns(&low, R, 0, 1), FLAG_ERROR_SHAPE, name, "as many rows");
    assert_error(FLAG_QR_delete_columns(&F, R, 0, 1), FLAG_ERROR_TYPE, name, "Q is FLAG_FLOAT");
    assert_error(FLAG_QR_delete_columns(&Q, FLAG_ONE, 0, 1), FLAG_ERROR_OBJECT, name, "constant");
    assert_error(FLAG_QR_delete_columns(&Q, FLAG_Obj_view(Q, 0, 0, 4, 4), 0, 1),
                 FLAG_ERROR_ARGUMENT, name, "Q overlaps R");
    const FLAG_Dim places[][2] = {{-1, 1}, {0, -1}, {4, 1}, {2, 3}, {5, 0}, {INT64_MAX, INT64_MAX}};
    for (size_t k = 0; k < COUNT(places); k++)
        assert_error(FLAG_QR_delete_columns(&Q, R, places[k][0], places[k][1]), FLAG_ERROR_ARGUMENT,
                     name, "within the 4 of R");
    check_operands();
}

TEST(bad_columns_and_rows_are_refused)
{
    const FLAG_Obj Q = doubles(6, 4), R = doubles(4, 4), x = doubles(6, 1);
    const FLAG_Obj F = place(FLAG_FLOAT, ODD_COLUMNS, random_dense(6, 4))->view;
    const char *name = "FLAG_QR_insert_columns: ";
    assert_error(FLAG_QR_insert_columns(&Q, R, 4, x), FLAG_ERROR_ARGUMENT, name, "j = 4");
    assert_error(FLAG_QR_insert_columns(&Q, R, 0, doubles(6, 5)), FLAG_ERROR_ARGUMENT, name,
                 "5 col");
    assert_error(FLAG_QR_insert_columns(&Q, R, 0, doubles(5, 1)), FLAG_ERROR_SHAPE, name, "a row");
    assert_error(FLAG_QR_insert_columns(&Q, doubles(4, 5), 0, x), FLAG_ERROR_SHAPE, name, "room");
    assert_error(FLAG_QR_insert_columns(NULL, R, 0, x), FLAG_ERROR_SHAPE, name, "Q^H X");
    assert_error(FLAG_QR_insert_columns(&Q, R, 0, F), FLAG_ERROR_TYPE, name, "X is FLAG_FLOAT");
    assert_error(FLAG_QR_insert_columns(&Q, R, 0, FLAG_Obj_view(Q, 0, 3, 6, 1)),
                 FLAG_ERROR_ARGUMENT, name, "X overlaps");

    name = "FLAG_QR_append_rows: ";
    assert_error(FLAG_QR_append_rows(&Q, R, x), FLAG_ERROR_SHAPE, name, "a column for");
    assert_error(FLAG_QR_append_rows(&Q, R, doubles(7, 4)), FLAG_ERROR_SHAPE, name, "room");
    assert_error(FLAG_QR_append_rows(&Q, doubles(4, 5), doubles(2, 5)), FLAG_ERROR_SHAPE, name,
                 "room for the new rows", "R is 4 x 5");
    assert_error(FLAG_QR_append_rows(NULL, R, F), FLAG_ERROR_TYPE, name, "X is FLAG_FLOAT");
    assert_error(FLAG_QR_append_rows(NULL, R, R), FLAG_ERROR_ARGUMENT, name, "X overlaps");
    check_operands();
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_small_shape_and_place_works),
        batched_test(every_small_shape_and_place_works),
        library_test(so_do_shapes_around_the_sizes_of_the_windows),
        library_test(every_strategy_and_the_asynchronous_mode_serve),
        batched_test(every_strategy_and_the_asynchronous_mode_serve),
        library_test(a_very_tall_q_is_turned_in_parts),
        library_test(nothing_is_read_back),
        library_test(dependent_columns_leave_q_orthonormal),
        batched_test(dependent_columns_leave_q_orthonormal),
        library_test(a_dependent_column_shows_on_the_diagonal_each_time),
        library_test(the_scales_of_the_columns_do_not_matter),
        library_test(a_new_column_may_fade_into_underflow),
        library_test(errors_grow_slowly_in_a_long_chain),
        library_test(r_alone_carries_a_least_squares_problem),
        library_test(r_alone_takes_columns_in_the_coordinates_of_q),
        library_test(bad_factors_are_refused),
        library_test(bad_columns_and_rows_are_refused),
    };
    return RUN_TESTS(tests, argc, argv);
}
