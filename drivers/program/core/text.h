/* Text that grows. A failure ends the program. */
#ifndef DRIVERS_TEXT_H
#define DRIVERS_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* Starts as {0}. Once anything was added, `bytes` ends with a NUL and is for free(). */
typedef struct Text {
    char *bytes;
    size_t length, capacity;
} Text;

void text_append(Text *text, const char *bytes, size_t count);
void text_print(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* For free(). */
char *text_copy(const char *words);

/* Appends words from a user's file for a terminal: without control characters, and cut if long. */
void text_show(Text *text, const char *words);

/* Whether a byte of UTF-8 is the first of its character. */
bool text_starts_letter(char byte);

/* The bytes that remain in an open file, undecoded. It closes the file. */
Text text_of_descriptor(int descriptor, const char *name);

#endif
