/* flag try on operations with several operands and sizes: the BLAS, and users' own. */
#include "support/program/workbench.h"

#define GEMM(alpha, A, B, beta, C)                                                                 \
    "FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_" #alpha ", " #A ", " #B ", FLAG_" #beta \
    ", " #C ");"
#define SOLVE                                                                                      \
    "FLAG_Trsm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE, " \
    "L11, B1);"

/* The faults lie in the checks, not in the backend, and a GPU is slow to start. */
static const char *report(const char *operation, const char *fault, int n)
{
    const char *options = scratch_text("--op %s -n 5 --backend host", operation);
    return text_of(try_faulty_variant(options, fault, n), "message");
}

static cli_result passing(const char *options)
{
    return try_variant(0, scratch_text("--op %s -n 5 --backend host", options));
}

TEST(a_right_variant_passes_on_the_backend_under_test)
{
    write_variant("trsm --unblocked",
                  "FLAG_Inv_scal(lambda11, b1t); FLAG_Ger(FLAG_MINUS_ONE, l21, b1t, B2);");
    const cli_result result = try_variant(0, "--op trsm -m 9 -n 4 --type s");
    assert_null(strstr(result.messages, "warning"));
    assert_string_equal(column_of(result.json, "variant"), "v unb_var1 unb_var2 default");
}

TEST(the_first_wrong_block_is_named_under_each_partitioning)
{
    write_variant("gemm --direction backward",
                  "if (FLAG_Obj_length(C2) == 0)" GEMM(ONE, A1, B, ONE, C1));
    assert_contains(report("gemm", "wrong_result", 2),
                    "row 1 and columns 1 to 2: it is C1 in iteration 2.");

    write_variant("gemm --partition 1x2", GEMM(ONE, A, B1, ONE, C1) "FLAG_Scal(FLAG_TWO, C0);");
    const char *message = report("gemm", "wrong_result", 2);
    assert_contains(message, "rows 1 to 2 and column 1: it is C1 in iteration 1.");
    assert_contains(message, "iteration 1: FLAG_Gemm on C1\n    iteration 2: FLAG_Scal on C0");

    write_variant("gemm --partition A:1x2", GEMM(MINUS_ONE, A1, B1, ONE, C));
    message = report("gemm", "wrong_result", 1);
    assert_contains(message, "Element (1, 1) of C is ");
    assert_null(strstr(message, "wrong block"));
}

TEST(sizes_that_differ_or_are_zero_must_pass)
{
    write_variant("gemm --partition A:1x2", GEMM(ONE, A1, B1, ONE, C));
    edit_variant("FLAG_Part_1x2",
                 "if (FLAG_Obj_width(A) == 0) FLAG_Scal(FLAG_TWO, C); FLAG_Part_1x2");
    assert_contains(strstr(report("gemm", "wrong_result", 1), "k = 0"), "return FLAG_ERROR_SHAPE");

    edit_variant("== 0) FLAG_Scal(FLAG_TWO, C)", "> FLAG_Obj_width(B)) return FLAG_ERROR_SHAPE");
    assert_contains(passing("gemm").messages, "v passes on square matrices");
}

TEST(every_operand_is_guarded)
{
    write_variant("trsm", SOLVE GEMM(MINUS_ONE, L21, B1, ONE, B2) "FLAG_Set(FLAG_ZERO, L21);");
    const char *message = report("trsm", "stray_write", 2);
    assert_contains(message, "It writes to L, which is an input, first to element (2, 1) of L.");
    assert_contains(message, "iteration 1: FLAG_Set on L21");

    write_variant("symm --partition B:1x2", GEMM(ONE, A, B1, ONE, C1));
    assert_contains(report("symm", "stray_read", 2), "reads outside the lower triangle of A");

    write_variant(
        "gemm",
        GEMM(ONE, A1, B, ONE,
             C1) "FLAG_Obj X; FLAG_Obj_create_without_buffer(FLAG_DOUBLE, 1, 1, &X);"
                 "FLAG_Obj_attach_buffer((double *)FLAG_Obj_buffer_at_view(B) - 1, 1, 1, &X);"
                 "FLAG_Scal(FLAG_TWO, X); FLAG_Obj_free(&X);");
    assert_contains(report("gemm", "stray_write", 1), "outside B, first where element (0, 1)");
}

