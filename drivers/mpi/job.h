/* Handing checked matrices to the engine. */
#ifndef FLAG_MPI_JOB_H
#define FLAG_MPI_JOB_H

#include "matrix.h"

/* Runs a task, unless a rank has an error or a matrix is empty. A factorization has A for B. */
void flag_run(flag_collective *call, flag_task task, const FLAG_Dist *A, const FLAG_Dist *B);

/* The same for a solve with factors, a column at a time if the engine needs that. */
void flag_run_solve(flag_collective *call, flag_task task, const FLAG_Dist *A, const FLAG_Dist *B);

#endif
