/* Telling totals, subtotals, means and the like from data. A row is a summary only if its numbers
   are a statistic of the rows above. Its label, or else the odds, must then rule out chance. */
#ifndef DRIVERS_SUMMARY_H
#define DRIVERS_SUMMARY_H

#include "coincidence.h"

/* Subtotals within subtotals within a total, and a total above that. */
enum { MAX_LEVELS = 4 };

typedef struct Candidate {
    const Cell *cells; /* for each column of the numbers */
    long long line;
    StatisticSet named; /* by its labels */
    bool stands_out;    /* it has words where the data has numbers, or none where that has words */
    bool has_level;     /* of a category in use */
} Candidate;

/* Gives the row below the last that it gave, whose cells it may overwrite, or false at the end. */
typedef bool NextCandidate(void *source, Candidate *next);

/* Starts as {0}. */
typedef struct Summaries {
    Group groups[MAX_LEVELS]; /* from the rows since the last summary, to all rows */
    int levels;
    StatisticSet stacked[MAX_LEVELS]; /* the summaries of each group since the last row of data */
    StatisticSet found;               /* in any summary so far */
    StatisticSet named_in_data;       /* by the label of a row of data */
    StatisticSet categories;          /* by those of two or more */
    StatisticSet excused;             /* the caller knows that their labels are data */
    StatisticSet shown_in_data;       /* by the numbers of the last row of data */
    StatisticSet shown;               /* by those of the row in hand */
    Candidate mislabelled; /* data with a label, and without its cells: a total, or the last row */
    size_t count;
    Text lines; /* of the first summaries, for the warning */
} Summaries;

/* Returns whether the row summarizes `numbers`. If so, or perhaps, it may look at the rows below.
   If not, the row goes to summaries_add_data before it joins the numbers. */
bool summaries_take(Summaries *summaries, const Numbers *numbers, const char *path, Candidate row,
                    NextCandidate *next, void *source);
void summaries_add_data(Summaries *summaries, const Numbers *numbers, Candidate row);

/* Warns of the rows that were taken, and of one that only its label spoke for. */
void summaries_tell(const Summaries *summaries, const char *path);
void summaries_free(Summaries *summaries);

#endif
