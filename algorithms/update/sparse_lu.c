/* KLU factors the basis on the CPU. It permutes B to block upper triangular form, in which most
   blocks of a linear program's basis have one element, and factors the diagonal blocks alone:

       P B Q = L U + F.

   A solve takes the blocks from the last to the first, each with L y = b - F x and then U x = y.
   With the y of the larger blocks as further unknowns, all of that is one triangular system. */
#include "sparse_lu.h"

#include <math.h>
#include <suitesparse/klu.h>

#include "common/readback.h"
#include "common/slice.h"
#include "core/heap.h"
#include "object/workspace.h"
#include "ops/sparse.h"

_Static_assert(_Generic((SuiteSparse_long)0, FLAG_Dim
                        : true, default
                        : false),
               "KLU must take our indices as they are");

/* A pivot may be this much smaller than the largest in its column, if that keeps the order, unless
   the elements then grow by more than this. */
static const double PIVOT_THRESHOLD = 0.1, MOST_GROWTH = 1e4;

/* What ordering, copying and sorting take for each nonzero of the factors, in flops. */
static const double COST_OF_NONZERO = 75.0;

/* What KLU gives, and where in the triangular system each row and column of L U goes. */
typedef struct factors {
    FLAG_Dim m, order;
    flag_compressed L, U, F;
    FLAG_Dim *P, *Q, *blocks, *of_row, *of_column;
} factors;

static void place_unknowns(factors *f, FLAG_Dim blocks)
{
    for (FLAG_Dim block = blocks - 1; block >= 0; block--) {
        const FLAG_Dim first = f->blocks[block], end = f->blocks[block + 1];
        for (FLAG_Dim i = first; i < end; i++)
            f->of_row[i] = end - first > 1 ? f->order++ : f->order;
        for (FLAG_Dim j = end - 1; j >= first; j--)
            f->of_column[j] = f->order++;
    }
}

static void put(flag_compressed *a, FLAG_Dim i, FLAG_Dim j, double value)
{
    if (a->ends[j] == a->starts[j])
        a->starts[j] = a->starts[a->n];
    a->rows[a->starts[a->n]] = i;
    ((double *)a->values)[a->starts[a->n]] = value;
    a->ends[j] = ++a->starts[a->n];
}

/* Column j of a factor, without its diagonal, joins a column of T. */
static void put_column(const flag_compressed *factor, FLAG_Dim j, const FLAG_Dim *place,
                       double divisor, flag_compressed *t, FLAG_Dim column)
{
    const double *values = factor->values;
    for (FLAG_Dim k = factor->starts[j]; k < factor->starts[j + 1]; k++)
        if (factor->rows[k] != j && values[k] != 0.0)
            put(t, place[factor->rows[k]], column, values[k] / divisor);
}

static FLAG_Obj sorted(flag_call *call, flag_compressed *a)
{
    const FLAG_Obj A = flag_sparse_adopt_rows(call, flag_compressed_transpose(call, a));
    flag_compressed_free(a);
    return A;
}

/* The unknown of column j is its pivot times x_j, which gives T a unit diagonal. */
static void assemble(flag_call *call, const factors *f, const double *pivots, flag_sparse_lu *lu)
{
    const FLAG_Dim most = f->L.capacity + f->U.capacity + f->F.capacity;
    flag_compressed s = flag_compressed_create(call, FLAG_DOUBLE, f->order, f->m, f->m);
    flag_compressed t = flag_compressed_create(call, FLAG_DOUBLE, f->order, f->order, most);
    flag_compressed g = flag_compressed_create(call, FLAG_DOUBLE, f->m, f->order, f->m);
    for (FLAG_Dim j = 0; j < f->m && flag_ok(call); j++) {
        const FLAG_Dim y = f->of_row[j], x = f->of_column[j];
        put(&s, y, f->P[j], 1.0);
        if (y != x) {
            put_column(&f->L, j, f->of_row, 1.0, &t, y);
            put(&t, x, y, -1.0);
        }
        put_column(&f->U, j, f->of_column, pivots[j], &t, x);
        put_column(&f->F, j, f->of_row, pivots[j], &t, x);
        put(&g, f->Q[j], x, 1.0 / pivots[j]);
    }
    lu->S = sorted(call, &s);
    lu->T = sorted(call, &t);
    lu->G = sorted(call, &g);
}

static void extract(flag_call *call, klu_l_symbolic *symbolic, klu_l_numeric *numeric,
                    klu_l_common *common, flag_sparse_lu *lu)
{
    const FLAG_Dim m = numeric->n;
    factors f = {.m = m, .P = flag_host_array(call, 5 * m + 1, sizeof *f.P)};
    f.L = flag_compressed_create(call, FLAG_DOUBLE, m, m, numeric->lnz);
    f.U = flag_compressed_create(call, FLAG_DOUBLE, m, m, numeric->unz);
    f.F = flag_compressed_create(call, FLAG_DOUBLE, m, m, numeric->nzoff);
    if (flag_ok(call)) {
        f.Q = f.P + m;
        f.of_row = f.Q + m;
        f.of_column = f.of_row + m;
        f.blocks = f.of_column + m;
        klu_l_extract(numeric, symbolic, f.L.starts, f.L.rows, f.L.values, f.U.starts, f.U.rows,
                      f.U.values, f.F.starts, f.F.rows, f.F.values, f.P, f.Q, NULL, f.blocks,
                      common);
        place_unknowns(&f, symbolic->nblocks);
        assemble(call, &f, numeric->Udiag, lu);
    }
    flag_compressed_free(&f.F);
    flag_compressed_free(&f.U);
    flag_compressed_free(&f.L);
    flag_heap_release(f.P);
}

