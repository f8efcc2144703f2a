/* Drawing charts with the program gnuplot. Their words may come from anywhere: they reach it as
   text, never as commands. */
#ifndef DRIVERS_GNUPLOT_H
#define DRIVERS_GNUPLOT_H

#include "chart.h"
#include "core/text.h"

/* An SVG picture of the charts, one above the other. Each has a point at least. */
Text gnuplot_draw(Chart *const *charts, int count);

#endif
