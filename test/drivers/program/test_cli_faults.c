/* flag try: what it says about variants that are wrong. */
#include "support/program/workbench.h"

/* The report on a variant that must fail with this fault at this size. */
static const char *report(const char *options, const char *fault, int n)
{
    return text_of(try_faulty_variant(options, fault, n), "message");
}

TEST(an_untouched_variant_is_asked_for_its_updates)
{
    write_variant("ttmm --unblocked", "");
    const cli_result result = cli(1, "flag try v.c --op ttmm");
    assert_string_equal(result.output, "");
    assert_contains(result.messages, "v fails at n = 1 (type d, diag device)");
    assert_contains(result.messages, "updates still to be written");
    assert_contains(result.messages, "alpha11 in iteration 1");
}

TEST(a_wrong_update_is_traced_to_its_block)
{
    write_variant("chol", CHOL_UPDATES);
    edit_variant("FLAG_MINUS_ONE", "FLAG_Scalar(-1.00000001)");
    const char *message = report("--op chol", "wrong_result", 2);
    assert_contains(message, "row 2 and column 2: it is A11 in iteration 2");
    assert_contains(message, "iteration 1: FLAG_Herk on A22\n");
    assert_contains(message, "iteration 2: FLAG_Chol_diag on A11\n");
}

TEST(iterations_count_in_the_loops_direction)
{
    write_variant("trinv --direction backward", "FLAG_Trinv_diag(A11);");
    const char *message = report("--op trinv", "wrong_result", 2);
    assert_contains(message, "in A21 in iteration 2, and in A10 in iteration 1");
    assert_contains(message, "No call had that element");
}

TEST(each_type_and_strategy_is_tried)
{
    write_variant("chol", CHOL_UPDATES);
    edit_variant("FLAG_CONJ_TRANSPOSE", "FLAG_TRANSPOSE");
    const char *message = report("--op chol --type d,z", "wrong_result", 3);
    assert_contains(message, "nb = 2 (type z");
    assert_contains(message, "row 3 and columns 1 to 2");

    write_variant("chol", "if (FLAG_Get_strategy() != FLAG_STRATEGY_IMP2)" CHOL_UPDATES);
    assert_contains(report("--op chol", "wrong_result", 1), "diag imp2");
}

TEST(the_smallest_failing_size_is_found_between_those_tried)
{
    write_variant("chol", CHOL_DIAG CHOL_TRSM "if (FLAG_Obj_length(A) < 22)" CHOL_HERK);
    assert_contains(report("--op chol", "wrong_result", 22), "smallest size");
}

TEST(a_write_to_the_upper_triangle_is_found)
{
    write_variant("chol", CHOL_DIAG CHOL_TRSM "FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_CONJ_TRANSPOSE, "
                                              "FLAG_MINUS_ONE, A21, A21, FLAG_ONE, A22);");
    const char *message = report("--op chol", "stray_write", 3);
    assert_contains(message, "outside the lower triangle, first to element (2, 3)");
    assert_contains(message, "iteration 1: FLAG_Gemm on A22");
}

TEST(a_write_beyond_the_matrix_is_found)
{
    write_variant("chol", CHOL_UPDATES
                  "FLAG_Obj X; FLAG_Obj_create_without_buffer(FLAG_DOUBLE, 1, 1, &X);"
                  "FLAG_Obj_attach_buffer((double *)FLAG_Obj_buffer_at_view(A11) + b, 1, 1, &X);"
                  "FLAG_Scal(FLAG_TWO, X); FLAG_Obj_free(&X);");
    assert_contains(report("--op chol", "stray_write", 1),
                    "outside the matrix, first where element (2, 1) would be");
}

TEST(a_read_of_the_upper_triangle_is_found)
{
    write_variant(
        "chol",
        "if (FLAG_Obj_length(A00) == 0) FLAG_Copyt(FLAG_CONJ_TRANSPOSE, A12, A21);" CHOL_UPDATES);
    assert_contains(report("--op chol", "stray_read", 2), "reads outside the lower triangle");
}

