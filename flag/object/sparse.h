/* Sparse matrices as objects. */
#ifndef FLAG_INTERNAL_SPARSE_H
#define FLAG_INTERNAL_SPARSE_H

#include <flag.h>

#include "compressed.h"

/* A block of a sparse matrix, or the transpose of that block. */
typedef struct flag_sparse_view {
    flag_sparse *whole; /* NULL if the call has failed */
    FLAG_Dim i, j, m, n;
    bool transposed;
} flag_sparse_view;

/* As flag_matrix. The second demands whole columns, which are not transposed. */
flag_sparse_view flag_sparse_matrix(flag_call *call, const char *name, FLAG_Obj A);
flag_sparse_view flag_sparse_whole_columns(flag_call *call, const char *name, FLAG_Obj A);

/* The shape and type of a matrix, dense or sparse, checked likewise. */
flag_view flag_shape_of(flag_call *call, const char *name, FLAG_Obj A);

/* The columns of such a view, in host memory and in the backend's. Its `starts` are no block. */
flag_compressed flag_sparse_host_columns(flag_call *call, const char *name, FLAG_Obj A);
flag_compressed flag_sparse_columns(flag_call *call, FLAG_Obj A);

/* Makes an object of columns without gaps, whose rows rise, and takes their memory in any case. */
FLAG_Obj flag_sparse_adopt(flag_call *call, flag_compressed columns);

/* The same for the transpose of `rows`, which are as above. */
FLAG_Obj flag_sparse_adopt_rows(flag_call *call, flag_compressed rows);

/* The Hermitian matrix that a triangle of the square A stands for. Its diagonal also goes to d. */
FLAG_Obj flag_sparse_hermitian(flag_call *call, FLAG_Obj A, flag_region triangle, flag_view d);

/* After a change, the backend gets the matrix again when it next needs it. */
void flag_sparse_changed(flag_sparse *a);
bool flag_sparse_make_resident(flag_call *call, flag_sparse *a);

/* Whether replacing a column of a sparse matrix is as cheap as that of a dense one. */
bool flag_sparse_changes_cheaply(const flag_call *call);

#endif
