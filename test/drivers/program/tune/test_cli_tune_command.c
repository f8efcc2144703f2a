/* flag tune --param NAME=VALUES -- COMMAND */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/program/cli.h"

#define TUNE "XDG_STATE_HOME=$PWD/state flag tune "

/* The same, where the command finds the tuner's process as $TUNER. */
#define KNOWN_TUNE "XDG_STATE_HOME=$PWD/state sh -c 'TUNER=$$ exec flag tune \"$@\"' - "

/* Logs each run, and prints a bowl with its floor of 3 at x = 11. */
#define BOWL "echo $x >>runs; echo cost $(((x - 11) * (x - 11) + 3))"

static const json_t *best_of(cli_result result)
{
    assert_string_equal(text_of(result.json, "status"), "ok");
    return json_object_get(result.json, "parameters");
}

static const json_t *trials_of(cli_result result)
{
    return json_object_get(result.json, "trials");
}

TEST(integers_and_categories_are_tuned_together)
{
    scratch_file("cost",
                 "case $2 in fast) k=0 ;; *) k=50 ;; esac\n"
                 "echo \"fp32 GFLOP/s: $((900 - k - ($1 + 12) * ($1 + 12) - y)).5 in 7 s\"");
    static const char *const methods[] = {"hybrid", "bandit"};
    for (size_t k = 0; k < COUNT(methods); k++) {
        const cli_result result = cli(
            0,
            TUNE "--param x=-40:40:4 --param mode=slow,fast,other --param y=8,4,2 --json "
                 "--method %s --budget 40 --objective max --after GFLOP/s -- sh cost {x} {mode}",
            methods[k]);
        assert_that(number_of(best_of(result), "x") == -12 && number_of(best_of(result), "y") == 2);
        assert_string_equal(text_of(best_of(result), "mode"), "fast");
        assert_that(number_of(result.json, "value") == 898.5);
        assert_int_equal(json_array_size(trials_of(result)), 40);
        assert_contains(result.messages, "gets y in its environment alone");
    }
    assert_string_equal(cli(0, "find state -type f").output, "");
}

TEST(the_objective_is_the_time_by_default)
{
    const cli_result result = cli(0, TUNE "--param t=0.1 -- sleep {t}");
    const char *seconds = strstr(result.output, "t=0.1\n\nseconds ");
    assert_that(seconds && strtod(seconds + strlen("t=0.1\n\nseconds "), NULL) >= 0.1);
    assert_contains(result.output, "evaluations   1\nfailures      0\n");

    const cli_result both = cli(0, TUNE "--param t=0.05,0 --json -- sleep {t}");
    for (size_t k = 0; k < 2; k++)
        assert_that(number_of(both.json, "value") <=
                    number_of(json_array_get(trials_of(both), k), "value"));
}

TEST(a_list_may_hold_ranges)
{
    const json_t *trials =
        trials_of(cli(0, TUNE "--param x=-1:1,8:16:8,64 --param y=4 --json "
                              "--method exhaustive -- sh -c 'echo $x/$y >>runs'"));
    assert_string_equal(file_text(scratch_path("runs")), "-1/4\n0/4\n1/4\n8/4\n16/4\n64/4\n");
    assert_that(number_of(json_object_get(json_array_get(trials, 3), "parameters"), "x") == 8);
}

TEST(an_evaluation_is_the_median_of_its_runs)
{
    const cli_result result =
        cli(0, TUNE "--param x=1:1 --objective min --repeat 3 --json -- sh -c "
                    "'echo >>n; set 1 50 7; shift $(($(wc -l <n) - 1)); echo $1'");
    assert_that(number_of(result.json, "value") == 7);
}

TEST(values_reach_the_command_as_they_are)
{
    scratch_file("show", "printf '<%s>' \"$@\" \"$a\" >>seen; echo >>seen; cat >>seen");
    cli(0, "echo input | a=old " TUNE "--param 'a=,$(touch x); {b} *' --param b=007:007 "
           "--method exhaustive -- sh show {a} -b{b}{b} '' '${a}' '{print}' --json");
    assert_string_equal(file_text(scratch_path("seen")),
                        "<-b77><><${a}><{print}><--json><>\n"
                        "<$(touch x); {b} *><-b77><><${a}><{print}><--json><$(touch x); {b} *>\n");
    assert_null(file_text(scratch_path("x")));
}

