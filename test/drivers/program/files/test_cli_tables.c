/* flag fit on real tables: categories, dates, amounts, weights and the files that it writes. The
   figures for the houses are R's, by lm, step, predict and quantreg's rq. */
#include <math.h>
#include <stdlib.h>

#include "support/program/cli.h"

#define FIT "flag fit --backend host --json data.csv --response "

/* Albany has no complete row, and capitals do not sort first. */
static const char houses[] = "id,city,sold,area,heating,garage,w,price\n"
                             "H01,Denver,2023-01-15,1450,gas,yes,2,\"$312,000\"\n"
                             "H02,austin,2023-02-03,1820,electric,no,1,\"$298,500\"\n"
                             "H03,Boston,2023-02-27,1210,oil,no,3,\"$405,000\"\n"
                             "H04,Denver,2023-03-30,2240,electric,yes,1,\"$431,000\"\n"
                             "H05,Boston,2023-04-11,1675,gas,yes,2,\"$489,900\"\n"
                             "H06,austin,2023-05-19,2050,gas,yes,0.5,\"$352,000\"\n"
                             "H07,Albany,2023-06-01,NA,oil,no,1,\"$199,000\"\n"
                             "H08,Denver,2023-06-24,1130,oil,no,2,\"$270,500\"\n"
                             "H09,Boston,2023-07-08,1990,electric,no,4,\"$541,000\"\n"
                             "H10,austin,2023-08-14,1340,oil,yes,1,\"$244,000\"\n"
                             "H11,Denver,2023-09-02,1785,gas,no,0,\"$377,000\"\n"
                             "H12,Boston,2023-10-21,1420,oil,yes,1,\"$462,500\"\n"
                             "H13,austin,2023-11-05,2410,electric,yes,3,\"$419,000\"\n"
                             "H14,Denver,2023-12-17,1600,electric,yes,2,\"$349,000\"\n"
                             "H15,Boston,2024-01-09,2150,gas,no,1,\n"
                             "H16,austin,2024-02-29,1560,gas,no,2,\"$287,000\"\n";

static cli_result fit(const char *csv, const char *options)
{
    scratch_file("data.csv", csv);
    return cli(0, FIT "%s", options);
}

static void assert_near(double value, double expected)
{
    if (!(fabs(value - expected) <= 1e-11 * fabs(expected)))
        fail_case("%.17g is not %.17g", value, expected);
}

static double figure(cli_result result, const char *key, const char *term)
{
    return number_of(json_object_get(result.json, key), term);
}

/* The names in an object or an array of the result, each with a space after it. */
static const char *names_in(const json_t *parent, const char *key)
{
    json_t *list = json_object_get(parent, key), *value = NULL;
    const char *names = "", *name = NULL;
    json_object_foreach(list, name, value)
    {
        names = scratch_text("%s%s ", names, name);
    }
    for (size_t k = 0; k < json_array_size(list); k++)
        names = scratch_text("%s%s ", names, json_string_value(json_array_get(list, k)));
    return names;
}

static const json_t *taken(cli_result result, const char *column)
{
    return json_object_get(json_object_get(result.json, "columns"), column);
}

/* The fitted value and the residual that follow the start of a row of fitted.csv. */
static void assert_fitted(const char *start, double fitted, double observed)
{
    const char *csv = file_text(scratch_path("fitted.csv"));
    assert_contains(csv, start);
    char *end = NULL;
    assert_near(strtod(strstr(csv, start) + strlen(start), &end), fitted);
    if (isnan(observed))
        assert_that(strncmp(end, ",\n", 2) == 0);
    else
        assert_near(fitted + strtod(end + 1, NULL), observed);
}

