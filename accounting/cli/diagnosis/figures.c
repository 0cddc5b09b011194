#include "accounting/cli/diagnosis/figures.h"

#include "accounting/cli/html/chart.h"
#include "accounting/cli/html/markup.h"
#include "common/clock.h"

enum { MOST_COLUMNS = 256, SLICES_PER_LABEL = 15, FEWEST_SIZES = 8 };
enum { OUTSIDE, INSIDE, IN_FILES };

/* The mean of some ranks, and the busiest apart so that no outlier is averaged away. */
static struct chart_column column_of_ranks(const struct profile_rank *first, size_t count)
{
    const struct profile_rank *const last = first + count - 1;
    const struct profile_rank *busiest = first;
    struct chart_column column = {.group = first->node};

    for (const struct profile_rank *rank = first; rank <= last; rank++) {
        column.values[OUTSIDE] += ratio(profile_useful(rank), count);
        column.values[INSIDE] += ratio(rank->mpi_time - rank->file_time, count);
        column.values[IN_FILES] += ratio(rank->file_time, count);
        if (profile_useful(rank) > profile_useful(busiest))
            busiest = rank;
    }
    column.peak = (double)profile_useful(busiest);

    GString *const tip = g_string_new("");
    if (count == 1) {
        g_snprintf(column.label.text, sizeof column.label.text, "%u", first->number);
        g_string_printf(tip, "Rank %u", first->number);
    } else {
        g_string_printf(tip, "The mean of %s", phrase_count(count, "rank").text);
    }
    g_string_append_printf(tip, " on %s", first->node);
    if (last->node != first->node)
        g_string_append_printf(tip, " to %s", last->node);
    g_string_append_printf(tip, ": %s outside MPI, %s in it",
                           phrase_time(column.values[OUTSIDE]).text,
                           phrase_time(column.values[INSIDE] + column.values[IN_FILES]).text);
    if (count > 1)
        g_string_append_printf(tip, "\nThe busiest is rank %u on %s: %s outside MPI",
                               busiest->number, busiest->node, phrase_time(column.peak).text);
    column.tip = g_string_free(tip, false);
    return column;
}

void figure_ranks(FILE *file, const struct rank_range *run)
{
    const size_t size = (run->count + MOST_COLUMNS - 1) / MOST_COLUMNS;
    struct chart chart = {"Time per rank",
                          {"outside MPI", "in MPI"},
                          size > 1 ? "outside MPI, for the column's busiest rank" : NULL,
                          phrase_time,
                          .axis = AXIS_MICROSECONDS};

    for (size_t start = 0; start < run->count; start += size) {
        const struct chart_column column =
            column_of_ranks(run->first + start, MIN(size, run->count - start));
        if (column.values[IN_FILES] > 0)
            chart.series[IN_FILES] = "in MPI-IO";
        chart_add(&chart, &column);
    }
    if (size > 1)
        markup_section(file, chart.title,
                       "Each column is the mean of %zu ranks, in the order of their nodes. "
                       "Point at one to see its nodes and its busiest rank.",
                       size);
    else
        markup_section(file, chart.title, "Each column is a rank, above the name of its node.");
    chart_write(&chart, file);
}

static struct phrase phrase_rate(double bytes)
{
    struct phrase rate = phrase_bytes(bytes);

    g_strlcat(rate.text, "/s", sizeof rate.text);
    return rate;
}

static struct chart_column column_of_slice(const struct traffic *traffic, int slice)
{
    const double seconds = traffic->slice_time / (double)US_PER_S;
    const struct phrase time = phrase_time(slice * traffic->slice_time);
    struct chart_column column = {.values = {traffic->slices[FLOW_SENT][slice] / seconds}};

    if (slice % SLICES_PER_LABEL == 0)
        column.label = time;
    column.tip = g_strdup_printf(
        "At %s: %s sent, %s received, %s in MPI", time.text, phrase_rate(column.values[0]).text,
        phrase_rate(traffic->slices[FLOW_RECEIVED][slice] / seconds).text,
        phrase_percent(traffic_mpi_share(traffic->slices[FLOW_MPI_TIME][slice],
                                         traffic->slices[FLOW_RANK_TIME][slice]))
            .text);
    return column;
}

void figure_traffic(FILE *file, const struct traffic *traffic)
{
    struct chart chart = {"Traffic over time", {"sent"}, .format = phrase_rate, .axis = AXIS_BYTES};

    for (int i = 0; i < TRAFFIC_SLICES; i++) {
        const struct chart_column column = column_of_slice(traffic, i);
        chart_add(&chart, &column);
    }
    markup_section(
        file, chart.title, "What all ranks sent each second%s.",
        traffic->most_moments > 1 ? "" : ", as a mean over each step: no finer readings were kept");
    chart_write(&chart, file);
}

static struct phrase phrase_whole(double count)
{
    static const char *const suffixes[] = {"", " k", " M", " G", " T", " P", " E"};
    struct phrase phrase;
    size_t power = 0;

    for (; count >= 1000 && power + 1 < G_N_ELEMENTS(suffixes); power++)
        count /= 1000;
    g_snprintf(phrase.text, sizeof phrase.text, "%g%s", count, suffixes[power]);
    return phrase;
}

static struct chart_column column_of_size(const struct size_class *size, int size_class)
{
    const double least = (double)record_least_size((uint32_t)size_class);
    struct chart_column column = {.label = phrase_bytes(least)};

    column.tip = g_strdup_printf("From %s to below %s: %s, %s in all", column.label.text,
                                 phrase_bytes(MAX(2 * least, 1)).text,
                                 phrase_count(size->calls, "send").text,
                                 phrase_bytes((double)size->bytes).text);
    return column;
}

static void write_sizes(FILE *file, const struct size_class *sizes, int first, int last, bool bytes)
{
    struct chart chart = {bytes ? "Bytes by message size" : "Messages by size",
                          {"sent"},
                          .format = bytes ? phrase_bytes : phrase_whole,
                          .axis = bytes ? AXIS_BYTES : AXIS_COUNT};

    for (int i = first; i <= last; i++) {
        struct chart_column column = column_of_size(&sizes[i], i);
        if (sizes[i].calls == 0)
            *column.label.text = '\0'; /* leaves room for the labels that matter */
        column.values[0] = (double)(bytes ? sizes[i].bytes : sizes[i].calls);
        chart_add(&chart, &column);
    }
    chart_write(&chart, file);
}

void figure_sizes(FILE *file, const struct size_class sizes[RECORD_SIZE_CLASSES])
{
    int first = 0;
    int last = RECORD_SIZE_CLASSES - 1;

    while (first <= last && sizes[first].calls == 0)
        first++;
    if (first > last)
        return;
    while (sizes[last].calls == 0)
        last--;
    while (last - first < FEWEST_SIZES) {
        first -= first > 0;
        last += last < RECORD_SIZE_CLASSES - 1;
    }
    markup_section(file, "Message sizes",
                   "Point-to-point messages and collective calls, from each size up to twice that. "
                   "First, how many there were.");
    write_sizes(file, sizes, first, last, false);
    fputs("<p class=hint>And how much they carried.</p>\n", file);
    write_sizes(file, sizes, first, last, true);
}
