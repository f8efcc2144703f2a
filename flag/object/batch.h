/* The failures that a batch keeps for its members. */
#ifndef FLAG_INTERNAL_BATCH_H
#define FLAG_INTERNAL_BATCH_H

#include "core/call.h"

/* Their place in the backend's memory, or NULL if A keeps none. */
flag_failure *flag_failures_of(FLAG_Obj A);

/* Makes a batch W from a workspace stand for the members of A from `first` on: its failures are
   kept as theirs, and are reported by their numbers. */
void flag_borrow_failures(FLAG_Obj W, FLAG_Obj A, FLAG_Dim first);

/* It does nothing unless A keeps failures. */
void flag_clear_failures(flag_call *call, FLAG_Obj A);

/* Each member of X takes the failure of that of A, where that has one and both keep a status. */
void flag_inherit_failures(flag_call *call, FLAG_Obj A, FLAG_Obj X);

/* X := the status of A, if each is a batch of one member that keeps one. Such an A keeps a status
   whatever its stride, but a caller who shares it looks in X. */
void flag_repeat_only_failure(const char *name, FLAG_Obj A, FLAG_Obj X);

#endif
