/* Bulge chasing, a sweep after the other. A reflector from the right is the conjugate of one from
   the left of the transpose, so each half of a step is a step of QR. */
#include "backend/chase.h"

#include "core/element.h"
#include "host/host.h"
#include "kernels.h"

/* Makes a reflector in the first column of a, and applies it to the others. */
static double complex step_of_qr(flag_device *device, flag_view a)
{
    double complex room = 0.0;
    const flag_view tau = flag_dense(&room, a.type, 1, 1);
    flag_host_qr_steps(device, &(flag_op){.kind = OP_QR_STEPS, .a = tau, .c = a});
    return flag_load(tau, 0, 0);
}

/* Moves the reflector v to column j of h, from row `first` on, and leaves zeros below its pivot. */
static void put_away(flag_view v, double complex tau, flag_view h, FLAG_Dim first, FLAG_Dim j)
{
    for (FLAG_Dim i = 0; i < v.m && h.data != NULL; i++)
        flag_store(h, first + i, j, i == 0 ? tau : flag_load(v, i, 0));
    for (FLAG_Dim i = 1; i < v.m; i++)
        flag_store(v, i, 0, 0.0);
}

static void make_hermitian(flag_view d)
{
    for (FLAG_Dim j = 0; j < d.n; j++) {
        flag_store(d, j, j, creal(flag_load(d, j, j)));
        for (FLAG_Dim i = j + 1; i < d.m; i++)
            flag_store(d, j, i, conj(flag_load(d, i, j)));
    }
}

/* The step of sweep j whose B starts at (first, left). */
static void step(flag_device *device, const flag_op *op, FLAG_Dim j, FLAG_Dim first, FLAG_Dim left)
{
    const FLAG_Dim rest = op->c.m - first, size = flag_min(op->kl, rest);
    const flag_view rows = flag_block(op->c, first, left, size, first + size - left);
    const flag_view columns =
        flag_transposed(flag_block(op->c, first, first, flag_min(2 * op->kl, rest), size));
    const flag_view v = flag_block(rows, 0, 0, size, 1);

    if (flag_chases_hermitian(op)) {
        make_hermitian(flag_block(op->c, first, first, size, size));
        const double complex tau = step_of_qr(device, rows);
        if (tau != 0.0)
            flag_host_reflect(device, flag_conj_if(true, v), conj(tau), columns);
        put_away(v, tau, op->a, first, j);
    } else {
        put_away(v, step_of_qr(device, rows), op->a, first, j);
        const flag_view u = flag_conj_if(true, flag_block(columns, 0, 0, size, 1));
        put_away(u, conj(step_of_qr(device, columns)), op->b, first, j);
    }
}

FLAG_Error flag_host_chase(flag_device *device, const flag_op *op)
{
    for (FLAG_Dim j = 0; j + 1 < op->c.n; j++)
        for (FLAG_Dim left = j, first = j + 1; first < op->c.n; left = first, first += op->kl)
            step(device, op, j, first, left);
    return FLAG_SUCCESS;
}
