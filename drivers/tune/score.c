#include "score.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_letter(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* A number in the output. One that is glued to a word before it, as in "fp32", is none. */
typedef struct Number {
    const char *start, *end; /* NULL if there is none */
    double value;
} Number;

/* The first that starts before `limit`. */
static Number next_number(const char *from, const char *limit)
{
    for (const char *at = from; at < limit; at++) {
        if (at[0] == '\033' && at[1] == '[') { /* a terminal's colour */
            at += 2 + strspn(at + 2, "0123456789;");
            from = at + 1;
            continue;
        }
        if (at > from && (is_letter(at[-1]) || (at[-1] == '.' && isdigit((unsigned char)*at))))
            continue;
        char *end = NULL;
        const double value = isspace((unsigned char)*at) ? 0 : strtod(at, &end);
        if (!end || end == at || (!isfinite(value) && is_letter(*end))) /* such as "info" */
            continue;

        /* It is for the caller to refuse 1,5 and 1:05.2 whole. */
        while (*end && strchr(",.:", *end) && isdigit((unsigned char)end[1]))
            end += 1 + strspn(end + 1, "0123456789");
        return (Number){at, end, value};
    }
    return (Number){0};
}

static Number find_number(const Text *output, const char *after)
{
    const char *const limit = output->bytes + output->length;
    if (after) {
        const char *rest = NULL;
        for (const char *at = output->bytes; (at = strstr(at, after)); at++)
            rest = at + strlen(after);
        return rest ? next_number(rest, strchrnul(rest, '\n')) : (Number){0};
    }

    Number last = {0};
    for (Number next = next_number(output->bytes, limit); next.start;
         next = next_number(next.end + (*next.end != '\033'), limit))
        last = next;
    return last;
}

static double read_number(const Text *output, const char *after, Text *failure)
{
    enum { MOST_SHOWN = 40 };
    const Number number = find_number(output, after);
    if (!number.start) {
        text_print(failure, "it printed no number%s", after ? " after that text" : "");
        return NAN;
    }
    char *plain_end = NULL;
    if (isfinite(strtod(number.start, &plain_end)) && plain_end == number.end)
        return number.value;
    const long length = number.end - number.start;
    text_print(failure, "it printed '%.*s', which is not one finite number with a decimal point",
               (int)(length < MOST_SHOWN ? length : MOST_SHOWN), number.start);
    return NAN;
}

static void add_last_line(Text *failure, const Text *messages)
{
    size_t end = messages->length;
    while (end > 0 && isspace((unsigned char)messages->bytes[end - 1]))
        end--;
    size_t start = end;
    while (start > 0 && messages->bytes[start - 1] != '\n')
        start--;
    if (start == end)
        return;
    Text line = {0};
    text_append(&line, messages->bytes + start, end - start);
    text_print(failure, ": ");
    text_show(failure, line.bytes);
    free(line.bytes);
}

double score_of(const Outcome *outcome, Goal goal, const char *after, Text *failure)
{
    if (outcome->ending == ENDED_BY_EXIT && outcome->code == 0)
        return goal == GOAL_TIME ? outcome->seconds : read_number(&outcome->output, after, failure);

    if (outcome->ending == ENDED_BY_EXIT)
        text_print(failure, "exit status %d", outcome->code);
    else if (outcome->ending == ENDED_BY_TIMEOUT)
        text_print(failure, "killed after %.3g s, which --timeout sets", outcome->seconds);
    else if (outcome->ending == NEVER_STARTED)
        text_print(failure, "cannot run it: %s", strerror(outcome->code));
    else
        text_print(failure, "signal %d, %s", outcome->code, strsignal(outcome->code));
    add_last_line(failure, &outcome->messages);
    return NAN;
}
