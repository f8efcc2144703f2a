/* Sparse matrices for tests. */
#ifndef TEST_SPARSE_H
#define TEST_SPARSE_H

#include <flag.h>

#include "dense.h"

/* Up to `per_column` random elements in each column, and otherwise zeros. */
dense random_sparse(FLAG_Dim m, FLAG_Dim n, FLAG_Dim per_column);

/* A sparse object in scratch memory. It rounds the values of A to the type. */
FLAG_Obj sparse_object(FLAG_Datatype type, dense A);

#endif
