/* What the main program of FLAME/C code calls. Include FLAME.h. */
#ifndef FLAG_FLAME_PROGRAM_H
#define FLAG_FLAME_PROGRAM_H

#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

#include "FLAME_types.h"

#define FLA_malloc malloc
#define FLA_free free
#define FLA_Abort abort

static inline void FLA_Print_message(const char *message, const char *file, int line)
{
    fprintf(stderr, "%s:%d: %s\n", file, line, message);
}

/* For the calls that have no code to return. FLAME/C programs leave bad arguments to libflame,
   which ends them, so one that has met an error must not finish as if all were well. */
static inline void flag_flame_exit_on(FLAG_Error error)
{
    if (error != FLAG_SUCCESS && FLAG_Status_index() == 0) {
        fprintf(stderr, "%s\n", FLAG_Status_message());
        exit(EXIT_FAILURE);
    }
}

static inline FLA_Bool FLA_Initialized(void)
{
    return FLAG_Get_context() != NULL;
}

/* Ends the program with a message if there is no backend to be had. Calls nest. */
static inline void FLA_Init(void)
{
    flag_flame_exit_on(FLAG_Init());
}

/* Ends the program with a message if an error is kept that is not a numerical failure. */
static inline void FLA_Finalize(void)
{
    if (FLA_Initialized()) {
        flag_flame_exit_on(FLAG_Sync());
        FLAG_Finalize();
    }
}

/* A pair that leaves a caller's context alone. */
static inline void FLA_Init_safe(FLA_Error *started)
{
    *started = FLA_Initialized() ? FLA_FAILURE : FLA_SUCCESS;
    if (*started == FLA_SUCCESS)
        FLA_Init();
}

static inline void FLA_Finalize_safe(FLA_Error started)
{
    if (started == FLA_SUCCESS)
        FLA_Finalize();
}

/* Seconds, after a wait for the device, so that a difference covers the work in between. */
static inline double FLA_Clock(void)
{
    struct timeval now;
    if (FLA_Initialized())
        FLAG_Sync();
    gettimeofday(&now, NULL);
    return (double)now.tv_sec + 1e-6 * (double)now.tv_usec;
}

#endif
