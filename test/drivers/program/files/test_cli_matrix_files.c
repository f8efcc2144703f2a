/* Matrices in CSV, plain text and .npy. What was read shows in the X of I X = B. */
#include <stdio.h>
#include <stdlib.h>

#include "support/program/cli.h"

#define REAL BANNER("array real general")
#define PLAIN "1.5,-2.0\n3.0,0.25\n"
#define SOLVE "flag solve I.txt B -o X.csv"

static void write_identity(void)
{
    scratch_file("I.txt", "1 0\n0 1\n");
}

/* `warned` is a part of the warning, or NULL if there must be none. */
static void assert_read(const char *expected, const char *warned)
{
    write_identity();
    const cli_result result = cli(0, SOLVE " && sed -i -E 's/-0([.]0,|[.]0$|j|[+-])/0\\1/g' X.csv");
    assert_string_equal(file_text(scratch_path("X.csv")), expected);
    if (warned)
        assert_contains(result.messages, warned);
    else
        assert_null(strstr(result.messages, "warning"));
}

static void assert_text(const char *text, const char *expected, const char *warned)
{
    scratch_file("B", text);
    assert_read(expected, warned);
}

TEST(text_as_programs_save_it)
{
    static const char *const forms[] = {
        "# a \"b\n1.500000000000000000e+00 -2.0e+00\n3.0e+00 2.5e-01 # c\n# end\n",
        "   1.5D+00\t  -2.0e+00\r\n   3.0e+00\t   2.5e-01\t\r\n",
        "1.5::-2\n3::0.25",
        "\uFEFFa;b\n1,5;-2\n3;0,25\n",
        ",a,b,\n,\"1,5\",-2,\n,3,\"0,25\",\n",
        ",0,1\n0,1.5,-2.0\n1,3.0,0.25\n",
        " 0 1\n0 1.5 -2.0\n1 3.0 0.25\n",
        "\"\",\"V1\",\"V2\"\n\"1\",1.5,-2\n\"2\",3,0.25\n",
        "\"V1\" \"V2\"\n\"1\" 1.5 -2\n\"2\" 3 0.25\n",
        "V1 V2\n1 1.5 -2\n2 3 0.25\n",
        "Row,2019,2020\nx,1.5,-2\ny,3,0.25\n"};
    for (size_t k = 0; k < COUNT(forms); k++)
        assert_text(forms[k], PLAIN, NULL);
    assert_text("Stiffness\n\na,b\n" PLAIN, PLAIN, "titles");
    assert_text("x,1.5,-2\ny,3,0.25\n", PLAIN, "names of the rows");
    assert_text("1.5,-2\n,\n3,0.25\n", PLAIN, "B:2: rows of empty cells");
    assert_text("1.024;0,5\n1,024;2\n", "1024.0,0.5\n1.024,2.0\n", NULL);
}

TEST(what_may_be_lost_or_cut_in_two_gets_a_warning)
{
    assert_text("1.5,-2,\n3,0.25,\n", PLAIN, "column 3 is empty");
    assert_text("\t1.5\t-2\n\t3\t0.25\n", PLAIN, "column 1 is empty");
    assert_text("1/2\n1/3\n", "1.0,2.0\n1.0,3.0\n", "'/' is taken to separate");
    assert_text("10:30\n11:45\n", "10.0,30.0\n11.0,45.0\n", "':' is taken to separate");
    assert_text("1,5\n2,25\n", "1.0,5.0\n2.0,25.0\n", "taken for two columns");
    assert_text("1,234.5\n2,345.5\n", "1.0,234.5\n2.0,345.5\n", "taken for two columns");
    assert_text("1 000\n2 500\n", "1.0,0.0\n2.0,500.0\n", "taken for two columns");

    assert_text("a,b\n1,05\n2,25\n", "1.0,5.0\n2.0,25.0\n", NULL);

    scratch_file("A.csv", "1,2\n3,4\n");
    assert_null(strstr(cli(0, "flag solve A.csv").messages, "warning"));
    scratch_file("b.csv", "7,5\n2,25\n");
    assert_non_null(strstr(cli(0, "flag solve A.csv b.csv").messages, "b.csv is taken for two"));
    scratch_file("x.csv", "7,5\n2,25\n4,1\n");
    assert_non_null(strstr(cli(0, "flag svd x.csv").messages, "x.csv is taken for two"));
}

