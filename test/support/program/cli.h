/* Running the flag program, and reading its JSON. */
#ifndef TEST_CLI_H
#define TEST_CLI_H

#include <jansson.h>
#include <string.h>

#include "files.h"
#include "shell.h"
#include "support/harness.h"
#include "support/scratch.h"

typedef struct cli_result {
    const char *output, *messages;
    json_t *json; /* NULL unless the output is JSON */
} cli_result;

/* Runs a command line in the folder of scratch_path, with the built programs on the PATH. It must
   exit with `status`. */
cli_result cli(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The line exits with 2 on the host backend, prints no result, and has `cause` in its message. */
void assert_refused(const char *line, const char *cause);

/* Members of an object, which must be there with that type. */
const char *text_of(const json_t *object, const char *key);
double number_of(const json_t *object, const char *key);
bool truth_of(const json_t *object, const char *key);
bool is_null(const json_t *object, const char *key);

/* For a figure that a row derives from others. */
void assert_derived(double value, double expected);

/* One member of each row, with spaces between. Null is "-". */
const char *column_of(const json_t *rows, const char *key);

/* Returns the rows, which must be that many and have all passed their checks. */
const json_t *passed_rows(const json_t *rows, size_t count);

/* Builds a LAPACK from C code, in which A(i, j) is an element of the arguments `a` and `ld`.
   Returns the variables that make it the peer. */
const char *lapack_of(const char *code);

#endif
