/* Sparse matrices: making them, their products and copies, and what refuses them. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/harness.h"
#include "support/operand.h"
#include "support/runtime/ledger.h"
#include "support/scratch.h"
#include "support/sparse.h"

#define INDICES(...) ((const FLAG_Dim[]){__VA_ARGS__})
#define VALUES(...) ((const double[]){__VA_ARGS__})

/* ---- Making one ---- */

static void check_example(FLAG_Obj A)
{
    FLAG_Dim starts[5], rows[3];
    double values[3];
    assert_that(FLAG_Obj_is_sparse(A) && FLAG_Sparse_nonzeros(A) == 3);
    assert_success(FLAG_Sparse_get(A, starts, rows, values));
    assert_memory_equal(starts, INDICES(0, 2, 2, 2, 3), sizeof starts);
    assert_memory_equal(rows, INDICES(0, 2, 1), sizeof rows);
    assert_memory_equal(values, VALUES(2, 4, 7), sizeof values);
    assert_success(FLAG_Obj_free(&A));
}

TEST(entries_are_sorted_and_summed_and_zeros_dropped)
{
    const FLAG_Dim rows[] = {2, 0, 2, 1, 1, 0, 1};
    const double values[] = {1, 2, 3, 5, -5, 0, 7};
    FLAG_Obj A;
    assert_success(FLAG_Sparse_create(FLAG_DOUBLE, 3, 4, INDICES(0, 3, 3, 5, 7), rows, values, &A));
    check_example(A);
    assert_success(FLAG_Sparse_create_from_triplets(FLAG_DOUBLE, 3, 4, 5, INDICES(1, 2, 0, 2, 2),
                                                    INDICES(3, 0, 0, 1, 0), VALUES(7, 1, 2, 0, 3),
                                                    &A));
    check_example(A);
    const FLAG_Obj pool =
        sparse_object(FLAG_DOUBLE, MATRIX(3, 4, 9, 0, 2, 0, 9, 7, 0, 0, 9, 0, 4, 0));
    assert_success(
        FLAG_Sparse_select_columns(FLAG_Obj_view(pool, 0, 1, 3, 3), 4, INDICES(1, 2, 2, 0), &A));
    check_example(A);
}

TEST(bad_arrays_are_named)
{
    const FLAG_Dim *two = INDICES(0, 1, 2), *rows = INDICES(0, 1),
                   live = FLAG_Obj_live_count(NULL, NULL);
    const double *ones = VALUES(1, 1);
    const FLAG_Datatype d = FLAG_DOUBLE;
    const FLAG_Error bad = FLAG_ERROR_ARGUMENT;
    FLAG_Obj A;
    assert_error(FLAG_Sparse_create(d, 2, 2, INDICES(1, 1, 2), rows, ones, &A), bad,
                 "starts[0] is 1");
    assert_error(FLAG_Sparse_create(d, 2, 2, INDICES(0, 2, 1), rows, ones, &A), bad,
                 "starts[2] is 1");
    assert_error(FLAG_Sparse_create(d, 2, 2, two, INDICES(0, 2), ones, &A), bad, "rows[1] is 2");
    assert_error(FLAG_Sparse_create(d, 2, 2, two, INDICES(-1, 0), ones, &A), bad, "rows[0] is -1");
    assert_error(FLAG_Sparse_create(d, 2, 2, two, rows, VALUES(1, NAN), &A), bad,
                 "(1, 1) is a NaN");
    assert_error(FLAG_Sparse_create(d, 2, 2, NULL, rows, ones, &A), bad, "starts is NULL");
    assert_error(FLAG_Sparse_create(d, 2, 2, two, NULL, ones, &A), bad, "rows is NULL");
    assert_error(FLAG_Sparse_create(d, 2, 2, two, rows, NULL, &A), bad, "values is NULL");
    assert_error(FLAG_Sparse_create(d, 2, 2, two, rows, ones, NULL), bad, "A is NULL");
    assert_error(FLAG_Sparse_create(d, -2, 2, two, rows, ones, &A), bad, "negative");
    assert_error(FLAG_Sparse_create(FLAG_INT, 2, 2, two, rows, ones, &A), FLAG_ERROR_TYPE,
                 "FLAG_INT");
    assert_error(FLAG_Sparse_create(d, INT64_MAX, 2, two, rows, ones, &A), FLAG_ERROR_MEMORY,
                 "memory");
    assert_error(FLAG_Sparse_create_from_triplets(d, 2, 1, 2, rows, rows, ones, &A), bad,
                 "columns[1] is 1, but A has 1 columns");
    assert_error(FLAG_Sparse_create_from_triplets(d, 2, 2, -1, rows, rows, ones, &A), bad,
                 "count is -1");
    assert_error(FLAG_Sparse_create_from_triplets(d, 2, 2, 2, INDICES(1, 1), INDICES(0, 0),
                                                  VALUES(1e308, 1e308), &A),
                 bad, "(1, 0) is a NaN or an infinity");
    assert_that(FLAG_Obj_live_count(NULL, NULL) == live && !FLAG_Obj_is_sparse(A));
    assert_error(FLAG_Sparse_select_columns(sparse_object(d, identity(2, 2)), 3, two, &A), bad,
                 "columns[2] is 2");
}

