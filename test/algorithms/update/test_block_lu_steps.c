/* The variants of the block-LU update, put together as a user's own update would. */
#include "support/chance.h"
#include "support/element.h"
#include "support/factor/lu.h"
#include "support/harness.h"
#include "support/scratch.h"

enum { ORDER = 7, BORDER = 3 };

/* Well conditioned, and in need of pivoting: its large elements lie on the antidiagonal. */
static dense first_basis(void)
{
    const dense B = random_dense(ORDER, ORDER);
    for (FLAG_Dim j = 0; j < ORDER; j++)
        at(B, ORDER - 1 - j, j)->value += 2 * ORDER;
    return B;
}

static FLAG_Obj object_of(FLAG_Datatype type, dense value)
{
    return place(type, backend_layout(), value)->view;
}

static FLAG_Error solve_upper(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj W)
{
    return FLAG_Trsm(FLAG_LEFT, FLAG_UPPER_TRIANGULAR, trans, FLAG_NONUNIT_DIAG, FLAG_ONE, A, W);
}

TEST(the_solve_with_l_is_half_of_a_solve_in_each_form)
{
    FOR_EACH_TYPE (type) {
        const operand *A = place(type, backend_layout(), first_basis());
        const FLAG_Obj p = pivots_object(A->view);
        assert_success(FLAG_LU_piv(A->view, p));
        for (FLAG_Trans trans = FLAG_NO_TRANSPOSE; trans <= FLAG_CONJ_NO_TRANSPOSE; trans++) {
            const operand *W = place(type, backend_layout(), random_dense(ORDER, 2));
            if (transposes(trans))
                assert_success(solve_upper(trans, A->view, W->view));
            assert_success(FLAG_LU_solve_lower(trans, A->view, p, W->view));
            if (!transposes(trans))
                assert_success(solve_upper(trans, A->view, W->view));
            check_solution(type, op(trans, A->value), fetch(W), W->value);
        }
    }
}

/* Columns enter for unknown 4 of B0, for the first of the border, and for unknown 0 of B0. */
TEST(bordering_solves_with_the_new_basis)
{
    FOR_EACH_TYPE (type) {
        const FLAG_Dim leaving[BORDER] = {4, ORDER, 0}, positions[BORDER] = {4, 4, 0};
        const operand *B0 = place(type, backend_layout(), first_basis());
        const FLAG_Obj LU = B0->view, p0 = pivots_object(LU), p = FLAG_Obj_view(p0, 0, 0, 0, 1);
        const FLAG_Obj Y = object_of(type, filled(ORDER, BORDER, 9));
        const FLAG_Obj Z = object_of(type, filled(ORDER, BORDER, 9));
        const FLAG_Obj C = object_of(type, filled(BORDER, BORDER, 9));
        const FLAG_Obj w2 = object_of(type, filled(BORDER, 1, 9));
        const dense B = copy_of(B0->value);
        assert_success(FLAG_LU_piv(LU, p0));

        for (FLAG_Dim k = 0; k < BORDER; k++) {
            const dense column = window(B, 0, positions[k], ORDER, 1);
            const operand *a = place(type, backend_layout(), sum(column, random_dense(ORDER, 1)));
            const FLAG_Obj Yk = FLAG_Obj_view(Y, 0, 0, ORDER, k + 1);
            const FLAG_Obj Zk = FLAG_Obj_view(Z, 0, 0, ORDER, k + 1);
            const FLAG_Obj Ck = FLAG_Obj_view(C, 0, 0, k + 1, k + 1);
            const FLAG_Obj z = FLAG_Obj_view(Z, 0, k, ORDER, 1);
            assign(column, a->value);
            assert_success(FLAG_LU_solve_lower(FLAG_NO_TRANSPOSE, LU, p0, a->view));
            assert_success(
                FLAG_Schur_border_column(Yk, Zk, Ck, p, a->view, FLAG_Obj_view(w2, 0, 0, k, 1)));
            if (leaving[k] < ORDER)
                assert_success(FLAG_LU_solve_unit(leaving[k], LU, z));
            assert_success(FLAG_Schur_border_row(leaving[k], Yk, z, Ck));
        }

        const operand *x = place(type, backend_layout(), random_dense(ORDER, 1));
        assert_success(FLAG_LU_solve_lower(FLAG_NO_TRANSPOSE, LU, p0, x->view));
        assert_success(FLAG_Schur_ftran_forward(Z, C, p, x->view, w2));
        assert_success(FLAG_Schur_ftran_backward(Y, C, x->view, w2));
        assert_success(solve_upper(FLAG_NO_TRANSPOSE, LU, x->view));
        const dense solution = fetch(x);
        for (FLAG_Dim k = 1; k < BORDER; k++)
            *at(solution, positions[k], 0) = *at(contents(w2), k, 0);
        check_solution(type, B, solution, x->value);

        const operand *y = place(type, backend_layout(), random_dense(ORDER, 1));
        for (FLAG_Dim k = 0; k < BORDER; k++)
            assert_success(FLAG_Copy(FLAG_Obj_view(y->view, positions[k], 0, 1, 1),
                                     FLAG_Obj_view(w2, k, 0, 1, 1)));
        assert_success(solve_upper(FLAG_TRANSPOSE, LU, y->view));
        assert_success(FLAG_Schur_btran(Y, Z, C, p, y->view, w2));
        assert_success(FLAG_LU_solve_lower(FLAG_TRANSPOSE, LU, p0, y->view));
        check_solution(type, op(FLAG_TRANSPOSE, B), fetch(y), y->value);
    }
}

