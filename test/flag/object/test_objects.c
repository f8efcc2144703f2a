/* Making, attaching, viewing, querying and freeing objects. */
#include "support/element.h"
#include "support/harness.h"
#include "support/operand.h"
#include "support/scratch.h"

TEST(queries_describe_an_object)
{
    for (FLAG_Datatype type = FLAG_FLOAT; type <= FLAG_INT; type++) {
        const FLAG_Obj A = scratch_object(type, 301, 4);
        assert_that(FLAG_Obj_length(A) == 301 && FLAG_Obj_width(A) == 4);
        assert_that(FLAG_Obj_max_dim(A) == 301 && FLAG_Obj_min_dim(A) == 4);
        assert_that(FLAG_Obj_row_offset(A) == 0 && FLAG_Obj_col_offset(A) == 0);
        assert_that(FLAG_Obj_row_stride(A) == 1 && FLAG_Obj_col_stride(A) >= 301);
        assert_non_null(FLAG_Obj_buffer_at_view(A));
        assert_int_equal(FLAG_Obj_datatype(A), type);
        assert_int_equal(FLAG_Obj_datatype_proj_to_real(A), real_type(type));
        assert_int_equal(FLAG_Obj_is_complex(A), is_complex(type));
        assert_int_equal(FLAG_Obj_datatype_size(type), type_size(type));

        const FLAG_Obj T = FLAG_Obj_transposed(A);
        assert_that(FLAG_Obj_length(T) == 4 && FLAG_Obj_width(T) == 301);
        assert_that(FLAG_Obj_row_stride(T) == FLAG_Obj_col_stride(A));
        assert_that(FLAG_Obj_col_stride(T) == 1);
    }
    assert_int_equal(FLAG_Obj_datatype(FLAG_ONE), FLAG_CONSTANT);
    assert_int_equal(FLAG_Obj_datatype_size(FLAG_CONSTANT), 0);
}

TEST(copies_take_the_type_and_the_shape_of_op_a)
{
    FOR_EACH_TYPE (type)
        for (FLAG_Trans trans = FLAG_NO_TRANSPOSE; trans <= FLAG_CONJ_NO_TRANSPOSE; trans++) {
            const operand *A = place(type, any_layout(), random_dense(3, 5));
            const dense wanted = op(trans, A->value);
            FLAG_Obj B;
            assert_success(FLAG_Obj_create_conf_to(trans, A->view, &B));
            assert_that(FLAG_Obj_length(B) == wanted.m && FLAG_Obj_width(B) == wanted.n);
            assert_that(FLAG_Obj_datatype(B) == type);
            assert_success(FLAG_Obj_free(&B));

            assert_success(FLAG_Obj_create_copy_of(trans, A->view, &B));
            assert_close("the copy", type, contents(B), wanted);
            assert_success(FLAG_Set(FLAG_ZERO, B));
            assert_success(FLAG_Obj_free(&B));
            check_operands();
            scratch_release();
        }
}

TEST(views_of_views_share_their_elements)
{
    FOR_EACH_LAYOUT (where) {
        operand *A = place(any_type(), where, random_dense(8, 9));
        const FLAG_Obj flipped = FLAG_Obj_transposed(FLAG_Obj_view(A->view, 1, 2, 6, 7));
        const FLAG_Obj inner = FLAG_Obj_view(flipped, 3, 1, 2, 4);
        assert_that(FLAG_Obj_row_offset(inner) == 0 && FLAG_Obj_col_offset(inner) == 0);
        assert_success(FLAG_Set(FLAG_TWO, inner));
        assign(window(A->expected, 2, 5, 4, 2), filled(4, 2, 2));
    }
    check_operands();
}

