/* Stepwise regression on groups of columns. Before each step the triangle is

       T = [ R  D  E  c ]    R: a basis of the model,
           [ 0  0  F  d ]    D: its other columns, and [E; F]: the columns outside it.

   A group that enters explains the part of d in the span of its columns of F. One that leaves frees
   the span of its columns of inv(R)^T, less what the other groups' columns of D still cover. */
#include "selection.h"

#include <math.h>

#include "backend/stepwise.h"
#include "common/columns.h"
#include "common/readback.h"
#include "common/slice.h"
#include "core/heap.h"
#include "core/operand.h"
#include "object/workspace.h"

/* Neighbouring columns. */
typedef struct span {
    FLAG_Dim first, count;
} span;

typedef struct fit {
    FLAG_Dim rank;
    double residual;
} fit;

typedef struct group {
    span columns; /* of X */
    double score; /* of the model after this group's step */
} group;

typedef struct model {
    const flag_search *s;
    FLAG_Dim end; /* of its columns in T */
    fit now;
    double tolerance; /* for what is left of the columns beyond R */
    FLAG_Obj W;       /* inv(R)^T */
} model;

/* ---- The model after a step ---- */

static double norm_of(flag_call *call, FLAG_Obj x)
{
    return FLAG_Obj_length(x) > 0 ? flag_extreme_norms(call, x).most : 0.0;
}

/* Of the last column of A by the others. Overwrites A. */
static fit least_squares(const model *m, FLAG_Obj A)
{
    flag_call *call = m->s->call;
    const FLAG_Dim rows = FLAG_Obj_length(A), n = FLAG_Obj_width(A) - 1;
    const FLAG_Obj B = flag_first_columns(A, n), b = flag_column_of(A, n);
    const double longest = rows > 0 && n > 0 ? flag_extreme_norms(call, B).most : 0.0;
    FLAG_Dim rank = 0;
    if (longest > m->tolerance) {
        FLAG_Obj t = flag_workspace(call, FLAG_DOUBLE, flag_min(rows, n), 1);
        FLAG_Obj p = flag_workspace(call, FLAG_INT, flag_min(rows, n), 1);
        FLAG_QR_piv(B, t, p, m->tolerance / longest, &rank);
        FLAG_QR_apply_Q(FLAG_LEFT, FLAG_TRANSPOSE, B, t, b);
        flag_workspace_free(&p);
        flag_workspace_free(&t);
    }
    return (fit){rank, norm_of(call, flag_rows_at(b, rank, rows - rank))};
}

/* The places of a group's columns among first .. end - 1. */
static span places_of(const model *m, span columns, FLAG_Dim first, FLAG_Dim end)
{
    const FLAG_Dim *order = m->s->path->order;
    span places = {first, 0};
    for (FLAG_Dim j = end - 1; j >= first; j--)
        if (order[j] >= columns.first && order[j] < columns.first + columns.count)
            places = (span){j, places.count + 1};
    return places;
}

/* A workspace with those rows of T's columns at `places`, and then of y's. */
static FLAG_Obj problem_of(const model *m, span rows, span places)
{
    const FLAG_Obj T = flag_rows_at(m->s->T, rows.first, rows.count);
    const FLAG_Obj A = flag_workspace(m->s->call, FLAG_DOUBLE, rows.count, places.count + 1);
    FLAG_Copy(flag_columns_at(T, places.first, places.count), flag_first_columns(A, places.count));
    FLAG_Copy(flag_column_of(T, m->s->path->n), flag_column_of(A, places.count));
    return A;
}

static void clear(FLAG_Obj A, FLAG_Dim first_place, span places)
{
    FLAG_Set(FLAG_ZERO, flag_columns_at(A, places.first - first_place, places.count));
}

static fit with_group(const model *m, span columns)
{
    const span rows = {m->now.rank, FLAG_Obj_length(m->s->T) - m->now.rank};
    FLAG_Obj A = problem_of(m, rows, places_of(m, columns, m->end, m->s->path->n));
    const fit rest = least_squares(m, A);
    flag_workspace_free(&A);
    return (fit){m->now.rank + rest.rank, rest.residual};
}

static fit without_group(const model *m, span columns)
{
    const FLAG_Dim r = m->now.rank;
    const span basic = places_of(m, columns, 0, r);
    FLAG_Obj A = problem_of(m, (span){0, r}, (span){r, m->end - r});
    FLAG_Obj Q = flag_workspace(m->s->call, FLAG_DOUBLE, r, basic.count);
    FLAG_Obj t = flag_workspace(m->s->call, FLAG_DOUBLE, basic.count, 1);
    clear(A, r, places_of(m, columns, r, m->end));
    FLAG_Copy(flag_columns_at(m->W, basic.first, basic.count), Q);
    FLAG_QR(Q, t);
    FLAG_QR_apply_Q(FLAG_LEFT, FLAG_TRANSPOSE, Q, t, A);
    const fit covered = least_squares(m, flag_rows_at(A, 0, basic.count));
    flag_workspace_free(&t);
    flag_workspace_free(&Q);
    flag_workspace_free(&A);
    return (fit){r - basic.count + covered.rank, hypot(m->now.residual, covered.residual)};
}

/* The same by a factorization of that model. */
static fit refit_without_group(const model *m, span columns)
{
    FLAG_Obj A = problem_of(m, (span){0, m->now.rank}, (span){0, m->end});
    clear(A, 0, places_of(m, columns, 0, m->now.rank));
    clear(A, 0, places_of(m, columns, m->now.rank, m->end));
    const fit rest = least_squares(m, A);
    flag_workspace_free(&A);
    return (fit){rest.rank, hypot(m->now.residual, rest.residual)};
}

