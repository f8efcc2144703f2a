/* A user's variant as a file: its path and its name. */
#ifndef DRIVERS_SOURCE_H
#define DRIVERS_SOURCE_H

#include "measure/operation.h"

enum { NAME_BYTES = 64 };

typedef struct Source {
    const Operation *operation;
    const char *path;
    char name[NAME_BYTES]; /* of the function, and of the file without its folder and ".c" */
} Source;

/* Refuses a path that does not end in NAME.c, where NAME is an identifier. */
Source source_of(const Operation *operation, const char *path);

#endif