TEST(a_printed_number_is_read_or_the_run_fails)
{
    static const char *const cases[][2] = {
        {"n=100 time=2.5e-3s\\r\\n", "0.0025"},
        {"score: -4.\\n\\n", "-4"},
        {"7 on an H100 v1.2 (info)", "7"},
        {"\\033[1;32m.5\\033[0m", "0.5"},
        {"1 \\0 2", "2"},
        {"t = 0.15D+03", "150"},
        {"\u22125", "-5"},
        {"real 1m2.5s", "-"},
        {"1\\047234.5", "-"},
        {"1\u202F234.5", "-"},
        {"3 then nan", "-"},
        {"inf", "-"},
        {"1,5", "-"},
        {"1:05.2", "-"},
        {"none", "-"},
    };
    const char *expected = "";
    for (size_t k = 0; k < COUNT(cases); k++) {
        scratch_file(scratch_text("%zu", k), scratch_text("printf '%s'", cases[k][0]));
        expected = scratch_text("%s %s", expected, cases[k][1]);
    }
    scratch_file("15", "yes words | head -c 3000000; echo ' 8'");
    const cli_result result =
        cli(0, TUNE "--param k=0:15 --method exhaustive --objective min --json -- sh {k}");
    assert_string_equal(column_of(trials_of(result), "value"), scratch_text("%s 8", expected + 1));
    assert_contains(result.messages, "k=12 failed: it printed '1,5', which is not one");
    assert_contains(result.messages, "k=14 failed: it printed no number");
}

TEST(a_number_that_looks_like_the_wrong_one_gets_a_warning)
{
    const char *tune = TUNE "--objective min --method exhaustive --param";
    assert_contains(cli(0, "%s 't=950 ms,1.2 s,2s' -- echo {t}", tune).messages,
                    "followed by 'ms', 's', and");
    assert_contains(cli(0, "%s t=1,2 -- echo {t} ms for n = 64", tune).messages,
                    "every evaluation gave 64");
    assert_string_equal(cli(0, "%s t=1,01,2 -- echo {t} ms", tune).messages, "");
}

TEST(failed_runs_never_win)
{
    scratch_file("1", "echo 1; printf 'first\\nno \\377room\\n' >&2; exit 3");
    scratch_file("2", "echo 2; printf 'a.c:1: error: no\\n |  ^~~\\n' >&2; kill -KILL $$");
    scratch_file("3", "echo 3");
    const cli_result result =
        cli(0, TUNE "--param k=1:3 --param sh=./none,sh --method exhaustive --objective min --json "
                    "-- {sh} {k}");
    assert_that(number_of(result.json, "value") == 3 && number_of(result.json, "failures") == 5);
    assert_contains(column_of(trials_of(result), "failure"), "exit status 3: no \\xffroom");
    assert_contains(result.messages, "k=2 sh=sh failed: signal 9");
    assert_contains(result.messages, ": a.c:1: error: no\n");
    assert_contains(result.messages, "k=3 sh=./none failed: cannot run it");

    const cli_result none = cli(1, TUNE "--param k=1:3 --json -- false {k}");
    assert_string_equal(text_of(none.json, "status"), "failed");
    assert_that(is_null(none.json, "parameters") && is_null(none.json, "value"));
    assert_contains(none.messages, "every evaluation failed");
}

/* Each process in that file is gone, or only waits to be reaped. */
static void assert_ended(const char *name, int count)
{
    const char *at = file_text(scratch_path(name));
    for (char *end = NULL; count > 0; count--, at = end) {
        const long process = strtol(at, &end, 10);
        assert_that(process > 1);
        const char *alive = scratch_text("grep -qsv ') Z ' /proc/%ld/stat", process);
        for (int wait = 0; shell(alive).status == 0; wait++) {
            assert_that(wait < 500);
            usleep(10000);
        }
    }
}

/* Leaves a process in its own group, and two in a session of their own. */
#define LITTER                                                                                     \
    "sleep 60 & echo $! >>pids; setsid sh -c 'sleep 60 & echo $! $$; exec sleep 60' | head -n 1 "  \
    ">>pids &\n"                                                                                   \
    "until [ $(wc -w <pids) = 3 ]; do sleep 0.01; done\n"

TEST(the_end_of_a_run_leaves_no_process)
{
    scratch_file("litter", LITTER);
    cli(0, TUNE "--param k=1 -- sh litter {k}");
    assert_ended("pids", 3);
}

TEST(a_run_that_is_out_of_time_is_killed)
{
    const cli_result result =
        cli(1, TUNE "--param k=1 --timeout 0.1 -- sh -c 'trap \"\" TERM; sleep 600' {k}");
    assert_contains(result.messages, "k=1 failed: killed after");
}

