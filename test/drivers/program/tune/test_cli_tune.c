/* flag tune OP */
#include <math.h>

#include "support/program/cli.h"
#include "support/program/listed.h"

#define TUNE "FLAG_TUNING=tables flag tune "

/* Puts a FLAG_Chol before the library's, with a clock that only it moves. `cost` is C code that
   sets `ms` from the variant's number v, nb, the strategy s and the look-ahead a. At a cost below
   zero it factors nothing. Returns the start of a command line. */
static const char *with_costs(const char *cost)
{
    require_program("cc");
    scratch_file(
        "costs.c",
        scratch_text(
            "#define _GNU_SOURCE\n#include <dlfcn.h>\n#include <flag.h>\n"
            "#include <math.h>\n#include <stdlib.h>\n#include <time.h>\n"
            "static long now;\n"
            "int clock_gettime(clockid_t id, struct timespec *t) {\n"
            "  t->tv_sec = now / 1000000000; t->tv_nsec = now %% 1000000000; return 0;\n"
            "}\n"
            "FLAG_Error FLAG_Chol(FLAG_Uplo uplo, FLAG_Obj A) {\n"
            "  const char *name; FLAG_Dim nb, n = FLAG_Obj_length(A);\n"
            "  FLAG_Strategy strategy; bool a; double ms; static int calls; calls++;\n"
            "  FLAG_Tuning_get(FLAG_METHOD_CHOL, FLAG_DOUBLE, n, n, &name, &nb, &strategy, &a);\n"
            "  const int v = name[7] - '0', s = strategy - FLAG_STRATEGY_DEVICE;\n"
            "  %s;\n"
            "  now += 1e6 * fabs(ms);\n"
            "  FLAG_Error (*real)(FLAG_Uplo, FLAG_Obj) = dlsym(RTLD_NEXT, \"FLAG_Chol\");\n"
            "  return ms < 0 ? FLAG_SUCCESS : real(uplo, A);\n"
            "}\n",
            cost));
    must_run("cc -Iinclude -shared -fPIC '%s' -lm -ldl -o '%s'", scratch_path("costs.c"),
             scratch_path("costs.so"));
    return "LD_PRELOAD=./costs.so ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 "
           "FLAG_BACKEND=host " TUNE "chol --json";
}

/* The entries of the one table, with single spaces. */
static const char *entries(void)
{
    return cli(0, "grep -h '^[clq]' tables/*.txt | tr -s ' '").output;
}

TEST(the_fastest_settings_go_into_the_table)
{
    const char *tune = with_costs("ms = 50 * (1 + fabs(log2(nb / 32.0)) / 4 + (v != 2) / 10.0) *"
                                  "(1 + s) * (a ? 1.1 : 1)");
    const cli_result result = cli(0, "%s -n 100 --method hybrid,bandit,exhaustive", tune);
    const json_t *rows = passed_rows(result.json, 4), *best = json_array_get(rows, 3);
    assert_string_equal(column_of(rows, "method"), "built-in hybrid bandit exhaustive");

    /* Each variant at 16, 24, 32, 48, 64 and 96, and one block; by strategy and look-ahead. */
    assert_string_equal(
        column_of(rows, "evaluations"),
        scratch_text("0 20 20 %zu", (BLOCKED_COUNT(CHOL_VARIANTS) * 6 + 1) * 3 * 2));
    assert_that(fabs(number_of(best, "seconds") - 0.05) < 1e-9 && number_of(best, "speedup") > 1.5);
    assert_that(number_of(json_array_get(rows, 0), "gap") > 0.5);
    assert_that(number_of(json_array_get(rows, 1), "gap") < 0.03);
    assert_that(truth_of(json_array_get(rows, 1), "chosen"));
    assert_string_equal(entries(), "chol d 100 100 blk_var2 32 device off\n");
    assert_contains(result.messages, "the table is tables/cpu-");
}

