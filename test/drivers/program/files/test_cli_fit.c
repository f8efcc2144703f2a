/* flag fit: its numbers, warnings and refusals. The GPU runs a few cases, since a start is slow. */
#include <math.h>
#include <stdlib.h>

#include "support/program/cli.h"

/* y = 1.1 + 2.2 x, with RSS 4.6 and a total of 53 about the mean. */
static const char line_csv[] = "x,y\n0,1\n1,4\n2,4\n3,9\n4,9.5\n";

static cli_result fit_on(const char *backend, const char *csv, const char *options)
{
    scratch_file("data.csv", csv);
    return cli(0, "flag fit data.csv --response y --json %s %s", backend, options);
}

static cli_result fit(const char *csv, const char *options)
{
    return fit_on("--backend host", csv, options);
}

static void assert_digits(double value, double expected, double digits)
{
    if (!(fabs(value - expected) <= pow(10, -digits) * fabs(expected)))
        fail_case("%.17g lacks %g digits of %.17g", value, digits, expected);
}

static const json_t *errors_of(cli_result result)
{
    return json_object_get(result.json, "std_errors");
}

static double coefficient(cli_result result, const char *name)
{
    return number_of(json_object_get(result.json, "coefficients"), name);
}

/* A standard error of NaN must be null. */
static void assert_term(cli_result result, const char *name, double value, double error)
{
    assert_digits(coefficient(result, name), value, 12);
    if (isnan(error))
        assert_that(is_null(errors_of(result), name));
    else
        assert_digits(number_of(errors_of(result), name), error, 12);
}

TEST(a_line_has_the_textbooks_figures)
{
    const cli_result line = fit(line_csv, "");
    assert_term(line, "intercept", 1.1, sqrt(4.6 / 3 * 0.6));
    assert_term(line, "x", 2.2, sqrt(4.6 / 3 / 10));
    assert_digits(number_of(line.json, "rss"), 4.6, 13);
    assert_digits(number_of(line.json, "r_squared"), 1 - 4.6 / 53, 13);
    assert_that(number_of(line.json, "rank") == 2 && number_of(line.json, "rows") == 5);
    assert_that(number_of(line.json, "rows_left_out") == 0);
    assert_string_equal(line.messages, "");

    assert_string_equal(cli(0, "flag fit data.csv --response y --backend host").output,
                        "term              coefficient      std. error     t value     p value\n"
                        "intercept                 1.1       0.9591663       1.147      0.3346\n"
                        "x                         2.2        0.391578       5.618     0.01115\n"
                        "\n"
                        "RSS                       4.6\n"
                        "R^2                0.91320755\n"
                        "rank                        2\n"
                        "rows used                   5\n"
                        "rows left out               0\n");

    const cli_result mean = fit(line_csv, "--ignore x");
    assert_term(mean, "intercept", 5.5, sqrt(53.0 / 4 / 5));
    assert_that(fabs(number_of(mean.json, "r_squared")) < 1e-14);
}

/* NIST's NoInt2, whose R^2 compares with the sum of squares about zero. */
TEST(without_an_intercept_the_baseline_is_zero)
{
    const cli_result origin = fit("y,x\n3,4\n4,5\n4,6\n", "--no-intercept");
    assert_term(origin, "x", 8.0 / 11, sqrt(3.0 / 22 / 77));
    assert_digits(number_of(origin.json, "r_squared"), 1 - 3.0 / 11 / 41, 13);
    assert_int_equal(json_object_size(json_object_get(origin.json, "coefficients")), 1);
}

/* The numbers that follow the first line of the certified values to start with `label`. */
static double certified(const char *text, const char *label, int place)
{
    const char *at = strstr(strstr(text, "Certified Regression Statistics"), label);
    assert_non_null(at);
    char *end = (char *)at + strlen(label);
    double value = 0;
    for (int k = 0; k <= place; k++)
        value = strtod(end, &end);
    return value;
}

