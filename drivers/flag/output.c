#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "program.h"

/* Where the path leads, so that a symbolic link stays one. */
static void resolve(const char *path, char target[static PATH_MAX])
{
    if (!realpath(path, target) && snprintf(target, PATH_MAX, "%s", path) >= PATH_MAX)
        refuse("cannot write %s: %s", path, strerror(ENAMETOOLONG));
}

static bool are_one_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* A name such as /dev/stdout may lead to a file that the shell opened to append to. */
static FILE *standard_stream(const char *path)
{
    struct stat named, standard;
    if (strcmp(path, "-") == 0)
        return stdout;
    for (int k = STDOUT_FILENO; k <= STDERR_FILENO; k++)
        if (stat(path, &named) == 0 && fstat(k, &standard) == 0 && are_one_file(&named, &standard))
            return k == STDOUT_FILENO ? stdout : stderr;
    return NULL;
}

static void spare_input(const char *option, const char *path, const char *input)
{
    struct stat written, source;
    const bool found =
        strcmp(input, "-") == 0 ? fstat(STDIN_FILENO, &source) == 0 : stat(input, &source) == 0;
    if (found && S_ISREG(source.st_mode) && stat(path, &written) == 0 &&
        are_one_file(&written, &source))
        refuse("%s: %s is the input, which would be lost", option, path);
}

bool output_is_piped(const char *path, Format format)
{
    const bool piped = path && strcmp(path, "-") == 0;
    if (piped && format == FORMAT_JSON)
        refuse("-o - and --json both ask for standard output");
    return piped;
}

void output_check(const char *option, const char *path, const char *input)
{
    if (!*path || strcmp(path, "-") == 0)
        refuse("%s needs the name of a file", option);
    if (input)
        spare_input(option, path, input);
    if (standard_stream(path))
        return;
    struct stat file;
    const bool exists = stat(path, &file) == 0;
    if (exists ? S_ISDIR(file.st_mode) : path[strlen(path) - 1] == '/')
        refuse("%s: cannot write %s: %s", option, path, strerror(EISDIR));

    char target[PATH_MAX];
    resolve(path, target);
    const bool in_place = exists && !S_ISREG(file.st_mode);
    if ((exists && access(path, W_OK) != 0) || (!in_place && access(dirname(target), W_OK) != 0))
        refuse("%s: cannot write %s: %s", option, path, strerror(errno));
}

static bool write_and_close(int descriptor, const char *path, const char *bytes, size_t count)
{
    const char *suffix = strrchr(path, '.');
    gzFile file = gzdopen(descriptor, suffix && strcmp(suffix, ".gz") == 0 ? "w" : "wT");
    if (!file)
        return false;
    const bool written = gzfwrite(bytes, 1, count, file) == count;
    return gzclose(file) == Z_OK && written;
}

static mode_t mode_of_new_files(void)
{
    const mode_t mask = umask(0);
    umask(mask);
    return DEFFILEMODE & ~mask;
}

static void replace(const char *path, mode_t mode, const char *bytes, size_t count)
{
    char target[PATH_MAX], draft[PATH_MAX + sizeof ".XXXXXX"];
    resolve(path, target);
    snprintf(draft, sizeof draft, "%s.XXXXXX", target);
    const int descriptor = mkstemp(draft);
    if (descriptor < 0)
        refuse("cannot write %s: %s", path, strerror(errno));

    if (!write_and_close(descriptor, path, bytes, count) || chmod(draft, mode) != 0 ||
        rename(draft, target) != 0) {
        const int cause = errno;
        unlink(draft);
        refuse("cannot write %s: %s", path, strerror(cause));
    }
}

void output_write(const char *path, const char *bytes, size_t count)
{
    struct stat file;
    FILE *const standard = standard_stream(path);
    if (standard)
        fwrite(bytes, 1, count, standard);
    else if (stat(path, &file) != 0)
        replace(path, mode_of_new_files(), bytes, count);
    else if (S_ISREG(file.st_mode))
        replace(path, file.st_mode & ACCESSPERMS, bytes, count);
    else if (!write_and_close(open(path, O_WRONLY | O_CLOEXEC), path, bytes, count))
        refuse("cannot write %s: %s", path, strerror(errno));
}
