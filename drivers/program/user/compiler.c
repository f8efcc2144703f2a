#include "compiler.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/memory_file.h"
#include "core/program.h"

/* ---- Preparations ---- */

void build_require_readable(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0 || access(path, R_OK) != 0)
        refuse("cannot read %s: %s", path, strerror(errno));
    if (!S_ISREG(file.st_mode))
        refuse("cannot read %s: it is not a plain file", path);
    if (*path == '-' || *path == '@')
        refuse("the compiler would take %s for an option, so write ./%s", path, path);
}

/* The library that this program runs on. */
static char *runtime_path(void)
{
    Dl_info library;
    if (!dladdr(dlsym(RTLD_DEFAULT, "FLAG_Init"), &library))
        refuse("cannot find the library's file");
    return (char *)library.dli_fname;
}

/* The build tree has a copy of the headers where an installed tree has them. */
static void find_headers(Build *build)
{
    char *folder = program_relative_path("../include");
    if (access(folder, R_OK) != 0)
        refuse("cannot find FLAG's headers, which belong in %s", folder);
    text_print(&build->headers, "%s", folder);
    text_print(&build->flame_headers, "%s/flag/flame", folder);
    free(folder);
}

/* $CC may hold options too, with spaces between. */
static void start_command_line(Build *build)
{
    static const char spaces[] = " \t\n";
    const char *cc = getenv("CC");
    text_print(&build->cc, "%s", cc && cc[strspn(cc, spaces)] ? cc : "cc");
    char *rest = build->cc.bytes;
    for (char *word; (word = strtok_r(rest, spaces, &rest));) {
        if (build->words == MAX_CC_WORDS)
            refuse("CC has more than %d words", MAX_CC_WORDS);
        build->word[build->words++] = word;
    }

    char *const options[] = {
        "-fPIC", "-pipe", "-I", build->flame_headers.bytes, "-I", build->headers.bytes};
    memcpy(build->word + build->words, options, sizeof options);
    build->words += LENGTH(options);
}

/* While the folder exists, the signals that would end the program wait. */
static void open_folder(Build *build)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
    sigset_t blocked;
    sigemptyset(&blocked);
    for (size_t k = 0; k < LENGTH(endings); k++)
        sigaddset(&blocked, endings[k]);
    sigprocmask(SIG_BLOCK, &blocked, &build->signals);

    const char *named = getenv("TMPDIR"), *parent = named && *named ? named : P_tmpdir;
    text_print(&build->folder, "%s/flag-try-XXXXXX", parent);
    if (!mkdtemp(build->folder.bytes))
        refuse("cannot make a temporary folder in %s: %s", parent, strerror(errno));
    text_print(&build->library, "%s/user.so", build->folder.bytes);
}

/* Options in $CC may have added files of their own. */
static void close_folder(Build *build)
{
    DIR *folder = opendir(build->folder.bytes);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder)
        closedir(folder);
    rmdir(build->folder.bytes);
    sigprocmask(SIG_SETMASK, &build->signals, NULL);
}

void build_open(Build *build, Format format)
{
    signal(SIGCHLD, SIG_DFL); /* if it came ignored, there would be no exit status to wait for */
    *build = (Build){.format = format, .runtime = runtime_path()};
    find_headers(build);
    start_command_line(build);
    open_folder(build);
}

/* ---- The steps ---- */

/* What a compiler prints, and yet succeeds, is a warning. Closes the file. */
static void pass_on_messages(int file)
{
    const Text messages = memory_file_read(file, "the compiler's messages");
    fputs(messages.bytes, stderr);
    if (messages.length > 0)
        report_warning(messages.bytes);
    free(messages.bytes);
}

bool build_compile(Build *build, bool quiet, char *const *more)
{
    for (int k = 0; k == 0 || more[k - 1]; k++)
        build->word[build->words + k] = more[k];

    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    const int messages = build->format == FORMAT_JSON && !quiet ? memory_file_create(NULL) : -1;
    if (messages >= 0)
        posix_spawn_file_actions_adddup2(&streams, messages, STDERR_FILENO);
    if (quiet)
        posix_spawn_file_actions_addopen(&streams, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&streams, STDERR_FILENO, STDOUT_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &build->signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

    pid_t compiler = 0;
    int status = 0;
    const int error =
        posix_spawnp(&compiler, build->word[0], &streams, &attributes, build->word, environ);
    posix_spawn_file_actions_destroy(&streams);
    posix_spawnattr_destroy(&attributes);
    if (error)
        text_print(&build->failure, "cannot run the compiler %s: %s; name one in CC",
                   build->word[0], strerror(error));
    const bool succeeded = !error && waitpid(compiler, &status, 0) == compiler && status == 0;
    if (messages >= 0)
        pass_on_messages(messages);
    return succeeded;
}

/* The user's calls reach the user's functions, even those with a name that the library has too. */
bool build_link(Build *build, char *const *words, int count)
{
    char *const first[] = {
        "-Wall", "-O2", "-shared", "-Wl,-z,defs,-Bsymbolic", "-o", build->library.bytes};
    char *const last[] = {build->runtime, "-lm", NULL};
    char *more[LENGTH(first) + MAX_LINKED_WORDS + LENGTH(last)];
    memcpy(more, first, sizeof first);
    memcpy(more + LENGTH(first), words, (size_t)count * sizeof *words);
    memcpy(more + LENGTH(first) + count, last, sizeof last);
    return build_compile(build, false, more);
}

int build_close(Build *build, bool built)
{
    const int library = built ? open(build->library.bytes, O_RDONLY | O_CLOEXEC) : -1;
    if (built && library < 0)
        text_print(&build->failure, "the compiler made no library: %s", strerror(errno));
    close_folder(build);
    if (library < 0)
        refuse("%s", build->failure.bytes);

    free(build->library.bytes);
    free(build->folder.bytes);
    free(build->flame_headers.bytes);
    free(build->headers.bytes);
    free(build->cc.bytes);
    return library;
}

void *build_load(int library, const char *path)
{
    Text name = {0};
    text_print(&name, "/proc/self/fd/%d", library);
    void *loaded = dlopen(name.bytes, RTLD_NOW | RTLD_LOCAL);
    free(name.bytes);
    if (!loaded)
        refuse("cannot load %s: %s", path, dlerror());
    return loaded;
}
