#include "lines.h"

#include <stdlib.h>

#include "program.h"

struct Lines {
    const char *path;
    flag_lines file;
    Text line; /* the bytes are the file's */
};

static void require_no_fault(const Lines *lines)
{
    const flag_lines *file = &lines->file;
    if (file->fault_line > 0)
        refuse("%s:%lld: %s", lines->path, file->fault_line, file->fault);
    if (file->fault)
        refuse("cannot read %s: %s", lines->path, file->fault);
}

Lines *lines_open(const char *path)
{
    Lines *lines = allocate(1, sizeof *lines);
    lines->path = path;
    flag_lines_open(&lines->file, path);
    require_no_fault(lines);
    return lines;
}

void lines_close(Lines *lines)
{
    flag_lines_close(&lines->file);
    free(lines);
}

const Text *lines_next(Lines *lines)
{
    const bool found = flag_lines_next(&lines->file);
    require_no_fault(lines);
    lines->line = (Text){.bytes = lines->file.line.start, .length = lines->file.line.length};
    return found ? &lines->line : NULL;
}

const char *lines_path(const Lines *lines)
{
    return lines->path;
}

long long lines_number(const Lines *lines)
{
    return lines->file.place.number;
}

double lines_share(const Lines *lines)
{
    return flag_lines_share(&lines->file);
}

void lines_mark(Lines *lines)
{
    flag_lines_mark(&lines->file);
}

size_t lines_bytes_ahead(const Lines *lines)
{
    return flag_lines_bytes_ahead(&lines->file);
}

void lines_unmark(Lines *lines)
{
    flag_lines_unmark(&lines->file);
}

void lines_rewind(Lines *lines)
{
    flag_lines_rewind(&lines->file);
}
