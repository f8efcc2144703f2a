/* The caller's memory as matrices of a workspace, for bindings that see new arrays in every call.
   Unlike attached objects they take no memory of the backend, and neither making nor ending them
   waits. They fail as the calls of workspace.h do. flag.h does not include this header. */
#ifndef FLAG_BORROW_H
#define FLAG_BORROW_H

#include "workspace.h"

/* A view of what FLAG_Obj_attach_buffer would attach. */
FLAG_API FLAG_Obj FLAG_Borrow_matrix(FLAG_Workspace *work, FLAG_Datatype type, FLAG_Dim m,
                                     FLAG_Dim n, void *buffer, FLAG_Dim rs, FLAG_Dim cs);

/* A view of what FLAG_Obj_attach_batch would attach. Its members keep no status. */
FLAG_API FLAG_Obj FLAG_Borrow_batch(FLAG_Workspace *work, FLAG_Datatype type, FLAG_Dim m,
                                    FLAG_Dim n, FLAG_Dim count, void *buffer, FLAG_Dim rs,
                                    FLAG_Dim cs, FLAG_Dim ms);

/* The square band, or batch of them, that AB holds in LAPACK's band storage. AB has kl + ku + 1
   rows, and lies as FLAG_Obj_attach_band_batch requires. */
FLAG_API FLAG_Obj FLAG_Borrow_band(FLAG_Workspace *work, FLAG_Obj AB, FLAG_Dim kl, FLAG_Dim ku);

/* A member's status in memory: its FLAG_Error, a word of FLAG's, and its column as an int64_t. */
enum { FLAG_STATUS_WORDS = 4 };

/* Lets a whole batch A that keeps no status keep it in S, where it can be read on the device. S is
   a whole FLAG_INT matrix in the backend's memory, aligned to 8 bytes and without gaps, with a
   column of FLAG_STATUS_WORDS for each member. Set it to zero first, and let it outlive A. Several
   batches may share it, and a member then has one status in all. */
FLAG_API FLAG_Error FLAG_Borrow_status(FLAG_Obj A, FLAG_Obj S);

#endif
