#include "report.h"

#include <inttypes.h>
#include <stdarg.h>

bool flag_report_error(flag_report *report, FLAG_Error code, const char *format, ...)
{
    if (report->code != FLAG_SUCCESS)
        return false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(report->text, sizeof report->text, format, arguments);
    va_end(arguments);
    report->code = code;
    return false;
}

void flag_report_failure(flag_report *report, FLAG_Error code, FLAG_Dim column)
{
    if (report->code != FLAG_SUCCESS && report->index <= column)
        return;
    *report = (flag_report){.index = column};
    flag_report_error(report, code, "%s at column %" PRId64, FLAG_Error_string(code), column);
}
