#include "statistic.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/program.h"
#include "header.h"

enum { MAX_LABEL_BYTES = 64 };

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const char *const deviation_words[] = {
    "deviation", "dev",     "sd",         "std",    "stdev",
    "stddev",    "stdevp",  "stabw",      "sigma",  "σ",
    "écart",     "desvest", "desviación", "desvio", "standardabweichung",
    NULL};
static const char *const variance_words[] = {"variance", "var",      "varp",
                                             "varianz",  "varianza", NULL};

/* The first word is the statistic's name in messages. */
static const char *const *const words[STATISTICS] = {
    [STATISTIC_SUM] = WORDS("sum", "sums", "total", "totals", "subtotal", "subtotals", "tot", "Σ",
                            "summe", "zwischensumme", "gesamt", "gesamtergebnis", "insgesamt",
                            "somme", "suma", "soma", "somma", "summa", "totale", "totaal"),
    [STATISTIC_MEAN] = WORDS("mean", "means", "average", "averages", "avg", "mittel", "mittelwert",
                             "durchschnitt", "moyenne", "media", "média", "promedio", "gemiddelde"),
    [STATISTIC_DEVIATION] = deviation_words,
    [STATISTIC_VARIANCE] = variance_words,
    [STATISTIC_POPULATION_DEVIATION] = deviation_words,
    [STATISTIC_POPULATION_VARIANCE] = variance_words,
    [STATISTIC_STANDARD_ERROR] = WORDS("standard error", "error", "err", "se", "sem", "stderr"),
    [STATISTIC_MEDIAN] = WORDS("median", "med", "50%", "q2", "médiane", "mediana"),
    [STATISTIC_LOWER_QUARTILE] = WORDS("quartile", "qu", "25%", "q1"),
    [STATISTIC_UPPER_QUARTILE] = WORDS("quartile", "qu", "75%", "q3"),
    [STATISTIC_INTERQUARTILE_RANGE] = WORDS("interquartile range", "interquartile", "iqr"),
    [STATISTIC_MODE] = WORDS("mode", "modus"),
    [STATISTIC_GEOMETRIC_MEAN] = WORDS("geometric mean", "geometric", "geomean"),
    [STATISTIC_RELATIVE_DEVIATION] = WORDS("coefficient of variation", "variation", "cv", "rsd"),
    [STATISTIC_SKEWNESS] = WORDS("skewness", "skew"),
    [STATISTIC_KURTOSIS] = WORDS("kurtosis", "kurt"),
    [STATISTIC_MINIMUM] = WORDS("minimum", "min", "lowest", "smallest", "mínimo"),
    [STATISTIC_MAXIMUM] = WORDS("maximum", "max", "highest", "largest", "máximo"),
    [STATISTIC_RANGE] = WORDS("range", "spannweite"),
    [STATISTIC_COUNT] = WORDS("count", "n", "observations", "obs", "anzahl", "nombre"),
};

const char *statistic_name(Statistic statistic)
{
    return words[statistic][0];
}

/* Most texts that come here are dates, or names with numbers. Of the labels, only such as Q1 and
   25% have digits. */
static bool may_be_label(const char *word)
{
    const size_t letters = strcspn(word, "0123456789");
    return !word[letters] || (letters == 1 && !word[2]) || strchr(word, '%');
}

StatisticSet statistics_named(const char *label)
{
    static const char breaks[] = " .,:;_-/()[]*=";
    char copy[MAX_LABEL_BYTES], *rest = NULL;
    if (!label[strspn(label, "0123456789.,+-")] || !memccpy(copy, label, '\0', sizeof copy))
        return 0;
    StatisticSet named = 0;
    for (char *word = strtok_r(copy, breaks, &rest); word; word = strtok_r(NULL, breaks, &rest))
        if (may_be_label(word))
            for (Statistic statistic = 0; statistic < STATISTICS; statistic++)
                named |= is_among(word, words[statistic]) ? only(statistic) : 0;
    return named;
}

/* ---- Running sums ---- */

void moments_add(Moments *moments, double value)
{
    if (isnan(value))
        return;
    if (moments->count++ == 0)
        moments->first = moments->least = moments->most = value;
    const long double difference = (long double)value - moments->first;
    moments->sum += difference;
    moments->squares += difference * difference;
    moments->least = value < moments->least ? value : moments->least;
    moments->most = value > moments->most ? value : moments->most;
    moments->has_fractions = moments->has_fractions || value != rint(value);
}

static double mean_of(const Moments *moments)
{
    return (double)(moments->sum / moments->count + moments->first);
}

