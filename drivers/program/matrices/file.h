/* The files of matrices: Matrix Market, NumPy's .npy, CSV and plain text. A failure ends the
   program. */
#ifndef DRIVERS_MATRIX_FILE_H
#define DRIVERS_MATRIX_FILE_H

#include <flag.h>

/* For --help. */
#define MATRIX_FILES_HELP                                                                          \
    "A file is Matrix Market, NumPy's .npy, CSV or plain text, as its content shows. It may\n"     \
    "be gzipped, and - is standard input. An output is Matrix Market, unless its name ends\n"      \
    "in .npy, .csv or .tsv."

/* FLAG_Obj_read or one of its kin. */
typedef FLAG_Error MarketReader(const char *path, FLAG_Obj *A);

/* The content tells the format. Other formats than Matrix Market give a dense matrix for
 * FLAG_Obj_read, a band for FLAG_Obj_read_band, and otherwise a band if that is narrow. */
FLAG_Obj matrix_read_by(MarketReader *read, const char *path);

/* A dense matrix that should have so many rows, which the caller checks. A row of that length
   becomes a column. *is_vector is whether it has one column, and is no matrix to NumPy. */
FLAG_Obj matrix_read_rows(const char *path, FLAG_Dim rows, bool *is_vector);

/* Writes a dense A of doubles, real or complex, in the format that the end of the name tells. */
void matrix_write(const char *path, FLAG_Obj A, bool as_vector);

#endif
