/* The report of a solve. Reading it needs no context. */
#include "report.h"

#include <math.h>
#include <string.h>

#include "core/status.h"

_Static_assert(sizeof(flag_findings) <= sizeof(FLAG_Report), "the findings must fit in a report");

flag_findings flag_no_findings(void)
{
    return (flag_findings){FLAG_METHOD_AUTO, NAN, NAN, NAN, NAN, NAN, {NAN, NAN, NAN}};
}

void flag_note_inertia(flag_findings *found, const double counts[INERTIA_COUNTS], FLAG_Dim n)
{
    if (flag_counts_all(counts, n))
        memcpy(found->inertia, counts, sizeof found->inertia);
}

void flag_report_fill(FLAG_Report *report, flag_findings found)
{
    if (report != NULL) {
        *report = (FLAG_Report){{0}};
        memcpy(report, &found, sizeof found);
    }
}

flag_findings flag_report_findings(const FLAG_Report *report)
{
    flag_findings found;
    memcpy(&found, report, sizeof found);
    return found;
}

static flag_findings unwrap(const char *name, const FLAG_Report *report)
{
    if (report != NULL)
        return flag_report_findings(report);
    flag_fail(FLAG_ERROR_ARGUMENT, name, "report is NULL");
    return flag_no_findings();
}

FLAG_Method FLAG_Report_method(const FLAG_Report *report)
{
    return unwrap(__func__, report).method;
}

double FLAG_Report_figure(const FLAG_Report *report, FLAG_Figure figure)
{
    const flag_findings found = unwrap(__func__, report);
    switch (figure) {
    case FLAG_FIGURE_RCOND:
        return found.rcond;
    case FLAG_FIGURE_STEPS:
        return found.steps;
    case FLAG_FIGURE_BACKWARD_ERROR:
        return found.backward_error;
    case FLAG_FIGURE_RANK:
        return found.rank;
    case FLAG_FIGURE_FELL_BACK:
        return found.fell_back;
    case FLAG_FIGURE_POSITIVE:
    case FLAG_FIGURE_NEGATIVE:
    case FLAG_FIGURE_ZERO:
        return found.inertia[figure - FLAG_FIGURE_POSITIVE];
    }
    flag_fail(FLAG_ERROR_ARGUMENT, __func__, "figure is %d, not a FLAG_Figure", figure);
    return NAN;
}
