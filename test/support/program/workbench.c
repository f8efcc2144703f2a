#include "workbench.h"

void edit_variant(const char *old, const char *replacement)
{
    const char *text = file_text(scratch_path("v.c"));
    assert_contains(text, old);
    const char *at = strstr(text, old);
    scratch_file("v.c",
                 scratch_text("%.*s%s%s", (int)(at - text), text, replacement, at + strlen(old)));
}

void write_variant(const char *arguments, const char *updates)
{
    require_program("cc");
    cli(0, "rm -f v.c && flag new %s v", arguments);
    edit_variant("/* The updates", scratch_text("%s /* The updates", updates));
    edit_variant("#include", "#include <stdlib.h>\n#include");
}

cli_result try_variant(int status, const char *options)
{
    const char *list = "mkdir -p tmp && find . | sort", *before = cli(0, "%s", list).output;
    const cli_result result = cli(status, "TMPDIR=$PWD/tmp flag try v.c --json %s", options);
    assert_that(status == 2 ? !*result.output : json_is_array(result.json));
    assert_string_equal(cli(0, "%s", list).output, before);
    return result;
}

const json_t *try_faulty_variant(const char *options, const char *fault, int n)
{
    const cli_result result = try_variant(1, options);
    const json_t *row = json_array_get(result.json, json_array_size(result.json) - 1);
    describe_case("%s", result.messages);
    assert_that(!truth_of(row, "passed") && !truth_of(row, "builtin"));
    assert_that(strcmp(text_of(row, "fault"), fault) == 0);
    assert_that(number_of(row, "n") == n);
    assert_contains(result.messages, text_of(row, "message"));
    return row;
}
