#include "lines.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "encoding.h"

enum { CHUNK_BYTES = 1 << 16 };

/* ---- Faults. Each of these returns false. ---- */

static bool fail(flag_lines *lines, const char *fault)
{
    lines->fault = fault;
    return false;
}

static bool fail_by_errno(flag_lines *lines)
{
    lines->out_of_memory = errno == ENOMEM;
    return fail(lines, strerror(errno));
}

static bool fail_in_line(flag_lines *lines, const char *fault)
{
    lines->fault_line = lines->place.number + 1;
    return fail(lines, fault);
}

static bool fail_as_binary(flag_lines *lines)
{
    return fail_in_line(lines, "this is not text in UTF-8, UTF-16 or Windows-1252");
}

/* ---- Bytes ---- */

static bool reserve(flag_lines *lines, flag_bytes *bytes, size_t more)
{
    if (bytes->length + more < bytes->capacity)
        return true;
    const size_t capacity = 2 * (bytes->length + more) + 1;
    char *const larger = realloc(bytes->start, capacity);
    if (!larger)
        return fail_by_errno(lines);
    bytes->start = larger;
    bytes->capacity = capacity;
    return true;
}

static void lengthen(flag_bytes *bytes, size_t count)
{
    bytes->length += count;
    bytes->start[bytes->length] = '\0';
}

static bool append(flag_lines *lines, flag_bytes *bytes, const char *more, size_t count)
{
    if (!reserve(lines, bytes, count))
        return false;
    memcpy(bytes->start + bytes->length, more, count);
    lengthen(bytes, count);
    return true;
}

static void drop_first(flag_bytes *bytes, size_t count)
{
    bytes->length -= count;
    memmove(bytes->start, bytes->start + count, bytes->length + 1);
}

/* ---- The buffer ---- */

static bool read_chunk(flag_lines *lines)
{
    flag_bytes *const chunk = &lines->chunk;
    const int count =
        gzread(lines->file, chunk->start + chunk->length, (unsigned)(CHUNK_BYTES - chunk->length));
    int error = Z_OK;
    gzerror(lines->file, &error);
    if (error == Z_ERRNO || error == Z_MEM_ERROR)
        return fail_by_errno(lines);
    if (error != Z_OK)
        return fail(lines, "its gzip data is cut short or damaged");
    lengthen(chunk, (size_t)count);
    return true;
}

/* Moves the chunk to the buffer, but for a wide character that is not yet whole. */
static bool take_chunk(flag_lines *lines)
{
    flag_bytes *const chunk = &lines->chunk, *const buffer = &lines->buffer;
    if (!lines->wide) {
        const size_t count = chunk->length;
        chunk->length = 0;
        return append(lines, buffer, chunk->start, count);
    }
    size_t left = chunk->length, room = 2 * left;
    if (!reserve(lines, buffer, room))
        return false;
    char *from = chunk->start, *const end = buffer->start + buffer->length, *to = end;
    iconv(lines->wide, &from, &left, &to, &room);
    lengthen(buffer, (size_t)(to - end));
    drop_first(chunk, chunk->length - left);
    return to > end || fail(lines, "its UTF-16 or UTF-32 text is cut short or damaged");
}

static void drop_past_lines(flag_lines *lines)
{
    const size_t past = lines->marked ? lines->mark.offset : lines->place.offset;
    if (past == 0)
        return;
    drop_first(&lines->buffer, past);
    lines->dropped += past;
    lines->place.offset -= past;
    lines->mark.offset = 0;
}

/* Adds to the buffer. Returns false at the end of the file, or after a fault. */
static bool fill(flag_lines *lines)
{
    drop_past_lines(lines);
    return read_chunk(lines) && lines->chunk.length > 0 && take_chunk(lines);
}

static size_t bytes_left(const flag_lines *lines)
{
    return lines->buffer.length - lines->place.offset;
}

/* ---- The file ---- */

static bool open_file(flag_lines *lines, const char *path)
{
    const int descriptor = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                                  : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail_by_errno(lines);
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        lines->file_bytes = (double)status.st_size;
    lines->file = gzdopen(descriptor, "r");
    if (lines->file)
        return true;
    close(descriptor);
    return fail_by_errno(lines);
}

