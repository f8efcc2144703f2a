/* The part of a batch of narrow band systems that one block has in shared memory: a tile of some
   equations of some members, with one right-hand side. An equation is its terms on K diagonals on
   either side of the main one, and then that side. All threads move a tile, in the order of X. */
#pragma once

#include <cuda_pipeline_primitives.h>

#include "cuda/batch/report.cuh"
#include "cuda/common/divisor.cuh"
#include "cuda/common/launch.cuh"

namespace flag
{

/* What a block asks for, so that four fit on a multiprocessor of an H100. */
constexpr size_t USUAL_TILE_BYTES = 50 << 10;

inline bool is_interleaved(const flag_view &x)
{
    return flag_is_batch(x) && x.ms < x.rs;
}

/* The diagonal of an OP_TRIDIAGONAL or an OP_SOLVE at an offset, as a column. It may be empty. */
inline flag_view diagonal_of(const flag_op &op, int offset)
{
    if (op.kind == OP_TRIDIAGONAL)
        return offset < 0 ? op.alpha.stored : offset > 0 ? op.beta.stored : op.a;
    const FLAG_Dim n = -offset <= op.kl && offset <= op.ku ? op.a.m - abs(offset) : 0;
    return flag_diagonal(flag_block(op.a, flag_max(-offset, 0), flag_max(offset, 0), n, n));
}

template <int K>
struct Tiles {
    static constexpr int TERMS = 2 * K + 2, SIDE = TERMS - 1;

    flag_view terms[TERMS], x;
    FLAG_Dim count;
    int members, rows;       /* of a tile */
    unsigned groups, chunks; /* the blocks across the members, and along each */
    bool are_interleaved, have_same_strides = true;
    Divisor by_inner;
    Report report;

    Tiles(const flag_device *device, const flag_op &op, int most_members, int rows, int chunks)
        : x(op.c), count(flag_member_count(x)), members(flag_min(most_members, count)), rows(rows),
          groups(pieces(count, members)), chunks(chunks), are_interleaved(is_interleaved(x)),
          by_inner(are_interleaved ? members : rows), report(report_of(device, op))
    {
        for (int q = 0; q < TERMS; q++) {
            const flag_view v = q < SIDE ? diagonal_of(op, q - K) : op.b.data != nullptr ? op.b : x;
            terms[q] = v.data != nullptr ? v : flag_view{};
            have_same_strides &= v.rs == x.rs && v.ms == x.ms;
        }
    }

    FLAG_Dim blocks() const
    {
        return FLAG_Dim(groups) * chunks * x.n;
    }

    /* Where several blocks serve a member, none of them can clear its status. */
    FLAG_Error restart(flag_device *device)
    {
        if (!report.restarts || blocks() == groups)
            return FLAG_SUCCESS;
        report.restarts = false;
        return flag_gpu_check(device, cudaMemsetAsync(report.kept, 0, count * sizeof *report.kept,
                                                      flag_gpu_of(device)->stream));
    }
};

/* This block's. */
template <int K>
struct Tile {
    static constexpr int TERMS = Tiles<K>::TERMS, SIDE = Tiles<K>::SIDE;

    const Tiles<K> &all;
    FLAG_Dim column, member, chunk; /* the first member */
    int members;

    FLAG_DEVICE explicit Tile(const Tiles<K> &all) : all(all)
    {
        const unsigned rest = blockIdx.x / all.groups, side = rest / all.chunks;
        column = side;
        chunk = rest - side * all.chunks;
        member = FLAG_Dim(blockIdx.x - rest * all.groups) * all.members;
        members = flag_min(all.members, all.count - member);
    }

    /* Calls f(g, i) for this thread's share of the rows i of the members g. */
    template <class F>
    FLAG_DEVICE void for_each_row(F f) const
    {
        const int inner = all.are_interleaved ? all.members : all.rows;
#pragma unroll 1
        for (int e = threadIdx.x; e < all.members * all.rows; e += blockDim.x) {
            const int y = all.by_inner.into(e), x = e - y * inner;
            const int g = all.are_interleaved ? x : y;
            if (g < members)
                f(g, all.are_interleaved ? y : x);
        }
    }

    template <class T>
    FLAG_DEVICE T *corner_in(const flag_view &v, FLAG_Dim top, FLAG_Dim j) const
    {
        return static_cast<T *>(v.data) + (top * v.rs + j * v.cs + member * v.ms);
    }

    /* Puts equation i of member g at place(g, i). Rows of the identity follow the last. It ends
       with a barrier. */
    template <class T, class Place>
    FLAG_DEVICE void load(Place place) const
    {
        const FLAG_Dim top = chunk * all.rows;
        const T *corners[TERMS];
        int ends[TERMS];
#pragma unroll
        for (int q = 0; q < TERMS; q++) {
            const FLAG_Dim first = top - max(K - q, 0);
            corners[q] = corner_in<T>(all.terms[q], first, q == SIDE ? column : 0);
            ends[q] = flag_max(0, flag_min(all.terms[q].m - first, all.rows));
        }
        const int near_top = flag_min(top, K);
        const auto fetch = [&](auto strides_of) {
            for_each_row([&](unsigned g, unsigned i) {
                T *row = place(g, i);
#pragma unroll
                for (int q = 0; q < TERMS; q++) {
                    const FLAG_Dim offset = strides_of(q).rs * i + strides_of(q).ms * g;
                    if (int(i) < ends[q] && (q >= K || near_top + int(i) >= K - q))
                        __pipeline_memcpy_async(row + q, corners[q] + offset, sizeof(T));
                    else
                        row[q] = make<T>(q == K);
                }
            });
        };
        if (K == 1 && all.have_same_strides)
            fetch([&](int) -> const flag_view & { return all.x; });
        else
            fetch([&](int q) -> const flag_view & { return all.terms[q]; });
        __pipeline_commit();
        __pipeline_wait_prior(0);
        __syncthreads();
    }

    template <class T>
    FLAG_DEVICE T term(const T *row, int q) const
    {
        return conj_if(all.terms[q].conj, row[q]);
    }

    /* Takes each unknown from place(g, i). */
    template <class T, class Place>
    FLAG_DEVICE void store(Place place) const
    {
        const FLAG_Dim top = chunk * all.rows;
        T *corner = corner_in<T>(all.x, top, column);
        const int end = flag_min(all.x.m - top, all.rows);
        for_each_row([&](unsigned g, unsigned i) {
            if (int(i) < end)
                corner[all.x.rs * i + all.x.ms * g] = *place(g, i);
        });
    }

    /* All blocks that find fault with a member find the same. */
    FLAG_DEVICE void report(int g, bool has_failed, FLAG_Dim index) const
    {
        all.report.member(member + g, has_failed ? FLAG_ERROR_SINGULAR : FLAG_SUCCESS, index);
    }
};

} // namespace flag
