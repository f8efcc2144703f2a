#include "tall.h"

#include <math.h>

#include "qr.h"
#include "support/element.h"
#include "support/harness.h"

/* Q [B; 0], for a random unitary Q of order m. */
static dense turned(FLAG_Datatype type, FLAG_Dim m, dense B)
{
    const dense F = random_dense(m, B.m), t = filled(B.m, 1, 0), padded = filled(m, B.n, 0);
    if (!is_complex(type))
        FOR_EACH_ENTRY (i, j, F)
            at(F, i, j)->value = creal(at(F, i, j)->value);
    reference_qr(F, t);
    assign(window(padded, 0, 0, B.m, B.n), B);
    return times_q(F, t, padded);
}

dense with_condition(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, double condition)
{
    const dense values = filled(n, n, 0);
    for (FLAG_Dim j = 0; j < n; j++)
        at(values, j, j)->value = pow(condition, -(double)j / (double)(n - 1));
    return turned(type, m, adjoint(turned(type, n, values)));
}

dense like_kahan(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    const double angle = 0.9;
    const dense K = filled(n, n, 0);
    FOR_EACH_ENTRY (i, j, K)
        if (i <= j)
            at(K, i, j)->value = pow(sin(angle), (double)i) * (i == j ? 1 : -cos(angle));
    return turned(type, m, K);
}

void scale_column(dense A, FLAG_Dim j, double factor)
{
    for (FLAG_Dim i = 0; i < A.m; i++)
        at(A, i, j)->value *= factor;
}

dense marked(dense A)
{
    const dense B = filled(A.m + 1, A.n + 1, 0);
    at(B, 0, 0)->value = 1;
    assign(window(B, 1, 1, A.m, A.n), A);
    return B;
}

bool was_reconstructed(FLAG_Obj t)
{
    const double complex tau = at(contents(FLAG_Obj_view(t, 0, 0, 1, 1)), 0, 0)->value;
    assert_that(tau == 0 || cabs(tau - 2) <= THRESHOLD * epsilon(FLAG_Obj_datatype(t)));
    return tau != 0;
}
