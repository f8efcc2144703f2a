/* The reference: matrices in host memory and naive loops on them. All four types are computed in
   double complex. Each function returns a new matrix in scratch memory, so formulas nest. */
#ifndef TEST_DENSE_H
#define TEST_DENSE_H

#include <complex.h>
#include <flag.h>

/* `gauge` is the sum of the magnitudes of the terms that made the value. Rounding errors are small
   multiples of epsilon times that. It is 0 for a value that took no arithmetic. */
typedef struct entry {
    double complex value;
    double gauge;
} entry;

typedef struct dense {
    FLAG_Dim m, n, ld;
    entry *entries;
} dense;

static inline entry *at(dense A, FLAG_Dim i, FLAG_Dim j)
{
    return &A.entries[i + j * A.ld];
}

#define FOR_EACH_ENTRY(i, j, A)                                                                    \
    for (FLAG_Dim j = 0; (j) < (A).n; (j)++)                                                       \
        for (FLAG_Dim i = 0; (i) < (A).m; (i)++)

/* |re| + |im| */
double magnitude(double complex value);

dense filled(FLAG_Dim m, FLAG_Dim n, double complex value);
dense identity(FLAG_Dim m, FLAG_Dim n);
dense random_dense(FLAG_Dim m, FLAG_Dim n);
dense from_rows(FLAG_Dim m, FLAG_Dim n, const double *values);
#define MATRIX(m, n, ...) from_rows(m, n, (const double[(m) * (n)]){__VA_ARGS__})

/* A block that shares its entries with A, and a copy into such a block. */
dense window(dense A, FLAG_Dim i, FLAG_Dim j, FLAG_Dim m, FLAG_Dim n);
void assign(dense to, dense from);

dense copy_of(dense A);
dense op(FLAG_Trans trans, dense A);
dense adjoint(dense A);
dense conjugated(FLAG_Conj conj, dense A);
bool transposes(FLAG_Trans trans);

/* The `uplo` triangle and the diagonal of `inside`, with the rest of `outside`. */
dense spliced(FLAG_Uplo uplo, dense inside, dense outside);

/* The `uplo` triangle of A, with NaN in the other. */
dense triangle_only(FLAG_Uplo uplo, dense A);

/* A column of the elements (i, i + offset). */
dense diagonal_at(FLAG_Dim offset, dense A);

dense with_diagonal(double complex value, dense A);
dense with_real_diagonal(dense A);

/* The whole matrix for which a stored triangle stands. */
dense triangular(FLAG_Uplo uplo, FLAG_Diag diag, dense A);
dense symmetric(FLAG_Uplo uplo, dense A);
dense hermitian(FLAG_Uplo uplo, dense A);

/* As in the BLAS, a zero alpha gives zeros whatever A holds. */
dense scaled(double complex alpha, dense A);
dense sum(dense A, dense B);
dense difference(dense A, dense B);
dense product(dense A, dense B);
dense elementwise_product(dense A, dense B);

/* inv(T) B by substitution, for a T with zeros outside its `uplo` triangle. */
dense solved(FLAG_Uplo uplo, dense T, dense B);

/* Each is NaN if A holds one. */
double one_norm(dense A);
double infinity_norm(dense A);
double frobenius_norm(dense A);
double max_norm(dense A);

/* The largest magnitude in A - B. */
double distance(dense A, dense B);

#endif
