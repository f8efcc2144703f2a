/* Block rotations, and the variants of the updates at block sizes that the library never chooses.
 */
#include "support/element.h"
#include "support/harness.h"
#include "support/operand.h"
#include "support/scratch.h"

static const FLAG_Uplo UPPER = FLAG_UPPER_TRIANGULAR;

static void end_space(void *space)
{
    FLAG_Workspace_end(space);
}

static FLAG_Rotation_work work_for(FLAG_Obj R, FLAG_Dim k, FLAG_Dim m, FLAG_Dim nb)
{
    FLAG_Workspace *space = scratch_memory(sizeof *space);
    *space = FLAG_Workspace_begin();
    scratch_defer(end_space, space);
    return FLAG_Rotation_workspace(space, R, k, m, nb);
}

static dense upper(dense A)
{
    return triangular(UPPER, FLAG_NONUNIT_DIAG, A);
}

static dense gram(dense A)
{
    return product(adjoint(A), A);
}

static void check_near(FLAG_Datatype type, dense actual, dense expected)
{
    assert_that(distance(actual, expected) <= THRESHOLD * epsilon(type) * frobenius_norm(expected));
}

/* Q is unitary, R is upper trapezoidal, and their product is A. */
static void check_factors(const operand *Qt, const operand *R, dense A)
{
    const dense Q = op(FLAG_TRANSPOSE, fetch(Qt)), T = fetch(R);
    check_near(R->type, gram(Q), identity(Q.n, Q.n));
    assert_that(distance(T, upper(T)) == 0);
    check_near(R->type, product(Q, T), A);
}

#define FOR_EACH_BLOCK_SIZE(nb) for (FLAG_Dim nb = 1; (nb) <= 10; (nb) += 3)

TEST(a_rotation_takes_three_and_four_to_five)
{
    FOR_EACH_TYPE (type) {
        const operand *A = place(type, any_layout(), MATRIX(2, 3, 3, 5, 0, 4, 0, 5));
        const FLAG_Rotation_work work = work_for(A->view, 1, 0, 1);
        FLAG_Obj P, G;
        assert_success(FLAG_Rotation_start(2, 2, &P, &G, work));
        assert_that(max_norm(contents(P)) == 0 && distance(contents(G), identity(2, 2)) == 0);
        assert_success(FLAG_Copy(block_of(A, 0, 0, 2, 2)->view, P));
        assert_success(FLAG_Rotation_make(P, G, 2, work));
        check_near(type, contents(P), MATRIX(2, 2, 5, 3, 0, 4));
        assert_success(FLAG_Rotate(FLAG_NO_CONJUGATE, G, A->view, work));
        check_near(type, fetch(A), MATRIX(2, 3, 5, 3, 4, 0, 4, -3));
    }
}

/* The workspace is narrower than the rows, which so pass in several strips. */
TEST(rows_that_lie_apart_are_rotated_and_exchanged)
{
    FOR_EACH_TYPE (type)
        for (FLAG_Conj conj = FLAG_NO_CONJUGATE; conj <= FLAG_CONJUGATE; conj++) {
            const operand *G = place(type, any_layout(), random_dense(5, 5));
            const operand *A = place(type, any_layout(), random_dense(2, 8));
            const operand *B = place(type, any_layout(), random_dense(3, 8));
            const dense both = filled(5, 8, 0);
            assign(window(both, 0, 0, 2, 8), A->value);
            assign(window(both, 2, 0, 3, 8), B->value);
            const FLAG_Rotation_work work = work_for(block_of(B, 0, 0, 3, 3)->view, 2, 0, 3);
            assert_success(
                FLAG_Rotate_2x1(conj, G->view, A->view, B->view, B->view, A->view, work));
            const dense right = product(conjugated(conj, G->value), both);
            assert_close("B", type, fetch(B), window(right, 0, 0, 3, 8));
            assert_close("A", type, fetch(A), window(right, 3, 0, 2, 8));
        }
}

