/* flag bench: FLAG's defaults beside their peers. */
#include <fnmatch.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "cases.h"
#include "core/command.h"
#include "core/spread.h"
#include "measure/best_peer.h"
#include "measure/timing.h"
#include "plot/figure.h"
#include "random_cases.h"
#include "ranking.h"
#include "run_case.h"

enum { ONLY, QUICK, SWEEP, SEED, PLOT };

static const Column columns[] = {
    {"case", "case", -32, NULL},
    {"flag_ms", "FLAG ms", 9, "%.3f"},
    SPREAD_COLUMN("flag_spread_percent"),
    {"peer_ms", "peer ms", 9, "%.3f"},
    SPREAD_COLUMN("peer_spread_percent"),
    {"ratio", "ratio", 6, "%.3f"},
    {"floor", "floor", 7, "%.2f"},
    {"goal", "goal", 7, "%.2f"},
    {"reached", "reached", -7, NULL},
    {"residual", "residual", 8, "%.2g"},
    {"passed", "passed", -6, NULL},
    {"extra_mb", "extra MB", 8, "%.0f"},
    {"allowed_mb", "allowed", 7, "%.0f"},
    {"peer", "peer", -1, NULL},
    {0},
};

/* ---- Choosing the cases ---- */

/* Those that patterns may match come first, and then those that were given by name. */
typedef struct Pool {
    BenchCase cases[MAX_LIST];
    int count, matchable;
    bool drawn;
    Suite wanted; /* among the listed ones */
} Pool;

static bool select_listed(List *list, const char *option, const char *name, const Pool *pool)
{
    for (int k = 0; k < pool->matchable; k++) {
        if (strcmp(name, pool->cases[k].name) == 0) {
            list_append(list, option, k);
            return true;
        }
    }
    return false;
}

static bool select_matches(List *list, const char *option, const char *pattern, const Pool *pool)
{
    const int before = list->count;
    for (int k = 0; k < pool->matchable; k++) {
        const char *name = pool->cases[k].name;
        if ((pool->drawn || (listed_suites(k) & pool->wanted) == pool->wanted) &&
            (strstr(name, pattern) || fnmatch(pattern, name, 0) == 0))
            list_append(list, option, k);
    }
    return list->count > before;
}

static bool select_new(List *list, const char *option, const char *name, Pool *pool)
{
    BenchCase bench;
    if (!case_parse(name, &bench))
        return false;
    if (pool->count == MAX_LIST)
        refuse("%s: too many cases", option);
    bench.alone = !timed_has_peer(bench.operation, bench.shape);
    pool->cases[pool->count] = bench;
    list_append(list, option, pool->count++);
    return true;
}

/* Appends the places in the pool of the cases that one item selects. In a sweep a full name comes
   before a part of one, so that it repeats its case whatever the seed. */
static void select_cases(List *list, const char *option, const char *item, const void *context)
{
    Pool *pool = *(Pool *const *)context;
    if (select_listed(list, option, item, pool) ||
        (pool->drawn && select_new(list, option, item, pool)) ||
        select_matches(list, option, item, pool) || select_new(list, option, item, pool))
        return;
    refuse("%s: no %scase of the %s backend matches '%s'", option,
           pool->wanted & IN_QUICK ? "quick " : "", FLAG_Get_info(FLAG_INFO_BACKEND), item);
}

/* A negative seed gives the listed cases. For free(). */
static Pool *create_pool(FLAG_Dim seed, bool quick)
{
    _Static_assert((int)MAX_RANDOM_CASES <= (int)MAX_LIST, "a pool holds a sweep");
    Pool *pool = allocate(1, sizeof *pool);
    pool->drawn = seed >= 0;
    pool->wanted = (uses_gpu() ? ON_GPU : ON_HOST) | (quick ? IN_QUICK : 0);
    pool->count = pool->matchable =
        pool->drawn ? random_cases((uint64_t)seed, quick, pool->cases) : listed_count();
    for (int k = 0; !pool->drawn && k < pool->count; k++)
        pool->cases[k] = listed_case(k);
    return pool;
}

/* Negative without --sweep. */
static FLAG_Dim choose_seed(const char *const *option)
{
    if (option[SEED] && !option[SWEEP])
        refuse("--seed is for --sweep");
    if (option[SEED] || !option[SWEEP])
        return option[SEED] ? one_number("--seed", option[SEED], 0, INT32_MAX) : -1;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const FLAG_Dim seed = (now.tv_sec ^ now.tv_nsec ^ getpid()) % 1000000000;
    say("the seed is %lld", (long long)seed);
    return seed;
}

