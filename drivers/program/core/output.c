#include "output.h"

#include <string.h>

#include "io/atomic_file.h"
#include "program.h"

/* A file that the command reads or writes. */
typedef struct Use {
    const char *option; /* that names an output; NULL for an input */
    const char *path;
    const struct Use *earlier;
} Use;

static const Use *latest;

static void refuse_clash(const Use *one, const Use *other)
{
    const Use *output = one->option ? one : other;
    if (!output->option || !flag_atomic_file_same_file(one->path, other->path))
        return;
    if (!one->option || !other->option)
        refuse("%s: %s is the input, which would be lost", output->option, output->path);
    if (strcmp(one->option, other->option) != 0)
        refuse("%s and %s need a file each", one->option, other->option);
}

static void add_use(const char *option, const char *path)
{
    Use *use = allocate(1, sizeof *use);
    *use = (Use){option, path, latest};
    for (const Use *other = latest; other; other = other->earlier)
        refuse_clash(other, use);
    latest = use;
}

void output_spare(const char *input)
{
    if (!input)
        return;
    const char *path = strcmp(input, "-") == 0 ? "/dev/stdin" : input;
    if (flag_atomic_file_same_file(path, "/dev/stdout"))
        refuse("standard output leads to %s, which is the input", path);
    add_use(NULL, path);
}

void output_reserve_standard(Format format)
{
    if (format != FORMAT_TEXT)
        add_use(format == FORMAT_JSON ? "--json" : "--csv", "/dev/stdout");
}

bool output_is_piped(const char *path, Format format)
{
    const bool piped = path && strcmp(path, "-") == 0;
    if (piped && format == FORMAT_JSON)
        refuse("the output - and --json both ask for standard output");
    return piped;
}

void output_check(const char *option, const char *path, const char *input)
{
    if (!*path || strcmp(path, "-") == 0)
        refuse("%s needs the name of a file", option);
    output_spare(input);
    add_use(option, path);
    const int cause = flag_atomic_file_check(path);
    if (cause != 0)
        refuse("%s: cannot write %s: %s", option, path, strerror(cause));
}

void output_write(const char *path, const char *bytes, size_t count)
{
    flag_atomic_file atomic;
    const int opening = flag_atomic_file_open(&atomic, path);
    if (opening == 0)
        gzfwrite(bytes, 1, count, atomic.file);
    const int closing = flag_atomic_file_close(&atomic, opening == 0);
    if (opening != 0 || closing != 0)
        refuse("cannot write %s: %s", strcmp(path, "-") ? path : "to standard output",
               strerror(opening != 0 ? opening : closing));
}
