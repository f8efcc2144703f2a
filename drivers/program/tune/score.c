#include "score.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/program.h"

static bool is_letter(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static const char minus_sign[] = "\u2212";
static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz\u00B5\u03BC";

/* A number in the output. One that is glued to a word before it, as in "fp32", is none. */
typedef struct Number {
    const char *start, *end; /* NULL if there is none */
} Number;

static size_t prefix_length(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? strlen(prefix) : 0;
}

/* The length of what joins more digits to a number, as in 1,5 or 1'024 or 0m1.5s, or 0. */
static size_t joint_length(const char *text)
{
    static const char *const joints[] = {",",  ".",  ":",  "'",      "_",      "D+",
                                         "D-", "d+", "d-", "\u2019", "\u00A0", "\u202F"};
    size_t length = strspn(text, letters);
    for (size_t k = 0; k < LENGTH(joints); k++)
        length = prefix_length(text, joints[k]) ? strlen(joints[k]) : length;
    return isdigit((unsigned char)text[length]) ? length : 0;
}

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
        const char *digits = at + prefix_length(at, minus_sign);
        const double value = isspace((unsigned char)*digits) ? 0 : strtod(digits, &end);
        if (!end || end == digits || (!isfinite(value) && is_letter(*end))) /* such as "info" */
            continue;

        for (size_t joint; (joint = joint_length(end)) > 0;)
            end += joint + strspn(end + joint, "0123456789");
        return (Number){at, end};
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

/* NaN unless it is one number, as C or Fortran writes it. */
static double value_of(Number number)
{
    const size_t sign = prefix_length(number.start, minus_sign);
    Text text = {0};
    text_append(&text, number.start + sign, (size_t)(number.end - number.start) - sign);
    char *exponent = strpbrk(text.bytes, "Dd"), *end = NULL;
    if (exponent && (exponent[1] == '+' || exponent[1] == '-'))
        *exponent = 'e';
    const double value = strtod(text.bytes, &end);
    const bool whole = !*end;
    free(text.bytes);
    return !whole ? NAN : sign ? -value : value;
}

static Score read_number(const Text *output, const char *after, Text *failure)
{
    enum { MOST_SHOWN = 40 };
    const Number number = find_number(output, after);
    if (!number.start) {
        text_print(failure, "it printed no number%s", after ? " after that text" : "");
        return (Score){.value = NAN};
    }
    Score score = {.value = value_of(number)};
    if (!isfinite(score.value)) {
        const long length = number.end - number.start;
        text_print(failure,
                   "it printed '%.*s', which is not one finite number with a decimal point",
                   (int)(length < MOST_SHOWN ? length : MOST_SHOWN), number.start);
        return (Score){.value = NAN};
    }
    const char *unit = number.end + strspn(number.end, " ");
    snprintf(score.unit, sizeof score.unit, "%.*s", (int)strspn(unit, letters), unit);
    return score;
}

/* The last line that speaks of an error, since a compiler's very last is an arrow, or else the last
   that is not blank. */
static void add_telling_line(Text *failure, const Text *messages)
{
    Text copy = {0};
    text_append(&copy, messages->bytes, messages->length);
    const char *last = NULL, *error = NULL;
    for (char *rest = copy.bytes; rest;) {
        const char *line = strsep(&rest, "\r\n");
        last = line[strspn(line, " \t")] ? line : last;
        error = strcasestr(line, "error:") ? line : error;
    }
    if (last) {
        text_print(failure, ": ");
        text_show(failure, error ? error : last);
    }
    free(copy.bytes);
}

Score score_of(const Outcome *outcome, Goal goal, const char *after, Text *failure)
{
    if (outcome->ending == ENDED_BY_EXIT && outcome->code == 0)
        return goal == GOAL_TIME ? (Score){.value = outcome->seconds}
                                 : read_number(&outcome->output, after, failure);

    if (outcome->ending == ENDED_BY_EXIT)
        text_print(failure, "exit status %d", outcome->code);
    else if (outcome->ending == ENDED_BY_TIMEOUT)
        text_print(failure, "killed after %.3g s, which --timeout sets", outcome->seconds);
    else if (outcome->ending == NEVER_STARTED)
        text_print(failure, "cannot run it: %s", strerror(outcome->code));
    else
        text_print(failure, "signal %d, %s", outcome->code, strsignal(outcome->code));
    add_telling_line(failure, &outcome->messages);
    return (Score){.value = NAN};
}
