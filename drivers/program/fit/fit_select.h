/* flag fit --select. A failure ends the program. */
#ifndef DRIVERS_FIT_SELECT_H
#define DRIVERS_FIT_SELECT_H

#include "fit_model.h"

typedef enum Rule { RULE_NONE, RULE_AIC, RULE_BIC, RULE_SIZE } Rule;

typedef struct Selection {
    Rule rule;
    long long predictors; /* for RULE_SIZE */
    FLAG_Stepwise_method method;
} Selection;

/* From the texts of --select and --method, which may be NULL. */
Selection selection_read(const char *rule, const char *method);

/* Adds the path to the record, and takes the dropped terms out of the model and out of its triangle
   R. Returns the view of R that is left. */
FLAG_Obj select_terms(FitModel *model, Selection selection, FLAG_Obj R, json_t *record);

#endif
