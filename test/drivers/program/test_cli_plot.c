/* flag plot, the option --plot, the CSV reader behind them, and the paper's experiments. */
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/program/cli.h"

static const char clean[] = "variant,n,nb,gflops,passed,device\n"
                            "one,512,32,10.5,true,Café\n"
                            "one,1024,32,1200.25,true,Café\n"
                            "one,1024,64,900,true,Café\n"
                            "two,512,32,7.125,true,Café\n"
                            "two,1024,64,600,true,Café\n";

/* The words of a picture, each between bars. */
static const char *words_of(const char *name)
{
    return cli(0, "sed -n 's/.*<text>//; s/<[^>]*>//gp' %s | tr -d '\\t' | tr -s '\\n' '|'", name)
        .output;
}

/* A stand-in that returns the script it gets, so that a test can read the points. */
static void echo_the_script(void)
{
    scratch_file("gnuplot", "#!/bin/sh\ncat\necho '</svg>'\n");
    cli(0, "chmod +x gnuplot");
}

static cli_result script_of(const char *command)
{
    return cli(0, "%s | PATH=$PWD:$PATH flag plot - -o -", command);
}

TEST(curves_take_the_best_block_size_and_the_largest_size)
{
    echo_the_script();
    scratch_file("clean.csv", clean);
    const char *script = script_of("cat clean.csv").output;
    assert_contains(script, "\n512 10.5\n1024 1200.25\ne\n512 7.125\n1024 600\ne\n");
    assert_contains(script, "\n32 1200.25\n64 900\ne\n64 600\ne\n");
}

TEST(any_size_of_an_operation_may_be_the_axis)
{
    require_program("gnuplot");
    echo_the_script();
    scratch_file("k.csv", "m,n,k,p,nb,gflops\n5,9,10,3,,1\n5,9,20,3,,2\n");
    const char *by_k = script_of("cat k.csv").output;
    assert_contains(by_k, "size\\040k");
    cli(0, "flag plot k.csv -o k.svg");
    assert_contains(words_of("k.svg"), "m = 5, n = 9, p = 3");
    assert_contains(by_k, "\n10 1\n20 2\ne\n");

    scratch_file("n.csv", "n,k,p,nb,gflops\n8,8,8,,1\n8,9,8,,2\n9,8,9,,3\n9,9,9,,4\n");
    const cli_result by_n = script_of("cat n.csv");
    assert_string_equal(by_n.messages, "");
    assert_contains(by_n.output, "\n8 1\n9 3\ne\n8 2\n9 4\ne\n");
    cli(0, "flag plot n.csv -o n.svg");
    assert_contains(words_of("n.svg"), "|k = 9|");

    assert_contains(script_of("flag run lu -m 8,16 -n 4 --json").output, "size\\040m");
}

TEST(error_bars_reach_from_the_slowest_run_to_the_fastest)
{
    echo_the_script();
    scratch_file("run.csv", "n,gflops,seconds,min_seconds,max_seconds\n"
                            "8,10,2,1,4\n16,20,2,2,2\n32,30,2,,\n64,40,2,3,4\n");
    const char *curve = script_of("cat run.csv").output;
    assert_contains(curve, "with yerrorbars");
    assert_contains(curve, "\n64 40\ne\n8 10 5 20\ne\n");
    assert_contains(script_of("head -2 run.csv").output, "\ne\n10 0 5 20\ne\n");

    scratch_file(
        "bench.csv",
        "case,ratio,gflops,flag_ms,flag_min_ms,flag_max_ms,peer_ms,peer_min_ms,peer_max_ms\n"
        "a-8,4,16,2,1,4,8,4,32\na-9,4,16,,,,,,\n");
    const char *bench = script_of("cat bench.csv").output;
    assert_contains(bench, "\ne\n8 16 8 32\ne\n8 4 1 8\ne\n");
    assert_contains(bench, "\ne\n4 0 1 32\ne\n");

    scratch_file("clean.csv", clean);
    assert_null(strstr(script_of("cat clean.csv").output, "errorbars"));
}

static void assert_spread(const json_t *row, const char *median, const char *least,
                          const char *most, const char *percent)
{
    const double low = number_of(row, least), middle = number_of(row, median);
    const double high = number_of(row, most);
    assert_that(low > 0 && low <= middle && middle <= high);
    assert_that(fabs(number_of(row, percent) - 100 * (high - low) / middle) <= 1e-9 * high / low);
    assert_that(number_of(row, "runs") > 1);
}

