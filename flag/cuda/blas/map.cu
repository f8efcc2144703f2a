/* Element-wise operations, dense or banded, and updates of rank one. Each element of the result
   belongs to one thread, and nothing is shared. */
#include "map.cuh"

#include "backend/band_shape.h"

namespace flag
{
namespace
{

constexpr int THREADS = 256;
constexpr FLAG_Dim MOST_BLOCKS = 1 << 14;

/* From this size on, a thread loads several elements before it stores the first. */
constexpr FLAG_Dim MANY_ELEMENTS = 1 << 19;
constexpr int IN_FLIGHT = 4;

constexpr flag_op_kind ANY_KIND = OP_KINDS;

template <class T>
struct RankOne {
    struct Inputs {
        T a, b, c;
    };

    FLAG_DEVICE static Inputs read(const flag_op &op, FLAG_Dim i, FLAG_Dim j)
    {
        return {element<T>(op.a, i, 0), element<T>(op.b, 0, j), element<T>(op.c, i, j)};
    }
    FLAG_DEVICE static void write(const flag_op &op, Wide<T> alpha, Wide<T> beta, Inputs in,
                                  FLAG_Dim i, FLAG_Dim j)
    {
        const Wide<T> product = conj_if(op.a.conj, widen(in.a)) * conj_if(op.b.conj, widen(in.b));
        store<T>(op.c, i, j, blend(alpha, product, beta, widen(in.c), op.hermitian && i == j));
    }
};

/* The result as lines: its columns, or its rows if those are contiguous. Line y has `slots` places
   x, of which those count that lie in the matrix and within the widths. In a narrow band they start
   at the band's edge, and otherwise at the matrix's. */
struct Lines {
    FLAG_Dim count, length, slots;
    FLAG_Dim before, after; /* the widths, from the diagonal */
    bool are_rows, follow_band;
    int dx, dy;      /* from one element of a thread to its next */
    FLAG_Dim di, dj; /* the same in rows and columns */
};

struct Place {
    FLAG_Dim i, j;
    bool counts;
};

FLAG_DEVICE Place place_of(const Lines &lines, FLAG_Dim x, FLAG_Dim y)
{
    const FLAG_Dim along = lines.follow_band ? x + y - lines.before : x;
    const bool counts = y < lines.count && along >= 0 && along < lines.length &&
                        y - along <= lines.before && along - y <= lines.after;
    return {lines.are_rows ? y : along, lines.are_rows ? along : y, counts};
}

/* A thread's elements lie on a straight line, so all of them count if the two at its ends do. */
template <class Rule, int HELD, class W>
FLAG_DEVICE void update(const flag_op &op, const Lines &lines, W alpha, W beta, FLAG_Dim x,
                        FLAG_Dim y)
{
    const auto place = [&](int k) { return place_of(lines, x + k * lines.dx, y + k * lines.dy); };
    if (HELD > 1 && place(0).counts && place(HELD - 1).counts) {
        const FLAG_Dim i = place(0).i, j = place(0).j;
        typename Rule::Inputs held[HELD];
#pragma unroll
        for (int k = 0; k < HELD; k++)
            held[k] = Rule::read(op, i + k * lines.di, j + k * lines.dj);
#pragma unroll
        for (int k = 0; k < HELD; k++)
            Rule::write(op, alpha, beta, held[k], i + k * lines.di, j + k * lines.dj);
        return;
    }
#pragma unroll 1
    for (int k = 0; k < HELD; k++)
        if (const Place at = place(k); at.counts)
            Rule::write(op, alpha, beta, Rule::read(op, at.i, at.j), at.i, at.j);
}

/* Choosing among the kinds for each element would cost more than its bytes do. So a kernel for
   large operands is compiled for one KIND. */
template <class T, template <class> class Rule, flag_op_kind KIND = ANY_KIND>
__global__ void __launch_bounds__(THREADS) for_each_element(flag_op op, const Lines lines)
{
    constexpr int HELD = KIND == ANY_KIND ? 1 : IN_FLIGHT;
    if (KIND != ANY_KIND)
        op.kind = KIND;
    if (std::is_same_v<Rule<T>, Map<T>> && op.b.data != nullptr &&
        element<int32_t>(op.b, 0, 0) != 0)
        return;
    const Wide<T> alpha = value_of<Wide<T>>(op.alpha);
    const Wide<T> beta = value_of<Wide<T>>(op.beta);
    const unsigned tile_x = blockDim.x + (HELD - 1) * lines.dx;
    const unsigned tile_y = blockDim.y + (HELD - 1) * lines.dy;
    for (FLAG_Dim y = blockIdx.y * tile_y + threadIdx.y; y < lines.count; y += gridDim.y * tile_y)
        for (FLAG_Dim x = blockIdx.x * tile_x + threadIdx.x; x < lines.slots;
             x += gridDim.x * tile_x)
            update<Rule<T>, HELD>(op, lines, alpha, beta, x, y);
}

using Kernel = void (*)(flag_op, Lines);

Lines lines_of(const flag_op &op)
{
    const flag_widths widths = flag_mapped_widths(&op);
    Lines lines = {};
    lines.are_rows = op.c.m == 1 || (op.c.n > 1 && runs_along_rows(op.c));
    lines.count = lines.are_rows ? op.c.m : op.c.n;
    lines.length = lines.are_rows ? op.c.n : op.c.m;
    lines.before = lines.are_rows ? widths.kl : widths.ku;
    lines.after = lines.are_rows ? widths.ku : widths.kl;
    lines.follow_band = op.banded && op.kl + op.ku + 1 < lines.length;
    lines.slots = lines.follow_band ? op.kl + op.ku + 1 : lines.length;
    return lines;
}

/* A block takes a few lines, so that a transposed input is read in whole sectors, and more if they
   are short. `for_large` may be null. */
FLAG_Error launch(flag_device *device, const flag_op &op, Kernel for_any, Kernel for_large)
{
    Lines lines = lines_of(op);
    int along = lines.count < THREADS / WARP ? THREADS : WARP;
    while (along / 2 >= lines.slots)
        along /= 2;
    const dim3 threads(along, THREADS / along);

    const bool is_large = for_large != nullptr && lines.count * lines.slots >= MANY_ELEMENTS;
    if (is_large && lines.slots >= 8 * IN_FLIGHT * along)
        lines.dx = threads.x;
    else if (is_large)
        lines.dy = threads.y;
    const int step = lines.dx + (lines.follow_band ? lines.dy : 0);
    lines.di = lines.are_rows ? lines.dy : step;
    lines.dj = lines.are_rows ? step : lines.dy;

    const FLAG_Dim x = pieces(lines.slots, threads.x + (IN_FLIGHT - 1) * lines.dx);
    const FLAG_Dim y = pieces(lines.count, threads.y + (IN_FLIGHT - 1) * lines.dy);
    const dim3 blocks(flag_min(x, MOST_BLOCKS), flag_min(y, flag_max(MOST_BLOCKS / x, 1)));
    return launch_kernel(device, is_large ? for_large : for_any, blocks, threads, op, lines);
}

template <class T, flag_op_kind... KINDS>
FLAG_Error launch_map(flag_device *device, const flag_op &op)
{
    Kernel for_large = nullptr;
    ((for_large = op.kind == KINDS ? for_each_element<T, Map, KINDS> : for_large), ...);
    return launch(device, op, for_each_element<T, Map>, for_large);
}

template <class T>
__global__ void square_root(const flag_view c, FLAG_Dim column, flag_failure *failure)
{
    take_root<T>(c, column, failure);
}

} // namespace
} // namespace flag

using namespace flag;

FLAG_Error flag_gpu_map(flag_device *device, const flag_op *op)
{
    if (op->c.type == FLAG_INT)
        return launch_map<int32_t>(device, *op);
    return with_type(op->c.type, [&](auto t) {
        return launch_map<decltype(t), OP_FILL, OP_COPY, OP_SWAP, OP_AXPY, OP_SCALE, OP_DIVIDE,
                          OP_PRODUCT, OP_QUOTIENT>(device, *op);
    });
}

FLAG_Error flag_gpu_rank_one(flag_device *device, const flag_op *op)
{
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        return launch(device, as_general_product(*op), for_each_element<T, RankOne>,
                      for_each_element<T, RankOne, OP_GEMM>);
    });
}

FLAG_Error flag_gpu_sqrt(flag_device *device, const flag_op *op)
{
    const flag_gpu *gpu = flag_gpu_of(device);
    return with_type(op->c.type, [&](auto t) {
        return launch_kernel(device, square_root<decltype(t)>, 1, 1, op->c, op->first_column,
                             gpu->failure);
    });
}