/* ---- A step ---- */

/* Puts the columns in the order of the groups, and gives the end of the first `size` of those. */
static FLAG_Dim arrange(const flag_search *s, FLAG_Dim kept, const group *groups, FLAG_Dim size)
{
    FLAG_Dim place = 0, end = kept;
    for (; place < kept; place++)
        s->wanted[place] = place;
    for (FLAG_Dim g = 0; place < s->path->n; g++) {
        for (FLAG_Dim k = 0; k < groups[g].columns.count; k++)
            s->wanted[place++] = groups[g].columns.first + k;
        end = g < size ? place : end;
    }
    flag_rearrange(s, 0, s->path->n);
    return end;
}

/* The tolerance grows with the coefficients that the columns beyond R have in it. */
static model model_of(const flag_search *s, FLAG_Dim end)
{
    const FLAG_Dim r = flag_bring_basis_forward(s, end), n = s->path->n;
    const FLAG_Dim others = (s->path->forward ? n : end) - r;
    const FLAG_Obj d = FLAG_Obj_view(s->T, r, n, FLAG_Obj_length(s->T) - r, 1);
    model m = {
        s, end, {r, norm_of(s->call, d)}, s->tolerance, flag_workspace(s->call, FLAG_DOUBLE, r, r)};
    flag_invert_transposed(FLAG_Obj_view(s->T, 0, 0, r, r), m.W);
    if (r > 0 && others > 0) {
        FLAG_Obj Z = flag_workspace(s->call, FLAG_DOUBLE, r, others);
        FLAG_Gemm(FLAG_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, m.W,
                  FLAG_Obj_view(s->T, 0, r, r, others), FLAG_ZERO, Z);
        m.tolerance *= hypot(1.0, flag_extreme_norms(s->call, Z).most);
        flag_workspace_free(&Z);
    }
    return m;
}

/* It rises with the criterion, and is in the units of a residual. */
static double score_of(const model *m, fit after)
{
    const flag_groups *groups = m->s->groups;
    const double terms = (double)(after.rank - m->now.rank);
    if (terms == 0.0)
        return m->s->path->forward ? INFINITY : 0.0;
    return fmax(after.residual, m->s->path->noise) *
           exp(groups->penalty * terms / (2.0 * (double)groups->observations));
}

/* Of those that tie, the first enters and the last leaves. */
static FLAG_Dim choose(const model *m, FLAG_Stepwise_method method, group *groups, FLAG_Dim count)
{
    const bool forward = method == FLAG_STEPWISE_FORWARD;
    fit (*const step)(const model *, span) = forward                           ? with_group
                                             : method == FLAG_STEPWISE_BATCHED ? refit_without_group
                                                                               : without_group;
    double best = INFINITY;
    for (FLAG_Dim g = 0; g < count && flag_ok(m->s->call); g++) {
        groups[g].score = score_of(m, step(m, groups[g].columns));
        best = fmin(best, groups[g].score);
    }
    const double tied = best > 0.0 ? best + flag_stepwise_tie(best, m->s->path->noise) : 0.0;
    FLAG_Dim g = forward ? 0 : count - 1;
    while (g != (forward ? count - 1 : 0) && groups[g].score > tied)
        g += forward ? 1 : -1;
    return g;
}

static void move_group(group *groups, FLAG_Dim from, FLAG_Dim to)
{
    const group moved = groups[from];
    for (const FLAG_Dim step = from < to ? 1 : -1; from != to; from += step)
        groups[from] = groups[from + step];
    groups[to] = moved;
}

/* ---- The path ---- */

static FLAG_Dim list_groups(const flag_search *s, FLAG_Dim kept, group *groups)
{
    FLAG_Dim count = 0;
    for (FLAG_Dim j = kept; j < s->path->n; j++) {
        if (j == kept || s->groups->labels[j] != s->groups->labels[j - 1])
            groups[count++].columns.first = j;
        groups[count - 1].columns.count++;
    }
    return count;
}

static void mark_splits(const flag_search *s, FLAG_Dim kept, const group *groups, FLAG_Dim count)
{
    FLAG_Stepwise_path *path = s->path;
    FLAG_Dim *group_of = s->place;
    for (FLAG_Dim g = 0; g < count; g++)
        for (FLAG_Dim k = 0; k < groups[g].columns.count; k++)
            group_of[groups[g].columns.first + k] = g;
    for (FLAG_Dim size = 1; size < path->rank; size++)
        path->splits_group[size] = path->order[size - 1] >= kept &&
                                   group_of[path->order[size - 1]] == group_of[path->order[size]];
}

void flag_rank_groups(const flag_search *s, FLAG_Stepwise_method method, FLAG_Dim kept)
{
    group *groups = flag_host_array(s->call, s->path->n, sizeof *groups);
    if (groups == NULL)
        return;
    const bool forward = method == FLAG_STEPWISE_FORWARD;
    const FLAG_Dim count = list_groups(s, kept, groups);
    for (FLAG_Dim left = count; left > 1 && flag_catch_up(s->call); left--) {
        const FLAG_Dim size = forward ? count - left : left;
        group *candidates = forward ? groups + size : groups;
        model m = model_of(s, arrange(s, kept, groups, size));
        move_group(candidates, choose(&m, method, candidates, left), forward ? 0 : left - 1);
        flag_workspace_free(&m.W);
    }
    s->path->rank = flag_bring_basis_forward(s, arrange(s, kept, groups, count));
    mark_splits(s, kept, groups, count);
    flag_heap_release(groups);
}
