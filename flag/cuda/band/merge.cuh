/* The merges of band_partitioned.h, by one block of threads.

   The block row that a run has come to stays in registers. The next one enters a row at a time: its
   A is triangular, so its row k is the head of reflector k and meets no other. The w rows in
   registers are the tail of every reflector, and so no register is ever chosen by an index. The
   registers of a multiprocessor thus bound the width.

   A thread group within a warp holds column j of each of the four block columns. The group of
   column k makes reflector k and puts it in shared memory. Two places take turns, so one barrier
   for each step is enough. */
#pragma once

#include "backend/band_partitioned.h"
#include "cuda/common/launch.cuh"
#include "cuda/common/reflector.cuh"

namespace flag
{

constexpr int MOST_SHARERS = 8;

/* The rows of a column that one lane holds. */
template <class W>
constexpr int HELD = WIDEST_PARTITION / MOST_SHARERS / PARTS<W>;

template <class W>
constexpr int MOST_MERGE_THREADS = HELD<W> *MOST_SHARERS *MOST_SHARERS;

template <class W>
__host__ __device__ constexpr int sharer_count(int width)
{
    return width <= 2 * HELD<W> ? 2 : width <= 4 * HELD<W> ? 4 : MOST_SHARERS;
}

template <class W>
constexpr int merge_threads(int width)
{
    return pieces(width * sharer_count<W>(width), WARP) * WARP;
}

/* A thread's place. The last warp may have thread groups beyond the width. */
template <class W>
struct Sharers {
    const int width, sides, size, number, member;

    FLAG_DEVICE explicit Sharers(const flag_level &level)
        : width(level.width), sides(level.b.n), size(sharer_count<W>(width)),
          number(threadIdx.x / size), member(threadIdx.x % size)
    {
    }

    /* Where this lane's element r lies along the thread group's column or row. */
    FLAG_DEVICE int place(int r) const
    {
        return r * size + member;
    }

    FLAG_DEVICE bool holds(int r) const
    {
        return number < width && place(r) < width;
    }

    /* Gives every lane the same sums over its thread group. */
    template <class V, int COUNT>
    FLAG_DEVICE void add_up(V (&terms)[COUNT]) const
    {
#pragma unroll
        for (int distance = 1; distance < MOST_SHARERS; distance *= 2)
            if (distance < size)
#pragma unroll
                for (V &term : terms)
                    term = term + from_lane(term, lane() ^ distance);
    }
};

/* Rows that follow each other at a distance of `pitch`. */
template <class W>
struct Rows {
    W *data;
    int pitch;

    FLAG_DEVICE W &operator()(int i, int j) const
    {
        return data[i * pitch + j];
    }
};

template <class W>
struct SharedReflector {
    W tail[HELD<W>][MOST_SHARERS], conj_tau;
};

template <class W>
class Window
{
    /* The columns of a top row, in their order. */
    enum Group { OWN, NEXT, SIDES, FIRST, GROUPS };

    const Sharers<W> &sharers;
    SharedReflector<W> *const places;
    int turn = 0;
    W held[GROUPS][HELD<W>];

    /* The thread group's column of a block column, if it is before the end of the rows. Otherwise
       negative. */
    FLAG_DEVICE int column(int group, int end) const
    {
        const int j = group == FIRST ? 2 * sharers.width + sharers.sides : group * sharers.width;
        return sharers.number < (group == SIDES ? sharers.sides : sharers.width) && j < end
                   ? j + sharers.number
                   : -1;
    }

    FLAG_DEVICE W read(Rows<W> rows, int k, int group) const
    {
        const int j = column(group, rows.pitch);
        return j >= 0 ? rows(k, j) : W{};
    }

    FLAG_DEVICE void write(Rows<W> rows, int k, const W (&row)[GROUPS]) const
    {
#pragma unroll
        for (int group = 0; group < GROUPS; group++)
            if (const int j = column(group, rows.pitch); j >= 0 && sharers.member == 0)
                rows(k, j) = row[group];
    }

