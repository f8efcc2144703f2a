/* Which of several errors is returned, kept and described. */
#include <string.h>

#include "support/harness.h"
#include "support/operand.h"
#include "support/scratch.h"

enum { ORDER = 6 };

static FLAG_Obj definite(void)
{
    const FLAG_Obj A = scratch_object(FLAG_DOUBLE, ORDER, ORDER);
    FLAG_Set_to_identity(A);
    return A;
}

/* Zero from that column of the diagonal on, so that every later step fails too. */
static FLAG_Obj failing_at(FLAG_Dim column)
{
    const FLAG_Obj A = definite();
    FLAG_Set(FLAG_ZERO, FLAG_Obj_view(A, 0, column - 1, ORDER, ORDER - column + 1));
    return A;
}

static FLAG_Obj pivots(FLAG_Dim length)
{
    return scratch_object(FLAG_INT, length, 1);
}

static void fail_at_column_two(void)
{
    assert_int_equal(FLAG_Chol(FLAG_LOWER_TRIANGULAR, failing_at(2)),
                     FLAG_ERROR_NOT_POSITIVE_DEFINITE);
}

static void assert_described(FLAG_Dim column, const char *words)
{
    assert_int_equal(FLAG_Status_index(), column);
    assert_non_null(strstr(FLAG_Status_message(), words));
}

TEST(a_later_algorithm_is_described_without_a_clear)
{
    fail_at_column_two();
    assert_int_equal(FLAG_LU_piv(failing_at(4), pivots(ORDER)), FLAG_ERROR_SINGULAR);
    assert_described(4, "FLAG_LU_piv: the matrix is singular at column 4");
    assert_int_equal(FLAG_Transpose(FLAG_Obj_view(definite(), 0, 0, 1, 2)), FLAG_ERROR_SHAPE);
    assert_described(0, "FLAG_Transpose");
    FLAG_Status_clear();
}

TEST(a_later_batch_is_described_with_its_member)
{
    const FLAG_Obj batch = scratch_batch(FLAG_DOUBLE, ORDER, ORDER, 3);
    FLAG_Copy(definite(), batch);
    FLAG_Copy(failing_at(5), FLAG_Obj_member(batch, 1));
    fail_at_column_two();
    assert_int_equal(FLAG_Chol(FLAG_LOWER_TRIANGULAR, batch), FLAG_ERROR_NOT_POSITIVE_DEFINITE);
    assert_int_equal(FLAG_Status_member(), 1);
    assert_described(5, "in member 1");
    fail_at_column_two();
    assert_int_equal(FLAG_Status_member(), -1);
    FLAG_Status_clear();
}

TEST(a_later_variant_returns_its_own_first_failure)
{
    FOR_EACH_STRATEGY (strategy) { /* under imp1 the variants nest */
        assert_success(FLAG_Set_strategy(strategy));
        fail_at_column_two();
        assert_int_equal(FLAG_LU_piv_blk_var5(failing_at(3), pivots(ORDER), 2),
                         FLAG_ERROR_SINGULAR);
        assert_described(3, "singular at column 3");
        assert_int_equal(FLAG_Chol_blk_var3(failing_at(4), 2), FLAG_ERROR_NOT_POSITIVE_DEFINITE);
        assert_described(4, "definite at column 4");
        FLAG_Status_clear();
    }
}

TEST(a_series_of_unchecked_calls_ends_in_its_first_error)
{
    fail_at_column_two();
    FLAG_LU_piv(failing_at(3), pivots(ORDER));
    FLAG_LU_nopiv_blk_var5(failing_at(4), 2);
    FLAG_Chol_leaf(failing_at(5));
    assert_error(FLAG_Status(), FLAG_ERROR_NOT_POSITIVE_DEFINITE, "FLAG_Chol:", "column 2");
}

TEST(a_good_variant_returns_an_earlier_failure_until_that_is_handled)
{
    fail_at_column_two();
    assert_int_equal(FLAG_Chol_blk_var1(definite(), 2), FLAG_ERROR_NOT_POSITIVE_DEFINITE);
    assert_described(2, "column 2");
    assert_success(FLAG_Chol_blk_var1(definite(), 2));
    assert_error(FLAG_Status(), FLAG_ERROR_NOT_POSITIVE_DEFINITE, "column 2");
}

