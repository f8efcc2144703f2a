/* Which code runs the operations with triangles on a batch. Whatever one launch cannot take is
   halved, around products. */
#include "backend/chunks.h"
#include "backend/split.h"
#include "blas.h"
#include "cuda/lone.h"

typedef FLAG_Error sweeper(flag_device *device, const flag_sweeps *job);

static bool is_inverse(const flag_sweeps *job)
{
    return job->op.a.data == job->op.c.data;
}

static bool has_columns_within(const flag_device *device, flag_view c, FLAG_Dim per_multiprocessor)
{
    return c.n * c.count <= flag_gpu_of(device)->has.multiprocessors * per_multiprocessor;
}

/* The tensor cores compute in double precision. */
static bool is_wide(const flag_device *device, const flag_sweeps *job)
{
    const flag_view c = job->op.c;
    const bool widens = flag_type_real(c.type) != FLAG_DOUBLE;
    if (job->rules.multiplies || flag_is_batch(job->op.alpha.stored) ||
        (widens && device->advice.has_slow_double) ||
        c.m > SMALL_TRIANGLE / (flag_gpu_runs_as_hopper(device) ? 1 : 2))
        return false;
    const bool is_brief = flag_gpu_is_brief(device, c.count);
    if (job->op.kind != OP_TRSM)
        return is_brief || c.m >= (widens ? LEAST_FUSED_WIDENED_ORDER : LEAST_FUSED_WIDE_ORDER);
    if (c.m > MOST_WIDE_ORDER)
        return has_columns_within(device, c, TALL_COLUMNS_PER_MULTIPROCESSOR);
    return is_brief || c.m > MOST_STAGED_ORDER || flag_min(c.m, c.n) >= LEAST_WIDE_ORDER;
}

/* Each column's thread reads the triangles for itself, and perhaps factors. */
static bool is_tiny(const flag_device *device, const flag_sweeps *job)
{
    const flag_view c = job->op.c;
    return flag_gpu_tiny_sweeps_fit(job) &&
           (c.m <= MOST_HELD_ORDER ||
            (job->rules.passes > 1 &&
             has_columns_within(device, c, HELD_COLUMNS_PER_MULTIPROCESSOR)));
}

static bool is_streamed(const flag_device *device, const flag_sweeps *job)
{
    const flag_view c = job->op.c;
    const FLAG_Dim size = flag_type_size(c.type);
    const bool fills = 4 * c.count >= flag_gpu_of(device)->has.multiprocessors ||
                       c.m <= MOST_SPARSELY_STREAMED_ORDER;
    if (job->rules.multiplies || is_inverse(job) || !fills || !flag_gpu_streamed_sweeps_fit(job))
        return false;
    const bool has_rival = is_wide(device, job);
    const bool is_narrow =
        has_rival ? c.n * size <= MOST_STREAMED_ROW_BYTES : c.n <= MOST_STREAMED_COLUMNS;
    if (has_columns_within(device, c, COLUMNS_PER_IDLE_MULTIPROCESSOR))
        return is_narrow || !has_rival;
    return is_narrow && (c.m > MOST_STAGED_ORDER || c.m * c.m * size > MOST_NARROW_BYTES * c.n);
}

static bool is_staged(const flag_device *device, const flag_sweeps *job)
{
    const bool saves_launches = is_inverse(job) || job->rules.passes > 1;
    return job->op.c.m <= (saves_launches ? MOST_FUSED_ORDER : MOST_STAGED_ORDER) &&
           flag_gpu_staged_sweeps_fit(device, job);
}

static FLAG_Error solve_wide(flag_device *device, const flag_sweeps *job)
{
    return flag_gpu_small_trsm(device, &job->op);
}

/* NULL if no launch takes the whole job */
static sweeper *sweeper_for(const flag_device *device, const flag_sweeps *job)
{
    if (is_tiny(device, job))
        return flag_gpu_tiny_sweeps;
    if (flag_sweeps_factor(job))
        return NULL;
    if (is_streamed(device, job))
        return flag_gpu_streamed_sweeps;
    if (is_wide(device, job))
        return job->op.kind == OP_TRSM ? solve_wide : flag_gpu_wide_sweeps;
    return is_staged(device, job) ? flag_gpu_staged_sweeps : NULL;
}

