/* The inside of a FLAG_Report. */
#ifndef FLAG_ALGORITHMS_REPORT_H
#define FLAG_ALGORITHMS_REPORT_H

#include "accuracy/inertia.h"

typedef struct flag_findings {
    FLAG_Method method;
    double rcond, steps, backward_error, rank, fell_back;
    double inertia[INERTIA_COUNTS]; /* in the order of its figures */
} flag_findings;

/* No method, and NaN for every figure. */
flag_findings flag_no_findings(void);

/* Notes the counts of a matrix of order n, unless they miss a pivot, which is then not finite. */
void flag_note_inertia(flag_findings *found, const double counts[INERTIA_COUNTS], FLAG_Dim n);

/* Does nothing if `report` is NULL. */
void flag_report_fill(FLAG_Report *report, flag_findings found);

flag_findings flag_report_findings(const FLAG_Report *report);

#endif
