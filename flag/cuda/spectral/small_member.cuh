/* A small matrix in shared memory, and the thread group that works on it. A block has
   SMALL_WORKERS threads in groups, and one more warp for the iterations of all its members. */
#pragma once

#include "cuda/common/async_copy.cuh"
#include "cuda/common/divisor.cuh"
#include "cuda/common/launch.cuh"
#include "small_scaling.cuh"

namespace flag
{

constexpr int SMALL_WORKERS = 128;

/* All groups of a block take the same steps. Their size is a power of two. */
struct Workers {
    int size, rank;

    /* The logarithm of the lanes that each of so many things can have at once, or 0 */
    FLAG_DEVICE int lanes_for_each_of(int count) const
    {
        return max(min(__clz(count - 1) - __clz(size) - 1, __clz(1) - __clz(WARP)), 0);
    }

    FLAG_DEVICE void sync() const
    {
        if (size > WARP)
            asm volatile("bar.sync 1, %0;" ::"n"(SMALL_WORKERS) : "memory");
        else
            __syncwarp();
    }
};

template <class T>
struct Submatrix {
    T *data;
    int rs, cs;

    FLAG_DEVICE T &operator()(int i, int j) const
    {
        return data[i * rs + j * cs];
    }
    FLAG_DEVICE Submatrix from(int i, int j) const
    {
        return {&(*this)(i, j), rs, cs};
    }
    FLAG_DEVICE Submatrix transposed() const
    {
        return {data, cs, rs};
    }
};

/* A batch in global memory, through whose members a group passes in the order of their strides. */
struct Stored {
    flag_view view;
    Divisor by_line;

    explicit Stored(const flag_view &v)
        : view(v), by_line(flag_max(runs_along_rows(v) ? v.n : v.m, 1))
    {
    }

    /* Calls visit(i, j, the element). A thread gets the same elements each time. */
    template <class T, class F>
    FLAG_DEVICE void for_each(Workers group, FLAG_Dim member, F visit) const
    {
        const bool by_rows = runs_along_rows(view);
        const int length = int(by_rows ? view.n : view.m), count = int(view.m * view.n);
        T *const first = static_cast<T *>(view.data) + member * view.ms;
#pragma unroll 2
        for (int k = group.rank; k < count; k += group.size) {
            const int line = by_line.into(k), place = k - line * length;
            const int i = by_rows ? line : place, j = by_rows ? place : line;
            visit(i, j, first[i * view.rs + j * view.cs]);
        }
    }
};

/* a := a member, scaled as `scaling` then says, or zeros if it is not finite. That starts as 0. */
template <bool IS_HERMITIAN, class T>
FLAG_DEVICE void load_scaled(Workers group, const Stored &from, FLAG_Dim member, Submatrix<T> a,
                             Scaling<T> &scaling)
{
    const auto for_each = [&](auto visit) {
        from.for_each<T>(group, member, [&](int i, int j, const T &element) {
            if (!IS_HERMITIAN || i >= j)
                visit(i, j, element);
        });
    };
    const auto loaded = [&](int i, int j) {
        return IS_HERMITIAN && i == j ? make<T>(real(a(i, j))) : conj_if(from.view.conj, a(i, j));
    };
    for_each([&](int i, int j, const T &x) { copy_async<sizeof(T)>(&a(i, j), &x, true); });
    commit_copies();
    await_own_copies();

    Scaling<T> own;
    for_each([&](int i, int j, const T &) { own.include(loaded(i, j)); });
    atomicMax(&scaling.largest.bits, own.largest.bits);
    atomicMax(&scaling.lifted.bits, own.lifted.bits);
    group.sync();

    const Scaling<T> all = scaling;
    for_each([&](int i, int j, const T &) {
        const T x = all.is_finite() ? all.applied(loaded(i, j)) : T{};
        if (IS_HERMITIAN)
            a(j, i) = conj_if(true, x);
        a(i, j) = x;
    });
    group.sync();
}

} // namespace flag