TEST(a_shape_error_names_the_blocks_where_their_shapes_differ)
{
    write_variant("chol", CHOL_UPDATES);
    edit_variant("FLAG_NO_TRANSPOSE", "FLAG_CONJ_TRANSPOSE");
    const char *message = report("--op chol", "error", 11);
    assert_contains(message, "FLAG_Herk: the operands must conform");
    assert_contains(message,
                    "in iteration 1, where\n    A is A21, of 8 x 3\n    C is A22, of 8 x 8");
    assert_contains(message, "It first fails at n = 1, nb = 1");

    write_variant("chol", "FLAG_Copy(A20, A10);");
    assert_contains(report("--op chol", "error", 11), "iteration 3, where\n    A is A20, of 2 x 6");
}

#define RECURSION(cut)                                                                             \
    "#include <flag.h>\n"                                                                          \
    "FLAG_Error v(FLAG_Obj A, FLAG_Dim nb) {\n"                                                    \
    "    FLAG_Obj ATL, ATR, ABL, ABR, A00, A01, A02, A10, A11, A12, A20, A21, A22;\n"              \
    "    FLAG_Dim n = FLAG_Obj_length(A), h = n / 2;\n"                                            \
    "    if (n <= nb) { FLAG_Chol_diag(A); return FLAG_Status(); }\n" cut "v(A11, nb);" CHOL_TRSM  \
    "    FLAG_Herk(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_ONE, A21, FLAG_ONE, A22);\n"     \
    "    return v(A22, nb);\n}\n"

TEST(a_recursion_gets_its_calls_and_no_iterations)
{
    static const char *const recursions[] = {
        RECURSION("FLAG_Part_2x2(A, &A11, &A12, &A21, &A22, h, h, FLAG_TL);"),
        RECURSION("A11 = FLAG_Obj_view(A, 0, 0, h, h); A21 = FLAG_Obj_view(A, h, 0, n - h, h);"
                  "A22 = FLAG_Obj_view(A, h, h, n - h, n - h);"),
        RECURSION("FLAG_Part_2x2(A, &ATL, &ATR, &ABL, &ABR, 0, 0, FLAG_TL);"
                  "FLAG_Repart_2x2_to_3x3(ATL, ATR, &A00, &A01, &A02, &A10, &A11, &A12, ABL, ABR,"
                  "                       &A20, &A21, &A22, h, h, FLAG_BR);")};
    require_program("cc");
    for (size_t k = 0; k < COUNT(recursions); k++) {
        scratch_file("v.c", recursions[k]);
        const char *message = report("--op chol", "wrong_result", 2);
        assert_contains(message, "call 3: FLAG_Herk on A(2:2, 2:2)\n    call 4: FLAG_Chol_diag on");
        assert_null(strstr(message, "iteration"));
    }
    edit_variant("FLAG_Chol_diag(A);",
                 "FLAG_Chol(FLAG_LOWER_TRIANGULAR, A); FLAG_Scal(FLAG_TWO, A);");
    assert_null(strstr(report("--op chol", "wrong_result", 1), "iteration"));
}

TEST(calls_around_the_loop_belong_to_no_iteration)
{
    write_variant("chol", CHOL_UPDATES);
    edit_variant("return", "FLAG_Scal(FLAG_TWO, ATL); return");
    assert_contains(report("--op chol", "wrong_result", 1), "after the loop: FLAG_Scal on A\n");
}

TEST(a_leak_is_a_fault_but_an_object_kept_for_later_is_not)
{
    write_variant("chol",
                  CHOL_UPDATES "FLAG_Obj W; FLAG_Obj_create_conf_to(FLAG_NO_TRANSPOSE, A11, &W);");
    assert_contains(report("--op chol", "leak", 11), "leaks 4 objects, the last of 2 x 2");

    write_variant("chol", CHOL_UPDATES);
    edit_variant("FLAG_Part_2x2",
                 "FLAG_Workspace w = FLAG_Workspace_begin();"
                 "FLAG_Workspace_like(&w, A, FLAG_Obj_length(A), nb); FLAG_Part_2x2");
    assert_contains(report("--op chol", "leak", 11), "leaks an object of 11 x 3");
    edit_variant("return", "if (!FLAG_Status()) FLAG_Workspace_end(&w); return");
    assert_contains(report("--op chol", "leak", 1), "given a zero on the diagonal");

    write_variant("chol", CHOL_UPDATES "static FLAG_Obj W; static int made;"
                                       "if (!made++) FLAG_Obj_create(FLAG_FLOAT, 1, 1, &W);");
    try_variant(0, "--op chol -n 4");
}

