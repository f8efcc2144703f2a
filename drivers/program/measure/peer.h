/* Peers: other libraries' routines for FLAG's operations. They load on demand, so the program
   starts without them. Those for the GPU live in a plugin that exports its two tables. Those for
   the CPU work on copies in host memory, so they can run beside either backend. */
#ifndef DRIVERS_PEER_H
#define DRIVERS_PEER_H

#include "problem.h"

enum { PEER_NAME_BYTES = 128 };

/* The `operation` of the one peer that serves all building blocks. */
#define BLOCK_PEER "building block"

/* The functions that return a text give the cause of a failure, or NULL. */
typedef struct Peer {
    const char *operation;

    /* NULL for a library's own routine. Otherwise the peer is that blocked variant under imp2,
       written with raw pointers, and has one form. */
    const char *variant;

    /* Makes a state, with all the workspace that the problem needs. Even after a failure, the
       state goes to `close`. */
    const char *(*open)(const Problem *problem, void **state);

    /* Switches to form 0, 1, ... of the routine, such as an interface or a number of threads, and
       names it. Returns false after the last. */
    bool (*choose)(void *state, int form, char name[static PEER_NAME_BYTES]);

    /* Overwrites the operands with the result, and waits for it. */
    const char *(*run)(void *state);

    void (*close)(void *state);

    /* After a run and outside its time, the problem must hold the result, with LAPACK's pivots if
       the operation has any. This puts it there, or is NULL if the run does. */
    const char *(*finish)(void *state);

    /* Before a run and outside its time, it takes its copies. NULL if it has none. */
    void (*prepare)(void *state);

    /* Whether it is a rival at that shape. NULL stands for all shapes. */
    bool (*takes)(Shape shape);

    /* The bytes of the device that the chosen form works in, where FLAG may take as many. */
    size_t (*workspace)(const void *state);

    /* Whether the library that is loaded has its routine for that problem. NULL if all have. */
    bool (*has_routine)(const Problem *problem);
} Peer;

static inline bool is_square(Shape shape)
{
    return shape.m == shape.n;
}

static inline bool is_tall(Shape shape)
{
    return shape.m >= shape.n;
}

/* The columns of the operand B. */
static inline int right_sides_of(const Problem *problem)
{
    return (int)FLAG_Obj_width(problem_operand(problem, "B"));
}

/* Whether a loop of calls for one matrix may beat a routine for batches. */
static inline bool is_few_and_large(Shape shape)
{
    return 4 * shape.members <= (shape.m < shape.n ? shape.m : shape.n);
}

/* Each ends with NULL, and may have several for one operation. Those of the last are routines for
   batches. The others take the members in turn. */
extern const Peer *const lapack_peers[];
extern const Peer *const cuda_peers[], *const cuda_batch_peers[];

#endif