TEST(settings_that_fail_the_check_never_win)
{
    const char *tune = with_costs("ms = v == 1 || n == 20 ? -1 : v == 2 ? 50 : 100");
    const cli_result result = cli(0, "%s -n 40 --nb 16 --diag device --lookahead on", tune);
    assert_string_equal(column_of(passed_rows(result.json, 2), "failures"), "0 1");
    assert_contains(result.messages, "blk_var1, nb 16, device, look-ahead on: fails the check");
    assert_string_equal(entries(), "chol d 40 40 blk_var2 16 device on\n");

    const cli_result none = cli(1, "rm tables/*; %s -n 20,40 --variant 1 --nb 16 --budget 2", tune);
    assert_contains(none.messages, "no settings pass the check for n = 20");
    assert_string_equal(column_of(none.json, "speedup"), "- - 1 -");
    assert_null(strstr(entries(), "blk_var1"));
    assert_null(strstr(entries(), " 20 "));
}

/* Variant 1 is fast in its evaluation alone, and variant 2 gains too little to tell. */
TEST(luck_and_tiny_gains_do_not_displace_the_built_in_settings)
{
    const char *tune = with_costs("ms = v == 1 ? (calls < 10 ? 100 : 300) : v == 2 ? 199 : 200");
    for (int variant = 1; variant <= 2; variant++) {
        const cli_result result = cli(0, "%s -n 40 --nb 16 --variant %d --budget 1", tune, variant);
        assert_string_equal(column_of(result.json, "seconds"),
                            variant == 1 ? "0.2 0.3" : "0.2 0.199");
        assert_that(truth_of(json_array_get(result.json, 0), "chosen"));
        assert_contains(entries(), "blk_var3");
    }
}

/* Variant 1 has the better median, but every third run of it is slower. */
TEST(a_gain_within_the_noise_does_not_either)
{
    const char *tune = with_costs("static int own; ms = v != 1 ? 20 : ++own % 3 ? 18 : 22");
    const cli_result result = cli(0, "%s -n 40 --nb 16 --variant 1 --budget 1", tune);
    assert_string_equal(column_of(result.json, "seconds"), "0.02 0.018");
    assert_contains(entries(), "blk_var3");
}

TEST(nor_does_a_tiny_gain_change_the_strategy)
{
    const char *tune = with_costs("ms = v != 1 ? 400 : s == 2 ? atoi(getenv(\"IMP2\")) : 200");
    const char *options = "-n 8 --nb 4 --variant 1 --lookahead on --method exhaustive";
    cli(0, "IMP2=199 %s %s", tune, options);
    assert_string_equal(entries(), "chol d 8 8 blk_var1 4 device on\n");
    cli(0, "IMP2=190 %s %s", tune, options);
    assert_string_equal(entries(), "chol d 8 8 blk_var1 4 imp2 on\n");
}

/* Variant 2 outlasts a slower one and one that gains too little, but not its own failure. */
TEST(an_entry_stays_until_other_settings_beat_it)
{
    const char *tune = with_costs("ms = v == 1 ? atoi(getenv(\"ONE\")) :"
                                  "     v == 3 ? 400 : getenv(\"BROKEN\") ? -1 : 200");
    static const char *const steps[][4] = {
        {"ONE=0", "2", "built-in hybrid", "blk_var2"},
        {"ONE=300", "1", "built-in table hybrid", "blk_var2"},
        {"ONE=199", "1", "built-in table hybrid", "blk_var2"},
        {"ONE=300 BROKEN=", "1", "built-in table hybrid", "blk_var1"},
        {"ONE=300", "2", "built-in table hybrid", "blk_var2"}};
    for (size_t k = 0; k < COUNT(steps); k++) {
        const char *const *step = steps[k];
        const json_t *rows =
            cli(0, "%s %s -n 8 --nb 4 --variant %s --budget 1", step[0], tune, step[1]).json;
        assert_string_equal(column_of(rows, "method"), step[2]);
        assert_contains(entries(), step[3]);
    }
}

TEST(the_rows_are_printed_though_the_table_cannot_be_saved)
{
    const char *tune =
        with_costs("ms = 50; if (calls == 1) system(\"sed -i /end/d tables/*.txt\")");
    const cli_result result = cli(2, "%s -n 8 --budget 1", tune);
    assert_string_equal(column_of(result.json, "method"), "built-in hybrid");
    assert_contains(result.messages, "cut off");
}

