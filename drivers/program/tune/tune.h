/* flag tune, and what its two forms share. */
#ifndef DRIVERS_TUNE_H
#define DRIVERS_TUNE_H

#include "core/command.h"
#include "core/list.h"

/* The options, by the form that takes them. */
enum {
    TUNE_METHOD,
    TUNE_BUDGET,
    TUNE_SEED,
    TUNE_TIMEOUT,

    TUNE_TYPE,
    TUNE_N,
    TUNE_M,
    TUNE_K,
    TUNE_SIZE,
    TUNE_KL,
    TUNE_KU,
    TUNE_VARIANT,
    TUNE_NB,
    TUNE_DIAG,
    TUNE_LOOKAHEAD,
    TUNE_DRY_RUN,

    TUNE_PARAM,
    TUNE_OBJECTIVE,
    TUNE_AFTER,
    TUNE_REPEAT,
    TUNE_JOURNAL,
    TUNE_RESTART
};

typedef struct Plan {
    List methods;
    int budget;
    uint32_t seed;
} Plan;

ExitCode tune_operation(const Arguments *arguments, const Plan *plan);
ExitCode tune_program(const Arguments *arguments, const Plan *plan);

#endif
