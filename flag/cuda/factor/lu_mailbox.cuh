/* How a column of multipliers passes from one block of lu_pipeline.cu to the later ones. Mailboxes
   start with all bits set. That is a NaN which nobody posts, so every number shows by itself that
   it has come, and needs no flag and no fence. */
#pragma once

#include <cstring>

#include "cuda/common/kernel.cuh"

namespace flag
{

constexpr unsigned EMPTY = ~0U;

/* A thread holds ROWS rows that lie WARP apart. A row goes by a tag, which has the number of its
   thread above a bit for its place there. */
constexpr unsigned PLACES = 1 << 16;

template <int ROWS>
FLAG_DEVICE unsigned top_of(unsigned thread)
{
    return thread / WARP * WARP * ROWS + thread % WARP;
}

template <int ROWS>
FLAG_DEVICE unsigned tag_of(unsigned row)
{
    return (row / (WARP * ROWS) * WARP + row % WARP) * PLACES + (1U << row / WARP % ROWS);
}

template <int ROWS>
FLAG_DEVICE unsigned row_of(unsigned tag)
{
    return top_of<ROWS>(tag / PLACES) + (WARP - 1 - __clz(tag % PLACES)) * WARP;
}

/* This changes nothing but the payload of a NaN. */
FLAG_DEVICE float postable(float x)
{
    return __uint_as_float(min(__float_as_uint(x), EMPTY - 1));
}

FLAG_DEVICE double postable(double x)
{
    return __hiloint2double(min(unsigned(__double2hiint(x)), EMPTY - 1), __double2loint(x));
}

/* A thread's multipliers, as the bits that it loads, and the tag of their pivot row. */
template <class T, int ROWS>
struct Multipliers {
    static_assert(ROWS * sizeof(T) % sizeof(double2) == 0);
    static constexpr int WORDS = ROWS * sizeof(T) / sizeof(double2);

    /* What a warp posts, for the same warp of the other blocks. */
    struct alignas(128) Mailbox {
        double2 words[WORDS][WARP];
        unsigned tag;
    };

    double halves[2 * WORDS];
    unsigned tag;

    FLAG_DEVICE static void post(Mailbox *box, const T (&l)[ROWS], unsigned tag)
    {
        double2 words[WORDS];
        memcpy(words, l, sizeof l);
#pragma unroll
        for (int k = 0; k < WORDS; k++) {
            double2 *const to = &box->words[k][lane()];
            asm volatile("st.relaxed.gpu.global.v2.f64 [%0], {%1, %2};" ::"l"(to), "d"(words[k].x),
                         "d"(words[k].y)
                         : "memory");
        }
        if (lane() == 0)
            asm volatile("st.relaxed.gpu.global.b32 [%0], %1;" ::"l"(&box->tag), "r"(tag));
    }

    FLAG_DEVICE void peek(const Mailbox *box)
    {
        asm volatile("ld.relaxed.gpu.global.b32 %0, [%1];" : "=r"(tag) : "l"(&box->tag));
#pragma unroll
        for (int k = 0; k < WORDS; k++)
            asm volatile("ld.relaxed.gpu.global.v2.f64 {%0, %1}, [%2];"
                         : "=d"(halves[2 * k]), "=d"(halves[2 * k + 1])
                         : "l"(&box->words[k][lane()]));
    }

    /* For the whole warp */
    FLAG_DEVICE bool have_come() const
    {
        unsigned most = tag;
#pragma unroll
        for (const double half : halves) {
            most = max(most, unsigned(__double2hiint(half)));
            if constexpr (std::is_same_v<Real<T>, float>)
                most = max(most, unsigned(__double2loint(half)));
        }
        return __all_sync(~0U, most != EMPTY);
    }

    FLAG_DEVICE T operator[](int r) const
    {
        T l[ROWS];
        memcpy(l, halves, sizeof l);
        return l[r];
    }
};

} // namespace flag
