#include "band_factor.h"

#include <math.h>

#include "method.h"
#include "support/chance.h"
#include "support/element.h"
#include "support/harness.h"
#include "support/operand.h"
#include "support/scratch.h"

static diagonals half_of(FLAG_Uplo uplo, diagonals A)
{
    band_size size = A.size;
    if (uplo == FLAG_LOWER_TRIANGULAR) {
        size.ku = 0;
        return (diagonals){size, window(A.rows, A.size.ku, 0, size.kl + 1, size.n)};
    }
    size.kl = 0;
    return (diagonals){size, window(A.rows, 0, 0, size.ku + 1, size.n)};
}

/* The random part has a 2-norm below `large` / 1.5 or so. */
diagonals regular_band(factorization kind, band_size size)
{
    const diagonals A =
        random_band(kind == BAND_CHOL ? (band_size){size.n, size.n, size.kl, size.kl} : size);
    const double large = 3 * sqrt((double)A.rows.m) + 2;
    const FLAG_Dim k = least(A.size.m, A.size.n);
    const FLAG_Dim group = kind == BAND_CHOL ? 1 : least(A.size.kl, A.size.ku) + 1;
    for (FLAG_Dim j = 0; j < k; j++) {
        const FLAG_Dim first = j / group * group, last = least(first + group, k) - 1;
        *band_at(A, first + last - j, j) = large + chance_real();
    }
    if (kind == BAND_CHOL)
        FOR_EACH_IN_BAND (i, j, A)
            if (i < j)
                *band_at(A, i, j) = conj(*band_at(A, j, i));
    return A;
}

/* ---- Cases ---- */

band_storage any_storage(void)
{
    return chance_coin() ? BAND_STORAGE : FULL_STORAGE;
}

static FLAG_Dim factor_width(const band_case *c)
{
    return c->A.size.ku + (c->kind == BAND_CHOL ? 0 : c->A.size.kl);
}

/* Band storage holds at least one diagonal beyond the factors on either side. */
static void set_amid_nan(const band_case *c, diagonals D)
{
    const band_size size = c->A.size;
    if (c->storage == FULL_STORAGE)
        assert_success(FLAG_Set(FLAG_Scalar(NAN), c->frame));
    else
        set_diagonals(
            filled_band((band_size){size.m, size.n, size.kl + 1, factor_width(c) + 1}, NAN), c->F);
    set_diagonals(c->kind == BAND_CHOL ? half_of(c->uplo, D) : D, c->F);
}

band_case place_case(factorization kind, FLAG_Datatype type, band_storage storage, diagonals A)
{
    const band_size size = A.size;
    band_case c = {kind, type, storage, any_uplo(), .A = {size, copy_of(A.rows)}};
    double complex rounded = 0;
    FOR_EACH_ENTRY (i, j, A.rows) {
        store(type, &rounded, 0, at(A.rows, i, j)->value);
        at(c.A.rows, i, j)->value = load(type, &rounded, 0);
    }
    if (storage == FULL_STORAGE) {
        c.frame = chance_coin() ? scratch_object(type, size.m + 2, size.n + 2)
                                : FLAG_Obj_transposed(scratch_object(type, size.n + 2, size.m + 2));
        c.F = FLAG_Obj_as_band(FLAG_Obj_view(c.frame, 1, 1, size.m, size.n), size.kl, size.ku);
    } else {
        c.F = scratch_band(type, size.m, size.n, size.kl, size.ku);
    }
    set_amid_nan(&c, c.A);
    c.steps = scratch_object(kind == BAND_LU ? FLAG_INT : type, least(size.m, size.n), 1);
    return c;
}