TEST(a_view_must_lie_inside)
{
    static const FLAG_Dim outside[][4] = {{-1, 0, 1, 1}, {0, 0, 4, 1},         {2, 2, 1, 3},
                                          {0, 0, -1, 1}, {1, 0, INT64_MAX, 1}, {4, 0, 0, 0}};
    const FLAG_Obj A = scratch_object(FLAG_FLOAT, 3, 4);
    assert_success(FLAG_Set(FLAG_ONE, FLAG_Obj_view(A, 3, 4, 0, 0)));
    for (size_t k = 0; k < COUNT(outside); k++) {
        const FLAG_Dim *block = outside[k];
        const FLAG_Obj view = FLAG_Obj_view(A, block[0], block[1], block[2], block[3]);
        assert_error(FLAG_Status(), FLAG_ERROR_SHAPE, "FLAG_Obj_view", "3 x 4");
        assert_error(FLAG_Set(FLAG_ONE, view), FLAG_ERROR_OBJECT, "FLAG_Set");
    }
}

TEST(constants_have_their_values)
{
    const FLAG_Obj constants[] = {FLAG_MINUS_TWO, FLAG_MINUS_ONE, FLAG_MINUS_ONE_HALF,
                                  FLAG_ZERO,      FLAG_ONE_HALF,  FLAG_ONE,
                                  FLAG_TWO};
    static const double values[] = {-2, -1, -0.5, 0, 0.5, 1, 2};
    for (size_t i = 0; i < COUNT(constants); i++) {
        double re = 9, im = 9;
        assert_success(FLAG_Obj_get_scalar(constants[i], &re, &im));
        assert_that(re == values[i] && im == 0);
    }
    assert_error(FLAG_Scal(FLAG_TWO, FLAG_ONE), FLAG_ERROR_OBJECT, "FLAG_Scal", "constant");
}

TEST(bad_sizes_leave_a_handle_that_is_refused)
{
    static const struct {
        FLAG_Dim m, n;
        FLAG_Datatype type;
        FLAG_Error code;
    } requests[] = {
        {-1, 2, FLAG_DOUBLE, FLAG_ERROR_ARGUMENT},
        {2, 2, FLAG_CONSTANT, FLAG_ERROR_ARGUMENT},
        {INT64_MAX, INT64_MAX, FLAG_FLOAT, FLAG_ERROR_MEMORY},
        {INT64_C(1) << 32, INT64_C(1) << 32, FLAG_FLOAT, FLAG_ERROR_MEMORY}, /* wraps to 0 */
        {INT64_C(1) << 30, INT64_C(1) << 30, FLAG_DOUBLE_COMPLEX, FLAG_ERROR_MEMORY},
        {INT64_C(1) << 24, INT64_C(1) << 24, FLAG_DOUBLE, FLAG_ERROR_MEMORY}, /* two petabytes */
    };
    for (size_t i = 0; i < COUNT(requests); i++) {
        describe_case("%ld x %ld", requests[i].m, requests[i].n);
        FLAG_Obj A = scratch_object(FLAG_DOUBLE, 1, 1);
        assert_error(FLAG_Obj_create(requests[i].type, requests[i].m, requests[i].n, &A),
                     requests[i].code, "FLAG_Obj_create");
        assert_error(FLAG_Set(FLAG_ONE, A), FLAG_ERROR_OBJECT, "FLAG_Set");
    }
    assert_error(FLAG_Obj_create(FLAG_FLOAT, 1, 1, NULL), FLAG_ERROR_ARGUMENT, "NULL");
    assert_success(FLAG_Set(FLAG_ONE, scratch_object(FLAG_DOUBLE, 2, 2)));
}

