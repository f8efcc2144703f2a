#include "formula.h"

#include <math.h>

#include "support/chance.h"
#include "support/element.h"

dense any_values(const trial *t, FLAG_Dim m, FLAG_Dim n)
{
    return t->type == FLAG_INT ? scaled(2e9, random_dense(m, n)) : random_dense(m, n);
}

dense alpha_values(const trial *t, FLAG_Dim m, FLAG_Dim n)
{
    return t->alpha == 0 ? filled(m, n, NAN) : any_values(t, m, n);
}

dense beta_values(const trial *t, FLAG_Dim m, FLAG_Dim n)
{
    return t->beta == 0 ? filled(m, n, NAN) : any_values(t, m, n);
}

dense op_values(const trial *t, FLAG_Trans trans, FLAG_Dim m, FLAG_Dim n)
{
    return op(trans, alpha_values(t, m, n));
}

dense triangle_values(const trial *t, FLAG_Dim n)
{
    const dense A = scaled(2 / ((double)n + 1), alpha_values(t, n, n));
    for (FLAG_Dim i = 0; i < n; i++)
        at(A, i, i)->value += (chance_coin() ? 1.5 : -2.5) + I * chance_real();
    return triangle_only(t->uplo, t->diag == FLAG_UNIT_DIAG ? with_diagonal(NAN, A) : A);
}

static layout layout_for(const trial *t)
{
    return (layout)chance_between(0, t->last_layout);
}

/* Blocks start within two places of the shared operand's corner. */
static operand *shared_block(const trial *t, bool on_diagonal, FLAG_Dim m, FLAG_Dim n)
{
    const FLAG_Dim i = chance_between(0, 2);
    return block_of(t->shared, i, on_diagonal ? i : chance_between(0, 2), m, n);
}

static operand *enrol(trial *t, operand *A)
{
    if (t->impostor != NULL && t->operand_count == t->victim)
        A->view = t->impostor(A);
    t->operand_count++;
    return A;
}

/* A triangle to solve with is always the first operand, and needs the shared one's diagonal. */
operand *matrix(trial *t, dense value)
{
    return enrol(t, t->shared != NULL ? shared_block(t, t->operand_count == 0, value.m, value.n)
                                      : place(t->type, layout_for(t), value));
}

static operand *either_way(const trial *t, operand *x)
{
    if (chance_coin() && t->impostor == NULL)
        x->view = FLAG_Obj_transposed(x->view);
    return x;
}

operand *vector(trial *t, dense value)
{
    return either_way(t, matrix(t, value));
}

operand *real_vector(trial *t, dense value)
{
    if (!is_complex(t->type))
        return vector(t, value);
    return either_way(t, enrol(t, place(real_type(t->type), layout_for(t), value)));
}

operand *integers(trial *t, dense value)
{
    return enrol(t, place(FLAG_INT, layout_for(t), value));
}

operand *result(trial *t, FLAG_Datatype type)
{
    if (type == t->type)
        return matrix(t, filled(1, 1, NAN));
    return enrol(t, place(type, layout_for(t), filled(1, 1, NAN)));
}

static scalar scalar_in(const operand *alpha)
{
    return (scalar){alpha->view, at(alpha->value, 0, 0)->value};
}

/* A zero alpha keeps the inputs from being read only if it is a constant. */
static bool as_constant(const trial *t, double complex value)
{
    return (t->alpha == 0 && value == 0) || chance_coin();
}

scalar real_scalar(const trial *t, double complex value)
{
    const double re = t->type == FLAG_INT ? trunc(creal(value)) : creal(value);
    if (as_constant(t, value))
        return (scalar){FLAG_Scalar(re), re};
    if (t->shared != NULL && !is_complex(t->type))
        return scalar_in(shared_block(t, false, 1, 1));
    return scalar_in(place(real_type(t->type), layout_for(t), filled(1, 1, re)));
}

scalar any_scalar(const trial *t, double complex value)
{
    if (!is_complex(t->type) || (cimag(value) == 0 && chance_coin()))
        return real_scalar(t, value);
    if (as_constant(t, value))
        return (scalar){FLAG_Scalar_complex(creal(value), cimag(value)), value};
    return scalar_in(t->shared != NULL ? shared_block(t, false, 1, 1)
                                       : place(t->type, layout_for(t), filled(1, 1, value)));
}

dense update(scalar alpha, dense P, scalar beta, dense C)
{
    return sum(scaled(alpha.value, P), scaled(beta.value, C));
}

dense measurement(double value)
{
    return scaled(1, filled(1, 1, value));
}

dense op_triangle(const trial *t, const operand *A)
{
    return op(t->trans, triangular(t->uplo, t->diag, A->value));
}

/* B inv(T) is the transpose of inv(T^T) B^T. */
dense solved_with(const trial *t, const operand *A, dense B)
{
    const FLAG_Trans flip = t->side == FLAG_RIGHT ? FLAG_TRANSPOSE : FLAG_NO_TRANSPOSE;
    const bool mirrored = transposes(t->trans) != transposes(flip);
    const bool lower = (t->uplo == FLAG_LOWER_TRIANGULAR) != mirrored;
    return op(flip, solved(lower ? FLAG_LOWER_TRIANGULAR : FLAG_UPPER_TRIANGULAR,
                           op(flip, op_triangle(t, A)), op(flip, B)));
}

bool is_hermitian(const trial *t)
{
    return t->operation->takes & HERMITIAN;
}

dense whole_matrix(const trial *t, const operand *A)
{
    return is_hermitian(t) ? hermitian(t->uplo, A->value) : symmetric(t->uplo, A->value);
}

/* Imaginary parts on a Hermitian diagonal must be ignored. An update by nothing may leave them in
   place, as the BLAS do, so it is given none. */
dense update_target(const trial *t, FLAG_Dim k, dense C)
{
    const bool by_nothing = t->alpha == 0 || k == 0;
    return triangle_only(t->uplo, is_hermitian(t) && by_nothing ? with_real_diagonal(C) : C);
}

static dense mirror_image(const trial *t, dense A)
{
    return op(is_hermitian(t) ? FLAG_CONJ_TRANSPOSE : FLAG_TRANSPOSE, A);
}

dense rank_k(const trial *t, scalar alpha, dense X, dense Y)
{
    return scaled(alpha.value, product(X, mirror_image(t, Y)));
}

dense rank_2k(const trial *t, scalar alpha, dense X, dense Y)
{
    const dense P = rank_k(t, alpha, X, Y);
    return sum(P, mirror_image(t, P));
}

void expect_update(const trial *t, dense P, double complex beta, operand *C)
{
    const dense before = is_hermitian(t) ? with_real_diagonal(C->value) : C->value;
    expect(C, spliced(t->uplo, sum(P, scaled(beta, before)), C->value));
}
