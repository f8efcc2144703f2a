/* The reduction of a definite pencil, by its default and its variants. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/harness.h"
#include "support/operand.h"
#include "support/scratch.h"

/* With neither function, it is the default. */
typedef struct method {
    FLAG_Inv inv;
    FLAG_Error (*unblocked)(FLAG_Obj A, FLAG_Obj L);
    FLAG_Error (*blocked)(FLAG_Obj A, FLAG_Obj L, FLAG_Dim nb);
} method;

static const method methods[] = {
    {FLAG_INVERSE, NULL, NULL},
    {FLAG_NO_INVERSE, NULL, NULL},
    {FLAG_INVERSE, FLAG_Eig_gest_il_unb_var4, NULL},
    {FLAG_INVERSE, FLAG_Eig_gest_il_unb_var5, NULL},
    {FLAG_INVERSE, NULL, FLAG_Eig_gest_il_blk_var4},
    {FLAG_INVERSE, NULL, FLAG_Eig_gest_il_blk_var5},
    {FLAG_NO_INVERSE, FLAG_Eig_gest_nl_unb_var4, NULL},
    {FLAG_NO_INVERSE, FLAG_Eig_gest_nl_unb_var5, NULL},
    {FLAG_NO_INVERSE, NULL, FLAG_Eig_gest_nl_blk_var4},
    {FLAG_NO_INVERSE, NULL, FLAG_Eig_gest_nl_blk_var5},
};

static FLAG_Error reduce(const method *how, FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj B, FLAG_Dim nb)
{
    if (how->unblocked == NULL && how->blocked == NULL)
        return FLAG_Eig_gest(how->inv, uplo, A, B);
    if (uplo == FLAG_UPPER_TRIANGULAR) {
        A = FLAG_Obj_transposed(A);
        B = FLAG_Obj_transposed(B);
    }
    return how->blocked != NULL ? how->blocked(A, B, nb) : how->unblocked(A, B);
}

static dense random_factor(FLAG_Dim n)
{
    const dense L = scaled(1.0 / sqrt((double)n + 1.0), random_dense(n, n));
    for (FLAG_Dim i = 0; i < n; i++)
        at(L, i, i)->value = 2.0 + chance_real();
    return L;
}

static void try_pencil(const method *how, FLAG_Datatype type, FLAG_Uplo uplo, layout where,
                       FLAG_Dim n, FLAG_Dim nb)
{
    describe_case("method %td, %s, uplo %d, order %ld, nb = %ld, in %s", how - methods,
                  type_name(type), uplo, n, nb, layout_name(where));
    const operand *A = place(type, where, triangle_only(uplo, random_dense(n, n)));
    const operand *B = place(type, where, triangle_only(uplo, random_factor(n)));
    assert_success(reduce(how, uplo, A->view, B->view, nb));

    const FLAG_Uplo lower = FLAG_LOWER_TRIANGULAR;
    const dense F = triangular(uplo, FLAG_NONUNIT_DIAG, B->value);
    const dense L = uplo == lower ? F : adjoint(F), whole = hermitian(uplo, A->value);
    const dense C = how->inv == FLAG_INVERSE ? solved(lower, L, adjoint(solved(lower, L, whole)))
                                             : product(adjoint(L), product(whole, L));
    const dense result = fetch(A);
    const double error = one_norm(difference(hermitian(uplo, result), C));
    assert_that(error <= THRESHOLD * epsilon(type) * one_norm(C));
    for (FLAG_Dim i = 0; i < n; i++)
        assert_that(cimag(at(result, i, i)->value) == 0.0);
    assert_close("B", type, fetch(B), B->value);
    scratch_release();
}

TEST(every_method_type_and_triangle)
{
    static const FLAG_Dim block_sizes[] = {1, 5, 16, 100};
    for (const method *how = methods; how < methods + COUNT(methods); how++)
        FOR_EACH_TYPE (type)
            FOR_EACH_UPLO (uplo)
                try_pencil(how, type, uplo, backend_layout(), chance_between(17, 40),
                           CHANCE_PICK(block_sizes));
}

TEST(tiny_and_empty_pencils_in_every_layout)
{
    for (const method *how = methods; how < methods + COUNT(methods); how++)
        FOR_EACH_LAYOUT (where)
            try_pencil(how, any_type(), FLAG_LOWER_TRIANGULAR, where, chance_between(0, 4), 2);
}

