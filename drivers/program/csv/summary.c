#include "summary.h"

#include <stdlib.h>
#include <string.h>

#include "core/program.h"

/* A median that no label asks for is tried in tables of up to MAX_SORTED rows. */
enum { MAX_SORTED = 256, MAX_STACKED = 32, MAX_LINES_SHOWN = 10 };

/* Without a label, a summary's chance must be below SURE at the end of the table. Every row above
   is another try, so there it must be less. Below SUSPECT a row that stays gets a warning. */
static const double SURE = 1e-4, SUSPECT = 0.02;

/* The chance that a label such as Max or Average stands on data, where more data follows. */
static const double LABEL_ON_DATA = 0.05;

/* The factors by which a chance falls for a row that stands out or follows a summary, and for a
   statistic that the table has had before. */
static const double HINT = 1e-2, PRECEDENT = 1e-3;

typedef struct Match {
    Statistic statistic;
    int level;
    double chance;
    bool is_named;
} Match;

static const Match no_match = {STATISTICS, .chance = 1};

/* ---- One row ---- */

static bool follows_summary(const Summaries *summaries)
{
    StatisticSet all = 0;
    for (int level = 0; level < summaries->levels; level++)
        all |= summaries->stacked[level];
    return all != 0;
}

/* A total's word is too telling to be written off after two rows. */
static StatisticSet categories_of(const Summaries *summaries)
{
    return (summaries->categories & ~only(STATISTIC_SUM)) | summaries->excused;
}

static Match match_by_label(const Summaries *summaries, const Numbers *numbers, Candidate row,
                            const StatisticSet *taken)
{
    const StatisticSet named = row.named & ~categories_of(summaries);
    Match match = no_match;
    for (int level = 0; level < summaries->levels && named; level++) {
        const Comparison comparison = {numbers, summaries->groups[level], row.cells};
        StatisticSet shown = statistics_shown(comparison, named);
        if ((named & only(STATISTIC_SUM)) && shows_sums_and_means(comparison))
            shown |= only(STATISTIC_SUM);
        if (shown)
            match = (Match){first_of(shown), level, chance_of(comparison, first_of(shown)), true};
        if (shown & ~taken[level])
            break;
    }
    return match;
}

/* The least likely. A statistic that the row of data above showed too is a law of the data, as in
   1, 1, 2, 4, 8. Adds all that the row shows to *shown. */
static Match match_by_numbers(const Summaries *summaries, const Numbers *numbers, Candidate row,
                              const StatisticSet *taken, StatisticSet *shown)
{
    const bool may_sort = numbers->rows <= MAX_SORTED || row.stands_out;
    const StatisticSet tried =
        (only(STATISTIC_LOWER_QUARTILE) - 1) & ~(may_sort ? 0 : only(STATISTIC_MEDIAN));
    Match best = no_match;
    for (int level = 0; level < summaries->levels; level++) {
        const Comparison comparison = {numbers, summaries->groups[level], row.cells};
        StatisticSet set = statistics_shown(comparison, tried & ~taken[level]);
        *shown |= set;
        for (; set; set &= set - 1) {
            const Statistic statistic = first_of(set);
            const bool is_law = (summaries->shown_in_data & only(statistic)) && !row.stands_out;
            const double chance = is_law ? 1 : chance_of(comparison, statistic);
            if (best.statistic == STATISTICS || chance < best.chance)
                best = (Match){statistic, level, chance, false};
        }
    }
    return best;
}

/* A row that looks like data in every column needs long odds of its own, whatever is beside it. */
static Match match_of(const Summaries *summaries, const Numbers *numbers, Candidate row,
                      const StatisticSet *taken, StatisticSet *shown)
{
    const Match named = match_by_label(summaries, numbers, row, taken);
    if (named.is_named)
        return named;
    const Match match = match_by_numbers(summaries, numbers, row, taken, shown);
    return row.has_level && !row.stands_out && match.chance > SURE ? no_match : match;
}

/* ---- A stack of rows ---- */

/* A row, and those below it that show further statistics. */
typedef struct Stack {
    int height;
    double chance;
    bool ends_table;
} Stack;

/* A labelled summary says nothing of a row without a label above it. */
static Stack stack_from(Match top, const Summaries *summaries, const Numbers *numbers,
                        NextCandidate *next, void *source)
{
    StatisticSet taken[MAX_LEVELS], shown = 0;
    memcpy(taken, summaries->stacked, sizeof taken);
    Stack stack = {.chance = 1};
    for (Match match = top; match.statistic != STATISTICS && stack.height < MAX_STACKED;) {
        taken[match.level] |= only(match.statistic);
        if (match.is_named == top.is_named) {
            stack.height++;
            stack.chance *= match.chance;
        } else if (match.is_named && !follows_summary(summaries)) {
            break;
        }
        Candidate row;
        stack.ends_table = !next(source, &row);
        match = stack.ends_table ? no_match : match_of(summaries, numbers, row, taken, &shown);
    }
    return stack;
}

