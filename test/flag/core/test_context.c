/* Contexts, their options, and the status that they keep. */
#include <stdlib.h>
#include <string.h>

#include "support/harness.h"
#include "support/operand.h"
#include "support/scratch.h"

/* ---- Without the harness's context. These come first. ---- */

TEST(calls_before_init_fail_with_a_message)
{
    const FLAG_Error code = FLAG_ERROR_NOT_INITIALIZED;
    FLAG_Obj A;
    assert_null(FLAG_Get_context());
    assert_int_equal(FLAG_Get_backend(), FLAG_BACKEND_AUTO);
    assert_string_equal(FLAG_Get_info(FLAG_INFO_VERSION), FLAG_VERSION);
    assert_error(FLAG_Obj_create(FLAG_FLOAT, 2, 2, &A), code, "FLAG_Obj_create", "FLAG_Init");
    assert_error(FLAG_Scal(FLAG_TWO, A), code, "FLAG_Scal");
    assert_error(FLAG_Chol(FLAG_LOWER_TRIANGULAR, A), code, "FLAG_Chol");
    assert_error(FLAG_Set_async(true), code, "FLAG_Set_async");
    assert_error(FLAG_Finalize(), code, "FLAG_Finalize");
}

TEST(init_and_finalize_nest_and_repeat)
{
    for (int round = 0; round < 2; round++) {
        assert_success(FLAG_Init());
        const FLAG_Context *context = FLAG_Get_context();
        assert_non_null(context);
        assert_success(FLAG_Init());
        assert_success(FLAG_Finalize());
        assert_ptr_equal(FLAG_Get_context(), context);
        assert_success(FLAG_Finalize());
        assert_null(FLAG_Get_context());
    }
}

static FLAG_Error init_with(const char *backend)
{
    const char *setting = getenv("FLAG_BACKEND");
    const char *before = scratch_text("%s", setting != NULL ? setting : "auto");
    setenv("FLAG_BACKEND", backend, 1);
    const FLAG_Error error = FLAG_Init();
    setenv("FLAG_BACKEND", before, 1);
    return error;
}

TEST(the_environment_chooses_the_backend)
{
    assert_error(init_with("tpu"), FLAG_ERROR_ARGUMENT, "FLAG_BACKEND", "tpu");
    assert_null(FLAG_Get_context());

    assert_success(init_with("host"));
    assert_int_equal(FLAG_Get_backend(), FLAG_BACKEND_HOST);
    assert_success(FLAG_Finalize());

    /* Asked for by name, the GPU runs or the call fails: it never falls back. */
    assert_success(init_with("auto"));
    const bool there_is_a_gpu = on_gpu();
    assert_that(there_is_a_gpu || strstr(FLAG_Get_info(FLAG_INFO_REASON), "no usable GPU"));
    assert_success(FLAG_Finalize());
    if (there_is_a_gpu) {
        assert_success(init_with("cuda"));
        assert_that(on_gpu());
        assert_success(FLAG_Finalize());
    } else {
        assert_error(init_with("cuda"), FLAG_ERROR_BACKEND, "FLAG_Init", "cuda");
    }
    scratch_release();
}

/* ---- Contexts and options ---- */

TEST(queries_name_what_runs)
{
    size_t available = 0, total = 0;
    assert_string_equal(FLAG_Get_info(FLAG_INFO_BACKEND), on_gpu() ? "cuda" : "host");
    assert_int_equal(strcmp(FLAG_Get_info(FLAG_INFO_DEVICE), "CPU") != 0, on_gpu());
    assert_non_null(strstr(FLAG_Get_info(FLAG_INFO_LIBRARIES), on_gpu() ? "cuBLAS" : "BLIS"));
    assert_string_not_equal(FLAG_Get_info(FLAG_INFO_REASON), "");
    assert_success(FLAG_Get_memory(&available, NULL));
    assert_success(FLAG_Get_memory(NULL, &total));
    assert_that(0 < available && available <= total);
    assert_string_equal(FLAG_Get_info((FLAG_Info)FLAG_LEFT), "");
    assert_error(FLAG_Status(), FLAG_ERROR_ARGUMENT, "FLAG_Get_info");
}