/* ---- Running them ---- */

/* A sweep has no targets. */
static void choose_columns(const Pool *pool, const List *chosen, Column *to)
{
    Column *const names = to;
    for (const Column *from = columns; from->key; from++)
        if (!pool->drawn || !strstr("floor goal reached", from->key))
            *to++ = *from;
    *to = (Column){0};
    for (int k = 0; k < chosen->count; k++)
        timing_widen(names, pool->cases[chosen->value[k]].name);
}

static ExitCode bench(const Arguments *arguments)
{
    const char *const *option = arguments->option;
    if (option[PLOT])
        figure_check("--plot", option[PLOT]);
    const FLAG_Dim seed = choose_seed(option);
    setenv("FLAG_TUNING", "off", true); /* the targets are for the built-in defaults */
    command_start(arguments, true);
    Pool *pool = create_pool(seed, option[QUICK]);
    const List chosen = list_parse("--only", given_or(option[ONLY], "*"), select_cases, &pool);
    for (int k = 0; k < chosen.count; k++)
        case_require_room(&pool->cases[chosen.value[k]]);

    Column table[LENGTH(columns)];
    choose_columns(pool, &chosen, table);
    Report report = report_open(arguments->format, table);
    report.waits = pool->drawn;
    const Effort effort = {.quick = option[QUICK], .is_sweep = pool->drawn};
    for (int k = 0; k < chosen.count; k++) {
        const BenchCase *one = &pool->cases[chosen.value[k]];
        json_t *row = case_run(one, effort);
        const bool is_drawn = chosen.value[k] < pool->matchable;
        report_add(&report, pool->drawn ? ranking_describe(row, one, is_drawn ? seed : -1) : row);
    }
    if (pool->drawn)
        ranking_sort(report.rows);
    json_t *rows = report_finish(&report);
    if (pool->drawn)
        ranking_summarize(rows, arguments->format);
    if (option[PLOT])
        figure_save_results(rows, option[PLOT]);

    const bool passed = timing_all_passed(rows);
    json_decref(rows);
    free(pool);
    return passed ? EXIT_DONE : EXIT_MATHEMATICS;
}

const Command bench_command = {
    .name = "bench",
    .operands = "",
    .summary = "time FLAG beside cuSOLVER, or beside LAPACK on the host",
    .details = "Times FLAG's defaults and their peers in turn, on new random input each time, and\n"
               "checks every result. The ratio is the peer's median time over FLAG's. Its floor\n"
               "and goal are targets for an H100. The host backend has smaller cases. The\n"
               "peer of a band is LAPACK on the CPU, with either backend. Some cases,\n"
               "such as loop-*, have no peer, and their targets are milliseconds. The\n"
               "times of cg are for one step. The peer of slsqp is NLopt, for up to a minute.\n"
               "That of mixed-chol and mixed-lu is FLAG's own solve in double precision.\n"
               "The cases blocks-* time single calls, beside cuBLAS where it has one.\n\n"
               "--sweep draws sizes, shapes, types and layouts from a seed, for single matrices\n"
               "and batches of every operation that has a peer. It prints the worst ratios\n"
               "first, and their geometric mean. Any name in its rows repeats that case.",
    .examples = "  flag bench --quick --plot bench.svg\n"
                "  flag bench --only 'chol-d-*' --csv\n"
                "  flag bench --only band --quick\n"
                "  flag bench --only blocks\n"
                "  flag bench --only chol-d-1024,upper --json\n"
                "  flag bench --sweep --plot sweep.svg\n"
                "  flag bench --sweep --seed 7 --only 'batch*'\n"
                "  flag bench --sweep --only eig,svd\n"
                "  flag bench --only batch-lu-rows-z-19-count250",
    .options =
        {
            [ONLY] = {"only", 0, "LIST", "names, parts of names or wildcards, with commas"},
            [QUICK] = {"quick", 0, NULL, "take three runs, and leave out the largest cases"},
            [SWEEP] = {"sweep", 0, NULL, "draw random cases in place of the listed ones"},
            [SEED] = {"seed", 0, "N", "for --sweep (a new one)"},
            [PLOT] = {"plot", 0, "F.svg", "draw the results with gnuplot"},
        },
    .has_rows = true,
    .main = bench,
};
