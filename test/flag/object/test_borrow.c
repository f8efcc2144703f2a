/* The caller's memory as matrices of a workspace. An object's buffer stands for that memory. */
#include <flag/borrow.h>

#include "support/harness.h"

static void *buffer_with(FLAG_Workspace *work, FLAG_Dim count, const double *values)
{
    const FLAG_Obj memory = FLAG_Workspace_matrix(work, FLAG_DOUBLE, count, 1);
    assert_success(FLAG_Obj_set_from_buffer(values, &memory));
    return FLAG_Obj_buffer_at_view(memory);
}

static void a_matrix_and_its_band_are_the_callers_elements(void **state)
{
    (void)state;
    const FLAG_Dim before = FLAG_Obj_live_count(NULL, NULL);
    FLAG_Workspace work = FLAG_Workspace_begin();
    void *buffer = buffer_with(&work, 4, (double[]){1, 2, 3, 4});
    const FLAG_Obj by_rows = FLAG_Borrow_matrix(&work, FLAG_DOUBLE, 2, 2, buffer, 2, 1);
    const FLAG_Obj band = FLAG_Borrow_band(&work, FLAG_Obj_transposed(by_rows), 1, 0);
    double found[4];
    assert_success(FLAG_get_from_Obj(&by_rows, found));
    assert_that(found[0] == 1 && found[1] == 3 && found[2] == 2 && found[3] == 4);
    assert_success(FLAG_get_from_Obj(&band, found));
    assert_that(found[0] == 1 && found[1] == 2 && found[2] == 0 && found[3] == 3);
    assert_false(FLAG_Obj_is_batch(band));
    assert_success(FLAG_Workspace_end(&work));
    assert_int_equal(FLAG_Obj_live_count(NULL, NULL), before);
}

static void a_batch_keeps_its_status_in_a_matrix(void **state)
{
    (void)state;
    FLAG_Workspace work = FLAG_Workspace_begin();
    void *buffer = buffer_with(&work, 3, (double[]){4, -1, 9});
    const FLAG_Obj A = FLAG_Borrow_batch(&work, FLAG_DOUBLE, 1, 1, 3, buffer, 1, 1, 1);
    const FLAG_Obj S = FLAG_Workspace_matrix(&work, FLAG_INT, FLAG_STATUS_WORDS, 3);
    assert_success(FLAG_Set(FLAG_ZERO, S));
    assert_success(FLAG_Borrow_status(A, S));
    assert_error(FLAG_Borrow_status(A, S), FLAG_ERROR_OBJECT, "keep no status");
    assert_error(FLAG_Chol(FLAG_LOWER_TRIANGULAR, A), FLAG_ERROR_NOT_POSITIVE_DEFINITE, "member 1");
    int32_t words[3][FLAG_STATUS_WORDS];
    assert_success(FLAG_get_from_Obj(&S, words));
    assert_that(words[0][0] == FLAG_SUCCESS && words[2][0] == FLAG_SUCCESS);
    assert_that(words[1][0] == FLAG_ERROR_NOT_POSITIVE_DEFINITE && words[1][2] == 1);
    assert_success(FLAG_Workspace_end(&work));
}

static void bad_requests_are_refused(void **state)
{
    (void)state;
    const FLAG_Dim before = FLAG_Obj_live_count(NULL, NULL);
    FLAG_Workspace work = FLAG_Workspace_begin();
    void *buffer = buffer_with(&work, 4, (double[]){1, 2, 3, 4});
    FLAG_Borrow_matrix(&work, FLAG_DOUBLE, 2, 2, buffer, 1, 1);
    assert_error(FLAG_Status(), FLAG_ERROR_ARGUMENT, "strides");
    FLAG_Borrow_matrix(NULL, FLAG_DOUBLE, 2, 2, buffer, 1, 2);
    assert_error(FLAG_Status(), FLAG_ERROR_ARGUMENT, "work");
    FLAG_Borrow_batch(&work, FLAG_DOUBLE, 2, 1, 2, buffer, 1, 2, 1);
    assert_error(FLAG_Status(), FLAG_ERROR_ARGUMENT, "share an element");

    const FLAG_Obj A = FLAG_Borrow_batch(&work, FLAG_DOUBLE, 2, 1, 2, buffer, 1, 2, 2);
    FLAG_Borrow_band(&work, A, 1, 1);
    assert_error(FLAG_Status(), FLAG_ERROR_SHAPE, "kl + ku + 1");
    const FLAG_Obj S = FLAG_Workspace_matrix(&work, FLAG_INT, FLAG_STATUS_WORDS, 1);
    assert_error(FLAG_Borrow_status(A, S), FLAG_ERROR_ARGUMENT, "4 x 2");
    assert_error(FLAG_Borrow_status(FLAG_Obj_members(A, 1, 1), S), FLAG_ERROR_OBJECT, "whole");
    assert_success(FLAG_Workspace_end(&work));
    assert_int_equal(FLAG_Obj_live_count(NULL, NULL), before);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_matrix_and_its_band_are_the_callers_elements),
        library_test(a_batch_keeps_its_status_in_a_matrix),
        library_test(bad_requests_are_refused),
    };
    return RUN_TESTS(tests, argc, argv);
}