/* The data starts in line 61. A model with more terms than it has columns is a polynomial. */
static const char *nist_csv(const char *path, int terms)
{
    return cli(0,
               "awk -v p=%d 'NR == 60 { printf \"y\"; for (j = 1; j < p; j++) printf \",B%%d\", j }"
               " NR > 60 && NF > 1 { printf \"\\n%%s\", $1; for (j = 1; j < p; j++)"
               " printf \",%%.17g\", (NF > p - 1 ? $(j + 1) : $2 ^ j) }' '%s'",
               terms, path)
        .output;
}

TEST(nist_sets_come_within_a_digit_of_lapack)
{
    static const char *const sets[] = {"Norris.dat", "Longley.dat", "Wampler5.dat", "Filip.dat"};
    const char *reference = file_text(data_path("strd/reference.csv"));
    for (size_t k = 0; k < COUNT(sets); k++) {
        char *at = strchr(strstr(reference, sets[k]), ',');
        const long rows = strtol(at + 1, &at, 10), terms = strtol(at + 1, &at, 10);
        const double digits = strtod(at + 1, NULL) - 1;
        const char *path = data_path(scratch_text("strd/%s", sets[k]));
        const char *text = file_text(path);

        const cli_result result = fit_on("", nist_csv(path, (int)terms), "");
        describe_case("%s", sets[k]);
        assert_that(number_of(result.json, "rank") == terms && !strstr(result.messages, "warning"));
        assert_that(number_of(result.json, "rows") == rows);
        for (int j = 0; j < terms; j++) {
            const char *name = j > 0 ? scratch_text("B%d", j) : "intercept";
            const char *label = scratch_text(" B%d ", j);
            assert_digits(coefficient(result, name), certified(text, label, 0), digits);
            assert_digits(number_of(errors_of(result), name), certified(text, label, 1), digits);
        }
        assert_digits(number_of(result.json, "rss"), certified(text, "\nResidual", 1), digits);
        assert_digits(number_of(result.json, "r_squared"), certified(text, "R-Squared", 0), digits);
    }
}

TEST(mtcars_agrees_with_r)
{
    const char *csv = file_text(data_path("csv/mtcars.csv"));
    const cli_result all = fit(csv, "--response mpg");
    assert_digits(number_of(all.json, "rss"), 147.494430016651, 13);
    assert_that(number_of(all.json, "rank") == 11 && !*all.messages);

    const cli_result best = fit(csv, "--response mpg --ignore cyl,disp,hp,drat,vs,gear,carb");
    assert_term(best, "intercept", 9.61778051456160, 6.959592984818246);
    assert_term(best, "wt", -3.91650372494249, 0.711201634662253);
    assert_term(best, "qsec", 1.22588597158370, 0.288669553911072);
    assert_term(best, "am", 2.93583719188942, 1.410904514927150);
}

/* The figures are from exact rational arithmetic on the file. */
TEST(engel_agrees_with_exact_arithmetic)
{
    const cli_result engel = fit(file_text(data_path("csv/engel.csv")), "--response foodexp");
    assert_term(engel, "intercept", 147.475388523706, 15.9570780915461);
    assert_term(engel, "income", 0.485178423676923, 0.0143663816630762);
    assert_digits(number_of(engel.json, "rss"), 3033804.57711036, 13);
}

TEST(quantiles_of_engel_agree_with_r)
{
    static const char *const methods[] = {"simplex", "interior"};
    const char *csv = file_text(data_path("csv/engel.csv"));
    char *at = strchr(strstr(file_text(data_path("csv/reference.txt")), "## engel"), '\n');
    for (int line = 0; line < 5; line++) {
        const double tau = strtod(at, &at), intercept = strtod(at, &at), slope = strtod(at, &at);
        const double objective = strtod(at, &at);
        for (size_t k = 0; k < COUNT(methods); k++) {
            describe_case("%s at %g", methods[k], tau);
            const cli_result engel = fit_on(
                line == 0 ? "" : "--backend host", csv,
                scratch_text("--response foodexp --quantile %g --method %s", tau, methods[k]));
            assert_digits(coefficient(engel, "intercept"), intercept, 12);
            assert_digits(coefficient(engel, "income"), slope, 12);
            assert_digits(number_of(engel.json, "objective"), objective, 13);
            assert_string_equal(text_of(engel.json, "method"), methods[k]);
        }
    }
}

