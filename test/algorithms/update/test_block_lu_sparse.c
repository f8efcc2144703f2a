/* The block-LU update with a sparse basis. */
#include <math.h>

#include "support/chance.h"
#include "support/harness.h"
#include "support/runtime/ledger.h"
#include "support/scratch.h"
#include "support/solvers/basis.h"
#include "support/sparse.h"

/* Its first basis has a large element in each row and column, off the diagonal. */
static model sparse_model(FLAG_Dim m, FLAG_Dim n, FLAG_Dim per_column)
{
    const dense pool = random_sparse(m, n, per_column);
    for (FLAG_Dim j = 0; j < n; j++)
        at(pool, (j + 3) % m, j)->value = 2;
    return model_in_form(true, FLAG_DOUBLE, pool);
}

TEST(a_sparse_basis_takes_replacements_of_all_four_kinds)
{
    model s = sparse_model(21, 45, 3);
    walk(&s, 600);
    for (int k = 0; k < 4; k++)
        assert_that(s.cases[k / 2][k % 2] >= 10);
    assert_that(s.refactorizations <= 80);
}

/* From a permuted triangle to one full block. */
TEST(a_sparse_basis_may_have_any_order_and_any_blocks)
{
    const FLAG_Dim shapes[][2] = {{1, 1}, {2, 1}, {9, 0}, {33, 33}, {70, 1}, {90, 2}};
    for (size_t k = 0; k < COUNT(shapes); k++) {
        model s = sparse_model(shapes[k][0], 3 * shapes[k][0], shapes[k][1]);
        check_solves(&s, 9);
        walk(&s, 70);
        check_solves(&s, 0);
        check_solves(&s, 9);
        scratch_release();
    }
    const model empty = model_in_form(true, FLAG_DOUBLE, filled(0, 0, 0));
    assert_success(FLAG_Block_LU_ftran(empty.lu, empty.x, empty.x));
}

TEST(a_sparse_basis_refuses_what_is_singular_and_stays)
{
    model s = sparse_model(11, 25, 3);
    for (int round = 0; round < 15; round++) {
        walk(&s, 5);
        const FLAG_Dim position = chance_between(0, 10), label = any_nonbasic(&s);
        const dense kept = copy_of(pooled(&s, label)), singular = copy_of(s.B);
        const dense columns[] = {combination(&s, position, 0),
                                 window(s.B, 0, (position + 1) % 11, 11, 1), filled(11, 1, 0),
                                 filled(11, 1, NAN), filled(11, 1, INFINITY)};
        set_pooled(&s, label, columns[round % COUNT(columns)]);
        assert_success(enter(&s, label));
        FLAG_Status_clear();
        assert_error(FLAG_Block_LU_replace(s.lu, position, label), FLAG_ERROR_SINGULAR, "singular");
        assign(window(singular, 0, position, 11, 1), columns[round % 3]);
        assert_error(FLAG_Block_LU_reset(s.lu, sparse_object(FLAG_DOUBLE, singular), NULL),
                     FLAG_ERROR_SINGULAR, "singular");
        set_pooled(&s, label, kept);
    }
    walk(&s, 1);
}

/* The search for a diagonal settles for the small elements. Each would do as a pivot, and together
   they let the first column grow until no digit of a solution is right. */
TEST(a_sparse_basis_is_accurate_where_small_pivots_would_grow)
{
    enum { M = 40 };
    const dense B = with_diagonal(0.3, filled(M, M, 0));
    at(B, 0, 0)->value = 1.3;
    for (FLAG_Dim j = 1; j < M; j++) {
        at(B, j, 0)->value = 0.7;
        at(B, j - 1, j)->value = 1.1;
    }
    const model s = model_in_form(true, FLAG_DOUBLE, B);
    assert_success(FLAG_Block_LU_set_refinement(s.lu, FLAG_NO_REFINE));
    check_solves(&s, 2);
}

