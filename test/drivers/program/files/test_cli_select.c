/* flag fit --select, and the benchmark's row for it. The GPU runs a few cases. */
#include <math.h>
#include <stdlib.h>

#include "support/program/cli.h"

static const char *const methods[] = {"backward", "batched", "forward"};

#define assert_near(value, expected)                                                               \
    assert_that(fabs((value) - (expected)) <= 1e-12 * fabs((double)(expected)))

static cli_result select_in(const char *csv, const char *options)
{
    scratch_file("data.csv", csv);
    return cli(0, "flag fit data.csv --response y --json --backend host --select %s", options);
}

static cli_result select_cars(const char *options)
{
    scratch_file("cars.csv", file_text(data_path("csv/mtcars.csv")));
    return cli(0, "flag fit cars.csv --response mpg --json --select %s", options);
}

static const json_t *member(cli_result result, const char *key)
{
    return json_object_get(result.json, key);
}

/* The names in an array, or the keys of an object, each after a space. */
static const char *names_in(cli_result result, const char *key)
{
    const char *names = "";
    json_t *list = json_object_get(result.json, key);
    assert_non_null(list);
    for (size_t k = 0; k < json_array_size(list); k++)
        names = scratch_text("%s %s", names, json_string_value(json_array_get(list, k)));
    for (void *at = json_object_iter(list); at != NULL; at = json_object_iter_next(list, at))
        names = scratch_text("%s %s", names, json_object_iter_key(at));
    return names;
}

static char *next_line(const char *text)
{
    return strchr(text, '\n') + 1;
}

/* `reference` is R's table of steps, and then that of the coefficients. */
static void assert_path_of_r(cli_result result, const char *rule, const char *reference)
{
    const char *line = next_line(next_line(reference)), *dropped = "";
    for (size_t k = 0; *line != ' '; k++, line = next_line(line)) {
        const json_t *step = json_array_get(member(result, "path"), k);
        char *at = (char *)line + 1 + strspn(line + 1, " -");
        if (k > 0) {
            const char *term = scratch_text("%.*s", (int)strcspn(at, " "), at);
            assert_string_equal(text_of(step, "term"), term);
            dropped = scratch_text("%s %s", dropped, term);
            at += strlen(term);
        }
        const double rss = strtod(at, &at), criterion = strtod(at, NULL);
        assert_near(number_of(step, "rss"), rss);
        assert_near(number_of(step, rule), criterion);
    }
    assert_string_equal(names_in(result, "dropped"), dropped);

    size_t terms = 0;
    for (line = next_line(line); *line != '\n'; terms++, line = next_line(line)) {
        char *at = strchr(line, ' ');
        const char *term = terms > 0 ? scratch_text("%.*s", (int)(at - line), line) : "intercept";
        const double value = strtod(at, &at), error = strtod(at, NULL);
        assert_near(number_of(member(result, "coefficients"), term), value);
        assert_near(number_of(member(result, "std_errors"), term), error);
    }
    assert_int_equal(json_object_size(member(result, "coefficients")), terms);
}

TEST(mtcars_takes_the_paths_of_r)
{
    const char *reference = file_text(data_path("csv/reference.txt"));
    const char *by_aic = strstr(reference, "## mtcars"), *by_bic = strstr(by_aic + 1, "## mtcars");
    assert_path_of_r(select_cars("aic"), "aic", by_aic);
    assert_path_of_r(select_cars("aic --method batched"), "aic", by_aic);
    assert_path_of_r(select_cars("BIC --backend host"), "bic", by_bic);
    assert_path_of_r(select_cars("bic --method batched --backend host"), "bic", by_bic);

    const cli_result three = select_cars("3 --backend host");
    assert_path_of_r(three, "aic", by_aic);
    assert_string_equal(column_of(member(three, "path"), "size"), "10 9 8 7 6 5 4 3 2 1 0");
    assert_that(number_of(three.json, "size") == 3 && number_of(three.json, "rank") == 4);
    assert_near(number_of(three.json, "rss"), 169.285929537652);
    assert_null(member(three, "added"));
    assert_string_equal(three.messages, "");
}

TEST(forward_selection_finds_another_model_of_mtcars)
{
    const cli_result by_aic = select_cars("aic --method forward");
    const cli_result by_bic = select_cars("bic --method forward --backend host");
    assert_string_equal(names_in(by_aic, "added"), " wt cyl hp");
    assert_string_equal(names_in(by_aic, "coefficients"), " intercept cyl hp wt");
    assert_string_equal(names_in(by_bic, "added"), " wt cyl");
    assert_string_equal(names_in(by_bic, "dropped"), " vs carb gear drat disp qsec am hp");
    assert_near(number_of(json_array_get(member(by_bic, "path"), 2), "rss"),
                number_of(by_bic.json, "rss"));
}

TEST(a_useless_predictor_is_dropped)
{
    for (size_t k = 0; k < COUNT(methods); k++) {
        const cli_result mean =
            select_in("x,y\n1,1\n-1,1\n1,3\n-1,3\n", scratch_text("aic --method %s", methods[k]));
        assert_string_equal(text_of(mean.json, "method"), methods[k]);
        assert_string_equal(names_in(mean, "dropped"), " x");
        assert_near(number_of(member(mean, "coefficients"), "intercept"), 2);
        assert_near(number_of(mean.json, "rss"), 4);
    }
    const cli_result nothing = select_in("x,y\n1,1\n-1,1\n1,3\n-1,3\n", "aic --no-intercept");
    assert_string_equal(names_in(nothing, "coefficients"), "");
    assert_near(number_of(nothing.json, "rss"), 20);
    assert_string_equal(names_in(select_in("y\n1\n2\n", "bic"), "coefficients"), " intercept");
}