/* The median line is y = 1 + 2.125 x. */
TEST(a_quantile_has_its_own_table_and_warnings)
{
    scratch_file("data.csv", line_csv);
    const char *table =
        cli(0, "flag fit data.csv --response y --quantile 0.5 --backend host").output;
    assert_contains(table, "term              coefficient\n"
                           "intercept                   1\n"
                           "x                       2.125\n"
                           "\n"
                           "quantile                  0.5\n"
                           "objective               1.875\n"
                           "method                simplex\n");

    const cli_result twice =
        fit("x,twice,y\n0,0,1\n1,2,4\n2,4,4\n3,6,9\n4,8,9.5\n", "--quantile .5");
    assert_that(coefficient(twice, "x") * coefficient(twice, "twice") == 0);
    assert_digits(coefficient(twice, "x") + 2 * coefficient(twice, "twice"), 2.125, 13);
    assert_contains(twice.messages, "the rank is 2 of 3; collinear: x, twice.");
    assert_digits(coefficient(fit(line_csv, "--quantile 0.5 --no-intercept"), "x"), 2.375, 13);

    scratch_file("data.csv", "x,y\n1e-200,1e200\n2e-200,3e200\n");
    assert_contains(cli(1, "flag fit data.csv --response y --quantile 0.5 --backend host").messages,
                    "overflows");
}

TEST(bench_has_quantile_regression_without_a_peer)
{
    const json_t *rows = passed_rows(cli(0, "flag bench --quick --json --only "
                                            "quantile-simplex-120x90,quantile-interior-120x90")
                                         .json,
                                     2);
    assert_string_equal(column_of(rows, "unit"), "ms ms");
    assert_string_equal(column_of(rows, "ratio"), "- -");
}

TEST(collinear_columns_are_named_and_share_the_least_norm)
{
    const cli_result twice = fit_on("", "x,twice,y\n0,0,1\n1,2,4\n2,4,4\n3,6,9\n4,8,9.5\n", "");
    assert_term(twice, "intercept", 1.1, sqrt(4.6 / 3 * 0.6));
    assert_term(twice, "x", 2.2 / 5, NAN);
    assert_term(twice, "twice", 4.4 / 5, NAN);
    assert_digits(number_of(twice.json, "rss"), 4.6, 13);
    assert_contains(twice.messages, "the rank is 2 of 3; collinear: x, twice.");

    const cli_result flat = fit("x,c,zero,y\n0,3,0,1\n1,3,0,4\n2,3,0,4\n3,3,0,9\n4,3,0,9.5\n", "");
    assert_term(flat, "intercept", 0.11, NAN);
    assert_term(flat, "c", 0.33, NAN);
    assert_term(flat, "x", 2.2, sqrt(4.6 / 3 / 10));
    assert_that(fabs(coefficient(flat, "zero")) < 1e-15 && is_null(errors_of(flat), "zero"));
    assert_contains(flat.messages, "collinear: intercept, c, zero; constant: c, zero.");

    const cli_result rounded =
        fit("a,b,sum,d,y\n0.1,0.7,0.8,5,1\n0.2,0.1,0.3,3,4\n1.3,0.6,1.9,4,4\n"
            "0.7,2.2,2.9,1,9\n0.333333333333333,0.333333333333333,"
            "0.666666666666667,8,2\n1.1,1.3,2.4,2,7\n",
            "");
    assert_contains(rounded.messages, "the rank is 4 of 5; collinear: a, b, sum.");

    const cli_result nothing = fit("zero,y\n0,3\n0,4\n", "--no-intercept");
    assert_that(number_of(nothing.json, "rank") == 0 && coefficient(nothing, "zero") == 0);
    assert_digits(number_of(nothing.json, "rss"), 25, 14);
}

