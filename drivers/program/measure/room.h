/* Refusals for size. The host grants memory that it does not have, and ends the program when it is
   used, so the need is reckoned beforehand. */
#ifndef DRIVERS_ROOM_H
#define DRIVERS_ROOM_H

#include "operation.h"

/* How a problem's need differs from the usual. */
typedef struct Needs {
    bool has_input;    /* that matrix exists already */
    bool full_storage; /* its band is also factored with all its zeros */
    bool dense;        /* so is a dense problem made of it */
    bool attached;     /* its operands also exist in another layout */
    bool host_copy;    /* for timed transfers, or for a peer on the CPU */
} Needs;

/* Refuses unless the free memory holds that many more bytes in objects, and that many on the host.
   The message names the shape. */
void room_require(Shape shape, double object_bytes, double host_bytes);

/* The same for a problem, with its input, its result and its check. */
void room_require_problem(const Operation *operation, FLAG_Datatype type, Shape shape, Needs needs);

#endif
