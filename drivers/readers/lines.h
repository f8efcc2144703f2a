/* The lines of a text file as people save it, one at a time: plain or gzipped, in UTF-8, UTF-16 or
   Windows-1252, with LF, CRLF or CR. A failure ends the program. */
#ifndef DRIVERS_LINES_H
#define DRIVERS_LINES_H

#include "text.h"

enum { MAX_LINE_BYTES = 1 << 26 };

typedef struct Lines Lines;

/* "-" is standard input. */
Lines *lines_open(const char *path);
void lines_close(Lines *lines);

/* The next line in UTF-8, without its end or a byte-order mark, or NULL after the last. The caller
   may overwrite its bytes, which last until the next call. */
const Text *lines_next(Lines *lines);

const char *lines_path(const Lines *lines);
long long lines_number(const Lines *lines); /* of the last line given */

/* The part of the file that was given, from 0 to 1. It stays 0 for a pipe. */
double lines_share(const Lines *lines);

/* Looking ahead. The lines after the mark stay in memory until it is taken away, and after a
   rewind they come again. */
void lines_mark(Lines *lines);
size_t lines_bytes_ahead(const Lines *lines);
void lines_unmark(Lines *lines);
void lines_rewind(Lines *lines);

#endif
