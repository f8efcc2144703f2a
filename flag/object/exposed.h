/* The count of managed memory, to which FLAG_Obj_expose moves objects. */
#ifndef FLAG_INTERNAL_EXPOSED_H
#define FLAG_INTERNAL_EXPOSED_H

#include "core/call.h"
#include "handle.h"

/* Before the memory of a base is released. */
void flag_forget_managed(const flag_base *base);

#endif
