/* Memory and objects that last until the end of the case, so that tests free nothing. */
#ifndef TEST_SCRATCH_H
#define TEST_SCRATCH_H

#include <flag.h>

/* Zeroed memory. */
void *scratch_memory(size_t bytes);

char *scratch_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* An object of the current context with undefined contents, and one on the given buffer. */
FLAG_Obj scratch_object(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n);
FLAG_Obj scratch_attached(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, void *buffer, FLAG_Dim rs,
                          FLAG_Dim cs);

/* The same for batches. */
FLAG_Obj scratch_batch(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim count);
FLAG_Obj scratch_attached_batch(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim count,
                                void *buffer, FLAG_Dim rs, FLAG_Dim cs, FLAG_Dim ms);

/* An object that FLAG_Random_matrix has filled. */
FLAG_Obj random_object(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n);

/* Frees an object at the end of the case. Its handle must last as long. */
void scratch_own(FLAG_Obj *A);

/* A further context, which is not made current. */
FLAG_Context *scratch_context(FLAG_Backend backend);

/* Calls `release(resource)` at the end of the case, under the context that is current now. */
void scratch_defer(void (*release)(void *), void *resource);

/* Ends the case: releases all of the above, the newest first, and leaves the context of the oldest
   current. The end of a library test does so. */
void scratch_release(void);

#endif
