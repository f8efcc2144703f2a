/* flag new, and the operations that it shares with list and run. */
#include "support/program/cli.h"
#include "support/program/listed.h"

TEST(the_options_choose_the_loop)
{
    const cli_result plain = cli(0, "flag new chol plain");
    assert_contains(plain.output, "flag try plain.c --op chol");
    const char *text = file_text(scratch_path("plain.c"));
    assert_contains(text, "FLAG_Error plain(FLAG_Obj A, FLAG_Dim nb)\n");
    assert_contains(text, "0, 0, FLAG_TL);");
    assert_contains(text, "FLAG_Chol_diag(A11)");

    const json_t *other =
        cli(0, "mkdir sub && flag new trinv sub/other.c --unblocked --direction backward --json")
            .json;
    assert_string_equal(text_of(other, "file"), "sub/other.c");
    assert_string_equal(text_of(other, "variant"), "other");
    assert_string_equal(text_of(other, "kind"), "unblocked");
    text = file_text(scratch_path("sub/other.c"));
    assert_contains(text, "FLAG_Error other(FLAG_Obj A)\n");
    assert_contains(text, "0, 0, FLAG_BR);");
    assert_contains(text, "&A22, 1, 1, FLAG_TL);");
}

TEST(no_file_is_overwritten)
{
    const char *mine = scratch_file("mine.c", "precious");
    assert_refused("flag new chol mine", "mine.c exists already");
    assert_string_equal(file_text(mine), "precious");
    assert_refused("ln -s elsewhere alias.c && flag new chol alias", "alias.c exists already");
    assert_null(file_text(scratch_path("elsewhere")));
}

TEST(bad_names_and_options_are_refused)
{
    static const char *const no_names[] = {"my-chol", "3rd", "''", "'a b'", "a.b", "größe"};
    static const char *const taken[] = {"int", "main", "printf", "sqrt", "size_t", "_Mine", "FILE"};
    for (size_t k = 0; k < COUNT(no_names); k++)
        assert_refused(scratch_text("flag new chol %s", no_names[k]), "is not a C name");
    for (size_t k = 0; k < COUNT(taken); k++)
        assert_refused(scratch_text("flag new chol %s", taken[k]), "taken or reserved");
    assert_refused("flag new chol FLAG_Chol", "belong to the library");
    assert_refused("flag new chol", "usage: flag new OP NAME");
    assert_refused("flag new fft v", "unknown operation 'fft'");
    assert_refused("flag new spdinv v", "takes no variant of yours");
    assert_refused("flag new chol v --direction up", "not one of forward, backward");
    assert_refused("flag new chol absent/v", "cannot write absent/v.c");
    assert_string_equal(cli(0, "ls").output, "");
}

TEST(the_inverses_and_ttmm_are_listed)
{
    assert_string_equal(column_of(cli(0, "flag list trinv --json").json, "variant"),
                        "default" NAMES_OF(TRINV_VARIANTS));
    assert_string_equal(column_of(cli(0, "flag list ttmm --json").json, "variant"),
                        "default" NAMES_OF(TTMM_VARIANTS));
    assert_string_equal(column_of(cli(0, "flag list spdinv --json").json, "variant"), "default");
}

/* Each row's residual passes, or the status would be 1. */
static void assert_runs(const char *operation, size_t variant_count)
{
    const json_t *rows =
        cli(0, "flag run %s -n 0,41 --nb 16 --type all --uplo all --diag device --json", operation)
            .json;
    assert_int_equal(json_array_size(rows), variant_count * 2 * 4 * 2);
    assert_that(number_of(json_array_get(rows, json_array_size(rows) - 1), "residual") > 0);
}

TEST(trinv_runs)
{
    assert_runs("trinv", 5);
}

TEST(ttmm_runs)
{
    assert_runs("ttmm", 4);
}

TEST(spdinv_runs)
{
    assert_runs("spdinv", 1);
}

TEST(bad_matrices_fail_their_rows)
{
    scratch_file("singular.mtx", BANNER("array real symmetric") "2 2\n1\n1\n0\n");
    scratch_file("tiny.mtx", BANNER("array real symmetric") "2 2\n1e-310\n0\n1e-310\n");
    scratch_file("huge.mtx", BANNER("array real symmetric") "2 2\n1e200\n1\n1\n");
    const char *run = "flag run --variant default --diag device --input";
    assert_contains(cli(1, "%s singular.mtx trinv", run).messages, "singular at column 2");
    assert_contains(cli(1, "%s singular.mtx spdinv", run).messages, "definite at column 2");
    assert_contains(cli(1, "%s tiny.mtx spdinv", run).output, "NO");
    assert_contains(cli(1, "%s huge.mtx ttmm", run).output, "NO");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(the_options_choose_the_loop),
        library_test(no_file_is_overwritten),
        library_test(bad_names_and_options_are_refused),
        library_test(the_inverses_and_ttmm_are_listed),
        library_test(trinv_runs),
        library_test(ttmm_runs),
        library_test(spdinv_runs),
        library_test(bad_matrices_fail_their_rows),
    };
    return RUN_TESTS(tests, argc, argv);
}
