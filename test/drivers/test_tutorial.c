/* doc/tutorial.md, followed from top to bottom in an empty folder. */
#include <stdlib.h>

#include "support/program/cli.h"

typedef struct reader {
    const char *printed; /* by the last command */
    int commands, files, quotations;
} reader;

/* Copies the text up to `end`, and moves past that. */
static const char *take_until(const char **text, const char *end)
{
    const char *first = *text, *last = strstr(first, end);
    assert_that(last != NULL);
    *text = last + strlen(end);
    return scratch_text("%.*s", (int)(last - first), first);
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* At small sizes, unless it draws. */
static void run_command(reader *r, const char *line)
{
    const bool times = !starts_with(line, "flag new") && !strstr(line, "--steps");
    const char *sizes = strstr(line, " -n ");
    if (times && sizes)
        line = scratch_text("%.*s%s", (int)(sizes - line), line,
                            sizes + strlen(" -n ") + strcspn(sizes + strlen(" -n "), " "));
    const cli_result result =
        cli(strstr(line, "try wrong/") ? 1 : 0, "export FLAG_TUNING=tables; %s%s", line,
            times && starts_with(line, "flag") ? " -n 24" : "");
    r->printed = scratch_text("%s%s", result.messages, result.output);
    r->commands++;
}

/* The code replaces the file that the last command wrote. That of a variant keeps its loop. */
static void edit_file(reader *r, const char *code)
{
    assert_that(starts_with(r->printed, "Wrote "));
    const char *rest = r->printed + strlen("Wrote "), *name = take_until(&rest, ".c");
    scratch_file("edited", scratch_text("%s\n", code));
    if (!strstr(code, "FLAG_Operation"))
        assert_string_equal(
            cli(0, "sed '\\,/\\*,,\\,\\*/,d' %s.c | grep -vxFf edited; true", name).output, "");
    cli(0, "mv edited %s.c", name);
    r->files++;
}

/* The digits may differ on a GPU. */
static void check_quotation(reader *r, const char *text)
{
    if (!on_gpu())
        assert_contains(r->printed, text);
    r->quotations++;
}

TEST(each_step_does_what_the_page_says)
{
    require_program("cc");
    require_program("gnuplot");
    const char *page = file_text("doc/tutorial.md");
    reader r = {.printed = ""};
    for (const char *text = page; *text;) {
        const char *line = take_until(&text, "\n");
        if (starts_with(line, "    flag ") || starts_with(line, "    mkdir "))
            run_command(&r, line + strlen("    "));
        else if (strcmp(line, "```c") == 0)
            edit_file(&r, take_until(&text, "\n```\n"));
        else if (strcmp(line, "```") == 0)
            check_quotation(&r, take_until(&text, "\n```\n"));
    }
    assert_that(r.commands > 0 && r.files > 0 && r.quotations > 0);
    assert_contains(file_text(scratch_path("left.svg")), "left");
    assert_contains(file_text(scratch_path("ldlt.svg")), "right");
    assert_contains(cli(0, "cat tables/*.txt").output, "chol/left");
    assert_contains(cli(0, "cat tables/*.txt").output, "ldlt/right");

    const char *count = cli(0, "cat ldlt.c right.c | grep -vc '^$\\|^/\\*\\|\\*/$'").output;
    const long lines = strtol(count, NULL, 10);
    assert_that(lines < 60);
    assert_contains(page, scratch_text("The two files have %ld lines of code", lines));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(each_step_does_what_the_page_says),
    };
    return RUN_TESTS(tests, argc, argv);
}