TEST(either_form_starts_again_from_the_other)
{
    for (int is_sparse = 0; is_sparse < 2; is_sparse++) {
        model s = model_in_form(is_sparse, FLAG_DOUBLE, random_dense(6, 8));
        replace(&s, 2, 7);
        const operand *B = place(FLAG_DOUBLE, any_layout(), random_dense(6, 6));
        s.B = B->value;
        assert_success(
            FLAG_Block_LU_reset(s.lu, is_sparse ? B->view : sparse_object(FLAG_DOUBLE, s.B), NULL));
        check_solves(&s, 2);
    }
    FLAG_Block_LU *lu = NULL;
    assert_error(FLAG_Block_LU_create(sparse_object(FLAG_FLOAT, identity(2, 2)), NULL, &lu),
                 FLAG_ERROR_TYPE, "a sparse B must be of FLAG_DOUBLE");
}

TEST(a_sparse_basis_without_memory_stays_as_it_was)
{
    bool struck = true;
    for (long request = 0; struck; request++) {
        model s = model_in_form(true, FLAG_DOUBLE, random_dense(5, 8));
        assert_success(FLAG_Block_LU_set_limit(s.lu, 1));
        replace(&s, 0, 5);
        assert_success(enter(&s, 6));
        describe_case("request %ld fails", request);
        ledger_open(request);
        const FLAG_Error outcome = FLAG_Block_LU_set_limit(s.lu, 3);
        struck = ledger_close().requests > request;
        assert_that(outcome == FLAG_Status_clear());
        assert_that(outcome == (struck ? FLAG_ERROR_MEMORY : FLAG_SUCCESS));
        check_solves(&s, 1);
        scratch_release();
    }
}

/* A dense basis of this order would take 320 GB. B is the identity, less half of a permutation with
   cycles of four. */
TEST(a_sparse_basis_may_be_huge)
{
    enum { M = 200000 };
    FLAG_Dim *starts = scratch_memory((M + 1) * sizeof *starts);
    FLAG_Dim *rows = scratch_memory(sizeof *rows * 2 * M);
    double *values = scratch_memory(sizeof *values * 2 * M);
    for (FLAG_Dim k = 0; k < (FLAG_Dim)2 * M; k++) {
        starts[k / 2 + 1] = k + 1;
        rows[k] = k / 8 * 4 + (k / 2 + k % 2) % 4;
        values[k] = k % 2 ? -0.5 : 1;
    }
    FLAG_Obj B;
    FLAG_Block_LU *lu = NULL;
    assert_success(FLAG_Sparse_create(FLAG_DOUBLE, M, M, starts, rows, values, &B));
    assert_success(FLAG_Block_LU_create(B, NULL, &lu));
    scratch_defer(release_block_lu, lu);
    assert_success(FLAG_Obj_free(&B));

    const FLAG_Obj x = scratch_object(FLAG_DOUBLE, M, 1);
    assert_success(FLAG_Set(FLAG_ONE, x));
    assert_success(FLAG_Block_LU_enter(lu, x, x));
    assert_close("x", FLAG_DOUBLE, contents(FLAG_Obj_view(x, M - 2, 0, 2, 1)), MATRIX(2, 1, 2, 2));
    assert_success(FLAG_Block_LU_replace(lu, 1, -1));
    assert_success(FLAG_Set(FLAG_ONE, x));
    assert_success(FLAG_Block_LU_ftran(lu, x, x));
    assert_that(distance(contents(FLAG_Obj_view(x, 0, 0, 3, 1)), MATRIX(3, 1, 0, 1, 0)) < 1e-14);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_sparse_basis_takes_replacements_of_all_four_kinds),
        library_test(a_sparse_basis_may_have_any_order_and_any_blocks),
        library_test(a_sparse_basis_refuses_what_is_singular_and_stays),
        library_test(a_sparse_basis_is_accurate_where_small_pivots_would_grow),
        library_test(either_form_starts_again_from_the_other),
        library_test(a_sparse_basis_without_memory_stays_as_it_was),
        library_test(a_sparse_basis_may_be_huge),
    };
    return RUN_TESTS(tests, argc, argv);
}
