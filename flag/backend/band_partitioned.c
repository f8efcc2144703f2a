/* The levels of the partitioned band solver, and their memory. */
#include "band_partitioned.h"

enum {
    LONGEST_RUN = 8, /* a longer one saves little work, and its top rows take more memory */
    FEW_BLOCK_ROWS = 4096,
    MOST_LEVELS = 64,
    ALIGNMENT = 16
};

/* Cuts pieces from one allocation. Without one it only counts. */
typedef struct arena {
    char *data;
    size_t bytes;
} arena;

static void *take(arena *room, size_t bytes)
{
    void *piece = room->data != NULL ? room->data + room->bytes : NULL;
    room->bytes += (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return piece;
}

static flag_view take_rows(arena *room, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    return flag_transposed(
        flag_dense(take(room, (size_t)(m * n * flag_type_size(type))), type, n, m));
}

static FLAG_Dim pieces(FLAG_Dim size, FLAG_Dim piece)
{
    return (size + piece - 1) / piece;
}

/* A level that cannot keep the workers busy is soonest over in short runs. */
static FLAG_Dim run_length(FLAG_Dim block_rows, FLAG_Dim workers)
{
    return flag_max(2, flag_min(pieces(block_rows, workers), LONGEST_RUN));
}

/* The time of a level grows with its width, so a short band does better in more and narrower ones.
 */
static FLAG_Dim width_for(const flag_op *op)
{
    const FLAG_Dim wanted = flag_max(pieces(op->c.m, FEW_BLOCK_ROWS), op->c.n);
    return flag_min(flag_max(op->kl + op->ku, wanted), flag_partition_width(op->kl, op->ku));
}

/* Level 0 for the right-hand sides c. No later level has longer runs, or more of them at once. */
static flag_level band_level(const flag_op *op, flag_view c, FLAG_Dim workers, arena *room)
{
    const FLAG_Dim width = width_for(op);
    flag_level band = {.a = op->a,
                       .b = c,
                       .x = c,
                       .block_rows = pieces(c.m, width),
                       .span = 1,
                       .order = c.m,
                       .width = (int)width,
                       .kl = (int)op->kl,
                       .ku = (int)op->ku};
    band.run = run_length(band.block_rows, workers);
    band.workers = flag_min(workers, pieces(band.block_rows, band.run));
    band.tops_per_worker = (band.run - 1) * width;
    band.fault = take(room, sizeof(uint64_t));
    band.scales = take(room, (size_t)c.m * sizeof(double));
    band.tops = take_rows(room, flag_type_is_complex(c.type) ? FLAG_DOUBLE_COMPLEX : FLAG_DOUBLE,
                          band.workers * band.tops_per_worker, 3 * width + c.n);
    return band;
}

static flag_level next_level(const flag_level *level, arena *room)
{
    flag_level next = *level;
    next.depth++;
    next.span *= level->run;
    next.block_rows = pieces(level->block_rows, level->run);
    next.run = run_length(next.block_rows, next.workers);

    const FLAG_Dim w = next.width, m = next.block_rows * w, sides = next.b.n;
    const flag_view rows = take_rows(room, next.tops.type, m, 2 * w + sides);
    next.x = take_rows(room, next.tops.type, m + w, sides);
    if (rows.data != NULL) {
        next.a = flag_block(rows, 0, 0, m, 2 * w);
        next.b = flag_block(rows, 0, 2 * w, m, sides);
    }
    return next;
}

/* Lays out the pass that starts at this column of c, and gives the depth of its last level. That is
   never the band, so that its steps need only double precision. */
static int lay_out(const flag_op *op, FLAG_Dim column, FLAG_Dim workers, arena *room,
                   flag_level levels[MOST_LEVELS])
{
    const FLAG_Dim sides = flag_min(SIDES_PER_PASS, op->c.n - column);
    levels[0] = band_level(op, flag_block(op->c, 0, column, op->c.m, sides), workers, room);
    int last = 0;
    do {
        levels[last + 1] = next_level(&levels[last], room);
    } while (levels[++last].block_rows > 1);
    return last;
}

static FLAG_Error pass(flag_device *device, const flag_partitioned_steps *steps,
                       const flag_level *levels, int last)
{
    FLAG_Error error = FLAG_SUCCESS;
    for (int k = 0; k < last && error == FLAG_SUCCESS; k++)
        error = steps->reduce(device, &levels[k], &levels[k + 1]);
    if (error == FLAG_SUCCESS)
        error = steps->solve(device, &levels[last]);
    for (int k = last - 1; k >= 0 && error == FLAG_SUCCESS; k--)
        error = steps->substitute(device, &levels[k], &levels[k + 1]);
    return error;
}

FLAG_Error flag_solve_partitioned(flag_device *device, const flag_op *op, FLAG_Dim workers,
                                  const flag_partitioned_steps *steps)
{
    flag_level levels[MOST_LEVELS];
    arena needs = {NULL, 0};
    lay_out(op, 0, workers, &needs, levels);
    char *memory = device->backend->allocate(device, MEMORY_SCRATCH, needs.bytes);
    if (memory == NULL) {
        device->fault = "out of memory for the levels of the solve";
        return FLAG_ERROR_MEMORY;
    }

    FLAG_Error error = FLAG_SUCCESS;
    for (FLAG_Dim column = 0; column < op->c.n && error == FLAG_SUCCESS; column += SIDES_PER_PASS) {
        const int last = lay_out(op, column, workers, &(arena){memory, 0}, levels);
        if (column == 0)
            error = steps->scale(device, &levels[0]);
        if (error == FLAG_SUCCESS)
            error = pass(device, steps, levels, last);
    }
    if (error == FLAG_SUCCESS && steps->report != NULL)
        error = steps->report(device, &levels[0]);
    device->backend->release(device, MEMORY_SCRATCH, memory);
    return error;
}
