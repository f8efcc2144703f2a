/* The partitioned solver of band_partitioned.h, one run after another. */
#include "backend/band_partitioned.h"
#include "backend/band_shape.h"
#include "core/element.h"
#include "host/host.h"

/* The columns of a top row, in their order. */
typedef enum group { OWN, NEXT, SIDES, FIRST } group;

static flag_view columns(const flag_level *level, flag_view rows, group which)
{
    const FLAG_Dim w = level->width, sides = level->b.n;
    const FLAG_Dim start[] = {0, w, 2 * w, 2 * w + sides};
    return flag_block(rows, 0, start[which], rows.m, which == SIDES ? sides : w);
}

static flag_view block_row(const flag_level *level, flag_view v, FLAG_Dim i)
{
    return flag_block(v, i * level->width, 0, level->width, v.n);
}

/* [A_i B_i b_i] of a level beyond the band */
static flag_view whole_block_row(const flag_level *level, FLAG_Dim i)
{
    return flag_block(level->a, i * level->width, 0, level->width, level->a.n + level->b.n);
}

static void copy(flag_device *device, flag_view from, flag_view to)
{
    flag_host_map(device, &(flag_op){.kind = OP_COPY, .a = from, .c = to});
}

static void clear(flag_device *device, flag_view c)
{
    flag_host_map(device, &(flag_op){.kind = OP_FILL, .alpha = flag_value(0.0), .c = c});
}

/* Reflects the rows so that their first w columns are triangular. */
static void eliminate(flag_device *device, const flag_level *level, flag_view rows)
{
    double complex room[WIDEST_PARTITION];
    const flag_view tau = flag_dense(room, rows.type, level->width, 1);
    flag_host_qr_steps(device, &(flag_op){.kind = OP_QR_STEPS, .a = tau, .c = rows});
}

/* z := inv(R) z, for the triangle in the first w columns of the rows. */
static void divide(flag_view rows, flag_view z)
{
    for (FLAG_Dim q = 0; q < z.n; q++)
        for (FLAG_Dim k = z.m - 1; k >= 0; k--) {
            double complex sum = flag_load(z, k, q);
            for (FLAG_Dim j = k + 1; j < z.m; j++)
                sum -= flag_load(rows, k, j) * flag_load(z, j, q);
            flag_store(z, k, q, sum / creal(flag_load(rows, k, k)));
        }
}

static void check_pivot(flag_device *device, flag_view rows, int k, FLAG_Dim unknown)
{
    if (!(fabs(creal(flag_load(rows, k, k))) > 0.0))
        flag_host_record(device, FLAG_ERROR_SINGULAR, unknown);
}

/* rows := [A_i B_i b_i], scaled */
static void fetch(const flag_level *level, FLAG_Dim i, flag_view rows)
{
    const int w = level->width;
    for (int k = 0; k < w; k++) {
        const FLAG_Dim row = i * w + k;
        const bool is_stored = row < level->a.m;
        const double scale = level->depth == 0 && is_stored ? level->scales[row] : 1.0;
        for (int j = 0; j < 2 * w; j++) {
            const FLAG_Dim column = flag_level_column(level, i, k, j);
            flag_store(rows, k, j,
                       column >= 0 ? scale * flag_load(level->a, row, column)
                                   : flag_level_pads(level, i, k, j));
        }
        for (int q = 0; q < level->b.n; q++)
            flag_store(rows, k, 2 * w + q, is_stored ? scale * flag_load(level->b, row, q) : 0.0);
    }
}

/* Leaves a run's top rows in the tops, and gives the block row that is left in `window`, which has
   room for two. Its A is in the columns FIRST, and its B in OWN. */
static flag_view merge_run(flag_device *device, const flag_level *level, flag_run_of_rows run,
                           flag_view window)
{
    const flag_view upper = block_row(level, window, 0), lower = block_row(level, window, 1);
    for (FLAG_Dim i = run.first; i < run.end; i++) {
        fetch(level, i, lower);
        if (i == run.first) {
            copy(device, columns(level, lower, OWN), columns(level, lower, FIRST));
        } else {
            clear(device, columns(level, lower, FIRST));
            eliminate(device, level, window);
            for (int k = 0; k < level->width; k++)
                check_pivot(device, upper, k, flag_level_unknown(level, i, k));
            copy(device, upper, block_row(level, level->tops, i - run.first - 1));
        }
        copy(device, lower, upper);
        copy(device, columns(level, lower, NEXT), columns(level, upper, OWN));
        clear(device, columns(level, upper, NEXT));
    }
    return upper;
}

