/* A job for the FLAME/C code in ut.c. */
#ifndef TEST_FLAME_UT_H
#define TEST_FLAME_UT_H

enum { UT_MATRICES = 4 };

typedef struct ut_job {
    const char *routine;
    int type; /* 0 to 3: float, double, complex, double complex */
    int m, n, nb;

    /* A, B, C and D: squares of order max(m, n) by columns, all overwritten. The routine factors
       the first m x n elements of A. */
    void *matrices[UT_MATRICES];
} ut_job;

/* Returns whether there is such a routine. */
typedef int ut_runner(ut_job *job);
ut_runner run_ut_job;

#endif
