/* Charts of lines or bars. */
#ifndef DRIVERS_CHART_H
#define DRIVERS_CHART_H

#include <stdbool.h>

enum { LABEL_BYTES = 160, MAX_SERIES = 96, MAX_POINTS = 1024 };

typedef char Label[LABEL_BYTES];

typedef enum Stroke { STROKE_JOINED, STROKE_MARKS, STROKE_LINE } Stroke;

typedef struct Look {
    int colour, pattern; /* from 0; a pattern is a kind of dash and of mark */
    Stroke stroke;
} Look;

typedef struct Point {
    double x, y;
    double least, most; /* the ends of its error bar, which it has if they differ */
} Point;

typedef struct Series {
    Label label;
    Look look;
    int count;
    Point point[MAX_POINTS]; /* by rising x */
} Series;

/* A chart with names has bars, which lie from left to right: x is the place of a name, y is a
   length, and the series are stacked. A chart without names has lines. */
typedef struct Chart {
    Label title;
    const char *x_label, *y_label;
    const char *rule_label; /* of an upright line at rule_x, or NULL for none */
    double rule_x;
    bool counts_x;   /* so that axis is linear, whatever it spans */
    bool is_scatter; /* its x are any numbers, and its points come in any order */
    bool log_y, negative_y;
    int series_count, name_count;
    Series series[MAX_SERIES];
    Label name[MAX_POINTS];
} Chart;

/* An empty chart, for free(). */
Chart *chart_create(const char *title, const char *x_label, const char *y_label);

/* Adds a point, unless it is not finite, to the series with that label. Of two points at one x the
   higher stays. */
void chart_add(Chart *chart, const char *label, Look look, Point point);

/* Adds a mark to a scatter chart, whose series have no labels. */
void chart_add_mark(Chart *chart, double x, double y);

/* Adds the y of a point to the length of the bar with that name. */
void chart_add_bar(Chart *chart, const char *label, int colour, const char *name, Point length);

/* A point whose error bar reaches from y times `low` to y times `high`. It has none unless those
   are positive, and have 1 between them. */
Point chart_point(double x, double y, double low, double high);

/* Whether some series has points at more than one x. */
bool chart_has_curve(const Chart *chart);

/* Adds `separator`, unless the label is empty, and `words`, which are UTF-8. What does not fit
   gives way to a checksum, so that long labels stay apart. */
void label_append(Label label, const char *separator, const char *words);

/* Adds ", key = value", unless the value is NaN. */
void label_append_number(Label label, const char *key, double value);

#endif
