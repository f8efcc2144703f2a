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
static double input_elements(const Operation *operation, Shape shape)
{
    const double m = (double)shape.m, n = (double)shape.n;
    const double kl = fmin((double)shape.kl, m), ku = fmin((double)shape.ku, n);
    const double corners = 2 * fmin(kl + ku + 2, 256);
    return n * (operation->banded ? kl + ku + fmax(kl, ku) + corners : m);
}

/* The matrix that is overwritten, and what its check takes. */
static double work_elements(const Operation *operation, Shape shape)
{
    enum { VECTORS = 8, BATCH_CHECK = 4 };
    const double check = operation->banded ? VECTORS * fmax((double)shape.m, (double)shape.n)
                                           : input_elements(operation, shape);
    return input_elements(operation, shape) + (shape.members > 0 ? BATCH_CHECK * check : check);
}

void room_require_problem(const Operation *operation, FLAG_Datatype type, Shape shape, Needs needs)
{
    enum { DENSE_MATRICES = 3 }; /* the input, the result and the check's */
    const double element = (double)FLAG_Obj_datatype_size(type) * fmax((double)shape.members, 1);
    const double input = input_elements(operation, shape), full = (double)shape.m * (double)shape.n;
    const double expanded = full * (needs.dense ? DENSE_MATRICES : needs.full_storage);
    const double objects =
        (needs.has_input ? 0 : input) + work_elements(operation, shape) + expanded;
    const double copied = needs.dense || needs.full_storage ? fmax(full, input) : input;
    room_require(shape, element * objects, needs.host_copy ? element * copied : 0);
}
