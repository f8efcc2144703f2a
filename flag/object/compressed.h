/* Compressed columns in host memory. After a failure of the call, each function does nothing, and
   gives a matrix without arrays. */
#ifndef FLAG_COMPRESSED_H
#define FLAG_COMPRESSED_H

#include "backend/sparse.h"
#include "core/call.h"

/* A matrix of zeros with room for `capacity` elements. */
flag_compressed flag_compressed_create(flag_call *call, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                                       FLAG_Dim capacity);
void flag_compressed_free(flag_compressed *a);

FLAG_Dim flag_compressed_count(const flag_compressed *a, FLAG_Dim first, FLAG_Dim columns);

/* The rows of a may come in any order, and repeat. Those of its transpose rise. */
flag_compressed flag_compressed_transpose(flag_call *call, const flag_compressed *a);

/* From the length of each column in `ends`, to empty columns with that much room. */
void flag_compressed_lay_out(flag_compressed *a);

/* Sums the elements that repeat a row, and drops zeros. It stops at a sum that is not finite, gives
   its place, and returns false. */
bool flag_compressed_merge(flag_compressed *a, FLAG_Dim *row, FLAG_Dim *column);

/* Moves a to new memory, with no gaps between its columns and `room` for more elements. */
bool flag_compressed_pack(flag_call *call, flag_compressed *a, FLAG_Dim room);

/* Column j := column k of `from`, or the nonzeros of x. They make room, and change nothing if
   there is none. */
void flag_compressed_copy_column(flag_call *call, const flag_compressed *from, FLAG_Dim k,
                                 flag_compressed *a, FLAG_Dim j);
void flag_compressed_set_column(flag_call *call, flag_view x, flag_compressed *a, FLAG_Dim j);

#endif
