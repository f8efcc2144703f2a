#include "residuals.h"

#include <math.h>
#include <stdlib.h>

#include "support/element.h"
#include "support/harness.h"
#include "support/scratch.h"

static void check_ratio(const char *what, FLAG_Datatype type, double error, double norm,
                        FLAG_Dim order)
{
    const double ratio = error == 0 ? 0 : error / norm / ((double)order * epsilon(type));
    if (!(ratio < THRESHOLD))
        fail_case("the scaled error in %s is %g", what, ratio);
}

static FLAG_Dim order_of(dense A)
{
    return A.m > A.n ? A.m : A.n;
}

/* A power of two that takes A away from both ends of the range. */
static double unit_for(dense A)
{
    const double largest = max_norm(A);
    return largest > 1e100 ? 0x1p-700 : largest < 1e-100 ? 0x1p700 : 1;
}

static dense times_diagonal(dense Q, dense d)
{
    const dense C = copy_of(window(Q, 0, 0, Q.m, d.m));
    FOR_EACH_ENTRY (i, j, C)
        at(C, i, j)->value *= at(d, j, 0)->value;
    return C;
}

static void check_order(dense values, double direction)
{
    for (FLAG_Dim i = 1; i < values.m; i++)
        if (!(direction * creal(at(values, i, 0)->value) >=
              direction * creal(at(values, i - 1, 0)->value)))
            fail_case("value %ld is out of order", i);
}

static void check_descending(dense s)
{
    check_order(s, -1);
    assert_that(s.m == 0 || creal(at(s, s.m - 1, 0)->value) >= 0);
}

void check_orthonormal_columns(const char *what, FLAG_Datatype type, dense Q)
{
    const dense E = difference(product(adjoint(Q), Q), identity(Q.n, Q.n));
    check_ratio(scratch_text("the orthogonality of %s", what), type, one_norm(E), 1, Q.m);
}

void check_two_sided(FLAG_Datatype type, dense A, dense U, dense B, dense V)
{
    const double unit = unit_for(A);
    A = scaled(unit, A);
    const dense E = difference(A, product(product(U, scaled(unit, B)), adjoint(V)));
    check_ratio("A - U B V^H", type, one_norm(E), one_norm(A), order_of(A));
    check_orthonormal_columns("U", type, U);
    if (V.entries != U.entries)
        check_orthonormal_columns("V", type, V);
}

/* A X = Y diag(d), in the columns that d has. */
static void check_image(const char *what, FLAG_Datatype type, dense A, dense X, dense Y, dense d)
{
    const double unit = unit_for(A);
    A = scaled(unit, A);
    const dense E =
        difference(product(A, window(X, 0, 0, X.m, d.m)), times_diagonal(Y, scaled(unit, d)));
    check_ratio(what, type, one_norm(E), fmax(one_norm(A), infinity_norm(A)), order_of(A));
}

void check_eigenpairs(FLAG_Datatype type, dense A, dense l, dense Z)
{
    check_order(l, 1);
    check_image("A Z - Z L", type, A, Z, Z, l);
    check_orthonormal_columns("Z", type, Z);
}

void check_singular_triplets(FLAG_Datatype type, dense A, dense s, dense U, dense V)
{
    check_descending(s);
    check_image("A V - U S", type, A, V, U, s);
    check_image("A^H U - V S", type, adjoint(A), U, V, s);
    check_orthonormal_columns("U", type, U);
    check_orthonormal_columns("V", type, V);
}

void check_values(FLAG_Datatype type, dense A, dense actual, dense expected)
{
    const double unit = unit_for(A);
    check_ratio("the values", type, distance(scaled(unit, actual), scaled(unit, expected)),
                one_norm(scaled(unit, A)), order_of(A));
}

/* ---- The reference ---- */

/* Makes columns p and q orthogonal, and returns whether they were not. */
static bool rotate(dense A, FLAG_Dim p, FLAG_Dim q, double negligible)
{
    double a = 0, b = 0;
    double complex g = 0;
    for (FLAG_Dim i = 0; i < A.m; i++) {
        const double complex x = at(A, i, p)->value, y = at(A, i, q)->value;
        a += creal(conj(x) * x);
        b += creal(conj(y) * y);
        g += conj(x) * y;
    }
    if (!(cabs(g) > 1e-15 * sqrt(a * b)) || fmin(a, b) < negligible * negligible)
        return false;
    const double zeta = (b - a) / (2 * cabs(g));
    const double t = copysign(1, zeta) / (fabs(zeta) + hypot(1, zeta)), c = 1 / hypot(1, t);
    const double complex s = c * t * g / cabs(g);
    for (FLAG_Dim i = 0; i < A.m; i++) {
        const double complex x = at(A, i, p)->value, y = at(A, i, q)->value;
        at(A, i, p)->value = c * x - conj(s) * y;
        at(A, i, q)->value = s * x + c * y;
    }
    return true;
}

