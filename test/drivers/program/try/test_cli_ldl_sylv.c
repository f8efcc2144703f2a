/* The indefinite factorization and the triangular equations: users' variants, peers and the
   benchmark. test_cli_reductions.c runs the built-in variants. */
#include "support/program/workbench.h"

/* The slip is at order 12, which the checks of flag try pass over unless it is timed. */
static void write_call(const char *operands, const char *call, const char *slip)
{
    require_program("cc");
    scratch_file(
        "v.c",
        scratch_text("#include <flag.h>\n#include <flag/ldl.h>\n"
                     "#include <flag/rotations.h>\n#include <flag/sylv.h>\n"
                     "#define AT(X, i, j) FLAG_Obj_view(X, i, j, 1, 1)\n"
                     "#define NUDGE(X) FLAG_Shift_diag(FLAG_CONJUGATE, FLAG_Scalar(1e-8), X)\n"
                     "#define TINY(X) FLAG_Axpy(FLAG_Scalar(1e-300), AT(A, 0, 0), X)\n"
                     "FLAG_Error v(%s) { %s;\n"
                     "if (FLAG_Obj_min_dim(A) == 12) { %s; }\n"
                     "return FLAG_Status(); }\n",
                     operands, call, slip));
}

#define LDL_OPERANDS "FLAG_Obj A, FLAG_Obj e, FLAG_Obj p"

TEST(a_variant_of_ldl_may_choose_other_pivots)
{
    write_call(LDL_OPERANDS, "FLAG_LDL_rook(FLAG_LOWER_TRIANGULAR, FLAG_CONJUGATE, A, e, p)", "");
    try_variant(0, "--op ldl -n 9");
    try_faulty_variant("--op ldl-sym --type z", "wrong_result", 1);
}

TEST(one_wrong_element_of_its_factors_fails)
{
    static const char *const slips[] = {
        "NUDGE(AT(A, 4, 4))", "NUDGE(AT(A, 8, 0))", "TINY(AT(e, 11, 0))",
        "TINY(AT(e, 4, 0)); TINY(AT(e, 5, 0))", "FLAG_Set(FLAG_ONE, AT(p, 11, 0))"};
    for (size_t k = 0; k < COUNT(slips); k++) {
        describe_case("%s", slips[k]);
        write_call(LDL_OPERANDS, "FLAG_LDL(FLAG_LOWER_TRIANGULAR, FLAG_CONJUGATE, A, e, p)",
                   slips[k]);
        try_faulty_variant("--op ldl -n 12", "wrong_result", 12);
    }
}

TEST(the_hints_lead_to_a_variant_of_sylv)
{
    write_variant("sylv --direction backward",
                  "FLAG_Sylv_leaf(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, A11, B, C1);"
                  "FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A01, C1, "
                  "FLAG_ONE, C0);");
    edit_variant("#include", "#include <flag/sylv.h>\n#include");
    try_variant(0, "--op sylv -n 9");
}

/* A timed run is judged by its residual alone. */
TEST(the_residuals_see_one_wrong_element)
{
    static const struct {
        const char *name, *operands, *call, *slip;
    } cases[] = {
        {"sylv", "FLAG_Obj A, FLAG_Obj B, FLAG_Obj C",
         "FLAG_Sylv_unb_var1(FLAG_NO_TRANSPOSE, FLAG_ONE, A, B, C)", "NUDGE(AT(C, 8, 0))"},
        {"lyap", "FLAG_Obj A, FLAG_Obj C", "FLAG_Lyap_unb_var1(A, C)", "NUDGE(AT(C, 0, 8))"},
        {"apply-g", "FLAG_Obj G, FLAG_Obj A", "FLAG_Apply_G_unb_var1(G, A)", "NUDGE(AT(A, 8, 0))"}};
    for (size_t k = 0; k < COUNT(cases); k++) {
        describe_case("%s", cases[k].name);
        write_call(cases[k].operands, cases[k].call, cases[k].slip);
        try_faulty_variant(scratch_text("--op %s -n 12", cases[k].name), "wrong_result", 12);
    }
}

TEST(the_peers_of_ldl_pass_its_check_in_both_triangles)
{
    const char *options = "--variant default --peer --type all --uplo all --json";
    for (int symmetric = 0; symmetric < 2; symmetric++) {
        const char *name = symmetric ? "ldl-sym" : "ldl";
        const json_t *rows =
            passed_rows(cli(0, "flag run %s -n 0,1,40 %s", name, options).json, 48);
        assert_contains(column_of(rows, "peer"), "sytrf");
        rows = passed_rows(cli(0, "flag run %s -n 9 --batch 5 %s", name, options).json, 16);
        assert_contains(column_of(rows, "peer"), on_gpu() ? "getrfBatched" : "sytrf");
    }
}

TEST(the_benchmark_has_their_cases)
{
    const json_t *rows = passed_rows(
        cli(0, "flag bench --quick --only ldl-d-256,sylv-d-256,hess-d-256 --json").json, 3);
    assert_string_equal(column_of(rows, "unit"), "ratio ms ms");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_variant_of_ldl_may_choose_other_pivots),
        library_test(one_wrong_element_of_its_factors_fails),
        library_test(the_hints_lead_to_a_variant_of_sylv),
        library_test(the_residuals_see_one_wrong_element),
        library_test(the_peers_of_ldl_pass_its_check_in_both_triangles),
        library_test(the_benchmark_has_their_cases),
    };
    return RUN_TESTS(tests, argc, argv);
}