TEST(an_eta_matrix_is_solved_with_at_any_position)
{
    FOR_EACH_TYPE (type) {
        for (FLAG_Dim j = 0; j < ORDER; j++) {
            const operand *x = place(type, backend_layout(), random_dense(ORDER, 1));
            const operand *W = place(type, backend_layout(), random_dense(ORDER, 1 + j % 3));
            const dense T = identity(ORDER, ORDER);
            assign(window(T, 0, j, ORDER, 1), x->value);
            assert_success(FLAG_Apply_eta(j, x->view, W->view));
            check_solution(type, T, fetch(W), W->value);
        }
    }
}

static void assert_refused(FLAG_Error outcome)
{
    assert_that(outcome == FLAG_ERROR_ARGUMENT || outcome == FLAG_ERROR_SHAPE);
    FLAG_Status_clear();
}

TEST(bad_positions_and_shapes_are_errors)
{
    const FLAG_Obj A = random_object(FLAG_DOUBLE, 4, 4), Y = random_object(FLAG_DOUBLE, 4, 2);
    const FLAG_Obj C = random_object(FLAG_DOUBLE, 2, 2), p = scratch_object(FLAG_INT, 0, 1);
    const FLAG_Obj w = random_object(FLAG_DOUBLE, 4, 1), low = random_object(FLAG_DOUBLE, 3, 1);
    for (FLAG_Dim j = -1; j <= 5; j += 6) {
        assert_refused(FLAG_LU_solve_unit(j, A, w));
        assert_refused(FLAG_Schur_border_row(j, Y, w, C));
        assert_refused(FLAG_Apply_eta(j, w, Y));
    }
    assert_refused(FLAG_LU_solve_unit(4, A, w));
    assert_refused(FLAG_Apply_eta(4, w, Y));
    assert_refused(FLAG_LU_solve_lower((FLAG_Trans)0, A, p, w));
    assert_refused(FLAG_LU_solve_lower(FLAG_TRANSPOSE, A, p, low));
    assert_refused(FLAG_LU_solve_unit(0, A, low));
    assert_refused(FLAG_Schur_ftran_forward(Y, C, p, w, low));
    assert_refused(FLAG_Schur_ftran_backward(Y, C, w, low));
    assert_refused(FLAG_Schur_btran(Y, Y, C, p, w, low));
    assert_refused(FLAG_Schur_border_column(Y, Y, C, p, w, low));
    assert_refused(FLAG_Schur_border_row(0, Y, low, C));
    assert_refused(FLAG_Apply_eta(0, low, Y));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(the_solve_with_l_is_half_of_a_solve_in_each_form),
        library_test(bordering_solves_with_the_new_basis),
        library_test(an_eta_matrix_is_solved_with_at_any_position),
        library_test(bad_positions_and_shapes_are_errors),
    };
    return RUN_TESTS(tests, argc, argv);
}