static int by_descending_value(const void *a, const void *b)
{
    const double x = creal(((const entry *)a)->value), y = creal(((const entry *)b)->value);
    return (x < y) - (x > y);
}

dense reference_singular_values(dense A)
{
    enum { MOST_SWEEPS = 60 };
    const double unit = unit_for(A);
    const dense G = scaled(unit, A.m >= A.n ? A : adjoint(A)), s = filled(G.n, 1, 0);
    const double negligible = 1e-17 * max_norm(G);
    bool moved = true;
    for (int sweep = 0; sweep < MOST_SWEEPS && moved; sweep++) {
        moved = false;
        for (FLAG_Dim q = 0; q < G.n; q++)
            for (FLAG_Dim p = 0; p < q; p++)
                moved |= rotate(G, p, q, negligible);
    }
    for (FLAG_Dim j = 0; j < G.n; j++)
        at(s, j, 0)->value = frobenius_norm(window(G, 0, j, G.m, 1)) / unit;
    if (s.m > 0)
        qsort(s.entries, (size_t)s.m, sizeof(entry), by_descending_value);
    return s;
}

/* Those of shift I - A are its singular values, once the shift is the larger. */
dense reference_eigenvalues(dense A)
{
    const double unit = unit_for(A), shift = one_norm(scaled(unit, A));
    const dense l =
        reference_singular_values(difference(scaled(shift, identity(A.n, A.n)), scaled(unit, A)));
    for (FLAG_Dim i = 0; i < l.m; i++)
        at(l, i, 0)->value = (shift - creal(at(l, i, 0)->value)) / unit;
    return l;
}

/* ---- Large objects ---- */

static void check_large_orthonormal(const char *what, FLAG_Obj Q)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(Q);
    const FLAG_Obj E = scratch_object(type, FLAG_Obj_width(Q), FLAG_Obj_width(Q));
    FLAG_Set_to_identity(E);
    FLAG_Gemm(FLAG_CONJ_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, Q, Q, FLAG_MINUS_ONE, E);
    check_ratio(what, type, norm_by(FLAG_Norm1, E), 1, FLAG_Obj_length(Q));
}

static void check_large_image(const char *what, FLAG_Trans trans, FLAG_Obj A, FLAG_Obj X,
                              FLAG_Obj Y, FLAG_Obj d)
{
    const FLAG_Dim k = FLAG_Obj_length(d);
    const FLAG_Obj E = duplicate(FLAG_Obj_view(Y, 0, 0, FLAG_Obj_length(Y), k));
    FLAG_Apply_diag_matrix(FLAG_RIGHT, FLAG_NO_CONJUGATE, d, E);
    FLAG_Gemm(trans, FLAG_NO_TRANSPOSE, FLAG_ONE, A, FLAG_Obj_view(X, 0, 0, FLAG_Obj_length(X), k),
              FLAG_MINUS_ONE, E);
    assert_success(FLAG_Status());
    check_ratio(what, FLAG_Obj_datatype(A), norm_by(FLAG_Norm1, E),
                fmax(norm_by(FLAG_Norm1, A), norm_by(FLAG_Norm_inf, A)), FLAG_Obj_max_dim(A));
}

void check_large_eigenpairs(FLAG_Obj A, FLAG_Obj l, FLAG_Obj Z)
{
    check_order(contents(l), 1);
    check_large_image("A Z - Z L", FLAG_NO_TRANSPOSE, A, Z, Z, l);
    check_large_orthonormal("the orthogonality of Z", Z);
}

void check_large_singular_triplets(FLAG_Obj A, FLAG_Obj s, FLAG_Obj U, FLAG_Obj V)
{
    check_descending(contents(s));
    check_large_image("A V - U S", FLAG_NO_TRANSPOSE, A, V, U, s);
    check_large_image("A^H U - V S", FLAG_CONJ_TRANSPOSE, A, U, V, s);
    check_large_orthonormal("the orthogonality of U", U);
    check_large_orthonormal("the orthogonality of V", V);
}
