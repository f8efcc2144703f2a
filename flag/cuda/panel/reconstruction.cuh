/* Householder's steps on a panel A need only its Gram matrix G = A^H A and its top square A1. R is
   the Cholesky factor of G, with the sign of each row opposite to its pivot in the LU of
   A1 - R = L S. The reflectors are then V = (A - [R; 0]) inv(S). This is CholeskyQR with
   Householder reconstruction. It loses the square of the condition of A's columns, once scaled, so
   a guard refuses all but a small one.

   One block finds both factorizations, left-looking, with a warp for each row of squares in each.
   In a step, the warp on the diagonal eliminates its square while the others update theirs. After a
   barrier those multiply by its inverse, and a second barrier publishes the column. The LU is one
   step behind. */
#pragma once

#include "square.cuh"

namespace flag
{

/* The most squares in a row */
template <class T>
constexpr int SQUARES = PANEL_WIDTH / SQUARE / PARTS<T>;

/* How far the other columns may inflate the variance of one, which is its element on the diagonal
   of inv(G) once that of G is scaled to 1. Widened floats have digits to spare. */
template <class T>
constexpr double MOST_INFLATION = sizeof(T) < sizeof(Wide<T>) ? 0x1p16 : 8.0;

/* The guard's other demand, on the squared norm of a column */
FLAG_DEVICE bool is_in_range(double squares)
{
    return squares > 0x1p-900 && squares < 0x1p900;
}

/* Its square is in range too. */
template <class W>
FLAG_DEVICE W pivot_inverse(W pivot)
{
    if constexpr (is_complex<W>)
        return conj_if(true, pivot) * reciprocal(square(pivot));
    else
        return reciprocal(pivot);
}

/* Squares below the diagonal, and on it the inverses of those that belong there */
template <class W>
using SquareTriangle = StoredSquare<W>[in_triangle(SQUARES<W>, 0)];

template <class W>
struct Reconstructed {
    static constexpr int WIDTH = SQUARES<W> * SQUARE;

    SquareTriangle<W> s_transposed;
    StoredSquare<W> top[SQUARES<W>][SQUARES<W>]; /* L and R; above the diagonal, each transposed */
    W taus[WIDTH];
};

/* Gauss-Jordan elimination of a square within a warp. Each step leaves its row and column here,
   which hold the inverses of the triangles in the place of the zeros. */
template <class W>
struct Steps {
    alignas(16) W rows[SQUARE][SQUARE + 2], columns[SQUARE][SQUARE + 2];

    /* Column j is in half H of the square, and is number E of its lanes' pair. */
    template <bool HERMITIAN, int H, int E, class F, class G>
    FLAG_DEVICE void step(Square<W> &a, int pair, F invert, G shift)
    {
        const int j = H * MMA_N + 2 * pair + E;
        const bool has_row = sum_row(0) == 2 * pair + E, has_column = lane() % 4 == pair;
#pragma unroll
        for (int e = 0; e < 4 && has_row; e++)
            rows[j][e / 2 * MMA_N + sum_column(e)] = a.at[e / 2][2 * H + e % 2];
#pragma unroll
        for (int r = 0; r < 2 && has_column; r++) {
            if (!HERMITIAN)
                columns[j][sum_row(2 * r)] = a.at[H][2 * r + E];
            a.at[H][2 * r + E] = W{};
        }
        __syncwarp();
        const auto inverse = invert(j);
#pragma unroll
        for (int e = 0; e < 4; e++) {
            const int c = e / 2 * MMA_N + sum_column(e);
            const W own = shift(j, c, rows[j][c]);
            const W factor = (has_column && e == 2 * H + E ? make<W>(1.0) : own) * inverse;
#pragma unroll
            for (int r = HERMITIAN ? H : 0; r < 2; r++) {
                const int i = sum_row(2 * r);
                W &x = a.at[e / 2][2 * r + e % 2];
                x = HERMITIAN ? less_product(x, factor, rows[j][i])
                              : less_multiple(x, factor, columns[j][i]);
                x = !HERMITIAN && has_row && r == H ? factor : x;
            }
        }
    }