static flag_sweeps sweeps_of(const flag_op *op)
{
    flag_sweeps job = {.op = *op, .rules = {.passes = 1, .first_column = op->first_column}};
    flag_sweep_rules *rules = &job.rules;
    job.op.b = op->c;
    if (op->kind == OP_TRSM || op->kind == OP_TRMM) {
        const bool upper = op->region == REGION_UPPER;
        rules->pass[0] = (flag_sweep_pass){.upper = upper, .unit = op->unit_diagonal};
        rules->multiplies = op->kind == OP_TRMM;
        return job;
    }
    job.op.a = op->c;
    job.op.alpha = flag_value(1.0);
    job.op.region = rules->part = REGION_LOWER;
    if (op->kind == OP_TRINV) {
        job.op.b.data = NULL;
        rules->checks = CHECKS_PIVOTS;
    } else {
        rules->pass[0] = (flag_sweep_pass){.upper = true, .adjoint = true};
        rules->multiplies = rules->real_diagonal = true;
    }
    return job;
}

/* ---- One level of recursion, with the triangle cut before row k ---- */

static flag_op solve(double alpha, flag_region region, flag_view a, flag_view c)
{
    return (flag_op){.kind = OP_TRSM, .alpha = flag_value(alpha), .a = a, .c = c, .region = region};
}

/* The steps of the solve, undone */
static flag_steps product_steps(const flag_op *op, FLAG_Dim k)
{
    flag_op undone = *op;
    undone.kind = OP_TRSM;
    const flag_steps forward = flag_steps_of(&undone, k);
    flag_steps back = {{forward.op[2], forward.op[1], forward.op[0]}};
    back.op[0].kind = back.op[2].kind = OP_TRMM;
    back.op[0].alpha = back.op[1].alpha = op->alpha;
    back.op[1].beta = flag_value(1.0);
    return back;
}

static flag_steps inverse_steps(const flag_op *op, FLAG_Dim k)
{
    const FLAG_Dim rest = op->c.m - k;
    const flag_view below = flag_block(op->c, k, 0, rest, k);
    flag_op first = *op, second = *op;
    first.c = flag_block(op->c, 0, 0, k, k);
    second.c = flag_block(op->c, k, k, rest, rest);
    second.first_column += k;
    return (flag_steps){
        {solve(-1.0, REGION_UPPER, flag_transposed(first.c), flag_transposed(below)),
         solve(1.0, REGION_LOWER, second.c, below), first, second}};
}

/* OP_TTMM from a copy of the triangle among zeros. */
static FLAG_Error square_copy(flag_device *device, const flag_op *op)
{
    void *data = flag_gpu_allocate(device, MEMORY_SCRATCH, flag_dense_bytes(op->c));
    if (data == NULL)
        return FLAG_ERROR_MEMORY;
    const flag_view copy = flag_packed(data, op->c);
    const flag_steps steps = {
        {{.kind = OP_FILL, .alpha = flag_value(0.0), .c = copy, .region = REGION_STRICTLY_UPPER},
         {.kind = OP_COPY, .a = op->c, .c = copy, .region = REGION_LOWER},
         {.kind = OP_SYRK,
          .alpha = flag_value(1.0),
          .a = flag_op_of(FLAG_CONJ_TRANSPOSE, copy),
          .beta = flag_value(0.0),
          .c = op->c,
          .hermitian = flag_type_is_complex(copy.type)}}};
    const FLAG_Error error = flag_run_steps(device, &steps);
    flag_gpu_release(device, MEMORY_SCRATCH, data);
    return error;
}

FLAG_Error flag_gpu_batch_triangle(flag_device *device, const flag_op *op)
{
    enum { UNIT = 16 };
    const flag_sweeps job = sweeps_of(op);
    sweeper *sweep = sweeper_for(device, &job);
    if (sweep == NULL && op->kind == OP_TTMM) {
        const FLAG_Dim copies = flag_is_interleaved(op->c) ? 2 : 1; /* the product makes its own */
        const FLAG_Dim bytes = (FLAG_Dim)flag_dense_bytes(flag_member(op->c, 0));
        return flag_in_chunks(device, op, copies * bytes, square_copy);
    }
    const bool rereads = sweep == NULL || (sweep == solve_wide && op->c.m > MOST_STAGED_ORDER);
    if (rereads && flag_gpu_batch_repacks(device, op))
        return flag_gpu_batch_repacked(device, op);
    if (sweep != NULL)
        return sweep(device, &job);
    const FLAG_Dim k = (op->c.m / 2 + UNIT - 1) / UNIT * UNIT;
    const flag_steps steps = op->kind == OP_TRSM   ? flag_steps_of(op, k)
                             : op->kind == OP_TRMM ? product_steps(op, k)
                                                   : inverse_steps(op, k);
    return flag_run_steps(device, &steps);
}

