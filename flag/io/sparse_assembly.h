/* The sparse matrix that a file's entries add up to. */
#ifndef FLAG_SPARSE_ASSEMBLY_H
#define FLAG_SPARSE_ASSEMBLY_H

#include "parser.h"

/* The host memory that making it takes, beside the entries. */
double flag_sparse_bytes(const flag_market *market, size_t count);

/* After a failure there is nothing to free. */
FLAG_Error flag_assemble_sparse(const flag_market *market, const flag_entry *entries, size_t count,
                                FLAG_Obj *A);

#endif
