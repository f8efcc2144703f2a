/* Linear programs as FLAG_Simplex takes them, and random ones. */
#ifndef TEST_LP_H
#define TEST_LP_H

#include <math.h>

#include "support/dense.h"
#include "support/harness.h"

#define INF INFINITY

typedef struct problem {
    dense A, c, rows, bounds;
} problem;

double get(dense A, FLAG_Dim i, FLAG_Dim j);
void set_bounds(dense bounds, FLAG_Dim i, double lower, double upper);

/* Two entries of a table of tests, in which program_matrix gives a dense A and a sparse one. */
#define simplex_test(function)                                                                     \
    library_test(function),                                                                        \
    {                                                                                              \
#function "_sparse", function, enter_sparse, leave_sparse, NULL                            \
    }
int enter_sparse(void **state);
int leave_sparse(void **state);
FLAG_Obj program_matrix(dense A);

problem zero_problem(FLAG_Dim m, FLAG_Dim n);

/* Small integers, repeated rows, and a degenerate point that is feasible unless `strays`. */
problem random_problem(FLAG_Dim m, FLAG_Dim n, bool strays);

/* The same, but each element of A and c has a scale of its own, of up to `decades` either way. No
   choice of units undoes that. */
problem rough_problem(FLAG_Dim m, FLAG_Dim n, bool strays, double decades);

/* The same problem in another order, and in units of up to `decades` either way. */
problem disguised(problem p, double decades);

#endif
