#include "batch.h"

#include <math.h>
#include <stdlib.h>

#include "matrix.h"
#include "products.h"
#include "residual.h"

/* The largest |E| / (max(m, n) size eps). Frees `sizes`. */
static double worst_of(FLAG_Obj A, FLAG_Obj E, double *sizes)
{
    const double unit = (double)FLAG_Obj_max_dim(A) * residual_roundoff(E);
    double *errors = matrix_member_norms(E);
    const FLAG_Dim members = FLAG_Obj_member_count(E);
    double worst = 0;
    for (FLAG_Dim k = 0; k < members; k++)
        if (errors[k] != 0)
            worst = residual_worse(worst, errors[k] / (sizes[k] * unit));
    free(errors);
    free(sizes);
    return worst;
}

double batch_worst_error(FLAG_Obj A, FLAG_Obj E)
{
    const double worst = worst_of(A, E, matrix_member_norms(A));
    require(FLAG_Obj_free(&E));
    return worst;
}

static FLAG_Obj lower_of(FLAG_Obj F)
{
    const FLAG_Dim n = FLAG_Obj_width(F);
    return matrix_triangle(F, FLAG_LOWER_TRIANGULAR, FLAG_NONUNIT_DIAG, n, n);
}

double batch_residual_of_cholesky(const FLAG_Obj *in, const FLAG_Obj *out)
{
    FLAG_Obj L = lower_of(out[0]);
    const FLAG_Obj E = matrix_copy(in[0]);
    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_CONJ_TRANSPOSE, FLAG_MINUS_ONE, L, L, FLAG_ONE, E);
    require(FLAG_Obj_free(&L));
    return batch_worst_error(in[0], E);
}

static double of_lu(FLAG_Obj A, FLAG_Obj F, const FLAG_Obj *p)
{
    const FLAG_Obj E = matrix_copy(A);
    const bool in_range = residual_exchange_rows(FLAG_NO_TRANSPOSE, p, E);
    const FLAG_Dim k = FLAG_Obj_min_dim(F);
    FLAG_Obj L = matrix_triangle(F, FLAG_LOWER_TRIANGULAR, FLAG_UNIT_DIAG, FLAG_Obj_length(F), k);
    FLAG_Obj U = matrix_triangle(F, FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, k, FLAG_Obj_width(F));
    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, L, U, FLAG_ONE, E);
    require(FLAG_Obj_free(&L));
    require(FLAG_Obj_free(&U));
    const double worst = batch_worst_error(A, E);
    return in_range ? worst : NAN;
}

double batch_residual_of_lu(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return of_lu(in[0], out[0], &out[1]);
}

double batch_residual_of_lu_nopiv(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return of_lu(in[0], out[0], NULL);
}

/* Q R = A and Q^H A = R both hold only if Q is unitary on the span of R. */
double batch_residual_of_qr(const FLAG_Obj *in, const FLAG_Obj *out)
{
    const FLAG_Obj A = in[0], F = out[0];
    FLAG_Obj R = matrix_triangle(F, FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, FLAG_Obj_length(F),
                                 FLAG_Obj_width(F));
    double worst = 0;
    for (int adjoint = 0; adjoint <= 1; adjoint++) {
        const FLAG_Obj E = matrix_copy(adjoint ? A : R);
        FLAG_QR_apply_Q(FLAG_LEFT, adjoint ? FLAG_CONJ_TRANSPOSE : FLAG_NO_TRANSPOSE, F, out[1], E);
        FLAG_Axpy(FLAG_MINUS_ONE, adjoint ? R : A, E);
        worst = residual_worse(worst, batch_worst_error(A, E));
    }
    require(FLAG_Obj_free(&R));
    return worst;
}

double batch_residual_of_pivoted_qr(const FLAG_Obj *in, const FLAG_Obj *out)
{
    FLAG_Obj A = matrix_copy(in[0]);
    const bool in_range =
        residual_exchange_rows(FLAG_NO_TRANSPOSE, &out[2], FLAG_Obj_transposed(A));
    const double worst = batch_residual_of_qr(&A, out);
    require(FLAG_Obj_free(&A));
    return in_range ? worst : NAN;
}

/* |A^H (b - A x)| beside |A| (|A| |x| + |b|) */
double batch_residual_of_least_squares(const FLAG_Obj *in, const FLAG_Obj *out)
{
    const FLAG_Obj A = in[0], b = in[1], x = matrix_rows(out[2], 0, FLAG_Obj_width(A));
    FLAG_Obj r = matrix_copy(b), gradient;
    require(FLAG_Obj_create_conf_to(FLAG_NO_TRANSPOSE, x, &gradient));
    matrix_multiply(FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A, x, FLAG_ONE, r);
    matrix_multiply(FLAG_CONJ_TRANSPOSE, FLAG_ONE, A, r, FLAG_ZERO, gradient);

    double *sizes = matrix_member_norms(A), *solutions = matrix_member_norms(x),
           *sides = matrix_member_norms(b);
    for (FLAG_Dim k = 0; k < FLAG_Obj_member_count(A); k++)
        sizes[k] *= sizes[k] * solutions[k] + sides[k];
    const double worst = worst_of(A, gradient, sizes);
    free(solutions);
    free(sides);
    require(FLAG_Obj_free(&r));
    require(FLAG_Obj_free(&gradient));
    return worst;
}

/* ---- The inverses ---- */

static FLAG_Obj hermitian_of(FLAG_Obj F)
{
    const FLAG_Obj A = matrix_copy(F);
    require(FLAG_Hermitianize(FLAG_LOWER_TRIANGULAR, A));
    return A;
}

/* Frees both. */
static double of_inverse(FLAG_Obj A, FLAG_Obj X)
{
    const double worst = residual_of_inverse(A, X);
    require(FLAG_Obj_free(&A));
    require(FLAG_Obj_free(&X));
    return worst;
}

double batch_residual_of_triangular_inverse(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return of_inverse(lower_of(in[0]), lower_of(out[0]));
}

double batch_residual_of_hermitian_inverse(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return of_inverse(hermitian_of(in[0]), hermitian_of(out[0]));
}

double batch_residual_of_triangular_product(const FLAG_Obj *in, const FLAG_Obj *out)
{
    FLAG_Obj L = lower_of(in[0]), C = hermitian_of(out[0]), adjoint;
    require(FLAG_Obj_create_copy_of(FLAG_CONJ_TRANSPOSE, L, &adjoint));
    const double worst = residual_of_products(&(Product){adjoint, L}, 1, NULL, C);
    require(FLAG_Obj_free(&L));
    require(FLAG_Obj_free(&C));
    require(FLAG_Obj_free(&adjoint));
    return worst;
}
