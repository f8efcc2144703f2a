/* An error on its way to the other ranks. */
#ifndef FLAG_MPI_REPORT_H
#define FLAG_MPI_REPORT_H

#include <flag.h>

typedef struct flag_report {
    FLAG_Error code;
    FLAG_Dim index; /* of a numerical failure */
    char text[512];
} flag_report;

/* Records an error, unless the report holds one. Returns false. */
bool flag_report_error(flag_report *report, FLAG_Error code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Records a numerical failure at a column, counted from 1, unless the report holds another error
   or an earlier column. */
void flag_report_failure(flag_report *report, FLAG_Error code, FLAG_Dim column);

#endif
