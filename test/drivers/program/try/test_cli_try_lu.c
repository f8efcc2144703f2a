/* flag try on LU: pivots, and matrices that are not square. */
#include "support/program/workbench.h"

/* The updates of the right-looking variants. */
#define PANEL "FLAG_LU_piv_panel(AB1, p1);"
#define SWAP(p, block) "FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, " #p ", " #block ");"
#define TRAILING                                                                                   \
    "FLAG_Trsm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_UNIT_DIAG, FLAG_ONE, "    \
    "A11, A12);"                                                                                   \
    "FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A21, A12, FLAG_ONE, A22);"
#define BLOCKED PANEL SWAP(p1, AB0) SWAP(p1, AB2) TRAILING
#define ELIMINATE "FLAG_Divide_by_pivot(alpha11, a21); FLAG_Ger(FLAG_MINUS_ONE, a21, a12t, A22);"
#define UNBLOCKED "FLAG_Amax(aB1, pi1);" SWAP(pi1, AB) ELIMINATE

static const json_t *row_of(const char *fault)
{
    const json_t *rows = try_variant(1, "--op lu -n 8").json;
    const json_t *row = json_array_get(rows, json_array_size(rows) - 1);
    describe_case("%s", text_of(row, "message"));
    assert_that(strcmp(text_of(row, "fault"), fault) == 0);
    return row;
}

static const char *report(const char *fault)
{
    return text_of(row_of(fault), "message");
}

TEST(right_variants_pass_and_are_timed_on_any_shape)
{
    write_variant("lu", BLOCKED);
    const cli_result result = try_variant(0, "--op lu --type s -m 30 -n 20 --nb 8");
    assert_null(strstr(result.messages, "warning"));
    assert_string_equal(column_of(result.json, "variant"), "v blk_var3 blk_var4 blk_var5 default");
    assert_string_equal(column_of(result.json, "m"), "30 30 30 30 30");

    write_variant("lu-nopiv --unblocked", ELIMINATE);
    assert_null(strstr(try_variant(0, "--op lu-nopiv -n 9").messages, "warning"));
}

/* A turn of each column by one angle changes |re| + |im|, and so the choice of pivots. */
TEST(other_pivots_within_the_bound_pass)
{
    write_variant("lu --unblocked",
                  "FLAG_Scal(FLAG_Scalar_complex(0.6, 0.8), aB1); FLAG_Amax(aB1, pi1);"
                  "FLAG_Scal(FLAG_Scalar_complex(0.6, -0.8), aB1);" SWAP(pi1, AB) ELIMINATE);
    try_variant(0, "--op lu --type z -n 9");
}

TEST(a_flame_variant_passes)
{
    require_program("cc");
    scratch_file("v.c", "#include \"FLAME.h\"\n"
                        "FLA_Error v(FLA_Obj A, FLA_Obj p) { return FLA_LU_piv_unb_ext(A, p); }\n");
    assert_null(strstr(try_variant(0, "--op lu -n 9").messages, "warning"));
}

TEST(unwritten_pivots_are_found)
{
    write_variant("lu", "");
    assert_contains(report("wrong_pivot"), "never writes pivot 1. FLAG_LU_piv_panel");
}

/* Its residual is small, so only the bound shows that it does not pivot. */
TEST(a_search_of_part_of_the_column_is_found)
{
    write_variant("lu --unblocked", UNBLOCKED);
    edit_variant("FLAG_Amax(aB1", "FLAG_Amax(alpha11");
    const char *message = report("wrong_pivot");
    assert_contains(message, "is 0, for row");
    assert_contains(message, "and partial pivoting allows 1.");
}

TEST(pivots_in_another_convention_are_found)
{
    write_variant("lu", BLOCKED);
    edit_variant("return", "FLAG_Shift_pivots_to(FLAG_LAPACK_PIVOTS, p); return");
    const char *message = report("wrong_pivot");
    assert_contains(message, "Pivot 1 is 1, outside its range of 0 to 0");
    assert_contains(message, "as LAPACK has it");

    write_variant("lu", PANEL "FLAG_Shift_pivots_to(FLAG_LAPACK_PIVOTS, p1);" SWAP(p1, AB1));
    assert_contains(report("error"), "0 means no exchange");
}

