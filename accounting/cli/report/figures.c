#include "accounting/cli/report/figures.h"

#include <inttypes.h>
#include <stdlib.h>

#include "accounting/cli/getters.h"
#include "accounting/cli/shared_fields.h"
#include "common/clock.h"

/* Beside an enum amount, an argument can name one of these. */
enum { TOTAL_CPU = AMOUNT_COUNT, NET_PACKETS, FIRST_PORTION };

#define PORTION(name) (FIRST_PORTION + PORTION_##name)
#define METRIC(name) AMOUNT_OF(METRIC_##name)
#define OVER(part, whole) ((size_t)(part) << 8 | (whole))

/* From this many hours in all, a table has one decimal. */
enum { MANY_HOURS = 1000 };

static bool add_amounts(const struct line *line, enum amount a, enum amount b, wide *amount)
{
    *amount = line->sum.amount[a] + line->sum.amount[b];
    return sum_has(&line->sum, a) && sum_has(&line->sum, b);
}

static bool amount_of(const struct line *line, size_t argument, wide *amount)
{
    if (argument == TOTAL_CPU)
        return add_amounts(line, METRIC(USER_CPU), METRIC(SYSTEM_CPU), amount);
    if (argument == NET_PACKETS)
        return add_amounts(line, METRIC(JOB_NET_PACKETS_OUT), METRIC(JOB_NET_PACKETS_IN), amount);
    if (argument >= FIRST_PORTION) {
        *amount = line->portions[argument - FIRST_PORTION];
        return line->result->folded == KEY_COVERAGE;
    }
    *amount = line->sum.amount[argument];
    return sum_has(&line->sum, (enum amount)argument);
}

static GETTER(get_key)
{
    return value_set_text(value, row->line->labels.key[argument]);
}

static GETTER(get_numeric_key)
{
    if (!get_key(row, argument, value))
        return false;
    return value_set_number(value, true, strtoull(value->text, NULL, 10));
}

static GETTER(get_first_key)
{
    const struct key_list *const keys = &row->line->result->keys;

    return keys->count > 0 && value_set_text(value, key_info[keys->key[0]].word);
}

/* A time that is too long for microseconds goes on in seconds. */
static void set_huge(struct value *value, wide amount, const struct style *style)
{
    const uint64_t split = UINT64_C(10000000000000000000);
    const bool converts = value->kind == VALUE_BYTES && style->layout != LAYOUT_JSON &&
                          (style->unit > 0 || !style->no_convert);
    const int power = style->unit > 0 ? style->unit : 6;

    if (value->kind == VALUE_DURATION || value->kind == VALUE_SECONDS) {
        value->kind = value->kind == VALUE_DURATION ? VALUE_ELAPSED : VALUE_COUNT;
        value->number = (uint64_t)MIN(amount / US_PER_S, UINT64_MAX);
        return;
    }
    value->kind = VALUE_HUGE;
    if (converts)
        g_snprintf(value->buffer, sizeof value->buffer, "%.2f%c",
                   value->real / (double)(UINT64_C(1) << 10 * power), " KMGTPE"[power]);
    else
        g_snprintf(value->buffer, sizeof value->buffer, "%" PRIu64 "%019" PRIu64,
                   (uint64_t)(amount / split), (uint64_t)(amount % split));
}

static GETTER(get_amount)
{
    wide amount;

    if (!amount_of(row->line, argument, &amount))
        return false;
    value->real = (double)amount;
    value->number = (uint64_t)amount;
    if (amount > UINT64_MAX)
        set_huge(value, amount, &row->line->result->question->style);
    return true;
}

/* A job counts once for each function, so sizes would count it wrongly. */
static GETTER(get_jobs)
{
    const struct key_list *const keys = &row->line->result->keys;

    return !key_list_has(keys, KEY_MESSAGE_SIZE) && get_amount(row, AMOUNT_JOBS, value);
}

static bool divide(const struct line *line, size_t part, const struct line *all, size_t whole,
                   struct value *value)
{
    wide above;
    wide below;

    if (!amount_of(line, part, &above) || !amount_of(all, whole, &below) || below == 0)
        return false;
    value->real =
        (value->kind == VALUE_PERCENT ? 100 : 1) * (double)MIN(above, below) / (double)below;
    return true;
}

