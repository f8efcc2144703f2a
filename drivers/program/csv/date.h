/* Dates, with or without a time of day: 2024-03-09, 2024-03-09T14:30:00+01:00, 9 Mar 2024, and
   25/12/2024 in either order. */
#ifndef DRIVERS_DATE_H
#define DRIVERS_DATE_H

#include <stdbool.h>

/* What a date shows of the order of its numbers: nothing in 2024-03-09, and either in 3/9/2024. */
typedef enum DayOrder { ORDER_NONE, ORDER_DAY_FIRST, ORDER_MONTH_FIRST, ORDER_EITHER } DayOrder;

typedef struct Date {
    double days; /* since 1970-01-01 in UTC, which is the zone of a time without one */
    DayOrder shown;
    const char *fault; /* why it has no such number, or NULL */
} Date;

/* Returns whether the whole text has the form of a date. If it reads either way, the month comes
   first only if so `assumed`. */
bool date_read(const char *text, DayOrder assumed, Date *date);

bool is_date(const char *text);

#endif
