#include "qr.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/harness.h"
#include "support/scratch.h"
#include "variants.h"

/* clang-format off */
#define NAMED(member, function) .name = &#function[sizeof "FLAG_" - 1], .member = (function)
#define UNB(name, driver, operands, function) {NAMED(whole, function)},
#define BLK(name, driver, operands, function) {NAMED(blocked, function), .has_panels = true},

const qr_method qr_methods[] = {
    QR_VARIANTS(SKIP_VARIANT, UNB)
    QR_VARIANTS(BLK, SKIP_VARIANT)
    {NAMED(whole, FLAG_QR), .has_panels = true},
    {NAMED(whole, FLAG_QR_panel), .has_panels = true},
    {NAMED(whole, FLAG_QR_leaf), .has_panels = true},
    {0},
};
/* clang-format on */

const qr_method *qr_named(const char *name)
{
    FOR_EACH_QR (how)
        if (strcmp(how->name, name) == 0)
            return how;
    fail_case("no method is called FLAG_%s", name);
}

FLAG_Error factor_qr(const qr_method *how, FLAG_Obj A, FLAG_Obj t, FLAG_Dim nb)
{
    describe_case("FLAG_%s, %s, %ld x %ld, nb %ld, strides %ld and %ld, strategy %d, kernels %d, "
                  "look-ahead %d",
                  how->name, type_name(FLAG_Obj_datatype(A)), FLAG_Obj_length(A), FLAG_Obj_width(A),
                  nb, FLAG_Obj_row_stride(A), FLAG_Obj_col_stride(A), FLAG_Get_strategy(),
                  FLAG_Get_kernels(), FLAG_Get_lookahead());
    return how->blocked != NULL ? how->blocked(A, t, nb) : how->whole(A, t);
}

dense steady_input(FLAG_Dim m, FLAG_Dim n)
{
    const dense A = random_dense(m, n);
    for (FLAG_Dim i = 0; i < m && i < n; i++)
        at(A, i, i)->value += (chance_coin() ? 2 : -2) * (sqrt((double)(m > n ? m : n)) + 1);
    return A;
}

operand *place_taus(FLAG_Datatype type, layout where, dense A)
{
    return place(type, where, filled(A.m < A.n ? A.m : A.n, 1, -7));
}

FLAG_Obj taus_object(FLAG_Obj A)
{
    const FLAG_Obj t = scratch_object(FLAG_Obj_datatype(A), FLAG_Obj_min_dim(A), 1);
    assert_success(FLAG_Set(FLAG_Scalar(-7), t));
    return t;
}

/* The range of a long double holds the square of any double. */
static long double squares_from(dense A, FLAG_Dim first, FLAG_Dim j)
{
    long double squares = 0;
    for (FLAG_Dim i = first; i < A.m; i++) {
        const long double re = creal(at(A, i, j)->value), im = cimag(at(A, i, j)->value);
        squares += re * re + im * im;
    }
    return squares;
}

double column_norm(dense A, FLAG_Dim j)
{
    return (double)sqrtl(squares_from(A, 0, j));
}

/* B := (I - tau v v^H) B, for the v in column p of F. */
static void reflect(dense F, FLAG_Dim p, double complex tau, dense B)
{
    for (FLAG_Dim j = 0; j < B.n; j++) {
        double complex w = at(B, p, j)->value;
        for (FLAG_Dim i = p + 1; i < B.m; i++)
            w += conj(at(F, i, p)->value) * at(B, i, j)->value;
        w *= tau;
        at(B, p, j)->value -= w;
        for (FLAG_Dim i = p + 1; i < B.m; i++)
            at(B, i, j)->value -= at(F, i, p)->value * w;
    }
}

void reference_qr(dense A, dense t)
{
    for (FLAG_Dim j = 0; j < t.m; j++) {
        const long double complex alpha = at(A, j, j)->value;
        at(t, j, 0)->value = 0;
        if (squares_from(A, j + 1, j) == 0 && cimagl(alpha) == 0)
            continue;
        const long double beta = -copysignl(sqrtl(squares_from(A, j, j)), creall(alpha));
        for (FLAG_Dim i = j + 1; i < A.m; i++)
            at(A, i, j)->value = (double complex)(at(A, i, j)->value / (alpha - beta));
        at(A, j, j)->value = (double)beta;
        at(t, j, 0)->value = (double complex)((beta - alpha) / beta);
        reflect(A, j, conj(at(t, j, 0)->value), window(A, 0, j + 1, A.m, A.n - j - 1));
    }
}

dense times_q(dense F, dense t, dense B)
{
    const dense C = copy_of(B);
    for (FLAG_Dim p = t.m - 1; p >= 0; p--)
        reflect(F, p, at(t, p, 0)->value, C);
    return C;
}

/* LAPACK allows `rows` unit roundoffs for each unit of its threshold. */
static double tolerance(FLAG_Datatype type, FLAG_Dim rows)
{
    return THRESHOLD * sqrt((double)rows) * epsilon(type) / 2;
}

