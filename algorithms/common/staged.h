/* A factorization of host memory on a GPU works on a copy, which crosses the bus once each way. */
#ifndef FLAG_ALGORITHMS_STAGED_H
#define FLAG_ALGORITHMS_STAGED_H

#include "core/call.h"

typedef struct flag_staged {
    FLAG_Obj object; /* the object to work on, with its origin reset */
    FLAG_Obj copy;
    flag_view home; /* empty unless there is a copy */
    flag_region region;
} flag_staged;

/* For a checked operand, of which only `region` counts. */
flag_staged flag_staged_open(flag_call *call, FLAG_Obj A, flag_region region);

/* The result goes home after a numerical failure too, but after no other. */
void flag_staged_close(flag_call *call, flag_staged *staged);

/* All three steps at once for a lower triangle, which crosses the bus in strips while a loop
   works on it. An nb of 0 stands for their width. Returns false, with nothing done, unless that
   pays. */
bool flag_staged_overlap(flag_call *call, FLAG_Obj L, FLAG_Error (*loop)(FLAG_Obj L, FLAG_Dim nb),
                         FLAG_Dim nb);

#endif
