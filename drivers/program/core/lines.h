/* The lines of a text file, as the library reads them, but a failure ends the program. */
#ifndef DRIVERS_LINES_H
#define DRIVERS_LINES_H

#include "io/lines.h"
#include "text.h"

enum { MAX_LINE_BYTES = FLAG_MAX_LINE_BYTES };

typedef struct Lines Lines;

/* "-" is standard input. */
Lines *lines_open(const char *path);
Lines *lines_open_as(const char *path, const char *name); /* which messages and lines_path give */
void lines_close(Lines *lines);

/* The next line in UTF-8, without its end or a byte-order mark, or NULL after the last. The caller
   may overwrite its bytes, which last until the next call. */
const Text *lines_next(Lines *lines);

/* The start of a file that was just opened, with a NUL after it. It tells the format. */
const char *lines_first_bytes(const Lines *lines);

/* Has the next call of lines_next give the last line again, as it now stands, up to a NUL. */
void lines_give_back(Lines *lines);

const char *lines_path(const Lines *lines);
long long lines_number(const Lines *lines); /* of the last line given */

/* These are the library's flag_lines_share and so on. */
size_t lines_take_bytes(Lines *lines, void *bytes, size_t count);
double lines_share(const Lines *lines);
void lines_mark(Lines *lines);
size_t lines_bytes_ahead(const Lines *lines);
void lines_unmark(Lines *lines);
void lines_rewind(Lines *lines);

#endif
