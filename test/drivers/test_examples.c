/* The code that people learn from: the examples, and the C blocks of the README. */
#include <dlfcn.h>
#include <glob.h>
#include <libgen.h>

#include "support/element.h"
#include "support/factor/cholesky.h"
#include "support/program/cli.h"

/* Copies the text from the next `open` to the `close` after it, and moves past that. Gives NULL if
   there is no further one. */
static const char *next_between(const char **text, const char *open, const char *close)
{
    const char *first = strstr(*text, open);
    if (first == NULL)
        return NULL;
    first += strlen(open);
    *text = strstr(first, close);
    assert_that(*text != NULL);
    return scratch_text("%.*s", (int)(*text - first), first);
}

static const char *source_of(const char *path)
{
    const char *text = file_text(path);
    if (text == NULL)
        fail_case("there is no %s", path);
    return text;
}

static void release_paths(void *paths)
{
    globfree(paths);
}

TEST(each_example_prints_what_its_last_comment_says)
{
    glob_t *sources = scratch_memory(sizeof *sources);
    assert_that(
        glob(on_gpu() ? "drivers/examples/*.c*" : "drivers/examples/*.c", 0, NULL, sources) == 0);
    scratch_defer(release_paths, sources);
    for (size_t k = 0; k < sources->gl_pathc; k++) {
        const char *text = source_of(sources->gl_pathv[k]), *name = basename(sources->gl_pathv[k]);
        const char *promised = next_between(&text, "/* Output:\n", "*/");
        const cli_result run =
            cli(0, "'%s/%.*s'", build_path("examples"), (int)strcspn(name, "."), name);
        assert_that(promised != NULL && *promised != '\0');
        assert_string_equal(run.output, promised);
        assert_string_equal(run.messages, "");
    }
}

/* Returns the path of the result. */
static const char *compile(const char *code, const char *flags, const char *result)
{
    require_program("cc");
    must_run("cc -std=c11 -Wall -Wextra -Werror -Iinclude -Iinclude/flag/flame %s %s '%s' -o '%s' "
             "-L'%s' -Wl,-rpath,'%s' -lflag 2>&1",
             SANITIZER_FLAGS, flags, scratch_file("block.c", code), scratch_path(result),
             build_path("lib"), build_path("lib"));
    return scratch_path(result);
}

static void release_library(void *handle)
{
    dlclose(handle);
}

/* The block's own function is loaded, even where libflag has one of the same name. */
static void check_variant(const char *code, const char *library)
{
    const char *rest = code, *name = next_between(&rest, "FLAG_Error ", "(");
    void *handle = dlopen(compile(code, "-shared -fPIC", library), RTLD_NOW);
    assert_that(name != NULL && handle != NULL);
    scratch_defer(release_library, handle);
    const method how = {name, .blocked = (FLAG_Error(*)(FLAG_Obj, FLAG_Dim))dlsym(handle, name)};
    FOR_EACH_TYPE (type)
        FOR_EACH_UPLO (uplo) {
            const operand *A = place(type, ODD_COLUMNS, positive_definite(uplo, 29));
            assert_success(apply(&how, uplo, A->view, 8));
            check_factor(uplo, A, 29);
        }
}

/* A block is a program, which must succeed, or else a blocked variant of Cholesky. Returns what the
   programs print. */
static const char *check_blocks(const char *page)
{
    const char *text = source_of(page), *printed = "";
    int count = 0;
    for (const char *code; (code = next_between(&text, "```c\n", "```")) != NULL; count++) {
        if (strstr(code, "int main(") != NULL)
            printed =
                scratch_text("%s%s", printed, cli(0, "'%s'", compile(code, "", "program")).output);
        else
            check_variant(code, scratch_text("variant%d.so", count));
    }
    assert_that(count > 0);
    return printed;
}

TEST(the_readme_solves_its_system)
{
    assert_string_equal(check_blocks("README.md"), "x = [\n1\n2\n]\n");
}

TEST(the_readme_shows_variant_3_as_it_is)
{
    assert_that(strstr(source_of("README.md"), source_of("variants/chol/chol_blk_var3.c")) != NULL);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(each_example_prints_what_its_last_comment_says),
        library_test(the_readme_solves_its_system),
        library_test(the_readme_shows_variant_3_as_it_is),
    };
    return RUN_TESTS(tests, argc, argv);
}
