#include "lines.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "status.h"

enum { NO_BREAK_SPACE = 0xA0, BYTE_ORDER_MARK = 0xFEFF, DOS_END_OF_FILE = 0x1A };

FLAG_Error flag_lines_fail(const flag_lines *lines, const char *format, ...)
{
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return flag_fail(FLAG_ERROR_FILE, lines->call, "%s:%lld: %s", lines->name,
                     (long long)lines->number, cause);
}

/* Takes the next byte if it is `expected`. */
static bool accept_byte(gzFile file, int expected)
{
    const int byte = gzgetc(file);
    if (byte != expected && byte != EOF)
        gzungetc(byte, file);
    return byte == expected;
}

static flag_encoding read_encoding(gzFile file)
{
    if (accept_byte(file, 0xFF) && accept_byte(file, 0xFE))
        return FLAG_UTF16_LITTLE;
    if (accept_byte(file, 0xFE) && accept_byte(file, 0xFF))
        return FLAG_UTF16_BIG;
    return FLAG_BYTES;
}

FLAG_Error flag_lines_open(flag_lines *lines, const char *path, const char *call)
{
    const bool standard = strcmp(path, "-") == 0;
    *lines = (flag_lines){.call = call, .name = standard ? "standard input" : path};

    const int descriptor =
        standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return flag_fail(FLAG_ERROR_FILE, call, "%s: %s", lines->name, strerror(errno));
    lines->file = gzdopen(descriptor, "r");
    if (!lines->file) {
        close(descriptor);
        return flag_fail(FLAG_ERROR_MEMORY, call, "%s: no memory to read it", lines->name);
    }
    lines->encoding = read_encoding(lines->file);
    return FLAG_SUCCESS;
}

void flag_lines_close(flag_lines *lines)
{
    if (lines->file)
        gzclose(lines->file);
    lines->file = NULL;
}

/* The next character or EOF. Of UTF-8, only what counts as blank is decoded. */
static int next_character(const flag_lines *lines)
{
    const int first = gzgetc(lines->file);
    if (lines->encoding == FLAG_BYTES) {
        if (first == 0xC2 && accept_byte(lines->file, NO_BREAK_SPACE))
            return NO_BREAK_SPACE;
        if (first == 0xEF && accept_byte(lines->file, 0xBB) && accept_byte(lines->file, 0xBF))
            return BYTE_ORDER_MARK;
        return first;
    }
    const int second = gzgetc(lines->file);
    if (first == EOF || second == EOF)
        return first == EOF ? EOF : '?';
    return lines->encoding == FLAG_UTF16_LITTLE ? second << 8 | first : first << 8 | second;
}

/* The character as a line holds it: a space, printable ASCII, or '?', which no parser accepts. */
static char plain(int character)
{
    if (character >= ' ' && character <= '~')
        return (char)character;
    const bool blank = character == '\t' || character == '\f' || character == '\v' ||
                       character == NO_BREAK_SPACE || character == BYTE_ORDER_MARK ||
                       character == DOS_END_OF_FILE;
    return blank ? ' ' : '?';
}

/* Tells the true end of the file from a failure to read it. */
static FLAG_Error check_end(const flag_lines *lines)
{
    int code = Z_OK;
    const char *message = gzerror(lines->file, &code);
    if (code == Z_OK)
        return FLAG_SUCCESS;
    if (code == Z_BUF_ERROR)
        return flag_lines_fail(lines, "the gzip data is truncated");

    /* zlib puts its own name for the file before the cause. */
    const char *cause = strstr(message, ": ");
    return flag_lines_fail(lines, "cannot read %s: %s", code == Z_ERRNO ? "it" : "the gzip data",
                           cause ? cause + 2 : message);
}

/* Reads one line into `text`. A percent sign starts a comment unless `banner` is set. */
static FLAG_Error read_line(flag_lines *lines, bool banner, bool *at_end)
{
    int character = next_character(lines);
    if (character == '\n' && lines->after_return)
        character = next_character(lines);
    *at_end = character == EOF;
    if (!*at_end || lines->number == 0)
        lines->number++;

    size_t length = 0;
    bool comment = false;
    for (; character != EOF && character != '\n' && character != '\r';
         character = next_character(lines)) {
        comment = comment || (character == '%' && !banner);
        if (comment)
            continue;
        if (length == sizeof lines->text - 1)
            return flag_lines_fail(lines, "the line is longer than %zu characters", length);
        lines->text[length++] = plain(character);
    }
    lines->text[length] = '\0';
    lines->after_return = character == '\r';
    return character == EOF ? check_end(lines) : FLAG_SUCCESS;
}

static void split_words(flag_lines *lines)
{
    char *rest = NULL;
    lines->count = 0;
    for (char *word = strtok_r(lines->text, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        if (lines->count < FLAG_LINE_WORDS)
            lines->word[lines->count] = word;
        lines->count++;
    }
}

FLAG_Error flag_lines_next(flag_lines *lines)
{
    const bool banner = lines->number == 0;
    bool at_end = false;
    do {
        const FLAG_Error error = read_line(lines, banner, &at_end);
        if (error)
            return error;
        split_words(lines);
    } while (lines->count == 0 && !at_end);
    return FLAG_SUCCESS;
}
