/* A peer on the CPU that calls a routine on copies of dense operands, for one member after the
   other. The copies have columns that are padded as FLAG's are. */
#ifndef DRIVERS_PEERS_COPIES_H
#define DRIVERS_PEERS_COPIES_H

#include "library.h"

enum { MAX_COPIES = 4 };

typedef struct Copies Copies;

/* Calls the routine on the operands x of one member. Returns the cause of a failure, or NULL. */
typedef const char *Step(const Copies *c, void *const *x);

struct Copies {
    Routine routine;
    Routine first; /* one that runs before it, if there is any */
    const Problem *problem;
    Step *step;
    int m, n; /* of the first operand */
    const char *uplo;

    int operands;
    char *copy[MAX_COPIES];
    int ld[MAX_COPIES];
    size_t member_bytes[MAX_COPIES];

    void *work;
    int elements; /* of that; -1 asks the routine how many it wants */

    void *reals; /* the further workspaces of the spectral routines */
    int *integers;
    int real_count, integer_count;
};

/* Finds the routine whose name ends in `stem`. */
const char *copies_open(const Problem *problem, const char *stem, Step *step, void **state);

/* Then takes a step to ask how much workspace it wants, and makes that. */
const char *copies_make_workspace(Copies *c);

/* For the members of a Peer. */
void copies_prepare(void *state);
const char *copies_run(void *state);
const char *copies_finish(void *state);
void copies_close(void *state);

/* clang-format off */
#define PEER_ON_COPIES(operation, open) \
    {operation, NULL, open, choose_threads, copies_run, copies_close, copies_finish, .prepare = copies_prepare}
/* clang-format on */

#endif
