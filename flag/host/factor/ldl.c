/* OP_LDL. A panel is left-looking: a column of the Schur complement is formed in W only when the
   search for a pivot asks for it. */
#include "ldl.h"

#include "backend/ldl_storage.h"
#include "core/element.h"
#include "host/host.h"

enum { BLOCK_SIZE = 32 };

/* It works on the rows and columns of A from its first step on, so step j fills column j of W. */
typedef struct panel {
    flag_device *device;
    const flag_op *op;
    FLAG_Dim start;
    flag_view a, w;
} panel;

typedef struct column {
    FLAG_Dim index, largest_at;
    flag_ldl_sizes sizes;
} column;

static double complex mirrored(const panel *p, double complex x)
{
    return p->op->hermitian ? conj(x) : x;
}

static double complex get(const panel *p, FLAG_Dim i, FLAG_Dim j)
{
    return i >= j ? flag_load(p->a, i, j) : mirrored(p, flag_load(p->a, j, i));
}

static void put(const panel *p, FLAG_Dim i, FLAG_Dim j, double complex x)
{
    flag_store(p->a, flag_max(i, j), flag_min(i, j), i >= j ? x : mirrored(p, x));
}

static double size_at(flag_view w, FLAG_Dim i, FLAG_Dim j)
{
    const double complex x = flag_load(w, i, j);
    return flag_ldl_size(creal(x), cimag(x));
}

/* Column c of the Schur complement of step j goes to column j of W, or to the next if it follows a
   `first`. */
static column form_column(const panel *p, FLAG_Dim j, FLAG_Dim c, const column *first)
{
    const FLAG_Dim m = p->a.m, slot = j + (first != NULL);
    for (FLAG_Dim i = j; i < m; i++)
        flag_store(p->w, i, slot, get(p, i, c));
    if (j > 0) {
        const flag_view row = flag_conj_if(p->op->hermitian, flag_block(p->a, c, 0, 1, j));
        flag_host_subtract_product(p->device, flag_block(p->w, j, 0, m - j, j),
                                   flag_transposed(row), flag_block(p->w, j, slot, m - j, 1));
    }
    if (p->op->hermitian)
        flag_store(p->w, c, slot, creal(flag_load(p->w, c, slot)));
    if (first != NULL)
        flag_store(p->w, first->index, slot, mirrored(p, flag_load(p->w, c, j)));

    column formed = {c, c, {size_at(p->w, c, slot), 0.0}};
    for (FLAG_Dim i = j; i < m; i++) {
        const double size = i != c ? size_at(p->w, i, slot) : 0.0;
        if (size > formed.sizes.largest) {
            formed.sizes.largest = size;
            formed.largest_at = i;
        }
    }
    return formed;
}

/* Leaves the pivot's columns in W, from number j on, and gives its order. */
static int search(const panel *p, FLAG_Dim j, column pivot[2])
{
    pivot[0] = form_column(p, j, j, NULL);
    flag_ldl_choice choice = flag_ldl_suffices(pivot[0].sizes) ? TAKE_FIRST : SEARCH_ON;
    while (choice == SEARCH_ON) {
        pivot[1] = form_column(p, j, pivot[0].largest_at, &pivot[0]);
        choice = flag_ldl_choose(p->op->pivoting, pivot[0].sizes, pivot[1].sizes);
        if (choice == TAKE_SECOND || choice == SEARCH_ON) {
            pivot[0] = pivot[1];
            for (FLAG_Dim i = j; i < p->a.m; i++)
                flag_store(p->w, i, j, flag_load(p->w, i, j + 1));
        }
    }
    return choice == TAKE_BOTH ? 2 : 1;
}

static void exchange_rows(flag_view v, FLAG_Dim j, FLAG_Dim q, FLAG_Dim columns)
{
    for (FLAG_Dim k = 0; k < columns; k++)
        flag_exchange(flag_address(v, j, k), flag_address(v, q, k), v.type);
}

/* Row and column q are in W already, so those of number j just move there. */
static void exchange(const panel *p, FLAG_Dim j, FLAG_Dim q, FLAG_Dim filled)
{
    flag_store(p->op->a, p->start + j, 0, (double)(q - j));
    if (q == j)
        return;
    for (FLAG_Dim i = j + 1; i < p->a.m; i++)
        put(p, i, q, get(p, i == q ? j : i, j));
    exchange_rows(p->op->c, p->start + j, p->start + q, p->start + j);
    exchange_rows(p->w, j, q, filled);
}