static FLAG_Error by_variant(const band_case *c, bool blocked, FLAG_Dim nb)
{
    const FLAG_Obj L = c->uplo == FLAG_LOWER_TRIANGULAR ? c->F : FLAG_Obj_transposed(c->F);
    if (c->kind == BAND_CHOL)
        return blocked ? FLAG_Band_Chol_blk_var3(L, nb) : FLAG_Band_Chol_unb_var3(L);
    if (c->kind == BAND_LU)
        return blocked ? FLAG_Band_LU_blk_var5(c->F, c->steps, nb)
                       : FLAG_Band_LU_unb_var5(c->F, c->steps);
    return blocked ? FLAG_Band_QR_blk_var2(c->F, c->steps, nb)
                   : FLAG_Band_QR_unb_var2(c->F, c->steps);
}

static const char *case_name(const band_case *c)
{
    static const char *const kinds[] = {"LU", "Cholesky", "QR"};
    const band_size size = c->A.size;
    return scratch_text("%s, %s, %ld x %ld, kl %ld, ku %ld, %s, row stride %ld, uplo %d, strategy "
                        "%d, kernels %d",
                        kinds[c->kind], type_name(c->type), size.m, size.n, size.kl, size.ku,
                        storage_name(c->storage), FLAG_Obj_row_stride(c->F), c->uplo,
                        FLAG_Get_strategy(), FLAG_Get_kernels());
}

FLAG_Error factor_band(const band_case *c, band_form form, FLAG_Dim nb)
{
    describe_case("%s, form %d, nb %ld", case_name(c), form, nb);
    if (form != BY_ALGORITHM)
        return by_variant(c, form == BY_BLOCKS, nb);
    if (c->kind == BAND_CHOL)
        return FLAG_Band_Chol(c->uplo, c->F);
    return (c->kind == BAND_LU ? FLAG_Band_LU : FLAG_Band_QR)(c->F, c->steps);
}

diagonals factors_of(const band_case *c)
{
    return diagonals_of(c->F, c->A.size.kl, factor_width(c));
}

band_case factored_case(factorization kind, FLAG_Datatype type, band_storage storage, diagonals A)
{
    const band_case c = place_case(kind, type, storage, A);
    assert_success(factor_band(&c, BY_ALGORITHM, 0));
    set_amid_nan(&c, factors_of(&c));
    return c;
}

FLAG_Error solve_band(const band_case *c, FLAG_Trans trans, FLAG_Obj B, FLAG_Obj X)
{
    describe_case("%s, trans %d, %ld right-hand sides", case_name(c), trans, FLAG_Obj_width(B));
    if (c->kind == BAND_LU)
        return FLAG_Band_LU_solve(trans, c->F, c->steps, B, X);
    return c->kind == BAND_CHOL ? FLAG_Band_Chol_solve(c->uplo, c->F, B, X)
                                : FLAG_Band_QR_solve(c->F, c->steps, B, X);
}

/* ---- Checks ---- */

/* P^T L B, for the L and P that F and p hold. */
static dense l_times(diagonals F, dense p, dense B)
{
    const dense Y = copy_of(B);
    for (FLAG_Dim j = p.m - 1; j >= 0; j--) {
        const FLAG_Dim below = least(F.size.kl, Y.m - 1 - j);
        const FLAG_Dim partner = (FLAG_Dim)creal(at(p, j, 0)->value);
        assert_that(partner >= 0 && partner <= below);
        for (FLAG_Dim k = 0; k < Y.n; k++) {
            const entry top = *at(Y, j, k);
            for (FLAG_Dim i = j + 1; i <= j + below; i++)
                at(Y, i, k)->value += *band_at(F, i, j) * top.value;
            *at(Y, j, k) = *at(Y, j + partner, k);
            *at(Y, j + partner, k) = top;
        }
    }
    return Y;
}

dense band_q_times(diagonals F, dense t, dense B)
{
    const dense Y = copy_of(B);
    for (FLAG_Dim k = 0; k < Y.n; k++)
        for (FLAG_Dim j = t.m - 1; j >= 0; j--) {
            const FLAG_Dim last = least(j + F.size.kl, Y.m - 1);
            double complex x = at(Y, j, k)->value;
            for (FLAG_Dim i = j + 1; i <= last; i++)
                x += conj(*band_at(F, i, j)) * at(Y, i, k)->value;
            x *= at(t, j, 0)->value;
            at(Y, j, k)->value -= x;
            for (FLAG_Dim i = j + 1; i <= last; i++)
                at(Y, i, k)->value -= *band_at(F, i, j) * x;
        }
    return Y;
}

