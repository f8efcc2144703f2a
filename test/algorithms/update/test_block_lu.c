/* The block-LU update: random replacements against a fresh LU, bases that are singular or close to
   it, and calls that fail. */
#include <math.h>

#include "backend/backend.h"
#include "support/chance.h"
#include "support/element.h"
#include "support/harness.h"
#include "support/runtime/ledger.h"
#include "support/scratch.h"
#include "support/solvers/basis.h"

/* ---- Random replacements ---- */

TEST(thousands_of_replacements_of_all_four_kinds_match_a_fresh_lu)
{
    FOR_EACH_TYPE (type) {
        model s = model_of(type, random_dense(21, 45));
        walk(&s, 600);
        for (int k = 0; k < 4; k++)
            assert_that(s.cases[k / 2][k % 2] >= 50);
        assert_that(s.refactorizations <= (real_type(type) == FLAG_DOUBLE ? 2 : 120));
        scratch_release();
    }
}

TEST(any_order_and_any_number_of_right_hand_sides)
{
    const FLAG_Dim orders[] = {1, 2, 33, on_gpu() ? 300 : 70};
    for (size_t k = 0; k < COUNT(orders); k++) {
        model s = model_of(FLAG_DOUBLE, random_dense(orders[k], 3 * orders[k]));
        walk(&s, 140);
        check_solves(&s, 0);
        check_solves(&s, orders[k] < 100 ? 129 : 5);
        scratch_release();
    }
}

TEST(an_empty_basis_solves_and_has_no_position)
{
    FLAG_Block_LU *lu = NULL;
    const FLAG_Obj x = scratch_object(FLAG_DOUBLE, 0, 1);
    assert_success(FLAG_Block_LU_create(scratch_object(FLAG_DOUBLE, 0, 0), NULL, &lu));
    scratch_defer(release_block_lu, lu);
    assert_success(FLAG_Block_LU_btran(lu, x, x));
    assert_success(FLAG_Block_LU_enter(lu, x, x));
    assert_error(FLAG_Block_LU_replace(lu, 0, 0), FLAG_ERROR_ARGUMENT, "has 0 columns");
}

TEST(it_refactors_when_c_would_pass_the_limit)
{
    for (FLAG_Dim limit = 0; limit <= 4; limit += 2) {
        model s = model_of(FLAG_DOUBLE, random_dense(12, 30));
        assert_success(FLAG_Block_LU_set_limit(s.lu, limit));
        for (FLAG_Dim j = 0; j <= limit; j++) {
            assert_that(s.refactorizations == 0);
            replace(&s, j, 12 + j);
        }
        assert_that(s.refactorizations == 1);
        for (int step = 0; step < 60; step++) {
            replace_by_chance(&s);
            assert_that(FLAG_Block_LU_size(s.lu) <= limit);
        }
        check_solves(&s, 2);
    }
}

TEST(a_small_c_lasts_through_any_number_of_replacements)
{
    model s = model_of(FLAG_DOUBLE, random_dense(9, 10));
    assert_success(FLAG_Block_LU_set_limit(s.lu, 1));
    walk(&s, 200);
    assert_that(s.refactorizations == 0);
}

TEST(refactoring_resetting_and_a_new_limit_empty_c)
{
    model s = model_of(FLAG_COMPLEX, random_dense(8, 12));
    replace(&s, 3, 8);
    assert_success(FLAG_Block_LU_refactor(s.lu));
    assert_that(FLAG_Block_LU_size(s.lu) == 0 && FLAG_Block_LU_refactorizations(s.lu) == 1);
    check_solves(&s, 1);

    const FLAG_Dim labels[] = {70, 71, 72, 73, 74, 75, 76, -1};
    assert_success(FLAG_Block_LU_reset(s.lu, FLAG_Obj_view(s.pool->view, 0, 0, 8, 8), labels));
    const struct {
        FLAG_Dim column, position, label, size;
    } steps[] = {{8, 1, 1, 1}, {9, 7, 5, 2}, {1, 7, 71, 1}, {7, 2, -1, 2}};
    s.B = copy_of(window(s.pool->value, 0, 0, 8, 8));
    for (size_t k = 0; k < COUNT(steps); k++) {
        assert_success(enter(&s, steps[k].column));
        assert_success(FLAG_Block_LU_replace(s.lu, steps[k].position, steps[k].label));
        assign(window(s.B, 0, steps[k].position, 8, 1), pooled(&s, steps[k].column));
        assert_that(FLAG_Block_LU_size(s.lu) == steps[k].size);
    }
    check_solves(&s, 1);

    assert_success(FLAG_Block_LU_set_limit(s.lu, INT64_MAX));
    assert_that(FLAG_Block_LU_size(s.lu) == 0 && FLAG_Block_LU_refactorizations(s.lu) == 3);
    check_solves(&s, 1);
}