TEST(scale_and_offset_are_no_loss_of_rank)
{
    const cli_result tiny = fit("x,y\n0,1\n1e-200,4\n2e-200,4\n3e-200,9\n4e-200,9.5\n", "");
    assert_term(tiny, "x", 2.2e200, sqrt(4.6 / 3 / 10) * 1e200);

    const cli_result huge = fit("x,y\n0,1e200\n1,4e200\n2,4e200\n3,9e200\n4,9.5e200\n", "");
    assert_term(huge, "x", 2.2e200, sqrt(4.6 / 3 / 10) * 1e200);
    assert_that(is_null(huge.json, "rss"));
    assert_digits(number_of(huge.json, "r_squared"), 1 - 4.6 / 53, 13);

    const cli_result times = fit("x,y\n1700000000,1\n1700000001,4\n1700000002,4\n1700000003,9\n"
                                 "1700000004,9.5\n",
                                 "");
    assert_term(times, "x", 2.2, sqrt(4.6 / 3 / 10));

    scratch_file("a.csv", "x,y\n1e-300,1e300\n2e-300,3e300\n3e-300,2e300\n");
    scratch_file("b.csv", "x,y\n1e300,1e-300\n2e300,3e-300\n3e300,2e-300\n");
    for (const char *name = "ab"; *name; name++) {
        const cli_result beyond = cli(1, "flag fit %c.csv --response y --backend host", *name);
        assert_contains(beyond.messages, "overflows double precision");
        assert_string_equal(beyond.output, "");
        cli(1, "flag fit %c.csv --response y --backend host --quantile 0.5", *name);
    }
}

TEST(data_at_the_ends_of_the_range_gets_its_fit)
{
    const cli_result wide = fit("x,y\n-1.6e308,1e307\n-8e307,4e307\n0,4e307\n8e307,9e307\n"
                                "1.6e308,9.5e307\n",
                                "");
    assert_term(wide, "x", 2.2 / 8, sqrt(4.6 / 3 / 10) / 8);
    assert_term(wide, "intercept", 5.5e307, sqrt(4.6 / 3 / 5) * 1e307);
    assert_contains(wide.messages, "RSS is too large");

    /* In units of the least double. */
    const char *least = "x,y\n0,1e-323\n5e-324,4e-323\n1e-323,4e-323\n1.5e-323,9e-323\n"
                        "2e-323,9.4e-323\n";
    assert_term(fit(least, ""), "x", 4.4, 2 * sqrt(4.6 / 3 / 10));
    assert_term(fit(least, "--select aic"), "x", 4.4, 2 * sqrt(4.6 / 3 / 10));
    assert_digits(coefficient(fit(least, "--quantile 0.5"), "x"), 4.25, 12);
    assert_that(is_null(fit(least, "").json, "rss"));
}

/* The textbook's line, with x after a prefix and before a suffix, and with other columns. */
static const char *line_at(const char *prefix, const char *suffix, const char *const more[6])
{
    static const char *const y[] = {"1", "4", "4", "9", "9.5"};
    const char *csv = scratch_text("x,y%s\n", more ? more[0] : "");
    for (int i = 0; i < 5; i++)
        csv =
            scratch_text("%s%s%d%s,%s%s\n", csv, prefix, i, suffix, y[i], more ? more[i + 1] : "");
    return csv;
}

TEST(a_predictor_with_a_huge_offset_keeps_its_slope)
{
    static const struct {
        const char *prefix, *suffix;
        double offset, step;
    } times[] = {
        {"17000000000000", "00", 1.7e16, 100},    {"170000000000000000", "", 1.7e18, 1},
        {"-900000000000000", "", -9e15, -1},      {"1700000000.0000", "0", 1.7e9, 1e-5},
        {"1700000000.00000000", "", 1.7e9, 1e-9}, {"1.0000000000", "e-200", 1e-200, 1e-211}};
    for (size_t k = 0; k < COUNT(times); k++) {
        const char *csv = line_at(times[k].prefix, times[k].suffix, NULL);
        const double step = times[k].step, steps = times[k].offset / step;
        for (int selects = 0; selects <= 1; selects++) {
            const cli_result line = fit(csv, selects ? "--select aic" : "");
            describe_case("%s", csv);
            assert_term(line, "x", 2.2 / step, sqrt(4.6 / 3 / 10) / fabs(step));
            assert_term(line, "intercept", 1.1 - 2.2 * steps, sqrt(4.6 / 3 / 10) * (steps + 2));
            assert_digits(number_of(line.json, "rss"), 4.6, 13);
            assert_string_equal(line.messages, "");
        }
        const cli_result median = fit(csv, "--quantile 0.5");
        assert_digits(coefficient(median, "x"), 2.125 / step, 12);
        assert_digits(coefficient(median, "intercept"), 1 - 2.125 * steps, 12);
        assert_digits(number_of(median.json, "objective"), 1.875, 12);
    }
}

