/* Moving elements between host buffers and objects, counting the moves, and printing. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/harness.h"
#include "support/operand.h"
#include "support/scratch.h"

static dense any_values(FLAG_Dim m, FLAG_Dim n)
{
    return scaled(1000, random_dense(m, n)); /* large enough to be distinct integers too */
}

static void whole_view_there_and_back(FLAG_Datatype type, layout where, FLAG_Dim m, FLAG_Dim n)
{
    describe_case("%s, %ld x %ld, %s", type_name(type), m, n, layout_name(where));
    const dense values = any_values(m, n);
    operand *A = place(type, where, filled(m, n, NAN));
    void *there = poisoned_buffer(type, m * n + 1), *back = poisoned_buffer(type, m * n + 1);
    FOR_EACH_ENTRY (i, j, values) {
        store(type, there, i + j * m, at(values, i, j)->value);
        at(A->expected, i, j)->value = load(type, there, i + j * m);
    }
    assert_success(FLAG_Obj_set_from_buffer(there, &A->view));
    assert_success(FLAG_get_from_Obj(&A->view, back));
    assert_memory_equal(there, back, (size_t)(m * n + 1) * type_size(type));
    check_operands();
    scratch_release();
}

TEST(whole_views_go_there_and_back)
{
    FOR_EACH_LAYOUT (where) {
        for (FLAG_Datatype type = FLAG_FLOAT; type <= FLAG_INT; type++)
            whole_view_there_and_back(type, where, chance_between(2, 40), chance_between(2, 40));
        for (FLAG_Dim thin = 0; thin <= 1; thin++) {
            whole_view_there_and_back(any_type(), where, thin, 5);
            whole_view_there_and_back(any_type(), where, 5, thin);
        }
    }
}

TEST(large_views_go_there_and_back)
{
    whole_view_there_and_back(FLAG_DOUBLE_COMPLEX, ODD_COLUMNS, 1100, 1001);
    whole_view_there_and_back(FLAG_FLOAT, ODD_ROWS, 3, 70000);
}

/* H is an operand in host memory, so that the gaps in its buffer are checked too. */
static void move_a_block(FLAG_Datatype type, FLAG_Trans trans, layout where, bool up)
{
    const layout buffer_layout = (layout)chance_between(HOST_COLUMNS, HOST_STRIDED);
    const FLAG_Dim m = chance_between(1, 9), n = chance_between(1, 9);
    const FLAG_Dim i = chance_between(0, 3), j = chance_between(0, 3);
    describe_case("%s, %s, trans %d, at (%ld, %ld)", up ? "up" : "down", type_name(type), trans, i,
                  j);
    const operand *A = place(type, where, any_values(12, 13));
    operand *H = place(type, buffer_layout, any_values(m, n));
    operand *block = transposes(trans) ? block_of(A, i, j, n, m) : block_of(A, i, j, m, n);
    void *buffer = FLAG_Obj_buffer_at_view(H->view);
    const FLAG_Dim rs = FLAG_Obj_row_stride(H->view), cs = FLAG_Obj_col_stride(H->view);
    if (up) {
        expect(block, op(trans, H->value));
        assert_success(FLAG_Copy_buffer_to_object(trans, m, n, buffer, rs, cs, i, j, A->view));
    } else {
        expect(H, op(trans, block->value));
        assert_success(FLAG_Copy_object_to_buffer(trans, i, j, A->view, m, n, buffer, rs, cs));
    }
    check_operands();
    scratch_release();
}

TEST(blocks_move_in_every_form)
{
    for (FLAG_Datatype type = FLAG_FLOAT; type <= FLAG_INT; type++)
        for (FLAG_Trans trans = FLAG_NO_TRANSPOSE; trans <= FLAG_CONJ_NO_TRANSPOSE; trans++)
            FOR_EACH_LAYOUT (where) {
                move_a_block(type, trans, where, true);
                move_a_block(type, trans, where, false);
            }
}

TEST(bad_transfers_write_nothing)
{
    const FLAG_Trans plain = FLAG_NO_TRANSPOSE;
    const FLAG_Obj A = place(FLAG_DOUBLE, ODD_COLUMNS, random_dense(3, 4))->view;
    const FLAG_Obj H = place(FLAG_DOUBLE, HOST_COLUMNS, random_dense(20, 1))->view;
    void *h = FLAG_Obj_buffer_at_view(H);
    assert_error(FLAG_Copy_buffer_to_object(plain, 2, 2, h, 1, 2, 2, 0, A), FLAG_ERROR_SHAPE,
                 "FLAG_Copy_buffer_to_object", "2 x 2", "A is 3 x 4");
    assert_error(FLAG_Copy_object_to_buffer(FLAG_TRANSPOSE, 0, 0, A, 3, 4, h, 1, 3),
                 FLAG_ERROR_SHAPE, "FLAG_Copy_object_to_buffer");
    assert_error(FLAG_Copy_object_to_buffer(plain, -1, 0, A, 1, 1, h, 1, 1), FLAG_ERROR_SHAPE,
                 "-1");
    assert_error(FLAG_Copy_object_to_buffer(plain, 0, 0, A, 3, 4, h, 1, 2), FLAG_ERROR_ARGUMENT,
                 "strides");
    assert_error(FLAG_Obj_set_from_buffer(NULL, &A), FLAG_ERROR_ARGUMENT, "buffer is NULL");
    assert_error(FLAG_get_from_Obj(NULL, h), FLAG_ERROR_ARGUMENT, "A is NULL");
    assert_error(FLAG_Obj_get_scalar(A, h, NULL), FLAG_ERROR_SHAPE, "1 x 1", "3 x 4");
    check_operands();
}

