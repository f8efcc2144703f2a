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

/* FLAG checks every argument, whatever level is asked for. */
enum { FLA_NO_ERROR_CHECKING, FLA_MIN_ERROR_CHECKING, FLA_FULL_ERROR_CHECKING };

static inline unsigned FLA_Check_error_level(void)
{
    return FLA_FULL_ERROR_CHECKING;
}

static inline unsigned FLA_Check_error_level_set(unsigned level)
{
    (void)level;
    return FLA_Check_error_level();
}

/* Ends the program with a message unless the code is FLA_SUCCESS. */
static inline FLA_Error flag_flame_require(FLA_Error code, const char *file, int line)
{
    if (code != FLA_SUCCESS) {
        flag_flame_exit_on(FLAG_Sync());
        FLA_Print_message(code == FLA_NOT_YET_IMPLEMENTED ? "not implemented" : "a check failed",
                          file, line);
        exit(EXIT_FAILURE);
    }
    return code;
}

#define FLA_Check_error_code(code) flag_flame_require(code, __FILE__, __LINE__)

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
