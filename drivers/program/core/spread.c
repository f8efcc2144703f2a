#include "spread.h"

#include <math.h>

#include "order.h"

Spread spread_of(double *seconds, int runs)
{
    const double middle = runs > 0 ? median(seconds, runs) : NAN;
    if (isnan(middle))
        return (Spread){NAN, NAN, NAN, runs};
    return (Spread){middle, seconds[0], seconds[runs - 1], runs};
}

double spread_percent(Spread spread)
{
    return spread.runs > 1 ? 100 * (spread.most - spread.least) / spread.median : NAN;
}

json_t *spread_add_keys(json_t *row, Spread spread)
{
    json_object_set_new(row, "min_seconds", report_number(spread.least));
    json_object_set_new(row, "max_seconds", report_number(spread.most));
    json_object_set_new(row, "spread_percent", report_number(spread_percent(spread)));
    json_object_set_new(row, "runs", json_integer(spread.runs));
    return row;
}
