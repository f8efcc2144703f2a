/* A panel of the reduction to bidiagonal form in one launch, as panel.cuh says.

   The partly reduced matrix is A - L R^T. A block has a strip of A with its rows of L, and one of
   A^T with its rows of R. The step on a row is that on a column of the transpose, so the two sides
   take turns: one makes a reflector, and the other multiplies with it. */
#include "panel.cuh"
#include "reductions.h"

namespace flag::one_stage
{
namespace
{

template <class T>
struct Side {
    const flag_view a;
    const int first; /* of its rows in [L; R], and of its boxes */
    const Vectors<T> vectors;
    const Strip<T> strip;

    FLAG_DEVICE Side(const PanelJob &job, int s, T *memory)
        : a(s == 0 ? job.a : flag_transposed(job.a)), first(s * job.a.m),
          vectors(memory, job.strips[s], a.m), strip{a, job.strips[s], vectors.end()}
    {
    }

    FLAG_DEVICE void store(const flag_view &w) const
    {
        for (int i = lane(); i < strip.rows && warp() < w.n; i += WARP)
            element<T>(w, first + strip.top + i, warp()) = vectors(i, warp());
    }
};

/* Reflects column j of one side from row `head` on, and appends vector k to both. Gives tau. */
template <class T>
FLAG_DEVICE T reflect_column(const Exchanges<T> &exchanges, const Side<T> &own,
                             const Side<T> &other, int j, int head)
{
    const int k = j + head, top = own.strip.top, rows = own.strip.rows;

    /* These sums are row j of the other side's vectors, conjugated. */
    exchanges.send_sums(FOR_COLUMN, k, other.vectors,
                        [&](int i) { return make<T>(other.strip.top + i == j); });
    exchanges.receive_sums(FOR_COLUMN, k);
    for (int i = warp(); i < rows; i += MOST_VECTORS) {
        if (top + i < head)
            continue;
        const T a =
            element<T>(own.a, top + i, j) - sum_of_lanes(exchanges.term(own.vectors, i, k, true));
        if (lane() == 0)
            exchanges.send_element(own.first + top + i, j, a);
    }

    const T tau = exchanges.reflect(own.first, j, head, own.a.m, [&](int i, T v, Real<T> beta) {
        exchanges.x[i] = conj_if(true, v);
        if (unsigned(i - top) >= rows)
            return;
        own.vectors(i - top, k) = v;
        if (i >= head)
            element<T>(own.a, i, j) = i > head ? v : make<T>(beta);
    });

    exchanges.send_sums(FOR_PRODUCT, k, own.vectors, [&](int i) { return own.vectors(i, k); });
    other.strip.multiply(head - 1, exchanges.x, j + 1);
    exchanges.receive_sums(FOR_PRODUCT, k);
    for (int i = warp(); i < other.strip.rows; i += MOST_VECTORS) {
        const bool is_left = other.strip.top + i > j;
        const T part =
            is_left ? other.strip.lanes_part(i) - exchanges.term(other.vectors, i, k, true) : T{};
        const T product = sum_of_lanes(part);
        if (lane() == 0)
            other.vectors(i, k) = conj_if(true, tau) * product;
    }
    __syncthreads();
    return tau;
}

template <class T>
__global__ void __launch_bounds__(STRIP_THREADS, 1)
    bidiagonal_panel(const __grid_constant__ PanelJob job)
{
    const Exchanges<T> exchanges(job);
    const Side<T> left(job, 0, exchanges.x + job.a.m), right(job, 1, left.strip.end());
    left.strip.load();
    right.strip.load();
    for (int j = 0; j < job.t.m; j++) {
        const T tau_u = reflect_column(exchanges, left, right, j, j);
        if (blockIdx.x == 0 && threadIdx.x == 0)
            element<T>(job.t, j, 0) = tau_u;
        const T tau_v = reflect_column(exchanges, right, left, j, j + 1);
        if (blockIdx.x == 0 && threadIdx.x == 0)
            element<T>(job.t, j, 1) = conj_if(true, tau_v);
    }
    left.store(job.w);
    right.store(job.w);
}

struct Bidiagonal {
    static constexpr int STRIPS = 2, VECTORS = 1;

    template <class T>
    static auto kernel(T)
    {
        return bidiagonal_panel<T>;
    }
};

} // namespace
} // namespace flag::one_stage

using namespace flag::one_stage;

bool flag_gpu_bidiagonal_panel_fits(const flag_device *device, const flag_op *op)
{
    return panel_fits<Bidiagonal>(device, *op);
}

FLAG_Error flag_gpu_bidiagonal_panel(flag_device *device, const flag_op *op)
{
    return launch_panels<Bidiagonal>(device, *op);
}
