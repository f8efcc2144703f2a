/* The units of a linear program. Until the last step, `unit` holds their exponents. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "common/readback.h"
#include "core/heap.h"
#include "lp.h"

/* A pass takes a share off the error of the exponents, so units far from 1 need more of them. */
enum { MOST_PASSES = 16, MOST_FAR_PASSES = 128 };

/* How many powers of two the scaled elements of a column may span: in good units, so that each can
   be a pivot, and so that some bases can still be solved with. */
static const double GOOD_SPREAD = 20.0, SAFE_SPREAD = 33.0, MOST_SPREAD = 44.0;

/* How many an element lies below the largest of both its row and its column, if it is minor, and if
   it may be a rounding error. */
static const double MINOR = 15.0, ROUNDING_ERROR = 47.0;

/* Beside a unit this many powers of two from 1, no bound or cost is a rounding error by its size.
 */
static const double FAR_UNIT = 33.0;

/* Keeps every unit, and every quotient of two, in range. */
static const double MOST_EXPONENT = 250.0;

/* ---- Rows and columns ---- */

#define FOR_EACH_NONZERO(a, j, lp)                                                                 \
    for (FLAG_Dim j = 0; (j) < (lp)->n; (j)++)                                                     \
        FOR_EACH_ELEMENT (a, lp, j)                                                                \
            if ((a).value != 0.0)

/* The least and the largest of some exponents. */
typedef struct range {
    double least, most;
} range;

static const range EMPTY = {INFINITY, -INFINITY};

static bool is_empty(range r)
{
    return r.least > r.most;
}

static void include(range *r, double e)
{
    r->least = e < r->least ? e : r->least;
    r->most = e > r->most ? e : r->most;
}

/* What is gathered about a column or a row, numbered like its variable. */
typedef struct line {
    range elements;
    double sum, count;   /* of the exponents that set its unit */
    FLAG_Dim link;       /* towards the first line of its block */
    range bounds, costs; /* of the block, in that first line */
} line;

/* ilogb, but without a call for a normal number. */
static int exponent_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    const int biased = (int)(bits << 1 >> DBL_MANT_DIG);
    return biased > 0 ? biased - (DBL_MAX_EXP - 1) : ilogb(value);
}

static inline double exponent(const flag_lp *lp, flag_lp_element a, FLAG_Dim j)
{
    return exponent_of(a.value) + lp->unit[j] - lp->unit[lp->n + a.i];
}

static void clear(const flag_lp *lp, line *lines)
{
    for (FLAG_Dim k = 0; k < lp->n + lp->m; k++)
        lines[k] = (line){.elements = EMPTY};
}

static void measure(const flag_lp *lp, line *lines)
{
    clear(lp, lines);
    FOR_EACH_NONZERO (a, j, lp) {
        const double e = exponent(lp, a, j);
        include(&lines[j].elements, e);
        include(&lines[lp->n + a.i].elements, e);
    }
}

static bool lies_below(double e, const line *row, const line *column, double gap)
{
    return e + gap < row->elements.most && e + gap < column->elements.most;
}

/* Centres the exponents of each row, or each column, on 0. Those more than `gap` below the largest
   of their row and column do not count. Returns whether a unit has changed. */
static bool centre(const flag_lp *lp, line *lines, bool rows, double gap)
{
    (isinf(gap) ? clear : measure)(lp, lines);
    FOR_EACH_NONZERO (a, j, lp) {
        const double e = exponent(lp, a, j);
        if (!lies_below(e, &lines[lp->n + a.i], &lines[j], gap)) {
            line *const l = &lines[rows ? lp->n + a.i : j];
            l->sum += rows ? e : -e;
            l->count++;
        }
    }
    bool has_changed = false;
    for (FLAG_Dim k = 0; k < lp->n + lp->m; k++) {
        const double change = lines[k].count > 0.0 ? round(lines[k].sum / lines[k].count) : 0.0;
        lp->unit[k] += change;
        has_changed |= change != 0.0;
    }
    return has_changed;
}

