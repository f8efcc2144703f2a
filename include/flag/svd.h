/* The singular value decomposition, and what follows from it. */
#ifndef FLAG_SVD_H
#define FLAG_SVD_H

#include "types.h"

typedef enum FLAG_Svd_type {
    FLAG_SVD_VECTORS_ALL = 3100,
    FLAG_SVD_VECTORS_MIN_COPY,
    FLAG_SVD_VECTORS_MIN_OVERWRITE,
    FLAG_SVD_VECTORS_NONE
} FLAG_Svd_type;

/* A = U diag(s) V^H. A is overwritten. */
FLAG_API FLAG_Error FLAG_Svd(FLAG_Svd_type jobu, FLAG_Svd_type jobv, FLAG_Obj A, FLAG_Obj s,
                             FLAG_Obj U, FLAG_Obj V);

/* As many of the largest as s has elements. U and V may be NULL. */
FLAG_API FLAG_Error FLAG_Svd_largest(FLAG_Obj A, FLAG_Obj s, const FLAG_Obj *U, const FLAG_Obj *V);

#endif
