#include "sweep.h"

#include <math.h>
#include <stdlib.h>

#include "breakdown.h"
#include "matrix.h"
#include "steps.h"
#include "timing.h"

enum { MAX_COLUMNS = 32 };

/* Such as "chol blk_var3, imp2, type d, lower, n = 9, nb = 3". */
static void describe(const json_t *row, Text *title)
{
    static const char *const words[][2] = {{"op", ""},     {"variant", " "},
                                           {"diag", ", "}, {"type", ", type "},
                                           {"uplo", ", "}, {"threads", ", threads "}};
    const json_t *m = json_object_get(row, "m"), *n = json_object_get(row, "n");
    for (size_t k = 0; k < LENGTH(words); k++) {
        const char *word = json_string_value(json_object_get(row, words[k][0]));
        if (word)
            text_print(title, "%s%s", words[k][1], word);
    }
    if (!json_equal(m, n))
        text_print(title, ", m = %lld", json_integer_value(m));
    text_print(title, ", n = %lld", json_integer_value(n));
    if (json_is_integer(json_object_get(row, "nb")))
        text_print(title, ", nb = %lld", json_integer_value(json_object_get(row, "nb")));
}

/* Tracing takes time, so it gets a run of its own. Returns that run's seconds. */
static double look_inside(Sweep *sweep, Contender *contender, const json_t *row)
{
    const double seconds = contender_trace(contender);
    Text title = {0};
    describe(row, &title);
    if (sweep->lookaheads.count > 1)
        text_print(&title, ", look-ahead %s", FLAG_Get_lookahead() ? "on" : "off");
    if (sweep->trace)
        timeline_add(&sweep->timeline, title.bytes);
    if (sweep->steps) {
        FILE *file = sweep->report.format == FORMAT_TEXT ? stdout : stderr;
        progress_clear();
        fprintf(file, "==== %s ====\n", title.bytes);
        steps_print(file, sweep->operation, contender->problem);
    }
    free(title.bytes);
    return seconds;
}

static void add_row(Sweep *sweep, Contender *contender)
{
    contender->transfers = sweep->transfers;
    json_t *row = timing_row(contender);
    const bool traced = !contender->peer && (sweep->steps || sweep->breakdown || sweep->trace);
    const double traced_seconds = traced ? look_inside(sweep, contender, row) : NAN;
    if (sweep->breakdown)
        breakdown_add_keys(row, traced_seconds);
    report_add(&sweep->report, row);
}

static void add_row_for_each_thread_block(Sweep *sweep, Contender *contender)
{
    if (sweep->thread_blocks.count == 0 || !variant_takes_threads(contender->variant)) {
        add_row(sweep, contender);
        return;
    }
    for (int k = 0; k < sweep->thread_blocks.count; k += 2) {
        require(FLAG_Set_thread_block((int)sweep->thread_blocks.value[k],
                                      (int)sweep->thread_blocks.value[k + 1]));
        add_row(sweep, contender);
    }
    require(FLAG_Set_thread_block(0, 0));
}

static void run_raw_calls(Sweep *sweep, Problem *problem, const Variant *variant)
{
    require(FLAG_Set_strategy(FLAG_STRATEGY_IMP2));
    for (int b = 0; b < sweep->block_sizes.count; b++) {
        problem->nb = sweep->block_sizes.value[b];
        Contender contender = contender_of_raw_calls(sweep->operation, problem, variant);
        add_row(sweep, &contender);
        contender_close(&contender);
    }
}

static void run_variant(Sweep *sweep, Problem *problem, const Variant *variant)
{
    const int block_sizes = variant->kind == VARIANT_blk ? sweep->block_sizes.count : 1;
    const int lookaheads = sweep->lookaheads.count;
    Contender contender = contender_of_variant(sweep->operation, problem, variant);
    for (int s = 0; s < sweep->strategies.count; s++) {
        require(FLAG_Set_strategy((FLAG_Strategy)sweep->strategies.value[s]));
        for (int k = 0; k < block_sizes * lookaheads; k++) {
            problem->nb = sweep->block_sizes.value[k / lookaheads];
            require(FLAG_Set_lookahead(sweep->lookaheads.value[k % lookaheads]));
            add_row_for_each_thread_block(sweep, &contender);
        }
    }
    if (sweep->raw && variant->kind == VARIANT_blk)
        run_raw_calls(sweep, problem, variant);
}

static void run_peer(Sweep *sweep, const Problem *problem)
{
    progress("finding the peer's best form");
    Contender contender = contender_of_peer(sweep->operation, problem);
    add_row(sweep, &contender);
    if (sweep->report.format == FORMAT_TEXT)
        say("the peer is %s", contender.name);
    contender_close(&contender);
}

const Variant *sweep_variant(const Sweep *sweep, int k)
{
    const FLAG_Dim place = sweep->variants.value[k];
    return place == DEFAULT_VARIANT ? &default_variant : &variants[place];
}

/* Frees the problem. */
static void run_problem(Sweep *sweep, Problem problem)
{
    for (int u = 0; u < sweep->uplos.count; u++) {
        problem.uplo = (FLAG_Uplo)sweep->uplos.value[u];
        for (int v = 0; v < sweep->variants.count; v++)
            run_variant(sweep, &problem, sweep_variant(sweep, v));
        if (sweep->peer)
            run_peer(sweep, &problem);
    }
    problem_free(&problem);
}

static void run_random_inputs(Sweep *sweep, FLAG_Datatype type)
{
    for (int c = 0; c < sweep->columns.count; c++) {
        for (int r = 0; r == 0 || r < sweep->rows.count; r++) {
            const FLAG_Dim n = sweep->columns.value[c];
            const FLAG_Dim m = sweep->rows.count ? sweep->rows.value[r] : n;
            run_problem(sweep, problem_create_random(sweep->operation, type, m, n));
        }
    }
}

static void run_file(Sweep *sweep, const char *path)
{
    FLAG_Obj A = matrix_read(path);
    if (sweep->operation->square && FLAG_Obj_length(A) != FLAG_Obj_width(A))
        refuse("%s is %lld x %lld, but %s takes square matrices", path,
               (long long)FLAG_Obj_length(A), (long long)FLAG_Obj_width(A), sweep->operation->name);
    if (!sweep->operation->accepts(A, path))
        refuse("%s does not apply to %s", sweep->operation->name, path);

    if (sweep->keeps_type) {
        run_problem(sweep, problem_create(sweep->operation, A));
        return;
    }
    for (int t = 0; t < sweep->types.count; t++) {
        const FLAG_Datatype type = (FLAG_Datatype)sweep->types.value[t];
        run_problem(sweep, problem_create(sweep->operation, matrix_convert(A, type, path)));
    }
    require(FLAG_Obj_free(&A));
}

/* Adds the columns in which alone some rows differ, such as a variant's from its raw calls'. */
static void choose_columns(const Sweep *sweep, Column columns[static MAX_COLUMNS])
{
    const Column *usual = sweep->breakdown ? breakdown_columns : timing_columns;
    while (usual->key)
        *columns++ = *usual++;
    if (sweep->lookaheads.count > 1)
        *columns++ = (Column){"lookahead", "look-ahead", -10, "no"};
    if (sweep->thread_blocks.count > 0)
        *columns++ = (Column){"threads", "threads", -7, NULL};
    if (sweep->raw)
        *columns++ = (Column){"peer", "peer", -1, NULL};
    *columns = (Column){0};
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
