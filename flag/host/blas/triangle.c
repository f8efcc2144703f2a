/* The BLAS's trsm and LAPACK's trtri for any diagonal. BLIS and libflame multiply by its
   reciprocals, which need not exist. So a triangle is halved until it suits them, or is one element
   to divide by. */
#include "core/element.h"
#include "host/host.h"

/* A triangle [T11 0; T21 T22], in the order of the substitution. */
typedef struct halves {
    flag_view T11, T21, T22;
    FLAG_Dim first, second; /* the rows at which T11 and T22 start */
} halves;

static halves halves_of(flag_view a, flag_region region)
{
    const FLAG_Dim n1 = a.m / 2, n2 = a.m - n1;
    const FLAG_Dim first = region == REGION_UPPER ? n2 : 0;
    const FLAG_Dim second = region == REGION_UPPER ? 0 : n1;
    return (halves){flag_block(a, first, first, n1, n1), flag_block(a, second, first, n2, n1),
                    flag_block(a, second, second, n2, n2), first, second};
}

/* c := alpha inv(a) c */
static void solve(flag_device *device, flag_region region, flag_scalar alpha, flag_view a,
                  flag_view c)
{
    flag_host_trsm(device,
                   &(flag_op){.kind = OP_TRSM, .alpha = alpha, .a = a, .c = c, .region = region});
}

FLAG_Error flag_host_trsm(flag_device *device, const flag_op *op)
{
    const flag_view c = op->c;
    const double complex alpha = flag_scalar_value(op->alpha);
    if (op->unit_diagonal || alpha == 0.0 || flag_host_has_ordinary_pivots(op->a))
        return flag_host_product(device, op);

    if (alpha != 1.0)
        flag_host_map(device, &(flag_op){.kind = OP_SCALE, .alpha = op->alpha, .c = c});
    if (c.m == 1)
        return flag_host_map(device,
                             &(flag_op){.kind = OP_DIVIDE, .alpha = {.stored = op->a}, .c = c});

    const halves t = halves_of(op->a, op->region);
    const flag_view C1 = flag_block(c, t.first, 0, t.T11.m, c.n);
    const flag_view C2 = flag_block(c, t.second, 0, t.T22.m, c.n);
    solve(device, op->region, flag_value(1.0), t.T11, C1);
    flag_host_subtract_product(device, t.T21, C1, C2);
    solve(device, op->region, flag_value(1.0), t.T22, C2);
    return FLAG_SUCCESS;
}

static FLAG_Error invert(flag_device *device, flag_view a)
{
    if (a.m == 1) {
        flag_store(a, 0, 0, flag_quotient(1.0, flag_load(a, 0, 0)));
        return FLAG_SUCCESS;
    }
    if (flag_host_has_ordinary_pivots(a))
        return flag_host_triangle(device, &(flag_op){.kind = OP_TRINV, .c = a});

    const halves t = halves_of(a, REGION_LOWER);
    solve(device, REGION_UPPER, flag_value(-1.0), flag_transposed(t.T11), flag_transposed(t.T21));
    solve(device, REGION_LOWER, flag_value(1.0), t.T22, t.T21);
    const FLAG_Error error = invert(device, t.T11);
    return error != FLAG_SUCCESS ? error : invert(device, t.T22);
}

FLAG_Error flag_host_trinv(flag_device *device, const flag_op *op)
{
    if (flag_host_record_pivot(device, FLAG_ERROR_SINGULAR, flag_diagonal(op->c), op->first_column))
        return FLAG_SUCCESS;
    return invert(device, op->c);
}