TEST(an_offset_keeps_its_slope_beside_a_constant_column)
{
    const char *csv =
        line_at("170000000000000", "", (const char *const[]){",c", ",2", ",2", ",2", ",2", ",2"});
    const cli_result own = fit(csv, "--no-intercept"), both = fit(csv, "");
    assert_term(own, "x", 2.2, sqrt(4.6 / 3 / 10));
    assert_term(own, "c", -1.1 * 1.7e15, sqrt(4.6 / 3 / 10) * 0.85e15);
    assert_digits(number_of(own.json, "r_squared"), 1 - 4.6 / 204.25, 13);
    for (int forward = 0; forward <= 1; forward++) {
        const cli_result chosen = fit(csv, forward ? "--no-intercept --select 2 --method forward"
                                                   : "--no-intercept --select aic");
        assert_term(chosen, "x", 2.2, sqrt(4.6 / 3 / 10));
        assert_term(chosen, "c", -1.1 * 1.7e15, sqrt(4.6 / 3 / 10) * 0.85e15);
    }
    assert_term(both, "x", 2.2, sqrt(4.6 / 3 / 10));
    assert_term(both, "c", -0.88 * 1.7e15, NAN);
    assert_contains(both.messages, "the rank is 2 of 3; collinear: intercept, c;");
}

TEST(a_row_that_is_left_out_does_not_spoil_an_offset)
{
    const cli_result line = fit("x,y\n0,NA\n1700000000000000001,1\n1700000000000000002,4\n-1,NA\n"
                                "1700000000000000003,4\n1700000000000000004,9\n"
                                "1700000000000000005,9.5\n",
                                "");
    assert_term(line, "x", 2.2, sqrt(4.6 / 3 / 10));
}

TEST(a_slope_that_an_offset_hides_is_a_failure)
{
    const char *const groups[] = {",a,b", ",1,0", ",0,1", ",1,0", ",0,1", ",1,0"};
    scratch_file("groups.csv", line_at("170000000000000", "", groups));
    const cli_result lost = cli(1, "flag fit groups.csv --response y --no-intercept");
    assert_contains(lost.messages, "x has a huge offset");
    assert_string_equal(lost.output, "");
}

TEST(a_response_with_a_huge_offset_keeps_its_residuals)
{
    const cli_result line = fit("x,y\n0,1700000000000000010\n1,1700000000000000040\n"
                                "2,1700000000000000040\n3,1700000000000000090\n"
                                "4,1700000000000000095\n",
                                "");
    assert_term(line, "x", 22, sqrt(460.0 / 3 / 10));
    assert_string_equal(line.messages, "");
}

TEST(the_rounding_of_an_offset_is_no_predictor)
{
    static const char *const columns[][6] = {
        {",c", ",0.3", ",0.30000000000000004", ",0.3", ",0.29999999999999993", ",0.3"},
        {",c", ",28333333.3333333", ",28333333.35", ",28333333.3666667", ",28333333.3833333",
         ",28333333.4"}};
    for (size_t k = 0; k < COUNT(columns); k++) {
        const char *csv = line_at("170000000", "", columns[k]);
        const cli_result line = fit(csv, "");
        assert_that(number_of(line.json, "rank") == 2);
        assert_digits(number_of(line.json, "rss"), 4.6, 5);
        assert_digits(coefficient(fit(csv, "--select aic"), "x"), 2.2, 12);
        assert_that(number_of(fit(csv, "--quantile 0.5").json, "rank") == 2);
    }
}

