/* The tile product in single precision, on the tensor cores for bfloat16.

   A float is exactly the sum of three bfloat16: high + middle + low. Of the nine products of parts,
   three are left out, which together stay below half a unit in the last place. The parts are scaled
   up, so that none underflows. Large numbers then give sums that are not finite.

   The tensor cores round toward zero, which would add up in a long sum. So they sum high times high
   for one step only, and the threads add those sums, rounding to nearest. Meanwhile the tensor
   cores sum the five small products, whose rounding counts 256 times less.

   The parts lie in scratch memory as the tensor cores read them, so the product knows no layout and
   no edge. Thread 0 has the copy engine bring them through a ring, and each of two groups of warps
   takes half of the rows. */
#pragma once

#include <cuda_bf16.h>

#include "ring.cuh"
#include "warp_group.cuh"

namespace flag
{

enum Part { HIGH, MIDDLE, LOW, SPLIT_PARTS };
constexpr int SPLIT_DEPTH = 32, CHUNKS = SPLIT_DEPTH / CHUNK_DEPTH;
constexpr float SPLIT_SCALE = 0x1p24F;

/* SPLIT_DEPTH columns of a tile's rows. Of complex rows, it has the real parts of 8, then their
   imaginary parts, and so on. One thread thus gets all four products of two numbers. */
struct SplitSlab {
    Chunk parts[SPLIT_PARTS][CHUNKS];

    /* Fills a row of a chunk, for the slab that starts at element (i, j) of v. */
    template <class T>
    FLAG_DEVICE void fill(int chunk, int row, const flag_view &v, FLAG_Dim i, FLAG_Dim j)
    {
        i += row / 8 / PARTS<T> * 8 + row % 8;
        j += chunk * CHUNK_DEPTH;
        float x[CHUNK_DEPTH];
#pragma unroll
        for (int k = 0; k < CHUNK_DEPTH; k++) {
            const float *number = reinterpret_cast<const float *>(&element<T>(v, i, j + k));
            x[k] = i < v.m && j + k < v.n ? number[row / 8 % PARTS<T>] * SPLIT_SCALE : 0.0F;
        }
        const auto take_part = [&](int k) {
            const __nv_bfloat162 part = __floats2bfloat162_rn(x[k], x[k + 1]);
            x[k] -= __low2float(part);
            x[k + 1] -= __high2float(part);
            return reinterpret_cast<const unsigned &>(part);
        };
#pragma unroll
        for (auto &part : parts)
            part[chunk][row] = {take_part(0), take_part(2), take_part(4), take_part(6)};
    }
};

/* The slabs of a tile's two factors */
struct SplitFactors {
    const SplitSlab *a, *b;
};

/* The products of one block, which all have `slabs` slabs. It takes the dynamic shared memory. */
class SplitPipeline
{
public:
    static constexpr int STAGES = 4, AHEAD = STAGES - 1;
    using Stages = SplitSlab[STAGES][2];

    FLAG_DEVICE SplitPipeline(SplitFactors first, int slabs) : slabs(slabs)
    {
        ring().open(1, TILE_WARPS);
        for (int s = 0; s < min(AHEAD, slabs); s++)
            fetch(s, first, s);
    }

    /* sums := a b^T. It fetches the first slabs of the `next` product, unless that is null. There
       must then be AHEAD of them. */
    FLAG_DEVICE void multiply(GroupSums &sums, SplitFactors factors, SplitFactors next)
    {
        const int top = __shfl_sync(~0U, warp() / GROUP_WARPS * GROUP_ROWS, 0);
        GroupSums large, small;
        sums = {};
#pragma unroll 1
        for (int s = 0; s < slabs; s++, turn++) {
            const SplitSlab *stage = shared_as<Stages>()[turn % STAGES];
            const unsigned a = operand_at(stage[0].parts[0][0] + top);
            const unsigned b = operand_at(stage[1].parts[0][0]);
            ring().await_filled(turn);
#pragma unroll
            for (int k = 0; k < CHUNKS; k += GROUP_DEPTH / CHUNK_DEPTH) {
                const auto step = [&](GroupSums &to, Part of_a, Part of_b, bool adds) {
                    to.step(a + (of_a * CHUNKS + k) * LARGE_TILE,
                            b + (of_b * CHUNKS + k) * LARGE_TILE, adds);
                };
                queue_steps([&] { step(large, HIGH, HIGH, false); });
                queue_steps([&] {
                    step(small, HIGH, LOW, s > 0 || k > 0);
                    step(small, LOW, HIGH, true);
                    step(small, MIDDLE, MIDDLE, true);
                    step(small, HIGH, MIDDLE, true);
                    step(small, MIDDLE, HIGH, true);
                });
                large.await<1>();
                if (k == 0 && turn > 0 && lane() == 0)
                    ring().release(turn - 1);
                sums.add(large);
            }
            const bool is_next = s + AHEAD >= slabs;
            fetch(turn + AHEAD, is_next ? next : factors, s + AHEAD - (is_next ? slabs : 0));
        }
        small.await<0>();
        sums.add(small);
#pragma unroll
        for (float &sum : sums.at)
            sum *= 1 / (SPLIT_SCALE * SPLIT_SCALE);
    }

private:
    const int slabs;
    unsigned turn = 0;

    FLAG_DEVICE static Ring<STAGES> &ring()
    {
        __shared__ struct alignas(128) : Ring<STAGES> {
        } padded; /* which aligns the stages behind it */
        return padded;
    }

    FLAG_DEVICE static void fetch(unsigned turn, SplitFactors from, int s)
    {
        if (threadIdx.x == 0 && from.a != nullptr)
            ring().fill_in_bulk(turn, shared_as<Stages>()[turn % STAGES], from.a + s, from.b + s);
        __syncwarp();
    }
};

} // namespace flag
