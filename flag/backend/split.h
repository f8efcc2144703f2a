/* One level of recursion on an operation, as the steps that make it up.

   - OP_CHOL, OP_LU, OP_QR: the first k columns of c are factored, the others brought up to date,
     and those factored in turn. If that is all of them, for an OP_LU without pivoting, the square
     on top is factored, and the rows below solved with it.
   - OP_TRSM: the triangle is cut before row k. One part solves, a product brings the other part's
     rows up to date, and that solves in turn.
   - OP_REFLECT, unless `reversed`: the first k reflectors, and then the others. */
#ifndef FLAG_SPLIT_H
#define FLAG_SPLIT_H

#include "backend.h"

enum { MOST_STEPS = 6 };

/* A step whose c is empty is to be passed over. */
typedef struct flag_steps {
    flag_op op[MOST_STEPS];
} flag_steps;

flag_steps flag_steps_of(const flag_op *op, FLAG_Dim k);

/* Dispatches each. */
FLAG_Error flag_run_steps(flag_device *device, const flag_steps *steps);

/* Gives each step to `run`. */
FLAG_Error flag_split(flag_device *device, const flag_op *op, FLAG_Dim k, flag_kernel *run);

/* The part of an OP_REFLECT that applies `count` reflectors from the one numbered `first`. */
flag_op flag_some_reflectors(const flag_op *op, FLAG_Dim first, FLAG_Dim count);

#endif
