/* The CSV reader, through flag fit on the host backend. */
#include <math.h>
#include <stdlib.h>

#include "support/factor/growth.h"
#include "support/program/cli.h"

#define FIT "flag fit --backend host --json --response y "

static const char clean[] = "y,größe,weight\n"
                            "1200.5,3,0.25\n"
                            "-13.25,5,1.5\n"
                            "2450.75,1300,2.125\n"
                            "18.5,21,-3.5\n"
                            "99.125,8,4.75\n";

/* The fit of what a command makes of the clean file. */
static cli_result fit_of(const char *filter, const char *options)
{
    scratch_file("clean.csv", clean);
    return cli(0, "{ %s; } <clean.csv | " FIT "- %s", filter, options);
}

TEST(files_as_people_save_them_give_the_same_fit)
{
    static const char *const forms[] = {
        "sed 's/$/\\r/'",
        "tr '\\n' '\\r'",
        "printf '\\357\\273\\277%s\\032' \"$(cat)\"",
        "tr , '\\t'",
        "tr ,. ';,' | sed 's/1200/1.200/; s/1300/1.300/; 1i sep=;'",
        "tr ,. ';,' | sed 's/1200/1\u00A0200/; s/1300/1 300/; s/-/\u2212/'",
        "sed 's/[^,]*/\"&\"/g; y/./,/'",
        "sed 's/1200.5/\"1,200.5\"/; s/1300/\"1,300\"/; s/2.125/2.125E+00/; s/0.25/+.25/'",
        "sed 's/,/ , /g; s/$/,,/; G'",
        "sed '1i Results, March\\nYear,2020\\nResponse,y\\n,,'",
        "sed '4i # again\\ny,größe,weight'",
        "sed '1s/^/# /; 4i # y,größe,weight'",
        "awk -F, -v OFS=, '{ print (NR > 1 ? \"\" : \"# \") $2, $3, $1 }'",
        "sed '1i # y\\n# y, größe, weight'",
        "awk '{ print (NR > 1 ? \"\\\"a \\\"\\\"\\n\" NR \"\\\"\" : \"\") \",\" $0 }'",
        "echo '```csv'; cat; echo '```'",
        "iconv -f UTF-8 -t UTF-16",
        "iconv -f UTF-8 -t UTF-16BE | gzip",
        "iconv -f UTF-8 -t WINDOWS-1252",
    };
    const char *expected = fit_of("cat", "").output;
    for (size_t k = 0; k < COUNT(forms); k++) {
        const cli_result result = fit_of(forms[k], "");
        assert_that(strcmp(result.output, expected) == 0 && !*result.messages);
    }
}

TEST(guesses_give_the_same_fit_and_are_told)
{
    static const char *const forms[][2] = {
        {"awk '{ print (NR > 1 ? NR - 2 : \"\") \",\" $0 }'", "as with --ignore column1"},
        {"awk '{ print (NR > 1 ? NR : \"Unnamed: 0\") \",\" $0 }'", "names of the rows"},
        {"awk '{ print (NR > 1 ? \"car \" NR : \"model\") \",\" $0 }'", "as with --ignore model"},
        {"awk '{ print (NR > 1 ? NR - 1 \",\" : \"\") $0 }'", "one field more"},
        {"awk '{ print (NR > 1 ? \"\\\"\" 9 - NR \"\\\",\" : \"\") $0 }'", "one field more"},
        {"awk '{ print (NR > 1 ? \"car \" NR \",\" : \"\") $0 }'", "one field more"},
    };
    const double rss = number_of(fit_of("cat", "").json, "rss");
    for (size_t k = 0; k < COUNT(forms); k++) {
        const cli_result result = fit_of(forms[k][0], "");
        assert_that(number_of(result.json, "rss") == rss);
        assert_contains(result.messages, "warning: ");
        assert_contains(result.messages, forms[k][1]);
    }
}

