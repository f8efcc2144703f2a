/* The caller's workspaces. FLAG needs next to none, but any call may go on to the next LAPACK, so
   their lengths are checked and advised for that. */
#ifndef LAPACK_WORKSPACE_H
#define LAPACK_WORKSPACE_H

#include "routines.h"

/* What the routine lacks, or does not answer a query for, is NULL. */
typedef struct Workspace {
    void *work;
    Int lwork;
    void *rwork;
    Int lrwork;
    Integers *iwork;
    Int liwork;
} Workspace;

typedef struct Lengths {
    double work, rwork, iwork;
} Lengths;

/* For each row and column of a panel of the next LAPACK. */
enum { PANEL = 64 };

bool is_query(Workspace given);

/* `argument` is the number of lwork. The others follow, each after its array. */
void job_demand_workspace(Job *job, int argument, Workspace given, Lengths least);

/* The first element of each array := its length, if the job is ours. */
void job_advise_workspace(const Job *job, Workspace given, Lengths best);

#endif