TEST(options_counts_and_errors_belong_to_one_context)
{
    FLAG_Context *first = FLAG_Get_context(), *second = scratch_context(FLAG_Get_backend());
    assert_ptr_equal(FLAG_Get_context(), first);
    assert_success(FLAG_Set_strategy(FLAG_STRATEGY_IMP2));
    assert_success(FLAG_Set_kernels(FLAG_KERNELS_CUBLAS));
    assert_success(FLAG_Set_async(true));
    place(FLAG_FLOAT, ODD_COLUMNS, filled(2, 2, 0));
    const FLAG_Error error = FLAG_Set_strategy((FLAG_Strategy)FLAG_KERNELS_OWN);

    assert_success(FLAG_Set_context(second));
    assert_success(FLAG_Status());
    assert_int_equal(FLAG_Get_strategy(), FLAG_STRATEGY_DEVICE);
    assert_int_equal(FLAG_Get_kernels(), FLAG_KERNELS_AUTO);
    assert_false(FLAG_Get_async());
    assert_int_equal(FLAG_Get_count(FLAG_COUNT_UPLOADS), 0);

    assert_success(FLAG_Set_context(first));
    assert_error(error, FLAG_ERROR_ARGUMENT, "FLAG_Set_strategy");
    assert_error(FLAG_Set_kernels((FLAG_Kernels)0), FLAG_ERROR_ARGUMENT, "FLAG_Set_kernels");
    assert_int_equal(FLAG_Get_strategy(), FLAG_STRATEGY_IMP2);
    assert_int_equal(FLAG_Get_kernels(), FLAG_KERNELS_CUBLAS);
    assert_true(FLAG_Get_async());
    assert_int_equal(FLAG_Get_count(FLAG_COUNT_UPLOADS), 1);
}

TEST(objects_outlive_the_context_that_made_them)
{
    FLAG_Context *first = FLAG_Get_context(), *second = NULL;
    FLAG_Obj A;
    assert_success(FLAG_Context_create(FLAG_Get_backend(), -1, &second));
    assert_success(FLAG_Set_context(second));
    assert_success(FLAG_Obj_create(FLAG_DOUBLE, 3, 2, &A));
    assert_success(FLAG_Set(FLAG_TWO, A));
    assert_success(FLAG_Context_free(second));
    assert_ptr_equal(FLAG_Get_context(), first);
    assert_close("A", FLAG_DOUBLE, contents(A), filled(3, 2, 2));
    assert_success(FLAG_Obj_free(&A));
}

TEST(bad_contexts_are_refused)
{
    FLAG_Context *context = NULL;
    assert_error(FLAG_Context_create(FLAG_BACKEND_CUDA, 9999, &context), FLAG_ERROR_BACKEND,
                 "FLAG_Context_create");
    assert_null(context);
    assert_error(FLAG_Context_create((FLAG_Backend)0, -1, &context), FLAG_ERROR_ARGUMENT,
                 "backend");
    assert_error(FLAG_Context_create(FLAG_BACKEND_HOST, -1, NULL), FLAG_ERROR_ARGUMENT, "NULL");
    assert_error(FLAG_Context_free(FLAG_Get_context()), FLAG_ERROR_ARGUMENT, "FLAG_Finalize");
}

TEST(the_host_backend_takes_the_default_stream_alone)
{
    int not_a_stream = 0;
    assert_success(FLAG_Set_context(scratch_context(FLAG_BACKEND_HOST)));
    assert_success(FLAG_Set_stream(NULL));
    assert_error(FLAG_Set_stream(&not_a_stream), FLAG_ERROR_ARGUMENT, "FLAG_Set_stream");
    assert_null(FLAG_Get_stream());
}

/* ---- The status ---- */

