/* A user's variant as a file: its name and the signature that it must have. */
#ifndef DRIVERS_SOURCE_H
#define DRIVERS_SOURCE_H

#include "core/text.h"
#include "measure/operation.h"

enum { NAME_BYTES = 64 };

typedef struct Source {
    const Operation *operation;
    const char *path;
    char name[NAME_BYTES]; /* of the function, and of the file without its folder and ".c" */
} Source;

/* Refuses a path that does not end in NAME.c, where NAME is an identifier. */
Source source_of(const Operation *operation, const char *path);

/* Append "FLAG_Obj A", with the operation's other operands, and the whole signature. */
void source_print_parameters(Text *text, const Source *source);
void source_print_signature(Text *text, const Source *source, FLAG_Variant_kind kind);

#endif
