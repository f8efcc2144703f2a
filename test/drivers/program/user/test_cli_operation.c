/* Operations in the user's file: flag new operation, and such a file in flag list and flag run. */
#include <math.h>

#include "support/program/cli.h"

#define QUICK "--diag device --json"

/* y := A x, which each test bends as it needs. */
static const char product[] =
    "#include <flag/operation.h>\n"
    "#include <stdlib.h>\n"
    "static void randomize(const FLAG_Obj *in) { /* instance */ }\n"
    "static double flops(const FLAG_Obj *in) { return 2.0 * FLAG_Obj_length(in[0]); }\n"
    "static double residual(const FLAG_Obj *in, const FLAG_Obj *out) {\n"
    "    /* check */\n"
    "    FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, in[0], in[1], FLAG_ONE, out[2]);\n"
    "    return FLAG_Scaled_residual(out[2], FLAG_Norm_of(in[0]) * FLAG_Norm_of(in[1]));\n"
    "}\n"
    "static FLAG_Error plain(FLAG_Obj A, FLAG_Obj x, FLAG_Obj y) {\n"
    "    FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_ONE, A, x, FLAG_ZERO, y); /* reference */\n"
    "    return FLAG_Status();\n"
    "}\n"
    "static FLAG_Error second(FLAG_Obj A, FLAG_Obj x, FLAG_Obj y, FLAG_Dim nb) {\n"
    "    plain(A, x, y); /* variant */\n"
    "    return FLAG_SUCCESS;\n"
    "}\n"
    "const FLAG_Operation operation = {\n"
    "    .operands = {{\"A\", \"m\", \"n\", FLAG_IN}, {\"x\", \"n\", \"1\", FLAG_IN},\n"
    "                 {\"y\", \"m\", \"1\", FLAG_OUT}},\n"
    "    .randomize = randomize, .flops = flops, .residual = residual, /* more */\n"
    "    .variants = {FLAG_VARIANT(plain), FLAG_VARIANT(second)}};\n";

/* Writes op.c, with the first `old` in the text replaced. */
static void write_with(const char *text, const char *old, const char *replacement)
{
    const char *at = strstr(text, old);
    assert_non_null(at);
    scratch_file("op.c",
                 scratch_text("%.*s%s%s", (int)(at - text), text, replacement, at + strlen(old)));
}

static const json_t *run(size_t rows, const char *arguments)
{
    return passed_rows(cli(0, "flag run %s " QUICK, arguments).json, rows);
}

TEST(the_example_works_as_it_is_written)
{
    const json_t *made = cli(0, "flag new operation two-solves --json").json;
    assert_string_equal(text_of(made, "file"), "two-solves.c");
    const cli_result listed = cli(0, "CC='cc -Wextra -Wshadow -std=c11 -Wpedantic' "
                                     "flag list two-solves.c --json");
    assert_string_equal(listed.messages, "");
    assert_string_equal(column_of(listed.json, "kind"), "blocked");

    const json_t *rows = run(8, "two-solves.c -m 40 -n 9 --nb 4 --type s,d,c,z --uplo lower,upper");
    assert_string_equal(text_of(json_array_get(rows, 0), "op"), "two-solves");
    const json_t *row = json_array_get(rows, 7);
    assert_that(fabs(number_of(row, "gflops") * number_of(row, "seconds") * 1e9 -
                     4 * 2 * 40 * 40 * 9) < 1e-3);
    run(4, "two-solves.c -m 0,5 -n 0,7 --batch 3 --transfers --breakdown --trace t.json");
    assert_contains(file_text(scratch_path("t.json")), "FLAG_Trsm");

    scratch_file("two-solves.c", "mine");
    assert_refused("flag new operation two-solves", "exists already");
    assert_string_equal(file_text(scratch_path("two-solves.c")), "mine");
    assert_refused("flag new operation 'a b'", "letters, digits");
    assert_refused("flag new operation x --unblocked", "is for a variant");
}