TEST(only_a_live_object_can_be_freed)
{
    FLAG_Obj A, AT, AB, never_created = {{0}};
    assert_success(FLAG_Obj_create(FLAG_DOUBLE, 3, 3, &A));
    assert_success(FLAG_Part_2x1(A, &AT, &AB, 3, FLAG_TOP));
    FLAG_Obj views[] = {AT, AB, FLAG_Obj_view(A, 0, 0, 3, 3), FLAG_Obj_transposed(A)};
    for (size_t i = 0; i < COUNT(views); i++)
        assert_error(FLAG_Obj_free(&views[i]), FLAG_ERROR_OBJECT, "FLAG_Obj_free", "view");
    assert_success(FLAG_Set(FLAG_ONE, A));

    FLAG_Obj second_handle = A;
    assert_success(FLAG_Obj_free(&A));
    const FLAG_Obj successor = scratch_object(FLAG_DOUBLE, 3, 3);
    assert_error(FLAG_Obj_free(&A), FLAG_ERROR_OBJECT, "FLAG_Obj_free");
    assert_error(FLAG_Obj_free(&second_handle), FLAG_ERROR_OBJECT, "FLAG_Obj_free");
    assert_error(FLAG_Obj_free(&never_created), FLAG_ERROR_OBJECT, "FLAG_Obj_free");
    assert_error(FLAG_Obj_free(NULL), FLAG_ERROR_ARGUMENT, "NULL");
    assert_success(FLAG_Set(FLAG_ONE, successor));

    assert_null(FLAG_Obj_buffer_at_view(AT));
    assert_error(FLAG_Status(), FLAG_ERROR_OBJECT, "FLAG_Obj_buffer_at_view");
    assert_that(FLAG_Obj_row_stride(AT) == 0 && FLAG_Obj_col_stride(AT) == 0);
    assert_error(FLAG_Status(), FLAG_ERROR_OBJECT, "FLAG_Obj_row_stride");
}

TEST(an_attached_buffer_stays_the_callers)
{
    double rows[2][4] = {{1, 2, 3, 0.5}, {4, 5, 6, 0.5}};
    FLAG_Obj A;
    assert_success(FLAG_Obj_create_without_buffer(FLAG_DOUBLE, 2, 3, &A));
    assert_error(FLAG_Scal(FLAG_TWO, A), FLAG_ERROR_OBJECT, "no buffer");
    assert_success(FLAG_Obj_attach_buffer(rows, 4, 1, &A));
    assert_ptr_equal(FLAG_Obj_buffer_at_view(FLAG_Obj_view(A, 1, 2, 1, 1)), &rows[1][2]);
    assert_success(FLAG_Scal(FLAG_TWO, A));
    rows[0][0] = 10;
    assert_success(FLAG_Scal(FLAG_MINUS_ONE, A));
    assert_success(FLAG_Obj_free(&A));
    const double wanted[2][4] = {{-10, -4, -6, 0.5}, {-8, -10, -12, 0.5}};
    assert_memory_equal(rows, wanted, sizeof rows);
}

TEST(two_objects_on_one_buffer_may_overlap)
{
    const FLAG_Dim n = 3000;
    for (layout where = ATTACHED_COLUMNS; where < LAYOUT_COUNT; where++) {
        operand *x = place(FLAG_DOUBLE, where, random_dense(n + 1, 1));
        const FLAG_Obj tail = FLAG_Obj_view(x->view, 1, 0, n, 1);
        const FLAG_Obj alias = scratch_attached(FLAG_DOUBLE, n, 1, FLAG_Obj_buffer_at_view(tail),
                                                FLAG_Obj_row_stride(tail), 1);
        assert_success(FLAG_Copy(FLAG_Obj_view(x->view, 0, 0, n, 1), alias));
        assign(window(x->expected, 1, 0, n, 1), window(x->value, 0, 0, n, 1));
    }
    check_operands();
}

TEST(bad_buffers_are_refused)
{
    static const FLAG_Dim strides[][2] = {{1, 2}, {2, 1}, {0, 3}, {1, -3}, {1, INT64_MAX}};
    double buffer[9];
    FLAG_Obj A, owner = scratch_object(FLAG_DOUBLE, 3, 3);
    assert_success(FLAG_Obj_create_without_buffer(FLAG_DOUBLE, 3, 3, &A));
    for (size_t i = 0; i < COUNT(strides); i++)
        assert_error(FLAG_Obj_attach_buffer(buffer, strides[i][0], strides[i][1], &A),
                     FLAG_ERROR_ARGUMENT, "FLAG_Obj_attach_buffer", "strides");
    assert_error(FLAG_Obj_attach_buffer(NULL, 1, 3, &A), FLAG_ERROR_ARGUMENT, "NULL");
    assert_error(FLAG_Obj_attach_buffer((char *)buffer + 1, 1, 3, &A), FLAG_ERROR_ARGUMENT,
                 "aligned");
    assert_error(FLAG_Obj_attach_buffer(buffer, 1, 3, &owner), FLAG_ERROR_OBJECT, "its own");
    assert_success(FLAG_Obj_free(&A));
}

