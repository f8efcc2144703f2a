/* Telling what is wrong with one call. Each function adds lines only if there is something. */
#ifndef DRIVERS_DIAGNOSIS_H
#define DRIVERS_DIAGNOSIS_H

#include "inspection.h"

/* What the reports call operand k: its name, or "the matrix" if a factorization has just that. */
const char *diagnosis_name(const Operation *operation, int k);

void diagnosis_tell_stray_writes(const Inspection *inspection, History *history, Finding *finding);
void diagnosis_tell_wrong_result(const Inspection *inspection, History *history, Finding *finding);

#endif
