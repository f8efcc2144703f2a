/* FLAG: dense linear algebra on NVIDIA GPUs in the FLAME style. This is the header to include. */
#ifndef FLAG_H
#define FLAG_H

#include "flag/band.h"
#include "flag/band_factor.h"
#include "flag/band_solve.h"
#include "flag/batch.h"
#include "flag/blas.h"
#include "flag/block_lu.h"
#include "flag/chol.h"
#include "flag/context.h"
#include "flag/inverse.h"
#include "flag/lstsq.h"
#include "flag/lu.h"
#include "flag/market.h"
#include "flag/object.h"
#include "flag/partition.h"
#include "flag/qr.h"
#include "flag/quantile.h"
#include "flag/simplex.h"
#include "flag/solve.h"
#include "flag/status.h"
#include "flag/stepwise.h"
#include "flag/tall.h"
#include "flag/trace.h"
#include "flag/transfer.h"
#include "flag/tuning.h"
#include "flag/types.h"
#include "flag/update.h"
#include "flag/utility.h"

#endif
