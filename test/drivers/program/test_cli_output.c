/* What the program writes: warnings in JSON, names as text, and files that harm nothing. */
#include <signal.h>

#include "support/program/workbench.h"

#define RUN "flag run chol --backend host --variant 3 --diag device "
#define TUNE "flag tune chol -n 4 --budget 1 >/dev/null"
#define TWO_ROWS "n,gflops,variant\n1,1,a\n2,2,a\n"

/* ---- Warnings ---- */

static bool has_warning(const json_t *object, const char *part)
{
    const json_t *warnings = json_object_get(object, "warnings");
    assert_that(json_is_array(warnings));
    for (size_t k = 0; k < json_array_size(warnings); k++)
        if (strstr(json_string_value(json_array_get(warnings, k)), part))
            return true;
    return false;
}

/* On standard error, and in the record or in every row. */
static void assert_warned(cli_result result, const char *part)
{
    assert_contains(result.messages, part);
    assert_that(json_array_size(result.json) > 0 || has_warning(result.json, part));
    for (size_t k = 0; k < json_array_size(result.json); k++)
        assert_that(has_warning(json_array_get(result.json, k), part));
}

TEST(a_record_holds_its_warnings)
{
    scratch_file("a.csv", "x,y\n1,2\n2,\n3,7\n4,8\n");
    assert_warned(cli(0, "cp a.csv '\xE9.csv' && flag fit '\xE9.csv' --response y --json"),
                  ".csv: left out 1 of 4");
    assert_that(!has_warning(cli(0, "flag info --json").json, ""));
    assert_null(strstr(cli(0, "flag info").output, "warnings"));
}

TEST(every_row_holds_the_warnings_even_those_that_come_after_it)
{
    assert_warned(cli(0, "flag run chol --variant default -n 4,8 --nb 2 --json"), "has no effect");
    assert_warned(cli(0, "flag run transfer --backend host -n 32 --json"), "has no bus");

    scratch_file("A.mtx", BANNER("array real general") "1 1\n-4\n");
    const cli_result failed = cli(1, RUN "--input A.mtx --plot a.svg --json");
    assert_warned(failed, "at column 1");
    assert_warned(failed, "a.svg is not written");
    assert_null(strstr(cli(1, RUN "--input A.mtx --csv").output, "warnings"));
}

TEST(the_rows_appear_though_their_plot_fails)
{
    const cli_result result =
        cli(2, "PATH='%s' " RUN "-n 4,8 --plot a.svg --json", build_path("bin"));
    assert_contains(result.messages, "cannot run gnuplot");
    passed_rows(result.json, 2);
}

TEST(the_warnings_of_other_processes_arrive)
{
    const cli_result tuned = cli(
        0, "flag tune --param k=1,2 --journal j --json -- sh -c 'echo broken >&2; test $k = 1'");
    assert_warned(tuned, "k=2 failed");

    write_variant("chol", "int idle;" CHOL_UPDATES);
    edit_variant("FLAG_Error v(FLAG_Obj A, FLAG_Dim nb)", "int v(FLAG_Obj A, int nb)");
    edit_variant("FLAG_Status()", "FLAG_SUCCESS");
    const cli_result tried = try_variant(0, "--op chol -n 8");
    assert_warned(tried, "v returns 0 and not 100");
    assert_warned(tried, "unused variable");
}

/* ---- Names ---- */

TEST(any_bytes_in_a_name_give_a_well_formed_picture)
{
    static const char *const names[] = {"\xFF\xE9",         "\xEF\xBF\xBF",       "\xEF\xBF\xBE",
                                        "\xED\xA0\x80",     "\x01\x1B\n",         "<a>&amp;]]>-->",
                                        "\\U+0001\\U+003C", "\"`touch hit`@x^{y}"};
    require_program("gnuplot");
    require_program("xmllint");
    scratch_file("plain.csv", TWO_ROWS);
    for (size_t k = 0; k < COUNT(names); k++) {
        scratch_file(names[k], TWO_ROWS);
        cli(0, "flag plot plain.csv '%s' -o a.svg && xmllint --noout a.svg && test ! -e hit",
            names[k]);
    }
    assert_contains(file_text(scratch_path("a.svg")), "`touch hit`@x^{y}");
}

