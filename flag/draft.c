#include "draft.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

/* ---- Where a path leads ---- */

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

/* With its last slash. */
static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

/* The name of a file that is yet to be made, behind any symbolic links. */
static int name_new_file(const char *path, char name[static PATH_MAX])
{
    char target[PATH_MAX];
    for (int links = 0, kept = 0; links <= MOST_LINKS; links++) {
        if (snprintf(name + kept, (size_t)(PATH_MAX - kept), "%s", path) >= PATH_MAX - kept)
            return ENAMETOOLONG;
        const ssize_t length = readlink(name, target, sizeof target - 1);
        if (length < 0)
            return name[0] == '\0' ? ENOENT : name[folder_length(name)] == '\0' ? EISDIR : 0;
        target[length] = '\0';
        kept = target[0] == '/' ? 0 : folder_length(name);
        path = target;
    }
    return ELOOP;
}

/* `destination` stays empty for what is written directly, and `old` zero if there is nothing. */
static int locate(const char *path, char destination[static PATH_MAX], struct stat *old)
{
    if (stat(path, old) != 0)
        return errno == ENOENT ? name_new_file(path, destination) : errno;
    if (S_ISDIR(old->st_mode))
        return EISDIR;
    if (access(path, W_OK) != 0 || (S_ISREG(old->st_mode) && !realpath(path, destination)))
        return errno;
    return 0;
}

int flag_draft_check(const char *path)
{
    char folder[PATH_MAX] = "";
    const int cause = standard_stream(path) ? 0 : locate(path, folder, &(struct stat){0});
    if (cause != 0 || folder[0] == '\0')
        return cause;
    folder[folder_length(folder)] = '\0';
    return access(folder[0] != '\0' ? folder : ".", W_OK) == 0 ? 0 : errno;
}

/* ---- Writing ---- */

/* Makes a new file in the destination's folder. Returns its descriptor, or -1 with errno set. */
static int create_temporary(flag_draft *draft)
{
    int descriptor = -1;
    unsigned attempt = 0;
    do {
        if (snprintf(draft->temporary, PATH_MAX, "%.*s.flag-%d-%u.tmp",
                     folder_length(draft->destination), draft->destination, (int)getpid(),
                     attempt++) >= PATH_MAX)
            errno = ENAMETOOLONG;
        else
            descriptor = open(draft->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (descriptor < 0 && errno == EEXIST);

    if (descriptor < 0)
        draft->temporary[0] = '\0';
    return descriptor;
}

/* Likewise. A new file takes the permissions of the one that it replaces. */
static int open_descriptor(flag_draft *draft, const char *path)
{
    FILE *const standard = standard_stream(path);
    if (standard != NULL)
        return fflush(standard) == 0 ? fcntl(fileno(standard), F_DUPFD_CLOEXEC, 0) : -1;

    struct stat old = {0};
    errno = locate(path, draft->destination, &old);
    if (errno != 0)
        return -1;
    if (draft->destination[0] == '\0')
        return open(path, O_WRONLY | O_CLOEXEC);
    const int descriptor = create_temporary(draft);
    if (descriptor >= 0 && S_ISREG(old.st_mode))
        fchmod(descriptor, old.st_mode & ACCESSPERMS);
    return descriptor;
}

int flag_draft_open(flag_draft *draft, const char *path)
{
    *draft = (flag_draft){0};
    draft->descriptor = open_descriptor(draft, path);

    /* zlib closes a descriptor of its own, and the first stays open for fsync. */
    const int copy = draft->descriptor < 0 ? -1 : fcntl(draft->descriptor, F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        return errno;
    const char *suffix = strrchr(path, '.');
    draft->file = gzdopen(copy, suffix && strcmp(suffix, ".gz") == 0 ? "w" : "wT");
    if (draft->file != NULL)
        return 0;
    close(copy);
    return ENOMEM;
}

static int close_file(gzFile file)
{
    int written = Z_OK;
    gzerror(file, &written);
    if (gzclose(file) == Z_OK && written == Z_OK)
        return 0;
    return errno != 0 ? errno : EIO;
}

int flag_draft_close(flag_draft *draft, bool keep)
{
    const bool is_temporary = draft->temporary[0] != '\0';
    int cause = draft->file != NULL ? close_file(draft->file) : 0;
    if (is_temporary && keep && cause == 0 &&
        (fsync(draft->descriptor) != 0 || rename(draft->temporary, draft->destination) != 0))
        cause = errno;
    if (is_temporary && (!keep || cause != 0))
        unlink(draft->temporary);
    if (draft->descriptor >= 0)
        close(draft->descriptor);
    return cause;
}
