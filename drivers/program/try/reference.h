/* The library's own result, against which a user's variant is held. */
#ifndef DRIVERS_REFERENCE_H
#define DRIVERS_REFERENCE_H

#include "measure/operation.h"

/* An input, with the right result. */
typedef struct Reference {
    Problem problem;
    void *result;     /* in host memory, by columns, with all its zeros */
    int32_t *pivots;  /* there too, if the operation has any */
    double tolerance; /* for each of its elements */
} Reference;

Reference reference_create(const Operation *operation, FLAG_Datatype type, Shape shape);
void reference_free(Reference *reference);

#endif