TEST(a_missing_exchange_is_traced_to_its_block)
{
    write_variant("lu", PANEL SWAP(p1, AB2) TRAILING);
    const char *message = report("wrong_result");
    assert_contains(message, "in A21 in iteration 1, and in A10 in iteration 2");
    assert_contains(message, "iteration 1: FLAG_LU_piv_panel on AB1\n");
    assert_null(strstr(message, "Pivot"));
}

TEST(a_variant_for_square_matrices_passes_on_those_alone)
{
    write_variant("lu", BLOCKED "if (FLAG_Obj_length(A22) == 0) FLAG_Scal(FLAG_TWO, A12);");
    const cli_result wide = try_variant(0, "--op lu -m 6,8 -n 8 --variant default");
    assert_contains(wide.messages, "warning: v passes on square matrices ONLY");
    assert_contains(strstr(wide.messages, "It is WRONG on others"), "note: v is right for square");
    assert_true(truth_of(json_array_get(wide.json, 1), "square_only"));
    assert_contains(wide.messages, "at m = 1, n = 2");
    assert_contains(wide.messages, "column 2: it is A12 in iteration 1.");
    assert_string_equal(column_of(wide.json, "variant"), "default v default");

    write_variant("lu-nopiv --unblocked",
                  ELIMINATE "if (FLAG_Obj_length(A) > FLAG_Obj_width(A)) abort();");
    assert_contains(try_variant(0, "--op lu-nopiv -n 8").messages, "at m = 2, n = 1");
    assert_contains(text_of(try_faulty_variant("--op lu-nopiv -m 9 -n 8", "crash", 1), "message"),
                    "None of the matrices to be timed is square.");

    edit_variant("FLAG_Ger", "if (FLAG_Obj_length(A) < 30) FLAG_Ger");
    try_faulty_variant("--op lu-nopiv -n 8", "wrong_result", 30);
}

TEST(a_write_beyond_the_pivots_is_found)
{
    write_variant("lu", BLOCKED
                  "FLAG_Obj X; FLAG_Obj_create_without_buffer(FLAG_INT, 1, 1, &X);"
                  "FLAG_Obj_attach_buffer((int *)FLAG_Obj_buffer_at_view(p1) + b, 1, 1, &X);"
                  "FLAG_Set(FLAG_ZERO, X); FLAG_Obj_free(&X);");
    assert_contains(report("stray_write"), "outside p");
}

TEST(a_singular_matrix_must_be_reported)
{
    write_variant("lu --unblocked", UNBLOCKED);
    edit_variant("FLAG_Divide_by_pivot", "FLAG_Inv_scal");
    assert_contains(report("wrong_status"), "given zeros in column 1");
}

TEST(what_does_not_apply_is_refused)
{
    assert_refused("flag new lu v --direction backward", "run forward");
    write_variant("chol", CHOL_UPDATES);
    assert_refused("flag try v.c --op lu", "FLAG_Obj A, FLAG_Obj p");
    assert_refused("flag try v.c --op chol -m 3 -n 4", "square");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(right_variants_pass_and_are_timed_on_any_shape),
        library_test(other_pivots_within_the_bound_pass),
        library_test(a_flame_variant_passes),
        library_test(unwritten_pivots_are_found),
        library_test(a_search_of_part_of_the_column_is_found),
        library_test(pivots_in_another_convention_are_found),
        library_test(a_missing_exchange_is_traced_to_its_block),
        library_test(a_variant_for_square_matrices_passes_on_those_alone),
        library_test(a_write_beyond_the_pivots_is_found),
        library_test(a_singular_matrix_must_be_reported),
        library_test(what_does_not_apply_is_refused),
    };
    return RUN_TESTS(tests, argc, argv);
}
