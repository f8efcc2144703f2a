/* A linear program that is solved in stages. It lies in host memory and belongs to no context, so
   each stage may take other matrices and another backend. */
#ifndef FLAG_LP_H
#define FLAG_LP_H

#include "simplex.h"

typedef struct FLAG_LP FLAG_LP;

/* Copies the program of FLAG_Simplex, and checks it in the same way. A failure sets *lp to NULL. */
FLAG_API FLAG_Error FLAG_LP_create(FLAG_Obj A, FLAG_Obj c, FLAG_Obj row_bounds, FLAG_Obj bounds,
                                   FLAG_LP **lp);

/* Does nothing with NULL. */
FLAG_API void FLAG_LP_free(FLAG_LP *lp);

/* FLAG_Simplex_monitored in the current context, with sparse or dense matrices whatever A was.
   After FLAG_SIMPLEX_LIMIT or a failure, the next call goes on from the last basis that a call has
   ended with. After any other outcome it only gives the same results again. `limit` and the counts
   of iterations cover all calls, and `seconds` this one. */
FLAG_API FLAG_Error FLAG_LP_solve(FLAG_LP *lp, bool is_sparse, FLAG_Obj x, FLAG_Obj y,
                                  FLAG_Dim limit, double seconds, FLAG_Simplex_monitor *monitor,
                                  void *data, FLAG_Simplex_outcome *outcome, double *objective,
                                  FLAG_Dim *iterations);

/* About how many flops the stages with sparse matrices have taken. That grows with the fill of the
   factors, and is the same in each run. A monitor may call this. It gives 0 for NULL. */
FLAG_API double FLAG_LP_sparse_flops(const FLAG_LP *lp);

#endif
