/* What the files of the tableau share. */
#ifndef FLAG_ALGORITHMS_TABLEAU_PARTS_H
#define FLAG_ALGORITHMS_TABLEAU_PARTS_H

#include "core/operand.h"
#include "schedule/fused.h"
#include "tableau.h"

/* The columns of by_variable, after those of the scaled problem, and of by_row. */
enum { LOWER = GIVEN_COLUMNS, UPPER, VALUE, REDUCED, REFERENCE, WEIGHT, RATING, PRODUCTS };
enum { BY_VARIABLE = PRODUCTS + SIDES };
enum { COLUMN = SIDES, ALPHA, BASIC_COST, SIDE, ROOM, PRICES, BY_ROW };

static inline FLAG_Obj of_rows(const flag_tableau *t, int first, int count)
{
    return FLAG_Obj_view(t->by_row, 0, first, t->op.A.m, count);
}

static inline FLAG_Obj of_structurals(const flag_tableau *t, int first, int count)
{
    return FLAG_Obj_view(t->by_variable, 0, first, t->op.A.n, count);
}

static inline FLAG_Obj of_slacks(const flag_tableau *t, int first, int count)
{
    return FLAG_Obj_view(t->by_variable, t->op.A.n, first, t->op.A.m, count);
}

static inline FLAG_Obj of_variables(const flag_tableau *t, int column)
{
    return FLAG_Obj_view(t->by_variable, 0, column, t->op.A.n + t->op.A.m, 1);
}

static inline flag_view view(const flag_tableau *t, FLAG_Obj object)
{
    return flag_resolve(t->call, "workspace", object);
}

/* Whether the call is sound, counting the public calls that it has made. It does not wait. */
static inline bool is_sound(const flag_tableau *t)
{
    if (flag_ok(t->call))
        t->call->error = FLAG_Status();
    return flag_ok(t->call);
}

/* A singular basis is no error of the call. */
static inline bool is_refused(FLAG_Error result)
{
    if (result == FLAG_ERROR_SINGULAR)
        FLAG_Status_clear();
    return result == FLAG_ERROR_SINGULAR;
}

static inline void take_step(flag_tableau *t, flag_simplex_step step)
{
    if (!is_sound(t))
        return;
    t->op.step = step;
    flag_submit_simplex(t->call, &t->op);
}

/* Starts again from a triangular basis, at the same point. */
void flag_tableau_crash(flag_tableau *t, flag_lp_candidates candidates);

/* Starts from a place that was saved. */
void flag_tableau_load(flag_tableau *t, const flag_tableau_place *place);

#endif
