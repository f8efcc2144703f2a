/* The number that a run of a command is worth. */
#ifndef DRIVERS_TUNE_SCORE_H
#define DRIVERS_TUNE_SCORE_H

#include "process.h"

typedef enum Goal { GOAL_TIME, GOAL_MIN, GOAL_MAX } Goal;

typedef struct Score {
    double value;  /* NaN if the run has failed */
    char unit[16]; /* the letters that follow a printed number, as far as they fit */
} Score;

/* The time, or the last number of the output, or the first on the line after the last `after`
   unless that is NULL. If the run has failed, `failure` gets the cause. */
Score score_of(const Outcome *outcome, Goal goal, const char *after, Text *failure);

#endif
