#include "coincidence.h"

#include <float.h>
#include <math.h>

/* The last rows of a group show what its numbers are like. */
enum { RECENT_ROWS = 64 };

/* Data seldom leaps as far as to the sum of numbers of one sign. In 1, 2, 3 it does. */
static const double CHANCE_OF_A_LEAP = 0.03, CHANCE_AFTER_TWO_ROWS = 0.005;

/* A mean among sums must have digits enough to single it out in its column's range. */
static const double WIDEST_MEAN = 0.05;

static Series series_of(Comparison comparison, int column)
{
    return (Series){comparison.numbers, column, comparison.group.first_row,
                    &comparison.group.moments[column]};
}

static size_t first_recent(Comparison comparison)
{
    const size_t rows = comparison.numbers->rows, first = comparison.group.first_row;
    return rows - first > RECENT_ROWS ? rows - RECENT_ROWS : first;
}

static double unit_of(Cell cell)
{
    return exp10(digits_of(cell).exponent);
}

/* ---- Agreement ---- */

/* How far the number shown may be from the statistic. Besides its own last digit, fractions above
   may have been rounded to that digit after the statistic was taken. */
static double tolerance_of(Statistic statistic, Series series, double unit)
{
    const Moments *moments = series.moments;
    const double n = (double)moments->count;
    const double binary = 4 * DBL_EPSILON * fmax(fabs(moments->least), fabs(moments->most));
    const double decimal = unit < 1 && moments->has_fractions ? unit * fmin(0.5, 1 / sqrt(n)) : 0;
    if (statistic == STATISTIC_SUM)
        return unit / 2 + n * (binary + decimal);
    if (statistic == STATISTIC_VARIANCE || statistic == STATISTIC_POPULATION_VARIANCE)
        return unit / 2 + decimal + 2 * binary * statistic_of(STATISTIC_DEVIATION, series);
    return unit / 2 + binary + decimal;
}

static bool agrees(Statistic statistic, Series series, double value, double unit)
{
    const double miss = fabs(value - statistic_of(statistic, series));
    return isfinite(miss) && miss <= tolerance_of(statistic, series, unit);
}

StatisticSet statistics_shown(Comparison comparison, StatisticSet candidates)
{
    bool has_number = false;
    for (int j = 0; j < comparison.numbers->columns && candidates; j++) {
        const Cell cell = comparison.cells[j];
        if (isnan(cell.value))
            continue;
        has_number = true;
        const double unit = unit_of(cell);
        for (StatisticSet rest = candidates; rest; rest &= rest - 1)
            if (!agrees(first_of(rest), series_of(comparison, j), cell.value, unit))
                candidates &= ~only(first_of(rest));
    }
    return has_number ? candidates : 0;
}

bool shows_sums_and_means(Comparison comparison)
{
    bool has_sum = false;
    for (int j = 0; j < comparison.numbers->columns; j++) {
        const Cell cell = comparison.cells[j];
        if (isnan(cell.value))
            continue;
        const Series series = series_of(comparison, j);
        const double unit = unit_of(cell), range = statistic_of(STATISTIC_RANGE, series);
        if (agrees(STATISTIC_SUM, series, cell.value, unit))
            has_sum = true;
        else if (!agrees(STATISTIC_MEAN, series, cell.value, unit) ||
                 (range > 0 && unit > WIDEST_MEAN * range))
            return false;
    }
    return has_sum;
}

/* ---- Chance ---- */

static bool repeats_a_row(Comparison comparison)
{
    const Numbers *numbers = comparison.numbers;
    for (size_t i = first_recent(comparison); i < numbers->rows; i++) {
        int j = 0;
        while (j < numbers->columns && (isnan(comparison.cells[j].value) ||
                                        comparison.cells[j].value == numbers_at(numbers, i, j)))
            j++;
        if (j == numbers->columns)
            return true;
    }
    return false;
}

/* Euclid's, for numbers that are known to within `error`. */
static double common_divisor(double a, double b, double error)
{
    while (b > error) {
        const double rest = fabs(remainder(a, b));
        a = b;
        b = rest;
    }
    return a;
}

/* The share of the column's range that the number takes up, given the steps in which the column
   goes. It is less for a number with finer digits, and never less than the share of its like. */
