#include "sylvester.h"

#include <math.h>

#include "chance.h"
#include "element.h"
#include "harness.h"

dense triangle_near(FLAG_Dim n, double centre)
{
    const dense A = scaled(1 / sqrt((double)n + 1), random_dense(n, n));
    return triangle_only(FLAG_UPPER_TRIANGULAR, sum(A, scaled(centre, identity(n, n))));
}

static equation equation_of(FLAG_Datatype type, layout (*where)(void), double isgn, dense A,
                            dense C)
{
    equation e = {.transa = FLAG_NO_TRANSPOSE, .transb = FLAG_NO_TRANSPOSE, .isgn = isgn};
    e.A = place(type, where(), A);
    e.C = place(type, where(), C);
    const FLAG_Datatype scale_type = chance_coin() ? type : real_type(type);
    e.scale = place(scale_type, where(), filled(1, 1, 1));
    return e;
}

equation sylvester_of(FLAG_Datatype type, layout (*where)(void), double isgn, dense A, dense B,
                      dense C)
{
    equation e = equation_of(type, where, isgn, A, C);
    e.B = place(type, where(), B);
    return e;
}

equation lyapunov_of(FLAG_Datatype type, layout (*where)(void), double isgn, dense A, dense C)
{
    return equation_of(type, where, isgn, A, triangle_only(FLAG_UPPER_TRIANGULAR, C));
}

equation random_sylvester(FLAG_Datatype type, layout (*where)(void), FLAG_Dim m, FLAG_Dim n)
{
    const double isgn = chance_coin() ? 1 : -1;
    const dense A = triangle_near(m, 2), B = triangle_near(n, 2 * isgn);
    return sylvester_of(type, where, isgn, A, B, random_dense(m, n));
}

equation random_lyapunov(FLAG_Datatype type, layout (*where)(void), FLAG_Dim n)
{
    const double isgn = chance_coin() ? 1 : -1;
    const dense A = triangle_near(n, -2);
    return lyapunov_of(type, where, isgn, A, random_dense(n, n));
}

FLAG_Error solve_equation(const equation *e)
{
    const FLAG_Obj isgn = FLAG_Scalar(e->isgn), A = e->A->view, C = e->C->view;
    return e->B != NULL ? FLAG_Sylv(e->transa, e->transb, isgn, A, e->B->view, C, e->scale->view)
                        : FLAG_Lyap(e->transa, isgn, A, C, e->scale->view);
}

static dense upper(FLAG_Trans trans, const operand *A)
{
    return op(trans, triangular(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, A->value));
}

double check_equation(const equation *e)
{
    const double complex scale = at(fetch(e->scale), 0, 0)->value;
    assert_that(cimag(scale) == 0 && creal(scale) > 0 && creal(scale) <= 1);
    const dense A = upper(e->transa, e->A);
    const dense B = e->B != NULL ? scaled(e->isgn, upper(e->transb, e->B)) : adjoint(A);
    dense X = fetch(e->C), C = e->C->value;
    if (e->B == NULL) {
        assert_that(distance(diagonal_at(0, X), diagonal_at(0, with_real_diagonal(X))) == 0);
        X = hermitian(FLAG_UPPER_TRIANGULAR, X);
        C = scaled(e->isgn, hermitian(FLAG_UPPER_TRIANGULAR, C));
    }
    (void)fetch(e->A);

    /* So that the test itself does not overflow */
    const double room = max_norm(X) > 1e200 || max_norm(C) > 1e200 ? 0x1p-32 : 1;
    X = scaled(room, X);
    C = scaled(scale, scaled(room, C));
    assert_that(isfinite(max_norm(X)));
    assert_close("the left side", e->C->type, C, sum(product(A, X), product(X, B)));
    return creal(scale);
}
