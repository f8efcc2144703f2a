#include "transfer.h"

#include <math.h>
#include <stdlib.h>

#include "core/spread.h"
#include "measure/matrix.h"
#include "measure/timing.h"
#include "operations/catalog.h"
#include "trace/breakdown.h"

/* A sample is the median of up to MAX_RUNS runs, which stop once they have taken this long. */
enum { MAX_RUNS = 5 };
static const double enough_seconds = 0.05;

/* The search for the crossover aims a little beyond its estimate, to get a block on either side.
   Its limits are on the number of blocks, and on the time of one round trip of each. */
enum { MAX_PROBES = 12 };
static const double overshoot = 1.08, longest_stride = 4, search_seconds = 6;

/* A larger block crosses the bus in square tiles. The latency of one is lost in its time. */
static const double tile_bytes = 256 << 20;

static const Column columns[] = {
    {"diag", "diag", -4, NULL},
    {"n", "n", 6, NULL},
    {"nb", "nb", 6, NULL},
    {"transfer_count", "transfers", 9, NULL},
    {"transfer_bytes", "bytes", 12, NULL},
    {"seconds", "seconds", 10, "%.3e"},
    SPREAD_COLUMN("spread_percent"),
    {"model_seconds", "model", 10, "%.3e"},
    {"source", "source", -1, NULL},
    {0},
};

/* The transfers of one factorization, or of one block's round trip. imp1 has nb = 0. */
typedef struct Sample {
    FLAG_Dim n, nb;
    Share transfers;
    int64_t bytes;
    Spread times;
} Sample;

typedef struct Study {
    FLAG_Datatype type;
    Sample sample[1 + MAX_LIST + MAX_PROBES]; /* imp1, imp2 by block size, then the search */
    int fitted, count;
    double alpha, beta;         /* NaN if the samples give no positive pair */
    double predicted, measured; /* the crossover, or NaN */
} Study;

static double element_bytes(const Study *study)
{
    return (double)FLAG_Obj_datatype_size(study->type);
}

static double model_seconds(const Study *study, double transfers, double bytes)
{
    return study->alpha * transfers + study->beta * bytes;
}

/* ---- Samples ---- */

/* Makes one traced run, and returns about how long it took. */
typedef double Experiment(void *subject);

static Sample take_sample(FLAG_Dim n, FLAG_Dim nb, Experiment *experiment, void *subject)
{
    double seconds[MAX_RUNS] = {0}, total = 0;
    Breakdown parts = {0};
    int runs = 0;
    for (; runs < MAX_RUNS && total < enough_seconds; runs++) {
        total += experiment(subject);
        parts = breakdown_of_trace();
        seconds[runs] = parts.transfer.seconds;
    }
    const Spread times = spread_of(seconds, runs);
    return (Sample){n, nb, {times.median, parts.transfer.count}, parts.bytes, times};
}

static double factor(void *timed)
{
    return timed_trace(timed);
}

static void sample_factorizations(Study *study, FLAG_Dim n, const List *block_sizes)
{
    static const Variant right_looking = {
        .name = "blk_var3", FLAG_FUNCTION(FLAG_Chol_blk_var3), .kind = FLAG_BLOCKED};
    Problem problem = problem_create_random(&chol_operation, study->type, (Shape){.m = n, .n = n});
    TimedVariant timed = timed_of_variant(&chol_operation, &problem, &right_looking);

    for (int k = -1; k < block_sizes->count; k++) {
        const FLAG_Dim nb = k < 0 ? 0 : block_sizes->value[k] < n ? block_sizes->value[k] : n;
        progress("transfers of %s, nb = %lld", nb ? "imp2" : "imp1", (long long)nb);
        require(FLAG_Set_strategy(nb ? FLAG_STRATEGY_IMP2 : FLAG_STRATEGY_IMP1));
        problem.nb = nb ? nb : (n + 15) / 16;
        timed_time(&timed);
        study->sample[study->count++] = take_sample(n, nb, factor, &timed);
    }
    study->fitted = study->count;
    problem_free(&problem);
}

/* ---- The fit ---- */

/* Least squares on the relative errors, so that the few large transfers count as much as the many
   small ones. */
