#include "lu.h"

#include <math.h>
#include <string.h>

#include "support/element.h"
#include "support/harness.h"
#include "support/scratch.h"
#include "variants.h"

/* clang-format off */
#define NAMED(member, function) .name = &#function[sizeof "FLAG_LU_" - 1], .member = (function)
#define NOPIV_UNB(name, driver, operands, function) {NAMED(nopiv, function)},
#define NOPIV_BLK(name, driver, operands, function) {NAMED(nopiv_blocked, function)},
#define PIV_UNB(name, driver, operands, function)   {NAMED(piv, function)},
#define PIV_BLK(name, driver, operands, function)   {NAMED(piv_blocked, function)},

const lu_method lu_methods[] = {
    LU_NOPIV_VARIANTS(NOPIV_BLK, NOPIV_UNB)
    {NAMED(nopiv, FLAG_LU_nopiv)},
    {NAMED(nopiv, FLAG_LU_nopiv_diag), .is_step = true},
    {NAMED(nopiv, FLAG_LU_nopiv_leaf), .is_step = true},
    LU_VARIANTS(PIV_BLK, PIV_UNB)
    {NAMED(piv, FLAG_LU_piv)},
    {NAMED(piv, FLAG_LU_piv_panel), .is_step = true},
    {NAMED(piv, FLAG_LU_piv_leaf), .is_step = true},
    {0},
};
/* clang-format on */

const lu_method *lu_named(const char *name)
{
    FOR_EACH_LU (how)
        if (strcmp(how->name, name) == 0)
            return how;
    fail_case("no method is called FLAG_LU_%s", name);
}

bool is_pivoting(const lu_method *how)
{
    return how->piv != NULL || how->piv_blocked != NULL;
}

bool is_blocked(const lu_method *how)
{
    return how->nopiv_blocked != NULL || how->piv_blocked != NULL;
}

FLAG_Error factor_lu(const lu_method *how, FLAG_Obj A, FLAG_Obj p, FLAG_Dim nb)
{
    describe_case("FLAG_LU_%s, %s, %ld x %ld, nb %ld, strides %ld and %ld, strategy %d, "
                  "kernels %d, look-ahead %d",
                  how->name, type_name(FLAG_Obj_datatype(A)), FLAG_Obj_length(A), FLAG_Obj_width(A),
                  nb, FLAG_Obj_row_stride(A), FLAG_Obj_col_stride(A), FLAG_Get_strategy(),
                  FLAG_Get_kernels(), FLAG_Get_lookahead());
    if (is_blocked(how))
        return is_pivoting(how) ? how->piv_blocked(A, p, nb) : how->nopiv_blocked(A, nb);
    const FLAG_Error error = is_pivoting(how) ? how->piv(A, p) : how->nopiv(A);
    return how->is_step ? FLAG_Status() : error;
}

static FLAG_Dim diagonal_length(dense A)
{
    return A.m < A.n ? A.m : A.n;
}

/* It keeps every leading block well conditioned, and yet every update shows in the factors. */
static double shift_for(const lu_method *how, FLAG_Dim order)
{
    return is_pivoting(how) ? 0 : 2 * sqrt((double)order) + 2;
}

dense lu_input(const lu_method *how, FLAG_Dim m, FLAG_Dim n)
{
    const dense A = random_dense(m, n);
    for (FLAG_Dim i = 0; i < diagonal_length(A); i++)
        at(A, i, i)->value += shift_for(how, diagonal_length(A));
    return A;
}

FLAG_Obj lu_input_object(const lu_method *how, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    const FLAG_Obj A = scratch_object(type, m, n);
    const FLAG_Obj shift = FLAG_Scalar(shift_for(how, FLAG_Obj_min_dim(A)));
    assert_success(FLAG_Random_matrix(A));
    assert_success(FLAG_Shift_diag(FLAG_NO_CONJUGATE, shift, A));
    return A;
}

operand *place_pivots(const lu_method *how, layout where, dense A)
{
    return place(FLAG_INT, where, filled(diagonal_length(A), 1, is_pivoting(how) ? -1 : 0));
}

FLAG_Obj pivots_object(FLAG_Obj A)
{
    return scratch_object(FLAG_INT, FLAG_Obj_min_dim(A), 1);
}

