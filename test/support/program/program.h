/* Random programs: some hundred calls on overlapping views, inside a loop over partitions. Their
   leaves have from 2 to 8 columns. */
#ifndef TEST_PROGRAM_H
#define TEST_PROGRAM_H

#include "support/dense.h"

/* Runs the program of that seed, which also chooses its type and strategy, and returns all the
   numbers that it leaves. Its input is multiplied by `bias`. It calls `interlude` between calls,
   which must not draw from chance.h. */
dense run_program(uint64_t seed, double bias, void (*interlude)(void));

#endif
