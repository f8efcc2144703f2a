/* The rows of flag bench --sweep: the worst first, and their geometric means. */
#ifndef DRIVERS_BENCH_RANKING_H
#define DRIVERS_BENCH_RANKING_H

#include "case.h"
#include "core/report.h"

/* Adds the keys that a sweep's row has besides the usual ones, and returns the row. A negative seed
   is none. */
json_t *ranking_describe(json_t *row, const BenchCase *bench, FLAG_Dim seed);

/* Sorts by ratio, with failures first, and gives each row the geometric mean of its group: the
   batches, or the single matrices. */
void ranking_sort(json_t *rows);

/* A line for each group of sorted rows. It follows a text table, and is otherwise a message. */
void ranking_summarize(const json_t *rows, Format format);

#endif