static bool open_converter(flag_lines *lines)
{
    const char *const encoding = flag_wide_encoding(lines->chunk.start, lines->chunk.length);
    iconv_t converter = encoding ? iconv_open("UTF-8", encoding) : NULL;
    if ((intptr_t)converter == -1)
        return fail(lines, "iconv has no converter for its encoding");
    lines->wide = converter;
    return true;
}

bool flag_lines_open(flag_lines *lines, const char *path)
{
    *lines = (flag_lines){0};
    return reserve(lines, &lines->chunk, CHUNK_BYTES) && open_file(lines, path) &&
           read_chunk(lines) && open_converter(lines) && take_chunk(lines);
}

void flag_lines_close(flag_lines *lines)
{
    if (lines->file)
        gzclose(lines->file);
    if (lines->wide)
        iconv_close(lines->wide);
    free(lines->chunk.start);
    free(lines->buffer.start);
    free(lines->line.start);
    *lines = (flag_lines){0};
}

/* ---- Lines ---- */

/* The length of the next line, once the buffer holds it and both bytes of a CRLF. DOS ends a file
   with Ctrl-Z. */
static size_t find_end(flag_lines *lines)
{
    size_t length = 0;
    do
        length += strcspn(lines->buffer.start + lines->place.offset + length, "\r\n\x1A");
    while (length <= FLAG_MAX_LINE_BYTES && length + 2 > bytes_left(lines) && fill(lines));
    return length;
}

static bool is_ascii(const flag_bytes *bytes)
{
    unsigned char all = 0;
    for (size_t k = 0; k < bytes->length; k++)
        all |= (unsigned char)bytes->start[k];
    return all < 0x80;
}

/* Files that were joined may differ in their encoding, and have a byte-order mark at each joint. */
static bool decode_line(flag_lines *lines)
{
    static const char order_mark[] = "\uFEFF";
    char *const text = flag_to_utf8(lines->line.start);
    if (!text)
        return errno == EILSEQ ? fail_as_binary(lines) : fail_by_errno(lines);
    lines->line.length = 0;
    const char *rest = text;
    for (const char *next; (next = strstr(rest, order_mark)); rest = next + strlen(order_mark))
        append(lines, &lines->line, rest, (size_t)(next - rest));
    append(lines, &lines->line, rest, strlen(rest));
    free(text);
    return !lines->fault;
}

bool flag_lines_next(flag_lines *lines)
{
    const size_t length = lines->fault ? 0 : find_end(lines);
    if (lines->fault || bytes_left(lines) == 0)
        return false;
    if (length > FLAG_MAX_LINE_BYTES)
        return fail_in_line(lines, "the line is longer than 64 MiB");
    const char *const start = lines->buffer.start + lines->place.offset, *const end =
                                                                             start + length;
    const bool has_end = length < bytes_left(lines);
    if (has_end && *end == '\0')
        return fail_as_binary(lines);

    const char *const comment = lines->comment ? memchr(start, lines->comment, length) : NULL;
    lines->comment_start = comment ? comment : end;
    lines->comment_length = (size_t)(end - lines->comment_start);
    lines->line.length = 0;
    if (!append(lines, &lines->line, start, length - lines->comment_length) ||
        (!is_ascii(&lines->line) && !decode_line(lines)))
        return false;
    lines->place.offset += length + (end[0] == '\r' && end[1] == '\n' ? 2 : has_end);
    lines->place.number++;
    return true;
}

size_t flag_lines_take_bytes(flag_lines *lines, void *bytes, size_t count)
{
    while (bytes_left(lines) < count && fill(lines))
        continue;
    count = count < bytes_left(lines) ? count : bytes_left(lines);
    memcpy(bytes, lines->buffer.start + lines->place.offset, count);
    lines->place.offset += count;
    return count;
}

double flag_lines_share(const flag_lines *lines)
{
    const size_t given = lines->dropped + lines->place.offset;
    if (lines->file_bytes == 0 || given == 0)
        return 0;
    return (double)gzoffset(lines->file) / lines->file_bytes * (double)given /
           (double)(given + bytes_left(lines));
}

void flag_lines_mark(flag_lines *lines)
{
    lines->mark = lines->place;
    lines->marked = true;
}

size_t flag_lines_bytes_ahead(const flag_lines *lines)
{
    return lines->place.offset - lines->mark.offset;
}

void flag_lines_unmark(flag_lines *lines)
{
    lines->marked = false;
}

void flag_lines_rewind(flag_lines *lines)
{
    lines->place = lines->mark;
    lines->marked = false;
}
