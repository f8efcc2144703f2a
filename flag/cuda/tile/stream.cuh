/* Slabs of an operand whose layout is known at run time alone, and may differ from slab to slab.
   They suit products that wait for memory. Those that wait for the tensor cores use product.cuh. */
#pragma once

#include <algorithm>

#include "cuda/common/async_copy.cuh"
#include "mma.cuh"

namespace flag
{

constexpr int SLAB_DEPTH = 32, VECTOR_BYTES = 16;

/* A matrix as lines, which are its rows if it runs along those, and otherwise its columns. */
struct Lines {
    const void *data;
    FLAG_Dim along, across;
    int length, count;
    bool are_rows, have_vectors, conj;

    Lines() = default;

    explicit Lines(const flag_view &v) : data(v.data), are_rows(runs_along_rows(v)), conj(v.conj)
    {
        const flag_view columns = are_rows ? flag_transposed(v) : v;
        along = columns.rs;
        across = columns.cs;
        length = int(columns.m);
        count = int(columns.n);
        have_vectors = along == 1 && uintptr_t(data) % VECTOR_BYTES == 0 &&
                       across * flag_type_size(v.type) % VECTOR_BYTES == 0;
    }
};

/* Queues a copy of the first `bytes` of a vector, with zeros for the rest. */
FLAG_DEVICE void copy_vector_async(void *to, const void *from, int bytes)
{
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(
                     unsigned(__cvta_generic_to_shared(to))),
                 "l"(from), "r"(bytes));
}

/* SIZE rows and SLAB_DEPTH columns in shared memory, which TILE_THREADS threads fetch. They keep
   the order of their source, and are zero beyond it. */
template <class T, int SIZE>
class AnySlab
{
    static constexpr int ROW_PITCH = SLAB_DEPTH + 4, COLUMN_PITCH = padded<T>(SIZE);
    static constexpr int VECTOR = VECTOR_BYTES / sizeof(T);

    alignas(16) T data[std::max(SIZE * ROW_PITCH, SLAB_DEPTH *COLUMN_PITCH)];

    /* In pieces of WIDTH elements, from element `start` of line `first` on. */
    template <int LENGTH, int COUNT, int PITCH, int WIDTH>
    FLAG_DEVICE void fetch_pieces(const Lines &source, int start, int first)
    {
        constexpr int PER_LINE = LENGTH / WIDTH, APART = TILE_THREADS / PER_LINE;
        static_assert(COUNT % APART == 0);
        const int place = threadIdx.x % PER_LINE * WIDTH,
                  line = threadIdx.x % TILE_THREADS / PER_LINE;
        const int held = source.length - start - place, lines = source.count - first - line;
        const T *from = static_cast<const T *>(source.data) + (first + line) * source.across +
                        (start + place) * (WIDTH > 1 ? 1 : source.along);
        T *const to = data + line * PITCH + place;
        const bool is_whole = start + LENGTH <= source.length && first + COUNT <= source.count;
        if (WIDTH == 1 || is_whole) {
#pragma unroll
            for (int n = 0; n < COUNT; n += APART, from += APART * source.across)
                copy_async<WIDTH * sizeof(T)>(to + n * PITCH, from,
                                              WIDTH > 1 || (held > 0 && n < lines));
        } else {
            const int bytes = max(0, min(held, WIDTH)) * sizeof(T);
#pragma unroll 2
            for (int n = 0; n < COUNT; n += APART, from += APART * source.across)
                copy_vector_async(to + n * PITCH, from, n < lines ? bytes : 0);
        }
    }

    template <int WIDTH>
    FLAG_DEVICE void fetch_pieces(const Lines &source, int i, int k)
    {
        if (source.are_rows)
            fetch_pieces<SLAB_DEPTH, SIZE, ROW_PITCH, WIDTH>(source, k, i);
        else
            fetch_pieces<SIZE, SLAB_DEPTH, COLUMN_PITCH, WIDTH>(source, i, k);
    }

public:
    /* The slab whose corner is (i, k). */
    FLAG_DEVICE void fetch(const Lines &source, int i, int k)
    {
        if (VECTOR > 1 && source.have_vectors)
            fetch_pieces<VECTOR>(source, i, k);
        else
            fetch_pieces<1>(source, i, k);
    }

    /* The same by columns, of a symmetric matrix from its lower triangle. A warp takes 8 x 4
       elements at a time, which suits either order. */
    FLAG_DEVICE void fetch_symmetric(const Lines &source, int top, int k)
    {
        static_assert(4 * TILE_WARPS == SLAB_DEPTH);
        const FLAG_Dim rs = source.are_rows ? source.across : source.along;
        const FLAG_Dim cs = source.are_rows ? source.along : source.across;
        const int column = warp() % TILE_WARPS * 4 + lane() % 4, i = top + lane() / 4,
                  j = k + column;
        const T *stored = static_cast<const T *>(source.data) + i * rs + j * cs;
        const T *mirrored = static_cast<const T *>(source.data) + j * rs + i * cs;
        T *const to = data + lane() / 4 + column * COLUMN_PITCH;
#pragma unroll 4
        for (int r = 0; r < SIZE; r += 8, stored += 8 * rs, mirrored += 8 * cs)
            copy_async<sizeof(T)>(to + r, i + r >= j ? stored : mirrored,
                                  max(i + r, j) < source.count);
    }

    /* A lane's elements: (i, k) counts from row lane / 4 and column lane % 4, as in mma.cuh. */
    struct Reader {
        const T *first;
        int rs, cs;

        FLAG_DEVICE Wide<T> operator()(int i, int k) const
        {
            return widen(first[i * rs + k * cs]);
        }
    };

    FLAG_DEVICE Reader reader(bool by_rows, int i, int k) const
    {
        const int rs = by_rows ? ROW_PITCH : 1, cs = by_rows ? 1 : COLUMN_PITCH;
        return {data + (i + lane() / 4) * rs + (k + lane() % 4) * cs, rs, cs};
    }

    /* The same for the transpose, from its row j on. */
    FLAG_DEVICE Reader transposed_reader(bool by_rows, int j) const
    {
        const int rs = by_rows ? ROW_PITCH : 1, cs = by_rows ? 1 : COLUMN_PITCH;
        return {data + lane() % 4 * rs + (j + lane() / 4) * cs, cs, rs};
    }
};

} // namespace flag