TEST(a_handled_failure_makes_way_for_the_next)
{
    fail_at_column_two();
    assert_described(2, "column 2");
    FLAG_LU_piv(failing_at(3), pivots(ORDER));
    FLAG_LU_piv(failing_at(4), pivots(ORDER));
    assert_error(FLAG_Status(), FLAG_ERROR_SINGULAR, "column 3");
}

TEST(each_sync_delivers_a_new_asynchronous_failure)
{
    const FLAG_Obj A = failing_at(2), B = failing_at(5);
    assert_success(FLAG_Set_async(true));
    FLAG_Chol(FLAG_LOWER_TRIANGULAR, A);
    assert_int_equal(FLAG_Sync(), FLAG_ERROR_NOT_POSITIVE_DEFINITE);
    FLAG_LU_nopiv(B);
    assert_error(FLAG_Sync(), FLAG_ERROR_SINGULAR, "column 5");
}

TEST(an_object_that_found_no_memory_is_described_so)
{
    FLAG_Obj A;
    assert_int_equal(FLAG_Obj_create(FLAG_DOUBLE, 1 << 27, 1 << 27, &A), FLAG_ERROR_MEMORY);
    assert_int_equal(FLAG_Chol(FLAG_LOWER_TRIANGULAR, A), FLAG_ERROR_OBJECT);
    assert_described(0, "FLAG_Obj_create");
    FLAG_Status_clear();
}

TEST(variants_refuse_a_vector_of_the_wrong_length_before_they_write)
{
    static const struct {
        FLAG_Error (*unblocked)(FLAG_Obj, FLAG_Obj), (*blocked)(FLAG_Obj, FLAG_Obj, FLAG_Dim);
        FLAG_Datatype type;
    } variants[] = {{FLAG_LU_piv_unb_var3, FLAG_LU_piv_blk_var3, FLAG_INT},
                    {FLAG_LU_piv_unb_var4, FLAG_LU_piv_blk_var4, FLAG_INT},
                    {FLAG_LU_piv_unb_var5, FLAG_LU_piv_blk_var5, FLAG_INT},
                    {FLAG_Band_LU_unb_var5, FLAG_Band_LU_blk_var5, FLAG_INT},
                    {FLAG_QR_unb_var1, FLAG_QR_blk_var1, FLAG_DOUBLE},
                    {FLAG_QR_unb_var2, FLAG_QR_blk_var2, FLAG_DOUBLE},
                    {FLAG_QR_streams, FLAG_QR_tsqr, FLAG_DOUBLE},
                    {FLAG_Band_QR_unb_var2, FLAG_Band_QR_blk_var2, FLAG_DOUBLE}};
    const FLAG_Obj A = place(FLAG_DOUBLE, ODD_COLUMNS, filled(ORDER, ORDER, 3))->view;
    for (size_t k = 0; k < COUNT(variants); k++) {
        for (FLAG_Dim length = ORDER - 1; length <= ORDER + 1; length += 2) {
            const FLAG_Obj v = place(variants[k].type, ODD_COLUMNS, filled(length, 1, 7))->view;
            assert_error(variants[k].unblocked(A, v), FLAG_ERROR_SHAPE, "the diagonal of A");
            assert_error(variants[k].blocked(A, v, 2), FLAG_ERROR_SHAPE, "the diagonal of A");
        }
    }
    check_operands();
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_later_algorithm_is_described_without_a_clear),
        library_test(a_later_batch_is_described_with_its_member),
        library_test(a_later_variant_returns_its_own_first_failure),
        library_test(a_series_of_unchecked_calls_ends_in_its_first_error),
        library_test(a_good_variant_returns_an_earlier_failure_until_that_is_handled),
        library_test(a_handled_failure_makes_way_for_the_next),
        library_test(each_sync_delivers_a_new_asynchronous_failure),
        library_test(an_object_that_found_no_memory_is_described_so),
        library_test(variants_refuse_a_vector_of_the_wrong_length_before_they_write),
    };
    return RUN_TESTS(tests, argc, argv);
}
