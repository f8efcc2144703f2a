#include "text.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "program.h"

/* A byte of any of the encodings becomes at most UTF8_GROWTH bytes of UTF-8. */
enum { CHUNK_BYTES = 1 << 16, UTF8_GROWTH = 3 };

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

Text text_of_descriptor(int descriptor, const char *name)
{
    gzFile file = descriptor < 0 ? NULL : gzdopen(descriptor, "r");
    if (!file)
        refuse("cannot read %s: %s", name, strerror(errno));

    Text text = {0};
    text_append(&text, "", 0);
    char chunk[CHUNK_BYTES];
    for (int count; (count = gzread(file, chunk, sizeof chunk)) > 0;)
        text_append(&text, chunk, (size_t)count);

    int error = Z_OK;
    gzerror(file, &error);
    if (error != Z_OK)
        refuse("cannot read %s: %s", name,
               error == Z_ERRNO ? strerror(errno) : "its gzip data is cut short or damaged");
    gzclose(file);
    return text;
}

/* Returns whether the text was valid in that encoding, and so is now UTF-8. */
static bool convert(Text *text, const char *encoding)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        refuse("cannot read %s text: %s", encoding, strerror(errno));

    const size_t capacity = UTF8_GROWTH * text->length + 1;
    char *const converted = allocate(capacity, 1), *from = text->bytes, *to = converted;
    size_t unread = text->length, room = capacity - 1;
    const bool valid = iconv(converter, &from, &unread, &to, &room) != (size_t)-1;
    iconv_close(converter);
    free(valid ? text->bytes : converted);
    if (valid)
        *text = (Text){converted, (size_t)(to - converted), capacity};
    return valid;
}

/* UTF-16 shows by its byte-order mark, or by the zero half of its first letter. */
static bool decode(Text *text)
{
    const char *const start = text->bytes;
    if (text->length >= 2 && (memcmp(start, "\xFF\xFE", 2) == 0 || (start[0] && !start[1])))
        return convert(text, "UTF-16LE");
    if (text->length >= 2 && (memcmp(start, "\xFE\xFF", 2) == 0 || (!start[0] && start[1])))
        return convert(text, "UTF-16BE");
    return convert(text, "UTF-8") || convert(text, "WINDOWS-1252");
}

/* Files that were joined have a byte-order mark at each joint. DOS ends a file with Ctrl-Z. */
static void normalize(Text *text)
{
    static const char mark[] = "\uFEFF", dos_end = '\x1A';
    char *to = text->bytes;
    for (const char *from = text->bytes; *from; from++) {
        if (strncmp(from, mark, strlen(mark)) == 0)
            from += strlen(mark) - 1;
        else if (*from == '\r' && from[1] != '\n')
            *to++ = '\n';
        else if (*from != '\r' && *from != dos_end)
            *to++ = *from;
    }
    *to = '\0';
    text->length = (size_t)(to - text->bytes);
}

Text text_of_file(const char *path)
{
    const int descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY);
    Text text = text_of_descriptor(descriptor, path);
    if (!decode(&text) || strlen(text.bytes) != text.length)
        refuse("%s is not text in UTF-8, UTF-16 or Windows-1252", path);
    normalize(&text);
    return text;
}