TEST(batches)
{
    for (const method *how = methods; how < methods + COUNT(methods); how++)
        FOR_EACH_UPLO (uplo) {
            place_in_any_batches();
            try_pencil(how, any_type(), uplo, backend_layout(), 13, 4);
        }
}

TEST(the_default_on_several_blocks)
{
    const FLAG_Dim n = on_gpu() ? 4100 : 530;
    const FLAG_Uplo lower = FLAG_LOWER_TRIANGULAR;
    const FLAG_Obj L = scratch_object(FLAG_DOUBLE, n, n), A = random_object(FLAG_DOUBLE, n, n);
    assert_success(FLAG_Random_spd_matrix(lower, L));
    assert_success(FLAG_Chol(lower, L));
    assert_success(FLAG_Hermitianize(lower, A));
    for (FLAG_Inv inv = FLAG_NO_INVERSE; inv <= FLAG_INVERSE; inv++) {
        const FLAG_Obj C = duplicate(A), E = duplicate(A);
        assert_success(FLAG_Eig_gest(inv, lower, C, L));
        assert_success(FLAG_Eig_gest_diag(inv, E, L, scratch_object(FLAG_DOUBLE, n, n)));
        assert_success(FLAG_Axpy(FLAG_MINUS_ONE, C, E));
        assert_success(FLAG_Triangularize(lower, FLAG_NONUNIT_DIAG, C));
        assert_that(norm_by(FLAG_Norm1, E) <=
                    THRESHOLD * epsilon(FLAG_DOUBLE) * norm_by(FLAG_Norm1, C));
    }
}

TEST(a_singular_factor_or_a_nan_is_a_failure)
{
    const FLAG_Uplo lower = FLAG_LOWER_TRIANGULAR;
    const dense L = random_factor(6), A = random_dense(6, 6);
    const FLAG_Obj sound = place(FLAG_DOUBLE, any_layout(), L)->view;
    at(L, 3, 3)->value = 0.0;
    const FLAG_Obj singular = place(FLAG_DOUBLE, any_layout(), L)->view;
    const FLAG_Error error =
        FLAG_Eig_gest(FLAG_INVERSE, lower, place(FLAG_DOUBLE, any_layout(), A)->view, singular);
    assert_int_equal(FLAG_Status_index(), 4);
    assert_error(error, FLAG_ERROR_SINGULAR, "FLAG_Eig_gest");

    at(A, 4, 1)->value = NAN;
    for (FLAG_Inv inv = FLAG_NO_INVERSE; inv <= FLAG_INVERSE; inv++)
        assert_error(FLAG_Eig_gest(inv, lower, place(FLAG_DOUBLE, any_layout(), A)->view, sound),
                     FLAG_ERROR_SINGULAR, "FLAG_Eig_gest");
}

TEST(bad_arguments_write_nothing)
{
    const FLAG_Uplo lower = FLAG_LOWER_TRIANGULAR;
    const FLAG_Obj A = place(FLAG_DOUBLE, ODD_COLUMNS, random_dense(5, 5))->view;
    const FLAG_Obj B = place(FLAG_DOUBLE, ODD_COLUMNS, random_factor(6))->view;
    const FLAG_Obj S = place(FLAG_FLOAT, ODD_COLUMNS, random_factor(5))->view;
    const FLAG_Obj L = FLAG_Obj_view(B, 0, 0, 5, 5);
    for (const method *how = methods; how < methods + COUNT(methods); how++) {
        assert_error(reduce(how, lower, A, B, 2), FLAG_ERROR_SHAPE, "shape of A");
        assert_error(reduce(how, lower, A, S, 2), FLAG_ERROR_TYPE, "FLAG_FLOAT");
        assert_error(reduce(how, lower, A, A, 2), FLAG_ERROR_ARGUMENT, "overlap");
        if (how->blocked != NULL)
            assert_error(how->blocked(A, L, 0), FLAG_ERROR_ARGUMENT, "nb");
    }
    assert_error(FLAG_Eig_gest((FLAG_Inv)0, lower, A, L), FLAG_ERROR_ARGUMENT, "inv");
    check_operands();
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_method_type_and_triangle),
        library_test(tiny_and_empty_pencils_in_every_layout),
        library_test(batches),
        library_test(the_default_on_several_blocks),
        library_test(a_singular_factor_or_a_nan_is_a_failure),
        library_test(bad_arguments_write_nothing),
    };
    return RUN_TESTS(tests, argc, argv);
}
