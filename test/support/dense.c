#include "dense.h"

#include <math.h>

#include "chance.h"
#include "harness.h"
#include "scratch.h"

double magnitude(double complex value)
{
    return fabs(creal(value)) + fabs(cimag(value));
}

/* What an entry adds to the gauge of a result that it is a term of. */
static double weight(entry term)
{
    return term.gauge > 0 ? term.gauge : magnitude(term.value);
}

static dense zeros(FLAG_Dim m, FLAG_Dim n)
{
    return (dense){m, n, m, scratch_memory((size_t)(m * n) * sizeof(entry))};
}

dense filled(FLAG_Dim m, FLAG_Dim n, double complex value)
{
    const dense A = zeros(m, n);
    FOR_EACH_ENTRY (i, j, A)
        at(A, i, j)->value = value;
    return A;
}

dense identity(FLAG_Dim m, FLAG_Dim n)
{
    return with_diagonal(1, filled(m, n, 0));
}

dense random_dense(FLAG_Dim m, FLAG_Dim n)
{
    const dense A = zeros(m, n);
    FOR_EACH_ENTRY (i, j, A) {
        const double re = chance_real();
        at(A, i, j)->value = re + chance_real() * I;
    }
    return A;
}

dense from_rows(FLAG_Dim m, FLAG_Dim n, const double *values)
{
    const dense A = zeros(m, n);
    FOR_EACH_ENTRY (i, j, A)
        at(A, i, j)->value = values[i * n + j];
    return A;
}

dense window(dense A, FLAG_Dim i, FLAG_Dim j, FLAG_Dim m, FLAG_Dim n)
{
    assert_that(i + m <= A.m && j + n <= A.n);
    return (dense){m, n, A.ld, m > 0 && n > 0 ? at(A, i, j) : A.entries};
}

void assign(dense to, dense from)
{
    assert_that(to.m == from.m && to.n == from.n);
    FOR_EACH_ENTRY (i, j, to)
        *at(to, i, j) = *at(from, i, j);
}

dense copy_of(dense A)
{
    return op(FLAG_NO_TRANSPOSE, A);
}

bool transposes(FLAG_Trans trans)
{
    return trans == FLAG_TRANSPOSE || trans == FLAG_CONJ_TRANSPOSE;
}

dense op(FLAG_Trans trans, dense A)
{
    const bool flip = transposes(trans);
    const bool conjugate = trans == FLAG_CONJ_TRANSPOSE || trans == FLAG_CONJ_NO_TRANSPOSE;
    const dense B = flip ? zeros(A.n, A.m) : zeros(A.m, A.n);
    FOR_EACH_ENTRY (i, j, B) {
        const entry a = flip ? *at(A, j, i) : *at(A, i, j);
        *at(B, i, j) = (entry){conjugate ? conj(a.value) : a.value, a.gauge};
    }
    return B;
}

dense adjoint(dense A)
{
    return op(FLAG_CONJ_TRANSPOSE, A);
}

dense conjugated(FLAG_Conj conj, dense A)
{
    return op(conj == FLAG_CONJUGATE ? FLAG_CONJ_NO_TRANSPOSE : FLAG_NO_TRANSPOSE, A);
}

dense spliced(FLAG_Uplo uplo, dense inside, dense outside)
{
    const dense A = copy_of(outside);
    FOR_EACH_ENTRY (i, j, A)
        if (uplo == FLAG_LOWER_TRIANGULAR ? i >= j : i <= j)
            *at(A, i, j) = *at(inside, i, j);
    return A;
}

dense triangle_only(FLAG_Uplo uplo, dense A)
{
    return spliced(uplo, A, filled(A.m, A.n, NAN));
}

dense diagonal_at(FLAG_Dim offset, dense A)
{
    dense d = filled(A.n, 1, 0);
    FLAG_Dim length = 0;
    FOR_EACH_ENTRY (i, j, A)
        if (j - i == offset)
            *at(d, length++, 0) = *at(A, i, j);
    d.m = length;
    return d;
}

dense with_diagonal(double complex value, dense A)
{
    const dense B = copy_of(A);
    for (FLAG_Dim i = 0; i < B.m && i < B.n; i++)
        *at(B, i, i) = (entry){value, 0};
    return B;
}

dense with_real_diagonal(dense A)
{
    const dense B = copy_of(A);
    for (FLAG_Dim i = 0; i < B.m && i < B.n; i++)
        at(B, i, i)->value = creal(at(B, i, i)->value);
    return B;
}

