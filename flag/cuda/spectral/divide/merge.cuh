/* Merging two solved halves (Cuppen, 1981; Gu and Eisenstat, 1995). In the basis of their vectors
   the matrix is a diagonal one with an update z, as secular.cuh has it.

   A tridiagonal matrix is torn at an element e, which leaves its halves with |e| less at the tear.
   A part of a bidiagonal matrix is a square whose last row is zero, unless it is the matrix's last.
   The merge puts that row of the first half back. The first vectors of each half belong to its zero
   row, and those of the second half stay first in the merged part.

   A column with a negligible z deflates: it is dead, and stays as it is. The live ones are
   multiplied by one orthogonal matrix, the mixer. Poles that are merely close need no rotation,
   since the offsets of their roots tell them apart, and equal ones get a reflector within the
   mixer. So no column waits for another. The steps below are for one column each, and all columns
   must finish one step before the next. */
#pragma once

#include "cuda/common/exponent.cuh"
#include "secular.cuh"

namespace flag::divide
{

/* A merge scales its largest number to about 1. Two bounds then keep the equation in range. */
constexpr double POLE_GRID = 0x1p-70;     /* each pole is a multiple of this */
constexpr double LEAST_NULL_Z = 0x1p-120; /* a bidiagonal's pole 0 always lives, by such a z */

/* A row of the mixer, which is z / (at - x) for the root x. */
struct alignas(16) Row {
    double at, z;
};

/* What is known of the columns. Within a merge they are numbered anew: the live ones by their
   poles, and then the dead ones. The `source` of each is its old number. */
struct Columns {
    Pole *poles;
    Root *roots;
    Row *rows;
    double *values;     /* by source, ascending in each half; at the end by place */
    double *fresh;      /* the new values */
    double *reflectors; /* for equal poles, the mixer has the columns of I - v v^T but the first */
    int *live_before;   /* by source */
    int *source, *place;
    int *in_slot; /* the columns of each half in turn, with its live ones first */

    static constexpr size_t BYTES = 3 * sizeof(Pole) + 3 * sizeof(double) + 4 * sizeof(int);

    __host__ __device__ static Columns within(void *memory, FLAG_Dim n)
    {
        Pole *pairs = static_cast<Pole *>(memory);
        double *numbers = reinterpret_cast<double *>(pairs + 3 * n);
        int *indices = reinterpret_cast<int *>(numbers + 3 * n);
        return {pairs,
                reinterpret_cast<Root *>(pairs + n),
                reinterpret_cast<Row *>(pairs + 2 * n),
                numbers,
                numbers + n,
                numbers + 2 * n,
                indices,
                indices + n,
                indices + 2 * n,
                indices + 3 * n};
    }

    FLAG_DEVICE Columns from(FLAG_Dim k) const
    {
        return {poles + k,      roots + k,       rows + k,   values + k, fresh + k,
                reflectors + k, live_before + k, source + k, place + k,  in_slot + k};
    }
};

/* What deflation finds out about a merge. */
struct Tally {
    double scale, span;
    int live, live_left;
};

/* z is the first half's last row of vectors times `left`, and the second's first times `right`. */
struct Coupling {
    double left, right, negligible;
};

/* The columns that come from one half. */
struct Half {
    int first, size, live;
};

/* For a pole and its equals: the weight that the roots imply, but for its sign; the one that they
   have; and the number of poles below. */
struct Loewner {
    double product = 1.0, weight = 0.0;
    int below = 0;

    FLAG_DEVICE Loewner operator+(const Loewner &more) const
    {
        return {product * more.product, weight + more.weight, below + more.below};
    }
};

enum Side { RIGHT_VECTORS, LEFT_VECTORS };

struct Merge : Columns, Tally {
    int size, left;

    FLAG_DEVICE Half half(bool is_second) const
    {
        return is_second ? Half{left, size - left, live - live_left} : Half{0, left, live_left};
    }

    /* The dead columns are those of the first half, and then those of the second. Gives the slot of
       one in its half, and for the other half a number that is not below its size. */
    FLAG_DEVICE int dead_slot(Half half, int c) const
    {
        const int dead_ahead = c - live - (half.first > 0 ? left - live_left : 0);
        return dead_ahead < 0 ? half.size : half.live + dead_ahead;
    }

    FLAG_DEVICE int source_in(Half half, int slot) const
    {
        return source[in_slot[half.first + slot]];
    }

    /* ---- Deflation ---- */

    /* Sets the scale, given the last row of the first half: its d, and the e that joins them. */
    template <bool SQUARED>
    FLAG_DEVICE Coupling couple(double d, double e, double epsilon)
    {
        Exponent<double> largest;
        largest.with(values[0]).with(values[left - 1]).with(values[left]).with(values[size - 1]);
        scale = largest.with(e).with(SQUARED ? d : 0.0).scale();
        const double root = sqrt(fabs(e * scale));
        const Coupling c = SQUARED ? Coupling{d * scale, e * scale, epsilon}
                                   : Coupling{root, copysign(root, e), epsilon / root};
        span = 2 * (square(c.left) + square(c.right) + square(LEAST_NULL_Z));
        return c;
    }

    /* The z of source i, or 0 if it deflates. `edge` is its vector's element at the tear. */
    template <bool SQUARED>
    FLAG_DEVICE double z_of(const Coupling &c, int i, double edge) const
    {
        const double z = edge * (i < left ? c.left : c.right);
        if (SQUARED && i == 0)
            return copysign(fmax(fabs(z), LEAST_NULL_Z), z);
        return fabs(z) > c.negligible ? z : 0.0;
    }

