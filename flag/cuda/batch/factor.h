/* The kernels that factor the members of a batch. */
#ifndef FLAG_GPU_BATCH_FACTOR_H
#define FLAG_GPU_BATCH_FACTOR_H

#include "batch.h"

#ifdef __cplusplus
extern "C" {
#endif

/* OP_CHOL, OP_LU and OP_QR with a thread to a member, which has up to so many rows and columns */
flag_kernel flag_gpu_batch_tiny;
enum { TINY_ORDER = 8, TINY_DOUBLE_COMPLEX_ORDER = 6 };

/* The same with a thread group to a member */
flag_kernel flag_gpu_batch_chol, flag_gpu_batch_lu, flag_gpu_batch_qr;

/* OP_QR without panels, for a member that is not wide, and has up to so many bytes */
flag_kernel flag_gpu_batch_thin_qr;
enum { MOST_THIN_BYTES = 32 << 10 };

/* The most columns that the kernels with panels take with the rows and the type of c, in so much
   shared memory. It is 0 if c is too tall. */
typedef FLAG_Dim flag_width_limit(flag_view c, size_t shared_bytes);
flag_width_limit flag_gpu_widest_batch_chol, flag_gpu_widest_batch_lu, flag_gpu_widest_batch_qr;

#ifdef __cplusplus
}
#endif

#endif