TEST(complex_numbers_and_vectors)
{
    static const char *const forms[] = {" (1.0e+00+2.0e+00j)\n (-3.0e+00-5.0e-01j)\n",
                                        "1+2i,-3-0.5i", "( 1.0  +2.0j) (-3.0+-0.5j)",
                                        "1 + 2im\t-3 - 0.5im"};
    for (size_t k = 0; k < COUNT(forms); k++)
        assert_text(forms[k], "(1+2j)\n(-3-0.5j)\n", NULL);
    assert_text("4\n1+2j\n", "(4+0j)\n(1+2j)\n", NULL);
    assert_text(";a\nx;0,5\ny;1,5\n", "0.5\n1.5\n", NULL);
    assert_text("TRUE FALSE\n", "1.0\n0.0\n", NULL);
}

TEST(a_row_that_counts_from_zero)
{
    assert_text("0,1\n" PLAIN, PLAIN, "taken for a header");
    assert_text("0\n7\n8\n", "7.0\n8.0\n", "taken for a header");
    assert_text("0\n7\n", "0.0\n7.0\n", NULL);
    assert_text("0;1\n1;0\n", "0.0,1.0\n1.0,0.0\n", NULL);
}

TEST(faults_and_doubts_are_named)
{
    static const char *const cases[][2] = {
        {"", "empty"},
        {"a,b\n", "no row of numbers"},
        {"1,2\n3\n", "A.mtx:2: this row has 1 cell"},
        {"1,x\n3,4\n", "A.mtx:1: 'x' in column 2 is not a number"},
        {"x,2\n3,4\n", "A.mtx:1: 'x' in column 1"},
        {"1.2.3\n4\n", "'1.2.3'"},
        {"1,2\n#DIV/0!,4\n", "A.mtx:2: '#DIV/0!'"},
        {"nan nan\n3 4\n", "missing value"},
        {"1,inf\n3,4\n", "not finite"},
        {"1,2\n(3),4\n", "'(3)'"},
        {"1,2\n\"3,4\n", "never closes"},
        {",1,2\n3,4,5\n", "first row lacks a cell"},
        {"1.5;2\n3;4,5\n", "both decimal points and decimal commas"},
        {"1.024;2\n3;4\n", "thousands mark"},
        {"1,05\n2,5\n", "one with decimal commas"},
        {"-0,5\n2,5\n", "one with decimal commas"},
        {"1.234,5\n2.345,05\n", "one with decimal commas"},
        {"1x,2x\n3x,4x\n", "A.mtx:1: "},
        {"0,1\n5,6\n7,9\n", "header=False"},
        {"0,1.5,2.5\n1,3.5,4.5\n", "index=False"},
        {"0,5,2\n1,3,4\n", "index=False"},
        {"2 2 2\n1 1 5\n2 2 6\n", "without its first line"},
        {"PK\3\4", ".npz"},
        {"\x80\4", "pickle"}};
    for (size_t k = 0; k < COUNT(cases); k++) {
        scratch_file("A.mtx", cases[k][0]);
        assert_refused("flag svd A.mtx", cases[k][1]);
    }
    scratch_file("A.csv", "1,5;0\n0;2\n");
    scratch_file("b.csv", "1,5\n2,5\n");
    assert_refused("flag solve A.csv b.csv", "one with decimal commas");
}

/* The elements are in hexadecimal. */
static void write_npy(int version, const char *type, const char *order, const char *shape,
                      const char *elements)
{
    const char *header =
        scratch_text("{'descr': %s, 'fortran_order': %s, 'shape': (%s), }\n", type, order, shape);
    FILE *file = fopen(scratch_path("B"), "w");
    assert_non_null(file);
    fprintf(file, "\x93NUMPY%c%c%c%c", version, 0, (int)strlen(header), 0);
    if (version > 1)
        fprintf(file, "%c%c", 0, 0);
    fputs(header, file);
    for (; *elements; elements += 2)
        fputc((int)strtol((char[]){elements[0], elements[1], 0}, NULL, 16), file);
    fclose(file);
}

