/* L D L' of small members, right-looking. A group of lanes keeps a member's triangle in shared
   memory, packed by columns, and shares out its rows. Groups go their own ways, so each barrier and
   shuffle is for one group. */
#include "cuda/batch/report.cuh"
#include "cuda/common/async_copy.cuh"
#include "cuda/common/launch.cuh"
#include "pivot.cuh"

namespace flag::ldl
{
namespace
{

constexpr int THREADS = 64;

/* An odd number, which spreads the members over the banks. */
__host__ __device__ constexpr int elements_of(int n)
{
    return n * (n + 1) / 2 | 1;
}

template <class T>
class Member
{
    struct Column {
        int index, largest_at;
        flag_ldl_sizes sizes;
    };

    const flag_op &op;
    const FLAG_Dim member;
    const int n = op.c.n, lanes, rank = threadIdx.x & (lanes - 1);
    const unsigned group = (~0U >> (WARP - lanes)) << (lane() - rank);
    T *const packed = &shared_as<T>() + threadIdx.x / lanes * elements_of(n);

    /* With the row as its index */
    FLAG_DEVICE T *column(int j) const
    {
        return packed + (j * (2 * n - 1 - j) >> 1);
    }

    FLAG_DEVICE T &stored(int i, int j) const
    {
        return column(min(i, j))[max(i, j)];
    }

    /* Calls f with each element in both its places, in the order of the memory. */
    template <class F>
    FLAG_DEVICE void for_each_element(F f) const
    {
        const Matrix<T> a(op.c, member);
        const bool by_rows = runs_along_rows(op.c);
        for (int line = 0; line < n; line++)
            for (int k = (by_rows ? 0 : line) + rank; k < (by_rows ? line + 1 : n); k += lanes)
                f(a.stored(k, line), stored(k, line));
    }

    FLAG_DEVICE Column examine(int j, int c) const
    {
        double largest = 0.0;
        int at = c;
        for (int i = j + rank; i < n; i += lanes) {
            const double size = i != c ? size_of(stored(i, c)) : 0.0;
            at = size > largest ? i : at;
            largest = size > largest ? size : largest;
        }
        for (int distance = lanes / 2; distance > 0; distance /= 2) {
            const double size = __shfl_xor_sync(group, largest, distance);
            const int i = __shfl_xor_sync(group, at, distance);
            const bool wins = (size > largest) | ((size == largest) & (i < at));
            at = wins ? i : at;
            largest = wins ? size : largest;
        }
        return {c, at, {size_of(real_if(op.hermitian, column(c)[c])), largest}};
    }

    /* Rows and columns j and q, for q >= j */
    FLAG_DEVICE void exchange(int j, int q) const
    {
        __syncwarp(group);
        if (rank == 0)
            Matrix<int32_t>(op.a, member)(j) = q - j;
        for (int i = rank; i < n && q != j; i += lanes) {
            T &x = stored(i, j), &y = stored(i == j ? q : i == q ? j : i, q);
            const bool crosses = op.hermitian && j < i && i <= q;
            const T held = conj_if(crosses, x);
            x = conj_if(crosses, y);
            y = held;
        }
    }

    /* Row i less x and y times the mirror images of the columns `left` and `last`. A few elements
       are loaded before any is stored. */
    FLAG_DEVICE void update_row(int i, int last, const T *left, T x, T y) const
    {
        constexpr int BATCH = 4;
        const T *const right = column(last);
        T *target = column(last + 1) + i;
#pragma unroll 1
        for (int c = last + 1; c <= i; c += BATCH) {
            T *at[BATCH], sums[BATCH];
#pragma unroll
            for (int u = 0; u < BATCH; u++, target += n - c - u) {
                at[u] = target;
                if (c + u <= i) {
                    sums[u] = less_multiple(*target, x, conj_if(op.hermitian, left[c + u]));
                    sums[u] = less_multiple(sums[u], y, conj_if(op.hermitian, right[c + u]));
                }
            }
#pragma unroll
            for (int u = 0; u < BATCH; u++)
                if (c + u <= i)
                    *at[u] = sums[u];
        }
    }