TEST(messages_name_the_call_the_argument_and_the_shapes)
{
    const FLAG_Trans plain = FLAG_NO_TRANSPOSE;
    const FLAG_Obj A = scratch_object(FLAG_DOUBLE, 3, 4), B = scratch_object(FLAG_DOUBLE, 5, 6);
    const FLAG_Obj C = scratch_object(FLAG_DOUBLE, 3, 6), Z = scratch_object(FLAG_COMPLEX, 3, 3);
    const FLAG_Obj i = FLAG_Scalar_complex(0, 1);
    assert_error(FLAG_Gemm(plain, plain, FLAG_ONE, A, B, FLAG_ONE, C), FLAG_ERROR_SHAPE,
                 "FLAG_Gemm: ", "A is 3 x 4", "B is 5 x 6", "C is 3 x 6");
    assert_error(FLAG_Copy(A, Z), FLAG_ERROR_TYPE, "A is FLAG_DOUBLE", "B is FLAG_COMPLEX");
    assert_error(FLAG_Scal(B, A), FLAG_ERROR_SHAPE, "FLAG_Scal: ", "alpha", "5 x 6");
    assert_error(FLAG_Scal(i, A), FLAG_ERROR_TYPE, "alpha must be real");
    assert_error(FLAG_Herk(FLAG_LOWER_TRIANGULAR, plain, FLAG_ONE, Z, i, Z), FLAG_ERROR_TYPE,
                 "beta must be real");
    assert_error(FLAG_Trmm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, plain, FLAG_ZERO_DIAG, FLAG_ONE, Z, Z),
                 FLAG_ERROR_ARGUMENT, "FLAG_Trmm: ", "diag");
    assert_error(FLAG_Inv_scal(FLAG_ZERO, A), FLAG_ERROR_ARGUMENT, "FLAG_Inv_scal: ", "alpha");
    assert_error(FLAG_Scal(FLAG_TWO, scratch_object(FLAG_INT, 1, 1)), FLAG_ERROR_TYPE, "FLAG_INT");
}

TEST(the_first_error_is_kept_and_later_calls_work)
{
    operand *A = place(FLAG_DOUBLE, ODD_COLUMNS, filled(1, 2, 8));
    const FLAG_Obj corner = FLAG_Obj_view(A->view, 0, 0, 1, 1);
    assert_int_equal(FLAG_Transpose(A->view), FLAG_ERROR_SHAPE);
    assert_int_equal(FLAG_Inv_scal(FLAG_ZERO, A->view), FLAG_ERROR_ARGUMENT);
    assert_success(FLAG_Scal(FLAG_TWO, A->view));
    assert_success(FLAG_Chol(FLAG_LOWER_TRIANGULAR, corner));
    assert_success(FLAG_Scal(FLAG_MINUS_ONE, corner));
    assert_int_equal(FLAG_Chol(FLAG_LOWER_TRIANGULAR, duplicate(corner)),
                     FLAG_ERROR_NOT_POSITIVE_DEFINITE);

    assert_int_equal(FLAG_Sync(), FLAG_ERROR_SHAPE);
    assert_int_equal(FLAG_Status_index(), 0);
    assert_non_null(strstr(FLAG_Status_message(), "FLAG_Transpose"));
    assert_int_equal(FLAG_Status_clear(), FLAG_ERROR_SHAPE);
    assert_success(FLAG_Status());
    assert_string_equal(FLAG_Status_message(), "");
    expect(A, MATRIX(1, 2, -4, 16));
    check_operands();
}

static FLAG_Obj fails_at_column_two(void)
{
    return place(FLAG_FLOAT, ODD_COLUMNS, MATRIX(2, 2, 1, 2, 2, 1))->view;
}

TEST(sync_delivers_the_first_failure_of_asynchronous_calls)
{
    const FLAG_Obj bad = fails_at_column_two();
    const FLAG_Obj worse = place(FLAG_FLOAT, ODD_COLUMNS, filled(1, 1, -1))->view;
    assert_success(FLAG_Set_async(true));
    assert_success(FLAG_Chol(FLAG_LOWER_TRIANGULAR, bad));
    assert_success(FLAG_Chol(FLAG_LOWER_TRIANGULAR, worse));
    assert_int_equal(FLAG_Sync(), FLAG_ERROR_NOT_POSITIVE_DEFINITE);
    assert_int_equal(FLAG_Status_index(), 2);
    FLAG_Status_clear();
    assert_success(FLAG_Sync());
    assert_int_equal(FLAG_Status_index(), 0);
}

