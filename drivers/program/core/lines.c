#include "lines.h"

#include <stdlib.h>
#include <string.h>

#include "program.h"

struct Lines {
    const char *path;
    flag_lines file;
    Text line; /* the bytes are the file's */
    bool is_given_back;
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
    return lines_open_as(path, path);
}

Lines *lines_open_as(const char *path, const char *name)
{
    Lines *lines = allocate(1, sizeof *lines);
    lines->path = name;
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
    const bool found = lines->is_given_back || flag_lines_next(&lines->file);
    lines->is_given_back = false;
    require_no_fault(lines);
    lines->line = (Text){.bytes = lines->file.line.start, .length = lines->file.line.length};
    return found ? &lines->line : NULL;
}

void lines_give_back(Lines *lines)
{
    lines->file.line.length = strlen(lines->file.line.start);
    lines->is_given_back = true;
}

const char *lines_first_bytes(const Lines *lines)
{
    return lines->file.buffer.start;
}

size_t lines_take_bytes(Lines *lines, void *bytes, size_t count)
{
    const size_t taken = flag_lines_take_bytes(&lines->file, bytes, count);
    require_no_fault(lines);
    return taken;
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
