/* Checking the result of a batch. */
#ifndef DRIVERS_BATCH_H
#define DRIVERS_BATCH_H

#include <flag.h>

/* The largest |E| / (max(m, n) |A| eps) among the members, in the Frobenius norm. Frees E. */
double batch_worst_error(FLAG_Obj A, FLAG_Obj E);

/* For the member `batch_residual` of operations: the worst scaled residual among all members, in
   the Frobenius norm, over max(m, n) eps. */
double batch_residual_of_cholesky(const FLAG_Obj *in, const FLAG_Obj *out);
double batch_residual_of_lu(const FLAG_Obj *in, const FLAG_Obj *out);
double batch_residual_of_lu_nopiv(const FLAG_Obj *in, const FLAG_Obj *out);
double batch_residual_of_qr(const FLAG_Obj *in, const FLAG_Obj *out);
double batch_residual_of_pivoted_qr(const FLAG_Obj *in, const FLAG_Obj *out);
double batch_residual_of_least_squares(const FLAG_Obj *in, const FLAG_Obj *out);

/* These are scaled as in products.h. */
double batch_residual_of_triangular_inverse(const FLAG_Obj *in, const FLAG_Obj *out);
double batch_residual_of_hermitian_inverse(const FLAG_Obj *in, const FLAG_Obj *out);
double batch_residual_of_triangular_product(const FLAG_Obj *in, const FLAG_Obj *out);

#endif