TEST(the_example_of_the_manual_works)
{
    const char *code = must_run("sed -n '/^```c$/,/^```$/p' doc/operations.md | grep -v '^```'");
    scratch_file("ldlt.c", code);
    run(8, "ldlt.c -n 1,30 --type d,c --uplo lower,upper");

    scratch_file("A.mtx", BANNER("array real symmetric") "2 2\n4\n1\n-3\n");
    scratch_file("B.mtx", BANNER("array real general") "2 2\n4\n1\n2\n3\n");
    assert_string_equal(column_of(run(2, "ldlt.c --input A.mtx --uplo lower,upper"), "n"), "2 2");
    assert_refused("flag run ldlt.c --input B.mtx", "not symmetric");
}

TEST(a_file_is_the_first_operand)
{
    write_with(product, "\"n\", \"1\", FLAG_IN}", "\"n\", \"min(k, 1)\", FLAG_IN}");
    scratch_file("A.mtx", BANNER("array real general") "3 2\n1\n2\n3\n4\n5\n6\n");
    const json_t *rows = run(4, "op.c --input A.mtx -k 5,6");
    assert_string_equal(column_of(rows, "m"), "3 3 3 3");
    assert_string_equal(column_of(rows, "k"), "5 5 6 6");
    assert_string_equal(column_of(rows, "variant"), "plain second plain second");
    assert_refused("flag run op.c --input A.mtx -m 3", "--input gives the size");
}

/* The sum of the operands but the last two goes to the last, and that before it is a workspace. */
TEST(variants_get_any_number_of_operands_in_order)
{
    static const int counts[] = {3, 9, 16};
    for (size_t c = 0; c < COUNT(counts); c++) {
        const int last = counts[c] - 1;
        const char *operands = "", *parameters = "", *sum = "";
        for (int k = 0; k <= last; k++) {
            const char *access = k == last ? "IN_OUT" : k == last - 1 ? "WORK" : "IN";
            operands = scratch_text("%s{\"X%d\", \"n\", \"2\", FLAG_%s},", operands, k, access);
            parameters = scratch_text("%sFLAG_Obj X%d, ", parameters, k);
            if (k < last - 1)
                sum = scratch_text("%sFLAG_Axpy(FLAG_Scalar(%d), X%d, X%d);", sum, k + 1, k, last);
        }
        scratch_file(
            "op.c",
            scratch_text("#include <flag/operation.h>\n"
                         "static double flops(const FLAG_Obj *in) { return 1; }\n"
                         "static double residual(const FLAG_Obj *in, const FLAG_Obj *out) {\n"
                         "    for (int k = 0; k < %d - 1; k++) FLAG_Axpy(FLAG_Scalar(k + 1), "
                         "in[k], in[%d]);\n"
                         "    FLAG_Axpy(FLAG_MINUS_ONE, out[%d], in[%d]);\n"
                         "    return FLAG_Scaled_residual(in[%d], 100); }\n"
                         "static FLAG_Error sum(%s FLAG_Dim nb) { %s return nb == 3 ? 0 : 2; }\n"
                         "const FLAG_Operation operation = {.operands = {%s}, .flops = flops,\n"
                         "    .residual = residual, .variants = {FLAG_VARIANT(sum)}};\n",
                         last, last, last, last, last, parameters, sum, operands));
        run(1, "op.c -n 20 --nb 3");
    }
}

/* The norm and the largest element's place of a column, in a problem with four sizes. */
static const char mixed[] =
    "#include <flag/operation.h>\n"
    "static double flops(const FLAG_Obj *in) {\n"
    "    return 1e6 * FLAG_Obj_length(in[3]) + FLAG_Obj_width(in[3]); }\n"
    "static FLAG_Error measure(FLAG_Obj x, FLAG_Obj norm, FLAG_Obj place, FLAG_Obj W) {\n"
    "    FLAG_Nrm2(x, norm); FLAG_Amax(x, place); return FLAG_Status(); }\n"
    "static double value(FLAG_Obj x) { double re; FLAG_Obj_get_scalar(x, &re, 0); return re; }\n"
    "static double residual(const FLAG_Obj *in, const FLAG_Obj *out) {\n"
    "    if (FLAG_Obj_is_complex(out[1]) || FLAG_Obj_datatype(out[2]) != FLAG_INT) return NAN;\n"
    "    measure(in[0], in[1], in[2], in[3]);\n"
    "    return 1e4 * fabs(value(in[1]) - value(out[1])) + 99 * (value(in[2]) != value(out[2])); "
    "}\n"
    "const FLAG_Operation operation = {.name = \"mixed\", .condition = \"m >= n, nrhs < 99\",\n"
    "    .operands = {{\"x\", \"m + n\", \"1\", FLAG_IN},\n"
    "                 {\"norm\", \"1\", \"1\", FLAG_OUT, .elements = FLAG_REALS},\n"
    "                 {\"place\", \"1\", \"1\", FLAG_OUT, .elements = FLAG_INTEGERS},\n"
    "                 {\"W\", \"2 * (k - 3) + 1\", \"max(nrhs, 2) - min(n, 1)\", FLAG_WORK}},\n"
    "    .flops = flops, .residual = residual, .variants = {FLAG_VARIANT(measure)}};\n";

