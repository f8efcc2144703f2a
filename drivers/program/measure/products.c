#include "products.h"

#include <math.h>
#include <stdlib.h>

#include "matrix.h"
#include "residual.h"

/* The random columns. A fault in a batch has many members in which to show. */
enum { PROBES = 8, BATCH_PROBES = 2 };

/* y := alpha A x + beta y, in each column of X and Y. */
static void multiply_columns(FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj X, FLAG_Obj beta, FLAG_Obj Y)
{
    for (FLAG_Dim j = 0; j < FLAG_Obj_width(X); j++)
        FLAG_Gemv(FLAG_NO_TRANSPOSE, alpha, A, matrix_columns(X, j, 1), beta,
                  matrix_columns(Y, j, 1));
}

/* Adds |A| |B| to the size of each member, or |A| if B is NULL. */
static void add_sizes(FLAG_Obj A, const FLAG_Obj *B, long double *sizes)
{
    const FLAG_Dim members = FLAG_Obj_member_count(A);
    double *a = matrix_member_norms(A), *b = B ? matrix_member_norms(*B) : NULL;
    for (FLAG_Dim k = 0; k < members; k++)
        sizes[k] += (long double)a[k] * (b ? b[k] : 1);
    free(a);
    free(b);
}

static FLAG_Dim deepest_of(const Product *products, size_t count)
{
    FLAG_Dim k = 0;
    for (const Product *product = products; product < products + count; product++)
        k = FLAG_Obj_width(product->A) > k ? FLAG_Obj_width(product->A) : k;
    return k;
}

/* The residual of each member, for free(). A D of NULL is the identity. LAPACK's order n in place
   of its root would let a product pass in single precision that lacks a whole block. */
static double *residuals_of(const Product *products, size_t count, const FLAG_Obj *C,
                            const FLAG_Obj *D)
{
    const FLAG_Obj A = products->A;
    const FLAG_Datatype type = FLAG_Obj_datatype(A);
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(products->B);
    const FLAG_Dim k = deepest_of(products, count);
    const FLAG_Dim members = FLAG_Obj_member_count(A);
    const FLAG_Dim probes = FLAG_Obj_is_batch(A) ? BATCH_PROBES : PROBES;
    FLAG_Obj X = matrix_create(type, n, probes);
    FLAG_Obj room = matrix_create_beside(A, type, m + k, probes);
    const FLAG_Obj R = matrix_rows(room, 0, m);
    long double *sizes = allocate((size_t)members, sizeof *sizes);
    const FLAG_Kernels kernels = residual_use_cublas();

    matrix_randomize(X);
    if (D)
        multiply_columns(FLAG_ONE, *D, X, FLAG_ZERO, R);
    else
        FLAG_Copy(X, R);
    if (C) {
        multiply_columns(FLAG_MINUS_ONE, *C, X, FLAG_ONE, R);
        add_sizes(*C, NULL, sizes);
    }
    for (const Product *product = products; product < products + count; product++) {
        const FLAG_Obj BX = matrix_rows(room, m, FLAG_Obj_length(product->B));
        multiply_columns(FLAG_ONE, product->B, X, FLAG_ZERO, BX);
        multiply_columns(FLAG_MINUS_ONE, product->A, BX, FLAG_ONE, R);
        add_sizes(product->A, &product->B, sizes);
    }
    double *residuals = matrix_member_norms(R);
    const double x = matrix_frobenius(X) / sqrt((double)n), order = sqrt((double)(k > n ? k : n));
    const double unit = x * order * residual_roundoff(A);
    for (FLAG_Dim j = 0; j < members; j++)
        residuals[j] = !isfinite(sizes[j]) ? NAN
                       : residuals[j] == 0 ? 0
                                           : (double)(residuals[j] / (sizes[j] * unit));

    FLAG_Set_kernels(kernels);
    require(FLAG_Obj_free(&X));
    require(FLAG_Obj_free(&room));
    free(sizes);
    return residuals;
}

/* Frees the residuals. */
static double worst_of(FLAG_Obj A, double *residuals)
{
    const FLAG_Dim members = FLAG_Obj_member_count(A);
    double worst = 0;
    for (FLAG_Dim k = 0; k < members; k++)
        worst = residual_worse(worst, residuals[k]);
    free(residuals);
    return worst;
}

double residual_of_products(const Product *products, size_t count, const FLAG_Obj *C, FLAG_Obj D)
{
    return worst_of(D, residuals_of(products, count, C, &D));
}

double residual_of_inverse(FLAG_Obj A, FLAG_Obj X)
{
    const FLAG_Dim members = FLAG_Obj_member_count(A);
    double *right = residuals_of(&(Product){A, X}, 1, NULL, NULL);
    double *left = residuals_of(&(Product){X, A}, 1, NULL, NULL);
    for (FLAG_Dim k = 0; k < members; k++)
        left[k] = right[k] < left[k] ? right[k] : left[k];
    free(right);
    return worst_of(A, left);
}