TEST(house_prices_agree_with_r)
{
    const cli_result all = fit(houses, "price --ignore w -o fitted.csv");
    assert_string_equal(
        names_in(all.json, "coefficients"),
        "intercept cityBoston cityDenver sold area heatinggas heatingoil garageyes ");
    assert_near(figure(all, "coefficients", "intercept"), -1339598.88717527);
    assert_near(figure(all, "coefficients", "sold"), 69.2508332418322);
    assert_near(figure(all, "std_errors", "cityDenver"), 2831.19369829525);
    assert_near(figure(all, "t_values", "heatinggas"), 2.10150033782757);
    assert_near(figure(all, "p_values", "cityBoston"), 6.49074984238423e-10);
    assert_near(figure(all, "p_values", "garageyes"), 0.315908091338555);
    assert_near(number_of(all.json, "rss"), 98257975.9377332);

    assert_string_equal(names_in(taken(all, "city"), "levels"), "austin Boston Denver ");
    assert_string_equal(text_of(taken(all, "city"), "reference"), "austin");
    assert_string_equal(text_of(taken(all, "sold"), "kind"), "date");
    assert_contains(all.messages, "flag: city is a category of 3 levels, coded against austin\n"
                                  "flag: sold is a date, in days since 1970-01-01\n");
    assert_contains(all.messages, text_of(taken(all, "price"), "note"));

    assert_fitted("line,id,observed,fitted,residual\n2,H01,312000,", 309294.919801784, 312000);
    assert_fitted("\n8,H07,199000,,\n9,H08,270500,", 266698.450473203, 270500);
    assert_fitted("\n16,H15,,", 582824.592917358, NAN);
}

TEST(without_an_intercept_the_first_category_has_all_its_levels)
{
    const cli_result three = fit(houses, "price --no-intercept --predictors area,heating,city");
    assert_string_equal(names_in(three.json, "coefficients"),
                        "area heatingelectric heatinggas heatingoil cityBoston cityDenver ");
    assert_near(figure(three, "coefficients", "heatingelectric"), 15730.487968852936);
    assert_near(figure(three, "std_errors", "cityDenver"), 7775.5204939883115);
    assert_that(is_null(taken(three, "heating"), "reference"));

    const cli_result two =
        fit(houses, "price --no-intercept --predictors garage,city,area --select 2");
    assert_string_equal(names_in(two.json, "coefficients"),
                        "cityaustin cityBoston cityDenver area ");
    assert_near(number_of(two.json, "rss"), 1114174191.958516);
}

TEST(weights_agree_with_r)
{
    const cli_result mean = fit(houses, "price --weights w -o fitted.csv");
    assert_near(figure(mean, "coefficients", "intercept"), -1354591.95925501);
    assert_near(figure(mean, "std_errors", "area"), 8.3676327349708);
    assert_near(figure(mean, "p_values", "sold"), 1.94662115862063e-03);
    assert_near(number_of(mean.json, "rss"), 184750791.111271);
    assert_near(number_of(mean.json, "r_squared"), 0.999146749835621);
    assert_contains(mean.messages, "left out 1 of 16 rows for a weight of 0");
    assert_fitted("\n12,H11,377000,", 379863.993139353, 377000);

    const cli_result low =
        fit(houses, "price --weights w --quantile 0.3 --predictors area,city -o fitted.csv");
    assert_near(figure(low, "coefficients", "cityDenver"), 60384.615384615427);
    assert_near(number_of(low.json, "objective"), 63777.1794871794);
    assert_fitted("\n3,H02,298500,", 316128.205128205, 298500);

    const cli_result huge =
        fit("x,w,y\n0,1e300,1\n1,3e300,2\n1,1e300,6\n2,NA,9\n", "y --weights w");
    assert_near(figure(huge, "coefficients", "x"), 2);
    assert_near(number_of(huge.json, "rss"), 12e300);
}

static double criterion_at(cli_result result, size_t step, const char *key)
{
    return number_of(json_array_get(json_object_get(result.json, "path"), step), key);
}

TEST(a_selection_takes_categories_whole_as_r_does)
{
    scratch_file("data.csv", houses);
    for (int batched = 0; batched <= 1; batched++) {
        const cli_result back = cli(0,
                                    "flag fit --json data.csv --response price --weights w "
                                    "--select aic --method %s",
                                    batched ? "batched" : "backward");
        assert_string_equal(names_in(back.json, "dropped"), "garage ");
        assert_near(criterion_at(back, 0, "aic"), 230.104397551013);
        assert_near(criterion_at(back, 1, "aic"), 228.833108540940);
    }
    const cli_result forth = fit(houses, "price --ignore w --select bic --method forward");
    assert_string_equal(names_in(forth.json, "added"), "city area sold heating ");
    assert_near(criterion_at(forth, 1, "bic"), 313.693844641054);
    assert_near(criterion_at(forth, 4, "bic"), 241.716553298890);

    const cli_result two = fit(houses, "price --ignore w --select 2");
    assert_string_equal(names_in(two.json, "coefficients"),
                        "intercept cityBoston cityDenver area ");
    assert_near(number_of(two.json, "rss"), 1114174191.958516);
}

