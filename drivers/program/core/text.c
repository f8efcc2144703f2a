#include "text.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "program.h"

enum { CHUNK_BYTES = 1 << 16, MAX_SHOWN = 200 };

void text_append(Text *text, const char *bytes, size_t count)
{
    if (text->length + count >= text->capacity) {
        text->capacity = 2 * (text->length + count) + 1;
        char *const larger = realloc(text->bytes, text->capacity);
        if (!larger)
            refuse("cannot allocate %zu bytes of host memory", text->capacity);
        text->bytes = larger;
    }
    memcpy(text->bytes + text->length, bytes, count);
    text->length += count;
    text->bytes[text->length] = '\0';
}

void text_print(Text *text, const char *format, ...)
{
    char *piece = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&piece, format, arguments);
    va_end(arguments);
    if (length < 0)
        refuse("cannot allocate host memory for text");
    text_append(text, piece, (size_t)length);
    free(piece);
}

void text_show(Text *text, const char *words)
{
    text_append(text, "", 0);
    for (size_t k = 0; words[k]; k++) {
        const unsigned char byte = (unsigned char)words[k];
        if (k >= MAX_SHOWN && text_starts_letter(words[k])) {
            text_print(text, "...");
            return;
        }
        text_append(text, iscntrl(byte) ? " " : words + k, 1);
    }
}

bool text_starts_letter(char byte)
{
    return ((unsigned char)byte & 0xC0) != 0x80;
}

Text text_of_descriptor(int descriptor, const char *name)
{
    Text text = {0};
    text_append(&text, "", 0);
    char chunk[CHUNK_BYTES];
    for (ssize_t count; (count = TEMP_FAILURE_RETRY(read(descriptor, chunk, sizeof chunk)));) {
        if (count < 0)
            refuse("cannot read %s: %s", name, strerror(errno));
        text_append(&text, chunk, (size_t)count);
    }
    close(descriptor);
    return text;
}

char *text_copy(const char *words)
{
    const size_t bytes = strlen(words) + 1;
    return memcpy(allocate(bytes, 1), words, bytes);
}
