/* How flag lp reads MPS files. The reader is the same on both backends, so this takes the host. */
#include <math.h>

#include "support/factor/growth.h"
#include "support/program/cli.h"

#define LP "flag lp --backend host "

/* Minimize -x - 2 y with x + y <= 4 and y <= 3, which gives -7. The body is lines 1 to 6. */
#define ROWS "ROWS\n N cost\n L cap\n"
#define BODY ROWS "COLUMNS\n x cost -1 cap 1\n y cost -2 cap 1\n"
#define RHS "RHS\n b cap 4\n"
#define BOUNDS "BOUNDS\n UP set y 3\n"
#define END "ENDATA\n"

#define FIXED_BODY                                                                                 \
    "NAME          TWO WORDS\n"                                                                    \
    "ROWS\n"                                                                                       \
    " N  COST\n"                                                                                   \
    "  L CAP 1\n"                                                                                  \
    "COLUMNS\n"                                                                                    \
    "    X 1       COST               -1.   CAP 1               1.\n"                              \
    "    X 2       COST               -2.\n"                                                       \
    "              CAP 1               1.\n"

typedef struct sample {
    const char *text;
    double objective;
    const char *warning; /* NULL for none */
} sample;

static void assert_solved_with(const char *options, const sample *samples, size_t count)
{
    for (const sample *s = samples; s < samples + count; s++) {
        describe_case("%s", s->text);
        scratch_file("a.mps", s->text);
        const cli_result result = cli(0, LP "a.mps --json %s", options);
        assert_that(fabs(number_of(result.json, "objective") - s->objective) < 1e-12);
        if (s->warning)
            assert_contains(result.messages, s->warning);
        else
            assert_string_equal(result.messages, "");
    }
}

static void assert_solved(const sample *samples, size_t count)
{
    assert_solved_with("", samples, count);
}

/* The least and the greatest x that the text after COLUMNS allows, where row r is x itself. */
static void assert_interval(char type, const char *sections, double lower, double upper)
{
    describe_case("%c with %s", type, sections);
    for (int maximize = 0; maximize <= 1; maximize++) {
        scratch_file(
            "a.mps",
            scratch_text("OBJSENSE %s\nROWS\n N cost\n %c r\nCOLUMNS\n x cost 1 r 1\n%s" END,
                         maximize ? "MAX" : "MIN", type, sections));
        const double end = maximize ? upper : lower;
        const json_t *result = cli(isinf(end) ? 1 : 0, LP "a.mps --relax --json").json;
        if (isinf(end))
            assert_string_equal(text_of(result, "status"), "unbounded");
        else
            assert_that(fabs(number_of(result, "objective") - end) < 1e-12);
    }
}

TEST(both_forms_are_read)
{
    static const sample samples[] = {
        {BODY RHS BOUNDS END, -7, NULL},
        {BODY BOUNDS RHS END, -7, NULL},
        {BODY "RHS\n cap 4\nBOUNDS\n UP y 3\n" END, -7, NULL},
        {BODY "rhs\nRHS cap 0.4D+01 $ a comment\n* another\n  bounds\n up set y +3.\nendata", -7,
         NULL},
        {FIXED_BODY "RHS\n"
                    "    RHS 1     CAP 1               4.   $ a comment\n"
                    "BOUNDS\n"
                    " UP           X 2                 3.                                    "
                    "00000120\n" END,
         -7, NULL},
        /* Columns count letters, not bytes. */
        {"ROWS\n N  COST\nCOLUMNS\n    é è       COST               -1.\n"
         "BOUNDS\n UP SET       é è                 7.\n" END,
         -7, NULL},
        /* Free form that never leaves the second field of the fixed form. */
        {"ROWS\n N  c\n L  $r\nCOLUMNS\n    x c -1\n    x $r 1\nRHS\n    b $r 7\n" END, -7, NULL},
        /* Fixed form but for a number that is too long, and must not be cut. */
        {"ROWS\n N  COST\nCOLUMNS\n    X         COST      -7.000000000e+01\n"
         "BOUNDS\n UP SET       X                   1.\n" END,
         -70, NULL},
    };
    assert_solved(samples, COUNT(samples));
}

TEST(files_are_read_as_people_save_them)
{
    static const char *const filters[] = {"sed 's/$/\\r/'",     "tr '\\n' '\\r'",
                                          "tr ' ' '\\t'",       "sed G",
                                          "sed 's/ /\u00A0/g'", "sed 's/^ //; s/$/  /'",
                                          "head -c -1",         "gzip",
                                          "iconv -t UTF-16",    "(printf '\\357\\273\\277'; cat)"};
    scratch_file("a.mps", BODY RHS BOUNDS END);
    const char *const clean = cli(0, LP "a.mps -o -").output;
    for (size_t k = 0; k < COUNT(filters); k++)
        assert_string_equal(cli(0, "%s <a.mps | " LP "- -o -", filters[k]).output, clean);
    assert_refused("gzip <a.mps | head -c -4 | " LP "-", "gzip data is cut short");
}

