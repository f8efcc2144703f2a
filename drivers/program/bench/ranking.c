#include "ranking.h"

#include <stdlib.h>

#include "plot/row.h"

/* What the noise of timing may take from a ratio of 1. */
static const double level = 0.95;

json_t *ranking_describe(json_t *row, const BenchCase *bench, FLAG_Dim seed)
{
    const Shape first = operand_shape(bench->operation, 0, bench->shape);
    const bool is_vector = operation_builtin(bench->operation)->proportions == LONG_VECTORS;
    /* clang-format off */
    json_object_update_new(row, json_pack("{ss sI so so}",
        "op",    bench->operation->name,
        "order", (json_int_t)(first.m < first.n || is_vector ? first.m : first.n),
        "count", first.members > 0 ? json_integer(first.members) : json_null(),
        "seed",  seed >= 0 ? json_integer(seed) : json_null()));
    /* clang-format on */
    return row;
}

static bool is_batch(const json_t *row)
{
    return row_number(row, "count") > 0;
}

typedef struct Group {
    int cases, failed, ratios, behind;
    double mean, least; /* of the ratios */
} Group;

static Group group_of(const json_t *rows, bool batches)
{
    Group group = {.least = NAN};
    double sum = 0;
    for (size_t k = 0; k < json_array_size(rows); k++) {
        const json_t *row = json_array_get(rows, k);
        const double ratio = row_number(row, "ratio");
        if (is_batch(row) != batches)
            continue;
        group.cases++;
        group.failed += !json_is_true(json_object_get(row, "passed"));
        group.ratios += !isnan(ratio);
        group.behind += ratio < level;
        group.least = fmin(group.least, ratio);
        sum += isnan(ratio) ? 0 : log(ratio);
    }
    group.mean = group.ratios > 0 ? exp(sum / group.ratios) : NAN;
    return group;
}

/* A row that passed without a peer comes last. */
static double rank_of(const json_t *row)
{
    const double ratio = row_number(row, "ratio");
    return !json_is_true(json_object_get(row, "passed")) ? 0 : isnan(ratio) ? INFINITY : ratio;
}

void ranking_sort(json_t *rows)
{
    const Group groups[] = {group_of(rows, false), group_of(rows, true)};
    for (size_t k = 0; k < json_array_size(rows); k++) {
        json_t *row = json_incref(json_array_get(rows, k));
        json_object_set_new(row, "geometric_mean", report_number(groups[is_batch(row)].mean));
        size_t place = 0;
        while (place < k && rank_of(json_array_get(rows, place)) <= rank_of(row))
            place++;
        json_array_remove(rows, k);
        if (json_array_insert_new(rows, place, row) != 0)
            refuse("no memory for the results");
    }
}

void ranking_summarize(const json_t *rows, Format format)
{
    double seed = NAN;
    for (size_t k = 0; k < json_array_size(rows); k++)
        seed = fmax(seed, row_number(json_array_get(rows, k), "seed"));
    if (format == FORMAT_TEXT)
        putchar('\n');
    for (int batches = 1; batches >= 0; batches--) {
        const Group group = group_of(rows, batches);
        if (group.cases == 0)
            continue;
        Text line = {0};
        if (!isnan(seed))
            text_print(&line, "seed %.0f, ", seed);
        text_print(&line, "%s: %d case%s", batches ? "batches" : "single matrices", group.cases,
                   group.cases == 1 ? "" : "s");
        if (group.ratios > 0)
            text_print(&line, ", geometric mean %.2f, worst ratio %.2f, %d below %.2f", group.mean,
                       group.least, group.behind, level);
        if (group.failed > 0)
            text_print(&line, ", %d FAILED", group.failed);
        if (format == FORMAT_TEXT)
            puts(line.bytes);
        else
            say("%s", line.bytes);
        free(line.bytes);
    }
}
