/* Totals and other summaries among the rows of a CSV file, through flag fit on the host backend. */
#include "support/program/cli.h"

#define HEAD "site,x,y\n"
#define NORTH "a,12,3.4\nb,31,7.9\nc,18,4.1\n"
#define SOUTH "d,45,9.6\ne,27,7.3\n"
#define DATA NORTH SOUTH

static cli_result fit(const char *csv)
{
    scratch_file("data.csv", csv);
    const cli_result result = cli(0, "flag fit data.csv --response y --json --backend host");
    describe_case("%s", csv);
    return result;
}

static void assert_fit_of_data(const char *csv)
{
    const double rss = number_of(fit(HEAD DATA).json, "rss");
    const cli_result result = fit(csv);
    assert_that(number_of(result.json, "rows") == 5 && number_of(result.json, "rss") == rss);
    assert_that(number_of(result.json, "rows_left_out") == 0);
    assert_contains(result.messages, "summarize");
}

static void assert_all_are_data(const char *csv)
{
    double rows = -1;
    for (const char *at = csv; *at; at++)
        rows += *at == '\n';
    assert_that(number_of(fit(csv).json, "rows") == rows);
}

TEST(labelled_statistics_are_left_out)
{
    static const char *const rows[] = {
        "Total,133,32.3\n",
        "Grand total (all sites),133,32.4\n", /* of numbers that were rounded later */
        "Total,133,6.46\n",
        "Total,,32.3\n",
        "Average,27,6.5\n",
        "MEDIAN,27,7.3\n",
        "Std. dev.,12.70,2.6\n",
        "sd,11.36,2.35\n",
        "Variance,161.3,6.893\n",
        "Min,12,3.4\n",
        "Max,45,9.6\n",
        "N,5,5\n",
        "IQR,13,3.8\nGeometric mean,24.10,5.991\nCV,0.477,0.406\n",
        "Skewness,0.522,-0.167\nKurtosis,-0.029,-2.194\n",
    };
    for (size_t k = 0; k < COUNT(rows); k++)
        assert_fit_of_data(scratch_text(HEAD DATA "%s", rows[k]));
    assert_fit_of_data(HEAD DATA "count,5.0,5.0\nmean,26.6,6.46\nstd,12.700394,2.625452\n"
                                 "min,12.0,3.4\n25%,18.0,4.1\n50%,27.0,7.3\n75%,31.0,7.9\n"
                                 "max,45.0,9.6\n");
    assert_contains(
        fit(HEAD DATA "Sum,133,32.3\nMean,26.6,6.46\n").messages,
        "left out 2 rows that summarize the data: the sum in line 7, the mean in line 8");
}

TEST(the_mode_is_left_out)
{
    const char *csv = HEAD "a,2,9\nb,7,4\nc,7,5\nd,2,4\ne,7,9\nMode,7,4\n";
    assert_that(number_of(fit(csv).json, "rows") == 5);
}

TEST(a_label_may_stand_in_a_column_of_numbers)
{
    assert_fit_of_data("x,y\n12,3.4\n31,7.9\n18,4.1\n45,9.6\n27,7.3\nTotal,32.3\nMean,6.46\n");
}

TEST(statistics_without_a_known_label_are_left_out)
{
    static const char *const rows[] = {",133,32.3\n", "Yhteensä,133,32.3\n", "f,26.6,6.46\n",
                                       ",12.7004,2.625\n", ",133,32.3\n,12,3.4\n,45,9.6\n"};
    for (size_t k = 0; k < COUNT(rows); k++)
        assert_fit_of_data(scratch_text(HEAD DATA "%s", rows[k]));
    assert_that(number_of(fit("x,y\n1,2\n2,4\n3,7\n6,13\n").json, "rows") == 3);
    assert_that(number_of(fit("x,y\n1,3\n2,6\n3,9\n4,12\n10,30\n").json, "rows") == 4);
    assert_that(number_of(fit("x,y\n2,3\n1,4\n4,8\n11,6\n18,21\n").json, "rows") == 4);
}

