/* The ways to spend a search's budget. */
#ifndef DRIVERS_TUNE_METHODS_H
#define DRIVERS_TUNE_METHODS_H

#include "core/list.h"
#include "search.h"

typedef enum Method { METHOD_HYBRID, METHOD_BANDIT, METHOD_RANDOM, METHOD_EXHAUSTIVE } Method;

extern const Choice search_method_names[];

/* Goes on from what the search knows, until its budget or its grid is used up. METHOD_EXHAUSTIVE
   raises the budget to MAX_EVALUATIONS. The same seed and values give the same points. */
void method_run(Method method, Search *search);

#endif
