#include "system.h"

#include <math.h>

#include "cholesky.h"
#include "support/harness.h"

problem pose(FLAG_Datatype type, dense A, dense B)
{
    problem s = {.A = place(type, any_layout(), A)};
    s.B = place(type, any_layout(), B);
    s.X = place(type, any_layout(), filled(B.m, B.n, 7));
    return s;
}

double figure(const problem *s, FLAG_Figure which)
{
    return FLAG_Report_figure(&s->report, which);
}

dense definite(FLAG_Dim n)
{
    return hermitian(FLAG_LOWER_TRIANGULAR, positive_definite(FLAG_LOWER_TRIANGULAR, n));
}

double backward_error(dense A, dense X, dense B)
{
    const long double norm = infinity_norm(A);
    double worst = 0;
    for (FLAG_Dim j = 0; j < B.n; j++) {
        const long double size =
            norm * max_norm(window(X, 0, j, X.m, 1)) + max_norm(window(B, 0, j, B.m, 1));
        for (FLAG_Dim i = 0; i < B.m; i++) {
            long double complex r = at(B, i, j)->value;
            for (FLAG_Dim k = 0; k < A.n; k++)
                r -= (long double complex)at(A, i, k)->value * at(X, k, j)->value;
            assert_that(isfinite(cabsl(r)));
            worst = fmax(worst, r == 0 ? 0 : (double)(cabsl(r) / size));
        }
    }
    return worst;
}

void assert_singular(FLAG_Error returned, FLAG_Dim column)
{
    const FLAG_Dim index = FLAG_Status_index();
    assert_error(returned, FLAG_ERROR_SINGULAR, "FLAG_");
    assert_that(index == column);
}