TEST(a_tuner_that_is_killed_leaves_no_process_and_resumes)
{
    scratch_file("litter", "[ $1 = 1 -o -e pids ] && exit\n" LITTER "kill -KILL $TUNER; wait");
    const char *line = KNOWN_TUNE "--param k=1:2 --method exhaustive -- sh litter {k}";
    cli(128 + SIGKILL, "%s; exit $?", line);
    assert_ended("pids", 3);
    assert_contains(cli(0, "%s", line).messages, "resuming after the 1 ");
}

TEST(the_same_line_resumes_after_an_interrupt)
{
    scratch_file("bowl", BOWL "\nif [ $(wc -l <runs) = 5 ]; then\n"
                              "  trap '>tidied' TERM; sleep 60 & echo $! >pids\n"
                              "  kill -TERM $TUNER; wait\nfi");
    const char *line =
        KNOWN_TUNE "--param x=0:99 --objective min --budget 24 --json -- sh bowl {x}";
    const cli_result first = cli(128 + SIGTERM, "%s; exit $?", line);
    assert_contains(first.messages, "interrupted after 4 evaluations");
    assert_contains(first.messages, "x=16 is the best so far, with 28");
    assert_non_null(file_text(scratch_path("tidied")));
    assert_ended("pids", 1);

    const cli_result second = cli(0, "%s", line);
    assert_contains(second.messages, "resuming after the 4 evaluations");
    assert_that(number_of(best_of(second), "x") == 11 &&
                number_of(second.json, "evaluations") == 24);
    assert_string_equal(cli(0, "wc -l <runs; sort -u runs | wc -l").output, "25\n24\n");
    assert_string_equal(cli(0, "find state -type f").output, "");
}

/* The first run suspends the tuner, which a watcher wakes once it has stopped. */
TEST(a_run_that_a_suspension_cut_short_starts_again)
{
    signal(SIGTSTP, SIG_DFL); /* a shell may have had it ignored */
    scratch_file("once",
                 "echo >>runs; [ -e paused ] && exit; touch paused; kill -TSTP $TUNER; sleep 60");
    const cli_result result = cli(
        0, KNOWN_TUNE "--param x=1:1 --json -- sh once {x} & "
                      "while grep -qsv ') Z ' /proc/$!/stat; do "
                      "grep -q ') T ' /proc/$!/stat && kill -CONT $!; sleep 0.01; done; wait $!");
    assert_that(number_of(result.json, "failures") == 0 && number_of(result.json, "value") < 30);
    assert_string_equal(file_text(scratch_path("runs")), "\n\n");
}

#define KEPT TUNE "--param x=0:99 --objective min --journal j --json "
#define RUN " -- sh -c '" BOWL "'"

TEST(a_journal_of_the_users_is_kept_and_extended)
{
    cli(0, KEPT "--budget 3" RUN);
    cli(0, "printf '{\"parameters\": {\"x' >>j; " KEPT "--budget 5" RUN);
    cli(0, "truncate -s -1 j; sed -i '1s/^/\uFEFF/; s/$/\r/' j; " KEPT
           "--budget 6 --method bandit" RUN);
    const cli_result done = cli(0, KEPT "--budget 2" RUN);
    assert_int_equal(json_array_size(trials_of(done)), 6);
    assert_string_equal(cli(0, "wc -l <runs; wc -l <j").output, "6\n7\n");
    cli(0, KEPT "--budget 2 --restart" RUN);
    assert_string_equal(cli(0, "wc -l <runs; wc -l <j").output, "8\n3\n");
}

TEST(a_command_that_cannot_start_leaves_nothing_in_the_way)
{
    assert_refused(TUNE "--param x=1:2 -- ./none {x}", "cannot run ./none");
    assert_string_equal(cli(0, "find state -type f").output, "");
    assert_refused(KEPT "-- ./none {x}", "cannot run ./none");
    cli(0, KEPT "--budget 1" RUN);
}

TEST(messages_stay_out_of_the_journal_when_standard_error_is_closed)
{
    cli(1, "(" KEPT "--budget 2 -- false {x} 2>&-)");
    assert_contains(cli(1, KEPT "--budget 2 -- false {x}").messages, "resuming after the 2");
}

TEST(a_journal_of_version_1_opens)
{
    scratch_file("j", file_text("test/tables/journal-1.jsonl"));
    const cli_result result = cli(0, KEPT "--budget 2 -- false {x}");
    assert_that(number_of(best_of(result), "x") == 50 && number_of(result.json, "value") == 1.5);
    assert_that(number_of(result.json, "failures") == 1);
}

