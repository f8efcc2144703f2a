#include "sweep.h"

#include <math.h>
#include <stdlib.h>

#include "band.h"
#include "best_peer.h"
#include "matrices/file.h"
#include "matrix.h"
#include "room.h"
#include "symmetry.h"
#include "timing.h"
#include "trace/breakdown.h"
#include "trace/steps.h"

/* Such as "chol blk_var3, imp2, type d, lower, n = 9, nb = 3". */
static void describe(const json_t *row, const Problem *problem, Text *title)
{
    static const char *const words[][2] = {{"op", ""},     {"variant", " "},
                                           {"diag", ", "}, {"type", ", type "},
                                           {"uplo", ", "}, {"threads", ", threads "}};
    for (size_t k = 0; k < LENGTH(words); k++) {
        const char *word = json_string_value(json_object_get(row, words[k][0]));
        if (word)
            text_print(title, "%s%s", words[k][1], word);
    }
    text_print(title, ", ");
    shape_print_briefly(title, problem->operation, problem->shape);
    if (json_object_get(row, "kl"))
        text_print(title, ", kl = %lld, ku = %lld, %s storage",
                   json_integer_value(json_object_get(row, "kl")),
                   json_integer_value(json_object_get(row, "ku")),
                   json_string_value(json_object_get(row, "storage")));
    if (json_object_get(row, "batch"))
        text_print(title, ", batch of %lld", json_integer_value(json_object_get(row, "batch")));
    if (json_is_integer(json_object_get(row, "nb")))
        text_print(title, ", nb = %lld", json_integer_value(json_object_get(row, "nb")));
}

void sweep_show_trace(Sweep *sweep, const Problem *problem, const json_t *row, FLAG_Dim limit)
{
    Text title = {0};
    describe(row, problem, &title);
    if (sweep->lookaheads.count > 1)
        text_print(&title, ", look-ahead %s", FLAG_Get_lookahead() ? "on" : "off");
    if (sweep->trace)
        timeline_add(&sweep->timeline, title.bytes);
    if (sweep->steps) {
        FILE *file = sweep->report.format == FORMAT_TEXT ? stdout : stderr;
        progress_clear();
        fprintf(file, "==== %s ====\n", title.bytes);
        steps_print(file, problem, limit);
    }
    free(title.bytes);
}

/* Names the row as one of the four in a comparison. A dense routine is credited with the band's
   work alone, so that the speeds compare as the times do. */
static void add_comparison_keys(const Sweep *sweep, const TimedVariant *timed, json_t *row)
{
    if (sweep->band) {
        const double seconds = json_number_value(json_object_get(row, "seconds"));
        const double flops = problem_flops(sweep->band);
        json_object_set_new(row, "op", json_string(sweep->operation->name));
        json_object_set_new(row, "gflops", report_number(flops / seconds / 1e9));
        timing_add_band_keys(row, sweep->band->shape, STORAGE_FULL);
    }
    const char *side = timed->peer ? "CPU" : uses_gpu() ? "GPU" : "FLAG";
    json_object_set_new(row, "code", json_sprintf("%s %s", side, sweep->band ? "full" : "banded"));
}

/* Tracing takes time, so it gets a run of its own. */
json_t *sweep_row(Sweep *sweep, TimedVariant *timed)
{
    timed->transfers = sweep->transfers;
    json_t *row = timing_row(timed);
    if (sweep->compare)
        add_comparison_keys(sweep, timed, row);
    const bool traced = !timed->peer && (sweep->steps || sweep->breakdown || sweep->trace);
    const double traced_seconds = traced ? timed_trace(timed) : NAN;
    if (traced)
        sweep_show_trace(sweep, timed->problem, row, INT64_MAX);
    if (sweep->breakdown)
        breakdown_add_keys(row, traced_seconds);
    return row;
}

static void add_row(Sweep *sweep, TimedVariant *timed)
{
    if (sweep->add_row)
        sweep->add_row(sweep, timed);
    else
        report_add(&sweep->report, sweep_row(sweep, timed));
}

static void add_row_for_each_thread_block(Sweep *sweep, TimedVariant *timed)
{
    if (sweep->thread_blocks.count == 0 || !variant_takes_threads(timed->variant)) {
        add_row(sweep, timed);
        return;
    }
    for (int k = 0; k < sweep->thread_blocks.count; k += 2) {
        require(FLAG_Set_thread_block((int)sweep->thread_blocks.value[k],
                                      (int)sweep->thread_blocks.value[k + 1]));
        add_row(sweep, timed);
    }
    require(FLAG_Set_thread_block(0, 0));
}

static void run_raw_calls(Sweep *sweep, Problem *problem, const Variant *variant)
{
    require(FLAG_Set_strategy(FLAG_STRATEGY_IMP2));
    for (int b = 0; b < sweep->block_sizes.count; b++) {
        problem->nb = sweep->block_sizes.value[b];
        TimedVariant timed = timed_of_raw_calls(sweep->operation, problem, variant);
        add_row(sweep, &timed);
        timed_close(&timed);
    }
}