TEST(a_name_may_start_with_a_number_sign)
{
    const cli_result rooms = fit_of("sed '1c # of rooms,y,weight'", "");
    assert_non_null(json_object_get(json_object_get(rooms.json, "coefficients"), "# of rooms"));
    assert_contains(fit_of("sed '1s/^/# /'", "--response '# y'").output, "\"# y\"");
}

TEST(a_header_of_numbers_gets_a_warning)
{
    const cli_result numbered = fit_of("sed '1c 0,1,2'", "--response 0");
    assert_contains(numbered.messages, "-:1: these numbers are taken for the names");
    const cli_result years = fit_of("sed '1c y,2019,2020'", "");
    assert_that(number_of(years.json, "rank") == 3 && !*years.messages);
}

static void assert_slope(cli_result result, double slope)
{
    const double found = number_of(json_object_get(result.json, "coefficients"), "x");
    assert_that(fabs(found - slope) < 1e-12 * fabs(slope));
}

TEST(a_mark_that_nothing_explains_needs_the_option)
{
    scratch_file("marks.csv", "x,y\n1.000,\"1,125\"\n2.000,\"2,250\"\n3.000,\"4,500\"\n");
    assert_refused(FIT "marks.csv", ":2: '1,125' in column y may have a decimal mark or a "
                                    "thousands mark; give the decimal mark with --decimal");
    assert_slope(cli(0, FIT "marks.csv --decimal ."), 1687.5);
    assert_slope(cli(0, FIT "marks.csv --decimal ,"), 1.6875e-3);
    assert_slope(cli(0, "sed 's/3.000/3.0/' marks.csv | " FIT "-"), 1687.5);
    assert_slope(cli(0, "sed 's/\"\\(.\\),/\"\\1./' marks.csv | " FIT "-"), 1.6875);

    scratch_file("tabs.tsv", "x\ty\n1\t2.125\n2\t3.250\n3\t6.375\n");
    assert_refused(FIT "tabs.tsv", "--decimal");
    assert_slope(cli(0, FIT "tabs.tsv --decimal point"), 2.125);
    assert_slope(cli(0, FIT "tabs.tsv --decimal comma"), 2125);
    assert_refused("echo '4\t7.5' | cat tabs.tsv - | " FIT "- --decimal ,",
                   "-:5: '7.5' in column y is not written with the decimal comma");
    assert_refused(FIT "tabs.tsv --decimal ';'", "--decimal takes . or ,");
}

TEST(true_and_false_are_one_and_zero)
{
    static const char *const words[][2] = {
        {"True", "False"}, {"TRUE", "FALSE"}, {"true", "\"false\""}, {"WAHR", "FALSCH"}};
    for (size_t k = 0; k < COUNT(words); k++) {
        const char *yes = words[k][0], *no = words[k][1];
        assert_slope(cli(0, "printf 'x,y\\n%s,7\\n%s,3' | " FIT "-", yes, no), 4);
        assert_slope(cli(0, "printf 'x,y\\n1,%s\\n2,NA\\n5,%s\\n5,0' | " FIT "-", yes, no), -0.25);
    }
}

/* Each hint replaces the --ignore before it, until there is a fit. */
TEST(hints_lead_to_a_fit)
{
    static const char *const files[] = {
        "x,a,b,y\n1,u,1,1\n2,u,v,3\n4,u,2,7\n",
        "x,a,\"a,b\",y\n1,0,u,1\n2,1,u,3\n4,0,u,7\n",
        "x,it's $HOME,two words,y\n1,u,u,1\n2,u,u,3\n4,u,u,7\n",
        "x,\"two\nlines\",\",\",y\n1,u,u,1\n2,u,u,3\n4,u,u,7\n",
        "x,x,x,Y,y\n1,u,5,u,1\n2,u,5,u,3\n4,u,5,u,7\n",
        "x,,column2,COLUMN02,y\n1,u,0,0,1\n2,u,0,0,3\n4,u,0,0,7\n",
        "x,note,intercept,gap,y\n1,u,1,,1\n2,u,1,,3\n4,u,1,,7\n",
    };
    enum { MOST_HINTS = 3 };
    for (size_t k = 0; k < COUNT(files); k++) {
        scratch_file("names.csv", files[k]);
        const cli_result result = cli(
            0,
            "hint=; for k in $(seq %d); do eval \"" FIT "names.csv $hint\" >/dev/null 2>said &&"
            " break; hint=$(grep -o -e '--ignore .*' said); done; eval \"" FIT "names.csv $hint\"",
            MOST_HINTS);
        describe_case("%s", files[k]);
        assert_slope(result, 2);
    }
    assert_null(strstr(cli(2, "printf 'x,y\\n,\\n1,' | " FIT "-").messages, "--ignore"));
}