TEST(the_steps_draw_every_operand)
{
    write_variant("gemm --direction backward",
                  GEMM(MINUS_TWO, A1, B, ONE_HALF,
                       C1) "FLAG_Set(FLAG_ZERO, FLAG_Obj_view(C1, 0, 1, 1, 1)); "
                           "FLAG_Copyt(FLAG_TRANSPOSE, FLAG_Obj_transposed(C1), C1);"
                           "FLAG_Apply_diag_matrix(FLAG_RIGHT, FLAG_NO_CONJUGATE, "
                           "FLAG_Obj_diagonal(B, 0), C1);"
                           "FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_TWO, C1); "
                           "FLAG_Inv_scal_elemwise(FLAG_NO_TRANSPOSE, A1, C1);");
    const char *steps =
        cli(1, "flag try v.c --op gemm --backend host --steps -m 3 -n 2 --nb 2").output;
    assert_contains(steps, "Iteration 1: A1 is 2 x 2 at (1, 0), C1 is 2 x 2 at (1, 0)\n"
                           "  ┌─A0──┐   ┌─B───┐   ┌─C0──┐\n"
                           "  │ · · │   │ ○ ○ │   │ · · │\n"
                           "  ├─A1──┤   │ ○ ○ │   ├─C1──┤\n"
                           "  │ ○ ○ │   └─────┘   │ ● ● │\n");
    assert_contains(steps, "C1 := 0.5 C1 - 2 A1 B ");
    assert_contains(steps, "C(1:1, 1:1) := 0 ");
    assert_contains(steps, "C1 := C1^T^T ");
    assert_contains(steps, "C1 := C1 diag(B) ");
    assert_contains(steps, "C1 := C1 + 2 I ");
    assert_contains(steps, "C1 := C1 ./ A1 ");
}

/* ---- Users' operations ---- */

/* y := A x. Its residual is blind to the sign of y. */
static void write_product(const char *more)
{
    scratch_file(
        "op.c",
        scratch_text(
            "#include <flag/operation.h>\n"
            "FLAG_Error product(FLAG_Obj A, FLAG_Obj x, FLAG_Obj y) {\n"
            "    FLAG_Set(FLAG_ZERO, y);\n"
            "    return FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_ONE, A, x, FLAG_ONE, y);\n"
            "}\n"
            "static double flops(const FLAG_Obj *in) { return FLAG_Obj_length(in[0]); }\n"
            "static double residual(const FLAG_Obj *in, const FLAG_Obj *out) {\n"
            "    const double size = FLAG_Norm_of(in[0]) * FLAG_Norm_of(in[1]);\n"
            "    product(in[0], in[1], in[2]);\n"
            "    FLAG_Axpy(FLAG_MINUS_ONE, out[2], in[2]);\n"
            "    const double same = FLAG_Scaled_residual(in[2], size);\n"
            "    FLAG_Axpy(FLAG_TWO, out[2], in[2]);\n"
            "    return fmin(same, FLAG_Scaled_residual(in[2], size));\n"
            "}\n"
            "const FLAG_Operation operation = {\n"
            "    .operands = {{\"A\", \"m\", \"n\", .access = FLAG_IN}, {\"x\", \"n\", \"1\", "
            ".access = FLAG_IN},\n"
            "                 {\"y\", \"m\", \"1\", .access = FLAG_OUT}},\n"
            "    .flops = flops, .residual = residual, .variants = {FLAG_VARIANT(product)}, %s};\n",
            more));
}

TEST(an_output_must_be_written_before_it_is_read)
{
    write_product("");
    write_variant("op.c --unblocked --partition y:2x1", "FLAG_Dot(a1t, x, psi1);");
    scratch_file("op.c", scratch_text("#warning once\n%s", file_text(scratch_path("op.c"))));
    const cli_result right = passing("op.c");
    assert_string_equal(column_of(right.json, "variant"), "v product");
    assert_null(strstr(strstr(right.messages, "op.c:1:") + 1, "op.c:1:"));

    edit_variant("FLAG_Dot(a1t, x,", "FLAG_Dots(FLAG_ONE, a1t, x, FLAG_ONE,");
    assert_contains(report("op.c", "stray_read", 1), "It reads y before it writes it");

    edit_variant("FLAG_Dots(FLAG_ONE, a1t, x, FLAG_ONE,",
                 "if (FLAG_Obj_length(y0) == 0) FLAG_Dot(a1t, x,");
    const char *message = report("op.c", "wrong_result", 2);
    assert_contains(message, "it is psi1 in iteration 2.\n  Element (2, 1) of y is unwritten");
}

