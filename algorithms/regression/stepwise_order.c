/* Reordering the columns of the triangle of stepwise regression. */
#include "selection.h"

#include <string.h>

#include "common/columns.h"
#include "object/workspace.h"

void flag_triangulate(flag_call *call, FLAG_Obj A)
{
    FLAG_Obj t = flag_workspace(call, FLAG_DOUBLE, FLAG_Obj_min_dim(A), 1);
    FLAG_QR(A, t);
    FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG,
                       FLAG_Obj_view(A, 0, 0, FLAG_Obj_min_dim(A), FLAG_Obj_width(A)));
    flag_workspace_free(&t);
}

flag_selection flag_selection_of(const flag_search *s, FLAG_Dim first, FLAG_Dim count)
{
    const FLAG_Dim rows = flag_min(count, FLAG_Obj_length(s->T) - first);
    return (flag_selection){.call = s->call,
                            .R = FLAG_Obj_view(s->T, first, first, rows, count),
                            .c = FLAG_Obj_view(s->T, first, s->path->n, rows, 1),
                            .tolerance = s->tolerance,
                            .noise = s->path->noise,
                            .chosen = s->chosen};
}

void flag_rearrange(const flag_search *s, FLAG_Dim first, FLAG_Dim end)
{
    const FLAG_Dim m = FLAG_Obj_length(s->T), n = s->path->n;
    FLAG_Dim *order = s->path->order;
    while (first < end && order[first] == s->wanted[first])
        first++;
    if (first == end)
        return;

    for (FLAG_Dim j = first; j < end; j++)
        s->place[order[j]] = j;
    for (FLAG_Dim j = first; j < end; j++) {
        const FLAG_Dim from = s->place[s->wanted[j]];
        s->host_pivots[j - first] = (int32_t)(from - j);
        s->place[order[j]] = from;
        order[from] = order[j];
        order[j] = s->wanted[j];
    }
    const FLAG_Obj p = FLAG_Obj_view(s->pivots, 0, 0, end - first, 1);
    FLAG_Obj_set_from_buffer(s->host_pivots, &p);
    FLAG_Apply_pivots(FLAG_RIGHT, FLAG_TRANSPOSE, p, FLAG_Obj_view(s->T, 0, first, m, end - first));
    flag_triangulate(s->call, FLAG_Obj_view(s->T, first, first, m - first, n + 1 - first));
}

void flag_move_chosen(const flag_search *s, FLAG_Dim first, FLAG_Dim end, FLAG_Dim count,
                      bool to_front)
{
    const FLAG_Dim *order = s->path->order;
    FLAG_Dim *is_chosen = s->place, next = to_front ? first + count : first;
    memset(is_chosen, 0, (size_t)(end - first) * sizeof *is_chosen);
    for (FLAG_Dim k = 0; k < count; k++) {
        s->wanted[to_front ? first + k : end - 1 - k] = order[first + s->chosen[k]];
        is_chosen[s->chosen[k]] = true;
    }
    for (FLAG_Dim j = first; j < end; j++)
        if (!is_chosen[j - first])
            s->wanted[next++] = order[j];
    flag_rearrange(s, first, end);
}

/* Column j of inv(R) is (-coefficients, 1) over the residual of the regression of column j on the
   earlier ones, so this is the test of the forward steps for all columns at once. */
static bool has_full_rank(const flag_search *s, FLAG_Dim n)
{
    if (FLAG_Obj_length(s->T) < n)
        return false;
    FLAG_Obj W = flag_workspace(s->call, FLAG_DOUBLE, n, n);
    flag_invert_transposed(FLAG_Obj_view(s->T, 0, 0, n, n), W);
    const double longest = flag_extreme_norms(s->call, FLAG_Obj_transposed(W)).most;
    flag_workspace_free(&W);
    return longest * s->tolerance < 1.0;
}

FLAG_Dim flag_go_forward(const flag_search *s, FLAG_Dim end, FLAG_Dim leading)
{
    const flag_selection all = flag_selection_of(s, 0, end);
    const FLAG_Dim rank = flag_select_forward(&all, leading);
    flag_move_chosen(s, 0, end, rank, true);
    return rank;
}

FLAG_Dim flag_bring_basis_forward(const flag_search *s, FLAG_Dim end)
{
    return has_full_rank(s, end) ? end : flag_go_forward(s, end, end);
}
