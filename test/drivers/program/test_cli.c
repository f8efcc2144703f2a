/* The flag program: what all commands share, info and list. */
#include "support/program/cli.h"

TEST(every_command_has_help_and_a_version)
{
    static const char *const commands[] = {"",    "info", "list", "run",  "solve", "eig",
                                           "svd", "fit",  "lp",   "tune", "bench", "plot"};
    for (size_t k = 0; k < COUNT(commands); k++) {
        const cli_result help = cli(0, "flag %s --help", commands[k]);
        assert_contains(help.output, scratch_text("Usage: flag %s", commands[k]));
        assert_contains(help.output, scratch_text("Examples:\n  flag %s", commands[k]));
        assert_contains(help.output, "--backend");
        const cli_result version = cli(0, "flag %s --version", commands[k]);
        assert_string_equal(version.output, "flag " FLAG_VERSION "\n");
    }
}

TEST(bad_usage_is_refused)
{
    assert_refused("flag", "Usage:");
    assert_refused("flag factor", "unknown command 'factor'");
    assert_refused("flag info --fast", "unknown option --fast");
    assert_refused("flag info -xy", "unknown option -x");
    assert_refused("flag info --csv", "unknown option --csv");
    assert_refused("flag info --backend", "no value follows --backend");
    assert_refused("flag info --backend opencl", "'opencl' is not one of");
    assert_refused("FLAG_BACKEND=opencl flag info", "opencl");
    assert_refused("flag info extra", "unexpected argument 'extra'");
    assert_refused("flag list --json --csv", "one of --json and --csv");
    assert_refused("flag list fft", "unknown operation 'fft'");
    assert_refused("flag list >/dev/full", "cannot write to standard output");
}

TEST(info_describes_the_backend)
{
    const json_t *info = cli(0, "flag info --json").json;
    assert_string_equal(text_of(info, "version"), FLAG_VERSION);
    assert_string_equal(text_of(info, "backend"), FLAG_Get_info(FLAG_INFO_BACKEND));
    assert_string_equal(text_of(info, "device"), FLAG_Get_info(FLAG_INFO_DEVICE));
    assert_string_equal(text_of(info, "libraries"), FLAG_Get_info(FLAG_INFO_LIBRARIES));
    assert_that(number_of(info, "free_bytes") <= number_of(info, "total_bytes"));
}

TEST(the_option_chooses_the_backend_over_the_environment)
{
    const cli_result info = cli(0, "FLAG_BACKEND=cuda flag --backend host info");
    assert_contains(info.output, "backend       host\n");
    assert_refused("CUDA_VISIBLE_DEVICES=-1 flag info --backend cuda",
                   "cannot start the cuda backend");
}

TEST(auto_says_what_it_took)
{
    const char *run = "CUDA_VISIBLE_DEVICES=-1 flag run chol -n 2 --backend";
    const cli_result automatic = cli(0, "%s auto", run), chosen = cli(0, "%s host", run);
    assert_contains(automatic.messages, "using the host backend");
    assert_string_equal(chosen.messages, "");
}

TEST(a_processor_with_avx2_gets_vector_kernels)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        const cli_result run =
            cli(0, "env -u BLIS_ARCH_TYPE BLIS_ARCH_DEBUG=1 flag run chol -n 2 --backend host");
        assert_contains(run.messages, "sub-configuration");
        assert_null(strstr(run.messages, "generic"));
        return;
    }
#endif
    skip();
}

TEST(list_shows_the_variants)
{
    const json_t *rows = cli(0, "flag list chol --json").json;
    assert_contains(column_of(rows, "variant"), "default blk_var1 blk_var2 blk_var3");
    assert_contains(column_of(rows, "variant"), "unb_var1 unb_var2 unb_var3");
    const cli_result all = cli(0, "flag list");
    assert_contains(all.output, "blk_var3");
}

TEST(the_program_starts_without_its_peers)
{
    const char *needed = must_run("ldd %s", build_path("bin/flag"));
    assert_contains(needed, "libflag.so.0");
    assert_that(!strstr(needed, "cusolver") && !strstr(needed, "lapack") &&
                !strstr(needed, "nlopt"));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_command_has_help_and_a_version),
        library_test(bad_usage_is_refused),
        library_test(info_describes_the_backend),
        library_test(the_option_chooses_the_backend_over_the_environment),
        library_test(auto_says_what_it_took),
        library_test(a_processor_with_avx2_gets_vector_kernels),
        library_test(list_shows_the_variants),
        library_test(the_program_starts_without_its_peers),
    };
    return RUN_TESTS(tests, argc, argv);
}
