#include "gnuplot.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/memory_file.h"
#include "core/order.h"
#include "core/program.h"

/* Sizes in pixels. The plotting area has margins for the title, the axes and the legend. The
   left one holds tics as long as 1.25e+06. */
enum { AREA_WIDTH = 560, AREA_HEIGHT = 300, TOP = 44, BOTTOM = 80, LEFT = 128, LEGEND_SAMPLE = 88 };
enum { LETTER_WIDTH = 8, LEGEND_ROW = 21, BAR_ROW = 26, MAX_TICS = 10 };

/* An x axis that spans this factor is logarithmic. */
static const double wide_span = 8;

/* Okabe and Ito's colours, which colour-blind readers tell apart, without the pale yellow. */
static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#333333", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#882255", "#999933"};
static const int marks[] = {7, 5, 9, 13, 11, 6, 4, 8};

/* The background is opaque, so the picture reads the same on light and dark pages. */
static const char preamble[] = "set encoding utf8\n"
                               "set terminal svg size %d,%d dynamic noenhanced"
                               " font 'Helvetica,14' background '#ffffff'\n"
                               "set multiplot\n";
static const char common_settings[] =
    "reset\n"
    "set border 3 linecolor '#555555'\n"
    "set tics nomirror out scale 0.6,0 textcolor '#222222'\n"
    "set style line 100 linecolor '#e2e2e2'\n"
    "set key left top Left reverse samplen 3\n"
    "set pointintervalbox 0.001\n"; /* an error bar blanks that much */

/* ---- The script ---- */

/* XML forbids these two characters, even as entities. */
static bool is_noncharacter(const char *at)
{
    return strncmp(at, "\xEF\xBF\xBE", 3) == 0 || strncmp(at, "\xEF\xBF\xBF", 3) == 0;
}

/* A string of letters and octal escapes alone, in which gnuplot finds no quote to end it and no
   backquote or macro to expand. */
static void print_string(Text *script, const char *words)
{
    text_print(script, "\"");
    for (const char *at = words; *at; at++) {
        unsigned char byte = (unsigned char)*at;
        if (is_noncharacter(at)) {
            byte = '?';
            at += 2;
        }
        if (byte == '>' && at > words && at[-1] == ']')
            text_print(script, " "); /* XML forbids "]]>", and gnuplot leaves it alone */
        text_print(script, isalpha(byte) ? "%c" : "\\%03o", iscntrl(byte) ? ' ' : byte);
    }
    text_print(script, "\"");
}

static void set_words(Text *script, const char *setting, const char *words)
{
    text_print(script, "set %s ", setting);
    print_string(script, words);
    text_print(script, "\n");
}

/* The tics stand at the measured sizes, as many of them as have room. */
static void set_x_axis(Text *script, const Chart *chart)
{
    double *const x = allocate((size_t)chart->series_count * MAX_POINTS, sizeof *x);
    size_t count = 0;
    for (int s = 0; s < chart->series_count; s++)
        for (int k = 0; k < chart->series[s].count; k++)
            x[count++] = chart->series[s].point[k].x;
    sort_ascending(x, count);

    const double least = x[0], most = x[count - 1];
    const bool logarithmic = !chart->counts_x && least > 0 && most >= wide_span * least;
    const double span = logarithmic ? log(most / least) : fmax(most - least, 1), rim = span / 30;
    text_print(script, "%sset xrange [%.17g:%.17g]\nset xtics ('%.0f' %.17g",
               logarithmic ? "set logscale x 2\n" : "",
               logarithmic ? least / exp(rim) : least - rim,
               logarithmic ? most * exp(rim) : most + rim, least, least);
    for (size_t k = 1, last = 0; k < count; k++) {
        if ((logarithmic ? log(x[k] / x[last]) : x[k] - x[last]) * (MAX_TICS + 1) >= span) {
            text_print(script, ", '%.0f' %.17g", x[k], x[k]);
            last = k;
        }
    }
    text_print(script, ")\n");
    free(x);
}

static void start_series(Text *script, const Series *series, bool first)
{
    text_print(script, "%s '-' title ", first ? "plot" : ",");
    print_string(script, series->label);
    text_print(script, " with ");
}

static const char *colour_of(const Series *series)
{
    return colours[(size_t)series->look.colour % LENGTH(colours)];
}

