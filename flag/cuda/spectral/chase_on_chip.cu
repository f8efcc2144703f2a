/* Bulge chasing with the band in shared memory. The band stays, and the sweeps pass through it. A
   station of two warps takes step s of every sweep, one with its block B and one with its block D.
   From a sweep to the next these move down the diagonal by one element. So each loses its first row
   and column, and gains a last column from the block that follows it in the chain B0, D0, B1, ...

   D is held as its conjugate transpose. For a bidiagonal matrix all blocks then do the same: apply
   the reflector of the block before from the right, make one from the first column, and apply that
   from the left. The first row then goes to the block before, and the pivot to the one before that.
   A Hermitian D makes no reflector, and applies that of B from both sides.

   The warps of a station meet twice in a sweep: when B has made its reflector, and when D has its
   first column. Stations talk through mailboxes. A sweep takes the time of one message to the next
   station and one back, and all arithmetic that is not between those happens while they travel. */
#include "chase_tile.cuh"
#include "cuda/common/mailbox.cuh"

namespace flag
{
namespace
{

/* The registers of a multiprocessor hold a row for each lane of so many stations. */
template <class T>
constexpr int MOST_STATIONS = is_complex<T> ? 4 : 8;

template <class T>
struct alignas(16) Householder {
    T v[SIDE];
    T tau;
};

template <class T>
struct Station {
    BandTile<T> b, d;
    Householder<T> before, left, right; /* from the station before; made by B; made by D */
    T column[SIDE];                     /* the next last column of B */
};

/* A number in the mail. */
template <class T>
struct Letter {
    Message parts[PARTS<T>];

    FLAG_DEVICE void post(T x, int stamp)
    {
        flag::post(parts, {real(x), 0, stamp});
        if constexpr (is_complex<T>)
            flag::post(parts + 1, {imag(x), 0, stamp});
    }

    FLAG_DEVICE bool has_come(T &x, int stamp) const
    {
        const Message re = peek(parts), im = is_complex<T> ? peek(parts + PARTS<T> - 1) : re;
        x = make<T>(re.value, im.value);
        return re.stamp == stamp && im.stamp == stamp;
    }
};

/* What passes between a station and the next in one sweep. Sweeps take turns with two of these. */
template <class T>
struct alignas(128) Mail {
    Letter<T> reflector[SIDE]; /* to the next */
    Letter<T> column[SIDE];    /* back, for D */
    Letter<T> pivot;           /* back, for B */
};

/* A warp's view of its station. */
template <class T>
struct Worker {
    const Chase chase;
    Station<T> &station;
    Mail<T> (*const mail)[2]; /* with the next station */
    const int number;         /* along the band */
    const int group;          /* in the block */
    const int k;
    const int top = SIDE - k;
    const int offset = 1 + number * k; /* of its rows from the sweep's column */
    const int sweeps = int(chase.band.n) - offset;

    FLAG_DEVICE void meet() const
    {
        flag::meet(group, 2 * WARP);
    }

    FLAG_DEVICE Mail<T> &with_next(int sweep) const
    {
        return mail[0][sweep & 1];
    }

    FLAG_DEVICE Mail<T> &with_previous(int sweep) const
    {
        return mail[-1][sweep & 1];
    }

    FLAG_DEVICE bool next_takes_part(int sweep) const
    {
        return sweep >= 0 && sweep < sweeps - k;
    }

    /* Fills the tile with f(i, j) for the rows and columns of the block, counted from 0. */
    template <class F>
    FLAG_DEVICE void fill(BandTile<T> &tile, F f) const
    {
#pragma unroll 4
        for (int c = 0; c < SIDE; c++)
            tile.rows[lane()][c] = min(lane(), c) >= top ? f(lane() - top, c - top) : T{};
    }

    FLAG_DEVICE T from_band(int i, int j) const
    {
        return j >= 0 && j <= i && i - j <= chase.kl && i < chase.band.n
                   ? element<T>(chase.band, i, j)
                   : T{};
    }

    /* Of a reflector in the form of H, each lane has an element. */
    FLAG_DEVICE void unpack(T packed, Householder<T> &h) const
    {
        h.v[lane()] = lane() == top ? make<T>(1) : packed;
        if (lane() == top)
            h.tau = packed;
    }

    FLAG_DEVICE void keep(T packed, const flag_view &H, int sweep) const
    {
        const int i = sweep + offset + lane() - top;
        if (H.data != nullptr && lane() >= top && i < H.m)
            element<T>(H, i, sweep) = packed;
    }

