/* Output files, which appear whole or not at all. A failure ends the program. */
#ifndef DRIVERS_OUTPUT_H
#define DRIVERS_OUTPUT_H

#include <stddef.h>

/* Refuses a path that cannot be written, before time is spent on what it is to hold. */
void output_check(const char *option, const char *path);

/* Replaces the file. A pipe or a device is written in place, and "-" is standard output. */
void output_write(const char *path, const char *bytes, size_t count);

#endif
