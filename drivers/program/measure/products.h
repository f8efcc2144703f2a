/* Checking a result by the products that it must satisfy, for one matrix or each member of a batch.
   It multiplies by GEMV alone, so that no level-3 routine vouches for itself. */
#ifndef DRIVERS_PRODUCTS_H
#define DRIVERS_PRODUCTS_H

#include "core/program.h"

typedef struct Product {
    FLAG_Obj A, B;
} Product;

/* The worst |(D - S) X| / (s (|C| + the sum of |A| |B|) x eps) in the Frobenius norm, where S is
   the sum of the products A B and of *C, unless C is NULL. X has a few random columns of length n,
   x is |X| / sqrt(n), and s^2 is n or the most columns of an A, whichever is more. */
double residual_of_products(const Product *products, size_t count, const FLAG_Obj *C, FLAG_Obj D);

/* The same for A X = I or X A = I, whichever is smaller in a member: a method bounds just one. */
double residual_of_inverse(FLAG_Obj A, FLAG_Obj X);

#endif