TEST(an_earlier_failure_is_not_blamed_on_a_later_algorithm)
{
    const FLAG_Obj good = place(FLAG_FLOAT, ODD_COLUMNS, filled(1, 1, 4))->view;
    assert_success(FLAG_Chol_leaf(fails_at_column_two()));
    assert_success(FLAG_Chol(FLAG_LOWER_TRIANGULAR, good));
    assert_error(FLAG_Status(), FLAG_ERROR_NOT_POSITIVE_DEFINITE, "FLAG_Chol_leaf", "column 2");
}

TEST(clearing_takes_a_failure_that_nobody_has_waited_for)
{
    assert_success(FLAG_Chol_diag(fails_at_column_two()));
    assert_int_equal(FLAG_Status_clear(), FLAG_ERROR_NOT_POSITIVE_DEFINITE);
    assert_success(FLAG_Sync());
}

TEST(a_failure_does_not_bear_the_name_of_a_later_call)
{
    const FLAG_Obj bad = fails_at_column_two(), good = fails_at_column_two();
    assert_success(FLAG_Set_async(true));
    assert_success(FLAG_Chol(FLAG_LOWER_TRIANGULAR, bad));
    assert_success(FLAG_Trinv(FLAG_LOWER_TRIANGULAR, FLAG_NONUNIT_DIAG, good));
    assert_error(FLAG_Sync(), FLAG_ERROR_NOT_POSITIVE_DEFINITE, "FLAG_Sync", "column 2");
}

TEST(the_end_of_a_context_delivers_its_last_failure)
{
    const FLAG_Obj bad = fails_at_column_two();
    FLAG_Context *context = NULL;
    assert_success(FLAG_Context_create(FLAG_Get_backend(), -1, &context));
    assert_success(FLAG_Set_context(context));
    assert_success(FLAG_Set_async(true));
    assert_success(FLAG_Chol(FLAG_LOWER_TRIANGULAR, bad));
    assert_error(FLAG_Context_free(context), FLAG_ERROR_NOT_POSITIVE_DEFINITE, "column 2");
}

TEST(each_code_has_its_own_description)
{
    const char *texts[FLAG_ERROR_FILE + 3] = {FLAG_Error_string(FLAG_ERROR_NOT_POSITIVE_DEFINITE),
                                              FLAG_Error_string((FLAG_Error)12345)};
    for (FLAG_Error code = FLAG_SUCCESS; code <= FLAG_ERROR_FILE; code++)
        texts[code + 2] = FLAG_Error_string(code);
    for (size_t i = 0; i < COUNT(texts); i++)
        for (size_t j = 0; j < i; j++)
            assert_string_not_equal(texts[i], texts[j]);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_before_init_fail_with_a_message),
        cmocka_unit_test(init_and_finalize_nest_and_repeat),
        cmocka_unit_test(the_environment_chooses_the_backend),
        library_test(queries_name_what_runs),
        library_test(options_counts_and_errors_belong_to_one_context),
        library_test(objects_outlive_the_context_that_made_them),
        library_test(bad_contexts_are_refused),
        library_test(the_host_backend_takes_the_default_stream_alone),
        library_test(messages_name_the_call_the_argument_and_the_shapes),
        library_test(the_first_error_is_kept_and_later_calls_work),
        library_test(sync_delivers_the_first_failure_of_asynchronous_calls),
        library_test(an_earlier_failure_is_not_blamed_on_a_later_algorithm),
        library_test(clearing_takes_a_failure_that_nobody_has_waited_for),
        library_test(a_failure_does_not_bear_the_name_of_a_later_call),
        library_test(the_end_of_a_context_delivers_its_last_failure),
        library_test(each_code_has_its_own_description),
    };
    return RUN_TESTS(tests, argc, argv);
}
