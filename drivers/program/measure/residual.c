#include "residual.h"

#include <float.h>
#include <math.h>

#include "matrix.h"

enum { THRESHOLD = 30 };

/* L L^H and L U are formed by panels of this width, which skips the zeros of the triangles. */
enum { PANEL = 1024 };

/* Q R would cost more than the factorization, so it is applied to this many random columns, with
 * this many reflectors at a time. */
enum { PROBES = 8, REFLECTORS = 128 };

bool residual_passes(double residual)
{
    return residual < THRESHOLD;
}

double residual_worse(double a, double b)
{
    return isnan(a) || a > b ? a : b;
}

double residual_roundoff(FLAG_Obj A)
{
    return FLAG_Obj_datatype_proj_to_real(A) == FLAG_FLOAT ? FLT_EPSILON / 2 : DBL_EPSILON / 2;
}

double residual_allowance(FLAG_Obj A, FLAG_Dim n)
{
    return THRESHOLD * (double)n * residual_roundoff(A);
}

FLAG_Kernels residual_use_cublas(void)
{
    const FLAG_Kernels before = FLAG_Get_kernels();
    FLAG_Set_kernels(FLAG_KERNELS_CUBLAS);
    return before;
}

/* R := the lower triangle of L, with zeros above it. */
static void copy_lower(FLAG_Obj L, FLAG_Obj R)
{
    FLAG_Copy(L, R);
    FLAG_Triangularize(FLAG_LOWER_TRIANGULAR, FLAG_NONUNIT_DIAG, R);
}

/* |R| / (n a x eps). A norm that overflowed proves nothing. */
static double scaled_by(FLAG_Obj R, FLAG_Dim n, double a, double x)
{
    const double eps = residual_roundoff(R);
    const double r = matrix_norm(R);
    require(FLAG_Status());
    if (!isfinite(a) || !isfinite(x))
        return NAN;
    return r == 0 ? 0 : (double)(r / ((long double)a * x * n * eps));
}

/* The same, where R has n rows. */
static double scaled(FLAG_Obj R, double a, double x)
{
    return scaled_by(R, FLAG_Obj_length(R), a, x);
}

static FLAG_Dim panel_width(FLAG_Dim rest)
{
    return rest < PANEL ? rest : PANEL;
}

double residual_of_cholesky(FLAG_Obj A, FLAG_Obj L, FLAG_Obj R)
{
    const FLAG_Kernels kernels = residual_use_cublas();
    const FLAG_Dim n = FLAG_Obj_length(A);
    FLAG_Copy(A, R);
    FLAG_Triangularize(FLAG_LOWER_TRIANGULAR, FLAG_NONUNIT_DIAG, L);
    for (FLAG_Dim k = 0; k < n; k += PANEL)
        FLAG_Herk(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE,
                  FLAG_Obj_view(L, k, k, n - k, panel_width(n - k)), FLAG_ONE,
                  FLAG_Obj_view(R, k, k, n - k, n - k));
    FLAG_Hermitianize(FLAG_LOWER_TRIANGULAR, R);
    FLAG_Set_kernels(kernels);
    return scaled(R, matrix_norm(A), 1);
}

/* R := R - L U. Each panel of L moves to a matrix of its own, and leaves zeros under U. */
static void subtract_lu(FLAG_Obj F, FLAG_Obj R)
{
    const FLAG_Dim m = FLAG_Obj_length(F), n = FLAG_Obj_width(F), steps = FLAG_Obj_min_dim(F);
    FLAG_Obj panel = matrix_create(FLAG_Obj_datatype(F), m, panel_width(steps));
    for (FLAG_Dim k = 0; k < steps; k += PANEL) {
        const FLAG_Dim b = panel_width(steps - k);
        const FLAG_Obj L = FLAG_Obj_view(panel, 0, 0, m - k, b);
        FLAG_Copy(FLAG_Obj_view(F, k, k, m - k, b), L);
        FLAG_Triangularize(FLAG_LOWER_TRIANGULAR, FLAG_UNIT_DIAG, FLAG_Obj_view(L, 0, 0, b, b));
        FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, FLAG_Obj_view(F, k, k, b, b));
        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, L,
                  FLAG_Obj_view(F, k, k, b, n - k), FLAG_ONE, FLAG_Obj_view(R, k, k, m - k, n - k));
    }
    require(FLAG_Obj_free(&panel));
}

bool residual_exchange_rows(FLAG_Trans trans, const FLAG_Obj *p, FLAG_Obj A)
{
    if (p)
        FLAG_Apply_pivots(FLAG_LEFT, trans, *p, A);
    if (FLAG_Sync() != FLAG_ERROR_ARGUMENT)
        return true;
    FLAG_Status_clear();
    return false;
}

