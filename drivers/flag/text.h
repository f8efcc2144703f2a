/* Text that grows, and text files as people save them. A failure ends the program. */
#ifndef DRIVERS_TEXT_H
#define DRIVERS_TEXT_H

#include <stddef.h>

/* Starts as {0}. Once anything was added, `bytes` ends with a NUL and is for free(). */
typedef struct Text {
    char *bytes;
    size_t length, capacity;
} Text;

void text_append(Text *text, const char *bytes, size_t count);
void text_print(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* All that remains in an open file, which it closes. gzip data is unpacked. */
Text text_of_descriptor(int descriptor, const char *name);

/* A file, or standard input for "-", as UTF-8 with LF line ends and no byte-order mark. It may be
   gzipped, and in UTF-8, UTF-16 or Windows-1252. */
Text text_of_file(const char *path);

#endif