TEST(each_type_and_shape_adds_an_entry)
{
    passed_rows(cli(0, TUNE "lu -m 24,48 -n 24 --type s,z --budget 4 --json").json, 8);
    const cli_result tall = cli(0, TUNE "qr -m 128 -n 8 --method exhaustive --diag device --json");
    assert_string_equal(column_of(passed_rows(tall.json, 2), "failures"), "0 0");

    /* One block, TSQR at 32 and 64 rows, and CholeskyQR2; with look-ahead and without. */
    assert_string_equal(column_of(tall.json, "evaluations"), "0 8");
    assert_string_equal(
        cli(0, "grep -h '^[clq]' tables/*.txt | tr -s ' ' | cut -d ' ' -f 1-4").output,
        "lu s 24 24\nlu s 48 24\nlu z 24 24\nlu z 48 24\nqr d 128 8\n");
    assert_contains(text_of(cli(0, "FLAG_TUNING=tables flag info --json").json, "tuning"),
                    "tables/");
}

/* The library's tests show that a call does what FLAG_Tuning_get_for says. */
TEST(every_listed_operation_is_tuned_and_followed_or_says_that_it_is_not)
{
    const json_t *listed = cli(0, "flag list --json").json;
    assert_success(FLAG_Set_context(scratch_context(FLAG_Get_backend())));
    for (size_t k = 0; k < json_array_size(listed); k++) {
        const json_t *item = json_array_get(listed, k);
        if (strcmp(text_of(item, "kind"), "default") != 0)
            continue;
        const char *op = text_of(item, "op");
        const bool banded = strstr(op, "band-") == op;
        const cli_result result =
            cli(0, TUNE "%s -n 24 %s --nb 4 --budget 3 --json", op, banded ? "--kl 5" : "");
        describe_case("%s", op);
        if (FLAG_Tuning_variant_for(op, 0) == NULL) {
            if (json_array_size(cli(0, "flag list %s --json", op).json) == 1) {
                assert_string_equal(column_of(passed_rows(result.json, 1), "entry"), "-");
                continue;
            }
            assert_contains(result.messages, "follows no table");
            assert_string_equal(column_of(passed_rows(result.json, 2), "entry"), "- -");
            assert_contains(column_of(result.json, "variant"), "default blk_var");
            continue;
        }
        size_t chosen = 0;
        while (!truth_of(json_array_get(result.json, chosen), "chosen"))
            chosen++;
        const json_t *row = json_array_get(result.json, chosen);
        const char *variant = NULL;
        FLAG_Dim nb = -1;
        assert_success(FLAG_Tuning_load(scratch_path(cli(0, "printf %%s tables/*.txt").output)));
        assert_success(FLAG_Tuning_get_for(op, FLAG_DOUBLE, banded ? 4 : 2,
                                           (FLAG_Dim[]){24, 24, 5, 5}, &variant, &nb, NULL, NULL));
        assert_string_equal(variant, text_of(row, "variant"));
        assert_that((double)nb == (is_null(row, "nb") ? 0 : number_of(row, "nb")));
    }
    assert_string_equal(cli(0, "grep -c ' d ' tables/*.txt").output, "27\n");
    assert_contains(cli(0, "cat tables/*.txt").output, "qr-piv/sketch ");
}

/* Blocks of 2, 3, 4, 6, 8, 12 and 16 by strategy, and the fused leaf under one. */
TEST(a_narrow_band_gets_narrow_blocks_and_the_fused_leaf)
{
    const json_t *rows =
        cli(0, TUNE "band-lu -n 60 --kl 8 --ku 4 --method exhaustive --lookahead on --json").json;
    assert_string_equal(column_of(passed_rows(rows, 2), "evaluations"), "0 22");
    assert_string_equal(text_of(json_array_get(rows, 0), "variant"), "fused");
    assert_contains(cli(0, "cat tables/*.txt | tr -s ' '").output, "band-lu d 60 60 8 4 ");
}

