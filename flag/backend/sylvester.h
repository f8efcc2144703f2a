/* OP_SYLVESTER, and the one form in which the backends solve it.

       a X + beta X B = b c,    or if B has no data    a X + X a^H = beta b c

   X overwrites c, of which the second equation touches the upper triangle alone. B is the stored
   alpha. a is triangular in `region`, and B is upper triangular, or lower if `reversed`. The real
   1 x 1 b := the scale; if it has no data, the scale is 1.

   Both backends go through tiles of X. They subtract from a tile of c all that the earlier ones
   contribute, solve for it, and only then write it, unless it has overflowed. So c always holds
   finished tiles of X beside untouched ones of the right-hand side. After an overflow the whole of
   c shrinks by a power of two, which keeps that true, and the work goes on. Until then the guard
   costs one test of each element. */
#ifndef FLAG_BACKEND_SYLVESTER_H
#define FLAG_BACKEND_SYLVESTER_H

#include "backend.h"

#ifdef __cplusplus
extern "C" {
#endif

/* l X + sign X r^T = c, for lower triangles l and r. Strides may be negative. If it `is_lyapunov`,
   r is the conjugate of l, the sign belongs to c, and c has a lower triangle alone. */
typedef struct flag_sylvester {
    flag_view l, r, c;
    bool is_lyapunov;
} flag_sylvester;

/* After so many, the scale is about the least normal number. */
enum { MOST_SHRINKINGS = 15 };

FLAG_INLINE double flag_shrinking_factor(FLAG_Datatype type)
{
    return flag_type_real(type) == FLAG_FLOAT ? 0x1p-8 : 0x1p-64;
}

FLAG_INLINE flag_view flag_upside_down_if(bool wanted, flag_view v)
{
    if (wanted) {
        v.data = flag_address(v, v.m - 1, 0);
        v.rs = -v.rs;
    }
    return v;
}

FLAG_INLINE flag_view flag_backwards_if(bool rows, bool columns, flag_view v)
{
    return flag_upside_down_if(rows,
                               flag_transposed(flag_upside_down_if(columns, flag_transposed(v))));
}

/* An upper triangle is a lower one when read backwards. */
static inline flag_sylvester flag_sylvester_of(const flag_op *op)
{
    const bool is_lyapunov = op->alpha.stored.data == NULL;
    const bool rows = op->region == REGION_UPPER, columns = is_lyapunov ? rows : op->reversed;
    const flag_view r = is_lyapunov ? flag_conj_if(true, op->a) : flag_transposed(op->alpha.stored);
    const flag_sylvester e = {flag_backwards_if(rows, rows, op->a),
                              flag_backwards_if(columns, columns, r),
                              flag_backwards_if(rows, columns, op->c), is_lyapunov};
    const flag_sylvester transposed = {e.r, e.l, flag_transposed(e.c), is_lyapunov};
    return is_lyapunov && !rows ? transposed : e;
}

/* The column of the failure for row i of l. */
FLAG_INLINE FLAG_Dim flag_sylvester_column(const flag_op *op, FLAG_Dim i)
{
    return op->first_column + (op->region == REGION_UPPER ? op->a.m - i : i + 1);
}

flag_kernel flag_host_sylvester, flag_gpu_sylvester;

#ifdef __cplusplus
}
#endif

#endif
