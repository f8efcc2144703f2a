/* OP_HEVD and OP_SVD for tiny members, by Jacobi's methods. A thread has one member in its
   registers, scaled and padded with zeros to a square, and works alone. Its vectors are products of
   rotations, and so orthonormal however close the values are. */
#include "cuda/batch/report.cuh"
#include "small.h"
#include "small_givens.cuh"
#include "small_scaling.cuh"

namespace flag
{
namespace
{

constexpr int THREADS = 64, MOST_SWEEPS = 30;

/* Calls visit(i, j) for all i < j < n, with constants. */
template <int N, class F>
FLAG_DEVICE void for_each_pair(int n, F visit)
{
#pragma unroll
    for (int i = 0; i < N; i++)
#pragma unroll
        for (int j = i + 1; j < N; j++)
            if (j < n)
                visit(i, j);
}

template <int N, class F>
FLAG_DEVICE void for_each_index(F visit)
{
#pragma unroll
    for (int i = 0; i < N; i++)
        visit(i);
}

template <class T>
FLAG_DEVICE void exchange_if(bool wanted, T &x, T &y)
{
    const T first = x, second = y;
    x = wanted ? second : first;
    y = wanted ? first : second;
}

/* The rotation that makes [p g; g^H q] diagonal, with p - shift and q + shift. */
template <class T>
struct Jacobi {
    using R = Real<T>;
    R c, shift;
    T s;

    FLAG_DEVICE Jacobi(R p, R q, T g)
    {
        const R half = R(0.5) * (q - p), squares = fma(half, half, square(g));
        const R radius = squares * reciprocal_root_of_normal(squares), side = fabs(half) + radius;
        const R y = reciprocal_root_of_normal(fma(side, side, square(g)));
        c = side * y;
        s = g * copysign(y, half);
        shift = copysign(2 * radius, half) * square(s);
    }

    /* To the elements of a row */
    FLAG_DEVICE void apply(T &x, T &y) const
    {
        const T first = x;
        x = less_product(first * c, y, s);
        y = plus_multiple(y * c, first, s);
    }
};

template <class T, int N>
struct Square {
    T at[N][N];

    FLAG_DEVICE static Square identity()
    {
        Square one = {};
        for_each_index<N>([&](int i) { one.at[i][i] = make<T>(1); });
        return one;
    }
    FLAG_DEVICE void rotate(const Jacobi<T> &rotation, int p, int q)
    {
        for_each_index<N>([&](int i) { rotation.apply(at[i][p], at[i][q]); });
    }
    FLAG_DEVICE void exchange(bool wanted, int p, int q)
    {
        for_each_index<N>([&](int i) { exchange_if(wanted, at[i][p], at[i][q]); });
    }
    FLAG_DEVICE T dot(int p, int q) const
    {
        T sum = {};
        for_each_index<N>([&](int i) { sum = plus_dot(sum, at[i][p], at[i][q]); });
        return sum;
    }
    FLAG_DEVICE Real<T> squares(int j) const
    {
        Real<T> sum = 0;
        for_each_index<N>([&](int i) { sum += square(at[i][j]); });
        return sum;
    }