TEST(a_file_that_is_not_this_searchs_journal_is_left_alone)
{
    cli(0, KEPT "--budget 3" RUN " && cp j good");
    assert_refused(KEPT "-- true {x}", "whose \"command\" is [\"sh\", \"-c\", ");
    assert_refused(KEPT "--repeat 2" RUN, "whose \"repeat\" is 1");
    assert_refused("sed '2s/./(/' good >j; " KEPT RUN, "j:2: the line is damaged");
    assert_refused("sed '2s/\"x\": /&1000/' good >j; " KEPT RUN, "evaluation 1 is damaged");
    assert_refused("sed '1s/: 1/: 2/' good >j; " KEPT RUN, "later release");
    assert_refused("echo my notes >j; " KEPT "--restart" RUN, "not a journal");
    assert_string_equal(file_text(scratch_path("j")), "my notes\n");

    const cli_result nested =
        cli(1, TUNE "--param x=1:1 --journal k -- flag tune --param y={x}:1 --journal k -- true");
    assert_contains(nested.messages, "another flag tune is at work on k");
}

TEST(bad_usage_is_refused)
{
    assert_refused(TUNE "-- true", "give --param");
    assert_refused(TUNE "--param x=1:2 --", "usage: flag tune");
    assert_refused(TUNE "--param x=1:2 true --json", "put --");
    assert_refused(TUNE "--param x -- true", "not NAME=VALUES");
    assert_refused(TUNE "--param 2x=1:2 -- true", "not NAME=VALUES");
    assert_refused(TUNE "--param x=1-9 -- true", "neither a range");
    assert_refused(TUNE "--param x=0.5:2 -- true", "whole numbers");
    assert_refused(TUNE "--param x=1:99999999999999999999 -- true", "neither a range");
    assert_refused(TUNE "--param x=0:9999999999 -- true", "give a STEP");
    assert_refused(TUNE "--param x=2:1 -- true", "LO <= HI");
    assert_refused(TUNE "--param x=1:2:0 -- true", "STEP >= 1");
    assert_refused(TUNE "--param x=1,4:2 -- true", "LO <= HI");
    assert_refused(TUNE "--param x=0,1:999999999 -- true", "a list has up to");
    assert_refused(TUNE "--param x=a,b,a -- true", "'a' is there twice");
    assert_refused(TUNE "--param x=1:2 --param x=3:4 -- true", "x is there twice");
    assert_refused(TUNE "--param x=a,\xff -- true", "UTF-8");
    assert_refused(TUNE "--param x=1:999999 --method exhaustive -- true", "takes up to");
    assert_refused(TUNE "--param x=1:2 --method all -- true", "one method");
    assert_refused(TUNE "--param x=1:2 --after ms -- true", "--objective min or max");
    assert_refused(TUNE "--param x=1:2 --timeout 0 -- true", "positive number");
    assert_refused(TUNE "--param x=1:2 -n 8 -- true", "-n is for tuning an operation");
    assert_refused(TUNE "--param x=1:2 --journal no/j -- true", "cannot write no/j");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(integers_and_categories_are_tuned_together),
        library_test(the_objective_is_the_time_by_default),
        library_test(a_list_may_hold_ranges),
        library_test(an_evaluation_is_the_median_of_its_runs),
        library_test(values_reach_the_command_as_they_are),
        library_test(a_printed_number_is_read_or_the_run_fails),
        library_test(a_number_that_looks_like_the_wrong_one_gets_a_warning),
        library_test(failed_runs_never_win),
        library_test(the_end_of_a_run_leaves_no_process),
        library_test(a_run_that_is_out_of_time_is_killed),
        library_test(a_tuner_that_is_killed_leaves_no_process_and_resumes),
        library_test(the_same_line_resumes_after_an_interrupt),
        library_test(a_run_that_a_suspension_cut_short_starts_again),
        library_test(a_journal_of_the_users_is_kept_and_extended),
        library_test(a_command_that_cannot_start_leaves_nothing_in_the_way),
        library_test(messages_stay_out_of_the_journal_when_standard_error_is_closed),
        library_test(a_journal_of_version_1_opens),
        library_test(a_file_that_is_not_this_searchs_journal_is_left_alone),
        library_test(bad_usage_is_refused),
    };
    return RUN_TESTS(tests, argc, argv);
}
