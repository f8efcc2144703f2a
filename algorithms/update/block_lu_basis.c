/* The block-LU update: the two forms of the factored basis. */
#include "block_lu.h"
#include "common/readback.h"

/* ---- Dense: P B0 = L0 U0, in the place of the matrix ---- */

static void factor_dense(flag_call *call, const FLAG_Block_LU *lu, flag_basis_factors *f)
{
    const FLAG_Obj figure = flag_figure(lu, FIGURE_NORM);
    FLAG_Norm1(f->A, figure);
    FLAG_LU_piv(f->A, f->p);
    f->norm = flag_read_real(call, figure);
    if (flag_ok(call))
        call->error = FLAG_LU_rcond(FLAG_NO_TRANSPOSE, f->A, FLAG_Scalar(f->norm), &f->rcond);
}

static void solve_dense_l(const flag_basis_factors *f, FLAG_Trans trans, FLAG_Obj W)
{
    FLAG_LU_solve_lower(trans, f->A, f->p, W);
}

static void solve_dense_u(const flag_basis_factors *f, FLAG_Trans trans, FLAG_Obj W)
{
    FLAG_Trsm(FLAG_LEFT, FLAG_UPPER_TRIANGULAR, trans, FLAG_NONUNIT_DIAG, FLAG_ONE, f->A, W);
}

static void solve_dense_unit(const flag_basis_factors *f, FLAG_Dim j, FLAG_Obj z)
{
    FLAG_LU_solve_unit(j, f->A, z);
}

const flag_basis_form flag_dense_basis = {.limit = 1024,
                                          .strip = 128,
                                          .probes = 4,
                                          .factor = factor_dense,
                                          .solve_l = solve_dense_l,
                                          .solve_u = solve_dense_u,
                                          .solve_unit = solve_dense_unit};

/* ---- Sparse: L0 is all of B0, and U0 the identity. So a column leaves without a solve. ---- */

static void factor_sparse(flag_call *call, const FLAG_Block_LU *lu, flag_basis_factors *f)
{
    (void)lu;
    flag_sparse_lu_free(&f->sparse);
    f->sparse = flag_sparse_lu_of(call, f->A);
    f->norm = f->sparse.norm;
    f->rcond = f->sparse.rcond;
}

static void solve_sparse_l(const flag_basis_factors *f, FLAG_Trans trans, FLAG_Obj W)
{
    flag_sparse_lu_solve(&f->sparse, trans, W, f->room);
}

static void solve_sparse_u(const flag_basis_factors *f, FLAG_Trans trans, FLAG_Obj W)
{
    (void)f, (void)trans, (void)W;
}

static void solve_sparse_unit(const flag_basis_factors *f, FLAG_Dim j, FLAG_Obj z)
{
    (void)f;
    FLAG_Set(FLAG_ZERO, z);
    FLAG_Set(FLAG_ONE, FLAG_Obj_view(z, j, 0, 1, 1));
}

const flag_basis_form flag_sparse_basis = {.is_sparse = true,
                                           .limit = 100,
                                           .strip = 4,
                                           .probes = 2,
                                           .factor = factor_sparse,
                                           .solve_l = solve_sparse_l,
                                           .solve_u = solve_sparse_u,
                                           .solve_unit = solve_sparse_unit};
