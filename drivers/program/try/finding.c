#include "finding.h"

#include <stdarg.h>
#include <stdlib.h>

#include "core/quote.h"
#include "measure/shapes.h"
#include "measure/timing.h"

enum { LINE_BYTES = 4096 };

static const char *const fault_names[] = {
    [FAULT_WRONG_RESULT] = "wrong_result",
    [FAULT_WRONG_PIVOT] = "wrong_pivot",
    [FAULT_WRONG_REFLECTOR] = "wrong_reflector",
    [FAULT_STRAY_WRITE] = "stray_write",
    [FAULT_STRAY_READ] = "stray_read",
    [FAULT_LEAK] = "leak",
    [FAULT_ERROR] = "error",
    [FAULT_WRONG_STATUS] = "wrong_status",
    [FAULT_DECLINED] = "wrong_status",
    [FAULT_CRASH] = "crash",
    [FAULT_EXIT] = "exit",
    [FAULT_TIMEOUT] = "timeout",
};

/* ---- Cases ---- */

Case case_of(const Problem *problem, const Variant *variant)
{
    return (Case){problem->operation,
                  problem->type,
                  FLAG_Get_strategy(),
                  problem->shape,
                  .upper = problem->uplo == FLAG_UPPER_TRIANGULAR,
                  .nb = variant->kind == FLAG_BLOCKED ? problem_block_size(problem) : 0};
}

static FLAG_Dim size_of(const Case *where, const char *name)
{
    Shape shape = where->shape;
    return *shape_size(where->operation, &shape, name);
}

bool case_is_square(const Case *where)
{
    const Sizes sizes = operation_sizes(where->operation);
    for (int k = 1; k < sizes.count; k++)
        if (size_of(where, sizes.name[k]) != size_of(where, sizes.name[0]))
            return false;
    return true;
}

FLAG_Dim case_steps(const Case *where)
{
    return where->shape.m < where->shape.n ? where->shape.m : where->shape.n;
}

FLAG_Dim case_last_row(const Case *where, FLAG_Dim j)
{
    const Shape shape = where->shape;
    return operation_is_banded(where->operation) && j + shape.kl < shape.m ? j + shape.kl
                                                                           : shape.m - 1;
}

FLAG_Dim case_right(const Case *where)
{
    return where->shape.kl + (operation_is_triangular(where->operation) ? 0 : where->shape.ku);
}

void case_print(Text *text, const Case *where)
{
    if (!where->type) {
        text_print(text, "while it is loaded");
        return;
    }
    const Shape shape = where->shape;
    text_print(text, "at ");
    shape_print_briefly(text, where->operation, shape);
    if (operation_is_banded(where->operation))
        text_print(text, ", kl = %lld, ku = %lld", (long long)shape.kl, (long long)shape.ku);
    if (where->nb)
        text_print(text, ", nb = %lld", (long long)where->nb);
    text_print(text, " (type %s, diag %s%s", choice_name(where->type, type_names),
               choice_name(where->strategy, strategy_names), where->upper ? ", uplo upper" : "");
    if (shape.members > 0)
        text_print(text, ", batch of %lld", (long long)shape.members);
    text_print(text, ")");
    if (where->file)
        text_print(text, ", given %s", where->file);
    if (where->zero_pivot)
        text_print(text, ", given %s in column %lld",
                   where->zero_column ? "zeros" : "a zero on the diagonal",
                   (long long)where->zero_pivot);
}

json_t *case_row(const Case *where, const char *name)
{
    const Operation *operation = where->operation;
    if (!where->type)
        return json_pack("{ss?}", "variant", name);
    /* clang-format off */
    json_t *row = json_pack("{ss ss ss ss ss? sI sI so}",
        "op",      operation->name,
        "variant", name,
        "diag",    choice_name(where->strategy, strategy_names),
        "type",    choice_name(where->type, type_names),
        "uplo",    !operation_has_uplo(operation) ? NULL : where->upper ? "upper" : "lower",
        "m",       (json_int_t)where->shape.m,
        "n",       (json_int_t)where->shape.n,
        "nb",      where->nb ? json_integer(where->nb) : json_null());
    /* clang-format on */
    timing_add_size_keys(row, operation, where->shape);
    if (operation_is_banded(operation))
        timing_add_band_keys(row, where->shape, STORAGE_BAND);
    if (where->shape.members > 0)
        json_object_set_new(row, "batch", json_integer(where->shape.members));
    return row;
}

/* ---- Findings ---- */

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

void finding_print(Text *text, const Finding *finding, const char *name)
{
    text_print(text, finding->in_file ? "the operation's file fails" : "%s fails ", name);
    if (!finding->in_file)
        case_print(text, &finding->where);
    text_print(text, ":%s", finding->lines.bytes);
}

json_t *finding_row(Finding *finding, const char *name)
{
    Text message = {0};
    finding_print(&message, finding, name);
    json_t *row = case_row(&finding->where, finding->in_file ? NULL : name);
    json_object_update_new(row, json_pack("{sb ss so}", "passed", false, "fault",
                                          fault_names[finding->fault], "message",
                                          quote_json(message.bytes)));
    free(message.bytes);
    free(finding->lines.bytes);
    return row;
}