TEST(few_rows_give_the_least_norm_and_no_standard_errors)
{
    const cli_result wide = fit_on("", "a,b,y\n1,0,3\n0,1,6\n", "");
    assert_term(wide, "intercept", 3, NAN);
    assert_term(wide, "b", 3, NAN);
    assert_that(fabs(coefficient(wide, "a")) < 1e-14 && number_of(wide.json, "rss") == 0);
    assert_contains(wide.messages, "the rank is 2 of 3, as there are fewer rows than terms");

    const cli_result late = fit("a,t,y\n-7,1700000000000088,-50\n5,1700000000000006,-950\n", "");
    assert_digits(coefficient(late, "a"), -75, 12);
    assert_digits(coefficient(late, "t"), -575 / 1.7e15, 10);

    const cli_result square = fit("x,y\n1,3\n2,5\n", "");
    assert_term(square, "x", 2, NAN);
    assert_contains(square.messages, "no degree of freedom");

    const cli_result single = fit("x,y\n2,5\n", "");
    assert_term(single, "x", 2, NAN);
    assert_that(is_null(single.json, "r_squared"));
}

TEST(exact_fits_say_so)
{
    const cli_result exact = fit("x,y\n1,3\n2,5\n4,9\n7,15\n", "");
    assert_digits(coefficient(exact, "x"), 2, 14);
    assert_that(number_of(exact.json, "rss") < 1e-26 && number_of(exact.json, "r_squared") == 1);
    assert_contains(exact.messages, "the fit is exact");

    const cli_result constant = fit("x,y\n1,0.1\n2,0.1\n4,0.1\n", "");
    assert_digits(coefficient(constant, "intercept"), 0.1, 14);
    assert_that(is_null(constant.json, "r_squared"));
    assert_contains(constant.messages, "the response is constant");
}

/* The five points, each so often that they fill several blocks of rows. */
TEST(every_block_of_rows_counts)
{
    const int times = 160001;
    scratch_file("line.csv", line_csv);
    const cli_result many = cli(0,
                                "awk '{ for (k = NR > 1 ? %d : 1; k > 0; k--) print }' line.csv |"
                                " flag fit - --response y --json",
                                times);
    const double variance = 4.6 * times / (5.0 * times - 2);
    assert_that(number_of(many.json, "rows") == 5.0 * times);
    assert_digits(coefficient(many, "intercept"), 1.1, 10);
    assert_digits(coefficient(many, "x"), 2.2, 10);
    assert_digits(number_of(errors_of(many), "x"), sqrt(variance / (10.0 * times)), 10);
    assert_digits(number_of(many.json, "rss"), 4.6 * times, 10);
}

TEST(names_stay_text)
{
    const char *csv = "\"a \"\"b\"\", \\c\",\"two\nlines\",é\033[1m%s,X,x,y\n"
                      "1,0,0,0,0,1\n0,1,0,0,0,2\n0,0,1,0,0,3\n0,0,0,1,0,4\n0,0,0,0,1,5\n";
    const cli_result odd = fit(csv, "--no-intercept");
    assert_term(odd, "a \"b\", \\c", 1, NAN);
    assert_term(odd, "two\nlines", 2, NAN);
    assert_term(odd, "é\033[1m%s", 3, NAN);
    assert_term(odd, "X", 4, NAN);
    assert_term(odd, "x", 5, NAN);

    const char *table = cli(0, "flag fit data.csv --response y --no-intercept --backend host "
                               "--ignore 'X, a \"b\", \\c'")
                            .output;
    assert_contains(table, "value\ntwo lines                   2  ");
    assert_contains(table, "\né [1m%s                     3  ");
    assert_null(strstr(table, "\nX"));
    assert_contains(table, "\nx ");

    /* Two wide letters, and one with a combining accent. */
    fit("\u9762\u7A4D,e\u0301,y\n1,0,1\n0,1,2\n", "--no-intercept");
    table = cli(0, "flag fit data.csv --response y --no-intercept --backend host").output;
    assert_contains(table, "\n\u9762\u7A4D                        1  ");
    assert_contains(table, "\ne\u0301                           2  ");

    assert_term(fit("intercept,x,y\n1,0,1\n1,1,3\n", "--no-intercept"), "intercept", 1, NAN);
    assert_term(fit("x,n,n,y\n0,a,b,1\n1,a,b,3\n", "--ignore n"), "x", 2, NAN);
}