TEST(rows_take_the_signs_of_a_diagonal)
{
    FOR_EACH_TYPE (type) {
        operand *R = place(type, any_layout(), MATRIX(3, 2, 2, -1, 7, -3, 8, 9));
        operand *B = place(type, any_layout(), MATRIX(2, 2, 1, 2, 3, -4));
        operand *d = place(type, any_layout(), filled(2, 1, 0));
        assert_success(FLAG_Apply_diag_signs(R->view, B->view));
        assert_success(FLAG_Normalize_signs(R->view, d->view));
        expect(B, MATRIX(2, 2, 1, 2, -3, 4));
        expect(R, MATRIX(3, 2, 2, -1, 7, 3, 8, 9));
        expect(d, MATRIX(2, 1, 2, -3));
    }
    check_operands();
}

TEST(a_cholesky_factor_gains_rows_and_loses_them_again)
{
    const FLAG_Dim n = 9, k = 2;
    FOR_EACH_BLOCK_SIZE(nb)
    {
        const FLAG_Datatype type = any_type();
        const operand *R =
            place(type, backend_layout(), with_diagonal(4, upper(random_dense(n, n))));
        const operand *W = place(type, backend_layout(), random_dense(k, n));
        const FLAG_Rotation_work work = work_for(R->view, k, 0, nb);
        assert_success(FLAG_Chol_update_var1(R->view, W->view, scratch_object(type, n, 0),
                                             scratch_object(type, k, 0), work));
        check_near(type, gram(fetch(R)), sum(gram(R->value), gram(W->value)));

        const dense P = solved(FLAG_LOWER_TRIANGULAR, adjoint(fetch(R)), adjoint(W->value));
        const FLAG_Obj S = place(type, backend_layout(), difference(identity(k, k), gram(P)))->view;
        assert_success(FLAG_Chol(UPPER, S));
        assert_success(FLAG_Triangularize(UPPER, FLAG_NONUNIT_DIAG, S));
        assert_success(FLAG_Chol_downdate_var1(R->view, place(type, backend_layout(), P)->view, S,
                                               W->view, scratch_object(type, nb, nb), work));
        check_near(type, fetch(R), R->value);
    }
}

TEST(subdiagonals_and_new_columns_are_rotated_away)
{
    const FLAG_Dim m = 9, n = 7, k = 2;
    FOR_EACH_BLOCK_SIZE(nb)
    {
        const FLAG_Datatype type = any_type();
        const dense U = upper(random_dense(m, n + k)), CU = random_dense(m, k + n);
        const operand *H = place(type, backend_layout(), window(U, 0, k, m, n));
        const operand *Qt = place(type, backend_layout(), identity(m, m));
        assert_success(FLAG_QR_delete_var1(Qt->view, H->view, k, work_for(H->view, k, m, nb)));
        check_factors(Qt, H, H->value);

        assign(window(CU, 0, k, m, n), window(U, 0, 0, m, n));
        at(CU, m - 1, 0)->value = 0;
        const operand *R = place(type, backend_layout(), CU);
        Qt = place(type, backend_layout(), identity(m, m));
        assert_success(FLAG_QR_insert_var1(Qt->view, block_of(R, 0, 0, m, k)->view,
                                           block_of(R, 0, k, m, n)->view,
                                           work_for(R->view, k, m, nb)));
        check_factors(Qt, R, R->value);
    }
}

TEST(rows_are_appended_a_few_at_a_time)
{
    const FLAG_Dim n = 8, rows = 5, k = 2, m = n + rows;
    FOR_EACH_BLOCK_SIZE(nb)
    {
        const FLAG_Datatype type = any_type();
        const operand *A = place(type, backend_layout(), upper(random_dense(n, n)));
        const operand *T = place(type, backend_layout(), upper(random_dense(rows, n)));
        const operand *F = place(type, backend_layout(), identity(rows, rows));
        const operand *Qt = place(type, backend_layout(), identity(n, m));
        const dense both = filled(m, n, 0);
        assign(window(both, 0, 0, n, n), A->value);
        assign(window(both, n, 0, rows, n), T->value);
        assert_success(FLAG_QR_append_var1(Qt->view, A->view, F->view, T->view,
                                           scratch_object(type, m, k),
                                           work_for(A->view, k, m, nb)));
        check_factors(Qt, A, both);
    }
}

