#include "files.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "shell.h"
#include "support/harness.h"
#include "support/scratch.h"

static char *folder;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(void *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    folder = NULL;
}

const char *scratch_path(const char *name)
{
    if (folder == NULL) {
        const char *parent = getenv("TMPDIR");
        folder = mkdtemp(scratch_text("%s/flag-test-XXXXXX", parent ? parent : "/tmp"));
        assert_that(folder != NULL);
        scratch_defer(remove_folder, folder);
    }
    return scratch_text("%s/%s", folder, name);
}

const char *scratch_file(const char *name, const char *text)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "w");
    assert_that(file != NULL);
    fputs(text, file);
    assert_that(fclose(file) == 0);
    return path;
}

const char *file_text(const char *path)
{
    FILE *file = fopen(path, "r");
    if (file == NULL)
        return NULL;
    char *text = NULL;
    size_t capacity = 0;
    const bool empty = getdelim(&text, &capacity, '\0', file) <= 0;
    fclose(file);
    scratch_defer(free, text);
    return empty ? "" : text;
}

const char *data_path(const char *relative)
{
    const char *named = getenv("FLAG_TEST_DATA"), *data = named ? named : "../shared/data";
    if (access(data, R_OK) != 0)
        skip();
    const char *path = scratch_text("%s/%s", data, relative);
    const char *absolute = realpath(path, scratch_memory(PATH_MAX));
    if (absolute == NULL)
        fail_case("the data lack %s", path);
    return absolute;
}

static known_matrix parse_known(char *line)
{
    enum { NAME, M, N, NONZEROS, KL, KU, FROBENIUS, RANK, CONDITION, DEFINITE, LOG_DET, FIELDS };
    const char *path = data_path(scratch_text("mtx/%s", strsep(&line, ",")));
    double value[FIELDS] = {0};
    for (int k = M; k < FIELDS; k++) {
        assert_that(line != NULL);
        value[k] = strtod(strsep(&line, ","), NULL);
    }
    return (known_matrix){.path = path,
                          .m = (long)value[M],
                          .n = (long)value[N],
                          .nonzeros = (long)value[NONZEROS],
                          .kl = (long)value[KL],
                          .ku = (long)value[KU],
                          .frobenius = value[FROBENIUS],
                          .log_determinant = value[LOG_DET],
                          .positive_definite = value[DEFINITE] == 1};
}

const known_matrix *known_matrices(void)
{
    enum { MOST = 64 };
    const char *table = file_text(data_path("mtx/reference.csv"));
    assert_that(table != NULL);
    known_matrix *known = scratch_memory((MOST + 1) * sizeof *known);

    char *rest = NULL;
    int count = 0;
    strtok_r(scratch_text("%s", table), "\r\n", &rest); /* the header */
    for (char *line; (line = strtok_r(NULL, "\r\n", &rest)) != NULL; count++) {
        assert_that(count < MOST);
        known[count] = parse_known(line);
    }
    assert_that(count > 0);
    return known;
}

const char *must_run(const char *format, ...)
{
    char command[8192];
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);
    assert_that(length < (int)sizeof command);

    const shell_result result = shell(scratch_text("{ %s; } 2>&1", command));
    if (result.status != 0)
        fail_case("%s ended with status %d: %s", command, result.status, result.output);
    return result.output;
}

void require_program(const char *name)
{
    if (shell(scratch_text("command -v %s", name)).status != 0)
        skip();
}