TEST(bad_requests_are_refused)
{
    static const char *const cases[][3] = {
        {"x,y\n1,2\n", "", "--response COLUMN"},
        {"x,y\n1,2\n", "--response ''", "--response COLUMN"},
        {"Title\nx;y\n1,5;2,5\n", "--response z", "column named z; line 2 has x, y"},
        {"x,y\n1,2\n", "--response y --ignore x,z", "no column named z; it has x, y"},
        {"x,z,y\n1,2,3\n", "--response y --ignore x --ignore z", "give --ignore once"},
        {"x,y\n1,2\n", "--response y --ignore Y", "y is the response"},
        {"x,y\n1,2\n", "--response y --ignore x --no-intercept", "nothing to fit"},
        {"x,y,x\n1,2,3\n", "--response y", "columns 1 and 3 are both named x"},
        {"x,y,y\n1,2,3\n", "--response y", "columns 2 and 3 are both named y"},
        {"intercept,y\n1,2\n", "--response y", "add --no-intercept or --ignore intercept"},
        {line_csv, "--response y --quantile 0", "strictly between 0 and 1"},
        {line_csv, "--response y --quantile 1", "strictly between 0 and 1"},
        {line_csv, "--response y --quantile nan", "not 'nan'"},
        {line_csv, "--response y --quantile 0.5 --method best", "interior"},
        {line_csv, "--response y --method simplex", "add --quantile"},
        {"x,y\n", "--response y", "no rows below its header"},
        {"x,y\n,2\nNA,3\n", "--response y", "each of its 2 has a missing value (2 in x)"},
    };
    for (size_t k = 0; k < COUNT(cases); k++) {
        scratch_file("bad.csv", cases[k][0]);
        assert_refused(scratch_text("flag fit bad.csv %s", cases[k][1]), cases[k][2]);
    }
    assert_refused("flag fit none.csv --response y", "cannot read none.csv");
    assert_refused("flag fit --response y", "usage: flag fit DATA.csv");
    assert_contains(cli(0, "flag fit --help").output, "Examples:\n  flag fit");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_line_has_the_textbooks_figures),
        library_test(without_an_intercept_the_baseline_is_zero),
        library_test(nist_sets_come_within_a_digit_of_lapack),
        library_test(mtcars_agrees_with_r),
        library_test(engel_agrees_with_exact_arithmetic),
        library_test(quantiles_of_engel_agree_with_r),
        library_test(a_quantile_has_its_own_table_and_warnings),
        library_test(bench_has_quantile_regression_without_a_peer),
        library_test(collinear_columns_are_named_and_share_the_least_norm),
        library_test(scale_and_offset_are_no_loss_of_rank),
        library_test(data_at_the_ends_of_the_range_gets_its_fit),
        library_test(a_predictor_with_a_huge_offset_keeps_its_slope),
        library_test(an_offset_keeps_its_slope_beside_a_constant_column),
        library_test(a_row_that_is_left_out_does_not_spoil_an_offset),
        library_test(a_slope_that_an_offset_hides_is_a_failure),
        library_test(a_response_with_a_huge_offset_keeps_its_residuals),
        library_test(the_rounding_of_an_offset_is_no_predictor),
        library_test(few_rows_give_the_least_norm_and_no_standard_errors),
        library_test(exact_fits_say_so),
        library_test(every_block_of_rows_counts),
        library_test(names_stay_text),
        library_test(bad_requests_are_refused),
    };
    return RUN_TESTS(tests, argc, argv);
}