    /* With the pivot from column j to `last`. A block of order 1 takes the same way as the others,
       with zeros for its second column of L. */
    FLAG_DEVICE void eliminate(int j, int last) const
    {
        __syncwarp(group);
        T *const left = column(j), *const right = column(last);
        const T first = real_if(op.hermitian, left[j]), below = last > j ? left[last] : T{};
        Inverse<T> inverses[2] = {};
        if (last > j)
            Inverse<T>::pair(op.hermitian, first, below, real_if(op.hermitian, right[last]),
                             inverses);
        else
            inverses[0] = Inverse<T>::single(first);
        const auto multiplier = [&](int k, int i) {
            return k == 0 ? inverses[0].of(left[i], right[i]) : inverses[1].of(right[i], left[i]);
        };
        for (int i = n - 1 - rank; i > last; i -= lanes)
            update_row(i, last, left, multiplier(0, i), multiplier(1, i));
        __syncwarp(group);
        for (int i = n - 1 - rank; i > last; i -= lanes) {
            const T x = multiplier(0, i), y = multiplier(1, i);
            right[i] = y;
            left[i] = x;
        }
        if (rank == 0) {
            const Matrix<T> e(op.b, member);
            e(last) = {};
            e(j) = below;
            right[last] = real_if(op.hermitian, right[last]);
            left[last] = {};
            left[j] = first;
        }
    }

public:
    FLAG_DEVICE Member(const flag_op &op, FLAG_Dim member, int lanes)
        : op(op), member(member), lanes(lanes)
    {
    }

    /* Gives the column of its failure, or 0. */
    FLAG_DEVICE int factor() const
    {
        for_each_element([](T &given, T &held) { copy_async<sizeof(T)>(&held, &given, true); });
        commit_copies();
        await_own_copies();
        __syncwarp(group);

        int failure = 0;
        for (int j = 0; j < n;) {
            Column first = examine(j, j), second = first;
            flag_ldl_choice choice = flag_ldl_suffices(first.sizes) ? TAKE_FIRST : SEARCH_ON;
            while (choice == SEARCH_ON) {
                second = examine(j, first.largest_at);
                choice = flag_ldl_choose(op.pivoting, first.sizes, second.sizes);
                if (choice == TAKE_SECOND || choice == SEARCH_ON)
                    first = second;
            }
            const int last = j + (choice == TAKE_BOTH);
            exchange(j, first.index);
            if (last > j)
                exchange(last, second.index == j ? first.index : second.index);
            else if (failure == 0 && flag_ldl_fails(first.sizes))
                failure = j + 1;
            eliminate(j, last);
            j = last + 1;
        }
        __syncwarp(group);
        for_each_element([](T &given, T &held) { given = held; });
        return failure;
    }
};

template <class T>
__global__ void __launch_bounds__(THREADS)
    small_kernel(const __grid_constant__ flag_op op, int lanes, const Report report)
{
    const FLAG_Dim member = (FLAG_Dim(blockIdx.x) * THREADS + threadIdx.x) / lanes;
    if (member >= flag_member_count(op.c))
        return;
    const int failure = Member<T>(op, member, lanes).factor();
    if (threadIdx.x % lanes == 0)
        report.member(member, failure != 0 ? FLAG_ERROR_SINGULAR : FLAG_SUCCESS,
                      op.first_column + failure);
}

} // namespace
} // namespace flag::ldl

FLAG_Error flag_gpu_ldl_small(flag_device *device, const flag_op *op)
{
    using namespace flag;
    using namespace flag::ldl;
    constexpr int ROWS_PER_LANE = 2;
    static_assert(THREADS / WARP * elements_of(LARGEST_SMALL_LDL) * sizeof(Z) <=
                  PORTABLE_SHARED_BYTES);
    int lanes = 1;
    while (lanes < WARP && lanes * ROWS_PER_LANE < op->c.n)
        lanes *= 2;
    return with_type(op->c.type, [&](auto t) {
        const Grid grid = {pieces(flag_member_count(op->c) * lanes, THREADS), THREADS,
                           THREADS / lanes * elements_of(op->c.n) * sizeof t, 0, true};
        return launch_grid(device, small_kernel<decltype(t)>, grid, *op, lanes,
                           report_of(device, *op));
    });
}