TEST(rows_with_missing_values_are_counted)
{
    const cli_result gaps = fit_of("sed '3i NA,1,1\\n2,,\\n3,4,#N/A'", "");
    assert_contains(gaps.messages, "left out 3 of 8 rows for missing values (1 in größe, 2 in "
                                   "weight, 1 in y), the first in line 3");
    assert_that(number_of(gaps.json, "rows_left_out") == 3);
    assert_that(number_of(gaps.json, "rss") == number_of(fit_of("cat", "").json, "rss"));

    const cli_result dumped = fit_of("sed '3i -nan,1,1\\n2,\\\\N,1'", "");
    assert_that(number_of(dumped.json, "rows_left_out") == 2);

    const cli_result ignored =
        fit_of("sed 's/0.25$/NA/; s/1.5$/1,5\"/; y/,/;/; s/1;5/1,5/'", "--ignore weight");
    assert_that(number_of(ignored.json, "rows") == 5 && !*ignored.messages);
}

/* With a predictor of 1, the coefficient is the response itself. */
TEST(numbers_are_rounded_correctly)
{
    static const char *const numbers[] = {
        "0.1",
        "123456.789e-3",
        "0.30000000000000004",
        "9007199254740993",
        "9007199254740993.000000000000000001",
        "18446744073709551617",
        "0.000000000000000000001234567890123",
        "1e23",
        "8.5e-30",
        /* Rounding these to 64 bits first gives the wrong neighbour. */
        "4.0552435551608359",
        "7.4474010215795583",
    };
    for (size_t k = 0; k < COUNT(numbers); k++) {
        const json_t *fit =
            cli(0, "printf 'x,y\\n1,%s' | " FIT "- --no-intercept", numbers[k]).json;
        assert_that(number_of(json_object_get(fit, "coefficients"), "x") ==
                    strtod(numbers[k], NULL));
    }
}

