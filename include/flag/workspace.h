/* Matrices that last for a part of a routine, such as a variant's temporaries. Unlike objects they
   are taken and given back in the order of the queued work. So neither step waits, and both are
   safe in asynchronous mode and while a graph is captured.

       FLAG_Workspace work = FLAG_Workspace_begin();
       const FLAG_Obj T = FLAG_Workspace_like(&work, A, nb, nb);
       ...
       FLAG_Workspace_end(&work);

   Each step joins the streams of look-ahead, so take the matrices before a loop, and not in it. */
#ifndef FLAG_WORKSPACE_H
#define FLAG_WORKSPACE_H

#include "types.h"

/* Its contents are private. It belongs to the context that was current at its first matrix. */
typedef struct FLAG_Workspace {
    FLAG_Obj newest;
} FLAG_Workspace;

/* An empty workspace. */
FLAG_API FLAG_Workspace FLAG_Workspace_begin(void);

/* A view of m x n elements with undefined contents. After a failure, such as FLAG_ERROR_MEMORY, the
   error is kept and every call refuses the view. */
FLAG_API FLAG_Obj FLAG_Workspace_matrix(FLAG_Workspace *work, FLAG_Datatype type, FLAG_Dim m,
                                        FLAG_Dim n);

/* The same with the datatype of A. If A is a batch, it is one of as many members, which keep no
   status. */
FLAG_API FLAG_Obj FLAG_Workspace_like(FLAG_Workspace *work, FLAG_Obj A, FLAG_Dim m, FLAG_Dim n);

/* A batch of `count` members with the datatype of A, which keep no status. */
FLAG_API FLAG_Obj FLAG_Workspace_batch(FLAG_Workspace *work, FLAG_Obj A, FLAG_Dim m, FLAG_Dim n,
                                       FLAG_Dim count);

/* Ends all its matrices, and leaves it empty. */
FLAG_API FLAG_Error FLAG_Workspace_end(FLAG_Workspace *work);

#endif