/* ---- Products ---- */

static FLAG_Trans any_trans(void)
{
    return (FLAG_Trans)chance_between(FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE);
}

/* 0, 1 or another value, which may lie on the device. */
static FLAG_Obj any_scalar(FLAG_Datatype type, double complex *value)
{
    const FLAG_Dim kind = chance_between(0, 5);
    const operand *stored =
        place(type, ODD_COLUMNS, kind < 2 ? filled(1, 1, (double)kind) : random_dense(1, 1));
    *value = at(stored->value, 0, 0)->value;
    return kind == 5 ? stored->view : FLAG_Scalar_complex(creal(*value), cimag(*value));
}

static void check_product(FLAG_Datatype type, FLAG_Obj object, dense A, bool is_plain)
{
    const FLAG_Trans transa = any_trans(), transb = is_plain ? FLAG_NO_TRANSPOSE : any_trans();
    const dense left = op(transa, A);
    const FLAG_Dim n = chance_between(0, 3), filled_in = chance_coin() ? 2 : 2 * left.n;
    double complex alpha, beta;
    const FLAG_Obj Alpha = any_scalar(type, &alpha), Beta = any_scalar(type, &beta);
    const operand *B = place(type, is_plain ? ODD_COLUMNS : any_layout(),
                             op(transb, random_sparse(left.n, n, filled_in)));
    const operand *C = place(type, is_plain ? ODD_COLUMNS : any_layout(),
                             beta == 0 ? filled(left.m, n, NAN) : random_dense(left.m, n));
    assert_success(n == 1 && is_plain
                       ? FLAG_Gemv(transa, Alpha, object, B->view, Beta, C->view)
                       : FLAG_Gemm(transa, transb, Alpha, object, B->view, Beta, C->view));
    operand result = *C;
    expect(&result,
           sum(scaled(alpha, product(left, op(transb, B->value))), scaled(beta, C->value)));
    assert_close("C", type, fetch(&result), result.expected);
}

TEST(products_match_the_dense_ones)
{
    static const FLAG_Dim shapes[][3] = {{0, 3, 1},  {3, 0, 1},     {1, 1, 1},    {5, 7, 0},
                                         {19, 8, 3}, {600, 9, 400}, {10, 1100, 2}};
    FOR_EACH_TYPE (type)
        for (size_t k = 0; k < COUNT(shapes); k++) {
            const dense A = random_sparse(shapes[k][0], shapes[k][1], shapes[k][2]);
            describe_case("%s, %ld x %ld", type_name(type), A.m, A.n);
            const FLAG_Obj object = sparse_object(type, A);
            for (int round = 0; round < 24; round++) {
                const FLAG_Dim i = round % 4 == 3 ? A.m / 3 : 0, j = round % 4 >= 2 ? A.n / 3 : 0;
                const FLAG_Obj block = FLAG_Obj_view(object, i, j, A.m - 2 * i, A.n - 2 * j);
                const dense part = window(A, i, j, A.m - 2 * i, A.n - 2 * j);
                if (chance_coin())
                    check_product(type, block, part, round % 3 > 0);
                else
                    check_product(type, FLAG_Obj_transposed(block), op(FLAG_TRANSPOSE, part),
                                  round % 3 > 0);
            }
            scratch_release();
        }
}

