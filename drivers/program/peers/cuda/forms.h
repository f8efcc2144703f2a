/* A peer whose forms are different routines of cuSOLVER, as those for eigenvalues and the SVD are.
   The second operand of such a problem takes the values. */
#ifndef DRIVERS_PEERS_CUDA_FORMS_H
#define DRIVERS_PEERS_CUDA_FORMS_H

#include "call.h"

enum { MAX_FORMS = 4 };

/* For the routines of Jacobi's method on batches. */
enum { LARGEST_JACOBI_MEMBER = 32 };

typedef struct Forms Forms;

typedef struct Form {
    const char *name;

    /* Whether it takes the problem, and has a chance to be the fastest. */
    bool (*suits)(const Forms *f);

    /* Puts the workspace that it needs in the solver. One that fails here is left out. */
    cusolverStatus_t (*measure)(const Forms *f, Solver *s);

    /* Queues the work on the members from k on: on `chunk` of them at most if it is batched, and
       otherwise on one. */
    cusolverStatus_t (*step)(const Forms *f, const Solver *s, int k);
    bool batched;
} Form;

struct Forms {
    Call *call;
    cusolverEigMode_t job;
    cudaDataType real_type;
    int chunk;
    syevjInfo_t syevj;
    gesvdjInfo_t gesvdj;
    FLAG_Obj U, V; /* where an SVD leaves its vectors */
    bool has_factors;

    struct {
        const Form *form;
        size_t device_bytes, host_bytes;
        int elements;
    } offered[MAX_FORMS], *chosen;
    int offers;
};

/* Where member k of the operand in that place starts. */
static inline void *forms_operand(const Forms *f, int place, int k)
{
    return member_address(f->call->problem->operand[place], k);
}

/* The members that a batched step takes from k on. */
static inline int forms_members(const Forms *f, int k)
{
    return f->call->count - k < f->chunk ? f->call->count - k : f->chunk;
}

/* The two halves of a Peer's `open`. The list ends with a NULL name. */
const char *forms_open(const Problem *problem, bool vectors, Wants wants, void **state);
const char *forms_offer(Forms *f, const Form *list);

bool forms_choose(void *state, int form, char name[static PEER_NAME_BYTES]);
const char *forms_run(void *state);
void forms_close(void *state);
size_t forms_workspace(const void *state);

/* clang-format off */
#define PEER_OF_FORMS(operation, open, finish, takes) \
    {operation, NULL, open, forms_choose, forms_run, forms_close, finish, NULL, takes, forms_workspace, NULL}
/* clang-format on */

#endif
