#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "status.h"

static FLAG_Error fail(const flag_output *output, const char *cause)
{
    return flag_fail(FLAG_ERROR_FILE, output->call, "cannot write %s: %s", output->name, cause);
}

/* Makes a new file in the destination's folder. Returns its descriptor, or -1 with errno set. */
static int create_temporary(flag_output *output)
{
    const char *slash = strrchr(output->destination, '/');
    const int folder = slash ? (int)(slash - output->destination) + 1 : 0;
    int descriptor = -1;
    unsigned attempt = 0;
    do {
        if (snprintf(output->temporary, PATH_MAX, "%.*s.flag-%d-%u.tmp", folder,
                     output->destination, (int)getpid(), attempt++) >= PATH_MAX)
            errno = ENAMETOOLONG;
        else
            descriptor = open(output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (descriptor < 0 && errno == EEXIST);

    if (descriptor < 0)
        output->temporary[0] = '\0';
    return descriptor;
}

/* A name such as /dev/stdout may lead to a file that the shell opened to append to. */
static FILE *standard_stream(const char *path)
{
    struct stat named, standard;
    if (strcmp(path, "-") == 0)
        return stdout;
    for (int k = STDOUT_FILENO; k <= STDERR_FILENO; k++)
        if (stat(path, &named) == 0 && fstat(k, &standard) == 0 &&
            named.st_dev == standard.st_dev && named.st_ino == standard.st_ino)
            return k == STDOUT_FILENO ? stdout : stderr;
    return NULL;
}

static int open_descriptor(flag_output *output, const char *path)
{
    FILE *const standard = standard_stream(path);
    if (standard != NULL)
        return fflush(standard) == 0 ? fcntl(fileno(standard), F_DUPFD_CLOEXEC, 0) : -1;

    struct stat old;
    if (stat(path, &old) != 0) {
        if (errno != ENOENT)
            return -1;
        snprintf(output->destination, PATH_MAX, "%s", path);
        return create_temporary(output);
    }
    if (!S_ISREG(old.st_mode))
        return open(path, O_WRONLY | O_CLOEXEC);

    /* The new file takes the old one's permissions, and its place behind any symbolic link. */
    if (access(path, W_OK) != 0 || !realpath(path, output->destination))
        return -1;
    const int descriptor = create_temporary(output);
    if (descriptor >= 0)
        fchmod(descriptor, old.st_mode & ACCESSPERMS);
    return descriptor;
}

FLAG_Error flag_output_open(flag_output *output, const char *path, const char *call)
{
    *output = (flag_output){.call = call, .name = strcmp(path, "-") ? path : "standard output"};
    output->descriptor = open_descriptor(output, path);
    if (output->descriptor < 0)
        return fail(output, strerror(errno));

    /* zlib closes a descriptor of its own, and the first stays open for fsync. */
    const int copy = fcntl(output->descriptor, F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        return fail(output, strerror(errno));
    const char *suffix = strrchr(path, '.');
    output->file = gzdopen(copy, suffix && strcmp(suffix, ".gz") == 0 ? "w" : "wT");
    if (!output->file) {
        close(copy);
        return fail(output, strerror(ENOMEM));
    }
    return FLAG_SUCCESS;
}

FLAG_Error flag_output_close(flag_output *output, FLAG_Error outcome)
{
    const bool temporary = output->temporary[0] != '\0';
    if (output->file) {
        int written = Z_OK;
        gzerror(output->file, &written);
        if ((gzclose(output->file) != Z_OK || written != Z_OK) && !outcome)
            outcome = fail(output, strerror(errno));
    }
    if (temporary && !outcome &&
        (fsync(output->descriptor) != 0 || rename(output->temporary, output->destination) != 0))
        outcome = fail(output, strerror(errno));
    if (temporary && outcome)
        unlink(output->temporary);
    if (output->descriptor >= 0)
        close(output->descriptor);
    return outcome;
}
