#include "reduced.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "matrix.h"
#include "residual.h"
#include "spectral.h"

enum { PROBES = 8 };

static FLAG_Dim lesser(FLAG_Dim a, FLAG_Dim b)
{
    return a < b ? a : b;
}

/* A row for each column of A. Those have a mean length of 1. */
static FLAG_Obj probes_for(FLAG_Obj A)
{
    const FLAG_Obj X = matrix_create(FLAG_Obj_datatype(A), FLAG_Obj_width(A), PROBES);
    matrix_randomize(X);
    require(FLAG_Scal(FLAG_Scalar(sqrt((double)FLAG_Obj_width(A)) / matrix_frobenius(X)), X));
    return X;
}

/* |Y - Z| beside the size, at the order of A. Frees Y. */
static double distance(FLAG_Obj A, FLAG_Obj Y, FLAG_Obj Z, double size)
{
    require(FLAG_Axpy(FLAG_MINUS_ONE, Z, Y));
    const double error = matrix_frobenius(Y);
    require(FLAG_Obj_free(&Y));
    return spectral_scaled(A, error, size);
}

/* ---- The dense reductions ---- */

/* Its reflectors are the columns of F, from the diagonal k down. */
typedef struct Factor {
    FLAG_Obj F, t;
    FLAG_Dim k;
} Factor;

static void reflect(bool adjoint, Factor Q, FLAG_Obj W)
{
    const FLAG_Dim m = FLAG_Obj_length(Q.F), k = lesser(Q.k, m);
    residual_reflect(adjoint, matrix_rows(Q.F, k, m - k), Q.t, matrix_rows(W, k, m - k));
}

/* A new Q X. */
static FLAG_Obj reflected(Factor Q, FLAG_Obj X)
{
    const FLAG_Obj W = matrix_copy(X);
    reflect(false, Q, W);
    return W;
}

static double skew_of(FLAG_Obj A, Factor Q)
{
    FLAG_Obj X = probes_for(FLAG_Obj_transposed(Q.F));
    const FLAG_Obj W = reflected(Q, X);
    reflect(true, Q, W);
    const double skew = distance(A, W, X, matrix_frobenius(X));
    require(FLAG_Obj_free(&X));
    return skew;
}

/* A copy of the diagonals -ku to kl, or of their real parts. */
static FLAG_Obj band_of(FLAG_Obj F, FLAG_Dim kl, FLAG_Dim ku, bool is_real)
{
    const FLAG_Obj B = matrix_copy(F);
    require(FLAG_Band_copy(FLAG_Obj_as_band(F, kl, ku), B));
    if (is_real) {
        require(FLAG_Axpyt(FLAG_CONJ_NO_TRANSPOSE, FLAG_ONE, B, B));
        require(FLAG_Scal(FLAG_ONE_HALF, B));
    }
    return B;
}

/* A V - U B. Frees B. */
static double of_reduction(FLAG_Obj A, Factor U, FLAG_Obj B, Factor V)
{
    const FLAG_Kernels kernels = residual_use_cublas();
    FLAG_Obj X = probes_for(A), VX = reflected(V, X), UBX = matrix_product(FLAG_NO_TRANSPOSE, B, X);
    reflect(false, U, UBX);
    const double error =
        distance(A, matrix_product(FLAG_NO_TRANSPOSE, A, VX), UBX, matrix_frobenius(A));
    const double skew = residual_worse(skew_of(A, U), skew_of(A, V));
    FLAG_Set_kernels(kernels);
    require(FLAG_Obj_free(&B));
    require(FLAG_Obj_free(&X));
    require(FLAG_Obj_free(&VX));
    require(FLAG_Obj_free(&UBX));
    return residual_worse(error, skew);
}

double residual_of_hermitian_reduction(FLAG_Obj A, FLAG_Obj F, FLAG_Dim k, FLAG_Obj t, bool is_real)
{
    const Factor Q = {F, t, k};
    return of_reduction(A, Q, band_of(F, k, k, is_real), Q);
}

