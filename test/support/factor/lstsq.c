#include "lstsq.h"

#include <math.h>

#include "members.h"
#include "qr.h"
#include "support/chance.h"
#include "support/element.h"
#include "support/harness.h"
#include "support/scratch.h"

fit pose_fit(FLAG_Datatype type, dense A, dense B)
{
    describe_case("%s, %d x %d", type_name(type), (int)A.m, (int)A.n);
    begin_batches();
    fit s = {.A = place(type, any_layout(), A), .rank = -1};
    s.B = place(type, any_layout(), B);
    s.X = place(type, any_layout(), filled(A.n, B.n, 7));
    s.residuals =
        place(real_type(type), any_layout(), chance_coin() ? filled(B.n, 1, 7) : filled(1, B.n, 7));
    end_batches();
    return s;
}

FLAG_Error call_lstsq(fit *s, double tolerance)
{
    FLAG_Dim ranks[BATCHED_MEMBERS] = {s->rank, s->rank, s->rank};
    const FLAG_Error error = (FLAG_Obj_is_batch(s->A->view) ? FLAG_Batch_lstsq : FLAG_Lstsq)(
        s->A->view, s->B->view, s->X->view, tolerance, ranks, &s->residuals->view);
    s->rank = rank_of_subject(s->A->view, ranks);
    return error;
}

static void check_residuals(const fit *s)
{
    const dense R = difference(s->B->value, product(s->A->value, s->X->expected));
    const dense expected = copy_of(s->residuals->value);
    for (FLAG_Dim j = 0; j < R.n; j++) {
        entry *norm = expected.n == 1 ? at(expected, j, 0) : at(expected, 0, j);
        *norm = (entry){column_norm(R, j), 0};
        for (FLAG_Dim i = 0; i < R.m; i++)
            norm->gauge = hypot(norm->gauge, at(R, i, j)->gauge);
    }
    expect(s->residuals, expected);
}

fit must_fit(FLAG_Datatype type, dense A, dense B, FLAG_Dim rank)
{
    fit s = pose_fit(type, A, B);
    assert_success(call_lstsq(&s, FLAG_RANK_TOLERANCE));
    if (s.rank != rank)
        fail_case("the rank is %d, not %d", (int)s.rank, (int)rank);
    expect(s.X, fetch(s.X));
    check_residuals(&s);
    check_operands();
    return s;
}

dense integer_factor(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    const dense A = random_dense(m, n);
    const double shift = ceil(10 * sqrt((double)(m < n ? m : n)));
    FOR_EACH_ENTRY (i, j, A) {
        const double complex x = 3 * at(A, i, j)->value + (i == j ? shift : 0);
        at(A, i, j)->value = round(creal(x)) + (is_complex(type) ? round(cimag(x)) * I : 0);
    }
    return A;
}

typedef long double complex wide;

/* By the normal equations and elimination, which cost a well-conditioned A few of the spare
   bits. */
static dense normal_solved(dense A, dense B, bool projects)
{
    const FLAG_Dim n = A.n, width = n + B.n;
    wide(*G)[width + 1] = scratch_memory((size_t)n * sizeof *G + 1);
    for (FLAG_Dim i = 0; i < n; i++) {
        for (FLAG_Dim j = 0; j < (projects ? width : n); j++)
            for (FLAG_Dim k = 0; k < A.m; k++)
                G[i][j] +=
                    conjl(at(A, k, i)->value) * (j < n ? at(A, k, j) : at(B, k, j - n))->value;
        for (FLAG_Dim j = n; j < width && !projects; j++)
            G[i][j] = at(B, i, j - n)->value;
    }
    for (FLAG_Dim k = 0; k < n; k++)
        for (FLAG_Dim i = 0; i < n; i++)
            for (FLAG_Dim j = width - 1; j >= k && i != k; j--)
                G[i][j] -= G[i][k] / creall(G[k][k]) * G[k][j];
    const dense X = filled(n, B.n, 0);
    FOR_EACH_ENTRY (i, j, X)
        at(X, i, j)->value = (double complex)(G[i][n + j] / creall(G[i][i]));
    return X;
}

dense pseudo_solved(dense A, dense B)
{
    if (A.m >= A.n)
        return normal_solved(A, B, true);
    const dense AH = adjoint(A);
    return product(AH, normal_solved(AH, B, false));
}

void assert_solutions(dense X, dense expected, double error)
{
    const dense errors = difference(X, expected);
    for (FLAG_Dim j = 0; j < X.n; j++)
        if (!(column_norm(errors, j) <= error * column_norm(expected, j)))
            fail_case("solution %d has a relative error of %.2g, above %.2g", (int)j,
                      column_norm(errors, j) / column_norm(expected, j), error);
}
