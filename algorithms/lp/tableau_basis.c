/* The tableau's first basis, the one that follows a singular one, and one that is saved. */
#include <string.h>

#include "common/readback.h"
#include "common/slice.h"
#include "core/heap.h"
#include "object/workspace.h"
#include "schedule/move.h"
#include "tableau_parts.h"
#include "update/block_lu_scratch.h"

/* Solves take longer as the Schur complement grows, and the cost of a factorization with the
   rows. A sparse basis weighs those itself. */
static FLAG_Dim most_updates(const flag_lp *lp)
{
    return lp->is_sparse ? INT64_MAX : flag_max(lp->m / 8, 32);
}

/* With the basis of slacks, the true lengths of the edges are at hand. */
static void measure_edges(const flag_tableau *t)
{
    const flag_lp *lp = t->lp;
    for (FLAG_Dim j = 0; j < lp->n; j++) {
        lp->ray[j] = 1.0;
        FOR_EACH_ELEMENT (e, lp, j)
            lp->ray[j] += flag_lp_scaled(lp, e, j) * flag_lp_scaled(lp, e, j);
    }
    flag_put_doubles(t->call, lp->ray, of_structurals(t, WEIGHT, 1));
    FLAG_Set(FLAG_ONE, of_variables(t, REFERENCE));
}

/* Starts again from t->basis, at the same point. Returns false if that basis is singular. */
static bool take_basis(flag_tableau *t)
{
    const FLAG_Dim m = t->lp->m, n = t->lp->n;
    FLAG_Block_LU_free(t->lu);
    t->lu = NULL;
    FLAG_Obj B = flag_lp_basis(t->call, t->lp, t->A, t->basis);
    const bool is_singular =
        is_sound(t) &&
        is_refused(flag_block_lu_create_in_scratch(B, t->basis, most_updates(t->lp), &t->lu));
    flag_workspace_free(&B);
    if (t->lu == NULL)
        return !is_singular;
    FLAG_Block_LU_set_refinement(t->lu, FLAG_NO_REFINE);

    int32_t *const narrow = (int32_t *)(t->basis + m);
    bool is_of_slacks = true;
    for (FLAG_Dim i = 0; i < m; i++) {
        narrow[i] = (int32_t)t->basis[i];
        is_of_slacks &= t->basis[i] >= n;
    }
    flag_move(t->call, UPLOAD, flag_dense(narrow, FLAG_INT, m, 1),
              view(t, flag_rows_at(t->indices, 0, m)));
    take_step(t, SIMPLEX_START);
    take_step(t, SIMPLEX_RESTORE);
    if (is_of_slacks)
        measure_edges(t);
    return true;
}

void flag_tableau_crash(flag_tableau *t, flag_lp_candidates candidates)
{
    flag_lp_crash(t->call, t->lp, candidates, t->basis);
    if (!flag_ok(t->call) || take_basis(t))
        return;
    for (FLAG_Dim i = 0; i < t->lp->m; i++)
        t->basis[i] = t->lp->n + i;
    take_basis(t);
}

/* ---- Places ---- */

enum { SAVED = WEIGHT + 1 - LOWER };

struct flag_tableau_place {
    FLAG_Dim *basis;
    double columns[]; /* of by_variable */
};

static FLAG_Obj saved_columns(const flag_tableau *t)
{
    return flag_columns_at(t->by_variable, LOWER, SAVED);
}

/* A dense basis needs each slack at the position of its row. */
static void sort_slacks(const flag_lp *lp, FLAG_Dim *basis)
{
    for (FLAG_Dim i = 0; i < lp->m; i++)
        while (basis[i] >= lp->n && basis[i] != lp->n + i) {
            const FLAG_Dim slack = basis[i];
            basis[i] = basis[slack - lp->n];
            basis[slack - lp->n] = slack;
        }
}

void flag_tableau_save(const flag_tableau *t, flag_tableau_place **place)
{
    const FLAG_Dim m = t->lp->m, count = SAVED * (t->lp->n + m);
    const size_t bytes = (size_t)count * sizeof(double) + (size_t)m * sizeof *t->basis;
    flag_tableau_place *const made = flag_host_array(t->call, 1, sizeof *made + bytes);
    if (made != NULL) {
        made->basis = memcpy(made->columns + count, t->basis, (size_t)m * sizeof *t->basis);
        sort_slacks(t->lp, made->basis);
        flag_get_doubles(t->call, saved_columns(t), made->columns);
    }
    flag_heap_release(flag_ok(t->call) ? *place : made);
    if (flag_ok(t->call))
        *place = made;
}

/* The basis may turn out singular, since only its updates have been checked. */
void flag_tableau_load(flag_tableau *t, const flag_tableau_place *place)
{
    memcpy(t->basis, place->basis, (size_t)t->lp->m * sizeof *t->basis);
    const bool is_regular = take_basis(t);
    flag_put_doubles(t->call, place->columns, saved_columns(t));
    if (!is_regular)
        flag_tableau_crash(t, LP_BASIC);
}
