/* OP_GIVENS_ROWS and OP_GIVENS_APPLY, each in one launch, for a matrix or a few members.

   A block takes a strip of 32 columns of c, a column to a lane. Each of its warps holds one of the
   k other rows in a register. The strip's tiles pass from warp to warp through a ring in shared
   memory, one warp further at each step, with a barrier before and after the warps' work. Tiles and
   rotations are fetched a step ahead. With more rows than warps, the strip passes several times.

   For OP_GIVENS_ROWS a warp makes its rotations in the strip's last tile, on the diagonal, and
   posts them for the later strips. Strips are handed out in order, so no wait lasts for ever. */
#include "cuda/common/launch.cuh"
#include "cuda/common/mailbox.cuh"
#include "cuda/tile/flow.cuh"
#include "rotation.cuh"

namespace flag
{
namespace
{

/* The warps of a block. Hopper has the shared memory for a deep pipeline, which halves the passes
   and hides more of each step's latency. */
template <class T>
constexpr int SHALLOW = is_complex<T> ? 4 : 8;
template <class T>
constexpr int DEEP = 2 * SHALLOW<T>;

/* The rows whose loads from shared memory go out together. */
constexpr int GROUP = 8;

template <class T>
using Rows = Wide<T>[WARP][WARP + 1];

template <class T, int STAGES>
struct Shared {
    Pivot<Wide<T>> pivots[WARP];
    SplitRotation<Wide<T>> rotations[STAGES][WARP];
    Rows<T> ring[STAGES];
};

struct Sweep {
    flag_view c, others, table;
    bool is_upper, reversed;
    Message *mail;

    /* That of member k, which has so many messages. */
    FLAG_DEVICE Sweep of_member(FLAG_Dim k, FLAG_Dim messages) const
    {
        return {flag_member(c, k), flag_member(others, k), flag_member(table, k), is_upper,
                reversed,          mail + k * messages};
    }
};

/* The tiles of a strip, numbered in the order in which they pass. */
struct Strip {
    const Sweep &sweep;
    FLAG_Dim left;
    int length, width;
    int diagonal; /* its first row, or the length if c is no triangle */

    FLAG_DEVICE Strip(const Sweep &sweep, FLAG_Dim number)
        : sweep(sweep), left(number * WARP),
          length(sweep.is_upper ? flag_min(sweep.c.m, left + WARP) : sweep.c.m),
          width(flag_min(sweep.c.n - left, WARP)),
          diagonal(sweep.is_upper ? flag_min(left, length) : length)
    {
    }

    /* The row of c that is row i of a tile, or a negative number. */
    FLAG_DEVICE int row(int tile, int i) const
    {
        const int place = tile * WARP + i;
        return place < 0 || place >= length ? -1 : sweep.reversed ? length - 1 - place : place;
    }

    /* Calls f(h, i, j, address) for this thread's share of a tile. The address is null where c has
       no element. */
    template <class T, int STAGES, class F>
    FLAG_DEVICE void for_share(int tile, F f) const
    {
        const bool along_rows = runs_along_rows(sweep.c);
#pragma unroll
        for (int h = 0; h < WARP / STAGES; h++) {
            const int line = h * STAGES + warp();
            const int i = along_rows ? line : lane(), j = along_rows ? lane() : line;
            const int r = row(tile, i);
            const bool exists = r >= 0 && j < width && r - diagonal <= j;
            f(h, i, j, exists ? &element<T>(sweep.c, r, left + j) : nullptr);
        }
    }
};

/* The two sources of rotation (i, l). `request` starts the loads, and `take` waits for them. */
template <class T>
struct FromTable {
    T c, s;

    FLAG_DEVICE void request(const Sweep &sweep, FLAG_Dim i, FLAG_Dim l)
    {
        c = element<T>(sweep.table, i, 2 * l);
        s = element<T>(sweep.table, i, 2 * l + 1);
    }

    FLAG_DEVICE Rotation<Wide<T>> take(const Sweep &sweep, FLAG_Dim, FLAG_Dim)
    {
        return {conj_if(sweep.table.conj, widen(c)), conj_if(sweep.table.conj, widen(s))};
    }
};

template <class T>
struct FromMail {
    static constexpr int COUNT = 2 * PARTS<T>; /* re(c), re(s), im(c), im(s) */
    Message parts[COUNT];

    FLAG_DEVICE static Message *box(const Sweep &sweep, FLAG_Dim i, FLAG_Dim l, int part)
    {
        return sweep.mail + (l * COUNT + part) * sweep.c.m + i;
    }

