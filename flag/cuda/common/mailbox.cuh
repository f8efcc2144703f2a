/* Passing numbers between the blocks of a cooperative launch. A message is one 16-byte word that
   carries its own stamp, so it needs no flag and no fence, and takes one trip through the L2 cache.
   The mailboxes lie in the workspace and are cleared before the launch; stamps count from 1. */
#pragma once

#include "kernel.cuh"

namespace flag
{

struct alignas(16) Message {
    double value;
    int note;
    int stamp;
};

constexpr FLAG_Dim MOST_MESSAGES = GPU_WORKSPACE_BYTES / sizeof(Message);

/* Before CUDA 12.3, PTX has no word of 128 bits. A pair of 64 gives the same instruction. */
#if CUDART_VERSION >= 12030
#define STORE_WORD                                                                                 \
    ".reg .b128 word; mov.b128 word, {%1, rest}; st.relaxed.gpu.global.b128 [%0], word;"
#define LOAD_WORD                                                                                  \
    ".reg .b128 word; ld.relaxed.gpu.global.b128 word, [%3]; mov.b128 {%0, rest}, word;"
#else
#define STORE_WORD "st.relaxed.gpu.global.v2.b64 [%0], {%1, rest};"
#define LOAD_WORD "ld.relaxed.gpu.global.v2.b64 {%0, rest}, [%3];"
#endif

FLAG_DEVICE void post(Message *box, Message message)
{
    asm volatile("{ .reg .b64 rest; mov.b64 rest, {%2, %3};" STORE_WORD "}" ::"l"(box),
                 "l"(__double_as_longlong(message.value)), "r"(message.note), "r"(message.stamp)
                 : "memory");
}

FLAG_DEVICE Message peek(const Message *box)
{
    long long bits;
    int note, stamp;
    asm volatile("{ .reg .b64 rest;" LOAD_WORD "mov.b64 {%1, %2}, rest; }"
                 : "=l"(bits), "=r"(note), "=r"(stamp)
                 : "l"(box)
                 : "memory");
    return {__longlong_as_double(bits), note, stamp};
}

/* Waits for the message with this stamp. */
FLAG_DEVICE Message collect(const Message *box, int stamp)
{
    Message message = peek(box);
    while (message.stamp != stamp)
        message = peek(box);
    return message;
}

} // namespace flag
