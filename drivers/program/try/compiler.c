#include "compiler.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "candidate.h"
#include "core/memory_file.h"

enum { MAX_CC_WORDS = 64, MAX_WORDS = MAX_CC_WORDS + MAX_HELPER_FILES + 32 };

/* The files of one build, in a temporary folder. */
enum { ASSEMBLY, SHIM, OBJECT, LIBRARY, FILES };
static const char *const file_names[FILES] = {"variant.s", "shim.c", "variant.o", "variant.so"};

typedef struct Build {
    const Source *source;
    Format format;
    char *word[MAX_WORDS]; /* the start of every command line */
    int words;
    char *runtime; /* the path of libflag */
    Text cc, headers, flame_headers, folder, file[FILES];
    sigset_t signals; /* those that were blocked before the build */
    Text failure;     /* empty while all is well */
} Build;

/* ---- Preparations ---- */

static void require_readable(const char *path)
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
    for (int k = 0; k < FILES; k++)
        text_print(&build->file[k], "%s/%s", build->folder.bytes, file_names[k]);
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

/* ---- The steps. Each returns whether it succeeded. ---- */

/* What a compiler prints, and yet succeeds, is a warning. Closes the file. */
static void pass_on_messages(int file)
{
    const Text messages = memory_file_read(file, "the compiler's messages");
    fputs(messages.bytes, stderr);
    if (messages.length > 0)
        report_warning(messages.bytes);
    free(messages.bytes);
}

/* Runs the compiler with more words, which end with NULL. Unless it is `quiet`, all that it prints
   goes to standard error. */
static bool compile(Build *build, bool quiet, char *const *more)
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

/* The file alone, so that the compiler's messages are about nothing else. */
static bool compile_source(Build *build)
{
    char *const path = (char *)build->source->path;
    if (compile(build, false,
                (char *[]){"-Wall", "-O0", "-fno-lto", "-S", path, "-o",
                           build->file[ASSEMBLY].bytes, NULL}))
        return true;
    if (!build->failure.bytes)
        text_print(&build->failure, "%s does not compile", path);
    return false;
}

static void print_signatures(Text *text, const Source *source)
{
    text_print(text, "A variant of %s in this file is one of\n    ", source->operation->name);
    source_print_signature(text, source, FLAG_BLOCKED);
    text_print(text, "\n    ");
    source_print_signature(text, source, FLAG_UNBLOCKED);
}

/* The assembly names each function that the file defines in a line `.type NAME, @function`,
   which follows `.globl NAME` unless it is static. */
static bool find_function(Build *build)
{
    const Source *source = build->source;
    FILE *assembly = fopen(build->file[ASSEMBLY].bytes, "r");
    Text others = {0};
    bool found = false;
    char line[LINE_MAX], name[LINE_MAX], global[LINE_MAX] = "";
    while (assembly && !found && fgets(line, sizeof line, assembly)) {
        if (sscanf(line, " .glob%*s %s", global) == 1 || sscanf(line, " .type %[^,]", name) != 1 ||
            !strstr(line + strcspn(line, ","), "function"))
            continue;
        found = strcmp(name, source->name) == 0;
        if (strcmp(name, global) == 0)
            text_print(&others, "%s%s", others.bytes ? ", " : ", only ", name);
    }
    if (assembly)
        fclose(assembly);

    if (!found) {
        text_print(&build->failure,
                   "%s defines no function %s%s. The function must have the file's name.\n",
                   source->path, source->name, others.bytes ? others.bytes : "");
        print_signatures(&build->failure, source);
    }
    free(others.bytes);
    return found;
}

static bool write_shim(Build *build)
{
    const Text shim = candidate_shim(build->source);
    FILE *file = fopen(build->file[SHIM].bytes, "w");
    bool written = file && fputs(shim.bytes, file) >= 0;
    written &= file && fclose(file) == 0;
    if (!written)
        text_print(&build->failure, "cannot write %s: %s", build->file[SHIM].bytes,
                   strerror(errno));
    free(shim.bytes);
    return written;
}

static bool compile_shim(Build *build)
{
    const Source *source = build->source;
    if (compile(build, true,
                (char *[]){"-w", "-O2", "-g", "-include", (char *)source->path, "-c",
                           build->file[SHIM].bytes, "-o", build->file[OBJECT].bytes, NULL}))
        return true;
    text_print(&build->failure, "%s in %s has the wrong signature.\n", source->name, source->path);
    print_signatures(&build->failure, source);
    return false;
}

/* The user's calls reach the user's functions, even those with a name that the library has too. */
static bool link_library(Build *build, char *const *helpers, int helper_count)
{
    char *const first[] = {"-Wall",
                           "-O2",
                           "-shared",
                           "-Wl,-z,defs,-Bsymbolic",
                           "-o",
                           build->file[LIBRARY].bytes,
                           build->file[OBJECT].bytes};
    char *const last[] = {build->runtime, "-lm", NULL};
    char *more[LENGTH(first) + MAX_HELPER_FILES + LENGTH(last)];
    memcpy(more, first, sizeof first);
    memcpy(more + LENGTH(first), helpers, (size_t)helper_count * sizeof *helpers);
    memcpy(more + LENGTH(first) + helper_count, last, sizeof last);
    if (compile(build, false, more))
        return true;
    text_print(&build->failure,
               "%s does not link. If it calls functions in other files, name those files after it",
               build->source->path);
    return false;
}

static int open_library(Build *build)
{
    const int library = open(build->file[LIBRARY].bytes, O_RDONLY | O_CLOEXEC);
    if (library < 0)
        text_print(&build->failure, "the compiler made no library: %s", strerror(errno));
    return library;
}

static void release(Build *build)
{
    for (int k = 0; k < FILES; k++)
        free(build->file[k].bytes);
    free(build->folder.bytes);
    free(build->flame_headers.bytes);
    free(build->headers.bytes);
    free(build->cc.bytes);
}

int compiler_build(const Source *source, char *const *helpers, int helper_count, Format format)
{
    require_readable(source->path);
    for (int k = 0; k < helper_count; k++)
        require_readable(helpers[k]);
    Build build = {.source = source, .format = format, .runtime = runtime_path()};
    find_headers(&build);
    start_command_line(&build);

    open_folder(&build);
    const bool built = compile_source(&build) && find_function(&build) && write_shim(&build) &&
                       compile_shim(&build) && link_library(&build, helpers, helper_count);
    const int library = built ? open_library(&build) : -1;
    close_folder(&build);

    if (library < 0)
        refuse("%s", build.failure.bytes);
    release(&build);
    return library;
}
