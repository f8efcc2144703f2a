#include "batch.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "matrix.h"
#include "residual.h"

static FLAG_Obj last_of(FLAG_Obj A)
{
    return FLAG_Obj_member(A, FLAG_Obj_member_count(A) - 1);
}

double batch_residual(const Operation *operation, const Problem *problem)
{
    const double worst = operation->batch_residual(problem);
    const Problem last = {.input = last_of(problem->input),
                          .A = last_of(problem->A),
                          .store = last_of(problem->store),
                          .p = last_of(problem->p),
                          .t = last_of(problem->t),
                          .b = last_of(problem->b),
                          .x = last_of(problem->x),
                          .scratch = last_of(problem->scratch),
                          .uplo = problem->uplo};
    return residual_worse(worst, operation->residual(&last));
}

/* The norm of each member, for free(). */
static double complex *norms_of(FLAG_Obj A)
{
    FLAG_Obj norms = matrix_create_beside(A, FLAG_Obj_datatype_proj_to_real(A), 1, 1);
    require(FLAG_Norm_frob(A, norms));
    require(FLAG_Status());
    double complex *values = matrix_download_complex(norms);
    require(FLAG_Obj_free(&norms));
    return values;
}

/* The largest |E| / (max(m, n) size eps). Frees `sizes`. */
static double worst_of(const Problem *problem, FLAG_Obj E, double complex *sizes)
{
    const double unit = (double)FLAG_Obj_max_dim(problem->A) * residual_roundoff(E);
    double complex *errors = norms_of(E);
    double worst = 0;
    for (FLAG_Dim k = 0; k < FLAG_Obj_member_count(E); k++)
        if (errors[k] != 0)
            worst = residual_worse(worst, creal(errors[k]) / (creal(sizes[k]) * unit));
    free(errors);
    free(sizes);
    return worst;
}

/* For an error in `scratch`, beside the input. */
static double worst_error(const Problem *problem)
{
    return worst_of(problem, problem->scratch, norms_of(problem->input));
}

/* A copy of one triangle of the leading m x n block of F, with zeros in the other. */
static FLAG_Obj triangle_of(FLAG_Obj F, FLAG_Uplo uplo, FLAG_Diag diag, FLAG_Dim m, FLAG_Dim n)
{
    FLAG_Obj T;
    require(FLAG_Obj_create_copy_of(FLAG_NO_TRANSPOSE, FLAG_Obj_view(F, 0, 0, m, n), &T));
    FLAG_Triangularize(uplo, diag, T);
    return T;
}

double batch_residual_of_cholesky(const Problem *problem)
{
    const FLAG_Dim n = FLAG_Obj_width(problem->A);
    const bool lower = problem->uplo == FLAG_LOWER_TRIANGULAR;
    FLAG_Obj T = triangle_of(problem->A, problem->uplo, FLAG_NONUNIT_DIAG, n, n);
    FLAG_Copy(problem->input, problem->scratch);
    FLAG_Gemm(lower ? FLAG_NO_TRANSPOSE : FLAG_CONJ_TRANSPOSE,
              lower ? FLAG_CONJ_TRANSPOSE : FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, T, T, FLAG_ONE,
              problem->scratch);
    require(FLAG_Obj_free(&T));
    return worst_error(problem);
}

static double of_lu(const Problem *problem, const FLAG_Obj *p)
{
    const FLAG_Obj F = problem->A;
    FLAG_Copy(problem->input, problem->scratch);
    if (!residual_exchange_rows(FLAG_NO_TRANSPOSE, p, problem->scratch))
        return NAN;
    const FLAG_Dim k = FLAG_Obj_min_dim(F);
    FLAG_Obj L = triangle_of(F, FLAG_LOWER_TRIANGULAR, FLAG_UNIT_DIAG, FLAG_Obj_length(F), k);
    FLAG_Obj U = triangle_of(F, FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, k, FLAG_Obj_width(F));
    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, L, U, FLAG_ONE,
              problem->scratch);
    require(FLAG_Obj_free(&L));
    require(FLAG_Obj_free(&U));
    return worst_error(problem);
}

double batch_residual_of_lu(const Problem *problem)
{
    return of_lu(problem, &problem->p);
}

double batch_residual_of_lu_nopiv(const Problem *problem)
{
    return of_lu(problem, NULL);
}

/* Q R = A and Q^H A = R both hold only if Q is unitary on the span of R. */
double batch_residual_of_qr(const Problem *problem)
{
    const FLAG_Obj F = problem->A, E = problem->scratch;
    FLAG_Obj R = triangle_of(F, FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, FLAG_Obj_length(F),
                             FLAG_Obj_width(F));
    double worst = 0;
    for (int adjoint = 0; adjoint <= 1; adjoint++) {
        FLAG_Copy(adjoint ? problem->input : R, E);
        FLAG_QR_apply_Q(FLAG_LEFT, adjoint ? FLAG_CONJ_TRANSPOSE : FLAG_NO_TRANSPOSE, F, problem->t,
                        E);
        FLAG_Axpy(FLAG_MINUS_ONE, adjoint ? R : problem->input, E);
        worst = residual_worse(worst, worst_error(problem));
    }
    require(FLAG_Obj_free(&R));
    return worst;
}

/* |A^H (b - A x)| beside |A| (|A| |x| + |b|) */
double batch_residual_of_least_squares(const Problem *problem)
{
    const FLAG_Obj A = problem->input, x = matrix_rows(problem->x, 0, FLAG_Obj_width(A));
    FLAG_Obj r, gradient;
    require(FLAG_Obj_create_copy_of(FLAG_NO_TRANSPOSE, problem->b, &r));
    require(FLAG_Obj_create_conf_to(FLAG_NO_TRANSPOSE, x, &gradient));
    matrix_multiply(FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A, x, FLAG_ONE, r);
    matrix_multiply(FLAG_CONJ_TRANSPOSE, FLAG_ONE, A, r, FLAG_ZERO, gradient);

    double complex *sizes = norms_of(A), *solutions = norms_of(x), *sides = norms_of(problem->b);
    for (FLAG_Dim k = 0; k < FLAG_Obj_member_count(A); k++)
        sizes[k] *= sizes[k] * solutions[k] + sides[k];
    const double worst = worst_of(problem, gradient, sizes);
    free(solutions);
    free(sides);
    require(FLAG_Obj_free(&r));
    require(FLAG_Obj_free(&gradient));
    return worst;
}