/* The infinity norm of op(A). */
static double band_norm(FLAG_Trans trans, diagonals A)
{
    const dense sums = filled(transposes(trans) ? A.size.n : A.size.m, 1, 0);
    FOR_EACH_IN_BAND (i, j, A)
        at(sums, transposes(trans) ? j : i, 0)->value += magnitude(*band_at(A, i, j));
    return max_norm(sums);
}

/* LAPACK's scaling, with the root of the width in place of the order. */
void check_band_product(FLAG_Datatype type, FLAG_Trans trans, diagonals A, dense X, dense B)
{
    const dense R = difference(B, band_product(trans, A, X));
    const double unit = epsilon(type) * sqrt((double)A.rows.m) * band_norm(trans, A);
    for (FLAG_Dim k = 0; k < X.n; k++) {
        const double error = max_norm(window(R, 0, k, R.m, 1));
        const double size = unit * max_norm(window(X, 0, k, X.m, 1));
        if (!(error <= THRESHOLD * size && isfinite(size)))
            fail_case("column %ld has a scaled residual of %g", k, error / size);
    }
}

/* Every column of a small matrix, and otherwise two mixtures. */
static dense probes(FLAG_Dim n)
{
    return n <= 24 ? identity(n, n) : random_dense(n, 2);
}

static dense factors_times(const band_case *c, diagonals F, dense X)
{
    if (c->kind == BAND_CHOL) {
        const bool lower = c->uplo == FLAG_LOWER_TRIANGULAR;
        const diagonals T = half_of(c->uplo, F);
        return band_product(lower ? FLAG_NO_TRANSPOSE : FLAG_CONJ_TRANSPOSE, T,
                            band_product(lower ? FLAG_CONJ_TRANSPOSE : FLAG_NO_TRANSPOSE, T, X));
    }
    const dense Y = band_product(FLAG_NO_TRANSPOSE, half_of(FLAG_UPPER_TRIANGULAR, F), X);
    return (c->kind == BAND_LU ? l_times : band_q_times)(F, contents(c->steps), Y);
}

/* A complex multiplier can reach sqrt(2), since pivots are chosen by |re| + |im|. */
static bool suits_factor(const band_case *c, FLAG_Dim i, FLAG_Dim j, double complex x)
{
    if (c->kind == BAND_LU)
        return i <= j || cabs(x) <= (is_complex(c->type) ? 1.4143 : 1.0001);
    if (i == j)
        return cimag(x) == 0 && (c->kind == BAND_QR || creal(x) > 0);
    return c->kind == BAND_QR || isnan(creal(x)) == ((i < j) == (c->uplo == FLAG_LOWER_TRIANGULAR));
}

static void assert_all_nan(FLAG_Obj edge)
{
    const dense E = contents(edge);
    FOR_EACH_ENTRY (i, j, E)
        assert_that(isnan(creal(at(E, i, j)->value)));
}

void check_band_factors(const band_case *c)
{
    const diagonals F = factors_of(c);
    const FLAG_Dim m = F.size.m, n = F.size.n;
    const dense X = probes(n);
    check_band_product(c->type, FLAG_NO_TRANSPOSE, c->A, X, factors_times(c, F, X));
    FOR_EACH_IN_BAND (i, j, F)
        if (!suits_factor(c, i, j, *band_at(F, i, j)))
            fail_case("the factors have %g at (%ld, %ld)", creal(*band_at(F, i, j)), i, j);
    for (int side = 0; side < 2 && c->storage == FULL_STORAGE; side++) {
        assert_all_nan(FLAG_Obj_view(c->frame, side * (m + 1), 0, 1, n + 2));
        assert_all_nan(FLAG_Obj_view(c->frame, 0, side * (n + 1), m + 2, 1));
    }
}
