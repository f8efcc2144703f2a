/* libflag_mpi and flag-mpi, under Open MPI's mpirun. The cases of the library are in the files
 * beside this one. */
#include <unistd.h>

#include "support/program/cli.h"

/* Shared memory alone, and ranks that give way to each other. */
#define MPIRUN                                                                                     \
    "OMP_NUM_THREADS=1 mpirun --allow-run-as-root --oversubscribe --bind-to none --timeout 120 "   \
    "--mca pml ob1 --mca btl self,vader --mca btl_vader_single_copy_mechanism none "               \
    "--mca mpi_yield_when_idle 1 --mca odls_base_sigkill_timeout 0 "

/* MPI leaks. Only the worker tells that from a leak of FLAG's. */
#define LAUNCH "ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 " MPIRUN

static const char *engine(void)
{
    return on_gpu() ? "cuSOLVERMp" : "ScaLAPACK";
}

static void require_file(const char *relative)
{
    if (access(build_path(relative), F_OK) != 0)
        skip();
}

/* Skips the test unless this backend's engine was built, and the machine has its libraries. */
static void require_engine(void)
{
    const char *plugin = on_gpu() ? "lib/flag/mpi-cusolvermp.so" : "lib/flag/mpi-scalapack.so";
    require_file(plugin);
    require_program("mpirun");
    const shell_result missing =
        shell(scratch_text("ldd '%s' | grep 'not found'", build_path(plugin)));
    if (missing.status == 0) {
        print_message("%s", missing.output);
        skip();
    }
}

/* A GPU serves one rank. */
static void require_ranks(int ranks)
{
    require_engine();
    if (ranks > 1 && on_gpu())
        skip();
}

static const char *work_on(int ranks)
{
    require_ranks(ranks);
    return must_run(
        "LSAN_OPTIONS=suppressions=test/drivers/mpi/leaks.txt:print_suppressions=0 " MPIRUN
        "-n %d '%s' 2>&1",
        ranks, build_path("test/mpi-worker"));
}

TEST(one_rank_solves)
{
    const char *grids = work_on(1);
    assert_contains(grids, scratch_text("%s on 1 x 1\n", engine()));
}

TEST(two_ranks_solve_and_share_their_errors)
{
    const char *grids = work_on(2);
    assert_contains(grids, "ScaLAPACK on 1 x 2\nScaLAPACK on 2 x 1\n");
}

TEST(four_ranks_solve_and_share_their_errors)
{
    const char *grids = work_on(4);
    assert_contains(grids, "ScaLAPACK on 1 x 4\nScaLAPACK on 2 x 2\nScaLAPACK on 4 x 1\n");
}

TEST(the_program_solves_and_checks)
{
    require_engine();
    const int ranks = on_gpu() ? 1 : 2;
    const json_t *row =
        cli(0, LAUNCH "-n %d flag-mpi lstsq -m 90 -n 40 --nb 16 --type c --grid %dx1 --json", ranks,
            ranks)
            .json;
    assert_string_equal(text_of(row, "engine"), engine());
    assert_string_equal(text_of(row, "type"), "c");
    assert_that(number_of(row, "grid_rows") == ranks && number_of(row, "grid_cols") == 1);
    assert_that(number_of(row, "m") == 90 && number_of(row, "nb") == 16);
    assert_that(number_of(row, "seconds") > 0 && number_of(row, "gflops") > 0);
    assert_that(number_of(row, "residual") > 0 && truth_of(row, "passed"));

    const cli_result table = cli(0, LAUNCH "-n %d flag-mpi chol -n 100 --nb 32", ranks);
    assert_contains(table.output, scratch_text(" 1 x %d ", ranks));
    assert_contains(table.output, " ok\n");
}