/* A zero pivot has only zeros below it. */
static void store_single(const panel *p, FLAG_Dim j)
{
    const double complex d = flag_load(p->w, j, j);
    flag_store(p->a, j, j, d);
    flag_store(p->op->b, p->start + j, 0, 0.0);
    for (FLAG_Dim i = j + 1; i < p->a.m; i++)
        flag_store(p->a, i, j, flag_quotient(flag_load(p->w, i, j), d != 0.0 ? d : 1.0));
}

/* The block is divided by its subdiagonal, which keeps the determinant near -1. */
static void store_pair(const panel *p, FLAG_Dim j)
{
    const double complex below = flag_load(p->w, j + 1, j), above = mirrored(p, below);
    const double complex first = flag_quotient(flag_load(p->w, j, j), above);
    const double complex second = flag_quotient(flag_load(p->w, j + 1, j + 1), below);
    const double complex factor = 1.0 / (first * second - 1.0);
    for (FLAG_Dim k = 0; k < 2; k++) {
        flag_store(p->a, j + k, j + k, flag_load(p->w, j + k, j + k));
        flag_store(p->op->b, p->start + j + k, 0, k == 0 ? below : 0.0);
    }
    flag_store(p->a, j + 1, j, 0.0);
    for (FLAG_Dim i = j + 2; i < p->a.m; i++) {
        const double complex x = flag_load(p->w, i, j), y = flag_load(p->w, i, j + 1);
        flag_store(p->a, i, j, factor * flag_quotient(second * x - y, above));
        flag_store(p->a, i, j + 1, factor * flag_quotient(first * y - x, below));
    }
}

static int take_step(const panel *p, FLAG_Dim j)
{
    column pivot[2];
    const int order = search(p, j, pivot);
    exchange(p, j, pivot[0].index, j + order);
    if (order == 2) {
        exchange(p, j + 1, pivot[1].index == j ? pivot[0].index : pivot[1].index, j + order);
        store_pair(p, j);
    } else {
        store_single(p, j);
        if (flag_ldl_fails(pivot[0].sizes))
            flag_host_record(p->device, FLAG_ERROR_SINGULAR,
                             p->op->first_column + p->start + j + 1);
    }
    return order;
}

static void factor_panel(flag_device *device, const flag_op *op)
{
    const flag_view l = op->alpha.stored, w = op->beta.stored;
    const FLAG_Dim first = flag_ldl_first(op), skipped = ldl_starts_block(op, first - 1);
    const FLAG_Dim start = first + skipped, m = op->c.m - start;
    const panel p = {device, op, start, flag_block(op->c, start, start, m, m),
                     flag_block(w, skipped, 0, m, w.n)};
    for (FLAG_Dim j = 0; j < m && first == 0 && op->hermitian; j++)
        flag_store(p.a, j, j, creal(flag_load(p.a, j, j)));
    FLAG_Dim steps = 0;
    while (start + steps < flag_ldl_end(op))
        steps += take_step(&p, steps);

    for (FLAG_Dim j = 0; j < l.n; j++)
        for (FLAG_Dim i = flag_ldl_end(op) - start; i < m; i++) {
            flag_store(l, skipped + i, j, j < steps && i >= steps ? flag_load(p.a, i, j) : 0.0);
            if (j >= steps)
                flag_store(p.w, i, j, 0.0);
        }
}

static void convert(flag_device *device, const flag_op *op, flag_ldl_phase phase)
{
    const FLAG_Dim bad = phase == PHASE_CHECK ? flag_ldl_first_bad_pivot(op) : 0;
    if (bad != 0)
        flag_host_record(device, FLAG_ERROR_ARGUMENT, bad);
    for (FLAG_Dim j = 0; j < op->c.n; j++)
        flag_ldl_convert(op, phase, j);
}

FLAG_Error flag_host_ldl(flag_device *device, const flag_op *op)
{
    if (op->block == LDL_WHOLE)
        return flag_ldl_by_panels(device, op, BLOCK_SIZE);
    if (op->block == LDL_PANEL)
        factor_panel(device, op);
    else
        for (int k = 0; flag_ldl_phase_of(op, k) != PHASE_NONE; k++)
            convert(device, op, flag_ldl_phase_of(op, k));
    return FLAG_SUCCESS;
}