TEST(long_names_are_cut_between_letters_and_stay_apart)
{
    require_program("gnuplot");
    require_program("xmllint");
    const char *start = "x";
    for (int k = 0; k < 100; k++)
        start = scratch_text("%s\u00E9", start);
    scratch_file("a.csv", scratch_text("n,gflops,storage\n1,1,%sa\n2,2,%sa\n1,3,%sb\n2,4,%sb\n",
                                       start, start, start, start));
    const char *picture = cli(0, "flag plot a.csv -o a.svg && xmllint a.svg").output;
    assert_contains(picture, "gnuplot_plot_2");
    assert_contains(picture, "x\u00E9\u00E9");
}

TEST(a_path_that_is_not_utf8_is_spelled_out_in_json)
{
    const json_t *record =
        cli(0, "export FLAG_TUNING=$PWD/'\xE9' && " TUNE " && flag info --json").json;
    assert_contains(text_of(record, "tuning"), "/\\xe9");
}

/* ---- Inputs and other outputs ---- */

TEST(no_path_leads_an_output_onto_an_input)
{
    static const char *const lines[] = {
        "flag solve A.mtx B.mtx -o B.mtx",
        "ln -f B.mtx hard && flag solve A.mtx B.mtx -o hard",
        "flag solve A.mtx - -o B.mtx <B.mtx",
        "flag solve A.mtx B.mtx -o - >>B.mtx",
        "ln -sf B.mtx soft.svg && " RUN "--input B.mtx --plot soft.svg",
        "flag plot r.svg -o ./r.svg",
        "flag plot - -o r.svg <r.svg",
        "FLAG_TUNING=$PWD/tables " RUN "-n 4 --trace $(ls tables/* | head -n 1)",
    };
    scratch_file("A.mtx", BANNER("array real general") "1 1\n4\n");
    scratch_file("B.mtx", BANNER("array real general") "1 1\n8\n");
    scratch_file("r.svg", TWO_ROWS);
    cli(0, "FLAG_BACKEND=host FLAG_TUNING=$PWD/tables " TUNE);
    const char *const all = "cat A.mtx B.mtx r.svg tables/*", *before = cli(0, "%s", all).output;
    for (size_t k = 0; k < COUNT(lines); k++) {
        assert_refused(lines[k], "is the input");
        assert_string_equal(cli(0, "%s", all).output, before);
    }
    cli(0, "touch chol && " RUN "-n 4 --trace chol"); /* an operation is no input */
}

TEST(two_outputs_need_two_files)
{
    assert_refused(RUN "-n 4 --plot a.svg --trace ./a.svg", "need a file each");
    assert_refused("ln -s a.svg link && " RUN "-n 4 --plot a.svg --trace link", "need a file each");
    assert_refused(RUN "-n 4 --json --trace rows >rows", "need a file each");
    cli(0, RUN "-n 4 --json --trace /dev/null >/dev/null");
}

/* ---- Interrupts ---- */

/* Sends the signal STRIKE to the process when it calls AT, which is fsync or rename. With NFS set,
   it lacks O_TMPFILE. It also starts a thread that blocks nothing, as CUDA does. */
static const char saboteur[] =
    "#define _GNU_SOURCE\n"
    "#include <dlfcn.h>\n#include <errno.h>\n#include <linux/fcntl.h>\n#include <pthread.h>\n"
    "#include <signal.h>\n#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\n"
    "#define REAL(name) ((int (*)(const char *, ...))dlsym(RTLD_NEXT, name))\n"
    "static void *idle(void *unused) { for (;;) pause(); }\n"
    "__attribute__((constructor)) static void start(void) {\n"
    "    pthread_create(&(pthread_t){0}, NULL, idle, NULL); }\n"
    "static void strike(const char *call) {\n"
    "    if (strcmp(call, getenv(\"AT\")) == 0) {\n"
    "        kill(getpid(), atoi(getenv(\"STRIKE\"))); usleep(50000); } }\n"
    "int fsync(int file) { strike(\"fsync\"); return 0; }\n"
    "int rename(const char *a, const char *b) { strike(\"rename\"); return REAL(\"rename\")(a, b); "
    "}\n"
    "int open(const char *path, int flags, int mode) {\n"
    "    if (getenv(\"NFS\") && (flags & O_TMPFILE) == O_TMPFILE) return errno = EOPNOTSUPP, -1;\n"
    "    return REAL(\"open\")(path, flags, mode); }\n";