TEST(a_swallowed_failure_is_found)
{
    write_variant("chol", CHOL_UPDATES);
    edit_variant("FLAG_Status()", "FLAG_SUCCESS");
    assert_contains(report("--op chol", "wrong_status", 1), "return FLAG_Status();");
}

TEST(a_crash_or_an_exit_is_reported_with_its_case)
{
    write_variant("chol", CHOL_UPDATES "if (b == 3) *(volatile int *)8 = 0;");
    const char *message = report("--op chol", "crash", 3);
    assert_contains(message, "n = 3, nb = 3");
    assert_contains(message, "Segmentation fault");

    for (int status = 0; status <= 2; status += 2) {
        write_variant("chol", scratch_text("%s if (b == 2) _Exit(%d);", CHOL_UPDATES, status));
        assert_contains(report("--op chol", "exit", 2), scratch_text("exit(%d)", status));
    }
}

TEST(an_endless_loop_is_stopped)
{
    write_variant("chol", "");
    edit_variant("A22, FLAG_TL", "A22, FLAG_BR");
    assert_contains(report("--op chol --timeout 0.5", "timeout", 1), "time limit of 0.5 s");
}

/* The updates of each operation are its library call, but for a flaw at one size. Only the
   operation's residual can notice it, since the checks never meet that size. */
TEST(each_residual_catches_a_flaw_at_the_timed_size)
{
    static const char *const calls[][2] = {
        {"chol", "FLAG_Chol"}, {"trinv", "FLAG_Trinv"}, {"ttmm", "FLAG_Ttmm"}};
    for (size_t k = 0; k < COUNT(calls); k++) {
        write_variant(calls[k][0], "");
        edit_variant(
            "FLAG_Part_2x2",
            scratch_text("%s_blk_var1(A, nb); if (FLAG_Obj_length(A) == 50)"
                         "    FLAG_Scal(FLAG_Scalar(1 + 1e-7), FLAG_Obj_view(A, 40, 20, 1, 1));"
                         "FLAG_Part_2x2",
                         calls[k][1]));
        const char *options = scratch_text("--op %s -n 10,50 --nb 16", calls[k][0]);
        assert_contains(report(options, "wrong_result", 50), "rows 33 to 48 and columns 17 to 32");
    }
}

TEST(a_fault_while_timing_keeps_the_earlier_rows)
{
    write_variant("chol", CHOL_UPDATES "if (FLAG_Obj_length(A) == 50) abort();");
    const json_t *rows = try_variant(1, "--op chol -n 10,50").json;
    assert_string_equal(column_of(rows, "fault"), "- - - - - crash");

    edit_variant("abort()", "FLAG_Copy(A, A00)");
    assert_contains(report("--op chol -n 50", "error", 50), "FLAG_Copy");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(an_untouched_variant_is_asked_for_its_updates),
        library_test(a_wrong_update_is_traced_to_its_block),
        library_test(iterations_count_in_the_loops_direction),
        library_test(each_type_and_strategy_is_tried),
        library_test(the_smallest_failing_size_is_found_between_those_tried),
        library_test(a_write_to_the_upper_triangle_is_found),
        library_test(a_write_beyond_the_matrix_is_found),
        library_test(a_read_of_the_upper_triangle_is_found),
        library_test(a_shape_error_names_the_blocks_where_their_shapes_differ),
        library_test(a_recursion_gets_its_calls_and_no_iterations),
        library_test(calls_around_the_loop_belong_to_no_iteration),
        library_test(a_leak_is_a_fault_but_an_object_kept_for_later_is_not),
        library_test(a_swallowed_failure_is_found),
        library_test(a_crash_or_an_exit_is_reported_with_its_case),
        library_test(an_endless_loop_is_stopped),
        library_test(each_residual_catches_a_flaw_at_the_timed_size),
        library_test(a_fault_while_timing_keeps_the_earlier_rows),
    };
    return RUN_TESTS(tests, argc, argv);
}
