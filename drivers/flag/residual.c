#include "residual.h"

#include <float.h>
#include <math.h>

#include "matrix.h"

enum { THRESHOLD = 30 };

/* L L^H and L U are formed by panels of this width, which skips the zeros of the triangles. */
enum { PANEL = 1024 };

bool residual_passes(double residual)
{
    return residual < THRESHOLD;
}

double residual_worse(double a, double b)
{
    return isnan(a) || a > b ? a : b;
}

static double unit_roundoff(FLAG_Obj A)
{
    return FLAG_Obj_datatype_proj_to_real(A) == FLAG_FLOAT ? FLT_EPSILON / 2 : DBL_EPSILON / 2;
}

double residual_tolerance(FLAG_Obj A)
{
    return THRESHOLD * (double)FLAG_Obj_max_dim(A) * unit_roundoff(A) *
           matrix_measure(FLAG_Max_abs_value, A);
}

/* Returns the setting to restore. */
static FLAG_Kernels use_cublas(void)
{
    const FLAG_Kernels before = FLAG_Get_kernels();
    FLAG_Set_kernels(FLAG_KERNELS_CUBLAS);
    return before;
}

static double norm(FLAG_Obj A)
{
    return matrix_measure(FLAG_Norm1, A);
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
    const double eps = unit_roundoff(R);
    const double r = norm(R);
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
    const FLAG_Kernels kernels = use_cublas();
    const FLAG_Dim n = FLAG_Obj_length(A);
    FLAG_Copy(A, R);
    FLAG_Triangularize(FLAG_LOWER_TRIANGULAR, FLAG_NONUNIT_DIAG, L);
    for (FLAG_Dim k = 0; k < n; k += PANEL)
        FLAG_Herk(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE,
                  FLAG_Obj_view(L, k, k, n - k, panel_width(n - k)), FLAG_ONE,
                  FLAG_Obj_view(R, k, k, n - k, n - k));
    FLAG_Hermitianize(FLAG_LOWER_TRIANGULAR, R);
    FLAG_Set_kernels(kernels);
    return scaled(R, norm(A), 1);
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

double residual_of_lu(FLAG_Obj A, FLAG_Obj F, const FLAG_Obj *p, FLAG_Obj R)
{
    FLAG_Copy(A, R);
    if (p)
        FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, *p, R);
    if (FLAG_Sync() == FLAG_ERROR_ARGUMENT) {
        FLAG_Status_clear();
        return NAN;
    }

    const FLAG_Kernels kernels = use_cublas();
    subtract_lu(F, R);
    FLAG_Set_kernels(kernels);
    return scaled_by(R, FLAG_Obj_width(A), norm(A), 1);
}

double residual_of_solution(FLAG_Obj A, FLAG_Obj X, FLAG_Obj B)
{
    const FLAG_Kernels kernels = use_cublas();
    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A, X, FLAG_ONE, B);
    FLAG_Set_kernels(kernels);

    const double a = norm(A);
    double worst = 0;
    for (FLAG_Dim j = 0; j < FLAG_Obj_width(B); j++) {
        const FLAG_Obj r = FLAG_Obj_view(B, 0, j, FLAG_Obj_length(B), 1);
        const FLAG_Obj x = FLAG_Obj_view(X, 0, j, FLAG_Obj_length(X), 1);
        worst = residual_worse(worst, scaled(r, a, norm(x)));
    }
    return worst;
}

double residual_of_triangular_solution(FLAG_Obj L, FLAG_Obj X, FLAG_Obj B, FLAG_Obj R)
{
    copy_lower(L, R);
    const double l = norm(R);

    const FLAG_Kernels kernels = use_cublas();
    FLAG_Copy(X, R);
    FLAG_Trmm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE, L,
              R);
    FLAG_Axpy(FLAG_MINUS_ONE, B, R);
    FLAG_Set_kernels(kernels);
    return scaled(R, l, norm(X));
}

double residual_of_triangular_inverse(FLAG_Obj L, FLAG_Obj X, FLAG_Obj R)
{
    copy_lower(L, R);
    FLAG_Triangularize(FLAG_LOWER_TRIANGULAR, FLAG_NONUNIT_DIAG, X);
    const double l = norm(R), x = norm(X);

    const FLAG_Kernels kernels = use_cublas();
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
    return scaled(R, norm(A), norm(X));
}

double residual_of_triangular_product(FLAG_Obj L, FLAG_Obj C, FLAG_Obj R)
{
    copy_lower(L, R);
    FLAG_Hermitianize(FLAG_LOWER_TRIANGULAR, C);
    const double c = norm(C);
    FLAG_Gemm(FLAG_CONJ_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, R, R, FLAG_ONE, C);
    return scaled(C, c, 1);
}