static double chance_of_hit(Comparison comparison, int column, double width)
{
    const Series series = series_of(comparison, column);
    const Moments *moments = series.moments;
    const double value = comparison.cells[column].value;
    const double spread = fmax(statistic_of(STATISTIC_RANGE, series),
                               fabs(value - statistic_of(STATISTIC_MEAN, series)));
    const double error = 1e-9 * spread + 1e3 * DBL_EPSILON * fabs(value);
    double step = 0, before = moments->first, rows = 0, changes = 0, hits = 0;
    for (size_t i = first_recent(comparison); i < comparison.numbers->rows; i++) {
        const double other = numbers_at(comparison.numbers, i, column);
        if (isnan(other))
            continue;
        step = common_divisor(step, fabs(other - moments->first), error);
        hits += fabs(other - value) <= width / 2;
        changes += other != before;
        before = other;
        rows++;
    }
    const double finer = common_divisor(step, fabs(value - moments->first), error);
    const double last_digit = exp10(floor(log10(step + error)));
    const double between = step > 1e-4 * spread ? pow(fmin(1, finer / last_digit), changes) : 1;
    return fmin(1, fmax(fmax(width, finer) / spread * between, hits / rows));
}

/* Of getting well outside the column's range, as a sum does. The more rows, the surer the range.
   Scores like 1, 1, 2 may yet reach a few units further. */
static double chance_of_leap(const Moments *moments, Cell cell)
{
    const double value = cell.value, least_range = fmax(fabs(value) / 16, 3 * unit_of(cell));
    const double beyond = fmax(value - moments->most, moments->least - value);
    const double ranges = beyond / fmax(moments->most - moments->least, least_range);
    if (!(ranges > 0.5))
        return 1;
    const bool has_one_sign = moments->least >= 0 || moments->most <= 0;
    const double sureness = fmax(0, (double)moments->count - 2);
    return fmin(exp(-sureness * pow(ranges, fmin(sureness, 2))),
                has_one_sign ? CHANCE_OF_A_LEAP : 1);
}

/* As the 3 in 0, 1, 2, 3 does. */
static bool continues_steps(Series series, double value)
{
    const size_t last = series.numbers->rows - 1;
    const double step = value - numbers_at(series.numbers, last, series.column);
    for (size_t i = last; i > series.first_row && i + 2 > last; i--) {
        const double earlier = numbers_at(series.numbers, i, series.column) -
                               numbers_at(series.numbers, i - 1, series.column);
        if (!(fabs(earlier - step) < 1e-9 * fabs(step)))
            return false;
    }
    return true;
}

/* Where the last row lies: the same in columns that share any coincidence of this statistic. Those
   are linear in each other for a mean or a median, and otherwise proportional. */
static double signature_of(Statistic statistic, Series series)
{
    const double last = numbers_at(series.numbers, series.numbers->rows - 1, series.column);
    const bool is_central = statistic == STATISTIC_MEAN || statistic == STATISTIC_MEDIAN;
    return fabs(last - (is_central ? statistic_of(STATISTIC_MEAN, series) : 0)) /
           statistic_of(STATISTIC_DEVIATION, series);
}

double chance_of(Comparison comparison, Statistic statistic)
{
    const size_t rows = comparison.numbers->rows - comparison.group.first_row;
    const bool proves_nothing = statistic >= STATISTIC_MINIMUM && statistic <= STATISTIC_COUNT;
    if (proves_nothing || rows < 2 || repeats_a_row(comparison))
        return 1;
    double chance = 1, before = NAN;
    for (int j = 0; j < comparison.numbers->columns; j++) {
        const Cell cell = comparison.cells[j];
        if (isnan(cell.value))
            continue;
        const Series series = series_of(comparison, j);
        const double signature = signature_of(statistic, series);
        const bool is_echo = fabs(signature - before) < 1e-9 * before;
        if (!is_echo && !continues_steps(series, cell.value))
            chance *=
                chance_of_hit(comparison, j, 2 * tolerance_of(statistic, series, unit_of(cell))) *
                (statistic == STATISTIC_SUM ? chance_of_leap(series.moments, cell) : 1);
        before = signature;
    }
    return rows == 2 ? fmax(chance, CHANCE_AFTER_TWO_ROWS) : chance;
}