static GETTER(get_ratio)
{
    return divide(row->line, argument >> 8, row->line, argument & UINT8_MAX, value);
}

static GETTER(get_share)
{
    return divide(row->line, argument, &row->line->result->total, argument, value);
}

static GETTER(get_mean_call)
{
    wide time;
    wide calls;

    return amount_of(row->line, METRIC(MPI_TIME), &time) &&
           amount_of(row->line, METRIC(CALLS), &calls) && calls > 0 &&
           value_set_number(value, true, (uint64_t)MIN(time * NS_PER_US / calls, UINT64_MAX));
}

static bool seconds_of(const struct line *line, size_t argument, double *seconds)
{
    const bool in_seconds = argument == AMOUNT_CORE_SECONDS || argument >= FIRST_PORTION;
    wide amount;
    const bool known = amount_of(line, argument, &amount);

    *seconds = (double)amount / (in_seconds ? 1 : (double)US_PER_S);
    return known;
}

static GETTER(get_hours)
{
    const struct result *const result = row->line->result;
    const struct time_unit *const unit = result->question->unit;
    double seconds;
    double all;

    if (!seconds_of(row->line, argument, &seconds))
        return false;
    seconds_of(&result->total, argument >= FIRST_PORTION ? PORTION(SLURM) : argument, &all);
    const double percent = all > 0 ? 100 * seconds / all : 0;
    value->real = unit->seconds > 0 ? seconds / unit->seconds : percent;
    if (unit->seconds > 0 && unit->with_percent) {
        value->kind = VALUE_TEXT;
        g_snprintf(value->buffer, sizeof value->buffer, "%.0f(%.2f%%)", value->real, percent);
        return value_set_text(value, value->buffer);
    }
    if (unit->seconds == 1) {
        value->kind = VALUE_COUNT;
        value->number = metric_of_real(seconds + 0.5);
    } else if (unit->with_percent || (result->question->style.layout == LAYOUT_TABLE &&
                                      all >= MANY_HOURS * (double)S_PER_HOUR)) {
        value->kind = VALUE_PERCENT;
    }
    return true;
}

#define FIELD_IF_SUM(...) FIELD_OF_METRIC(__VA_ARGS__),
#define FIELD_IF_MAX(...)
#define METRIC_FIELD(id, key, name, unit, fold, help) \
    FIELD_IF_##fold(key, name, KIND_OF_##unit, help, LISTED, get_amount, METRIC(id))
