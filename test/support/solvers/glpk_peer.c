#include "glpk_peer.h"

#include <glpk.h>

#include "support/harness.h"
#include "support/scratch.h"

static glp_prob *open_peer(void)
{
    glp_term_out(GLP_OFF);
    return glp_create_prob();
}

static void close_peer(glp_prob *peer)
{
    glp_delete_prob(peer);
    glp_free_env();
}

static int kind_of_bounds(dense bounds, FLAG_Dim i)
{
    const double lower = get(bounds, i, 0), upper = get(bounds, i, 1);
    if (isinf(lower))
        return isinf(upper) ? GLP_FR : GLP_UP;
    if (isinf(upper))
        return GLP_LO;
    return lower == upper ? GLP_FX : GLP_DB;
}

static FLAG_Simplex_outcome solve(problem p, bool exactly, double *objective)
{
    const int m = (int)p.A.m, n = (int)p.A.n;
    int *indices = scratch_memory((size_t)(m + 1) * sizeof *indices);
    double *values = scratch_memory((size_t)(m + 1) * sizeof *values);
    glp_prob *peer = open_peer();
    glp_add_rows(peer, m);
    glp_add_cols(peer, n);
    for (int i = 0; i < m; i++)
        glp_set_row_bnds(peer, i + 1, kind_of_bounds(p.rows, i), get(p.rows, i, 0),
                         get(p.rows, i, 1));
    for (int j = 0; j < n; j++) {
        for (int i = 0; i < m; i++) {
            indices[i + 1] = i + 1;
            values[i + 1] = get(p.A, i, j);
        }
        glp_set_mat_col(peer, j + 1, m, indices, values);
        glp_set_obj_coef(peer, j + 1, get(p.c, j, 0));
        glp_set_col_bnds(peer, j + 1, kind_of_bounds(p.bounds, j), get(p.bounds, j, 0),
                         get(p.bounds, j, 1));
    }
    const int error = (exactly ? glp_exact : glp_simplex)(peer, NULL),
              status = glp_get_status(peer);
    *objective = glp_get_obj_val(peer);
    close_peer(peer);
    assert_that(error == 0 && (status == GLP_OPT || status == GLP_NOFEAS || status == GLP_UNBND));
    if (status == GLP_OPT)
        return FLAG_SIMPLEX_OPTIMAL;
    return status == GLP_NOFEAS ? FLAG_SIMPLEX_INFEASIBLE : FLAG_SIMPLEX_UNBOUNDED;
}

FLAG_Simplex_outcome solve_by_glpk(problem p, double *objective)
{
    return solve(p, false, objective);
}

static dense shifted(dense A, int exponent)
{
    const dense B = copy_of(A);
    FOR_EACH_ENTRY (i, j, B) {
        const double value = ldexp(get(A, i, j), exponent);
        assert_that(value == floor(value));
        at(B, i, j)->value = value;
    }
    return B;
}

/* GLPK rounds all but integers to nearby fractions, so it gets the problem in tiny units. */
FLAG_Simplex_outcome solve_exactly(problem p, double *objective)
{
    enum { SHIFT = 100 };
    const problem whole = {shifted(p.A, SHIFT), shifted(p.c, SHIFT), shifted(p.rows, 2 * SHIFT),
                           shifted(p.bounds, SHIFT)};
    const FLAG_Simplex_outcome outcome = solve(whole, true, objective);
    *objective = ldexp(*objective, -2 * SHIFT);
    return outcome;
}

static double unbounded_if_huge(double bound)
{
    return fabs(bound) > 1e300 ? copysign(INF, bound) : bound;
}

problem read_by_glpk(const char *path)
{
    glp_prob *peer = open_peer();
    assert_that(glp_read_mps(peer, GLP_MPS_DECK, NULL, path) == 0);
    const int m = glp_get_num_rows(peer), n = glp_get_num_cols(peer);
    int *indices = scratch_memory((size_t)(m + 1) * sizeof *indices);
    double *values = scratch_memory((size_t)(m + 1) * sizeof *values);
    const problem p = zero_problem(m, n);
    for (int i = 0; i < m; i++)
        set_bounds(p.rows, i, unbounded_if_huge(glp_get_row_lb(peer, i + 1)),
                   unbounded_if_huge(glp_get_row_ub(peer, i + 1)));
    for (int j = 0; j < n; j++) {
        for (int k = glp_get_mat_col(peer, j + 1, indices, values); k > 0; k--)
            at(p.A, indices[k] - 1, j)->value = values[k];
        at(p.c, j, 0)->value = glp_get_obj_coef(peer, j + 1);
        set_bounds(p.bounds, j, unbounded_if_huge(glp_get_col_lb(peer, j + 1)),
                   unbounded_if_huge(glp_get_col_ub(peer, j + 1)));
    }
    close_peer(peer);
    return p;
}