TEST(without_refinement_two_thirds_of_the_digits_stay)
{
    model s = model_of(FLAG_DOUBLE, random_dense(30, 70));
    assert_success(FLAG_Block_LU_set_refinement(s.lu, FLAG_NO_REFINE));
    for (int step = 0; step < 300; step++) {
        const FLAG_Dim label = any_nonbasic(&s);
        const FLAG_Obj a = FLAG_Obj_view(s.pool->view, 0, label, 30, 1);
        assert_success((step % 2 ? FLAG_Block_LU_btran : FLAG_Block_LU_ftran)(s.lu, a, s.x));
        const dense x = contents(s.x), M = step % 2 ? op(FLAG_TRANSPOSE, s.B) : s.B;
        const double residual = one_norm(difference(product(M, x), pooled(&s, label)));
        assert_that(residual <= pow(epsilon(FLAG_DOUBLE), 2.0 / 3) * one_norm(M) * one_norm(x));
        replace(&s, chance_between(0, 29), label);
    }
    assert_that(s.refactorizations <= 10);
}

TEST(a_replacement_reads_back_once_and_a_solve_never)
{
    model s = model_of(FLAG_DOUBLE, random_dense(10, 20));
    assert_success(FLAG_Reset_counts());
    ledger_open(NO_REFUSAL);
    for (FLAG_Dim j = 0; j < 5; j++) {
        assert_success(enter(&s, 10 + j));
        assert_success(FLAG_Block_LU_btran(s.lu, s.x, s.x));
        assert_success(FLAG_Block_LU_ftran(s.lu, s.x, s.x));
        assert_that(FLAG_Get_count(FLAG_COUNT_DOWNLOADS) == j);
        assert_success(FLAG_Block_LU_replace(s.lu, j, 10 + j));
        follow(&s, j, 10 + j);
    }
    const ledger taken = ledger_close();
    assert_that(on_gpu() || taken.requests == 0); /* a GPU's kernels may take scratch */
    assert_that(FLAG_Get_count(FLAG_COUNT_DOWNLOADS) == 5);
    assert_that(FLAG_Get_count(FLAG_COUNT_UPLOADS) == 0);
    check_solves(&s, 1);
}

/* ---- Singular bases ---- */

TEST(a_singular_replacement_is_refused_and_the_basis_stays)
{
    FOR_EACH_TYPE (type) {
        model s = model_of(type, random_dense(11, 25));
        for (int round = 0; round < 15; round++) {
            walk(&s, 5);
            const FLAG_Dim position = chance_between(0, 10), label = any_nonbasic(&s);
            const dense kept = copy_of(pooled(&s, label));
            const dense columns[] = {combination(&s, position, 0),
                                     window(s.B, 0, (position + 1) % 11, 11, 1), filled(11, 1, 0),
                                     filled(11, 1, NAN), filled(11, 1, INFINITY)};
            set_pooled(&s, label, columns[round % COUNT(columns)]);
            assert_success(enter(&s, label));
            const bool is_finite = isfinite(max_norm(pooled(&s, label)));
            assert_int_equal(FLAG_Status_clear(), is_finite ? FLAG_SUCCESS : FLAG_ERROR_SINGULAR);
            assert_error(FLAG_Block_LU_replace(s.lu, position, label), FLAG_ERROR_SINGULAR,
                         "singular");
            assert_that(FLAG_Block_LU_refactorizations(s.lu) == s.refactorizations);
            set_pooled(&s, label, kept);
        }
        walk(&s, 1);
        scratch_release();
    }
}

TEST(a_solution_that_is_not_finite_is_a_failure)
{
    const model s = model_of(FLAG_DOUBLE, MATRIX(2, 3, 1e-200, 0, 1, 0, 1e-200, 1));
    FLAG_Error (*const solves[])(FLAG_Block_LU *, FLAG_Obj, FLAG_Obj) = {
        FLAG_Block_LU_ftran, FLAG_Block_LU_btran, FLAG_Block_LU_enter};
    const double values[] = {1e200, NAN};
    for (size_t k = 0; k < 2 * COUNT(solves); k++) {
        const FLAG_Obj a = place(FLAG_DOUBLE, ODD_COLUMNS, MATRIX(2, 1, 1, values[k % 2]))->view;
        solves[k / 2](s.lu, a, s.x);
        assert_error(FLAG_Status(), FLAG_ERROR_SINGULAR, "");
    }
}

