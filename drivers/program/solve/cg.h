/* flag solve --method cg */
#ifndef DRIVERS_SOLVE_CG_H
#define DRIVERS_SOLVE_CG_H

#include <flag.h>

typedef struct CgSettings {
    double tolerance; /* 0 for as accurate as a factorization */
    FLAG_Dim limit;
    FLAG_Preconditioner preconditioner;
} CgSettings;

/* From the options' texts, each of which may be NULL. */
CgSettings cg_parse(const char *tolerance, const char *limit, const char *preconditioner);

/* The most of each among the columns. */
typedef struct CgResult {
    FLAG_Dim iterations;
    double residual;
    const char *failure; /* the status, or NULL */
} CgResult;

/* Solves for each column of B from a guess of zeros, and says why it fails. */
CgResult cg_solve(const CgSettings *settings, const char *path, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X);

#endif