/* The towns tell the region, so it costs nothing and adds nothing. */
TEST(a_category_within_another_keeps_all_its_levels)
{
    const cli_result towns = fit("region,town,y\nN,a,1\nN,a,2\nN,b,11\nN,b,12\nS,c,31\nS,c,32\n"
                                 "S,d,51\nS,d,52\n",
                                 "y --select aic");
    assert_string_equal(names_in(towns.json, "collinear"), "region ");
    assert_string_equal(names_in(towns.json, "coefficients"), "intercept townb townc townd ");
    assert_near(figure(towns, "coefficients", "townd"), 50);
}

/* x is +-1, and the residuals are +-1. The values are 2 pt(-t, rows - 2) in R. */
TEST(p_values_hold_far_in_the_tail)
{
    static const struct {
        int rows;
        double slope, p;
    } cases[] = {
        {4, 0.125, 0.875965265410792},      {8, 1024, 2.71049864575946e-19},
        {400, 4, 5.69491190840727e-247},    {4000, 0.03125, 0.0482314245663196},
        {4000, 0.5, 5.33245616392152e-196},
    };
    for (size_t k = 0; k < COUNT(cases); k++) {
        const cli_result line = cli(
            0,
            "awk 'BEGIN { print \"x,y\"; for (i = 0; i < %d; i++) printf \"%%d,%%.17g\\n\","
            " i %% 2 * 2 - 1, (i %% 2 * 2 - 1) * %g + (i %% 4 < 2 ? 1 : -1) }' >data.csv; " FIT "y",
            cases[k].rows, cases[k].slope);
        assert_near(figure(line, "p_values", "x"), cases[k].p);
    }
}

TEST(levels_are_found_as_people_type_them)
{
    static const char *const cases[][4] = {
        {"North\n north \nNORTH\nNorth\nÉvry\névry\nÉvry\nNew  York\nNew York\nNew York", "",
         "Évry New York North ", "data.csv:3: 'north' in column x is taken for 'North'"},
        {"North\nnorth\nNorth\nnorth", "--categories x", "north North ", ""},
        {"AA\nAa\naa\nAA\nAa\naa", "", "aa Aa AA ", "as another level than 'AA'"},
        {"none\nfull\nNA\nnone\nfull", "", "full none ", "left out 1 of 5"},
        {"Na\nK\nNA\nNan\nnan\nNa\nK\nNan", "", "K Na Nan ", "left out 2 of 8"},
        {"a\nb\n#NV\na\nb", "", "a b ", "left out 1 of 5"},
        {"10\n8\n10\n4\n8\n4", "--categories x", "4 8 10 ", ""},
        {"May 2024\nJune 2024\nMay 2024\nJune 2024", "", "June 2024 May 2024 ", ""},
        {"5 mg\n10 mg\n5 mg\n10 mg", "", "10 mg 5 mg ", "numbers with 'mg' after them"},
        {"gas\noil\ngas.\ngas\noil", "", "gas gas. oil ", "fitted exactly: gas.\n"},
        {"gas\ngas\ngas", "", "gas ", "'gas' in every row"},
    };
    for (size_t k = 0; k < COUNT(cases); k++) {
        scratch_file("words", cases[k][0]);
        const cli_result result =
            cli(0,
                "awk 'NR == 1 { print \"x,y\" } { print $0 \",\" sin(NR) }' words >data.csv; " FIT
                "y %s",
                cases[k][1]);
        assert_string_equal(names_in(taken(result, "x"), "levels"), cases[k][2]);
        assert_contains(result.messages, cases[k][3]);
    }
}

TEST(a_total_is_no_level_and_a_level_no_summary)
{
    const cli_result sums = fit("shop,day,y\nA,2024-01-01,$10.25\nA,2024-01-02,$17.50\n"
                                "B,2024-01-01,$31.00\nB,2024-01-05,$44.75\nTotal,,$103.50\n",
                                "y");
    assert_string_equal(names_in(taken(sums, "shop"), "levels"), "A B ");
    assert_contains(sums.messages, "the sum in line 6");

    const cli_result speeds = fit("fan,y\nOff,2\nOff,5\nMax,5\nMin,2\nMax,9\nMin,3\nOff,1\n", "y");
    assert_that(number_of(speeds.json, "rows") == 7);
    const cli_result unused = fit("a,fan,y\np,Off,2\nq,Off,5\np,Max,5\nq,Min,2\np,Max,9\nq,Min,3\n"
                                  "p,Min,1\n",
                                  "y --predictors a");
    assert_that(number_of(unused.json, "rows") == 7);
}