static flag_view take_window(flag_device *device, const flag_level *level)
{
    flag_view window =
        flag_dense(NULL, level->tops.type, 2 * (FLAG_Dim)level->width, level->tops.n);
    window.data = flag_host_workspace(device, flag_dense_bytes(window));
    if (window.data == NULL)
        device->fault = "out of memory";
    return window;
}

static void deliver(const flag_level *level, flag_run_of_rows run, FLAG_Dim i, flag_view z)
{
    for (int k = 0; k < level->width; k++) {
        const FLAG_Dim row = flag_level_result(level, run, i, k);
        for (FLAG_Dim q = 0; q < z.n && row >= 0; q++)
            flag_store(level->x, row, q, flag_load(z, k, q));
    }
}

/* ---- The steps ---- */

static FLAG_Error scale_rows(flag_device *device, const flag_level *band)
{
    for (FLAG_Dim i = 0; i < band->order; i++) {
        const flag_span row = flag_band_span(band->order, band->ku, band->kl, i);
        double largest = 0.0;
        bool is_finite = true;
        for (FLAG_Dim j = row.first; j < row.end; j++) {
            const double complex element = flag_load(band->a, i, j);
            largest = fmax(largest, fmax(fabs(creal(element)), fabs(cimag(element))));
            is_finite = is_finite && isfinite(creal(element)) && isfinite(cimag(element));
        }
        if (largest == 0.0 || !is_finite)
            flag_host_record(device, FLAG_ERROR_SINGULAR, i + 1);
        band->scales[i] = flag_row_scale(largest);
    }
    return FLAG_SUCCESS;
}

static FLAG_Error reduce(flag_device *device, const flag_level *level, const flag_level *next)
{
    const flag_view window = take_window(device, level);
    if (window.data == NULL)
        return FLAG_ERROR_MEMORY;
    for (FLAG_Dim number = 0; number < next->block_rows; number++) {
        const flag_view left = merge_run(device, level, flag_level_run(level, number), window);
        const flag_view rows = whole_block_row(next, number);
        copy(device, columns(level, left, FIRST), columns(level, rows, OWN));
        copy(device, columns(level, left, OWN), columns(level, rows, NEXT));
        copy(device, columns(level, left, SIDES), columns(level, rows, SIDES));
        eliminate(device, level, rows);
    }
    return FLAG_SUCCESS;
}

static FLAG_Error solve(flag_device *device, const flag_level *last)
{
    const flag_view rows = flag_block(last->tops, 0, 0, last->width, last->a.n + last->b.n);
    const flag_view z = columns(last, rows, SIDES);
    fetch(last, 0, rows);
    flag_host_map(device, &(flag_op){.kind = OP_AXPY,
                                     .alpha = flag_value(1.0),
                                     .a = columns(last, rows, NEXT),
                                     .c = columns(last, rows, OWN)});
    eliminate(device, last, rows);
    for (int k = 0; k < last->width; k++)
        check_pivot(device, rows, k, flag_level_unknown(last, k < last->kl, k));
    divide(rows, z);
    copy(device, z, block_row(last, last->x, 0));
    copy(device, z, block_row(last, last->x, 1));
    return FLAG_SUCCESS;
}

static FLAG_Error substitute(flag_device *device, const flag_level *level, const flag_level *next)
{
    const flag_view window = take_window(device, level);
    if (window.data == NULL)
        return FLAG_ERROR_MEMORY;
    for (FLAG_Dim number = 0; number < next->block_rows; number++) {
        const flag_run_of_rows run = flag_level_run(level, number);
        merge_run(device, level, run, window);

        const flag_view first = block_row(next, next->x, number);
        flag_view later = block_row(next, next->x, number + 1);
        deliver(level, run, run.first, first);
        deliver(level, run, run.end, later);
        for (FLAG_Dim i = run.end - 1; i > run.first; i--) {
            const flag_view top = block_row(level, level->tops, i - run.first - 1);
            const flag_view z = columns(level, top, SIDES);
            flag_host_subtract_product(device, columns(level, top, FIRST), first, z);
            flag_host_subtract_product(device, columns(level, top, NEXT), later, z);
            divide(top, z);
            deliver(level, run, i, z);
            later = z;
        }
    }
    return FLAG_SUCCESS;
}

FLAG_Error flag_host_band_solve(flag_device *device, const flag_op *op)
{
    static const flag_partitioned_steps steps = {scale_rows, reduce, solve, substitute, NULL};
    return flag_solve_partitioned(device, op, 1, &steps);
}
