/* Objects, views and scalars. Offsets count from 0, and strides count elements. */
#ifndef FLAG_OBJECT_H
#define FLAG_OBJECT_H

#include "types.h"

/* Makes an m x n matrix with undefined contents, by columns, in the backend's memory. Columns may
   be padded. Fails with FLAG_ERROR_MEMORY, and leaves *A a handle that every call refuses. */
FLAG_API FLAG_Error FLAG_Obj_create(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Obj *A);

/* The same with the given strides, as for FLAG_Obj_attach_buffer. */
FLAG_API FLAG_Error FLAG_Obj_create_strided(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim rs,
                                            FLAG_Dim cs, FLAG_Obj *A);

/* Makes B with the type of A and the shape of op(A). The second form also copies op(A). Of a
   band B is a band, and a copy takes along the fill of a factorization, unless it transposes. */
FLAG_API FLAG_Error FLAG_Obj_create_conf_to(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj *B);
FLAG_API FLAG_Error FLAG_Obj_create_copy_of(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj *B);

/* Makes an object that waits for FLAG_Obj_attach_buffer. */
FLAG_API FLAG_Error FLAG_Obj_create_without_buffer(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                                                   FLAG_Obj *A);

/* Lets A stand for the caller's memory: element (i, j) is buffer[i * rs + j * cs]. By columns
   that is rs = 1, cs = ld; by rows, rs = ld, cs = 1. Along a dimension of one any stride will do.
   Device memory is used in place. On a GPU, host memory goes to the device and back around each
   operation, which then waits. */
FLAG_API FLAG_Error FLAG_Obj_attach_buffer(void *buffer, FLAG_Dim rs, FLAG_Dim cs, FLAG_Obj *A);

/* Ends an object once its pending work is done. An attached buffer stays the caller's, and in
   asynchronous mode may still be in use. Freeing a view, freeing twice, and any later use of the
   object or its views fail with FLAG_ERROR_OBJECT. */
FLAG_API FLAG_Error FLAG_Obj_free(FLAG_Obj *A);

/* The objects and the matrices of workspaces that the current context has made, and that have not
   ended. If there are any, *m and *n get the shape of the newest, unless they are NULL. */
FLAG_API FLAG_Dim FLAG_Obj_live_count(FLAG_Dim *m, FLAG_Dim *n);

/* ---- Views. They share their elements with A, cost nothing and are never freed. ---- */

/* The m x n block at (i, j), with its origin reset: FLAG_Status_index counts from there. */
FLAG_API FLAG_Obj FLAG_Obj_view(FLAG_Obj A, FLAG_Dim i, FLAG_Dim j, FLAG_Dim m, FLAG_Dim n);

/* The transpose. A variant for the lower triangle, given this view, works on the upper one. */
FLAG_API FLAG_Obj FLAG_Obj_transposed(FLAG_Obj A);

/* The elements (i, i + offset) as a column: the main diagonal for 0, and one above it for a
   positive offset. One that misses the matrix is empty. Of a band it must be one that counts. */
FLAG_API FLAG_Obj FLAG_Obj_diagonal(FLAG_Obj A, FLAG_Dim offset);

/* ---- Scalars. An argument such as alpha is one of these, or any 1 x 1 view, which stays on the
   device. A real scalar suits complex operands too. ---- */

FLAG_API FLAG_Obj FLAG_Scalar(double value);
FLAG_API FLAG_Obj FLAG_Scalar_complex(double re, double im);

#define FLAG_TWO FLAG_Scalar(2.0)
#define FLAG_ONE FLAG_Scalar(1.0)
#define FLAG_ONE_HALF FLAG_Scalar(0.5)
#define FLAG_ZERO FLAG_Scalar(0.0)
#define FLAG_MINUS_ONE_HALF FLAG_Scalar(-0.5)
#define FLAG_MINUS_ONE FLAG_Scalar(-1.0)
#define FLAG_MINUS_TWO FLAG_Scalar(-2.0)

/* ---- Queries ---- */

FLAG_API FLAG_Dim FLAG_Obj_length(FLAG_Obj A); /* rows */
FLAG_API FLAG_Dim FLAG_Obj_width(FLAG_Obj A);  /* columns */
FLAG_API FLAG_Dim FLAG_Obj_min_dim(FLAG_Obj A);
FLAG_API FLAG_Dim FLAG_Obj_max_dim(FLAG_Obj A);

/* Where the view starts in the matrix that partitioning cut it from. */
FLAG_API FLAG_Dim FLAG_Obj_row_offset(FLAG_Obj A);
FLAG_API FLAG_Dim FLAG_Obj_col_offset(FLAG_Obj A);

FLAG_API FLAG_Datatype FLAG_Obj_datatype(FLAG_Obj A);
FLAG_API FLAG_Datatype FLAG_Obj_datatype_proj_to_real(FLAG_Obj A); /* the type of A's norms */
FLAG_API bool FLAG_Obj_is_complex(FLAG_Obj A);
FLAG_API size_t FLAG_Obj_datatype_size(FLAG_Datatype type); /* bytes; 0 if it has no storage */

/* The address of the view's first element and its strides, for the caller's own kernels on
   FLAG_Get_stream(). They give NULL or 0, and keep an error, unless A is a live object. In a band
   they hold for the stored elements alone. */
FLAG_API void *FLAG_Obj_buffer_at_view(FLAG_Obj A);
FLAG_API FLAG_Dim FLAG_Obj_row_stride(FLAG_Obj A);
FLAG_API FLAG_Dim FLAG_Obj_col_stride(FLAG_Obj A);

/* That address for the CPU too, once the work so far on A is done. It lasts as long as the object.
   On a GPU the first call moves the whole object to managed memory, so a graph that uses it must be
   captured again. That fails with FLAG_ERROR_MEMORY, and gives NULL, unless the GPU has room for
   all exposed objects once more.

   These stay where they are: an attached buffer, a workspace, an object whose address
   FLAG_Obj_buffer_at_view has given, and any object while an algorithm calls the program back. */
FLAG_API void *FLAG_Obj_expose(FLAG_Obj A);

/* Waits if a call has had an exposed object or a host buffer since the last time, so that the CPU
 * may use them again. It returns only an error of the wait itself. */
FLAG_API FLAG_Error FLAG_Sync_exposed(void);

#endif
