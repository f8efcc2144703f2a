/* A collective call. Each rank records its own error and goes on to the next flag_agree, where all
   learn of it. So no rank is left waiting for one that has returned. */
#ifndef FLAG_MPI_CALL_H
#define FLAG_MPI_CALL_H

#include <flag_mpi.h>

#include "report.h"

enum { MOST_SHARED = 6 };

typedef struct flag_collective {
    const char *name;
    MPI_Comm comm;
    bool had_error; /* the context kept one before the call */
    bool agreed;    /* all ranks have the error in the report */
    flag_report report;
    int shared_count;
    const char *shared_names[MOST_SHARED];
    int64_t shared[MOST_SHARED];
} flag_collective;

/* Waits for the device. The second form fails at once, on this rank alone, if the grid is NULL. */
flag_collective flag_begin_on(const char *name, MPI_Comm comm);
flag_collective flag_begin(const char *name, const FLAG_Grid *grid);

/* Whether this rank knows of no error. */
bool flag_fine(const flag_collective *call);

/* Takes over the outcome of a call to libflag, and returns whether that was a success. */
bool flag_note(flag_collective *call, FLAG_Error error);

/* Waits for the device, and takes over its errors. */
void flag_settle(flag_collective *call);

/* Has the next flag_agree check that all ranks have this value. */
void flag_share(flag_collective *call, const char *name, int64_t value);

/* Whether all ranks are fine. Once false it stays so, and no longer communicates. */
bool flag_agree(flag_collective *call);

/* Agrees, then keeps and returns the outcome. */
FLAG_Error flag_end(flag_collective *call);

/* Keeps "<call>: <cause>" as a bad argument of a call that is not collective. */
void flag_refuse(const char *call, const char *cause);

#endif
