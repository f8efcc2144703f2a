#include "room.h"

#include <math.h>

/* Of the current context. */
static size_t free_bytes(void)
{
    size_t bytes = 0;
    require(FLAG_Get_memory(&bytes, NULL));
    return bytes;
}

static void require_bytes(Shape shape, double needed, size_t available, const char *where)
{
    if (needed > (double)available)
        refuse("to run and check a %lld x %lld problem takes %.0f more bytes%s, and %zu are free",
               (long long)shape.m, (long long)shape.n, needed, where, available);
}

void room_require(Shape shape, double object_bytes, double host_bytes)
{
    require_bytes(shape, object_bytes + (uses_gpu() ? 0 : host_bytes), free_bytes(), "");
    if (uses_gpu() && host_bytes > 0)
        require_bytes(shape, host_bytes, free_host_memory(), " on the host");
}

/* Band storage has room for the fill, and for the corners of blocks that are about as wide. */
static double stored_elements(const FLAG_Operand *operand, Shape shape)
{
    const double m = (double)shape.m, n = (double)shape.n;
    const double kl = fmin((double)shape.kl, m), ku = fmin((double)shape.ku, n);
    const double corners = 2 * fmin(kl + ku + 2, 256);
    return n * (operand->band ? kl + ku + fmax(kl, ku) + corners : m);
}

/* What the residual takes, beside a first operand and all operands of so many elements. */
static double check_elements(const Operation *operation, Shape shape, double first, double all)
{
    enum { VECTORS = 8, BATCH_CHECK = 4, COPIES = 3 }; /* before, after, and one of its own */
    enum { SPECTRAL = 4 };                             /* the workspace of the call itself */
    const Builtin *builtin = operation_builtin(operation);
    if (!builtin->bare)
        return COPIES * all / (builtin->batch_residual ? 1 : fmax((double)shape.members, 1));
    if (operation_is_banded(operation))
        return VECTORS * fmax((double)shape.m, (double)shape.n);
    if (builtin->spectral)
        return SPECTRAL * first;
    return shape.members > 0 ? BATCH_CHECK * first : first;
}

void room_require_problem(const Operation *operation, FLAG_Datatype type, Shape shape, Needs needs)
{
    enum { DENSE_MATRICES = 3 }; /* the input, the result and the check's */
    const double element = (double)FLAG_Obj_datatype_size(type) * fmax((double)shape.members, 1);
    double all = 0, inputs = 0;
    for (int k = 0; operation->operands[k].name; k++) {
        const FLAG_Operand *operand = &operation->operands[k];
        const double elements = stored_elements(operand, operand_shape(operation, k, shape));
        all += elements;
        inputs += operand_is_read(operand) && !(k == 0 && needs.has_input) ? elements : 0;
    }
    const Shape first = operand_shape(operation, 0, shape);
    const double full = (double)first.m * (double)first.n;
    const double expanded = full * (needs.dense ? DENSE_MATRICES : needs.full_storage);
    const double check =
        check_elements(operation, shape, stored_elements(operation->operands, first), all);
    const double copied = needs.dense || needs.full_storage ? fmax(full, all) : all;
    room_require(first, element * (inputs + (1 + needs.attached) * all + check + expanded),
                 needs.host_copy ? element * copied : 0);
}