static bool has_far_units(const flag_lp *lp, double cost_unit)
{
    for (FLAG_Dim k = 0; k < lp->n + lp->m; k++)
        if (fabs(lp->unit[k]) > FAR_UNIT)
            return true;
    return fabs(cost_unit) > FAR_UNIT;
}

/* Scales by geometric means, and then brings the largest exponent of each column to 0. Returns how
   far the least of all lies below that. */
static double balance(const flag_lp *lp, line *lines, double gap)
{
    memset(lp->unit, 0, (size_t)(lp->n + lp->m) * sizeof *lp->unit);
    centre(lp, lines, true, gap);
    for (int pass = 1; pass < (has_far_units(lp, 0.0) ? MOST_FAR_PASSES : MOST_PASSES); pass++)
        if (!centre(lp, lines, false, gap) || !centre(lp, lines, true, gap))
            break;

    double spread = 0.0;
    measure(lp, lines);
    for (FLAG_Dim j = 0; j < lp->n; j++) {
        const range r = lines[j].elements;
        lp->unit[j] -= is_empty(r) ? 0.0 : r.most;
        spread = fmax(spread, r.most - r.least);
    }
    return spread;
}

/* Returns whether there were any. */
static bool drop_rounding_errors(const flag_lp *lp, line *lines)
{
    bool has_dropped = false;
    measure(lp, lines);
    FOR_EACH_NONZERO (a, j, lp) {
        if (lies_below(exponent(lp, a, j), &lines[lp->n + a.i], &lines[j], ROUNDING_ERROR)) {
            lp->A[a.k] = 0.0;
            has_dropped = true;
        }
    }
    return has_dropped;
}

/* A tiny element that the means of all elements make ordinary was only in other units. One that
   stays tiny has pulled the units of its row and column far from their true sizes, so the means
   leave minor elements out. If that hides some from the ratio test, which all the means would let
   it see, those go first: the elements may be meant. */
static bool scale_matrix(flag_lp *lp, line *lines, flag_lp_scaling scaling)
{
    if (scaling == LP_BY_LARGEST) {
        balance(lp, lines, 0.0);
        return true;
    }
    const double with_all = balance(lp, lines, INFINITY);
    if (with_all <= GOOD_SPREAD)
        return scaling == LP_BY_MEANS;
    const double without_minor = balance(lp, lines, MINOR);
    if (scaling == LP_AS_ROUNDED)
        return drop_rounding_errors(lp, lines);

    const bool all_go_first = without_minor > SAFE_SPREAD && with_all <= MOST_SPREAD;
    if (all_go_first == (scaling == LP_BY_MEANS)) {
        balance(lp, lines, INFINITY);
        lp->has_poor_units = true;
    }
    return true;
}

/* ---- Bounds and costs ---- */

static void include_value(range *r, double value, double unit)
{
    if (value != 0.0 && isfinite(value))
        include(r, ilogb(value) - unit);
}

static void include_bounds(range *r, const flag_lp *lp, FLAG_Dim k)
{
    include_value(r, lp->given[GIVEN_LOWER][k], lp->unit[k]);
    include_value(r, lp->given[GIVEN_UPPER][k], lp->unit[k]);
}

/* The least shift that brings 0 into the range. More would let a few outliers, such as 1e30 for no
   bound, push the others below the tolerance. */
static double least_shift(range r)
{
    return is_empty(r) ? 0.0 : fmin(fmax(0.0, r.least), r.most);
}

/* Shifts all units alike to suit the bounds. Returns the exponent that then suits the costs. */
static double shift_all(const flag_lp *lp)
{
    range bounds = EMPTY, costs = EMPTY;
    for (FLAG_Dim k = 0; k < lp->n + lp->m; k++)
        include_bounds(&bounds, lp, k);
    for (FLAG_Dim k = 0; k < lp->n + lp->m; k++) {
        lp->unit[k] += least_shift(bounds);
        include_value(&costs, lp->given[GIVEN_COST][k], -lp->unit[k]);
    }
    return least_shift(costs);
}

static FLAG_Dim block_of(line *lines, FLAG_Dim k)
{
    for (; lines[k].link != k; k = lines[k].link)
        lines[k].link = lines[lines[k].link].link;
    return k;
}