    FLAG_DEVICE static void send(const Sweep &sweep, FLAG_Dim i, FLAG_Dim l, Rotation<Wide<T>> g)
    {
        const double values[] = {real(g.c), real(g.s), imag(g.c), imag(g.s)};
#pragma unroll
        for (int p = 0; p < COUNT; p++)
            post(box(sweep, i, l, p), {values[p], 0, 1});
    }

    FLAG_DEVICE void request(const Sweep &sweep, FLAG_Dim i, FLAG_Dim l)
    {
#pragma unroll
        for (int p = 0; p < COUNT; p++)
            parts[p] = peek(box(sweep, i, l, p));
    }

    FLAG_DEVICE bool has_arrived() const
    {
        int stamps = 0;
#pragma unroll
        for (int p = 0; p < COUNT; p++)
            stamps += parts[p].stamp;
        return stamps == COUNT;
    }

    FLAG_DEVICE Rotation<Wide<T>> take(const Sweep &sweep, FLAG_Dim i, FLAG_Dim l)
    {
        while (!has_arrived())
            request(sweep, i, l);
        return {make<Wide<T>>(parts[0].value, parts[COUNT - 2].value),
                make<Wide<T>>(parts[1].value, parts[COUNT - 1].value)};
    }
};

/* Rotates each row of a tile in turn with w. */
template <class T, class W>
FLAG_DEVICE void apply_rotations(Rows<T> &tile, const SplitRotation<W> *rotations, W &w)
{
#pragma unroll
    for (int first = 0; first < WARP; first += GROUP) {
        SplitRotation<W> g[GROUP];
        W x[GROUP];
#pragma unroll
        for (int i = 0; i < GROUP; i++) {
            g[i] = rotations[first + i];
            x[i] = tile[first + i][lane()];
        }
#pragma unroll
        for (int i = 0; i < GROUP; i++) {
            g[i].apply(x[i], w);
            tile[first + i][lane()] = x[i];
        }
    }
}

/* Lane i gets the rotation of row i, of those that take w into a triangle of that order, and in w
   the element that it clears. */
template <class T, class W>
FLAG_DEVICE Rotation<W> find_rotations(const Rows<T> &tile, int order, W &w)
{
    Rotation<W> own = Rotation<W>::identity();
#pragma unroll 4
    for (int i = 0; i < order; i++) {
        const W x = tile[i][lane()];
        const Rotation<W> g = rotation_of(tile[i][i], from_lane(w, i));
        w = lane() > i ? g.second(x, w) : w;
        own = lane() == i ? g : own;
    }
    return own;
}

/* The step on the diagonal, for other row l. */
template <class T, int STAGES, class W>
FLAG_DEVICE void take_in(const Strip &strip, Rows<T> &tile, FLAG_Dim l, W w)
{
    auto &shared = shared_as<Shared<T, STAGES>>();
    const int order = strip.length - strip.left;
    W cleared = w;
    const Rotation<W> g = find_rotations<T>(tile, order, cleared);
    if (lane() < order) {
        FromMail<T>::send(strip.sweep, strip.left + lane(), l, g);
        store_rotation<T>(strip.sweep.table, strip.left + lane(), l, g);
    }
    Pivot<W> &pivot = shared.pivots[lane()];
    if (l == 0)
        pivot = Pivot<W>(tile[lane()][lane()]);
    pivot.take_in(g, cleared);
    shared.rotations[warp()][lane()] = split(g);
    __syncwarp();
    apply_rotations<T>(tile, shared.rotations[warp()], w);
    tile[lane()][lane()] = pivot.value;
}

/* One pass of a strip, with the other rows from `first` on. */
template <class T, int STAGES, bool MAKES>
FLAG_DEVICE void pass(const Strip &strip, FLAG_Dim first)
{
    using W = Wide<T>;
    const Sweep &sweep = strip.sweep;
    auto &shared = shared_as<Shared<T, STAGES>>();
    const int tiles = pieces(strip.length, WARP), given = MAKES ? tiles - 1 : tiles;
    const int stages = flag_min(STAGES, sweep.others.m - first);
    const FLAG_Dim l = first + warp(), column = strip.left + lane();
    const bool has_row = warp() < stages, has_element = has_row && column < sweep.c.n;
    W w = has_element ? load<T>(sweep.others, l, column) : W{};

    T ahead[WARP / STAGES];
    std::conditional_t<MAKES, FromMail<T>, FromTable<T>> source = {};
    const auto fetch = [&](int tile) {
        strip.for_share<T, STAGES>(tile,
                                   [&](int h, int, int, T *at) { ahead[h] = at ? *at : T{}; });
    };
    const auto request = [&](int tile) {
        if (has_row && tile < given && strip.row(tile, lane()) >= 0)
            source.request(sweep, strip.row(tile, lane()), l);
    };

    fetch(0);
    request(-warp());
    for (int step = 0, slot = 0; step < tiles + stages; step++) {
        strip.for_share<T, STAGES>(step - stages, [&](int h, int i, int j, T *at) {
            if (at)
                *at = narrow<T>(shared.ring[slot][i][j]);
            shared.ring[slot][i][j] = widen(ahead[h]);
        });
        __syncthreads();
        fetch(step + 1);

        const int tile = step - warp();
        const int row = strip.row(tile, lane());
        const bool applies = has_row && tile >= 0 && tile < given;
        if (applies)
            shared.rotations[warp()][lane()] =
                split(row >= 0 ? source.take(sweep, row, l) : Rotation<W>::identity());
        __syncwarp();
        request(tile + 1);

        const int place = slot - warp() + (slot < warp() ? stages : 0);
        if (applies)
            apply_rotations<T>(shared.ring[place], shared.rotations[warp()], w);
        else if (MAKES && has_row && tile == given)
            take_in<T, STAGES>(strip, shared.ring[place], l, w);
        __syncthreads();
        slot = slot + 1 < stages ? slot + 1 : 0;
    }
    if (!MAKES && has_element)
        store<T>(sweep.others, l, column, w);
}

template <class T, int STAGES, bool MAKES>
FLAG_DEVICE void sweep_strip(const Sweep &sweep, FLAG_Dim number)
{
    for (FLAG_Dim first = 0; first < sweep.others.m; first += STAGES)
        pass<T, STAGES, MAKES>(Strip(sweep, number), first);
}

template <class T, int STAGES>
__global__ void __launch_bounds__(WARP *STAGES, 1) rows_kernel(const Sweep sweep, int *tickets)
{
    const int count = flag_member_count(sweep.c), strips = pieces(sweep.c.n, WARP) * count;
    const FLAG_Dim messages = sweep.others.m * sweep.c.m * FromMail<T>::COUNT;
    for (int number = next_ticket(tickets); number < strips; number = next_ticket(tickets))
        sweep_strip<T, STAGES, true>(sweep.of_member(number % count, messages), number / count);
}

/* The longest strips of a triangle start first. */
template <class T>
__global__ void __launch_bounds__(WARP *SHALLOW<T>, 2) apply_kernel(const Sweep sweep)
{
    const int count = flag_member_count(sweep.c);
    sweep_strip<T, SHALLOW<T>, false>(sweep.of_member(blockIdx.x % count, 0),
                                      (gridDim.x - 1 - blockIdx.x) / count);
}

/* The messages would outgrow the workspace. */
template <class T, int STAGES>
FLAG_Error take_rows(flag_device *device, const flag_op &op)
{
    const flag_gpu *gpu = flag_gpu_of(device);
    const FLAG_Dim count = flag_member_count(op.c);
    const size_t bytes = count * op.b.m * op.b.n * FromMail<T>::COUNT * sizeof(Message);
    void *mail = flag_gpu_allocate(device, MEMORY_SCRATCH, bytes);
    if (mail == nullptr)
        return FLAG_ERROR_MEMORY;

    const Sweep sweep = {op.c, op.b, op.a, true, false, static_cast<Message *>(mail)};
    const Grid grid = {flag_min(count * pieces(op.c.n, WARP), gpu->has.multiprocessors),
                       WARP * STAGES, sizeof(Shared<T, STAGES>), sizeof(int)};
    FLAG_Error error = flag_gpu_check(device, cudaMemsetAsync(mail, 0, bytes, gpu->stream));
    if (error == FLAG_SUCCESS)
        error = launch_grid(device, rows_kernel<T, STAGES>, grid, sweep,
                            static_cast<int *>(gpu->workspace));
    flag_gpu_release(device, MEMORY_SCRATCH, mail);
    return error;
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_givens_rows(flag_device *device, const flag_op *op)
{
    using namespace flag;
    if (rotates_by_lanes(device, *op, op->c.m))
        return rotate_by_lanes(device, *op);
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        const bool is_deep = op->b.m > SHALLOW<T> && flag_gpu_runs_as_hopper(device);
        return (is_deep ? take_rows<T, DEEP<T>> : take_rows<T, SHALLOW<T>>)(device, *op);
    });
}

FLAG_Error flag_gpu_givens_apply(flag_device *device, const flag_op *op)
{
    using namespace flag;
    if (rotates_by_lanes(device, *op, op->c.m))
        return rotate_by_lanes(device, *op);
    const Sweep sweep = {op->c, op->a, op->b, op->region == REGION_UPPER, op->reversed, nullptr};
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        const Grid grid = {flag_member_count(op->c) * pieces(op->c.n, WARP), WARP * SHALLOW<T>,
                           sizeof(Shared<T, SHALLOW<T>>), 0};
        return launch_grid(device, apply_kernel<T>, grid, sweep);
    });
}