TEST(a_product_may_overwrite_its_factor)
{
    const FLAG_Obj A = sparse_object(FLAG_DOUBLE, MATRIX(2, 2, 0, 2, 3, 1));
    const FLAG_Obj x = place(FLAG_DOUBLE, ODD_COLUMNS, MATRIX(2, 1, 1, 10))->view;
    assert_success(FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_ONE, A, x, FLAG_ZERO, x));
    assert_close("x", FLAG_DOUBLE, contents(x), MATRIX(2, 1, 20, 13));
}

TEST(a_product_gives_the_same_bits_each_time)
{
    const FLAG_Obj A = sparse_object(FLAG_FLOAT, random_sparse(3000, 40, 2000));
    const FLAG_Obj x = random_object(FLAG_FLOAT, 3000, 1), Y = scratch_object(FLAG_FLOAT, 40, 9);
    for (FLAG_Dim j = 0; j < 9; j++)
        assert_success(
            FLAG_Gemv(FLAG_TRANSPOSE, FLAG_ONE, A, x, FLAG_ZERO, FLAG_Obj_view(Y, 0, j, 40, 1)));
    const dense got = contents(Y);
    assert_that(max_norm(got) > 0 &&
                distance(window(got, 0, 0, 40, 8), window(got, 0, 1, 40, 8)) == 0);
}

/* ---- Copies ---- */

TEST(columns_are_copied_out_and_replaced)
{
    FOR_EACH_TYPE (type) {
        const dense A = random_sparse(21, 9, 4);
        const FLAG_Obj object = sparse_object(type, A);
        for (int round = 0; round < 30; round++) {
            const FLAG_Dim n = chance_between(0, 3), j = chance_between(0, 9 - n),
                           k = chance_between(0, 9 - n);
            const FLAG_Obj columns = FLAG_Obj_view(object, 0, j, 21, n);
            const operand *X =
                place(type, any_layout(), random_sparse(21, n, chance_between(0, 30)));
            const bool is_within = chance_coin();
            assert_success(
                FLAG_Copy(is_within ? FLAG_Obj_view(object, 0, k, 21, n) : X->view, columns));
            assign(window(A, 0, j, 21, n), is_within ? copy_of(window(A, 0, k, 21, n)) : X->value);

            assert_success(FLAG_Copy(FLAG_Obj_view(object, 0, k, 21, n), X->view));
            assert_that(distance(fetch(X), window(A, 0, k, 21, n)) == 0);
            check_product(type, object, A, true);
        }
        scratch_release();
    }
}

TEST(a_large_copy_takes_several_panels)
{
    const dense A = random_sparse(1000, 300, 3);
    const operand *X = place(FLAG_DOUBLE, any_layout(), filled(A.m, A.n, 7));
    assert_success(FLAG_Copy(sparse_object(FLAG_DOUBLE, A), X->view));
    assert_that(distance(fetch(X), A) == 0);
}

/* ---- Failures ---- */