/* Of a sample. */
static long double variance_of(const Moments *moments)
{
    return (moments->squares - moments->sum * moments->sum / moments->count) / (moments->count - 1);
}

/* ---- From the numbers themselves, sorted ---- */

static int by_size(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* It interpolates as spreadsheets, R and NumPy do. */
static double quantile_of(double share, const double *sorted, size_t count)
{
    const double place = share * (double)(count - 1), part = place - floor(place);
    return (1 - part) * sorted[(size_t)place] + part * sorted[(size_t)ceil(place)];
}

/* The least of the most frequent, if any number repeats. */
static double mode_of(const double *sorted, size_t count)
{
    double mode = NAN;
    for (size_t i = 1, most = 1; i < count; i++) {
        if (sorted[i] == sorted[i - most]) {
            mode = sorted[i];
            most++;
        }
    }
    return mode;
}

static double geometric_mean_of(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += log(values[i]);
    return exp(sum / (double)count);
}

/* The sum of a power of the numbers' distances from their mean, in deviations. */
static double standard_sum(int power, const double *values, const Moments *moments)
{
    const double mean = mean_of(moments), deviation = (double)sqrtl(variance_of(moments));
    double sum = 0;
    for (size_t i = 0; i < moments->count; i++)
        sum += pow((values[i] - mean) / deviation, power);
    return sum;
}

/* Skewness and excess kurtosis are those of a sample, as in spreadsheets and pandas. */
static double statistic_of_sorted(Statistic statistic, const double *sorted, const Moments *moments)
{
    const size_t count = moments->count;
    const double n = (double)count;
    switch (statistic) {
    case STATISTIC_MEDIAN:
        return quantile_of(0.5, sorted, count);
    case STATISTIC_LOWER_QUARTILE:
        return quantile_of(0.25, sorted, count);
    case STATISTIC_UPPER_QUARTILE:
        return quantile_of(0.75, sorted, count);
    case STATISTIC_INTERQUARTILE_RANGE:
        return quantile_of(0.75, sorted, count) - quantile_of(0.25, sorted, count);
    case STATISTIC_MODE:
        return mode_of(sorted, count);
    case STATISTIC_GEOMETRIC_MEAN:
        return geometric_mean_of(sorted, count);
    case STATISTIC_SKEWNESS:
        return n / ((n - 1) * (n - 2)) * standard_sum(3, sorted, moments);
    default:
        return (n * (n + 1) / (n - 1) * standard_sum(4, sorted, moments) - 3 * (n - 1) * (n - 1)) /
               ((n - 2) * (n - 3));
    }
}

static double statistic_by_sorting(Statistic statistic, Series series)
{
    double *sorted = allocate(series.moments->count, sizeof *sorted);
    size_t count = 0;
    for (size_t i = series.first_row; i < series.numbers->rows; i++)
        if (!isnan(numbers_at(series.numbers, i, series.column)))
            sorted[count++] = numbers_at(series.numbers, i, series.column);
    qsort(sorted, count, sizeof *sorted, by_size);
    const double value = statistic_of_sorted(statistic, sorted, series.moments);
    free(sorted);
    return value;
}

/* ---- Any statistic ---- */

double statistic_of(Statistic statistic, Series series)
{
    const Moments *moments = series.moments;
    if (moments->count == 0)
        return NAN;
    const long double n = moments->count;
    switch (statistic) {
    case STATISTIC_SUM:
        return (double)(moments->sum + n * moments->first);
    case STATISTIC_MEAN:
        return mean_of(moments);
    case STATISTIC_DEVIATION:
        return (double)sqrtl(variance_of(moments));
    case STATISTIC_VARIANCE:
        return (double)variance_of(moments);
    case STATISTIC_POPULATION_DEVIATION:
        return (double)sqrtl(variance_of(moments) * (n - 1) / n);
    case STATISTIC_POPULATION_VARIANCE:
        return (double)(variance_of(moments) * (n - 1) / n);
    case STATISTIC_STANDARD_ERROR:
        return (double)sqrtl(variance_of(moments) / n);
    case STATISTIC_RELATIVE_DEVIATION:
        return (double)sqrtl(variance_of(moments)) / mean_of(moments);
    case STATISTIC_MINIMUM:
        return moments->least;
    case STATISTIC_MAXIMUM:
        return moments->most;
    case STATISTIC_RANGE:
        return moments->most - moments->least;
    case STATISTIC_COUNT:
        return (double)n;
    default:
        return statistic_by_sorting(statistic, series);
    }
}
