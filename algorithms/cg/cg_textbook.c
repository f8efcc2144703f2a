/* Conjugate gradients as a textbook has it, on the kernels of FLAG_Set_CG_kernels. */
#include "common/readback.h"
#include "common/slice.h"
#include "core/operand.h"
#include "descent.h"
#include "schedule/fused.h"

static flag_view view_of(const flag_descent *cg, FLAG_Obj A)
{
    return flag_resolve(cg->call, "workspace", A);
}

static void multiply(const flag_descent *cg, flag_view a, FLAG_Obj b, FLAG_Obj c)
{
    flag_submit_teaching(cg->call, (flag_op){.kind = OP_GEMM,
                                             .alpha = flag_value(1.0),
                                             .a = a,
                                             .b = view_of(cg, b),
                                             .beta = flag_value(0.0),
                                             .c = view_of(cg, c)});
}

/* y := A x */
static void gemv(const flag_descent *cg, FLAG_Obj x, FLAG_Obj y)
{
    if (flag_teaching_kernels(cg->call).gemv == FLAG_CG_GEMV_BLAS)
        FLAG_Hemv(cg->uplo, FLAG_ONE, cg->A, x, FLAG_ZERO, y);
    else
        multiply(cg, view_of(cg, cg->A), x, y);
}

/* re(x^H y), by way of the 1 x 1 `room`. */
static double dot(const flag_descent *cg, FLAG_Obj x, FLAG_Obj y, FLAG_Obj room)
{
    if (flag_teaching_kernels(cg->call).dot == FLAG_CG_DOT_BLAS)
        FLAG_Dotc(FLAG_CONJUGATE, x, y, room);
    else
        multiply(cg, flag_op_of(FLAG_CONJ_TRANSPOSE, view_of(cg, x)), y, room);
    return flag_read_real(cg->call, room);
}

/* y := y + alpha x */
static void axpy(const flag_descent *cg, double alpha, FLAG_Obj x, FLAG_Obj y)
{
    if (flag_teaching_kernels(cg->call).dot == FLAG_CG_DOT_BLAS)
        FLAG_Axpy(FLAG_Scalar(alpha), x, y);
    else
        flag_submit_teaching(cg->call, (flag_op){.kind = OP_AXPY,
                                                 .alpha = flag_value(alpha),
                                                 .a = view_of(cg, x),
                                                 .c = view_of(cg, y)});
}

/* Gives D r, for which it may use `room`. */
static FLAG_Obj precondition(const flag_descent *cg, FLAG_Obj room)
{
    if (cg->op.D.data == NULL)
        return cg->r;
    FLAG_Copy(cg->r, room);
    FLAG_Apply_diag_matrix(FLAG_LEFT, FLAG_NO_CONJUGATE, cg->D, room);
    return room;
}

flag_cg_state flag_descend_by_textbook(const flag_descent *cg, FLAG_Dim limit)
{
    const FLAG_Obj x = cg->x, r = cg->r, p = cg->p, q = flag_column_of(cg->Q, 0);
    const FLAG_Obj scalar = FLAG_Obj_view(cg->Q, 0, 1, 1, 1);

    for (flag_cg_state state = {0};;) {
        const FLAG_Obj z = precondition(cg, q);
        const double rho = dot(cg, r, z, scalar);
        const double squares = cg->op.D.data == NULL ? rho : dot(cg, r, r, scalar);
        state.verdict = flag_cg_judge(&cg->op, squares, rho);
        if (state.verdict != CG_GOES_ON || (FLAG_Dim)state.steps == limit)
            return state;

        FLAG_Scal(FLAG_Scalar(state.steps > 0 ? rho / state.rho : 0.0), p);
        axpy(cg, 1.0, z, p);
        gemv(cg, p, q);
        const double curvature = dot(cg, p, q, scalar);
        if (!flag_cg_is_sound(curvature))
            return (flag_cg_state){rho, state.steps, CG_BROKE_DOWN};
        axpy(cg, rho / curvature * cg->op.unit, p, x);
        axpy(cg, -rho / curvature, q, r);
        state.rho = rho;
        state.steps++;
    }
}
