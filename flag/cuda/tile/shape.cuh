/* The shapes of the tiled kernels. */
#pragma once

#include "cuda/common/launch.cuh"

namespace flag
{

constexpr int TILE_WARPS = 8;
constexpr int TILE_THREADS = TILE_WARPS * WARP;

/* A tile is solved or factored in panels of this width, and a warp owns this many rows of it. */
constexpr int PANEL = 16;

/* A block of threads works on a tile of SIZE x SIZE elements. GPUs before Hopper, and
   FLAG_KERNELS_PORTABLE, take tiles of half the side. The large shape fills a Hopper
   multiprocessor: its registers with sums, and its shared memory with a tile and a triangle. A
   complex tile has half the side, which gives the same work for each byte loaded. */
template <class Element, bool IS_LARGE>
struct Tile {
    using T = Element;
    using W = Wide<T>;
    static constexpr bool LARGE = IS_LARGE;
    static constexpr int SIZE = LARGE_TILE / (LARGE ? 1 : 2) / (is_complex<T> ? 2 : 1);
    static constexpr int PANELS = SIZE / PANEL;

    /* A product passes through shared memory in slabs of this depth, STAGES of them at a time. */
    static constexpr int SLAB = LARGE && is_complex<T> ? 32 : 16;
    static constexpr int STAGES = LARGE && !is_complex<T> ? 4 : 3;
};

/* The large shape has no code for older GPUs, which never launch it. */
template <class Shape>
constexpr bool is_compiled = IS_HOPPER || !Shape::LARGE;

/* Calls f with the Tile for a type on this device, or with the small one if that is asked for. */
template <class F>
auto with_tile(const flag_device *device, FLAG_Datatype type, F f, bool small = false)
{
    const bool large = flag_gpu_runs_as_hopper(device) && !small;
    return with_type(type, [&](auto t) {
        return large ? f(Tile<decltype(t), true>{}) : f(Tile<decltype(t), false>{});
    });
}

/* The part of a matrix that starts at a tile's corner. `m` and `n` are what exists of it there. */
template <class T>
struct Window {
    T *data;
    FLAG_Dim rs, cs;
    int m, n;

    FLAG_DEVICE T &operator()(int i, int j) const
    {
        T *address = data + i * rs + j * cs;
        __builtin_assume(__isGlobal(address));
        return *address;
    }
    FLAG_DEVICE bool holds(int i, int j) const
    {
        return i < m && j < n;
    }
    FLAG_DEVICE Window from(int i, int j) const
    {
        return {&(*this)(i, j), rs, cs, m - i, n - j};
    }
    FLAG_DEVICE bool runs_along_rows() const
    {
        return llabs(cs) < llabs(rs);
    }
};

/* Tile (i, j) of a view. */
template <class Shape>
FLAG_DEVICE Window<typename Shape::T> tile_of(const flag_view &v, FLAG_Dim i, FLAG_Dim j)
{
    constexpr int SIZE = Shape::SIZE;
    return {&element<typename Shape::T>(v, i * SIZE, j * SIZE), v.rs, v.cs,
            int(flag_min(SIZE, v.m - i * SIZE)), int(flag_min(SIZE, v.n - j * SIZE))};
}

} // namespace flag
