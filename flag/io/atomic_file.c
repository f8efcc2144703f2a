#include "atomic_file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40, COPY_BYTES = 1 << 30 };

/* ---- Where a path leads ---- */

static bool are_same(const struct stat *a, const struct stat *b)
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
        if (stat(path, &named) == 0 && fstat(k, &standard) == 0 && are_same(&named, &standard))
            return k == STDOUT_FILENO ? stdout : stderr;
    return NULL;
}

/* With its last slash. */
static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

static void name_folder(const char *path, char folder[static PATH_MAX])
{
    snprintf(folder, PATH_MAX, "%.*s.", folder_length(path), path);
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

int flag_atomic_file_check(const char *path)
{
    char destination[PATH_MAX] = "", folder[PATH_MAX];
    const int cause = standard_stream(path) ? 0 : locate(path, destination, &(struct stat){0});
    if (cause != 0 || destination[0] == '\0')
        return cause;
    name_folder(destination, folder);
    return access(folder, W_OK) == 0 ? 0 : errno;
}

/* Finds a regular file and gives "", or finds the folder of a new one and gives its name there. */
static const char *identify(const char *path, struct stat *found, char name[static PATH_MAX])
{
    if (stat(path, found) == 0)
        return S_ISREG(found->st_mode) ? "" : NULL;
    if (name_new_file(path, name) != 0)
        return NULL;
    char folder[PATH_MAX];
    name_folder(name, folder);
    return stat(folder, found) == 0 ? name + folder_length(name) : NULL;
}

bool flag_atomic_file_same_file(const char *one, const char *other)
{
    struct stat found[2];
    char names[2][PATH_MAX];
    const char *a = identify(one, &found[0], names[0]), *b = identify(other, &found[1], names[1]);
    return a != NULL && b != NULL && are_same(&found[0], &found[1]) && strcmp(a, b) == 0;
}

/* ---- Files without a name, which vanish with the process however it ends ---- */

/* Signals wait while there is a temporary name. Returns the mask to restore. */
static sigset_t block_signals(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    return before;
}

/* Gives the file `source` a new name, or makes a file of that name. Returns -1 with errno set if
   it fails, and otherwise 0 or the new file's descriptor. */
typedef int maker(const char *name, int source);

static int make_link(const char *name, int source)
{
    char self[32];
    snprintf(self, sizeof self, "/proc/self/fd/%d", source);
    return linkat(AT_FDCWD, self, AT_FDCWD, name, AT_SYMLINK_FOLLOW);
}

static int make_empty(const char *name, int source)
{
    (void)source;
    return open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
}

/* Does so under a name that is free in the destination's folder. */
static int make_temporary(const flag_atomic_file *atomic, maker *make, char name[static PATH_MAX])
{
    int made = -1;
    unsigned attempt = 0;
    do {
        if (snprintf(name, PATH_MAX, "%.*s.flag-%d-%u.tmp", folder_length(atomic->destination),
                     atomic->destination, (int)getpid(), attempt++) >= PATH_MAX)
            errno = ENAMETOOLONG;
        else
            made = make(name, atomic->descriptor);
    } while (made < 0 && errno == EEXIST);
    return made;
}

/* Returns a descriptor, or -1 with errno set. Some file systems, such as NFS, lack O_TMPFILE. */
static int create_unnamed(const flag_atomic_file *atomic)
{
    char name[PATH_MAX];
    name_folder(atomic->destination, name);
    int descriptor = open(name, O_TMPFILE | O_RDWR | O_CLOEXEC, DEFFILEMODE);
    if (descriptor >= 0)
        return descriptor;

    const sigset_t before = block_signals();
    descriptor = make_temporary(atomic, make_empty, name);
    if (descriptor >= 0)
        unlink(name);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return descriptor;
}

/* With its permissions. Closes the copy. */
static int copy_file(int source, int copy)
{
    struct stat file;
    if (fstat(source, &file) == 0)
        fchmod(copy, file.st_mode & ACCESSPERMS);
    off_t done = 0;
    ssize_t sent = 1;
    while (sent > 0)
        sent = sendfile(copy, source, &done, COPY_BYTES);
    const int cause = sent == 0 && fsync(copy) == 0 ? 0 : errno;
    close(copy);
    return cause;
}

/* A link cannot replace a file, and a file that has lost its name can only be copied. */
static int put_in_place(const flag_atomic_file *atomic)
{
    if (make_link(atomic->destination, atomic->descriptor) == 0)
        return 0;
    char name[PATH_MAX];
    int cause = 0;
    if (make_temporary(atomic, make_link, name) != 0) {
        const int copy = make_temporary(atomic, make_empty, name);
        if (copy < 0)
            return errno;
        cause = copy_file(atomic->descriptor, copy);
    }
    if (cause == 0 && rename(name, atomic->destination) != 0)
        cause = errno;
    if (cause != 0)
        unlink(name);
    return cause;
}

/* ---- Writing ---- */

/* Returns -1 with errno set if it fails. A file takes the permissions of the one it replaces. */
static int open_descriptor(flag_atomic_file *atomic, const char *path)
{
    FILE *const standard = standard_stream(path);
    if (standard != NULL)
        return fflush(standard) == 0 ? fcntl(fileno(standard), F_DUPFD_CLOEXEC, 0) : -1;

    struct stat old = {0};
    errno = locate(path, atomic->destination, &old);
    if (errno != 0)
        return -1;
    if (atomic->destination[0] == '\0')
        return open(path, O_WRONLY | O_CLOEXEC);
    const int descriptor = create_unnamed(atomic);
    if (descriptor >= 0 && S_ISREG(old.st_mode))
        fchmod(descriptor, old.st_mode & ACCESSPERMS);
    return descriptor;
}

int flag_atomic_file_open(flag_atomic_file *atomic, const char *path)
{
    *atomic = (flag_atomic_file){0};
    atomic->descriptor = open_descriptor(atomic, path);

    /* zlib closes a descriptor of its own, and the first keeps the file. */
    const int copy = atomic->descriptor < 0 ? -1 : fcntl(atomic->descriptor, F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        return errno;
    const char *suffix = strrchr(path, '.');
    atomic->file = gzdopen(copy, suffix && strcmp(suffix, ".gz") == 0 ? "w" : "wT");
    if (atomic->file != NULL)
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

static int commit(const flag_atomic_file *atomic)
{
    if (fsync(atomic->descriptor) != 0)
        return errno;
    const sigset_t before = block_signals();
    const int cause = put_in_place(atomic);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return cause;
}

int flag_atomic_file_close(flag_atomic_file *atomic, bool keep)
{
    int cause = atomic->file != NULL ? close_file(atomic->file) : 0;
    if (keep && cause == 0 && atomic->destination[0] != '\0')
        cause = commit(atomic);
    if (atomic->descriptor >= 0)
        close(atomic->descriptor);
    return cause;
}