TEST(timings_come_with_their_spread)
{
    static const char *const commands[] = {"run chol --variant 3 --diag device -n 40",
                                           "run cg --variant default -n 40", "run slsqp -n 10",
                                           "tune chol -n 40 --budget 3 --method random --dry-run"};
    for (size_t k = 0; k < COUNT(commands); k++)
        assert_spread(json_array_get(cli(0, "flag %s --json", commands[k]).json, 0), "seconds",
                      "min_seconds", "max_seconds", "spread_percent");
    const json_t *row = json_array_get(cli(0, "flag bench --only chol-d-256 --json").json, 0);
    assert_spread(row, "flag_ms", "flag_min_ms", "flag_max_ms", "flag_spread_percent");
    assert_spread(row, "peer_ms", "peer_min_ms", "peer_max_ms", "peer_spread_percent");
}

TEST(files_as_people_save_them_give_the_same_picture)
{
    static const char *const forms[] = {
        "sed 's/$/\\r/' clean.csv",
        "tr '\\n' '\\r' <clean.csv",
        "printf '\\357\\273\\277%s' \"$(cat clean.csv)\"",
        "tr , '\\t' <clean.csv",
        "tr ,. ';,' <clean.csv",
        "tr ,. ';,' <clean.csv | sed 's/1200/1.200/; s/1024/1.024/; 1i sep=;'",
        "sed 's/1200.25/\"1,200.25\"/; s/10.5/1.05E+01/; s/true/TRUE/; 1y/gn/GN/' clean.csv",
        "sed 's/[^,]*/\"&\"/g' clean.csv",
        "sed 's/,/ , /g; s/$/,,/; G' clean.csv",
        "sed '1i Results, March\\n,,,,,' clean.csv",
        "sed '4i # again\\nvariant,n,nb,gflops,passed,device' clean.csv",
        "sed '$a Total,4096,224,2717.875,,' clean.csv",
        "awk '{ print (NR > 1 ? NR - 2 : \"\") \",\" $0 }' clean.csv",
        "awk '{ print (NR > 1 ? NR - 1 \",\" : \"\") $0 }' clean.csv",
        "iconv -f UTF-8 -t UTF-16 clean.csv",
        "iconv -f UTF-8 -t UTF-16BE clean.csv",
        "iconv -f UTF-8 -t WINDOWS-1252 clean.csv",
        "gzip <clean.csv",
    };
    echo_the_script();
    scratch_file("clean.csv", clean);
    const char *expected = script_of("cat clean.csv").output;
    for (size_t k = 0; k < COUNT(forms); k++)
        assert_that(strcmp(script_of(forms[k]).output, expected) == 0);
}

TEST(failed_and_incomplete_rows_are_left_out_and_counted)
{
    echo_the_script();
    scratch_file("clean.csv", clean);
    const cli_result drawn = script_of("sed 's/10.5/NA/; s/1200.25,true/1200.25,false/' clean.csv");
    assert_contains(drawn.messages, "leaves out 2 of 5 rows");
    assert_contains(drawn.output, "\n1024 900\ne\n");
    assert_null(strstr(drawn.output, "1200"));
}