    /* By the whole warp of thread group k. Its other groups take the same steps on their own
       columns. */
    FLAG_DEVICE void make_reflector(int k, W head, SharedReflector<W> &reflector) const
    {
        W alpha = head, x[HELD<W>];
#pragma unroll
        for (int r = 0; r < HELD<W>; r++)
            x[r] = held[OWN][r];

        double squares[1];
        for (int exponent = 0;;) {
            double halves[2] = {};
#pragma unroll
            for (int r = 0; r < HELD<W>; r++)
                halves[r % 2] += square(x[r]);
            squares[0] = halves[0] + halves[1];
            sharers.add_up(squares);
            const double total = from_lane(square(alpha) + squares[0], k * sharers.size % WARP);
            const int better = better_exponent<W>(exponent, total, false);
            if (better == exponent)
                break;
            exponent = better;
            alpha = raised(head, exponent);
#pragma unroll
            for (int r = 0; r < HELD<W>; r++)
                x[r] = raised(held[OWN][r], exponent);
        }

        const Reflector<W> h(alpha, squares[0]);
        if (sharers.number == k) {
#pragma unroll
            for (int r = 0; r < HELD<W>; r++)
                reflector.tail[r][sharers.member] = x[r] * h.scale;
            if (sharers.member == 0)
                reflector.conj_tau = conj_if(true, h.tau);
        }
    }

    /* Reflects column k of OWN into the head. Rounding errors stay behind, and are never read. */
    FLAG_DEVICE void eliminate(int k, W (&head)[GROUPS])
    {
        SharedReflector<W> &reflector = places[turn ^= 1];
        if (warp() == k * sharers.size / WARP)
            make_reflector(k, head[OWN], reflector);
        __syncthreads();

        W v[HELD<W>], products[GROUPS] = {};
#pragma unroll
        for (int r = 0; r < HELD<W>; r++) {
            v[r] = reflector.tail[r][sharers.member];
#pragma unroll
            for (int group = 0; group < GROUPS; group++)
                products[group] = plus_dot(products[group], v[r], held[group][r]);
        }
        sharers.add_up(products);
#pragma unroll
        for (int group = 0; group < GROUPS; group++) {
            const W share = reflector.conj_tau * (head[group] + products[group]);
            head[group] = head[group] - share;
#pragma unroll
            for (int r = 0; r < HELD<W>; r++)
                held[group][r] = less_multiple(held[group][r], v[r], share);
        }
    }

    /* Takes the rows out one by one as the heads, so that OWN comes out triangular. */
    FLAG_DEVICE void drain(Rows<W> out)
    {
        for (int k = 0; k < sharers.width; k++) {
            W head[GROUPS] = {};
#pragma unroll
            for (int r = 0; r < HELD<W>; r++)
#pragma unroll
                for (int group = 0; group < GROUPS; group++) {
                    const bool leaves = sharers.place(r) == k;
                    head[group] = leaves ? held[group][r] : head[group];
                    held[group][r] = leaves ? W{} : held[group][r];
                }
            sharers.add_up(head);
            eliminate(k, head);
            write(out, k, head);
        }
    }

public:
    /* Starts a run with the block row [A B b]. There are two `places`. */
    FLAG_DEVICE Window(const Sharers<W> &sharers, SharedReflector<W> *places, Rows<W> in)
        : sharers(sharers), places(places)
    {
#pragma unroll
        for (int r = 0; r < HELD<W>; r++) {
            const int k = sharers.place(r);
            held[FIRST][r] = sharers.holds(r) ? read(in, k, OWN) : W{};
            held[OWN][r] = sharers.holds(r) ? read(in, k, NEXT) : W{};
            held[SIDES][r] = sharers.holds(r) ? read(in, k, SIDES) : W{};
            held[NEXT][r] = W{};
        }
    }

    /* Merges the next block row. The top rows are dropped if `top` has a pitch of 0. */
    FLAG_DEVICE void merge(Rows<W> in, Rows<W> top)
    {
        for (int k = 0; k < sharers.width; k++) {
            W head[GROUPS] = {read(in, k, OWN), read(in, k, NEXT), read(in, k, SIDES), W{}};
            eliminate(k, head);
            write(top, k, head);
        }
#pragma unroll
        for (int r = 0; r < HELD<W>; r++) {
            held[OWN][r] = held[NEXT][r];
            held[NEXT][r] = W{};
        }
    }

    /* Ends a run with a block row of the next level. */
    FLAG_DEVICE void hand_on(Rows<W> out)
    {
#pragma unroll
        for (int r = 0; r < HELD<W>; r++) {
            held[NEXT][r] = held[OWN][r];
            held[OWN][r] = held[FIRST][r];
        }
        drain(out);
    }

    /* Ends the last level with the top rows of A + B. */
    FLAG_DEVICE void close(Rows<W> top)
    {
#pragma unroll
        for (int r = 0; r < HELD<W>; r++) {
            held[OWN][r] = held[OWN][r] + held[FIRST][r];
            held[FIRST][r] = W{};
        }
        drain(top);
    }
};

} // namespace flag
