/* flag run slsqp: FLAG's SLSQP and NLopt's on the problem of nonlinear.h, from x = 0. */
#ifndef DRIVERS_SQP_TABLE_H
#define DRIVERS_SQP_TABLE_H

#include "core/list.h"
#include "core/spread.h"
#include "nonlinear.h"

#define SQP_NAME "slsqp"
#define SQP_PEER "NLopt LD_SLSQP"
#define SQP_PEER_SECONDS "60" /* unless the user gives it longer */

typedef enum SqpVariant { SQP_DEFAULT, SQP_STREAMS } SqpVariant;
extern const Choice sqp_variants[];

typedef struct SqpRun {
    Spread seconds;
    double objective, residual; /* NaN without a result */
    long evaluations;
    bool is_capped; /* NLopt was stopped at its time limit */
} SqpRun;

/* A few runs after a warm-up, or a single long one. */
SqpRun sqp_time_flag(Nonlinear *problem, SqpVariant variant);

/* NLopt looks at its own time limit only between iterations, which can take minutes. So it runs in
   a process that is ended after `cap` seconds. */
SqpRun sqp_by_nlopt(const Nonlinear *problem, double cap);

typedef struct SqpRace {
    List orders, variants;
    bool breakdown;
    double cap; /* for the peer, or 0 for none */
} SqpRace;

/* Prints the rows, and returns them for json_decref. */
json_t *sqp_table_run(const SqpRace *race, Format format);

#endif
