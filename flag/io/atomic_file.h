/* An output file that appears whole or not at all. It has no name until it is complete, so an
   interrupt leaves nothing behind, and no handler is needed. Standard streams, devices and pipes
   are written directly, and "-" is standard output. A call that can fail returns 0 or a value of
   errno.

   This needs nothing else of the library, so the flag program links a copy. */
#ifndef FLAG_ATOMIC_FILE_H
#define FLAG_ATOMIC_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <zlib.h>

typedef struct flag_atomic_file {
    int descriptor;
    gzFile file;                /* write here; it compresses if the name ends in .gz */
    char destination[PATH_MAX]; /* empty when writing directly */
} flag_atomic_file;

/* Whether the path could be written. It touches nothing. */
int flag_atomic_file_check(const char *path);

/* Whether two paths lead to one regular file, which may be yet to be made. */
bool flag_atomic_file_same_file(const char *one, const char *other);

/* Close the file whatever this returns. */
int flag_atomic_file_open(flag_atomic_file *atomic, const char *path);

/* Puts the file in place if it is to be kept and no write has failed. */
int flag_atomic_file_close(flag_atomic_file *atomic, bool keep);

#endif
