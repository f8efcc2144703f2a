/* Calls within a step of a loop, where a GPU gives the small ones to the kernel for lists. */
#include "support/blas/trial.h"
#include "support/chance.h"
#include "support/element.h"
#include "support/factor/cholesky.h"
#include "support/factor/lu.h"
#include "support/factor/qr.h"
#include "support/scratch.h"

/* FLAG_Status ends it. */
static void begin_step(void)
{
    FLAG_Obj xT, xB, x0, x1, x2;
    FLAG_Part_2x1(scratch_object(FLAG_INT, 1, 1), &xT, &xB, 0, FLAG_TOP);
    assert_success(FLAG_Repart_2x1_to_3x1(xT, &x0, &x1, xB, &x2, 1, FLAG_BOTTOM));
}

static void run_in_a_step(trial t)
{
    t.last_layout = ATTACHED_STRIDED;
    begin_step();
    run_trial(t);
    assert_success(FLAG_Status());
}

TEST(every_operation)
{
    for (size_t i = 0; operation_number(i) != NULL; i++)
        for (int round = 0; round < 4; round++) {
            const operation *what = operation_number(i);
            trial t = any_trial(what, any_type(), round == 0 ? 2 : 30);
            t.alpha = round == 1 && (what->takes & ALPHA) && chance_coin() ? 0 : t.alpha;
            t.beta = round == 1 && (what->takes & BETA) && chance_coin() ? 0 : t.beta;
            run_in_a_step(t);
        }
}

/* The threads of the block are laid out by these sizes. */
TEST(products_of_many_shapes)
{
    static const char *const names[] = {"Gemvc", "Gerc", "Dotcs", "Amax", "Nrm2", "Axpyt"};
    static const FLAG_Dim shapes[][2] = {{1, 900},   {3, 300}, {8, 257},  {33, 31}, {65, 200},
                                         {127, 128}, {257, 9}, {513, 20}, {900, 1}};
    for (size_t i = 0; i < COUNT(names); i++)
        for (size_t k = 0; k < 2 * COUNT(shapes); k++) {
            trial t = any_trial(find_operation(names[i]), any_type(), 1);
            t.m = shapes[k / 2][0];
            t.n = shapes[k / 2][1];
            run_in_a_step(t);
        }
}

TEST(triangles_of_many_orders)
{
    static const char *const names[] = {"Trsv", "Trmv", "Herc"};
    static const FLAG_Dim orders[] = {7, 32, 41, 129, 181, 257};
    for (size_t i = 0; i < COUNT(names); i++)
        for (size_t k = 0; k < COUNT(orders); k++)
            FOR_EACH_TYPE (type) {
                trial t = any_trial(find_operation(names[i]), type, 1);
                t.m = t.n = orders[k];
                run_in_a_step(t);
            }
}

TEST(a_diagonal_without_a_reciprocal)
{
    const double tiny = 0x1p-1060;
    const operand *L = place(FLAG_DOUBLE, ODD_COLUMNS, MATRIX(2, 2, tiny, tiny, tiny, tiny));
    const operand *x = place(FLAG_DOUBLE, ODD_COLUMNS, MATRIX(2, 1, 2 * tiny, 5 * tiny));
    begin_step();
    FLAG_Trsv(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, L->view, x->view);
    assert_success(FLAG_Status());
    assert_close("x", FLAG_DOUBLE, contents(x->view), MATRIX(2, 1, 2, 3));
}

TEST(types_alternate_in_a_list)
{
    const FLAG_Obj x = place(FLAG_FLOAT, ODD_COLUMNS, filled(1, 1, 1))->view;
    const FLAG_Obj y = place(FLAG_DOUBLE_COMPLEX, ODD_COLUMNS, filled(3, 1, 1))->view;
    begin_step();
    for (int k = 0; k < 3; k++) {
        FLAG_Scal(FLAG_TWO, x);
        FLAG_Scal(x, y);
    }
    assert_success(FLAG_Status());
    assert_close("y", FLAG_DOUBLE_COMPLEX, contents(y), filled(3, 1, 2 * 4 * 8));
}

TEST(a_pivot_out_of_range_moves_nothing)
{
    for (int pivot = -1; pivot <= 3; pivot += 4) {
        const operand *p = place(FLAG_INT, ODD_COLUMNS, filled(1, 1, pivot));
        const operand *A = place(FLAG_DOUBLE, ODD_COLUMNS, random_dense(3, 5));
        begin_step();
        FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, p->view, A->view);
        assert_error(FLAG_Status(), FLAG_ERROR_ARGUMENT, "pivot 1 is out of range");
        check_operands();
    }
}

/* Their first steps are too large for a list, and the later ones are not. */
TEST(loops_that_cross_the_bound)
{
    try_chol(UNB_VAR3, FLAG_DOUBLE, any_uplo(), ODD_COLUMNS, 270, 0);
    try_lu(lu_named("piv_unb_var5"), FLAG_COMPLEX, ODD_ROWS, 150, 140, 0);
    try_qr(qr_named("QR_unb_var2"), FLAG_DOUBLE, ODD_COLUMNS, 1100, 70, 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_operation),
        library_test(products_of_many_shapes),
        library_test(triangles_of_many_orders),
        library_test(a_diagonal_without_a_reciprocal),
        library_test(types_alternate_in_a_list),
        library_test(a_pivot_out_of_range_moves_nothing),
        library_test(loops_that_cross_the_bound),
    };
    return RUN_TESTS(tests, argc, argv);
}