TEST(bad_files_are_refused_with_the_line_and_the_cause)
{
    static const char *const cases[][2] = {
        {"", "no header with a column named gflops"},
        {"n,gflops\n", "has no rows"},
        {"m,gflops\n1,2\n", "nothing to draw"},
        {"n,gflops\n8,NA\n", "no row has a result"},
        {"n,gflops\n\n8,fast\n", "bad.csv:3: 'fast' in column gflops is not a number"},
        {"n,gflops\n8,1e999\n", "is not a number"},
        {"n,gflops\n8,0x10\n", "is not a number"},
        {"n,gflops\n8,1,5\n", "bad.csv:2: the header has 2 fields, but this row has 3"},
        {"n,gflops,op\n8,1,\"a\nb\"\n16,2", "bad.csv:4: the header has 3 fields"},
        {"n,gflops\n8,\"1\n16,2\n", "bad.csv:2: a quote opens and never closes"},
        {"n;gflops\n1.024;5\n", "bad.csv:2: '1.024' in column n may have"},
        {"n,gflops,n\n8,1,9\n", "columns 1 and 3 are both named n"},
        {"n,gflops,passed\n8,1,perhaps\n", "neither true nor false"},
        {"[{\"n\": 8,\n\"gflops\"", "bad.csv:2:"},
    };
    scratch_file("old.svg", "old");
    for (size_t k = 0; k < COUNT(cases); k++) {
        scratch_file("bad.csv", cases[k][0]);
        assert_refused("flag plot bad.csv -o old.svg", cases[k][1]);
    }
    scratch_file("clean.csv", clean);
    assert_refused("gzip <clean.csv | head -c 60 | flag plot - -o old.svg", "cut short");
    assert_refused("flag plot none.csv -o old.svg", "cannot read none.csv");
    assert_refused("flag plot . -o old.svg", "Is a directory");
    assert_refused("flag plot clean.csv", "-o F.svg");
    assert_refused("flag plot clean.csv -o clean.csv", "must end in .svg");
    assert_refused("flag run chol --plot nowhere/a.svg", "cannot write nowhere/a.svg");
    assert_refused("flag bench --plot a.png", "must end in .svg");
    assert_string_equal(file_text(scratch_path("old.svg")), "old");
}

TEST(results_outlive_a_missing_or_failing_gnuplot)
{
    const char *run = scratch_text("PATH=$PWD '%s' run chol --variant 1,3 -n 8 --json --plot a.svg",
                                   build_path("bin/flag"));
    const cli_result missing = cli(2, "%s", run);
    assert_int_equal(json_array_size(missing.json), 6);
    assert_contains(missing.messages, "cannot run gnuplot");

    scratch_file("gnuplot", "#!/bin/sh\necho '<svg>'\necho out of ink >&2\nexit 1\n");
    const cli_result failing = cli(2, "chmod +x gnuplot; %s", run);
    assert_int_equal(json_array_size(failing.json), 6);
    assert_contains(failing.messages, "out of ink");
    assert_null(file_text(scratch_path("a.svg")));
}

TEST(a_run_has_axes_and_a_legend_and_its_saved_rows_draw_the_same)
{
    require_program("gnuplot");
    const char *run = "flag run chol --variant 1,default --diag imp2 -n 16,32 --nb 4,8 --peer";
    cli(0, "%s --csv --plot a.svg >a.csv && flag plot a.csv -o b.svg && cmp a.svg b.svg", run);
    cli(0, "%s --json --plot a.svg >a.json && flag plot a.json -o b.svg && cmp a.svg b.svg", run);
    const char *words = words_of("a.svg");
    static const char *const wanted[] = {"|matrix size n|", "|block size nb|",
                                         "|GFLOP/s|",       "|blk_var1|",
                                         "|default|",       "chol, imp2, double"};
    for (size_t k = 0; k < COUNT(wanted); k++)
        assert_contains(words, wanted[k]);
    assert_contains(file_text(scratch_path("a.svg")), "fill=\"#ffffff\"");
}

TEST(bars_breakdowns_and_benchmarks_are_drawn)
{
    require_program("gnuplot");
    cli(0, "flag run chol --variant 3 -n 16 --nb 4 --breakdown --plot a.svg");
    const char *breakdown = words_of("a.svg");
    assert_contains(breakdown, "|imp1|");
    assert_contains(breakdown, "|diagonal blocks|");

    cli(0, "flag bench --only chol-d-256 --quick --csv --plot a.svg >a.csv");
    assert_contains(words_of("a.svg"), "|chol-d-256|");
    scratch_file("b.csv", "case,ratio,gflops\nchol-d-512,2,30\n");
    assert_that(number_of(cli(0, "flag plot a.csv b.csv -o b.svg --json").json, "rows") == 2);
    assert_contains(words_of("b.svg"), "|chol-d, peer|");
}

/* The label is turned, so its letters lie to the left of its anchor. */
TEST(long_numbers_leave_room_for_the_label_of_their_axis)
{
    static const char *const speeds[] = {"49000", "1600000", "0.00016"};
    require_program("gnuplot");
    for (size_t k = 0; k < COUNT(speeds); k++) {
        const cli_result anchor = cli(0,
                                      "printf 'n,gflops\\n1,%s\\n2,%s\\n' | flag plot - -o - |"
                                      " sed -n 's/.*translate(\\(.*\\)) rotate.*/\\1/p'",
                                      speeds[k], speeds[k]);
        assert_that(strtod(anchor.output, NULL) >= 14);
    }
}

