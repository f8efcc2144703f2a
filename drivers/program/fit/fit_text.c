#include "fit_text.h"

#include <stdlib.h>
#include <string.h>
#include <uniwidth.h>

#include "core/program.h"
#include "core/text.h"

/* A figure is as wide as its digits and its rim. */
enum { FIGURE_DIGITS = 8, TEST_DIGITS = 4, FIGURE_RIM = 8 };

/* Prints a name in at least `width` columns. With a width of 0, it only returns their number. */
static int print_name(const char *name, int width)
{
    Text shown = {0};
    text_show(&shown, name);
    const int columns = u8_strwidth((const uint8_t *)shown.bytes, "UTF-8");
    if (width > 0)
        printf("%s%*s", shown.bytes, width - columns, "");
    free(shown.bytes);
    return columns;
}

static void print_figure(const json_t *value, int digits)
{
    const int width = digits + FIGURE_RIM;
    if (json_is_integer(value))
        printf("%*" JSON_INTEGER_FORMAT, width, json_integer_value(value));
    else if (json_is_real(value))
        printf("%*.*g", width, digits, json_real_value(value));
    else
        printf("%*s", width, json_is_string(value) ? json_string_value(value) : "-");
}

static int wider(int width, const char *name)
{
    return print_name(name, 0) > width ? print_name(name, 0) : width;
}

static const char *term_of(const json_t *step)
{
    return json_string_value(json_object_get(step, "term"));
}

/* A path that drops terms starts with the collinear ones, and one that adds them has none. */
static void print_path(const json_t *record)
{
    static const char *const figures[][2] = {
        {"size", "size"}, {"rss", "RSS"}, {"aic", "AIC"}, {"bic", "BIC"}};
    const json_t *path = json_object_get(record, "path");
    const bool adds = json_object_get(record, "added");
    const size_t collinear = adds ? 0 : json_array_size(json_object_get(record, "collinear"));
    int width = (int)strlen("start");
    for (size_t k = 1; k < json_array_size(path); k++)
        width = wider(width, term_of(json_array_get(path, k)));

    printf("%-*s", width + 2, "step");
    for (size_t f = 0; f < LENGTH(figures); f++)
        printf("%*s", FIGURE_DIGITS + FIGURE_RIM, figures[f][1]);
    putchar('\n');
    for (size_t k = 0; k < json_array_size(path); k++) {
        const json_t *step = json_array_get(path, k);
        printf("%c ", k == 0 ? ' ' : "-+"[adds]);
        print_name(k == 0 ? "start" : term_of(step), width);
        for (size_t f = 0; f < LENGTH(figures); f++)
            print_figure(json_object_get(step, figures[f][0]), FIGURE_DIGITS);
        if (k > 0 && k <= collinear)
            printf("  collinear");
        if (json_equal(json_object_get(step, "size"), json_object_get(record, "size")))
            printf("  <- chosen");
        putchar('\n');
    }
    putchar('\n');
}

static void print_model(const json_t *record)
{
    static const struct {
        const char *key, *title;
        int digits;
    } figures[] = {{"coefficients", "coefficient", FIGURE_DIGITS},
                   {"std_errors", "std. error", FIGURE_DIGITS},
                   {"t_values", "t value", TEST_DIGITS},
                   {"p_values", "p value", TEST_DIGITS}};
    static const char *const summary[][2] = {{"rss", "RSS"},
                                             {"r_squared", "R^2"},
                                             {"quantile", "quantile"},
                                             {"objective", "objective"},
                                             {"method", "method"},
                                             {"iterations", "iterations"},
                                             {"rank", "rank"},
                                             {"rows", "rows used"},
                                             {"rows_left_out", "rows left out"}};
    json_t *coefficients = json_object_get(record, "coefficients"), *value = NULL;
    const char *name = NULL;
    int width = (int)strlen(summary[LENGTH(summary) - 1][1]);
    json_object_foreach (coefficients, name, value) {
        width = wider(width, name);
    }

    const size_t shown = json_object_get(record, "std_errors") ? LENGTH(figures) : 1;
    printf("%-*s", width, "term");
    for (size_t f = 0; f < shown; f++)
        printf("%*s", figures[f].digits + FIGURE_RIM, figures[f].title);
    putchar('\n');
    json_object_foreach (coefficients, name, value) {
        print_name(name, width);
        for (size_t f = 0; f < shown; f++)
            print_figure(json_object_get(json_object_get(record, figures[f].key), name),
                         figures[f].digits);
        putchar('\n');
    }
    putchar('\n');
    for (size_t k = 0; k < LENGTH(summary); k++) {
        if (!json_object_get(record, summary[k][0]))
            continue;
        print_name(summary[k][1], width);
        print_figure(json_object_get(record, summary[k][0]), FIGURE_DIGITS);
        putchar('\n');
    }
}

void fit_print(const json_t *record)
{
    if (json_object_get(record, "path"))
        print_path(record);
    print_model(record);
}