TEST(scalars_of_every_type_can_be_read)
{
    for (FLAG_Datatype type = FLAG_FLOAT; type <= FLAG_INT; type++)
        FOR_EACH_LAYOUT (where) {
            const operand *alpha = place(type, where, any_values(1, 1));
            double re = NAN, im = NAN;
            assert_success(FLAG_Obj_get_scalar(alpha->view, &re, &im));
            assert_that(re + im * I == at(alpha->value, 0, 0)->value);
        }
}

static void assert_counts(int64_t uploads, int64_t bytes_up, int64_t downloads, int64_t bytes_down)
{
    assert_int_equal(FLAG_Get_count(FLAG_COUNT_UPLOADS), uploads);
    assert_int_equal(FLAG_Get_count(FLAG_COUNT_BYTES_UP), bytes_up);
    assert_int_equal(FLAG_Get_count(FLAG_COUNT_DOWNLOADS), downloads);
    assert_int_equal(FLAG_Get_count(FLAG_COUNT_BYTES_DOWN), bytes_down);
}

TEST(transfers_are_counted_and_operations_make_none)
{
    float buffer[15] = {1};
    const FLAG_Obj A = scratch_object(FLAG_FLOAT, 3, 5), corner = FLAG_Obj_view(A, 0, 0, 1, 1);
    assert_success(FLAG_Obj_set_from_buffer(buffer, &A));
    assert_counts(1, 60, 0, 0);
    assert_success(FLAG_Copy_object_to_buffer(FLAG_TRANSPOSE, 1, 1, A, 3, 2, buffer, 1, 3));
    assert_counts(1, 60, 1, 24);
    assert_success(FLAG_Reset_counts());
    assert_success(FLAG_Norm1(A, corner));
    assert_success(FLAG_Scal(corner, A));
    assert_success(FLAG_Random_matrix(A));
    assert_counts(0, 0, 0, 0);
}

static const char *shown(FLAG_Obj A, const char *format)
{
    char *text = NULL;
    size_t length = 0;
    FILE *file = open_memstream(&text, &length);
    assert_that(file != NULL);
    FLAG_Obj_fshow(file, "A = [", A, format, "];");
    assert_int_equal(fclose(file), 0);
    scratch_defer(free, text);
    return text;
}

TEST(matrices_print_by_rows)
{
    const dense values = MATRIX(2, 3, 1, 2, 3, -4, 5, 6);
    FOR_EACH_LAYOUT (where)
        assert_string_equal(shown(place(FLAG_FLOAT, where, values)->view, "%4.1f"),
                            "A = [\n 1.0  2.0  3.0\n-4.0  5.0  6.0\n];\n");
    assert_string_equal(shown(place(FLAG_INT, ODD_ROWS, values)->view, "%d"),
                        "A = [\n1 2 3\n-4 5 6\n];\n");
    const dense column = scaled(1 + 2 * I, MATRIX(2, 1, 1, -3));
    assert_string_equal(shown(place(FLAG_COMPLEX, ODD_ROWS, column)->view, "%g"),
                        "A = [\n1 + 2i\n-3 - 6i\n];\n");
    assert_string_equal(shown(scratch_object(FLAG_DOUBLE, 0, 3), "%g"), "A = [\n];\n");
    assert_string_equal(shown(FLAG_ONE_HALF, "%g%%"), "A = [\n0.5%\n];\n");

    double members[] = {1, 2, -1, 3, 4};
    assert_string_equal(shown(scratch_attached_batch(FLAG_DOUBLE, 1, 2, 2, members, 1, 1, 3), "%g"),
                        "A = [\nmember 0:\n1 2\nmember 1:\n3 4\n];\n");
    const FLAG_Obj ones = scratch_batch(FLAG_FLOAT, 2, 2, 2);
    assert_success(FLAG_Set(FLAG_ONE, ones));
    assert_string_equal(shown(FLAG_Obj_as_band(ones, 1, 0), "%g"),
                        "A = [\nmember 0:\n1 0\n1 1\nmember 1:\n1 0\n1 1\n];\n");
    assert_string_equal(shown(scratch_batch(FLAG_INT, 2, 2, 0), "%d"), "A = [\n];\n");
}

TEST(a_format_that_does_not_suit_prints_nothing)
{
    static const char *const formats[] = {"%s", "%n", "%d", "%f %f", "%*f", "%Lf", "%", "plain"};
    const FLAG_Obj A = place(FLAG_DOUBLE, ODD_COLUMNS, filled(1, 1, 1))->view;
    for (size_t i = 0; i < COUNT(formats); i++) {
        assert_string_equal(shown(A, formats[i]), "");
        assert_error(FLAG_Status(), FLAG_ERROR_ARGUMENT, "FLAG_Obj_fshow", formats[i]);
    }
}

TEST(a_full_disk_is_an_error)
{
    FILE *full = fopen("/dev/full", "w");
    assert_that(full != NULL);
    const FLAG_Error error = FLAG_Obj_fshow(full, "", FLAG_ONE, "%g", "");
    fclose(full);
    assert_error(error, FLAG_ERROR_FILE, "FLAG_Obj_fshow");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(whole_views_go_there_and_back),
        library_test(large_views_go_there_and_back),
        library_test(blocks_move_in_every_form),
        library_test(bad_transfers_write_nothing),
        library_test(scalars_of_every_type_can_be_read),
        library_test(transfers_are_counted_and_operations_make_none),
        library_test(matrices_print_by_rows),
        library_test(a_format_that_does_not_suit_prints_nothing),
        library_test(a_full_disk_is_an_error),
    };
    return RUN_TESTS(tests, argc, argv);
}
