/* The steps of making an object, which dense matrices and bands share. After a failure of the call
   they give a handle of zeros. */
#ifndef FLAG_INTERNAL_OBJECT_H
#define FLAG_INTERNAL_OBJECT_H

#include "call.h"
#include "handle.h"

/* That the type has storage, and the size is not negative. */
bool flag_check_size(flag_call *call, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n);

/* The stride for n columns of m elements. */
FLAG_Dim flag_padded_length(FLAG_Dim m, FLAG_Dim n, FLAG_Datatype type);

/* A new object with no memory yet. */
flag_handle flag_describe(flag_call *call, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n);

/* Gives a described object `count` elements of memory, or ends it. */
flag_handle flag_allocate(flag_call *call, flag_memory memory, flag_handle handle, FLAG_Dim count);

/* The bytes that FLAG_Obj_create_band takes, which may be more than any integer type holds. */
double flag_band_bytes(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim kl, FLAG_Dim ku);

/* A band with the shape and widths of op(A), which holds a copy or zeros. */
flag_handle flag_create_band_like(flag_call *call, FLAG_Trans trans, FLAG_Obj A, bool copy);

#endif
