/* make install, make uninstall and make deps. */
#include <unistd.h>

#include "support/program/cli.h"

/* Runs a target on what is built already, whichever settings it was built with. */
static void make(const char *target, const char *variables)
{
    require_program("make");
    const bool plugin = access(build_path("lib/flag/peers-cuda.so"), F_OK) == 0;
    must_run("MAKEFLAGS= make --old-file=all %s BUILD='%s' NVCC=%s %s", target, build_path("."),
             plugin ? "nvcc" : "", variables);
}

TEST(the_installed_program_needs_nothing_from_the_checkout)
{
    make("install", scratch_text("DESTDIR='%s' PREFIX=/opt/flag", scratch_path("stage")));
    const cli_result loaded = cli(0, "mv stage/opt/flag 'moved here' && ldd 'moved here/bin/flag'");
    assert_contains(loaded.output, "moved here/bin/../lib/libflag.so.0");
    assert_that(!strstr(loaded.output, build_path("")));

    const cli_result run = cli(0, "'moved here/bin/flag' run chol -n 20 --variant 3 --peer --json");
    assert_string_equal(column_of(run.json, "variant"), "blk_var3 blk_var3 blk_var3 peer");
    passed_rows(cli(0, "'moved here/bin/flag' tune chol -n 20 --budget 3 --dry-run --json").json,
                2);
    assert_contains(file_text(scratch_path("moved here/lib/pkgconfig/flag.pc")),
                    "prefix=/opt/flag\n");
}

TEST(a_users_program_builds_with_pkg_config)
{
    require_program("cc");
    require_program("pkg-config");
    make("install", scratch_text("PREFIX='%s'", scratch_path("usr")));
    scratch_file("user.c", "#include <flag.h>\n"
                           "int main(void) {\n"
                           "    FLAG_Obj A;\n"
                           "    return FLAG_Init() || FLAG_Obj_read(\"-\", &A) ||\n"
                           "           FLAG_Chol(FLAG_LOWER_TRIANGULAR, A) ||\n"
                           "           FLAG_Obj_write(\"-\", A) || FLAG_Obj_free(&A) ||\n"
                           "           FLAG_Finalize();\n"
                           "}\n");
    scratch_file("A.mtx", BANNER("array real symmetric") "2 2\n4\n2\n5\n");
    const cli_result user =
        cli(0,
            "export PKG_CONFIG_PATH=usr/lib/pkgconfig && pkg-config --modversion flag && "
            "cc -std=c11 %s user.c $(pkg-config --cflags --libs flag) -o user && ./user <A.mtx",
            SANITIZER_FLAGS);
    assert_string_equal(user.output,
                        FLAG_VERSION "\n" BANNER("array real general") "2 2\n2\n1\n2\n2\n");
}

/* Installs, and builds a file as a user of libflame would, into the program "user". */
static void build_with_flag_flame(const char *source)
{
    require_program("cc");
    require_program("pkg-config");
    make("install", scratch_text("PREFIX='%s'", scratch_path("usr")));
    scratch_file("user.c", source);
    cli(0,
        "export PKG_CONFIG_PATH=usr/lib/pkgconfig && cc -std=c99 -Wall -Wextra -Werror %s user.c "
        "$(pkg-config --cflags --libs flag-flame) -o user",
        SANITIZER_FLAGS);
}

TEST(a_flame_program_builds_with_pkg_config)
{
    build_with_flag_flame(file_text("drivers/examples/08_flame.c"));
    assert_contains(cli(0, "./user").output, "fails at column 1");
    assert_contains(cli(0, "ldd user").output, "libflag.so.0");
    const cli_result plain = cli(0, "PKG_CONFIG_PATH=usr/lib/pkgconfig pkg-config --cflags flag");
    assert_that(!strstr(plain.output, "flag/flame"));
}

TEST(a_flame_program_cannot_finish_over_a_bad_argument)
{
    build_with_flag_flame("#include <FLAME.h>\n"
                          "int main(void) {\n"
                          "    FLA_Obj A;\n"
                          "    FLA_Init();\n"
                          "    const double start = FLA_Clock();\n"
                          "    FLA_Obj_create(FLA_DOUBLE, 2, 3, 0, 0, &A);\n"
                          "    FLA_Transpose(A);\n"
                          "    FLA_Obj_free(&A);\n"
                          "    if (fabs(FLA_Clock() - start) < 60) puts(\"so far\");\n"
                          "    FLA_Finalize();\n"
                          "    puts(\"and further\");\n"
                          "}\n");
    const cli_result shape = cli(1, "./user");
    assert_string_equal(shape.output, "so far\n");
    assert_contains(shape.messages, "FLAG_Transpose: A must be square, but A is 2 x 3");
    assert_contains(cli(1, "FLAG_BACKEND=abacus ./user").messages, "FLAG_BACKEND");
}