    /* The same from a column x, which becomes its pivot. */
    FLAG_DEVICE T make_reflector(T x, Real<T> &pivot) const
    {
        const T tail = lane() > top ? x : T{};
        const WarpReflector<T> reflector(from_lane(x, top), [&](auto f) { f(tail); });
        pivot = reflector.beta;
        return lane() == top ? reflector.tau : reflector(tail);
    }

    /* A pivot goes to the station before, or is a part of the result. */
    FLAG_DEVICE void pass_pivot(Real<T> pivot, bool of_d, int sweep) const
    {
        if (lane() != top)
            return;
        if (number == 0)
            element<T>(chase.band, sweep + 1, sweep + of_d) = make<T>(pivot);
        else
            (of_d ? with_previous(sweep).column[LAST] : with_previous(sweep).pivot)
                .post(make<T>(pivot), sweep + 1);
    }

    /* The tile has the conjugate transpose of a block, whose first column is gone. This reflects
       the block from the left, and puts it back. `pass` gets the conjugate of its first row. */
    template <class F>
    FLAG_DEVICE void reflect_from_left(BandTile<T> &tile, const Householder<T> &h, F pass) const
    {
        BandRow<T> row(tile, top);
        const T y = h.tau * row.times(h.v);
        if (lane() < LAST)
            pass(row.first - y);
        row.subtract(y, h.v);
        row.store_as_column(tile, lane());
    }

    FLAG_DEVICE void run_b() const
    {
        const int left = number > 0 ? offset - k : 1 - k;
        fill(station.b, [&](int i, int j) { return from_band(offset + i, left + j); });
        T last = station.b.rows[lane()][LAST];
        station.b.rows[lane()][LAST] = T{};

        for (int sweep = 0; sweep < sweeps; sweep++) {
            BandRow<T> row(station.b, top);
            T packed{}, corner{};
            for (bool waits = true; waits;) {
                const bool has_reflector =
                    number == 0 ||
                    with_previous(sweep).reflector[lane()].has_come(packed, sweep + 1);
                const bool has_corner = !next_takes_part(sweep - 1) ||
                                        with_next(sweep - 1).pivot.has_come(corner, sweep);
                waits = !__all_sync(~0U, has_reflector && has_corner);
            }
            unpack(packed, station.before);
            row.end_with(sweep > 0 && lane() == LAST ? corner : last, top);
            __syncwarp();

            const T y = station.before.tau * row.times(station.before.v);
            Real<T> pivot;
            packed = make_reflector(number == 0 ? row.x[LAST] : row.first - y, pivot);
            if (chase.is_hermitian)
                with_next(sweep).reflector[lane()].post(packed, sweep + 1);
            pass_pivot(pivot, false, sweep);
            unpack(packed, station.left);
            meet();

            if (number > 0) {
                row.subtract(y, station.before.v);
                row.store_as_column(station.b, lane());
                reflect_from_left(station.b, station.left, [&](T x) {
                    with_previous(sweep).column[lane()].post(x, sweep + 1);
                });
            }
            keep(packed, chase.left, sweep);
            meet();
            last = station.column[lane()];
        }
    }

    FLAG_DEVICE T last_column_of_d(int sweep) const
    {
        T last{};
        if (next_takes_part(sweep - 1))
            while (!__all_sync(~0U, with_next(sweep - 1).column[lane()].has_come(last, sweep)))
                ;
        return last;
    }

    FLAG_DEVICE void run_triangular_d() const
    {
        fill(station.d, [&](int i, int j) { return conjugate(from_band(offset + j, offset + i)); });
        const T first_last = station.d.rows[lane()][LAST];
        station.d.rows[lane()][LAST] = T{};

        for (int sweep = 0; sweep < sweeps; sweep++) {
            BandRow<T> row(station.d, top);
            row.end_with(sweep == 0 ? first_last : last_column_of_d(sweep), top);
            meet();

            const T y = station.left.tau * row.times(station.left.v);
            Real<T> pivot;
            const T packed = make_reflector(row.first - y, pivot);
            with_next(sweep).reflector[lane()].post(packed, sweep + 1);
            pass_pivot(pivot, true, sweep);
            unpack(packed, station.right);

            row.subtract(y, station.left.v);
            row.store_as_column(station.d, lane());
            reflect_from_left(station.d, station.right, [&](T x) { station.column[lane()] = x; });
            meet();
            keep(packed, chase.right, sweep);
        }
    }