double residual_of_general_reduction(FLAG_Obj A, FLAG_Obj F, FLAG_Dim k, FLAG_Obj tu, FLAG_Obj tv,
                                     bool is_real)
{
    FLAG_Obj adjoint;
    require(FLAG_Obj_create_copy_of(FLAG_CONJ_TRANSPOSE, matrix_rows(F, 0, FLAG_Obj_width(F)),
                                    &adjoint));
    const double residual =
        of_reduction(A, (Factor){F, tu, 0}, band_of(F, 0, k, is_real), (Factor){adjoint, tv, k});
    require(FLAG_Obj_free(&adjoint));
    return residual;
}

double residual_of_hessenberg(FLAG_Obj A, FLAG_Obj F, FLAG_Obj t)
{
    const Factor Q = {F, t, 1};
    const FLAG_Obj H = band_of(F, 1, 0, true);
    require(FLAG_Copyr(FLAG_UPPER_TRIANGULAR, F, H));
    return of_reduction(A, Q, H, Q);
}

/* ---- Products with Q ---- */

typedef struct Images {
    FLAG_Obj BX, CX;
} Images;

static Images images_of(FLAG_Obj B, FLAG_Obj C)
{
    const FLAG_Kernels kernels = residual_use_cublas();
    FLAG_Obj X = probes_for(B);
    const Images images = {matrix_product(FLAG_NO_TRANSPOSE, B, X),
                           matrix_product(FLAG_NO_TRANSPOSE, C, X)};
    require(FLAG_Obj_free(&X));
    FLAG_Set_kernels(kernels);
    return images;
}

/* Once Q has met the first. Frees both. */
static double compare(Images images, FLAG_Obj B)
{
    const double error = distance(B, images.CX, images.BX, matrix_frobenius(B));
    require(FLAG_Obj_free(&images.BX));
    return error;
}

double residual_of_reflections(FLAG_Obj F, FLAG_Dim k, FLAG_Obj t, FLAG_Obj B, FLAG_Obj C)
{
    const Images images = images_of(B, C);
    const FLAG_Kernels kernels = residual_use_cublas();
    reflect(false, (Factor){F, t, k}, images.BX);
    FLAG_Set_kernels(kernels);
    return compare(images, B);
}

/* w := (I - tau v v^H) w, where v keeps tau in place of its 1. */
static void reflect_once(bool adjoint, const double complex *v, FLAG_Dim length, double complex *w)
{
    double complex dot = w[0];
    for (FLAG_Dim i = 1; i < length; i++)
        dot += conj(v[i]) * w[i];
    dot *= adjoint ? conj(v[0]) : v[0];
    w[0] -= dot;
    for (FLAG_Dim i = 1; i < length; i++)
        w[i] -= dot * v[i];
}

double residual_of_sweeps(bool adjoint, FLAG_Obj H, FLAG_Dim k, FLAG_Obj B, FLAG_Obj C)
{
    const FLAG_Dim n = FLAG_Obj_length(H);
    const Images images = images_of(B, C);
    double complex *W = matrix_download_complex(images.BX);
    for (FLAG_Dim step = 0; step < n; step++) {
        const FLAG_Dim j = adjoint ? step : n - 1 - step;
        double complex *sweep = matrix_download_complex(matrix_columns(H, j, 1));
        for (FLAG_Dim i = j + 1; i < n; i += k)
            for (FLAG_Dim probe = 0; probe < PROBES; probe++)
                reflect_once(adjoint, sweep + i, lesser(k, n - i), W + i + probe * n);
        free(sweep);
    }
    matrix_upload_complex(W, images.BX);
    free(W);
    return compare(images, B);
}

double residual_of_rotations(FLAG_Obj G, FLAG_Obj B, FLAG_Obj C)
{
    const FLAG_Dim m = FLAG_Obj_length(B);
    const Images images = images_of(B, C);
    double complex *W = matrix_download_complex(images.BX), *rotations = matrix_download_complex(G);
    for (double complex *w = W; w < W + PROBES * m; w += m)
        for (FLAG_Dim k = 0; k < (m - 1) * FLAG_Obj_width(G); k++) {
            double complex *pair = w + k % (m - 1);
            const double complex x = pair[0], y = pair[1];
            const double c = creal(rotations[k]), s = cimag(rotations[k]);
            pair[0] = c * x + s * y;
            pair[1] = c * y - s * x;
        }
    matrix_upload_complex(W, images.BX);
    free(W);
    free(rotations);
    return compare(images, B);
}
