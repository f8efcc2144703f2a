#include "search.h"

#include <math.h>
#include <search.h> /* NOLINT(readability-duplicate-include): the one with tsearch */
#include <stdlib.h>
#include <string.h>

#include "core/program.h"

Search search_open(const Objective *objective, int budget, uint32_t seed)
{
    /* Neighbouring seeds would start alike. */
    const uint64_t mixed = (seed + UINT64_C(1)) * UINT64_C(0x9E3779B97F4A7C15);
    return (Search){
        .objective = objective,
        .budget = budget,
        .pause = budget,
        .evaluations = allocate(MAX_EVALUATIONS, sizeof(Evaluation *)),
        .least = INFINITY,
        .random = {(uint16_t)(mixed >> 16), (uint16_t)(mixed >> 32), (uint16_t)(mixed >> 48)}};
}

void search_close(Search *search)
{
    tdestroy(search->index, free);
    free(search->evaluations);
}

static int compare(const void *left, const void *right)
{
    const Evaluation *a = left, *b = right;
    return memcmp(a->at, b->at, a->bytes);
}

/* One without a value yet, for free(). */
static Evaluation *evaluation_at(const Objective *objective, Point point)
{
    if (objective->canonize)
        objective->canonize(&point, objective->data);
    const size_t bytes = (size_t)objective->axes * sizeof *point.at;
    Evaluation *evaluation = allocate(1, sizeof *evaluation + bytes);
    evaluation->bytes = bytes;
    memcpy(evaluation->at, point.at, bytes);
    return evaluation;
}

static const Evaluation *look_up(const Search *search, const Point *point)
{
    Evaluation *key = evaluation_at(search->objective, *point);
    const Evaluation *const *found = tfind(key, &search->index, compare);
    free(key);
    return found ? *found : NULL;
}

bool search_knows(const Search *search, const Point *point)
{
    return look_up(search, point);
}

void search_recall(Search *search, const Point *point, double value)
{
    if (search->count == MAX_EVALUATIONS || search_knows(search, point))
        return;
    Evaluation *evaluation = evaluation_at(search->objective, *point);
    evaluation->value = isfinite(value) ? value : INFINITY;
    if (!tsearch(evaluation, &search->index, compare))
        refuse("no memory for the search");
    if (search->count == 0 || evaluation->value < search->least) {
        search->best = *point;
        search->least = evaluation->value;
    }
    search->failures += !isfinite(value);
    search->evaluations[search->count++] = evaluation;
}

double search_value(Search *search, const Point *point)
{
    const Evaluation *known = look_up(search, point);
    if (known)
        return known->value;
    if (search_is_paused(search))
        return NAN;
    const Objective *objective = search->objective;
    Point canonical = *point;
    if (objective->canonize)
        objective->canonize(&canonical, objective->data);
    search_recall(search, point, objective->measure(&canonical, objective->data));
    return search->evaluations[search->count - 1]->value;
}

Point search_point(const Search *search, const Evaluation *evaluation)
{
    Point point = {0};
    memcpy(point.at, evaluation->at, (size_t)search->objective->axes * sizeof *point.at);
    return point;
}

bool search_find_new(const Search *search, Point *point)
{
    const Objective *objective = search->objective;
    const Point first = *point;
    while (search_knows(search, point)) {
        for (int k = objective->axes - 1; k >= 0 && ++point->at[k] == objective->axis[k].levels;
             k--)
            point->at[k] = 0;
        if (memcmp(point, &first, sizeof first) == 0)
            return false;
    }
    return true;
}

int search_draw(Search *search, int count)
{
    return (int)(erand48(search->random) * count);
}
