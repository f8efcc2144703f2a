/* Products of members that are too small for a block's tile. A warp has a tile of one result, and
   loads its factors straight into the registers of the tensor cores. So there is no shared memory
   and no barrier, and the other warps hide its waits for memory. */
#include "product.cuh"

namespace flag
{
namespace
{

constexpr int WARPS = 4;

/* A tile has MMA_M rows, and so many steps ACROSS. The loads of so many STEPS of depth are under
   way at once, and RESIDENT blocks share a multiprocessor. */
template <class Element, int ACROSS_>
struct Form {
    using T = Element;
    static constexpr int ACROSS = ACROSS_, COLUMNS = ACROSS * MMA_N;
    static constexpr int STEPS = pieces(sizeof(Z), ACROSS * sizeof(T));
    static constexpr int RESIDENT = ACROSS == 4 ? 4 : ACROSS == 2 && is_complex<T> ? 5 : 8;
};

/* Offsets within a member fit into an int. */
template <class T>
struct Operand {
    T *data;
    FLAG_Dim ms;
    int rs, cs;

    explicit Operand(const flag_view &v)
        : data(static_cast<T *>(v.data)), ms(v.ms), rs(int(v.rs)), cs(int(v.cs))
    {
    }
};

template <class T>
struct Plan {
    Operand<T> factors[2], c;
    Coefficient<T> alpha, beta;
    int m, n, depth, terms;
    unsigned down, tiles, count;
    Diagonals diagonals;
    bool is_mirrored, hermitian, conj_a, conj_b;
};

template <class F>
using Sums = Wide<typename F::T>[F::ACROSS][4];

/* Adds a b^T for the tile at (top, left). Beyond the edge, a lane repeats the last row. */
template <class F, class T>
FLAG_DEVICE void add_term(Sums<F> &sums, const Plan<T> &plan, const Operand<T> &of_a,
                          const Operand<T> &of_b, FLAG_Dim member, int top, int left)
{
    const T *const a = of_a.data + member * of_a.ms, *const b = of_b.data + member * of_b.ms;
    const auto row = [&](int e) { return min(top + lane() / 4 + e * 8, plan.m - 1); };
    const auto column = [&](int n) { return min(left + lane() / 4 + n * MMA_N, plan.n - 1); };
#pragma unroll 1
    for (int first = 0; first < plan.depth; first += F::STEPS * MMA_K) {
        const auto depth_of = [&](int half_step) { return first + half_step * 4 + lane() % 4; };
        T x[2 * F::STEPS][2], y[2 * F::STEPS][F::ACROSS];
#pragma unroll
        for (int h = 0; h < 2 * F::STEPS; h++) {
            const int k = depth_of(h);
#pragma unroll
            for (int e = 0; e < 2; e++) {
                const int at = plan.is_mirrored && row(e) < k ? k * of_a.rs + row(e) * of_a.cs
                                                              : row(e) * of_a.rs + k * of_a.cs;
                x[h][e] = k < plan.depth ? a[at] : T{};
            }
#pragma unroll
            for (int n = 0; n < F::ACROSS; n++)
                y[h][n] = k < plan.depth ? b[column(n) * of_b.rs + k * of_b.cs] : T{};
        }
#pragma unroll
        for (int h = 0; h < 2 * F::STEPS; h += 2) {
            Wide<T> p[4];
#pragma unroll
            for (int e = 0; e < 4; e++) {
                const int below = row(e % 2) - depth_of(h + e / 2);
                p[e] = widen(as_hermitian(x[h + e / 2][e % 2],
                                          plan.is_mirrored && plan.hermitian ? below : 1));
            }
#pragma unroll
            for (int n = 0; n < F::ACROSS; n++) {
                const bool conjugate = plan.conj_a != plan.conj_b;
                const Wide<T> q[2] = {widen(conj_if(conjugate, y[h][n])),
                                      widen(conj_if(conjugate, y[h + 1][n]))};
                mma<IS_HOPPER>(sums[n], p, q);
            }
        }
    }
}

/* c := alpha sums + beta c, with all loads ahead of their stores */
template <class F, class T>
FLAG_DEVICE void write(const Sums<F> &sums, const Plan<T> &plan, FLAG_Dim member, int top, int left)
{
    constexpr int COUNT = F::ACROSS * 4;
    T *const c = plan.c.data + member * plan.c.ms;
    const T alpha = plan.alpha.of(member), beta = plan.beta.of(member);
    const bool has_real_diagonal = is_complex<T> && plan.hermitian && !plan.is_mirrored;
    T results[COUNT];
    const auto for_each = [&](auto visit) {
#pragma unroll
        for (int e = 0; e < COUNT; e++) {
            const int i = top + sum_row(e % 4), j = left + e / 4 * MMA_N + sum_column(e % 4);
            visit(e, c + (i * plan.c.rs + j * plan.c.cs),
                  i < plan.m && j < plan.n && plan.diagonals.hold(i - j), i == j);
        }
    };
    for_each([&](int e, const T *place, bool is_written, bool on_diagonal) {
        const T old = is_written && !is_zero(beta) ? *place : T{};
        results[e] = blend(alpha, conj_if(plan.conj_a, narrow<T>(sums[e / 4][e % 4])), beta, old,
                           has_real_diagonal && on_diagonal);
    });
    for_each([&](int e, T *place, bool is_written, bool) {
        if (is_written)
            *place = results[e];
    });
}

template <class F>
__global__ void __launch_bounds__(WARPS *WARP, F::RESIDENT)
    warp_kernel(const __grid_constant__ Plan<typename F::T> plan)
{
    const unsigned job = blockIdx.x * WARPS + __shfl_sync(~0U, warp(), 0);
    const unsigned member = job / plan.tiles, tile = job % plan.tiles;
    const int top = tile % plan.down * MMA_M, left = tile / plan.down * F::COLUMNS;
    if (member >= plan.count || !plan.diagonals.meet(top - left, MMA_M, F::COLUMNS))
        return;
    Sums<F> sums = {};
#pragma unroll 1
    for (int term = 0; term < plan.terms; term++)
        add_term<F>(sums, plan, plan.factors[term], plan.factors[1 - term], member, top, left);
    write<F>(sums, plan, member, top, left);
}

template <class F, class T = typename F::T>
FLAG_Error launch(flag_device *device, const flag_op &op)
{
    const unsigned down = pieces(op.c.m, MMA_M), tiles = down * pieces(op.c.n, F::COLUMNS);
    const Plan<T> plan = {{Operand<T>(op.a), Operand<T>(op.b)},
                          Operand<T>(op.c),
                          Coefficient<T>(op.alpha),
                          Coefficient<T>(op.beta),
                          int(op.c.m),
                          int(op.c.n),
                          int(op.a.n),
                          op.kind == OP_SYR2K ? 2 : 1,
                          down,
                          tiles,
                          unsigned(op.c.count),
                          Diagonals(op.region),
                          op.kind == OP_SYMM,
                          op.hermitian,
                          op.a.conj,
                          op.b.conj};
    return launch_kernel(device, warp_kernel<F>, pieces(tiles * op.c.count, WARPS), WARPS * WARP,
                         plan);
}

} // namespace
} // namespace flag

/* Wider tiles load less for their work, if the result fills them and they still fill the device. */
FLAG_Error flag_gpu_warp_product(flag_device *device, const flag_op *given)
{
    using namespace flag;
    const flag_op op = as_outer_product(*given);
    const FLAG_Dim steps = pieces(op.c.n, MMA_N);
    return with_type(op.c.type, [&](auto t) {
        using T = decltype(t);
        if (steps == 1 || (steps == 3 && sizeof(T) == sizeof(double)))
            return launch<Form<T, 1>>(device, op);
        if constexpr (std::is_same_v<T, Complex<float>>)
            if ((steps == 4 || steps > 6) &&
                !flag_gpu_has_few_squares(device, &op, FEW_WARP_SQUARES))
                return launch<Form<T, 4>>(device, op);
        return launch<Form<T, 2>>(device, op);
    });
}