    FLAG_DEVICE double pole_of(int i) const
    {
        return rint(values[i] * scale * (1 / POLE_GRID)) * POLE_GRID;
    }

    /* Numbers source i, once the live columns are counted. Of equal poles the left come first. */
    FLAG_DEVICE void number(int i, double z) const
    {
        const bool is_second = i >= left;
        const Half own = half(is_second), other = half(!is_second);
        const int live_ahead = live_before[i] - (is_second ? live_left : 0);
        int c = live + i - live_before[i];
        if (z != 0) {
            const double at = pole_of(i);
            int low = other.first;
            for (int high = low + other.size; low < high;) {
                const int middle = (low + high) / 2;
                if (is_second ? pole_of(middle) <= at : pole_of(middle) < at)
                    low = middle + 1;
                else
                    high = middle;
            }
            c = live_before[i] + (low < size ? live_before[low] : live) - live_left;
            poles[c] = {at, z * z};
            rows[c] = {at, z};
        }
        fresh[c] = values[i];
        source[c] = i;
        in_slot[z != 0 ? own.first + live_ahead : own.live + i - live_ahead] = c;
    }

    /* ---- The values. Lanes whose column c does not exist or live may go along. ---- */

    template <bool SQUARED>
    FLAG_DEVICE void solve(Lanes lanes, int c) const
    {
        if (!lanes.must_go_along(c < live))
            return;
        const Root x = find_root<SQUARED>(lanes, poles, live, min(c, live - 1), span);
        if (c >= live || lanes.rank() != 0)
            return;
        roots[c] = x;
        const double value =
            SQUARED ? sqrt(fma(x.origin, x.origin, x.offset)) : x.origin + x.offset;
        fresh[c] = SQUARED && value < 2 * LEAST_NULL_Z ? 0.0 : value / scale;
    }

    /* Finds the place of column c among the new values, and puts its own there. */
    template <bool SQUARED>
    FLAG_DEVICE void sort(Lanes lanes, int c) const
    {
        /* Equal values keep their order, but for the vectors of the zero row. */
        const auto turn = [&](int j) { return SQUARED && source[j] == left ? -1 : source[j]; };
        const double value = fresh[min(c, size - 1)];
        const int own_turn = turn(min(c, size - 1));
        const int ahead = lanes.sum(size, [&](int j) {
            const double other = fresh[j];
            const bool is_earlier = turn(j) < own_turn;
            return int(other < value) | int(other == value && is_earlier);
        });
        if (c < size && lanes.rank() == 0) {
            place[c] = ahead;
            values[ahead] = value;
        }
    }

    /* Corrects z to the one for which the computed roots are exact, by Loewner's formula. That
       makes the mixer orthogonal. */
    template <bool SQUARED>
    FLAG_DEVICE void correct(Lanes lanes, int c) const
    {
        if (!lanes.must_go_along(c < live))
            return;
        const double at = poles[min(c, live - 1)].at;
        const Loewner all = lanes.sum(live, [&](int j) {
            const Pole pole = poles[j];
            const bool is_equal = pole.at == at;
            const double to_root = distance<SQUARED>(at, roots[j]);
            const double to_pole = is_equal ? 1.0 : distance<SQUARED>(at, {pole.at, 0.0});
            return Loewner{(to_root == 0 ? 1.0 : to_root) * reciprocal(to_pole),
                           is_equal ? pole.weight : 0.0, pole.at < at};
        });
        if (c >= live || lanes.rank() != 0)
            return;
        const double shrink = reciprocal_root(all.weight), unit = rows[c].z * shrink;
        const double head = 1.0 + root_of(poles[all.below].weight) * shrink;
        reflectors[c] = (c == all.below ? copysign(head, unit) : unit) * reciprocal_root(head);
        rows[c].z = unit * root_of(fabs(all.product));
    }
};

/* Column c of the mixer, for the vectors of one side. Lanes with a dead one may go along in
   making it. */
template <bool SQUARED>
class Mixer
{
    const Merge &merge;
    const int c;
    const bool is_left;
    Root x = {};
    double factor = 0.0;

    FLAG_DEVICE double unscaled(int i) const
    {
        const Row row = merge.rows[i];
        const double q = row.z * reciprocal(distance<SQUARED>(row.at, x));
        return !is_left ? q : i == 0 ? -1.0 : row.at * q;
    }

    FLAG_DEVICE double reflected(int i) const
    {
        const bool reflects = merge.rows[i].at == x.origin && !(is_left && x.origin == 0);
        return (i == c) - (reflects ? merge.reflectors[i] * merge.reflectors[c] : 0.0);
    }

public:
    FLAG_DEVICE Mixer(Lanes lanes, const Merge &merge, int c, Side side)
        : merge(merge), c(c), is_left(SQUARED && side == LEFT_VECTORS)
    {
        if (!lanes.must_go_along(c < merge.live))
            return;
        x = merge.roots[min(c, merge.live - 1)];
        factor = reciprocal_root(lanes.sum(merge.live, [&](int i) { return square(unscaled(i)); }));
    }

    /* Calls put(slot, element) for the rows of a half's live slots. */
    template <class Put>
    FLAG_DEVICE void for_each(Lanes lanes, Half half, Put put) const
    {
        const int *in_slot = merge.in_slot + half.first;
        if (x.offset != 0)
            lanes.share(
                half.live, [&](int slot) { return unscaled(in_slot[slot]) * factor; }, put);
        else
            lanes.share(
                half.live, [&](int slot) { return reflected(in_slot[slot]); }, put);
    }
};

} // namespace flag::divide
