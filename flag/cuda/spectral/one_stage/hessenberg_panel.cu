/* FLAG_Hess_panel in one launch, as panel.cuh says, also for a Hermitian matrix.

   The vectors are U, Y and V. The place of each column of Y holds the panel's column a until its
   step, updated from the right. The sums are U^H a, for the update from the left, and V^H v. */
#include "panel.cuh"
#include "reductions.h"

namespace flag::one_stage
{
namespace
{

template <class T>
struct Steps {
    const PanelJob &job;
    const int n = job.a.m, width = job.t.m;
    const Exchanges<T> exchanges{job};
    T *const x = exchanges.x;
    const Vectors<T> U = {x + n, job.strips[0], n}, Y = {U.end(), job.strips[0], n},
                     V = {Y.end(), job.strips[0], n};
    const Strip<T> strip = {job.a, job.strips[0], V.end()};
    const int top = strip.top, rows = strip.rows;

    FLAG_DEVICE explicit Steps(const PanelJob &job) : job(job)
    {
    }

    FLAG_DEVICE void load() const
    {
        for (int i = lane(); i < rows && warp() < width; i += WARP)
            Y(i, warp()) = strip.given(top + i, warp());
        strip.load();
    }

    FLAG_DEVICE void update_column(int j) const
    {
        exchanges.send_sums(FOR_COLUMN, j, U, [&](int i) { return Y(i, j); });
        exchanges.receive_sums(FOR_COLUMN, j);
        for (int i = warp(); i < rows; i += MOST_VECTORS) {
            const T a = Y(i, j) - sum_of_lanes(exchanges.term(V, i, j));
            if (lane() == 0 && top + i > j)
                exchanges.send_element(top + i, j, a);
            else if (lane() == 0 && (top + i == j || !strip.is_hermitian()))
                element<T>(job.a, top + i, j) = strip.is_hermitian() ? make<T>(real(a)) : a;
        }
    }

    FLAG_DEVICE T reflect(int j) const
    {
        const T tau = exchanges.reflect(0, j, j + 1, n, [&](int i, T v, Real<T> beta) {
            x[i] = v;
            if (unsigned(i - top) < rows)
                V(i - top, j) = v;
            if (i == 0)
                exchanges.shared.betas[j] = beta;
        });
        if (threadIdx.x == 0 && top == 0)
            element<T>(job.t, j, 0) = tau;
        return tau;
    }

    FLAG_DEVICE void append_u_and_y(int j, T tau) const
    {
        exchanges.send_sums(FOR_PRODUCT, j, V, [&](int i) { return x[top + i]; });
        strip.multiply(j, x);
        exchanges.receive_sums(FOR_PRODUCT, j);
        for (int i = warp(); i < rows; i += MOST_VECTORS) {
            const T y = tau * sum_of_lanes(strip.lanes_part(i) - exchanges.term(Y, i, j));
            const T u = tau * (x[top + i] - sum_of_lanes(exchanges.term(U, i, j)));
            if (lane() == j) {
                U(i, j) = u;
                Y(i, j) = y;
            } else if (lane() > j && lane() < width) {
                Y(i, lane()) = less_product(Y(i, lane()), y, x[lane()]);
            }
        }
    }

    /* The reflectors wait until all blocks are done, since they replace what the first rows of a
       Hermitian matrix are read from. An exchange shows that. */
    FLAG_DEVICE void store() const
    {
        exchanges.send_sums(FOR_COLUMN, width, U, [](int) { return T{}; });
        exchanges.receive_sums(FOR_COLUMN, width);
        const int l = warp();
        for (int i = lane(); i < rows && l < width; i += WARP) {
            element<T>(job.w, top + i, l) = U(i, l);
            element<T>(job.w, top + i, width + l) = Y(i, l);
            element<T>(job.w, top + i, 2 * width + l) = V(i, l);
            if (top + i > l)
                element<T>(job.a, top + i, l) =
                    top + i > l + 1 ? V(i, l) : make<T>(exchanges.shared.betas[l]);
        }
    }
};

template <class T>
__global__ void __launch_bounds__(STRIP_THREADS, 1)
    hessenberg_panel(const __grid_constant__ PanelJob job)
{
    const Steps<T> steps(job);
    steps.load();
    __syncthreads();
    for (int j = 0; j < steps.width; j++) {
        steps.update_column(j);
        steps.append_u_and_y(j, steps.reflect(j));
        __syncthreads();
    }
    steps.store();
}

struct Hessenberg {
    static constexpr int STRIPS = 1, VECTORS = 3;

    template <class T>
    static auto kernel(T)
    {
        return hessenberg_panel<T>;
    }
};

} // namespace
} // namespace flag::one_stage

using namespace flag::one_stage;

bool flag_gpu_hessenberg_panel_fits(const flag_device *device, const flag_op *op)
{
    return panel_fits<Hessenberg>(device, *op);
}

FLAG_Error flag_gpu_hessenberg_panel(flag_device *device, const flag_op *op)
{
    return launch_panels<Hessenberg>(device, *op);
}