TEST(subtotals_are_left_out)
{
    assert_fit_of_data(HEAD NORTH "Subtotal,61,15.4\n" SOUTH "Subtotal,72,16.9\nTotal,133,32.3\n");
    assert_fit_of_data(HEAD NORTH ",61,15.4\n" SOUTH ",72,16.9\n,133,32.3\n");
    assert_fit_of_data(HEAD NORTH "North mean,20.3,5.13\n" SOUTH "South mean,36,8.45\n");
    assert_fit_of_data(HEAD NORTH "Total,61,15.4\n" SOUTH "Total,133,32.3\n");
    assert_fit_of_data(HEAD "a,12,3.4\nb,31,7.9\nSubtotal,43,11.3\nc,18,4.1\nSubtotal,18,4.1\n"
                            "North total,61,15.4\n" SOUTH "Subtotal,72,16.9\n"
                            "South total,72,16.9\nTotal,133,32.3\n");
}

TEST(rows_with_gaps_count_in_a_summary)
{
    const cli_result result = fit(HEAD DATA "f,NA,10\nTotal,133,42.3\nMedian,27,7.6\n");
    assert_that(number_of(result.json, "rows") == 5);
    assert_that(number_of(result.json, "rows_left_out") == 1);
}

TEST(a_label_alone_drops_nothing)
{
    static const char *const rows[] = {"Total,50,8.2\n", "Total,133,8.2\n", "Total,134,32.3\n",
                                       "Mean,30,6.46\n", "Max,44,9.6\n"};
    for (size_t k = 0; k < COUNT(rows); k++)
        assert_all_are_data(scratch_text(HEAD DATA "%s", rows[k]));
    assert_contains(fit(HEAD DATA "Total,50,8.2\n").messages,
                    "data.csv:7: the row is taken as data");

    const cli_result both = fit(HEAD NORTH "Total,45,9.6\ne,27,7.3\nTotal,133,32.3\n");
    assert_that(number_of(both.json, "rows") == 5);
    assert_refused("printf 'x,y\\n1,2\\n3,5\\nTotal,9' | flag fit - --response y", "'Total'");
}

TEST(chance_drops_nothing)
{
    static const char *const files[] = {
        "x,y\n1,2\n2,4\n3,6\n",
        "x,y\n1.125,2.5\n2.25,4.75\n3.375,7.25\n",
        "x,y\n0,1\n1,4\n2,4\n3,9\n4,9.5\n",
        "x,y\n1,2\n2,4\n5,10\n8,16\n10,20\n",
        "x,y\n1,3\n1,5\n2,8\n4,16\n8,32\n16,64\n32,128\n",
        "x,y\n-1,10\n1,30\n-1,12\n1,28\n0,20\n",
        "x,y\n10,12.345\n20,24.69\n40,49.38\n50,61.725\n30,37.035\n",
        "x,y\n1,2\n2,5\n3,7\n3,7\n",
        "x,y\n0,3\n1,5\n4,1\n5,9\n",           /* a sum */
        "x,y\n3,5\n9,1\n3,5\n8,4\n",           /* a variance */
        "x,y\n5,7\n8,8\n3,8\n2,0\n5,4\n3,9\n", /* a deviation */
        "x,y\n0,0\n1,1\n2,2\n3,3\n4,4\n",
        "name,x,y\na,1,2\nb,3,5\nMax,3,5\nd,4,9\n",
    };
    for (size_t k = 0; k < COUNT(files); k++)
        assert_all_are_data(files[k]);
}

/* Ratings from 1 to 5, in which many a row is the mean, the median or the maximum. */
TEST(coarse_data_with_a_category_of_that_name_stays_whole)
{
    const cli_result result = cli(
        0, "awk 'BEGIN { print \"grade,x,y\"; split(\"Poor Average Max\", grade);"
           " for (s = i = 1; i <= 5000; i++) { s = s * 75 %% 65537;"
           " print grade[s %% 3 + 1] \",\" int(s / 7) %% 5 + 1 \",\" int(s / 99) %% 5 + 1 } }' |"
           " flag fit - --response y --ignore grade --json --backend host");
    assert_that(number_of(result.json, "rows") == 5000);
    assert_string_equal(result.messages, "");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(labelled_statistics_are_left_out),
        library_test(the_mode_is_left_out),
        library_test(a_label_may_stand_in_a_column_of_numbers),
        library_test(statistics_without_a_known_label_are_left_out),
        library_test(subtotals_are_left_out),
        library_test(rows_with_gaps_count_in_a_summary),
        library_test(a_label_alone_drops_nothing),
        library_test(chance_drops_nothing),
        library_test(coarse_data_with_a_category_of_that_name_stays_whole),
    };
    return RUN_TESTS(tests, argc, argv);
}
