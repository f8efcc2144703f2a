#include "row.h"

#include <math.h>

double row_number(const json_t *row, const char *key)
{
    const json_t *value = json_object_get(row, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

Span runs_of(const json_t *row, const char *median, const char *least, const char *most)
{
    const double middle = row_number(row, median);
    return (Span){row_number(row, least) / middle, row_number(row, most) / middle};
}

Point time_at(double x, double time, const json_t *row)
{
    const Span runs = runs_of(row, "seconds", "min_seconds", "max_seconds");
    return chart_point(x, time, runs.least, runs.most);
}

Point speed_at(double x, const json_t *row)
{
    const Span runs = runs_of(row, "seconds", "min_seconds", "max_seconds");
    return chart_point(x, row_number(row, "gflops"), 1 / runs.most, 1 / runs.least);
}