TEST(bad_arguments_are_refused)
{
    const FLAG_Obj A = place(FLAG_DOUBLE, ODD_COLUMNS, random_dense(3, 3))->view;
    const FLAG_Obj B = place(FLAG_DOUBLE, ODD_COLUMNS, random_dense(3, 3))->view;
    const FLAG_Obj F = place(FLAG_FLOAT, ODD_COLUMNS, random_dense(3, 3))->view;
    const FLAG_Obj row = FLAG_Obj_view(B, 0, 0, 1, 3), rest = FLAG_Obj_view(B, 1, 0, 2, 3);
    const FLAG_Obj column = FLAG_Obj_view(B, 0, 0, 3, 1);
    const FLAG_Conj plain = FLAG_NO_CONJUGATE;
    const FLAG_Rotation_work work = work_for(A, 1, 0, 2), small = work_for(A, 1, 0, 1);
    FLAG_Obj P, G;

    FLAG_Rotation_workspace(NULL, A, 1, 0, 1);
    assert_error(FLAG_Status(), FLAG_ERROR_ARGUMENT, "space is NULL");
    work_for(A, -1, 0, 1);
    assert_error(FLAG_Status(), FLAG_ERROR_ARGUMENT, "k must be");
    const FLAG_Rotation_work none = work_for(A, 1, 0, 0);
    assert_error(FLAG_Status(), FLAG_ERROR_ARGUMENT, "nb at least 1");
    assert_error(FLAG_Rotate(plain, A, B, none), FLAG_ERROR_OBJECT, "work");
    assert_error(FLAG_QR_delete_var1(A, B, 1, none), FLAG_ERROR_ARGUMENT, "block size");

    assert_error(FLAG_Rotation_start(3, 1, NULL, &G, work), FLAG_ERROR_ARGUMENT, "P is NULL");
    assert_error(FLAG_Rotation_start(3, 1, &P, &G, small), FLAG_ERROR_SHAPE, "must fit");
    assert_error(FLAG_Rotation_make(P, G, 1, small), FLAG_ERROR_OBJECT, "live");
    assert_error(FLAG_Rotation_make(A, B, 1, work), FLAG_ERROR_SHAPE, "adjoin");
    assert_success(FLAG_Rotation_start(3, 1, &P, &G, work));
    assert_error(FLAG_Rotation_make(P, G, -1, work), FLAG_ERROR_ARGUMENT, "negative");

    assert_error(FLAG_Rotate((FLAG_Conj)UPPER, A, B, work), FLAG_ERROR_ARGUMENT, "conj");
    assert_error(FLAG_Rotate(plain, A, B, small), FLAG_ERROR_SHAPE, "must fit");
    assert_error(FLAG_Rotate(plain, A, rest, work), FLAG_ERROR_SHAPE, "G needs a column");
    assert_error(FLAG_Rotate(plain, A, A, work), FLAG_ERROR_ARGUMENT, "overlaps G");
    assert_error(FLAG_Rotate(plain, A, F, work), FLAG_ERROR_TYPE, "FLAG_FLOAT");
    assert_error(FLAG_Rotate_2x1(plain, A, row, rest, row, column, work), FLAG_ERROR_SHAPE,
                 "width");
    assert_error(FLAG_Rotate_2x1(plain, A, row, rest, row, B, work), FLAG_ERROR_ARGUMENT,
                 "BT overlaps BB");

    assert_error(FLAG_Apply_diag_signs(A, rest), FLAG_ERROR_SHAPE, "B needs a row");
    assert_error(FLAG_Apply_diag_signs(A, A), FLAG_ERROR_ARGUMENT, "B overlaps A");
    assert_error(FLAG_Normalize_signs(A, row), FLAG_ERROR_SHAPE, "d must be a column");
    assert_error(FLAG_Normalize_signs(B, column), FLAG_ERROR_ARGUMENT, "d overlaps R");
    check_operands();
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_rotation_takes_three_and_four_to_five),
        library_test(rows_that_lie_apart_are_rotated_and_exchanged),
        library_test(rows_take_the_signs_of_a_diagonal),
        library_test(a_cholesky_factor_gains_rows_and_loses_them_again),
        library_test(subdiagonals_and_new_columns_are_rotated_away),
        library_test(rows_are_appended_a_few_at_a_time),
        library_test(bad_arguments_are_refused),
    };
    return RUN_TESTS(tests, argc, argv);
}