static void run_variant(Sweep *sweep, const Operation *operation, Problem *problem,
                        const Variant *variant)
{
    const int block_sizes = variant->kind == FLAG_BLOCKED ? sweep->block_sizes.count : 1;
    const int lookaheads = sweep->lookaheads.count;
    TimedVariant timed = timed_of_variant(operation, problem, variant);
    for (int s = 0; s < sweep->strategies.count; s++) {
        require(FLAG_Set_strategy((FLAG_Strategy)sweep->strategies.value[s]));
        for (int k = 0; k < block_sizes * lookaheads; k++) {
            problem->nb = sweep->block_sizes.value[k / lookaheads];
            require(FLAG_Set_lookahead(sweep->lookaheads.value[k % lookaheads]));
            add_row_for_each_thread_block(sweep, &timed);
        }
    }
    if (sweep->raw && variant->kind == FLAG_BLOCKED && variant->driver)
        run_raw_calls(sweep, problem, variant);
}

static void run_peer(Sweep *sweep, const Operation *operation, const Problem *problem)
{
    progress("finding the peer's best form");
    TimedVariant timed =
        sweep->compare ? timed_of_lapack(operation, problem) : timed_of_peer(operation, problem);
    add_row(sweep, &timed);
    if (sweep->report.format == FORMAT_TEXT && !sweep->compare)
        say("the peer is %s", timed.name);
    timed_close(&timed);
}

const Variant *sweep_variant(const Sweep *sweep, int k)
{
    const FLAG_Dim place = sweep->variants.value[k];
    return place >= FIRST_OWN_VARIANT ? sweep->own[place - FIRST_OWN_VARIANT]
                                      : &sweep->operation->variants[place];
}

/* FLAG's and LAPACK's dense routines, on the band with all its zeros. */
static void run_dense(Sweep *sweep, const Problem *band)
{
    const Operation *dense = operation_builtin(sweep->operation)->dense;
    Problem problem = problem_create(dense, band->shape, band_expand(band->input));
    problem_set_uplo(&problem, band->uplo);
    sweep->band = band;
    run_variant(sweep, dense, &problem, operation_reference(dense));
    run_peer(sweep, dense, &problem);
    sweep->band = NULL;
    problem_free(&problem);
}

/* Frees the problem. */
static void run_problem(Sweep *sweep, Problem problem)
{
    const Operation *operation = sweep->operation;
    for (int u = 0; u < sweep->uplos.count; u++) {
        problem_set_uplo(&problem, (FLAG_Uplo)sweep->uplos.value[u]);
        for (int s = 0; s < sweep->storages.count; s++) {
            problem_set_storage(&problem, (Storage)sweep->storages.value[s]);
            for (int v = 0; v < sweep->variants.count; v++)
                run_variant(sweep, operation, &problem, sweep_variant(sweep, v));
        }
        problem_set_storage(&problem, STORAGE_BAND);
        if (sweep->peer || sweep->compare)
            run_peer(sweep, operation, &problem);
        if (sweep->compare)
            run_dense(sweep, &problem);
    }
    problem_free(&problem);
}

static void run_random_inputs(Sweep *sweep, FLAG_Datatype type)
{
    for (FLAG_Dim k = 0; k < shapes_count(&sweep->shapes); k++)
        run_problem(sweep,
                    problem_create_random(sweep->operation, type, shapes_at(&sweep->shapes, k)));
}

static void require_room(const Sweep *sweep, FLAG_Datatype type, Shape shape)
{
    const bool peer_on_cpu = sweep->peer && timed_peer_is_lapack(sweep->operation);
    Needs needs = {.has_input = sweep->input && sweep->keeps_type,
                   .dense = sweep->compare,
                   .host_copy = sweep->transfers || sweep->compare || peer_on_cpu};
    for (int s = 0; s < sweep->storages.count; s++)
        needs.full_storage |= sweep->storages.value[s] == STORAGE_FULL;
    shape_require(sweep->operation, type, shape);
    if (sweep->peer)
        timed_require_peer(sweep->operation, shape);
    room_require_problem(sweep->operation, type, shape, needs);
}

/* A matrix from a file takes the place of the first operand, and fixes the sizes that are its rows
   and columns. Any other size that is not given equals its columns. */