double residual_of_lu(FLAG_Obj A, FLAG_Obj F, const FLAG_Obj *p)
{
    FLAG_Obj R = matrix_copy(A);
    const bool in_range = residual_exchange_rows(FLAG_NO_TRANSPOSE, p, R);
    const FLAG_Kernels kernels = residual_use_cublas();
    subtract_lu(F, R);
    FLAG_Set_kernels(kernels);
    const double residual = scaled_by(R, FLAG_Obj_width(A), matrix_norm(A), 1);
    require(FLAG_Obj_free(&R));
    return in_range ? residual : NAN;
}

/* error / (s size eps). Without its limit, the order s of a tall matrix would let any result pass
 * in single precision. */
static double scaled_by_order(FLAG_Obj A, long double error, long double size)
{
    const double eps = residual_roundoff(A),
                 order = fmin((double)FLAG_Obj_max_dim(A), 1 / sqrt(eps));
    require(FLAG_Status());
    if (!isfinite(size))
        return NAN;
    return error == 0 ? 0 : (double)(error / (size * order * eps));
}

/* The reflectors in V, one after the other, subtract V Z from W, where Z solves a unit triangular
   system in diag(tau) V^H [V W]. */
void residual_reflect(bool adjoint, FLAG_Obj F, FLAG_Obj t, FLAG_Obj W)
{
    const FLAG_Dim m = FLAG_Obj_length(F), steps = FLAG_Obj_min_dim(F), probes = FLAG_Obj_width(W);
    const FLAG_Dim blocks = (steps + REFLECTORS - 1) / REFLECTORS;
    FLAG_Obj room = matrix_create(FLAG_Obj_datatype(F), REFLECTORS, REFLECTORS + probes);
    for (FLAG_Dim k = 0; k < blocks; k++) {
        const FLAG_Dim j = (adjoint ? k : blocks - 1 - k) * REFLECTORS;
        const FLAG_Dim b = steps - j < REFLECTORS ? steps - j : REFLECTORS;
        const FLAG_Obj V = FLAG_Obj_view(F, j, j, m - j, b), WB = matrix_rows(W, j, m - j);
        const FLAG_Obj G = FLAG_Obj_view(room, 0, 0, b, b),
                       Z = FLAG_Obj_view(room, 0, b, b, probes);

        FLAG_Triangularize(FLAG_LOWER_TRIANGULAR, FLAG_UNIT_DIAG, matrix_rows(V, 0, b));
        FLAG_Gemm(FLAG_CONJ_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, V, V, FLAG_ZERO, G);
        FLAG_Gemm(FLAG_CONJ_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, V, WB, FLAG_ZERO, Z);
        FLAG_Apply_diag_matrix(FLAG_LEFT, adjoint ? FLAG_CONJUGATE : FLAG_NO_CONJUGATE,
                               matrix_rows(t, j, b), FLAG_Obj_view(room, 0, 0, b, b + probes));
        FLAG_Trsm(FLAG_LEFT, adjoint ? FLAG_LOWER_TRIANGULAR : FLAG_UPPER_TRIANGULAR,
                  FLAG_NO_TRANSPOSE, FLAG_UNIT_DIAG, FLAG_ONE, G, Z);
        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, V, Z, FLAG_ONE, WB);
    }
    require(FLAG_Obj_free(&room));
}

double residual_of_qr(FLAG_Obj A, FLAG_Obj F, FLAG_Obj t, const FLAG_Obj *p)
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A), k = FLAG_Obj_min_dim(A);
    FLAG_Obj X = matrix_create(FLAG_Obj_datatype(A), n, PROBES);
    FLAG_Obj W = matrix_create(FLAG_Obj_datatype(A), m, PROBES + PROBES);
    const FLAG_Obj QRX = FLAG_Obj_view(W, 0, 0, m, PROBES);
    const FLAG_Obj QY = FLAG_Obj_view(W, 0, PROBES, m, PROBES), Y = matrix_rows(X, 0, k);
    const FLAG_Kernels kernels = residual_use_cublas();

    /* Y stands above zeros, so that it meets the columns of Q that span A. */
    matrix_randomize(X);
    FLAG_Set(FLAG_ZERO, W);
    FLAG_Copy(Y, matrix_rows(QY, 0, k));
    FLAG_Copy(Y, matrix_rows(QRX, 0, k));
    FLAG_Trmm(FLAG_LEFT, FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE,
              FLAG_Obj_view(F, 0, 0, k, k), matrix_rows(QRX, 0, k));
    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, FLAG_Obj_view(F, 0, k, k, n - k),
              matrix_rows(X, k, n - k), FLAG_ONE, matrix_rows(QRX, 0, k));
    residual_reflect(false, F, t, W);

    residual_reflect(true, F, t, QY);
    FLAG_Axpy(FLAG_MINUS_ONE, Y, matrix_rows(QY, 0, k));
    const double skew = scaled_by_order(A, matrix_frobenius(QY), matrix_frobenius(Y));

    const FLAG_Obj AX = QY;
    const bool in_range = residual_exchange_rows(FLAG_TRANSPOSE, p, X);
    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, A, X, FLAG_ZERO, AX);
    FLAG_Axpy(FLAG_MINUS_ONE, AX, QRX);
    const double error = scaled_by_order(A, matrix_frobenius(QRX), matrix_frobenius(AX));

    FLAG_Set_kernels(kernels);
    require(FLAG_Obj_free(&X));
    require(FLAG_Obj_free(&W));
    return in_range ? residual_worse(skew, error) : NAN;
}

