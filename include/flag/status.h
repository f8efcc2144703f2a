/* Errors. Each call returns its own outcome, and later calls work whatever came before. The
   context also keeps the first error until FLAG_Status_clear, as a FILE does until clearerr, so a
   variant checks nothing and ends with `return FLAG_Status();`.

   The message, the index and the member describe the error that was last returned. Asking for one
   of them, outside any loop over partitions, marks the kept error as handled: it stays, but the
   next error takes its place. So does a FLAG_Sync that returns a failure of asynchronous calls.

   A numerical failure happens on the device after the call that caused it has returned. It joins
   the kept status, and takes its turn as an error, at the next wait: in FLAG_Status, FLAG_Sync, or
   an algorithm like FLAG_Chol. */
#ifndef FLAG_STATUS_H
#define FLAG_STATUS_H

#include "types.h"

/* The kept error, or without one the first warning. Waits for the device, except in asynchronous
   mode. At the end of a variant, that is right after an outermost loop over partitions, the
   variant's own error goes before one that an algorithm or FLAG_Status has already returned, and a
   handled one is left out. */
FLAG_API FLAG_Error FLAG_Status(void);

/* Waits for the device in any mode, then returns the kept status. */
FLAG_API FLAG_Error FLAG_Sync(void);

/* The error in words: the call, the argument and the shapes. Empty if none is kept. The text lasts
   until the next error, FLAG_Status_clear or the end of the context. */
FLAG_API const char *FLAG_Status_message(void);

/* The column, counted from 1, of a numerical failure, and otherwise 0. It counts in the matrix that
   an algorithm was given, or that a variant's blocks were cut from. */
FLAG_API FLAG_Dim FLAG_Status_index(void);

/* The member of a batch, counted from 0, in which that failure lies, and otherwise -1. */
FLAG_API FLAG_Dim FLAG_Status_member(void);

/* Forgets the kept error, and returns it. That includes a failure that is still on the device,
 * except in asynchronous mode, where FLAG_Sync must come first. */
FLAG_API FLAG_Error FLAG_Status_clear(void);

/* Keeps an error of the caller's like one of FLAG's, and returns `error`. For libraries built on
   FLAG. The message is copied, up to 511 bytes; NULL stands for FLAG_Error_string(error).
   FLAG_SUCCESS keeps nothing. */
FLAG_API FLAG_Error FLAG_Status_keep(FLAG_Error error, FLAG_Dim index, const char *message);

/* A short, fixed description of a code. */
FLAG_API const char *FLAG_Error_string(FLAG_Error error);

#endif
