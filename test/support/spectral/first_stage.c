#include "first_stage.h"

#include <math.h>
#include <stdlib.h>

#include "residuals.h"
#include "support/element.h"
#include "support/factor/qr.h"
#include "support/harness.h"
#include "support/scratch.h"

operand *place_taus_from(FLAG_Dim k, FLAG_Datatype type, layout where, dense A)
{
    return place(type, where, filled(A.n - least(k, A.n), 1, -7));
}

/* The Q of the reflectors in the rows of a square F from k on. */
static dense q_from_row(FLAG_Dim k, dense F, dense t)
{
    const dense Q = identity(F.m, F.m);
    if (t.m > 0)
        assign(window(Q, k, k, t.m, t.m),
               times_q(window(F, k, 0, t.m, t.m), t, identity(t.m, t.m)));
    return Q;
}

static dense lower_band(FLAG_Dim k, dense F)
{
    const dense B = filled(F.m, F.n, 0);
    FOR_EACH_ENTRY (i, j, B)
        if (i >= j && i - j <= k)
            *at(B, i, j) = *at(F, i, j);
    return B;
}

/* The LQ of a matrix is the QR of its adjoint. */
void check_hermitian_to_band(FLAG_Uplo uplo, const operand *A, FLAG_Dim k, const operand *t)
{
    const dense F = uplo == FLAG_LOWER_TRIANGULAR ? fetch(A) : adjoint(fetch(A));
    const dense Q = q_from_row(k, F, fetch(t));
    check_two_sided(A->type, hermitian(uplo, A->value), Q,
                    hermitian(FLAG_LOWER_TRIANGULAR, lower_band(k, F)), Q);
}

void check_general_to_band(const operand *A, FLAG_Dim k, const operand *tu, const operand *tv)
{
    const dense F = fetch(A), G = adjoint(window(F, 0, 0, F.n, F.n));
    for (FLAG_Dim j = 0; j < F.n; j++)
        assert_that(cimag(at(F, j, j)->value) == 0);
    check_two_sided(A->type, A->value, times_q(F, fetch(tu), identity(F.m, F.n)),
                    adjoint(lower_band(k, G)), q_from_row(k, G, fetch(tv)));
}

void use_multiprocessors(int count)
{
    setenv("FLAG_CUDA_PROPERTIES", scratch_text("multiprocessors=%d", count), true);
    FLAG_Context *context = scratch_context(FLAG_BACKEND_CUDA);
    unsetenv("FLAG_CUDA_PROPERTIES");
    assert_success(FLAG_Set_context(context));
}

void try_expanded_panel(FLAG_Datatype type, layout where, dense value)
{
    const FLAG_Dim m = value.m, b = least(m, value.n);
    const operand *A = place(type, where, value), *t = place_taus(type, where, value);
    const operand *VU = place(type, where, filled(m, 2 * b, -7));
    assert_success(FLAG_QR_panel_expanded(A->view, t->view, VU->view));
    check_qr(A, t);

    const dense F = fetch(A), both = fetch(VU);
    const dense V = window(both, 0, 0, m, b), U = window(both, 0, b, m, b);
    FOR_EACH_ENTRY (i, j, V)
        assert_that(at(V, i, j)->value == (i > j ? at(F, i, j)->value : i == j));
    const dense X = random_dense(m, 2), Y = sum(identity(m, 2), scaled(1 / sqrt((double)m + 1), X));
    assert_columns_close("(I - U V^H) Y", type, difference(Y, product(U, product(adjoint(V), Y))),
                         times_q(F, fetch(t), Y), Y);
}
