#include "ldl_factors.h"

#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/harness.h"
#include "support/scratch.h"

ldl_case any_ldl(FLAG_Datatype type)
{
    ldl_case c = {.type = type};
    c.uplo = chance_coin() ? FLAG_LOWER_TRIANGULAR : FLAG_UPPER_TRIANGULAR;
    c.conj = chance_coin() ? FLAG_CONJUGATE : FLAG_NO_CONJUGATE;
    c.pivoting = chance_coin() ? FLAG_BUNCH_KAUFMAN : FLAG_ROOK;
    return c;
}

/* The view in which the triangle is the lower one, or back. */
static dense as_lower(const ldl_case *c, dense A)
{
    return c->uplo == FLAG_LOWER_TRIANGULAR ? A : op(FLAG_TRANSPOSE, A);
}

void place_ldl(ldl_case *c, layout where, dense value)
{
    describe_case("%s, order %d, %s, uplo %d, conj %d, pivoting %d", type_name(c->type),
                  (int)value.m, layout_name(where), c->uplo, c->conj, c->pivoting);
    c->A = place(c->type, where, as_lower(c, triangle_only(FLAG_LOWER_TRIANGULAR, value)));
    c->e = place(c->type, where, filled(value.m, 1, 7.0));
    c->p = place(FLAG_INT, where, filled(value.m, 1, -7.0));
}

FLAG_Error factor_ldl(const ldl_case *c, FLAG_Dim nb)
{
    const FLAG_Obj A = c->A->view, e = c->e->view, p = c->p->view;
    const FLAG_Obj L = c->uplo == FLAG_LOWER_TRIANGULAR ? A : FLAG_Obj_transposed(A);
    if (nb == LDL_DEFAULT)
        return (c->pivoting == FLAG_ROOK ? FLAG_LDL_rook : FLAG_LDL)(c->uplo, c->conj, A, e, p);
    return nb == LDL_UNBLOCKED ? FLAG_LDL_unb_var1(c->conj, c->pivoting, L, e, p)
                               : FLAG_LDL_blk_var1(c->conj, c->pivoting, L, e, p, nb);
}

static dense exchanged(dense p, dense X)
{
    X = copy_of(X);
    FOR_EACH_ENTRY (i, j, X) {
        const FLAG_Dim other = i + (FLAG_Dim)creal(at(p, i, 0)->value);
        assert_that(other >= i && other < X.m);
        const entry held = *at(X, i, j);
        *at(X, i, j) = *at(X, other, j);
        *at(X, other, j) = held;
    }
    return X;
}

static dense times_blocks(const ldl_case *c, dense F, dense e, dense X)
{
    const dense Y = filled(X.m, X.n, 0.0), above = conjugated(c->conj, e);
    FOR_EACH_ENTRY (i, j, X)
        at(Y, i, j)->value = at(F, i, i)->value * at(X, i, j)->value +
                             (i > 0 ? at(e, i - 1, 0)->value * at(X, i - 1, j)->value : 0.0) +
                             (i + 1 < X.m ? at(above, i, 0)->value * at(X, i + 1, j)->value : 0.0);
    return Y;
}

static FLAG_Dim check_blocks(const ldl_case *c, dense F, dense e, dense p)
{
    FLAG_Dim blocks = 0;
    for (FLAG_Dim j = 0; j < F.m; j++) {
        assert_that(c->conj == FLAG_NO_CONJUGATE || cimag(at(F, j, j)->value) == 0.0);
        if (at(e, j, 0)->value == 0.0)
            continue;
        assert_that(j + 1 < F.m && at(e, j + 1, 0)->value == 0.0 && at(F, j + 1, j)->value == 0.0);
        assert_that(c->pivoting == FLAG_ROOK || at(p, j, 0)->value == 0.0);
        blocks++;
    }
    return blocks;
}

/* The residual is taken on a few random vectors, which large matrices can afford. */
FLAG_Dim check_ldl(const ldl_case *c)
{
    const dense F = as_lower(c, fetch(c->A)), e = fetch(c->e), p = fetch(c->p);
    const FLAG_Dim blocks = check_blocks(c, F, e, p);
    const bool is_hermitian = c->conj == FLAG_CONJUGATE;
    const dense A =
        (is_hermitian ? hermitian : symmetric)(FLAG_LOWER_TRIANGULAR, as_lower(c, c->A->value));
    const dense L = triangular(FLAG_LOWER_TRIANGULAR, FLAG_UNIT_DIAG, F), X = random_dense(F.m, 2);
    const dense right =
        product(op(is_hermitian ? FLAG_CONJ_TRANSPOSE : FLAG_TRANSPOSE, L), exchanged(p, X));
    const dense residual =
        difference(exchanged(p, product(A, X)), product(L, times_blocks(c, F, e, right)));
    const double bound = THRESHOLD * sqrt((double)F.m) * epsilon(c->type) * one_norm(A);
    if (!(max_norm(residual) <= bound))
        fail_case("the residual is %g, above %g", max_norm(residual), bound);

    /* 1 / (1 - alpha), and more where |re| + |im| stands for the magnitude */
    assert_that(c->pivoting != FLAG_ROOK || max_norm(L) <= (is_complex(c->type) ? 26.0 : 2.79));
    return blocks;
}

void try_ldl(ldl_case c, layout where, FLAG_Dim n, FLAG_Dim nb)
{
    place_ldl(&c, where, random_dense(n, n));
    assert_success(factor_ldl(&c, nb));
    check_ldl(&c);
    scratch_release();
}
