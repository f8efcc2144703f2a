/* Batches. A batch is a FLAG_Obj that stands for many matrices of one type and size, its members.
   Its shape is theirs, and a view or a partitioning of it cuts every member, so a variant runs on a
   batch as it is.

   The BLAS, the utilities, and the dense and banded factorizations, solves, inverses and updates
   act on each member. A call's batches have the same number of members, and then its results are
   batches. An input or a scalar may be a lone matrix, which serves all members. Where a call gives
   a number to the host, a FLAG_Batch_ form gives one for each member. Files, block LU, CG, the
   optimizers and the regressions refuse a batch with FLAG_ERROR_OBJECT. Under every strategy the
   leaves of a batch run on the device. */
#ifndef FLAG_BATCH_H
#define FLAG_BATCH_H

#include "types.h"

/* Makes `count` matrices of m x n with undefined contents, fewer than 2^31. Fails as
   FLAG_Obj_create does. FLAG_Obj_create_conf_to and FLAG_Obj_create_copy_of make a batch from a
   batch. */
FLAG_API FLAG_Error FLAG_Obj_create_batch(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                                          FLAG_Dim count, FLAG_Obj *A);

/* The same in the caller's memory. Unlike FLAG_Obj_attach_buffer it makes *A, whose element (i, j)
   of member k is buffer[i * rs + j * cs + k * ms]. No two elements may coincide, so members may
   follow each other or interleave. With ms = 0 several members are one matrix, which is an input
   alone. The members' status takes memory of the backend, so this call and FLAG_Obj_free may wait
   for the device. */
FLAG_API FLAG_Error FLAG_Obj_attach_batch(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                                          FLAG_Dim count, void *buffer, FLAG_Dim rs, FLAG_Dim cs,
                                          FLAG_Dim ms, FLAG_Obj *A);

/* Views: member k, counted from 0, as a lone matrix, whose calls leave the member's status alone;
   and some members as a batch. */
FLAG_API FLAG_Obj FLAG_Obj_member(FLAG_Obj A, FLAG_Dim k);
FLAG_API FLAG_Obj FLAG_Obj_members(FLAG_Obj A, FLAG_Dim first, FLAG_Dim count);

FLAG_API bool FLAG_Obj_is_batch(FLAG_Obj A);

/* A lone matrix has one member, and a stride of 0. */
FLAG_API FLAG_Dim FLAG_Obj_member_count(FLAG_Obj A);
FLAG_API FLAG_Dim FLAG_Obj_member_stride(FLAG_Obj A);

/* The bytes of members that a loop should take as one batch: enough to fill a GPU, and on the host
   what the cache holds. 0 without a context. */
FLAG_API size_t FLAG_Batch_bytes(void);

/* Copy between the members of a batch B and the blocks of rows of one matrix A, which has them on
   top of each other. The two lie apart. */
FLAG_API FLAG_Error FLAG_Batch_stack(FLAG_Obj B, FLAG_Obj A);
FLAG_API FLAG_Error FLAG_Batch_unstack(FLAG_Obj A, FLAG_Obj B);

/* ---- A numerical failure in one member does not touch the others. The call reports the first, as
   FLAG_Status_member says, and each member keeps its own first. ---- */

/* Waits, and gives each member's failure or FLAG_SUCCESS, and its column as FLAG_Status_index
   would. Either array may be NULL. */
FLAG_API FLAG_Error FLAG_Batch_status(FLAG_Obj A, FLAG_Error *codes, FLAG_Dim *indices);

/* Forgets the members' failures. FLAG_Chol, FLAG_LU_piv and the other algorithms that factor A
   start with this. A variant does not. */
FLAG_API FLAG_Error FLAG_Batch_status_clear(FLAG_Obj A);

/* FLAG_Lstsq on a batch. `ranks` has an element for each member, and `residuals` is a
   batch; either may be NULL. A member that fails gets its status, rank 0, and
   NaN as its results. X overlaps neither A nor B. */
FLAG_API FLAG_Error FLAG_Batch_lstsq(FLAG_Obj A, FLAG_Obj B, FLAG_Obj X, double tolerance,
                                     FLAG_Dim *ranks, const FLAG_Obj *residuals);

#endif