TEST(calls_refuse_what_they_do_not_take)
{
    FLAG_Obj A = sparse_object(FLAG_DOUBLE, identity(3, 3));
    const FLAG_Obj D = random_object(FLAG_DOUBLE, 3, 3), x = random_object(FLAG_DOUBLE, 3, 1);
    const FLAG_Trans no = FLAG_NO_TRANSPOSE;
    const FLAG_Error bad = FLAG_ERROR_OBJECT;
    double buffer[9];
    assert_error(FLAG_Chol(FLAG_LOWER_TRIANGULAR, A), bad, "A is a sparse matrix");
    assert_error(FLAG_Gemm(no, no, FLAG_ONE, D, A, FLAG_ZERO, D), bad, "B is a sparse matrix");
    assert_error(FLAG_get_from_Obj(&A, buffer), bad, "sparse matrix");
    assert_error(FLAG_Obj_write("-", A), bad, "A is a sparse matrix");
    assert_error(FLAG_Obj_attach_buffer(buffer, 1, 3, &A), bad, "memory of its own");
    assert_error(FLAG_Copy(FLAG_Obj_diagonal(A, 0), x), bad, "no block");
    assert_error(FLAG_Copy(FLAG_Obj_transposed(A), D), bad, "whole columns");
    assert_error(FLAG_Copy(FLAG_Obj_view(D, 0, 0, 2, 3), FLAG_Obj_view(A, 1, 0, 2, 3)), bad,
                 "whole columns");
    assert_error(FLAG_Copy(A, x), FLAG_ERROR_SHAPE, "A is 3 x 3, B is 3 x 1");
    assert_error(FLAG_Copy(A, scratch_object(FLAG_FLOAT, 3, 3)), FLAG_ERROR_TYPE, "FLAG_FLOAT");
    assert_error(FLAG_Gemm(no, no, FLAG_ONE, A, x, FLAG_ZERO, D), FLAG_ERROR_SHAPE, "conform");
    assert_error(FLAG_Gemm(no, no, FLAG_ONE, A, D, FLAG_ZERO, scratch_batch(FLAG_DOUBLE, 3, 3, 2)),
                 bad, "batch");
    assert_error(FLAG_Gemv((FLAG_Trans)FLAG_LEFT, FLAG_ONE, A, x, FLAG_ZERO, x),
                 FLAG_ERROR_ARGUMENT, "trans");
    assert_that(FLAG_Sparse_nonzeros(D) == 0);
    assert_error(FLAG_Status(), bad, "not a live sparse matrix");
}

/* On the host, the ledger sees the workspace alone. */
TEST(a_refusal_of_memory_is_an_error_and_the_next_call_works)
{
    const FLAG_Obj x = place(FLAG_DOUBLE, HOST_STRIDED, MATRIX(2, 1, 1, 10))->view;
    const FLAG_Obj y = scratch_object(FLAG_DOUBLE, 2, 1);
    long request = 0;
    for (bool struck = true; struck; request++) {
        FLAG_Obj A;
        ledger_open(request);
        FLAG_Error outcome = FLAG_Sparse_create(FLAG_DOUBLE, 2, 2, INDICES(0, 1, 2), INDICES(1, 0),
                                                VALUES(3, 2), &A);
        if (outcome == FLAG_SUCCESS) {
            outcome = FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_ONE, A, x, FLAG_ZERO, y);
            assert_success(FLAG_Obj_free(&A));
        }
        struck = ledger_close().requests > request;
        assert_that(outcome == FLAG_Status_clear());
        assert_that(outcome == (struck ? FLAG_ERROR_MEMORY : FLAG_SUCCESS));
    }
    assert_that(request > (on_gpu() ? 4 : 2));
    assert_close("y", FLAG_DOUBLE, contents(y), MATRIX(2, 1, 20, 3));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(entries_are_sorted_and_summed_and_zeros_dropped),
        library_test(bad_arrays_are_named),
        library_test(products_match_the_dense_ones),
        library_test(a_product_may_overwrite_its_factor),
        library_test(a_product_gives_the_same_bits_each_time),
        library_test(columns_are_copied_out_and_replaced),
        library_test(a_large_copy_takes_several_panels),
        library_test(calls_refuse_what_they_do_not_take),
        library_test(a_refusal_of_memory_is_an_error_and_the_next_call_works),
    };
    return RUN_TESTS(tests, argc, argv);
}