    /* D := D - w v^H - v w^H */
    FLAG_DEVICE void run_hermitian_d() const
    {
        fill(station.d, [&](int i, int j) {
            return conj_if(i < j, from_band(offset + max(i, j), offset + min(i, j)));
        });
        T *const w = station.right.v;

        for (int sweep = 0; sweep < sweeps; sweep++) {
            const T last = sweep == 0 ? station.d.rows[lane()][LAST] : last_column_of_d(sweep);
            __syncwarp();
            station.d.rows[LAST][lane()] = conjugate(last);
            BandRow<T> row(station.d, top);
            row.end_with(last, top);
            meet();

            const T tau = station.left.tau, v = station.left.v[lane()];
            const T y = row.times(station.left.v);
            const Real<T> half = Real<T>(0.5) * square(tau) * quick_sum(real(conjugate(v) * y));
            const T own = tau * y - v * half;
            const T first = less_product(row.first - own, v, from_lane(own, top));
            w[lane()] = own;
            station.column[(lane() + LAST) % SIDE] = first;
            pass_pivot(real(first), true, sweep);
            row.subtract(own, station.left.v);
            meet();

            row.subtract(v, w);
            if (lane() > 0)
                row.store_as_column(station.d, lane() - 1);
        }
    }
};

template <class T>
__global__ void __launch_bounds__(MOST_STATIONS<T> * 2 * WARP, 1)
    chase_kernel(Chase chase, int k, int stations, Mail<T> (*mail)[2])
{
    const int own = __shfl_sync(~0U, warp(), 0); /* shows the compiler that all lanes agree */
    const int group = own / 2, place = blockIdx.x * (blockDim.x / (2 * WARP)) + group;
    if (place >= chase.members * stations)
        return;
    const Worker<T> worker = {chase.member(place / stations),
                              (&shared_as<Station<T>>())[group],
                              mail + place,
                              place % stations,
                              group,
                              k};
    if (own % 2 == 0)
        worker.run_b();
    else if (chase.is_hermitian)
        worker.run_hermitian_d();
    else
        worker.run_triangular_d();
}

/* The stations that can run at once. */
template <class T>
FLAG_Dim capacity(const flag_device *device)
{
    const size_t shared =
        flag_gpu_runs_as_hopper(device) ? HOPPER_SHARED_BYTES : PORTABLE_SHARED_BYTES;
    const FLAG_Dim in_block = flag_min(MOST_STATIONS<T>, shared / sizeof(Station<T>));
    return flag_min(in_block * flag_gpu_of(device)->has.multiprocessors,
                    GPU_WORKSPACE_BYTES / sizeof(Mail<T>[2]));
}

/* The rows of a step, or 0 if the band does not fit. One whose reflectors are not wanted can pass
   for a wider one, which needs fewer stations. */
template <class T>
int step_size(const flag_device *device, const flag_op &op)
{
    const auto fits = [&](FLAG_Dim k) { return pieces(op.c.n - 1, k) <= capacity<T>(device); };
    if (op.kl > SIDE)
        return 0;
    return fits(op.kl) ? op.kl : op.a.data == nullptr && fits(SIDE) ? SIDE : 0;
}

template <class T>
FLAG_Error launch(flag_device *device, const flag_op &op)
{
    const flag_gpu *gpu = flag_gpu_of(device);
    const int k = step_size<T>(device, op), stations = pieces(op.c.n - 1, k);
    return chase_in_turns(op, capacity<T>(device) / stations, [&](const Chase &chase) {
        const int all = chase.members * stations, in_block = pieces(all, gpu->has.multiprocessors);
        const Grid grid = {pieces(all, in_block), in_block * 2 * WARP,
                           in_block * sizeof(Station<T>), all * sizeof(Mail<T>[2]), true};
        return launch_grid(device, chase_kernel<T>, grid, chase, k, stations,
                           static_cast<Mail<T>(*)[2]>(gpu->workspace));
    });
}

} // namespace
} // namespace flag

using namespace flag;

bool flag_gpu_chase_fits_on_chip(const flag_device *device, const flag_op *op)
{
    return with_type(op->c.type, [&](auto x) { return step_size<decltype(x)>(device, *op) > 0; });
}

FLAG_Error flag_gpu_chase_on_chip(flag_device *device, const flag_op *op)
{
    return with_type(op->c.type, [&](auto x) { return launch<decltype(x)>(device, *op); });
}
