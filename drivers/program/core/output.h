/* Output files, which appear whole or not at all. A failure ends the program. */
#ifndef DRIVERS_OUTPUT_H
#define DRIVERS_OUTPUT_H

#include "report.h"

/* Keeps every output, earlier or later, from replacing a file that is read. "-" is standard input,
   and NULL is nothing. The program does this for a command's operands. The path must last. */
void output_spare(const char *input);

/* Keeps other outputs out of a file to which JSON or CSV is printed. */
void output_reserve_standard(Format format);

/* Refuses a path that cannot be written, before time is spent on what it is to hold. So it does one
   that leads to an input or to another option's output. It spares `input` first. */
void output_check(const char *option, const char *path, const char *input);

/* Whether the value of -o, which may be NULL, asks for standard output. Refuses that beside
   JSON. */
bool output_is_piped(const char *path, Format format);

/* Replaces the file, and gzips it if its name ends in .gz. A pipe, a device or a standard stream is
   written in place, and "-" is standard output. */
void output_write(const char *path, const char *bytes, size_t count);

#endif
