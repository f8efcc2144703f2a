/* One call of the package: arrays in the caller's memory, a routine and its options, and the
   outcome. Nothing here knows Python, so a job runs without the GIL. */
#ifndef FLAG_PYTHON_JOB_H
#define FLAG_PYTHON_JOB_H

#include <flag.h>
#include <flag/borrow.h>

enum { MOST_OPERANDS = 6, MESSAGE_BYTES = 512 };

typedef struct flag_py_array {
    void *data;
    FLAG_Datatype type;
    FLAG_Dim m, n, rs, cs, ms;
    bool is_shared; /* one matrix for all members */
} flag_py_array;

/* A context, with memory that spares small calls the cost of taking any. Between calls the statuses
   are all zero. */
typedef struct flag_py_context {
    FLAG_Context *context;
    FLAG_Obj memory;
    char *statuses, *temporaries;
} flag_py_context;

typedef struct flag_py_job {
    /* The inputs and then the results, in the order that the routine states. */
    flag_py_array arrays[MOST_OPERANDS];
    int operands;
    bool is_batch;
    FLAG_Dim count;
    void *statuses; /* FLAG_STATUS_WORDS for each member, or NULL */

    flag_py_context *context;
    void *stream;
    bool checks;            /* whether anyone will ask for numerical failures */
    bool waits;             /* for the device, and so for any numerical failure */
    FLAG_Strategy strategy; /* or 0 to leave it as it is */
    const char *variant;    /* or NULL */
    FLAG_Dim block_size;    /* or 0 */

    /* For the routines that name them. */
    bool upper, unit_diagonal;
    bool hermitian; /* the lower triangle of A stands for all of it */
    FLAG_Trans trans;
    double tolerance; /* negative for the default */
    bool is_absolute; /* that tolerance, or else it is relative to the largest value */
    FLAG_Dim kl, ku;

    /* The outcome. `rank` is that of the first member. */
    FLAG_Error error;
    FLAG_Dim member, column, rank;
    char message[MESSAGE_BYTES];

    /* While it runs. */
    FLAG_Workspace work;
    FLAG_Obj status;
    FLAG_Dim used; /* bytes of the context's temporaries */
} flag_py_job;

/* A routine leaves its errors to FLAG's status, as a variant does. */
typedef void flag_py_routine(flag_py_job *job, const FLAG_Obj *operands);

/* Runs the routine in the job's context, and fills in the outcome. The thread's own context is
   current again afterwards. */
void flag_py_run(flag_py_job *job, flag_py_routine *routine);

/* Opens *job->context for a CUDA device, or for the host if that is negative, or else fills in the
   outcome. */
void flag_py_open(flag_py_job *job, int device);
void flag_py_close(flag_py_context *context);

/* A temporary with the members of A, which share the job's status. */
FLAG_Obj flag_py_temporary(flag_py_job *job, FLAG_Obj A, FLAG_Datatype type, FLAG_Dim m,
                           FLAG_Dim n);

/* One that holds a copy of A, by columns. */
FLAG_Obj flag_py_copy(flag_py_job *job, FLAG_Obj A);

#endif
