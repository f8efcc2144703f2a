/* A factorization of host memory on a GPU works on a copy, which crosses the bus once each way. */
#ifndef FLAG_ALGORITHMS_GUEST_H
#define FLAG_ALGORITHMS_GUEST_H

#include "core/call.h"

typedef struct flag_guest {
    FLAG_Obj stay; /* the object to work on, in its own right */
    FLAG_Obj copy;
    flag_view home; /* empty unless there is a copy */
    flag_region region;
} flag_guest;

/* For a checked operand, of which only `region` counts. */
flag_guest flag_guest_enter(flag_call *call, FLAG_Obj A, flag_region region);

/* The result goes home after a numerical failure too, but after no other. */
void flag_guest_leave(flag_call *call, flag_guest *guest);

#endif
