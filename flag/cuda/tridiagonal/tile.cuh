/* The part of a batch of tridiagonal systems that one block has in shared memory: some rows of some
   members, with one right-hand side. All threads move it, in the order of global memory. */
#pragma once

#include <cuda_pipeline_primitives.h>

#include "cuda/batch/report.cuh"
#include "cuda/common/divisor.cuh"
#include "cuda/common/launch.cuh"

namespace flag
{

/* An equation in shared memory */
enum { LOWER, DIAGONAL, UPPER, SIDE, TERMS };

/* What a block asks for, so that four fit on a multiprocessor of an H100. */
constexpr size_t USUAL_TILE_BYTES = 50 << 10;

struct Tiles {
    flag_view terms[TERMS], x;
    FLAG_Dim count;
    int members, rows;       /* of a tile */
    unsigned groups, chunks; /* the tiles across the members, and along each */
    bool are_interleaved, have_same_strides;
    Divisor by_inner;
    Report report;

    FLAG_Dim blocks() const
    {
        return FLAG_Dim(groups) * chunks * x.n;
    }
};

/* This block's. */
struct Tile {
    const Tiles &all;
    FLAG_Dim column, member, chunk; /* the first member */
    int members;

    FLAG_DEVICE explicit Tile(const Tiles &all) : all(all)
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

    /* Puts the terms of row i of member g at place(g, i). Rows of the identity follow the last. It
       ends with a barrier. */
    template <class T, class Place>
    FLAG_DEVICE void load(Place place) const
    {
        const FLAG_Dim top = chunk * all.rows;
        const T *corners[TERMS];
        int ends[TERMS];
#pragma unroll
        for (int q = 0; q < TERMS; q++) {
            const FLAG_Dim first = top - (q == LOWER);
            corners[q] = corner_in<T>(all.terms[q], first, q == SIDE ? column : 0);
            ends[q] = flag_max(0, flag_min(all.terms[q].m - first, all.rows));
        }
        const int first_lower = top == 0;
        const auto fetch = [&](auto strides_of) {
            for_each_row([&](unsigned g, unsigned i) {
                T *row = place(g, i);
#pragma unroll
                for (int q = 0; q < TERMS; q++) {
                    const FLAG_Dim offset = strides_of(q).rs * i + strides_of(q).ms * g;
                    if (int(i) < ends[q] && (q != LOWER || int(i) >= first_lower))
                        __pipeline_memcpy_async(row + q, corners[q] + offset, sizeof(T));
                    else
                        row[q] = make<T>(q == DIAGONAL);
                }
            });
        };
        if (all.have_same_strides)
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

inline bool is_interleaved(const flag_view &x)
{
    return flag_is_batch(x) && x.ms < x.rs;
}

/* For an OP_TRIDIAGONAL. Where several blocks serve a member, its status is cleared beforehand. */
inline FLAG_Error cut_into_tiles(flag_device *device, const flag_op &op, int members, int rows,
                                 Tiles &tiles)
{
    const flag_view terms[] = {op.alpha.stored, op.a, op.beta.stored,
                               op.b.data != nullptr ? op.b : op.c};
    tiles.have_same_strides = true;
    for (int q = 0; q < TERMS; q++) {
        tiles.terms[q] = terms[q].data != nullptr ? terms[q] : flag_view{};
        tiles.have_same_strides &= terms[q].rs == op.c.rs && terms[q].ms == op.c.ms;
    }
    tiles.x = op.c;
    tiles.count = flag_member_count(op.c);
    tiles.members = flag_min(members, tiles.count);
    tiles.rows = rows;
    tiles.groups = pieces(tiles.count, tiles.members);
    tiles.chunks = pieces(op.c.m, rows);
    tiles.are_interleaved = is_interleaved(op.c);
    tiles.by_inner = Divisor(tiles.are_interleaved ? tiles.members : rows);
    tiles.report = report_of(device, op);
    if (!tiles.report.restarts || tiles.blocks() == tiles.groups)
        return FLAG_SUCCESS;
    tiles.report.restarts = false;
    return flag_gpu_check(device, cudaMemsetAsync(op.failures, 0, tiles.count * sizeof *op.failures,
                                                  flag_gpu_of(device)->stream));
}

} // namespace flag