/* Adds the series' error bars, if it has any, to the plot command and to the data that follow it.
   In a chart of bars they lie along the bars, and are dark. */
static void add_error_bars(Text *script, Text *data, const Series *series, bool lying)
{
    const size_t before = data->length;
    for (const Point *at = series->point; at < series->point + series->count; at++)
        if (at->least < at->most)
            text_print(data, "%.17g %.17g %.17g %.17g\n", lying ? at->y : at->x,
                       lying ? at->x : at->y, at->least, at->most);
    if (data->length == before)
        return;
    text_print(data, "e\n");
    text_print(script, ", '-' notitle with %cerrorbars linecolor '%s' pointtype -1",
               lying ? 'x' : 'y', lying ? "#222222" : colour_of(series));
}

static void print_lines(Text *script, const Chart *chart)
{
    static const char *const styles[] = {
        [STROKE_JOINED] = "linespoints", [STROKE_MARKS] = "points", [STROKE_LINE] = "lines"};
    set_words(script, "xlabel", chart->x_label);
    set_words(script, "ylabel", chart->y_label);
    if (chart->is_scatter)
        text_print(script, "set format x '%%g'\nset xzeroaxis linetype -1\n");
    else
        set_x_axis(script, chart);
    if (chart->rule_label) {
        set_words(script, "label 2", chart->rule_label);
        text_print(script,
                   "set label 2 at %.17g, graph 0.96 offset 0.6,0\n"
                   "set arrow from %.17g, graph 0 to %.17g, graph 1 nohead dashtype 3\n",
                   chart->rule_x, chart->rule_x, chart->rule_x);
    }
    text_print(script, "set grid xtics ytics linestyle 100\nset format y '%%g'\n%s\n",
               chart->is_scatter   ? "set offsets graph 0.02, graph 0.02, graph 0.02, graph 0.02"
               : chart->log_y      ? "set logscale y"
               : chart->negative_y ? "set xzeroaxis"
                                   : "set yrange [0:*]");

    for (int s = 0; s < chart->series_count; s++) {
        const Series *series = &chart->series[s];
        const size_t pattern =
            (size_t)series->look.pattern + (size_t)series->look.colour / LENGTH(colours);
        start_series(script, series, s == 0);
        text_print(script, "%s linecolor '%s' linewidth 2 dashtype %zu",
                   styles[series->look.stroke], colour_of(series), pattern + 1);
        if (series->look.stroke != STROKE_LINE)
            text_print(script, " pointtype %d pointsize 0.6", marks[pattern % LENGTH(marks)]);
    }
    Text data = {0};
    for (int s = 0; s < chart->series_count; s++) {
        const Series *series = &chart->series[s];
        for (int k = 0; k < series->count; k++)
            text_print(&data, "%.17g %.17g\n", series->point[k].x, series->point[k].y);
        text_print(&data, "e\n");
    }
    for (int s = 0; s < chart->series_count; s++)
        add_error_bars(script, &data, &chart->series[s], false);
    text_print(script, "\n%s", data.bytes);
    free(data.bytes);
}

static void print_bars(Text *script, const Chart *chart)
{
    Text boxes = {0};
    double end[MAX_POINTS] = {0}, reach[MAX_POINTS] = {0}, longest = 0;
    for (int s = 0; s < chart->series_count; s++) {
        for (int k = 0; k < chart->series[s].count; k++) {
            const Point bar = chart->series[s].point[k];
            const double start = end[(int)bar.x];
            reach[(int)bar.x] = fmax(end[(int)bar.x] += bar.y, bar.most);
            longest = fmax(longest, reach[(int)bar.x]);
            text_print(&boxes, "%.17g %g %.17g 0.35\n", start + bar.y / 2, bar.x, bar.y / 2);
        }
        text_print(&boxes, "e\n");
    }

    set_words(script, "xlabel", chart->y_label);
    text_print(script,
               "set grid xtics linestyle 100\nset style fill solid noborder\n"
               "set xrange [0:%.17g]\nset yrange [%g:-0.7]\nunset ytics\n",
               longest > 0 ? 1.12 * longest : 1, chart->name_count - 0.3);
    for (int k = 0; k < chart->name_count; k++) {
        text_print(script, "set label ");
        print_string(script, chart->name[k]);
        text_print(script, " at 0,%d right offset -1,0\n", k);
        text_print(script, end[k] < 100 ? "set label '%.3g'" : "set label '%.0f'", end[k]);
        text_print(script, " at %.17g,%d offset 0.5,0\n", reach[k], k);
    }
    for (int s = 0; s < chart->series_count; s++) {
        start_series(script, &chart->series[s], s == 0);
        text_print(script, "boxxyerror linecolor '%s'", colour_of(&chart->series[s]));
    }
    for (int s = 0; s < chart->series_count; s++)
        add_error_bars(script, &boxes, &chart->series[s], true);
    text_print(script, "\n%s", boxes.bytes);
    free(boxes.bytes);
}

