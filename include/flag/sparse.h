/* Sparse matrices in compressed columns, as far as the simplex method and conjugate gradients need
   them. Indices count from 0.

   A sparse matrix is a FLAG_Obj of a floating type, with views like any other, and FLAG_Obj_free
   ends it. It keeps its nonzeros in host memory, and by columns and by rows in the backend's. The
   calls below take one, and so do these; any other fails with FLAG_ERROR_OBJECT.

   FLAG_Gemv, FLAG_Gemm    as A, with any `trans`. On the host, zeros in x cost next to nothing
   FLAG_Copy               as A or B or both, such as a view of a column to a vector. It waits
   FLAG_CG                 as A
   FLAG_Block_LU_create    as a basis of FLAG_DOUBLE, and so does FLAG_Block_LU_reset

   Products take any block, and the other calls a view of whole columns that is not transposed.
   The calls here wait in any mode. After a failure there is nothing to free. */
#ifndef FLAG_SPARSE_H
#define FLAG_SPARSE_H

#include "types.h"

/* Makes the m x n matrix A, whose column j has values[k] in rows[k], for starts[j] <= k <
   starts[j + 1]. `starts` has n + 1 elements, begins with 0 and never falls. The arrays are in host
   memory, and are copied. The rows of a column may come in any order. Repeated entries are summed,
   and zeros are dropped. An index out of range, a NaN or an infinity gives FLAG_ERROR_ARGUMENT. */
FLAG_API FLAG_Error FLAG_Sparse_create(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                                       const FLAG_Dim *starts, const FLAG_Dim *rows,
                                       const void *values, FLAG_Obj *A);

/* The same from `count` entries in any order: values[k] lies at (rows[k], columns[k]). */
FLAG_API FLAG_Error FLAG_Sparse_create_from_triplets(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                                                     FLAG_Dim count, const FLAG_Dim *rows,
                                                     const FLAG_Dim *columns, const void *values,
                                                     FLAG_Obj *A);

/* Makes B of `count` columns of A, such as a basis: its column k is columns[k] of A. */
FLAG_API FLAG_Error FLAG_Sparse_select_columns(FLAG_Obj A, FLAG_Dim count, const FLAG_Dim *columns,
                                               FLAG_Obj *B);

/* FLAG_Obj_read for a sparse A. The matrix is never dense on the way. */
FLAG_API FLAG_Error FLAG_Obj_read_sparse(const char *path, FLAG_Obj *A);

/* The same for a coordinate file, unless FLAG_Obj_read_compact would take less memory. For any
   other file A is dense. */
FLAG_API FLAG_Error FLAG_Obj_read_smallest(const char *path, FLAG_Obj *A);

FLAG_API bool FLAG_Obj_is_sparse(FLAG_Obj A);

/* How many nonzeros the sparse A has. Gives 0, and keeps an error, for any other object. */
FLAG_API FLAG_Dim FLAG_Sparse_nonzeros(FLAG_Obj A);

/* Fills arrays like those of FLAG_Sparse_create. The rows of each column rise. */
FLAG_API FLAG_Error FLAG_Sparse_get(FLAG_Obj A, FLAG_Dim *starts, FLAG_Dim *rows, void *values);

#endif
