#include "one_stage.h"

#include <math.h>
#include <stdlib.h>

#include "support/element.h"
#include "support/harness.h"
#include "support/scratch.h"

enum { PROBES = 2 };

static FLAG_Dim one_less(FLAG_Dim n)
{
    return n > 0 ? n - 1 : 0;
}

/* X := (I - tau v v^H) X, where v has the column `stored` beside its 1, and X has its rows. */
static void reflect(FLAG_Datatype type, double complex tau, dense stored, bool is_one_last, dense X)
{
    const dense v = filled(X.m, 1, 1);
    assign(window(v, is_one_last ? 0 : 1, 0, stored.m, 1), stored);
    const double length = cabs(tau) * frobenius_norm(v);
    if (!(fabs(length * length - 2 * creal(tau)) <= THRESHOLD * epsilon(type)))
        fail_case("a reflector of %ld rows is not unitary", X.m);
    assign(X, difference(X, product(v, scaled(tau, product(adjoint(v), X)))));
}

/* Q X or Q^H X, for the reflectors of QR below the diagonal of F that starts at row `top`. */
static dense times_qr(FLAG_Datatype type, bool is_adjoint, dense F, FLAG_Dim top, dense t, dense X)
{
    X = copy_of(X);
    for (FLAG_Dim k = 0; k < t.m; k++) {
        const FLAG_Dim j = is_adjoint ? k : t.m - 1 - k, i = top + j;
        const double complex tau = at(t, j, 0)->value;
        if (i == F.m)
            assert_that(tau == 0);
        else
            reflect(type, is_adjoint ? conj(tau) : tau, window(F, i + 1, j, F.m - i - 1, 1), false,
                    window(X, i, 0, F.m - i, X.n));
    }
    return X;
}

/* The same for the Q of a tridiagonal form. */
static dense times_q(FLAG_Datatype type, bool is_adjoint, FLAG_Uplo uplo, dense F, dense t, dense X)
{
    if (uplo == FLAG_LOWER_TRIANGULAR)
        return times_qr(type, is_adjoint, F, 1, t, X);
    X = copy_of(X);
    for (FLAG_Dim k = 0; k < t.m; k++) {
        const FLAG_Dim j = is_adjoint ? t.m - 1 - k : k;
        const double complex tau = at(t, j, 0)->value;
        reflect(type, is_adjoint ? conj(tau) : tau, window(F, 0, j + 1, j, 1), true,
                window(X, 0, 0, j + 1, X.n));
    }
    return X;
}

/* The diagonals of F from -kl to ku, which must be real. */
static dense real_band(dense F, FLAG_Dim kl, FLAG_Dim ku)
{
    const dense B = filled(F.m, F.n, 0);
    FOR_EACH_ENTRY (i, j, F) {
        if (i - j <= kl && j - i <= ku)
            at(B, i, j)->value = at(F, i, j)->value;
        if (cimag(at(B, i, j)->value) != 0)
            fail_case("element (%ld, %ld) of the condensed form is not real", i, j);
    }
    return B;
}

/* LAPACK's bound, but without the order as a factor. */
static void check_product(FLAG_Datatype type, dense A, dense X, dense AX)
{
    const double error = one_norm(difference(product(A, X), AX));
    const double bound = THRESHOLD * epsilon(type) * one_norm(A) * one_norm(X);
    if (!(error <= bound))
        fail_case("the factors miss A by %g times the bound", error / bound);
}

void check_tridiagonal_form(FLAG_Datatype type, FLAG_Uplo uplo, dense A, dense F, dense t)
{
    const dense stored = triangular(uplo, FLAG_NONUNIT_DIAG, F);
    const dense T = hermitian(uplo, real_band(stored, 1, 1)), X = random_dense(A.n, PROBES);
    const dense Y = product(T, times_q(type, true, uplo, F, t, X));
    check_product(type, hermitian(uplo, A), X, times_q(type, false, uplo, F, t, Y));
}

void check_bidiagonal_form(FLAG_Datatype type, dense A, dense F, dense tu, dense tv)
{
    const bool is_upper = A.m >= A.n;
    const dense B = real_band(F, !is_upper, is_upper), X = random_dense(A.n, PROBES);
    const dense Y = product(B, times_qr(type, true, adjoint(F), is_upper, tv, X));
    check_product(type, A, X, times_qr(type, false, F, !is_upper, tu, Y));
}

void check_hessenberg_form(FLAG_Datatype type, dense A, dense F, dense t)
{
    const FLAG_Dim n = A.n, top = A.m - n;
    const dense S = window(F, top, 0, n, n), H = copy_of(F), X = random_dense(n, PROBES);
    FOR_EACH_ENTRY (i, j, S) {
        if (i > j + 1)
            at(H, top + i, j)->value = 0;
        assert_that(i != j + 1 || cimag(at(S, i, j)->value) == 0);
    }
    const dense Y = product(H, times_qr(type, true, S, 1, t, X)), YB = window(Y, top, 0, n, PROBES);
    assign(YB, times_qr(type, false, S, 1, t, YB));
    check_product(type, A, X, Y);
}

