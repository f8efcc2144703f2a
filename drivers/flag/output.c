#include "output.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "program.h"

/* Where the path leads, so that a symbolic link stays one. */
static void resolve(const char *path, char target[static PATH_MAX])
{
    if (!realpath(path, target) && snprintf(target, PATH_MAX, "%s", path) >= PATH_MAX)
        refuse("cannot write %s: %s", path, strerror(ENAMETOOLONG));
}

void output_check(const char *option, const char *path)
{
    if (!*path || strcmp(path, "-") == 0)
        refuse("%s needs the name of a file", option);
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

static bool write_and_close(FILE *file, const char *bytes, size_t count)
{
    if (!file)
        return false;
    const bool written = fwrite(bytes, 1, count, file) == count;
    return fclose(file) == 0 && written;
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

    if (!write_and_close(fdopen(descriptor, "w"), bytes, count) || chmod(draft, mode) != 0 ||
        rename(draft, target) != 0) {
        const int cause = errno;
        unlink(draft);
        refuse("cannot write %s: %s", path, strerror(cause));
    }
}

void output_write(const char *path, const char *bytes, size_t count)
{
    struct stat file;
    if (strcmp(path, "-") == 0)
        fwrite(bytes, 1, count, stdout);
    else if (stat(path, &file) != 0)
        replace(path, mode_of_new_files(), bytes, count);
    else if (S_ISREG(file.st_mode))
        replace(path, file.st_mode & ACCESSPERMS, bytes, count);
    else if (!write_and_close(fopen(path, "w"), bytes, count))
        refuse("cannot write %s: %s", path, strerror(errno));
}
