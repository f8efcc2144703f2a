/* Real and complex numbers in a row of mailboxes, with a box for each part. */
#pragma once

#include "mailbox.cuh"

namespace flag
{

template <class W>
FLAG_DEVICE void post_number(Message *boxes, int k, W x, int stamp)
{
    post(boxes + k * PARTS<W>, {real(x), 0, stamp});
    if (is_complex<W>)
        post(boxes + k * PARTS<W> + 1, {imag(x), 0, stamp});
}

template <class W>
FLAG_DEVICE W collect_number(const Message *boxes, int k, int stamp)
{
    const double re = collect(boxes + k * PARTS<W>, stamp).value;
    return make<W>(re, is_complex<W> ? collect(boxes + k * PARTS<W> + 1, stamp).value : 0.0);
}

/* A block of THREADS collects the numbers from `first` to `end` - 1, and passes a barrier. */
template <int THREADS, class W>
FLAG_DEVICE void gather(const Message *boxes, int first, int end, int stamp, W *numbers)
{
    constexpr int BATCH = 4;
    end *= PARTS<W>;
    for (int e = first * PARTS<W> + threadIdx.x; e < end; e += BATCH * THREADS) {
        Message held[BATCH];
        for (bool missing = true; missing;) {
            missing = false;
#pragma unroll
            for (int u = 0; u < BATCH; u++)
                held[u] =
                    e + u * THREADS < end ? peek(boxes + e + u * THREADS) : Message{0.0, 0, stamp};
#pragma unroll
            for (int u = 0; u < BATCH; u++)
                missing = missing || held[u].stamp != stamp;
        }
#pragma unroll
        for (int u = 0; u < BATCH; u++)
            if (e + u * THREADS < end)
                reinterpret_cast<double *>(numbers)[e + u * THREADS] = held[u].value;
    }
    __syncthreads();
}

} // namespace flag