/* Each residual is scaled to norm 1 before it meets A, lest the product overflow or vanish. */
double residual_of_least_squares(FLAG_Obj A, FLAG_Obj X, FLAG_Obj B)
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A);
    FLAG_Obj direction = matrix_create(FLAG_Obj_datatype(A), m, 1);
    FLAG_Obj gradient = matrix_create(FLAG_Obj_datatype(A), n, 1);
    const FLAG_Kernels kernels = residual_use_cublas();
    const long double a = matrix_frobenius(A);
    double worst = 0;
    for (FLAG_Dim j = 0; j < FLAG_Obj_width(B); j++) {
        const FLAG_Obj b = FLAG_Obj_view(B, 0, j, m, 1), x = FLAG_Obj_view(X, 0, j, n, 1);
        const long double size = a * (a * matrix_frobenius(x) + matrix_frobenius(b));
        matrix_multiply(FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A, x, FLAG_ONE, b);

        const double r = matrix_frobenius(b);
        FLAG_Copy(b, direction);
        if (r > 0)
            FLAG_Inv_scal(FLAG_Scalar(r), direction);
        matrix_multiply(FLAG_CONJ_TRANSPOSE, FLAG_ONE, A, direction, FLAG_ZERO, gradient);
        worst = residual_worse(
            worst, scaled_by_order(A, (long double)r * matrix_frobenius(gradient), size));
    }
    FLAG_Set_kernels(kernels);
    require(FLAG_Obj_free(&direction));
    require(FLAG_Obj_free(&gradient));
    return worst;
}

double residual_of_solution(FLAG_Obj A, FLAG_Obj X, FLAG_Obj B)
{
    const FLAG_Kernels kernels = residual_use_cublas();
    matrix_multiply(FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A, X, FLAG_ONE, B);
    FLAG_Set_kernels(kernels);

    const double a = matrix_norm(A);
    double worst = 0;
    for (FLAG_Dim j = 0; j < FLAG_Obj_width(B); j++) {
        const FLAG_Obj r = FLAG_Obj_view(B, 0, j, FLAG_Obj_length(B), 1);
        const FLAG_Obj x = FLAG_Obj_view(X, 0, j, FLAG_Obj_length(X), 1);
        worst = residual_worse(worst, scaled(r, a, matrix_norm(x)));
    }
    return worst;
}

double residual_of_triangular_inverse(FLAG_Obj L, FLAG_Obj X, FLAG_Obj R)
{
    copy_lower(L, R);
    FLAG_Triangularize(FLAG_LOWER_TRIANGULAR, FLAG_NONUNIT_DIAG, X);
    const double l = matrix_norm(R), x = matrix_norm(X);

    const FLAG_Kernels kernels = residual_use_cublas();
    FLAG_Trmm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE, L,
              X);
    FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_MINUS_ONE, X);
    FLAG_Set_kernels(kernels);
    return scaled(X, l, x);
}

double residual_of_hermitian_inverse(FLAG_Obj A, FLAG_Obj X, FLAG_Obj R)
{
    FLAG_Hermitianize(FLAG_LOWER_TRIANGULAR, X);
    FLAG_Set_to_identity(R);
    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A, X, FLAG_ONE, R);
    return scaled(R, matrix_norm(A), matrix_norm(X));
}

double residual_of_triangular_product(FLAG_Obj L, FLAG_Obj C, FLAG_Obj R)
{
    copy_lower(L, R);
    FLAG_Hermitianize(FLAG_LOWER_TRIANGULAR, C);
    const double c = matrix_norm(C);
    FLAG_Gemm(FLAG_CONJ_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, R, R, FLAG_ONE, C);
    return scaled(C, c, 1);
}

double residual_with_room(double (*of)(FLAG_Obj A, FLAG_Obj X, FLAG_Obj R), FLAG_Obj A, FLAG_Obj X)
{
    FLAG_Obj R = matrix_create(FLAG_Obj_datatype(A), FLAG_Obj_length(A), FLAG_Obj_width(A));
    const double residual = of(A, X, R);
    require(FLAG_Obj_free(&R));
    return residual;
}
