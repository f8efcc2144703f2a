/* The slabs of a factor on their way to shared memory, for the blocks of product_tiles.cu. They
   keep the order of their source. Strides are at most MOST_TILED_STRIDE. */
#pragma once

#include "cuda/tile/stream.cuh"

namespace flag::strips
{

constexpr int THREADS = 4 * WARP, SLAB = 16;

/* SIDE rows and SLAB columns of a factor, with zeros beyond it */
template <class T, int SIDE>
struct Strip {
    static constexpr int ROW_PITCH = SLAB + 4, COLUMN_PITCH = padded<T>(SIDE);
    static constexpr int EACH = SIDE * SLAB / THREADS; /* the elements of one thread */
    static constexpr int VECTOR = std::min<int>(EACH, VECTOR_BYTES / sizeof(T));

    alignas(VECTOR_BYTES) T data[std::max(SIDE * ROW_PITCH, SLAB *COLUMN_PITCH)];
};

/* Rows of a, or columns of b, in all members. Its lines consist of whole vectors or have none. */
struct Factor : Lines {
    FLAG_Dim ms;

    explicit Factor(const flag_view &v) : Lines(v), ms(v.ms)
    {
        have_vectors &= (ms | length) * flag_type_size(v.type) % VECTOR_BYTES == 0;
    }
};

/* One thread's share of slab after slab: a place in every few lines. Whether those are rows or
   columns lies in its numbers alone, so that a slab costs few instructions. */
template <class T, int SIDE>
class Reader
{
    using To = Strip<T, SIDE>;

    const T *next;
    int step, slab_step, place, place_step;
    int copies, held; /* what is left of the source from `next` on: across its lines, and along */

    template <int WIDTH>
    FLAG_DEVICE void copy(T *to) const
    {
        const int existing = held > 0 ? copies : 0;
#pragma unroll
        for (int n = 0; n < To::EACH / WIDTH; n++)
            copy_async<WIDTH * sizeof(T)>(to + n * place_step, next + FLAG_Dim(n) * step,
                                          n < existing);
    }

public:
    bool by_rows, has_vectors;

    /* From the slab whose corner is (i, k), with the lines of the source taken as rows or not */
    FLAG_DEVICE Reader(const Factor &source, FLAG_Dim member, bool by_rows, int i, int k)
        : by_rows(by_rows), has_vectors(To::VECTOR > 1 && source.have_vectors)
    {
        const int width = has_vectors ? To::VECTOR : 1, length = by_rows ? SLAB : SIDE;
        const int log_length = by_rows ? __ffs(SLAB) - 1 : __ffs(SIDE) - 1;
        const int within = threadIdx.x * width & (length - 1);
        const int line = threadIdx.x * width >> log_length, apart = THREADS * width >> log_length;
        const int start = (by_rows ? k : i) + within, first = (by_rows ? i : k) + line;
        const int pitch = by_rows ? To::ROW_PITCH : To::COLUMN_PITCH;
        next = static_cast<const T *>(source.data) + member * source.ms + first * source.across +
               start * source.along;
        step = apart * int(source.across);
        slab_step = SLAB * int(by_rows ? source.along : source.across);
        place = line * pitch + within;
        place_step = apart * pitch;
        copies = (source.count - first + apart - 1) >> (__ffs(apart) - 1);
        held = source.length - start;
    }

    FLAG_DEVICE void fetch(To &to)
    {
        has_vectors ? copy<To::VECTOR>(to.data + place) : copy<1>(to.data + place);
        next += slab_step;
        held -= by_rows ? SLAB : 0;
        copies -= by_rows ? 0 : To::EACH / (has_vectors ? To::VECTOR : 1);
    }
};

/* The slab from column k on, by columns, of a diagonal block that is stored in its lower triangle.
   A warp takes 8 x 4 elements at a time, which suits either order. */
template <class T, int SIDE>
FLAG_DEVICE void fetch_mirrored(Strip<T, SIDE> &to, const Window<T> &block, int k)
{
    const int column = warp() * 4 + lane() % 4, j = k + column;
#pragma unroll
    for (int r = 0; r < SIDE; r += 8) {
        const int i = r + lane() / 4;
        copy_async<sizeof(T)>(to.data + i + column * to.COLUMN_PITCH,
                              block.data +
                                  (max(i, j) * unsigned(block.rs) + min(i, j) * unsigned(block.cs)),
                              max(i, j) < block.m);
    }
}

} // namespace flag::strips
