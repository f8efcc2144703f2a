/* The rows of `flag run`: one variant or peer, timed and checked. */
#ifndef DRIVERS_TIMING_H
#define DRIVERS_TIMING_H

#include "core/list.h"
#include "core/report.h"
#include "timed_variant.h"

/* The words imp1, imp2 and device. */
extern const Choice strategy_names[];

/* The words band and full. */
extern const Choice storage_names[];

/* The words on and off. */
extern const Choice switch_names[];

enum { MAX_COLUMNS = 32 + MAX_SIZES };

/* The text table of these rows. */
extern const Column timing_columns[];

/* Makes a column that aligns left wide enough for the text. */
void timing_widen(Column *column, const char *text);

/* Copies a table, with what the operation's rows have besides. Returns its end, which is not yet
   marked. */
Column *timing_copy_columns(const Operation *operation, const Column *from,
                            Column to[static MAX_COLUMNS]);

/* Times the variant under the context's options, and checks its result. The row is for
   report_add. */
json_t *timing_row(TimedVariant *timed);

/* Gives each of the operation's sizes a key. Those besides m and n come between n and nb. */
void timing_add_size_keys(json_t *row, const Operation *operation, Shape shape);

/* Adds the keys of a band to a row. */
void timing_add_band_keys(json_t *row, Shape shape, Storage storage);

bool timing_passed(const json_t *row);
bool timing_all_passed(const json_t *rows);

#endif