TEST(sizes_have_names_and_operands_have_types)
{
    scratch_file("op.c", mixed);
    const json_t *rows = run(8, "op.c --type d,c -m 9 -n 4 -k 1,5 --size nrhs=1,7");
    assert_string_equal(column_of(rows, "k"), "1 1 5 5 1 1 5 5");
    assert_string_equal(column_of(rows, "nrhs"), "1 7 1 7 1 7 1 7");
    static const double flops[] = {1, 6, 5000001, 5000006};
    for (size_t k = 0; k < COUNT(flops); k++) {
        const json_t *row = json_array_get(rows, k);
        assert_that(fabs(number_of(row, "gflops") * number_of(row, "seconds") * 1e9 - flops[k]) <
                    0.1);
    }
    assert_string_equal(column_of(run(2, "op.c -n 4 --size nrhs=2,k=6,7"), "k"), "6 7");
    assert_contains(cli(0, "flag run op.c -n 6 --csv").output, ",m,n,k,nrhs,nb,");
    assert_contains(cli(0, "flag run op.c -n 6").output, "n       k    nrhs    nb");

    assert_refused("flag run op.c -m 3 -n 4", "needs m >= n, nrhs < 99, but here m = 3, n = 4");
    assert_refused("flag run op.c --size q=3", "has no size q, only m, n, k, nrhs");
    assert_refused("flag run op.c -n 4 --size 3", "takes names with their values");
    assert_refused("flag run chol -k 3", "chol has no size k");
}

TEST(a_hermitian_band_arrives_whole)
{
    scratch_file(
        "op.c",
        "#include <flag/operation.h>\n"
        "static double flops(const FLAG_Obj *in) { return 1; }\n"
        "static void randomize(const FLAG_Obj *in) {\n"
        "    FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_Scalar(30), in[0]); }\n"
        "static double residual(const FLAG_Obj *in, const FLAG_Obj *out) {\n"
        "    FLAG_Gbmm(FLAG_CONJ_TRANSPOSE, FLAG_ONE, out[0], in[1], FLAG_ZERO, in[2]);\n"
        "    FLAG_Gbmm(FLAG_NO_TRANSPOSE, FLAG_ONE, out[0], in[2], FLAG_ZERO, out[2]);\n"
        "    FLAG_Gbmm(FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, in[0], in[1], FLAG_ONE, out[2]);\n"
        "    return FLAG_Scaled_residual(out[2], FLAG_Norm_of(in[0]) * FLAG_Norm_of(in[1])); }\n"
        "static FLAG_Error factor(FLAG_Obj A, FLAG_Obj x, FLAG_Obj w, FLAG_Dim nb) {\n"
        "    return FLAG_Band_Chol_blk_var3(A, nb); }\n"
        "const FLAG_Operation operation = {.operands = {\n"
        "    {\"A\", \"n\", \"n\", FLAG_IN_OUT, FLAG_HERMITIAN, FLAG_LOWER, .band = true},\n"
        "    {\"x\", \"n\", \"1\", FLAG_IN}, {\"w\", \"n\", \"1\", FLAG_WORK}}, .flops = flops,\n"
        "    .randomize = randomize, .residual = residual, .variants = {FLAG_VARIANT(factor)}};\n");
    run(16, "op.c -n 1,40 --kl 0,4 --type z --uplo lower,upper --storage band,full --transfers");
    assert_refused("flag run op.c --batch 2", "--batch is for");
}

