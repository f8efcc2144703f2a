/* The files in this folder are FLAME/C. They are built twice, into a library on FLAG and one on
   libflame, and this header is all that the tests see of either. */
#ifndef TEST_FLAME_JOB_H
#define TEST_FLAME_JOB_H

enum { JOB_MATRICES = 3, JOB_ANSWERS = 256 };

typedef struct flame_job {
    const char *routine;
    int type; /* 0 to 3: float, double, complex, double complex */
    int n, nb;
    void *matrices[JOB_MATRICES]; /* A, B and C: n x n by columns, all overwritten */
    int code;                     /* what the routine returned */
    int answers[JOB_ANSWERS];     /* what it was told by queries */
} flame_job;

/* Returns whether there is such a routine. */
typedef int flame_runner(flame_job *job);
flame_runner run_flame_job;

#endif