/* As far as its bounds and its costs both ask. A row or column without elements has one or two
   numbers, and needs both to tell a unit from a rounding error. */
static double shift_of(const line *block)
{
    const double a = least_shift(block->bounds), b = -least_shift(block->costs);
    if (block->count > 0.0 && (is_empty(block->bounds) || is_empty(block->costs)))
        return a + b;
    return least_shift((range){fmin(a, b), fmax(a, b)});
}

/* If every bound and cost is meant. */
static double full_shift_of(const line *block)
{
    return is_empty(block->bounds) ? -least_shift(block->costs) : least_shift(block->bounds);
}

/* The matrix leaves open the common unit of a block that shares no element with the others. */
static void shift_blocks(const flag_lp *lp, line *lines, double cost_unit,
                         double shift(const line *block))
{
    const FLAG_Dim count = lp->n + lp->m;
    for (FLAG_Dim k = 0; k < count; k++)
        lines[k] = (line){.link = k, .bounds = EMPTY, .costs = EMPTY};
    FOR_EACH_NONZERO (a, j, lp) {
        const FLAG_Dim p = block_of(lines, j), q = block_of(lines, lp->n + a.i);
        lines[flag_max(p, q)].link = flag_min(p, q);
        lines[j].count++;
    }
    for (FLAG_Dim k = 0; k < count; k++) {
        line *const block = &lines[block_of(lines, k)];
        include_bounds(&block->bounds, lp, k);
        include_value(&block->costs, lp->given[GIVEN_COST][k], cost_unit - lp->unit[k]);
    }
    for (FLAG_Dim k = 0; k < count; k++)
        lp->unit[k] += shift(&lines[block_of(lines, k)]);
}

/* Gives each block the unit of its bounds, then the costs the exponent that suits those blocks, and
   then the other blocks the unit of their costs. Returns that exponent. */
static double shift_fully(const flag_lp *lp, line *lines, double cost_unit)
{
    shift_blocks(lp, lines, cost_unit, full_shift_of);
    range costs = EMPTY;
    for (FLAG_Dim j = 0; j < lp->n; j++)
        if (!is_empty(lines[block_of(lines, j)].bounds))
            include_value(&costs, lp->given[GIVEN_COST][j], cost_unit - lp->unit[j]);
    cost_unit += least_shift(costs);
    shift_blocks(lp, lines, cost_unit, full_shift_of);
    return cost_unit;
}

static double power_of_two(flag_lp *lp, double e)
{
    lp->has_poor_units |= fabs(e) > MOST_EXPONENT;
    return ldexp(1.0, (int)fmin(fmax(e, -MOST_EXPONENT), MOST_EXPONENT));
}

static void scale_vectors(flag_lp *lp, line *lines)
{
    double cost_unit = shift_all(lp);
    shift_blocks(lp, lines, cost_unit, shift_of);
    if (has_far_units(lp, cost_unit))
        cost_unit = shift_fully(lp, lines, cost_unit);
    lp->cost_unit = power_of_two(lp, cost_unit);
    for (FLAG_Dim k = 0; k < lp->n + lp->m; k++) {
        lp->unit[k] = power_of_two(lp, lp->unit[k]);
        lp->scaled[GIVEN_COST][k] = lp->given[GIVEN_COST][k] * (lp->unit[k] / lp->cost_unit);
        lp->scaled[GIVEN_LOWER][k] = lp->given[GIVEN_LOWER][k] / lp->unit[k];
        lp->scaled[GIVEN_UPPER][k] = lp->given[GIVEN_UPPER][k] / lp->unit[k];
    }
}

bool flag_lp_scale(flag_call *call, flag_lp *lp, flag_lp_scaling scaling)
{
    line *const lines = flag_host_array(call, lp->n + lp->m, sizeof *lines);
    lp->has_poor_units = false;
    const bool is_new = lines != NULL && scale_matrix(lp, lines, scaling);
    if (is_new)
        scale_vectors(lp, lines);
    flag_heap_release(lines);
    return is_new;
}
