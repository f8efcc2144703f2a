/* What the kernels for the products of batches share. */
#pragma once

#include <utility>

#include "cuda/tile/mma.cuh"
#include "staging.cuh"

namespace flag
{

/* The operation as a b^T. Tiles are higher than wide, and suit a c by columns. So c is turned over
   if it has only few rows, or else is by rows. */
inline flag_op as_outer_product(flag_op op)
{
    op.b = flag_transposed(op.b);
    const bool is_low = op.c.m <= THIN_SIDE, is_narrow = op.c.n <= THIN_SIDE;
    if (op.kind != OP_SYMM && (is_low == is_narrow ? runs_along_rows(op.c) : is_low)) {
        std::swap(op.a, op.b);
        op.c = flag_transposed(op.c);
        op.region = flag_region_transposed(op.region);
    }
    return op;
}

/* An element of a Hermitian matrix that lies so far below the diagonal, from x, which is stored for
   it in the lower triangle */
template <class T>
FLAG_DEVICE T as_hermitian(T x, int below)
{
    return below == 0 ? make<T>(real(x)) : conj_if(below < 0, x);
}

} // namespace flag
