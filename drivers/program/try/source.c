#include "source.h"

#include <ctype.h>
#include <string.h>

static bool is_identifier(const char *name, size_t length)
{
    for (size_t k = 0; k < length; k++)
        if (!isalnum((unsigned char)name[k]) && name[k] != '_')
            return false;
    return length > 0 && length < NAME_BYTES && !isdigit((unsigned char)name[0]);
}

Source source_of(const Operation *operation, const char *path)
{
    const char *file = basename(path), *suffix = strrchr(file, '.');
    if (!suffix || strcmp(suffix, ".c") != 0)
        refuse("'%s' is not a C file: its name must end in .c", path);
    const size_t length = (size_t)(suffix - file);
    if (!is_identifier(file, length))
        refuse("a variant's function has the name of its file, and '%.*s' is not a C name: use "
               "up to %d letters, digits and underscores, and no digit first",
               (int)length, file, NAME_BYTES - 1);

    Source source = {.operation = operation, .path = path};
    memcpy(source.name, file, length);
    return source;
}
