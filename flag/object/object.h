/* The steps of making an object, which dense matrices, bands and batches share. After a failure of
   the call they give a handle of zeros. */
#ifndef FLAG_INTERNAL_OBJECT_H
#define FLAG_INTERNAL_OBJECT_H

#include "core/call.h"
#include "handle.h"

/* That the type has storage, and the size is not negative. */
bool flag_check_size(flag_call *call, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n);

/* The stride for n columns of m elements. */
FLAG_Dim flag_padded_length(FLAG_Dim m, FLAG_Dim n, FLAG_Datatype type);

/* A new object with no memory yet. */
flag_handle flag_describe(flag_call *call, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n);

/* Gives a described object `count` elements of memory, or ends it. */
flag_handle flag_allocate(flag_call *call, flag_memory memory, flag_handle handle, FLAG_Dim count);

/* That a matrix can be attached, and the device that holds it. */
bool flag_check_buffer(flag_call *call, flag_view *whole, int *device);

/* A new matrix. */
flag_handle flag_create(flag_call *call, flag_memory memory, FLAG_Datatype type, FLAG_Dim m,
                        FLAG_Dim n);

/* A new batch. One in MEMORY_OBJECT keeps a status for each member. */
flag_handle flag_create_batch(flag_call *call, flag_memory memory, FLAG_Datatype type, FLAG_Dim m,
                              FLAG_Dim n, FLAG_Dim count);

/* Its steps: that the count is valid; a described object as a batch; as flag_check_buffer; and the
   members' status, or the end of the batch if the call has failed. */
bool flag_check_count(flag_call *call, FLAG_Dim count);
flag_handle flag_with_members(flag_handle handle, FLAG_Dim count, FLAG_Dim ms);
bool flag_check_batch_buffer(flag_call *call, flag_view *whole, int *device);
flag_handle flag_add_failures(flag_call *call, flag_handle batch);

/* Batches in the caller's memory, whose members keep no status yet: a dense one, and one of m x n
   bands, whose diagonals are the rows of `array`. If the call fails they must still be ended. */
flag_handle flag_attach_batch(flag_call *call, flag_view whole);
flag_handle flag_attach_band(flag_call *call, flag_view array, FLAG_Dim m, FLAG_Dim n, FLAG_Dim kl,
                             FLAG_Dim ku);

/* Ends an object with the memory that it owns, which waits for pending work by itself. */
void flag_destroy(flag_call *call, flag_base *base);

/* Gives a handle to the caller, if there is a place for it, and returns the call's outcome. */
FLAG_Error flag_deliver(const flag_call *call, flag_handle handle, FLAG_Obj *object);

/* The bytes that FLAG_Obj_create_band takes, which may be more than any integer type holds. */
double flag_band_bytes(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim kl, FLAG_Dim ku);

/* A band with the shape, widths and members of op(A), which holds a copy or zeros. */
flag_handle flag_create_band_like(flag_call *call, FLAG_Trans trans, FLAG_Obj A, bool copy);

#endif
