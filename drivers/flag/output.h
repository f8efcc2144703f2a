/* Output files, which appear whole or not at all. A failure ends the program. */
#ifndef DRIVERS_OUTPUT_H
#define DRIVERS_OUTPUT_H

#include "report.h"

/* Refuses a path that cannot be written, before time is spent on what it is to hold. So it does
   one that leads to the file `input`, which may be NULL, or "-" for standard input. */
void output_check(const char *option, const char *path, const char *input);

/* Whether the value of -o, which may be NULL, asks for standard output. Refuses that beside
   JSON. */
bool output_is_piped(const char *path, Format format);

/* Replaces the file, and gzips it if its name ends in .gz. A pipe, a device or a standard stream is
   written in place, and "-" is standard output. */
void output_write(const char *path, const char *bytes, size_t count);

#endif