TEST(a_result_may_differ_from_the_references_only_if_the_operation_says_so)
{
    write_product("");
    write_variant("op.c --partition y:2x1", "product(A1, x, y1); FLAG_Scal(FLAG_MINUS_ONE, y1);");
    edit_variant("#include",
                 "#include <flag.h>\nFLAG_Error product(FLAG_Obj, FLAG_Obj, FLAG_Obj);\n#include");
    assert_contains(report("op.c", "wrong_result", 1),
                    "If right results may differ, set .not_unique");

    write_product(".not_unique = true, .condition = \"m >= 2 * n\"");
    passing("op.c -m 10");
    edit_variant("FLAG_MINUS_ONE", "FLAG_TWO");
    assert_contains(report("op.c -m 10", "wrong_result", 1), "where the reference has");
}

/* Its report shows the shapes on a larger matrix, which must not pass for one that is not square.
 */
TEST(an_error_on_a_square_matrix_is_never_excused)
{
    scratch_file(
        "op.c",
        "#include <flag/operation.h>\n"
        "static FLAG_Error twice(FLAG_Obj A) { return FLAG_Scal(FLAG_TWO, A); }\n"
        "static double flops(const FLAG_Obj *in) { return 1; }\n"
        "static double residual(const FLAG_Obj *in, const FLAG_Obj *out) {\n"
        "    FLAG_Axpy(FLAG_MINUS_TWO, in[0], out[0]); return FLAG_Scaled_residual(out[0], 1); }\n"
        "const FLAG_Operation operation = {.operands = {{\"A\", \"m\", \"n\", FLAG_IN_OUT}},\n"
        "    .flops = flops, .residual = residual, .variants = {FLAG_VARIANT(twice)}};\n");
    write_variant("op.c --partition 1x2",
                  "FLAG_Scal(FLAG_TWO, A1); if (nb < FLAG_Obj_width(A)) FLAG_Copy(A1, A);");
    assert_null(strstr(report("op.c", "error", 11), "all sizes are equal"));
}

/* The sums cancel to a millionth of their terms, so their order shows far beyond 30 n eps |y|. */
TEST(a_stable_variant_passes_on_instances_that_are_ill_conditioned)
{
    write_product(".randomize = cancel");
    scratch_file(
        "op.c",
        scratch_text("#include <flag.h>\n"
                     "static void cancel(const FLAG_Obj *in) {\n"
                     "    FLAG_Set(FLAG_ONE, in[1]);\n"
                     "    FLAG_Dim m = FLAG_Obj_length(in[0]), n = FLAG_Obj_width(in[0]) - 1;\n"
                     "    if (n > 0) FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, "
                     "FLAG_Obj_view(in[0], 0, 1, m, n),\n"
                     "        FLAG_Obj_view(in[1], 1, 0, n, 1), FLAG_Scalar(1e-6), "
                     "FLAG_Obj_view(in[0], 0, 0, m, 1));\n"
                     "}\n%s",
                     file_text(scratch_path("op.c"))));
    write_variant("op.c --unblocked --partition x:2x1 --direction backward",
                  "FLAG_Axpy(chi1, a1, y);");
    edit_variant("while", "FLAG_Set(FLAG_ZERO, y); while");
    passing("op.c");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_right_variant_passes_on_the_backend_under_test),
        library_test(the_first_wrong_block_is_named_under_each_partitioning),
        library_test(sizes_that_differ_or_are_zero_must_pass),
        library_test(every_operand_is_guarded),
        library_test(the_steps_draw_every_operand),
        library_test(an_output_must_be_written_before_it_is_read),
        library_test(a_result_may_differ_from_the_references_only_if_the_operation_says_so),
        library_test(an_error_on_a_square_matrix_is_never_excused),
        library_test(a_stable_variant_passes_on_instances_that_are_ill_conditioned),
    };
    return RUN_TESTS(tests, argc, argv);
}
