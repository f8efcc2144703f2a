/* flag lp: its outcomes and its solution file. */
#include <math.h>
#include <stdlib.h>

#include "support/program/cli.h"

/* Maximize 3 x + 5 y - z + 4. The optimum is 40, at (2, 6, 0). */
static const char plants[] = "OBJSENSE MAX\n"
                             "ROWS\n N profit\n L one\n L two\n L three\n"
                             "COLUMNS\n"
                             " x profit 3 one 1\n x three 3\n"
                             " y profit 5 two 2\n y three 2\n"
                             " \"z\",1 profit -1 three 1\n"
                             "RHS\n b one 4 two 12\n b three 18 profit -4\n"
                             "ENDATA\n";

static void assert_level(const char *csv, const char *start, double value, double dual)
{
    describe_case("%s", start);
    assert_contains(csv, start);
    char *rest = strstr(csv, start) + strlen(start);
    assert_that(fabs(strtod(rest, &rest) - value) < 1e-12 && *rest == ',');
    assert_that(fabs(strtod(rest + 1, &rest) - dual) < 1e-12 && *rest == '\n');
}

TEST(a_maximum_comes_with_primal_and_dual_values)
{
    scratch_file("a.mps", plants);
    const json_t *result = cli(0, "flag lp a.mps -o x.csv --json").json;
    assert_string_equal(text_of(result, "status"), "optimal");
    assert_string_equal(text_of(result, "sense"), "max");
    assert_that(fabs(number_of(result, "objective") - 40) < 1e-12);
    assert_that(number_of(result, "iterations") >= 1 && number_of(result, "nonzeros") == 5);
    assert_that(number_of(result, "m") == 3 && number_of(result, "n") == 3);

    const char *const csv = file_text(scratch_path("x.csv"));
    assert_level(csv, "kind,name,value,dual\ncolumn,\"x\",", 2, 0);
    assert_level(csv, "column,\"y\",", 6, 0);
    assert_level(csv, "column,\"\"\"z\"\",1\",", 0, -2);
    assert_level(csv, "row,\"one\",", 2, 0);
    assert_level(csv, "row,\"two\",", 12, 1.5);
    assert_level(csv, "row,\"three\",", 18, 1);
}

TEST(names_stay_text_in_a_spreadsheet)
{
    scratch_file("a.mps", "ROWS\n N c\n G @r\nCOLUMNS\n =A1 c 1 @r 2\nRHS\n b @r 6\nENDATA\n");
    const char *const csv = cli(0, "flag lp a.mps -o -").output;
    assert_level(csv, "column,\"'=A1\",", 3, 0);
    assert_level(csv, "row,\"'@r\",", 6, 0.5);
}

TEST(other_outcomes_exit_with_1_and_keep_the_old_file)
{
    static const char *const cases[][3] = {
        {"infeasible", "", "ROWS\n N c\n L r\nCOLUMNS\n x c 1 r 1\nRHS\n b r -1\nENDATA\n"},
        {"unbounded", "", "ROWS\n N c\n G r\nCOLUMNS\n x c -1 r 1\nENDATA\n"},
        {"limit", "--limit 0", plants}};
    const char *const old = scratch_file("x.csv", "old");
    for (size_t k = 0; k < COUNT(cases); k++) {
        scratch_file("a.mps", cases[k][2]);
        const cli_result result = cli(1, "flag lp a.mps -o x.csv --json %s", cases[k][1]);
        assert_string_equal(text_of(result.json, "status"), cases[k][0]);
        assert_that(is_null(result.json, "objective"));
        assert_contains(result.messages, cases[k][0]);
        assert_string_equal(file_text(old), "old");
    }
}

TEST(a_wide_matrix_arrives_whole)
{
    /* Two panels of columns. Only the first and the last column are worth having. */
    const cli_result result =
        cli(0, "(echo ROWS; echo ' N c'; seq -f ' L r%%.0f' 100; echo COLUMNS;"
               "echo ' first c -1 r1 2'; seq -f ' x%%.0f c 1 r2 1' 11000; echo ' last c -1 r100 4';"
               "printf 'RHS\\n b r1 2 r100 1\\nENDATA') | flag lp -");
    assert_contains(result.output, "status        optimal\nobjective     -1.25\n");
}

TEST(netlib_problems_reach_their_optima)
{
    static const struct {
        const char *name;
        double optimum;
    } problems[] = {{"afiro_free", -464.753142857143},
                    {"blend", -30.8121498458282},
                    {"boeing2", -315.018728015202},
                    {"e226", -11.6389290663703},
                    {"forplan", -664.218961272207}};
    for (size_t k = 0; k < COUNT(problems); k++) {
        describe_case("%s", problems[k].name);
        const char *path = data_path(scratch_text("mps/%s.mps", problems[k].name));
        const json_t *result = cli(0, "flag lp '%s' --json", path).json;
        assert_that(fabs(number_of(result, "objective") / problems[k].optimum - 1) < 1e-7);
    }
}

TEST(bad_usage_is_refused)
{
    scratch_file("a.mps", plants);
    assert_refused("flag lp", "FILE.mps");
    assert_refused("flag lp a.mps -o - --json", "both ask for standard output");
    assert_refused("flag lp a.mps -o none/x.csv", "cannot write none/x.csv");
    assert_refused("flag lp a.mps -o /dev/full", "cannot write /dev/full");
    assert_refused("flag lp a.mps --limit -1", "'-1' is not a number of iterations");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_maximum_comes_with_primal_and_dual_values),
        library_test(names_stay_text_in_a_spreadsheet),
        library_test(other_outcomes_exit_with_1_and_keep_the_old_file),
        library_test(a_wide_matrix_arrives_whole),
        library_test(netlib_problems_reach_their_optima),
        library_test(bad_usage_is_refused),
    };
    return RUN_TESTS(tests, argc, argv);
}
