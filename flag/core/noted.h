/* The steps of operand.h that need a shape and a type alone, for operands that have no view. */
#ifndef FLAG_NOTED_H
#define FLAG_NOTED_H

#include "call.h"

/* Keeps the shape for messages. */
void flag_note_operand(flag_call *call, const char *name, flag_view v);

/* That v has the call's type, which the first operand sets. */
void flag_check_type(flag_call *call, const char *name, flag_view v);

#endif
