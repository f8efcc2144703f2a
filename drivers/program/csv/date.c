#include "date.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SECONDS_A_DAY = 86400, LEAST_YEAR = 1000, TM_BASE_YEAR = 1900 };

/* For strptime, in the C locale. */
static const char *const plain_forms[] = {"%Y-%m-%d",     "%Y/%m/%d", "%Y.%m.%d",  "%d %b %Y",
                                          "%d-%b-%Y",     "%b %d %Y", "%b %d, %Y", "%a, %b %d, %Y",
                                          "%a, %d %b %Y", NULL};
static const char *const day_forms[] = {"%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y", NULL};
static const char *const month_forms[] = {"%m/%d/%Y", "%m.%d.%Y", "%m-%d-%Y", NULL};
static const char *const time_forms[] = {"%I:%M:%S %p", "%I:%M %p", "%H:%M:%S", "%H:%M", NULL};

/* Returns the rest of the text after the first form that fits, or NULL. */
static const char *read_form(const char *text, const char *const *forms, struct tm *fields)
{
    const char *rest = NULL;
    for (; *forms && !rest; forms++) {
        *fields = (struct tm){0};
        rest = strptime(text, *forms, fields);
    }
    return rest;
}

/* Returns whether the text after a date is nothing, or a time. *seconds is then that in UTC. */
static bool read_time(const char *text, double *seconds)
{
    *seconds = 0;
    if (!*text)
        return true;
    struct tm time, zone = {0};
    const char *rest = strchr("T ,", *text) ? read_form(text + 1, time_forms, &time) : NULL;
    if (!rest)
        return false;
    if (*rest == '.' && rest - text >= (int)strlen(" 0:00:00")) {
        *seconds = strtod(rest, NULL);
        rest += 1 + strspn(rest + 1, "0123456789");
    }
    if (*rest && strcmp(rest, " UTC") != 0 && (!(rest = strptime(rest, "%z", &zone)) || *rest))
        return false;
    *seconds += (double)((time.tm_hour * 60L + time.tm_min) * 60 + time.tm_sec - zone.tm_gmtoff);
    return true;
}

static bool read_as(const char *text, const char *const *forms, DayOrder shown, Date *date)
{
    struct tm day;
    double seconds = 0;
    const char *rest = read_form(text, forms, &day);
    if (!rest || !read_time(rest, &seconds))
        return false;
    const int day_of_month = day.tm_mday;
    *date = (Date){((double)timegm(&day) + seconds) / SECONDS_A_DAY, shown, NULL};
    if (day.tm_year + TM_BASE_YEAR < LEAST_YEAR)
        date->fault = "is a date whose year lacks its century; write the dates as YYYY-MM-DD";
    else if (day.tm_mday != day_of_month)
        date->fault = "is no day of the calendar; correct it";
    return true;
}

/* strptime would find a day and a year in "May 2024". */
static bool has_two_numbers(const char *text)
{
    static const char digits[] = "0123456789";
    text += strcspn(text, digits);
    return strpbrk(text + strspn(text, digits), digits);
}

bool date_read(const char *text, DayOrder assumed, Date *date)
{
    if (!isalnum((unsigned char)*text) || !has_two_numbers(text))
        return false;
    const bool is_plain = read_as(text, plain_forms, ORDER_NONE, date);
    if (is_plain && !date->fault)
        return true;
    Date other;
    const bool by_day = read_as(text, day_forms, ORDER_DAY_FIRST, date);
    if (!read_as(text, month_forms, ORDER_MONTH_FIRST, &other))
        return by_day || is_plain;
    const bool is_same = by_day && date->days == other.days;
    if (!by_day || assumed == ORDER_MONTH_FIRST)
        *date = other;
    if (by_day)
        date->shown = is_same ? ORDER_NONE : ORDER_EITHER;
    return true;
}

bool is_date(const char *text)
{
    Date date;
    return date_read(text, ORDER_NONE, &date);
}
