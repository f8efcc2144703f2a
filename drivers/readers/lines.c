#include "lines.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "program.h"

enum { CHUNK_BYTES = 1 << 16 };

typedef struct Place {
    size_t offset; /* in `buffer` */
    long long number;
} Place;

struct Lines {
    const char *path;
    gzFile file;
    double file_bytes; /* 0 for a pipe */
    iconv_t utf8, windows, utf16;
    char chunk[CHUNK_BYTES];
    size_t chunk_bytes; /* not yet in `buffer` */
    Text buffer;        /* a stretch of the file, converted if that is UTF-16 */
    size_t dropped;     /* the bytes before it */
    Place place, mark;
    bool marked;
    Text line;
};

static _Noreturn void refuse_as_binary(const Lines *lines)
{
    refuse("%s:%lld: this is not text in UTF-8, UTF-16 or Windows-1252", lines->path,
           lines->place.number + 1);
}

/* ---- Encodings ---- */

static iconv_t converter_from(const char *encoding)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        refuse("cannot read %s text: %s", encoding, strerror(errno));
    return converter;
}

/* Appends as much as is valid. Returns the number of bytes left over. */
static size_t convert(iconv_t converter, char *bytes, size_t count, Text *text)
{
    for (bool more = true; more;) {
        char piece[BUFSIZ], *to = piece;
        size_t room = sizeof piece;
        more = iconv(converter, &bytes, &count, &to, &room) == (size_t)-1 && errno == E2BIG;
        text_append(text, piece, sizeof piece - room);
    }
    return count;
}

/* UTF-16 shows by its byte-order mark, or by the zero half of its first letter. */
static const char *utf16_form(const char start[static 2])
{
    if (memcmp(start, "\xFF\xFE", 2) == 0 || (start[0] && !start[1]))
        return "UTF-16LE";
    if (memcmp(start, "\xFE\xFF", 2) == 0 || (!start[0] && start[1]))
        return "UTF-16BE";
    return NULL;
}

static bool is_ascii(const char *bytes, size_t count)
{
    uint64_t all = 0, word = 0;
    for (; count >= sizeof word; count -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        all |= word;
    }
    memcpy(&word, bytes, count);
    return ((all | word) & 0x8080808080808080) == 0;
}

/* Files that were joined have a byte-order mark at each joint. */
static void drop_byte_order_marks(Text *text)
{
    static const char mark[] = "\uFEFF";
    char *to = text->bytes;
    for (const char *from = text->bytes; *from; from++) {
        if (*from == *mark && strncmp(from, mark, strlen(mark)) == 0)
            from += strlen(mark) - 1;
        else
            *to++ = *from;
    }
    *to = '\0';
    text->length = (size_t)(to - text->bytes);
}

static void decode_line(Lines *lines, char *bytes, size_t count)
{
    Text *line = &lines->line;
    line->length = 0;
    if (is_ascii(bytes, count)) {
        text_append(line, bytes, count);
        return;
    }
    if (convert(lines->utf8, bytes, count, line) > 0) {
        line->length = 0;
        if (convert(lines->windows, bytes, count, line) > 0)
            refuse_as_binary(lines);
    }
    drop_byte_order_marks(line);
}

/* ---- The buffer ---- */

static void read_chunk(Lines *lines)
{
    const int count = gzread(lines->file, lines->chunk + lines->chunk_bytes,
                             (unsigned)(CHUNK_BYTES - lines->chunk_bytes));
    int error = Z_OK;
    gzerror(lines->file, &error);
    if (error != Z_OK)
        refuse("cannot read %s: %s", lines->path,
               error == Z_ERRNO ? strerror(errno) : "its gzip data is cut short or damaged");
    lines->chunk_bytes += (size_t)count;
}

static void drop_past_lines(Lines *lines)
{
    const size_t past = lines->marked ? lines->mark.offset : lines->place.offset;
    if (past == 0)
        return;
    lines->buffer.length -= past;
    memmove(lines->buffer.bytes, lines->buffer.bytes + past, lines->buffer.length + 1);
    lines->dropped += past;
    lines->place.offset -= past;
    lines->mark.offset = 0;
}

