/* What all commands share: how options are read, and what an output may replace. */
#include "support/program/cli.h"

#define RUN "flag run chol --backend host --diag device "

/* Each writes to the name that follows it, and reads the file `input`. */
static const struct {
    const char *line, *input, *start;
} writers[] = {
    {"flag solve A.mtx -o", "A.mtx", "%%MatrixMarket"},
    {"flag lp a.mps -o", "a.mps", "kind,name"},
    {"flag run chol --variant 3 --diag device --input A.mtx --trace", "A.mtx", "\"traceEvents\""}};

static void write_inputs(void)
{
    scratch_file("A.mtx", BANNER("array real general") "1 1\n4\n");
    scratch_file("a.mps", "ROWS\n N cost\n L cap\nCOLUMNS\n x cost 1 cap 1\nENDATA\n");
}

TEST(an_output_is_appended_to_a_standard_stream_and_gzipped_by_its_name)
{
    write_inputs();
    for (size_t k = 0; k < COUNT(writers); k++) {
        for (int stream = 1; stream <= 2; stream++) {
            cli(0, "echo keep >log; %s /dev/fd/%d --backend host %d>>log", writers[k].line, stream,
                stream);
            assert_contains(file_text(scratch_path("log")), "keep\n");
            assert_contains(file_text(scratch_path("log")), writers[k].start);
        }
        assert_contains(
            cli(0, "%s out.gz --backend host && gzip -dc out.gz", writers[k].line).output,
            writers[k].start);
    }
}

TEST(an_output_never_replaces_the_input)
{
    write_inputs();
    for (size_t k = 0; k < COUNT(writers); k++) {
        const char *path = scratch_path(writers[k].input), *before = file_text(path);
        assert_refused(scratch_text("%s ./%s", writers[k].line, writers[k].input), "is the input");
        assert_string_equal(file_text(path), before);
    }
    assert_refused("flag solve - -o A.mtx <A.mtx", "is the input");
}

TEST(a_refusal_comes_before_the_work)
{
    assert_refused("flag solve none.mtx -o nowhere/x.mtx", "-o: cannot write nowhere/x.mtx");
    assert_refused("flag run ttmm -n 8 --peer", "ttmm has no peer");
    assert_refused(RUN "-n 8,2000000", "are free");
    assert_refused("flag plot none.csv -o - --json", "both ask for standard output");
}

TEST(options_need_their_whole_names)
{
    assert_refused(RUN "--n 8", "unknown option --n;");
    assert_refused(RUN "-n 8 --var=1", "unknown option --var;");
    assert_refused(RUN "-n 8 --unbl", "unknown option --unbl;");
    passed_rows(cli(0, RUN "--variant=1 --nb 4 -n8 --json").json, 1);
}

TEST(a_second_list_is_refused_and_of_other_values_the_last_counts)
{
    assert_refused(RUN "-n 8 -n 9", "give -n once");
    assert_refused(RUN "-n 8 --type s --type z", "give --type once");
    assert_refused("flag bench --only chol-d-256 --only lu-d-256", "give --only once");
    passed_rows(cli(0, RUN "-n 8 --variant 1 --kernels none --kernels auto --json").json, 1);
}

TEST(an_option_without_effect_gets_a_warning)
{
    assert_contains(cli(0, RUN "-n 8 --variant default --nb 2,4").messages, "--nb has no effect");
    assert_contains(cli(0, RUN "-n 8 --variant blk_var3 --unblocked").messages,
                    "--unblocked has no effect");
    assert_contains(
        cli(0, "flag run cg --backend host -n 8 --variant default --dot atomic").messages,
        "have no effect");
    assert_string_equal(cli(0, RUN "-n 8 --nb 2").messages, "");
}

TEST(a_tuned_command_gets_the_backend)
{
    cli(0, "FLAG_BACKEND=auto flag tune --backend host --param x=1:2 --journal journal --"
           " sh -c 'test $FLAG_BACKEND-{x} = host-{x}'");
}

TEST(a_fit_that_fails_says_so_in_json)
{
    scratch_file("a.csv", "x,y\n1e-300,2e300\n2e-300,4.1e300\n3e-300,6.2e300\n");
    const json_t *record = cli(1, "flag fit a.csv --response y --backend host --json").json;
    assert_string_equal(text_of(record, "status"), "failed");
    assert_null(json_object_get(record, "coefficients"));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(an_output_is_appended_to_a_standard_stream_and_gzipped_by_its_name),
        library_test(an_output_never_replaces_the_input),
        library_test(a_refusal_comes_before_the_work),
        library_test(options_need_their_whole_names),
        library_test(a_second_list_is_refused_and_of_other_values_the_last_counts),
        library_test(an_option_without_effect_gets_a_warning),
        library_test(a_tuned_command_gets_the_backend),
        library_test(a_fit_that_fails_says_so_in_json),
    };
    return RUN_TESTS(tests, argc, argv);
}
