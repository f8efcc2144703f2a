/* Least squares with the singular values, for a matrix whose values all count. */
#ifndef FLAG_ALGORITHMS_SPECTRAL_FULL_RANK_H
#define FLAG_ALGORITHMS_SPECTRAL_FULL_RANK_H

#include "core/call.h"

/* For the checked operands of FLAG_Batch_lstsq_svd. It waits, and returns whether X and s are its
   results. If not they may be spoilt, but no numerical failure is kept. */
bool flag_fit_without_vectors(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X, double tolerance,
                              FLAG_Obj s);

#endif