    /* invert(j) gives the reciprocal of pivot j, and shift(j, c, x) what becomes of the x in column
       c of its row. A Hermitian square has no use for the columns. */
    template <bool HERMITIAN, int H = 0, class F, class G>
    FLAG_DEVICE void eliminate(Square<W> a, F invert, G shift)
    {
#pragma unroll 1
        for (int pair = 0; pair < 4; pair++) {
            step<HERMITIAN, H, 0>(a, pair, invert, shift);
            step<HERMITIAN, H, 1>(a, pair, invert, shift);
        }
        if constexpr (H == 0)
            eliminate<HERMITIAN, 1>(a, invert, shift);
        __syncwarp();
    }
};

/* One thread's part. M is the transpose of R with a positive diagonal, so G^T = M M^H. The guard
   needs Z = inv(M)^H, whose rows go through the same steps as those of M. */
template <class T>
class Reconstruction
{
    using W = Wide<T>;
    using X = Square<W>;
    static constexpr int BELOW = in_triangle(SQUARES<T> - 1, 0);

public:
    static constexpr int THREADS = 2 * SQUARES<T> * WARP;

    struct Shared {
        SquareTriangle<W> m; /* column k of Z replaces row k - 1, which is then done with */
        StoredSquare<W> l[BELOW], s[BELOW]; /* below the diagonals of L and S^T */
        StoredSquare<W> m_inverse, l_inverse, s_inverse;
        Steps<W> of_gram, of_top;
        alignas(16) W r[2][SQUARE][SQUARE + 2]; /* on the diagonal of M^T, in turn */
        W pivot_inverses[SQUARE];
        double signs[SQUARE];
    };

private:
    Shared &shared = shared_as<Shared>();
    const flag_view &gram, &top;
    Reconstructed<W> &result;
    const int own_warp = __shfl_sync(~0U, warp(), 0); /* so the compiler sees it is uniform */
    const int count = pieces(top.n, SQUARE), i = own_warp / 2;
    const bool has_gram = own_warp % 2 == 0;
    X diagonal, lower, upper; /* this row's, in the column of the step */
    double squares[2], variances[2] = {};
    bool is_safe = true;

    FLAG_DEVICE static int below(int i, int j)
    {
        return in_triangle(i - 1, j);
    }

    FLAG_DEVICE void factor_gram()
    {
        const auto &rows = shared.of_gram.rows;
        shared.of_gram.template eliminate<true>(
            diagonal, [&](int j) { return reciprocal(real(rows[j][j])); },
            [](int, int, W x) { return x; });
        X::of([&](int r, int c) {
            const W x = c == r ? make<W>(real(rows[r][c])) : rows[r][c];
            const double scale = reciprocal_root(real(rows[r][r]));
            shared.r[i % 2][r][c] = c >= r ? conj_if(true, x) * scale : W{};
            return c < r ? x * scale : make<W>(c == r ? scale : 0.0);
        }).put(shared.m_inverse);
        lower = X::of([](int r, int c) { return make<W>(r == c); });
    }

    /* A column with nothing below its head is left to the steps, which give it a tau of zero. */
    FLAG_DEVICE void factor_top()
    {
        const auto &rows = shared.of_top.rows, &columns = shared.of_top.columns;
        const auto &r = shared.r[i % 2];
        const auto sign = [&](int j) { return copysign(1.0, real(rows[j][j])); };
        const auto pivot = [&](int j) {
            return rows[j][j] + make<W>(copysign(real(r[j][j]), real(rows[j][j])));
        };
        W own_inverse = {};
        shared.of_top.template eliminate<false>(
            diagonal,
            [&](int j) {
                const W inverse = pivot_inverse(pivot(j));
                own_inverse = lane() == j ? inverse : own_inverse;
                return inverse;
            },
            [&](int j, int c, W x) { return x + r[j][c] * sign(j); });
        if (lane() < SQUARE) {
            shared.pivot_inverses[lane()] = own_inverse;
            shared.signs[lane()] = -sign(lane());
        }
        __syncwarp();
        X::of([&](int j, int c) {
            return c < j ? rows[j][c] : make<W>(c == j);
        }).put(shared.l_inverse);
        upper = X::of([&](int j, int c) {
            return (c < j ? negated(columns[j][c]) : make<W>(c == j)) * shared.pivot_inverses[j];
        });
        upper.put(shared.s_inverse);
    }

    FLAG_DEVICE void write_diagonal()
    {
        const auto &r = shared.r[i % 2];
        upper.put(result.s_transposed[in_triangle(i, i)]);
        X::of([&](int j, int c) {
            const W of_l = shared.of_top.columns[c][j] * shared.pivot_inverses[c];
            const W of_r = r[j][c] * shared.signs[j];
            return c < j ? of_l : of_r;
        }).put(result.top[i][i]);
        if (lane() < SQUARE) {
            const int j = lane();
            const W head = shared.of_top.rows[j][j] * reciprocal(real(r[j][j]));
            result.taus[i * SQUARE + j] = make<W>(1.0) - head * shared.signs[j];
            is_safe = square(head) < 1.0 - 0x1p-30;
        }
    }

