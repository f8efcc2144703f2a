/* A Matrix Market file as a header and a stream of entries, whatever storage they go to. */
#ifndef FLAG_MARKET_PARSER_H
#define FLAG_MARKET_PARSER_H

#include <locale.h>

#include "words.h"

typedef enum flag_format { FLAG_ARRAY, FLAG_COORDINATE } flag_format;

/* The last three are those of SciPy and fast_matrix_market. */
typedef enum flag_field {
    FLAG_FIELD_REAL,
    FLAG_FIELD_COMPLEX,
    FLAG_FIELD_INTEGER,
    FLAG_FIELD_PATTERN,
    FLAG_FIELD_UNSIGNED_INTEGER,
    FLAG_FIELD_DOUBLE,
    FLAG_FIELD_FLOAT
} flag_field;

typedef enum flag_symmetry {
    FLAG_GENERAL,
    FLAG_SYMMETRIC,
    FLAG_SKEW_SYMMETRIC,
    FLAG_HERMITIAN
} flag_symmetry;

/* Indices count from 0. */
typedef struct flag_entry {
    FLAG_Dim i, j;
    double re, im;
    FLAG_Dim line;
} flag_entry;

typedef struct flag_market {
    flag_words words;
    locale_t locale; /* the C locale */
    bool is_vector;  /* a column, whose sizes and entries name no columns */
    flag_format format;
    flag_field field;
    flag_symmetry symmetry;
    bool omits_diagonal; /* as a skew-symmetric array should */
    FLAG_Dim m, n;
    FLAG_Dim stored;     /* entries in the file */
    FLAG_Dim below_line; /* the first line with an entry below the diagonal, or 0 */
    FLAG_Dim above_line;
} flag_market;

static inline FLAG_Datatype flag_market_type(const flag_market *market)
{
    return market->field == FLAG_FIELD_COMPLEX ? FLAG_DOUBLE_COMPLEX : FLAG_DOUBLE;
}

/* Takes an entry, which adds to any earlier one in its place. An error ends the reading. */
typedef FLAG_Error flag_entry_sink(const flag_market *market, flag_entry entry, void *storage);

/* Opens the file and reads its header. Close the market whatever this returns. */
FLAG_Error flag_market_open(flag_market *market, const char *path, const char *call);
void flag_market_close(flag_market *market);

/* Reads the rest of the file. Each entry goes to `sink`, and so does its mirror image where the
   file stores one triangle. All are finite and lie inside the matrix. */
FLAG_Error flag_market_read(flag_market *market, flag_entry_sink *sink, void *storage);

#endif
