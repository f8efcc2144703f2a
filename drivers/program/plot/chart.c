#include "chart.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "core/program.h"
#include "core/text.h"

void label_append(Label label, const char *separator, const char *words)
{
    Text whole = {0};
    text_print(&whole, "%s%s%s", label, *label ? separator : "", words);
    if (whole.length < LABEL_BYTES) {
        memcpy(label, whole.bytes, whole.length + 1);
    } else {
        int kept = LABEL_BYTES - (int)sizeof "... #12345678";
        while (kept > 0 && !text_starts_letter(whole.bytes[kept]))
            kept--;
        snprintf(label, LABEL_BYTES, "%.*s... #%08x", kept, whole.bytes,
                 (uint32_t)crc32_z(0, (const Bytef *)whole.bytes, whole.length));
    }
    free(whole.bytes);
}

Chart *chart_create(const char *title, const char *x_label, const char *y_label)
{
    Chart *chart = allocate(1, sizeof *chart);
    label_append(chart->title, "", title);
    chart->x_label = x_label;
    chart->y_label = y_label;
    return chart;
}

static Series *find_series(Chart *chart, const char *label, Look look)
{
    for (int k = 0; k < chart->series_count; k++)
        if (strcmp(chart->series[k].label, label) == 0)
            return &chart->series[k];
    if (chart->series_count == MAX_SERIES)
        refuse("cannot draw more than %d curves in one chart", MAX_SERIES);

    Series *series = &chart->series[chart->series_count++];
    label_append(series->label, "", label);
    series->look = look;
    return series;
}

void chart_add(Chart *chart, const char *label, Look look, Point point)
{
    if (!isfinite(point.x) || !isfinite(point.y) || (chart->log_y && point.y <= 0))
        return;
    Series *series = find_series(chart, label, look);
    Point *at = series->point, *const end = at + series->count;
    while (at < end && at->x < point.x)
        at++;
    if (at < end && at->x == point.x) {
        *at = point.y > at->y ? point : *at;
        return;
    }
    if (series->count++ == MAX_POINTS)
        refuse("cannot draw more than %d points in one curve", MAX_POINTS);
    memmove(at + 1, at, (size_t)(end - at) * sizeof *at);
    *at = point;
}

void chart_add_mark(Chart *chart, double x, double y)
{
    if (chart->series_count == 0 || chart->series[chart->series_count - 1].count == MAX_POINTS) {
        if (chart->series_count == MAX_SERIES)
            refuse("cannot draw more than %d marks in one chart", MAX_SERIES * MAX_POINTS);
        chart->series[chart->series_count++].look.stroke = STROKE_MARKS;
    }
    Series *series = &chart->series[chart->series_count - 1];
    series->point[series->count++] = (Point){x, y, y, y};
}

void chart_add_bar(Chart *chart, const char *label, int colour, const char *name, Point length)
{
    if (!isfinite(length.y))
        return;
    int place = 0;
    while (place < chart->name_count && strcmp(chart->name[place], name) != 0)
        place++;
    if (place == MAX_POINTS)
        refuse("cannot draw more than %d bars in one chart", MAX_POINTS);
    if (place == chart->name_count)
        label_append(chart->name[chart->name_count++], "", name);
    length.x = place;
    chart_add(chart, label, (Look){.colour = colour}, length);
}

Point chart_point(double x, double y, double low, double high)
{
    const bool is_sound = y * low > 0 && low <= 1 && high >= 1 && isfinite(y * high);
    return is_sound ? (Point){x, y, y * low, y * high} : (Point){x, y, y, y};
}

bool chart_has_curve(const Chart *chart)
{
    for (int k = 0; k < chart->series_count; k++)
        if (chart->series[k].count > 1)
            return true;
    return false;
}

void label_append_number(Label label, const char *key, double value)
{
    Label words;
    snprintf(words, sizeof words, "%s = %.0f", key, value);
    if (!isnan(value))
        label_append(label, ", ", words);
}