/* ---- Row swaps ---- */

FLAG_Error flag_gpu_batch_swaps(flag_device *device, const flag_op *op)
{
    if (op->c.m > MOST_STAGED_SWAP_ROWS)
        return flag_gpu_gather(device, op);
    flag_sweeps job = {
        .op = *op, .pivots = op->a, .rules = {.reversed = op->reversed, .checks = CHECKS_PIVOTS}};
    job.op.b = op->c;
    job.op.a.data = NULL;
    job.op.alpha = flag_value(1.0);
    return flag_gpu_staged_sweeps(device, &job);
}

/* ---- Solves and inverses from factors ---- */

static flag_sweeps sweeps_from_factors(const flag_factored_op *op)
{
    static const flag_sweep_rules rules[] = {
        [LU_FACTORS] = {.passes = 2, .pass = {{.unit = true}, {.upper = true}}},
        [TRANSPOSED_LU] = {.passes = 2, .pass[1] = {.upper = true, .unit = true}, .reversed = true},
        [CHOLESKY_FACTOR] = {.passes = 2, .pass[1] = {.upper = true, .adjoint = true}},
        [TRIANGLE] = {.passes = 1},
        [UNIT_TRIANGLE] = {.passes = 1, .pass[0].unit = true}};
    const bool is_square = op->factors == LU_FACTORS || op->factors == TRANSPOSED_LU;
    const flag_region region = is_square                      ? REGION_ALL
                               : op->factors == UNIT_TRIANGLE ? REGION_STRICTLY_LOWER
                                                              : REGION_LOWER;
    flag_sweeps job = {.op = {.a = op->a,
                              .b = op->b,
                              .c = op->c,
                              .alpha = flag_value(1.0),
                              .region = region,
                              .quiet = true,
                              .failures = op->failures},
                       .pivots = op->pivots,
                       .rules = rules[op->factors]};
    job.rules.checks = op->is_unchecked ? CHECKS_NOTHING : CHECKS_ALL;
    if (op->b.data == NULL) {
        job.rules.part = region;
        job.rules.repeats = true;
        job.rules.real_diagonal = op->factors == CHOLESKY_FACTOR;
    }
    return job;
}

static flag_sweeps sweeps_for(const flag_factored_op *op)
{
    flag_factored_op later = *op;
    if (op->factors == NO_FACTORS)
        later.factors = op->pivots.m > 0 ? TRANSPOSED_LU : CHOLESKY_FACTOR;
    flag_sweeps job = sweeps_from_factors(&later);
    if (op->factors == NO_FACTORS)
        job.op.kind = op->pivots.m > 0 ? OP_LU : OP_CHOL;
    if (!flag_is_batch(op->c)) {
        job.op.a = flag_batch_of_one(op->a);
        job.op.c = flag_batch_of_one(op->c);
        job.op.first_member = NO_MEMBER;
    }
    return job;
}

static bool is_least_squares(const flag_factored_op *op)
{
    return op->factors == NO_FACTORS && op->b.data != NULL;
}

static flag_factored_op counted(flag_factored_op op)
{
    op.c.count = flag_member_count(op.c);
    return op;
}

bool flag_gpu_fuses_factored(const flag_device *device, const flag_factored_op *op)
{
    if (!flag_is_batch(op->c) && !flag_gpu_sweeps_alone(device, op->c))
        return false;
    const flag_factored_op fit = counted(*op);
    if (is_least_squares(op))
        return flag_gpu_batch_lstsq_fits(device, &fit);
    const flag_sweeps job = sweeps_for(op);
    return sweeper_for(device, &job) != NULL;
}

FLAG_Error flag_gpu_factored(flag_device *device, const flag_factored_op *op)
{
    flag_gpu_root(device)->batch_steps++;
    const flag_factored_op fit = counted(*op);
    if (is_least_squares(op))
        return flag_gpu_batch_lstsq(device, &fit);
    const flag_sweeps job = sweeps_for(op);
    return sweeper_for(device, &job)(device, &job);
}