TEST(npy_of_each_kind)
{
    write_npy(1, "'<f2'", "False", "2, 2", "003e00c000420034");
    assert_read(PLAIN, NULL);
    write_npy(2, "'>f4'", "True", "2, 2", "3fc0000040400000c00000003e800000");
    assert_read(PLAIN, NULL);
    write_npy(3, "'>i2'", "False", "2,", "fffe0100");
    assert_read("-2.0\n256.0\n", NULL);
    write_npy(1, "'|u1'", "False", "1L, 2L", "ff01");
    assert_read("255.0\n1.0\n", NULL);
    write_npy(1, "'|b1'", "False", "2,", "0100");
    assert_read("1.0\n0.0\n", NULL);
    write_npy(1, "'<c8'", "False", "2,", "0000803f00000040000040400000c0bf");
    assert_read("(1+2j)\n(3-1.5j)\n", NULL);
}

TEST(npy_that_is_refused)
{
    static const char *const cases[][4] = {
        {"'|O'", "2,", "", "pickled"},
        {"[('a', '<f8')]", "2,", "", "structured"},
        {"'<U3'", "2,", "", "the type U3"},
        {"'<f8'", "1, 1, 1", "", "3 dimensions"},
        {"'<f8'", "-1,", "", "'shape'"},
        {"'<f8'", "4000000000, 4000000000", "", "bytes are free"},
        {"'<i2'", "2,", "010002", "ends after 1 of 2"},
        {"'<i2'", "1,", "01000200", "more than the 1"},
        {"'<f2'", "1, 2", "0000007e", "row 1 and column 2"}};
    for (size_t k = 0; k < COUNT(cases); k++) {
        write_npy(1, cases[k][0], "False", cases[k][1], cases[k][2]);
        assert_refused("flag svd B", cases[k][3]);
    }
    assert_refused("head -c 20 B | flag svd -", "within its header");
    write_npy(4, "'<f8'", "False", "0,", "");
    assert_refused("flag svd B", "version 4.0");
}

TEST(outputs_follow_their_names_and_streams_serve)
{
    write_identity();
    scratch_file("B", PLAIN);
    cli(0, "flag solve I.txt B -o X.NPY.gz && flag solve I.txt - -o X.tsv < X.NPY.gz");
    assert_string_equal(file_text(scratch_path("X.tsv")), "1.5\t-2.0\n3.0\t0.25\n");
    assert_contains(cli(0,
                        "echo 3 4 | flag solve I.txt - -o - | gzip | flag solve I.txt /dev/stdin "
                        "-o x.npy >&2 && tail -c +11 x.npy")
                        .output,
                    "'shape': (2,)");
    scratch_file("A.mtx", REAL "1 1\nx\n");
    assert_refused("cat A.mtx | flag svd -", "standard input:3: 'x'");
}

TEST(a_band_gives_what_its_coordinates_give)
{
    cli(0,
        "awk 'BEGIN { print \"%%%%MatrixMarket matrix coordinate real general\\n16 16 31\" > "
        "\"A.mtx\";"
        "for (i = 1; i <= 16; i++) for (j = 1; j <= 16; j++) { a = i == j ? 4 : i == j + 1 ? i : 0;"
        "printf \"%%d%%s\", a, j < 16 ? \",\" : \"\\n\" > \"A.csv\"; if (a) print i, j, a > "
        "\"A.mtx\" } }'");
    static const char *const commands[] = {"solve", "solve --method lu", "svd"};
    for (size_t k = 0; k < COUNT(commands); k++) {
        const cli_result market = cli(0, "flag %s A.mtx --json", commands[k]);
        assert_string_equal(cli(0, "flag %s A.csv --json", commands[k]).output, market.output);
        assert_that(k > 0 || number_of(market.json, "kl") == 1);
    }
    const json_t *rows = cli(0, "flag run band-lu --input A.csv --variant default --json").json;
    assert_that(number_of(json_array_get(rows, 0), "kl") == 1);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(text_as_programs_save_it),
        library_test(what_may_be_lost_or_cut_in_two_gets_a_warning),
        library_test(complex_numbers_and_vectors),
        library_test(a_row_that_counts_from_zero),
        library_test(faults_and_doubts_are_named),
        library_test(npy_of_each_kind),
        library_test(npy_that_is_refused),
        library_test(outputs_follow_their_names_and_streams_serve),
        library_test(a_band_gives_what_its_coordinates_give),
    };
    return RUN_TESTS(tests, argc, argv);
}