/* Adds to the buffer, and returns whether the file had any more. */
static bool fill(Lines *lines)
{
    drop_past_lines(lines);
    read_chunk(lines);
    const size_t count = lines->chunk_bytes;
    size_t left = 0;
    if (lines->utf16)
        left = convert(lines->utf16, lines->chunk, count, &lines->buffer);
    else
        text_append(&lines->buffer, lines->chunk, count);
    if (left > 0 && left == count)
        refuse("cannot read %s: its UTF-16 text is cut short or damaged", lines->path);
    memmove(lines->chunk, lines->chunk + count - left, left);
    lines->chunk_bytes = left;
    return count > 0;
}

/* ---- Lines ---- */

Lines *lines_open(const char *path)
{
    const int descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY);
    Lines *lines = allocate(1, sizeof *lines);
    lines->path = path;
    lines->file = descriptor < 0 ? NULL : gzdopen(descriptor, "r");
    if (!lines->file)
        refuse("cannot read %s: %s", path, strerror(errno));
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        lines->file_bytes = (double)status.st_size;

    read_chunk(lines);
    if (lines->chunk_bytes >= 2 && utf16_form(lines->chunk))
        lines->utf16 = converter_from(utf16_form(lines->chunk));
    lines->utf8 = converter_from("UTF-8");
    lines->windows = converter_from("WINDOWS-1252");
    text_append(&lines->buffer, "", 0);
    return lines;
}

void lines_close(Lines *lines)
{
    gzclose(lines->file);
    iconv_close(lines->utf8);
    iconv_close(lines->windows);
    if (lines->utf16)
        iconv_close(lines->utf16);
    free(lines->buffer.bytes);
    free(lines->line.bytes);
    free(lines);
}

static size_t bytes_left(const Lines *lines)
{
    return lines->buffer.length - lines->place.offset;
}

/* The length of the next line, once the buffer holds it and both bytes of a CRLF. DOS ends a file
   with Ctrl-Z. */
static size_t find_end(Lines *lines)
{
    size_t length = 0;
    do {
        length += strcspn(lines->buffer.bytes + lines->place.offset + length, "\r\n\x1A");
        if (length > MAX_LINE_BYTES)
            refuse("%s:%lld: the line is longer than %d bytes", lines->path,
                   lines->place.number + 1, MAX_LINE_BYTES);
    } while (length + 2 > bytes_left(lines) && fill(lines));
    return length;
}

const Text *lines_next(Lines *lines)
{
    const size_t length = find_end(lines);
    if (bytes_left(lines) == 0)
        return NULL;
    char *const start = lines->buffer.bytes + lines->place.offset;
    const bool has_end = length < bytes_left(lines);
    if (has_end && !start[length])
        refuse_as_binary(lines);
    decode_line(lines, start, length);
    lines->place.offset += length + (strncmp(start + length, "\r\n", 2) == 0 ? 2 : has_end);
    lines->place.number++;
    return &lines->line;
}

const char *lines_path(const Lines *lines)
{
    return lines->path;
}

long long lines_number(const Lines *lines)
{
    return lines->place.number;
}

double lines_share(const Lines *lines)
{
    const size_t given = lines->dropped + lines->place.offset;
    if (lines->file_bytes == 0 || given == 0)
        return 0;
    return (double)gzoffset(lines->file) / lines->file_bytes * (double)given /
           (double)(given + bytes_left(lines));
}

void lines_mark(Lines *lines)
{
    lines->mark = lines->place;
    lines->marked = true;
}

size_t lines_bytes_ahead(const Lines *lines)
{
    return lines->place.offset - lines->mark.offset;
}

void lines_unmark(Lines *lines)
{
    lines->marked = false;
}

void lines_rewind(Lines *lines)
{
    lines->place = lines->mark;
    lines->marked = false;
}
