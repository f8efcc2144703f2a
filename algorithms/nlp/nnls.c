/* The active-set method of Lawson and Hanson, with many columns entering and leaving at once. Each
   change of the list is a round trip to the device, so their number is what counts. The residual
   falls with each step, as it does in theirs, and so no list comes twice. */
#include "nnls.h"

#include <math.h>
#include <stdlib.h>

#include "common/readback.h"
#include "core/heap.h"

/* Steps in a row whose gain is lost in the rounding of the residual, after which that is final. */
enum { MOST_IDLE_STEPS = 20 };

typedef struct candidate {
    double slope;
    FLAG_Dim column;
} candidate;

/* x is positive on the list, except on columns that have only just entered, and 0 elsewhere. */
typedef struct search {
    flag_subset *subset;
    FLAG_Dim m, n;
    double noise;
    double *x;
    FLAG_Dim *list, count;
    bool *barred; /* columns that failed to enter at this x */
    candidate *candidates;
    double *slopes, *trials;
} search;

double flag_sum_noise(FLAG_Datatype type, FLAG_Dim count)
{
    return 8 * sqrt((double)count + 1) * flag_epsilon(type);
}

/* ---- Leaving ---- */

typedef bool rule(const search *s, FLAG_Dim place);

static bool is_dependent(const search *s, FLAG_Dim place)
{
    return s->x[s->list[place]] == 0.0 && !(s->subset->distances[place] > s->noise);
}

static bool would_not_rise(const search *s, FLAG_Dim place)
{
    return s->x[s->list[place]] == 0.0 && !(s->subset->z[place] > 0.0);
}

static bool is_zero(const search *s, FLAG_Dim place)
{
    return s->x[s->list[place]] == 0.0;
}

/* Returns whether any column has left. */
static bool drop(search *s, rule *leaves)
{
    const FLAG_Dim before = s->count;
    s->count = 0;
    for (FLAG_Dim k = 0; k < before; k++)
        if (!leaves(s, k))
            s->list[s->count++] = s->list[k];
    return s->count < before;
}

/* The share of the way to z at which an unknown becomes zero, or 2 if it does not. */
static double reach_of(const search *s, FLAG_Dim place)
{
    const double x = s->x[s->list[place]], z = s->subset->z[place];
    return z > 0.0 ? 2.0 : x / (x - z);
}

static double moved(const search *s, FLAG_Dim place, double share)
{
    const double x = s->x[s->list[place]], z = s->subset->z[place];
    return share >= reach_of(s, place) ? 0.0 : fmax(share < 1.0 ? x + share * (z - x) : z, 0.0);
}

/* Going on beyond the first zero, with the unknowns held there, drops several columns at once. The
   farthest of a few such points wins if it is no worse than the first. */
static double longest_good_share(const search *s, double first)
{
    double shares[MOST_TRIALS], norms[MOST_TRIALS] = {0};
    for (int t = 0; t < MOST_TRIALS; t++) {
        shares[t] = t == 0 ? first : first + ldexp(1.0 - first, 1 - t);
        for (FLAG_Dim k = 0; k < s->count; k++)
            s->trials[k + t * s->count] = moved(s, k, shares[t]) - s->subset->z[k];
    }
    flag_subset_measure(s->subset, s->trials, norms);
    for (int t = 1; t < MOST_TRIALS; t++)
        if (norms[t] <= norms[0])
            return shares[t];
    return first;
}

/* Moves x towards z. Returns whether it has got there. */
static bool advance(search *s)
{
    double share = 1.0;
    FLAG_Dim blocking = 0;
    for (FLAG_Dim k = 0; k < s->count; k++) {
        blocking += reach_of(s, k) <= 1.0;
        share = fmin(share, reach_of(s, k));
    }
    if (blocking > 1)
        share = longest_good_share(s, share);
    for (FLAG_Dim k = 0; k < s->count; k++)
        s->x[s->list[k]] = moved(s, k, share);
    return !drop(s, is_zero);
}

