/* A triangular basis, to start from or to go on from after a singular one. Columns of A take the
   places of slacks that are no candidates, such as those of equations. A row is open while that is
   undecided for it. A column with one element in the open rows can take that row. When there is
   none, the longest open row keeps its slack, which leaves the most columns with one element fewer.
 */
#include <math.h>
#include <stdlib.h>

#include "common/readback.h"
#include "core/heap.h"
#include "lp.h"

/* The inverse of a triangle can grow exponentially. This bounds the 1-norm of the basis's. */
static const double MOST_GROWTH = 1e4;

typedef struct row {
    FLAG_Dim index, first, length; /* of its columns in `across` */
} row;

/* The best column so far that could take a row. Those with fewer bounds are likelier to be in the
   last basis, and those of less growth make shorter edges. */
typedef struct offer {
    FLAG_Dim j;
    int bounds;
    double growth; /* 0 without an offer */
} offer;

typedef struct crash {
    const flag_lp *lp;
    FLAG_Dim *basis;
    bool *is_candidate;

    row *rows;
    int32_t *across;
    double *growth; /* bounds the 1-norm of each row's column of inv(B); 0 for an open row */
    FLAG_Dim *open; /* how many elements of each column lie in open rows */

    offer *offers;
    FLAG_Dim *queue, head, tail; /* of the rows that have one */
} crash;

#define FOR_EACH_CANDIDATE(e, j, s)                                                                \
    for (FLAG_Dim j = 0; (j) < (s)->lp->n; (j)++)                                                  \
        FOR_EACH_ELEMENT (e, (s)->lp, j)                                                           \
            if ((e).value != 0.0 && (s)->growth[(e).i] == 0.0 && (s)->is_candidate[j])

/* Lists the columns of each open row. */
static bool transpose(flag_call *call, crash *s)
{
    FLAG_Dim count = 0;
    FOR_EACH_CANDIDATE (e, j, s) {
        s->rows[e.i].length++;
        s->open[j]++;
    }
    for (FLAG_Dim i = 0; i < s->lp->m; i++) {
        s->rows[i].index = i;
        s->rows[i].first = count += s->rows[i].length;
    }
    s->across = flag_host_array(call, count, sizeof *s->across);
    if (s->across == NULL)
        return false;
    FOR_EACH_CANDIDATE (e, j, s)
        s->across[--s->rows[e.i].first] = (int32_t)j;
    return true;
}

static void make_offer(crash *s, FLAG_Dim j)
{
    const flag_lp *lp = s->lp;
    double sum = 1.0, pivot = 0.0;
    FLAG_Dim i = 0;
    FOR_EACH_ELEMENT (e, lp, j) {
        const double size = fabs(flag_lp_scaled(lp, e, j));
        sum += size * s->growth[e.i];
        if (e.value != 0.0 && s->growth[e.i] == 0.0) {
            pivot = size;
            i = e.i;
        }
    }
    if (!(sum < MOST_GROWTH * pivot))
        return;
    const offer next = {j, !isinf(lp->given[GIVEN_LOWER][j]) + !isinf(lp->given[GIVEN_UPPER][j]),
                        sum / pivot};
    offer *const best = &s->offers[i];
    if (best->growth == 0.0)
        s->queue[s->tail++] = i;
    if (best->growth == 0.0 || next.bounds < best->bounds ||
        (next.bounds == best->bounds && next.growth < best->growth))
        *best = next;
}

static void close_row(crash *s, row r, double growth)
{
    s->growth[r.index] = growth;
    for (FLAG_Dim k = r.first; k < r.first + r.length; k++)
        if (--s->open[s->across[k]] == 1)
            make_offer(s, s->across[k]);
}

static int longest_first(const void *first, const void *second)
{
    const row *p = first, *q = second;
    return p->length != q->length ? (p->length > q->length ? -1 : 1)
                                  : (p->index > q->index) - (p->index < q->index);
}

static void fill_basis(crash *s, row *sorted)
{
    const flag_lp *lp = s->lp;
    for (FLAG_Dim i = 0; i < lp->m; i++)
        sorted[i] = s->rows[i];
    qsort(sorted, (size_t)lp->m, sizeof *sorted, longest_first);
    for (FLAG_Dim j = 0; j < lp->n; j++)
        if (s->open[j] == 1)
            make_offer(s, j);
    for (const row *r = sorted; r < sorted + lp->m; r++) {
        while (s->head < s->tail) {
            const FLAG_Dim i = s->queue[s->head++];
            s->basis[i] = s->offers[i].j;
            close_row(s, s->rows[i], s->offers[i].growth);
        }
        if (s->growth[r->index] == 0.0)
            close_row(s, *r, 1.0);
    }
}

static void find_candidates(const crash *s, flag_lp_candidates candidates)
{
    const flag_lp *lp = s->lp;
    for (FLAG_Dim j = 0; j < lp->n + lp->m && candidates == LP_UNFIXED; j++)
        s->is_candidate[j] = lp->given[GIVEN_LOWER][j] < lp->given[GIVEN_UPPER][j];
    for (FLAG_Dim i = 0; i < lp->m && candidates == LP_BASIC; i++)
        s->is_candidate[s->basis[i]] = true;
    for (FLAG_Dim i = 0; i < lp->m; i++) {
        s->basis[i] = lp->n + i;
        s->growth[i] = s->is_candidate[lp->n + i] ? 1.0 : 0.0;
    }
}

void flag_lp_crash(flag_call *call, const flag_lp *lp, flag_lp_candidates candidates,
                   FLAG_Dim *basis)
{
    crash s = {.lp = lp, .growth = lp->sum};
    s.basis = basis;
    s.is_candidate = flag_host_array(call, lp->n + lp->m, sizeof *s.is_candidate);
    s.rows = flag_host_array(call, lp->m, 2 * sizeof *s.rows);
    s.offers = flag_host_array(call, lp->m, sizeof *s.offers);
    s.open = flag_host_array(call, lp->n + lp->m, sizeof *s.open);
    if (flag_ok(call)) {
        s.queue = s.open + lp->n;
        find_candidates(&s, candidates);
        if (transpose(call, &s))
            fill_basis(&s, s.rows + lp->m);
    }
    flag_heap_release(s.across);
    flag_heap_release(s.open);
    flag_heap_release(s.offers);
    flag_heap_release(s.rows);
    flag_heap_release(s.is_candidate);
}
