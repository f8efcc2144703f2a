/* How the cost of a job grows with its size. */
#ifndef TEST_GROWTH_H
#define TEST_GROWTH_H

typedef void sized_step(int size);

/* Runs `job` at that size and at 16 times that, each time after `prepare`. The processor's time for
   it, with that of the programs that it runs, may grow 32-fold. Quadratic work would give 256. */
void assert_linear_time(sized_step *prepare, sized_step *job, int size);

#endif