static void fit(Study *study)
{
    double cc = 0, cb = 0, bb = 0, c1 = 0, b1 = 0;
    for (const Sample *sample = study->sample; sample < study->sample + study->fitted; sample++) {
        const double c = (double)sample->transfers.count / sample->transfers.seconds;
        const double b = (double)sample->bytes / sample->transfers.seconds;
        cc += c * c;
        cb += c * b;
        bb += b * b;
        c1 += c;
        b1 += b;
    }
    const double determinant = cc * bb - cb * cb;
    const double alpha = (bb * c1 - cb * b1) / determinant,
                 beta = (cc * b1 - cb * c1) / determinant;
    const bool sound = determinant > 1e-9 * cc * bb && alpha > 0 && beta > 0;
    study->alpha = sound ? alpha : NAN;
    study->beta = sound ? beta : NAN;
    study->predicted = sound ? fmax(1, alpha / (beta * element_bytes(study))) : NAN;
}

/* ---- The measured crossover ---- */

typedef struct Block {
    FLAG_Obj tile;
    FLAG_Dim tiles;
} Block;

/* The tile is zero. It takes imp2's way through pinned memory and back, but the factorization in
   between gives up at the first pivot. */
static double make_round_trip(void *subject)
{
    const Block *block = subject;
    require(FLAG_Reset_counts());
    require(FLAG_Trace_start());
    for (FLAG_Dim k = 0; k < block->tiles; k++)
        FLAG_Chol_leaf(block->tile);
    const FLAG_Error error = FLAG_Sync();
    if (!is_numerical(error))
        require(error);
    FLAG_Status_clear();
    require(FLAG_Trace_stop());
    return breakdown_of_trace().transfer.seconds;
}

/* The round trip of a block of about that size. Its first run touches the memory. */
static Sample sample_block(const Study *study, double size)
{
    const FLAG_Dim across = (FLAG_Dim)ceil(size / sqrt(tile_bytes / element_bytes(study)));
    const FLAG_Dim side = (FLAG_Dim)round(size / (double)across), nb = side * across;
    progress("the round trip of a block with nb = %lld", (long long)nb);
    Block block = {matrix_create(study->type, side, side), .tiles = 1};
    require(FLAG_Set(FLAG_ZERO, block.tile));
    make_round_trip(&block);
    block.tiles = across * across;
    const Sample sample = take_sample(nb, nb, make_round_trip, &block);
    require(FLAG_Obj_free(&block.tile));
    return sample;
}

/* What a column costs in a sample, over what it costs under imp1. */
static double cost_ratio(const Study *study, const Sample *sample)
{
    const Sample *imp1 = &study->sample[0];
    return (sample->transfers.seconds / (double)sample->n) /
           (imp1->transfers.seconds / (double)imp1->n);
}

/* How long a block's round trip takes at the best bandwidth so far. The fit's is no guide: noise
   can make it far higher than the bus's, and the predicted block far larger with it. */
static double expected_seconds(const Study *study, double size)
{
    double per_byte = INFINITY;
    for (const Sample *sample = study->sample; sample < study->sample + study->count; sample++)
        per_byte = fmin(per_byte, sample->transfers.seconds / (double)sample->bytes);
    return per_byte * 2 * size * size * element_bytes(study);
}

/* Looks for a block that is cheaper than imp1 and one that is dearer, and interpolates. The sizes
   go one way until then, so however noisy the times, these two are the last. */
static void search(Study *study)
{
    const Sample *cheaper = NULL, *dearer = NULL;
    double size = study->predicted, seconds = 0;
    require(FLAG_Set_strategy(FLAG_STRATEGY_IMP2));
    while (!(cheaper && dearer) && size >= 1 && study->count < study->fitted + MAX_PROBES) {
        if (seconds + expected_seconds(study, size) > search_seconds)
            break;
        Sample *sample = &study->sample[study->count++];
        *sample = sample_block(study, size);
        seconds += sample->transfers.seconds;

        const double ratio = cost_ratio(study, sample);
        *(ratio < 1 ? &cheaper : &dearer) = sample;
        size = ratio < 1 ? ceil((double)sample->nb * fmin(overshoot / ratio, longest_stride))
                         : floor((double)sample->nb / fmin(overshoot * ratio, longest_stride));
    }

    study->measured = NAN;
    if (cheaper && dearer) {
        const double below = log(cost_ratio(study, cheaper)),
                     above = log(cost_ratio(study, dearer));
        study->measured = (double)cheaper->nb *
                          pow((double)dearer->nb / (double)cheaper->nb, below / (below - above));
    }
}

