/* Matrix Market files. No result depends on the locale. */
#ifndef FLAG_MARKET_H
#define FLAG_MARKET_H

#include "types.h"

/* Makes A from a file, plain or gzipped; "-" is standard input. A is FLAG_DOUBLE_COMPLEX for a
   complex file and FLAG_DOUBLE for any other. A stored triangle is mirrored, and repeated entries
   are summed. Fails with FLAG_ERROR_FILE, whose message has the file, the line and the cause, or
   with FLAG_ERROR_MEMORY before any entry is read. After a failure there is nothing to free. */
FLAG_API FLAG_Error FLAG_Obj_read(const char *path, FLAG_Obj *A);

/* The same, but A is the narrowest band that holds the entries other than zeros. A band that does
   not fit fails at the entry that widens it too far. */
FLAG_API FLAG_Error FLAG_Obj_read_band(const char *path, FLAG_Obj *A);

/* A band for a coordinate file with kl + ku + 1 <= min(m, n) / 4, and otherwise a dense matrix. */
FLAG_API FLAG_Error FLAG_Obj_read_compact(const char *path, FLAG_Obj *A);

/* Writes A as a general array, or a band as the coordinates of its diagonals, with 17 significant
   digits. "-" is standard output, and a name that ends in .gz is gzipped. The file appears whole or
   not at all: after FLAG_ERROR_FILE an older file of that name is intact. A symbolic link is
   followed. Inf and NaN are written as such, though FLAG_Obj_read refuses them. */
FLAG_API FLAG_Error FLAG_Obj_write(const char *path, FLAG_Obj A);

#endif
