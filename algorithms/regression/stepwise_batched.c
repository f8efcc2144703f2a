/* A step of backward elimination that factors every candidate model, in batches. The candidates
   must be of one size, so none gains from the zeros of the triangle. */
#include "selection.h"

#include <math.h>

#include "backend/stepwise.h"
#include "common/readback.h"
#include "common/slice.h"
#include "core/heap.h"
#include "core/settings.h"
#include "object/workspace.h"

/* The members of a batch: enough to fill a GPU, and on the host what its cache holds. */
static FLAG_Dim group_size(const flag_call *call, FLAG_Dim n)
{
    const FLAG_Dim bytes = flag_advise(call).batch_bytes;
    return flag_min(n, flag_max(1, bytes / flag_type_size(FLAG_DOUBLE) / n / n));
}

/* Member k of A := the columns of R other than first + k, and then c. The last element of its
   triangular factor is the part of c that those columns miss, with either sign: their score. */
static void score_group(const flag_selection *s, FLAG_Dim first, FLAG_Obj A, FLAG_Obj t,
                        double *scores)
{
    const FLAG_Dim last = FLAG_Obj_width(A) - 1;
    const FLAG_Obj corners = FLAG_Obj_view(A, last, last, 1, 1);
    FLAG_Copy(s->R, A);
    for (FLAG_Dim k = 0; k < FLAG_Obj_member_count(A); k++)
        FLAG_Copy(flag_column_of(s->R, last), flag_column_of(FLAG_Obj_member(A, k), first + k));
    FLAG_Copy(s->c, flag_column_of(A, last));
    FLAG_QR(A, t);
    if (flag_catch_up(s->call))
        s->call->error = FLAG_get_from_Obj(&corners, scores + first);
}

static void score_candidates(const flag_selection *s, FLAG_Dim n, double *scores)
{
    const FLAG_Dim group = group_size(s->call, n);
    FLAG_Obj A = flag_batch_workspace(s->call, FLAG_DOUBLE, n, n, group);
    FLAG_Obj t = flag_batch_workspace(s->call, FLAG_DOUBLE, n, 1, group);
    for (FLAG_Dim first = 0; first < n && flag_ok(s->call); first += group) {
        const FLAG_Dim count = flag_min(group, n - first);
        score_group(s, first, FLAG_Obj_members(A, 0, count), FLAG_Obj_members(t, 0, count), scores);
    }
    flag_workspace_free(&t);
    flag_workspace_free(&A);
}

/* The last of those that tie for the least magnitude. */
static FLAG_Dim weakest(const double *scores, FLAG_Dim n, double noise)
{
    double least = INFINITY;
    for (FLAG_Dim j = 0; j < n; j++)
        least = fmin(least, fabs(scores[j]));
    FLAG_Dim j = n - 1;
    while (j > 0 && fabs(scores[j]) > least + flag_stepwise_tie(least, noise))
        j--;
    return j;
}

FLAG_Dim flag_eliminate_by_batch(const flag_selection *s)
{
    const FLAG_Dim n = FLAG_Obj_width(s->R);
    double *scores = flag_host_array(s->call, n + 1, sizeof *scores);
    if (scores == NULL)
        return 0;
    score_candidates(s, n, scores);
    s->chosen[0] = weakest(scores, n, s->noise);
    flag_heap_release(scores);
    return flag_ok(s->call) ? 1 : 0;
}
