#include "finding.h"

#include <stdarg.h>
#include <stdlib.h>

#include "core/quote.h"
#include "measure/matrix.h"
#include "measure/timing.h"

enum { LINE_BYTES = 1024 };

static const char *const fault_names[] = {
    [FAULT_WRONG_RESULT] = "wrong_result",
    [FAULT_WRONG_PIVOT] = "wrong_pivot",
    [FAULT_WRONG_REFLECTOR] = "wrong_reflector",
    [FAULT_STRAY_WRITE] = "stray_write",
    [FAULT_STRAY_READ] = "stray_read",
    [FAULT_ERROR] = "error",
    [FAULT_WRONG_STATUS] = "wrong_status",
    [FAULT_CRASH] = "crash",
    [FAULT_EXIT] = "exit",
    [FAULT_TIMEOUT] = "timeout",
};

FLAG_Dim case_steps(const Case *where)
{
    return where->m < where->n ? where->m : where->n;
}

Shape case_shape(const Case *where)
{
    return (Shape){where->m, where->n, where->kl, .ku = where->ku};
}

FLAG_Dim case_last_row(const Case *where, FLAG_Dim j)
{
    return where->banded && j + where->kl < where->m ? j + where->kl : where->m - 1;
}

void case_take_shape(Case *where, const Operation *operation, const Problem *problem)
{
    const Shape shape = problem_shape(problem);
    where->m = shape.m;
    where->n = shape.n;
    where->banded = operation_is_banded(operation);
    where->kl = shape.kl;
    where->ku = shape.ku;
    where->right = operation_is_triangular(operation) ? shape.kl : shape.kl + shape.ku;
}

void finding_add(Finding *finding, Fault fault, const char *format, ...)
{
    char line[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    text_print(&finding->lines, "\n  %s", line);
    if (!finding->fault)
        finding->fault = fault;
}

static void describe(Text *text, const Case *where)
{
    if (!where->type) {
        text_print(text, "while it is loaded");
        return;
    }
    text_print(text, "at ");
    if (where->m != where->n)
        text_print(text, "m = %lld, ", (long long)where->m);
    text_print(text, "n = %lld", (long long)where->n);
    if (where->banded)
        text_print(text, ", kl = %lld, ku = %lld", (long long)where->kl, (long long)where->ku);
    if (where->nb)
        text_print(text, ", nb = %lld", (long long)where->nb);
    text_print(text, " (type %s, diag %s)", choice_name(where->type, type_names),
               choice_name(where->strategy, strategy_names));
    if (where->zero_pivot)
        text_print(text, ", given %s in column %lld",
                   where->zero_column ? "zeros" : "a zero on the diagonal",
                   (long long)where->zero_pivot);
}

static json_t *size_if(bool known, FLAG_Dim size)
{
    return known ? json_integer(size) : json_null();
}

json_t *finding_row(Finding *finding, const char *name)
{
    const Case *where = &finding->where;
    Text message = {0};
    text_print(&message, "%s fails ", name);
    describe(&message, where);
    text_print(&message, ":%s", finding->lines.bytes);

    /* clang-format off */
    json_t *row = json_pack("{ss ss? ss? so so so sb ss so}",
        "variant", name,
        "diag",    choice_name(where->strategy, strategy_names),
        "type",    choice_name(where->type, type_names),
        "m",       size_if(where->type, where->m),
        "n",       size_if(where->type, where->n),
        "nb",      size_if(where->nb, where->nb),
        "passed",  false,
        "fault",   fault_names[finding->fault],
        "message", quote_json(message.bytes));
    /* clang-format on */
    if (where->banded)
        timing_add_band_keys(row, case_shape(where), STORAGE_BAND);
    free(message.bytes);
    free(finding->lines.bytes);
    return row;
}