    FLAG_DEVICE void update_gram(int k)
    {
        if (k > 0 && i >= k)
            diagonal.subtract(lower, lower, true);
        if (i == k)
            return factor_gram();
        lower = i > k ? X::at_corner(from_square<W>(gram, i, k)) : X();
        if (i < k)
            lower.subtract(diagonal, shared.m[in_triangle(k, i)], true);
#pragma unroll 1
        for (int j = i < k ? i + 1 : 0; j < k; j++)
            lower.subtract(shared.m[i > k ? in_triangle(i, j) : in_triangle(j - 1, i)],
                           shared.m[in_triangle(k, j)], true);
    }

    FLAG_DEVICE void finish_gram(int k)
    {
        lower = lower.times_triangle(shared.m_inverse, true);
        if (i == k)
            diagonal = lower;
        else
            lower.put(shared.m[i > k ? in_triangle(i, k) : in_triangle(k - 1, i)]);
    }

    FLAG_DEVICE void check_variances()
    {
#pragma unroll
        for (int r = 0; r < 2; r++) {
            double sum = 0.0;
#pragma unroll
            for (int e = 0; e < 4; e++)
                sum += square(lower.at[e / 2][2 * r + e % 2]);
            sum += from_lane(sum, lane() ^ 1);
            variances[r] += sum + from_lane(sum, lane() ^ 2);
            is_safe &= squares[r] * variances[r] <= MOST_INFLATION<T>;
        }
    }

    FLAG_DEVICE void update_top(int k)
    {
        if (k > 0)
            diagonal.subtract(lower, upper);
        if (i == k)
            return factor_top();
        lower = X::at_corner(from_square<T>(top, i, k));
        upper = X::at_corner(from_square<T>(flag_transposed(top), i, k));
#pragma unroll 1
        for (int j = 0; j < k; j++) {
            lower.subtract(shared.l[below(i, j)], shared.s[below(k, j)]);
            upper.subtract(shared.s[below(i, j)], shared.l[below(k, j)]);
        }
    }

    FLAG_DEVICE void finish_top(int k)
    {
        if (i == k)
            return write_diagonal();
        X r = shared.m[in_triangle(i, k)];
        r.for_each([&](W &x, int, int c) { x = x * shared.signs[c]; });
#pragma unroll
        for (int e = 0; e < 8; e++)
            upper.at[e / 4][e % 4] = upper.at[e / 4][e % 4] - r.at[e / 4][e % 4];
        lower = lower.times_triangle(shared.s_inverse);
        upper = upper.times_triangle(shared.l_inverse);
        lower.put(shared.l[below(i, k)]);
        upper.put(shared.s[below(i, k)]);
        upper.put(result.s_transposed[in_triangle(i, k)]);
        lower.put(result.top[i][k]);
        r.put(result.top[k][i]);
    }

public:
    /* `gram` has the lower triangle of G^T, and whole squares on its diagonal. */
    FLAG_DEVICE Reconstruction(const flag_view &gram, const flag_view &top,
                               Reconstructed<W> &result)
        : gram(gram), top(top), result(result)
    {
    }

    /* Returns the guard's verdict, to all threads. G is filled up with the identity. */
    FLAG_DEVICE bool run()
    {
        if (has_gram) {
            const Window<W> own = from_square<W>(gram, i, i);
            diagonal =
                X::of([&](int r, int c) { return own.holds(r, c) ? own(r, c) : make<W>(r == c); });
#pragma unroll
            for (int r = 0, j = sum_row(0); r < 2; r++, j += 8) {
                squares[r] = own.holds(j, j) ? real(own(j, j)) : 1.0;
                is_safe &= is_in_range(squares[r]);
            }
        } else {
            diagonal = X::at_corner(from_square<T>(top, i, i));
        }
        if (!__syncthreads_and(is_safe))
            return false;
#pragma unroll 1
        for (int step = 0; step <= count; step++) {
            const int k = has_gram ? step : step - 1;
            const bool works = i < count && k >= 0 && k < count && (has_gram || i >= k);
            if (has_gram && i < step && i < count)
                check_variances();
            if (works)
                has_gram ? update_gram(k) : update_top(k);
            if (!__syncthreads_and(is_safe))
                return false;
            if (works)
                has_gram ? finish_gram(k) : finish_top(k);
            __syncthreads();
        }
        return __syncthreads_and(is_safe);
    }
};

} // namespace flag
