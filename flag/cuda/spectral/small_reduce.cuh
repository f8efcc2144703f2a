/* The reductions of a scaled matrix in shared memory, and their unitary factors.

   All is made of one step, which reflects the columns of a submatrix. A few lanes own a column for
   both its product with the vector and its update, and sum the squares of the vector on the way. So
   a reflector costs one barrier, and the vector stays where it is, unscaled. */
#pragma once

#include "cuda/batch/scalars.cuh"
#include "small_member.cuh"

namespace flag
{

/* I - tau v v^H, where v is 1 on top of `scale` times the tail of a column */
template <class T>
struct Householder {
    T tau, scale;
};

/* The elements that a lane has in flight */
constexpr int REFLECTED_AT_ONCE = 4;

/* c := H^H c, for an m x n c and H = choose(the squares of the tail of the column x). The first
   thread calls `choose` even if n is 0. A barrier follows. */
template <bool CONJUGATES_X = false, class T, class Choose>
FLAG_DEVICE void reflect(Workers group, Submatrix<T> x, Submatrix<T> c, int m, int n, Choose choose)
{
    constexpr int COUNT = REFLECTED_AT_ONCE;
    const int useful = max(__clz(COUNT) - __clz(m), 0);
    const int shift = min(group.lanes_for_each_of(max(n, 1)), useful), lanes = 1 << shift;
    const int part = group.rank & (lanes - 1);
    for (int left = 0; left < max(n, 1); left += group.size >> shift) {
        const int j = left + (group.rank >> shift), end = j < max(n, 1) ? m : 0;
        const Submatrix<T> column = j < n ? c.from(0, j) : x;
        const auto in_strips = [&](int last, auto visit) {
#pragma unroll 1
            for (int top = 1 + part; top < last; top += COUNT * lanes) {
                T xs[COUNT], cs[COUNT];
#pragma unroll
                for (int k = 0, i = top; k < COUNT; k++, i += lanes) {
                    xs[k] = i < last ? conj_if(CONJUGATES_X, x(i, 0)) : T{};
                    cs[k] = i < last ? column(i, 0) : T{};
                }
#pragma unroll
                for (int k = 0; k < COUNT; k++)
                    visit(top + k * lanes, xs[k], cs[k]);
            }
        };

        const T head = column(0, 0);
        T product = {};
        Real<T> squares = 0;
        in_strips(end, [&](int, T xi, T ci) {
            product = plus_dot(product, xi, ci);
            squares += square(xi);
        });
        for (int distance = 1; distance < lanes; distance *= 2) {
            product = product + from_lane(product, lane() ^ distance);
            squares += from_lane(squares, lane() ^ distance);
        }
        __syncwarp();

        const Householder<T> h = choose(squares, j == 0 && part == 0);
        const T share = conj_if(true, h.tau) * plus_dot(head, h.scale, product);
        const T multiple = share * h.scale;
        if (j < n && part == 0)
            column(0, 0) = head - share;
        in_strips(j < n ? m : 0, [&](int i, T xi, T ci) {
            if (i < m)
                column(i, 0) = less_multiple(ci, xi, multiple);
        });
    }
    group.sync();
}

template <bool CONJUGATES_X = false, class T>
FLAG_DEVICE void apply(Workers group, Householder<T> h, Submatrix<T> x, Submatrix<T> c, int m,
                       int n)
{
    reflect<CONJUGATES_X>(group, x, c, m, n, [&](Real<T>, bool) { return h; });
}

/* Makes the reflector that takes the first column of an m x n a to beta, and reflects the others.
   A column whose squares would underflow is negligible. */
template <class T>
FLAG_DEVICE void eliminate(Workers group, Submatrix<T> a, int m, int n, Householder<T> &kept,
                           Real<T> &beta)
{
    const T alpha = a(0, 0);
    reflect(group, a, a.from(0, 1), m, n - 1, [&](Real<T> squares, bool is_first) {
        const bool counts = square(alpha) + squares >= Rescaling<T>::LEAST;
        const Reflector<T> h(counts ? alpha : make<T>(real(alpha)), counts ? squares : 0);
        if (is_first) {
            kept = {h.tau, h.scale};
            beta = h.beta;
        }
        return Householder<T>{h.tau, h.scale};
    });
}

/* a = Q T Q^H, for a Hermitian a with both its triangles. Reflector j lies in column j - 1. */
template <class T>
FLAG_DEVICE void tridiagonalize(Workers group, Submatrix<T> a, int n, Householder<T> *h, Real<T> *d,
                                Real<T> *e)
{
    for (int j = 1; j < n; j++) {
        const Submatrix<T> x = a.from(j, j - 1);
        eliminate(group, x, n - j, n - j + 1, h[j], e[j - 1]);
        const Householder<T> conjugate = {conj_if(true, h[j].tau), conj_if(true, h[j].scale)};
        apply<true>(group, conjugate, x, a.from(j, j).transposed(), n - j, n - j);
    }
    for (int j = group.rank; j < n; j += group.size)
        d[j] = real(a(j, j));
    group.sync();
}

/* a = U B W^T, for m >= n. Reflector j of U lies in column j, and that of W in row j - 1. */
template <class T>
FLAG_DEVICE void bidiagonalize(Workers group, Submatrix<T> a, int m, int n, Householder<T> *hu,
                               Householder<T> *hw, Real<T> *d, Real<T> *e)
{
    for (int j = 0; j < n; j++) {
        eliminate(group, a.from(j, j), m - j, n - j, hu[j], d[j]);
        if (j + 1 < n)
            eliminate(group, a.from(j, j + 1).transposed(), n - j - 1, m - j, hw[j + 1], e[j]);
    }
}

/* The m x n q := the first columns of the product of the reflectors from number `first` on, each of
   which lies in its column of q. This is LAPACK's ung2r. */
template <class T>
FLAG_DEVICE void form_in_place(Workers group, Submatrix<T> q, int m, int n, int first,
                               const Householder<T> *h)
{
    for (int j = n - 1; j >= 0; j--) {
        const bool exists = j >= first;
        const Householder<T> own = exists ? h[j] : Householder<T>{};
        if (exists && j + 1 < n)
            apply(group, {conj_if(true, own.tau), own.scale}, q.from(j, j), q.from(j, j + 1), m - j,
                  n - j - 1);
        const T factor = negated(own.tau * own.scale);
        for (int i = group.rank; i < m; i += group.size)
            q(i, j) = i == j ? make<T>(1) - own.tau : exists && i > j ? q(i, j) * factor : T{};
        group.sync();
    }
}

} // namespace flag
