/* Making, converting and measuring matrices. A failure ends the program. */
#ifndef DRIVERS_MATRIX_H
#define DRIVERS_MATRIX_H

#include "core/list.h"
#include "problem.h"

extern const Choice uplo_names[]; /* lower and upper */

FLAG_Obj matrix_create(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n);
FLAG_Obj matrix_create_shaped(FLAG_Datatype type, Shape shape, bool banded);

/* A dense matrix, or a batch with as many members if A is one. */
FLAG_Obj matrix_create_beside(FLAG_Obj A, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n);

typedef struct Strides {
    FLAG_Dim row, column, member;
} Strides;

/* The same of A's type, in the caller's memory. */
FLAG_Obj matrix_attach_beside(FLAG_Obj A, FLAG_Dim m, FLAG_Dim n, void *buffer, Strides strides);

FLAG_Obj matrix_copy(FLAG_Obj A);

/* A copy of one triangle of the leading m x n block of F, with zeros in the other. */
FLAG_Obj matrix_triangle(FLAG_Obj F, FLAG_Uplo uplo, FLAG_Diag diag, FLAG_Dim m, FLAG_Dim n);

Shape matrix_shape(FLAG_Obj A);
FLAG_Dim band_diagonals(FLAG_Obj A); /* kl + ku + 1 */

/* A view of `count` rows, or columns, of A. */
FLAG_Obj matrix_rows(FLAG_Obj A, FLAG_Dim first, FLAG_Dim count);
FLAG_Obj matrix_columns(FLAG_Obj A, FLAG_Dim first, FLAG_Dim count);

/* Fills A with numbers that are uniform in [-1, 1). */
void matrix_randomize(FLAG_Obj A);

/* The same, halved and shifted, so that the real parts are uniform in [0, 1). */
void matrix_randomize_positive(FLAG_Obj A);

/* Fills A with real numbers from the standard normal distribution. They are made on the CPU. */
void matrix_randomize_normal(FLAG_Obj A);

/* Fills A with a random matrix whose triangles are well conditioned. */
void matrix_randomize_triangle(FLAG_Obj A);

/* Fill both triangles of A with a random Hermitian matrix, and with a positive definite one. */
void matrix_randomize_hermitian(FLAG_Obj A);
void matrix_randomize_definite(FLAG_Obj A);

/* The elements of A in host memory, by columns, for free(). A band comes in LAPACK's band storage,
   with kl + ku + 1 elements in each column. */
void *matrix_download(FLAG_Obj A);

/* Between A and such a buffer. */
void matrix_get(FLAG_Obj A, void *buffer);
void matrix_set(FLAG_Obj A, const void *buffer);

/* Element k of such a buffer. */
double _Complex matrix_element(const void *buffer, FLAG_Datatype type, size_t k);

/* The same buffer in double complex, and the way back, which rounds to the type of A. */
double _Complex *matrix_download_complex(FLAG_Obj A);
void matrix_upload_complex(const double _Complex *values, FLAG_Obj A);

/* A copy in another type of a matrix that was read from `path`. */
FLAG_Obj matrix_convert(FLAG_Obj A, FLAG_Datatype type, const char *path);

/* Replaces such a matrix with a copy in double complex, unless it is complex. */
void matrix_make_complex(FLAG_Obj *A, const char *path);

/* C := alpha op(A) B + beta C, and the 1-norm and the Frobenius norm of A, which may be a band. */
void matrix_multiply(FLAG_Trans trans, FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj B, FLAG_Obj beta,
                     FLAG_Obj C);
double matrix_norm(FLAG_Obj A);
double matrix_frobenius(FLAG_Obj A);

/* A new op(A) X. */
FLAG_Obj matrix_product(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj X);

/* The value of a measure such as FLAG_Norm1. */
double matrix_measure(FLAG_Error (*measure)(FLAG_Obj A, FLAG_Obj norm), FLAG_Obj A);

/* The same for each member, for free(). The second is the Frobenius norm of a dense A. */
double *matrix_member_measures(FLAG_Error (*measure)(FLAG_Obj A, FLAG_Obj norm), FLAG_Obj A);
double *matrix_member_norms(FLAG_Obj A);

#endif