    /* Calls visit(i, j, this element, the stored one) for those that a member has. */
    template <class F>
    FLAG_DEVICE void pair_with(const flag_view &v, FLAG_Dim member, F visit)
    {
        T *const first = static_cast<T *>(v.data) + member * v.ms;
        for_each_index<N>([&](int j) {
            for_each_index<N>([&](int i) {
                if (i < int(v.m) && j < int(v.n))
                    visit(i, j, at[i][j], first[i * v.rs + j * v.cs]);
            });
        });
    }
};

/* Sweeps until `rotate(p, q)` has nothing to do, and returns whether that has come about. */
template <int N, class F>
FLAG_DEVICE bool sweep(int n, F rotate)
{
    bool is_done = false;
#pragma unroll 1
    for (int count = 0; count < MOST_SWEEPS && !is_done; count++) {
        is_done = true;
        for_each_pair<N>(n, [&](int p, int q) { is_done &= !rotate(p, q); });
    }
    return is_done;
}

/* The lower triangle of a counts. */
template <class T, int N>
FLAG_DEVICE bool find_eigenpairs(Square<T, N> &a, int n, Real<T> (&l)[N], Square<T, N> &z)
{
    for_each_index<N>([&](int i) { l[i] = real(a.at[i][i]); });
    const auto upper = [&](int i, int j) { return i > j ? a.at[i][j] : conj_if(true, a.at[j][i]); };
    const auto set = [&](int i, int j, T x) { a.at[max(i, j)][min(i, j)] = conj_if(i < j, x); };
    const bool has_converged = sweep<N>(n, [&](int p, int q) {
        if (square(a.at[q][p]) <= EPSILON<T> * EPSILON<T> / 16)
            return false;
        const Jacobi<T> rotation(l[p], l[q], upper(p, q));
        l[p] -= rotation.shift;
        l[q] += rotation.shift;
        a.at[q][p] = {};
        for_each_index<N>([&](int i) {
            if (i == p || i == q)
                return;
            T x = upper(i, p), y = upper(i, q);
            rotation.apply(x, y);
            set(i, p, x);
            set(i, q, y);
        });
        z.rotate(rotation, p, q);
        return true;
    });
    for_each_pair<N>(n, [&](int p, int q) {
        z.exchange(l[q] < l[p], p, q);
        exchange_if(l[q] < l[p], l[p], l[q]);
    });
    return has_converged;
}

/* u := the Q of a = Q R, where R has no negative or complex number on its diagonal. */
template <class T, int N>
FLAG_DEVICE void orthonormalize(Square<T, N> &a, int m, Square<T, N> &u)
{
    for_each_pair<N>(m, [&](int p, int q) {
        const Real<T> squares = square(a.at[p][p]) + square(a.at[q][p]);
        if (squares < LEAST_SQUARES<T>)
            return;
        const Real<T> y = reciprocal_root_of_normal(squares);
        const T c = a.at[p][p] * y, s = a.at[q][p] * y;
        for_each_index<N>([&](int k) {
            const T top = a.at[p][k], bottom = a.at[q][k], left = u.at[k][p], right = u.at[k][q];
            a.at[p][k] = plus_dot(conj_if(true, c) * top, s, bottom);
            a.at[q][k] = less_multiple(c * bottom, s, top);
            u.at[k][p] = plus_multiple(left * c, right, s);
            u.at[k][q] = less_product(right * conj_if(true, c), left, s);
        });
    });
    for_each_index<N>([&](int j) {
        const T last = a.at[j][j];
        if (j == m - 1 && square(last) >= LEAST_SQUARES<T>) {
            const T phase = last * reciprocal_root_of_normal(square(last));
            for_each_index<N>([&](int i) { u.at[i][j] = u.at[i][j] * phase; });
        }
    });
}

/* Rotates the columns of a until they are orthogonal, or their product is negligible. */
template <class T, int N>
FLAG_DEVICE bool find_right_vectors(Square<T, N> &a, int n, Real<T> (&s)[N], Square<T, N> &v)
{
    constexpr Real<T> TOLERANCE = 4 * EPSILON<T> * EPSILON<T>;
    const bool has_converged = sweep<N>(n, [&](int p, int q) {
        const Real<T> first = a.squares(p), second = a.squares(q);
        const T product = a.dot(p, q);
        if (square(product) <= TOLERANCE * fma(first, second, EPSILON<T> * EPSILON<T> / 16))
            return false;
        const Jacobi<T> rotation(first, second, product);
        a.rotate(rotation, p, q);
        v.rotate(rotation, p, q);
        return true;
    });
    for_each_index<N>([&](int j) { s[j] = sqrt(a.squares(j)); });
    for_each_pair<N>(n, [&](int p, int q) {
        a.exchange(s[q] > s[p], p, q);
        v.exchange(s[q] > s[p], p, q);
        exchange_if(s[q] > s[p], s[p], s[q]);
    });
    return has_converged;
}

struct Job {
    flag_view a, u, v, values;
    Report report;
};

template <class T, bool IS_SVD, int N>
__global__ void __launch_bounds__(THREADS) jacobi_kernel(const __grid_constant__ Job job)
{
    using R = Real<T>;
    const FLAG_Dim member = FLAG_Dim(blockIdx.x) * THREADS + threadIdx.x;
    const int n = int(job.a.n);
    if (member >= flag_member_count(job.values))
        return;

    Square<T, N> a = {}, u = Square<T, N>::identity(), v = u;
    a.pair_with(job.a, member, [&](int i, int j, T &x, const T &stored) {
        if (IS_SVD || i >= j)
            x = IS_SVD || i > j ? conj_if(job.a.conj, stored) : make<T>(real(stored));
    });
    Scaling<T> scaling;
    for_each_index<N * N>([&](int k) { scaling.include(a.at[k / N][k % N]); });
    for_each_index<N * N>([&](int k) { a.at[k / N][k % N] = scaling.applied(a.at[k / N][k % N]); });

    R values[N] = {};
    bool is_finite = scaling.is_finite();
    const bool has_converged = is_finite && (IS_SVD ? find_right_vectors(a, n, values, v)
                                                    : find_eigenpairs(a, n, values, u));
    if (IS_SVD && job.u.data != nullptr)
        orthonormalize(a, int(job.a.m), u);
    for_each_index<N>([&](int j) { is_finite &= isfinite(values[j] = scaling.undone(values[j])); });
    const bool is_good = is_finite && has_converged;

    const auto store = [&](int, int, T x, T &stored) { stored = is_good ? x : make<T>(NAN, NAN); };
    u.pair_with(job.u, member, store);
    if (IS_SVD)
        v.pair_with(job.v, member, store);
    for_each_index<N>([&](int j) {
        if (j < n)
            element<R>(flag_member(job.values, member), j, 0) = is_good ? values[j] : NAN;
    });
    job.report.member(member, flag_gpu_small_outcome(is_finite, has_converged), 0);
}

template <class T, int N>
auto kernel_for(flag_op_kind kind)
{
    return kind == OP_SVD ? jacobi_kernel<T, true, N> : jacobi_kernel<T, false, N>;
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_tiny_jacobi(flag_device *device, const flag_op *op)
{
    using namespace flag;
    const Job job = {op->alpha.stored, op->a, op->b, op->c, report_of(device, *op)};
    return with_type(job.a.type, [&](auto t) {
        using T = decltype(t);
        const auto kernel =
            job.a.m <= 3 ? kernel_for<T, 3>(op->kind) : kernel_for<T, MOST_JACOBI_ROWS>(op->kind);
        return launch_kernel(device, kernel, pieces(flag_member_count(op->c), THREADS), THREADS,
                             job);
    });
}
