/* The files that flag fit writes. A failure ends the program. */
#ifndef DRIVERS_FIT_OUTPUT_H
#define DRIVERS_FIT_OUTPUT_H

#include "fit_model.h"

/* CSV with a row for each row of data, also those left out. The sample must have its labels. */
void write_fitted(const FitModel *model, const Regression *fit, const char *path);

/* Pictures: the residuals against the fitted values, and the criteria along a record's path. */
void plot_residuals(const FitModel *model, const Regression *fit, const char *path);
void plot_path(const FitModel *model, const json_t *record, const char *path);

#endif
