/* The terms of a fit, and what there is to say about them. A failure ends the program. */
#ifndef DRIVERS_FIT_MODEL_H
#define DRIVERS_FIT_MODEL_H

#include "core/report.h"
#include "csv/sample.h"
#include "regression.h"

typedef struct FitModel {
    const Sample *sample;
    bool intercept;
    Design design;
    char **names; /* of its terms */
} FitModel;

/* The intercept, if wanted, and all the predictors, which may `all_stay`. */
FitModel fit_model_of(const Sample *sample, bool intercept, bool all_stay);
void fit_model_free(FitModel *model);

/* The name of a term's column. */
const char *predictor_of(const FitModel *model, int k);

/* Says how each column was taken that does not hold plain numbers, and adds that to the record. */
void tell_of_columns(const FitModel *model, json_t *record);

/* `choice` says which of the equally good coefficients are given. */
void warn_of_dependence(const FitModel *model, const Regression *fit, const char *choice);

/* An object with a value for the name of each term. */
json_t *by_term(const FitModel *model, const double *values);

/* The square of a residual in the units of the data, or null if that is out of range. */
json_t *sum_of_squares(double residual);

/* Takes the element over. */
void append_result(json_t *array, json_t *element);

/* Takes `results` over, and adds their members to the record. */
void add_results(json_t *record, json_t *results);

#endif
