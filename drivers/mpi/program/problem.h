/* A random problem. Each element is a function of its place, so a rank makes its own part, the
   problem is the same on any grid, and the check needs no copy of it. */
#ifndef FLAG_MPI_PROBLEM_H
#define FLAG_MPI_PROBLEM_H

#include <complex.h>
#include <flag_mpi.h>

#include "options.h"

typedef struct problem {
    operation op;
    FLAG_Datatype type;
    FLAG_Dim m, n;
    FLAG_Dist *A, *b;
    FLAG_Dim *rows;            /* of A, for each row of the local part */
    void *column;              /* room for a column of the local part */
    double complex *x, *r, *g; /* the solution, b - A x, and A^H r */
} problem;

/* All are collective. The problem needs problem_free after a failure too. */
FLAG_Error problem_create(FLAG_Grid *grid, const options *chosen, problem *p);
FLAG_Error problem_fill(FLAG_Grid *grid, const problem *p);
void problem_free(problem *p);

/* |b - A x| / (s |A| |x| eps), or for least squares |A^H (b - A x)| / (s |A| (|A| |x| + |b|) eps),
   in the Frobenius norm with s = sqrt(m), for the x in p->b. Computed on the CPU, once. */
double problem_residual(const problem *p);

#endif
