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

/* The objective is constant along an edge without end, but for the rounding of its large terms. */
TEST(a_level_ray_leaves_the_optimum_standing)
{
    scratch_file("a.mps", "OBJSENSE MAX\nROWS\n N c\n L p\n E q\n L r\nCOLUMNS\n"
                          " v c 1e4 p 1e-4\n v q 1e-3 r -2.0000000000000003e-6\n w c 3\n"
                          " x c 1e3 p 1e-5\n x q 1e-4\n y q 1e3\n z c 3e6 p 0.03\n"
                          "RHS\n b r -7e-4\nBOUNDS\n UP b w 0\n FR b x\nENDATA\n");
    for (int dense = 0; dense <= 1; dense++) {
        const json_t *result =
            cli(0, "flag lp a.mps --json --storage %s", dense ? "dense" : "sparse").json;
        assert_that(fabs(number_of(result, "objective")) < 1e-6);
    }
}

TEST(other_outcomes_exit_with_1_and_keep_the_old_file)
{
    static const char *const cases[][3] = {
        {"infeasible", "", "ROWS\n N c\n L r\nCOLUMNS\n x c 1 r 1\nRHS\n b r -1\nENDATA\n"},
        {"unbounded", "", "ROWS\n N c\n G r\nCOLUMNS\n x c -1 r 1\nENDATA\n"},
        {"limit", "--limit 0", plants},
        {"limit", "--time-limit 1e-9", plants}};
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

/* Rows that each bound one unknown, or the sum of all. */
static cli_result solve_made(int status, int m, bool is_full, const char *options)
{
    return cli(status,
               "awk -v m=%d -v full=%d 'BEGIN { print \"ROWS\\n N c\";"
               " for (i = 0; i < m; i++) print \" E r\" i; print \"COLUMNS\";"
               " for (j = 0; j < m; j++) { print \" x\" j \" c 1\";"
               "  for (i = full ? 0 : j; i <= j; i++) print \" x\" j \" r\" i \" 1\" }"
               " print \"RHS\\n b r0 2\\nENDATA\" }' | flag lp - --json %s",
               m, is_full, options);
}

static void assert_route(cli_result result, const char *storage, const char *backend)
{
    assert_string_equal(text_of(result.json, "storage"), storage);
    assert_string_equal(text_of(result.json, "backend"), backend);
    assert_that(number_of(result.json, "objective") == 2);
}

TEST(the_program_decides_what_the_options_leave_open)
{
    const cli_result sparse = solve_made(0, 40, false, "--backend auto");
    assert_route(sparse, "sparse", "host");
    assert_contains(sparse.messages, "using sparse matrices and the host backend");
    assert_route(solve_made(0, 400, true, "--backend auto"), "sparse", "host");

    const char *const backend = FLAG_Get_info(FLAG_INFO_BACKEND);
    assert_route(solve_made(0, 40, false, scratch_text("--backend %s", backend)),
                 on_gpu() ? "dense" : "sparse", backend);
    assert_route(solve_made(0, 40, false, scratch_text("--backend %s --storage dense", backend)),
                 "dense", backend);
    assert_route(solve_made(0, 40, true, scratch_text("--backend %s --storage sparse", backend)),
                 "sparse", backend);
}

/* a.mps := m equations in 2 m unknowns. Each has `count` random elements, within `span` rows. */
static void write_random(int m, int count, int span)
{
    cli(0,
        "awk -v m=%d -v count=%d -v span=%d 'function pick(n) { s = (s * 16807 + 1) %% 2147483647; "
        "return s %% n }"
        " BEGIN { print \"ROWS\\n N c\"; for (i = 0; i < m; i++) print \" E r\" i; print "
        "\"COLUMNS\";"
        " for (j = 0; j < 2 * m; j++) { print \" x\" j, \"c\", 1000 + pick(1000); step = int(span "
        "/ count);"
        "  for (k = 0; k < count; k++) { i = int(j / 2 / span) * span + k * step + pick(step);"
        "   a = 2 * pick(1000) - 999; b[i] += a * (j %% 3); print \" x\" j, \"r\" i, a } }"
        " print \"RHS\"; for (i = 0; i < m; i++) print \" b r\" i, b[i] + 0; print \"ENDATA\" }' "
        ">a.mps",
        m, count, span);
}

static void assert_ends_on(cli_result result, const char *storage, const char *backend)
{
    assert_string_equal(text_of(result.json, "storage"), storage);
    assert_string_equal(text_of(result.json, "backend"), backend);
    assert_contains(result.messages, "flag: using sparse matrices and the host backend");
    assert_that((strstr(result.messages, "from iteration") != NULL) ==
                (strcmp(storage, "dense") == 0));
}

TEST(factors_that_fill_in_become_dense_on_the_way)
{
    write_random(200, 100, 200);
    const cli_result chosen = cli(0, "flag lp a.mps --json --backend auto");
    assert_ends_on(chosen, "dense", "host");
    assert_string_equal(cli(0, "flag lp a.mps --json --backend auto").output, chosen.output);

    const cli_result asked = cli(0, "flag lp a.mps --json --backend auto --storage sparse");
    assert_ends_on(asked, "sparse", "host");
    assert_that(fabs(number_of(chosen.json, "objective") / number_of(asked.json, "objective") - 1) <
                1e-10);
    assert_that(number_of(chosen.json, "iterations") <= 1.05 * number_of(asked.json, "iterations"));
}

/* The two programs have one size and as many nonzeros, but the first falls into blocks. */
TEST(larger_ones_go_to_a_gpu_if_there_is_one)
{
    static const char run[] = "flag lp a.mps --json --backend auto --limit 901";
    write_random(1500, 25, 50);
    assert_ends_on(cli(1, "%s", run), "sparse", "host");

    write_random(1500, 25, 1500);
    assert_ends_on(cli(1, "CUDA_VISIBLE_DEVICES= %s", run), "sparse", "host");
    if (on_gpu())
        assert_ends_on(cli(1, "%s", run), "dense", "cuda");
}

TEST(only_dense_matrices_limit_the_rows)
{
    const int m = FLAG_SIMPLEX_MOST_ROWS + 1;
    assert_route(solve_made(0, m, false, "--backend host"), "sparse", "host");
    assert_contains(solve_made(2, m, false, "--storage dense").messages, "allows 32768 rows");
}

/* One dense basis of this order would fit, but the method holds four. */
TEST(a_limit_on_memory_is_heeded)
{
    if (SANITIZER_FLAGS[0] != '\0')
        skip();
    assert_refused("ulimit -v 3500000; (echo ROWS; seq 15000 | sed 's/^/ E r/';"
                   " echo COLUMNS; echo ENDATA) | flag lp - --storage dense",
                   "bytes are free");
}

typedef struct netlib {
    const char *name;
    double optimum, most_steps;
} netlib;

/* With a poor start, wrong weights or a stall, only the count of steps shows it. */
static void check_netlib(const netlib *problems, size_t count, const char *options)
{
    for (const netlib *p = problems; p < problems + count; p++) {
        const json_t *result = cli(0, "flag lp '%s' --json %s", data_path(p->name), options).json;
        assert_that(fabs(number_of(result, "objective") / p->optimum - 1) < 1e-9);
        assert_that(number_of(result, "iterations") <= p->most_steps);
    }
}

TEST(netlib_problems_reach_their_optima)
{
    static const netlib problems[] = {{"mps/afiro_free.mps", -464.753142857143, 25},
                                      {"mps/blend.mps", -30.8121498458282, 65},
                                      {"mps/boeing2.mps", -315.018728015202, 200},
                                      {"mps/e226.mps", -11.6389290663703, 340},
                                      {"mps/forplan.mps", -664.218961272207, 250}};
    check_netlib(problems, COUNT(problems), "");
}

TEST(so_do_the_large_ones)
{
    static const netlib problems[] = {{"mps/25fv47.mps", 5501.84588828675, 2200},
                                      {"mps-large/bnl1.mps.gz", 1977.62956152, 900},
                                      {"mps-large/czprob.mps.gz", 2185196.69886, 1200},
                                      {"mps-large/fit1p.mps.gz", 9146.37809242, 500},
                                      {"mps-large/ganges.mps.gz", -109585.736129, 600},
                                      {"mps-large/pilot4.mps.gz", -2581.13925888, 750},
                                      {"mps-large/sctap2.mps.gz", 1724.80714286, 400}};
    static const netlib slow[] = {{"mps-large/80bau3b.mps.gz", 987224.192409, 8000},
                                  {"mps-large/d6cube.mps.gz", 315.491666667, 20000},
                                  {"mps-large/degen3.mps.gz", -987.294, 2800},
                                  {"mps-large/greenbea.mps.gz", -72555248.1298, 12000}};
    check_netlib(problems, COUNT(problems), "--backend host");
    if (SANITIZER_FLAGS[0] == '\0')
        check_netlib(slow, COUNT(slow), "--backend host");
}

TEST(bad_usage_is_refused)
{
    scratch_file("a.mps", plants);
    assert_refused("flag lp", "FILE.mps");
    assert_refused("flag lp a.mps -o - --json", "both ask for standard output");
    assert_refused("flag lp a.mps -o none/x.csv", "cannot write none/x.csv");
    assert_refused("flag lp a.mps -o /dev/full", "cannot write /dev/full");
    assert_refused("flag lp a.mps --limit -1", "'-1' is not a number of iterations");
    assert_refused("flag lp a.mps --time-limit 0", "'0' is not a positive number of seconds");
    assert_refused("flag lp a.mps --storage band", "'band'");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_maximum_comes_with_primal_and_dual_values),
        library_test(names_stay_text_in_a_spreadsheet),
        library_test(a_level_ray_leaves_the_optimum_standing),
        library_test(other_outcomes_exit_with_1_and_keep_the_old_file),
        library_test(the_program_decides_what_the_options_leave_open),
        library_test(factors_that_fill_in_become_dense_on_the_way),
        library_test(larger_ones_go_to_a_gpu_if_there_is_one),
        library_test(only_dense_matrices_limit_the_rows),
        library_test(a_limit_on_memory_is_heeded),
        library_test(netlib_problems_reach_their_optima),
        library_test(so_do_the_large_ones),
        library_test(bad_usage_is_refused),
    };
    return RUN_TESTS(tests, argc, argv);
}