TEST(names_stay_text)
{
    require_program("gnuplot");
    const char *name = "'\"\"; `touch ran` @x \\\n!touch ran # <b>&_1 %s%n ]]>";
    const char *const tables[] = {
        scratch_text("variant,n,gflops\n\"%s\",8,1\nother,16,2\n", name),
        scratch_text("device,n,gflops\n\"%s\",8,1\n", name),
        scratch_text("case,ratio\n\"%s\",2\n", name),
    };
    for (size_t k = 0; k < COUNT(tables); k++) {
        scratch_file("$(touch ran).csv", tables[k]);
        cli(0, "flag plot *.csv -o '`touch ran`.svg' && test ! -e ran");
        const char *picture = file_text(scratch_path("`touch ran`.svg"));
        assert_contains(picture, "'\"; `touch ran` @x \\ !touch ran # &lt;b>&amp;_1 %s%n ]] >");
        assert_null(strstr(picture, "<b>"));
    }
}

TEST(the_papers_experiments_run_without_a_gpu)
{
    const char *paper = scratch_text("'%s/drivers/paper'", getcwd(scratch_memory(4096), 4096));
    const cli_result measured =
        cli(0, "FLAG_BACKEND=host %s measure '%s' out 64 && cat out/*.csv | grep -c true", paper,
            build_path(""));
    assert_contains(measured.messages, "no GPU is in use");
    assert_that(strtol(measured.output, NULL, 10) >= 60 + 15 + 16 + 10);
    cli(2, "%s measure '%s' out 8", paper, build_path(""));

    require_program("gnuplot");
    const cli_result drawn =
        cli(0, "%s plot '%s' out && cd out && echo *.svg", paper, build_path(""));
    assert_string_equal(drawn.output, "breakdown.svg strategies.svg transfer.svg variant1.svg "
                                      "variant2.svg variant3.svg variants.svg\n");
    assert_contains(words_of("out/variant2.svg"), "|nb = 128|");
    assert_contains(words_of("out/transfer.svg"), "|imp2, model|");
}

TEST(files_with_the_same_settings_stay_apart)
{
    echo_the_script();
    scratch_file("old.csv", "n,gflops,case\n8,1,x-8\n16,2,x-16\n");
    scratch_file("new.csv", "n,gflops,case\n8,30,x-8\n16,40,x-16\n");
    const char *plot = "PATH=$PWD:$PATH flag plot old.csv new.csv -o -";
    assert_contains(cli(0, "%s", plot).output, "\n8 1\n16 2\ne\n8 30\n16 40\ne\n");
    assert_contains(script_of("cat old.csv new.csv").messages, "of which the fastest is drawn");

    cli(0, "sed -i '1s/$/,ratio/; 2,$s/$/,2/' old.csv new.csv");
    assert_contains(cli(0, "%s", plot).output, "\n8 1\n16 2\ne\n8 0.5\n16 1\ne\n8 30\n16 40\ne\n");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(curves_take_the_best_block_size_and_the_largest_size),
        library_test(any_size_of_an_operation_may_be_the_axis),
        library_test(error_bars_reach_from_the_slowest_run_to_the_fastest),
        library_test(timings_come_with_their_spread),
        library_test(files_as_people_save_them_give_the_same_picture),
        library_test(failed_and_incomplete_rows_are_left_out_and_counted),
        library_test(bad_files_are_refused_with_the_line_and_the_cause),
        library_test(results_outlive_a_missing_or_failing_gnuplot),
        library_test(a_run_has_axes_and_a_legend_and_its_saved_rows_draw_the_same),
        library_test(bars_breakdowns_and_benchmarks_are_drawn),
        library_test(long_numbers_leave_room_for_the_label_of_their_axis),
        library_test(names_stay_text),
        library_test(the_papers_experiments_run_without_a_gpu),
        library_test(files_with_the_same_settings_stay_apart),
    };
    return RUN_TESTS(tests, argc, argv);
}
