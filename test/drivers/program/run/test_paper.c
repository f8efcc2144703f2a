/* A program that makes the calls of the two listings in Zafont, Martin, Igual and Quintana-Orti,
   "Fast Development of Dense Linear Algebra Codes on Graphics Processors". */
#include <stdio.h>

#include "support/factor/cholesky.h"
#include "support/harness.h"

/* The name is the user's to define: the library must not claim it. */
int FLAG_Chol_blk(FLAG_Obj A, int nb_alg)
{
    /* clang-format off */
    FLAG_Obj ATL, ATR,    A00, A01, A02,
             ABL, ABR,    A10, A11, A12,
                          A20, A21, A22;

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);

    while (FLAG_Obj_width(ATL) < FLAG_Obj_width(A)) {
        const int b = FLAG_Obj_width(ABR) < nb_alg ? (int)FLAG_Obj_width(ABR) : nb_alg;

        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00, &A01, &A02,
                                            &A10, &A11, &A12,
                               ABL, ABR,    &A20, &A21, &A22, b, b, FLAG_BR);

        FLAG_Chol_unb(A11);
        FLAG_Trsm(FLAG_RIGHT, FLAG_LOWER_TRIANGULAR, FLAG_TRANSPOSE, FLAG_NONUNIT_DIAG,
                  FLAG_ONE, A11, A21);
        FLAG_Syrk(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A21, FLAG_ONE, A22);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00, A01, A02,
                                                 A10, A11, A12,
                                  &ABL, &ABR,    A20, A21, A22, FLAG_TL);
    }
    /* clang-format on */
    return FLAG_Status();
}

static int driver(int n, float *h_A)
{
    FLAG_Obj A;
    FLAG_Init();
    FLAG_Obj_create(FLAG_FLOAT, n, n, &A);
    FLAG_Obj_set_from_buffer((void *)h_A, &A);
    FLAG_Obj_show("A = [", A, "%lf", "]");
    const int status = FLAG_Chol_blk(A, 2);
    FLAG_Obj_show("A = [", A, "%lf", "]");
    FLAG_get_from_Obj(&A, (void *)h_A);
    FLAG_Obj_free(&A);
    FLAG_Finalize();
    return status;
}

TEST(the_driver_prints_a_matrix_and_its_factor)
{
    float h_A[] = {4, 2, -2, 2, 5, 3, -2, 3, 21};
    const float factored[] = {2, 1, -1, 2, 2, 2, -2, 3, 4};
    char printed[256] = "";

    FILE *const terminal = stdout;
    stdout = fmemopen(printed, sizeof printed, "w");
    const int status = driver(3, h_A);
    fclose(stdout);
    stdout = terminal;

    assert_int_equal(status, FLAG_SUCCESS);
    assert_memory_equal(h_A, factored, sizeof h_A);
    assert_string_equal(printed, "A = [\n"
                                 "4.000000 2.000000 -2.000000\n"
                                 "2.000000 5.000000 3.000000\n"
                                 "-2.000000 3.000000 21.000000\n"
                                 "]\n"
                                 "A = [\n"
                                 "2.000000 2.000000 -2.000000\n"
                                 "1.000000 2.000000 3.000000\n"
                                 "-1.000000 2.000000 4.000000\n"
                                 "]\n");
}

TEST(the_loop_factors_under_every_strategy)
{
    const FLAG_Dim n = 75;
    FOR_EACH_STRATEGY (strategy)
        for (FLAG_Datatype type = FLAG_FLOAT; type <= FLAG_DOUBLE; type++) {
            const operand *A =
                place(type, ODD_COLUMNS, positive_definite(FLAG_LOWER_TRIANGULAR, n));
            assert_success(FLAG_Set_strategy(strategy));
            assert_success(FLAG_Chol_blk(A->view, 32));
            check_factor(FLAG_LOWER_TRIANGULAR, A, n);
        }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_driver_prints_a_matrix_and_its_factor),
        library_test(the_loop_factors_under_every_strategy),
    };
    return RUN_TESTS(tests, argc, argv);
}