/* Each has a row that is the sum or the mean of those above. */
TEST(small_scores_keep_all_their_rows)
{
    static const char *const tables[] = {
        "c,y\nGood,4\nPoor,2\nAverage,3\nAverage,3\nGood,5\nPoor,1\nAverage,1\n",
        "c,y\nTotal loss,3\nTotal loss,3\nRepair,1\nRepair,2\nTotal loss,6\nRepair,1\nRepair,4\n",
        "c,y\nMin,1\nMax,4\nMin,2\nMax,5\nMed,3\nMed,2\nMax,5\n",
        "c,y\nGood,4\nAverage,1\nPoor,2\nGood,5\nPoor,3\nAverage,3\nGood,5\n",
        "c,y\na,1\nb,1\na,1\nb,2\na,5\nb,1\na,3\n"};
    for (size_t k = 0; k < COUNT(tables); k++) {
        const cli_result scores = fit(tables[k], "y");
        describe_case("%s", tables[k]);
        assert_that(number_of(scores.json, "rows") == 7);
        assert_null(strstr(scores.messages, "warning"));
    }
    const cli_result nested =
        fit("c,y\na,12\na,31\nTotal,43\nb,17\nb,25\nTotal,42\nTotal,85\n", "y");
    assert_that(number_of(nested.json, "rows") == 4);
}

/* The second row fixes the slope at 1 over its value. */
TEST(dates_and_amounts_have_their_values)
{
    static const struct {
        const char *first, *second;
        double value;
    } cases[] = {
        {"1970-01-01", "2024-02-29", 19782},
        {"1970-01-01", "1969-12-31T18:00:00Z", -0.25},
        {"1970-01-01 00:00", "1970-01-02 01:00:00.5+01:00", 1 + 0.5 / 86400},
        {"1970/01/01", "1900/03/01 12:00:00 UTC", -25507.5},
        {"1 Jan 1970", "February 3, 1970", 33},
        {"01.01.1970", "13.02.1970", 43},
        {"1/1/1970 12:00 AM", "2/13/1970 6:00 PM", 43.75},
        {"$0", "$1,200", 1200},
        {"£0", "-£1,200.50", -1200.5},
        {"$0", "($ 30)", -30},
        {"0 €", "1.200,5\u00A0€", 1200.5},
        {"0%", "7.5 %", 7.5},
    };
    for (size_t k = 0; k < COUNT(cases); k++) {
        const char *csv = scratch_text("x,y\n%s,0\n\"%s\",1\n", cases[k].first, cases[k].second);
        const cli_result line = fit(csv, "y");
        describe_case("%s", csv);
        assert_near(1 / figure(line, "coefficients", "x"), cases[k].value);
        assert_that(fabs(figure(line, "coefficients", "intercept")) < 1e-12);
    }
    const cli_result late = fit("x,y\n2/1/1970,31\nNaT,5\n2/13/1970,43\n", "y");
    assert_near(figure(late, "coefficients", "x"), 1);
    assert_contains(late.messages, "with the month first");
}