TEST(the_objective_has_a_sense_a_name_and_a_constant)
{
    static const sample samples[] = {
        {"NAME\nOBJSENSE\n    MAX\n" BODY RHS BOUNDS END, 0, NULL},
        {"NAME a\n OBJSENSE Maximize\n" BODY RHS BOUNDS END, 0, NULL},
        {"OBJSENSE\nMIN\n" BODY RHS BOUNDS END, -7, NULL},
        {"*SENSE:Maximize\n" BODY RHS BOUNDS END, 0, NULL},
        {"NAME a\n* sense: max\n" BODY RHS BOUNDS END, 0, NULL},
        {"*SENSE:Minimize\n" BODY RHS BOUNDS END, -7, NULL},
        {"* Sense: maximal care\n" BODY RHS BOUNDS END, -7, NULL},
        {"*SENSE:Maximize\nOBJSENSE MIN\n" BODY RHS BOUNDS END, -7, "OBJSENSE overrules"},
        {BODY RHS " b cost 10\n" BOUNDS END, -17, NULL},
        {"OBJSENSE MAX\n" BODY RHS " b cost -10\n" END, 10, NULL},
        {BODY RHS "RANGES\n r cost 1\n" BOUNDS END, -7, "its range is left out"},
        {ROWS " N z\nCOLUMNS\n x z -5 cap 1\n x cost -1\n" RHS " b z 1\n" END, -4, "first of 2 N"},
        {"OBJNAME\n z\n" ROWS " N z\nCOLUMNS\n x z -5 cap 1\n x cost -1\n" RHS END, -20, NULL},
        {"ROWS\n L cap\nCOLUMNS\n x cap 1\n" END, 0, "has no N row"},
    };
    assert_solved(samples, COUNT(samples));
}

TEST(an_option_overrules_the_sense_of_the_file)
{
    static const sample maxima[] = {{BODY RHS " b cost -10\n" END, 10, NULL},
                                    {"OBJSENSE MIN\n" BODY RHS END, 0, NULL},
                                    {"OBJSENSE MAX\n" BODY RHS END, 0, NULL}};
    static const sample minima[] = {{"OBJSENSE MAX\n" BODY RHS END, -8, NULL},
                                    {"*SENSE:Maximize\n" BODY RHS END, -8, NULL}};
    assert_solved_with("--max", maxima, COUNT(maxima));
    assert_solved_with("--min", minima, COUNT(minima));
    assert_refused(LP "a.mps --max --min", "contradict");
}

/* With y <= 1 the optimum is -5, and with x <= 2 as well it is -4. */
#define MORE_COLUMNS                                                                               \
    "COLUMNS\n x cost -1 cap 1\n x few 1\n y cost -2 cap 1\n y one 1\n" RHS " b one 1 few 2\n"

TEST(lazy_rows_count_and_cuts_do_not)
{
    static const sample samples[] = {
        {ROWS "LAZYCONS\n L one\n L few\n" MORE_COLUMNS END, -4, NULL},
        {ROWS "USERCUTS\n L few\nLAZYCONS\n L one\n" MORE_COLUMNS END, -5, "USERCUTS is left out"},
        {ROWS "LAZYCONS\n L one\n G few\n" MORE_COLUMNS "RANGES\n r few 0.5\n" END, -4.5, NULL},
    };
    assert_solved(samples, COUNT(samples));
}

TEST(a_column_may_first_appear_in_the_bounds)
{
    static const sample samples[] = {
        {BODY RHS "BOUNDS\n FR z 0\n UP y 3\n" END, -7, "(1 of 3 columns, first 'z')"},
        {BODY RHS "BOUNDS\n MI s z\n UP s y 3\n" END, -7, "(1 of 3 columns, first 'z')"},
        {FIXED_BODY "BOUNDS\n UP           X 3                 3.\n" END, 0, "first 'X 3'"},
        /* In fixed form the column would be 'X 0'. */
        {"ROWS\n N  COST\nCOLUMNS\n    X         COST               -1.\n"
         "BOUNDS\n MI SET       X 0\n UP SET X 7\n" END,
         -7, NULL},
    };
    assert_solved(samples, COUNT(samples));
    scratch_file("a.mps", BODY RHS BOUNDS " LO set z 2\n UP set z 5\n" END);
    assert_contains(cli(0, LP "a.mps -o -").output, "column,\"z\",2,0\n");
}