TEST(the_program_explains_its_usage)
{
    require_engine();
    assert_contains(cli(0, "flag-mpi --help").output, "mpirun -n 4 flag-mpi");
    assert_contains(cli(0, "flag-mpi --version").output, "flag-mpi " FLAG_VERSION "\n");
    const char *once = cli(2, LAUNCH "-n 2 flag-mpi lu -n 12x").messages;
    assert_contains(once, "flag-mpi: -n: '12x' is not a whole number");
    assert_null(strstr(strstr(once, "flag-mpi:") + 1, "flag-mpi:"));
    assert_refused(LAUNCH "-n 1 flag-mpi lu --rep 2",
                   "unknown option --rep; see 'flag-mpi --help'");
    assert_refused(LAUNCH "-n 2 flag-mpi lu --grid 3x1", "a grid of 3 x 1");
}

TEST(the_example_runs)
{
    require_engine();
    require_file("examples/mpi_solve");
    const cli_result run =
        cli(0, LAUNCH "-n %d '%s'", on_gpu() ? 1 : 2, build_path("examples/mpi_solve"));
    assert_contains(run.output, "x starts with\n2\n");
}

TEST(the_library_exports_what_its_header_declares_and_needs_no_engine)
{
    require_file("lib/libflag_mpi.so");
    require_program("nm");
    const char *library = build_path("lib/libflag_mpi.so");
    assert_string_equal(
        must_run("nm --dynamic --defined-only '%s' | cut -d ' ' -f 3 | sort", library),
        must_run("sed -n 's/^FLAG_API [^(]*\\(FLAG_[A-Za-z_]*\\)(.*/\\1/p' include/flag_mpi.h | "
                 "sort"));
    const char *needed = must_run("ldd '%s'", library);
    assert_that(!strstr(needed, "libscalapack") && !strstr(needed, "libcusolver"));
}

TEST(an_installed_copy_serves_a_users_program)
{
    require_engine();
    require_program("make");
    require_program("mpicc");
    require_program("pkg-config");
    require_file("lib/libflag_mpi.so");
    must_run("MAKEFLAGS= make --old-file=all install BUILD='%s' NVCC= PREFIX='%s'", build_path("."),
             scratch_path("usr"));
    scratch_file("user.c", file_text("drivers/mpi/examples/solve.c"));
    cli(0, "export PKG_CONFIG_PATH=usr/lib/pkgconfig && usr/bin/flag-mpi --version && "
           "mpicc " SANITIZER_FLAGS " user.c $(pkg-config --cflags --libs flag-mpi) -o user");
    assert_contains(cli(0, LAUNCH "-n 1 ./user").output, "x starts with\n2\n");

    const cli_result bare = cli(1, "rm usr/lib/flag/mpi-*.so && " LAUNCH "-n 1 ./user");
    assert_contains(bare.messages, scratch_text("backend needs %s", engine()));
}

TEST(a_caller_can_keep_an_error)
{
    assert_success(FLAG_Status_keep(FLAG_SUCCESS, 5, "nothing"));
    assert_string_equal(FLAG_Status_message(), "");
    FLAG_Status_keep(FLAG_ERROR_SINGULAR, 7, "mine: 100%s");
    assert_int_equal(FLAG_Status_keep(FLAG_ERROR_FILE, 0, "later"), FLAG_ERROR_FILE);
    assert_int_equal(FLAG_Status(), FLAG_ERROR_SINGULAR);
    assert_that(FLAG_Status_index() == 7 && FLAG_Status_member() == -1);
    assert_error(FLAG_Status(), FLAG_ERROR_SINGULAR, "mine: 100%s");
    assert_error(FLAG_Status_keep(FLAG_ERROR_MEMORY, 0, NULL), FLAG_ERROR_MEMORY, "little memory");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(one_rank_solves),
        library_test(two_ranks_solve_and_share_their_errors),
        library_test(four_ranks_solve_and_share_their_errors),
        library_test(the_program_solves_and_checks),
        library_test(the_program_explains_its_usage),
        library_test(the_example_runs),
        library_test(the_library_exports_what_its_header_declares_and_needs_no_engine),
        library_test(an_installed_copy_serves_a_users_program),
        library_test(a_caller_can_keep_an_error),
    };
    return RUN_TESTS(tests, argc, argv);
}
