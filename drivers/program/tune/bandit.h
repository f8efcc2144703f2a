/* The multi-armed bandit with a sliding window, which gives credit by the area under the curve. */
#ifndef DRIVERS_TUNE_BANDIT_H
#define DRIVERS_TUNE_BANDIT_H

#include <stdbool.h>

enum { WINDOW = 100 };

/* Starts as {0}. */
typedef struct Bandit {
    struct {
        int arm;
        bool gained;
    } pull[WINDOW]; /* number k is at k % WINDOW */
    int pulls;
} Bandit;

void bandit_record(Bandit *bandit, int arm, bool gained);

/* 2 / (N (N + 1)) sum i V(i) + C sqrt(2 log W / N), where the arm has N of the W pulls in the
   window, and V(i) is 1 if the i-th of those gained. Infinite if N is 0. */
double bandit_score(const Bandit *bandit, int arm);

/* The first of that many arms with the highest score. */
int bandit_choose(const Bandit *bandit, int arms);

#endif