/* ---- The layout ---- */

static int larger(int a, int b)
{
    return a > b ? a : b;
}

static int width_of(const char *words)
{
    return LETTER_WIDTH * (int)strlen(words);
}

static int area_height(const Chart *chart)
{
    return larger(chart->name_count > 0 ? BAR_ROW * (chart->name_count + 1) : AREA_HEIGHT,
                  LEGEND_ROW * (chart->series_count + 1));
}

static int left_margin(const Chart *chart)
{
    int margin = LEFT;
    for (int k = 0; k < chart->name_count; k++)
        margin = larger(margin, width_of(chart->name[k]) + 3 * LETTER_WIDTH);
    return margin;
}

static int right_margin(const Chart *chart)
{
    int margin = 0;
    for (int s = 0; s < chart->series_count; s++)
        margin = larger(margin, LEGEND_SAMPLE + width_of(chart->series[s].label));
    return margin;
}

static Text script_of(Chart *const *charts, int count)
{
    int width = 0, height = 0;
    for (int k = 0; k < count; k++) {
        width = larger(width, left_margin(charts[k]) + AREA_WIDTH + right_margin(charts[k]));
        width = larger(width, width_of(charts[k]->title) + 4 * LETTER_WIDTH);
        height += TOP + area_height(charts[k]) + BOTTOM;
    }

    Text script = {0};
    text_print(&script, preamble, width, height);
    double top = height - TOP;
    for (int k = 0; k < count; k++) {
        const Chart *chart = charts[k];
        const double left = left_margin(chart), right = width - right_margin(chart);
        const double bottom = top - area_height(chart);
        text_print(&script, "%sset margins screen %g, screen %g, screen %g, screen %g\n",
                   common_settings, left / width, right / width, bottom / height, top / height);
        text_print(&script, "set key at screen %g, screen %g\n", (right + LETTER_WIDTH) / width,
                   top / height);
        set_words(&script, "label 1", chart->title);
        text_print(&script, "set label 1 at screen %g, screen %g font ',15'\n",
                   2.0 * LETTER_WIDTH / width, (top + TOP / 2.0) / height);
        (chart->name_count > 0 ? print_bars : print_lines)(&script, chart);
        top = bottom - BOTTOM - TOP;
    }
    text_print(&script, "unset multiplot\n");
    return script;
}

/* ---- The program ---- */

/* gnuplot gets its three standard streams and no file's name. Returns its exit status. */
static int run_gnuplot(const int streams[static 3])
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int k = 0; k < 3; k++)
        posix_spawn_file_actions_adddup2(&actions, streams[k], k);
    char *const arguments[] = {"gnuplot", "--default-settings", NULL};
    pid_t child = 0;
    const int error = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        refuse("cannot run gnuplot, which draws the plots: %s. On Debian and Ubuntu, install "
               "gnuplot-nox",
               strerror(error));

    int status = 0;
    if (waitpid(child, &status, 0) < 0)
        refuse("cannot wait for gnuplot: %s", strerror(errno));
    return status;
}

Text gnuplot_draw(Chart *const *charts, int count)
{
    const Text script = script_of(charts, count);
    const int streams[] = {memory_file_create(&script), memory_file_create(NULL),
                           memory_file_create(NULL)};
    const int status = run_gnuplot(streams);
    close(streams[STDIN_FILENO]);
    const Text picture = memory_file_read(streams[STDOUT_FILENO], "gnuplot's picture");
    const Text messages = memory_file_read(streams[STDERR_FILENO], "gnuplot's messages");
    if (status != 0 || !strstr(picture.bytes, "</svg>"))
        refuse("gnuplot failed to draw the plot\n%s", messages.bytes);
    free(messages.bytes);
    free(script.bytes);
    return picture;
}