#define WIRE_FIELD(id, key, name, unit, fold, help) \
    FIELD_OF_METRIC(key, name, KIND_OF_##unit, help, LISTED, get_amount, METRIC(JOB_##id)),

/* In place of a field's views: whether JSON has it without being asked, if any row knows it. */
enum { ALIAS, LISTED };

// clang-format off
static const struct field list[] = {
    {"Cluster", "cluster", -10, VALUE_TEXT, LISTED, get_key, KEY_CLUSTER, "by=cluster"},
    {"User", "user", -10, VALUE_TEXT, LISTED, get_key, KEY_USER, "by=user"},
    {"Login", "login", -10, VALUE_TEXT, ALIAS, get_key, KEY_USER, "the same"},
    {"Account", "account", -12, VALUE_TEXT, LISTED, get_key, KEY_ACCOUNT, "by=account"},
    {"Accounts", "accounts", -12, VALUE_TEXT, ALIAS, get_key, KEY_ACCOUNT, "the same"},
    {"Partition", "partition", -10, VALUE_TEXT, LISTED, get_key, KEY_PARTITION, "by=partition"},
    {"QOS", "qos", -10, VALUE_TEXT, LISTED, get_key, KEY_QOS, "by=qos"},
    {"Program", "program", -14, VALUE_TEXT, LISTED, get_key, KEY_PROGRAM,
     "by=program: that of the job's rank that ran longest"},
    {"MPILibrary", "mpi_library", -20, VALUE_TEXT, LISTED, get_key, KEY_LIBRARY, "by=library"},
    {"JobSize", "job_size", 13, VALUE_TEXT, LISTED, get_key, KEY_JOB_SIZE,
     "by=size: the job's CPUs"},
    {"Node", "node", -12, VALUE_TEXT, LISTED, get_key, KEY_NODE, "by=node"},
    {"Day", "day", -10, VALUE_TEXT, LISTED, get_key, KEY_DAY, "by=day"},
    {"Month", "month", -7, VALUE_TEXT, LISTED, get_key, KEY_MONTH, "by=month"},
    {"Coverage", "coverage", -9, VALUE_TEXT, LISTED, get_key, KEY_COVERAGE,
     "by=coverage: measured, partial, uncounted or no MPI"},
    {"By", "by", -7, VALUE_TEXT, ALIAS, get_first_key, 0, "the row's first key"},
    {"JobID", "job_id", -10, VALUE_TEXT, LISTED, get_key, KEY_JOB, "by=job"},
    {"JobName", "job_name", -12, VALUE_TEXT, LISTED, get_key, KEY_JOB_NAME, "that job's name"},
    {"Start", "start", 19, VALUE_DATE, LISTED, get_numeric_key, KEY_JOB_START, "its start"},
    {"Cause", "cause", -28, VALUE_TEXT, LISTED, get_key, KEY_CAUSE,
     "the verdict of --explain under which most was lost"},
    {"Function", "function", -24, VALUE_TEXT, LISTED, get_key, KEY_FUNCTION, "the MPI function"},
    FIELD_SIZE(5, LISTED, get_numeric_key, KEY_MESSAGE_SIZE),
    {"Jobs", "jobs", 8, VALUE_COUNT, LISTED, get_jobs, 0, "the jobs that ran in the period"},
    {"CoreHours", "core_hours", 12, VALUE_RATIO, LISTED, get_hours, AMOUNT_CORE_SECONDS,
     "their allocated CPUs times their time"},
    {"Used", "used", 12, VALUE_RATIO, ALIAS, get_hours, AMOUNT_CORE_SECONDS, "the same"},
    {"CPUTime", "cpu_time", 14, VALUE_ELAPSED, ALIAS, get_amount, AMOUNT_CORE_SECONDS,
     "the same, as sacct writes it"},
    {"CPUTimeRAW", "cpu_time_raw", 12, VALUE_COUNT, LISTED, get_amount, AMOUNT_CORE_SECONDS,
     "the same in seconds"},
    FIELD_MPI_CORE_HOURS(LISTED, get_hours, AMOUNT_MPI_CORE_TIME),
    FIELD_MPI_CORE_TIME_RAW(18, ALIAS, get_amount, AMOUNT_MPI_CORE_TIME),
    FIELD_LOST_CORE_HOURS(LISTED, get_hours, AMOUNT_LOST_CORE_TIME),
    FIELD_LOST_CORE_TIME_RAW(18, ALIAS, get_amount, AMOUNT_LOST_CORE_TIME),
    FIELD_TOTAL_CPU(LISTED, get_amount, TOTAL_CPU),
    FIELD_TOTAL_CPU_RAW(18, ALIAS, get_amount, TOTAL_CPU),
    METRICS_BY_KIND(METRIC_FIELD, WIRE_FIELD, NO_FIELD, NO_FIELD)
    FIELD_NET_PACKETS(LISTED, get_amount, NET_PACKETS),
    {"MPIHours", "mpi_hours", 12, VALUE_RATIO, ALIAS, get_hours, METRIC(MPI_TIME),
     "MPITime in hours"},
    FIELD_MPI_TIME_RAW(18, ALIAS, get_amount, METRIC(MPI_TIME)),
    FIELD_MPI_PCT(LISTED, get_ratio, OVER(METRIC(MPI_TIME), METRIC(WINDOW))),
    FIELD_LOAD_BALANCE(LISTED, get_ratio, OVER(AMOUNT_LOAD_BALANCE, AMOUNT_RUN_WEIGHT)),
    FIELD_COMM_EFF(LISTED, get_ratio, OVER(AMOUNT_COMM_EFF, AMOUNT_RUN_WEIGHT)),
    FIELD_PARALLEL_EFF(LISTED, get_ratio, OVER(AMOUNT_PARALLEL_EFF, AMOUNT_RUN_WEIGHT)),
    FIELD_MEAN(LISTED, get_mean_call, 0),
    {"TimeShare", "time_share", 9, VALUE_PERCENT, LISTED, get_share, METRIC(MPI_TIME),
     "the row's percentage of the report's MPITime"},
    {"SentShare", "sent_share", 9, VALUE_PERCENT, LISTED, get_share, METRIC(SENT),
     "the same for Sent"},
    {"MessageShare", "message_share", 12, VALUE_PERCENT, LISTED, get_share, METRIC(MESSAGES),
     "the same for Messages"},
    {"Runs", "runs", 7, VALUE_COUNT, LISTED, get_amount, AMOUNT_RUNS,
     "the node's finished runs that spanned several nodes"},
    {"LateRuns", "late_runs", 8, VALUE_COUNT, LISTED, get_amount, AMOUNT_LATE_RUNS,
     "those in which all its ranks computed for clearly longer than any other"},
    {"LatePct", "late_pct", 7, VALUE_PERCENT, LISTED, get_ratio,
     OVER(AMOUNT_LATE_RUNS, AMOUNT_RUNS), "LateRuns as a percentage of Runs"},
    {"WaitCoreHours", "wait_core_hours", 13, VALUE_RATIO, LISTED, get_hours, AMOUNT_WAITED,
     "what the other nodes lost to it in those"},
    {"SlurmHours", "slurm_hours", 12, VALUE_RATIO, LISTED, get_hours, PORTION(SLURM),
     "the core-hours in Slurm's own accounting"},
    {"MeasuredHours", "measured_hours", 13, VALUE_RATIO, LISTED, get_hours, PORTION(MEASURED),
     "those of jobs whose ranks were counted"},
    {"MeasuredPct", "measured_pct", 11, VALUE_PERCENT, LISTED, get_ratio,
     OVER(PORTION(MEASURED), PORTION(SLURM)), "MeasuredHours as a percentage of SlurmHours"},
    {"PartialHours", "partial_hours", 12, VALUE_RATIO, LISTED, get_hours, PORTION(PARTIAL),
     "the part of MeasuredHours in jobs that lack ranks or nodes, or are still running"},
    {"NoMPIHours", "no_mpi_hours", 12, VALUE_RATIO, LISTED, get_hours, PORTION(NO_MPI),
     "those of jobs that were watched, and did not use MPI"},
    {"UncountedHours", "uncounted_hours", 14, VALUE_RATIO, LISTED, get_hours, PORTION(UNCOUNTED),
     "those of jobs whose MPI could not be counted, as when it is linked statically"},
    {"UnrecordedHours", "unrecorded_hours", 15, VALUE_RATIO, LISTED, get_hours, PORTION(UNRECORDED),
     "those of jobs with no record: without --mpi-volume, excluded, or still in a node's spool"},
};
// clang-format on

const struct field_table report_fields = {list, G_N_ELEMENTS(list), "mpiacct-report"};

const struct field *figures_of_key(enum key key)
{
    const struct field *field = list;

    while (field->argument != key || (field->get != get_key && field->get != get_numeric_key))
        field++;
    return field;
}

bool figures_is_time(const struct field *field)
{
    return field->get == get_hours;
}

static const char *with_unit(const char *name, const char *hours, const char *unit)
{
    g_autoptr(GString) text = g_string_new(name);

    g_string_replace(text, hours, unit, 1);
    return g_intern_string(text->str);
}

struct field *figures_name_unit(GArray *columns, const struct time_unit *unit)
{
    enum { ROOM_FOR_PERCENT = sizeof "(100.00%)" - sizeof ".000" };
    struct field *const renamed = g_new(struct field, columns->len);
    g_autofree char *lower = g_ascii_strdown(unit->title, -1);

    for (unsigned i = 0; i < columns->len; i++) {
        struct column *const column = &g_array_index(columns, struct column, i);
        if (!figures_is_time(column->field))
            continue;
        renamed[i] = *column->field;
        renamed[i].name = with_unit(renamed[i].name, "Hours", unit->title);
        renamed[i].key = with_unit(renamed[i].key, "hours", lower);
        if (column->width == renamed[i].width)
            column->width = MAX(column->width, (int)strlen(renamed[i].name)) +
                            (unit->seconds > 0 && unit->with_percent ? ROOM_FOR_PERCENT : 0);
        column->field = &renamed[i];
    }
    return renamed;
}
