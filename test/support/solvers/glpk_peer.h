/* GLPK as the judge of linear programs. A program that calls these must link it. */
#ifndef TEST_GLPK_PEER_H
#define TEST_GLPK_PEER_H

#include "lp.h"

/* The outcome, and at an optimum the objective. The second form has no rounding errors, and suits
   small problems. */
FLAG_Simplex_outcome solve_by_glpk(problem p, double *objective);
FLAG_Simplex_outcome solve_exactly(problem p, double *objective);

/* From a file in fixed MPS format. */
problem read_by_glpk(const char *path);

#endif
