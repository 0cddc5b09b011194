#include "accounting/cli/html/chart.h"

#include <stdbool.h>

#include "accounting/cli/html/markup.h"

/* In the units of the view box. */
enum {
    WIDTH = 960,
    LEFT = 88,
    RIGHT = 930,
    TOP = 12,
    BOTTOM = 212,
    LINE = 20,
    LETTER = 7,
    LABEL_GAP = 14,
    GAPPED_WIDTH = 8, /* narrower columns touch each other */
    WIDEST_BAR = 110,
    TICKS = 6,
};

struct plot {
    const struct chart *chart;
    FILE *file;
    double top;   /* the value at TOP */
    double step;  /* between the lines of the grid */
    double pitch; /* of the columns */
};

static void clear_column(void *column)
{
    g_free(((struct chart_column *)column)->tip);
}

void chart_add(struct chart *chart, const struct chart_column *column)
{
    if (!chart->columns) {
        chart->columns = g_array_new(false, false, sizeof *column);
        g_array_set_clear_func(chart->columns, clear_column);
    }
    g_array_append_vals(chart->columns, column, 1);
}

static const struct chart_column *column_at(const struct chart *chart, unsigned index)
{
    return &g_array_index(chart->columns, struct chart_column, index);
}

static double greatest_value(const struct chart *chart)
{
    double greatest = 1;

    for (unsigned i = 0; i < chart->columns->len; i++) {
        double sum = 0;
        for (size_t series = 0; series < CHART_SERIES; series++)
            sum += column_at(chart, i)->values[series];
        greatest = MAX(greatest, MAX(sum, column_at(chart, i)->peak));
    }
    return greatest;
}

/* The least round number that is no less than wanted. */
static double round_step(const struct chart *chart, double wanted)
{
    static const double clock_units[] = {60e6, 3600e6};
    static const double factors[] = {2, 2.5, 2};
    double step = 1;

    for (size_t i = 0; chart->axis == AXIS_MICROSECONDS && i < G_N_ELEMENTS(clock_units); i++)
        if (clock_units[i] <= 3 * wanted)
            step = clock_units[i];
    for (size_t i = 0; step < wanted; i++)
        step *= chart->axis == AXIS_BYTES ? 2 : factors[i % G_N_ELEMENTS(factors)];
    return step;
}

static double y_of(const struct plot *plot, double value)
{
    return BOTTOM - (BOTTOM - TOP) * value / plot->top;
}

static void write_legend(const struct chart *chart, FILE *file)
{
    if (!chart->series[1])
        return;
    fputs("<p class=legend>", file);
    for (size_t i = 0; i < CHART_SERIES && chart->series[i]; i++)
        markup(file, "<span><i class=s%zu></i>%s</span> ", i, chart->series[i]);
    if (chart->peak)
        markup(file, "<span><i class=peak></i>%s</span>", chart->peak);
    fputs("</p>\n", file);
}

static void write_grid(const struct plot *plot)
{
    for (int i = 0; i * plot->step <= plot->top; i++) {
        const double y = y_of(plot, i * plot->step);
        markup(plot->file,
               "<line x1='%d' x2='%d' y1='%.1f' y2='%.1f'/>"
               "<text x='%d' y='%.1f' text-anchor='end'>%s</text>\n",
               LEFT, RIGHT, y, y, LEFT - 8, y + 4, plot->chart->format(i * plot->step).text);
    }
}

static void write_column(const struct plot *plot, unsigned index)
{
    const struct chart_column *const column = column_at(plot->chart, index);
    const double width =
        plot->pitch < GAPPED_WIDTH ? plot->pitch : MIN(0.8 * plot->pitch, WIDEST_BAR);
    const double x = LEFT + (index + 0.5) * plot->pitch - width / 2;
    double sum = 0;

    markup(plot->file, "<g><title>%s</title>", column->tip);
    for (size_t i = 0; i < CHART_SERIES; i++) {
        const double base = y_of(plot, sum);
        sum += column->values[i];
        if (column->values[i] > 0)
            fprintf(plot->file, "<rect class='s%zu' x='%.2f' y='%.2f' width='%.2f' height='%.2f'/>",
                    i, x, y_of(plot, sum), width + 0.02, base - y_of(plot, sum));
    }
    if (plot->chart->peak)
        fprintf(plot->file, "<rect class='peak' x='%.2f' y='%.2f' width='%.2f' height='%.2f'/>", x,
                y_of(plot, column->peak), width,
                y_of(plot, column->values[0]) - y_of(plot, column->peak));
    fputs("</g>\n", plot->file);
}

/* Writes a label around x if it begins after *taken, which it then moves. */
static void write_label(const struct plot *plot, const char *text, double x, int line,
                        double *taken)
{
    const double half = (double)g_utf8_strlen(text, -1) * LETTER / 2;

    if (!*text || x - half < *taken || x + half > WIDTH)
        return;
    markup(plot->file, "<text x='%.1f' y='%d' text-anchor='middle'>%s</text>\n", x,
           BOTTOM + line * LINE - 3, text);
    *taken = x + half + LABEL_GAP;
}

static void write_groups(const struct plot *plot)
{
    const struct chart *const chart = plot->chart;
    double taken = 0;

    for (unsigned start = 0, end = 0; start < chart->columns->len; start = end) {
        const char *const group = column_at(chart, start)->group;
        while (end < chart->columns->len && column_at(chart, end)->group == group)
            end++;
        const double left = LEFT + start * plot->pitch;
        const double right = LEFT + end * plot->pitch;
        if (right - left > LABEL_GAP)
            fprintf(plot->file, "<line class='group' x1='%.1f' x2='%.1f' y1='%d' y2='%d'/>",
                    left + 3, right - 3, BOTTOM + LINE + 3, BOTTOM + LINE + 3);
        write_label(plot, group, (left + right) / 2, 2, &taken);
    }
}

void chart_write(struct chart *chart, FILE *file)
{
    if (!chart->columns)
        return;
    const bool grouped = column_at(chart, 0)->group != NULL;
    const double greatest = greatest_value(chart);
    const struct plot plot = {chart, file, 1.02 * greatest, round_step(chart, greatest / TICKS),
                              (double)(RIGHT - LEFT) / chart->columns->len};
    double taken = 0;

    write_legend(chart, file);
    markup(file, "<div class=wide><svg viewBox='0 0 %d %d' role='img' aria-label='%s'>\n", WIDTH,
           BOTTOM + (grouped ? 2 : 1) * LINE + 4, chart->title);
    write_grid(&plot);
    for (unsigned i = 0; i < chart->columns->len; i++) {
        write_column(&plot, i);
        write_label(&plot, column_at(chart, i)->label.text, LEFT + (i + 0.5) * plot.pitch, 1,
                    &taken);
    }
    if (grouped)
        write_groups(&plot);
    fputs("</svg></div>\n", file);
    g_clear_pointer(&chart->columns, g_array_unref);
}