TEST(a_stride_does_not_matter_along_a_dimension_of_one)
{
    static const FLAG_Dim strides[] = {0, -5, 1, 2, INT64_C(1) << 40, INT64_MAX, INT64_MIN};
    enum { N = 5 };
    const FLAG_Trans plain = FLAG_NO_TRANSPOSE;
    const FLAG_Datatype type = FLAG_DOUBLE;
    for (size_t k = 0; k < COUNT(strides); k++, scratch_release())
        FOR_EACH_LAYOUT (where) {
            const FLAG_Dim idle = strides[k];
            describe_case("stride %ld, %s", idle, layout_name(where));
            const operand *x = place(type, where, random_dense(N, 1));
            void *data = FLAG_Obj_buffer_at_view(x->view);
            const FLAG_Dim step = FLAG_Obj_row_stride(x->view);
            const FLAG_Obj column = scratch_attached(type, N, 1, data, step, idle);
            const FLAG_Obj row = scratch_attached(type, 1, N, data, idle, step);
            const FLAG_Obj first = scratch_attached(type, 1, 1, data, idle, idle);
            operand *C = place(type, any_layout(), random_dense(N, N));
            assert_success(FLAG_Gemm(plain, plain, first, column, row, FLAG_ZERO, C->view));
            expect(C, scaled(at(x->value, 0, 0)->value, product(x->value, adjoint(x->value))));
            check_operands();

            double copy[N];
            const FLAG_Obj batch = scratch_attached_batch(type, N, 1, 1, data, step, idle, idle);
            assert_success(FLAG_Copy_object_to_buffer(plain, 0, 0, FLAG_Obj_member(batch, 0), N, 1,
                                                      copy, 1, idle));
            assert_close("copy", type, from_rows(N, 1, copy), x->value);
        }
}

TEST(an_object_can_be_made_with_given_strides)
{
    static const FLAG_Dim strides[][2] = {{1, 201}, {3, 1}, {2, 500}};
    FLAG_Obj A;
    for (size_t i = 0; i < COUNT(strides); i++) {
        assert_success(
            FLAG_Obj_create_strided(FLAG_DOUBLE, 201, 3, strides[i][0], strides[i][1], &A));
        assert_int_equal(FLAG_Obj_row_stride(A), strides[i][0]);
        assert_int_equal(FLAG_Obj_col_stride(A), strides[i][1]);
        assert_success(FLAG_Set(FLAG_TWO, A));
        assert_that(norm_by(FLAG_Norm1, A) == 402);
        assert_success(FLAG_Obj_free(&A));
    }
    assert_error(FLAG_Obj_create_strided(FLAG_DOUBLE, 201, 3, 1, 200, &A), FLAG_ERROR_ARGUMENT,
                 "strides");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(queries_describe_an_object),
        library_test(copies_take_the_type_and_the_shape_of_op_a),
        library_test(views_of_views_share_their_elements),
        library_test(a_view_must_lie_inside),
        library_test(constants_have_their_values),
        library_test(bad_sizes_leave_a_handle_that_is_refused),
        library_test(only_a_live_object_can_be_freed),
        library_test(an_attached_buffer_stays_the_callers),
        library_test(two_objects_on_one_buffer_may_overlap),
        library_test(bad_buffers_are_refused),
        library_test(a_stride_does_not_matter_along_a_dimension_of_one),
        library_test(an_object_can_be_made_with_given_strides),
    };
    return RUN_TESTS(tests, argc, argv);
}
