/* A step of backward elimination that factors every candidate model. */
#include "selection.h"

#include <math.h>

#include "heap.h"
#include "readback.h"
#include "stepwise.h"

/* scores(j) := the part of c that the columns of R other than j miss, with either sign. It is the
   last element of the triangular factor of those columns and c. */
static void score_candidates(const flag_selection *s, FLAG_Obj scores)
{
    const FLAG_Dim n = FLAG_Obj_width(s->R);
    FLAG_Obj A = flag_workspace(s->call, FLAG_DOUBLE, n, n);
    FLAG_Obj t = flag_workspace(s->call, FLAG_DOUBLE, n, 1);
    for (FLAG_Dim j = 0; j < n && flag_ok(s->call); j++) {
        FLAG_Copy(s->R, A);
        FLAG_Copy(FLAG_Obj_view(s->R, 0, n - 1, n, 1), FLAG_Obj_view(A, 0, j, n, 1));
        FLAG_Copy(s->c, FLAG_Obj_view(A, 0, n - 1, n, 1));
        FLAG_QR(A, t);
        FLAG_Copy(FLAG_Obj_view(A, n - 1, n - 1, 1, 1), FLAG_Obj_view(scores, j, 0, 1, 1));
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
    FLAG_Obj scores = flag_workspace(s->call, FLAG_DOUBLE, FLAG_Obj_width(s->R), 1);
    score_candidates(s, scores);
    const flag_view host = flag_read_back(s->call, flag_resolve(s->call, "workspace", scores));
    s->chosen[0] = weakest(host.data, host.m, s->noise);
    flag_heap_release(host.data);
    flag_workspace_free(&scores);
    return flag_ok(s->call) ? 1 : 0;
}