void try_tridiag(FLAG_Datatype type, FLAG_Uplo uplo, layout where, dense A)
{
    const operand *a = place(type, where, triangle_only(uplo, A));
    const operand *t = place(type, where, filled(one_less(A.m), 1, -7));
    assert_success(FLAG_Tridiag(uplo, a->view, t->view));
    check_tridiagonal_form(type, uplo, a->value, fetch(a), fetch(t));
    scratch_release();
}

void try_bidiag(FLAG_Datatype type, layout where, dense A)
{
    const dense unset = filled(least(A.m, A.n), 1, -7);
    const operand *a = place(type, where, A);
    const operand *tu = place(type, where, unset), *tv = place(type, where, unset);
    assert_success(FLAG_Bidiag(a->view, tu->view, tv->view));
    check_bidiagonal_form(type, a->value, fetch(a), fetch(tu), fetch(tv));
    scratch_release();
}

void try_hess(FLAG_Datatype type, layout where, dense A)
{
    const operand *a = place(type, where, A), *t = place(type, where, filled(one_less(A.m), 1, -7));
    assert_success(FLAG_Hess(a->view, t->view));
    check_hessenberg_form(type, a->value, fetch(a), fetch(t));
    scratch_release();
}

static FLAG_Obj random_batch(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim count)
{
    const FLAG_Obj A = scratch_batch(type, m, n, count);
    assert_success(FLAG_Random_matrix(A));
    return A;
}

static dense member(FLAG_Obj A, bool is_last)
{
    return contents(FLAG_Obj_member(A, is_last ? FLAG_Obj_member_count(A) - 1 : 0));
}

void try_tridiag_batch(FLAG_Datatype type, FLAG_Uplo uplo, FLAG_Dim n, FLAG_Dim count)
{
    describe_case("%s, %ld of order %ld", type_name(type), count, n);
    const FLAG_Obj A = random_batch(type, n, n, count), t = random_batch(type, n - 1, 1, count);
    const dense given[] = {member(A, false), member(A, true)};
    assert_success(FLAG_Tridiag(uplo, A, t));
    for (int k = 0; k < 2; k++)
        check_tridiagonal_form(type, uplo, given[k], member(A, k), member(t, k));
    scratch_release();
}

void try_bidiag_batch(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim count)
{
    describe_case("%s, %ld of %ld x %ld", type_name(type), count, m, n);
    const FLAG_Obj A = random_batch(type, m, n, count);
    const FLAG_Obj tu = random_batch(type, least(m, n), 1, count);
    const FLAG_Obj tv = random_batch(type, least(m, n), 1, count);
    const dense given[] = {member(A, false), member(A, true)};
    assert_success(FLAG_Bidiag(A, tu, tv));
    for (int k = 0; k < 2; k++)
        check_bidiagonal_form(type, given[k], member(A, k), member(tu, k), member(tv, k));
    scratch_release();
}

void try_hess_batch(FLAG_Datatype type, FLAG_Dim n, FLAG_Dim count)
{
    describe_case("%s, %ld of order %ld", type_name(type), count, n);
    const FLAG_Obj A = random_batch(type, n, n, count), t = random_batch(type, n - 1, 1, count);
    const dense given[] = {member(A, false), member(A, true)};
    assert_success(FLAG_Hess(A, t));
    for (int k = 0; k < 2; k++)
        check_hessenberg_form(type, given[k], member(A, k), member(t, k));
    scratch_release();
}

void on_a_small_gpu(void (*try_order)(FLAG_Dim n))
{
    FLAG_Context *const usual = FLAG_Get_context(), *small = NULL;
    setenv("FLAG_CUDA_PROPERTIES", "multiprocessors=2", true);
    assert_success(FLAG_Context_create(FLAG_BACKEND_CUDA, -1, &small));
    unsetenv("FLAG_CUDA_PROPERTIES");
    assert_success(FLAG_Set_context(small));
    try_order(270);
    assert_success(FLAG_Set_context(usual));
    assert_success(FLAG_Context_free(small));
}

void *packed_for_lapack(const operand *A)
{
    void *data = poisoned_buffer(A->type, A->value.m * A->value.n + 1);
    FOR_EACH_ENTRY (i, j, A->value)
        store(A->type, data, i + j * A->value.m, at(A->value, i, j)->value);
    return data;
}

void assert_agrees_with_lapack(const operand *A, const void *data)
{
    const dense F = fetch(A);
    FOR_EACH_ENTRY (i, j, F)
        assert_that(cabs(at(F, i, j)->value - load(A->type, data, i + j * F.m)) <=
                    sqrt(epsilon(A->type)));
}
