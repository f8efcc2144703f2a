#include "lp.h"

#include "support/chance.h"
#include "support/operand.h"
#include "support/scratch.h"
#include "support/sparse.h"

double get(dense A, FLAG_Dim i, FLAG_Dim j)
{
    return creal(at(A, i, j)->value);
}

void set_bounds(dense bounds, FLAG_Dim i, double lower, double upper)
{
    at(bounds, i, 0)->value = lower;
    at(bounds, i, 1)->value = upper;
}

static bool is_sparse;

int enter_sparse(void **state)
{
    is_sparse = true;
    return enter_test(state);
}

int leave_sparse(void **state)
{
    is_sparse = false;
    return leave_test(state);
}

FLAG_Obj program_matrix(dense A)
{
    const layout any = any_layout(); /* in either case, so that the same problems follow */
    return is_sparse ? sparse_object(FLAG_DOUBLE, A) : place(FLAG_DOUBLE, any, A)->view;
}

problem zero_problem(FLAG_Dim m, FLAG_Dim n)
{
    return (problem){filled(m, n, 0), filled(n, 1, 0), filled(m, 2, 0), filled(n, 2, 0)};
}

/* Bounds of any kind, which often hold with equality at `value`. */
static void bound_around(dense bounds, FLAG_Dim i, double value)
{
    const double gaps[] = {0, 0, 0, 1, 3, INF, INF};
    const double below = CHANCE_PICK(gaps), above = CHANCE_PICK(gaps);
    set_bounds(bounds, i, value - below, value + above);
}

/* Powers of two keep the sums of the rows exact. */
static double roughened(int64_t value, double decades)
{
    return decades > 0 ? ldexp((double)value, (int)lround(decades * log2(10) * chance_real()))
                       : (double)value;
}

problem rough_problem(FLAG_Dim m, FLAG_Dim n, bool strays, double decades)
{
    const problem p = zero_problem(m, n);
    const dense point = filled(n, 1, 0);
    const int64_t sparseness = chance_between(0, 4);
    for (FLAG_Dim j = 0; j < n; j++) {
        at(point, j, 0)->value = (double)chance_between(-2, 2);
        at(p.c, j, 0)->value = roughened(chance_between(-3, 3), decades);
        bound_around(p.bounds, j, get(point, j, 0));
    }
    for (FLAG_Dim i = 0; i < m; i++) {
        const bool repeats = i > 0 && chance_between(0, 7) == 0;
        double sum = strays ? (double)chance_between(-2, 2) : 0.0;
        for (FLAG_Dim j = 0; j < n; j++) {
            const int64_t element = chance_between(0, sparseness) == 0 ? chance_between(-4, 4) : 0;
            at(p.A, i, j)->value = repeats ? -3 * get(p.A, i - 1, j) : roughened(element, decades);
            sum += get(p.A, i, j) * get(point, j, 0);
        }
        bound_around(p.rows, i, sum);
    }
    return p;
}

problem random_problem(FLAG_Dim m, FLAG_Dim n, bool strays)
{
    return rough_problem(m, n, strays, 0);
}

static FLAG_Dim *random_order(FLAG_Dim count)
{
    FLAG_Dim *order = scratch_memory((size_t)count * sizeof *order);
    for (FLAG_Dim k = 0; k < count; k++) {
        const FLAG_Dim other = chance_between(0, k);
        order[k] = order[other];
        order[other] = k;
    }
    return order;
}

problem disguised(problem p, double decades)
{
    const FLAG_Dim m = p.A.m, n = p.A.n, *row = random_order(m), *column = random_order(n);
    const problem q = zero_problem(m, n);
    for (FLAG_Dim j = 0; j < n; j++) {
        const FLAG_Dim from = column[j];
        const double f = pow(10, decades * chance_real());
        for (FLAG_Dim i = 0; i < m; i++)
            at(q.A, i, j)->value = f * get(p.A, row[i], from);
        at(q.c, j, 0)->value = f * get(p.c, from, 0);
        set_bounds(q.bounds, j, get(p.bounds, from, 0) / f, get(p.bounds, from, 1) / f);
    }
    for (FLAG_Dim i = 0; i < m; i++) {
        const double f = pow(10, decades * chance_real());
        for (FLAG_Dim j = 0; j < n; j++)
            at(q.A, i, j)->value *= f;
        set_bounds(q.rows, i, f * get(p.rows, row[i], 0), f * get(p.rows, row[i], 1));
    }
    return q;
}