void assert_columns_close(const char *what, FLAG_Datatype type, dense actual, dense expected,
                          dense size)
{
    assert_that(actual.m == expected.m && actual.n == expected.n);
    /* Among subnormal numbers, each reflector adds an error of a fixed size. */
    const double least = (is_single(type) ? FLT_MIN : DBL_MIN) * sqrt((double)size.n);
    const dense error = difference(actual, expected);
    for (FLAG_Dim j = 0; j < error.n; j++) {
        const double ratio = column_norm(error, j) / fmax(column_norm(size, j), least);
        if (!(ratio <= tolerance(type, error.m)))
            fail_case("%s: column %ld is off by %g of its norm", what, j, ratio);
    }
}

void assert_same_factors(FLAG_Datatype type, dense F, dense t, dense expected_F, dense expected_t)
{
    assert_columns_close("A", type, F, expected_F, expected_F);
    assert_that(t.m == expected_t.m);
    assert_that(distance(t, expected_t) <= tolerance(type, F.m));
}

/* LAPACK's pivot has the sign that avoids cancellation, and this is what follows. */
static void check_format(FLAG_Datatype type, FLAG_Dim j, double complex pivot, double complex tau)
{
    const double slack = THRESHOLD * epsilon(type);
    if (cimag(pivot) != 0)
        fail_case("the pivot of column %ld is not real", j);
    if (tau != 0 && !(creal(tau) >= 1 - slack && cabs(tau - 1) <= 1 + slack))
        fail_case("tau of column %ld is %.17g%+.17gi", j, creal(tau), cimag(tau));
}

void check_qr_factors(FLAG_Datatype type, dense A, dense F, dense t)
{
    const dense R = copy_of(F);
    for (FLAG_Dim j = 0; j < t.m; j++) {
        const double complex tau = at(t, j, 0)->value;
        const double squares = 1 + (double)squares_from(F, j + 1, j);
        const double defect = (cabs(tau) * cabs(tau) * squares - 2 * creal(tau)) * squares;
        check_format(type, j, at(F, j, j)->value, tau);
        if (!(fabs(defect) <= tolerance(type, F.m)))
            fail_case("reflector %ld is %g from being unitary", j, defect);
        for (FLAG_Dim i = j + 1; i < R.m; i++)
            at(R, i, j)->value = 0;
    }
    assert_columns_close("Q R against A", type, times_q(F, t, R), A, A);
}

void check_qr(const operand *A, const operand *t)
{
    check_qr_factors(A->type, A->value, fetch(A), fetch(t));
}

void check_orthonormal(FLAG_Obj Q)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(Q);
    const FLAG_Dim m = FLAG_Obj_length(Q), n = FLAG_Obj_width(Q);
    const FLAG_Obj E = scratch_object(type, n, n);
    assert_success(FLAG_Set_to_identity(E));
    assert_success(
        FLAG_Gemm(FLAG_CONJ_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, Q, Q, FLAG_ONE, E));
    const double largest = norm_by(FLAG_Max_abs_value, E);
    if (!(largest <= tolerance(type, m)))
        fail_case("Q^H Q is %g from the identity", largest);
    assert_that(norm_by(FLAG_Norm1, E) <= THRESHOLD * (double)m * epsilon(type) / 2);
}

static dense diagonal_of(FLAG_Obj A)
{
    const FLAG_Dim k = FLAG_Obj_min_dim(A), step = FLAG_Obj_row_stride(A) + FLAG_Obj_col_stride(A);
    return contents(
        scratch_attached(FLAG_Obj_datatype(A), k, 1, FLAG_Obj_buffer_at_view(A), step, k * step));
}

void check_large_qr(FLAG_Obj F, FLAG_Obj t, FLAG_Obj A)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(A);
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A), k = FLAG_Obj_min_dim(A);
    if (k == 0)
        return;
    const FLAG_Obj Q = scratch_object(type, m, k), E = duplicate(A);
    const FLAG_Obj R = duplicate(FLAG_Obj_view(F, 0, 0, k, n));
    const dense pivots = diagonal_of(R), taus = contents(t);
    for (FLAG_Dim j = 0; j < k; j++)
        check_format(type, j, at(pivots, j, 0)->value, at(taus, j, 0)->value);

    assert_success(FLAG_QR_form_Q(F, t, Q));
    check_orthonormal(Q);
    assert_success(FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, R));
    assert_success(
        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, Q, R, FLAG_ONE, E));
    const double residual = norm_by(FLAG_Norm1, E), norm = norm_by(FLAG_Norm1, A);
    if (!(residual <= tolerance(type, m) * norm))
        fail_case("Q R is off by %g of the norm of A", residual / norm);
    assert_success(FLAG_Status());
}

void try_qr(const qr_method *how, FLAG_Datatype type, layout where, FLAG_Dim m, FLAG_Dim n,
            FLAG_Dim nb)
{
    const operand *A = place(type, where, random_dense(m, n));
    const layout of_taus = where < HOST_COLUMNS ? backend_layout() : any_layout();
    const operand *t = place_taus(type, of_taus, A->value);
    assert_success(factor_qr(how, A->view, t->view, nb));
    check_qr(A, t);
    scratch_release();
}

dense with_faint_column(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    const dense U = place(type, HOST_COLUMNS, random_dense(m, 5))->value;
    const dense V = place(type, HOST_COLUMNS, random_dense(5, n))->value;
    for (FLAG_Dim j = 0; j < n; j++) {
        at(V, 3, j)->value *= 2e-9;
        at(V, 4, j)->value = j == n / 2 ? 2e-13 : 0;
    }
    return product(U, V);
}