/* Takes x to the solution on what remains of the list. Returns whether a new column took part. */
static bool settle(search *s)
{
    bool has_moved = false;
    for (bool settled = false; !settled;) {
        flag_subset_solve(s->subset, s->list, s->count);
        if (!flag_ok(s->subset->call))
            break;
        if (drop(s, is_dependent) || drop(s, would_not_rise))
            continue;
        for (FLAG_Dim k = 0; k < s->count; k++)
            has_moved |= is_zero(s, k);
        settled = advance(s);
    }
    return has_moved;
}

/* ---- Entering ---- */

static int steeper_first(const void *left, const void *right)
{
    const candidate *p = left, *q = right;
    if (p->slope != q->slope)
        return p->slope > q->slope ? -1 : 1;
    return p->column < q->column ? -1 : 1;
}

/* Adds up to `most` columns along which the residual falls, and gives their number. */
static FLAG_Dim admit(search *s, FLAG_Dim most)
{
    const flag_subset *subset = s->subset;
    double size = 1.0;
    for (FLAG_Dim k = 0; k < s->count; k++)
        size = fmax(size, s->x[s->list[k]]);
    if (!flag_ok(subset->call) || subset->residual <= DBL_EPSILON * size)
        return 0;

    flag_subset_slopes(subset, s->slopes);
    FLAG_Dim found = 0;
    for (FLAG_Dim k = s->count; k < s->n; k++)
        if (s->slopes[k] > s->noise / 4 * subset->residual && !s->barred[subset->order[k]])
            s->candidates[found++] = (candidate){s->slopes[k], subset->order[k]};
    qsort(s->candidates, (size_t)found, sizeof *s->candidates, steeper_first);
    found = flag_min(found, flag_min(most, s->m - s->count));
    for (FLAG_Dim k = 0; k < found; k++)
        s->list[s->count++] = s->candidates[k].column;
    return found;
}

static void start(search *s)
{
    for (FLAG_Dim j = 0; j < s->n; j++) {
        if (s->x[j] > 0.0 && s->count < s->m)
            s->list[s->count++] = j;
        s->x[j] = 0.0;
    }
    settle(s);
}

/* In exact arithmetic some new column always stays. If none does, they try one by one. */
static void descend(search *s)
{
    const FLAG_Dim limit = 100 + 10 * s->n;
    double least = s->subset->residual;
    FLAG_Dim most = s->n, entered = 0;
    for (FLAG_Dim step = 0, idle = 0; idle < MOST_IDLE_STEPS && (entered = admit(s, most)) > 0;
         step++) {
        if (step == limit)
            flag_call_fail(s->subset->call, FLAG_ERROR_NO_CONVERGENCE,
                           "the search for non-negative unknowns cycles");
        if (!settle(s)) {
            s->barred[s->candidates[0].column] = entered == 1;
            most = 1;
            continue;
        }
        for (FLAG_Dim j = 0; j < s->n; j++)
            s->barred[j] = false;
        most = s->n;
        idle = s->subset->residual < least ? 0 : idle + 1;
        least = fmin(least, s->subset->residual);
    }
}

void flag_nonnegative(flag_subset *subset, double *x)
{
    flag_call *call = subset->call;
    const FLAG_Dim m = FLAG_Obj_length(subset->A), n = FLAG_Obj_width(subset->A);
    search s = {.subset = subset, .m = m, .n = n, .noise = flag_sum_noise(FLAG_DOUBLE, m)};
    s.x = x;
    s.list = flag_host_array(call, n, sizeof *s.list);
    s.barred = flag_host_array(call, n, sizeof *s.barred);
    s.candidates = flag_host_array(call, n, sizeof *s.candidates);
    s.slopes = flag_host_array(call, n, sizeof *s.slopes);
    s.trials = flag_host_array(call, MOST_TRIALS * flag_min(m, n), sizeof *s.trials);
    if (flag_ok(call)) {
        FLAG_Trace_push("non-negative step");
        start(&s);
        descend(&s);
        FLAG_Trace_pop();
    }
    flag_heap_release(s.trials);
    flag_heap_release(s.slopes);
    flag_heap_release(s.candidates);
    flag_heap_release(s.barred);
    flag_heap_release(s.list);
}
