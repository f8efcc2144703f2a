/* The lines of a text file as people save it, one at a time: plain or gzipped, in UTF-8, UTF-16,
   UTF-32 or Windows-1252, with LF, CRLF or CR. Every reader of the library and of the program
   starts here, so this uses nothing else of the library. */
#ifndef FLAG_MARKET_LINES_H
#define FLAG_MARKET_LINES_H

#include <iconv.h>
#include <stdbool.h>
#include <stddef.h>
#include <zlib.h>

enum { FLAG_MAX_LINE_BYTES = 1 << 26 };

/* Bytes that grow, with a NUL after them. */
typedef struct flag_bytes {
    char *start;
    size_t length, capacity;
} flag_bytes;

typedef struct flag_place {
    size_t offset;    /* of the next line in the buffer */
    long long number; /* of the last line given, from 1 */
} flag_place;

typedef struct flag_lines {
    flag_bytes line; /* in UTF-8, without its end or a byte-order mark; the caller may change it */
    flag_place place;
    char comment; /* if the caller sets this, the rest of a line is dropped from there, undecoded */
    const char *comment_start; /* what was dropped, until the next line */
    size_t comment_length;

    const char *fault;    /* why the reading has stopped, or NULL */
    long long fault_line; /* 0 if the fault is the whole file's */
    bool out_of_memory;

    gzFile file;
    double file_bytes; /* 0 for a pipe */
    iconv_t wide;      /* from UTF-16 or UTF-32, or NULL */
    flag_bytes chunk;  /* read, but not yet in the buffer */
    flag_bytes buffer; /* a stretch of the file, converted if that is wide */
    size_t dropped;    /* the bytes before it */
    flag_place mark;
    bool marked;
} flag_lines;

/* "-" is standard input. Returns false after a fault. Close the lines in either case. */
bool flag_lines_open(flag_lines *lines, const char *path);
void flag_lines_close(flag_lines *lines);

/* Moves to the next line. Returns false after the last, or after a fault. */
bool flag_lines_next(flag_lines *lines);

/* For a file that is not text: takes its next bytes. Returns fewer than `count` only at its end, or
   after a fault. */
size_t flag_lines_take_bytes(flag_lines *lines, void *bytes, size_t count);

/* The part of the file that was given, from 0 to 1. It stays 0 for a pipe. */
double flag_lines_share(const flag_lines *lines);

/* Looking ahead. The lines after the mark stay in memory until it is taken away, and after a
   rewind they come again. */
void flag_lines_mark(flag_lines *lines);
size_t flag_lines_bytes_ahead(const flag_lines *lines);
void flag_lines_unmark(flag_lines *lines);
void flag_lines_rewind(flag_lines *lines);

#endif
