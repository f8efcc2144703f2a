#include "breakdown.h"

#include <math.h>
#include <string.h>

#include "core/program.h"
#include "core/spread.h"

const Column breakdown_columns[] = {
    {"variant", "variant", -8, NULL},
    {"diag", "diag", -6, NULL},
    {"type", "type", -4, NULL},
    {"uplo", "uplo", -5, NULL},
    {"m", "m", 5, NULL},
    {"n", "n", 5, NULL},
    {"nb", "nb", 4, NULL},
    {"seconds", "seconds", 8, "%.6f"},
    SPREAD_COLUMN("spread_percent"),
    {"traced_seconds", "traced", 8, "%.6f"},
    {"diagonal_seconds", "diagonal", 8, "%.6f"},
    {"diagonal_count", "count", 5, NULL},
    {"transfer_seconds", "transfers", 9, "%.6f"},
    {"transfer_count", "count", 5, NULL},
    {"transfer_bytes", "bytes", 9, NULL},
    {"update_seconds", "updates", 8, "%.6f"},
    {"update_count", "count", 5, NULL},
    {"passed", "passed", -6, NULL},
    {0},
};

static bool is_diagonal(const char *range)
{
    return range && strcmp(range, FLAG_RANGE_DIAGONAL) == 0;
}

static void add(Share *share, const FLAG_Event *event)
{
    share->seconds += event->seconds;
    share->count++;
}

/* A diagonal block costs its whole range but for the transfers in it, so the launches and waits of
   an unblocked variant count too. A leaf outside such a range is a diagonal block of its own. */
Breakdown breakdown_of_trace(void)
{
    Breakdown breakdown = {
        .transfer.count = FLAG_Get_count(FLAG_COUNT_UPLOADS) + FLAG_Get_count(FLAG_COUNT_DOWNLOADS),
        .bytes = FLAG_Get_count(FLAG_COUNT_BYTES_UP) + FLAG_Get_count(FLAG_COUNT_BYTES_DOWN),
    };
    const FLAG_Event *event = NULL;
    for (FLAG_Dim k = 0; (event = FLAG_Trace_event(k)); k++) {
        const bool inside = is_diagonal(event->range);
        if (event->kind == FLAG_EVENT_UPLOAD || event->kind == FLAG_EVENT_DOWNLOAD) {
            breakdown.transfer.seconds += event->seconds;
            breakdown.diagonal.seconds -= inside ? event->seconds : 0;
        } else if (!inside && event->kind == FLAG_EVENT_UPDATE) {
            add(&breakdown.update, event);
        } else if (!inside && (event->kind == FLAG_EVENT_LEAF ||
                               (event->kind == FLAG_EVENT_RANGE && is_diagonal(event->name)))) {
            add(&breakdown.diagonal, event);
        }
    }
    return breakdown;
}

void breakdown_add_keys(json_t *row, double traced_seconds)
{
    const Breakdown parts = breakdown_of_trace();
    /* clang-format off */
    json_t *keys = json_pack("{so sf sI sf sI sI sf sI}",
        "traced_seconds",   report_number(traced_seconds),
        "diagonal_seconds", parts.diagonal.seconds,
        "diagonal_count",   (json_int_t)parts.diagonal.count,
        "transfer_seconds", parts.transfer.seconds,
        "transfer_count",   (json_int_t)parts.transfer.count,
        "transfer_bytes",   (json_int_t)parts.bytes,
        "update_seconds",   parts.update.seconds,
        "update_count",     (json_int_t)parts.update.count);
    /* clang-format on */
    for (void *key = json_object_iter(keys); key && isnan(traced_seconds);
         key = json_object_iter_next(keys, key))
        json_object_iter_set_new(keys, key, json_null());
    if (json_object_update_new(row, keys) != 0)
        refuse("no memory for the results");
}
