/* Checking the result of a batch. */
#ifndef DRIVERS_BATCH_H
#define DRIVERS_BATCH_H

#include "operation.h"

/* The worst scaled residual among all members, found by calls on the batch. So that those do not
   vouch for themselves, the last member also gets the operation's usual check. */
double batch_residual(const Operation *operation, const Problem *problem);

/* For the member `batch_residual` of operations. All are in the Frobenius norm, over max(m, n)
   eps. */
double batch_residual_of_cholesky(const Problem *problem);
double batch_residual_of_lu(const Problem *problem);
double batch_residual_of_lu_nopiv(const Problem *problem);
double batch_residual_of_qr(const Problem *problem);
double batch_residual_of_least_squares(const Problem *problem);

#endif
