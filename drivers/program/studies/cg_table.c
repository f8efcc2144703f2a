#include "cg_table.h"

#include <math.h>

#include "core/spread.h"
#include "measure/best_peer.h"
#include "measure/matrix.h"
#include "measure/residual.h"
#include "measure/room.h"
#include "measure/timed_variant.h"
#include "operations/catalog.h"

const Choice cg_variants[] = {{"default", FLAG_CG_GEMV_FUSED},    {"cublas", FLAG_CG_GEMV_BLAS},
                              {"column", FLAG_CG_GEMV_BY_COLUMN}, {"row", FLAG_CG_GEMV_BY_ROW},
                              {"shared", FLAG_CG_GEMV_SHARED},    {0}};

const Choice cg_dots[] = {{"blas", FLAG_CG_DOT_BLAS},
                          {"atomic", FLAG_CG_DOT_ATOMIC},
                          {"reduced", FLAG_CG_DOT_REDUCED},
                          {0}};

/* As text, a line has the milliseconds of all kernels with one number of threads, and the largest
 * of their spreads. */
static const Column columns[] = {
    {"type", "type", -4, NULL},
    {"n", "n", 6, NULL},
    {"block_threads", "threads", 7, NULL},
    {"column", "column", 8, "%.4f"},
    {"row", "row", 8, "%.4f"},
    {"shared", "shared", 8, "%.4f"},
    {"cublas", "cublas", 8, "%.4f"},
    {"default", "default", 8, "%.4f"},
    {"peer", "peer", 8, "%.4f"},
    SPREAD_COLUMN("spread_percent"),
    {"iterations", "steps", 5, NULL},
    {"passed", "passed", -6, NULL},
    {0},
};

/* A long solve needs no warm-up, and has many steps to average over. A small one is long only
 * while its kernels load. */
static Spread measure(TimedVariant *timed)
{
    enum { RUNS = 3, LEAST_LONG_ORDER = 1000 };
    const double long_seconds = 0.1;
    double seconds[RUNS] = {timed_time(timed)};
    if (!(seconds[0] < long_seconds) && FLAG_Obj_length(timed->problem->A) >= LEAST_LONG_ORDER)
        return spread_of(seconds, 1);
    for (int run = 0; run < RUNS; run++)
        seconds[run] = timed_time(timed);
    return spread_of(seconds, RUNS);
}

/* A variant that takes no dot and no threads has zeros for them. */
static json_t *row_of(TimedVariant *timed, const char *variant, FLAG_CG_dot dot, int threads)
{
    const FLAG_Obj A = timed->problem->A;
    progress("cg %s, order %lld, %d threads", variant, (long long)FLAG_Obj_length(A), threads);
    const Spread times = measure(timed);
    const double seconds = times.median, steps = timed_steps(timed);
    const double residual = timed_residual(timed);

    /* clang-format off */
    json_t *row = json_pack("{ss ss sn ss sI sI sn so so so sb ss? ss? so sI so ss}",
        "op",            cg_operation.name,
        "variant",       variant,
        "diag",
        "type",          choice_name(FLAG_Obj_datatype(A), type_names),
        "m",             (json_int_t)FLAG_Obj_length(A),
        "n",             (json_int_t)FLAG_Obj_length(A),
        "nb",
        "seconds",       report_number(seconds),
        "gflops",        report_number(problem_flops(timed->problem) * steps / seconds / 1e9),
        "residual",      report_number(residual),
        "passed",        residual_passes(residual),
        "peer",          timed->peer ? timed->name : NULL,
        "dot",           dot ? choice_name(dot, cg_dots) : NULL,
        "block_threads", threads ? json_integer(threads) : json_null(),
        "iterations",    (json_int_t)steps,
        "step_seconds",  report_number(seconds / steps),
        "device",        FLAG_Get_info(FLAG_INFO_DEVICE));
    /* clang-format on */
    return spread_add_keys(row, times);
}

static json_t *row_of_variant(const CgTable *table, const Problem *problem, FLAG_CG_gemv gemv,
                              int threads)
{
    const FLAG_CG_dot usual =
        gemv == FLAG_CG_GEMV_BY_COLUMN ? FLAG_CG_DOT_ATOMIC : FLAG_CG_DOT_REDUCED;
    const FLAG_CG_dot dot = !threads ? FLAG_CG_DOT_BLAS : table->dot ? table->dot : usual;
    require(FLAG_Set_CG_kernels(gemv, dot, threads ? threads : 1));
    TimedVariant timed = timed_of_variant(&cg_operation, problem, cg_operation.variants);
    return row_of(&timed, choice_name(gemv, cg_variants), threads ? dot : 0, threads);
}

/* With no threads, these are the variants that choose their own. */
static json_t *rows_with(const CgTable *table, const Problem *problem, int threads)
{
    json_t *rows = json_array();
    for (int v = 0; v < table->variants.count; v++) {
        const FLAG_CG_gemv gemv = (FLAG_CG_gemv)table->variants.value[v];
        if ((gemv > FLAG_CG_GEMV_BLAS) == (threads > 0))
            json_array_append_new(rows, row_of_variant(table, problem, gemv, threads));
    }
    if (table->peer && threads == 0) {
        TimedVariant peer = timed_of_peer(&cg_operation, problem);
        json_array_append_new(rows, row_of(&peer, "peer", 0, 0));
        timed_close(&peer);
    }
    return rows;
}

static void print_rows(Report *report, const json_t *rows)
{
    json_t *line = json_copy(json_array_get(rows, 0));
    for (size_t k = 0; k < json_array_size(rows); k++) {
        json_t *row = json_array_get(rows, k);
        const json_t *seconds = json_object_get(row, "step_seconds");
        json_object_set_new(
            line, json_string_value(json_object_get(row, "variant")),
            report_number(json_is_real(seconds) ? 1e3 * json_real_value(seconds) : NAN));
        json_t *spread = json_object_get(row, "spread_percent");
        if (json_real_value(spread) > json_real_value(json_object_get(line, "spread_percent")))
            json_object_set(line, "spread_percent", spread);
        if (json_is_false(json_object_get(row, "passed")))
            json_object_set_new(line, "passed", json_false());
        if (report->format != FORMAT_TEXT)
            report_add(report, json_incref(row));
    }
    if (line && report->format == FORMAT_TEXT)
        report_add(report, json_incref(line));
    json_decref(line);
}

json_t *cg_table_run(const CgTable *table, Format format)
{
    const FLAG_Dim n = list_largest(&table->orders);
    for (int t = 0; t < table->types.count; t++)
        room_require_problem(&cg_operation, (FLAG_Datatype)table->types.value[t],
                             (Shape){.m = n, .n = n}, (Needs){0});
    if (format == FORMAT_TEXT)
        say("the times are milliseconds for each step");
    Report report = report_open(format, columns);
    json_t *all = json_array();
    for (int t = 0; t < table->types.count; t++) {
        for (int k = 0; k < table->orders.count; k++) {
            const Shape shape = {.m = table->orders.value[k], .n = table->orders.value[k]};
            Problem problem =
                problem_create_random(&cg_operation, (FLAG_Datatype)table->types.value[t], shape);
            for (int line = -1; line < table->threads.count; line++) {
                json_t *rows =
                    rows_with(table, &problem, line < 0 ? 0 : (int)table->threads.value[line]);
                print_rows(&report, rows);
                json_array_extend(all, rows);
                json_decref(rows);
            }
            problem_free(&problem);
        }
    }
    report_close(&report);
    return all;
}
