/* What the ways of together.h share: their workspace, and the guards on their outcomes. */
#ifndef FLAG_ALGORITHMS_DEMANDS_H
#define FLAG_ALGORITHMS_DEMANDS_H

#include "object/workspace.h"
#include "ops/members.h"
#include "together.h"

static inline FLAG_Obj matrices(const flag_fits *s, FLAG_Dim m, FLAG_Dim n)
{
    return flag_member_workspace(s->call, s->call->type, m, n);
}

static inline FLAG_Obj copies(const flag_fits *s, FLAG_Obj A)
{
    const FLAG_Obj copy = matrices(s, FLAG_Obj_length(A), FLAG_Obj_width(A));
    FLAG_Copy(A, copy);
    return copy;
}

static inline FLAG_Obj real_columns(const flag_fits *s, FLAG_Dim m)
{
    return flag_member_workspace(s->call, flag_type_real(s->call->type), m, 1);
}

static inline flag_sizes at_most(double bound)
{
    return (flag_sizes){.most = bound < DBL_MAX ? bound : DBL_MAX};
}

/* Those of flag_is_safe_norm. */
flag_sizes flag_safe_norms(const flag_fits *s);

/* The default tolerance, and that with the errors of a row's sum. */
double flag_usual_tolerance(const flag_fits *s);
double flag_rounding_of_rows(const flag_fits *s);

/* Scales the rows of A to norm 1, and those of B with them. */
void flag_normalize_rows(const flag_fits *s, FLAG_Obj A, FLAG_Obj B);

/* The real column `figures` := 0 in each member whose columns of W have norms within
   FLAG_ALIKE of each other. */
void flag_clear_if_alike(const flag_fits *s, FLAG_Obj W, FLAG_Obj figures);

/* A real column for flag_workspace_free: the norms of the columns of B - A X over those of `size`.
 */
FLAG_Obj flag_relative_misses(const flag_fits *s, FLAG_Obj A, FLAG_Obj B, FLAG_Obj size);

/* ---- A member that does not meet a demand gets the outcome `otherwise`. ---- */

/* That all elements of A have such a size. */
void flag_demand(const flag_fits *s, flag_sizes sizes, FLAG_Obj A, int otherwise);

void flag_demand_safe_columns(const flag_fits *s, FLAG_Obj A, int otherwise);

/* That X solves a system whose columns are each within rounding of A's, unless its rows are alike.
   A row may be short because its columns are. With it scaled, their unknowns swamp the others. */
void flag_demand_fit_by_columns(const flag_fits *s, int otherwise);

#endif
