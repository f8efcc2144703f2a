/* The result of an operation's reference variant, against which a user's variant is held. */
#ifndef DRIVERS_REFERENCE_H
#define DRIVERS_REFERENCE_H

#include "frame.h"

/* An input, with the right result. */
typedef struct Reference {
    Problem problem;
    Snapshot result[FLAG_MAX_OPERANDS];  /* of the operands that are results */
    double tolerance[FLAG_MAX_OPERANDS]; /* for each of their elements */
    bool knows_condition;
} Reference;

/* Gives the case the widths that its band really has. */
Reference reference_create(Case *where);

/* Adds to the tolerances how far the result moves when the input does, by as much as a residual
   that passes allows. Two stable variants may differ by that. */
void reference_measure_condition(Reference *reference, const Case *where);

void reference_free(Reference *reference);

#endif