static bool is_beyond_chance(const Summaries *summaries, size_t rows, Candidate row, Match match,
                             Stack stack)
{
    const bool has_precedent = summaries->found & only(match.statistic);
    if (match.is_named)
        return match.statistic == STATISTIC_SUM || has_precedent || stack.ends_table ||
               stack.height > 1 || follows_summary(summaries) || stack.chance <= LABEL_ON_DATA;
    if (follows_summary(summaries) && stack.ends_table)
        return true;
    const double chance = stack.chance * (row.stands_out ? HINT : 1) *
                          (follows_summary(summaries) ? HINT : 1) * (has_precedent ? PRECEDENT : 1);
    return match.chance < 1 && chance * (stack.ends_table ? 1 : (double)rows) <= SURE;
}

/* ---- Groups ---- */

static void add_level(Summaries *summaries, const Numbers *numbers)
{
    Moments *moments = allocate((size_t)numbers->columns, sizeof *moments);
    if (summaries->levels > 0)
        memcpy(moments, summaries->groups[summaries->levels - 1].moments,
               (size_t)numbers->columns * sizeof *moments);
    summaries->groups[summaries->levels++] = (Group){0, moments};
}

/* A summary of all rows may turn out to be the first subtotal of a new level. */
static void note_summary(Summaries *summaries, const Numbers *numbers, Match match, long long line)
{
    if (match.level == summaries->levels - 1 && summaries->levels < MAX_LEVELS)
        add_level(summaries, numbers);
    summaries->stacked[match.level] |= only(match.statistic);
    summaries->found |= only(match.statistic);
    if (++summaries->count <= MAX_LINES_SHOWN)
        text_print(&summaries->lines, "%sthe %s in line %lld", summaries->count > 1 ? ", " : "",
                   statistic_name(match.statistic), line);
}

bool summaries_take(Summaries *summaries, const Numbers *numbers, const char *path, Candidate row,
                    NextCandidate *next, void *source)
{
    summaries->shown = 0;
    const Match match = match_of(summaries, numbers, row, summaries->stacked, &summaries->shown);
    if (match.statistic == STATISTICS ||
        (!match.is_named && match.chance == 1 && !follows_summary(summaries)))
        return false;

    const Stack stack = stack_from(match, summaries, numbers, next, source);
    if (is_beyond_chance(summaries, numbers->rows, row, match, stack)) {
        note_summary(summaries, numbers, match, row.line);
        return true;
    }
    if (stack.ends_table && stack.chance <= SUSPECT && numbers->rows > 2)
        warning("%s:%lld: the row is the %s of those above, but may be so by chance, and is taken "
                "as data",
                path, row.line, statistic_name(match.statistic));
    return false;
}

/* The groups that were summarized, and those within them, start afresh. */
void summaries_add_data(Summaries *summaries, const Numbers *numbers, Candidate row)
{
    if (summaries->levels == 0)
        add_level(summaries, numbers);
    bool is_closed = false;
    for (int level = summaries->levels - 1; level >= 0; level--) {
        Group *group = &summaries->groups[level];
        is_closed |= summaries->stacked[level] != 0;
        summaries->stacked[level] = 0;
        if (is_closed && level < summaries->levels - 1) {
            group->first_row = numbers->rows;
            memset(group->moments, 0, (size_t)numbers->columns * sizeof *group->moments);
        }
        for (int j = 0; j < numbers->columns; j++)
            moments_add(&group->moments[j], row.cells[j].value);
    }
    summaries->categories |= summaries->named_in_data & row.named;
    summaries->named_in_data |= row.named;
    if (!(summaries->mislabelled.named & only(STATISTIC_SUM)))
        summaries->mislabelled = (Candidate){.line = row.line, .named = row.named};
    summaries->shown_in_data = summaries->shown;
}

void summaries_tell(const Summaries *summaries, const char *path)
{
    const StatisticSet named = summaries->mislabelled.named & ~categories_of(summaries);
    if (named)
        warning("%s:%lld: the row is taken as data, since its label alone does not make it the %s "
                "of those above",
                path, summaries->mislabelled.line, statistic_name(first_of(named)));
    if (summaries->count > 0)
        warning("%s: left out %zu %s the data: %s%s", path, summaries->count,
                summaries->count > 1 ? "rows that summarize" : "row that summarizes",
                summaries->lines.bytes, summaries->count > MAX_LINES_SHOWN ? ", ..." : "");
}

void summaries_free(Summaries *summaries)
{
    for (int level = 0; level < summaries->levels; level++)
        free(summaries->groups[level].moments);
    free(summaries->lines.bytes);
}
