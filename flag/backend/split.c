#include "split.h"

/* The part of the factorization that takes `width` columns from (k, k) on. */
static flag_op part_of(const flag_op *op, FLAG_Dim k, FLAG_Dim width)
{
    flag_op part = *op;
    part.c = flag_block(op->c, k, k, op->kind == OP_CHOL ? width : op->c.m - k, width);
    part.first_column += k;
    if (op->a.data != NULL)
        part.a = flag_block(op->a, k, 0, flag_min(part.c.m, width), 1);
    return part;
}

static flag_op solve(flag_view a, flag_view c, bool unit_diagonal)
{
    return (flag_op){.kind = OP_TRSM,
                     .alpha = flag_value(1.0),
                     .a = a,
                     .c = c,
                     .region = REGION_LOWER,
                     .unit_diagonal = unit_diagonal};
}

static flag_op subtract(flag_op_kind kind, flag_view a, flag_view b, flag_view c)
{
    return (flag_op){.kind = kind,
                     .alpha = flag_value(-1.0),
                     .a = a,
                     .b = b,
                     .beta = flag_value(1.0),
                     .c = c,
                     .hermitian = kind == OP_SYRK && flag_type_is_complex(c.type)};
}

static flag_op permute(const flag_op *part, flag_view c)
{
    const bool has_pivots = part->pivoting && !flag_is_empty(part->c);
    return has_pivots ? (flag_op){.kind = OP_PERMUTE, .a = part->a, .c = c} : (flag_op){0};
}

static flag_steps factorization_steps(const flag_op *op, FLAG_Dim k)
{
    const flag_view a = op->c, none = {0};
    const flag_op left = part_of(op, 0, k), right = part_of(op, k, a.n - k);
    const flag_view a11 = flag_block(a, 0, 0, k, k), a12 = flag_block(a, 0, k, k, a.n - k);
    const flag_view a21 = flag_block(a, k, 0, a.m - k, k), ax2 = flag_block(a, 0, k, a.m, a.n - k);
    switch (op->kind) {
    case OP_CHOL:
        return (flag_steps){{left, solve(flag_conj_if(true, a11), flag_transposed(a21), false),
                             subtract(OP_SYRK, a21, none, right.c), right}};
    case OP_LU:
        if (k == a.n) {
            flag_op top = *op;
            top.c = a11;
            return (flag_steps){{top, solve(flag_transposed(a11), flag_transposed(a21), false)}};
        }
        return (flag_steps){{left, permute(&left, ax2), solve(a11, a12, true),
                             subtract(OP_GEMM, a21, a12, right.c), right, permute(&right, a21)}};
    default:
        return (flag_steps){
            {left,
             {.kind = OP_REFLECT, .a = left.c, .b = left.a, .c = ax2, .below_r = true},
             right}};
    }
}

static flag_steps solve_steps(const flag_op *op, FLAG_Dim k)
{
    const bool lower = op->region == REGION_LOWER;
    const FLAG_Dim start[2] = {lower ? 0 : k, lower ? k : 0};
    const FLAG_Dim size[2] = {lower ? k : op->a.m - k, lower ? op->a.m - k : k};

    flag_op solves[2] = {*op, *op};
    for (int s = 0; s < 2; s++) {
        solves[s].a = flag_block(op->a, start[s], start[s], size[s], size[s]);
        solves[s].c = flag_block(op->c, start[s], 0, size[s], op->c.n);
    }
    solves[1].alpha = flag_value(1.0);
    flag_op update = subtract(OP_GEMM, flag_block(op->a, start[1], start[0], size[1], size[0]),
                              solves[0].c, solves[1].c);
    update.beta = op->alpha;
    return (flag_steps){{solves[0], update, solves[1]}};
}

flag_op flag_some_reflectors(const flag_op *op, FLAG_Dim first, FLAG_Dim count)
{
    flag_op part = *op;
    part.a = flag_block(op->a, first, first, op->a.m - first, count);
    part.b = flag_block(op->b, first, 0, count, 1);
    part.c = flag_block(op->c, first, 0, op->c.m - first, op->c.n);
    return part;
}

flag_steps flag_steps_of(const flag_op *op, FLAG_Dim k)
{
    switch (op->kind) {
    case OP_TRSM:
        return solve_steps(op, k);
    case OP_REFLECT:
        return (flag_steps){
            {flag_some_reflectors(op, 0, k), flag_some_reflectors(op, k, op->a.n - k)}};
    default:
        return factorization_steps(op, k);
    }
}

static FLAG_Error run_each(flag_device *device, const flag_steps *all, flag_kernel *run)
{
    FLAG_Error error = FLAG_SUCCESS;
    for (int s = 0; s < MOST_STEPS && error == FLAG_SUCCESS; s++)
        if (!flag_is_empty(all->op[s].c))
            error = run(device, &all->op[s]);
    return error;
}

FLAG_Error flag_run_steps(flag_device *device, const flag_steps *steps)
{
    return run_each(device, steps, flag_dispatch);
}

FLAG_Error flag_split(flag_device *device, const flag_op *op, FLAG_Dim k, flag_kernel *run)
{
    const flag_steps all = flag_steps_of(op, k);
    return run_each(device, &all, run);
}
