/* What the decompositions share: their workspace, their chunks, and their operands. */
#ifndef FLAG_ALGORITHMS_SPECTRAL_JOB_H
#define FLAG_ALGORITHMS_SPECTRAL_JOB_H

#include "common/chunk.h"

/* The work on one chunk. A loop goes from flag_first_job by flag_next_job while flag_has_job. */
typedef struct flag_job {
    flag_chunk chunk;
    FLAG_Workspace work; /* ends with the chunk */
    FLAG_Obj keeper;     /* of the status of the whole batch */
} flag_job;

/* Starts the members' status anew, for workspace of so many elements to a member. */
flag_job flag_first_job(flag_call *call, FLAG_Obj keeper, double elements);
void flag_next_job(flag_job *job);

static inline bool flag_has_job(const flag_job *job)
{
    return flag_has_chunk(&job->chunk);
}

static inline flag_call *flag_call_of(flag_job *job)
{
    return &job->chunk.call;
}

/* The job's members of an operand. */
static inline FLAG_Obj flag_part_of(const flag_job *job, FLAG_Obj A)
{
    return flag_chunk_of(&job->chunk, A);
}

/* Workspace of the call's type, and of its real type. A failure in it is kept as the keeper's. */
FLAG_Obj flag_job_matrix(flag_job *job, FLAG_Dim m, FLAG_Dim n);
FLAG_Obj flag_job_reals(flag_job *job, FLAG_Dim m, FLAG_Dim n);

/* The workspace that is taken between these two ends with the second. */
FLAG_Workspace flag_job_mark(flag_job *job);
void flag_job_release(flag_job *job, FLAG_Workspace mark);

/* ---- Checking operands ---- */

/* A column of the real type of the call, which must be a result for each member. */
flag_view flag_check_values(flag_call *call, const char *name, FLAG_Obj values);

/* Vectors of so many rows, with a column for each value, which likewise must be a result. */
flag_view flag_check_vectors(flag_call *call, const char *name, FLAG_Obj X, FLAG_Dim m, FLAG_Dim n,
                             const char *rule);

/* ---- The stages are fastest on matrices that the device holds by columns. ---- */

bool flag_suits_stages(flag_view v);

/* Such a copy of `region` of op(A). */
FLAG_Obj flag_job_copy(flag_job *job, FLAG_Trans trans, FLAG_Obj A, flag_region region);

/* The values of one matrix if the device holds them, or else workspace for flag_copy_vectors. */
FLAG_Obj flag_place_for_values(flag_job *job, FLAG_Obj values);

/* Such a matrix for results that go to X, in the memory of X if that serves. Afterwards
   flag_deliver_vectors puts the results in their place. */
FLAG_Obj flag_place_for_vectors(flag_job *job, FLAG_Obj X);
void flag_deliver_vectors(flag_job *job, FLAG_Obj place, FLAG_Obj X);

/* Y := X, which may have the real type of Y. */
void flag_copy_vectors(flag_call *call, FLAG_Obj X, FLAG_Obj Y);

#endif