TEST(collinear_columns_are_dropped_first_and_named)
{
    const char *csv = "x,twice,c,y\n0,0,3,1\n1,2,3,4\n2,4,3,4\n3,6,3,9\n4,8,3,9.5\n";
    for (size_t k = 0; k < COUNT(methods); k++) {
        const cli_result line = select_in(csv, scratch_text("2 --method %s", methods[k]));
        assert_string_equal(names_in(line, "dropped"), " c twice");
        assert_string_equal(names_in(line, "collinear"), " c twice");
        assert_near(number_of(member(line, "coefficients"), "x"), 2.2);
        assert_near(number_of(member(line, "std_errors"), "x"), sqrt(4.6 / 3 / 10));
        assert_contains(line.messages, k < 2 ? "dropped first: twice, c" : "never added: twice, c");
        assert_contains(line.messages, "1 of the 2 predictors asked for");
    }
    assert_contains(cli(0, "flag fit data.csv --response y --select aic --backend host").output,
                    "step               size             RSS             AIC             BIC\n"
                    "  start               3             4.6        3.583092       2.8019678\n"
                    "- c                   2             4.6        3.583092       2.8019678"
                    "  collinear\n"
                    "- twice               1             4.6        3.583092       2.8019678"
                    "  collinear  <- chosen\n"
                    "- x                   0              53        13.80427       13.413708\n"
                    "\n"
                    "term              coefficient      std. error     t value     p value\n"
                    "intercept                 1.1       0.9591663       1.147      0.3346\n");
}

/* y = 2 d - 1, and backward elimination has no room for d. */
TEST(forward_selection_sees_every_column_of_a_wide_file)
{
    const char *csv = "a,b,c,d,y\n1,5,2,1,1\n2,3,7,0,-1\n4,4,1,3,5\n";
    const cli_result forward = select_in(csv, "aic --method forward");
    assert_string_equal(names_in(forward, "added"), " d");
    assert_contains(forward.messages, "the fit is exact");

    const cli_result backward = select_in(csv, "aic");
    assert_string_equal(names_in(backward, "dropped"), " d c");
    assert_contains(backward.messages, "as there are fewer rows than terms");
    assert_contains(backward.messages, "cannot judge");
}

/* y is nearly b, above 1e14 in the one file and times 1e200 in the other. */
TEST(the_offset_and_the_unit_of_the_response_do_not_matter)
{
    const cli_result offset = select_in("a,b,y\n0,0,100000000000000\n0,1,100000000000001\n"
                                        "1,0,100000000000000.01\n1,1,100000000000001.01\n",
                                        "1");
    assert_string_equal(names_in(offset, "dropped"), " a");
    const cli_result huge = select_in("a,b,y\n0,0,1e198\n0,1,1e200\n1,0,0\n1,1,1.01e200\n", "aic");
    assert_string_equal(names_in(huge, "dropped"), " a");
    assert_that(is_null(json_array_get(member(huge, "path"), 0), "rss"));

    const cli_result constant = select_in("a,b,y\n1,5,0.1\n2,3,0.1\n4,4,0.1\n7,1,0.1\n", "aic");
    assert_string_equal(names_in(constant, "dropped"), " b a");
}

TEST(what_does_not_combine_is_refused)
{
    static const char *const cases[][2] = {
        {"--select cp", "aic, bic or the number of predictors to keep, not 'cp'"},
        {"--select ''", "not ''"},
        {"--select -1", "not '-1'"},
        {"--select 0.5", "not '0.5'"},
        {"--select 2", "more predictors than the 1 of data.csv"},
        {"--select 99999999999999999999", "more predictors"},
        {"--select aic --quantile 0.5", "does not go with --quantile"},
        {"--select aic --method simplex", "forward"},
        {"--quantile 0.5 --method forward", "simplex"},
        {"--method forward", "or --select"},
    };
    scratch_file("data.csv", "x,y\n1,2\n2,3\n4,4\n");
    for (size_t k = 0; k < COUNT(cases); k++)
        assert_refused(scratch_text("flag fit data.csv --response y %s", cases[k][0]), cases[k][1]);
}

TEST(bench_has_backward_elimination_without_a_peer)
{
    const cli_result bench = cli(0, "flag bench --quick --json --only stepwise-200x120");
    assert_string_equal(column_of(passed_rows(bench.json, 1), "unit"), "ms");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(mtcars_takes_the_paths_of_r),
        library_test(forward_selection_finds_another_model_of_mtcars),
        library_test(a_useless_predictor_is_dropped),
        library_test(collinear_columns_are_dropped_first_and_named),
        library_test(forward_selection_sees_every_column_of_a_wide_file),
        library_test(the_offset_and_the_unit_of_the_response_do_not_matter),
        library_test(what_does_not_combine_is_refused),
        library_test(bench_has_backward_elimination_without_a_peer),
    };
    return RUN_TESTS(tests, argc, argv);
}
