/* What a user's compiler and linker see: the headers, and the names in libflag.so. */
#include <string.h>
#include <unistd.h>

#include "support/harness.h"
#include "support/program/shell.h"
#include "support/scratch.h"

/* The output of a command that must succeed. A machine without the tool skips the test. */
static const char *output_of(const char *tool, const char *arguments)
{
    if (shell(scratch_text("command -v %s", tool)).status != 0)
        skip();
    const shell_result result = shell(scratch_text("exec 2>&1; %s %s", tool, arguments));
    if (result.status != 0)
        fail_case("%s %s\n%s", tool, arguments, result.output);
    return result.output;
}

static const char *library(void)
{
    return build_path("lib/libflag.so");
}

TEST(the_library_has_a_soname_and_needs_no_lapack)
{
    const char *dynamic = output_of("readelf", scratch_text("--dynamic '%s'", library()));
    assert_non_null(strstr(dynamic, "soname: [libflag.so.0]"));
    assert_null(strstr(dynamic, "libcu")); /* cuBLAS loads on demand, and cuSOLVER never */
    assert_null(strstr(dynamic, "libflame"));
    assert_null(strstr(dynamic, "libblis"));
}

TEST(the_library_exports_what_the_headers_declare_and_nothing_else)
{
    const char *exported = output_of(
        "nm", scratch_text("--dynamic --defined-only '%s' | cut -d ' ' -f 3 | sort", library()));
    const char *declared =
        output_of("sed", "-n 's/^FLAG_API [^(]*\\(FLAG_[A-Za-z0-9_]*\\)(.*/\\1/p' "
                         "include/flag/*.h | sort");
    assert_non_null(strstr(exported, "FLAG_Init\n"));
    assert_string_equal(exported, declared);
}

/* A released name is a promise, so the list in test/exports.txt may only grow. */
TEST(the_libraries_export_the_listed_names)
{
    static const char *const libraries[] = {"libflag.so", "libflag_lapack.so", "libflag_mpi.so"};
    for (size_t k = 0; k < COUNT(libraries); k++) {
        const char *path = build_path(scratch_text("lib/%s", libraries[k]));
        if (strstr(libraries[k], "mpi") != NULL && access(path, F_OK) != 0)
            continue;
        const char *exported = output_of(
            "nm", scratch_text("--dynamic --defined-only '%s' | cut -d ' ' -f 3 | sort", path));
        const char *listed =
            output_of("sed", scratch_text("-n 's/^%s //p' test/exports.txt | sort", libraries[k]));
        assert_that(*listed != '\0');
        assert_string_equal(exported, listed);
    }
}

#define STRICTLY "-Wall -Wextra -Wpedantic -Werror -Iinclude "

TEST(each_header_compiles_alone_as_c11)
{
    assert_string_equal(
        output_of(
            "cc", STRICTLY
            "-std=c11 -fsyntax-only -x c include/flag.h include/flag/*.h include/flag/flame/*.h"),
        "");
}

TEST(the_headers_include_nothing_of_the_backends)
{
    const char *files = output_of("cc", "-Iinclude -M include/flag.h");
    assert_non_null(strstr(files, "flag/blas.h"));
    assert_null(strstr(files, "cuda"));
    assert_null(strstr(files, "blis"));
    assert_null(strstr(files, "FLAME"));
}

TEST(cpp_calls_the_functions_by_their_c_names)
{
    const char *assembly = output_of(
        "c++", STRICTLY "-std=c++11 -S -o - -x c++ - <<END\n"
                        "#include <flag.h>\n#include <flag/flame/FLAME.h>\n"
                        "FLAG_Error halve(FLAG_Obj A) { return FLAG_Scal(FLAG_ONE_HALF, A); }\n"
                        "END\n");
    assert_non_null(strstr(assembly, "\tFLAG_Scalar"));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_library_has_a_soname_and_needs_no_lapack),
        cmocka_unit_test(the_library_exports_what_the_headers_declare_and_nothing_else),
        cmocka_unit_test(the_libraries_export_the_listed_names),
        cmocka_unit_test(each_header_compiles_alone_as_c11),
        cmocka_unit_test(the_headers_include_nothing_of_the_backends),
        cmocka_unit_test(cpp_calls_the_functions_by_their_c_names),
    };
    return RUN_TESTS(tests, argc, argv);
}
