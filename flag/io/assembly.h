/* The matrix that a file's entries add up to: dense, sparse, or a band that widens with them. The
   memory that it touches is in proportion to the entries read, whatever size the header claims. */
#ifndef FLAG_MARKET_ASSEMBLY_H
#define FLAG_MARKET_ASSEMBLY_H

#include "parser.h"

typedef enum flag_storage {
    STORAGE_DENSE,
    STORAGE_BAND,
    STORAGE_COMPACT, /* a band for as long as it is narrow, and then dense */
    STORAGE_SPARSE,
    STORAGE_SMALLEST /* sparse, unless STORAGE_COMPACT takes less memory */
} flag_storage;

/* Reads the rest of the file into a new object. After a failure there is nothing to free. */
FLAG_Error flag_assemble(flag_market *market, flag_storage storage, FLAG_Obj *A);

#endif