TEST(a_refused_column_can_take_another_position)
{
    model s = model_of(FLAG_DOUBLE, MATRIX(3, 4, 1, 0, 0, 2, 0, 1, 0, 0, 0, 0, 1, 4));
    assert_success(enter(&s, 3));
    assert_error(FLAG_Block_LU_replace(s.lu, 1, 3), FLAG_ERROR_SINGULAR, "singular");
    assert_success(FLAG_Block_LU_replace(s.lu, 2, 3));
    follow(&s, 2, 3);
    assert_success(enter(&s, 2));
    assert_close("x", FLAG_DOUBLE, contents(s.x), MATRIX(3, 1, -0.5, 0, 0.25));
}

TEST(solves_stay_accurate_into_and_out_of_a_nearly_singular_basis)
{
    for (int digits = 2; digits <= 11; digits++) {
        model s = model_of(FLAG_DOUBLE, random_dense(11, 25));
        walk(&s, 6);
        describe_case("a pivot of 1e-%d", digits);
        const FLAG_Dim position = chance_between(0, 10), label = any_nonbasic(&s);
        const FLAG_Dim left = s.labels[position];
        set_pooled(&s, label, combination(&s, position, pow(10, -digits)));
        replace(&s, position, label);
        check_solves(&s, 2);
        replace(&s, position, left);
        check_solves(&s, 2);
        assert_that(digits < 7 || s.refactorizations == 2);
        scratch_release();
    }
}

/* Each pivot passes, but the way through bases close to singular has spoilt the factors of C. */
TEST(a_large_residual_leads_to_refactoring)
{
    model s = model_of(FLAG_DOUBLE, random_dense(6, 14));
    assert_success(FLAG_Block_LU_set_refinement(s.lu, FLAG_NO_REFINE));
    for (FLAG_Dim j = 0; j < 5; j++) {
        set_pooled(&s, 6 + j, combination(&s, 0, 1e-2));
        replace(&s, 0, 6 + j);
    }
    for (FLAG_Dim j = 3; j >= 0; j--)
        replace(&s, 0, 6 + j);
    replace(&s, 0, 0);
    replace(&s, 1, 13);
    assert_that(s.refactorizations >= 1);
    assert_success(FLAG_Block_LU_set_refinement(s.lu, FLAG_REFINE));
    check_solves(&s, 1);
}

/* No one pivot is small enough to raise doubt, but together they leave so much noise in x that the
   zero of a dependent column looks like a pivot. */
TEST(a_basis_that_has_drifted_towards_singular_still_refuses_a_dependent_column)
{
    for (int round = 0; round < 10; round++) {
        model s = model_of(FLAG_DOUBLE, random_dense(6, 10));
        for (FLAG_Dim j = 0; j < 3; j++) {
            set_pooled(&s, 6 + j, combination(&s, 0, 3e-4));
            replace(&s, 0, 6 + j);
        }
        set_pooled(&s, 9, combination(&s, 0, 0));
        assert_success(enter(&s, 9));
        assert_error(FLAG_Block_LU_replace(s.lu, 0, 9), FLAG_ERROR_SINGULAR, "singular");
        check_solves(&s, 1);
        scratch_release();
    }
}

TEST(a_singular_basis_is_refused_from_the_start)
{
    model s = model_of(FLAG_DOUBLE, random_dense(2, 3));
    replace(&s, 0, 2);
    const dense bases[] = {filled(2, 2, 1), MATRIX(2, 2, 1, 1, 1, 1 + 0x1p-52), filled(2, 2, NAN)};
    for (size_t k = 0; k < COUNT(bases); k++) {
        const FLAG_Obj B = place(FLAG_DOUBLE, any_layout(), bases[k])->view;
        FLAG_Block_LU *lu = s.lu;
        assert_error(FLAG_Block_LU_create(B, NULL, &lu), FLAG_ERROR_SINGULAR, "singular");
        assert_null(lu);
        assert_error(FLAG_Block_LU_reset(s.lu, B, NULL), FLAG_ERROR_SINGULAR, "singular");
        check_solves(&s, 1);
    }
}

