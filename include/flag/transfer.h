/* Moving elements between host buffers and objects. A buffer holds elements of the object's type.
   Each call is complete when it returns. */
#ifndef FLAG_TRANSFER_H
#define FLAG_TRANSFER_H

#include <stdio.h>

#include "types.h"

/* A := buffer and buffer := A, for any view. The buffer holds the columns without gaps. A band
   takes its own elements from it, and gives zeros for the others. The members of a batch follow
   each other. */
FLAG_API FLAG_Error FLAG_Obj_set_from_buffer(const void *buffer, const FLAG_Obj *A);
FLAG_API FLAG_Error FLAG_get_from_Obj(const FLAG_Obj *A, void *buffer);

/* The block of A at (i, j) := op(H), where H is m x n and H(r, c) is buffer[r * rs + c * cs]. */
FLAG_API FLAG_Error FLAG_Copy_buffer_to_object(FLAG_Trans trans, FLAG_Dim m, FLAG_Dim n,
                                               const void *buffer, FLAG_Dim rs, FLAG_Dim cs,
                                               FLAG_Dim i, FLAG_Dim j, FLAG_Obj A);

/* H := op(the block of A at (i, j)), with H as above. */
FLAG_API FLAG_Error FLAG_Copy_object_to_buffer(FLAG_Trans trans, FLAG_Dim i, FLAG_Dim j, FLAG_Obj A,
                                               FLAG_Dim m, FLAG_Dim n, void *buffer, FLAG_Dim rs,
                                               FLAG_Dim cs);

/* Reads a scalar of any type. `im` may be NULL. */
FLAG_API FLAG_Error FLAG_Obj_get_scalar(FLAG_Obj alpha, double *re, double *im);

/* Prints `before`, the rows of A, and `after`, each on a line. `format` is a printf format with
   one conversion for a double, such as "%9.3f"; for FLAG_INT it may be "%d". The rows of
   each member of a batch follow a line such as "member 0:". */
FLAG_API FLAG_Error FLAG_Obj_show(const char *before, FLAG_Obj A, const char *format,
                                  const char *after);
FLAG_API FLAG_Error FLAG_Obj_fshow(FILE *file, const char *before, FLAG_Obj A, const char *format,
                                   const char *after);

#endif