static Shape shape_around(const Sweep *sweep, FLAG_Obj A, FLAG_Dim k)
{
    const Operation *operation = sweep->operation;
    const Sizes sizes = operation_sizes(operation);
    const FLAG_Operand *first = operation->operands;
    const Shape own = matrix_shape(A);
    Shape shape = shapes_at(&sweep->shapes, k);
    shape.kl = own.kl;
    shape.ku = own.ku;
    if (sizes_find(&sizes, first->columns) >= 0)
        *shape_size(operation, &shape, first->columns) = own.n;
    if (sizes_find(&sizes, first->rows) >= 0)
        *shape_size(operation, &shape, first->rows) = own.m;
    shape_settle(operation, &shape);

    const Shape due = operand_shape(operation, 0, shape);
    if (own.m != own.n && strcmp(first->rows, first->columns) == 0)
        refuse("%s is %lld x %lld, but %s takes square matrices", sweep->input, (long long)own.m,
               (long long)own.n, operation->name);
    if (own.m != due.m || own.n != due.n)
        refuse("%s is %lld x %lld, but %s of %s is %s x %s, which is %lld x %lld here",
               sweep->input, (long long)own.m, (long long)own.n, first->name, operation->name,
               first->rows, first->columns, (long long)due.m, (long long)due.n);
    return shape;
}

static void read_file(Sweep *sweep, const char *path)
{
    const Operation *operation = sweep->operation;
    const FLAG_Obj A = sweep->matrix =
        matrix_read_by(operation_is_banded(operation) ? FLAG_Obj_read_band : FLAG_Obj_read, path);
    if (sweep->keeps_type)
        sweep->types = (List){1, {FLAG_Obj_datatype(A)}};
    if (sweep->shapes.columns.count == 0)
        list_append(&sweep->shapes.columns, "-n", FLAG_Obj_width(A));
    const FLAG_Structure structure = operation->operands->structure;
    shape_around(sweep, A, 0); /* refuses one that does not fit */
    if ((structure == FLAG_HERMITIAN || (structure == FLAG_SYMMETRIC && !FLAG_Obj_is_complex(A))) &&
        !matrix_is_hermitian(A, path))
        refuse("%s does not apply to %s", operation->name, path);
}

static void run_file(Sweep *sweep, const char *path)
{
    const Operation *operation = sweep->operation;
    const FLAG_Dim shapes = shapes_count(&sweep->shapes), problems = sweep->types.count * shapes;
    FLAG_Obj A = sweep->matrix;
    const bool takes_over = sweep->keeps_type && problems == 1;
    for (FLAG_Dim k = 0; k < problems; k++) {
        const FLAG_Datatype type = (FLAG_Datatype)sweep->types.value[k / shapes];
        run_problem(sweep, problem_create(operation, shape_around(sweep, A, k % shapes),
                                          takes_over ? A : matrix_convert(A, type, path)));
    }
    if (!takes_over)
        require(FLAG_Obj_free(&A));
}

/* Adds the columns in which alone some rows differ, such as a variant's from its raw calls'. */
static void choose_columns(const Sweep *sweep, Column columns[static MAX_COLUMNS])
{
    const Column *usual = sweep->breakdown ? breakdown_columns : timing_columns;
    Column *const first = columns;
    columns = timing_copy_columns(sweep->operation, usual, columns);
    for (Column *column = first; column < columns; column++)
        for (int k = 0; k < sweep->own_count && strcmp(column->key, "variant") == 0; k++)
            timing_widen(column, sweep->own[k]->name);
    if (sweep->compare)
        *columns++ = (Column){"code", "code", -11, NULL};
    if (sweep->shapes.members.count > 0)
        *columns++ = (Column){"batch", "batch", 7, NULL};
    if (sweep->lookaheads.count > 1)
        *columns++ = (Column){"lookahead", "look-ahead", -10, "no"};
    if (sweep->thread_blocks.count > 0)
        *columns++ = (Column){"threads", "threads", -7, NULL};
    if (sweep->raw || sweep->compare)
        *columns++ = (Column){"peer", "peer", -1, NULL};
    *columns = (Column){0};
}

void sweep_prepare(Sweep *sweep)
{
    if (sweep->input)
        read_file(sweep, sweep->input);
    for (int t = 0; t < sweep->types.count; t++)
        for (FLAG_Dim k = 0; k < shapes_count(&sweep->shapes); k++)
            require_room(sweep, (FLAG_Datatype)sweep->types.value[t],
                         sweep->input ? shape_around(sweep, sweep->matrix, k)
                                      : shapes_at(&sweep->shapes, k));
}

json_t *sweep_run(Sweep *sweep, Format format)
{
    Column columns[MAX_COLUMNS];
    choose_columns(sweep, columns);
    sweep->report = report_open(format, columns);
    sweep->report.waits = sweep->steps;
    if (sweep->input)
        run_file(sweep, sweep->input);
    else
        for (int t = 0; t < sweep->types.count; t++)
            run_random_inputs(sweep, (FLAG_Datatype)sweep->types.value[t]);

    json_t *rows = report_finish(&sweep->report);
    if (sweep->trace)
        timeline_save(&sweep->timeline, sweep->trace);
    return rows;
}
