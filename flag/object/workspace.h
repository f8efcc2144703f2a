/* Matrices for the length of an algorithm. */
#ifndef FLAG_INTERNAL_WORKSPACE_H
#define FLAG_INTERNAL_WORKSPACE_H

#include "core/call.h"

/* A matrix for the length of a call, in the backend's scratch memory. Ending it takes
   no wait. Gives a handle that every call refuses if this one has failed. */
FLAG_Obj flag_workspace(flag_call *call, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n);

/* The same for a batch, whose members keep no status. */
FLAG_Obj flag_batch_workspace(flag_call *call, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                              FLAG_Dim count);

/* A batch like the call's if it has any, and otherwise a matrix. */
FLAG_Obj flag_member_workspace(flag_call *call, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n);

/* Ends any of these, if it was made. */
void flag_workspace_free(FLAG_Obj *W);

/* That `work` is a workspace that this context may add to. */
bool flag_check_workspace(flag_call *call, const FLAG_Workspace *work);

/* A view of any of these, or of a band from band.h, which then ends with `work`. */
FLAG_Obj flag_workspace_add(FLAG_Workspace *work, FLAG_Obj W);

#endif
