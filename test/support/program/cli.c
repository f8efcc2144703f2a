#include "cli.h"

#include <math.h>

static void release_json(void *value)
{
    json_decref(value);
}

cli_result cli(int status, const char *format, ...)
{
    char line[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    describe_case("%s", line);

    const char *messages = scratch_path(".messages");
    const shell_result ran =
        shell(scratch_text("cd '%s' && PATH='%s':'%s':$PATH && { %s; } 2>'%s'", scratch_path(""),
                           build_path("bin"), build_path("drivers"), line, messages));
    const cli_result result = {ran.output, file_text(messages), json_loads(ran.output, 0, NULL)};
    scratch_defer(release_json, result.json);
    if (ran.status != status)
        fail_case("the status is %d, not %d: %s", ran.status, status, result.messages);
    return result;
}

void assert_refused(const char *line, const char *cause)
{
    const cli_result result = cli(2, "export FLAG_BACKEND=host; %s", line);
    assert_string_equal(result.output, "");
    assert_contains(result.messages, cause);
}

const char *text_of(const json_t *object, const char *key)
{
    if (!json_is_string(json_object_get(object, key)))
        fail_case("%s is not a text", key);
    return json_string_value(json_object_get(object, key));
}

double number_of(const json_t *object, const char *key)
{
    if (!json_is_number(json_object_get(object, key)))
        fail_case("%s is not a number", key);
    return json_number_value(json_object_get(object, key));
}

bool truth_of(const json_t *object, const char *key)
{
    if (!json_is_boolean(json_object_get(object, key)))
        fail_case("%s is not true or false", key);
    return json_is_true(json_object_get(object, key));
}

bool is_null(const json_t *object, const char *key)
{
    return json_is_null(json_object_get(object, key));
}

void assert_derived(double value, double expected)
{
    assert_that(fabs(value / expected - 1) < 1e-12);
}

const char *column_of(const json_t *rows, const char *key)
{
    const char *column = "";
    assert_that(json_array_size(rows) > 0);
    for (size_t k = 0; k < json_array_size(rows); k++) {
        const json_t *row = json_array_get(rows, k);
        if (json_is_number(json_object_get(row, key)))
            column = scratch_text("%s %g", column, number_of(row, key));
        else
            column = scratch_text("%s %s", column, is_null(row, key) ? "-" : text_of(row, key));
    }
    return column + 1;
}

const json_t *passed_rows(const json_t *rows, size_t count)
{
    assert_int_equal(json_array_size(rows), count);
    for (size_t k = 0; k < count; k++) {
        const json_t *row = json_array_get(rows, k);
        assert_that(truth_of(row, "passed") && number_of(row, "residual") < 30);
    }
    return rows;
}

const char *lapack_of(const char *code)
{
    require_program("cc");
    scratch_file("lapack.c",
                 scratch_text("#include <math.h>\n#define A(i, j) a[(i) + (j) * *ld]\n%s", code));
    cli(0, "cc -O1 -shared -fPIC lapack.c -lm -o lapack.so");
    return "FLAG_LAPACK=./lapack.so FLAG_BACKEND=host";
}