dense permuted(FLAG_Trans trans, dense p, dense A)
{
    const dense B = copy_of(A);
    for (FLAG_Dim step = 0; step < p.m; step++) {
        const FLAG_Dim i = transposes(trans) ? p.m - 1 - step : step;
        const double offset = creal(at(p, i, 0)->value);
        if (!(offset >= 0 && offset < (double)(B.m - i)))
            fail_case("pivot %ld is %g, which is out of range", i + 1, offset);
        for (FLAG_Dim j = 0; j < B.n; j++) {
            entry *const partner = at(B, i + (FLAG_Dim)offset, j), kept = *partner;
            *partner = *at(B, i, j);
            *at(B, i, j) = kept;
        }
    }
    return B;
}

dense permuted_on(FLAG_Side side, FLAG_Trans trans, dense pivots, dense A)
{
    if (side == FLAG_LEFT)
        return permuted(trans, pivots, A);
    const bool plain = trans == FLAG_NO_TRANSPOSE || trans == FLAG_CONJ_NO_TRANSPOSE;
    return op(FLAG_TRANSPOSE,
              permuted(plain ? FLAG_TRANSPOSE : FLAG_NO_TRANSPOSE, pivots, op(FLAG_TRANSPOSE, A)));
}

/* A multiplier times its pivot is the candidate that it came from, and none beat the pivot. */
static void check_multipliers(FLAG_Datatype type, dense L, dense U)
{
    FOR_EACH_ENTRY (i, j, L) {
        const double complex pivot = at(U, j, j)->value;
        if (!(magnitude(at(L, i, j)->value * pivot) <= magnitude(pivot) * (1 + 8 * epsilon(type))))
            fail_case("row %ld had a larger candidate than the pivot of column %ld", i, j);
    }
}

/* LAPACK's epsilon is the unit roundoff. */
static void check_lapack_residual(FLAG_Datatype type, double residual, FLAG_Dim n, double norm)
{
    assert_that(residual <= THRESHOLD * (double)n * norm * epsilon(type) / 2);
}

void check_lu(const lu_method *how, const operand *A, const operand *p)
{
    const dense F = fetch(A);
    const FLAG_Dim k = diagonal_length(F);
    const dense L = triangular(FLAG_LOWER_TRIANGULAR, FLAG_UNIT_DIAG, window(F, 0, 0, F.m, k));
    const dense U = triangular(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, window(F, 0, 0, k, F.n));
    const dense PA = permuted(FLAG_NO_TRANSPOSE, fetch(p), A->value), LU = product(L, U);
    assert_close("P A against L U", A->type, PA, LU);
    check_lapack_residual(A->type, one_norm(difference(LU, PA)), F.n, one_norm(PA));
    if (is_pivoting(how))
        check_multipliers(A->type, L, U);
}

/* LAPACK's bound on the norm would hide a lost update at these sizes. So each element is also held
   to the rounding errors of k terms, which add up like a random walk. */
void check_large_lu(const lu_method *how, FLAG_Obj F, FLAG_Obj p, FLAG_Obj A)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(A);
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A), k = FLAG_Obj_min_dim(A);
    const FLAG_Obj L = duplicate(FLAG_Obj_view(F, 0, 0, m, k));
    const FLAG_Obj U = duplicate(FLAG_Obj_view(F, 0, 0, k, n)), R = duplicate(A);
    assert_success(FLAG_Triangularize(FLAG_LOWER_TRIANGULAR, FLAG_UNIT_DIAG, L));
    assert_success(FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, U));
    if (is_pivoting(how)) {
        const double bound = (is_complex(type) ? M_SQRT2 : 1) * (1 + 8 * epsilon(type));
        assert_that(norm_by(FLAG_Max_abs_value, L) <= bound);
        assert_success(FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, p, R));
    }
    assert_success(
        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, L, U, FLAG_ONE, R));
    check_lapack_residual(type, norm_by(FLAG_Norm1, R), n, norm_by(FLAG_Norm1, A));
    const double unit = epsilon(type) * sqrt((double)k) * norm_by(FLAG_Max_abs_value, U);
    const double ratio = norm_by(FLAG_Max_abs_value, R) / unit;
    if (!(ratio <= THRESHOLD))
        fail_case("the largest residual is %g units", ratio);
    assert_success(FLAG_Status());
}

void try_lu(const lu_method *how, FLAG_Datatype type, layout where, FLAG_Dim m, FLAG_Dim n,
            FLAG_Dim nb)
{
    const operand *A = place(type, where, lu_input(how, m, n));
    const layout of_pivots = where < HOST_COLUMNS ? backend_layout() : any_layout();
    const operand *p = place_pivots(how, of_pivots, A->value);
    assert_success(factor_lu(how, A->view, p->view, nb));
    check_lu(how, A, p);
    scratch_release();
}