TEST(ranges_suit_every_type_of_row)
{
    static const struct {
        char type;
        const char *range;
        double lower, upper;
    } cases[] = {{'E', "2", 5, 7}, {'E', "-2", 3, 5}, {'L', "2", 3, 5}, {'L', "-2", 3, 5},
                 {'G', "2", 5, 7}, {'G', "-2", 5, 7}, {'L', "0", 5, 5}, {'E', "1e30", 5, INFINITY}};
    for (size_t k = 0; k < COUNT(cases); k++)
        assert_interval(cases[k].type,
                        scratch_text("RHS\n b r 5\nRANGES\n s r %s\n", cases[k].range),
                        cases[k].lower, cases[k].upper);
    assert_interval('G', "RANGES\n s r 2\n", 0, 2);
    assert_interval('L', "RHS\n b r 1e30\n", 0, INFINITY);
}

TEST(every_type_of_bound_is_read)
{
    static const struct {
        const char *lines;
        double lower, upper;
    } cases[] = {{"LO s x -2", -2, INFINITY},
                 {"UP s x 2", 0, 2},
                 {"UP s x 0", 0, 0},
                 {"UP s x -2", -INFINITY, -2},
                 {"UP s x -2\n LO s x -3", -3, -2},
                 {"FX s x -2", -2, -2},
                 {"FR x", -INFINITY, INFINITY},
                 {"MI s x 0", -INFINITY, INFINITY},
                 {"PL s x", 0, INFINITY},
                 {"BV x 1", 0, 1},
                 {"LI s x 2\n UI s x 3", 2, 3},
                 {"LO s x -Infinity\n UP s x 1e20", -INFINITY, INFINITY}};
    for (size_t k = 0; k < COUNT(cases); k++)
        assert_interval('N', scratch_text("BOUNDS\n %s\n", cases[k].lines), cases[k].lower,
                        cases[k].upper);
}

#define MARKED                                                                                     \
    ROWS "COLUMNS\n m 'MARKER' 'INTORG'\n y cost -2 cap 1\n m 'MARKER' 'INTEND'\n"                 \
         " x cost -1 cap 1\n" RHS

TEST(an_integer_program_is_solved_only_as_its_relaxation)
{
    static const sample samples[] = {
        {MARKED "BOUNDS\n UP s y 2.5\n" END, -6.5,
         "relaxation is solved (1 of 2 columns, first 'y')"},
        {MARKED END, -5, "taken to lie in [0, 1]"},
        {BODY RHS "BOUNDS\n BV s y\n" END, -5, "relaxation"},
        {BODY RHS "BOUNDS\n UI s y 3\n" END, -7, "relaxation"},
        {BODY RHS "BOUNDS\n LI s y 1\n" END, -8, "relaxation"},
    };
    assert_solved_with("--relax", samples, COUNT(samples));
    for (size_t k = 0; k < COUNT(samples); k++) {
        scratch_file("a.mps", samples[k].text);
        assert_refused(LP "a.mps",
                       "'y' is an integer column, but only linear programs are solved; --relax");
    }
}

TEST(a_choice_among_readings_gets_a_warning)
{
    static const sample samples[] = {
        {BODY RHS "BOUNDS\n UP s y -1\n" END, -3, "make the lower bound -Inf"},
        {BODY RHS BOUNDS " UP set y 2\n" END, -6, "a.mps:11: 'y' had the bound 3, which becomes 2"},
        {BODY RHS " c cap 9\n cost 1\n" BOUNDS END, -7, "a.mps:9: 'c' is a second set"},
        {BODY RHS BOUNDS " UP other y 1\n" END, -7, "'other' is a second set"},
        {BODY RHS "RANGES\n r cap 1\n s cap 2\n" BOUNDS END, -7, "'s' is a second set"},
        {BODY RHS END BOUNDS, -8, "a.mps:10: the text after ENDATA"},
    };
    assert_solved(samples, COUNT(samples));
}

