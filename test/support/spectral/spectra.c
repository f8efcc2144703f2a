#include "spectra.h"

#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/harness.h"

const char *spectrum_name(spectrum kind)
{
    static const char *const names[SPECTRA] = {
        "random", "even", "geometric", "clustered", "close",        "low rank",  "graded", "huge",
        "tiny",   "zero", "identity",  "ones",      "three values", "Wilkinson", "glued"};
    return names[kind];
}

static dense random_of(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    const dense A = random_dense(m, n);
    if (!is_complex(type))
        FOR_EACH_ENTRY (i, j, A)
            at(A, i, j)->value = creal(at(A, i, j)->value);
    return A;
}

/* A := (I - 2 v v^H / v^H v) A */
static void reflect(dense v, dense A)
{
    const double norm = frobenius_norm(v), tau = 2 / (norm * norm);
    for (FLAG_Dim j = 0; j < A.n; j++) {
        double complex w = 0;
        for (FLAG_Dim i = 0; i < A.m; i++)
            w += conj(at(v, i, 0)->value) * at(A, i, j)->value;
        for (FLAG_Dim i = 0; i < A.m; i++)
            at(A, i, j)->value -= tau * w * at(v, i, 0)->value;
    }
}

/* P A Q^H, where each is the product of the reflectors in those columns. */
static dense turned(dense P, dense A, dense Q)
{
    for (FLAG_Dim p = 0; p < P.n; p++)
        reflect(window(P, 0, p, P.m, 1), A);
    const dense B = adjoint(A);
    for (FLAG_Dim p = 0; p < Q.n; p++)
        reflect(window(Q, 0, p, Q.m, 1), B);
    return adjoint(B);
}

enum { REFLECTORS = 4 };

dense with_eigenvalues(FLAG_Datatype type, dense values)
{
    const dense Q = random_of(type, values.m, REFLECTORS);
    return hermitian(FLAG_LOWER_TRIANGULAR,
                     turned(Q, diagonal_matrix(values.m, values.m, values), Q));
}

dense with_singular_values(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, dense values)
{
    const dense P = random_of(type, m, REFLECTORS);
    return turned(P, diagonal_matrix(m, n, values), random_of(type, n, REFLECTORS));
}

static double part_of_way(FLAG_Dim i, FLAG_Dim n)
{
    return n > 1 ? (double)i / (double)(n - 1) : 0;
}

dense geometric_values(FLAG_Dim n, double last)
{
    const dense values = filled(n, 1, 0);
    for (FLAG_Dim i = 0; i < n; i++)
        at(values, i, 0)->value = pow(last, part_of_way(i, n));
    return values;
}

static dense values_of(spectrum kind, FLAG_Datatype type, FLAG_Dim n)
{
    const double eps = epsilon(type);
    const dense values = geometric_values(n, eps);
    for (FLAG_Dim i = 1; i < n && kind != SPECTRUM_GEOMETRIC; i++)
        at(values, i, 0)->value = kind == SPECTRUM_EVEN        ? 1 - (1 - eps) * part_of_way(i, n)
                                  : kind == SPECTRUM_CLUSTERED ? eps
                                  : kind == SPECTRUM_CLOSE     ? 1 - (double)i * eps
                                  : 4 * i < n                  ? 1 - part_of_way(i, n)
                                                               : 0;
    return values;
}

static bool is_given_by_values(spectrum kind)
{
    return kind >= SPECTRUM_EVEN && kind <= SPECTRUM_LOW_RANK;
}

static dense given_by_elements(spectrum kind, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    const FLAG_Dim order = m > n ? m : n;
    const dense A = random_of(type, m, n);
    switch (kind) {
    case SPECTRUM_GRADED:
        FOR_EACH_ENTRY (i, j, A)
            at(A, i, j)->value *= pow(epsilon(type), (part_of_way(i, m) + part_of_way(j, n)) / 2);
        return A;
    case SPECTRUM_HUGE:
        return scaled(is_single(type) ? 1e36 / (double)(order + 1) : 1e300, A);
    case SPECTRUM_TINY:
        return scaled(is_single(type) ? 1e-36 : 1e-300, A);
    case SPECTRUM_ZERO:
        return filled(m, n, 0);
    case SPECTRUM_IDENTITY:
        return identity(m, n);
    case SPECTRUM_ONES:
        return filled(m, n, 1);
    case SPECTRUM_THREE_VALUES:
        FOR_EACH_ENTRY (i, j, A)
            at(A, i, j)->value = i == j ? (const double[]){1, -2, 3}[i % 3] : 0;
        return A;
    case SPECTRUM_WILKINSON:
    case SPECTRUM_GLUED: {
        const FLAG_Dim k = m + n - order;
        const dense B = filled(m, n, 0);
        assign(window(B, 0, 0, k, k), kind == SPECTRUM_GLUED ? glued_wilkinson(k) : wilkinson(k));
        return B;
    }
    default:
        return A;
    }
}

dense hermitian_of(spectrum kind, FLAG_Datatype type, FLAG_Dim n)
{
    if (!is_given_by_values(kind))
        return hermitian(FLAG_LOWER_TRIANGULAR, given_by_elements(kind, type, n, n));
    const dense values = values_of(kind, type, n);
    for (FLAG_Dim i = 0; i < n; i++)
        at(values, i, 0)->value *= chance_coin() ? 1 : -1;
    return with_eigenvalues(type, values);
}

dense general_of(spectrum kind, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    return is_given_by_values(kind)
               ? with_singular_values(type, m, n, values_of(kind, type, least(m, n)))
               : given_by_elements(kind, type, m, n);
}

static dense wilkinson_blocks(FLAG_Dim n, FLAG_Dim order)
{
    const dense d = filled(n, 1, 0), e = filled(n, 1, 0);
    for (FLAG_Dim i = 0; i < n; i++) {
        at(d, i, 0)->value = fabs((double)(i % order) - (double)(order - 1) / 2);
        at(e, i, 0)->value = (i + 1) % order == 0 ? 1e-10 : 1;
    }
    return tridiagonal_matrix(d, e);
}

dense wilkinson(FLAG_Dim n)
{
    return wilkinson_blocks(n, n);
}

dense glued_wilkinson(FLAG_Dim n)
{
    return wilkinson_blocks(n, 21);
}

dense diagonal_matrix(FLAG_Dim m, FLAG_Dim n, dense d)
{
    const dense A = filled(m, n, 0);
    for (FLAG_Dim i = 0; i < d.m; i++)
        at(A, i, i)->value = at(d, i, 0)->value;
    return A;
}

dense bidiagonal_matrix(dense d, dense e)
{
    const dense B = diagonal_matrix(d.m, d.m, d);
    for (FLAG_Dim i = 0; i + 1 < d.m; i++)
        at(B, i, i + 1)->value = at(e, i, 0)->value;
    return B;
}

dense tridiagonal_matrix(dense d, dense e)
{
    return hermitian(FLAG_UPPER_TRIANGULAR, bidiagonal_matrix(d, e));
}
