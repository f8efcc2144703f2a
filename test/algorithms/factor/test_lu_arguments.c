/* The LU calls refuse bad arguments, and the variants' loops end on them. */
#include "support/factor/lu.h"
#include "support/harness.h"
#include "support/scratch.h"

static FLAG_Obj zeros(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    return place(type, ALIGNED_COLUMNS, filled(m, n, 0))->view;
}

static FLAG_Obj regular(FLAG_Dim m, FLAG_Dim n)
{
    return place(FLAG_DOUBLE, ALIGNED_COLUMNS, lu_input(lu_named("nopiv"), m, n))->view;
}

TEST(algorithms_and_leaves_refuse_and_write_nothing)
{
    static const char *const names[] = {"piv", "piv_leaf"};
    const FLAG_Obj A = regular(5, 3), integers = zeros(FLAG_INT, 5, 3);
    for (size_t i = 0; i < COUNT(names); i++) {
        const lu_method *how = lu_named(names[i]);
        const char *call = scratch_text("FLAG_LU_%s: ", names[i]);
        assert_error(how->piv(A, zeros(FLAG_INT, 5, 1)), FLAG_ERROR_SHAPE, call, "diagonal");
        assert_error(how->piv(A, zeros(FLAG_INT, 2, 1)), FLAG_ERROR_SHAPE, call, "diagonal");
        assert_error(how->piv(A, zeros(FLAG_INT, 3, 2)), FLAG_ERROR_SHAPE, call, "column");
        assert_error(how->piv(A, zeros(FLAG_FLOAT, 3, 1)), FLAG_ERROR_TYPE, call, "FLAG_INT");
        assert_error(how->piv(integers, zeros(FLAG_INT, 3, 1)), FLAG_ERROR_TYPE, call);
    }
    assert_error(FLAG_LU_nopiv(integers), FLAG_ERROR_TYPE, "FLAG_LU_nopiv: ");
    assert_error(FLAG_LU_nopiv_leaf(integers), FLAG_ERROR_TYPE, "FLAG_LU_nopiv_leaf: ");
    check_operands();
}

TEST(solves_refuse_and_write_nothing)
{
    const FLAG_Obj A = regular(3, 3), p = zeros(FLAG_INT, 3, 1);
    const FLAG_Obj B = regular(3, 2), X = regular(3, 2), tall = regular(4, 3);
    const char *call = "FLAG_LU_piv_solve: ";
    assert_error(FLAG_LU_piv_solve(tall, p, B, X), FLAG_ERROR_SHAPE, call);
    assert_error(FLAG_LU_piv_solve(A, p, tall, tall), FLAG_ERROR_SHAPE, call);
    assert_error(FLAG_LU_piv_solve(A, p, B, regular(3, 1)), FLAG_ERROR_SHAPE, call);
    assert_error(FLAG_LU_piv_solve(A, zeros(FLAG_INT, 2, 1), B, X), FLAG_ERROR_SHAPE, call);
    assert_error(FLAG_LU_piv_solve(A, p, zeros(FLAG_FLOAT, 3, 2), X), FLAG_ERROR_TYPE, call);
    assert_error(FLAG_LU_piv_solvet((FLAG_Trans)FLAG_LEFT, A, p, B, X), FLAG_ERROR_ARGUMENT,
                 "FLAG_LU_piv_solvet: ", "trans");
    assert_error(FLAG_LU_nopiv_solve(tall, B, X), FLAG_ERROR_SHAPE, "FLAG_LU_nopiv_solve: ");
    check_operands();
}

TEST(calls_on_pivots_refuse_and_write_nothing)
{
    const FLAG_Obj A = regular(5, 3), p = zeros(FLAG_INT, 4, 1), x = regular(3, 1);
    const FLAG_Trans plain = FLAG_NO_TRANSPOSE;
    assert_error(FLAG_Apply_pivots(FLAG_RIGHT, plain, p, A), FLAG_ERROR_SHAPE, "a column for each");
    assert_error(FLAG_Apply_pivots(FLAG_LEFT, plain, p, x), FLAG_ERROR_SHAPE, "a row for each");
    assert_error(FLAG_Apply_pivots(FLAG_LEFT, plain, x, A), FLAG_ERROR_TYPE, "FLAG_INT");
    assert_error(FLAG_Shift_pivots_to(FLAG_LAPACK_PIVOTS, x), FLAG_ERROR_TYPE, "FLAG_INT");
    assert_error(FLAG_Shift_pivots_to((FLAG_Pivot_type)plain, p), FLAG_ERROR_ARGUMENT, "form");
    assert_error(FLAG_Check_pivots(p), FLAG_ERROR_TYPE, "FLAG_Check_pivots: ");
    assert_error(FLAG_Divide_by_pivot(A, x), FLAG_ERROR_SHAPE, "1 x 1");
    assert_error(FLAG_Divide_by_pivot(zeros(FLAG_FLOAT, 1, 1), x), FLAG_ERROR_TYPE,
                 "FLAG_Divide_by_pivot: ");
    check_operands();
}

TEST(every_method_ends_with_an_error)
{
    FOR_EACH_STRATEGY (strategy)
        FOR_EACH_LU (how) {
            const FLAG_Obj A = regular(40, 40), p = zeros(FLAG_INT, 40, 1);
            assert_success(FLAG_Set_strategy(strategy));
            assert_fails(factor_lu(how, zeros(FLAG_INT, 40, 40), p, 16));
            if (is_blocked(how))
                assert_error(factor_lu(how, A, p, 0), FLAG_ERROR_ARGUMENT, "block size");
            if (is_pivoting(how)) {
                assert_fails(factor_lu(how, A, zeros(FLAG_INT, 20, 1), 16));
                assert_fails(factor_lu(how, A, zeros(FLAG_DOUBLE, 40, 1), 16));
            }
            scratch_release();
        }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(algorithms_and_leaves_refuse_and_write_nothing),
        library_test(solves_refuse_and_write_nothing),
        library_test(calls_on_pivots_refuse_and_write_nothing),
        library_test(every_method_ends_with_an_error),
    };
    return RUN_TESTS(tests, argc, argv);
}
