/* Tuning tables on disk. doc/tuning.md describes the format. `call` is the name for messages. */
#ifndef FLAG_TUNING_FILE_H
#define FLAG_TUNING_FILE_H

#include "table.h"

/* Fills an empty table, and leaves it empty on an error. */
FLAG_Error flag_table_read(const char *call, const char *path, flag_table *table);

/* Adds the unsaved entries of the table to those of the file, whose other lines stay. */
FLAG_Error flag_table_merge(const char *call, const char *path, const flag_table *table);

#endif