TEST(bad_files_are_refused_with_the_line_and_the_cause)
{
    static const char *const cases[][2] = {
        {"", "no header with a column named y; it is empty"},
        {"1,2\n3,4\n", "no header with a column named y; line 1 has 1, 2"},
        {"a,b,c\n1,2,n\n3,4,y\n5,6,n\n", "no header with a column named y; line 1 has a, b, c"},
        {"\"x,y\n1,2\n", "a quote opens in line 1 and never closes"},
        {"y,a,x,b\n1,u,2,v\n", "bad.csv:2: 'u' in column a is not a number"},
        {"y,a,x,b\n1,u,2,v\n", "--ignore a,b\n"},
        {"y,x\n1,2\n\nhigh,3\n", "bad.csv:4: 'high' in column y is not a number\n"},
        {"mass,y\n1 kg,1\n2 kg,2\n3 kg,4\n", "--ignore mass"},
        {"x,y\nten,1\n11,2\n12,4\n", "'ten' in column x"},
        {"y,x\n1,inf\n", "'inf' in column x"},
        {"y,x\n1,1e309\n", "'1e309' in column x"},
        {"y,x\n1,1e\n", "'1e' in column x"},
        {"y,x\n1,12%\n2,0.5\n", "'12%' in column x"},
        {"y,x\n1,1.2.2020\n", "'1.2.2020' in column x"},
        {"y,x\n1,1.234.5\n", "'1.234.5' in column x"},
        {"y,x\n1,12 34\n", "'12 34' in column x"},
        {"y,,x\n1,,3\n2,5,4\n", "bad.csv:3: column 2 has a value but no name"},
        {"y,x,\n1,2,3\n2,5,4\n", "--ignore column3"},
        {"y,x\n2,5,3\n3,5,4\n", "bad.csv:2: the header has 2 fields, but this row has 3"},
        {"y,x\n1,5,3\n1,7,4\n", "bad.csv:3: the header has 2 fields, but this row has 3"},
        {"y,x,z\n1,2,\n1,234,5,\n", "bad.csv:3: this row has 4 fields, but those above have 3"},
        {"y,x,z\n1,2,3\n4,5", "bad.csv:3: the header has 3 fields, but this row has 2"},
        {",y\n\"a,1\nb,2\n\"c\",3\n", "bad.csv:2: a quote opens and never closes"},
        {"y;x\n1,024;5\n2;6\n", "bad.csv:2: '1,024' in column y may have a decimal mark or"},
        {"y;x\n1,024;5,5\n2;6.5\n", "as the file has both kinds"},
        {"y,x\n1,\x81\n", "bad.csv:2: this is not text"},
    };
    for (size_t k = 0; k < COUNT(cases); k++) {
        scratch_file("bad.csv", cases[k][0]);
        assert_refused(FIT "bad.csv", cases[k][1]);
    }
    scratch_file("clean.csv", clean);
    assert_refused("gzip <clean.csv | head -c -4 | " FIT "-", "gzip data is cut short");
    assert_refused("iconv -f UTF-8 -t UTF-16 clean.csv | head -c -3 | " FIT "-", "cut short");
    assert_refused("printf 'y,x\\n1,2\\0003\\n' | " FIT "-", "-:2: this is not text");
    assert_refused("printf 'id;y;x\\n1.5;1,024;5\\n' | " FIT "- --ignore id", "may have a decimal");
    assert_refused("{ echo x,y; seq 1000 | sed 's/.*/a&,&/'; echo 7,8; } | " FIT "-",
                   "-:1002: column 1 has a number below text");
}

/* Rows of an odd length put each of their letters at the end of some buffer. */
TEST(buffers_end_anywhere_unseen)
{
    cli(0, "awk 'BEGIN { print \",x,y\"; for (i = 10000; i < 80000; i++)"
           " printf \"\\\"é\\n😀\\\",%%d,%%d.5\\n\", i, 1000 + i %% 7 }' >long.csv");
    const cli_result plain = cli(0, FIT "long.csv");
    assert_that(number_of(plain.json, "rows") == 70000);
    const char *saved = "sed 's/$/\\r/' | iconv -f UTF-8 -t UTF-16 | " FIT "-";
    assert_string_equal(cli(0, "<long.csv %s", saved).output, plain.output);
    assert_refused("echo a,b,1 | cat long.csv - | sed 's/$/\\r/' | " FIT "-", "-:140002: 'b'");
}

/* ---- Large files ---- */

static void write_table(const char *name, int rows, int columns)
{
    FILE *file = fopen(scratch_path(name), "w");
    assert_non_null(file);
    for (int j = 1; j < columns; j++)
        fprintf(file, "x%d,", j);
    fputs("y\n", file);
    uint32_t state = 1;
    for (int k = 1; k <= rows * columns; k++) {
        state = 1664525 * state + 1013904223;
        fprintf(file, "0.%010u%c", state, k % columns ? ',' : '\n');
    }
    assert_that(fclose(file) == 0);
}

/* Each has a bad last row, so that nothing is fitted. */
static void write_long_table(int rows)
{
    write_table("large.csv", rows, 5);
    cli(0, "echo 1 >>large.csv");
}

static void write_wide_table(int columns)
{
    write_table("large.csv", 4, columns);
    cli(0, "echo 1 >>large.csv");
}

