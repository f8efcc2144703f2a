/* An engine is a plugin that exports one table. The library checks the arguments, allocates the
   workspace and spreads the errors, so all ranks enter each step or none does. */
#ifndef FLAG_MPI_ENGINE_H
#define FLAG_MPI_ENGINE_H

#include <mpi.h>

#include "report.h"

typedef enum flag_task { TASK_CHOL, TASK_CHOL_SOLVE, TASK_LU, TASK_LU_SOLVE, TASK_LSTSQ } flag_task;

/* An m x n matrix, and the part of it that this rank holds. `data` is never NULL. */
typedef struct flag_operand {
    void *data;
    FLAG_Dim m, n, local_m, local_n, ld;
} flag_operand;

/* No operand is empty. A factorization has A for B. */
typedef struct flag_job {
    flag_task task;
    FLAG_Datatype type;
    FLAG_Dim nb;
    flag_operand A, B;
    void *pivots;           /* room for max(local_m, local_n) + nb integers of 64 bits */
    void *work, *host_work; /* in the backend's memory, and in the host's */
    size_t work_bytes, host_work_bytes;
} flag_job;

typedef struct flag_engine {
    const char *version; /* FLAG_VERSION */
    const char *name;
    FLAG_Dim block_size;    /* the default */
    FLAG_Dim most_elements; /* in a dimension, and in a local part */
    bool solves_one_column; /* the solves with factors take a B of width 1 alone */

    /* Makes a state without communicating. It goes to `close` unless it is NULL. */
    void *(*open)(flag_report *report);
    void (*connect)(void *state, MPI_Comm comm, int rows, int cols, flag_report *report);
    void (*close)(void *state);

    /* Sets the sizes of the workspace. */
    void (*measure)(void *state, flag_job *job, flag_report *report);

    /* Returns LAPACK's info once the work is done. */
    int (*run)(void *state, const flag_job *job, flag_report *report);
} flag_engine;

FLAG_API extern const flag_engine FLAG_mpi_engine;

/* The engine of a backend, or NULL. It stays loaded. */
const flag_engine *flag_load_engine(FLAG_Backend backend, flag_report *report);

#endif
