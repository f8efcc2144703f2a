/* The pivots of a `shifted` OP_LU. */
#pragma once

#include "number.cuh"

namespace flag
{

/* No pivot is much above 1, and beside a negligible one any phase will do. */
template <class W>
FLAG_DEVICE W shifted_pivot(W p, bool by_phase)
{
    if constexpr (is_complex<W>)
        if (by_phase && square(p) > Real<W>(0x1p-120))
            return p + p * reciprocal_root(square(p));
    return p + make<W>(copysign(Real<W>(1), real(p)));
}

} // namespace flag
