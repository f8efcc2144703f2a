#include "values.h"

#include <math.h>
#include <stdlib.h>

#include "core/output.h"
#include "core/program.h"
#include "core/quote.h"
#include "gnuplot.h"

/* Positive values that span this factor get a logarithmic axis. */
static const double wide_span = 1e3;

static Chart *create_chart(const Values *values)
{
    json_t *source = quote_json(values->source);
    Label title = "";
    label_append(title, "", values->noun);
    label_append(title, "s of ", json_string_value(source));
    json_decref(source);

    const double first = values->value[0], last = values->value[values->count - 1];
    Chart *chart = chart_create(title, "number", values->noun);
    chart->counts_x = true;
    chart->log_y = fmin(first, last) > 0 && fmax(first, last) >= wide_span * fmin(first, last);
    chart->negative_y = fmin(first, last) < 0;
    return chart;
}

/* Of too many values, evenly spaced ones stand for all. Since they are in order, those between lie
   between. */
void values_plot(const Values *values, const char *path)
{
    if (values->count == 0) {
        warning("%s is not written, because there are no %ss", path, values->noun);
        return;
    }
    Chart *chart = create_chart(values);
    const FLAG_Dim points = values->count < MAX_POINTS ? values->count : MAX_POINTS;
    for (FLAG_Dim p = 0; p < points; p++) {
        const FLAG_Dim k = p > 0 ? p * (values->count - 1) / (points - 1) : 0;
        const double y = values->value[k];
        chart_add(chart, "", (Look){.stroke = STROKE_MARKS},
                  (Point){(double)(values->first + k + 1), y, y, y});
    }
    const Text picture = gnuplot_draw(&chart, 1);
    output_write(path, picture.bytes, picture.length);
    free(picture.bytes);
    free(chart);
}