/* ---- Calls that fail ---- */

TEST(bad_arguments_are_named_and_change_nothing)
{
    model s = model_of(FLAG_DOUBLE, random_dense(4, 6));
    const FLAG_Obj wide = s.pool->view, two = FLAG_Obj_view(wide, 0, 0, 4, 2);
    const FLAG_Obj single = scratch_object(FLAG_FLOAT, 4, 4), low = FLAG_Obj_view(s.x, 0, 0, 3, 1);
    FLAG_Block_LU *lu = NULL;
    assert_error(FLAG_Block_LU_create(wide, NULL, &lu), FLAG_ERROR_SHAPE, "4 x 6");
    assert_error(FLAG_Block_LU_create(single, NULL, NULL), FLAG_ERROR_ARGUMENT, "lu");
    assert_error(FLAG_Block_LU_create(scratch_object(FLAG_INT, 2, 2), NULL, &lu), FLAG_ERROR_TYPE,
                 "B");
    assert_error(FLAG_Block_LU_reset(s.lu, wide, NULL), FLAG_ERROR_SHAPE, "4 x 6");
    assert_error(FLAG_Block_LU_reset(s.lu, single, NULL), FLAG_ERROR_TYPE, "the basis");
    assert_error(FLAG_Block_LU_set_limit(s.lu, -1), FLAG_ERROR_ARGUMENT, "limit is -1");
    assert_error(FLAG_Block_LU_set_refinement(s.lu, (FLAG_Refinement)0), FLAG_ERROR_ARGUMENT,
                 "refinement");
    assert_error(FLAG_Block_LU_ftran(s.lu, two, s.x), FLAG_ERROR_SHAPE, "FLAG_Block_LU_ftran");
    assert_error(FLAG_Block_LU_btran(s.lu, low, low), FLAG_ERROR_SHAPE, "3 x 1");
    assert_error(FLAG_Block_LU_btran(s.lu, single, single), FLAG_ERROR_TYPE, "the basis");
    assert_error(FLAG_Block_LU_enter(s.lu, two, two), FLAG_ERROR_SHAPE, "one column");

    assert_error(FLAG_Block_LU_replace(s.lu, 0, 4), FLAG_ERROR_ARGUMENT, "no column is entering");
    assert_success(enter(&s, 4));
    assert_error(FLAG_Block_LU_replace(s.lu, -1, 4), FLAG_ERROR_ARGUMENT, "position is -1");
    assert_error(FLAG_Block_LU_replace(s.lu, 4, 4), FLAG_ERROR_ARGUMENT, "position is 4");
    replace(&s, 0, 4);
    assert_error(FLAG_Block_LU_replace(s.lu, 1, 4), FLAG_ERROR_ARGUMENT, "no column is entering");
    check_solves(&s, 1);
}

TEST(no_call_takes_null_for_the_object)
{
    const FLAG_Obj x = scratch_object(FLAG_DOUBLE, 1, 1);
    assert_error(FLAG_Block_LU_reset(NULL, x, NULL), FLAG_ERROR_ARGUMENT, "lu");
    assert_error(FLAG_Block_LU_refactor(NULL), FLAG_ERROR_ARGUMENT, "lu");
    assert_error(FLAG_Block_LU_set_limit(NULL, 1), FLAG_ERROR_ARGUMENT, "lu");
    assert_error(FLAG_Block_LU_set_refinement(NULL, FLAG_REFINE), FLAG_ERROR_ARGUMENT, "lu");
    assert_error(FLAG_Block_LU_ftran(NULL, x, x), FLAG_ERROR_ARGUMENT, "lu");
    assert_error(FLAG_Block_LU_btran(NULL, x, x), FLAG_ERROR_ARGUMENT, "lu");
    assert_error(FLAG_Block_LU_enter(NULL, x, x), FLAG_ERROR_ARGUMENT, "lu");
    assert_error(FLAG_Block_LU_replace(NULL, 0, 0), FLAG_ERROR_ARGUMENT, "lu");
    assert_that(FLAG_Block_LU_size(NULL) == 0 && FLAG_Block_LU_refactorizations(NULL) == 0);
    assert_error(FLAG_Status(), FLAG_ERROR_ARGUMENT, "lu is NULL");
    assert_success(FLAG_Block_LU_free(NULL));
}

static FLAG_Error lu_unless(bool fails, flag_device *device, const flag_op *op)
{
    device->fault = "no memory for an LU";
    return fails ? FLAG_ERROR_MEMORY : ledger_true_lu(device, op);
}

