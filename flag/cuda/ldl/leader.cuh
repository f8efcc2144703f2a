/* The first warp of a panel's block, which chooses the pivots. Its lanes all do the same, and so do
   the leaders of all blocks. It puts off what the next round does not need at once. */
#pragma once

#include "share.cuh"

namespace flag::ldl
{

template <class T, class Group>
class Leader
{
    struct Column {
        Row row;
        Verdict<T> verdict;
        flag_ldl_sizes sizes;
    };

    /* A pivot's row goes to the position of its step, and displaces another to where it was. */
    struct Exchange {
        Row pivot;
        int displaced;
    };

    const Share<T, Group> &share;
    const flag_op &op = share.op;
    Shared<T, Group> &shared = share.shared;
    Group &group;

    Row formed = {0, 0};
    Column first = {};
    T second_diagonal = {};
    Fetched<T> fetched = {};
    int waiting[3] = {}; /* the origins at the positions from the step's on */

    /* The pivot that the last round found, with order 0 if it found none */
    int step = 0, order = 0;
    Exchange exchanges[2] = {};

    int failure = 0;

    /* Gives the origin of the row that is then next. */
    FLAG_DEVICE int take_pivot(Row second)
    {
        const int position = first.row.position;
        const int next = position == step + 1 ? waiting[0] : waiting[1];
        second.position = second.position == step ? position : second.position;
        exchanges[0] = {first.row, waiting[0]};
        exchanges[1] = {second, next};
        return order == 1 || second.position == step + 2 ? next
               : position == step + 2                    ? waiting[0]
                                                         : waiting[2];
    }

    FLAG_DEVICE Round choose(Round round, const Verdict<T> &verdict)
    {
        const double largest = verdict.largest.key != NOWHERE ? size_of(verdict.largest.value) : 0;
        const Column column = {formed, verdict, {size_of(verdict.diagonal), largest}};
        const bool is_first = round.first == Round::NONE;
        const flag_ldl_choice choice =
            choice_after(is_first, op.pivoting, first.sizes, column.sizes);
        const bool replaces = replaces_first(choice);
        const int moved = replaces && !is_first ? round.step : Round::NONE;
        if (replaces)
            first = column;
        second_diagonal = verdict.diagonal;
        step = round.step;
        order = choice == SEARCH_ON ? 0 : choice == TAKE_BOTH ? 2 : 1;
        const int next = take_pivot(formed);
        formed = order == 0 ? Row::of(verdict.largest.key) : Row{step + order, next};
        return {step + order, formed.origin, order == 0 ? first.row.origin : Round::NONE, moved};
    }

    FLAG_DEVICE void invert_pivot() const
    {
        if (order == 2)
            Inverse<T>::pair(op.hermitian, first.verdict.diagonal, first.verdict.largest.value,
                             second_diagonal, shared.inverses + step);
        else if (order == 1)
            shared.inverses[step] = Inverse<T>::single(first.verdict.diagonal);
    }

    FLAG_DEVICE void move_rows() const
    {
#pragma unroll
        for (int k = 0; k < 2; k++) {
            const Exchange &exchange = exchanges[k];
            const bool moves = (k < order) & (lane() == 0);
            if (moves & share.owns(exchange.displaced))
                share.positions[exchange.displaced - share.top] = exchange.pivot.position;
            if (moves & share.owns(exchange.pivot.origin))
                share.positions[exchange.pivot.origin - share.top] = step + k;
        }
    }

    /* Gives the workers their positions, and the row of L. */
    FLAG_DEVICE void prepare(Round round)
    {
        if (lane() == 0)
            invert_pivot();
        move_rows();
        group.complete(fetched, share.owns(round.origin));
#pragma unroll
        for (int k = 0, t = lane(); k < fetched.EACH; k++, t += WARP)
            if (t < fetched.count)
                shared.row_of_w[t] = fetched.of[k];
        __syncwarp();
#pragma unroll
        for (int k = 0; k < fetched.EACH; k += 2) {
            if (k * WARP >= fetched.count)
                break;
            T x[2];
#pragma unroll
            for (int u = 0; u < 2; u++) {
                const int t = min((k + u) * WARP + lane(), fetched.count - 1);
                const Inverse<T> inverse = shared.inverses[t];
                x[u] = inverse.of(fetched.of[k + u], shared.row_of_w[t + inverse.partner]);
            }
#pragma unroll
            for (int u = 0, t = k * WARP + lane(); u < 2; u++, t += WARP)
                if (t < fetched.count)
                    shared.row_of_l[t] = conj_if(op.hermitian, x[u]);
        }
    }

    /* Notes the last pivot, while the workers form a column. */
    FLAG_DEVICE void keep_books()
    {
        if (order == 1 && failure == 0 && flag_ldl_fails(first.sizes))
            failure = share.start + step + 1;
#pragma unroll
        for (int k = 0; k < 2; k++) {
            const int position = exchanges[k].pivot.position, j = share.start + step + k;
            if (k < order && lane() == 0 && position < MOST_COLUMNS)
                shared.origins[position] = exchanges[k].displaced;
            if (k < order && lane() == 0 && group.rank == 0) {
                Matrix<int32_t>(op.a, share.member)(j) = position - step - k;
                Matrix<T>(op.b, share.member)(j) =
                    k + 1 < order ? first.verdict.largest.value : T{};
            }
        }
        __syncwarp();
#pragma unroll
        for (int k = 0; k < 3; k++)
            waiting[k] = shared.origins[min(step + order + k, MOST_COLUMNS - 1)];
    }

    /* Draws its conclusion from a column, and sets the next round. */
    FLAG_DEVICE Round conclude(Round round)
    {
        const Bid<T> of_warp = lane() < blockDim.x / WARP - 1 ? shared.bids[lane()] : Bid<T>{};
        const Verdict<T> own = {of_warp.best_of_warp(), shared.diagonal};
        const Verdict<T> verdict = group.agree(own, share.owns(round.origin));
        const Round next = choose(round, verdict);
        if (lane() == 0) {
            shared.round = next;
            shared.common = conj_if(op.hermitian, verdict.largest.value);
        }
        fetched.count = next.step < share.steps ? next.step : 0;
        if (fetched.count > 0)
            share.with_w([&](const T *w) {
                group.request(fetched, w, next.origin,
                              [&](int t) { return t == next.moved ? share.spare : t; });
            });
        return next;
    }

public:
    FLAG_DEVICE Leader(const Share<T, Group> &share, Group &group) : share(share), group(group)
    {
    }

    /* Gives the column of the first failure, from 1, or else 0. */
    FLAG_DEVICE int run()
    {
        for (Round round = shared.round;;) {
            prepare(round);
            end_phase();
            keep_books();
            if (round.step >= share.steps)
                return failure;
            end_phase();
            round = conclude(round);
            end_phase();
        }
    }
};

} // namespace flag::ldl
