/* The product q of the matrix with a vector that has an element for each column.

   Each block has only a part of each sum in q. The parts go to one block for each row, which sends
   the whole sum to all. The column b after the pivot column goes the same way. */
#pragma once

#include "mail.cuh"
#include "tile.cuh"

namespace flag::one_stage
{

/* After the block group's other mailboxes come a vector of parts of q from each block, and then b.
   One set suffices, since a block needs the sums of a step before it sends again. */
template <class T>
struct Parts {
    const Layout &layout;
    Mail<T> &mail;

    FLAG_DEVICE T *box(int vector, int i) const
    {
        return reinterpret_cast<T *>(&mail + 1) + unsigned(vector * layout.rows + i);
    }

    FLAG_DEVICE void send(int step, int vector, int i, T part) const
    {
        Letter<T>::send(box(vector, i), part, ~step & 1);
    }

    /* The block group's warps share out the rows from `from` to m - 1, with some lanes for each.
       Loads beyond the last row or vector take that one, since conditions would keep them apart. */
    FLAG_DEVICE void add_and_publish(int step, int warp_in_all, int from, int m) const
    {
        constexpr int EACH = 8;
        const int blocks = layout.blocks, shift = 32 - __clz(unsigned(blocks - 1) / EACH);
        const int height = WARP >> shift, first = (lane() << shift) / WARP * EACH;
        const int stride = layout.threads / WARP * blocks * height;
        for (int top = from + warp_in_all * height; top < m; top += stride) {
            const int i = top + (lane() & (height - 1));
            T values[EACH + 1];
            receive(
                values, ~step & 1, [](int) { return true; },
                [&](int k) {
                    return box(k < EACH ? min(first + k, blocks) : blocks, min(i, m - 1));
                });
            const auto part = [&](int k) { return first + k < blocks ? values[k] : T{}; };
            const T sum = sum_of_lanes(tree_sum<EACH>(part), height);
            if (i < m && first == 0)
                mail.publish(step, i, {sum, values[EACH]});
        }
    }
};

/* In shared memory. A barrier lies between multiplying and the rest. */
template <class S>
struct RowResults {
    using T = typename S::T;

    T b[S::ROWS], q[S::WARPS * S::TILE_ROWS]; /* for each row of warps, a part from each group */

    /* One pass over the panels after the pivot column j. add(start, c) gives a function of
       (sum, x, r) that adds the term of the element x, which it may update first. */
    template <class Add>
    FLAG_DEVICE void multiply(Tile<S> &tile, int j, Add add)
    {
        const Place<S> &place = tile.place;
        T sums[S::R] = {};
        tile.each_panel(j + 1, [&](auto start, auto at) {
#pragma unroll
            for (int c = 0; c < S::W; c++) {
                const auto add_in_column = add(start, c);
#pragma unroll
                for (int r = 0; r < S::R; r++)
                    sums[r] = add_in_column(sums[r], at(r, c), r);
            }
            if (start.column <= j + 1)
                with_constant<S::W>(j + 1, [&](int c) {
#pragma unroll
                    for (int r = 0; r < S::R; r++)
                        b[place.row(r)] = at(r, c);
                });
        });
        T *const parts = q + (place.row_warp * place.layout.groups + place.group) * S::TILE_ROWS;
#pragma unroll
        for (int r = 0; r < S::R; r++)
            parts[r * WARP + place.thread % WARP] = sums[r];
    }

    /* All threads call this, for the rows from `from` to m - 1. */
    FLAG_DEVICE void send(const Place<S> &place, Mail<T> &mail, int j, int from, int m) const
    {
        if (place.is_alone())
            return;
        const Layout &layout = place.layout;
        const Parts<T> parts = {layout, mail};
        const auto has_b = [&](int l) {
            return unsigned(j + 1 - place.column(l)) < layout.groups * S::W;
        };
        const bool sends_b = has_b(0) || has_b(layout.columns - layout.groups * S::W);
        for (int i = place.thread; i < m; i += layout.threads) {
            if (i >= from)
                parts.send(j, place.rank, i, part(layout, i));
            if (i >= from && sends_b)
                parts.send(j, layout.blocks, i, b[i]);
        }
        parts.add_and_publish(j, place.warp * layout.blocks + place.rank, from, m);
    }

    /* q_and_b[k] := those of row(k), if that is one of these rows. */
    template <int N, class Row>
    FLAG_DEVICE void gather(const Place<S> &place, const Mail<T> &mail, int j, int from, int m,
                            Pair<T> (&q_and_b)[N], Row row) const
    {
        if (!place.is_alone())
            return mail.gather(q_and_b, j, from, m, row);
#pragma unroll
        for (int k = 0; k < N; k++)
            if (!S::IS_BLOCK_GROUP || row(k) < m)
                q_and_b[k] = {part(place.layout, row(k)), b[row(k)]};
    }

private:
    /* The block's part of q */
    FLAG_DEVICE T part(const Layout &layout, int i) const
    {
        constexpr int MOST_GROUPS = S::IS_BLOCK_GROUP ? S::WARPS / 2 : S::WARPS;
        const int start =
            S::IS_BLOCK_GROUP ? (i & -S::TILE_ROWS) * layout.groups + (i & (S::TILE_ROWS - 1)) : i;
        return strided_sum<MOST_GROUPS, S::TILE_ROWS>(q + start, layout.groups);
    }
};

/* What launch.cuh asks of a reduction that sends Parts, but for its kernel */
template <template <class> class Memory>
struct ByParts {
    template <class S>
    using Shared = Memory<S>;

    template <class T>
    static int mail_bytes(const Layout &layout)
    {
        return sizeof(Mail<T>) + (layout.blocks + 1) * layout.rows * sizeof(T);
    }
};

} // namespace flag::one_stage
