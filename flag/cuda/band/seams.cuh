/* Taking neighbouring stretches of one band side by side, with a block for each.

   All that a stretch needs from those before it is its first rows, as their steps leave them: the
   seam. In most bands that hardly depends on columns far back. So every block first takes its
   stretch as if the band began there, and publishes the seam that this gives the next one. In each
   later round, a block that has got a new seam starts again from it, and publishes its own if that
   no longer agrees with the last. A grid barrier ends a round. When one passes without news, all
   seams fit, and only then may the operands be overwritten. Round r settles stretch r at the
   latest, so a band that never forgets takes as many steps as it does in one block.

   A difference that is let pass is a backward error in that element of the operand. So it is held
   to the bound that the rounding errors of the steps have anyway, under any scaling. */
#pragma once

#include <cooperative_groups.h>

#include <cfloat>

#include "cuda/batch/scalars.cuh"
#include "stretch.cuh"

namespace flag
{

constexpr int MOST_STRETCHES = 256;

/* It lies in the workspace, and is followed by two seams for each block, which it uses in turn. */
struct alignas(16) Meeting {
    unsigned long long fault;    /* inverted, so that it starts as zero and the largest wins */
    int news[2][MOST_STRETCHES]; /* by the round's parity: which seam is new, from 1, or 0 */
};

/* The most blocks that can meet with seams of that size. */
inline FLAG_Dim most_meeting(const flag_device *device, FLAG_Dim seam_bytes)
{
    return flag_min(flag_min(flag_gpu_of(device)->has.multiprocessors, MOST_STRETCHES),
                    (GPU_WORKSPACE_BYTES - sizeof(Meeting)) / flag_max(2 * seam_bytes, 1));
}

/* The steps of a stretch, among n for so many blocks, if it takes `memory` to forget a seam. */
inline FLAG_Dim steps_to_share(FLAG_Dim n, FLAG_Dim blocks, FLAG_Dim memory)
{
    constexpr int FEWEST_STRETCHES = 3;
    return n < FEWEST_STRETCHES * memory ? n : flag_max(memory, pieces(n, blocks));
}

/* The blocks that share such stretches. No seam may `reach` across one. */
inline FLAG_Dim sharing_blocks(FLAG_Dim n, FLAG_Dim most, FLAG_Dim steps, FLAG_Dim reach)
{
    return steps >= reach && n > 2 * steps ? flag_min(most, pieces(n, steps)) : 1;
}

template <class T>
constexpr Real<T> EPSILON = is_single<T> ? FLT_EPSILON : DBL_EPSILON;

/* The bound on the rounding errors in x, which is in row i of a seam: a few epsilons of |L| |U|.
   Step t, from `first` on, has subtracted a multiple of u(t), after an exchange if there are
   `pivots`. */
template <class T, class U>
FLAG_DEVICE Real<T> rounding_bound(const Stretch<T> &a, const flag_view *pivots, T x, int i,
                                   int first, int most_terms, U u)
{
    constexpr int MOST_ROUNDINGS = 32;
    Real<T> sum = size_of(x);
#pragma unroll 4
    for (int t = a.steps - 1; t >= first; t--) {
        if (i - t <= a.below)
            sum += size_of(a.at(i, t)) * size_of(u(t));
        if (pivots != nullptr && i == t + element<int32_t>(*pivots, a.left + t, 0))
            i = t;
    }
    return min(most_terms + 1, MOST_ROUNDINGS) * EPSILON<T> * sum;
}

/* The Work has the stretch `a`, and these. The block calls the first two together.
   - load() puts the operand in shared memory, and run() takes the steps on it.
   - width() is the number of a seam's columns.
   - seam(top, i, j) points to that element of the seam which starts in row `top`, or is null.
   - allowance(i, j) is how far it may be off, in the last seam. */
template <class T, class Work>
struct Seams {
    Work &work;
    Meeting *meeting; /* or null, if the block is on its own */

    /* The grid calls this. Returns whether so many rounds were enough. It may start anew at once
       after an even number. */
    FLAG_DEVICE bool settle(bool is_last, int rounds = INT_MAX) const
    {
        for (int round = 0, given = 0, published = 0; round < rounds; round++) {
            bool has_news = false;
            if (work.a.steps > 0 && (round == 0 || given != 0)) {
                work.load();
                if (given != 0)
                    take(seam(blockIdx.x - 1, given));
                work.run();
                has_news = !is_last && (round == 0 || differs_from(seam(blockIdx.x, published)));
            }
            if (meeting == nullptr)
                return true;
            if (has_news) {
                published = published == 1 ? 2 : 1;
                give(seam(blockIdx.x, published));
            }
            int *const news = meeting->news[round % 2];
            if (threadIdx.x == 0)
                news[blockIdx.x] = has_news ? published : 0;
            cooperative_groups::this_grid().sync();
            given = blockIdx.x > 0 ? news[blockIdx.x - 1] : 0;
            if (!__syncthreads_or(threadIdx.x < gridDim.x && news[threadIdx.x] != 0))
                return true;
        }
        return false;
    }

private:
    FLAG_DEVICE T *seam(int block, int which) const
    {
        return reinterpret_cast<T *>(meeting + 1) +
               (2 * block + which - 1) * work.a.below * work.width();
    }

    /* Calls f(e, x, i, j) for element e, which is x, of the seam that starts in row `top`. */
    template <class F>
    FLAG_DEVICE void for_each(int top, F f) const
    {
        for (int e = threadIdx.x; e < work.a.below * work.width(); e += blockDim.x) {
            const int i = e % work.a.below, j = e / work.a.below;
            if (T *const x = work.seam(top, i, j); x != nullptr && top + i < work.a.rows)
                f(e, *x, i, j);
        }
    }

    FLAG_DEVICE void take(const T *from) const
    {
        for_each(0, [&](int e, T &x, int, int) { x = from[e]; });
        __syncthreads();
    }

    FLAG_DEVICE void give(T *to) const
    {
        for_each(work.a.steps, [&](int e, T x, int, int) { to[e] = x; });
    }

    FLAG_DEVICE bool differs_from(const T *old) const
    {
        bool differs = false;
        for_each(work.a.steps, [&](int e, T x, int i, int j) {
            const T y = old[e];
            if (differs || is_zero(x - y) || (!is_finite(x) && !is_finite(y)))
                return;
            const Real<T> allowed = work.allowance(i, j);
            differs = !(size_of(x - y) <= allowed && isfinite(allowed));
        });
        return __syncthreads_or(differs);
    }
};

} // namespace flag