static FLAG_Error lu_as_a_request(flag_device *device, const flag_op *op)
{
    return lu_unless(ledger_refuses(), device, op);
}

TEST(creation_without_memory_gives_no_object)
{
    const FLAG_Obj B = place(FLAG_DOUBLE, ALIGNED_COLUMNS, random_dense(5, 5))->view;
    long request = 0;
    for (bool struck = true; struck; request++) {
        FLAG_Block_LU *lu = NULL;
        describe_case("request %ld fails", request);
        ledger_open_with_lu(request, lu_as_a_request);
        const FLAG_Error outcome = FLAG_Block_LU_create(B, NULL, &lu);
        struck = ledger_close().requests > request;
        assert_that(outcome == FLAG_Status_clear() && struck == (lu == NULL));
        assert_that(outcome == (struck ? FLAG_ERROR_MEMORY : FLAG_SUCCESS));
        assert_success(FLAG_Block_LU_free(lu));
    }
    assert_that(request > 10);
}

TEST(a_call_without_memory_leaves_the_basis_as_it_was)
{
    for (int job = 0; job < 2; job++) {
        bool struck = true;
        for (long request = 0; struck; request++) {
            model s = model_of(FLAG_DOUBLE, random_dense(5, 8));
            assert_success(FLAG_Block_LU_set_limit(s.lu, 1));
            replace(&s, 0, 5);
            assert_success(enter(&s, 6));
            describe_case("job %d, request %ld fails", job, request);
            ledger_open_with_lu(request, lu_as_a_request);
            const FLAG_Error outcome =
                job == 0 ? FLAG_Block_LU_set_limit(s.lu, 3) : FLAG_Block_LU_replace(s.lu, 1, 6);
            struck = ledger_close().requests > request;
            assert_that(outcome == FLAG_Status_clear());
            assert_that(outcome == (struck ? FLAG_ERROR_MEMORY : FLAG_SUCCESS));
            if (struck)
                check_solves(&s, 1);
            scratch_release();
        }
    }
}

static long lu_count;

static FLAG_Error lu_but_the_first(flag_device *device, const flag_op *op)
{
    return lu_unless(lu_count++ == 0, device, op);
}

TEST(if_c_cannot_be_factored_the_next_solve_factors_the_basis)
{
    model s = model_of(FLAG_DOUBLE, random_dense(5, 7));
    for (FLAG_Dim step = 0; step < 64; step++)
        replace(&s, 0, 5 + step % 2);
    assert_success(enter(&s, 5));
    ledger_open_with_lu(NO_REFUSAL, lu_but_the_first);
    const FLAG_Error outcome = FLAG_Block_LU_replace(s.lu, 0, 5);
    ledger_close();
    assert_success(outcome);
    assert_that(lu_count > 0);
    follow(&s, 0, 5);
    check_solves(&s, 1);
    assert_that(FLAG_Block_LU_refactorizations(s.lu) == 1);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(thousands_of_replacements_of_all_four_kinds_match_a_fresh_lu),
        library_test(any_order_and_any_number_of_right_hand_sides),
        library_test(an_empty_basis_solves_and_has_no_position),
        library_test(it_refactors_when_c_would_pass_the_limit),
        library_test(a_small_c_lasts_through_any_number_of_replacements),
        library_test(refactoring_resetting_and_a_new_limit_empty_c),
        library_test(without_refinement_two_thirds_of_the_digits_stay),
        library_test(a_replacement_reads_back_once_and_a_solve_never),
        library_test(a_singular_replacement_is_refused_and_the_basis_stays),
        library_test(a_solution_that_is_not_finite_is_a_failure),
        library_test(a_refused_column_can_take_another_position),
        library_test(solves_stay_accurate_into_and_out_of_a_nearly_singular_basis),
        library_test(a_large_residual_leads_to_refactoring),
        library_test(a_basis_that_has_drifted_towards_singular_still_refuses_a_dependent_column),
        library_test(a_singular_basis_is_refused_from_the_start),
        library_test(bad_arguments_are_named_and_change_nothing),
        library_test(no_call_takes_null_for_the_object),
        library_test(creation_without_memory_gives_no_object),
        library_test(a_call_without_memory_leaves_the_basis_as_it_was),
        library_test(if_c_cannot_be_factored_the_next_solve_factors_the_basis),
    };
    return RUN_TESTS(tests, argc, argv);
}
