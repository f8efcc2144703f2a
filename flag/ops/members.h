/* For members of a batch that go different ways, within a call that has checked its operands. A
   label is a FLAG_INT for each member, such as its rank or the verdict of a guard. */
#ifndef FLAG_MEMBERS_H
#define FLAG_MEMBERS_H

#include <float.h>

#include "core/call.h"

/* The call as it would be without batches. Its error is the caller's to take over. */
static inline flag_call flag_call_alone(const flag_call *call)
{
    flag_call alone = *call;
    alone.batch_source = NULL;
    return alone;
}

/* A matrix that is the same for every member and in every call with that seed. The context's
   sequence of random matrices stays as it is. */
void flag_fill_random(flag_call *call, uint64_t seed, FLAG_Obj A);

/* The rows of A from number `first` on := those of alpha I. `first` is a label. */
void flag_pad(flag_call *call, FLAG_Obj first, double alpha, FLAG_Obj A);

/* B := A in each member whose label is 0. */
void flag_copy_members_unless(flag_call *call, FLAG_Obj label, FLAG_Obj A, FLAG_Obj B);

/* What the elements of a matrix may be, in the larger of their parts. */
typedef struct flag_sizes {
    double least, most;
    bool or_zero;
} flag_sizes;

#define FLAG_FINITE_SIZES ((flag_sizes){.most = DBL_MAX})

/* The label `passed` := whether all elements of A have such a size. A NaN has none. */
void flag_guard_sizes(flag_call *call, flag_sizes sizes, FLAG_Obj A, FLAG_Obj passed);

/* Between labels on the device and in host memory. They wait. */
void flag_get_labels(flag_call *call, FLAG_Obj labels, int32_t *values);
void flag_put_labels(flag_call *call, const int32_t *values, FLAG_Obj labels);

/* ---- Some members as a batch of their own ---- */

typedef struct flag_sub_batch {
    flag_call *whole;
    flag_call call;           /* for these members alone; its failure becomes the whole's */
    FLAG_Workspace space;     /* ends with the subset */
    FLAG_Obj sources, places; /* where each is in the whole, and the reverse */
} flag_sub_batch;

/* The members whose label is `wanted`. Returns false, with nothing to close, if there is none. */
bool flag_sub_batch_open(flag_call *call, const int32_t *labels, int32_t wanted,
                         flag_sub_batch *subset);
void flag_sub_batch_close(flag_sub_batch *subset);

/* A copy of those members of A. A lone matrix serves them as it is. */
FLAG_Obj flag_gather(flag_sub_batch *subset, FLAG_Obj A);

/* The same again, into that copy of a batch. */
void flag_gather_into(flag_sub_batch *subset, FLAG_Obj A, FLAG_Obj part);

/* `region` of those members of A := that of `part`. */
void flag_scatter(flag_sub_batch *subset, FLAG_Obj part, FLAG_Obj A, flag_region region);

/* ---- Failures that the CPU finds. A lone matrix is member 0. ---- */

typedef struct flag_failures {
    flag_call *call;
    flag_failure *of; /* each member; NULL until one fails */
} flag_failures;

void flag_fail_member(flag_failures *failures, FLAG_Dim k, FLAG_Error code, FLAG_Dim column);

/* If any member has failed, `keeper` gets the status of all, and the call fails for the first, with
   `what` as its message. This releases the failures in any case. */
void flag_report_failures(flag_failures *failures, FLAG_Obj keeper, const char *what);

#endif