TEST(faulty_descriptions_are_refused)
{
    static const char *const cases[][3] = {
        {"const FLAG_Operation", "static const FLAG_Operation", "describes no operation"},
        {"const FLAG_Operation operation", "int operation; FLAG_Operation other", "describes no"},
        {"/* more */", ".flops = residual,", "does not compile"},
        {".flops = flops,", "", "has no .flops"},
        {".residual = residual,", "", "has no .residual"},
        {"FLAG_VARIANT(plain), FLAG_VARIANT(second)", "{0}", "needs a reference"},
        {"FLAG_VARIANT(second)", "FLAG_VARIANT(plain)", "plain is listed twice"},
        {"FLAG_Dim nb", "int nb", "FLAG_Error second(FLAG_Obj A, FLAG_Obj x, FLAG_Obj y)"},
        {"{\"x\"", "{\"A\"", "two operands are called A"},
        {", FLAG_OUT", "", "y needs FLAG_IN, FLAG_OUT"},
        {"FLAG_OUT", "FLAG_IN", "there is no result"},
        {"\"m\", \"n\"", "\"m\", \"n / 2\"", "\"n / 2\" is no shape"},
        {"\"m\", \"n\"", "\"m\", \"nb\"", "the results have a column nb"},
        {"\"n\", FLAG_IN", "\"n\", FLAG_IN, FLAG_HERMITIAN", "must be the same formula"},
        {"/* more */", ".condition = \"m >= q\",", "sizes that the operands have"},
        {"/* more */", ".name = \"a,b\",", ".name"},
        {"/* more */", ".summary = \"\\xff\",", "one line of UTF-8"},
    };
    for (size_t k = 0; k < COUNT(cases); k++) {
        write_with(product, cases[k][0], cases[k][1]);
        assert_refused("flag list op.c", cases[k][2]);
    }
    assert_refused("flag run absent.c", "cannot read absent.c");
}

TEST(options_that_cannot_apply_are_refused)
{
    write_with(product, "/* more */", ".name = \"lu\", .real_only = true,");
    assert_refused("flag run op.c --type z", "is for real matrices");
    assert_string_equal(column_of(run(2, "op.c -n 4 --variant second --peer"), "variant"),
                        "second plain");
    assert_refused("flag run op.c --uplo upper", "leave out --uplo");
    assert_refused("flag run op.c --plot op.c", "must end in .svg");
    assert_refused("flag run op.c --trace op.c", "op.c");
    assert_contains(file_text(scratch_path("op.c")), "FLAG_Operation");
    assert_refused("flag run op.c -n 4000000000", "more bytes");
}

TEST(faults_in_the_code_are_named)
{
    static const struct {
        const char *place, *code;
        int status;
        const char *message;
    } cases[] = {
        {"/* check */", "return 0;", 2, "passes when nothing was computed"},
        {"/* check */", "return FLAG_Norm_of(out[2]) ? 0 : 99;", 2, "passes a wrong y"},
        {"/* check */", "return -1;", 1, "NaN or negative"},
        {"/* check */", "FLAG_Copy(in[0], out[2]);", 1, "a call in the .residual fails: FLAG_Copy"},
        {"/* instance */", "FLAG_Copy(in[0], in[1]);", 2, "the .randomize of op.c fails"},
        {"/* instance */", "exit(0);", 2, "the .randomize of op.c called exit"},
        {"/* reference */", "FLAG_Scal(FLAG_TWO, y);", 1, "fails at m = 13, n = 12, type d"},
        {"/* reference */", "FLAG_Set(FLAG_Scalar(NAN), y);", 1, "leaves NaN in y"},
        {"/* variant */", "FLAG_Copy(A, y);", 1,
         "second fails at n = 8, nb = 128 (type d, diag device):\n  FLAG_Copy"},
        {"/* variant */", "return FLAG_ERROR_SINGULAR;", 1, "singular"},
    };
    for (size_t k = 0; k < COUNT(cases); k++) {
        write_with(product, cases[k].place, cases[k].code);
        assert_contains(cli(cases[k].status, "flag run op.c -n 8 --backend host " QUICK).messages,
                        cases[k].message);
    }
    write_with(product, "/* variant */", "for (volatile int k = 0;; k = 1) {}");
    assert_contains(cli(1, "flag run op.c -n 8 --backend host --timeout 0.5").messages,
                    "It did not end within the time limit of 0.5 s");
}

