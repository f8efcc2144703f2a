/* The steps of conjugate gradients. Sums are in double precision. */
#include "backend/cg.h"
#include "backend/band_shape.h"
#include "core/element.h"
#include "host/host.h"

static double complex band_row_times(const flag_cg_op *op, FLAG_Dim i, flag_view v)
{
    const flag_span columns = flag_band_span(op->A.n, op->width, op->width, i);
    double complex sum = creal(flag_load(op->A, i, i)) * flag_load(v, i, 0);
    for (FLAG_Dim j = columns.first; j < i; j++)
        sum += flag_times(flag_load(op->A, i, j), flag_load(v, j, 0));
    for (FLAG_Dim j = i + 1; j < columns.end; j++)
        sum += flag_times(conj(flag_load(op->A, j, i)), flag_load(v, j, 0));
    return sum;
}

/* The first column of Q := A v */
static FLAG_Error multiply(flag_device *device, const flag_cg_op *op, flag_view v)
{
    const flag_op dense = {.kind = OP_SYMM,
                           .alpha = flag_value(1.0),
                           .a = op->A,
                           .b = v,
                           .beta = flag_value(0.0),
                           .c = flag_block(op->Q, 0, 0, v.m, 1),
                           .hermitian = flag_type_is_complex(v.type)};
    if (op->width == v.m - 1)
        return flag_host_product(device, &dense);
    for (FLAG_Dim i = 0; i < v.m; i++)
        flag_store(op->Q, i, 0, band_row_times(op, i, v));
    return FLAG_SUCCESS;
}

/* re(u^H v) */
static double dot(flag_view u, flag_view v)
{
    double sum = 0.0;
    for (FLAG_Dim i = 0; i < u.m; i++)
        sum += creal(conj(flag_load(u, i, 0)) * flag_load(v, i, 0));
    return sum;
}

/* v := v + alpha u */
static void add(double alpha, flag_view u, flag_view v)
{
    for (FLAG_Dim i = 0; i < v.m; i++)
        flag_store(v, i, 0, flag_load(v, i, 0) + alpha * flag_load(u, i, 0));
}

/* Element i of D r. */
static double complex preconditioned(const flag_cg_op *op, FLAG_Dim i)
{
    return (op->D.data != NULL ? creal(flag_load(op->D, i, 0)) : 1.0) * flag_load(op->r, i, 0);
}

/* Judges the new residual, and turns p towards it. */
static void turn(const flag_cg_op *op)
{
    double rho = 0.0;
    for (FLAG_Dim i = 0; i < op->r.m; i++)
        rho += creal(conj(flag_load(op->r, i, 0)) * preconditioned(op, i));
    op->state->verdict = flag_cg_judge(op, dot(op->r, op->r), rho);
    for (FLAG_Dim i = 0; i < op->r.m && op->state->verdict == CG_GOES_ON; i++) {
        const double complex kept =
            op->task == CG_START ? 0.0 : rho / op->state->rho * flag_load(op->p, i, 0);
        flag_store(op->p, i, 0, preconditioned(op, i) + kept);
    }
    op->state->rho = rho;
}

static void step(const flag_cg_op *op)
{
    const double curvature = dot(op->p, op->Q), alpha = op->state->rho / curvature;
    if (!flag_cg_is_sound(curvature)) {
        op->state->verdict = CG_BROKE_DOWN;
        return;
    }
    add(alpha * op->unit, op->p, op->x);
    add(-alpha, op->Q, op->r);
    op->state->steps++;
    turn(op);
}

FLAG_Error flag_host_cg(flag_device *device, const flag_cg_op *op)
{
    FLAG_Error error = FLAG_SUCCESS;
    if (op->task == CG_RESIDUAL) {
        error = multiply(device, op, op->x);
        add(-1.0, op->Q, op->r);
    } else if (op->task == CG_START) {
        *op->state = (flag_cg_state){0};
        turn(op);
    } else {
        for (int k = 0; k < op->steps && op->state->verdict == CG_GOES_ON; k++) {
            if (op->A.data != NULL && (error = multiply(device, op, op->p)) != FLAG_SUCCESS)
                break;
            step(op);
        }
    }
    return error;
}

FLAG_Error flag_host_teach(flag_device *device, const flag_cg_kernels *kernels, const flag_op *op)
{
    (void)kernels;
    return flag_dispatch(device, op);
}