dense triangular(FLAG_Uplo uplo, FLAG_Diag diag, dense A)
{
    const dense T = spliced(uplo, A, zeros(A.m, A.n));
    return diag == FLAG_NONUNIT_DIAG ? T : with_diagonal(diag == FLAG_UNIT_DIAG, T);
}

dense symmetric(FLAG_Uplo uplo, dense A)
{
    return spliced(uplo, A, op(FLAG_TRANSPOSE, A));
}

dense hermitian(FLAG_Uplo uplo, dense A)
{
    return with_real_diagonal(spliced(uplo, A, op(FLAG_CONJ_TRANSPOSE, A)));
}

dense scaled(double complex alpha, dense A)
{
    const dense B = zeros(A.m, A.n);
    if (alpha != 0)
        FOR_EACH_ENTRY (i, j, B) {
            const entry a = *at(A, i, j);
            *at(B, i, j) = (entry){alpha * a.value, magnitude(alpha) * weight(a)};
        }
    return B;
}

dense sum(dense A, dense B)
{
    assert_that(A.m == B.m && A.n == B.n);
    const dense C = zeros(A.m, A.n);
    FOR_EACH_ENTRY (i, j, C) {
        const entry a = *at(A, i, j), b = *at(B, i, j);
        *at(C, i, j) = (entry){a.value + b.value, weight(a) + weight(b)};
    }
    return C;
}

/* y := y + x beta, for columns of length m. */
static void add_multiple(FLAG_Dim m, const entry *x, entry beta, entry *y)
{
    const double beta_weight = weight(beta);
    for (FLAG_Dim i = 0; i < m; i++) {
        y[i].value += x[i].value * beta.value;
        y[i].gauge += weight(x[i]) * beta_weight;
    }
}

dense difference(dense A, dense B)
{
    return sum(A, scaled(-1, B));
}

dense product(dense A, dense B)
{
    assert_that(A.n == B.m);
    const dense C = zeros(A.m, B.n);
    FOR_EACH_ENTRY (p, j, B)
        if (weight(*at(B, p, j)) != 0)
            add_multiple(A.m, at(A, 0, p), *at(B, p, j), at(C, 0, j));
    return C;
}

dense elementwise_product(dense A, dense B)
{
    const dense C = copy_of(A);
    FOR_EACH_ENTRY (i, j, C) {
        const double complex a = at(A, i, j)->value, b = at(B, i, j)->value;
        *at(C, i, j) = (entry){a * b, magnitude(a) * magnitude(b)};
    }
    return C;
}

dense solved(FLAG_Uplo uplo, dense T, dense B)
{
    const dense X = scaled(1, B);
    const bool lower = uplo == FLAG_LOWER_TRIANGULAR;
    FOR_EACH_ENTRY (step, j, X) {
        const FLAG_Dim p = lower ? step : X.m - 1 - step, rest = lower ? p + 1 : 0;
        const double complex pivot = at(T, p, p)->value;
        entry *x = at(X, p, j);
        *x = (entry){x->value / pivot, x->gauge / cabs(pivot)};
        add_multiple(X.m - 1 - step, at(T, rest, p), (entry){-x->value, x->gauge}, at(X, rest, j));
    }
    return X;
}

static double larger_or_nan(double a, double b)
{
    return a > b || isnan(a) ? a : b;
}

double one_norm(dense A)
{
    double norm = 0;
    for (FLAG_Dim j = 0; j < A.n; j++) {
        long double column = 0;
        for (FLAG_Dim i = 0; i < A.m; i++)
            column += cabs(at(A, i, j)->value);
        norm = larger_or_nan(norm, (double)column);
    }
    return norm;
}

double infinity_norm(dense A)
{
    return one_norm(op(FLAG_TRANSPOSE, A));
}

double max_norm(dense A)
{
    double norm = 0;
    FOR_EACH_ENTRY (i, j, A)
        norm = larger_or_nan(norm, cabs(at(A, i, j)->value));
    return norm;
}

/* The wider exponent of long double holds the square of any double. */
double frobenius_norm(dense A)
{
    long double squares = 0;
    FOR_EACH_ENTRY (i, j, A) {
        const long double re = creal(at(A, i, j)->value), im = cimag(at(A, i, j)->value);
        squares += re * re + im * im;
    }
    return (double)sqrtl(squares);
}

double distance(dense A, dense B)
{
    return max_norm(difference(A, B));
}