TEST(doubtful_columns_are_refused_with_the_line)
{
    static const char *const cases[][3] = {
        {"x,y\n1,1\nask,2\nask,3\n4,4\n5,6\n", "", "data.csv:3: 'ask' in column x is not a number"},
        {"x,y\nask,1\nask,2\n7,3\n", "", "data.csv:4: '7' in column x is a number or a date among"},
        {"x,y\n1,1\n2,2\n3+,3\n", "", "name the column in --categories"},
        {"y,x\n1,a\n2,#REF!\n3,a\n4,#REF!\n", "", "data.csv:3: '#REF!' in column x is the error"},
        {"y,x,z\n1,Ann,p\n2,Bo,q\n3,Cy,r\n4,Di,s\n5,Bo,t\n", "", "leave it out with --ignore x,z"},
        {"x,y\n01/01/2024,1\n01/02/2024,2\n", "", "data.csv:3: '01/02/2024' in column x may have"},
        {"x,y\n13/01/2024,1\n01/13/2024,2\n", "",
         "data.csv:3: '01/13/2024' in column x has its day"},
        {"x,y\n13/01/24,1\n13/01/24,2\n", "", "data.csv:2: '13/01/24' in column x is a date whose"},
        {"x,y\n2023-02-28,1\n2023-02-29,2\n", "", "data.csv:3: '2023-02-29' in column x is no day"},
        {"x,y\n2023-02-28,1\nsoon,2\n", "", "data.csv:3: 'soon' in column x is not a date"},
        {"x,y\n$1,1\n$2,2\n£3,4\n", "", "data.csv:4: '£3' in column x lacks the unit"},
        {"x,y\n5%,1\n7%,2\n0.1,4\n", "", "data.csv:4: '0.1' in column x lacks the unit"},
        {"x,y\n1,a\n2,a\n", "", "data.csv:2: 'a' in column y is not a number\n"},
        {"x,y\n1,1\n-1,2\n", "--weights x", "data.csv:3: '-1' in column x is a negative weight"},
        {"x,y\n0,1\nNA,2\n", "--weights x", "each complete one has a weight of 0"},
        {"x,y\n1,1\n", "--weights z", "no column named z"},
        {"x,y\n1,1\n", "--weights y", "y is the response"},
        {"x,y\n1,1\n", "--weights x --predictors x", "x is the column of weights"},
        {"x,y\n1,1\n", "--predictors x,z", "--predictors: data.csv has no column named z"},
        {"x,y\n1,1\n", "--predictors ,", "--predictors needs"},
        {"x,xb,y\na,1,1\nb,2,2\na,4,3\nb,8,5\n", "", "both spelled 'xb'"},
        {"x,y\n1,1\n", "-o data.csv", "is the input"},
        {"x,y\n1,1\n", "--plot a.png", "must end in .svg"},
    };
    for (size_t k = 0; k < COUNT(cases); k++) {
        scratch_file("data.csv", cases[k][0]);
        assert_refused(scratch_text(FIT "y %s", cases[k][1]), cases[k][2]);
    }
    assert_refused("{ echo x,y; seq 5000 | sed 's/.*/a&,1\\na&,2/'; } >data.csv; " FIT "y",
                   "data.csv:2002: 'a1001' in column x is one level more than the 1000");
}

TEST(fitted_values_keep_names_as_text_and_the_digits_of_residuals)
{
    scratch_file("data.csv", "@who,x,y\n=1+1,0,1700000000000000010\n\n\"a,\"\"b\",1,"
                             "1700000000000000040\nc,2,1700000000000000040\n");
    const char *csv = cli(0, "flag fit data.csv --response y --predictors x -o -").output;
    assert_contains(csv, "line,\"'@who\",observed,fitted,residual\n2,\"'=1+1\",1.7e+18,1.7e+18,");
    assert_contains(csv, "\n4,\"a,\"\"b\",");
    assert_near(strtod(strrchr(csv, ',') + 1, NULL), -5);

    scratch_file("data.csv", "x,y\n1e-300,1e300\n2e-300,3e300\n3e-300,2e300\n");
    cli(1, FIT "y -o fitted.csv");
    assert_null(file_text(scratch_path("fitted.csv")));
}

TEST(pictures_show_every_residual_or_the_path)
{
    require_program("gnuplot");
    fit(houses, "price --ignore w --plot a.svg");
    assert_contains(file_text(scratch_path("a.svg")), "residuals of price");
    assert_string_equal(cli(0, "grep -c 'href=.#gpPt6. transform' a.svg").output, "14\n");
    fit(houses, "price --ignore w --select bic --plot b.svg");
    assert_contains(file_text(scratch_path("b.svg")), "chosen");

    cli(0, "awk 'BEGIN { print \"x,y\"; for (i = 0; i < 20000; i++) print i \",\""
           " (i == 777 ? 900 : 200 * sin(i * i)) }' >data.csv; " FIT "y --plot c.svg");
    assert_contains(file_text(scratch_path("c.svg")), ">800<");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(house_prices_agree_with_r),
        library_test(without_an_intercept_the_first_category_has_all_its_levels),
        library_test(weights_agree_with_r),
        library_test(a_selection_takes_categories_whole_as_r_does),
        library_test(a_category_within_another_keeps_all_its_levels),
        library_test(p_values_hold_far_in_the_tail),
        library_test(levels_are_found_as_people_type_them),
        library_test(a_total_is_no_level_and_a_level_no_summary),
        library_test(small_scores_keep_all_their_rows),
        library_test(dates_and_amounts_have_their_values),
        library_test(doubtful_columns_are_refused_with_the_line),
        library_test(fitted_values_keep_names_as_text_and_the_digits_of_residuals),
        library_test(pictures_show_every_residual_or_the_path),
    };
    return RUN_TESTS(tests, argc, argv);
}
