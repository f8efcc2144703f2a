/* The number that a run of a command is worth. */
#ifndef DRIVERS_TUNE_SCORE_H
#define DRIVERS_TUNE_SCORE_H

#include "process.h"

typedef enum Goal { GOAL_TIME, GOAL_MIN, GOAL_MAX } Goal;

/* The time, or the last number of the output, or the first on the line after the last `after`
   unless that is NULL. NaN if the run has failed, and `failure` then gets the cause. */
double score_of(const Outcome *outcome, Goal goal, const char *after, Text *failure);

#endif