/* ---- Results ---- */

static json_t *block_size(double nb)
{
    return nb > 0 ? json_integer(llround(nb)) : json_null();
}

static const char *source_of(const Study *study, const Sample *sample)
{
    if (sample < study->sample + study->fitted)
        return "factorization";
    return sample->transfers.count > 2 ? "tiles" : "block";
}

static json_t *row_of(const Study *study, const Sample *sample)
{
    const double model =
        model_seconds(study, (double)sample->transfers.count, (double)sample->bytes);
    /* clang-format off */
    json_t *row = json_pack("{ss ss ss sI so ss sI sI so so so so so so sb ss}",
        "op",             "transfer",
        "diag",           sample->nb ? "imp2" : "imp1",
        "type",           choice_name(study->type, type_names),
        "n",              (json_int_t)sample->n,
        "nb",             block_size((double)sample->nb),
        "source",         source_of(study, sample),
        "transfer_count", (json_int_t)sample->transfers.count,
        "transfer_bytes", (json_int_t)sample->bytes,
        "seconds",        report_number(sample->transfers.seconds),
        "model_seconds",  report_number(model),
        "latency",        report_number(study->alpha),
        "bandwidth",      report_number(1 / study->beta),
        "predicted_nb",   block_size(study->predicted),
        "measured_nb",    block_size(study->measured),
        "passed",         !isnan(study->alpha),
        "device",         FLAG_Get_info(FLAG_INFO_DEVICE));
    /* clang-format on */
    return spread_add_keys(row, sample->times);
}

static void print_summary(const Study *study)
{
    printf("\nlatency    alpha  = %.3g microseconds\n", 1e6 * study->alpha);
    printf("bandwidth  1/beta = %.3g GB/s\n", 1e-9 / study->beta);
    printf("crossover  predicted nb = %.0f, ", study->predicted);
    if (isnan(study->measured))
        printf("not measured\n");
    else
        printf("measured nb = %.0f\n", study->measured);
    printf("\nBelow the crossover, the transfers of imp2 cost less than those of imp1.\n");
}

static void print_caveats(const Study *study)
{
    if (FLAG_Get_backend() == FLAG_BACKEND_HOST)
        warning("the host backend has no bus, so these transfers are copies in memory");
    if (study->sample[study->count - 1].transfers.count > 2 && study->count > study->fitted)
        warning("blocks above %.0f MiB crossed the bus in tiles, one after the other",
                tile_bytes / (1 << 20));
    if (isnan(study->alpha))
        warning(
            "the times give no positive latency and bandwidth; take a larger -n, and block sizes "
            "that lie further apart");
    else if (isnan(study->measured))
        warning(
            "the search for the crossover gave up after %d blocks, with limits of %d blocks and "
            "%.0f seconds; with a wider --type, and a device that nothing else uses, the blocks "
            "are smaller",
            study->count - study->fitted, MAX_PROBES, search_seconds);
}

static int by_block_size(const void *left, const void *right)
{
    const FLAG_Dim a = ((const Sample *)left)->nb, b = ((const Sample *)right)->nb;
    return (a > b) - (a < b);
}

json_t *transfer_run(FLAG_Datatype type, FLAG_Dim n, const List *block_sizes, Format format)
{
    Study study = {.type = type};
    sample_factorizations(&study, n, block_sizes);
    qsort(study.sample, (size_t)study.fitted, sizeof *study.sample, by_block_size);
    fit(&study);
    search(&study);

    Report report = report_open(format, columns);
    for (int k = 0; k < study.count; k++)
        report_add(&report, row_of(&study, &study.sample[k]));
    json_t *rows = report_finish(&report);
    if (format == FORMAT_TEXT && !isnan(study.alpha))
        print_summary(&study);
    print_caveats(&study);
    return rows;
}