/* Returns the names in the output's folder, and then the output. */
static const char *after_signal(int number, const char *call, const char *variables)
{
    cli(number ? 128 + number : 0,
        "rm -rf out && mkdir out && echo old >out/X && chmod 640 out/X && "
        "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_PRELOAD=./saboteur.so "
        "STRIKE=%d AT=%s %s flag solve A.mtx --backend host -o out/X; exit $?",
        number, call, variables);
    return cli(0, "ls -A out && stat -c %%a out/X && tail -n 1 out/X").output;
}

TEST(an_interrupt_leaves_the_old_file_or_the_new_one_and_no_other)
{
    require_program("cc");
    scratch_file("A.mtx", BANNER("array real general") "1 1\n4\n");
    scratch_file("saboteur.c", saboteur);
    cli(0, "cc -w -shared -fPIC -pthread saboteur.c -ldl -o saboteur.so");
    for (int nfs = 0; nfs < 2; nfs++) {
        const char *system = nfs ? "NFS=1" : "";
        assert_string_equal(after_signal(0, "none", system), "X\n640\n1\n");
        assert_string_equal(after_signal(SIGKILL, "fsync", system), "X\n640\nold\n");
        assert_string_equal(after_signal(SIGTERM, "fsync", system), "X\n640\nold\n");
        assert_string_equal(after_signal(SIGTERM, "rename", system), "X\n640\n1\n");
    }
}

TEST(a_search_that_is_interrupted_at_its_start_leaves_no_journal)
{
    cli(128 + SIGTERM, "XDG_STATE_HOME=$PWD/state sh -c 'export TUNER=$$; exec flag tune --param "
                       "k=1,2 -- sh -c \"kill \\$TUNER; sleep 9 {k}\"'; exit $?");
    assert_string_equal(cli(0, "find state -type f").output, "");
}

/* ---- Sizes ---- */

TEST(a_size_that_cannot_fit_is_refused_before_the_first_row)
{
    static const char *const lines[] = {
        "flag run band-lu -n 8,3000000 --kl 1 --storage band,full",
        "flag run band-lu -n 8,3000000 --kl 1 --compare",
        "flag run cg -n 8,3000000",
        "flag run block-lu -n 8,3000000",
        "flag run slsqp -n 8,3000000",
        "flag try v.c --op chol -n 8,3000000",
    };
    write_variant("chol", CHOL_UPDATES);
    for (size_t k = 0; k < COUNT(lines); k++)
        assert_refused(lines[k], "are free");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_record_holds_its_warnings),
        library_test(every_row_holds_the_warnings_even_those_that_come_after_it),
        library_test(the_rows_appear_though_their_plot_fails),
        library_test(the_warnings_of_other_processes_arrive),
        library_test(any_bytes_in_a_name_give_a_well_formed_picture),
        library_test(long_names_are_cut_between_letters_and_stay_apart),
        library_test(a_path_that_is_not_utf8_is_spelled_out_in_json),
        library_test(no_path_leads_an_output_onto_an_input),
        library_test(two_outputs_need_two_files),
        library_test(an_interrupt_leaves_the_old_file_or_the_new_one_and_no_other),
        library_test(a_search_that_is_interrupted_at_its_start_leaves_no_journal),
        library_test(a_size_that_cannot_fit_is_refused_before_the_first_row),
    };
    return RUN_TESTS(tests, argc, argv);
}