static void read_long_table(int rows)
{
    assert_refused(FIT "large.csv", scratch_text("large.csv:%d:", rows + 2));
}

static void read_wide_table(int columns)
{
    (void)columns;
    assert_refused(FIT "large.csv", "large.csv:6:");
}

TEST(time_is_linear_in_rows_and_in_columns)
{
    assert_linear_time(write_long_table, read_long_table, 50000);
    assert_linear_time(write_wide_table, read_wide_table, 10000);
}

/* The program reads the same rows twice from a pipe, and is measured after each time. */
TEST(memory_is_that_of_the_numbers)
{
#ifdef __SANITIZE_ADDRESS__
    skip(); /* its allocator copies and keeps what realloc would extend */
#endif
    const int rows = 40000, columns = 50;
    write_table("large.csv", rows, columns);
    const char *sizes =
        cli(0, "mkfifo pipe; " FIT "pipe >/dev/null & for k in 1 2; do cat large.csv >&3;"
               " awk '/^VmRSS/ { print $2 }' /proc/$!/status; done 3>pipe; wait $!")
            .output;
    char *second = NULL;
    const double before = strtod(sizes, &second), bytes = 1024 * (strtod(second, NULL) - before);
    assert_that(before > 0 && bytes < 1.3 * rows * columns * sizeof(double));
}

/* Only the start of the file takes room on the disk, and the rest is never read. */
TEST(a_file_too_large_for_memory_is_refused_at_once)
{
    write_table("large.csv", 25000, 50);
    const cli_result refused = cli(2, "truncate -s 8T large.csv && " FIT "large.csv");
    assert_contains(refused.messages, "rows of 50 numbers need 54");
    assert_contains(refused.messages, "bytes are free");
    assert_contains(cli(2, FIT "large.csv --quantile 0.5").messages, "numbers need 21");
}

static cli_result fit_named_rows(const char *rows)
{
    scratch_file("a.csv", scratch_text("id,x,y,note\n%s", rows));
    return cli(0, FIT "a.csv --ignore id,note");
}

TEST(a_row_with_a_hash_is_neither_dropped_nor_taken_in_silence)
{
    const cli_result named = fit_named_rows("#1,1,2,ok\n#2,2,5,\n# a note,,,\n#3,3,5,\n");
    assert_that(number_of(named.json, "rows") == 3);
    assert_that(fabs(number_of(json_object_get(named.json, "coefficients"), "x") - 1.5) < 1e-14);
    assert_string_equal(named.messages, "");

    const cli_result mixed = fit_named_rows("a,1,2,\n# b,2,5,\n# c,2,5\nd,3,5,\n");
    assert_that(number_of(mixed.json, "rows") == 3);
    assert_contains(mixed.messages, "a.csv:3: the row starts with # but has every field");

    scratch_file("a.csv", "x,y\n1,2\n#N/A,\n2,5\n3,5\n");
    assert_that(number_of(cli(0, FIT "a.csv").json, "rows_left_out") == 1);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(files_as_people_save_them_give_the_same_fit),
        library_test(guesses_give_the_same_fit_and_are_told),
        library_test(a_name_may_start_with_a_number_sign),
        library_test(a_header_of_numbers_gets_a_warning),
        library_test(a_mark_that_nothing_explains_needs_the_option),
        library_test(true_and_false_are_one_and_zero),
        library_test(hints_lead_to_a_fit),
        library_test(rows_with_missing_values_are_counted),
        library_test(numbers_are_rounded_correctly),
        library_test(bad_files_are_refused_with_the_line_and_the_cause),
        library_test(buffers_end_anywhere_unseen),
        library_test(time_is_linear_in_rows_and_in_columns),
        library_test(memory_is_that_of_the_numbers),
        library_test(a_file_too_large_for_memory_is_refused_at_once),
        library_test(a_row_with_a_hash_is_neither_dropped_nor_taken_in_silence),
    };
    return RUN_TESTS(tests, argc, argv);
}