/* Copies a column with its largest element first, where KLU looks first for the diagonal. Gives its
   1-norm. */
static double copy_column(const flag_compressed *from, FLAG_Dim j, flag_compressed *b)
{
    const double *values = from->values;
    FLAG_Dim largest = from->starts[j];
    double sum = 0.0;
    for (FLAG_Dim k = from->starts[j]; k < from->ends[j]; k++) {
        largest = fabs(values[k]) > fabs(values[largest]) ? k : largest;
        sum += fabs(values[k]);
    }
    FLAG_Dim at = b->starts[j];
    for (FLAG_Dim k = from->starts[j]; k < from->ends[j]; k++, at++) {
        const FLAG_Dim source = k == from->starts[j] ? largest : k == largest ? from->starts[j] : k;
        b->rows[at] = from->rows[source];
        ((double *)b->values)[at] = values[source];
    }
    b->starts[j + 1] = at;
    return sum;
}

static klu_l_numeric *eliminate(const flag_compressed *b, klu_l_symbolic *symbolic,
                                klu_l_common *common)
{
    common->tol = PIVOT_THRESHOLD;
    klu_l_numeric *numeric = klu_l_factor(b->starts, b->rows, b->values, symbolic, common);
    if (numeric != NULL &&
        klu_l_rgrowth(b->starts, b->rows, b->values, symbolic, numeric, common) &&
        common->rgrowth * MOST_GROWTH >= 1.0)
        return numeric;
    klu_l_free_numeric(&numeric, common);
    common->tol = 1.0;
    return klu_l_factor(b->starts, b->rows, b->values, symbolic, common);
}

static void factor(flag_call *call, const flag_compressed *b, flag_sparse_lu *lu)
{
    klu_l_common common;
    klu_l_defaults(&common);
    common.scale = -1; /* none, and no check of the indices */
    klu_l_symbolic *symbolic = klu_l_analyze(b->n, b->starts, b->rows, &common);
    klu_l_numeric *numeric = symbolic != NULL ? eliminate(b, symbolic, &common) : NULL;
    if (common.status == KLU_OK && numeric != NULL &&
        klu_l_condest(b->starts, b->values, symbolic, numeric, &common) && common.condest > 0.0) {
        lu->rcond = 1.0 / common.condest;
        klu_l_flops(symbolic, numeric, &common);
        lu->nonzeros = (double)(numeric->lnz + numeric->unz + numeric->nzoff);
        lu->cost = common.flops + COST_OF_NONZERO * lu->nonzeros;
        extract(call, symbolic, numeric, &common, lu);
    }
    if (common.status < KLU_OK)
        flag_call_fail(call, FLAG_ERROR_MEMORY, "no host memory for the sparse factors");
    klu_l_free_numeric(&numeric, &common);
    klu_l_free_symbolic(&symbolic, &common);
}

flag_sparse_lu flag_sparse_lu_of(flag_call *call, FLAG_Obj B)
{
    flag_sparse_lu lu = {.rcond = 0.0};
    const flag_compressed given = flag_sparse_host_columns(call, "B", B);
    flag_compressed b = flag_compressed_create(call, FLAG_DOUBLE, given.m, given.n,
                                               flag_compressed_count(&given, 0, given.n));
    for (FLAG_Dim j = 0; j < b.n; j++) {
        const double sum = copy_column(&given, j, &b);
        lu.norm = isnan(sum) || sum > lu.norm ? sum : lu.norm;
    }
    if (flag_ok(call) && b.n == 0) {
        lu.rcond = 1.0;
        assemble(call, &(factors){0}, NULL, &lu);
    } else if (flag_ok(call) && isfinite(lu.norm)) {
        factor(call, &b, &lu);
    }
    flag_compressed_free(&b);
    return lu;
}

void flag_sparse_lu_free(flag_sparse_lu *f)
{
    flag_workspace_free(&f->S);
    flag_workspace_free(&f->T);
    flag_workspace_free(&f->G);
}

void flag_sparse_lu_solve(const flag_sparse_lu *f, FLAG_Trans trans, FLAG_Obj W, FLAG_Obj room)
{
    const bool transposes = trans == FLAG_TRANSPOSE;
    const FLAG_Obj Z = FLAG_Obj_view(room, 0, 0, FLAG_Obj_length(f->T), FLAG_Obj_width(W));
    FLAG_Gemm(trans, FLAG_NO_TRANSPOSE, FLAG_ONE, transposes ? f->G : f->S, W, FLAG_ZERO, Z);
    flag_sparse_solve(trans, f->T, Z);
    FLAG_Gemm(trans, FLAG_NO_TRANSPOSE, FLAG_ONE, transposes ? f->S : f->G, Z, FLAG_ZERO, W);
}