TEST(cmake_finds_the_libraries_wherever_they_are_moved)
{
    require_program("cmake");
    make("install", scratch_text("DESTDIR='%s' PREFIX=/opt/flag", scratch_path("stage")));
    scratch_file("user.c", file_text("drivers/examples/08_flame.c"));
    scratch_file("CMakeLists.txt", "cmake_minimum_required(VERSION 3.13)\n"
                                   "project(user C)\n"
                                   "find_package(flag 99 QUIET)\n"
                                   "if(flag_FOUND)\n    message(FATAL_ERROR too-new)\nendif()\n"
                                   "find_package(flag 0.1 REQUIRED)\n"
                                   "add_executable(user user.c)\n"
                                   "target_link_libraries(user flag::flame flag::lapack)\n");
    cli(0,
        "export MAKEFLAGS= && cmake -S . -B out -DCMAKE_PREFIX_PATH=\"$PWD/stage/opt/flag\" "
        "-DCMAKE_C_FLAGS='%s' && cmake --build out",
        SANITIZER_FLAGS);
    assert_contains(cli(0, "out/user").output, "fails at column 1");
}

TEST(the_manual_page_has_every_command_and_option)
{
    require_program("groff");
    make("install", scratch_text("PREFIX='%s'", scratch_path("usr")));
    const cli_result page =
        cli(0, "groff -man -ww -Tascii -P-cbou -rLL=200n usr/share/man/man1/flag.1");
    assert_string_equal(page.messages, "");
    assert_contains(page.output, "flag plot RESULTS");
    assert_contains(page.output, "-o, --output X.mtx");
    assert_contains(page.output, "flag bench --only 'chol-d-*' --csv");
}

/* The last word is the one to complete. */
static const char *completed(const char *words)
{
    return cli(0,
               "bash -c '. usr/share/bash-completion/completions/flag; COMP_WORDS=(flag %s); "
               "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _flag flag \"${COMP_WORDS[-1]}\" "
               "\"${COMP_WORDS[-2]}\"; echo -n \"${COMPREPLY[*]}\"'",
               words)
        .output;
}

TEST(the_shell_completes_commands_options_and_operations)
{
    make("install", scratch_text("PREFIX='%s'", scratch_path("usr")));
    assert_string_equal(completed("t"), "try tune");
    assert_string_equal(completed("solve --o"), "--output");
    assert_string_equal(completed("run lu"), "lu lu-nopiv");
    assert_string_equal(completed("run qr --variant t"), "tsqr");
    assert_string_equal(completed("solve --method c"), "chol cg");
    assert_string_equal(completed("solve A"), "");
}

TEST(uninstall_removes_its_own_files_and_no_others)
{
    const char *prefix = scratch_text("PREFIX='%s'", scratch_path("my prefix"));
    make("install", prefix);
    scratch_file("my prefix/include/flag/mine.h", "");
    make("uninstall", prefix);
    assert_string_equal(cli(0, "find 'my prefix' ! -type d").output,
                        "my prefix/include/flag/mine.h\n");
}

/* Runs the script of make deps as a user who has the package "there", and whose sudo only
   echoes. */
static const char *deps(const char *packages)
{
    scratch_file("id", "#!/bin/sh\necho 1000\n");
    scratch_file("sudo", "#!/bin/sh\necho sudo \"$@\"\n");
    scratch_file("dpkg-query", "#!/bin/sh\n[ \"$3\" = there ] && echo installed\n");
    cli(0, "chmod +x id sudo dpkg-query");
    return must_run("PATH='%s':$PATH sh .ci/deps %s", scratch_path(""), packages);
}

TEST(deps_asks_for_root_only_for_what_is_missing)
{
    assert_string_equal(deps("there"), "");
    const char *asked = deps("there absent");
    assert_contains(asked, "sudo apt-get update");
    assert_contains(asked, "--no-install-recommends absent\n");
    assert_that(!strstr(asked, "there"));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(the_installed_program_needs_nothing_from_the_checkout),
        library_test(a_users_program_builds_with_pkg_config),
        library_test(a_flame_program_builds_with_pkg_config),
        library_test(a_flame_program_cannot_finish_over_a_bad_argument),
        library_test(cmake_finds_the_libraries_wherever_they_are_moved),
        library_test(the_manual_page_has_every_command_and_option),
        library_test(the_shell_completes_commands_options_and_operations),
        library_test(uninstall_removes_its_own_files_and_no_others),
        library_test(deps_asks_for_root_only_for_what_is_missing),
    };
    return RUN_TESTS(tests, argc, argv);
}
