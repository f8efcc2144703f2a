#include "case.h"

#include <ctype.h>
#include <stdlib.h>

#include "operations/catalog.h"

static bool has_k(const Operation *operation)
{
    const Sizes sizes = operation_sizes(operation);
    return sizes_find(&sizes, "k") >= 0;
}

static FLAG_Dim usual_k(const Operation *operation, FLAG_Dim n)
{
    const Proportions proportions = operation_builtin(operation)->proportions;
    return proportions == FEW_RIGHT_SIDES ? 1 : proportions == NARROW_BAND ? narrow_width(n) : n;
}

BenchCase case_start(const Operation *operation, FLAG_Datatype type)
{
    return (BenchCase){.operation = operation,
                       .variant = operation_reference(operation),
                       .type = type,
                       .uplo = FLAG_LOWER_TRIANGULAR};
}

Shape case_usual_shape(const Operation *operation, FLAG_Dim m, FLAG_Dim n)
{
    Shape shape = {.m = m, .n = n};
    if (has_k(operation))
        *shape_size(operation, &shape, "k") = usual_k(operation, n);
    return shape;
}

/* ---- Writing a name ---- */

static void print_pair(Text *name, const char *before, FLAG_Dim first, FLAG_Dim second)
{
    text_print(name, "%s%lld", before, (long long)first);
    if (second != first)
        text_print(name, "x%lld", (long long)second);
}

void case_name(BenchCase *bench)
{
    const Operation *operation = bench->operation;
    Shape shape = bench->shape;
    Text name = {0};
    text_print(&name, "%s%s%s", shape.members > 0 ? "batch-" : "", operation->name,
               bench->uplo == FLAG_UPPER_TRIANGULAR ? "-upper" : "");
    if (bench->layout != LAYOUT_USUAL)
        text_print(&name, "-%s", choice_name(bench->layout, layout_names));
    text_print(&name, "-%s", choice_name(bench->type, type_names));
    print_pair(&name, "-", shape.m, shape.n);
    if (operation_is_banded(operation))
        print_pair(&name, "-k", shape.kl, shape.ku);
    if (has_k(operation) && *shape_size(operation, &shape, "k") != usual_k(operation, shape.n))
        text_print(&name, "-k%lld", (long long)*shape_size(operation, &shape, "k"));
    if (shape.members > 0)
        text_print(&name, "-count%lld", (long long)shape.members);
    snprintf(bench->name, sizeof bench->name, "%s", name.bytes);
    free(name.bytes);
}

/* ---- Reading one. Each of these moves *at past what it finds. ---- */

static bool take(const char **at, const char *word)
{
    const bool found = strncmp(*at, word, strlen(word)) == 0;
    *at += found ? strlen(word) : 0;
    return found;
}

/* The value of a choice that a dash follows, or 0. */
static int take_choice(const char **at, const Choice *choices)
{
    for (; choices->name; choices++) {
        const char *after = *at;
        if (take(&after, choices->name) && take(&after, "-")) {
            *at = after;
            return choices->value;
        }
    }
    return 0;
}

/* A number from `least` up that a batch's count could hold, or -1. */
static FLAG_Dim take_number(const char **at, FLAG_Dim least)
{
    if (!isdigit((unsigned char)**at))
        return -1;
    char *end = NULL;
    const long long number = strtoll(*at, &end, 10);
    *at = end;
    return number >= least && number <= INT32_MAX ? number : -1;
}

/* One number stands for both. */
static bool take_pair(const char **at, FLAG_Dim least, FLAG_Dim *first, FLAG_Dim *second)
{
    *first = take_number(at, least);
    *second = take(at, "x") ? take_number(at, least) : *first;
    return *first >= 0 && *second >= 0;
}

static bool take_shape(const char **at, const Operation *operation, bool is_batch, Shape *shape)
{
    FLAG_Dim m = 0, n = 0;
    if (!take_pair(at, 1, &m, &n))
        return false;
    *shape = case_usual_shape(operation, m, n);
    if (operation_is_banded(operation) &&
        !(take(at, "-k") && take_pair(at, 0, &shape->kl, &shape->ku)))
        return false;
    if (has_k(operation) && take(at, "-k") &&
        (*shape_size(operation, shape, "k") = take_number(at, 1)) < 0)
        return false;
    return !is_batch || (take(at, "-count") && (shape->members = take_number(at, 1)) > 0);
}

static bool can_run(const BenchCase *bench)
{
    const Operation *operation = bench->operation;
    const Shape shape = bench->shape;
    return operation_takes(operation, shape) && operation_takes_type(operation, bench->type) &&
           (shape.m == shape.n || !operation_is_square(operation)) &&
           (shape.kl == shape.ku || !operation_is_triangular(operation)) &&
           (bench->uplo == FLAG_LOWER_TRIANGULAR || operation_has_uplo(operation)) &&
           (bench->layout == LAYOUT_USUAL || !operation_is_banded(operation)) &&
           (shape.members > 0 ? operation_takes_batches(operation)
                              : bench->layout != LAYOUT_INTERLEAVED);
}

static bool parse_as(const Operation *operation, const char *at, BenchCase *bench)
{
    const bool is_batch = take(&at, "batch-");
    if (!take(&at, operation->name) || !take(&at, "-"))
        return false;
    const bool upper = take(&at, "upper-");
    const Layout layout = (Layout)take_choice(&at, layout_names);
    const FLAG_Datatype type = (FLAG_Datatype)take_choice(&at, type_names);
    *bench = case_start(operation, type);
    bench->uplo = upper ? FLAG_UPPER_TRIANGULAR : FLAG_LOWER_TRIANGULAR;
    bench->layout = layout;
    return type && take_shape(&at, operation, is_batch, &bench->shape) && !*at && can_run(bench);
}

bool case_parse(const char *name, BenchCase *bench)
{
    for (const Operation *const *operation = operations; *operation; operation++) {
        if (parse_as(*operation, name, bench)) {
            case_name(bench);
            return true;
        }
    }
    return false;
}
