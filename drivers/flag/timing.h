/* The rows of `flag run`: one contender, timed and checked. */
#ifndef DRIVERS_TIMING_H
#define DRIVERS_TIMING_H

#include "contender.h"
#include "list.h"
#include "report.h"

/* The words imp1, imp2 and device. */
extern const Choice strategy_names[];

/* The text table of these rows. */
extern const Column timing_columns[];

/* Times the contender under the context's options, and checks its result. The row is for
   report_add. */
json_t *timing_row(Contender *contender);

bool timing_passed(const json_t *row);

#endif
