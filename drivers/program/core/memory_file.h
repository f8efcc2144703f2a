/* Files in memory, for another program's standard streams. A failure ends this one. */
#ifndef DRIVERS_MEMORY_FILE_H
#define DRIVERS_MEMORY_FILE_H

#include "text.h"

/* Returns a descriptor. The file is empty if `contents` is NULL. */
int memory_file_create(const Text *contents);

/* All of the file, which it closes. `name` is for messages. */
Text memory_file_read(int file, const char *name);

#endif