TEST(a_residual_need_not_care_for_empty_results)
{
    write_with(product, "/* check */", "if (FLAG_Obj_length(out[2]) == 0) return 0.0 / 0.0;");
    run(2, "op.c -m 0 -n 3");
}

TEST(a_crash_in_the_file_is_the_last_row)
{
    write_with(product, "/* variant */", "puts(\"chatter\"); *(volatile int *)nb = 0;");
    const json_t *rows = cli(1, "flag run op.c -n 8 --backend host " QUICK).json;
    assert_string_equal(column_of(rows, "variant"), "plain second");
    assert_string_equal(column_of(rows, "fault"), "- crash");

    write_with(product, "/* check */", "abort();");
    rows = cli(2, "flag run op.c -n 8 --backend host " QUICK).json;
    assert_contains(column_of(rows, "message"), "the .residual of op.c crashed");
}

/* Solves A x = b, and leaves the pivots in p. */
static const char solver[] =
    "#include <flag/operation.h>\n"
    "static double flops(const FLAG_Obj *in) { return 1; }\n"
    "static FLAG_Error solve(FLAG_Obj A, FLAG_Obj b, FLAG_Obj p) {\n"
    "    FLAG_LU_piv(A, p); return FLAG_LU_piv_solve(A, p, b, b); }\n"
    "static double residual(const FLAG_Obj *in, const FLAG_Obj *out) {\n"
    "    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, in[0], out[1], FLAG_ONE, "
    "in[1]);\n"
    "    return FLAG_Scaled_residual(in[1], FLAG_Norm_of(in[0]) * FLAG_Norm_of(out[1])); }\n"
    "const FLAG_Operation operation = {.operands = {{\"A\", \"order\", \"order\", FLAG_IN_WORK},\n"
    "    {\"b\", \"order\", \"right_sides\", FLAG_IN_OUT},\n"
    "    {\"p\", \"order\", \"1\", FLAG_WORK, .elements = FLAG_INTEGERS}},\n"
    "    .flops = flops, .residual = residual, .variants = {FLAG_VARIANT(solve)}};\n";

TEST(an_input_may_be_destroyed_and_no_size_need_be_m_or_n)
{
    scratch_file("op.c", solver);
    const json_t *rows = run(2, "op.c -n 7 --size right_sides=1,3");
    assert_string_equal(column_of(rows, "order"), "7 7");
    assert_string_equal(column_of(rows, "m"), "- -");
    assert_string_equal(column_of(rows, "right_sides"), "1 3");

    write_with(solver, "FLAG_IN_WORK", "FLAG_IN_OUT");
    assert_refused("flag run op.c -n 7", "If A holds no result, make it FLAG_IN_WORK");
    write_with(solver, "FLAG_WORK", "FLAG_OUT");
    assert_refused("flag run op.c -n 7", "passes a wrong p");
}

TEST(a_wrong_variant_fails_its_row_in_any_member)
{
    write_with(product, "/* variant */", "FLAG_Scal(FLAG_TWO, FLAG_Obj_member(y, 1));");
    const json_t *rows = cli(1, "flag run op.c -n 8 --batch 3 " QUICK).json;
    assert_true(truth_of(json_array_get(rows, 0), "passed"));
    assert_false(truth_of(json_array_get(rows, 1), "passed"));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(the_example_works_as_it_is_written),
        library_test(the_example_of_the_manual_works),
        library_test(a_file_is_the_first_operand),
        library_test(variants_get_any_number_of_operands_in_order),
        library_test(sizes_have_names_and_operands_have_types),
        library_test(a_hermitian_band_arrives_whole),
        library_test(faulty_descriptions_are_refused),
        library_test(options_that_cannot_apply_are_refused),
        library_test(faults_in_the_code_are_named),
        library_test(a_residual_need_not_care_for_empty_results),
        library_test(a_crash_in_the_file_is_the_last_row),
        library_test(an_input_may_be_destroyed_and_no_size_need_be_m_or_n),
        library_test(a_wrong_variant_fails_its_row_in_any_member),
    };
    return RUN_TESTS(tests, argc, argv);
}
