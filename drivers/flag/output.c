#include "output.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../../flag/draft.h"
#include "program.h"

static void spare_input(const char *option, const char *path, const char *input)
{
    struct stat written, source;
    const bool found =
        strcmp(input, "-") == 0 ? fstat(STDIN_FILENO, &source) == 0 : stat(input, &source) == 0;
    if (found && S_ISREG(source.st_mode) && stat(path, &written) == 0 &&
        written.st_dev == source.st_dev && written.st_ino == source.st_ino)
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
    const int cause = flag_draft_check(path);
    if (cause != 0)
        refuse("%s: cannot write %s: %s", option, path, strerror(cause));
}

void output_write(const char *path, const char *bytes, size_t count)
{
    flag_draft draft;
    const int opening = flag_draft_open(&draft, path);
    if (opening == 0)
        gzfwrite(bytes, 1, count, draft.file);
    const int closing = flag_draft_close(&draft, opening == 0);
    if (opening != 0 || closing != 0)
        refuse("cannot write %s: %s", strcmp(path, "-") ? path : "to standard output",
               strerror(opening != 0 ? opening : closing));
}
