#include "timing.h"

#include <string.h>

#include "core/spread.h"
#include "matrix.h"

/* After a warm-up, runs go on until there are many or they have taken long enough. Fewer than a few
   show no spread, and get more time. A long warm-up is its own measurement. */
enum { FEW_RUNS = 3, MAX_RUNS = 5 };
static const double enough_seconds = 0.1, long_seconds = 1;

const Choice strategy_names[] = {{"imp1", FLAG_STRATEGY_IMP1},
                                 {"imp2", FLAG_STRATEGY_IMP2},
                                 {"device", FLAG_STRATEGY_DEVICE},
                                 {0}};

const Choice storage_names[] = {{"band", STORAGE_BAND}, {"full", STORAGE_FULL}, {0}};

const Choice switch_names[] = {{"on", true}, {"off", false}, {0}};

const Column timing_columns[] = {
    {"op", "op", -8, NULL},
    {"variant", "variant", -8, NULL},
    {"diag", "diag", -6, NULL},
    {"type", "type", -4, NULL},
    {"uplo", "uplo", -5, NULL},
    {"m", "m", 6, NULL},
    {"n", "n", 6, NULL},
    {"nb", "nb", 4, NULL},
    {"seconds", "seconds", 9, "%.6f"},
    SPREAD_COLUMN("spread_percent"),
    {"gflops", "GFLOP/s", 8, "%.1f"},
    {"residual", "residual", 8, "%.2g"},
    {"passed", "passed", -6, NULL},
    {0},
};

void timing_widen(Column *column, const char *text)
{
    if (-column->width < (int)strlen(text))
        column->width = -(int)strlen(text);
}

static bool is_m_or_n(const char *size)
{
    return strcmp(size, "m") == 0 || strcmp(size, "n") == 0;
}

static Column *add_size_columns(const Operation *operation, Column *to)
{
    static Sizes sizes; /* the columns point into it */
    sizes = operation_sizes(operation);
    for (int k = 0; k < sizes.count; k++)
        if (!is_m_or_n(sizes.name[k]))
            *to++ = (Column){sizes.name[k], sizes.name[k],
                             (int)fmax(6, (double)strlen(sizes.name[k])), NULL};
    return to;
}

Column *timing_copy_columns(const Operation *operation, const Column *from,
                            Column to[static MAX_COLUMNS])
{
    const Sizes sizes = operation_sizes(operation);
    for (; from->key; from++) {
        if (is_m_or_n(from->key) && !operation_is_builtin(operation) &&
            sizes_find(&sizes, from->key) < 0)
            continue;
        if (strcmp(from->key, "nb") == 0)
            to = add_size_columns(operation, to);
        if (operation_is_banded(operation) && strcmp(from->key, "nb") == 0) {
            *to++ = (Column){"kl", "kl", 4, NULL};
            *to++ = (Column){"ku", "ku", 4, NULL};
            *to++ = (Column){"storage", "storage", -7, NULL};
        }
        *to = *from;
        if (strcmp(from->key, "op") == 0)
            timing_widen(to, operation->name);
        FOR_EACH_VARIANT (variant, operation)
            if (strcmp(from->key, "variant") == 0)
                timing_widen(to, variant->name);
        to++;
    }
    return to;
}

static Spread measure(TimedVariant *timed)
{
    double seconds[MAX_RUNS] = {timed_time(timed)}, total = 0;
    if (timed->failed || seconds[0] > long_seconds)
        return spread_of(seconds, 1);
    int runs = 0;
    for (; runs < MAX_RUNS && total < (runs < FEW_RUNS ? long_seconds : enough_seconds); runs++)
        total += seconds[runs] = timed_time(timed);
    return spread_of(seconds, runs);
}

/* Such as "128x8", or null for FLAG's own choice. */
static json_t *thread_block(void)
{
    int x = 0, y = 0;
    require(FLAG_Get_thread_block(&x, &y));
    return x ? json_sprintf("%dx%d", x, y) : json_null();
}

json_t *timing_row(TimedVariant *timed)
{
    const Problem *problem = timed->problem;
    const Variant *variant = timed->variant;
    const FLAG_Dim m = problem->shape.m, n = problem->shape.n;
    const char *strategy = variant ? choice_name(FLAG_Get_strategy(), strategy_names) : NULL;
    progress("%s %s %s, %lld x %lld", timed->operation->name, timed->name,
             strategy ? strategy : "(peer)", (long long)m, (long long)n);

    const Spread times = measure(timed);
    const double seconds = times.median, residual = timed_residual(timed);
    const double flops = problem_flops(problem);

    /* clang-format off */
    json_t *row = json_pack("{ss ss ss? ss ss? sI sI so so so so sb ss? so sb ss so}",
        "op",        timed->operation->name,
        "variant",   variant ? variant->name : "peer",
        "diag",      strategy,
        "type",      choice_name(problem->type, type_names),
        "uplo",      operation_has_uplo(timed->operation) ? choice_name(problem->uplo, uplo_names)
                                                      : NULL,
        "m",         (json_int_t)m,
        "n",         (json_int_t)n,
        "nb",        variant && variant->kind == FLAG_BLOCKED ? json_integer(problem_block_size(problem))
                                                             : json_null(),
        "seconds",   report_number(seconds),
        "gflops",    report_number(flops / seconds / 1e9),
        "residual",  report_number(residual),
        "passed",    timed_passes(timed, residual),
        "peer",      timed->peer ? timed->name : NULL,
        "lookahead", timed->peer ? json_null() : json_boolean(FLAG_Get_lookahead()),
        "transfers", timed->transfers,
        "device",    FLAG_Get_info(FLAG_INFO_DEVICE),
        "threads",   thread_block());
    /* clang-format on */
    timing_add_size_keys(row, timed->operation, problem->shape);
    if (operation_is_banded(timed->operation))
        timing_add_band_keys(row, problem->shape, problem_storage(problem));
    if (FLAG_Obj_is_batch(problem->A))
        json_object_set_new(row, "batch", json_integer(FLAG_Obj_member_count(problem->A)));
    return spread_add_keys(row, times);
}

void timing_add_size_keys(json_t *row, const Operation *operation, Shape shape)
{
    const Sizes sizes = operation_sizes(operation);
    json_t *const plain = json_copy(row), *value;
    const char *key;
    json_object_clear(row);
    json_object_foreach (plain, key, value) {
        if (!json_object_get(row, key))
            json_object_set(row, key, value);
        for (int k = 0; k < sizes.count && strcmp(key, "n") == 0; k++)
            json_object_set_new(row, sizes.name[k],
                                json_integer(*shape_size(operation, &shape, sizes.name[k])));
    }
    json_decref(plain);
    if (sizes_find(&sizes, "m") < 0 && sizes_find(&sizes, "n") < 0) /* n is only their default */
        json_object_set_new(row, "m", json_null());
}

void timing_add_band_keys(json_t *row, Shape shape, Storage storage)
{
    json_object_update_new(row, json_pack("{sI sI ss}", "kl", (json_int_t)shape.kl, "ku",
                                          (json_int_t)shape.ku, "storage",
                                          choice_name(storage, storage_names)));
}

bool timing_passed(const json_t *row)
{
    return json_is_true(json_object_get(row, "passed"));
}

bool timing_all_passed(const json_t *rows)
{
    for (size_t k = 0; k < json_array_size(rows); k++)
        if (!timing_passed(json_array_get(rows, k)))
            return false;
    return true;
}