TEST(a_fault_is_named_with_its_line)
{
    static const char *const cases[][2] = {
        {BODY RHS, "8: the file ends without ENDATA"},
        {"Minimize\n x + y\n", "1: 'Minimize' is not how an MPS file starts"},
        {"NAME a\n N cost\n", "2: 'N cost' is in no section"},
        {"COLUMNS\n", "1: ROWS must come before COLUMNS"},
        {ROWS END, "4: COLUMNS must come before ENDATA"},
        {BODY RHS RHS, "9: a second RHS section"},
        {BODY "BOUND\n", "7: 'BOUND' is not a section"},
        {BODY "QUADOBJ\n", "7: 'QUADOBJ' is a section that plain linear programs do not have"},
        {"OBJSENSE\n UP\n", "2: 'UP' is not MIN or MAX"},
        {"OBJSENSE MAX\n MIN\n", "2: 'MIN' is a second line"},
        {"OBJSENSE\n" BODY END, "8: OBJSENSE held neither"},
        {"OBJNAME cap\n" BODY END, "8: 'cap' from OBJNAME is not an N row"},
        {BODY "OBJNAME cost\n", "7: OBJNAME must come before ROWS"},
        {ROWS " X r\n", "4: 'X' is not a type of row"},
        {ROWS " G cap\n", "4: 'cap' is the name of two rows"},
        {ROWS " G two words\n",
         "4: expected a type and a row (line 2 shows that the file is in free"},
        {BODY " z cup 1\n", "7: 'cup' is not a name in ROWS"},
        {BODY " z cap 1 cost\n", "7: expected a name, and one or two rows"},
        {BODY " z cap 1 cost 1 cap 1\n", "7: the line has too many fields"},
        {BODY " y cap 1\n", "7: 'cap' comes twice in one column"},
        {BODY " x cap 1\n", "7: 'x' came before"},
        {BODY " z cap 1,5\n", "7: '1,5' is not a number; write a decimal point"},
        {BODY " z cap 1.5.2\n", "7: '1.5.2' is not a number"},
        {BODY " z cap nan\n", "7: 'nan' is not a number"},
        {BODY " z cap 1e999\n", "7: '1e999' overflows"},
        {BODY " z cap inf\n", "7: 'cap' has an infinite coefficient"},
        {BODY " m 'MARKER' 'SOSORG'\n", "7: a marker must be"},
        {BODY RHS " b cap 4\n", "9: 'cap' has two right-hand sides"},
        {BODY "RHS\n b cap -1e30\n", "8: 'cap' cannot have the infinite right-hand side"},
        {BODY "RANGES\n r cap 1 cap 2\n", "8: 'cap' has two ranges"},
        {BODY "RANGES\n r cap 1\nRHS\n b cap inf\n", "10: 'cap' has a range and an infinite"},
        {BODY "LAZYCONS\n", "7: LAZYCONS must come before COLUMNS"},
        {BODY END "NAME a\nQUADOBJ\n", "9: 'QUADOBJ' is a section that plain"},
        {BODY "BOUNDS\n UP x\n", "8: expected a type, a set, a column and a number"},
        {BODY "BOUNDS\n UB s x 1\n", "8: 'UB' is not a type of bound"},
        {BODY "BOUNDS\n SC s x 1\n", "8: 'x' is semi-continuous"},
        {BODY "BOUNDS\n FX s x 1e30\n", "8: 'x' cannot have the infinite bound"},
        {FIXED_BODY "    X 3       COST      1.0000000000e5\n",
         "9: the line does not keep to the columns of the fixed form (line 4 shows"},
        {"ROWS\n N  C\n L  R\nCOLUMNS\n              C                   1.\n",
         "5: the name of the column is missing"},
        {"ROWS\n N  C\n L  R\nCOLUMNS\n    X R 1     C                   1.\n",
         "5: the line means one thing in fixed form and another in free form"},
    };
    for (size_t k = 0; k < COUNT(cases); k++) {
        scratch_file("a.mps", cases[k][0]);
        assert_refused(LP "a.mps", scratch_text("a.mps:%s", cases[k][1]));
    }
    assert_refused(LP "/dev/null", "/dev/null is empty");
    assert_refused(LP "none.mps", "cannot read none.mps");
}

/* The bounds look each column up by its name. Without ENDATA nothing is solved. */
static void write_columns(int count)
{
    cli(0,
        "{ printf '" ROWS "COLUMNS\n'; seq -f ' x%%.0f cost -1 cap 1' %d;"
        " echo BOUNDS; seq -f ' UP set x%%.0f 3' %d -1 1; } >large.mps",
        count, count);
}

static void read_columns(int count)
{
    assert_refused(LP "large.mps", scratch_text(":%d: the file ends without", 2 * count + 5));
}

TEST(time_is_linear_in_the_columns)
{
    assert_linear_time(write_columns, read_columns, 8000);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(both_forms_are_read),
        library_test(files_are_read_as_people_save_them),
        library_test(the_objective_has_a_sense_a_name_and_a_constant),
        library_test(an_option_overrules_the_sense_of_the_file),
        library_test(lazy_rows_count_and_cuts_do_not),
        library_test(a_column_may_first_appear_in_the_bounds),
        library_test(ranges_suit_every_type_of_row),
        library_test(every_type_of_bound_is_read),
        library_test(an_integer_program_is_solved_only_as_its_relaxation),
        library_test(a_choice_among_readings_gets_a_warning),
        library_test(a_fault_is_named_with_its_line),
        library_test(time_is_linear_in_the_columns),
    };
    return RUN_TESTS(tests, argc, argv);
}
