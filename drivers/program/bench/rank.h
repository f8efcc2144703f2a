/* The cases of flag bench whose matrices are nearly or wholly of deficient rank. */
#ifndef DRIVERS_BENCH_RANK_H
#define DRIVERS_BENCH_RANK_H

#include "measure/operation.h"

/* FLAG_QR on a tall matrix of condition 1e13, and FLAG_Lstsq on one of rank k. */
extern const Operation ill_qr_operation, deficient_lstsq_operation;

#endif
