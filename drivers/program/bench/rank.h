/* The cases of flag bench for matrices that may be nearly or wholly of deficient rank. */
#ifndef DRIVERS_BENCH_RANK_H
#define DRIVERS_BENCH_RANK_H

#include "measure/operation.h"

/* FLAG_QR on a tall matrix of condition 1e13, and FLAG_Lstsq on one of rank k. */
extern const Operation ill_qr_operation, deficient_lstsq_operation;

/* FLAG_QR_piv_sketch, beside a peer that does not pivot. */
extern const Operation sketched_qr_operation;

#endif