TEST(a_dry_run_writes_nothing)
{
    const cli_result text = cli(0, TUNE "chol -n 20 --budget 3 --dry-run");
    assert_contains(text.output, "speedup");
    assert_contains(text.output, "built-in");
    assert_string_equal(cli(0, "ls").output, "");
    const cli_result csv = cli(0, "FLAG_TUNING=off flag tune qr -n 9 --budget 3 --dry-run --csv");
    assert_contains(csv.output, "op,type,m,n,method,evaluations,");
}

TEST(a_table_that_cannot_be_used_is_refused_before_the_search)
{
    cli(0, TUNE "chol -n 8 --budget 1 --backend host && sed -i 's/ing 1/ing 3/' tables/*.txt");
    const char *newer = cli(0, "cat tables/*.txt").output;
    assert_refused(TUNE "chol -n 8", "version 3");
    assert_refused(TUNE "chol -n 8", "move a damaged table away");
    cli(0, TUNE "chol -n 8 --budget 1 --dry-run");
    assert_string_equal(cli(0, "cat tables/*.txt").output, newer);

    cli(0, "printf 'flag-tuning 2\\nlu d 8 8 blk_vra5 4 device on\\nend\\n' | tee tables/*.txt");
    assert_contains(cli(0, TUNE "chol -n 8 --budget 1 --backend host").messages,
                    ":2: this entry is not followed");
    assert_contains(entries(), "blk_vra5");

    assert_refused("FLAG_TUNING=off flag tune chol -n 8", "FLAG_TUNING is off");
    assert_refused("touch file && FLAG_TUNING=file flag tune chol -n 8", "must be a folder");
    assert_refused("touch file && FLAG_TUNING= XDG_DATA_HOME=$PWD/file flag tune chol -n 8",
                   "cannot write");
}

TEST(bad_usage_is_refused)
{
    assert_refused(TUNE, "usage: flag tune");
    assert_refused(TUNE "fft", "unknown operation 'fft'");
    assert_refused(TUNE "cg", "no variants or block size");
    assert_refused(TUNE "trinv --variant 4", "'blk_var4' is not one of");
    assert_refused(TUNE "band-lu -n 400 --kl 199 --variant fused", "a narrow band");
    assert_refused(TUNE "band-solve -n 40 --kl 1 --variant partitioned", "a long, narrow one");
    assert_refused(TUNE "chol lu", "unexpected argument 'lu'");
    assert_refused(TUNE "chol -m 8 -n 4", "square");
    assert_refused(TUNE "chol -n 8,0", "empty matrix");
    assert_refused(TUNE "lu -n 9000000000000000000", "too large");
    assert_refused(TUNE "chol -n 8,3000000", "more bytes");
    assert_refused(TUNE "chol --variant 5", "'blk_var5' is not one of blk_var1,");
    assert_refused(TUNE "qr -n 8 -m 64,8 --variant tsqr", "unlike m = 8, n = 8");
    assert_refused(TUNE "chol --budget 0", "--budget");
    assert_refused(TUNE "chol --budget 5,6", "one number");
    assert_refused(TUNE "chol --method annealing", "hybrid, bandit");
    assert_refused(TUNE "chol --method all,all,all,all,all,all,all,all", "more than");
    assert_refused(TUNE "chol --timeout 3", "--timeout is for tuning a command");
    assert_string_equal(cli(0, "ls").output, "");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(the_fastest_settings_go_into_the_table),
        library_test(settings_that_fail_the_check_never_win),
        library_test(luck_and_tiny_gains_do_not_displace_the_built_in_settings),
        library_test(a_gain_within_the_noise_does_not_either),
        library_test(nor_does_a_tiny_gain_change_the_strategy),
        library_test(an_entry_stays_until_other_settings_beat_it),
        library_test(the_rows_are_printed_though_the_table_cannot_be_saved),
        library_test(each_type_and_shape_adds_an_entry),
        library_test(every_listed_operation_is_tuned_and_followed_or_says_that_it_is_not),
        library_test(a_narrow_band_gets_narrow_blocks_and_the_fused_leaf),
        library_test(a_dry_run_writes_nothing),
        library_test(a_table_that_cannot_be_used_is_refused_before_the_search),
        library_test(bad_usage_is_refused),
    };
    return RUN_TESTS(tests, argc, argv);
}
